"""Scoring words: the known ones by the lexicon, and the others by the chains."""

from dataclasses import dataclass, field

import numpy as np

from tellapart.arrays import Array, distinct
from tellapart.markov.chains import Chains
from tellapart.markov.lexicon import GAIN_STEP, LEVEL_STEP, as_gains, word_caps
from tellapart.markov.recipe import Recipe
from tellapart.markov.table import ScoreTable
from tellapart.text.spelling import Spellings
from tellapart.text.words import Words

_WORDS_AT_ONCE = 2048


@dataclass(frozen=True)
class Column:
    """One chain. Several can share an answer, as the scripts of a language do."""

    name: str
    answer: str | None  # None for the chain of what is no language
    prior: float
    # What the label's own text looks like: its gain per word from the lexicon, in nats,
    # and the chain's cost per letter.
    coverage: float = 0.0
    entropy: float = 0.0
    # A column that was added later scores older lexicons' words as a share of its parent's gain.
    parent: int = 0
    inherits: float = 0.0


@dataclass
class Layer:
    """The chains of some columns, and a lexicon for those and all earlier columns."""

    chains: Chains
    lexicon: ScoreTable | None


@dataclass
class Unknown:
    """What the chains say of some words, each distinct word once."""

    gains: Array  # [distinct words, columns], in units of Scorer.step
    # For each word as given: its place in `gains`, its letters, and their cost in nats to the
    # chain that fits it best. A word of letters that no chain has seen has neither.
    places: Array
    letters: Array
    costs: Array


@dataclass
class Scorer:
    """`barred`, where a method takes it, lists the columns that are out of the running."""

    recipe: Recipe
    columns: list[Column]
    layers: list[Layer]
    priors: Array = field(init=False)
    coverages: Array = field(init=False)
    entropies: Array = field(init=False)
    shares_answer: Array = field(init=False)

    def __post_init__(self) -> None:
        numbers = [(column.prior, column.coverage, column.entropy) for column in self.columns]
        self.priors, self.coverages, self.entropies = np.array(numbers, np.float32).T.copy()
        answers = [column.answer for column in self.columns]
        self.shares_answer = np.array([answers.count(answer) > 1 for answer in answers])

    @property
    def step(self) -> float:
        """Nats per unit of a score."""
        return GAIN_STEP if self.recipe.lexicon else 1.0

    def look_up(self, hashes: Array) -> list[Array]:
        """Each word's row in each lexicon, where a later lexicon overrules an earlier one."""
        rows = [layer.lexicon.index.rows(hashes) for layer in self.layers if layer.lexicon]
        for place, later in enumerate(rows):
            for earlier in rows[:place]:
                earlier *= later == 0
        return rows

    def known_totals(
        self, rows: list[Array], owners: Array, count: int, skim: bool = False
    ) -> Array:
        """The sum of each owner's known words, as float32 [count, columns]."""
        totals = None
        for layer, found in zip(self.layers, rows):
            assert layer.lexicon is not None
            add = layer.lexicon.skim if skim else layer.lexicon.total
            older, totals = totals, add(found, owners, count)
            if older is not None:
                totals[:, : older.shape[1]] += older
                for place in range(older.shape[1], totals.shape[1]):
                    column = self.columns[place]
                    totals[:, place] += older[:, column.parent] * np.float32(column.inherits)
        return np.zeros((count, len(self.columns)), np.float32) if totals is None else totals

    def are_unknown(self, rows: list[Array], count: int, barred: Array | None) -> Array:
        """The words of which the lexicon says nothing, for the columns that are in the running."""
        if not rows:
            return np.ones(count, bool)
        unknown: Array = sum(rows[1:], rows[0]) == 0
        for start in range(0, count, _WORDS_AT_ONCE) if barred is not None else ():
            part = [layer[start : start + _WORDS_AT_ONCE] for layer in rows]
            gains = self.known_totals(part, np.arange(len(part[0])), len(part[0]))
            gains[:, barred] = 0
            unknown[start : start + _WORDS_AT_ONCE] = ~gains.any(axis=1)
        return unknown

    def read_unknown(self, words: Words, chosen: Array, barred: Array | None) -> Unknown:
        _, first, places = distinct(words.hashes[chosen])
        dtype = np.int8 if self.recipe.lexicon else np.float32
        gains = np.empty((len(first), len(self.columns)), dtype)
        letters, costs = np.zeros((2, len(first)), np.float32)
        for start in range(0, len(first), _WORDS_AT_ONCE):
            part = slice(start, start + _WORDS_AT_ONCE)
            spellings = Spellings.of_words(words, chosen[first[part]])
            scores = self.chain_scores(spellings)
            if barred is not None:
                scores[:, barred] = -1e6
            best = scores[np.arange(len(scores)), scores.argmax(axis=1)]
            readable = np.ones(len(spellings), bool)
            if self.recipe.max_surprise:
                initials = spellings.letters[spellings.heads + 1]
                readable = np.any([layer.chains.knows(initials) for layer in self.layers], axis=0)
            if self.recipe.lexicon:
                gains[part] = as_gains(scores, best - word_caps(spellings, self.recipe))
            else:
                gains[part] = scores - best[:, None]
            gains[part][~readable] = 0
            letters[part], costs[part] = (spellings.sizes - 1) * readable, -best * readable
        return Unknown(gains, places, letters[places], costs[places])

    def word_gains(
        self,
        words: Words,
        chosen: Array,
        barred: Array | None,
        skim: bool = False,
        spelt: Array | bool = True,
    ) -> Array:
        """The chosen words' scores, [words, columns]. Unknown ones count only where `spelt`."""
        rows = self.look_up(words.hashes[chosen])
        scores = self.known_totals(rows, np.arange(len(chosen)), len(chosen), skim)
        unknown = self.are_unknown(rows, len(chosen), barred) & spelt
        read = self.read_unknown(words, chosen[unknown], barred)
        scores[unknown] += read.gains[read.places]
        return scores

    def chain_scores(self, spellings: Spellings) -> Array:
        parts = [layer.chains.score(spellings) for layer in self.layers]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def log_probabilities(self, spellings: Spellings, hashes: Array) -> Array:
        """log P(word | column) in nats, as far as the lexicon's rounding and floors keep it."""
        scores = self.chain_scores(spellings) + np.float32(np.log(self.recipe.chain_share))
        rows = self.look_up(hashes)
        gains = self.known_totals(rows, np.arange(len(hashes)), len(hashes))
        for layer, found in zip(self.layers, rows):
            assert layer.lexicon is not None
            known = found > 0
            floors = layer.lexicon.levels[found[known], None] * LEVEL_STEP
            unlisted = np.minimum(floors, scores[known])
            scores[known] = np.where(gains[known] > 0, floors + gains[known] * GAIN_STEP, unlisted)
        return scores
