"""The letter chains of many labels in one table, scoring words against all of them at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.arrays import Array
from tellapart.markov.smoothing import Weights
from tellapart.markov.table import ScoreTable
from tellapart.text.hashing import mix
from tellapart.text.spelling import Spellings

# Nats per unit, where weights are stored in one byte.
_BYTE_STEP = 1 / 7


@dataclass
class Chains:
    table: ScoreTable
    bases: Array  # float32, nats per letter for each column
    order: int

    @classmethod
    def build(cls, chains: Sequence[Weights], order: int, compact: bool) -> "Chains":
        keys = np.concatenate([chain.keys for chain in chains])
        columns = np.repeat(np.arange(len(chains)), [len(chain.keys) for chain in chains])
        weights = np.concatenate([chain.weights for chain in chains]).astype(np.float32)
        if compact:
            weights = np.clip(np.rint(weights / _BYTE_STEP), -127, 127).astype(np.int8)
            keys, columns, weights = (
                keys[weights != 0],
                columns[weights != 0],
                weights[weights != 0],
            )
        table = ScoreTable.build(keys, columns, weights, len(chains), compact)
        return cls(table, np.array([chain.base for chain in chains], np.float32), order)

    @property
    def step(self) -> float:
        return _BYTE_STEP if self.table.dense.dtype == np.int8 else 1.0

    def gram_rows(self, spellings: Spellings) -> Array:
        """[letters, order]: the row for the n-gram of each length that ends at each letter."""
        offsets = spellings.offsets()
        rows = np.empty((len(offsets), max(self.order, 2)), np.intp)
        for shorter, sums in enumerate(spellings.gram_sums(rows.shape[1])):
            np.multiply(
                self.table.index.rows(mix(sums)), offsets >= max(shorter, 1), out=rows[:, shorter]
            )
        return rows

    def score(self, spellings: Spellings) -> Array:
        """log P(word | column) in nats, as float32 [words, columns]."""
        rows = self.gram_rows(spellings)
        owners = np.repeat(np.arange(len(spellings)), spellings.sizes * rows.shape[1])
        scores = self.table.total(rows.reshape(-1), owners, len(spellings))
        scores *= np.float32(self.step)
        scores += (spellings.sizes - 1).astype(np.float32)[:, None] * self.bases
        return scores

    def knows(self, letters: Array) -> Array:
        """Whether any chain has seen each letter."""
        known: Array = self.table.index.rows(mix(letters.astype(np.uint64))) > 0
        return known
