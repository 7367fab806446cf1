"""Scoring texts: known words by the lexicon, and the rest by the chains where that can matter."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tellapart.arrays import Array, distinct
from tellapart.markov.chains import Chains
from tellapart.markov.lexicon import GAIN_STEP, LEVEL_STEP, as_gains, word_caps
from tellapart.markov.recipe import Recipe
from tellapart.markov.table import ScoreTable, add_rows
from tellapart.text.alphabet import CAPITAL
from tellapart.text.pieces import cut_into_blocks
from tellapart.text.spelling import Spellings
from tellapart.text.words import Words

_WORDS_AT_ONCE = 1024
# Below this share of the known words that its best label usually has, a text is read in full.
_LEAST_COVERAGE = 0.6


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
class Evidence:
    """What some texts say. Each array has a row per text, and pieces of a text add up."""

    scores: Array  # float32 [texts, columns], in units of Scorer.step
    words: Array  # how many words count, with names at their weight
    # The rest is 0 for a text that its known words settled.
    closely_read: Array  # like `words`
    known: Array  # the best column's gain from the lexicon, in nats
    letters: Array  # in unknown words
    cost: Array  # of those letters to the chain that fits each word best, in nats
    strange: Array  # words of letters that no chain has seen

    @classmethod
    def empty(cls, count: int, width: int) -> "Evidence":
        return cls(np.zeros((count, width), np.float32), *np.zeros((6, count), np.float32))


@dataclass
class Scorer:
    recipe: Recipe
    columns: list[Column]
    layers: list[Layer]
    priors: Array = field(init=False)
    coverages: Array = field(init=False)

    def __post_init__(self) -> None:
        self.priors = np.array([column.prior for column in self.columns], np.float32)
        self.coverages = np.array([column.coverage for column in self.columns], np.float32)

    @property
    def step(self) -> float:
        """Nats per unit of a score."""
        return GAIN_STEP if self.recipe.lexicon else 1.0

    def read(self, texts: Sequence[str], barred: Array | None = None) -> Evidence:
        """The evidence in each text. `barred` lists the columns that are out of the running."""
        whole = None
        for block in cut_into_blocks(texts):
            part = self.read_words(self.recipe.tokeniser.split(block.texts), barred)
            if block.texts is texts:
                return part
            whole = whole or Evidence.empty(len(texts), len(self.columns))
            owners, count = block.owners - block.owners[0], block.owners[-1] - block.owners[0] + 1
            for name, values in vars(part).items():
                rows = values.reshape(len(owners), -1)
                if count < len(owners):
                    rows = add_rows(rows, np.arange(len(owners)), owners, count)
                getattr(whole, name).reshape(len(texts), -1)[block.owners[0] :][:count] += rows
        return whole or Evidence.empty(0, len(self.columns))

    def read_words(self, words: Words, barred: Array | None) -> Evidence:
        count, owners = len(words.bounds) - 1, words.owners()
        names, rows = self.names(words, owners), self.look_up(words.hashes)
        plain_rows = rows if names is None else [layer * ~names for layer in rows]
        scores = self.known_totals(plain_rows, owners, count)
        weight = words.counts.astype(np.float32)
        plain = weight if names is None else weight - np.bincount(owners[names], minlength=count)
        weight += (weight - plain) * (self.recipe.name_weight - 1)
        evidence = Evidence(scores, weight, *np.zeros((5, count), np.float32))
        open_texts = np.ones(count, bool)
        if self.recipe.lexicon:
            unread = np.bincount(owners[sum(plain_rows[1:], plain_rows[0]) == 0], minlength=count)
            best, top, lead = _leaders(scores, barred)
            open_texts = (
                lead * GAIN_STEP < self.recipe.margin + self.recipe.margin_per_word * unread
            )
            open_texts |= top * GAIN_STEP < _LEAST_COVERAGE * self.coverages[best] * plain
        texts = np.flatnonzero(open_texts)
        if len(texts):
            chosen = np.flatnonzero(open_texts[owners])
            places = (np.cumsum(open_texts) - 1)[owners[chosen]]
            self._read_closely(evidence, texts, words, chosen, places, rows, names, barred)
        return evidence

    def _read_closely(
        self,
        evidence: Evidence,
        texts: Array,
        words: Words,
        chosen: Array,
        owners: Array,
        rows: list[Array],
        names: Array | None,
        barred: Array | None,
    ) -> None:
        """Add the names and the unknown words of these texts, whose words are `chosen`."""
        count, rows = len(texts), [layer[chosen] for layer in rows]
        is_name = np.zeros(len(chosen), bool) if names is None else names[chosen]
        weight = np.float32(self.recipe.name_weight)
        known = evidence.scores[texts]
        if is_name.any():
            known += weight * self.known_totals([layer * is_name for layer in rows], owners, count)
        unknown = np.flatnonzero(self._unknown(rows, len(chosen), barred))
        owners, is_name = owners[unknown], is_name[unknown]
        gains, ranks, letters, costs = self._chain_gains(words, chosen[unknown], barred)
        scores = known + add_rows(gains, ranks[~is_name], owners[~is_name], count)
        if is_name.any():
            scores += weight * add_rows(gains, ranks[is_name], owners[is_name], count)
        evidence.scores[texts] = scores
        evidence.closely_read[texts] = evidence.words[texts]
        if self.recipe.trust or self.recipe.max_surprise:
            evidence.known[texts] = known[np.arange(count), _leaders(scores, barred)[0]] * self.step
            shares = np.where(is_name, weight, 1)
            evidence.letters[texts] = np.bincount(owners, letters[ranks] * shares, count)
            evidence.cost[texts] = np.bincount(owners, costs[ranks] * shares, count)
            evidence.strange[texts] = np.bincount(owners, (letters[ranks] == 0) * shares, count)

    def word_gains(
        self, words: Words, chosen: Array, barred: Array | None, closely: Array | bool = True
    ) -> Array:
        """Each chosen word's scores [words, columns], using the chains only where `closely`."""
        rows = self.look_up(words.hashes[chosen])
        scores = self.known_totals(rows, np.arange(len(chosen)), len(chosen))
        unknown = self._unknown(rows, len(chosen), barred) & closely
        gains, ranks, _, _ = self._chain_gains(words, chosen[unknown], barred)
        scores[unknown] += gains[ranks]
        return scores

    def names(self, words: Words, owners: Array) -> Array | None:
        """The capitalised words, other than the first, of texts that also have lower-case ones."""
        if self.recipe.name_weight == 1:
            return None
        names: Array = words.initials() & CAPITAL != 0
        capitals = np.bincount(owners[names], minlength=len(words.bounds) - 1)
        names &= (capitals * 6 <= words.counts * 5).take(owners)
        firsts = words.bounds[:-1]
        names[firsts[firsts < len(names)]] = False
        return names

    def look_up(self, hashes: Array) -> list[Array]:
        """Each word's row in each lexicon, where a later lexicon overrules an earlier one."""
        rows = [layer.lexicon.index.rows(hashes) for layer in self.layers if layer.lexicon]
        for place, later in enumerate(rows):
            for earlier in rows[:place]:
                earlier *= later == 0
        return rows

    def known_totals(self, rows: list[Array], owners: Array, count: int) -> Array:
        totals = None
        for layer, found in zip(self.layers, rows):
            assert layer.lexicon is not None
            older, totals = totals, layer.lexicon.total(found, owners, count)
            if older is not None:
                totals[:, : older.shape[1]] += older
                for place in range(older.shape[1], totals.shape[1]):
                    column = self.columns[place]
                    totals[:, place] += older[:, column.parent] * np.float32(column.inherits)
        return np.zeros((count, len(self.columns)), np.float32) if totals is None else totals

    def _unknown(self, rows: list[Array], count: int, barred: Array | None) -> Array:
        """The words of which the lexicon says nothing, for the columns that are in the running."""
        if not rows:
            return np.ones(count, bool)
        unknown: Array = sum(rows[1:], rows[0]) == 0
        if barred is not None:
            for start in range(0, count, _WORDS_AT_ONCE):
                part = [layer[start : start + _WORDS_AT_ONCE] for layer in rows]
                gains = self.known_totals(part, np.arange(len(part[0])), len(part[0]))
                gains[:, barred] = 0
                unknown[start : start + _WORDS_AT_ONCE] = ~gains.any(axis=1)
        return unknown

    def _chain_gains(self, words: Words, chosen: Array, barred: Array | None) -> tuple[Array, ...]:
        """Scores for the distinct words, each chosen word's place among them, and their letters
        and cost. A word of strange letters has none of either."""
        _, first, ranks = distinct(words.hashes[chosen])
        gains = np.empty(
            (len(first), len(self.columns)), np.int8 if self.recipe.lexicon else np.float32
        )
        letters, costs = np.zeros((2, len(first)), np.float32)
        for start in range(0, len(first), _WORDS_AT_ONCE):
            part = slice(start, start + _WORDS_AT_ONCE)
            spellings = Spellings.of_words(words, chosen[first[part]])
            scores = self.chain_scores(spellings)
            if barred is not None:
                scores[:, barred] = -1e6
            best = scores.max(axis=1)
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
        return gains, ranks, letters, costs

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
            listed = gains[known] > 0
            scores[known] = np.where(
                listed, floors + gains[known] * GAIN_STEP, np.minimum(floors, scores[known])
            )
        return scores


def _leaders(scores: Array, barred: Array | None) -> tuple[Array, Array, Array]:
    """Each row's best column, its score, and its lead over the next."""
    if barred is not None:
        scores = scores.copy()
        scores[:, barred] = -np.inf
    flat, firsts = scores.reshape(-1), np.arange(len(scores)) * scores.shape[1]
    best = scores.argmax(axis=1)
    top = flat.take(firsts + best)
    flat[firsts + best] = -np.inf
    lead = top - flat.take(firsts + scores.argmax(axis=1))
    flat[firsts + best] = top
    return best, top, lead
