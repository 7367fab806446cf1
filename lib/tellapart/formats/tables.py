"""The rows of a CSV or TSV file as records."""

from collections.abc import Iterator, Sequence

import orjson

from tellapart.errors import BadValueError, TellapartError, at_line
from tellapart.formats.cells import CellTyper, Members, as_category
from tellapart.formats.delimited import Table
from tellapart.formats.options import FeaturizeOptions
from tellapart.formats.roles import add_weights, assign_roles
from tellapart.formats.rows import Rows
from tellapart.records.numbers import DecimalMark
from tellapart.records.source import Chunk


def read_table(
    chunks: Iterator[Chunk], usual: str, options: FeaturizeOptions, skip_bad: bool
) -> Iterator[Rows]:
    table = Table(chunks, options.delimiter_character, usual, options.role_columns, skip_bad)
    if not table.names:
        return
    names = _name_all(table.names)
    try:
        roles = assign_roles(names, options)
    except BadValueError as error:
        raise TellapartError(at_line(table.source, table.header_line, str(error))) from None
    typer = CellTyper(options, table.layout.delimiter)
    # A column with no name is a row index or a stray delimiter, so nothing to learn from.
    unnamed = set(names) - set(table.names)
    features = {
        name: Members(name, as_category if name in roles.categorical else typer, len(names))
        for name in roles.features
        if name not in unnamed
    }
    kept = {name: Members(field, orjson.dumps, len(names)) for name, field in roles.kept.items()}
    mark: DecimalMark = "," if typer.decimal_comma else "."
    for cells in table:
        columns = dict(zip(names, cells.columns))
        rows = Rows(table.source, cells.numbers, faults=cells.faults, text_column=roles.text)
        rows.features, rows.kept = _join(features, columns), _join(kept, columns)
        if roles.text:
            rows.texts = list(columns[roles.text])
        if roles.label:
            rows.labels = _labels(columns[roles.label])
        if roles.group:
            rows.groups = _labels(columns[roles.group])
        if roles.weight:
            rows.reject(add_weights(rows, columns[roles.weight], mark), skip_bad)
        yield rows


def _name_all(names: list[str]) -> list[str]:
    return [name or f"(column {place})" for place, name in enumerate(names, 1)]


def _labels(cells: Sequence[str]) -> list[str | None]:
    return [label or None for label in map(str.strip, cells)]


def _join(members: dict[str, Members], columns: dict[str, Sequence[str]]) -> list[bytes] | None:
    if not members:
        return None
    return list(map(b",".join, zip(*(members[name].of(columns[name]) for name in members))))
