"""Examples to a scorer: choose the settings, count, build, calibrate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from tellapart.arrays import Array, run_heads, softmax
from tellapart.errors import TellapartError, counted, listed, quoted
from tellapart.features.examples import Examples
from tellapart.features.folds import hold_out
from tellapart.markov.build import build_scorer
from tellapart.markov.confidence import temperatures
from tellapart.markov.mixing import Source, keyboard_mash, mix_sources
from tellapart.markov.reading import read_texts
from tellapart.markov.recipe import Recipe
from tellapart.markov.scorer import Column, Scorer
from tellapart.markov.vocabulary import Vocabulary, count_words
from tellapart.reporter import PartReporter, Reporter
from tellapart.text.words import Tokeniser

TEXTBOOK = {
    "order": 2,
    "first_letter": "any",
    "smoothing": "add-one",
    "lexicon": False,
    "count_power": 1.0,
}
# For single words that are mostly new, such as names: all rests on the chain.
_FOR_NEW_WORDS = {
    "lexicon": False,
    "mean_of_orders": 3,
    "kneser_ney": True,
    "discount": 0.9,
    "back_off": 0.1,
    "count_power": 0.5,
}
# A user's sentences give a small lexicon, so no one word is trusted as far as in a word list.
_FOR_SENTENCES = {"back_off": 4.0, "chain_share": 0.4, "cap": 7.0, "character_cap": 7.0}
_SAMPLE_TEXTS = 5000
_SAMPLE_LETTERS = 2000
_MOST_ROWS_TO_CALIBRATE = 40_000
_LEAST_ROWS_TO_CALIBRATE = 100
# Words seen once are rarer than their count says, by about this much of a count.
_COUNT_DISCOUNT = 0.5
MASH = "(keyboard)"


@dataclass
class Counted:
    columns: list[Column]
    vocabularies: list[Vocabulary]


def suited_settings(examples: Examples) -> dict[str, Any]:
    """What suits these texts: sentences and word counts get a lexicon, lists of words do not."""
    texts = examples.texts or []
    sample = [text[:_SAMPLE_LETTERS] for text in texts[:: len(texts) // _SAMPLE_TEXTS + 1]]
    words = count_words(sample, np.ones(len(sample)), Tokeniser())
    everything = count_words(sample, np.ones(len(sample)), Tokeniser(symbols=True))
    weights = examples.row_weights()
    is_counts = weights.max() > 20 * np.median(weights)
    repeats = words.counts.sum() > 1.5 * len(words)
    settings: dict[str, Any] = {
        "symbols": bool(everything.counts.sum() > 1.02 * words.counts.sum())
    }
    if words.counts.sum() < 2 * len(sample) and not is_counts and not repeats:
        settings |= _FOR_NEW_WORDS
    elif not is_counts:
        settings |= _FOR_SENTENCES
    # A list of counts has no punctuation, while the text that it will be used on has.
    return settings | ({"symbols": False} if is_counts else {})


def count_columns(
    examples: Examples, recipe: Recipe, equal_priors: bool, reporter: Reporter
) -> Counted:
    """A column for each label that has words, and its vocabulary."""
    if recipe.sources:
        vocabularies = mix_sources(count_sources(examples, recipe, reporter), recipe)
    else:
        parts = _count_parts(examples, examples.targets, recipe, reporter)
        vocabularies = {examples.labels[label]: words for label, words in parts}
        if recipe.lexicon:
            vocabularies = {label: as_frequencies(words) for label, words in vocabularies.items()}
    totals = np.bincount(examples.targets, examples.row_weights(), len(examples.labels))
    priors = dict(zip(examples.labels, np.log(np.maximum(totals / totals.sum(), 1e-30)).tolist()))
    if equal_priors or recipe.sources or recipe.priors:
        priors = {} if equal_priors else recipe.priors
    return name_columns(vocabularies, priors, recipe)


def name_columns(
    vocabularies: dict[str, Vocabulary], priors: dict[str, float], recipe: Recipe
) -> Counted:
    if recipe.keyboards:
        vocabularies = {**vocabularies, MASH: as_frequencies(keyboard_mash(recipe.keyboards), 0.01)}
    columns = []
    for name in vocabularies:
        answer = None if name == MASH else recipe.answers.get(name, name)
        columns.append(Column(name, answer, round(priors.get(name, recipe.default_prior), 4)))
    return Counted(columns, list(vocabularies.values()))


def as_frequencies(words: Vocabulary, total: float = 1.0) -> Vocabulary:
    discounted = words.counts - _COUNT_DISCOUNT * min(words.counts.min(), 1)
    return words.with_counts(discounted * total / words.counts.sum())


def count_sources(
    examples: Examples, recipe: Recipe, reporter: Reporter
) -> dict[str, list[Source]]:
    """Each label's words, counted apart for each pattern of file names in the recipe."""
    assert examples.files is not None
    patterns = list(recipe.sources)
    matches = [
        next(
            (place for place, pattern in enumerate(patterns) if fnmatchcase(f"/{name}", pattern)),
            len(patterns),
        )
        for name in examples.files.words
    ]
    weights = [*recipe.sources.values(), 1.0]
    keys = examples.targets * len(weights) + examples.files.per_row(matches, len(patterns))
    sources: dict[str, list[Source]] = {}
    for key, words in _count_parts(examples, keys, recipe, reporter):
        label, source = divmod(key, len(weights))
        if weights[source]:
            sources.setdefault(examples.labels[label], []).append((weights[source], words))
    return sources


