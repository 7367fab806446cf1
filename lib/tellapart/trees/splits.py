"""The best split of each node of a level."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tellapart.arrays import Array, run_heads, run_indices, run_lengths
from tellapart.features.matrix import ABSENT, PRESENT
from tellapart.trees.histograms import Histogram
from tellapart.trees.targets import Target


@dataclass(frozen=True)
class Rules:
    depth: int | None = None
    least_leaf: float = 0
    # How categories split: into the two best sets, a branch for each, or one against the rest.
    categories: Literal["sets", "each", "one"] = "sets"
    # The best of many sets gains much by chance, so its gain counts for this share.
    set_gain_share: float = 1.0
    # Trees split on while a node is mixed, even for no gain, or they could never learn XOR.
    least_gain: float = -np.inf


class Splits:
    """The best split so far for each node. A later column must be better by more than a tie."""

    def __init__(
        self, target: Target, totals: Array, rules: Rules, categorical: Array, tracing: bool
    ) -> None:
        self._target, self._totals, self._rules, self._categorical = (
            target,
            totals,
            rules,
            categorical,
        )
        self._parents = target.score(totals)
        self._ties = target.tolerance * target.weight(totals)
        count = totals.shape[1]
        self.gains = np.full(count, -np.inf)
        self.columns = np.full(count, -1)
        # An ordered column splits between these two codes. Gaps take this branch, or -1 if unseen.
        self.lows, self.highs, self.gap_branches = np.zeros((3, count), np.intp)
        # For categories: (node, column, code, branch) in four arrays, also of splits since beaten.
        self.routes: list[tuple[Array, ...]] = []
        # If tracing: (node, column, gain) for each column's best split.
        self.candidates: list[tuple[int, int, float]] | None = [] if tracing else None

    def search_tokens(self, cells: Histogram) -> None:
        totals = self._totals.take(cells.nodes, axis=1)
        gains = self._two_way(cells.sums, totals) - self._parents.take(cells.nodes)
        # A token that all the rows hold leaves only rounding errors on the other side.
        gains[self._target.weight(cells.sums) > self._target.weight(totals) * (1 - 1e-6)] = -np.inf
        nodes, _ = self._adopt(cells, gains, np.arange(len(gains)))
        self.lows[nodes], self.highs[nodes], self.gap_branches[nodes] = ABSENT, PRESENT, -1

    def search_columns(self, cells: Histogram) -> None:
        heads, lengths = cells.segments()
        if not len(heads):
            return
        rules, nodes = self._rules, cells.nodes[heads]
        is_category = self._categorical[cells.columns[heads]]
        categories = run_indices(heads[is_category], lengths[is_category])
        totals = np.repeat(self._totals[:, nodes], lengths, axis=1)
        if len(categories) and rules.categories == "sets":
            self._sort_categories(cells, categories, lengths[is_category], totals)
        lows = np.cumsum(cells.sums, axis=1)
        lows -= np.repeat(lows[:, heads] - cells.sums[:, heads], lengths, axis=1)
        if rules.categories == "one":
            lows[:, categories] = cells.sums[:, categories]
        gains = self._two_way(lows, totals)
        gaps_high = self._try_gaps_high(cells, heads, lengths, ~is_category, lows, totals, gains)
        lasts = heads + lengths - 1
        gains[lasts[~is_category | (lengths == 1) | (rules.categories != "one")]] = -np.inf
        if len(categories) and rules.categories == "each":
            gains[categories] = -np.inf
            gains[heads[is_category]] = self._many_way(cells, heads, lengths)[is_category]
        gains -= np.repeat(self._parents[nodes], lengths)
        if rules.set_gain_share != 1:
            gains[
                run_indices(
                    heads[is_category & (lengths > 2)], lengths[is_category & (lengths > 2)]
                )
            ] *= rules.set_gain_share
        nodes, best = self._adopt(cells, gains, heads)
        segments = np.searchsorted(heads, best, "right") - 1
        self.lows[nodes], self.highs[nodes] = (
            cells.codes[best],
            cells.codes.take(best + 1, mode="clip"),
        )
        self.gap_branches[nodes] = np.where(cells.codes[heads[segments]] == 0, gaps_high[best], -1)
        sets = is_category[segments]
        if sets.any():
            self._route(cells, heads[segments[sets]], lengths[segments[sets]], best[sets])

    def _two_way(self, lows: Array, totals: Array) -> Array:
        target, highs = self._target, totals - lows
        scores: Array = target.score(lows)
        scores += target.score(highs)
        if self._rules.least_leaf:
            np.putmask(
                scores,
                np.minimum(target.size(lows), target.size(highs)) < self._rules.least_leaf,
                -np.inf,
            )
        return scores

    def _many_way(self, cells: Histogram, heads: Array, lengths: Array) -> Array:
        scores = np.add.reduceat(self._target.score(cells.sums), heads)
        smallest = np.minimum.reduceat(self._target.size(cells.sums), heads)
        return np.where((lengths > 1) & (smallest >= self._rules.least_leaf), scores, -np.inf)

    def _sort_categories(
        self, cells: Histogram, places: Array, lengths: Array, totals: Array
    ) -> None:
        ranks = self._target.rank(cells.sums[:, places], totals[:, places])
        order = places[np.argsort(np.repeat(np.arange(len(lengths)) * 2.0, lengths) + ranks)]
        cells.codes[places], cells.sums[:, places] = cells.codes[order], cells.sums[:, order]

    def _try_gaps_high(
        self,
        cells: Histogram,
        heads: Array,
        lengths: Array,
        ordered: Array,
        lows: Array,
        totals: Array,
        gains: Array,
    ) -> Array:
        """Gaps come first, so go low. Raise and mark the gains where they do better high."""
        better = np.zeros(len(gains), bool)
        with_gaps = ordered & (cells.codes[heads] == 0)
        if with_gaps.any():
            heads, others = heads[with_gaps], lengths[with_gaps] - 1
            places = run_indices(heads + 1, others)
            scores = self._two_way(
                lows[:, places] - np.repeat(cells.sums[:, heads], others, axis=1), totals[:, places]
            )
            better[places] = scores > gains[places]
            gains[places] = np.maximum(gains[places], scores)
        return better

    def _adopt(self, cells: Histogram, gains: Array, segments: Array) -> tuple[Array, Array]:
        """The nodes whose best split is now one of these, and its cell."""
        if not len(gains):
            return cells.nodes, cells.nodes
        if self.candidates is not None:
            tops = np.maximum.reduceat(gains, segments)
            self.candidates += zip(
                cells.nodes[segments].tolist(), cells.columns[segments].tolist(), tops.tolist()
            )
        heads = run_heads(cells.nodes)
        nodes = cells.nodes[heads]
        tops = np.maximum.reduceat(gains, heads) - self._ties[nodes]
        near = np.flatnonzero(gains >= np.repeat(tops, run_lengths(heads, len(gains))))
        best = near[np.searchsorted(near, heads)]
        old, ties = self.gains[nodes], self._ties[nodes]
        wins_tie = (gains[best] >= old - ties) & (cells.columns[best] < self.columns[nodes])
        won = ((gains[best] > old + ties) | wins_tie) & (gains[best] > self._rules.least_gain)
        nodes, best = nodes[won], best[won]
        self.gains[nodes], self.columns[nodes] = gains[best], cells.columns[best]
        return nodes, best

    def _route(self, cells: Histogram, heads: Array, lengths: Array, best: Array) -> None:
        places, chosen = run_indices(heads, lengths), np.repeat(best, lengths)
        if self._rules.categories == "each":
            branches = places - chosen
        else:
            branches = (
                places > chosen if self._rules.categories == "sets" else places != chosen
            ).astype(np.intp)
        self.routes.append(
            (cells.nodes[places], cells.columns[places], cells.codes[places], branches)
        )

    def winning_routes(self) -> Array:
        """[3, routes]: the node, the code and the branch, ordered by node."""
        if not self.routes:
            return np.zeros((3, 0), np.intp)
        nodes, columns, codes, branches = map(np.concatenate, zip(*self.routes))
        current = np.flatnonzero(self.columns[nodes] == columns)
        current = current[np.argsort(nodes[current], kind="stable")]
        return np.stack([nodes[current], codes[current], branches[current]])
