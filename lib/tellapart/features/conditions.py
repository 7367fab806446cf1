"""Feature sets: named yes-or-no conditions on a text, from a TOML file."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import orjson

from tellapart.arrays import Array, find
from tellapart.errors import BadValueError, TellapartError, listed, quoted
from tellapart.records.settings import read_settings
from tellapart.text.pieces import cut_into_blocks
from tellapart.text.spelling import written_words
from tellapart.text.words import Tokeniser

_TESTS = ("word", "words", "substring", "regex", "length")
# A table of the top 16 bits of the wanted hashes spares most words the search.
_TOP_BITS = np.uint64(48)
_UNITS = ("characters", "words")


class _Texts:
    """A batch of texts, with the forms that conditions need, each made once."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.cased = [unicodedata.normalize("NFC", text) for text in texts]

    @cached_property
    def folded(self) -> list[str]:
        return list(map(str.casefold, self.cased))

    @cached_property
    def words(self) -> tuple[Array, Array]:
        """Each word's hash, and the text that it is in."""
        hashes, owners = [], []
        for block in cut_into_blocks(self.cased):
            words = Tokeniser().split(block.texts)
            hashes.append(words.hashes)
            owners.append(block.owners[words.owners])
        return np.concatenate(hashes), np.concatenate(owners)

    def holding(self, owners: Array | list[int]) -> Array:
        found = np.zeros(len(self.cased), bool)
        found[owners] = True
        return found


_Test = Callable[[_Texts], Any]


@dataclass
class Conditions:
    tests: dict[str, _Test]

    def members(self, texts: Sequence[str]) -> list[bytes]:
        """For each text, the JSON members that give each condition's result."""
        batch = _Texts(texts)
        columns = []
        for name, test in self.tests.items():
            both = np.array([orjson.dumps({name: value})[1:-1] for value in (False, True)], object)
            columns.append(both[np.asarray(test(batch), np.intp)].tolist())
        return list(map(b",".join, zip(*columns)))


def load_conditions(name: str) -> Conditions:
    """The built-in set of this name, or the set in this file."""
    tests = {}
    for feature, condition in read_settings(name, "--features", built_in=("en-nl",)).items():
        try:
            tests[feature] = _compile(condition)
        except BadValueError as error:
            raise TellapartError(f"{name}, [{feature}]: {error}") from None
    if not tests:
        raise TellapartError(f'{name}: no conditions. Write one as [has_de] and word = "de"')
    return Conditions(tests)


def _compile(condition: object) -> _Test:
    given = set(condition) - {"match_case"} if isinstance(condition, dict) else set()
    if not isinstance(condition, dict) or len(given) != 1 or not given <= set(_TESTS):
        raise BadValueError(f"give exactly one of {listed(_TESTS)}, and match_case if case matters")
    kind = given.pop()
    value, match_case = condition[kind], condition.get("match_case") is True
    if kind == "length":
        return _length_test(value)
    strings = value if kind == "words" and isinstance(value, list) else [value]
    if not strings or not all(isinstance(string, str) and string for string in strings):
        raise BadValueError(f"{kind} takes {'a list of words' if kind == 'words' else 'a string'}")
    strings = [unicodedata.normalize("NFC", string) for string in strings]
    if kind == "regex":
        return _regex_test(strings[0], match_case)
    if kind == "substring":
        part = strings[0] if match_case else strings[0].casefold()
        return lambda texts: [
            part in text for text in (texts.cased if match_case else texts.folded)
        ]
    return _word_test(strings, match_case)


def _regex_test(pattern: str, match_case: bool) -> _Test:
    try:
        search = re.compile(pattern, 0 if match_case else re.IGNORECASE).search
    except re.error as error:
        raise BadValueError(f"{quoted(pattern)} is not a regular expression ({error})") from None
    return lambda texts: list(map(bool, map(search, texts.cased)))


def _word_test(strings: list[str], match_case: bool) -> _Test:
    words = Tokeniser().split(strings)
    if match_case or not all(map(str.isalpha, strings)) or (words.counts != 1).any():
        # Phrases, don't and B2B are not single words to the tokeniser.
        choices = "|".join(re.escape(string).replace("'", "['’]") for string in strings)
        return _regex_test(rf"(?<!\w)(?:{choices})(?!\w)", match_case)
    wanted, near = np.sort(words.hashes), np.zeros(1 << 16, bool)
    near[wanted >> _TOP_BITS] = True

    def test(texts: _Texts) -> Array:
        hashes, owners = texts.words
        likely = np.flatnonzero(near.take((hashes >> _TOP_BITS).view(np.intp)))
        return texts.holding(owners[likely[find(wanted, hashes[likely]) >= 0]])

    return test


def _length_test(bounds: object) -> _Test:
    if (
        not isinstance(bounds, dict)
        or not {"min", "max"} & set(bounds)
        or not set(bounds) <= {"min", "max", "unit"}
        or bounds.get("unit", _UNITS[0]) not in _UNITS
        or not all(isinstance(bounds.get(side, 0), int) for side in ("min", "max"))
    ):
        raise BadValueError(
            'write length = { min = 10, max = 80, unit = "characters" }, or "words"'
        )

    def test(texts: _Texts) -> Array:
        if bounds.get("unit") == "words":
            lengths = np.bincount(written_words(texts.cased)[0], minlength=len(texts.cased))
        else:
            lengths = np.array([len(text) for text in texts.cased])
        within: Array = (lengths >= bounds.get("min", 0)) & (lengths <= bounds.get("max", np.inf))
        return within

    return test
