"""Files and pipes to chunks of whole lines."""

import codecs
import select
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import webencodings

from tellapart.errors import TellapartError, at_line, quoted
from tellapart.limits import MAX_LINE_BYTES
from tellapart.records.files import open_input, source_name, widen_pipe

FAILURE_LINE = b"tellapart: the command that wrote this failed, so it is incomplete\n"
# Big enough to spread NumPy's cost per call, small enough for a batch to stay in cache.
CHUNK_BYTES = 768 << 10
_PAUSE_SECONDS = 0.02

# Stands for bytes that are not in the encoding. No valid text holds a lone surrogate.
UNDECODABLE = "\udc80"
UNDECODABLE_CAUSE = (
    "these bytes are not UTF-8, or not in the encoding given. "
    "Name the file's encoding, as in featurize --encoding cp1252"
)
codecs.register_error("tellapart", lambda error: (UNDECODABLE, error.end))

_BINARY_FILES = {
    b"PK\x03\x04": "an Excel workbook or another zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook or another Office document",
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"PAR1\x15": "a Parquet file",
    b"SQLite format 3\0": "an SQLite database",
    b"\x7fELF": "a program",
}


class Chunk(NamedTuple):
    """Whole lines of one source, each ending in a newline."""

    source: str
    first_line: int
    data: bytes
    # The producer had no more ready, so whoever waits for more should not.
    paused: bool = False

    def text(self) -> str:
        return self.data.decode(errors="tellapart")

    def pieces(self, size: int, lines: int = 4096) -> Iterator["Chunk"]:
        """Smaller chunks of about `size` bytes or fewer, and at most twice this many lines."""
        start, line = 0, self.first_line
        while start < len(self.data):
            reach = size
            while True:
                data = self.data[start : self.data.find(b"\n", start + reach) + 1 or None]
                count = _count_lines(data)
                if count <= 2 * lines:
                    break
                reach = len(data) * lines // count
            yield self._replace(first_line=line, data=data)
            start, line, size = start + len(data), line + count, reach


def _count_lines(data: bytes) -> int:
    return len(data) - len(data.replace(b"\n", b""))  # several times as fast as count()


def small_chunks(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """For readers that make an object of each cell or word: this many of those stay in cache."""
    return (
        piece
        for chunk in chunks
        for piece in chunk.pieces(max(48 << 10, 30 * chunk.data.find(b"\n")))
    )


def read_chunks(path: str, encoding: str | None = None) -> Iterator[Chunk]:
    """The lines of a file as UTF-8, each as soon as it is complete."""
    source = source_name(path)
    line = 1
    pending: list[bytes] = []
    pending_bytes = 0
    for block, paused in chain(_utf8_blocks(path, encoding), [(b"", False)]):
        if not block and pending_bytes:
            block = b"\n"
            if line == 1 and sum(part.count(b"\r") for part in pending) > 1:  # old Mac line ends
                block, pending = b"".join(pending).rstrip(b"\r").replace(b"\r", b"\n") + block, []
                pending_bytes = 0
        if pending_bytes + block.find(b"\n") > MAX_LINE_BYTES:
            cause = f"the line is over {MAX_LINE_BYTES >> 20} MiB, the limit. Split it into lines"
            raise TellapartError(at_line(source, line, cause))
        end = block.rfind(b"\n") + 1
        if end:
            data = b"".join([*pending, memoryview(block)[:end]])
            pending, pending_bytes = [], 0
            failure = data.find(FAILURE_LINE)
            if failure >= 0:
                data = data[: data.rfind(b"\n", 0, failure) + 1]
            if data:
                yield Chunk(source, line, data, paused)
            line += _count_lines(data)
            if failure >= 0:
                cause = "the command that wrote this input failed, so it is incomplete. Fix that"
                raise TellapartError(at_line(source, line, cause))
        pending.append(block[end:])
        pending_bytes += len(block) - end


def _utf8_blocks(path: str, encoding: str | None) -> Iterator[tuple[bytes, bool]]:
    """Non-empty blocks in UTF-8 with no byte-order mark. Readers find the bad bytes by line."""
    blocks = _read_blocks(path)
    first = next(blocks, (b"", False))
    for magic, kind in _BINARY_FILES.items():
        if first[0].startswith(magic):
            raise TellapartError(
                f"{source_name(path)}: this is {kind}, not text. Save it as CSV or plain text"
            )
    if encoding is None and first[0][:1].isascii():
        _refuse_binary(path, first[0])
        yield from chain([first] if first[0] else [], blocks)
        return
    decoder = webencodings.IncrementalDecoder(_codec(encoding or "utf-8"), "tellapart")
    for block, paused in chain([first], blocks, [(b"", False)]):
        data = decoder.decode(block, final=not block).encode(errors="surrogateescape")
        if block is first[0]:
            _refuse_binary(path, data)
        if data:
            yield data, paused


def _refuse_binary(path: str, start: bytes) -> None:
    """A stray NUL is only a character; more than a few of them are no text."""
    head = start[:4096]
    if head.count(b"\0") > max(2, head.count(b"\n") // 2):
        cause = (
            "this is a binary file, not text. Save it as CSV or plain text; "
            "for UTF-16 with no byte-order mark, give featurize --encoding utf-16-le"
        )
        raise TellapartError(at_line(source_name(path), 1, cause))


def _codec(name: str) -> object:
    try:
        "text".encode(name)
    except (LookupError, UnicodeError):
        raise TellapartError(
            f"unknown --encoding {quoted(name)}. Try utf-8, cp1252, latin-1 or utf-16-le"
        ) from None
    return webencodings.Encoding(name, codecs.lookup(name))


def _read_blocks(path: str) -> Iterator[tuple[bytes, bool]]:
    """Bytes as they arrive, each block with whether the producer then paused."""
    with open_input(path) as stream:
        widen_pipe(stream)
        parts: list[bytes] = []
        room = CHUNK_BYTES
        while part := stream.read1(room):
            parts.append(part)
            room -= len(part)
            paused = room > 0 and not select.select([stream], [], [], _PAUSE_SECONDS)[0]
            if paused or not room:
                yield b"".join(parts), paused
                parts, room = [], CHUNK_BYTES
        if parts:
            yield b"".join(parts), False
