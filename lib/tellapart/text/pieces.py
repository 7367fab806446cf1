"""Cutting a batch of texts into blocks of bounded size, so that memory is bounded too."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tellapart.arrays import Array
from tellapart.text.joined import JoinedTexts

PIECE_LETTERS = 1 << 16
_BLOCK_LETTERS = 1 << 20
_BLOCK_TEXTS = 10_000


class Block(NamedTuple):
    """Whole texts, or pieces of long ones."""

    texts: Sequence[str]
    owners: Array  # the text that each is, or is a piece of
    offsets: Array  # where in that text it starts


def cut_into_blocks(texts: Sequence[str]) -> Iterator[Block]:
    lengths = (
        texts.lengths
        if isinstance(texts, JoinedTexts)
        else np.fromiter(map(len, texts), np.intp, len(texts))
    )
    owners, offsets = np.arange(len(texts)), np.zeros(len(texts), np.intp)
    most = _BLOCK_LETTERS
    if len(texts) and lengths.max() > PIECE_LETTERS:
        most = 2 * PIECE_LETTERS  # The long text itself takes memory enough.
        texts = list(texts)
        pieces = [(owner, *span) for owner, text in enumerate(texts) for span in _spans(text)]
        texts = [texts[owner][start:end] for owner, start, end in pieces]
        owners, offsets, ends = np.array(pieces).T
        lengths = ends - offsets
    totals = np.cumsum(lengths)
    start = 0
    while start < len(texts):
        room = totals[start] - lengths[start] + most
        end = min(int(np.searchsorted(totals, room, "right")), start + _BLOCK_TEXTS)
        yield Block(
            texts if end - start == len(texts) else texts[start:end],
            owners[start:end],
            offsets[start:end],
        )
        start = end


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Cut before a tag or after a line or a word, where there is one in reach."""
    start = 0
    while len(text) - start > PIECE_LETTERS:
        low, high = start + PIECE_LETTERS // 2, start + PIECE_LETTERS
        end = next((cut for mark in "<\n " if (cut := text.rfind(mark, low, high)) > 0), high)
        yield start, end
        start = end
    yield start, len(text)
