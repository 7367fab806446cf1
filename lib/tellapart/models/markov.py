"""A model of letter chains, with or without a lexicon."""

import math
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from tellapart.arrays import Array, softmax
from tellapart.errors import ensure
from tellapart.markov import confidence
from tellapart.markov.chains import Chains
from tellapart.markov.reading import Evidence, read_texts
from tellapart.markov.recipe import Recipe, check_settings
from tellapart.markov.scorer import Column, Layer, Scorer
from tellapart.markov.table import ScoreTable
from tellapart.models.file import ModelFile
from tellapart.models.model import Json, Model, Verdict, explanation
from tellapart.records.batch import Batch


class MarkovModel(Model):
    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        self.scorer = _read_scorer(file)
        columns = self.scorer.columns
        self.aliases = {column.name: column.answer for column in columns if column.answer}
        places = {label: place for place, label in enumerate(self.labels)}
        # Each column's label, or -1 for no answer, and each label's first column.
        self._answers = np.array([-1 if c.answer is None else places[c.answer] for c in columns])
        self._firsts = np.array([self._answers.tolist().index(place) for place in places.values()])
        self._others = [
            (column, label)
            for column, label in enumerate(self._answers.tolist())
            if label >= 0 and self._firsts[label] != column
        ]

    def read(self, batch: Batch, text_field: str) -> Sequence[str]:
        return batch.texts(text_field)

    def _barred(self, allowed: Array | None) -> Array | None:
        return None if allowed is None else np.flatnonzero(~np.append(allowed, True)[self._answers])

    def judge(self, inputs: Sequence[str], allowed: Array | None) -> Verdict:
        barred = self._barred(allowed)
        evidence = read_texts(self.scorer, inputs, barred)
        columns, chances = confidence.clear_winners(evidence, self.scorer, barred)
        best = self._answers[columns]
        others = np.flatnonzero((chances == 0) | (best < 0))
        rest = Verdict.of(self._probabilities(evidence.take(others), allowed))
        best[others], chances[others] = rest.best, rest.confidence
        return Verdict(
            best, chances.astype(np.float32), lambda: self._probabilities(evidence, allowed)
        )

    def _probabilities(self, evidence: Evidence, allowed: Array | None) -> Array:
        logits = confidence.logits(evidence, self.scorer, self._barred(allowed))
        best = logits.argmax(axis=1)
        chances = softmax(logits, tops=logits[np.arange(len(best)), best][:, None])
        probabilities = chances.take(self._firsts, axis=1, mode="wrap")
        for column, label in self._others:
            probabilities[:, label] += chances[:, column]
        # What the model cannot vouch for is spread evenly over the labels.
        trust = confidence.trust(evidence, best, self.scorer)
        doubt = 1 - trust * (1 - chances[:, self._answers < 0].sum(axis=1))
        choices = len(self.labels) if allowed is None else int(allowed.sum())
        probabilities *= trust[:, None]
        probabilities += np.where(doubt > 1e-7, doubt / choices, 0)[:, None]
        if allowed is not None:
            probabilities *= allowed
        probabilities[
            confidence.is_nothing(evidence, best, self.scorer) | (self._answers[best] < 0)
        ] = 0
        return probabilities

    def explain(
        self, inputs: Sequence[str], best: Array, rivals: Array, allowed: Array | None
    ) -> list[Json]:
        from tellapart.markov.explain import weigh_reasons

        barred = self._barred(allowed)
        evidence = read_texts(self.scorer, inputs, barred)
        logits = confidence.logits(evidence, self.scorer, barred)
        ours, theirs = (
            np.where(self._answers == labels[:, None], logits, -np.inf).argmax(axis=1)
            for labels in (best, rivals)
        )
        rows = np.arange(len(inputs))
        scores = np.nan_to_num(logits[rows, ours] - logits[rows, theirs], posinf=0)
        heats = confidence.temperatures(evidence.words, self.scorer.recipe)
        found = weigh_reasons(self.scorer, inputs, ours, theirs, heats, barred)
        return [
            explanation(score, self.labels[rival], reasons, rest)
            for score, rival, (reasons, rest) in zip(scores.tolist(), rivals.tolist(), found)
        ]

    def spans(self, inputs: Sequence[str], best: Array, allowed: Array | None) -> list[list[Json]]:
        from tellapart.markov.spans import find_switches

        barred = np.flatnonzero(
            ~np.append(np.ones(len(self.labels), bool) if allowed is None else allowed, False)[
                self._answers
            ]
        )
        spans = []
        for text, label, switches in zip(
            inputs, best.tolist(), find_switches(self.scorer, inputs, self._answers, barred)
        ):
            switches = switches if len(switches) > 1 else [(0, label)]
            ends = [start for start, _ in switches[1:]] + [len(text)]
            spans.append(
                [
                    {"start": start, "end": end, "label": self.labels[answer]}
                    for (start, answer), end in zip(switches, ends)
                ]
            )
        return spans

    def describe(self) -> Json:
        chains = [
            {key: row[key] for key in ("name", "answer", "prior", "words", "letter_groups")}
            for row in self.file.rows
            if row["answer"] is not None
        ]
        recipe = self.scorer.recipe
        return {"chains": chains, "licence": recipe.licence, "credits": recipe.credits}


