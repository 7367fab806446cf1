"""The tokens of texts and of token lists: which rows hold which, counted sparsely."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tellapart.arrays import Array, distinct, find, run_heads, run_indices, run_starts
from tellapart.features.column import RawColumn
from tellapart.features.feature import spell_category
from tellapart.text.hashing import mix, power
from tellapart.text.pieces import cut_into_blocks
from tellapart.text.spelling import Spellings, as_string
from tellapart.text.words import Tokeniser, Words

TEXT_KINDS = ("word", "pair", "letters")
TOKEN_KINDS = (*TEXT_KINDS, "token")
_TOKENISER = Tokeniser(symbols=True)
_GRAM_LENGTHS = range(2, 5)
# Past either of these, words say enough, and letter n-grams would take most of the memory.
_MOST_LETTERS_A_TEXT, _MOST_LETTERS = 400, 8_000_000
_MOST_TOKENS = 100_000


class Token(NamedTuple):
    """A pair is two words, or "" and the first word. In letters, a space is a word's edge."""

    feature: str | None  # None for the record's text
    kind: str
    string: str


@dataclass
class Entries:
    """Each (row, token) that is present, ordered by token and then by row."""

    rows: Array
    tokens: Array

    @classmethod
    def of_pairs(cls, rows: Array, tokens: Array, row_count: int) -> "Entries":
        keys = np.sort(tokens * row_count + rows)
        tokens, rows = np.divmod(keys[run_heads(keys)], max(row_count, 1))
        return cls(rows, tokens)

    @classmethod
    def join(cls, parts: Sequence["Entries"]) -> "Entries":
        empty = [np.zeros(0, np.intp)]
        rows = np.concatenate(empty + [part.rows for part in parts])
        return cls(rows, np.concatenate(empty + [part.tokens for part in parts]))

    def take(self, rows: Array, row_count: int) -> "Entries":
        """The entries of these ascending rows, numbered anew."""
        places = np.full(row_count, -1)
        places[rows] = np.arange(len(rows))
        new_rows = places.take(self.rows)
        kept = np.flatnonzero(new_rows >= 0)
        return Entries(new_rows.take(kept), self.tokens.take(kept))


def token_hashes(tokens: Sequence[Token]) -> Array:
    """The hashes of tokens of a text."""
    kinds, strings = (
        np.array([token.kind for token in tokens], str),
        [token.string for token in tokens],
    )
    hashes = Spellings.of_strings(strings).hashes()
    pairs = np.flatnonzero(kinds == "pair")
    halves = [strings[place].partition(" ") for place in pairs.tolist()]
    first, second = (
        Spellings.of_strings([half[side] for half in halves]).hashes() for side in (0, 2)
    )
    hashes[pairs] = _pair_hashes(first, second)
    return np.where(kinds == "letters", ~hashes, hashes)


def _pair_hashes(first: Array, second: Array) -> Array:
    return mix(first * power(3) + second + np.uint64(1))


def _previous(words: Words) -> Array:
    """The word before each, or -1 at the start of a text."""
    previous = np.arange(len(words.hashes)) - 1
    previous[words.bounds[:-1][words.counts > 0]] = -1
    return previous


def _grams(spellings: Spellings) -> tuple[Array, Array, Array]:
    """The hash, the last letter's place and the length of each n-gram, word by word."""
    sums = np.stack(list(spellings.gram_sums(_GRAM_LENGTHS[-1]))[_GRAM_LENGTHS[0] - 1 :], axis=1)
    ends, lengths = np.nonzero(spellings.offsets()[:, None] >= np.array(_GRAM_LENGTHS) - 1)
    return ~mix(sums[ends, lengths]), ends, lengths + _GRAM_LENGTHS[0]


def _text_hashes(texts: Sequence[str], letters: bool) -> Iterator[tuple[Array, Array, Array]]:
    """Hashes of tokens, and for each use of one its place among them and its row."""
    for block in cut_into_blocks(texts):
        words = _TOKENISER.split(block.texts)
        rows = block.owners[words.owners]
        pairs = _pair_hashes(np.append(words.hashes, np.uint64(0))[_previous(words)], words.hashes)
        yield pairs, np.arange(len(rows)), rows
        hashes, first, ranks = distinct(words.hashes)
        yield hashes, ranks, rows
        if letters:
            spellings = Spellings.of_words(words, first)
            grams, ends, _ = _grams(spellings)
            counts = np.diff(
                np.searchsorted(ends, np.append(spellings.heads, len(spellings.letters)))
            )
            yield (
                grams,
                run_indices(run_starts(counts)[ranks], counts[ranks]),
                np.repeat(rows, counts[ranks]),
            )


