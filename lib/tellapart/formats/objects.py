"""JSON Lines as records: each object is a row of a table, and its keys are the columns."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from tellapart.errors import BadValueError, TellapartError, at_line, quoted
from tellapart.formats.cells import CellTyper
from tellapart.formats.options import FeaturizeOptions
from tellapart.formats.roles import Roles, assign_roles, weight_json
from tellapart.formats.rows import Rows
from tellapart.records.batch import Record, exact_record, parse_chunk, refusals
from tellapart.records.fields import INPUT_FIELDS, kept_name, spell_label
from tellapart.records.source import Chunk

_FIELDS = ("texts", "labels", "weights", "groups", "features", "kept")
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\\n]++|\\.)*+"?)|NaN')


class _Row(NamedTuple):
    text: str | None
    label: str | None
    weight: bytes | None
    group: str | None
    features: bytes
    kept: bytes


def read_objects(
    chunks: Iterator[Chunk], options: FeaturizeOptions, skip_bad: bool
) -> Iterator[Rows]:
    reader = _ObjectReader(options)
    start = None
    for chunk in chunks:
        batch = parse_chunk(_with_gaps_as_null(chunk), skip_bad)
        start = start or (batch.records and (batch.source, batch.numbers[0]))
        try:
            read = list(map(reader.read, batch.lines(), batch.records))
        except BadValueError:
            batch.reject(
                refusals(zip(batch.lines(), batch.records), lambda pair: reader.read(*pair))
            )
            read = list(map(reader.read, batch.lines(), batch.records))
        yield from _uniform_runs(Rows(batch.source, batch.numbers), read, reader.text_column)
        yield Rows(batch.source, [], faults=batch.faults)
    if start:
        try:  # Any one object may lack a key, but a key that none has is a slip.
            assign_roles(list(reader.keys_seen), options)
        except BadValueError as error:
            raise TellapartError(at_line(*start, str(error))) from None


def _with_gaps_as_null(chunk: Chunk) -> Chunk:
    """Python's json module writes a missing number as NaN, which is not JSON."""
    if b"NaN" not in chunk.data:
        return chunk
    return chunk._replace(data=_STRING_OR_NAN.sub(lambda found: found[1] or b"null", chunk.data))


def _uniform_runs(place: Rows, read: list[_Row], text_column: str | None) -> Iterator[Rows]:
    """Batches whose rows all have the same fields, so that no row gains a field from another."""
    shapes = [
        (
            row.text is None,
            row.label is None,
            row.weight is None,
            row.group is None,
            not row.features,
        )
        for row in read
    ]
    heads = [row for row in range(len(read)) if not row or shapes[row] != shapes[row - 1]]
    for start, end in zip(heads, [*heads[1:], len(read)]):
        columns: list[Any] = [list(column) for column in zip(*read[start:end])]
        absent = [*shapes[start], False]
        fields = {name: own for name, own, no in zip(_FIELDS, columns, absent) if not no}
        rows = Rows(place.source, place.numbers[start:end], **fields)
        rows.text_column = None if rows.texts is None else text_column
        yield rows


class _ObjectReader:
    def __init__(self, options: FeaturizeOptions) -> None:
        self._options = options
        self._type_cell = lru_cache(4096)(CellTyper(options, ","))
        self._roles = lru_cache(256)(self._find_roles)
        self.text_column = options.text
        self.keys_seen: dict[str, None] = {}

    def _find_roles(self, names: tuple[str, ...]) -> Roles:
        """With no column named, an object with a text or features is a record already."""
        if len(self.keys_seen) < 100_000:
            self.keys_seen.update(dict.fromkeys(names))
        options = self._options
        if options.role_columns or not {"text", "features"} & set(names):
            text = options.text or ("text" if "text" in names else None)
            label = options.label or ("label" if "label" in names else None)
            return assign_roles(names, replace(options, text=text, label=label), lenient=True)
        own = {name: name if name in names else None for name in INPUT_FIELDS}
        others = assign_roles(names, options, lenient=True).features
        taken = ("text", "label", "weight", "group", "features")
        kept = {name: name for name in others if name not in taken}
        return Roles(own["label"], own["text"], own["weight"], own["group"], [], frozenset(), kept)

    def read(self, line: bytes, record: Record) -> _Row:
        roles = self._roles(tuple(record))
        exact = exact_record(line, record)
        text = record[roles.text] if roles.text else None
        if roles.text and not isinstance(text, str):
            if isinstance(text, dict | list):
                raise BadValueError(f"{quoted(roles.text)} is not a text. Name another with --text")
            text = "" if text is None else orjson.dumps(exact[roles.text]).decode()
        kept = {field: exact[name] for name, field in roles.kept.items()}
        features = {}
        for name in roles.features:
            value = record[name]
            if isinstance(value, dict | list) and not _is_tokens(value):
                kept[kept_name(name, record)] = exact[name]
            elif name in roles.categorical and not isinstance(value, str | list | None):
                features[name] = orjson.dumps(exact[name]).decode()
            elif isinstance(value, str) and name not in roles.categorical:
                features[name] = orjson.Fragment(self._type_cell(value))  # type: ignore[assignment]
            else:
                features[name] = exact[name]
        if not roles.features and isinstance(record.get("features"), dict):
            features = exact["features"]
        weight = spell_label(record[roles.weight], "weight") if roles.weight else None
        return _Row(
            text,
            _spell(roles.label, record, exact),
            weight_json(weight, ".") if weight else None,
            _spell(roles.group, record, exact),
            orjson.dumps(features)[1:-1],
            orjson.dumps(kept)[1:-1],
        )


def _is_tokens(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(token, str) for token in value)


def _spell(name: str | None, record: Record, exact: Record) -> str | None:
    if name is None:
        return None
    if isinstance(exact[name], orjson.Fragment):
        return orjson.dumps(exact[name]).decode()
    return spell_label(record[name], name)
