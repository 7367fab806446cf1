"""Answered records as they leave: chosen fields, in JSON Lines, CSV or TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import orjson

from tellapart.errors import BadValueError, TellapartError, listed, quoted
from tellapart.records.batch import Record, exact_records, parse_chunk
from tellapart.records.faults import BadLines
from tellapart.records.fields import ANSWER_FIELDS, KEPT_PREFIX, OWN_FIELDS, match_name
from tellapart.records.files import split_name
from tellapart.records.output import json_lines
from tellapart.records.source import Chunk

OutputFormat = Literal["jsonl", "csv", "tsv"]

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(
    r"\s*[-+](?:[$€£]?[.,]?[0-9][0-9.,' ]*(?:[eE][-+]?[0-9]+)? ?[%$€£]?)?\s*"
)


def format_of(path: str | None) -> OutputFormat:
    extension = split_name(path or "")[1]
    return "csv" if extension == ".csv" else "tsv" if extension == ".tsv" else "jsonl"


def reshape(
    batches: Iterable[bytes], format: OutputFormat, fields: Sequence[str]
) -> Iterator[bytes]:
    """Batches of answered JSON Lines in the format and with the fields asked for."""
    if format == "jsonl" and not fields:
        yield from batches
        return
    shaper = _Shaper(format, list(fields))
    for batch in batches:
        parsed = parse_chunk(Chunk("the output", shaper.rows + 1, batch), skip_bad=False)
        records = exact_records(parsed)
        try:
            yield shaper.convert(records)
        except BadValueError as error:
            raise TellapartError(f"output row {shaper.rows + 1} or later: {error}") from None
        BadLines().settle(parsed.faults)
    shaper.check_all_found()


def as_cell(value: object) -> str:
    """A value as text, with a quote mark before what a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return "" if value is None else orjson.dumps(value).decode()
    runs = _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value)
    return "'" + value if runs else value


class _Shaper:
    def __init__(self, format: OutputFormat, fields: list[str]) -> None:
        self._format, self._fields, self._chosen = format, fields, bool(fields)
        self._unfound = set(fields) - {"label", "label_probability"}
        self._seen: dict[str, None] = {}
        self.rows = 0

    def convert(self, records: list[Record]) -> bytes:
        if not records:
            return b""
        table: list[Sequence[str]] = []
        if not self.rows and self._format != "jsonl":
            header = self._fields or self._choose_columns(records[0])
            table.append(list(map(as_cell, header)))
        if not self._chosen:
            self._refuse_new_fields(records)
        columns = [self._column(field, records) for field in self._fields]
        self.rows += len(records)
        if self._format == "jsonl":
            return json_lines(dict(zip(self._fields, row)) for row in zip(*columns))
        table += zip(*[map(as_cell, column) for column in columns])
        text = io.StringIO()
        # The writer quotes only the line breaks that its terminator holds, so that holds both.
        writer = csv.writer(_LineFeeds(text), delimiter="," if self._format == "csv" else "\t")
        writer.writerows(table)
        return text.getvalue().encode()

    def _column(self, field: str, records: list[Record]) -> list[object]:
        """A field's values, or else those of the kept column or the feature of that name."""
        try:
            values = [record[field] for record in records]
            self._unfound.discard(field)
        except KeyError:
            values = [self._find(field, record) for record in records]
        return values

    def _find(self, field: str, record: Record) -> object:
        for holder in (record, _features(record)):
            if len(self._seen) < 100:
                self._seen.update(dict.fromkeys(holder))
            name = field if field in holder else None
            if name is None and field not in OWN_FIELDS and self._chosen:
                name = match_name(field, holder)
            if name is not None:
                self._unfound.discard(field)
                return holder[name]
        return None

    def _choose_columns(self, first: Record) -> list[str]:
        """The user's kept columns, or else what the model read; and then the answers."""
        passed = [name for name in first if name not in OWN_FIELDS]
        cells = {str(first[name]).strip() for name in passed}
        own = [name for name in ("file", "line", "text", "label") if name in first]
        source = first.get("text_column")
        if "text" in own and (source in passed or f"{KEPT_PREFIX}{source}" in passed):
            own.remove("text")
        if "label" in own and passed and (first["label"] is None or str(first["label"]) in cells):
            own.remove("label")
        features = (
            []
            if passed or "text" in own
            else [name for name in _features(first) if name not in OWN_FIELDS]
        )
        answers = [name for name in ANSWER_FIELDS if name in first and name != "label_probability"]
        self._fields = (
            [name for name in first if name in own or name in passed] + features + answers
        )
        titles = {"text": str(source)} if source and source not in self._fields else {}
        for name in passed:
            bare = name.removeprefix(KEPT_PREFIX)
            renamed = bare in OWN_FIELDS and name != source and name not in _features(first)
            if renamed and bare not in self._fields:
                titles[name] = bare
        return [titles.get(name, name) for name in self._fields]

    def _refuse_new_fields(self, records: list[Record]) -> None:
        new = set().union(*records) - OWN_FIELDS - set(self._fields)
        if new:
            raise BadValueError(
                f"the field {quoted(min(new))} is not in the first record, which set the table's "
                "columns. Name the columns with --fields"
            )

    def check_all_found(self) -> None:
        if self.rows and self._unfound:
            raise TellapartError(
                f"--fields: no record has {quoted(min(self._unfound))}. They have: "
                f"{listed(self._seen, 30)}. Keep a column with featurize --keep"
            )


class _LineFeeds:
    """Ends each row of a CSV writer in a line feed alone, as other Unix commands expect."""

    def __init__(self, text: io.StringIO) -> None:
        self._text = text

    def write(self, row: str) -> None:
        self._text.write(row[:-2] + "\n")


def _features(record: Record) -> Record:
    features = record.get("features")
    return features if isinstance(features, dict) else {}