def find_in_texts(texts: Sequence[str], tokens: Sequence[Token], hashes: Array) -> Entries:
    order = np.argsort(hashes)
    letters = any(token.kind == "letters" for token in tokens)
    parts = []
    for found, uses, rows in _text_hashes(texts, letters):
        places = np.append(order, -1)[find(hashes[order], found)][uses]
        parts.append(Entries.of_pairs(rows[places >= 0], places[places >= 0], len(texts)))
    joined = Entries.join(parts)
    return Entries.of_pairs(joined.rows, joined.tokens, len(texts))


def choose_text_tokens(texts: Sequence[str]) -> list[Token]:
    """The words, pairs and letter n-grams that recur, the commonest if there are too many."""
    letters = sum(map(len, texts)) <= min(_MOST_LETTERS, _MOST_LETTERS_A_TEXT * len(texts))
    hashes, counts = [], []
    for found, uses, _ in _text_hashes(texts, letters):
        own, _, ranks = distinct(found)
        hashes.append(own)
        counts.append(np.bincount(ranks[uses], minlength=len(own)))
    seen, _, ranks = distinct(np.concatenate(hashes))
    totals = np.bincount(ranks, np.concatenate(counts))
    common = np.argsort(-totals, kind="stable")[:_MOST_TOKENS]
    # In a handful of texts, hardly anything recurs.
    return _spell_tokens(
        texts, np.sort(seen[common[totals[common] >= min(2, len(texts) / 50)]]), letters
    )


def _spell_tokens(texts: Sequence[str], wanted: Array, letters: bool) -> list[Token]:
    tokens: list[Token] = []
    missing = np.append(np.ones(len(wanted), bool), False)

    def first_uses(hashes: Array) -> list[int]:
        places, first, _ = distinct(find(wanted, hashes))
        new = first[missing[places]]
        missing[places] = False
        return list(new.tolist())

    for block in cut_into_blocks(texts):
        words = _TOKENISER.split(block.texts)
        hashes, first, ranks = distinct(words.hashes)
        spellings = Spellings.of_words(words, first)
        strings, before = [*spellings.strings(), ""], np.append(ranks, -1)[_previous(words)]
        tokens += [Token(None, "word", strings[word]) for word in first_uses(hashes)]
        for use in first_uses(_pair_hashes(np.append(hashes, np.uint64(0))[before], words.hashes)):
            tokens.append(Token(None, "pair", f"{strings[before[use]]} {strings[ranks[use]]}"))
        if letters:
            grams, ends, lengths = _grams(spellings)
            text = as_string(spellings.letters)
            for use in first_uses(grams):
                tokens.append(
                    Token(None, "letters", text[ends[use] + 1 - lengths[use] : ends[use] + 1])
                )
    return sorted(set(tokens))


def _lists(column: RawColumn) -> list[tuple[str, ...]]:
    return [word if isinstance(word, tuple) else (spell_category(word),) for word in column.words]


def choose_list_tokens(name: str, column: RawColumn) -> list[Token]:
    counts = Counter(token for tokens in _lists(column) for token in tokens)
    common = sorted(counts, key=lambda token: (-counts[token], token))[:_MOST_TOKENS]
    return [Token(name, "token", token) for token in common]


def find_in_lists(column: RawColumn, tokens: Sequence[Token]) -> Entries:
    places = {token.string: place for place, token in enumerate(tokens)}
    found = [[places[token] for token in word if token in places] for word in _lists(column)]
    sizes = np.array([len(own) for own in found], np.intp)
    pool = np.array([place for own in found for place in own], np.intp)
    counts = column.per_row(sizes, 0)
    held = pool[run_indices(column.per_row(run_starts(sizes), 0), counts)]
    return Entries.of_pairs(np.repeat(np.arange(column.size), counts), held, column.size)
