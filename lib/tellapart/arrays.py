"""Small NumPy routines that several packages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def run_starts(lengths: Array) -> Array:
    """Where each run begins when runs of these lengths are laid end to end."""
    starts: Array = np.cumsum(lengths, dtype=np.intp) - lengths
    return starts


def run_indices(starts: Array, lengths: Array) -> Array:
    """start, start + 1, ... for each run, all in one array."""
    indices: Array = np.repeat(starts - run_starts(lengths), lengths)
    indices += np.arange(len(indices))
    return indices


def run_heads(values: Array) -> Array:
    """The index of the first of each run of equal values."""
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return np.flatnonzero(changed)


def run_lengths(heads: Array, total: int) -> Array:
    lengths = np.empty_like(heads)
    np.subtract(heads[1:], heads[:-1], out=lengths[:-1])
    lengths[-1:] = total - heads[-1:]
    return lengths


def distinct(values: Array) -> tuple[Array, Array, Array]:
    """The sorted distinct values, an index of each in `values`, and each value's rank among them.

    This is `np.unique` without the stable sort, which is several times slower.
    """
    order = np.argsort(values)
    ordered = values.take(order)
    heads = run_heads(ordered)
    ranks = np.empty(len(values), np.intp)
    ranks[order] = np.repeat(np.arange(len(heads)), run_lengths(heads, len(values)))
    return ordered.take(heads), order.take(heads), ranks


def find(ordered: Array, values: Array) -> Array:
    """The index of each value in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(values), -1)
    places = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return np.where(ordered.take(places) == values, places, -1)


def softmax(scores: Array, axis: int = 1, tops: Array | None = None) -> Array:
    """`tops` are the largest scores along the axis, if they are known already."""
    shares: Array = scores - (scores.max(axis=axis, keepdims=True) if tops is None else tops)
    # Far below this, exp() gives denormal numbers, which are slow to compute with.
    np.exp(np.maximum(shares, -60, out=shares), out=shares)
    shares /= shares.sum(axis=axis, keepdims=True)
    return shares
