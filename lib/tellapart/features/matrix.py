"""Examples as small whole numbers, which is all that the grower reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tellapart.arrays import Array, distinct, find, run_heads
from tellapart.errors import TellapartError, listed
from tellapart.features.examples import Examples
from tellapart.features.feature import ORDERED_TYPES, Feature, categories
from tellapart.features.settle import is_identifier, settle
from tellapart.features.tokens import (
    Entries,
    Token,
    choose_list_tokens,
    choose_text_tokens,
    find_in_lists,
    find_in_texts,
    token_hashes,
)
from tellapart.records.faults import BadLines, Fault
from tellapart.reporter import Reporter

# The codes of a token, and of the two values of a flag. 0 is a gap in every column.
ABSENT, PRESENT = 1, 2
_EXACT_UP_TO_ROWS = 1000


@dataclass
class Binned:
    """A column's code c stands for categories[c - 1], or for lows[c - 1] to highs[c - 1]."""

    feature: Feature
    categories: list[str] = field(default_factory=list)
    lows: Array = field(default_factory=lambda: np.zeros(0))
    highs: Array = field(default_factory=lambda: np.zeros(0))

    @property
    def width(self) -> int:
        return len(self.categories) + len(self.lows) + 1

    def threshold(self, low_code: int, high_code: int) -> float | None:
        """Halfway between two bins, or None to set the gaps apart. A value on it goes low."""
        if not low_code:
            return None
        low, high = float(self.highs[low_code - 1]), float(self.lows[high_code - 1])
        middle = low / 2 + high / 2
        short = float(f"{middle:.12g}")
        return next(value for value in (short, middle, low) if low <= value < high)


@dataclass
class Matrix:
    """Columns of codes, then a column for each token."""

    codes: Array  # [columns, rows]
    widths: Array  # how many codes each column has
    categorical: Array
    has_gaps: bool
    # Where tokens are present, by column. Flags that are mostly off are here too, being quicker so.
    entries: Entries
    token_count: int = 0

    @property
    def size(self) -> int:
        return int(self.codes.shape[1])

    def take(self, rows: Array) -> "Matrix":
        """These ascending rows."""
        entries = self.entries.take(rows, self.size) if len(self.entries.rows) else self.entries
        return replace(self, codes=self.codes.take(rows, axis=1), entries=entries)

    @cached_property
    def _entry_keys(self) -> Array:
        keys: Array = self.entries.tokens * self.size + self.entries.rows
        return keys

    def read(self, cells: Array) -> Array:
        """The code in each cell, numbered column * rows + row."""
        if not self.token_count:
            return self.codes.take(cells, mode="wrap")
        codes = np.where(find(self._entry_keys, cells) < 0, ABSENT, PRESENT)
        stored = cells < self.codes.size
        codes[stored] = self.codes.take(cells[stored])
        return codes


@dataclass
class Design:
    """A matrix, what its columns mean, and the examples that it holds."""

    matrix: Matrix
    columns: list[Binned]
    tokens: list[Token]
    list_features: list[Feature]
    examples: Examples

    def token_entries(self) -> Entries:
        """Where the tokens are present, each numbered by its place in `tokens`."""
        entries = self.matrix.entries
        start = np.searchsorted(entries.tokens, len(self.columns))
        return Entries(entries.rows[start:], entries.tokens[start:] - len(self.columns))

    def token_uses(self) -> Array:
        return np.bincount(self.token_entries().tokens, minlength=len(self.tokens))


def design(examples: Examples, bins: int | None, keep_all: bool, reporter: Reporter) -> Design:
    """Type and bin the examples. `bins` is the most for a column of numbers, if limited."""
    features = [
        settle(name, column, name not in examples.optional)
        for name, column in examples.columns.items()
    ]
    bins = None if len(examples) <= _EXACT_UP_TO_ROWS else bins
    binned: list[tuple[Binned, Array]] = []
    identifiers: list[tuple[Binned, Array]] = []
    faults: dict[int, str] = {}
    for feature in features:
        column = examples.columns[feature.name]
        if feature.type in ORDERED_TYPES:
            values, bad = feature.numbers(column)
            faults |= bad
            meaning, codes = _bin_numbers(feature, values, bins)
        elif feature.type == "category":
            values, names = categories(column)
            meaning, codes = Binned(feature, names), values + 1
        else:
            continue
        if codes.min() != codes.max():
            is_id = not keep_all and is_identifier(feature, values)
            (identifiers if is_id else binned).append(
                (meaning, codes.astype(np.min_scalar_type(meaning.width)))
            )
    if faults:
        return design(_without_rows(examples, faults, reporter), bins, keep_all, reporter)
    lists = [feature for feature in features if feature.type == "tokens"]
    tokens, entries = _find_tokens(examples, lists)
    if identifiers and (binned or tokens):
        names = [meaning.feature.name for meaning, _ in identifiers]
        reporter.note(f"left out as an ID, since each row has its own: {listed(names)}")
    else:
        binned += identifiers
    if not binned and not tokens:
        raise TellapartError(
            "no split helps, as no feature or text differs between the rows. "
            "Check the options of featurize"
        )
    columns = [meaning for meaning, _ in binned]
    matrix = _assemble(columns, [codes for _, codes in binned], entries, len(tokens), len(examples))
    return Design(matrix, columns, tokens, lists, replace(examples, columns={}, texts=None))


