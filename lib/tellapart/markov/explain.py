"""The words, or the letter groups of a single word, that set one column above another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tellapart.arrays import Array
from tellapart.markov.confidence import priors
from tellapart.markov.reading import find_names, read_block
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
    starts = priors(scorer, barred).astype(float)
    rests = starts[ours] - starts[theirs]
    for words, owners, skimmed, spelt in _as_read(scorer, texts, barred):
        leads = (
            _word_leads(scorer, words, ours[owners], theirs[owners], barred, skimmed, spelt)
            / heats[owners]
        )
        alone = (words.counts == 1)[words.owners] & (not scorer.recipe.lexicon)
        chosen = np.flatnonzero(~alone & (leads != 0))
        strings = Spellings.of_words(words, chosen).strings()
        for owner, word, lead in zip(owners[chosen].tolist(), strings, leads[chosen].tolist()):
            weights[owner]["word", word] += lead
        singles = np.flatnonzero(alone)
        for start in range(0, len(singles), _AT_ONCE // 16):
            own = owners[chosen := singles[start : start + _AT_ONCE // 16]]
            groups, lengths = _group_leads(
                scorer, Spellings.of_words(words, chosen), ours[own], theirs[own]
            )
            np.add.at(rests, own, lengths / heats[own])
            scales = list(zip(own.tolist(), heats[own].tolist()))
            for place, group, lead in groups:
                weights[scales[place][0]]["letters", group] += lead / scales[place][1]
    for reasons, rest in zip(weights, rests.tolist()):
        ranked = sorted(reasons.items(), key=lambda reason: -abs(reason[1]))
        shown = [{kind: string, "weight": weight} for (kind, string), weight in ranked[:_SHOWN]]
        yield shown, rest + sum(weight for _, weight in ranked[_SHOWN:])


def _as_read(
    scorer: Scorer, texts: Sequence[str], barred: Array | None
) -> Iterator[tuple[Words, Array, bool, Array]]:
    """Words as the scoring saw them, the text of each, whether they were only skimmed, and
    whether each was spelt out if unknown."""
    tokeniser = scorer.recipe.tokeniser
    for block in cut_into_blocks(texts):
        evidence = read_block(scorer, block.texts, barred)
        settled, spelt = evidence.closely_read == 0, evidence.letters > 0
        for skimmed, split in ((True, tokeniser.skim), (False, tokeniser.split)):
            pieces = np.flatnonzero(settled == skimmed)
            words = split([block.texts[piece] for piece in pieces.tolist()])
            yield words, block.owners[pieces][words.owners], skimmed, spelt[pieces][words.owners]


def _word_leads(
    scorer: Scorer,
    words: Words,
    ours: Array,
    theirs: Array,
    barred: Array | None,
    skimmed: bool,
    spelt: Array,
) -> Array:
    """Each word's part in its text's score, in nats."""
    leads = np.zeros(len(ours))
    for start in range(0, len(ours), _AT_ONCE):
        chosen = np.arange(start, min(start + _AT_ONCE, len(ours)))
        gains = scorer.word_gains(words, chosen, barred, skimmed, spelt[chosen])
        leads[chosen] = gains[chosen - start, ours[chosen]] - gains[chosen - start, theirs[chosen]]
    leads[find_names(words, scorer.recipe)[0]] *= 0 if skimmed else scorer.recipe.name_weight
    return leads * scorer.step


def _group_leads(
    scorer: Scorer, words: Spellings, ours: Array, theirs: Array
) -> tuple[list[tuple[int, str, float]], Array]:
    """What each n-gram adds, with its word's place, and what each word's length alone adds."""
    parts = []
    for chains in (layer.chains for layer in scorer.layers):
        rows = chains.gram_rows(words)
        parts.append(
            chains.table.total(rows.ravel(), np.arange(rows.size), rows.size) * chains.step
        )
    weights = np.hstack(parts).reshape(len(words.letters), -1, len(scorer.columns))
    ends, owners = np.arange(len(weights)), np.repeat(np.arange(len(words)), words.sizes)
    leads = weights[ends, :, ours[owners]] - weights[ends, :, theirs[owners]]
    letters, (ends, lengths) = as_string(words.letters).replace(" ", "_"), np.nonzero(leads)
    groups = [
        letters[start : end + 1] for start, end in zip((ends - lengths).tolist(), ends.tolist())
    ]
    bases = np.hstack([layer.chains.bases for layer in scorer.layers]).astype(float)
    found = zip(owners[ends].tolist(), groups, leads[ends, lengths].tolist())
    return list(found), (bases[ours] - bases[theirs]) * (words.sizes - 1)
