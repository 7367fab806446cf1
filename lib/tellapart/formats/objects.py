"""JSON Lines as records: each object is a row of a table, and its keys are the columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any

import orjson

from tellapart.errors import BadValueError, TellapartError, at_line, quoted
from tellapart.formats.cells import CellTyper, Members
from tellapart.formats.options import FeaturizeOptions
from tellapart.formats.roles import Roles, add_weights, assign_roles
from tellapart.formats.rows import Rows
from tellapart.records.batch import Record, exact_records, parse_chunk
from tellapart.records.fields import kept_name
from tellapart.records.source import Chunk

_ROLE_FIELDS = ("label", "text", "weight", "group")
_MOST_KEYS_REMEMBERED = 100_000
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\\n]++|\\.)*+"?)|NaN')


def read_objects(
    chunks: Iterator[Chunk], options: FeaturizeOptions, skip_bad: bool
) -> Iterator[Rows]:
    reader, first_place = _ObjectReader(options, skip_bad), None
    for chunk in chunks:
        batch = parse_chunk(_with_gaps_as_null(chunk), skip_bad)
        start = 0
        for names, run in groupby(exact_records(batch), tuple):
            records = list(run)
            rows = Rows(batch.source, batch.numbers[start : start + len(records)])
            first_place = first_place or (rows.source, rows.numbers[0])
            start += len(records)
            reader.fill(rows, names, records)
            yield rows
        yield Rows(batch.source, [], faults=batch.faults)
    if first_place:
        try:  # Any one object may lack a key, but a key that none has is a slip.
            assign_roles(list(reader.keys_seen), options)
        except BadValueError as error:
            raise TellapartError(at_line(*first_place, str(error))) from None


def _with_gaps_as_null(chunk: Chunk) -> Chunk:
    """Python's json module writes a missing number as NaN, which is not JSON."""
    if b"NaN" not in chunk.data:
        return chunk
    return chunk._replace(data=_STRING_OR_NAN.sub(lambda found: found[1] or b"null", chunk.data))


class _ObjectReader:
    def __init__(self, options: FeaturizeOptions, skip_bad: bool) -> None:
        self._options, self._skip_bad = options, skip_bad
        self._roles = lru_cache(256)(self._find_roles)
        self._typed = lru_cache(64)(lambda name: Members(name, CellTyper(options, ","), 64))
        self.keys_seen: dict[str, None] = {}

    def _find_roles(self, names: tuple[str, ...]) -> Roles:
        """With no column named, an object with a text or features is a record already."""
        if len(self.keys_seen) < _MOST_KEYS_REMEMBERED:
            self.keys_seen.update(dict.fromkeys(names))
        options = self._options
        label, text, weight, group = (name if name in names else None for name in _ROLE_FIELDS)
        if options.role_columns or not (text or "features" in names):
            named = replace(options, text=options.text or text, label=options.label or label)
            return assign_roles(names, named, lenient=True)
        others = assign_roles(names, options, lenient=True).features
        kept = {name: name for name in others if name not in (*_ROLE_FIELDS, "features")}
        return Roles(label, text, weight, group, [], frozenset(), kept)

    def fill(self, rows: Rows, names: tuple[str, ...], records: list[Record]) -> None:
        """Fill in rows from objects that all have these keys."""
        try:
            roles = self._roles(names)
        except BadValueError as error:
            rows.reject(dict.fromkeys(range(len(rows)), str(error)), self._skip_bad)
            return
        columns = dict(zip(names, zip(*map(dict.values, records))))
        kept = [_members(field, columns[name]) for name, field in roles.kept.items()]
        features = []
        for name in roles.features:
            features.append(self._feature(name, columns[name], name in roles.categorical))
            if name not in roles.kept and not all(features[-1]):
                nested = _members(kept_name(name, names), columns[name])
                kept.append([b"" if own else member for own, member in zip(features[-1], nested)])
        if "features" in names and not roles.features:
            features = [
                [
                    orjson.dumps(own)[1:-1] if isinstance(own, dict) else b""
                    for own in columns["features"]
                ]
            ]
        rows.features, rows.kept = _join(features), _join(kept)
        bad: dict[int, str] = {}
        if roles.text:
            rows.texts, rows.text_column = _spelled(roles.text, columns, bad), self._options.text
        if roles.label:
            rows.labels = [label or None for label in _spelled(roles.label, columns, bad)]
        if roles.group:
            rows.groups = [group or None for group in _spelled(roles.group, columns, bad)]
        if roles.weight:
            bad |= add_weights(rows, _spelled(roles.weight, columns, bad), ".")
        rows.reject(bad, self._skip_bad)

    def _feature(self, name: str, values: Sequence[Any], is_category: bool) -> list[bytes]:
        """The members for a feature, empty where the value is too nested to be one."""
        kinds = set(map(type, values))
        if is_category:
            values = [
                _as_text(own) if _is_scalar(own) and own is not None else own for own in values
            ]
        elif kinds == {str}:
            return self._typed(name).of(values)
        elif not kinds & {str, list, dict}:
            key = orjson.dumps(name) + b":"
            return (key + orjson.dumps(values)[1:-1].replace(b",", b"\n" + key)).split(b"\n")
        members = _members(name, values)
        for row, own in enumerate(values):
            if isinstance(own, str) and not is_category:
                members[row] = self._typed(name).of([own])[0]
            elif not _is_scalar(own) and not (
                isinstance(own, list) and set(map(type, own)) <= {str}
            ):
                members[row] = b""
        return members


def _is_scalar(value: object) -> bool:
    return not isinstance(value, dict | list)


def _as_text(value: object) -> str:
    return (
        value if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()
    )


def _spelled(name: str, columns: dict[str, tuple[Any, ...]], bad: dict[int, str]) -> list[str]:
    if set(map(type, columns[name])) == {str}:
        return list(columns[name])
    cause = (
        f"{quoted(name)} is a list or an object. Give it one string or number, or name another key"
    )
    bad.update({row: cause for row, own in enumerate(columns[name]) if not _is_scalar(own)})
    return list(map(_as_text, columns[name]))


def _members(name: str, values: Sequence[Any]) -> list[bytes]:
    return list(map((orjson.dumps(name) + b":").__add__, map(orjson.dumps, values)))


def _join(columns: list[list[bytes]]) -> list[bytes] | None:
    if not columns:
        return None
    whole = all(map(all, columns))
    return [b",".join(row if whole else filter(None, row)) for row in zip(*columns)]