def _count_parts(
    examples: Examples, keys: Array, recipe: Recipe, reporter: Reporter
) -> Iterator[tuple[int, Vocabulary]]:
    texts, weights = examples.texts or [], examples.row_weights()
    order = np.argsort(keys, kind="stable")
    parts = np.split(order, run_heads(keys[order])[1:])
    for place, rows in enumerate(parts):
        reporter.progress(place / len(parts))
        words = count_words([texts[row] for row in rows.tolist()], weights[rows], recipe.tokeniser)
        if len(words):
            yield int(keys[rows[0]]), words


def require_words(
    counted_columns: Counted, examples: Examples, recipe: Recipe, least: int, reporter: Reporter
) -> None:
    names = {column.name for column in counted_columns.columns} - {MASH}
    wordless = [label for label in examples.labels if label not in names]
    if len(names) < least:
        raise TellapartError(
            f"the texts of {quoted(wordless[0])} have too few words, and {counted(least, 'label')} "
            "with words must remain. Check the text column, or use train-ada"
        )
    if wordless:
        reporter.note(
            f"left out {listed(wordless, 40)}: under {counted(max(recipe.least_words, 1), 'word')}"
        )


def calibrate(
    examples: Examples, recipe: Recipe, equal_priors: bool, seed: int, reporter: Reporter
) -> Recipe:
    """The recipe with the temperature that gives the least log loss on rows held out."""
    if len(examples) < _LEAST_ROWS_TO_CALIBRATE:
        return recipe
    count = max(5, len(examples) // _MOST_ROWS_TO_CALIBRATE)
    splits = hold_out(
        examples.targets, examples.groups, count, 3 if len(examples) < 2000 else 1, seed
    )
    heats = [
        replace(recipe, temperature=round(float(heat), 3), temperature_power=power)
        for power in (0.0, 0.25, 0.5, 0.75)
        for heat in np.geomspace(0.7, 12, 16)
    ]
    losses = np.zeros(len(heats))
    for place, (train, check) in enumerate(splits):
        quiet = PartReporter(reporter, place, len(splits))
        part = count_columns(examples.take(train), recipe, equal_priors, Reporter())
        if len(part.columns) > 1:
            scorer = build_scorer(part.columns, part.vocabularies, recipe, quiet)
            losses += _losses(
                scorer, examples.take(check[:: len(check) // 4000 + 1]), heats, equal_priors
            )
    return heats[int(losses.argmin())] if losses.any() else recipe


def _losses(scorer: Scorer, check: Examples, heats: list[Recipe], balance: bool) -> Array:
    evidence = read_texts(scorer, check.texts or [])
    names = np.array([column.name for column in scorer.columns])
    right = np.array(check.labels)[check.targets, None] == names
    weights = replace(check, weights=None).row_weights(balance)
    losses = []
    for heat in heats:
        scale = scorer.step / temperatures(evidence.words, heat)
        chances = (softmax(evidence.scores * scale[:, None] + scorer.priors) * right).sum(axis=1)
        losses.append(-(weights * np.log(chances + 1e-6)).sum())
    return np.array(losses)
