import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import read
from tellapart import TellapartError
from tellapart.features.tokens import choose_text_tokens, find_in_texts, token_hashes


def plain_tokens(text):
    words = re.findall(r"\w+|!", text)
    found = {("word", word) for word in words} | {
        ("pair", f"{a} {b}") for a, b in zip(["", *words], words)
    }
    padded = [f" {word} " for word in words]
    return found | {
        ("letters", word[at : at + n])
        for word in padded
        for n in (2, 3, 4)
        for at in range(len(word) - n + 1)
    }


@given(st.lists(st.text("abé !", max_size=15), min_size=1, max_size=6))
def test_sparse_tokens_match_a_plain_loop(texts):
    tokens = choose_text_tokens(texts)
    entries = find_in_texts(texts, tokens, token_hashes(tokens))
    found = {(row, tokens[token][1:]) for row, token in zip(entries.rows, entries.tokens)}
    assert found == {(row, token) for row, text in enumerate(texts) for token in plain_tokens(text)}


def test_the_eleven_conditions():
    dutch, english = read(
        "Een kaartje VAN de trein\nThe quick fox, looking\n", "in.txt", features="en-nl"
    )
    assert len(dutch["features"]) == 11
    assert {name for name, on in dutch["features"].items() if on} == {
        "has_aa",
        "has_ee",
        "word_een",
        "word_de",
        "word_van",
    }
    assert {name for name, on in english["features"].items() if on} == {
        "common_english_word",
        "has_q",
        "has_oo",
    }


def test_conditions_of_ones_own():
    Path("own.toml").write_text(
        'phrase = { words = ["don\'t", "no way"] }\nloud = { substring = "NO", match_case = true '
        "}\n"
        'digits = { regex = "\\\\d+" }\nshort = { length = { max = 2, unit = "words" } }\n'
    )
    rows = read("NO way\nI don’t know 42\nnothing\n", "in.txt", features="own.toml")
    assert [[int(on) for on in row["features"].values()] for row in rows] == [
        [1, 1, 0, 1],
        [1, 0, 1, 0],
        [0, 0, 0, 1],
    ]


@pytest.mark.parametrize(
    "content", ['a = { regex = "(" }', "a = { wrod = 1 }", "a = {", "a = { length = 3 }", ""]
)
def test_a_bad_condition_names_its_file(content):
    Path("own.toml").write_text(content)
    with pytest.raises(TellapartError, match=r"own\.toml"):
        read("text\n", "in.txt", features="own.toml")
