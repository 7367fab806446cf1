"""A perfect hash from 64-bit keys to row numbers, usable as it lies in the file.

After Pibiri and Trani, "PTHash" (2021): a key's bucket holds a pilot, chosen so that every key
lands in a slot of its own. A slot holds some of the key's bits, to tell strangers, and the row.
"""

from dataclasses import dataclass

import numpy as np

from tellapart.arrays import Array, run_starts

_HALF = np.uint64(32)
_STEP = np.uint64(0xA24BAED4963EE407)
_KEYS_PER_BUCKET = 3
_LOAD = 0.96
# With fewer bits of the key than this, too many unknown keys would pass for known ones.
_LEAST_CHECK_BITS = 11


@dataclass
class KeyIndex:
    pilots: Array  # uint16, one per bucket
    slots: Array  # uint32 or uint64
    row_bits: int

    def rows(self, keys: Array) -> Array:
        """The row of each key, or 0 for a stranger."""
        pilots = self.pilots.take(_scale(keys, len(self.pilots)), mode="wrap")
        found = self.slots.take(_place(keys, pilots, len(self.slots)), mode="wrap")
        found ^= self._checks(keys)
        found *= found < 1 << self.row_bits
        return found.astype(np.intp)

    def top_row(self) -> int:
        parts = np.array_split(self.slots, len(self.slots) // 65536 + 1)  # each stays in cache
        return max(int((part & (1 << self.row_bits) - 1).max()) for part in parts)

    def _checks(self, keys: Array) -> Array:
        checks: Array = (keys >> _HALF).astype(self.slots.dtype)
        checks <<= self.row_bits
        return checks

    @classmethod
    def build(cls, keys: Array, rows: Array, row_count: int, compact: bool) -> "KeyIndex":
        """Index distinct keys. A `compact` index takes about 1 stranger in 2,000 for a key."""
        row_bits = row_count.bit_length()
        narrow = compact and row_bits <= 32 - _LEAST_CHECK_BITS
        size = int(len(keys) / _LOAD) + 64
        while (pilots := _find_pilots(keys, size)) is None:
            size += size // 8
        index = cls(pilots, np.zeros(size, np.uint32 if narrow else np.uint64), row_bits)
        places = _place(keys, pilots[_scale(keys, len(pilots))], size)
        index.slots[places] = index._checks(keys) | rows.astype(index.slots.dtype)
        return index


def _scale(hashes: Array, size: int) -> Array:
    """Each hash's top half, as a number below `size`."""
    scaled: Array = hashes >> _HALF
    scaled *= np.uint64(size)
    scaled >>= _HALF
    return scaled.view(np.intp)


def _place(keys: Array, pilots: Array, size: int) -> Array:
    mixed = pilots * _STEP
    mixed ^= keys
    mixed *= _STEP
    return _scale(mixed, size)


def _find_pilots(keys: Array, size: int) -> Array | None:
    """Place the fullest buckets first, while there is room, trying each pilot on all at once."""
    keys = np.sort(keys)
    count = len(keys) // _KEYS_PER_BUCKET + 1
    sizes = np.bincount(_scale(keys, count), minlength=count)
    starts = run_starts(sizes)
    pilots = np.zeros(count, np.uint16)
    taken, claims = np.zeros(size, bool), np.zeros(size, np.intp)
    for width in range(sizes.max(), 0, -1):
        waiting = np.flatnonzero(sizes == width)
        members = keys[starts[waiting] + np.arange(width)[:, None]]
        for pilot in range(1 << 16):
            if not len(waiting):
                break
            places = _place(members, np.full(members.shape, pilot, np.uint16), size)
            free = np.flatnonzero(~taken[places].any(axis=0))
            if not len(free):
                continue
            places = places[:, free]
            # Of several keys that want one slot, the last to claim it gets it.
            tickets = np.arange(places.size).reshape(places.shape)
            claims[places.ravel()] = tickets.ravel()
            won = (claims[places] == tickets).all(axis=0)
            taken[places[:, won]] = True
            pilots[waiting[free[won]]] = pilot
            waiting, members = np.delete(waiting, free[won]), np.delete(members, free[won], axis=1)
        if len(waiting):
            return None
    return pilots
