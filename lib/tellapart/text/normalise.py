"""Texts to one array of folded characters: plain forms, lower case, accents composed."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tellapart.arrays import Array, distinct, run_heads, run_indices, run_lengths, run_starts
from tellapart.text.alphabet import (
    CAPITAL,
    CODE_MASK,
    COMBINES,
    FIRST_WORD_KIND,
    KIND_SHIFT,
    LETTER,
    RESIZES,
    Alphabet,
    fold,
)
from tellapart.text.joined import JoinedTexts, code_points


@dataclass
class Characters:
    """Texts laid end to end, with a break before and after each."""

    entries: Array  # uint32, as the alphabet gives them
    breaks: Array  # the index of the break before each text, and of the last
    # Where each character stood before normalising, if that was asked for.
    origins: Array | None

    def remove(self, places: Array) -> None:
        """Take out the characters at these ascending places."""
        kept = np.ones(len(self.entries), bool)
        kept[places] = False
        self.entries = self.entries[kept]
        self.breaks = self.breaks - np.searchsorted(places, self.breaks)
        if self.origins is not None:
            self.origins = self.origins[kept]

    def insert(self, places: Array, entries: Array) -> None:
        """Put these characters before those at the ascending places."""
        self.entries = np.insert(self.entries, places, entries)
        self.breaks = self.breaks + np.searchsorted(places, self.breaks, "right")
        if self.origins is not None:
            self.origins = np.insert(self.origins, places, self.origins[places])


def lay_out(texts: JoinedTexts, alphabet: Alphabet, with_origins: bool) -> Characters:
    entries = alphabet.look_up(texts.points)
    return Characters(entries, texts.breaks, np.arange(len(entries)) if with_origins else None)


def normalise(characters: Characters, alphabet: Alphabet) -> None:
    """Apply what a look-up of single characters cannot. Most batches need little of it."""
    special = np.flatnonzero(characters.entries & (RESIZES | COMBINES) != 0)
    resizing = special[characters.entries[special] & RESIZES != 0]
    if len(resizing):
        _resize(characters, resizing, alphabet)
        special = np.flatnonzero(characters.entries & COMBINES != 0)
    # A letter takes at most three marks to compose, as Greek ᾅ does.
    for _ in range(3):
        if not len(special) or not _compose(characters, special, alphabet):
            break
        special = np.flatnonzero(characters.entries & COMBINES != 0)


def _resize(characters: Characters, places: Array, alphabet: Alphabet) -> None:
    old = characters.entries[places]
    points, _, ranks = distinct(old & CODE_MASK)
    foldings = [fold(chr(point)) for point in points.tolist()]
    sizes = np.array([len(folding) for folding in foldings])
    pool = alphabet.look_up(code_points("".join(foldings) + "\n"))
    starts, sizes = run_starts(sizes)[ranks], sizes[ranks]
    # The last character of a folding takes the old one's place, and the others go before it.
    characters.entries[places] = pool[starts + sizes - 1]
    extra = np.maximum(sizes - 1, 0)
    if extra.any():
        added = pool[run_indices(starts, extra)] | np.repeat(old & CAPITAL, extra)
        characters.insert(np.repeat(places, extra), added)
    if not sizes.all():
        characters.remove((places + np.cumsum(extra))[sizes == 0])


def _compose(characters: Characters, marks: Array, alphabet: Alphabet) -> bool:
    entries = characters.entries
    before = entries[marks - 1]
    pairs = (before & CODE_MASK).astype(np.int64) << 21 | entries[marks] & CODE_MASK
    pairs, _, ranks = distinct(pairs)
    composed = np.array([_composed(pair) for pair in pairs.tolist()], np.int32)[ranks]
    # A mark with no letter before it is noise, as on an emoji or after a dropped letter.
    stray = before >> KIND_SHIFT < FIRST_WORD_KIND
    joins = (composed > 0) & ~stray
    if not joins.any() and not stray.any():
        return False
    entries[marks[joins] - 1] = alphabet.look_up(composed[joins]) | before[joins] & CAPITAL
    characters.remove(marks[joins | stray])
    return True


@lru_cache(1 << 14)
def _composed(pair: int) -> int:
    """The one character for a letter and a mark, or 0."""
    letter, mark = chr(pair >> 21), chr(pair & CODE_MASK)
    overlay = "\u0332" <= mark <= "\u0338"  # underlined and struck-through styles
    if overlay or letter + mark == "i\u0307":
        return ord(letter)
    joined = unicodedata.normalize("NFC", letter + mark)
    return ord(joined) if len(joined) == 1 and len(fold(joined)) == 1 else 0


def shorten_stretches(characters: Characters) -> None:
    """Read three or more of the same letter in a row as one: soooo is so, and zzz is nothing."""
    plain = characters.entries & ~np.uint32(CAPITAL)
    doubled = plain[1:] == plain[:-1]
    thirds = np.flatnonzero(doubled[1:] & doubled[:-1]) + 2
    thirds = thirds[plain[thirds] >> KIND_SHIFT == LETTER]
    if len(thirds):
        repeats = distinct(np.concatenate([thirds - 1, thirds]))[0]
        heads = run_heads(repeats - np.arange(len(repeats)))
        firsts, lasts = repeats[heads] - 1, repeats[heads + run_lengths(heads, len(repeats)) - 1]
        alone = np.maximum(plain[firsts - 1], plain[lasts + 1]) >> KIND_SHIFT < FIRST_WORD_KIND
        characters.remove(np.sort(np.append(repeats, firsts[alone])))
