"""Rows of scores, one column per chain, found by key and added up per text."""

from dataclasses import dataclass, field

import numpy as np

from tellapart.arrays import Array, distinct, run_heads, run_indices, run_lengths
from tellapart.errors import ensure
from tellapart.markov.index import KeyIndex
from tellapart.text.hashing import BASE, mix

# A row is stored whole once it fills this share of the columns, as that adds up faster.
_DENSE_SHARE = 1 / 8
# Rows added in one go: few enough for 16 bits, and for a short Python loop.
_RUN = 32


@dataclass
class ScoreTable:
    """Row 0 is all zeros and stands for an unknown key. Dense rows follow it, then sparse ones."""

    index: KeyIndex
    dense: Array  # [rows, columns], int8 or float32
    lengths: Array  # each row's number of sparse entries
    entries: Array  # (column, score) pairs
    levels: Array  # int8, a number per row that is not added up; may be empty
    _starts: Array = field(init=False)

    def __post_init__(self) -> None:
        self._starts = np.zeros(len(self.lengths) + 1, np.uint32)
        np.cumsum(self.lengths, dtype=np.uint32, out=self._starts[1:])

    @property
    def width(self) -> int:
        return int(self.dense.shape[1])

    def total(self, rows: Array, owners: Array, count: int) -> Array:
        """The sum of each owner's rows, as float32 [count, width]. Owners ascend."""
        dense = np.flatnonzero((rows - 1).view(np.uintp) < len(self.dense) - 1)
        totals = add_rows(self.dense, rows.take(dense), owners.take(dense), count)
        sparse = np.flatnonzero(rows >= len(self.dense))
        rows = rows.take(sparse)
        starts = self._starts.take(rows).astype(np.intp)
        lengths = self._starts[1:].take(rows) - starts
        entries = self.entries.take(run_indices(starts, lengths), mode="wrap")
        cells = np.repeat(owners.take(sparse) * self.width, lengths)
        cells += entries["f0"]
        np.add.at(totals.reshape(-1), cells, entries["f1"].astype(np.float32))
        return totals

    def arrays(self) -> dict[str, Array]:
        parts = {name: getattr(self, name) for name in ("dense", "lengths", "entries", "levels")}
        return {"pilots": self.index.pilots, "slots": self.index.slots, **parts}

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays().values())

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> "ScoreTable":
        pilots, slots, dense, lengths, entries, levels = (
            arrays[name] for name in ("pilots", "slots", "dense", "lengths", "entries", "levels")
        )
        flat = all(array.ndim == 1 for array in (pilots, slots, lengths, entries, levels))
        ensure(flat and dense.ndim == 2 and dense.size and len(pilots), "a table's shape is wrong")
        ensure(pilots.dtype == "u2" and slots.dtype in ("u4", "u8"), "an index's type is wrong")
        ensure(lengths.dtype in ("u1", "u2") and levels.dtype == "i1", "a table's type is wrong")
        ensure(dense.dtype == entries["f1"].dtype, "a table's scores differ in type")
        index = KeyIndex(pilots, slots, len(lengths).bit_length())
        table = cls(index, dense, lengths, entries, levels)
        top_row = np.bitwise_and(slots, (1 << index.row_bits) - 1).max()
        ensure(max(top_row, len(dense) - 1) < len(lengths), "an index points past its table")
        ensure(
            lengths.sum() == len(entries) and len(levels) in (0, len(lengths)), "rows are missing"
        )
        ensure(entries["f0"].max(initial=0) < table.width, "a score is for no label")
        if dense.dtype.kind == "f":
            ensure((abs(dense) < 1e6).all() and (abs(entries["f1"]) < 1e6).all(), "a score is wild")
        return table

    @classmethod
    def build(
        cls,
        keys: Array,
        columns: Array,
        scores: Array,
        width: int,
        compact: bool,
        levels: Array | None = None,
    ) -> "ScoreTable":
        """A table of (key, column, score) entries. Keys whose rows are the same share one."""
        order = np.argsort(keys, kind="stable")
        keys, columns, scores = keys[order], columns[order], scores[order]
        heads = run_heads(keys)
        lengths = run_lengths(heads, len(keys))
        row_levels = np.zeros(len(heads), np.int8) if levels is None else levels[order[heads]]
        _, models, shared = distinct(_row_hashes(columns, scores, heads, row_levels))
        is_dense = lengths[models] >= width * _DENSE_SHARE
        ranked = np.lexsort((models, ~is_dense))
        models, dense_count = models[ranked], int(is_dense.sum())
        rows = np.argsort(ranked)[shared] + 1

        full, thin = models[:dense_count], models[dense_count:]
        dense = np.zeros((dense_count + 1, width), scores.dtype)
        cells = run_indices(heads[full], lengths[full])
        dense[np.repeat(np.arange(dense_count) + 1, lengths[full]), columns[cells]] = scores[cells]
        cells = run_indices(heads[thin], lengths[thin])
        small = "u1" if width <= 256 else "u2"
        entries = np.empty(len(cells), f"{small},{scores.dtype.str}")
        entries["f0"], entries["f1"] = columns[cells], scores[cells]
        sizes = np.concatenate([np.zeros(dense_count + 1, int), lengths[thin]]).astype(small)
        kept_levels = np.zeros(0) if levels is None else np.append(0, row_levels[models])
        index = KeyIndex.build(keys[heads], rows, len(sizes), compact)
        return cls(index, dense, sizes, entries, kept_levels.astype(np.int8))


def _row_hashes(columns: Array, scores: Array, heads: Array, levels: Array) -> Array:
    bits = scores.view(f"u{scores.itemsize}").astype(np.uint64)
    cells = mix(mix((bits << np.uint64(16) | columns.astype(np.uint64)) + np.uint64(BASE)))
    sums: Array = np.add.reduceat(cells, heads) if len(heads) else cells
    return sums + levels.astype(np.uint64)


def add_rows(matrix: Array, rows: Array, owners: Array, count: int) -> Array:
    """The sum of each owner's rows of a matrix, as float32 [count, width]. Owners ascend.

    Adds every owner's first row, then every second row, and so on: `np.add.reduceat` takes
    twenty times as long on rows.
    """
    heads = run_heads(owners)
    lengths = run_lengths(heads, len(owners))
    pieces = None
    if len(heads) and lengths.max() > _RUN:
        pieces = -(-lengths // _RUN)
        steps = run_indices(np.zeros_like(pieces), pieces)
        heads = np.repeat(heads, pieces) + steps * _RUN
        lengths = run_lengths(heads, len(owners))
    longest_first = np.argsort((_RUN - lengths).astype(np.uint8), kind="stable")
    places = heads.take(longest_first)
    sums = np.zeros((len(heads) + 1, matrix.shape[1]), np.result_type(matrix, np.int16))
    active = len(heads) - np.cumsum(np.bincount(lengths))
    for step, busy in enumerate(active[:-1].tolist()):
        sums[:busy] += matrix.take(rows.take(places[:busy] + step), axis=0, mode="wrap")
    ranks = np.empty_like(longest_first)
    ranks[longest_first] = np.arange(len(ranks))
    if pieces is not None:
        return add_rows(sums.astype(np.float32), ranks, owners.take(heads), count)
    of_owner = np.full(count, len(heads))
    of_owner[owners.take(heads)] = ranks
    return sums.take(of_owner, axis=0).astype(np.float32, copy=False)
