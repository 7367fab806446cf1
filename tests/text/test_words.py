import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellapart.text.hashing import BASE
from tellapart.text.pieces import PIECE_LETTERS, cut_into_blocks
from tellapart.text.spelling import Spellings
from tellapart.text.words import Tokeniser


def split(texts, **options):
    words = Tokeniser(**options).split(texts)
    strings = Spellings.of_words(words, np.arange(len(words.hashes))).strings()
    return [strings[start:end] for start, end in zip(words.bounds, words.bounds[1:])]


def plain_split(text):
    folded = unicodedata.normalize(
        "NFKC", text.replace("\u200b", "").replace("\xad", "")
    ).casefold()
    return re.findall(r"[中文]|[^\W\d中文]+", folded)


def plain_hash(word):
    total = sum(ord(letter) * BASE**place for place, letter in enumerate(word)) % 2**64
    return (total ^ total >> 32) * 0xD6E8FEB86659FD93 % 2**64


PIECES = [*"abZß ,\n\x7f1Жﬁ中文ｑ𝐀\u200b\xad😀", "e\u0301", "O\u0323\u0302", "é"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), max_size=6)


@given(TEXTS)
def test_words_and_hashes_match_a_plain_loop(texts):
    expected = list(map(plain_split, texts))
    assert split(texts) == expected
    assert Tokeniser().split(texts).hashes.tolist() == [
        plain_hash(word) for words in expected for word in words
    ]


@given(TEXTS)
def test_places_point_at_the_words_as_written(texts):
    words = Tokeniser().split(texts, with_origins=True)
    written = [texts[owner][start:end] for owner, start, end in zip(words.owners, *words.places())]
    assert list(map(plain_split, written)) == [
        [word] for text in texts for word in plain_split(text)
    ]


@given(st.lists(st.text(max_size=30), max_size=5), st.booleans(), st.booleans())
def test_a_text_does_not_depend_on_its_neighbours(texts, symbols, clean):
    options = {"symbols": symbols, "clean": clean}
    assert split(texts, **options) == [split([text], **options)[0] for text in texts]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("see https://example.com/a-b?c=d now", "see now"),
        ("mail a.b@example.org, @someone", "mail"),
        ('<p class="big">caf&eacute; au lait</p><script>var x</script>', "café au lait"),
        ("run `make all` or [read](docs/x.md)", "run or read"),
        ("sooooo good zzz", "so good"),
        ("3fa9c0 and 10km", "and"),
        ("either/or, end.Start", "either or end start"),
        ("a < b", "a b"),
    ],
)
def test_cleaning(text, words):
    assert split([text], clean=True) == [words.split()]


def test_without_cleaning_nothing_is_stripped():
    assert split(["Win £50 at x.com!"], symbols=True) == [
        ["win", "£", "50", "at", "x", ".", "com", "!"]
    ]


def test_a_long_text_is_cut_between_words_and_loses_none():
    text = "some words " * PIECE_LETTERS
    pieces = [piece for block in cut_into_blocks(["a", text]) for piece in block.texts]
    assert "".join(pieces) == "a" + text
    assert all(
        len(piece) <= PIECE_LETTERS and set(piece.split()) <= {"a", "some", "words"}
        for piece in pieces
    )
