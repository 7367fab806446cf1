"""Answered records to counts, in memory that does not grow with the input."""

import heapq
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tellapart.arrays import Array
from tellapart.errors import BadValueError, TellapartError, at_line, quoted, shorten
from tellapart.limits import MAX_LABELS
from tellapart.records.batch import Batch, Record, refusals
from tellapart.records.fields import label_key, spell_label
from tellapart.records.values import read_weights, spelled_labels

CONFIDENCE_BINS = 1000
LEAST_PROBABILITY = 1e-15
_ODDS_BINS, _ODDS_RANGE = 1 << 17, 36
_MISTAKES_KEPT = 25


@dataclass(order=True, frozen=True)
class Mistake:
    confidence: float
    earliness: int
    label: str
    prediction: str
    place: str
    content: str


class Tally:
    """Labels are numbered from 1 as they are met, and 0 is no answer."""

    def __init__(self, keep_mistakes: bool = False) -> None:
        self.names = [""]
        self.rows = self.unlabelled = self.abstained = 0
        self.weight_squares = 0.0
        self.confusion = np.zeros((1, 1))  # [true label, answer]
        # By confidence: the weight of the answers, of the right ones, and of their confidence.
        self.by_confidence: Array | None = np.zeros((3, CONFIDENCE_BINS))
        self.surprise: float | None = 0.0
        # For each of the first two labels, its rows' weight by the log odds given to that label.
        self.by_odds: Array | None = np.zeros((2, _ODDS_BINS))
        self.mistakes: list[Mistake] = []
        self._keep_mistakes = keep_mistakes
        self._codes: dict[str | None, int] = {None: 0}
        self._keys: dict[str, int] = {}

    def add(self, batch: Batch, expected: str | None = None) -> None:
        """Count a batch, and reject its bad rows. `expected` stands in for every row's label."""
        check_answers(batch)
        weights = read_weights(batch)
        labels = spelled_labels([expected] * len(batch) if expected else batch.column("label"))
        unlabelled = labels.count(None)
        self.unlabelled += unlabelled
        if unlabelled or not weights.all():
            kept = [row for row in np.flatnonzero(weights).tolist() if labels[row] is not None]
            batch.keep(kept)
            weights, labels = weights[kept], [labels[row] for row in kept]
        truths = self._number(labels, batch)
        answers = self._number(spelled_labels(batch.column("prediction")), batch)
        if new_labels := len(self.names) - len(self.confusion):
            self.confusion = np.pad(self.confusion, (0, new_labels))
        np.add.at(self.confusion.reshape(-1), truths * len(self.names) + answers, weights)
        self.abstained += int((answers == 0).sum())
        self.weight_squares += float(np.square(weights).sum())
        confidences = np.array(batch.column("confidence"), float)
        self._add_confidences(
            confidences[answers > 0], (truths == answers)[answers > 0], weights[answers > 0]
        )
        given = (
            np.full(len(batch), np.nan)
            if expected
            else np.array(batch.column("label_probability"), float)
        )
        self._add_probabilities(
            given,
            np.where(truths == answers, confidences, 1 - confidences),
            truths,
            answers,
            weights,
        )
        if self._keep_mistakes:
            self._add_mistakes(batch, truths, answers, np.nan_to_num(confidences))
        self.rows += len(batch)

    def _number(self, labels: list[str | None], batch: Batch) -> Array:
        for label in [label for label in dict.fromkeys(labels) if label not in self._codes]:
            assert label is not None
            code = self._codes[label] = self._keys.setdefault(label_key(label), len(self.names))
            if code == len(self.names):
                self.names.append(label)
            if code > 2 * MAX_LABELS:  # as many in the truth as in the answers
                cause = (
                    f"there are over {2 * MAX_LABELS:,} labels and answers, the limit, so the "
                    "label "
                    "is an ID or a measurement. Name another column with featurize --label"
                )
                raise TellapartError(
                    at_line(batch.source, batch.numbers[labels.index(label)], cause)
                )
        return np.fromiter(map(self._codes.__getitem__, labels), np.intp, len(labels))

    def _add_confidences(self, confidences: Array, right: Array, weights: Array) -> None:
        if self.by_confidence is None or np.isnan(confidences).any():
            self.by_confidence = None
            return
        bins = np.minimum(
            (confidences * CONFIDENCE_BINS + 1e-9).astype(np.intp), CONFIDENCE_BINS - 1
        )
        for sums, values in zip(
            self.by_confidence, (weights, weights * right, weights * confidences)
        ):
            np.add.at(sums, bins, values)

    def _add_probabilities(
        self, given: Array, implied: Array, truths: Array, answers: Array, weights: Array
    ) -> None:
        if self.surprise is not None:
            self.surprise -= float((weights * np.log(np.maximum(given, LEAST_PROBABILITY))).sum())
            self.surprise = None if np.isnan(self.surprise) else self.surprise
        # With two labels, the confidence tells the other label's probability too.
        given = np.where(np.isnan(given) & (answers > 0), implied, given)
        if self.by_odds is None or len(self.names) > 3 or np.isnan(given).any():
            self.by_odds = None
            return
        odds = np.log(np.maximum(given, LEAST_PROBABILITY)) - np.log(
            np.maximum(1 - given, LEAST_PROBABILITY)
        )
        odds = np.where(truths == 1, -odds, odds)
        bins = np.rint(odds * (_ODDS_BINS / 2 / _ODDS_RANGE)).astype(np.intp) + _ODDS_BINS // 2
        np.add.at(self.by_odds.reshape(-1), (truths - 1) * _ODDS_BINS + bins, weights)

    def _add_mistakes(
        self, batch: Batch, truths: Array, answers: Array, confidences: Array
    ) -> None:
        wrong = np.flatnonzero((truths != answers) & (answers > 0))
        for row in wrong[np.argsort(-confidences[wrong], kind="stable")[:_MISTAKES_KEPT]].tolist():
            record = batch.records[row]
            content = shorten(str(record.get("text") or record.get("features") or ""), 300)
            names = self.names[truths[row]], self.names[answers[row]]
            self.mistakes.append(
                Mistake(
                    float(confidences[row]), -self.rows - row, *names, place_of(batch, row), content
                )
            )
        self.mistakes = heapq.nlargest(_MISTAKES_KEPT, self.mistakes)


def place_of(batch: Batch, row: int) -> str:
    """Where a record's text came from, or else where the record itself did."""
    record = batch.records[row]
    if "file" in record and "line" in record:
        return f"{record['file']}:{record['line']}"
    return f"{batch.source}:{batch.numbers[row]}"


def check_answers(batch: Batch) -> None:
    if not all(map(dict.__contains__, batch.records, ["prediction"] * len(batch))):
        batch.reject(refusals(batch.records, _check_answered))
    for field in ("label", "prediction"):
        batch.check(field, partial(spell_label, field=field), {str, int, type(None)})
    for field in ("confidence", "label_probability"):
        values = batch.column(field)
        if (
            not set(map(type, values)) <= {float, int}
            or not 0 <= min(values, default=0) <= max(values, default=0) <= 1
        ):
            batch.check(field, _check_probability, {type(None)})


def _check_answered(record: Record) -> None:
    if "prediction" not in record:
        raise BadValueError('the record has no "prediction". Pipe it through predict first')


def _check_probability(value: Any) -> None:
    if value is not None and (
        isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1
    ):
        raise BadValueError(f"a probability is {quoted(value)}. Give a number from 0 to 1")
