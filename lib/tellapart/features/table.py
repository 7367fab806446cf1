"""The `features` objects of records, turned into columns."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

from tellapart.errors import BadValueError, TellapartError
from tellapart.features.column import ColumnBuilder, RawColumn, check_value
from tellapart.limits import MAX_COLUMNS
from tellapart.records.batch import Batch, refusals

_PLAIN = {int, float, str, bool, type(None)}


def check_features(batch: Batch, required: bool) -> None:
    """Reject the rows whose features are not an object of values that a model can read."""

    def check(features: object) -> None:
        if isinstance(features, dict):
            for value in features.values():
                check_value(value)
        elif required or features is not None:
            raise BadValueError(
                'the record has no "features" object, which the model reads. Give featurize a '
                "table, or the same --features as in training"
            )

    objects = batch.column("features")
    if set(map(type, objects)) != {dict} or not _PLAIN.issuperset(
        map(type, chain.from_iterable(map(dict.values, objects)))
    ):
        batch.reject(refusals(objects, check))


def split_columns(objects: Sequence[dict[str, Any]]) -> tuple[dict[str, list[Any]], set[str]]:
    """Each feature's values, and the names that some of the objects lack."""
    names = list(objects[0]) if objects else []
    if list(chain.from_iterable(objects)) == names * len(objects):
        values = list(chain.from_iterable(map(dict.values, objects)))
        return {name: values[place :: len(names)] for place, name in enumerate(names)}, set()
    names = list(dict.fromkeys(chain.from_iterable(objects)))
    _check_width(len(names))
    columns = {name: list(map(dict.get, objects, repeat(name))) for name in names}
    return columns, {name for name in names if not all(map(dict.__contains__, objects, repeat(name)))}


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
