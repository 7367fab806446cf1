"""The tokeniser: texts to words and their hashes, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.arrays import Array, run_heads, run_indices
from tellapart.text import alphabet as chars
from tellapart.text.hashing import hash_runs
from tellapart.text.markup import blank_markup
from tellapart.text.normalise import Characters, code_points, lay_out, normalise, shorten_stretches


@dataclass
class Words:
    """The words of a batch of texts, in order."""

    characters: Characters
    letters: Array  # uint32, the folded code point of each character
    starts: Array  # word i is letters[starts[i]:ends[i]]
    ends: Array
    hashes: Array  # uint64
    bounds: Array  # text t holds the words from bounds[t] up to bounds[t + 1]

    @property
    def counts(self) -> Array:
        counts: Array = self.bounds[1:] - self.bounds[:-1]
        return counts

    def owners(self) -> Array:
        """The text that each word is in."""
        return np.repeat(np.arange(len(self.bounds) - 1), self.counts)

    def initials(self) -> Array:
        """The alphabet's entry for each word's first character."""
        return self.characters.entries.take(self.starts)

    def places(self) -> tuple[Array, Array]:
        """Where each word starts and ends in its text as given, in code points."""
        origins = self.characters.origins
        assert origins is not None, "tokenise with with_origins=True"
        base = origins[self.characters.breaks[self.owners()]] + 1
        ends = np.maximum(origins[self.ends], origins[self.ends - 1] + 1)
        return origins[self.starts] - base, ends - base


@dataclass(frozen=True)
class Tokeniser:
    # Numbers and punctuation marks are words too.
    symbols: bool = False
    # Markup, addresses and identifiers are passed over, and stretched letters shortened.
    clean: bool = False

    def split(self, texts: Sequence[str], with_origins: bool = False) -> Words:
        alphabet = chars.alphabet(self.symbols)
        characters = lay_out(texts, alphabet, with_origins)
        if self.clean:
            _blank_suspects(characters, texts, alphabet)
        normalise(characters, alphabet)
        if self.clean:
            shorten_stretches(characters)
        kinds = _kinds(characters.entries)
        letters = characters.entries & chars.CODE_MASK
        starts, ends = _find_words(kinds)
        if self.clean:
            starts, ends = _without_codes(starts, ends, kinds, letters)
        bounds = np.searchsorted(starts, characters.breaks)
        return Words(characters, letters, starts, ends, hash_runs(letters, starts, ends), bounds)


def _kinds(entries: Array) -> Array:
    kinds: Array = (entries >> chars.KIND_SHIFT).astype(np.uint8)
    return kinds


def _find_words(kinds: Array) -> tuple[Array, Array]:
    inside = kinds >= chars.FIRST_WORD_KIND
    cut = kinds[1:] - kinds[:-1] > 1
    cut |= kinds[1:] == chars.SOLO
    return np.flatnonzero(cut & inside[1:]) + 1, np.flatnonzero(cut & inside[:-1]) + 1


def _without_codes(starts: Array, ends: Array, kinds: Array, letters: Array) -> tuple[Array, Array]:
    """Drop the ASCII letters that touch a digit: they are units, codes or hashes."""
    digit = kinds == chars.NUMERAL
    touching = np.flatnonzero(digit.take(starts - 1) | digit.take(ends))
    touching = touching[letters[starts[touching]] < 128]
    if not len(touching):
        return starts, ends
    return np.delete(starts, touching), np.delete(ends, touching)


def _blank_suspects(characters: Characters, texts: Sequence[str], alphabet: chars.Alphabet) -> None:
    """Run the slow search for markup on only the texts with a sign of it."""
    kinds = _kinds(characters.entries)
    suspect = (kinds[:-1] == chars.DOT) & (kinds[1:] == chars.LETTER)
    suspect |= kinds[:-1] == chars.SIGN
    owners = np.searchsorted(characters.breaks, np.flatnonzero(suspect)) - 1
    owners = owners[run_heads(owners)]
    if len(owners):
        blanked = "".join([blank_markup(texts[owner]) for owner in owners.tolist()])
        starts = characters.breaks[owners] + 1
        places = run_indices(starts, characters.breaks[owners + 1] - starts)
        characters.entries[places] = alphabet.look_up(code_points(blanked))
