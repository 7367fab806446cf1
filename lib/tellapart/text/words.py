"""The tokeniser: texts to words and their hashes, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellapart.arrays import Array, run_heads, run_indices
from tellapart.text import alphabet as chars
from tellapart.text.hashing import hash_runs
from tellapart.text.joined import JoinedTexts, code_points
from tellapart.text.markup import blank_markup, sign_places
from tellapart.text.normalise import Characters, lay_out, normalise, shorten_stretches


@dataclass
class Words:
    """The words of a batch of texts, in order."""

    characters: Characters
    letters: Array  # uint32, the folded code point of each character
    starts: Array  # word i is letters[starts[i]:ends[i]]
    ends: Array
    hashes: Array  # uint64
    bounds: Array  # text t holds the words from bounds[t] up to bounds[t + 1]

    @classmethod
    def between(cls, characters: Characters, starts: Array, ends: Array) -> "Words":
        letters = characters.entries & chars.CODE_MASK
        bounds = np.searchsorted(starts, characters.breaks)
        return cls(characters, letters, starts, ends, hash_runs(letters, starts, ends), bounds)

    @cached_property
    def counts(self) -> Array:
        return np.diff(self.bounds)

    @cached_property
    def owners(self) -> Array:
        """The text that each word is in."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def initials(self) -> Array:
        """The alphabet's entry for each word's first character."""
        return self.characters.entries.take(self.starts, mode="wrap")

    def places(self) -> tuple[Array, Array]:
        """Where each word starts and ends in its text as given, in code points."""
        origins = self.characters.origins
        assert origins is not None, "tokenise with with_origins=True"
        base = origins[self.characters.breaks[self.owners]] + 1
        ends = np.maximum(origins[self.ends], origins[self.ends - 1] + 1)
        return origins[self.starts] - base, ends - base


@dataclass(frozen=True)
class Tokeniser:
    # Numbers and punctuation marks are words too.
    symbols: bool = False
    # Markup, addresses and identifiers are passed over, and stretched letters shortened.
    clean: bool = False

    def split(self, texts: Sequence[str], with_origins: bool = False) -> Words:
        characters, _ = self._lay_out(texts, with_origins)
        normalise(characters, chars.alphabet(self.symbols))
        if self.clean:
            shorten_stretches(characters)
        kinds = _kinds(characters.entries)
        starts, ends = _find_words(kinds)
        if self.clean:
            starts, ends = _without_codes(starts, ends, kinds, characters.entries)
        return Words.between(characters, starts, ends)

    def skim(self, texts: Sequence[str]) -> Words:
        """Like `split` in half the time. A word that needs more than its case folded, or that holds
        a digit, is left as it is, so that it matches no word that `split` gave."""
        characters, kinds = self._lay_out(texts, False)
        if self.clean:
            kinds += (kinds == chars.NUMERAL) * np.uint8(chars.LETTER - chars.NUMERAL)
        return Words.between(characters, *_find_words(kinds))

    def _lay_out(self, texts: Sequence[str], with_origins: bool) -> tuple[Characters, Array]:
        alphabet = chars.alphabet(self.symbols)
        texts = JoinedTexts.of(texts)
        characters = lay_out(texts, alphabet, with_origins)
        kinds = _kinds(characters.entries)
        if self.clean and len(suspects := _suspects(texts, kinds)):
            blanked = "".join(map(blank_markup, texts.take(suspects)))
            starts = characters.breaks[suspects] + 1
            places = run_indices(starts, characters.breaks[1:][suspects] - starts)
            entries = characters.entries[places] = alphabet.look_up(code_points(blanked))
            kinds[places] = _kinds(entries)
        return characters, kinds


def _kinds(entries: Array) -> Array:
    kinds: Array = (entries >> chars.KIND_SHIFT).astype(np.uint8)
    return kinds


def _suspects(texts: JoinedTexts, kinds: Array) -> Array:
    """The texts with a sign of markup. Each search is slower than the last, and sees fewer."""
    signs = (kinds[:-1] == chars.DOT) & (kinds[1:] == chars.LETTER)
    signs |= kinds[:-1] == chars.SIGN
    owners = np.searchsorted(texts.breaks, np.flatnonzero(signs)) - 1
    owners = owners[run_heads(owners)]
    places = sign_places(" ".join(texts.take(owners)))
    found = np.searchsorted(np.cumsum(texts.lengths[owners] + 1), places, "right")
    return np.asarray(owners[found[run_heads(found)]])


def _find_words(kinds: Array) -> tuple[Array, Array]:
    inside = kinds >= chars.FIRST_WORD_KIND
    cut = kinds[1:] - kinds[:-1] > 1
    cut |= kinds[1:] == chars.SOLO
    return np.flatnonzero(cut & inside[1:]) + 1, np.flatnonzero(cut & inside[:-1]) + 1


def _without_codes(starts: Array, ends: Array, kinds: Array, entries: Array) -> tuple[Array, Array]:
    """Drop the ASCII letters that touch a digit: they are units, codes or hashes."""
    digit = kinds == chars.NUMERAL
    touching = np.flatnonzero(digit.take(starts - 1) | digit.take(ends))
    touching = touching[entries[starts[touching]] & chars.CODE_MASK < 128]
    if not len(touching):
        return starts, ends
    return np.delete(starts, touching), np.delete(ends, touching)
