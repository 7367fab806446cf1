"""Rows of scores, one column per chain, found by key and added up per text."""

from dataclasses import dataclass, field

import numpy as np

from tellapart.arrays import Array, distinct, run_heads, run_indices, run_lengths, run_starts
from tellapart.errors import ensure
from tellapart.markov.index import KeyIndex
from tellapart.markov.sums import add_rows
from tellapart.text.hashing import BASE, mix

# A row is stored whole once it fills this share of the columns, as that adds up faster.
_DENSE_SHARE = 1 / 8
_ROWS_IN_CACHE = 8192
_PARTS = ("dense", "lengths", "entries", "briefs", "levels")


@dataclass
class ScoreTable:
    """Row 0 is all zeros and stands for an unknown key. Dense rows follow it, then sparse ones,
    then those that are short enough to be their own brief."""

    index: KeyIndex
    dense: Array  # [dense rows, columns], int8 or float32
    lengths: Array  # the number of entries of each sparse row, and 0 for the rows before them
    entries: Array  # (column, score) pairs
    # [rows, few]: each row's best entries, less the next best score. They add up fastest.
    briefs: Array
    levels: Array  # int8, a number per row that is not added up; may be empty
    _starts: Array = field(init=False)

    def __post_init__(self) -> None:
        self._starts = run_starts(self.lengths)

    @property
    def width(self) -> int:
        return int(self.dense.shape[1])

    def total(self, rows: Array, owners: Array, count: int) -> Array:
        """The sum of each owner's rows, as float32 [count, width]. Owners ascend."""
        dense = np.flatnonzero((rows > 0) & (rows < len(self.dense)))
        totals = add_rows(self.dense, rows.take(dense), owners.take(dense), count)
        sparse = np.flatnonzero((rows >= len(self.dense)) & (rows < len(self.lengths)))
        lengths = self.lengths.take(rows.take(sparse)).astype(np.intp)
        entries = self.entries.take(run_indices(self._starts.take(rows.take(sparse)), lengths))
        _add_entries(totals, np.repeat(owners.take(sparse) * self.width, lengths), entries)
        if self.briefs.size:
            short = np.flatnonzero(rows >= len(self.lengths))
            self._add_briefs(totals, rows.take(short), owners.take(short))
        return totals

    def skim(self, rows: Array, owners: Array, count: int) -> Array:
        """Like `total`, from the briefs. It understates the leads that wide rows give."""
        totals = np.zeros((count, self.width), np.float32)
        self._add_briefs(totals, rows, owners)
        return totals

    def _add_briefs(self, totals: Array, rows: Array, owners: Array) -> None:
        for start in range(0, len(rows), _ROWS_IN_CACHE):
            part = slice(start, start + _ROWS_IN_CACHE)
            firsts = owners[part] * self.width
            for entries in self.briefs.take(rows[part], axis=0, mode="wrap").T:
                _add_entries(totals, firsts, entries)

    def arrays(self) -> dict[str, Array]:
        parts = {name: getattr(self, name) for name in _PARTS}
        return {"pilots": self.index.pilots, "slots": self.index.slots, **parts}

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays().values())

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> "ScoreTable":
        pilots, slots = arrays["pilots"], arrays["slots"]
        dense, lengths, entries, briefs, levels = (arrays[name] for name in _PARTS)
        ensure(all(part.ndim == 1 for part in (pilots, slots, lengths, entries, levels)), "shapes")
        ensure(dense.ndim == briefs.ndim == 2 and dense.size and len(pilots), "shapes")
        ensure(pilots.dtype == "u2" and slots.dtype in ("u4", "u8"), "an index's type is wrong")
        ensure(lengths.dtype in ("u1", "u2") and levels.dtype == "i1", "a table's type is wrong")
        ensure(dense.dtype == entries["f1"].dtype and briefs.dtype == entries.dtype, "mixed types")
        count = len(briefs) if briefs.size else len(lengths)
        index = KeyIndex(pilots, slots, count.bit_length())
        ensure(index.top_row() < count >= len(lengths) >= len(dense), "rows are missing")
        ensure(lengths.sum() == len(entries) and len(levels) in (0, count), "entries are missing")
        for pairs in (entries, briefs):
            ensure(pairs["f0"].max(initial=0) < dense.shape[1], "a score is for no label")
        for scores in (dense, entries["f1"], briefs["f1"]) if dense.dtype.kind == "f" else ():
            ensure((abs(scores) < 1e6).all(), "a score is wild")
        return cls(index, dense, lengths, entries, briefs, levels)

    @classmethod
    def build(
        cls,
        keys: Array,
        columns: Array,
        scores: Array,
        width: int,
        compact: bool,
        levels: Array | None = None,
        brief: int = 0,
    ) -> "ScoreTable":
        """A table of (key, column, score) entries. Keys whose rows are the same share one."""
        order = np.argsort(keys, kind="stable")
        small = "u1" if width < 256 else "u2"
        pairs = np.empty(len(keys), f"{small},{scores.dtype.str}")
        pairs["f0"], pairs["f1"] = columns[order], scores[order]
        heads = run_heads(keys[order])
        lengths = run_lengths(heads, len(keys))
        key_levels = np.zeros(len(heads), np.int8) if levels is None else levels[order[heads]]
        _, models, shared = distinct(_row_hashes(pairs, heads, key_levels))
        forms = np.where(lengths[models] <= brief, 2, lengths[models] < width * _DENSE_SHARE)
        ranked = np.lexsort((models, forms))
        models = models[ranked]
        full, thin, _ = np.split(models, np.cumsum(np.bincount(forms, minlength=3))[:2])

        dense = np.zeros((len(full) + 1, width), scores.dtype)
        cells = pairs[run_indices(heads[full], lengths[full])]
        dense[np.repeat(np.arange(len(full)) + 1, lengths[full]), cells["f0"]] = cells["f1"]
        sizes = np.append(np.zeros(len(dense), int), lengths[thin]).astype(small)
        entries = pairs[run_indices(heads[thin], lengths[thin])]
        briefs = _briefs(pairs, heads[models], lengths[models], brief)
        row_levels = np.zeros(0) if levels is None else np.append(0, key_levels[models])
        rows = np.argsort(ranked)[shared] + 1
        index = KeyIndex.build(keys[order[heads]], rows, len(models) + 1, compact)
        return cls(index, dense, sizes, entries, briefs, row_levels.astype(np.int8))


