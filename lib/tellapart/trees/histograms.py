"""Adding up the rows of each node by column and code."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tellapart.arrays import Array, distinct, run_heads, run_indices, run_lengths, run_starts
from tellapart.features.matrix import Matrix
from tellapart.trees.targets import Part, Target

# Columns are searched in groups that keep an array of sums below this many numbers.
_NUMBERS_AT_ONCE = 1 << 21


@dataclass
class Histogram:
    """The cells that hold a row, by node, column and code. A segment is one node's column."""

    nodes: Array
    columns: Array
    codes: Array
    sums: Array  # [channels, cells]

    def segments(self) -> tuple[Array, Array]:
        changed = np.ones(len(self.nodes), bool)
        changed[1:] = (self.nodes[1:] != self.nodes[:-1]) | (self.columns[1:] != self.columns[:-1])
        heads = np.flatnonzero(changed)
        return heads, run_lengths(heads, len(changed))


def column_histograms(
    matrix: Matrix, target: Target, nodes: Array, count: int, columns: Array
) -> Iterator[Histogram]:
    """`nodes` has each row's node, or `count` for a row that is in none."""
    cells = np.minimum(matrix.widths[columns] * count, matrix.size) * target.channels
    groups = run_heads(run_starts(cells) // _NUMBERS_AT_ONCE)
    for group in np.split(columns, groups[1:]) if len(columns) else ():
        widths = matrix.widths[group]
        span, starts = int(widths.sum()), run_starts(widths)
        bases = nodes * span
        parts = (
            (start, bases + matrix.codes[column], None)
            for start, column in zip(starts.tolist(), group.tolist())
        )
        held, sums = _tally(target, span * (count + 1), parts, matrix.size * len(group))
        end = np.searchsorted(held, span * count)
        owners = held[:end] // span
        places = held[:end] - owners * span
        codes = run_indices(np.zeros_like(widths), widths)
        yield Histogram(
            owners, np.repeat(group, widths).take(places), codes.take(places), sums[:, :end]
        )


def token_histogram(matrix: Matrix, target: Target, nodes: Array, count: int) -> Histogram:
    """The sums where each token is present. Its absence is the rest of the node."""
    span, entries = len(matrix.widths) + matrix.token_count, matrix.entries
    keys = (nodes * span).take(entries.rows) + entries.tokens
    held, sums = _tally(target, span * (count + 1), iter([(0, keys, entries.rows)]), len(keys))
    end = np.searchsorted(held, span * count)
    owners, columns = np.divmod(held[:end], span)
    return Histogram(owners, columns, np.zeros(0), sums[:, :end])


def _tally(
    target: Target, cells: int, parts: Iterator[Part], additions: int
) -> tuple[Array, Array]:
    """Where most cells would stay empty, number the others first."""
    if (
        cells * target.channels <= 6 * additions + 50_000
        and cells * target.channels < 8 * _NUMBERS_AT_ONCE
    ):
        return target.tally(cells, parts)
    listed = list(parts)
    keys = np.concatenate([own + offset for offset, own, _ in listed])
    if cells <= 16 * additions:
        marks = np.zeros(cells, bool)
        marks[keys] = True
        used = np.flatnonzero(marks)
        numbers = np.empty(cells, np.int32)
        numbers[used] = np.arange(len(used))
        ranks = numbers.take(keys).astype(np.intp)
    else:
        used, _, ranks = distinct(keys)
    held, sums = target.tally(
        len(used), ((0, own, part[2]) for own, part in zip(np.split(ranks, len(listed)), listed))
    )
    return used.take(held), sums
