"""Discrete AdaBoost (Freund and Schapire, 1997), and SAMME for many labels (Zhu et al., 2009)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tellapart.arrays import Array
from tellapart.features.matrix import Matrix
from tellapart.trees.grower import grow
from tellapart.trees.splits import Rules
from tellapart.trees.targets import Classes
from tellapart.trees.tree import Tree

_LEAST_ERROR = 1e-10


@dataclass
class Round:
    """A tree, and what each of its nodes adds to each label's score."""

    tree: Tree
    values: Array  # [nodes, labels], or [nodes, 1] for the second of two labels against the first
    # Discrete only: the weighted error, and alpha = (ln((1 - error) / error) + ln(K - 1)) / 2.
    error: float | None = None
    alpha: float | None = None


def discrete_rounds(matrix: Matrix, target: Classes, rules: Rules) -> Iterator[Round]:
    """Rounds until one is perfect, or no tree is better than chance."""
    labels = target.label_count
    weights = target.weights / target.weights.sum()
    while True:
        # The purest split can be the last round's again, which now is no better than chance.
        for criterion in dict.fromkeys((target.criterion, "error")):
            tree, leaves = grow(
                matrix, replace(target, weights=weights, criterion=criterion), rules
            )
            votes = tree.sums[:labels].argmax(axis=0)
            wrong = votes[leaves] != target.labels
            error = float(weights[wrong].sum())
            if error < 1 - 1 / labels - 1e-9:
                break
        else:
            return
        alpha = (math.log((1 - error) / max(error, _LEAST_ERROR)) + math.log(labels - 1)) / 2
        # Twice the vote is the log odds (Friedman, Hastie and Tibshirani, 2000).
        yield Round(tree, np.eye(labels)[votes] * 2 * alpha, error, alpha)
        if not wrong.any():
            return
        weights = weights * np.where(wrong, math.exp(alpha), math.exp(-alpha))
        weights = np.maximum(weights / weights.sum(), 1e-200)
