"""CSV and TSV to columns of cells."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat

from tellapart.errors import TellapartError, at_line, counted, quoted
from tellapart.formats.header import HEAD_LINES, Layout, find_layout
from tellapart.limits import MAX_COLUMNS, MAX_LINE_BYTES
from tellapart.records.faults import Fault
from tellapart.records.source import UNDECODABLE, UNDECODABLE_CAUSE, Chunk, small_chunks

csv.field_size_limit(MAX_LINE_BYTES)
_TOTAL = re.compile(r"\s*(?:grand )?(?:totals?|sum)\b:?\s*", re.IGNORECASE)
_BAD_QUOTE = (
    "a quote that opens a cell here is not closed, or text follows it. "
    'Close it, and write a quote inside a cell as ""'
)


@dataclass
class Cells:
    """Rows of a table as columns, with the line on which each row starts."""

    numbers: Sequence[int]
    columns: Sequence[Sequence[str]]
    faults: list[Fault] = field(default_factory=list)


class Table:
    """A table being read. `names` is empty if it has no header, being blank."""

    def __init__(
        self,
        chunks: Iterator[Chunk],
        delimiter: str | None,
        usual: str,
        named: list[str],
        skip_bad: bool,
    ) -> None:
        head = _first_lines(chunks)
        self.source = head[0].source if head else ""
        self._skip_bad = skip_bad
        self._texts = map(Chunk.text, small_chunks(chunks))
        self._lines: deque[str] = deque()
        self._line = 1
        self._last_line = self._fatal = ""
        self._after_blank = False
        # Rows that are a footnote or a total if no data follows them.
        self._notes: list[tuple[int, list[str]]] = []
        self.names: list[str] = []
        text = "".join(map(Chunk.text, head))
        layout = find_layout(text, delimiter, usual, named)
        self.layout = layout or Layout(usual, False, 0)
        self._reader = csv.reader(
            self._feed(),
            delimiter=self.layout.delimiter,
            skipinitialspace=self.layout.spaced,
            strict=True,
        )
        self.header_line = self.layout.lines_above + 1
        if layout is not None:
            self._lines.extend(io.StringIO(text, newline=""))
            for _ in range(layout.lines_above):
                self._lines.popleft()
            self._line = self.header_line
            self._read_header()

    def __iter__(self) -> Iterator[Cells]:
        while text := "".join(self._lines) or next(self._texts, ""):
            self._lines.clear()
            yield self._split_plain(text) or self._parse(text)
            if self._fatal:
                raise TellapartError(self._fatal)

    def _read_header(self) -> None:
        if self._lines[0].count(self.layout.delimiter) >= MAX_COLUMNS:
            cause = f"the table has over {MAX_COLUMNS:,} columns, the limit. Check --delimiter"
            raise TellapartError(at_line(self.source, self.header_line, cause))
        try:
            self.names = [name.strip() for name in next(self._reader)]
        except csv.Error:
            cause = _BAD_QUOTE
        else:
            repeated = [name for name, count in Counter(self.names).items() if name and count > 1]
            if any(UNDECODABLE in name for name in self.names):
                cause = UNDECODABLE_CAUSE
            elif repeated:
                cause = (
                    f"the header names the column {quoted(repeated[0])} twice. "
                    "Rename one, or add a header row if this is data"
                )
            else:
                return
        raise TellapartError(at_line(self.source, self.header_line, cause))

    def _feed(self) -> Iterator[str]:
        """Lines for the CSV reader, which reaches into the next chunk only inside a quoted cell."""
        while True:
            while self._lines:
                self._line += 1
                self._last_line = self._lines.popleft()
                yield self._last_line
            text = next(self._texts, None)
            if text is None:
                return
            self._lines.extend(io.StringIO(text, newline=""))

    def _split_plain(self, text: str) -> Cells | None:
        """Split a chunk with no quotes and no odd rows in one go, which is thrice as fast."""
        if '"' in text or UNDECODABLE in text or self.layout.spaced or self._after_blank:
            return None
        if self._notes or self._line <= self.layout.units_line:
            return None
        if "\r" in text:
            text = text.replace("\r\n", "\n")
        delimiter, width = self.layout.delimiter, len(self.names)
        lines = text.split("\n")
        lines.pop()
        if (
            "\r" in text
            or _TOTAL.match(lines[-1])
            or set(map(str.count, lines, repeat(delimiter))) != {width - 1}
            or not all(map(str.strip, lines, repeat(delimiter + " \t")))
        ):
            return None
        cells = delimiter.join(lines).split(delimiter)
        self._line += len(lines)
        numbers = range(self._line - len(lines), self._line)
        return Cells(numbers, [cells[place::width] for place in range(width)])

    def _parse(self, text: str) -> Cells:
        self._lines.extend(io.StringIO(text, newline=""))
        numbers: list[int] = []
        rows: list[list[str]] = []
        faults: list[Fault] = []
        end = self._line + len(self._lines)
        while self._line < end and not self._fatal and (self._skip_bad or not faults):
            start = self._line
            row = self._next_row()
            if row is None and self._line > start + 1:
                # The quote swallowed later rows, so this one cannot be skipped on its own.
                self._fatal = at_line(self.source, start, _BAD_QUOTE)
            elif row is None:
                faults.append(Fault(self.source, start, _BAD_QUOTE))
            else:
                for number, cells in self._data_rows(start, row):
                    if cause := self._fault(number, cells):
                        faults.append(Fault(self.source, number, cause))
                    elif self._skip_bad or not faults:
                        numbers.append(number)
                        rows.append(cells)
        width = len(self.names)
        return Cells(numbers, list(zip(*rows))[:width] or [()] * width, faults)

    def _next_row(self) -> list[str] | None:
        start = self._line
        try:
            return next(self._reader)
        except csv.Error:
            # Many TSV files quote nothing, so a cell can begin with a quotation.
            line = self._last_line.rstrip("\r\n")
            unquoted = self.layout.delimiter == "\t" and line.count('"') % 2 == 0
            return line.split("\t") if unquoted and self._line == start + 1 else None

    def _data_rows(self, number: int, cells: list[str]) -> list[tuple[int, list[str]]]:
        """Any rows held back and this one, unless it is empty or may be a note or a total."""
        if not "".join(cells).strip():
            self._after_blank = True
            return []
        self._notes.append((number, cells))
        could_be_note = len(cells) < len(self.names) or len(self.names) > 2
        if self._after_blank and could_be_note and not "".join(cells[1:]).strip():
            return []
        if (
            could_be_note
            and _TOTAL.fullmatch(cells[0])
            and not any(map(str.isalpha, "".join(cells[1:])))
        ):
            return []
        rows, self._notes, self._after_blank = self._notes, [], False
        return rows

    def _fault(self, number: int, cells: list[str]) -> str | None:
        width = len(self.names)
        if UNDECODABLE in "".join(cells):
            return UNDECODABLE_CAUSE
        if number == self.layout.units_line:
            return (
                "this looks like units or a second header, not data. Delete it, or give --skip-bad"
            )
        if len(cells) == width - 1 and not self.names[-1]:  # the header ends in a delimiter
            cells.append("")
        if len(cells) < width or "".join(cells[width:]).strip():
            return (
                f"the row has {counted(len(cells), 'cell')} and the header on line "
                f"{self.header_line} has {width}. Quote cells that hold "
                f"{self.layout.delimiter!r}, or give --delimiter; --skip-bad passes over such rows"
            )
        return None


def _first_lines(chunks: Iterator[Chunk]) -> list[Chunk]:
    """Enough chunks to find the header in, without keeping a slow producer's rows waiting."""
    head, lines = [], 0
    for chunk in chunks:
        head.append(chunk)
        lines += chunk.data.lstrip().count(b"\n")
        if lines >= HEAD_LINES or (chunk.paused and lines > 1):
            break
    return head
