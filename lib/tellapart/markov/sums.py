"""Adding up rows of a matrix by owner."""

import numpy as np

from tellapart.arrays import Array, run_heads, run_indices, run_lengths

# Rows added in one go: few enough for 16 bits, and for a short Python loop.
_RUN = 48


def add_rows(matrix: Array, rows: Array, owners: Array, count: int) -> Array:
    """The sum of each owner's rows of a matrix, as float32 [count, width]. Owners ascend.

    Adds every owner's first row, then every second row, and so on: `np.add.reduceat` takes
    twenty times as long on rows.
    """
    heads = run_heads(owners)
    lengths = run_lengths(heads, len(owners))
    pieces = None
    if len(heads) and lengths.max() > _RUN:
        pieces = -(-lengths // _RUN)
        steps = run_indices(np.zeros_like(pieces), pieces)
        heads = np.repeat(heads, pieces) + steps * _RUN
        lengths = run_lengths(heads, len(owners))
    longest_first = np.argsort((_RUN - lengths).astype(np.uint8), kind="stable")
    places = heads.take(longest_first)
    sums = np.zeros((len(heads) + 1, matrix.shape[1]), np.result_type(matrix, np.int16))
    active = len(heads) - np.cumsum(np.bincount(lengths))
    for step, busy in enumerate(active[:-1].tolist()):
        sums[:busy] += matrix.take(rows.take(places[:busy] + step), axis=0, mode="wrap")
    ranks = np.empty_like(longest_first)
    ranks[longest_first] = np.arange(len(ranks))
    if pieces is not None:
        return add_rows(sums.astype(np.float32), ranks, owners.take(heads), count)
    of_owner = np.full(count, len(heads))
    of_owner[owners.take(heads)] = ranks
    return sums.take(of_owner, axis=0).astype(np.float32, copy=False)
