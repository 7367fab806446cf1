"""Counts to metrics. One that is undefined is None."""

import math
from typing import Any

import numpy as np

from tellapart.arrays import Array
from tellapart.metrics.tally import Tally

Metrics = dict[str, Any]
LABEL_METRICS = ("precision", "recall", "f1", "support")
_Z_95 = 1.959964


def measure(tally: Tally) -> Metrics:
    confusion, total = tally.confusion, float(tally.confusion.sum())
    true_labels = sorted(
        np.flatnonzero(confusion.sum(axis=1)).tolist(), key=tally.names.__getitem__
    )
    labels = {tally.names[label]: _label_scores(confusion, label) for label in true_labels}
    accuracy = _share(float(np.trace(confusion)), total)
    # Uneven weights carry the evidence of fewer rows (Kish, 1965).
    effective = _share(total**2, tally.weight_squares) or 0.0
    # "null" stands for no answer, unless it is a label.
    names = ["" if "null" in tally.names else "null", *tally.names[1:]]
    return {
        "count": tally.rows,
        "accuracy": accuracy,
        "accuracy_interval": None if accuracy is None else wilson_interval(accuracy, effective),
        "macro_recall": _share(sum(own["recall"] for own in labels.values()), len(labels)),
        "macro_f1": _share(sum(own["f1"] for own in labels.values()), len(labels)),
        "abstained": int(tally.abstained),
        "calibration_error": _calibration_error(tally),
        "log_loss": None if tally.surprise is None else _share(tally.surprise, total),
        "auc": _auc(tally.by_odds),
        "effective_count": _plain(round(effective, 3)),
        "labels": labels,
        "confusion": {
            names[label]: {
                names[answer]: _plain(confusion[label, answer])
                for answer in np.flatnonzero(confusion[label]).tolist()
            }
            for label in true_labels
        },
    }


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _plain(count: float) -> float:
    return int(count) if float(count).is_integer() and count < 2**53 else float(count)


def _label_scores(confusion: Array, label: int) -> Metrics:
    right, support, answered = map(
        float, (confusion[label, label], confusion[label].sum(), confusion[:, label].sum())
    )
    scores = (
        _share(right, answered),
        right / support,
        2 * right / (support + answered),
        _plain(support),
    )
    return dict(zip(LABEL_METRICS, scores))


def wilson_interval(share: float, count: float) -> list[float]:
    """The 95% score interval (Wilson, 1927)."""
    pull = _Z_95**2 / count
    spread = math.sqrt(pull * max(share * (1 - share), 0) + pull**2 / 4)
    low, high = ((share + pull / 2 + side * spread) / (1 + pull) for side in (-1, 1))
    return [max(min(low, share), 0.0), min(max(high, share), 1.0)]


def calibration_bins(tally: Tally) -> Array | None:
    """[3, 10]: the weight, the right weight and the confidence in ten equal bins."""
    return (
        None if tally.by_confidence is None else tally.by_confidence.reshape(3, 10, -1).sum(axis=2)
    )


def _calibration_error(tally: Tally) -> float | None:
    bins = calibration_bins(tally)
    return (
        None if bins is None else _share(float(abs(bins[1] - bins[2]).sum()), float(bins[0].sum()))
    )


def _auc(by_odds: Array | None) -> float | None:
    """The chance that a row of the second label has higher odds of it than a row of the first."""
    if by_odds is None:
        return None
    first, second = by_odds
    return _share(
        float((second * (np.cumsum(first) - first / 2)).sum()), float(first.sum() * second.sum())
    )
