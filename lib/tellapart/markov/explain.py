"""The words, or the letter groups of a single word, that set one column above another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tellapart.arrays import Array
from tellapart.markov.scorer import Scorer
from tellapart.text.pieces import cut_into_blocks
from tellapart.text.spelling import Spellings, as_string
from tellapart.text.words import Words

_SHOWN = 10
_AT_ONCE = 4096


def weigh_reasons(
    scorer: Scorer,
    texts: Sequence[str],
    ours: Array,
    theirs: Array,
    heats: Array,
    barred: Array | None,
) -> Iterator[tuple[list[dict[str, Any]], float]]:
    """For each text, its weightiest reasons and the weight of all else: priors and other words."""
    weights: list[defaultdict[tuple[str, str], float]] = [defaultdict(float) for _ in texts]
    rests = (scorer.priors[ours] - scorer.priors[theirs]).astype(float)
    for block in cut_into_blocks(texts):
        words = scorer.recipe.tokeniser.split(block.texts)
        owners = block.owners[words.owners()]
        leads = _word_leads(scorer, words, ours[owners], theirs[owners], barred) / heats[owners]
        alone = np.repeat(words.counts == 1, words.counts) & (not scorer.recipe.lexicon)
        chosen = np.flatnonzero(~alone & (leads != 0))
        strings = Spellings.of_words(words, chosen).strings()
        for owner, word, lead in zip(owners[chosen].tolist(), strings, leads[chosen].tolist()):
            weights[owner]["word", word] += lead
        for word in np.flatnonzero(alone).tolist():
            owner = owners[word]
            spelling = Spellings.of_words(words, np.array([word]))
            groups, rest = _group_leads(scorer, spelling, ours[owner], theirs[owner])
            rests[owner] += rest / heats[owner]
            for group, lead in groups:
                weights[owner]["letters", group] += lead / float(heats[owner])
    for reasons, rest in zip(weights, rests.tolist()):
        ranked = sorted(reasons.items(), key=lambda reason: -abs(reason[1]))
        shown = [{kind: string, "weight": weight} for (kind, string), weight in ranked[:_SHOWN]]
        yield shown, rest + sum(weight for _, weight in ranked[_SHOWN:])


def _word_leads(
    scorer: Scorer, words: Words, ours: Array, theirs: Array, barred: Array | None
) -> Array:
    """Each word's part in its text's score, in nats: 0 if the text was settled without it."""
    owners = words.owners()
    closely = (scorer.read_words(words, barred).closely_read > 0)[owners]
    names = scorer.names(words, owners)
    shares = (
        np.ones(len(owners))
        if names is None
        else np.where(names, scorer.recipe.name_weight * closely, 1)
    )
    leads = np.zeros(len(owners))
    wanted = np.flatnonzero(shares)
    for start in range(0, len(wanted), _AT_ONCE):
        chosen = wanted[start : start + _AT_ONCE]
        gains = scorer.word_gains(words, chosen, barred, closely[chosen])
        rows = np.arange(len(chosen))
        leads[chosen] = gains[rows, ours[chosen]] - gains[rows, theirs[chosen]]
    scaled: Array = leads * shares * scorer.step
    return scaled


def _group_leads(
    scorer: Scorer, word: Spellings, ours: int, theirs: int
) -> tuple[list[tuple[str, float]], float]:
    """What each n-gram of a word adds, and what its length alone adds."""
    parts = []
    for chains in (layer.chains for layer in scorer.layers):
        rows = chains.gram_rows(word)
        parts.append(
            chains.table.total(rows.ravel(), np.arange(rows.size), rows.size) * chains.step
        )
    weights, bases = np.hstack(parts), np.hstack([layer.chains.bases for layer in scorer.layers])
    leads = (weights[:, ours] - weights[:, theirs]).reshape(len(word.letters), -1)
    letters = as_string(word.letters).replace(" ", "_")
    groups = [
        (letters[end - shorter : end + 1], float(leads[end, shorter]))
        for end, shorter in np.argwhere(leads).tolist()
    ]
    return groups, float(bases[ours] - bases[theirs]) * (len(letters) - 1)
