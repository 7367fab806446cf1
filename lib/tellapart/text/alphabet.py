"""What each code point is to the tokeniser. The table fills in as characters are met."""

import unicodedata
from functools import cache

import numpy as np

from tellapart.arrays import Array

# A character continues a word if its kind is that of the one before it, or one more.
GAP = 2
DOT = 4  # may be inside a host, file name or address, if a letter follows
SIGN = 6  # may be part of markup or an address
NUMERAL = 8  # a digit, where digits are no words
FIRST_WORD_KIND = DIGIT = 10
LETTER = 12
HANGUL = 14  # so that a Korean particle does not join the Latin name before it
UNSPACED = 16  # a letter of a script written without spaces, such as Thai
CLOSING = 17  # its vowel and tone marks, which end the syllable that stands in for a word
SOLO = 20  # Han, kana and symbols: each is a word

# An entry is the folded code point, then these flags, then the kind in the top byte.
CODE_MASK = (1 << 21) - 1
CAPITAL = 1 << 21
COMBINES = 1 << 22  # may form one character with the one before it
RESIZES = 1 << 23  # folds to no character, or to several
KIND_SHIFT = 24

_UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR")
_SOLO_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "YI ")
_APOSTROPHES = "ʹʻʼʽˈ"  # letters to Unicode, but typed as ' just as often
_SIGNS = "<&@/\\`_={\x1b"
# Turkish İ has no one-letter lower case, and Romanian is typed with commas or cedillas.
_SPELLINGS = str.maketrans("İşţ", "ișț")
_STYLED = ("LATIN LETTER SMALL CAPITAL ", "NEGATIVE SQUARED LATIN", "NEGATIVE CIRCLED LATIN")
# The marks and jamo that can be the second half of a composed character.
_COMBINING = (
    frozenset(
        [*range(0x300, 0x370), *range(0x1161, 0x1176), *range(0x11A8, 0x11C3), 0x3099, 0x309A]
    )
    | {0x9BE, 0x9D7, 0xB3E, 0xB56, 0xB57, 0xBBE, 0xBD7, 0xC56, 0xCC2, 0xCD5, 0xCD6, 0xD3E, 0xD57}
    | {0x93C, 0x653, 0x654, 0x655, 0xDCA, 0xDCF, 0xDDF, 0x102E}
)


def _is_ignored(char: str) -> bool:
    """Invisible characters, and the marks that Arabic and Hebrew mostly leave off."""
    category = unicodedata.category(char)
    optional_mark = (
        category == "Mn" and "\u0591" <= char <= "\u06ed" and ord(char) not in _COMBINING
    )
    selector = "\ufe00" <= char <= "\ufe0f" or char in "\u034f\u0640\u3164\u20e3"
    return category == "Cf" or optional_mark or selector


@cache
def fold(char: str) -> str:
    """The plain lower-case characters that this one stands for."""
    if char in "\u0e33\u0eb3":  # compatibility forms would split this Thai and Lao vowel in two
        return char
    plain = unicodedata.normalize("NFKC", char)
    if unicodedata.category(char)[0] in "SP" and len(plain) > 1:  # ™ and ㎏ are not words
        return char
    name = unicodedata.name(char, "")
    if name.startswith(_STYLED) and name[-2] == " ":
        plain = name[-1]
    lower = unicodedata.normalize("NFC", plain.translate(_SPELLINGS).casefold())
    return "".join(one for one in lower.translate(_SPELLINGS) if not _is_ignored(one))


@cache
def script(char: str) -> str:
    return unicodedata.name(char, "").split(" ")[0].split("-")[0]


def _kind(char: str, symbols: bool) -> int:
    category, name = unicodedata.category(char), unicodedata.name(char, "")
    if category[0] in "LM" and char not in _APOSTROPHES:
        if name.startswith(_UNSPACED_SCRIPTS):
            return CLOSING if category[0] == "M" or char in "ะาำະາຳ" else UNSPACED
        if name.startswith(_SOLO_SCRIPTS):
            return SOLO
        return HANGUL if name.startswith("HANGUL") else LETTER
    if category == "Nd":
        return DIGIT if symbols else NUMERAL
    if symbols:
        return GAP if category[0] == "Z" or category == "Cc" else SOLO
    return DOT if char in ".:" else SIGN if char in _SIGNS else GAP


class Alphabet:
    """Looks characters up. With `symbols`, numbers and punctuation are words too."""

    def __init__(self, symbols: bool) -> None:
        self._symbols = symbols
        self._table = np.zeros(0x110000, np.uint32)

    def look_up(self, points: Array) -> Array:
        entries: Array = self._table.take(points, mode="wrap")
        if len(entries) and not entries.min():
            new = list(set(points[entries == 0].tolist()))
            self._table[new] = [self._entry(chr(point)) for point in new]
            entries = self._table.take(points)
        return entries

    def _entry(self, char: str) -> int:
        folded = fold(char)
        capital = CAPITAL * char.isupper()
        if len(folded) != 1:
            return LETTER << KIND_SHIFT | RESIZES | capital | ord(char)
        combines = COMBINES * (ord(folded) in _COMBINING)
        return _kind(folded, self._symbols) << KIND_SHIFT | combines | capital | ord(folded)


@cache
def alphabet(symbols: bool) -> Alphabet:
    return Alphabet(symbols)