def _without_rows(examples: Examples, causes: dict[int, str], reporter: Reporter) -> Examples:
    bad_lines = BadLines(examples.skip_bad, reporter)
    bad_lines.settle(Fault(*examples.place(row), cause) for row, cause in causes.items())
    bad_lines.finish()
    if len(causes) == len(examples):
        raise TellapartError("every row is bad, so there is nothing to train on")
    return examples.take(np.delete(np.arange(len(examples)), list(causes)))


def _bin_numbers(feature: Feature, values: Array, bins: int | None) -> tuple[Binned, Array]:
    gaps = np.isnan(values)
    ordered = np.sort(values[~gaps])
    heads = run_heads(ordered)
    kept = np.arange(len(heads))
    if bins and len(heads) > bins:
        # Most cuts share out the rows evenly and the others the values, so that a common value like
        # 0 cannot take all the cuts from the rest.
        by_rows = np.searchsorted(
            heads, np.linspace(0, len(ordered), bins * 2 // 3, endpoint=False)
        )
        by_rows = distinct(np.minimum(by_rows, len(heads) - 1))[0]
        by_values = np.linspace(0, len(heads) - 1, bins - len(by_rows)).astype(np.intp)
        kept = distinct(np.append(by_rows, by_values))[0]
    lows = ordered[heads[kept]]
    highs = np.append(ordered[heads[kept[1:]] - 1], ordered[-1:])
    return Binned(feature, [], lows, highs), bin_codes(highs, values)


def bin_codes(edges: Array, values: Array) -> Array:
    """1 more than the number of edges below each value, and 0 for a gap."""
    if len(edges) and len(values) > 4096:
        low, high = values.min(), values.max()
        # Small whole numbers are the usual case, and a table finds them ten times as fast.
        if (
            -1e9 < low <= high < low + len(values)
            and ((whole := values.astype(np.intp)) == values).all()
        ):
            whole -= int(low)
            return (np.searchsorted(edges, np.arange(low, high + 1)) + 1).take(whole)
    return np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1)


def _find_tokens(examples: Examples, lists: Sequence[Feature]) -> tuple[list[Token], Entries]:
    tokens: list[Token] = []
    parts = []
    if examples.texts is not None:
        tokens = choose_text_tokens(examples.texts)
        parts.append(find_in_texts(examples.texts, tokens, token_hashes(tokens)))
    for feature in lists:
        own = choose_list_tokens(feature.name, examples.columns[feature.name])
        found = find_in_lists(examples.columns[feature.name], own)
        parts.append(Entries(found.rows, found.tokens + len(tokens)))
        tokens += own
    return tokens, Entries.join(parts)


def _assemble(
    columns: list[Binned], codes: list[Array], tokens: Entries, token_count: int, size: int
) -> Matrix:
    widths = np.array([column.width for column in columns], np.intp)
    categorical = np.array([column.feature.type == "category" for column in columns], bool)
    gaps = [not own.all() and not is_category for own, is_category in zip(codes, categorical)]
    flags = []
    for place, own in enumerate(codes):
        if widths[place] == 3 and not categorical[place] and not gaps[place]:
            rows = np.flatnonzero(own == PRESENT)
            if len(rows) < size / 2:
                flags.append(Entries(rows, np.full(len(rows), place)))
    entries = Entries.join([*flags, Entries(tokens.rows, tokens.tokens + len(columns))])
    stacked = np.stack(codes) if codes else np.zeros((0, size), np.uint8)
    return Matrix(stacked, widths, categorical, any(gaps), entries, token_count)
