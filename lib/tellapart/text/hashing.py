"""64-bit hashes of runs of letters. Model files store them, so they never change.

A run's hash is mix(sum of letter[i] * BASE**i), modulo 2**64.
"""

import numpy as np

from tellapart.arrays import Array

BASE = 0x9E3779B97F4A7C15
_MIXER = np.uint64(0xD6E8FEB86659FD93)
_KEPT_POWERS = 1 << 20
_powers: tuple[Array, Array] = (np.empty(0, np.uint64), np.empty(0, np.uint64))


def power(exponent: int) -> np.uint64:
    return np.uint64(pow(BASE, exponent, 1 << 64))


def mix(sums: Array) -> Array:
    """Spread each sum's differences over all its bits."""
    mixed: Array = sums >> np.uint64(32)
    mixed ^= sums
    mixed *= _MIXER
    return mixed


def hash_runs(letters: Array, starts: Array, ends: Array) -> Array:
    """The hash of each letters[start:end], from one cumulative sum over all the letters."""
    rising, falling = _powers_up_to(len(letters))
    totals = np.empty(len(letters) + 1, np.uint64)
    totals[0] = 0
    np.multiply(letters, rising[: len(letters)], out=totals[1:])
    np.cumsum(totals, out=totals)
    sums = totals.take(ends)
    sums -= totals.take(starts)
    sums *= falling.take(starts)
    return mix(sums)


def _powers_up_to(count: int) -> tuple[Array, Array]:
    global _powers
    if count <= len(_powers[0]):
        return _powers
    size = count + count // 4
    rising, falling = (np.cumprod(np.full(size, power(step))) * power(-step) for step in (1, -1))
    if size <= _KEPT_POWERS:
        _powers = rising, falling
    return rising, falling
