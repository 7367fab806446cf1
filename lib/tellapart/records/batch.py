"""Chunks of JSON Lines to batches of records."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, TypeVar

import orjson

from tellapart.errors import BadValueError, quoted
from tellapart.limits import MAX_NESTING
from tellapart.records.faults import BadLines, Fault, survivors
from tellapart.records.files import list_files
from tellapart.records.source import UNDECODABLE, UNDECODABLE_CAUSE, Chunk, read_chunks

Record = dict[str, Any]
Value = TypeVar("Value")

TOO_DEEP = f"the JSON is nested more than {MAX_NESTING} levels deep, the limit. Flatten it"
# The objects of this many bytes of records stay in cache.
_PIECE_BYTES = 128 << 10
_FENCE = int.from_bytes(os.urandom(5))
_EXACT = json.JSONDecoder(parse_float=orjson.Fragment, parse_int=orjson.Fragment)


@dataclass
class Batch:
    """Records of one source, with the line that each was read from."""

    source: str
    numbers: Sequence[int]
    records: list[Record]
    # The records' lines, each with its newline. Empty for records given as Python objects.
    data: bytes = b""
    skip_bad: bool = False
    faults: list[Fault] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.records)

    def lines(self) -> list[bytes]:
        return self.data.split(b"\n")[:-1]

    def column(self, name: str) -> list[Any]:
        return list(map(dict.get, self.records, repeat(name)))

    def keep(self, rows: Sequence[int]) -> None:
        self.numbers = [self.numbers[row] for row in rows]
        self.records = [self.records[row] for row in rows]
        if lines := self.lines():
            self.data = b"\n".join([*(lines[row] for row in rows), b""])

    def reject(self, causes: Mapping[int, str]) -> None:
        """Note these rows as bad and drop them, with all later rows unless bad ones are skipped."""
        if causes:
            self.faults += [Fault(self.source, self.numbers[row], causes[row]) for row in causes]
            self.keep(survivors(len(self), causes, self.skip_bad))

    def check(self, name: str, read: Callable[[Any], object], plain: set[type]) -> None:
        """Reject the rows whose field `read` refuses. Values of a `plain` type need no look."""
        values = self.column(name)
        if not plain.issuperset(map(type, values)):
            self.reject(refusals(values, read))

    def texts(self, name: str = "text") -> Sequence[str]:
        """Each record's text, rejecting the records that have none. Null is an empty text."""
        texts = self.column(name)
        if set(map(type, texts)) <= {str}:
            return texts
        self.reject(refusals(self.records, lambda record: _check_text(record, name)))
        return [text or "" for text in self.column(name)]


def _check_text(record: Record, name: str) -> None:
    if name not in record:
        raise BadValueError(
            f"the record has no {quoted(name)}, which the model reads. Name the column "
            "with featurize --text COLUMN, or the field with predict --text-field NAME"
        )
    if not isinstance(record[name], str | None):
        raise BadValueError(f"{quoted(name)} is not a string. Put the text in quotes")


def refusals(values: Iterable[Value], read: Callable[[Value], object]) -> dict[int, str]:
    """The cause for each value that `read` refuses, by position."""
    causes = {}
    for row, value in enumerate(values):
        try:
            read(value)
        except BadValueError as error:
            causes[row] = str(error)
    return causes


def parse_chunk(chunk: Chunk, skip_bad: bool) -> Batch:
    records = _parse_together(chunk.data) if chunk.data else []
    count = chunk.data.count(b"\n") if records is None else len(records)
    numbers = range(chunk.first_line, chunk.first_line + count)
    batch = Batch(chunk.source, numbers, records or [{}] * count, chunk.data, skip_bad)
    if records is None:
        batch.keep([row for row, line in enumerate(batch.lines()) if line.strip()])
        batch.reject(refusals(batch.lines(), _parse_line))
        batch.records = list(map(_parse_line, batch.lines()))
    return batch


def _parse_together(data: bytes) -> list[Record] | None:
    """Parse all the lines as one array, which is twice as fast, if each is one whole object.

    A random number after each line shows that none ran into the next or held two values.
    """
    fence = b",%d," % _FENCE
    fenced = data.replace(b"\n", fence)
    try:
        values = orjson.loads(b"".join([b"[", memoryview(fenced)[:-1], b"]"]))
    except orjson.JSONDecodeError:
        return None
    records, count = values[::2], (len(fenced) - len(data)) // (len(fence) - 1)
    whole = len(records) == count == values[1::2].count(_FENCE)
    return records if whole and set(map(type, records)) == {dict} else None


def _parse_line(line: bytes) -> Record:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        if UNDECODABLE in line.decode(errors="tellapart"):
            raise BadValueError(UNDECODABLE_CAUSE) from None
        if "depth" in error.msg or "recursion" in error.msg:
            raise BadValueError(TOO_DEEP) from None
        if line.lstrip().startswith(b"{"):
            raise BadValueError(
                f"not JSON ({error.msg}, at column {error.colno}). Write one whole object a line"
            ) from None
        record = None
    if isinstance(record, dict):
        return record
    if line.lstrip().startswith(b"[") and (record is not None or line.strip() == b"["):
        raise BadValueError("a JSON array, not a record. Write one object a line: jq -c '.[]'")
    start = line[:200].decode(errors="replace").strip()
    raise BadValueError(
        f"{quoted(start)} is not a JSON record. Pipe text and tables through featurize first"
    )


def exact_records(batch: Batch) -> list[Record]:
    """The records in a form that `orjson.dumps` writes back digit for digit.

    Those that are nested too deeply for it are rejected.
    """
    try:
        written = orjson.dumps(batch.records)
    except orjson.JSONEncodeError:
        batch.reject(refusals(batch.records, _check_depth))
        return exact_records(batch)
    lines = b"[" + batch.data[:-1].replace(b"\n", b",") + b"]"
    return batch.records if written == lines else list(_EXACT.decode(lines.decode()))


def _check_depth(record: Record) -> None:
    try:
        orjson.dumps([record])
    except orjson.JSONEncodeError:
        raise BadValueError(TOO_DEEP) from None


def record_chunks(paths: Iterable[str]) -> Iterator[Chunk]:
    for path in list_files(paths):
        yield from read_chunks(path)


def read_batches(paths: Iterable[str], bad_lines: BadLines) -> Iterator[Batch]:
    """Batches of records. Rows that the caller rejects are settled before the next is read."""
    for chunk in record_chunks(paths):
        # Wide rows need longer pieces, to spread the work that is done once per column.
        for piece in chunk.pieces(max(_PIECE_BYTES, 300 * chunk.data.find(b"\n"))):
            batch = parse_chunk(piece, bad_lines.skip)
            yield batch
            bad_lines.settle(batch.faults)
    bad_lines.finish()