def markov_file(
    scorer: Scorer, telling: list[tuple[list[str], list[str]]], rows: float
) -> ModelFile:
    """The file for a scorer, with each column's telling words and letter groups."""
    header = {
        "kind": "markov",
        "labels": sorted({column.answer for column in scorer.columns if column.answer is not None}),
        "features": ["text"],
        "options": asdict(scorer.recipe),
        "training_weight": rows,
    }
    file = ModelFile(header)
    for column, (words, groups) in zip(scorer.columns, telling):
        file.rows.append({**asdict(column), "words": words, "letter_groups": groups})
    for place, layer in enumerate(scorer.layers):
        file.arrays[f"{place}.bases"] = layer.chains.bases
        for part, table in (("chains", layer.chains.table), ("lexicon", layer.lexicon)):
            for name, array in table.arrays().items() if table else ():
                file.arrays[f"{place}.{part}.{name}"] = array
    return file


def _read_scorer(file: ModelFile) -> Scorer:
    check_settings(file.header["options"])
    recipe = Recipe(**file.header["options"])
    ensure(0 < file.header["training_weight"] < math.inf, "no training weight")
    columns = [_read_column(row) for row in file.rows]

    def table(prefix: str) -> ScoreTable:
        parts = {name.removeprefix(prefix): array for name, array in file.arrays.items()}
        return ScoreTable.from_arrays(parts)

    layers: list[Layer] = []
    width = 0
    while width < len(columns):
        place = len(layers)
        chains = Chains(table(f"{place}.chains."), file.arrays[f"{place}.bases"], recipe.order)
        ensure(
            chains.bases.shape == (chains.table.width,) and chains.bases.dtype == "f4", "bad bases"
        )
        ensure((abs(chains.bases) < 1e6).all(), "a base is wild")
        ensure(
            all(column.parent < max(width, 1) for column in columns[width:][: chains.table.width]),
            "a bad parent",
        )
        width += chains.table.width
        lexicon = table(f"{place}.lexicon.") if recipe.lexicon else None
        ensure(
            not lexicon or (lexicon.width == width and len(lexicon.levels) and lexicon.briefs.size),
            "a bad lexicon",
        )
        layers.append(Layer(chains, lexicon))
    ensure(width == len(columns), "chains and labels differ in number")
    return Scorer(recipe, columns, layers)


def _read_column(row: Json) -> Column:
    column = Column(**{key: row[key] for key in row if key not in ("words", "letter_groups")})
    numbers = (column.prior, column.coverage, column.entropy, column.inherits)
    ensure(all(abs(number) <= 1000 for number in numbers), "a wild number")
    ensure(isinstance(column.parent, int) and column.parent >= 0, "a bad parent")
    ensure(set(row) > set(asdict(column)), "a chain's row is incomplete")
    for strings in ([column.name], row["words"], row["letter_groups"]):
        ensure(
            isinstance(strings, list) and all(isinstance(one, str) for one in strings), "no string"
        )
    return column
