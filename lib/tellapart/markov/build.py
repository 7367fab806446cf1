"""Vocabularies to a scorer, in stages: chains, lexicon, what is usual for each column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellapart.arrays import Array
from tellapart.markov.chains import Chains
from tellapart.markov.lexicon import weigh_words
from tellapart.markov.mixing import script_shares
from tellapart.markov.recipe import Recipe
from tellapart.markov.scorer import Column, Layer, Scorer
from tellapart.markov.smoothing import train_chain
from tellapart.markov.vocabulary import Vocabulary
from tellapart.reporter import PartReporter, Reporter
from tellapart.text.spelling import EDGE, Spellings

# Of a size limit, the share for the chains if there is a lexicon too.
_CHAIN_ROOM = 0.36
_BYTES_PER_GRAM = 5.0
# A label that shares its script with no other needs only this share of a chain, and of the
# known words that vouch for other labels.
_LONE_SCRIPT_ROOM, _LONE_SCRIPT_COVERAGE = 0.2, 0.3
_SAMPLE_WORDS = 2000


def build_scorer(
    columns: Sequence[Column],
    vocabularies: Sequence[Vocabulary],
    recipe: Recipe,
    reporter: Reporter,
    room: float | None = None,
    base: Scorer | None = None,
) -> Scorer:
    """A scorer for these columns in `room` bytes, or `base` with them added as a layer.

    A vocabulary's counts are frequencies if the recipe has a lexicon.
    """
    old_columns, old_layers = (base.columns, base.layers) if base else ([], [])
    chain_room = room and room * (_CHAIN_ROOM if recipe.lexicon else 1)
    chains = _build_chains(vocabularies, recipe, chain_room, PartReporter(reporter, 0, 2))
    all_columns = [*old_columns, *columns]
    lexicon = None
    if recipe.lexicon:

        def unlisted(spellings: Spellings, hashes: Array) -> Array:
            scores = chains.score(spellings) + np.float32(np.log(recipe.chain_share))
            if base is None:
                return scores
            old = base.log_probabilities(spellings, hashes)
            for place, column in enumerate(columns):
                inherited = old[:, column.parent] - recipe.cap * (1 - column.inherits)
                scores[:, place] = np.maximum(scores[:, place], inherited)
            return np.hstack([old, scores])

        priors = np.array([column.prior for column in all_columns], np.float32)
        sized = replace(recipe, max_size=recipe.max_size if room else 0)
        words = weigh_words(
            vocabularies, unlisted, priors - priors.max(), sized, PartReporter(reporter, 1, 2)
        )
        lexicon = words.table(len(all_columns), room and room - chains.table.nbytes)
    scorer = Scorer(recipe, all_columns, [*old_layers, Layer(chains, lexicon)])
    alone = _alone_in_script(vocabularies) & (base is None)
    measured = [
        _with_usual(column, len(old_columns) + place, vocabularies[place], scorer, alone[place])
        for place, column in enumerate(columns)
    ]
    return Scorer(recipe, [*old_columns, *measured], scorer.layers)


def _build_chains(
    vocabularies: Sequence[Vocabulary], recipe: Recipe, room: float | None, reporter: Reporter
) -> Chains:
    seen = np.zeros(0x110000, bool)
    for words in vocabularies:
        seen[words.spellings.letters] = True
    seen[EDGE] = recipe.smoothing != "add-one"
    # A lexicon's chains must be comparable with those that `--extend` adds later.
    alphabet_size = 4096 if recipe.lexicon and recipe.smoothing != "add-one" else int(seen.sum())
    shares = _room_shares(vocabularies) if room else np.zeros(len(vocabularies))
    grams = (room or 0) / _BYTES_PER_GRAM
    while True:
        trained = []
        for place, words in enumerate(vocabularies):
            reporter.progress(place / len(vocabularies))
            most = max(int(grams * shares[place]), 1) if room else None
            trained.append(train_chain(*_chain_words(words, recipe), recipe, alphabet_size, most))
        chains = Chains.build(trained, recipe.order, compact=room is not None)
        slack = 1.3 if recipe.lexicon else 1  # the lexicon takes whatever is left
        if not room or chains.table.nbytes <= room * slack or grams < len(vocabularies):
            return chains
        grams *= 0.9 * room / chains.table.nbytes


def _chain_words(words: Vocabulary, recipe: Recipe) -> tuple[Spellings, Array]:
    """The words to train a chain on, and their weights. It is there for rare words, so it hears
    frequent ones less than their counts."""
    if not recipe.lexicon:
        return words.spellings, words.counts**recipe.count_power
    return words.spellings, (words.counts / np.quantile(words.counts, 0.2)) ** recipe.count_power


def _alone_in_script(vocabularies: Sequence[Vocabulary]) -> Array:
    scripts = [max(shares, key=shares.__getitem__) for shares in map(script_shares, vocabularies)]
    users = Counter(scripts)
    return np.array([users[script] == 1 for script in scripts])


def _room_shares(vocabularies: Sequence[Vocabulary]) -> Array:
    needs = np.sqrt([len(words) for words in vocabularies])
    needs *= np.where(_alone_in_script(vocabularies), _LONE_SCRIPT_ROOM, 1)
    shares: Array = needs / needs.sum()
    return shares


def _with_usual(
    column: Column, place: int, words: Vocabulary, scorer: Scorer, alone: bool
) -> Column:
    """Measure a column on its own words, drawn at even steps through their frequencies."""
    if not scorer.recipe.lexicon:
        return column
    steps = (np.arange(_SAMPLE_WORDS) + 0.5) / _SAMPLE_WORDS
    running = np.searchsorted(np.cumsum(words.counts), steps * words.counts.sum())
    rows = scorer.look_up(words.hashes[running])
    gain = scorer.known_totals(rows, np.zeros(_SAMPLE_WORDS, np.intp), 1)[0, place] * scorer.step
    # New text has words that the training text lacks, the more so the smaller that was.
    seen = min(words.counts.sum(), 1) * min(1, (len(words) / 50_000) ** 0.12)
    seen *= _LONE_SCRIPT_COVERAGE if alone else 1
    listed = words.spellings.take(np.linspace(0, len(words) - 1, min(len(words), 500)).astype(int))
    cost = -scorer.chain_scores(listed)[:, place].sum() / (listed.sizes - 1).sum()
    return replace(
        column, coverage=round(float(gain * seen / _SAMPLE_WORDS), 3), entropy=round(float(cost), 3)
    )