def _add_entries(totals: Array, firsts: Array, entries: Array) -> None:
    np.add.at(totals.reshape(-1), firsts + entries["f0"], entries["f1"].astype(np.float32))


def _row_hashes(pairs: Array, heads: Array, levels: Array) -> Array:
    bits = pairs["f1"].view(f"u{pairs['f1'].itemsize}").astype(np.uint64)
    cells = mix(mix((bits << np.uint64(16) | pairs["f0"]) + np.uint64(BASE)))
    sums: Array = np.add.reduceat(cells, heads) if len(heads) else cells
    return sums + levels.astype(np.uint64)


def _briefs(pairs: Array, heads: Array, lengths: Array, size: int) -> Array:
    if not size:
        return np.zeros((0, 0), pairs.dtype)
    own, rows = pairs[run_indices(heads, lengths)], np.repeat(np.arange(len(heads)) + 1, lengths)
    own = own[np.lexsort((-own["f1"], rows))]
    ranks = run_indices(np.zeros_like(lengths), lengths)
    best = np.zeros((len(heads) + 1, size + 1), pairs.dtype)
    best[rows[ranks <= size], ranks[ranks <= size]] = own[ranks <= size]
    best["f1"] -= best["f1"][:, -1:].copy()
    return np.ascontiguousarray(best[:, :-1])
