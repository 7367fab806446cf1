"""The values of one feature, held in two arrays instead of a list of objects."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tellapart.arrays import Array
from tellapart.errors import BadValueError, quoted

# A string, a boolean, or a list of tokens.
Word = str | bool | tuple[str, ...]
_NUMBER_TYPES = {int, float, type(None), np.int32, np.int64, np.float32, np.float64}


@dataclass
class RawColumn:
    """Each row has a number, or a word, or neither. An array is None if no row has its kind."""

    size: int
    numbers: Array | None  # float64, NaN where the row has none
    codes: Array | None  # int32 places in `words`, -1 where the row has none
    words: list[Word]

    def take(self, rows: Array) -> "RawColumn":
        numbers = None if self.numbers is None else self.numbers[rows]
        if self.codes is None:
            return RawColumn(len(rows), numbers, None, [])
        used, codes = np.unique(np.append(self.codes[rows], -1), return_inverse=True)
        words = [self.words[code] for code in used[1:].tolist()]
        return RawColumn(
            len(rows), numbers, (codes[:-1] - 1).astype(np.int32) if words else None, words
        )

    def per_row(self, of_word: Sequence[Any] | Array, otherwise: Any) -> Array:
        """Spread a value for each word over the rows."""
        if self.codes is None:
            return np.full(self.size, otherwise)
        return np.append(np.asarray(of_word, type(otherwise)), otherwise).take(self.codes)


class Codes(dict[Any, int]):
    """Numbers things in the order in which they are first met. None is -1."""

    def __init__(self) -> None:
        super().__init__({None: -1})

    def __missing__(self, key: object) -> int:
        code = self[key] = len(self) - 1
        return code

    def of(self, values: Sequence[Any]) -> Array:
        return np.fromiter(map(self.__getitem__, values), np.int32, len(values))

    def names(self) -> list[Any]:
        return list(self)[1:]


class ColumnBuilder:
    def __init__(self) -> None:
        self._parts: list[tuple[slice, Array | None, Array | None]] = []
        self._codes = Codes()

    def add(self, start: int, values: Sequence[Any]) -> None:
        """Take the values of the rows from `start`. They have passed `check_value`."""
        rows, kinds = slice(start, start + len(values)), set(map(type, values))
        if kinds <= {int, float}:  # three times as fast as np.array
            self._parts.append((rows, np.frombuffer(struct.pack(f"{len(values)}d", *values)), None))
        elif kinds <= _NUMBER_TYPES:
            self._parts.append((rows, np.array(values, np.float64), None))
        elif kinds <= {str, bool, type(None)}:
            self._parts.append((rows, None, self._codes.of(values)))
        else:
            numbers = [value if type(value) in _NUMBER_TYPES else None for value in values]
            words = [None if type(value) in _NUMBER_TYPES else _as_word(value) for value in values]
            self._parts.append((rows, np.array(numbers, np.float64), self._codes.of(words)))

    def finish(self, size: int) -> RawColumn:
        numbers = codes = None
        while self._parts:
            rows, some_numbers, some_codes = self._parts.pop()
            if some_numbers is not None:
                numbers = np.full(size, np.nan) if numbers is None else numbers
                numbers[rows] = some_numbers
            if some_codes is not None:
                codes = np.full(size, -1, np.int32) if codes is None else codes
                codes[rows] = some_codes
        if numbers is not None and np.isnan(numbers).all():
            numbers = None
        return RawColumn(size, numbers, codes, self._codes.names())


def _as_word(value: object) -> Word:
    if isinstance(value, str | bool):
        return value
    if isinstance(value, list | tuple) and all(isinstance(token, str | int) for token in value):
        return tuple(map(str, value))
    raise BadValueError(
        f"a feature is {quoted(value)}. Give a boolean, a number, a string, a list of tokens or "
        "null"
    )


def check_value(value: object) -> None:
    if type(value) not in _NUMBER_TYPES:
        _as_word(value)
