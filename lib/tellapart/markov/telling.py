"""A few words and letter groups that speak for each column, for people to read."""

from collections.abc import Sequence

import numpy as np

from tellapart.arrays import run_indices
from tellapart.markov.scorer import Scorer
from tellapart.markov.vocabulary import Vocabulary, merge
from tellapart.text.spelling import Spellings, as_string

_SHOWN = 8
_CANDIDATES = 400
_WORDS_FOR_GROUPS = 3000
_GROUP_LETTERS = 3


def telling_words(scorer: Scorer, place: int, words: Vocabulary) -> list[str]:
    """The column's common words that lead its rivals by most."""
    words = words.take(words.commonest(_CANDIDATES))
    scores = scorer.log_probabilities(words.spellings, words.hashes)
    own = scores[:, place].copy()
    scores[:, [column.answer == scorer.columns[place].answer for column in scorer.columns]] = -1e6
    lead = np.minimum(own - scores.max(axis=1), scorer.recipe.cap)
    best = np.argsort(-lead * np.sqrt(words.counts / words.spellings.sizes), kind="stable")[:_SHOWN]
    return words.spellings.take(best[lead[best] > 0]).strings()


def telling_groups(vocabularies: Sequence[Vocabulary]) -> list[list[str]]:
    """The letter groups that are far commoner in each column than elsewhere. _ is an edge."""
    groups = [
        _groups(words.spellings.take(words.commonest(_WORDS_FOR_GROUPS))) for words in vocabularies
    ]
    everywhere = merge(groups)
    telling = []
    for own in groups:
        elsewhere = (everywhere.counts_of(own.hashes) - own.counts) / max(len(groups) - 1, 1)
        merit = own.counts * np.log(own.counts / (elsewhere + 1e-4))
        best = np.argsort(-merit, kind="stable")[:_SHOWN]
        letters = own.spellings.take(best[merit[best] > 0]).letters.reshape(-1, _GROUP_LETTERS + 2)
        telling.append([as_string(group[1:-1]).replace(" ", "_") for group in letters])
    return telling


def _groups(spellings: Spellings) -> Vocabulary:
    ends = np.flatnonzero(spellings.offsets() >= _GROUP_LETTERS - 1)
    sizes = np.full(len(ends), _GROUP_LETTERS + 2)
    letters = spellings.letters.take(run_indices(ends - _GROUP_LETTERS, sizes), mode="wrap")
    return Vocabulary.of_spellings(Spellings(letters, sizes), np.full(len(ends), 1 / len(ends)))
