"""Messages from one process to another through shared memory, which is faster than a pipe."""

import mmap
import pickle
import socket
from contextlib import suppress
from typing import Any

_SLOTS = 2
_SLOT_BYTES = 4 << 20
_IN_SLOT, _IN_SOCKET = b"s", b"p"


class Channel:
    """Make one before forking, and then have each process keep its own end.

    A byte on the socket says that a message is ready, and a byte back that its slot is free. So
    the sender waits if the receiver falls behind, and each learns if the other has died.
    """

    def __init__(self) -> None:
        sender, receiver = socket.socketpair()
        with sender, receiver:  # Each stays open for as long as its file does.
            self._sender, self._receiver = sender.makefile("rwb"), receiver.makefile("rwb")
        self._slots = [mmap.mmap(-1, _SLOT_BYTES) for _ in range(_SLOTS)]
        self._turn = 0

    def close_sender(self) -> None:
        with suppress(OSError):
            self._sender.close()

    def close_receiver(self) -> None:
        with suppress(OSError):
            self._receiver.close()

    def _next_slot(self) -> mmap.mmap:
        self._turn += 1
        slot = self._slots[self._turn % _SLOTS]
        slot.seek(0)
        return slot

    def send(self, message: object) -> None:
        if self._turn >= _SLOTS and not self._sender.read(1):
            raise EOFError
        try:
            pickle.dump(message, self._next_slot(), pickle.HIGHEST_PROTOCOL)
            self._sender.write(_IN_SLOT)
        except ValueError:  # It does not fit.
            self._sender.write(_IN_SOCKET + pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        self._sender.flush()

    def receive(self) -> Any:
        """The next message. Raises EOFError, or OSError, once the sender is gone."""
        place, slot = self._receiver.read(1), self._next_slot()
        if not place:
            raise EOFError
        message = pickle.loads(slot) if place == _IN_SLOT else pickle.load(self._receiver)
        self._receiver.write(b".")
        self._receiver.flush()
        return message
