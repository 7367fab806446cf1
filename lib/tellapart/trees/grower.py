"""Growing one tree, a level at a time. Trees, stumps and boosting all use this."""

from collections.abc import Callable
from dataclasses import fields

import numpy as np

from tellapart.arrays import Array, run_heads, run_starts
from tellapart.features.matrix import Matrix
from tellapart.trees.histograms import column_histograms, token_histogram
from tellapart.trees.splits import Rules, Splits
from tellapart.trees.targets import Target
from tellapart.trees.tree import Nodes, Router, Tree

# Hears of each candidate split: the node, the column, and the gain.
OnCandidate = Callable[[int, int, float], None]


def searched_columns(matrix: Matrix) -> Array:
    """The columns that are not found among the entries."""
    sparse = matrix.entries.tokens[run_heads(matrix.entries.tokens)]
    return np.setdiff1d(np.arange(len(matrix.widths)), sparse, assume_unique=True)


def grow(
    matrix: Matrix,
    target: Target,
    rules: Rules,
    columns: Array | None = None,
    on_candidate: OnCandidate | None = None,
) -> tuple[Tree, Array]:
    """The tree, and the leaf of each row. Tokens and flags are searched besides `columns`."""
    columns = searched_columns(matrix) if columns is None else columns
    leaves, rows = np.zeros(matrix.size, np.intp), np.arange(matrix.size)
    # Each row's node within the level. One past the last is for rows that have reached a leaf.
    places, positions = np.zeros(matrix.size, np.intp), rows
    levels: list[Nodes] = []
    starts, sums = [0, 1], [_totals(target, places, 1)]
    while True:
        totals, start = sums[-1], starts[-2]
        is_open = (
            target.is_mixed(totals)
            & (target.size(totals) >= 2 * rules.least_leaf)
            & (len(levels) != rules.depth)
        )
        opened = np.flatnonzero(is_open)
        splits = Splits(
            target, totals[:, opened], rules, matrix.categorical, on_candidate is not None
        )
        if len(opened):
            ranks = np.full(len(is_open) + 1, len(opened))
            ranks[opened] = np.arange(len(opened))
            _search(splits, matrix, target, ranks.take(places), len(opened), columns)
        for node, column, gain in splits.candidates or ():
            assert on_candidate is not None
            on_candidate(start + int(opened[node]), column, gain)
        level = _as_level(splits, opened, len(is_open))
        levels.append(level)
        count = int(level.fan.sum())
        is_leaf = np.append(level.fan[:-1] == 0, False)
        ending = np.flatnonzero(is_leaf.take(places)) if is_leaf.any() else rows[:0]
        leaves[rows[ending]] = places[ending] + start
        if not count:
            return _assemble(levels, starts, sums), leaves
        places = _router(level, matrix, count).step(matrix, places, positions)
        sums.append(_totals(target, places, count))
        starts.append(starts[-1] + count)
        _choose_defaults(level, splits, opened, target.weight(sums[-1]), rules)
        if len(ending) and np.count_nonzero(going := places < count) < 0.7 * len(places):
            kept = np.flatnonzero(going)
            matrix, target, places, rows = (
                matrix.take(kept),
                target.take(kept),
                places[kept],
                rows[kept],
            )
            positions = positions[: len(kept)]


def _totals(target: Target, places: Array, count: int) -> Array:
    held, sums = target.tally(count + 1, [(0, places, None)])
    totals = np.zeros((target.channels, count + 1))
    totals[:, held] = sums
    return totals[:, :count]


def _search(
    splits: Splits, matrix: Matrix, target: Target, nodes: Array, count: int, columns: Array
) -> None:
    for histogram in column_histograms(matrix, target, nodes, count, columns):
        splits.search_columns(histogram)
    if len(matrix.entries.rows):
        splits.search_tokens(token_histogram(matrix, target, nodes, count))


def _as_level(splits: Splits, opened: Array, count: int) -> Nodes:
    """The level's nodes, and one more leaf for the rows that are done."""
    column, low, high, otherwise = np.full((4, count + 1), [[-1], [0], [0], [0]])
    column[opened], low[opened], high[opened] = splits.columns, splits.lows, splits.highs
    otherwise[opened] = splits.gap_branches > 0
    gain = np.zeros(count + 1)
    gain[opened] = np.maximum(splits.gains, 0)
    routes = splits.winning_routes()
    routes[0] = opened[routes[0]]
    fan = np.where(column >= 0, 2, 0)
    np.maximum.at(fan, routes[0], routes[2] + 1)
    return Nodes(column, run_starts(fan), fan, low, high, otherwise, gain, routes)


def _router(level: Nodes, matrix: Matrix, children: int) -> Router:
    return Router(level, matrix.widths, np.where(level.fan > 0, level.first, children))


def _choose_defaults(
    level: Nodes, splits: Splits, opened: Array, weights: Array, rules: Rules
) -> None:
    """Send what a node never saw, a gap or a category, down its heaviest branch."""
    inner = np.flatnonzero(level.fan)
    heaviest = np.repeat(np.maximum.reduceat(weights, level.first[inner]), level.fan[inner])
    tops = np.flatnonzero(weights == heaviest)
    unseen = np.zeros(len(level), bool)
    unseen[opened] = splits.gap_branches < 0
    unseen[level.routes[0]] = True
    defaults = tops[np.searchsorted(tops, level.first[inner])] - level.first[inner]
    level.otherwise[inner] = np.where(unseen[inner], defaults, level.otherwise[inner])
    if rules.categories == "one":
        level.otherwise[level.routes[0]] = 1


def _assemble(levels: list[Nodes], starts: list[int], sums: list[Array]) -> Tree:
    for level, start, end in zip(levels, starts, starts[1:]):
        level.first += end
        level.routes[0] += start
    names = [field.name for field in fields(Nodes) if field.name != "routes"]
    arrays = {
        name: np.concatenate([getattr(level, name)[:-1] for level in levels]) for name in names
    }
    routes = np.concatenate([level.routes for level in levels], axis=1)
    return Tree(**arrays, routes=routes, levels=starts, sums=np.concatenate(sums, axis=1))
