"""The lexicon: for each known word, how far its best labels stand above the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.arrays import Array, run_indices, run_starts, softmax
from tellapart.markov.recipe import Recipe
from tellapart.markov.table import ScoreTable
from tellapart.markov.vocabulary import Vocabulary, merge
from tellapart.reporter import Reporter
from tellapart.text import alphabet
from tellapart.text.spelling import Spellings

# Nats per unit of a stored gain, and of a row's level: the log probability at which gains are 0.
GAIN_STEP = 1 / 8
LEVEL_STEP = 1.0

_WORDS_AT_ONCE = 4096
# Under a size limit: a word this frequent is always kept, with every label that comes near.
_COMMON = 3e-5
_VERY_COMMON = 3e-4
# And rarer words keep this many labels, with coarser gains so that more of them share a row.
_LABELS_IF_COMMON, _LABELS_IF_RARE = 8, 4
_BRIEF = 4
_RARE_STEP = 4
# About what a word takes, and its row by its number of labels. Short rows are mostly shared.
_BYTES_PER_WORD, _BYTES_PER_ROW = 5.0, (0, 0, 3, 8, 9, 20)


def word_caps(spellings: Spellings, recipe: Recipe) -> Array:
    """The most that each word can cost a label. A character or a syllable says less than a word."""
    initials = alphabet.alphabet(recipe.symbols).look_up(spellings.letters[spellings.heads + 1])
    is_word = initials >> alphabet.KIND_SHIFT < alphabet.UNSPACED
    return np.where(is_word, recipe.cap, recipe.character_cap).astype(np.float32)


def as_gains(scores: Array, floors: Array) -> Array:
    """Scores in nats as whole steps above each word's floor. This overwrites `scores`."""
    scores -= (floors - GAIN_STEP / 2)[:, None]
    scores *= np.float32(1 / GAIN_STEP)
    gains: Array = np.clip(scores, 0, 127, out=scores).astype(np.int8)
    return gains


@dataclass
class Candidates:
    """Words with their rows, before a size limit chooses among them."""

    hashes: Array
    lengths: Array
    levels: Array
    worth: Array
    columns: Array
    gains: Array

    def table(self, width: int, room: float | None) -> ScoreTable:
        """The table of the words that are worth most per byte and fit in `room` bytes."""
        costs = (
            _BYTES_PER_WORD
            + np.array(_BYTES_PER_ROW)[np.minimum(self.lengths, len(_BYTES_PER_ROW) - 1)]
        )
        ranked = np.argsort(-self.worth / costs, kind="stable")
        spent, budget = np.cumsum(costs[ranked]), np.inf if room is None else room
        while True:
            chosen = ranked[: np.searchsorted(spent, budget)]
            lengths = self.lengths[chosen]
            cells = run_indices(run_starts(self.lengths)[chosen], lengths)
            keys, levels = (np.repeat(part[chosen], lengths) for part in (self.hashes, self.levels))
            table = ScoreTable.build(
                keys,
                self.columns[cells],
                self.gains[cells],
                width,
                room is not None,
                levels,
                _BRIEF,
            )
            if room is None or table.nbytes <= room or not len(chosen):
                return table
            budget = min(budget, spent[-1]) * room / table.nbytes * 0.995


def weigh_words(
    frequencies: Sequence[Vocabulary],
    chain_scores: Callable[[Spellings, Array], Array],
    priors: Array,
    recipe: Recipe,
    reporter: Reporter,
) -> Candidates:
    """Mix each word's frequencies with its chain scores. They belong to the last columns.

    `chain_scores` gives, for words and their hashes, the log probability that each column would
    give them if they were not in its lexicon.
    """
    words = merge(frequencies)
    places = np.concatenate([np.searchsorted(words.hashes, part.hashes) for part in frequencies])
    order = np.argsort(places, kind="stable")
    own_columns = np.arange(len(priors) - len(frequencies), len(priors))
    columns = np.repeat(own_columns, [len(part) for part in frequencies])[order]
    shares = np.concatenate([part.counts for part in frequencies])[order]
    places, letters = places[order], np.append(words.spellings.heads, len(words.spellings.letters))
    parts = []
    for start in range(0, len(words), _WORDS_AT_ONCE):
        reporter.progress(start / len(words))
        end = min(start + _WORDS_AT_ONCE, len(words))
        spellings = Spellings(
            words.spellings.letters[letters[start] : letters[end]], words.spellings.sizes[start:end]
        )
        own = slice(*np.searchsorted(places, [start, end]))
        hashes = words.hashes[start:end]
        cells = (places[own] - start, columns[own])
        rows = _rows(
            chain_scores(spellings, hashes),
            cells,
            shares[own],
            word_caps(spellings, recipe),
            priors,
            recipe,
        )
        parts.append((hashes, *rows))
    return Candidates(*map(np.concatenate, zip(*parts)))


def _rows(
    scores: Array,
    cells: tuple[Array, Array],
    shares: Array,
    caps: Array,
    priors: Array,
    recipe: Recipe,
) -> tuple[Array, ...]:
    words, count = cells[0], len(scores)
    before = _posteriors(scores, cells, priors) if recipe.max_size else 0
    scores[cells] = np.logaddexp(scores[cells], np.log(shares * (1 - recipe.chain_share)))
    floors = scores.max(axis=1) - caps
    worth: Array = np.ones(count)
    coarse = np.zeros(count, bool)
    if recipe.max_size:
        # A word is worth its room if the chain alone would get it wrong, or if it is common.
        mended = np.maximum(_posteriors(scores, cells, priors) - before, 0)
        worth = np.bincount(
            words, np.sqrt(shares) * (mended + 0.02) * np.exp(priors[cells[1]] / 4), count
        )
        top = np.zeros(count)
        np.maximum.at(top, words, shares)
        worth = worth + (top >= _COMMON) * top * 1e4
        coarse = top < _COMMON
        limits = np.where(coarse, _LABELS_IF_RARE, _LABELS_IF_COMMON)
        crowded = np.flatnonzero(
            ((scores > floors[:, None]).sum(axis=1) > limits) & (top < _VERY_COMMON)
        )
        floors[crowded] = _keep_best(scores, crowded, limits[crowded], priors, floors[crowded])
    gains = as_gains(scores, floors)
    gains[coarse] = np.minimum(gains[coarse], 120) + _RARE_STEP // 2 & -_RARE_STEP
    # A row needs an entry to exist, and a word on which all labels agree is still a known word.
    gains[np.arange(count), gains.argmax(axis=1)] += gains.max(axis=1) == 0
    owners, columns = np.nonzero(gains)
    levels = np.clip(np.rint(floors / LEVEL_STEP), -127, 0).astype(np.int8)
    return (
        np.bincount(owners, minlength=count),
        levels,
        worth,
        columns.astype(np.uint16),
        gains[owners, columns],
    )


def _posteriors(scores: Array, cells: tuple[Array, Array], priors: Array) -> Array:
    posteriors: Array = softmax(scores + priors)[cells]
    return posteriors


def _keep_best(scores: Array, crowded: Array, limits: Array, priors: Array, floors: Array) -> Array:
    """Sink all but the likeliest labels of these words, and give the floors that stand for them."""
    block = scores[crowded]
    ranked = block + priors / 2
    cut = np.sort(ranked, axis=1)[np.arange(len(crowded)), -limits - 1]
    dropped = ranked <= cut[:, None]
    scores[crowded] = np.where(dropped, -np.inf, block)
    # The dropped labels are spread below the cut, so the floor sits a little under it.
    raised: Array = np.maximum(floors, cut - 2)
    return raised
