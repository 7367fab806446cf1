"""64-bit hashes of runs of letters. Model files store them, so they never change.

A run's hash is mix(sum of letter[i] * BASE**i), modulo 2**64.
"""

from functools import cache

import numpy as np

from tellapart.arrays import Array

BASE = 0x9E3779B97F4A7C15
_MIXER = np.uint64(0xD6E8FEB86659FD93)
_RUNS_IN_CACHE = 4096


def power(exponent: int) -> np.uint64:
    return np.uint64(pow(BASE, exponent, 1 << 64))


def mix(sums: Array) -> Array:
    """Spread each sum's differences over all its bits."""
    mixed: Array = sums >> np.uint64(32)
    mixed ^= sums
    mixed *= _MIXER
    return mixed


def hash_runs(letters: Array, starts: Array, ends: Array) -> Array:
    """The hash of each letters[start:end], from a cumulative sum. The runs ascend."""
    sums = np.empty(len(starts), np.uint64)
    for first in range(0, len(starts), _RUNS_IN_CACHE):
        part = slice(first, first + _RUNS_IN_CACHE)
        low, high = starts[first], ends[part][-1]
        rising, falling = _powers(1 << int(high - low).bit_length())
        totals = np.empty(high - low + 1, np.uint64)
        totals[0] = 0
        np.multiply(letters[low:high], rising[: high - low], out=totals[1:])
        np.cumsum(totals, out=totals)
        own = starts[part] - low
        np.subtract(totals.take(ends[part] - low), totals.take(own), out=sums[part])
        sums[part] *= falling.take(own)
    return mix(sums)


@cache
def _powers(count: int) -> tuple[Array, Array]:
    """BASE to the powers 0, 1, 2, ..., and to the powers 0, -1, -2, ..."""
    rising, falling = (np.cumprod(np.full(count, power(step))) * power(-step) for step in (1, -1))
    return rising, falling
