"""Dealing rows into folds, for choices made in training and for `--folds`."""

import numpy as np

from tellapart.arrays import Array

# With fewer rows, those held out would say nothing.
LEAST_ROWS_TO_HOLD_OUT = 30
_MOST_HELD_OUT = 15_000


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
        np.where(groups < 0, alone, groups),
        return_index=True,
        return_inverse=True,
        return_counts=True,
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
    splits = [
        (np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(used)
    ]
    return [(train, check) for train, check in splits if len(train) and len(check)]


def validation_folds(
    targets: Array, groups: Array | None, seed: int, few: int, parts: int
) -> list[tuple[Array, Array]]:
    """Folds to make choices on: several fifths for up to `few` rows, or else one of `parts`."""
    if len(targets) < LEAST_ROWS_TO_HOLD_OUT:
        return []
    if len(targets) <= few:
        return hold_out(targets, groups, 5, 5 if len(targets) < few / 2 else 3, seed)
    return hold_out(targets, groups, max(parts, len(targets) // _MOST_HELD_OUT), 1, seed)
