"""Evidence to probabilities, and the doubt that a text is in any of the model's labels."""

import numpy as np

from tellapart.arrays import Array
from tellapart.markov.reading import Evidence, rule_out
from tellapart.markov.recipe import Recipe
from tellapart.markov.scorer import Scorer

# Past this many words, what a text lacks comes from its topic, and more words add no certainty.
_WORDS_THAT_ADD_CERTAINTY = 25
# Columns this many nats behind are left out of a confidence, which changes it by under 1 in 10,000.
_NEGLIGIBLE = 14
_LEAST_LETTERS_TO_REFUSE = 12


def temperatures(words: Array, recipe: Recipe) -> Array:
    """What to divide scores by. Words are not independent, so many say less than their sum."""
    heat: Array = recipe.temperature * np.maximum(words, 1) ** np.float32(recipe.temperature_power)
    return heat


def priors(scorer: Scorer, barred: Array | None) -> Array:
    """A recipe's priors are guesses about the world, which a user who names labels knows better."""
    if barred is None or not scorer.recipe.priors:
        return scorer.priors
    return np.where([column.answer is None for column in scorer.columns], scorer.priors, 0)


def logits(evidence: Evidence, scorer: Scorer, barred: Array | None) -> Array:
    scores: Array = (
        evidence.scores * (scorer.step / temperatures(evidence.words, scorer.recipe))[:, None]
    )
    scores += priors(scorer, barred)
    if barred is not None:
        scores[:, barred] = -np.inf
    return scores


def clear_winners(evidence: Evidence, scorer: Scorer, barred: Array | None) -> tuple[Array, Array]:
    """Each text's best column, and its probability if a skim settled it and no other has a share
    of it worth adding up; otherwise 0. Few columns come near the best, so this takes only those."""
    scores, own_priors = rule_out(evidence.scores, barred), priors(scorer, barred)
    scales = scorer.step / temperatures(evidence.words, scorer.recipe)
    best = scores.argmax(axis=1)
    tops = scores.reshape(-1).take(np.arange(len(best)) * scores.shape[1] + best)
    floors = tops - (_NEGLIGIBLE + own_priors.max() - own_priors.take(best)) / scales
    floors = np.where(evidence.closely_read > 0, np.inf, np.maximum(floors, 0))
    cells = np.flatnonzero(scores > floors[:, None])
    texts = cells // scores.shape[1]
    likelihoods = np.exp((scores.reshape(-1).take(cells) - tops.take(texts)) * scales.take(texts))
    # Every column is first counted as having a score of 0, and the near ones are then raised.
    at_zero, shares = np.exp(-np.clip(tops * scales, 0, 60)), np.exp(own_priors, dtype=float)
    if barred is not None:
        shares[barred] = 0
    raised = (likelihoods - at_zero.take(texts)) * shares.take(cells - texts * scores.shape[1])
    chances = shares.take(best) / (np.bincount(texts, raised, len(best)) + at_zero * shares.sum())
    clear = (floors < tops) & (chances > np.where(scorer.shares_answer.take(best), 0.99999, 0.5))
    return best, np.where(clear, np.minimum(chances, 1), 0)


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
    signs = [np.ones(len(best)), coverage, agreement, excess, known / (words * scorer.recipe.cap)]
    return np.stack([signs[0], 1 / size, agreement, *(size * sign for sign in signs)], axis=1)


def surprise(evidence: Evidence, best: Array, scorer: Scorer) -> Array:
    """How much more a letter of the unknown words costs than is usual for the column, in nats."""
    usual = scorer.entropies[best]
    excess: Array = (evidence.cost - usual * evidence.letters) / np.maximum(evidence.letters, 1)
    return excess


def trust(evidence: Evidence, best: Array, scorer: Scorer) -> Array:
    """The probability that each text is in one of the model's labels at all. Only a text whose
    unknown words had to be spelt out is in doubt."""
    trusts = np.ones(len(best), np.float32)
    texts = np.flatnonzero(evidence.letters * bool(scorer.recipe.trust))
    if len(texts):
        odds = (trust_terms(evidence.take(texts), best[texts], scorer) * scorer.recipe.trust).sum(
            axis=1
        )
        trusts[texts] = 1 / (1 + np.exp(-np.clip(odds, -30, 30)))
    return trusts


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
