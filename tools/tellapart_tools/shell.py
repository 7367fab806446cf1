"""What every command does as a process: signals, errors, notes and exit statuses."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import typer

from tellapart.errors import TellapartError, printable
from tellapart.reporter import Reporter

GATE_FAILED = 1
BAD_CALL = 2
_BAR_DELAY_SECONDS = 1.0
_BAR_WIDTH = 30


class _Stopped(BaseException):
    """A signal, as an exception that unwinds through the code that removes temporary files."""


class Console(Reporter):
    """Notes on stderr, and a progress bar for long work if that is a terminal."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._bar_from = time.monotonic() + _BAR_DELAY_SECONDS

    def note(self, message: str) -> None:
        if not self._quiet:
            say(message)

    def progress(self, share: float) -> None:
        if not self._quiet and os.isatty(2) and time.monotonic() > self._bar_from:
            self._bar_from = time.monotonic() + 0.1
            bar = ("#" * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "-")
            _to_stderr(f"[{bar}] {share:4.0%}\r")


def say(message: str) -> None:
    program = os.path.basename(sys.argv[0])
    erase_bar = "\x1b[K" if os.isatty(2) else ""
    _to_stderr(f"{erase_bar}{program}: {printable(message)}\n")


def _to_stderr(text: str) -> None:
    with suppress(OSError):
        os.write(2, text.encode())


def new_app() -> typer.Typer:
    return typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def add_command(app: typer.Typer, command: Callable[..., None]) -> None:
    """Register a command whose docstring ends in an example, which then ends its help."""
    summary, _, example = (command.__doc__ or "").partition("Example:")
    lines = "\n".join(f"  {line.strip()}" for line in example.strip().splitlines())
    app.command(help=summary, epilog=f"\b\nExample:\n{lines}")(command)


def run_command(command: Callable[..., None]) -> NoReturn:
    app = new_app()
    add_command(app, command)
    run(app)


def run(app: typer.Typer) -> NoReturn:
    _tune_process()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    status = 0
    try:
        app()
    except SystemExit as end:
        status = int(end.code or 0)
    except TellapartError as error:
        say(str(error))
        status = BAD_CALL
    except MemoryError:
        say("out of memory. Use fewer rows or columns, or a larger machine")
        status = BAD_CALL
    except _Stopped as stop:
        # Dying of the signal tells the shell and make that the command was interrupted.
        signal.signal(stop.args[0], signal.SIG_DFL)
        os.kill(os.getpid(), stop.args[0])
    with suppress(OSError):
        sys.stdout.flush()
    # Every file is closed by now, and tearing down NumPy would take a tenth of a short run.
    os._exit(status)


def _stop(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    raise _Stopped(number)


def _tune_process() -> None:
    # Our matrices are small: BLAS threads only take a core from the next command in the pipe.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Records hold no cycles, so searching them for garbage is wasted.
    gc.set_threshold(500_000)
    # Freeing one large block makes glibc keep the memory of later batches instead of unmapping it.
    bytes(24 << 20)
