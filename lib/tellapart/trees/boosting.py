"""Boosting with its depth, its number of rounds and its calibration chosen on held-out rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from tellapart.arrays import Array
from tellapart.reporter import Reporter
from tellapart.trees.discrete import Round, discrete_rounds
from tellapart.trees.logit import Pace, Rows, next_tree, node_sums
from tellapart.trees.splits import Rules
from tellapart.trees.targets import Classes
from tellapart.trees.tree import Tree, find_leaves

Folds = Sequence[tuple[Array, Array]]

_MOST_DEPTH = 12
_MOST_ROUNDS = 1000
_MOST_ROWS_TO_REFIT = 12_000
# Stop once this many rounds take too little off the held-out loss.
_PATIENCE = 6
_SCALES = np.geomspace(1 / 64, 16, 81)


@dataclass
class Boosted:
    rounds: list[Round]
    # What the sum of all scores is multiplied by, to make the probabilities honest.
    scale: float = 1.0
    # The held-out log loss per row after each round, where rows were held out.
    losses: list[float] = field(default_factory=list)


def pace_for(rows: int, scores: int) -> Pace:
    """Few rows are cheap to learn from and easy to overfit, so they get short steps and time."""
    few = rows <= _MOST_ROWS_TO_REFIT
    # With many labels the loss goes on falling long after the answers have settled.
    impatience = 0.0176 * (rows / 250_000) ** 0.4 * (1 if scores == 1 else 4.2)
    return Pace(
        shrinkage=0.2 if few else 0.3,
        l2=min(max(rows / 200, 2), 100),
        least_leaf=min(max(rows / 400, 0.5), 40),
        least_progress=0.004 if few else min(impatience, 0.04),
    )


def boost_logit(
    rows: Rows, folds: Folds, count: int | None, depth: int | None, seed: int, reporter: Reporter
) -> Boosted:
    """Boost on each fold side by side, and then on all the rows with the depths that did best.

    With many rows, those held out would add little, so the one fold's own trees are kept.
    """
    random, pace = np.random.default_rng(seed), pace_for(rows.matrix.size, len(rows.scores))
    if not folds:
        return Boosted(list(_follow(rows, [depth or 3] * (count or 100), pace, random, reporter)))
    pairs = [(rows.take(train), rows.take(check)) for train, check in folds]
    held = sum(float(check.weights.sum()) for _, check in pairs)
    losses = [sum(check.loss() for _, check in pairs) / held]
    depths: list[int] = []
    kept: list[Round] = []
    best_scores = [check.scores.copy() for _, check in pairs]
    patience = _PATIENCE * (3 if depth == 1 or len(folds) > 1 else 1)
    while len(depths) < (count or _MOST_ROUNDS):
        reporter.progress(len(depths) / (count or len(depths) + 30))
        reach = depth or min(max(depths[-3:], default=_MOST_DEPTH) + 1, _MOST_DEPTH)
        chosen, first = _round_on_folds(pairs, reach, depth is None, pace, random)
        depths.append(chosen)
        kept.append(first)
        losses.append(sum(check.loss() for _, check in pairs) / held)
        if count or losses[-1] == min(losses):
            best_scores = [check.scores.copy() for _, check in pairs]
        if (
            not count
            and len(losses) > patience
            and min(losses) > min(losses[:-patience]) * (1 - pace.least_progress) - 1e-4
        ):
            break
    used = count or int(np.argmin(losses))
    for (_, check), scores in zip(pairs, best_scores):
        check.scores = scores
    rounds = (
        kept[:used]
        if rows.matrix.size > _MOST_ROWS_TO_REFIT
        else list(_follow(rows, depths[:used], pace, random, Reporter()))
    )
    return Boosted(rounds, calibration([check for _, check in pairs], 0.5, 2), losses[1 : used + 1])


def _follow(
    rows: Rows, depths: Sequence[int], pace: Pace, random: np.random.Generator, reporter: Reporter
) -> Iterator[Round]:
    for place, depth in enumerate(depths):
        reporter.progress(place / len(depths))
        tree, values, leaves = next_tree(rows, depth, pace, random)
        rows.add(values, leaves)
        yield Round(tree, values)


def _round_on_folds(
    pairs: Sequence[tuple[Rows, Rows]],
    reach: int,
    choose: bool,
    pace: Pace,
    random: np.random.Generator,
) -> tuple[int, Round]:
    """Add a tree to each fold, cut to the depth that helps their held-out rows most."""
    grown = [next_tree(train, reach, pace, random) for train, _ in pairs]
    held_leaves = [
        find_leaves(tree, check.matrix) for (tree, _, _), (_, check) in zip(grown, pairs)
    ]
    depth = reach
    if choose:
        gains = sum(
            _gains_by_depth(tree, values, check, leaves, reach)
            for (tree, values, _), (_, check), leaves in zip(grown, pairs, held_leaves)
        )
        depth = int(np.argmax(gains)) + 1
    rounds = []
    for (tree, values, leaves), (train, check), held in zip(grown, pairs, held_leaves):
        if depth < tree.depth:
            end = tree.levels[depth + 1]
            tree, places = tree.pruned(np.arange(len(tree)) < tree.levels[depth])
            values, leaves, held = values[:end], places[leaves], places[held]
        train.add(values, leaves)
        check.add(values, held)
        rounds.append(Round(tree, values))
    return depth, rounds[0]


def _gains_by_depth(tree: Tree, values: Array, check: Rows, leaves: Array, reach: int) -> Array:
    """The fall in held-out loss, to second order, with the tree cut to depth 1, 2, and so on."""
    pulls, stiffness = (node_sums(tree, leaves, slope).T for slope in check.slopes())
    gains = (pulls * values - stiffness * values**2 / 2).sum(axis=1)
    of_level = np.add.reduceat(gains, tree.levels[:-1])
    of_inner = np.add.reduceat(gains * (tree.fan > 0), tree.levels[:-1])
    totals = np.cumsum(of_level - of_inner) + of_inner
    return np.asarray(totals[np.minimum(np.arange(1, reach + 1), len(totals) - 1)])


def calibration(checks: Sequence[Rows], least: float, most: float) -> float:
    """The scale for the scores with the least held-out loss, which is convex in it."""
    scales = _SCALES[(least <= _SCALES) & (most >= _SCALES)]
    low, high = 0, len(scales) - 1
    while low < high:
        middle = (low + high) // 2
        here, there = (
            sum(check.loss(scale) for check in checks) for scale in scales[middle : middle + 2]
        )
        low, high = (middle + 1, high) if there < here else (low, middle)
    return float(scales[low])


def boost_discrete(
    rows: Rows, target: Classes, rules: Rules, folds: Folds, count: int | None, reporter: Reporter
) -> Boosted:
    """Discrete rounds on all the rows: `count`, or else as many as held-out rows gain from."""
    checks = [rows.take(check) for _, check in folds]
    streams = [
        discrete_rounds(rows.matrix.take(train), target.take(train), rules) for train, _ in folds
    ]
    errors: list[float] = []
    best_scores = [check.scores for check in checks]
    while folds and len(errors) < (count or _MOST_ROUNDS):
        reporter.progress(len(errors) / (count or len(errors) + 100) / 2)
        for stream, check in zip(streams, checks):
            if found := next(stream, None):
                check.add(found.values, find_leaves(found.tree, check.matrix))
        errors.append(
            sum(
                check.weights[check.scores.argmax(axis=0) != check.labels].sum() for check in checks
            )
        )
        if count or errors[-1] <= min(errors):
            best_scores, used = [check.scores.copy() for check in checks], len(errors)
        if not count and len(errors) > 50 and min(errors) >= min(errors[:-50]):
            break
    for check, scores in zip(checks, best_scores):
        check.scores = scores
    count = count or (used if folds else 50)
    rounds = []
    for found in islice(discrete_rounds(rows.matrix, target, rules), count):
        rounds.append(found)
        reporter.progress((bool(folds) + len(rounds) / count) / (1 + bool(folds)))
    return Boosted(rounds, calibration(checks, 0, np.inf) if folds else 1.0)
