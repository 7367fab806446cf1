"""A stump for every token, all fitted together.

Text holds many weak signs, and one tree a round finds too few of them. Fitting all the stumps at
once under an L2 term is logistic regression on the tokens' presence.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tellapart.arrays import Array, run_heads
from tellapart.features.tokens import Entries, Token
from tellapart.reporter import Reporter
from tellapart.trees.logit import Rows

# A word's letter n-grams come together, so each is held back more than the word is.
_SCALES = {"word": 1.0, "pair": 1.0, "letters": 0.3, "token": 1.0}
_L2 = 0.1
_STEPS = 30
_MEMORY = 5


def fit_token_stumps(
    rows: Rows,
    entries: Entries,
    tokens: Sequence[Token],
    folds: Sequence[tuple[Array, Array]],
    reporter: Reporter,
) -> Array:
    """What each token adds, as [tokens + 1, scores], where the last is for every row.

    Each row's scores gain what stumps fitted without its fold say, so that the trees which follow
    see the errors that the stumps will make on new rows.
    """
    scales = np.array([_SCALES[token.kind] for token in tokens], np.float32)
    values = _fit(rows, entries, scales)
    scores = rows.scores + (0 if folds else _scores(values, entries, rows.matrix.size))
    for place, (train, check) in enumerate(folds):
        reporter.progress(place / len(folds))
        own = _fit(rows.take(train), entries.take(train, rows.matrix.size), scales)
        scores[:, check] += _scores(own, entries.take(check, rows.matrix.size), len(check))
    rows.scores = scores
    return values.T


def _scores(values: Array, entries: Entries, size: int) -> Array:
    scores = np.repeat(values[:, -1:], size, axis=1)
    for total, own in zip(scores, values):
        np.add.at(total, entries.rows, own.take(entries.tokens, mode="wrap"))
    return scores


def _fit(rows: Rows, entries: Entries, scales: Array) -> Array:
    counts = np.bincount(entries.tokens, minlength=len(scales))
    # Rare tokens may move further, as with inverse document frequency. That also speeds the search.
    rarity = np.log((rows.matrix.size + 1) / (counts + 1)) + 1
    scales = np.append(scales * rarity / np.log(rows.matrix.size + 2), 1).astype(np.float32)
    heads = run_heads(entries.tokens)
    present = entries.tokens[heads]

    def loss_and_slope(point: Array) -> tuple[float, Array]:
        trial = replace(
            rows, scores=rows.scores + _scores(point * scales, entries, rows.matrix.size)
        )
        slope = np.zeros_like(point)
        for own, residuals in zip(slope, trial.slopes()[0]):
            own[present] = np.add.reduceat(residuals.take(entries.rows, mode="wrap"), heads)
            own[-1] = residuals.sum()
        return trial.loss() + _L2 * _dot(point, point) / 2, _L2 * point - slope * scales

    return np.asarray(
        _minimise(loss_and_slope, np.zeros((len(rows.scores), len(scales)), np.float32)) * scales
    )


def _dot(first: Array, second: Array) -> float:
    return float(np.einsum("ij,ij->", first, second))  # not BLAS, whose sums depend on its threads


def _minimise(loss_and_slope: Callable[[Array], tuple[float, Array]], point: Array) -> Array:
    """L-BFGS (Nocedal and Wright, "Numerical Optimization", algorithm 7.4)."""
    loss, slope = loss_and_slope(point)
    history: list[tuple[Array, Array, float]] = []
    for _ in range(_STEPS):
        direction, shares = -slope, []
        for move, change, curve in reversed(history):
            shares.append(_dot(move, direction) / curve)
            direction = direction - shares[-1] * change
        direction *= (
            history[-1][2] / _dot(history[-1][1], history[-1][1])
            if history
            else 1 / (_dot(slope, slope) ** 0.5 + 1)
        )
        for (move, change, curve), share in zip(history, reversed(shares)):
            direction += (share - _dot(change, direction) / curve) * move
        for _ in range(12):
            new_loss, new_slope = loss_and_slope(point + direction)
            if new_loss < loss:
                break
            direction /= 3
        curve = _dot(direction, new_slope - slope)
        if new_loss >= loss or curve <= 0:
            break
        history = [*history[1 - _MEMORY :], (direction, new_slope - slope, curve)]
        point, loss, slope = point + direction, new_loss, new_slope
    return point
