"""What a tree is grown to fit. A target adds rows up into channels, and scores such sums."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from tellapart.arrays import Array

# Cells to add rows to: an offset, each row's cell from there, and the rows if not all in order.
Part = tuple[int, Array, Array | None]


class Target(ABC):
    """Sums are [channels, cells]. A split gains the scores of its branches less their parent's."""

    channels: int
    # Gains closer than this share of a node's size are a tie.
    tolerance = 0.0

    @abstractmethod
    def take(self, rows: Array) -> "Target": ...

    @abstractmethod
    def tally(self, cells: int, parts: Iterable[Part]) -> tuple[Array, Array]:
        """The cells that hold any row, and their sums."""

    @abstractmethod
    def score(self, sums: Array) -> Array: ...

    @abstractmethod
    def size(self, sums: Array) -> Array:
        """What the least size of a leaf is measured in."""

    @abstractmethod
    def weight(self, sums: Array) -> Array: ...

    @abstractmethod
    def rank(self, sums: Array, totals: Array) -> Array:
        """An order for categories, from 0 to 1, in which the best split is near to a cut."""

    @abstractmethod
    def is_mixed(self, sums: Array) -> Array:
        """Whether each node has anything left to tell apart."""


@dataclass
class Classes(Target):
    """A channel for each label's weight, and one for the number of rows if that is needed."""

    labels: Array
    weights: Array
    label_count: int
    criterion: str = "entropy"
    counts_rows: bool = False
    tolerance = 1e-10

    def __post_init__(self) -> None:
        self.channels = self.label_count + self.counts_rows

    def take(self, rows: Array) -> "Classes":
        return replace(self, labels=self.labels.take(rows), weights=self.weights.take(rows))

    def tally(self, cells: int, parts: Iterable[Part]) -> tuple[Array, Array]:
        sums = np.zeros((self.channels, cells))
        channel_starts = self.labels * cells
        for offset, keys, rows in parts:
            starts, weights = (
                own if rows is None else own.take(rows) for own in (channel_starts, self.weights)
            )
            np.add.at(sums.reshape(-1)[offset:], keys + starts, weights)
            if self.counts_rows:
                np.add.at(sums[-1, offset:], keys, 1.0)
        held = np.flatnonzero(sums.any(axis=0))
        return held, sums.take(held, axis=1)

    def score(self, sums: Array) -> Array:
        """The weight that is right, or minus the weight times the entropy in bits."""
        weights = sums[: self.label_count]
        if self.criterion == "error":
            return np.asarray(weights.max(axis=0))
        return np.asarray(_times_log(weights).sum(axis=0) - _times_log(weights.sum(axis=0)))

    def size(self, sums: Array) -> Array:
        return sums[-1] if self.counts_rows else self.weight(sums)

    def weight(self, sums: Array) -> Array:
        return np.asarray(sums[: self.label_count].sum(axis=0))

    def rank(self, sums: Array, totals: Array) -> Array:
        commonest = totals[: self.label_count].argmax(axis=0)
        return np.asarray(sums[commonest, np.arange(len(commonest))] / self.weight(sums))

    def is_mixed(self, sums: Array) -> Array:
        return np.asarray(np.count_nonzero(sums[: self.label_count], axis=0) > 1)


def _times_log(weights: Array) -> Array:
    logs: Array = np.log2(np.maximum(weights, 1e-300))
    logs *= weights
    return logs


@dataclass
class Gradients(Target):
    """Channel 0 is the rows' curvature, and the others are directions of their gradients."""

    # [pairs of channels, rows]: complex numbers add two channels in one pass.
    pairs: Array
    channels: int
    l2: float

    @classmethod
    def of(cls, curvatures: Array, directions: Array, l2: float) -> "Gradients":
        channels = [curvatures, *directions]
        pairs = np.zeros(((len(channels) + 1) // 2, len(curvatures)), np.complex64)
        for place, channel in enumerate(channels):
            (pairs[place // 2].imag if place % 2 else pairs[place // 2].real)[:] = channel
        return cls(pairs, len(channels), l2)

    def take(self, rows: Array) -> "Gradients":
        return replace(self, pairs=self.pairs.take(rows, axis=1))

    def tally(self, cells: int, parts: Iterable[Part]) -> tuple[Array, Array]:
        sums = np.zeros((len(self.pairs), cells), np.complex64)
        for offset, keys, rows in parts:
            for total, pair in zip(sums, self.pairs):
                np.add.at(total[offset:], keys, pair if rows is None else pair.take(rows))
        held = np.flatnonzero(sums[0].real > 0)
        found = sums.take(held, axis=1)
        channels = np.empty((self.channels, len(held)))
        channels[0::2], channels[1::2] = found.real, found.imag[: self.channels // 2]
        return held, channels

    def score(self, sums: Array) -> Array:
        scores: Array = np.square(sums[1])
        for direction in sums[2:]:
            scores += np.square(direction)
        scores /= sums[0] + self.l2
        return scores

    def size(self, sums: Array) -> Array:
        return np.asarray(sums[0])

    weight = size

    def rank(self, sums: Array, totals: Array) -> Array:
        # Shrinking towards the node's own mean keeps rare categories from the ends.
        means = (sums[1] - sums[0] * totals[1] / totals[0]) / (sums[0] + self.l2 / 4)
        return np.asarray(0.5 + means / (2 + 2 * abs(means)))

    def is_mixed(self, sums: Array) -> Array:
        return np.ones(sums.shape[1], bool)
