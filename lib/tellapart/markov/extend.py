"""Adding labels, or more text for old ones, to a scorer whose training data is not at hand."""

from dataclasses import replace

import numpy as np

from tellapart.features.examples import Examples
from tellapart.markov.build import build_scorer
from tellapart.markov.reading import read_texts
from tellapart.markov.scorer import Scorer
from tellapart.markov.train import Counted, count_columns, require_words
from tellapart.records.fields import label_key
from tellapart.reporter import Reporter

# A little text cannot list a language's words, so a new label takes this share of the gains of
# its nearest relative for the words that its own text lacks.
_INHERITED = 0.8
# More text for an old label is a second chain for it, less likely than the first by this much.
_SECOND_CHAIN_PRIOR = -2.0
_SAMPLE_TEXTS = 500


def extend(
    base: Scorer, base_weight: float, examples: Examples, reporter: Reporter
) -> tuple[Scorer, Counted]:
    """The scorer with a layer for these examples. The old tables stay as they are."""
    plain = replace(base.recipe, sources={}, keyboards=[], least_words=0, max_size=0)
    added = count_columns(examples, plain, False, reporter)
    require_words(added, examples, plain, 1, reporter)
    old = {label_key(column.answer or ""): column.answer for column in base.columns}
    weights = examples.row_weights()
    for place, column in enumerate(added.columns):
        rows = np.flatnonzero(examples.targets == examples.labels.index(column.name))
        answer = old.get(label_key(column.answer or ""))
        parent = _nearest(base, examples.take(rows[:: len(rows) // _SAMPLE_TEXTS + 1]), answer)
        prior = float(np.log(weights[rows].sum() / base_weight))
        if base.recipe.sources or base.recipe.priors or len(set(base.priors.tolist())) == 1:
            prior = (
                base.columns[parent].prior + _SECOND_CHAIN_PRIOR
                if answer
                else base.recipe.default_prior
            )
        added.columns[place] = replace(
            column,
            answer=answer or column.answer,
            prior=round(prior, 4),
            parent=parent,
            inherits=1.0 if answer else _INHERITED,
        )
    return build_scorer(added.columns, added.vocabularies, base.recipe, reporter, base=base), added


def _nearest(base: Scorer, sample: Examples, answer: str | None) -> int:
    """The old column that fits these texts best, among those of this answer if there is one."""
    totals = read_texts(base, sample.texts or []).scores.sum(axis=0)
    fitting = [
        column.answer == answer if answer else column.answer is not None for column in base.columns
    ]
    return int(np.where(fitting, totals, -np.inf).argmax())
