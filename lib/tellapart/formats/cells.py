"""Typing a cell on its own: a number or a boolean beyond doubt, or else its string."""

import re
from collections.abc import Callable, Sequence

import orjson

from tellapart.formats.options import FeaturizeOptions
from tellapart.records.dates import read_date, spell_date
from tellapart.records.numbers import DOUBTFUL_NUMBER, is_json_number, read_number
from tellapart.records.output import json_cells

_MEMO_SIZE = 8192
_PLAIN_NUMBERS = re.compile(r"(?:-?(?:0|[1-9][0-9]{0,99}+)(?:\.[0-9]++)?+\n)*+")
_COMMA_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*),[0-9]+(?:[eE][-+]?[0-9]+)?")
_CONSTANTS = {"": b"null", "true": b"true", "false": b"false"}


class CellTyper:
    """Gives a cell's JSON. What stays a string, the trainer settles from the whole column."""

    def __init__(self, options: FeaturizeOptions, delimiter: str) -> None:
        self._decimal, self._dates = options.decimal, options.dates
        # Spreadsheets write semicolons where the comma is the decimal mark.
        self.decimal_comma = options.decimal == "comma" or (
            delimiter == ";" and not options.decimal
        )

    def __call__(self, cell: str) -> bytes:
        cell = cell.strip()
        if constant := _CONSTANTS.get(cell.lower()):
            return constant
        if is_json_number(cell) and not (self.decimal_comma and DOUBTFUL_NUMBER.fullmatch(cell)):
            return cell.encode()
        if (
            self.decimal_comma
            and _COMMA_DECIMAL.fullmatch(cell)
            and is_json_number(pointed := cell.replace(",", "."))
        ):
            return pointed.encode()
        if self._decimal and re.search("[.,]", cell):
            number = read_number(cell, "," if self.decimal_comma else ".")
            if number is not None:
                return orjson.dumps(number)
        if self._dates and (seconds := read_date(cell, self._dates)) is not None:
            return orjson.dumps(spell_date(seconds))
        return orjson.dumps(cell)

    def plain_numbers(self, lines: str) -> bool:
        return not self.decimal_comma and _PLAIN_NUMBERS.fullmatch(lines) is not None


def as_category(cell: str) -> bytes:
    return orjson.dumps(cell.strip() or None)


class Members(dict[str, bytes]):
    """A column's cells as JSON members. Most cells repeat, so each is worked out once."""

    def __init__(self, name: str, encode: Callable[[str], bytes], columns: int) -> None:
        self._key, self._encode = orjson.dumps(name) + b":", encode
        self._room, self._varied = min(_MEMO_SIZE, 10 * _MEMO_SIZE // columns), False

    def __missing__(self, cell: str) -> bytes:
        member = self[cell] = self._key + self._encode(cell)
        return member

    def _all_at_once(self, cells: Sequence[str]) -> list[bytes] | None:
        """The JSON of cells that hardly repeat, if they are kept strings or all plain numbers."""
        if not isinstance(self._encode, CellTyper):
            return json_cells(cells) if self._encode is orjson.dumps else None
        lines = "\n".join(cells) + "\n"
        plain = lines.count("\n") == len(cells) and self._encode.plain_numbers(lines)
        return lines.encode().split() if plain else None

    def of(self, cells: Sequence[str]) -> list[bytes]:
        if self._varied and (values := self._all_at_once(cells)):
            return list(map(self._key.__add__, values))
        members = list(map(self.__getitem__, cells))
        if len(self) > self._room:
            self._varied = True
            self.clear()
        return members
