"""Finding a table's delimiter and header row in its first lines."""

import csv
import io
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from tellapart.records.fields import name_key
from tellapart.records.numbers import DECIMAL_MARKS, is_gap, read_number

HEAD_LINES = 40
_HEAD_LETTERS = 1 << 20
_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Layout:
    delimiter: str
    # Whether a space follows each delimiter, and so is no part of the cell.
    spaced: bool
    lines_above: int
    # The line of a row of units under the header, which must not be taken for data; or 0.
    units_line: int = 0


@dataclass(frozen=True, eq=False)
class _Row:
    lines_above: int
    cells: list[str]

    @cached_property
    def filled(self) -> int:
        return sum(map(bool, map(str.strip, self.cells)))

    @cached_property
    def reach(self) -> int:
        """The cells up to the last that is filled."""
        return max((place + 1 for place, cell in enumerate(self.cells) if cell.strip()), default=0)


def find_layout(head: str, delimiter: str | None, usual: str, named: list[str]) -> Layout | None:
    """The layout of a table that starts with `head`, or None if that is blank.

    `usual` is the delimiter that wins a tie, and `named` the columns that the user asked for.
    """
    blank_lines = head[: len(head) - len(head.lstrip())].count("\n")
    lines = list(islice(io.StringIO(head[:_HEAD_LETTERS], newline=""), blank_lines + HEAD_LINES))
    hint = lines[0].strip('\r\n"') if lines else ""
    if len(hint) == 5 and hint.lower().startswith("sep="):  # Excel's own marker
        delimiter, lines[0] = delimiter or hint[4], "\n"
    best: tuple[tuple[bool, bool, int, int], str, _Row] | None = None
    for candidate in delimiter or usual + _DELIMITERS:
        rows = _rows(lines, candidate)
        if not rows:
            continue
        likely = _likely_header(rows)
        by_name = _row_naming(rows, named, likely)
        header = by_name or likely
        below = rows[rows.index(header) :]
        fitting = sum(len(row.cells) == len(header.cells) for row in below)
        merit = (by_name is not None, header.filled > 1, fitting, header.filled)
        if best is None or merit > best[0]:
            best = (merit, candidate, header)
    if best is None:
        return None
    _, delimiter, header = best
    top = [line for line in lines[header.lines_above :] if line.strip()][:2]
    spaced = any(0 < line.count(delimiter) == line.count(delimiter + " ") for line in top)
    below = [row for row in _rows(lines, delimiter) if row.lines_above > header.lines_above]
    return Layout(delimiter, spaced, header.lines_above, _units_line(below))


def _units_line(rows: list[_Row]) -> int:
    """The first row's line, if it has no number, and words over columns of numbers."""
    if len(rows) < 4 or any(map(_is_number, rows[0].cells)):
        return 0
    if not "".join(rows[0].cells).strip("-–— "):
        return rows[0].lines_above + 1
    columns = zip(*(row.cells for row in rows))
    over_numbers = [top for top, *rest in columns if all(map(_is_number, rest)) and not is_gap(top)]
    return (
        rows[0].lines_above + 1 if len(over_numbers) > (rows[0].filled > len(over_numbers)) else 0
    )


def _is_number(cell: str) -> bool:
    return any(read_number(cell, mark) is not None for mark in DECIMAL_MARKS)


def _rows(lines: list[str], delimiter: str) -> list[_Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, above = [], 0
    with suppress(csv.Error):  # Reading the table proper names the line.
        for cells in reader:
            rows.append(_Row(above, cells))
            above = reader.line_num
    return [row for row in rows if row.filled]


def _row_naming(rows: list[_Row], named: list[str], likely: _Row) -> _Row | None:
    """The header, if a row holds all the named columns and a title does not merely repeat one."""
    wanted = set(map(name_key, named))
    naming = [row for row in rows if named and wanted <= set(map(name_key, row.cells))]
    return likely if likely in naming else next(iter(naming), None)


def _likely_header(rows: list[_Row]) -> _Row:
    """The first row that spans the table, if what stands above it looks like a title."""
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda width: (widths[width], width))
    reach = max(row.reach for row in rows if len(row.cells) == width)
    place = next(place for place, row in enumerate(rows) if row.reach >= reach)
    header, above = rows[place], [row for row in rows[:place] if row.filled > 1]
    if not above:
        return header
    # Passing over a real header would make a row of data the header, so in doubt keep the earlier.
    has_numbers = any(map(_is_number, header.cells))
    set_apart = header.lines_above > above[-1].lines_above + 1
    if not has_numbers and (set_apart or above[-1].filled < reach - 1):
        return header
    return max(above, key=lambda row: row.filled)
