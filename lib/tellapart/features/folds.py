"""Dealing rows into folds, for choices made in training and for `--folds`."""

import numpy as np

from tellapart.arrays import Array


def deal_folds(targets: Array, groups: Array | None, count: int, seed: int) -> Array:
    """Each row's fold. Labels are spread evenly over the folds, and a group stays in one."""
    random = np.random.default_rng(seed)
    if groups is None:
        shuffled = random.permutation(len(targets))
        by_label = shuffled[np.argsort(targets[shuffled].astype(np.uint16), kind="stable")]
        folds = np.empty(len(targets), np.intp)
        folds[by_label] = np.arange(len(targets)) % count
        return folds
    alone = groups.max() + 1 + np.arange(len(groups))
    _, first, units, sizes = np.unique(
        np.where(groups < 0, alone, groups), return_index=True, return_inverse=True, return_counts=True
    )
    # A group counts as its first row's label. Like-sized groups follow each other into the folds.
    order = np.lexsort((random.random(len(first)), -np.log2(sizes).round(), targets[first]))
    unit_folds = np.empty(len(first), np.intp)
    unit_folds[order] = np.arange(len(first)) % count
    return unit_folds[units]


def hold_out(
    targets: Array, groups: Array | None, count: int, used: int, seed: int
) -> list[tuple[Array, Array]]:
    """The rows to train on and to check on, for `used` of `count` folds.

    A label's only row is never held out, and a fold that leaves either side empty is left out.
    """
    folds = deal_folds(targets, groups, count, seed)
    if groups is None:
        folds[np.bincount(targets)[targets] == 1] = -1
    splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(used)]
    return [(train, check) for train, check in splits if len(train) and len(check)]
