"""The `features` objects of records, turned into columns."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from tellapart.errors import BadValueError, TellapartError, listed, quoted
from tellapart.features.column import ColumnBuilder, RawColumn, check_value
from tellapart.features.feature import Feature
from tellapart.limits import MAX_COLUMNS
from tellapart.records.batch import Batch, refusals
from tellapart.records.fields import match_name

_PLAIN = {int, float, str, bool, type(None)}
_NO_FEATURES = (
    'the record has no "features" object, which the model reads. Give featurize a table, '
    "or the same --features as in training"
)


def check_features(batch: Batch, required: bool) -> None:
    """Reject the rows whose features are not an object of values that a model can read."""

    def check(features: object) -> None:
        if isinstance(features, dict):
            for value in features.values():
                check_value(value)
        elif required or features is not None:
            raise BadValueError(_NO_FEATURES)

    objects = batch.column("features")
    # Two braces a line and no bracket leave no room for a list or an object among the features.
    data = batch.data
    is_flat = b"[" not in data and len(data) - len(data.replace(b"{", b"")) == 2 * len(batch)
    if set(map(type, objects)) != {dict} or not (
        is_flat or _PLAIN.issuperset(map(type, chain.from_iterable(map(dict.values, objects))))
    ):
        batch.reject(refusals(objects, check))


def read_features(batch: Batch, features: Sequence[Feature]) -> dict[str, RawColumn]:
    """A model's features from each record, rejecting the records that lack one."""
    objects = batch.column("features")
    try:
        names = [_key_for(feature.name, objects[0]) for feature in features]
        values = [list(map(itemgetter(name), objects)) for name in names]
        return {feature.name: _as_column(own) for feature, own in zip(features, values)}
    except (LookupError, TypeError, BadValueError):  # The records differ, so look at each.
        batch.reject(refusals(objects, lambda own: _values_of(own, features)))
        rows = [_values_of(own, features) for own in batch.column("features")]
        return {
            feature.name: _as_column([row[place] for row in rows])
            for place, feature in enumerate(features)
        }


@lru_cache(4096)
def _loose_key(name: str, keys: tuple[str, ...]) -> str | None:
    return match_name(name, keys)


def _values_of(held: object, features: Sequence[Feature]) -> list[Any]:
    if not isinstance(held, dict):
        if any(feature.required for feature in features):
            raise BadValueError(_NO_FEATURES)
        held = {}
    values = []
    for feature in features:
        key = _key_for(feature.name, held)
        if key is None and feature.required:
            raise BadValueError(
                f"the record has no feature {quoted(feature.name)}, which the model reads (it has: "
                f"{listed(held) or 'none'}). Add the column, and write a gap as null or an empty "
                "cell"
            )
        values.append(held.get(key))
        check_value(values[-1])
    return values


def _key_for(name: str, held: dict[str, Any]) -> str | None:
    return name if name in held else _loose_key(name, tuple(held))


def _as_column(values: Sequence[Any]) -> RawColumn:
    builder = ColumnBuilder()
    builder.add(0, values)
    return builder.finish(len(values))


def split_columns(objects: Sequence[dict[str, Any]]) -> tuple[dict[str, list[Any]], set[str]]:
    """Each feature's values, and the names that some of the objects lack."""
    names = list(objects[0]) if objects else []
    if list(chain.from_iterable(objects)) == names * len(objects):
        values = list(chain.from_iterable(map(dict.values, objects)))
        return {name: values[place :: len(names)] for place, name in enumerate(names)}, set()
    names = list(dict.fromkeys(chain.from_iterable(objects)))
    _check_width(len(names))
    columns = {name: list(map(dict.get, objects, repeat(name))) for name in names}
    return columns, {
        name for name in names if not all(map(dict.__contains__, objects, repeat(name)))
    }


def _check_width(count: int) -> None:
    if count > MAX_COLUMNS:
        raise TellapartError(
            f"the records have over {MAX_COLUMNS:,} features, the limit. "
            "Give sparse ones as a list of tokens"
        )


class FeatureTable:
    def __init__(self) -> None:
        self.optional: set[str] = set()
        self._builders: dict[str, ColumnBuilder] = {}
        self._size = 0

    def add(self, objects: Sequence[dict[str, Any] | None]) -> None:
        columns, lacking = split_columns([features or {} for features in objects])
        self.optional |= lacking
        if objects and self._size:
            self.optional |= columns.keys() ^ self._builders.keys()
        for name, values in columns.items():
            if name not in self._builders:
                self._builders[name] = ColumnBuilder()
            self._builders[name].add(self._size, values)
        _check_width(len(self._builders))
        self._size += len(objects)

    def finish(self) -> dict[str, RawColumn]:
        return {name: builder.finish(self._size) for name, builder in self._builders.items()}
