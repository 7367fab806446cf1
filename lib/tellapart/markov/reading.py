"""Texts to evidence. A skim of the known words settles most, and the rest are read closely."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.arrays import Array
from tellapart.markov.lexicon import GAIN_STEP
from tellapart.markov.recipe import Recipe
from tellapart.markov.scorer import Scorer
from tellapart.markov.sums import add_rows
from tellapart.text.alphabet import CAPITAL
from tellapart.text.joined import JoinedTexts
from tellapart.text.pieces import cut_into_blocks
from tellapart.text.words import Words

# A skim settles nothing below this share of the gain that its best label's own text gets.
_LEAST_COVERAGE = 0.17
# Past this many words, what a skim leaves out evens out, and a smaller lead will do.
_FEW_WORDS = 4
# A close reading leaves the unknown words out at this lead for each, in nats, and this coverage.
_LEAD_PER_UNKNOWN, _SURE_COVERAGE = 1.0, 0.55


@dataclass
class Evidence:
    """What some texts say. Each array has a row per text, and the pieces of a text add up."""

    scores: Array  # float32 [texts, columns], in units of Scorer.step
    words: Array  # how many words count, with names at their weight
    # The rest is 0 for a text that a skim settled.
    closely_read: Array  # like `words`
    known: Array  # the best column's gain from the lexicon, in nats
    letters: Array  # in unknown words
    cost: Array  # of those letters to the chain that fits each word best, in nats
    strange: Array  # words of letters that no chain has seen

    @classmethod
    def of_scores(cls, scores: Array) -> "Evidence":
        return cls(scores, *np.zeros((6, len(scores)), np.float32))

    def take(self, texts: Array) -> "Evidence":
        return Evidence(*(values[texts] for values in vars(self).values()))


def read_texts(scorer: Scorer, texts: Sequence[str], barred: Array | None = None) -> Evidence:
    whole = Evidence.of_scores(np.zeros((0, len(scorer.columns)), np.float32))
    for block in cut_into_blocks(texts):
        part = read_block(scorer, block.texts, barred)
        if block.texts is texts:
            return part
        if not len(whole.scores):
            whole = Evidence.of_scores(np.zeros((len(texts), len(scorer.columns)), np.float32))
        first, count = block.owners[0], block.owners[-1] - block.owners[0] + 1
        for name, values in vars(part).items():
            rows = values.reshape(len(values), -1)
            if count < len(rows):
                rows = add_rows(rows, np.arange(len(rows)), block.owners - first, count)
            getattr(whole, name).reshape(len(texts), -1)[first : first + count] += rows
    return whole


def read_block(scorer: Scorer, texts: Sequence[str], barred: Array | None) -> Evidence:
    if not scorer.recipe.lexicon:
        return _read_closely(scorer, texts, barred)
    texts = JoinedTexts.of(texts)
    evidence, unsettled = _skim(scorer, texts, barred)
    if len(unsettled):
        closer = _read_closely(scorer, texts.take(unsettled), barred)
        for name, values in vars(closer).items():
            getattr(evidence, name)[unsettled] = values
    return evidence


def find_names(words: Words, recipe: Recipe) -> tuple[Array, Array]:
    """The words that are names, and their number in each text.

    A name is a capitalised word, other than the first, of a text that also has lower-case ones.
    """
    names = np.flatnonzero((words.initials() & CAPITAL != 0) & (recipe.name_weight < 1))
    owners = words.owners.take(names)
    ordinary = np.bincount(owners, minlength=len(words.counts)) * 6 <= words.counts * 5
    chosen = ordinary.take(owners) & (names != words.bounds.take(owners))
    return names[chosen], np.bincount(owners[chosen], minlength=len(words.counts))


def _skim(scorer: Scorer, texts: Sequence[str], barred: Array | None) -> tuple[Evidence, Array]:
    """The evidence of the known words that are not names, and the texts that it leaves open."""
    recipe, words = scorer.recipe, scorer.recipe.tokeniser.skim(texts)
    rows = scorer.look_up(words.hashes)
    names, name_counts = find_names(words, recipe)
    for layer in rows:
        layer[names] = 0
    evidence = Evidence.of_scores(scorer.known_totals(rows, words.owners, len(texts), skim=True))
    evidence.words[:] = words.counts - name_counts * (1 - recipe.name_weight)
    unread = np.diff(np.searchsorted(np.flatnonzero(sum(rows[1:], rows[0]) == 0), words.bounds))
    best, top, lead = _leaders(evidence.scores, barred)
    margins = recipe.margin / np.maximum(evidence.words / _FEW_WORDS, 1) ** 0.75
    is_open = lead * GAIN_STEP < margins + recipe.margin_per_word * unread
    usual = scorer.coverages[best] * (words.counts - name_counts)
    return evidence, np.flatnonzero(is_open | (top * GAIN_STEP <= _LEAST_COVERAGE * usual))


def _read_closely(scorer: Scorer, texts: Sequence[str], barred: Array | None) -> Evidence:
    """Count the names and every label of each known word, and then spell out the unknown words
    where they could still change the answer."""
    recipe, count, words = scorer.recipe, len(texts), scorer.recipe.tokeniser.split(texts)
    rows = scorer.look_up(words.hashes)
    # Names are added up apart, as if they were further texts, and then weighed.
    names, name_counts = find_names(words, recipe)
    owners, groups = words.owners.copy(), count * (2 if len(names) else 1)
    owners[names] += count
    order = np.argsort(owners >= count, kind="stable")

    def weighed(totals: Array) -> Array:
        return totals if groups == count else totals[:count] + recipe.name_weight * totals[count:]

    known = weighed(scorer.known_totals([layer[order] for layer in rows], owners[order], groups))
    size = words.counts - name_counts * (1 - recipe.name_weight)
    unknown = order[scorer.are_unknown(rows, len(order), barred)[order]]
    best, top, lead = _leaders(known, barred)
    in_doubt = lead * GAIN_STEP < _LEAD_PER_UNKNOWN * weighed(
        np.bincount(owners[unknown], minlength=groups)
    )
    in_doubt |= (size <= _FEW_WORDS) | (
        top * GAIN_STEP <= _SURE_COVERAGE * scorer.coverages[best] * size
    )
    unknown = unknown[in_doubt[words.owners[unknown]]]
    read = scorer.read_unknown(words, unknown, barred)
    scores = known + weighed(add_rows(read.gains, read.places, owners[unknown], groups))
    own_gain = known[np.arange(count), _leaders(scores, barred)[0]] * scorer.step
    fit = (
        np.bincount(owners[unknown], own, groups)
        for own in (read.letters, read.costs, read.letters == 0)
    )
    sums = (size, size, own_gain, *map(weighed, fit))
    return Evidence(scores, *(values.astype(np.float32) for values in sums))


def rule_out(scores: Array, barred: Array | None) -> Array:
    """The scores, copied if any columns are barred, so that those cannot win."""
    if barred is not None:
        scores = scores.copy()
        scores[:, barred] = -np.inf
    return scores


def _leaders(scores: Array, barred: Array | None) -> tuple[Array, Array, Array]:
    """Each row's best column, its score, and its lead over the next."""
    scores = rule_out(scores, barred)
    flat, firsts = scores.reshape(-1), np.arange(len(scores)) * scores.shape[1]
    best = scores.argmax(axis=1)
    top = flat.take(firsts + best)
    flat[firsts + best] = -np.inf
    lead = top - flat.take(firsts + scores.argmax(axis=1))
    flat[firsts + best] = top
    return best, top, lead
