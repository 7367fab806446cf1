"""Trees as flat arrays, and walking rows down them."""

from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from tellapart.arrays import Array, find, run_indices, run_starts
from tellapart.features.matrix import Matrix

# A column with more codes than this routes by search, since a table for each node would be huge.
_TABLE_WIDTH = 300
_ROWS_IN_CACHE = 1 << 14


@dataclass
class Nodes:
    """Nodes of one or more trees. A node's children are next to each other, and come after it."""

    column: Array  # -1 at a leaf
    first: Array  # the first child
    fan: Array  # how many children
    # An ordered column: codes up to (low + high - 1) // 2 take branch 0, and the others branch 1.
    low: Array
    high: Array
    # The branch for a gap in an ordered column, or for a category that has no route.
    otherwise: Array
    gain: Array
    routes: Array  # [3, routes]: node, code and branch for the categories, ordered by node

    def __len__(self) -> int:
        return len(self.column)

    def parents(self) -> Array:
        parents = np.full(len(self), -1)
        parents[run_indices(self.first, self.fan)] = np.repeat(np.arange(len(self)), self.fan)
        return parents


@dataclass
class Tree(Nodes):
    """One tree, a level after another."""

    levels: list[int]  # where each level starts, and where the last one ends
    sums: Array  # [channels, nodes], of the rows that it was grown on

    @property
    def depth(self) -> int:
        return len(self.levels) - 2

    def level_slices(self) -> list[slice]:
        return [slice(start, end) for start, end in zip(self.levels, self.levels[1:])]

    def add_up(self, sums: Array) -> Array:
        """Fill in each inner node of [channels, nodes] with the sum of its leaves."""
        slices = self.level_slices()
        for above, below in reversed(list(pairwise(slices))):
            inner = np.flatnonzero(self.fan[above]) + above.start
            sums[:, inner] = np.add.reduceat(
                sums[:, below], self.first[inner] - below.start, axis=1
            )
        return sums

    def pruned(self, splits: Array) -> tuple["Tree", Array]:
        """The tree with only these nodes still split, and the new place of each old node's rows."""
        parents, splits = self.parents(), splits & (self.fan > 0)
        kept, stand_in = np.ones(len(self), bool), np.arange(len(self))
        for level in self.level_slices()[1:]:
            kept[level] = kept[parents[level]] & splits[parents[level]]
            stand_in[level] = np.where(kept[level], stand_in[level], stand_in[parents[level]])
        places, splits = np.cumsum(kept) - 1, splits & kept
        parts: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(Nodes)}
        routes = parts.pop("routes")[:, splits[self.routes[0]]]
        routes[0] = places[routes[0]]
        parts |= {"column": np.where(splits, self.column, -1), "fan": self.fan * splits}
        parts["first"] = places.take(self.first, mode="clip")
        levels = sorted({0, *(places[np.array(self.levels[1:]) - 1] + 1).tolist()})
        arrays = {name: part[kept] for name, part in parts.items()}
        return Tree(**arrays, routes=routes, levels=levels, sums=self.sums[:, kept]), places[
            stand_in
        ]


class Router:
    """Takes rows one step down. A leaf leads to itself.

    A step is one look-up in `_branches`, at the row's code plus its node's offset. Ordered splits
    share a run of zeros followed by a run of ones; a split on categories has a stretch of its own.
    """

    def __init__(self, nodes: Nodes, widths: Array, first: Array | None = None) -> None:
        self._columns = np.maximum(nodes.column, 0)
        self._first = (
            np.where(nodes.fan > 0, nodes.first, np.arange(len(nodes))) if first is None else first
        )
        self._otherwise = nodes.otherwise
        self._width = width = int(widths.max(initial=3))
        self._offsets = np.where(
            nodes.column >= 0, width - 1 - (nodes.low + nodes.high - 1) // 2, 0
        )
        owners, codes, branches = nodes.routes
        is_set = np.zeros(len(nodes), bool)
        is_set[owners] = True
        sets = np.flatnonzero(is_set)
        sizes = widths[nodes.column[sets]]
        self._searched = np.zeros(len(nodes), bool)
        self._searched[sets[sizes > _TABLE_WIDTH]] = True
        sets, sizes = sets[sizes <= _TABLE_WIDTH], sizes[sizes <= _TABLE_WIDTH]
        self._offsets[is_set] = 0
        self._offsets[sets] = 2 * width + run_starts(sizes)
        self._branches = np.repeat(
            np.append([0, 1], nodes.otherwise[sets]).astype(np.int16),
            np.append([width, width], sizes),
        )
        wide = self._searched[owners]
        self._branches[self._offsets[owners[~wide]] + codes[~wide]] = branches[~wide]
        keys = owners[wide] * width + codes[wide]
        order = np.argsort(keys)
        self._keys, self._found = keys[order], branches[wide][order]
        self._gaps_high = (nodes.column >= 0) & ~is_set & (nodes.otherwise == 1)

    def step(self, matrix: Matrix, nodes: Array, rows: Array) -> Array:
        cells = self._columns.take(nodes, mode="wrap")
        cells *= matrix.size
        cells += rows
        codes = matrix.read(cells)
        places = self._offsets.take(nodes, mode="wrap")
        places += codes
        branches = self._branches.take(places, mode="wrap")
        if matrix.has_gaps:
            branches |= (codes == 0) & self._gaps_high.take(nodes)
        children: Array = self._first.take(nodes, mode="wrap")
        children += branches
        if len(self._keys):
            wide = self._searched.take(nodes)
            found = find(self._keys, nodes[wide] * self._width + codes[wide])
            children[wide] += np.where(found < 0, self._otherwise[nodes[wide]], self._found[found])
        return children

    def walk(self, matrix: Matrix, nodes: Array, rows: Array, depth: int) -> Array:
        """The leaf that each row reaches from its node, which is at most `depth` steps away."""
        for _ in range(min(depth, 12)):
            nodes = self.step(matrix, nodes, rows)
        going = np.arange(len(nodes))
        for _ in range(depth - 12):
            going = going[self._first[nodes[going]] != nodes[going]]
            if not len(going):
                break
            nodes[going] = self.step(matrix, nodes[going], rows[going])
        return nodes


def find_leaves(tree: Tree, matrix: Matrix) -> Array:
    router, depth = Router(tree, matrix.widths), tree.depth
    nodes, column = np.zeros(matrix.size, np.intp), tree.column[0]
    if 0 <= column < len(matrix.codes):
        # All rows start at the root, so its step is worked out once for each code.
        codes = np.arange(matrix.widths[column])
        each_code = replace(matrix, codes=np.tile(codes, (column + 1, 1)), token_count=0)
        children = router.step(each_code, np.zeros_like(codes), codes)
        nodes, depth = children.take(matrix.codes[column], mode="wrap"), depth - 1
    for start in range(0, matrix.size if depth else 0, _ROWS_IN_CACHE):
        block = nodes[start : start + _ROWS_IN_CACHE]
        block[:] = router.walk(matrix, block, np.arange(start, start + len(block)), depth)
    return nodes
