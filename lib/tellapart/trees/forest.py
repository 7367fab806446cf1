"""The rows of a model file as flat arrays that answer a batch, checked as they are read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from tellapart.arrays import Array, run_indices
from tellapart.errors import ensure
from tellapart.features.column import Codes, RawColumn
from tellapart.features.feature import ORDERED_TYPES, Feature, categories, loosely
from tellapart.features.matrix import ABSENT, PRESENT, Matrix, bin_codes
from tellapart.features.tokens import (
    TEXT_KINDS,
    TOKEN_KINDS,
    Entries,
    Token,
    find_in_lists,
    find_in_texts,
    token_hashes,
)
from tellapart.trees.rows import Row
from tellapart.trees.tree import Nodes, Router

_STEPS_AT_ONCE = 1 << 15
_CODES_AT_ONCE = 1 << 23


@dataclass
class Inputs:
    """A batch as a forest reads it."""

    size: int
    codes: list[Array]
    entries: Entries  # of the forest's tokens


@dataclass
class _Column:
    """The codes that the forest's tests need of one feature."""

    feature: Feature
    edges: Array = field(default_factory=lambda: np.zeros(0))
    names: Codes = field(default_factory=Codes)
    _loose: dict[str, int] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return len(self.edges) + len(self.names) + 1

    def encode(self, column: RawColumn) -> tuple[Array, dict[int, str]]:
        if self.feature.type in ORDERED_TYPES:
            values, bad = self.feature.numbers(column)
            return bin_codes(self.edges, values), bad
        self._loose = self._loose or {
            loosely(name): self.names[name] for name in reversed(self.names.names())
        }
        codes, names = categories(column)
        unseen = self.width - 2
        own = [
            self.names[name] if name in self.names else self._loose.get(loosely(name), unseen)
            for name in names
        ]
        return np.array([*own, -1]).take(codes) + 1, {}


