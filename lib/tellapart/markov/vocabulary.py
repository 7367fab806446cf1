"""Counting the words of texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.arrays import Array, distinct, find
from tellapart.text.pieces import cut_into_blocks
from tellapart.text.spelling import Spellings
from tellapart.text.words import Tokeniser

_PARTS_BEFORE_MERGING = 32


@dataclass
class Vocabulary:
    """Distinct words, in the order of their hashes."""

    hashes: Array
    counts: Array  # float64
    spellings: Spellings

    def __len__(self) -> int:
        return len(self.hashes)

    @classmethod
    def of_spellings(cls, spellings: Spellings, counts: Array) -> "Vocabulary":
        hashes, first, ranks = distinct(spellings.hashes())
        return cls(hashes, np.bincount(ranks, counts, len(hashes)), spellings.take(first))

    def take(self, chosen: Array) -> "Vocabulary":
        return Vocabulary(self.hashes[chosen], self.counts[chosen], self.spellings.take(chosen))

    def with_counts(self, counts: Array) -> "Vocabulary":
        return Vocabulary(self.hashes, counts, self.spellings)

    def counts_of(self, hashes: Array) -> Array:
        return np.append(self.counts, 0.0)[find(self.hashes, hashes)]

    def commonest(self, count: int) -> Array:
        return np.argsort(-self.counts, kind="stable")[:count]


def merge(parts: Sequence[Vocabulary]) -> Vocabulary:
    if len(parts) == 1:
        return parts[0]
    hashes, first, ranks = distinct(np.concatenate([part.hashes for part in parts]))
    counts = np.bincount(ranks, np.concatenate([part.counts for part in parts]), len(hashes))
    return Vocabulary(
        hashes, counts, Spellings.join([part.spellings for part in parts]).take(first)
    )


def count_words(texts: Sequence[str], weights: Array, tokeniser: Tokeniser) -> Vocabulary:
    parts: list[Vocabulary] = []
    for block in cut_into_blocks(texts):
        words = tokeniser.split(block.texts)
        hashes, first, ranks = distinct(words.hashes)
        counts = np.bincount(ranks, weights[block.owners][words.owners], len(hashes))
        parts.append(Vocabulary(hashes, counts, Spellings.of_words(words, first)))
        if len(parts) > _PARTS_BEFORE_MERGING and sum(map(len, parts)) > 2 * len(parts[0]):
            parts = [merge(parts)]
    return merge(parts)
