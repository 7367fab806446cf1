"""LogitBoost (Friedman, Hastie and Tibshirani, 2000), with one tree a round for all the labels."""

from dataclasses import dataclass

import numpy as np

from tellapart.arrays import Array, softmax
from tellapart.features.matrix import Matrix
from tellapart.trees.grower import grow, searched_columns
from tellapart.trees.splits import Rules
from tellapart.trees.targets import Gradients
from tellapart.trees.tree import Tree, find_leaves

_LEAST_SAMPLE, _MOST_SAMPLE = 12_000, 48_000
_COLUMN_SHARE = 0.7
_LARGEST_STEP = 4.0


@dataclass(frozen=True)
class Pace:
    """How boldly to step. The L2 term and the least leaf are in rows of the mean curvature."""

    shrinkage: float
    l2: float
    least_leaf: float
    least_progress: float


@dataclass
class Rows:
    """Rows being fitted or checked. Scores are [labels, rows], or one row of log odds for two."""

    matrix: Matrix
    labels: Array
    weights: Array  # float32, with a mean of 1
    scores: Array  # float32

    @classmethod
    def starting_at(cls, base: Array, matrix: Matrix, labels: Array, weights: Array) -> "Rows":
        scores = np.repeat(base[:, None].astype(np.float32), matrix.size, axis=1)
        return cls(matrix, labels, np.maximum(weights, 1e-12).astype(np.float32), scores)

    def take(self, rows: Array) -> "Rows":
        return Rows(
            self.matrix.take(rows),
            self.labels[rows],
            self.weights[rows],
            self.scores.take(rows, axis=1),
        )

    def slopes(self) -> tuple[Array, Array]:
        """The weighted residuals and curvatures of the log loss, shaped like the scores."""
        chances = probabilities(self.scores)
        curvatures = np.maximum(chances * (1 - chances), 1e-7)
        if len(chances) == 1:
            residuals = self.labels.astype(np.float32) - chances
        else:
            residuals = np.negative(chances, out=chances)
            residuals[self.labels, np.arange(len(self.labels))] += 1
        residuals *= self.weights
        curvatures *= self.weights
        return residuals, curvatures

    def loss(self, scale: float = 1.0) -> float:
        """The summed log loss, with the scores multiplied by `scale`."""
        chances = probabilities(self.scores * np.float32(scale))
        if len(chances) == 1:
            right = np.where(self.labels, chances[0], 1 - chances[0])
        else:
            right = chances[self.labels, np.arange(len(self.labels))]
        return -float((self.weights * np.log(right + 1e-7)).sum(dtype=np.float64))

    def add(self, values: Array, leaves: Array) -> None:
        self.scores += np.ascontiguousarray(values.T, np.float32).take(leaves, axis=1, mode="wrap")


def probabilities(scores: Array) -> Array:
    if len(scores) > 1:
        return softmax(scores, axis=0)
    chances: Array = 1 / (1 + np.exp(-np.clip(scores, -30, 30)))
    return chances


def prior_scores(labels: Array, weights: Array, count: int) -> Array:
    totals = np.bincount(labels, weights, count)
    logs = np.log(np.maximum(totals, weights.min() / 2) / totals.sum())
    return np.asarray(logs[1:] - logs[:1] if count == 2 else logs)


def node_sums(tree: Tree, leaves: Array, channels: Array) -> Array:
    """[channels, nodes]: the sums over each node's rows."""
    if len(tree) == 3:  # Counting into so few cells makes each addition wait for the last.
        totals, highs = channels.sum(axis=1), (channels * (leaves == 2)).sum(axis=1)
        return np.stack([totals, totals - highs, highs], axis=1).astype(float)
    return tree.add_up(np.stack([np.bincount(leaves, channel, len(tree)) for channel in channels]))


def next_tree(
    rows: Rows, depth: int, pace: Pace, random: np.random.Generator
) -> tuple[Tree, Array, Array]:
    """A tree, each node's Newton step as [nodes, scores], and the rows' leaves."""
    residuals, curvatures = rows.slopes()
    curvature = curvatures.sum(axis=0) if len(curvatures) > 1 else curvatures[0]
    unit = float(curvature.mean())
    target = Gradients.of(curvature / unit, _main_directions(residuals, random) / unit, pace.l2)
    rules = Rules(depth, pace.least_leaf, set_gain_share=0.5, least_gain=-1e-9)
    columns = searched_columns(rows.matrix)
    if depth > 1 and len(columns) > 4:
        columns = np.sort(random.permutation(columns)[: round(len(columns) * _COLUMN_SHARE)])
    if rows.matrix.size > 1.5 * (wanted := _sample_size(rows.matrix.size, depth)):
        drawn, scales = _draw(target, wanted, random)
        target = target.take(drawn)
        target.pairs *= scales
        tree, _ = grow(rows.matrix.take(drawn), target, rules, columns)
        leaves = find_leaves(tree, rows.matrix)
    else:
        tree, leaves = grow(rows.matrix, target, rules, columns)
    pulls, stiffness = node_sums(tree, leaves, residuals), node_sums(tree, leaves, curvatures)
    steps = pulls / (stiffness + pace.l2 * unit / len(residuals))
    return tree, pace.shrinkage * np.clip(steps, -_LARGEST_STEP, _LARGEST_STEP).T, leaves


def _main_directions(residuals: Array, random: np.random.Generator) -> Array:
    """The residuals along their two main directions, from one power step off a random start."""
    if len(residuals) == 1:
        return residuals
    start = random.standard_normal((2, len(residuals)), np.float32)
    basis, _ = np.linalg.qr(residuals @ (start @ residuals).T)
    directions: Array = basis.T @ residuals
    return directions


def _sample_size(rows: int, depth: int) -> float:
    """How many rows to choose the splits on. The leaves are set from all of them."""
    for_deep_tree = min(0.4 * rows, max(_MOST_SAMPLE, rows / 16))
    return max(for_deep_tree * min(depth / 4, 1), _LEAST_SAMPLE)


def _draw(target: Gradients, wanted: float, random: np.random.Generator) -> tuple[Array, Array]:
    """Rows drawn in proportion to their gradients, and what to scale each by to stay unbiased."""
    sizes = sum(map(abs, target.pairs[1:]), abs(target.pairs[0]))
    chances = np.minimum(sizes * (wanted / sizes.sum()), 1)
    drawn = np.flatnonzero(random.random(len(chances), np.float32) < chances)
    return drawn, 1 / chances[drawn]
