"""Evidence to probabilities, and the doubt that a text is in any of the model's labels."""

import numpy as np

from tellapart.arrays import Array
from tellapart.markov.recipe import Recipe
from tellapart.markov.scorer import Evidence, Scorer

# Past this many words, what a text lacks comes from its topic, and more words add no certainty.
_WORDS_THAT_ADD_CERTAINTY = 25
_LEAST_LETTERS_TO_REFUSE = 12


def temperatures(words: Array, recipe: Recipe) -> Array:
    """What to divide scores by. Words are not independent, so many say less than their sum."""
    heat: Array = recipe.temperature * np.maximum(words, 1) ** np.float32(recipe.temperature_power)
    return heat


def logits(evidence: Evidence, scorer: Scorer, barred: Array | None) -> Array:
    scores: Array = (
        evidence.scores * (scorer.step / temperatures(evidence.words, scorer.recipe))[:, None]
    )
    scores += scorer.priors
    if barred is not None:
        scores[:, barred] = -np.inf
    return scores


def trust_terms(evidence: Evidence, best: Array, scorer: Scorer) -> Array:
    """Signs that each text is in its best column's language, as [texts, terms]."""
    words = np.maximum(evidence.words, 1)
    usual = np.maximum(scorer.coverages[best], 0.1)
    # A piece of a long text that its known words settled has the usual coverage.
    known = evidence.known + (evidence.words - evidence.closely_read) * usual
    coverage = np.minimum(known / (words * usual), 1.2)
    gain = evidence.scores[np.arange(len(best)), best] * scorer.step / words
    agreement = np.minimum(gain / np.maximum(usual, scorer.recipe.character_cap), 1.2)
    excess = (
        np.clip(surprise(evidence, best, scorer), -1, 2)
        * evidence.letters
        / (evidence.letters + 2 * words)
    )
    size = np.sqrt(np.minimum(words, _WORDS_THAT_ADD_CERTAINTY))
    terms = [np.ones(len(best)), 1 / size, size, size * coverage, size * agreement, size * excess]
    return np.stack(terms, axis=1)


def surprise(evidence: Evidence, best: Array, scorer: Scorer) -> Array:
    """How much more a letter of the unknown words costs than is usual for the column, in nats."""
    usual = np.array([column.entropy for column in scorer.columns])[best]
    excess: Array = (evidence.cost - usual * evidence.letters) / np.maximum(evidence.letters, 1)
    return excess


def trust(evidence: Evidence, best: Array, scorer: Scorer) -> Array:
    """The probability that each text is in one of the model's labels at all."""
    if not scorer.recipe.trust:
        return np.ones(len(best), np.float32)
    odds = (trust_terms(evidence, best, scorer) * scorer.recipe.trust).sum(axis=1)
    return np.where(evidence.closely_read > 0, 1 / (1 + np.exp(-np.clip(odds, -30, 30))), 1)


def is_nothing(evidence: Evidence, best: Array, scorer: Scorer) -> Array:
    """The texts that get no answer: no words, mostly strange letters, or letters at random."""
    nothing: Array = evidence.words == 0
    if scorer.recipe.max_surprise:
        nothing |= evidence.strange * 2 > evidence.words
        unknown = evidence.known < 0.25 * scorer.coverages[best] * evidence.words
        wild = surprise(evidence, best, scorer) > scorer.recipe.max_surprise
        all_read = evidence.closely_read == evidence.words
        nothing |= unknown & wild & all_read & (evidence.letters >= _LEAST_LETTERS_TO_REFUSE)
    return nothing
