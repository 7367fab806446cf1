"""A feature's type and spelling, as the model stores them, and reading a column by them."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tellapart.arrays import Array, distinct
from tellapart.errors import BadValueError, quoted
from tellapart.features.column import Codes, RawColumn, Word
from tellapart.records.dates import DATE_ORDERS, DateOrder, read_date
from tellapart.records.fields import label_key
from tellapart.records.numbers import DECIMAL_MARKS, DecimalMark, is_gap, read_boolean, read_number

FeatureType = Literal["number", "date", "boolean", "category", "tokens", "text"]
ORDERED_TYPES = ("number", "date", "boolean")
_LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True)
class Feature:
    name: str
    type: FeatureType
    # Whether every training record had the key, so that a record without it is a bad line.
    required: bool = True
    # None where the training values left it open.
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None

    def numbers(self, column: RawColumn) -> tuple[Array, dict[int, str]]:
        """An ordered feature's values, NaN for a gap, and why each unreadable row is so."""
        values, causes = [], {}
        for code, word in enumerate(column.words):
            try:
                values.append(self._read(word))
            except BadValueError as error:
                values.append(np.nan)
                causes[code] = str(error)
        numbers = column.numbers
        if numbers is None or values:
            spelt = np.clip(column.per_row(values, np.nan), -_LARGEST, _LARGEST)
            numbers = spelt if numbers is None else np.where(np.isnan(numbers), spelt, numbers)
        bad = {}
        if causes and column.codes is not None:
            rows = np.flatnonzero(np.isin(column.codes, list(causes)))
            bad = dict(zip(rows.tolist(), map(causes.__getitem__, column.codes[rows].tolist())))
        if self.type == "date" and column.numbers is not None:
            cause = f"{quoted(self.name)} is a date, and here a bare number. Write it as 2021-04-30"
            bad |= dict.fromkeys(np.flatnonzero(~np.isnan(column.numbers)).tolist(), cause)
        return numbers, bad

    def _read(self, word: Word) -> float:
        text = spell_category(word)
        if is_gap(text):
            return np.nan
        if self.type == "date":
            readings = {read_date(text, order) for order in DATE_ORDERS}
            settled = read_date(text, self.dates) if self.dates else None
            cure = "--dates day-first or --dates month-first"
        else:
            truth = read_boolean(text) if self.type == "boolean" or isinstance(word, bool) else None
            if truth is not None:
                return float(truth)
            readings = {read_number(text, mark) for mark in DECIMAL_MARKS}
            settled = read_number(text, self.decimal) if self.decimal else None
            cure = "--decimal point or --decimal comma"
        possible = [reading for reading in readings if reading is not None]
        if settled is not None:
            return settled
        # A date that fits only the other order shows that this file's 03/04 would be misread.
        if len(possible) == 1 and not self.dates:
            return possible[0]
        if possible:
            raise BadValueError(
                f"{quoted(self.name)} is {quoted(text)}, and its spelling is in doubt. "
                f"Give featurize {cure}"
            )
        raise BadValueError(
            f"{quoted(self.name)} holds {self.type}s, and {quoted(text)} is not one. Correct it or "
            "leave it empty; for codes, train with featurize --categorical"
        )


def spell_category(word: Word | float) -> str:
    """A value as a category's name, so that 3, 3.0 and "3" are one."""
    if isinstance(word, bool):
        return "true" if word else "false"
    if isinstance(word, tuple):
        return " ".join(word)
    return label_key(word.strip() if isinstance(word, str) else repr(word))


def loosely(name: str) -> str:
    """What a category is matched by when none is the same to the letter."""
    truth = read_boolean(name)
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return folded if truth is None else str(truth)


def categories(column: RawColumn) -> tuple[Array, list[str]]:
    """Each row's place among the category names, or -1 for a gap."""
    names = Codes()
    codes = column.per_row([names[spell_category(word) or None] for word in column.words], -1)
    if column.numbers is not None:
        rows = np.flatnonzero(~np.isnan(column.numbers))
        numbers, _, ranks = distinct(column.numbers[rows])
        codes[rows] = names.of([spell_category(number) for number in numbers.tolist()])[ranks]
    return codes, names.names()
