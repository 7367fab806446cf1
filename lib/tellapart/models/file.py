"""The model file: a header, readable rows, arrays in base64, and a checksum, as JSON Lines."""

import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import orjson
import pybase64

from tellapart.arrays import Array
from tellapart.errors import TellapartError, ensure
from tellapart.limits import MAX_LINE_BYTES
from tellapart.records.files import open_input, source_name

FORMAT = "tellapart-model"
VERSION = 1
# What a damaged part raises while it is being checked.
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError)

_DTYPES = {
    name: np.dtype(",".join(f"<{part}" for part in name.split(",")))
    for name in ("u1", "i1", "u2", "u4", "u8", "f4", "u1,i1", "u2,i1", "u1,f4", "u2,f4")
}
_CHUNK_BYTES = 3 << 16
_CHUNK_START, _CHUNK_END = b'{"base64":"', b'"}'
_LAST_LINE = b'{"crc32":%d}'
_MAX_EXPANSION = 100


@dataclass
class ModelFile:
    header: dict[str, Any]
    rows: list[dict[str, Any]] = field(default_factory=list)
    arrays: dict[str, Array] = field(default_factory=dict)

    def encode(self) -> Iterator[bytes]:
        checksum = 0
        for line in self._lines():
            checksum = zlib.crc32(line, checksum)
            yield line + b"\n"
        yield _LAST_LINE % checksum + b"\n"

    def _lines(self) -> Iterator[bytes]:
        yield orjson.dumps({"format": FORMAT, "version": VERSION, **self.header})
        yield from map(orjson.dumps, self.rows)
        for name, array in self.arrays.items():
            dtype = next(key for key, dtype in _DTYPES.items() if dtype == array.dtype)
            yield orjson.dumps({"array": name, "dtype": dtype, "shape": array.shape})
            data = array.tobytes()
            for start in range(0, len(data), _CHUNK_BYTES):
                chunk = pybase64.b64encode(data[start : start + _CHUNK_BYTES])
                yield _CHUNK_START + chunk + _CHUNK_END


def read_model_file(path: str) -> ModelFile:
    name = source_name(path)
    lines = _read_lines(path)
    first = next(lines, b"")
    reader = _Reader(ModelFile(_parse_header(first, name)))
    checksum, last, readable = 0, first, True
    for line in lines:
        checksum = zlib.crc32(last, checksum)
        try:
            if readable and last is not first:
                reader.add(last)
        except (*DAMAGE, MemoryError):
            readable = False  # Read on, since only the end tells a cut file from an altered one.
        last = line
    if not last.startswith(b'{"crc32":') or not last.endswith(b"}"):
        raise _cut(name)
    if last != _LAST_LINE % checksum or not readable or reader.room:
        raise TellapartError(
            f"{name}: the model was altered or damaged: its checksum does not match what it "
            "holds. Restore the file, or train it again"
        )
    return reader.file


def _read_lines(path: str) -> Iterator[bytes]:
    """Lines without their ends, which git or an editor may have changed."""
    room = os.path.getsize(path) * _MAX_EXPANSION + (1 << 20) if os.path.isfile(path) else 1 << 31
    with open_input(path, buffering=1 << 20) as stream:
        while line := stream.readline(min(room, MAX_LINE_BYTES) + 1):
            room -= len(line)
            if room < 0 or len(line) > MAX_LINE_BYTES:
                raise TellapartError(
                    f"{source_name(path)}: not a tellapart model: it is too large for one, or "
                    f"unpacks to over {_MAX_EXPANSION} times its size. Check the path"
                )
            if line := line.rstrip(b"\r\n"):
                yield line


def _parse_header(line: bytes, name: str) -> dict[str, Any]:
    try:
        header = orjson.loads(line)
    except orjson.JSONDecodeError:
        if line.startswith(b'{"format":"tellapart'):
            raise _cut(name) from None
        header = None
    if not isinstance(header, dict) or header.pop("format", None) != FORMAT:
        what = "not a tellapart model" if line else "empty, so not a tellapart model"
        raise TellapartError(
            f"{name}: {what}. Give a file written by train-tree, train-ada or train-markov"
        )
    version = header.pop("version", None)
    if isinstance(version, int) and version > VERSION:
        raise TellapartError(
            f"{name}: the model has format version {version}, newer than this tellapart "
            f"reads ({VERSION}). Upgrade tellapart"
        )
    return header


def _cut(name: str) -> TellapartError:
    return TellapartError(
        f"{name}: the model is cut short: it does not end in its checksum. Copy or train it again"
    )


class _Reader:
    def __init__(self, file: ModelFile) -> None:
        self.file = file
        # What is still to fill of the array being read. Its pages cost nothing until written.
        self.room = memoryview(bytearray())

    def add(self, line: bytes) -> None:
        if line.startswith(_CHUNK_START):
            chunk = memoryview(line)[len(_CHUNK_START) : -len(_CHUNK_END)]
            data = pybase64.b64decode(chunk, validate=True)
            self.room[: len(data)] = data
            self.room = self.room[len(data) :]
            return
        row = orjson.loads(line)
        ensure(isinstance(row, dict) and not self.room, "a row is out of place")
        if "array" in row:
            array = self.file.arrays[row["array"]] = np.empty(row["shape"], _DTYPES[row["dtype"]])
            self.room = array.reshape(-1).view(np.uint8).data
        else:
            self.file.rows.append(row)
