"""A single tree: grown in full, then pruned as hard as rows held out from it advise.

This is cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984).
"""

from collections.abc import Sequence

import numpy as np

from tellapart.arrays import Array
from tellapart.features.matrix import Matrix
from tellapart.reporter import Reporter
from tellapart.trees.grower import grow
from tellapart.trees.splits import Rules
from tellapart.trees.targets import Classes
from tellapart.trees.tree import Tree, find_leaves

# What a leaf must gain to be kept, in bits times rows.
_PRICES = np.append(0, np.geomspace(1, 500, 19)).astype(np.float32)
# A node leans on its parent's shares as on this many rows: under 1, so a pure leaf keeps its label.
_SMOOTHING = 0.9
_PRICE_PER_CATEGORY = 0.5


def leaf_probabilities(tree: Tree, target: Classes, smooth: bool) -> Array:
    """[nodes, labels]: each node's label shares."""
    counts = tree.sums[: target.label_count].T
    lean = _SMOOTHING * target.weights.min() * smooth
    shares = (counts + lean / target.label_count) / (counts.sum(axis=1, keepdims=True) + lean)
    parents = tree.parents()
    for level in tree.level_slices()[1:]:
        own = counts[level] + lean * shares[parents[level]]
        shares[level] = own / own.sum(axis=1, keepdims=True)
    return np.asarray(shares)


def choose_price(
    matrix: Matrix,
    target: Classes,
    rules: Rules,
    folds: Sequence[tuple[Array, Array]],
    reporter: Reporter,
) -> float:
    """The price at which trees grown without each fold answer it best."""
    losses = np.zeros(len(_PRICES))
    for place, (train, check) in enumerate(folds):
        reporter.progress(place / (len(folds) + 1))
        tree, _ = grow(matrix.take(train), target.take(train), rules)
        held = np.zeros((target.label_count, len(tree)))
        np.add.at(
            held,
            (target.labels[check], find_leaves(tree, matrix.take(check))),
            target.weights[check],
        )
        held = tree.add_up(held).T
        shares = leaf_probabilities(tree, target, smooth=True)
        rows = held.sum(axis=1)
        # Errors are what counts, and the Brier score steadies them where they are close.
        errors = rows - held[np.arange(len(tree)), shares.argmax(axis=1)]
        brier = rows * (1 + np.square(shares).sum(axis=1)) - 2 * (held * shares).sum(axis=1)
        losses += _prune_at(tree, target, _PRICES, errors + 0.25 * brier)[1]
    return float(_PRICES[losses.argmin()])


def prune(tree: Tree, target: Classes, price: float) -> Tree:
    splits, _ = _prune_at(tree, target, np.array([price], np.float32), np.zeros(len(tree)))
    return tree.pruned(splits[0])[0]


def _prune_at(tree: Tree, target: Classes, prices: Array, losses: Array) -> tuple[Array, Array]:
    """Which nodes stay split at each price, as [prices, nodes], and the leaves' total loss."""
    own_costs = (-target.score(tree.sums) / target.weights.mean()).astype(np.float32)
    # A split into sets of categories had many to choose from, so it pays for each that it places.
    extra = np.bincount(tree.routes[0], minlength=len(tree)) * (tree.fan == 2) * _PRICE_PER_CATEGORY
    splits = np.zeros((len(prices), len(tree)), bool)
    costs = totals = np.zeros(0)
    for level in reversed(tree.level_slices()):
        below_costs, below_totals = costs, totals
        costs = own_costs[level] + prices[:, None]
        totals = np.tile(losses[level].astype(np.float32), (len(prices), 1))
        inner = np.flatnonzero(tree.fan[level])
        if len(inner):
            firsts = tree.first[level][inner] - level.stop
            split_costs = np.add.reduceat(below_costs, firsts, axis=1) + extra[level][inner] * (
                prices[:, None] > 0
            )
            keep = splits[:, inner + level.start] = split_costs < costs[:, inner]
            costs[:, inner] = np.where(keep, split_costs, costs[:, inner])
            totals[:, inner] = np.where(
                keep, np.add.reduceat(below_totals, firsts, axis=1), totals[:, inner]
            )
    return splits, totals[:, 0]
