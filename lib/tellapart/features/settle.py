"""Settling each column's type and spelling from all its values, and finding ID columns."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tellapart.arrays import Array, run_heads
from tellapart.features.column import RawColumn
from tellapart.features.feature import Feature, spell_category
from tellapart.records.dates import DATE_ORDERS, read_date
from tellapart.records.numbers import (
    DECIMAL_MARKS,
    DOUBTFUL_NUMBER,
    DecimalMark,
    is_gap,
    is_json_number,
    read_boolean,
    read_number,
)

# A column with this share of numbers or dates, and this many of them, is one with slips in it.
_CLEAR_SHARE = 0.95
_CLEAR_COUNT = 20
_CODE = re.compile(r"0[0-9]+")
_ID_NAME = re.compile(r"(?:^|[\W_])(?i:id|key|index|uuid)$|[a-z](?:Id|ID)$")


def settle(name: str, column: RawColumn, required: bool) -> Feature:
    numbers = np.zeros(0) if column.numbers is None else column.numbers[~np.isnan(column.numbers)]
    if any(isinstance(word, tuple) for word in column.words):
        return Feature(name, "tokens", required)
    uses = np.bincount(column.per_row(range(len(column.words)), -1) + 1)[1:].tolist()
    spelt = zip(map(spell_category, column.words), uses)
    texts = {text: count for text, count in spelt if count and not is_gap(text)}
    # featurize writes a plain number as a string only when told that it is a category.
    declared = not len(numbers) and any(
        is_json_number(text) and not DOUBTFUL_NUMBER.fullmatch(text) for text in texts
    )
    if declared or (not texts and not len(numbers)):
        return Feature(name, "category", required)
    truths = {text: read_boolean(text) for text in list(texts)[:30]}
    # "F" and "N" on their own are as likely to be a sex or a compass point.
    if (
        None not in truths.values()
        and np.isin(numbers, (0, 1)).all()
        and (not texts or len(set(truths.values())) > 1 or len(numbers))
    ):
        return Feature(name, "boolean", required)
    return (
        _as_numbers(name, texts, numbers, required)
        or _as_dates(name, texts, len(numbers), required)
        or Feature(name, "category", required)
    )


def _readings(
    texts: dict[str, int], read: Sequence[Callable[[str], float | None]], spare: int
) -> list[dict[str, float]] | None:
    """What each reader makes of the texts, or None once more rows than `spare` fit none."""
    readings: list[dict[str, float]] = [{} for _ in read]
    for text, count in texts.items():
        for found, reader in zip(readings, read):
            if (value := reader(text)) is not None:
                found[text] = value
        if not any(text in found for found in readings):
            spare -= count
            if spare < 0:
                return None
    return readings


def _spare(rows: int, variety: int) -> int:
    return int(rows * (1 - _CLEAR_SHARE)) if variety >= _CLEAR_COUNT else 0


def _as_numbers(name: str, texts: dict[str, int], numbers: Array, required: bool) -> Feature | None:
    if not texts:
        return Feature(name, "number", required)
    variety = len(texts) + len(run_heads(np.sort(numbers)))
    spare = _spare(len(numbers) + sum(texts.values()), variety)
    readings = _readings(texts, [partial(read_number, mark=mark) for mark in DECIMAL_MARKS], spare)
    if readings is None or any(map(_CODE.fullmatch, texts)):
        return None
    point, comma = readings
    if point == comma:
        return Feature(name, "number", required)
    if len(point) != len(comma):
        return Feature(name, "number", required, "." if len(point) > len(comma) else ",")
    return Feature(name, "number", required, _likelier_mark(point, comma, numbers))


def _likelier_mark(
    point: dict[str, float], comma: dict[str, float], numbers: Array
) -> DecimalMark | None:
    """Settle 1.234 by the column's undoubted numbers, if they point one way."""
    doubtful = [text for text in point if point[text] != comma.get(text, point[text])]
    sure = np.abs(
        np.append(numbers, [point[text] for text in point if point[text] == comma.get(text)])
    )
    sure = sure[sure > 0]
    if not len(sure) or not doubtful:
        return None
    sizes = [np.median([abs(reading[text]) for text in doubtful]) for reading in (point, comma)]
    if (sure == np.floor(sure)).all() and len(set(sure.tolist())) > 2:
        return DECIMAL_MARKS[int(np.argmax(sizes))]  # whole numbers, so the mark groups thousands
    near = [sure.min() / 10 <= size <= sure.max() * 10 for size in sizes]
    return DECIMAL_MARKS[near.index(True)] if sum(near) == 1 else None


def _as_dates(name: str, texts: dict[str, int], numbers: int, required: bool) -> Feature | None:
    spare = _spare(numbers + sum(texts.values()), len(texts)) - numbers
    # 2011-12 is a month, but beside 1999-00 it is a season.
    if any(len(text) == 7 for text in texts):
        spare = min(spare, 0)
    readers = [partial(read_date, order=order) for order in DATE_ORDERS]
    readings = _readings(texts, readers, spare) if spare >= 0 else None
    if readings is None:
        return None
    day_first, month_first = map(len, readings)
    order = None if day_first == month_first else DATE_ORDERS[month_first > day_first]
    return Feature(name, "date", required, dates=order)


def is_identifier(feature: Feature, values: Array) -> bool:
    """Whether a column only names its rows. `values` are numbers, or the codes of categories."""
    rows = len(values)
    if feature.type == "category":
        counts = np.bincount(values[values >= 0])
        return rows >= 10 and bool((counts == 1).sum() > 0.9 * max(counts.sum(), rows / 2))
    if feature.type != "number" or rows < 10 or not (values == np.floor(values)).all():
        return False
    with np.errstate(over="ignore"):
        steps = np.diff(values)
    counts_along = ((steps > 0).all() or (steps < 0).all()) and np.median(abs(steps)) <= 10
    return bool(
        counts_along or (_ID_NAME.search(feature.name) and len(run_heads(np.sort(values))) == rows)
    )
