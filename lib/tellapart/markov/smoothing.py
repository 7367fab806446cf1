"""One label's letter chain, as weights that add up.

With P(c | h) = share(hc) + rest(h) * P(c | h without its first letter), a word's log probability
is a base per letter plus one weight for each of its n-grams: the n-gram's gain over backing off,
and log rest() for its part as the context of the next letter. Unseen n-grams weigh nothing.
See Chen and Goodman, "An Empirical Study of Smoothing Techniques for Language Modeling" (1998).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tellapart.arrays import Array, distinct
from tellapart.markov.recipe import Recipe
from tellapart.text.hashing import mix, power
from tellapart.text.spelling import EDGE, Spellings

# Kept for letters that the label has never seen, so that they cost about the same everywhere.
_LEAST_REST = 1e-3


class Weights(NamedTuple):
    keys: Array
    weights: Array  # nats
    base: float  # nats per letter, and for the end of the word


@dataclass
class _Grams:
    """The distinct n-grams of one length."""

    sums: Array  # unmixed hashes
    counts: Array
    context: Array  # the shorter n-gram without the last letter
    suffix: Array  # the shorter n-gram without the first letter
    opens: Array  # whether it starts with the mark before a word
    closes: Array  # whether it ends with the mark after one


def train_chain(
    spellings: Spellings, counts: Array, recipe: Recipe, alphabet_size: int, most: int | None
) -> Weights:
    """The chain for these words, pruned to about `most` n-grams."""
    grams = _count_grams(spellings, counts, max(recipe.order, 2))
    if recipe.smoothing == "add-one":
        return _add_one(grams, recipe, alphabet_size, most)
    orders = range(max(recipe.order - recipe.mean_of_orders, 0) + 1, recipe.order + 1)
    kept = _most_useful(grams[: recipe.order], recipe, alphabet_size, most)
    weights = [np.zeros(len(level.sums)) for level in grams]
    base = 0.0
    for order in orders:
        gains, rests, _ = _interpolate(grams[:order], recipe, alphabet_size, kept)
        base += np.log(rests[0][0] / alphabet_size) / len(orders)
        for level, gain, rest in zip(weights, gains, [*rests[1:], np.ones(1)]):
            level += (gain + np.log(rest)) / len(orders)
    return _collect([level.sums for level in grams], weights, base)


def _count_grams(spellings: Spellings, counts: Array, order: int) -> list[_Grams]:
    offsets, letter_counts = spellings.offsets(), np.repeat(counts, spellings.sizes)
    shorter = np.zeros(len(offsets), np.intp)
    grams = []
    for length, sums in enumerate(spellings.gram_sums(order), 1):
        places = np.flatnonzero(offsets >= length - 1)
        keys, first, ranks = distinct(sums[places])
        at = places[first]
        # The mark before a word is a context, but is never predicted.
        totals = np.bincount(ranks, letter_counts[places] * (offsets[places] > 0), len(keys))
        opens = (offsets[at] == length - 1) & (length > 1)
        grams.append(
            _Grams(keys, totals, shorter[at - 1], shorter[at], opens, spellings.letters[at] == EDGE)
        )
        shorter = np.zeros_like(shorter)
        shorter[places] = ranks
    return grams


def _interpolate(
    grams: list[_Grams], recipe: Recipe, alphabet_size: int, kept: list[Array] | None
) -> tuple[list[Array], list[Array], list[Array]]:
    """Per length: each n-gram's log gain, each context's rest, and each n-gram's probability."""
    gains, rests, probabilities = [], [], [np.array([1 / alphabet_size])]
    for length, level in enumerate(grams, 1):
        counts, contexts = level.counts, len(probabilities[-1])
        if recipe.kneser_ney and length < len(grams):
            counts = np.where(
                level.opens, counts, np.bincount(grams[length].suffix, minlength=len(counts))
            )
        followers = np.bincount(level.context, minlength=contexts)
        totals = np.bincount(level.context, counts, contexts) + recipe.back_off * followers
        shares = np.maximum(counts - recipe.discount, 0) / totals[level.context] * (1 - _LEAST_REST)
        if kept is not None:
            shares *= kept[length - 1]
        if recipe.first_letter == "any" and length == 2:
            shares *= ~level.opens
        # Whatever pruning takes from the shares goes to the rest, so the chain still sums to 1.
        rest = 1 - np.bincount(level.context, shares, contexts)
        backed_off = rest[level.context] * probabilities[-1][level.suffix]
        gains.append(np.log1p(shares / backed_off))
        rests.append(rest)
        probabilities.append(shares + backed_off)
    return gains, rests, probabilities


def _most_useful(
    grams: list[_Grams], recipe: Recipe, alphabet_size: int, most: int | None
) -> list[Array] | None:
    """The n-grams whose loss would cost the training words most (after Stolcke, 1998)."""
    if most is None or sum(len(level.sums) for level in grams) <= most:
        return None
    probabilities = _interpolate(grams, recipe, alphabet_size, None)[2]
    uses = [
        (level.counts - recipe.discount) * np.log(own / shorter[level.suffix])
        for level, shorter, own in zip(grams, probabilities, probabilities[1:])
    ]
    uses[0] = np.where(grams[0].counts > 1, np.inf, uses[0])
    least = np.sort(np.concatenate(uses))[-most - 1]
    return [(use > least) | np.isinf(use) for use in uses]


def _add_one(grams: list[_Grams], recipe: Recipe, alphabet_size: int, most: int | None) -> Weights:
    """P(c | h) = (count(hc) + 1) / (count(h) + alphabet), with no mark for the end of a word."""
    sums, weights = [], []
    letters = grams[0].counts * ~grams[0].closes
    first_letter = np.log((letters + 1) * alphabet_size / (letters.sum() + alphabet_size))
    unseen_letter = np.log(alphabet_size / (letters.sum() + alphabet_size))
    base = -np.log(alphabet_size)
    edge = np.array([EDGE], np.uint64)
    if recipe.order == 1:
        base += unseen_letter
        sums.append(grams[0].sums)
        weights.append(np.where(grams[0].closes, -base, first_letter - unseen_letter))
        return _collect(sums, weights, base, most)
    # The base is also charged at the end of a word, where this chain predicts nothing.
    sums.append(edge)
    weights.append(np.array([-base]))
    for length in range(2, recipe.order + 1):
        level, shorter = grams[length - 1], grams[length - 2]
        used = ~level.closes & (level.opens | (length == recipe.order))
        if recipe.first_letter == "any" and length == 2:
            used &= ~level.opens
            sums += [edge, edge + grams[0].sums * power(1)]
            weights += [np.array([unseen_letter]), first_letter - unseen_letter]
        totals = np.bincount(level.context, level.counts * used, len(shorter.sums))
        rest = np.log(alphabet_size / (totals + alphabet_size))
        sums += [level.sums, shorter.sums, shorter.sums + edge * power(length - 1)]
        weights += [np.log1p(level.counts * used), rest, -rest]
    return _collect(sums, weights, base, most)


def _collect(
    sums: list[Array], weights: list[Array], base: float, most: int | None = None
) -> Weights:
    keys, _, ranks = distinct(np.concatenate(sums))
    totals = np.bincount(ranks, np.concatenate(weights))
    kept = np.flatnonzero(totals)
    if most is not None:
        kept = kept[np.argsort(-abs(totals[kept]), kind="stable")[:most]]
    return Weights(mix(keys[kept]), totals[kept], float(base))
