"""Naming, listing and opening the files and pipes that commands read."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from typing import IO, cast

from xopen import xopen

from tellapart.errors import TellapartError

STDIN = "-"
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def source_name(path: str) -> str:
    return "stdin" if path == STDIN else os.fsencode(path).decode(errors="replace")


def split_name(path: str) -> tuple[str, str]:
    """A file's bare name and its lower-case extension, under any compression suffix."""
    stem, extension = os.path.splitext(os.path.basename(path))
    if extension.lower() in COMPRESSION_SUFFIXES:
        stem, extension = os.path.splitext(stem)
    return stem, extension.lower()


def list_files(paths: Iterable[str]) -> list[str]:
    """The files to read: folders in name order without hidden files, or stdin if none is named."""
    files = []
    for path in list(paths) or [STDIN]:
        if path != STDIN and os.path.isdir(path):
            inside = sorted(name for name in os.listdir(path) if not name.startswith("."))
            for name in inside:
                files += list_files([os.path.join(path, name)])
        elif path == STDIN or os.path.exists(path):
            files.append(path)
        else:
            raise TellapartError(f"{source_name(path)}: no such file. Check the path")
    return files


@contextmanager
def open_input(path: str, buffering: int = -1) -> Iterator[BufferedReader]:
    """A file or stdin, decompressed. Keep the block to reading: any error in it blames the file."""
    try:
        with (
            open(0 if path == STDIN else path, "rb", buffering, closefd=path != STDIN) as raw,
            xopen(raw, "rb", threads=0) as stream,
        ):
            yield cast(BufferedReader, stream)
    except (TellapartError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has an error class of its own.
        if isinstance(error, OSError) and error.strerror:
            cause = f"cannot be read ({error.strerror}). Check the path and its permissions"
        else:
            cause = f"the compressed data is cut or damaged ({error}). Copy or compress it again"
        raise TellapartError(f"{source_name(path)}: {cause}") from error


def widen_pipe(stream: IO[bytes] | int) -> None:
    """Let a pipe hold whole chunks, so that its two ends need not take turns."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, 1 << 20)
