"""Answers as JSON, spliced into the bytes of the lines that they answer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import orjson

from tellapart.arrays import Array
from tellapart.records.batch import Batch

# The end of each record's JSON: every part is the same on all rows, or a column.
Parts = list[bytes | Sequence[bytes]]
_DIGITS = 6


def rounded(probabilities: Array) -> Array:
    """To six significant digits, which keeps the small probabilities that log loss needs."""
    exact = probabilities.astype(np.float64)
    scales = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(np.maximum(exact, 1e-15))))
    rounded: Array = np.minimum(np.rint(exact * scales) / scales, 1)
    return rounded


def json_numbers(numbers: Array) -> list[bytes]:
    listed = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)
    return listed[1:-1].split(b",")


def spliced(batch: Batch, parts: Parts) -> bytes:
    """The batch's lines, each with the parts in place of its closing brace."""
    columns = [part for part in parts if not isinstance(part, bytes)]
    ending = b"".join(part if isinstance(part, bytes) else b"%b" for part in parts)
    lines = bytearray(batch.data.replace(b"%", b"%%"))
    view = np.frombuffer(lines, np.uint8)
    braces = np.flatnonzero(view == ord("\n")) - 1
    if (view[braces] != ord("}")).any():
        trimmed = b"".join([line.rstrip() + b"\n" for line in batch.lines()])
        return spliced(replace(batch, data=trimmed), parts)
    view[braces] = np.where(view[braces - 1] == ord("{"), ord(" "), ord(","))
    template = bytes(lines).replace(b"\n", ending)
    cells = [b""] * (len(batch) * len(columns))
    for place, column in enumerate(columns):
        cells[place :: len(columns)] = column
    return template % tuple(cells)
