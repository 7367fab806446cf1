"""Many texts in one string, as the tokeniser reads them."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from tellapart.arrays import Array

# A control character that JSON lets stand in a string as it is, and that texts hardly ever hold.
BREAK = "\x7f"


def code_points(text: str) -> Array:
    return np.array([text]).view(np.uint32)[: len(text)]


class JoinedTexts(Sequence[str]):
    """The string has a break before and after each text, and `breaks` says where."""

    def __init__(self, string: str, breaks: Array, points: Array | None = None) -> None:
        self._string, self.breaks, self._points = string, breaks, points

    @classmethod
    def of(cls, texts: Sequence[str]) -> "JoinedTexts":
        if isinstance(texts, JoinedTexts):
            return texts
        breaks = np.zeros(len(texts) + 1, np.intp)
        np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1, out=breaks[1:])
        return cls(BREAK.join(["", *texts, ""]), breaks)

    @classmethod
    def at_breaks(cls, string: str) -> "JoinedTexts":
        points = code_points(string)
        return cls(string, np.flatnonzero(points == ord(BREAK)), points)

    @property
    def points(self) -> Array:
        return code_points(self._string) if self._points is None else self._points

    @property
    def lengths(self) -> Array:
        return np.diff(self.breaks) - 1

    def take(self, chosen: Array) -> list[str]:
        spans = zip((self.breaks[chosen] + 1).tolist(), self.breaks[1:][chosen].tolist())
        return [self._string[start:end] for start, end in spans]

    def __len__(self) -> int:
        return len(self.breaks) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> "JoinedTexts": ...

    def __getitem__(self, index: int | slice) -> "str | JoinedTexts":
        if not isinstance(index, slice):
            return self._string[self.breaks[:-1][index] + 1 : self.breaks[1:][index]]
        start, stop, _ = index.indices(len(self))
        if stop - start == len(self):
            return self
        breaks = self.breaks[start : stop + 1]
        return JoinedTexts(self._string[breaks[0] : breaks[-1] + 1], breaks - breaks[0])
