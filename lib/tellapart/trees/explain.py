"""Sharing out a forest's score among the conditions that a row met.

Each step down a tree is credited with the change in the mean value of the rows that take it.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tellapart.arrays import Array, distinct, run_heads, run_lengths
from tellapart.features.column import Codes
from tellapart.features.feature import Feature
from tellapart.trees.forest import Forest, Inputs
from tellapart.trees.rows import token_test
from tellapart.trees.wording import conditions, subject

_SHOWN = 10
Reasons = list[dict[str, Any]]


class Explainer:
    def __init__(self, forest: Forest, features: Mapping[str, Feature]) -> None:
        self._forest, self.values = forest, forest.mean_values()
        names = Codes()
        # The condition that leads to each node, and then the one for each stump.
        self._conditions = np.zeros(len(forest.rows) + len(forest.stump_values), np.intp)
        for node in np.flatnonzero(forest.nodes.fan).tolist():
            row = forest.rows[node]
            for branch, condition in enumerate(conditions(row, features)):
                self._conditions[forest.nodes.first[node] + branch] = names[subject(row), condition]
        for place, row in enumerate(map(token_test, forest.tokens[: len(forest.stump_values)])):
            self._conditions[len(forest.rows) + place] = names[
                subject(row), conditions(row, features)[1]
            ]
        self._names: list[tuple[str, str]] = names.names()
        changes = self.values - self.values[forest.parents]
        self._changes = np.concatenate([changes, forest.stump_values])

    def _steps(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        """Rows, and a node that each went through or a stump that it met."""
        forest = self._forest
        for block, leaves in forest.leaves(inputs):
            rows, nodes = np.tile(np.arange(block.start, block.stop), len(leaves)), leaves.ravel()
            while len(going := np.flatnonzero(forest.parents[nodes] >= 0)):
                rows, nodes = rows[going], nodes[going]
                yield rows, nodes
                nodes = forest.parents[nodes]
        rows, stumps = forest.stumps_met(inputs)
        yield rows, stumps + len(forest.rows)

    def _reason(self, condition: int, weight: float) -> dict[str, Any]:
        feature, words = self._names[condition]
        return {"feature": feature, "condition": words, "weight": weight}

    def paths(self, inputs: Inputs, labels: Array) -> list[Reasons]:
        """For a single tree: each step in order, with the change in the label's probability."""
        paths: list[Reasons] = [[] for _ in range(inputs.size)]
        for rows, nodes in self._steps(inputs):
            steps = zip(
                rows.tolist(),
                self._conditions[nodes].tolist(),
                self._changes[nodes, labels[rows]].tolist(),
            )
            for row, condition, weight in steps:
                paths[row].append(self._reason(condition, weight))
        return [path[::-1] for path in paths]

    def weightiest(self, inputs: Inputs, contrasts: Array) -> tuple[list[Reasons], Array]:
        """Each row's weightiest conditions, and the others' sum. `contrasts` is [rows, scores]."""
        keys, weights = [], []
        for rows, nodes in self._steps(inputs):
            keys.append(rows * len(self._names) + self._conditions[nodes])
            weights.append(np.einsum("ij,ij->i", self._changes[nodes], contrasts[rows]))
        pairs, _, ranks = distinct(np.concatenate(keys))
        totals = np.bincount(ranks, np.concatenate(weights), len(pairs))
        rows, met = np.divmod(pairs, max(len(self._names), 1))
        order = np.argsort(rows + 1 / (2 + abs(totals)))
        heads = run_heads(rows)
        shown = np.arange(len(rows)) - np.repeat(heads, run_lengths(heads, len(rows))) < _SHOWN
        reasons: list[Reasons] = [[] for _ in range(inputs.size)]
        for row, condition, weight in zip(
            *(part[order[shown]].tolist() for part in (rows, met, totals))
        ):
            reasons[row].append(self._reason(condition, weight))
        return reasons, np.bincount(rows[order[~shown]], totals[order[~shown]], inputs.size)
