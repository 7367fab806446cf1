"""Writing to stdout, or to a file that appears whole or not at all."""

import os
import select
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Protocol

import orjson
from xopen import xopen

from tellapart.errors import TellapartError
from tellapart.records.files import COMPRESSION_SUFFIXES, source_name, widen_pipe
from tellapart.records.source import FAILURE_LINE

_STDOUT = 1


class Write(Protocol):
    def __call__(self, data: bytes, /) -> object: ...


def interleave(parts: Sequence[bytes | Sequence[bytes]], rows: int) -> bytes:
    """Rows made of these parts in turn: each is the same on every row, or a column."""
    pieces = [part if isinstance(part, bytes) else b"" for part in parts] * rows
    for place, part in enumerate(parts):
        if not isinstance(part, bytes):
            pieces[place :: len(parts)] = part
    return b"".join(pieces)


def json_cells(scalars: Sequence[object]) -> list[bytes]:
    """Each value as JSON, from one call. No string can hold the line break that parts them."""
    return orjson.dumps(scalars, option=orjson.OPT_INDENT_2)[4:-2].split(b",\n  ")[: len(scalars)]


def json_lines(rows: Iterable[object]) -> bytes:
    return b"".join([orjson.dumps(row) + b"\n" for row in rows])


def refuse_overwrite(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Stop a command from replacing a file that it reads, or writing two results to one file."""
    taken = {os.path.realpath(path) for path in inputs if os.path.isfile(path)}
    for output in outputs:
        if output and output != "-" and (os.path.isfile(output) or not os.path.exists(output)):
            if os.path.realpath(output) in taken:
                raise TellapartError(
                    f"{source_name(output)}: this command also reads or writes that file. "
                    "Write to another name"
                )
            taken.add(os.path.realpath(output))


def refuse_empty(
    batches: Iterable[bytes], inputs: Sequence[str], output: str | None
) -> Iterator[bytes]:
    """Pass batches on. A command that fails at once leaves an empty pipe, which is no result."""
    empty = True
    for batch in batches:
        empty = False
        yield batch
    if empty and output not in (None, "-") and list(inputs) in ([], ["-"]):
        raise TellapartError(
            f"stdin: no rows, so {source_name(output or '')} was left as it was. "
            "Check the command that feeds this one"
        )


@contextmanager
def open_output(path: str | None) -> Iterator[Write]:
    """A function that writes bytes. Opening first makes a bad path fail before the long work."""
    to_stdout = path is None or path == "-"
    try:
        if path is None or to_stdout:
            with _stream(_STDOUT) as write:
                yield write
        elif _is_stream(path):
            with open(path, "ab", buffering=0) as device, _stream(device.fileno()) as write:
                yield write
        else:
            with _atomic(path) as write:
                yield write
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "stdout" if to_stdout else source_name(path or "")
        raise TellapartError(
            f"{name}: cannot write ({error.strerror}). Check the path and the free space"
        ) from error


def _is_stream(path: str) -> bool:
    """Devices and pipes are written in place, since a rename would replace them."""
    if os.path.abspath(path).startswith(("/dev/std", "/dev/fd/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def _stream(descriptor: int) -> Iterator[Callable[[bytes], None]]:
    widen_pipe(descriptor)
    begun = mid_line = False

    def write(data: bytes) -> None:
        nonlocal begun, mid_line
        rest = memoryview(data)
        while rest:
            begun = mid_line = True
            rest = rest[os.write(descriptor, rest) :]
        mid_line = False

    try:
        yield write
    except BaseException:
        # The wait is short, so that a reader that has stopped cannot hold up Ctrl-C.
        if begun and select.select([], [descriptor], [], 2)[1]:
            with suppress(OSError):
                os.write(descriptor, b"\n" * mid_line + FAILURE_LINE)
        raise


@contextmanager
def _atomic(path: str) -> Iterator[Write]:
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    temporary = os.path.join(folder, f"{_temporary_stem(name)}.{os.urandom(6).hex()}.tmp")
    suffix = os.path.splitext(path)[1].lower()
    try:
        with open(temporary, "xb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(os.stat(target).st_mode))
            if suffix in COMPRESSION_SUFFIXES:
                with (
                    open(file.fileno(), "wb", closefd=False) as nameless,
                    xopen(nameless, "wb", threads=0, format=suffix[1:]) as packed,
                ):
                    yield packed.write
            else:
                yield file.write
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _temporary_stem(name: str) -> str:
    return "." + name[-50:]


def remove_leftovers(folder: str, names: Iterable[str]) -> None:
    """Remove the temporary files of writers of these names that were killed outright."""
    stems = set(map(_temporary_stem, names))
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.endswith(".tmp") and name.rsplit(".", 2)[0] in stems:
                os.unlink(os.path.join(folder, name))
