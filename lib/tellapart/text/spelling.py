"""Words with their letters: for letter chains, n-grams, and showing them to people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.arrays import Array, run_indices, run_starts
from tellapart.text.hashing import hash_runs, power
from tellapart.text.joined import JoinedTexts, code_points
from tellapart.text.words import Tokeniser, Words

# Marks both the start and the end of a word.
EDGE = ord(" ")
# No word is longer, and a run of letters that is must not cost more.
MAX_WORD_LETTERS = 64


@dataclass
class Spellings:
    """Words laid end to end, each between two edge marks of its own."""

    letters: Array  # uint32
    sizes: Array  # each word's length, with its marks

    @classmethod
    def of_words(cls, words: Words, chosen: Array) -> "Spellings":
        starts = words.starts.take(chosen)
        sizes = np.minimum(words.ends.take(chosen) - starts, MAX_WORD_LETTERS) + 2
        letters = words.letters.take(run_indices(starts - 1, sizes))
        heads = run_starts(sizes)
        letters[heads] = letters[heads + sizes - 1] = EDGE
        return cls(letters, sizes)

    @classmethod
    def of_strings(cls, strings: Sequence[str]) -> "Spellings":
        letters = code_points("".join(f" {string} " for string in strings))
        return cls(letters, np.array([len(string) + 2 for string in strings], np.intp))

    @classmethod
    def join(cls, parts: Sequence["Spellings"]) -> "Spellings":
        letters = np.concatenate([part.letters for part in parts])
        return cls(letters, np.concatenate([part.sizes for part in parts]))

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def heads(self) -> Array:
        return run_starts(self.sizes)

    def take(self, chosen: Array) -> "Spellings":
        sizes = self.sizes.take(chosen)
        return Spellings(self.letters.take(run_indices(self.heads.take(chosen), sizes)), sizes)

    def hashes(self) -> Array:
        heads = self.heads
        return hash_runs(self.letters, heads + 1, heads + self.sizes - 1)

    def strings(self) -> list[str]:
        return as_string(self.letters).split(" ")[1::2]

    def offsets(self) -> Array:
        """Each letter's place in its word, where the opening mark is 0."""
        offsets: Array = np.arange(len(self.letters)) - np.repeat(self.heads, self.sizes)
        return offsets

    def gram_sums(self, longest: int) -> Iterator[Array]:
        """For n = 1, 2, ...: the unmixed hash of the n letters that end at each place.

        It means nothing where the offset is under n - 1, as those letters span two words.
        """
        letters = self.letters.astype(np.uint64)
        sums = letters
        yield sums
        for order in range(1, longest):
            longer = letters * power(order)
            longer[1:] += sums[:-1]
            sums = longer
            yield sums


def as_string(letters: Array) -> str:
    return letters.astype("<u4").tobytes().decode("utf-32-le", errors="replace")


def written_words(texts: Sequence[str]) -> tuple[list[int], list[str]]:
    """Each word as it was written, and the text that it is in. An apostrophe does not cut it."""
    joined = JoinedTexts.of(texts)
    words = Tokeniser().split(joined, with_origins=True)
    starts, ends = words.places()
    owners, bases = words.owners, joined.breaks[words.owners] + 1
    between = joined.points[bases[1:] + starts[1:] - 1]
    goes_on = (
        np.isin(between, code_points("'’ʼ"))
        & (starts[1:] == ends[:-1] + 1)
        & (owners[1:] == owners[:-1])
    )
    firsts, lasts = (
        np.flatnonzero(~np.insert(goes_on, at, False)[: len(starts)]) for at in (0, len(goes_on))
    )
    spans = zip(owners[firsts].tolist(), starts[firsts].tolist(), ends[lasts].tolist())
    return owners[firsts].tolist(), [texts[owner][start:end] for owner, start, end in spans]
