"""A batch of records on its way out of `featurize`, held as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import orjson

from tellapart.records.faults import Fault, survivors
from tellapart.records.output import interleave, json_cells

_COLUMNS = ("numbers", "texts", "labels", "weights", "groups", "features", "kept")


@dataclass
class Rows:
    """A column is None where the input has no such thing. Bytes are JSON already."""

    source: str
    numbers: Sequence[int]
    texts: list[str] | None = None
    labels: list[str | None] | None = None
    weights: list[bytes] | None = None
    groups: list[str | None] | None = None
    # The members of "features", and the members to pass through, without braces.
    features: list[bytes] | None = None
    kept: list[bytes] | None = None
    text_column: str | None = None
    faults: list[Fault] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Sequence[int]) -> None:
        for name in _COLUMNS:
            column = getattr(self, name)
            if column is not None:
                setattr(self, name, [column[row] for row in rows])

    def reject(self, causes: Mapping[int, str], skip: bool) -> None:
        if causes:
            self.faults += [Fault(self.source, self.numbers[row], causes[row]) for row in causes]
            self.take(survivors(len(self), causes, skip))

    def encode(self, with_place: bool) -> bytes:
        dumps = orjson.dumps
        parts: list[bytes | Sequence[bytes]] = []

        def add(name: bytes, value: bytes | list[bytes], opening: bytes = b"") -> None:
            parts.extend([(b',"%b":%b' if parts else b'{"%b":%b') % (name, opening), value])

        if self.texts is not None:
            add(b"text", json_cells(self.texts))
        if self.text_column is not None:
            add(b"text_column", dumps(self.text_column))
        if self.labels is not None:
            add(b"label", json_cells(self.labels))
        if self.weights is not None:
            add(b"weight", self.weights)
        if self.groups is not None:
            add(b"group", json_cells(self.groups))
        if with_place:
            add(b"file", dumps(self.source))
            add(b"line", json_cells(list(self.numbers)))
        if self.features is not None or not parts:
            add(b"features", self.features or b"", b"{")
            parts.append(b"}")
        if self.kept is not None:
            parts.append([b"," + members if members else b"" for members in self.kept])
        return interleave([*parts, b"}\n"], len(self))