class Forest:
    def __init__(self, rows: Sequence[Row], features: Sequence[Feature], width: int) -> None:
        """`width` is the number of scores in a leaf."""
        self.rows = [row for row in rows if "node" in row]
        self.stumps = stumps = [row for row in rows if "node" not in row]
        self.columns = [
            _Column(feature) for feature in features if feature.type not in ("tokens", "text")
        ]
        self._token_places = Codes()
        self._lists = {feature.name for feature in features if feature.type == "tokens"}
        # The stumps that were fitted together take the first places among the tokens.
        ensure(
            [self._token_place(row) for row in stumps] == list(range(len(stumps))),
            "a stump repeats",
        )
        self.stump_values = _numbers([row["value"] for row in stumps], (len(stumps), width))
        ensure(all(0 <= row["share"] <= 1 for row in stumps), "a stump's share is wrong")
        self.nodes = self._read_nodes()
        self.tokens: list[Token] = self._token_places.names()
        self.weights = _numbers([row["weight"] for row in self.rows], (len(self.rows),))
        leaves = np.flatnonzero(self.nodes.fan == 0)
        self.values = np.zeros((len(self.rows), width))
        self.values[leaves] = _numbers(
            [self.rows[leaf]["value"] for leaf in leaves.tolist()], (len(leaves), width)
        )
        self.parents = self.nodes.parents()
        self.roots = np.flatnonzero(self.parents < 0)
        self.levels = [self.roots]
        while len(
            below := run_indices(self.nodes.first[self.levels[-1]], self.nodes.fan[self.levels[-1]])
        ):
            self.levels.append(below)
        self._by_feature: dict[str | None, list[int]] = {}
        for place, token in enumerate(self.tokens):
            self._by_feature.setdefault(token.feature, []).append(place)
        self._hashes = token_hashes(
            [self.tokens[place] for place in self._by_feature.get(None, [])]
        )
        # Only the tokens that a tree tests get a column of codes.
        tested = np.unique(self.nodes.column[self.nodes.column >= len(self.columns)])
        self._token_columns = np.full(len(self.tokens), -1)
        self._token_columns[tested - len(self.columns)] = len(self.columns) + np.arange(len(tested))
        is_token = self.nodes.column >= len(self.columns)
        self.nodes.column[is_token] = self._token_columns[
            self.nodes.column[is_token] - len(self.columns)
        ]
        self._widths = np.array([column.width for column in self.columns] + [3] * (len(tested) + 1))
        self._router = Router(self.nodes, self._widths)

    @property
    def reads_text(self) -> bool:
        return None in self._by_feature

    def _token_place(self, row: Row) -> int:
        (kind,) = row.keys() & TOKEN_KINDS
        ensure(isinstance(row[kind], str), "a token is no string")
        ensure(
            row["feature"] is None if kind in TEXT_KINDS else row["feature"] in self._lists,
            "a stray token",
        )
        return self._token_places[Token(row["feature"], kind, row[kind])]

    def _read_nodes(self) -> Nodes:
        rows, count = self.rows, len(self.rows)
        column, first, fan, low, otherwise = np.full((5, count), [[-1], [0], [0], [0], [0]])
        inner = [node for node, row in enumerate(rows) if "children" in row]
        fan[inner] = [len(rows[node]["children"]) for node in inner]
        first[inner] = [node - rows[node]["node"] + rows[node]["children"][0] for node in inner]
        otherwise[inner] = [rows[node].get("otherwise", 0) for node in inner]
        children = run_indices(first[inner], fan[inner])
        ensure(
            (first[inner] > inner).all() and (np.diff(children) > 0).all(), "the nodes form no tree"
        )
        ensure(children.max(initial=-1) < count and (fan[inner] > 1).all(), "a child is missing")
        ensure(((otherwise >= 0) & (otherwise < np.maximum(fan, 1))).all(), "a branch is missing")
        places = {own.feature.name: place for place, own in enumerate(self.columns)}
        routes: list[tuple[int, int, int]] = []
        ordered: dict[int, list[int]] = {}
        for node in inner:
            row = rows[node]
            if "branches" in row:
                column[node] = place = places[row["feature"]]
                names = self.columns[place].names
                ensure(self.columns[place].feature.type == "category", "branches on no category")
                ensure(
                    len(row["branches"]) == fan[node] and all(row["branches"]),
                    "a branch is missing",
                )
                for branch, own in enumerate(row["branches"]):
                    routes += [(node, names[name] + 1, branch) for name in own]
            elif "threshold" in row:
                ordered.setdefault(places[row["feature"]], []).append(node)
            else:
                column[node], low[node] = len(self.columns) + self._token_place(row), ABSENT
                ensure(fan[node] == 2, "a token has two branches")
        for place, nodes in ordered.items():
            ensure(
                self.columns[place].feature.type in ORDERED_TYPES and (fan[nodes] == 2).all(),
                "a bad threshold",
            )
            thresholds = np.array([rows[node]["threshold"] for node in nodes], float)
            edges = self.columns[place].edges = np.unique(thresholds[~np.isnan(thresholds)])
            column[nodes], low[nodes] = place, bin_codes(edges, thresholds)
        ensure(
            all(isinstance(name, str) for own in self.columns for name in own.names.names()),
            "a bad category",
        )
        gain = np.zeros(count)
        gain[inner] = _numbers([rows[node]["gain"] for node in inner], (len(inner),))
        return Nodes(
            column,
            first,
            fan,
            low,
            low + 1,
            otherwise,
            gain,
            np.array(routes, np.intp).reshape(-1, 3).T,
        )

    def encode(
        self, size: int, texts: Sequence[str], columns: dict[str, RawColumn]
    ) -> tuple[Inputs, dict[int, str]]:
        """The inputs, and the cause for each row that has an unreadable value."""
        encoded = [own.encode(columns[own.feature.name]) for own in self.columns]
        bad = {row: cause for _, causes in reversed(encoded) for row, cause in causes.items()}
        parts = []
        for name, places in self._by_feature.items():
            tokens = [self.tokens[place] for place in places]
            found = (
                find_in_texts(texts, tokens, self._hashes)
                if name is None
                else find_in_lists(columns[name], tokens)
            )
            parts.append(Entries(found.rows, np.array(places)[found.tokens]))
        return Inputs(size, [codes for codes, _ in encoded], Entries.join(parts)), bad

    def leaves(self, inputs: Inputs) -> Iterator[tuple[slice, Array]]:
        """Blocks of rows, each with the leaves [trees, rows] that they reach in some trees."""
        dtype, stride = (
            np.min_scalar_type(self._widths.max()),
            min(max(_CODES_AT_ONCE // len(self._widths), 1), 4096),
        )
        columns = self._token_columns[inputs.entries.tokens]
        for start in range(0, inputs.size, stride):
            block = slice(start, min(start + stride, inputs.size))
            size = block.stop - start
            codes = np.full((len(self._widths), size), ABSENT, dtype)
            for own, column in zip(codes, inputs.codes):
                own[:] = column[block]
            held = (
                (columns >= 0) & (inputs.entries.rows >= start) & (inputs.entries.rows < block.stop)
            )
            codes[columns[held], inputs.entries.rows[held] - start] = PRESENT
            matrix = Matrix(
                codes, self._widths, np.zeros(0, bool), not codes.all(), Entries.join([])
            )
            for first in range(0, len(self.roots), together := _STEPS_AT_ONCE // size):
                roots = self.roots[first : first + together]
                rows = np.tile(np.arange(size), len(roots))
                yield (
                    block,
                    self._router.walk(
                        matrix, np.repeat(roots, size), rows, len(self.levels) - 1
                    ).reshape(-1, size),
                )

    def scores(self, inputs: Inputs) -> Array:
        """The sum of the leaves and of the stumps that each row reaches: [rows, width]."""
        scores = np.zeros((inputs.size, self.values.shape[1]))
        for block, leaves in self.leaves(inputs):
            scores[block] += self.values.take(leaves, axis=0).sum(axis=0)
        if len(self.stump_values):
            rows, tokens = self.stumps_met(inputs)
            for total, values in zip(scores.T, self.stump_values.T):
                total += np.bincount(rows, values[tokens], inputs.size)
        return scores

    def stumps_met(self, inputs: Inputs) -> tuple[Array, Array]:
        met = inputs.entries.tokens < len(self.stump_values)
        return inputs.entries.rows[met], inputs.entries.tokens[met]

    def mean_values(self) -> Array:
        """`values`, with each inner node at the weighted mean of its children."""
        values, weights = self.values.copy(), np.maximum(self.weights, 1e-300)
        for level in reversed(self.levels[1:]):
            parents = self.parents[level]
            shares = (
                weights[level]
                / np.bincount(parents - parents.min(), weights[level])[parents - parents.min()]
            )
            np.add.at(values, parents, values[level] * shares[:, None])
        return values


def _numbers(values: list[object], shape: tuple[int, ...]) -> Array:
    numbers = np.array(values, float).reshape(shape)
    ensure((abs(numbers) < 1e290).all(), "a number is wild")
    return numbers
