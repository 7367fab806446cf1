"""Where a text changes label: the best path through its words, with a price on each switch."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tellapart.arrays import Array, run_heads, run_indices, run_lengths
from tellapart.markov.reading import find_names
from tellapart.markov.scorer import Scorer
from tellapart.markov.sums import add_rows
from tellapart.text.alphabet import KIND_SHIFT, UNSPACED
from tellapart.text.pieces import cut_into_blocks
from tellapart.text.words import Words

# In caps, the most that one word can gain. So one or two borrowed words never pay for a switch.
_PRICE = 2.6
_PRICE_AT_PUNCTUATION = 2.05
# A Han character or a Thai syllable counts as this much of a word.
_CHARACTER_WEIGHT = 0.6
# Paths are found for stretches of this many words or fewer side by side, to keep the loop short.
_STRETCH = 256
_WORDS_AT_ONCE = 8192


def find_switches(
    scorer: Scorer, texts: Sequence[str], answers: Array, barred: Array
) -> list[list[tuple[int, int]]]:
    """For each text, where each span starts and its answer. `answers` has one for each column."""
    switches: list[list[tuple[int, int]]] = [[] for _ in texts]
    for block in cut_into_blocks(texts):
        words = scorer.recipe.tokeniser.split(block.texts, with_origins=True)
        owners, (starts, ends) = words.owners, words.places()
        path = answers[_best_path(scorer, words, owners, barred)]
        for word in run_heads(owners * len(answers) + path).tolist():
            piece = owners[word]
            found = switches[block.owners[piece]]
            if not found:
                found.append((0, int(path[word])))
            elif found[-1][1] != path[word]:
                # An opening quote or bracket goes with the words that it opens.
                after = ends[word - 1] if word > words.bounds[piece] else 0
                space = block.texts[piece].rfind(" ", after, starts[word])
                start = space + 1 if space >= 0 else starts[word]
                found.append((int(block.offsets[piece] + start), int(path[word])))
    return switches


def _best_path(scorer: Scorer, words: Words, owners: Array, barred: Array) -> Array:
    """The column of each word."""
    weights = (
        np.where(words.initials() >> KIND_SHIFT < UNSPACED, 1, _CHARACTER_WEIGHT) * scorer.step
    )
    weights[find_names(words, scorer.recipe)[0]] *= scorer.recipe.name_weight / 2
    punctuated = np.append(False, words.starts[1:] - words.ends[:-1] > 1)[: len(owners)]
    prices = np.where(punctuated, _PRICE_AT_PUNCTUATION, _PRICE) * scorer.recipe.cap
    counts = words.counts[owners]
    pieces = -(-counts // _STRETCH)
    piece = (np.arange(len(owners)) - words.bounds[owners]) * pieces // counts
    heads = run_heads(owners * len(owners) + piece)
    path = np.empty(len(owners), np.intp)
    edges = [*heads[run_heads(heads // _WORDS_AT_ONCE)].tolist(), len(owners)]
    for start, end in pairwise(edges):
        gains = scorer.word_gains(words, np.arange(start, end), None)
        gains *= weights[start:end, None].astype(np.float32)
        gains[:, barred] = -1e4
        own_heads = heads[(heads >= start) & (heads < end)] - start
        path[start:end] = _paths(gains, own_heads, prices[start:end], scorer.priors)
    return path


def _paths(gains: Array, heads: Array, prices: Array, priors: Array) -> Array:
    lengths, words = run_lengths(heads, len(gains)), np.arange(len(gains))
    stretches = np.repeat(np.arange(len(heads)), lengths)
    path: Array = (add_rows(gains, words, stretches, len(heads)) + priors).argmax(axis=1)[stretches]
    # Most stretches have no rival whose better words could together pay for a switch.
    better = np.maximum(gains - gains[words, path][:, None], 0)
    mixed = np.flatnonzero(
        add_rows(better, words, stretches, len(heads)).max(axis=1) > prices.min()
    )
    if len(mixed):
        mixed = mixed[np.argsort(-lengths[mixed], kind="stable")]
        path[run_indices(heads[mixed], lengths[mixed])] = viterbi(
            gains, heads[mixed], lengths[mixed], prices, priors
        )
    return path


def viterbi(gains: Array, heads: Array, lengths: Array, prices: Array, priors: Array) -> Array:
    """The best columns for stretches of words, longest first, laid end to end."""
    totals = gains[heads] + priors
    steps = []
    for step in range(1, lengths[0]):
        busy = int((lengths > step).sum())
        words, running = heads[:busy] + step, totals[:busy]
        leaders = running.argmax(axis=1)
        switched = (running.max(axis=1) - prices[words])[:, None] + (priors - priors.max())
        steps.append((leaders, switched > running))
        totals[:busy] = np.maximum(running, switched) + gains[words]
    paths = np.zeros((len(heads), lengths[0]), np.intp)
    current = totals.argmax(axis=1)
    for step in range(lengths[0] - 1, 0, -1):
        paths[:, step] = current
        leaders, switches = steps[step - 1]
        busy = len(leaders)
        current[:busy] = np.where(
            switches[np.arange(busy), current[:busy]], leaders, current[:busy]
        )
    paths[:, 0] = current
    chosen: Array = paths[np.arange(lengths[0]) < lengths[:, None]]
    return chosen
