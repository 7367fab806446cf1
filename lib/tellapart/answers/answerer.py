"""Adding a model's answers to records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import orjson

from tellapart.answers.plain import parse_plain
from tellapart.answers.splice import Parts, json_numbers, rounded, spliced
from tellapart.arrays import Array
from tellapart.errors import TellapartError, listed, quoted
from tellapart.models.model import Model
from tellapart.records.batch import Batch, Record, exact_records, parse_chunk
from tellapart.records.faults import Fault
from tellapart.records.fields import ANSWER_FIELDS, label_key, spell_label
from tellapart.records.output import interleave, json_lines
from tellapart.records.source import Chunk
from tellapart.records.values import spelled_labels

_SCORES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class AnswerOptions:
    text_field: str = "text"
    labels: tuple[str, ...] = ()
    min_confidence: float = 0.0
    top: int | None = None
    probability: str | None = None
    explain: bool = False
    spans: bool = False
    where: tuple[str, ...] = ()


class Answerer:
    def __init__(self, model: Model, options: AnswerOptions) -> None:
        self._model, self._options = model, options
        own = {label_key(label): place for place, label in enumerate(model.labels)}
        aliases = {label_key(name): own[label_key(label)] for name, label in model.aliases.items()}
        self._places = aliases | own
        self._json_labels = np.array([*map(orjson.dumps, model.labels), b"null"], object)
        self._allowed = self._mask("--labels", options.labels)[:-1] if options.labels else None
        self._wanted = self._mask("--where", options.where) if options.where else None
        self._named = (
            None
            if options.probability is None
            else self._place("--probability", options.probability)
        )
        if options.spans:
            model.spans([], np.zeros(0, np.intp), None)  # to refuse before any input is read

    def _place(self, option: str, label: str) -> int:
        if label_key(label) in self._places:
            return self._places[label_key(label)]
        if (option, label) == ("--where", "null"):
            return -1
        raise TellapartError(
            f"{option}: the model has no label {quoted(label)}. It has: "
            f"{listed(self._model.labels, 20)}; show-model lists them all"
        )

    def _mask(self, option: str, values: Sequence[str]) -> Array:
        """Which labels are named, and last whether no answer is."""
        mask = np.zeros(len(self._model.labels) + 1, bool)
        for value in values:
            for label in [value] if label_key(value) in self._places else value.split(","):
                mask[self._place(option, label.strip())] = True
        return mask

    def answer_chunk(self, chunk: Chunk, skip_bad: bool) -> tuple[bytes, list[Fault]]:
        """A row takes a score for every label, so many short lines are answered in parts."""
        answers, faults = [], list[Fault]()
        most_rows = max(_SCORES_AT_ONCE // max(len(self._model.labels), 100), 256)
        for piece in chunk.pieces(len(chunk.data), most_rows):
            if skip_bad or not faults:
                lines, more = self._answer_piece(piece, skip_bad)
                answers.append(lines)
                faults += more
        return b"".join(answers), faults

    def _answer_piece(self, chunk: Chunk, skip_bad: bool) -> tuple[bytes, list[Fault]]:
        text_only = self._model.kind == "markov" and self._options.text_field == "text"
        batch = (parse_plain(chunk) if text_only else None) or parse_chunk(chunk, skip_bad)
        return self.answer(batch), batch.faults

    def answer(self, batch: Batch) -> bytes:
        """The lines with answers. Adding to each line's own bytes keeps its values exact."""
        fields = set().union(*batch.records)
        if not fields.isdisjoint(ANSWER_FIELDS) or not all(batch.records):
            batch.data = json_lines(map(without_answers, exact_records(batch)))
        parts = self.members(batch, fields)
        return spliced(batch, parts)

    def members(self, batch: Batch, fields: set[str]) -> Parts:
        """The answers as the end of each record's JSON. Bad and unwanted rows leave the batch."""
        options = self._options
        if "label" in fields:
            batch.check("label", spell_label, {str, int, type(None)})
        inputs = self._model.read(batch, options.text_field)
        if not len(batch):
            return []
        verdict = self._model.judge(inputs, self._allowed)
        best, confidence = verdict.best, rounded(verdict.confidence)
        judged = confidence > 0
        answers = np.where(judged & (confidence >= options.min_confidence), best, -1)
        parts: Parts = [b'"prediction":', self._json_labels.take(answers).tolist()]
        parts += [b',"confidence":', json_numbers(confidence * (answers >= 0))]
        if "label" in fields:
            parts.append(self._label_probabilities(batch, verdict.probabilities, judged))
        if self._named is not None:
            parts += [
                b',"probability":',
                json_numbers(rounded(verdict.probabilities[:, self._named])),
            ]
        if options.top:
            parts += [b',"candidates":[', self._candidates(verdict.probabilities, judged), b"]"]
        if options.explain:
            reasons = self._model.explain(
                inputs, best, self._ranked(verdict.probabilities, 2)[:, -1], self._allowed
            )
            parts += [
                b',"explanation":',
                [orjson.dumps(one if ok else None) for one, ok in zip(reasons, judged)],
            ]
        if options.spans:
            spans = self._model.spans(inputs, best, self._allowed)
            parts += [
                b',"spans":',
                [orjson.dumps(one if ok else []) for one, ok in zip(spans, judged)],
            ]
        if self._wanted is not None:
            kept = np.flatnonzero(self._wanted[answers]).tolist()
            batch.keep(kept)
            parts = [
                part if isinstance(part, bytes) else [part[row] for row in kept] for part in parts
            ]
        return [*parts, b"}\n"]

    def _label_probabilities(
        self, batch: Batch, probabilities: Array, judged: Array
    ) -> list[bytes]:
        labels = spelled_labels(batch.column("label"))
        known = {own: self._places.get(label_key(own), -1) if own else -1 for own in set(labels)}
        places = np.array([known[label] for label in labels])
        # Where the model has no answer, it favours no label.
        given = np.where(
            judged, probabilities[np.arange(len(places)), places], 1 / len(self._model.labels)
        )
        numbers = json_numbers(rounded(given * (places >= 0)))
        return [
            b',"label_probability":' + number if label else b""
            for label, number in zip(labels, numbers)
        ]

    def _ranked(self, probabilities: Array, count: int) -> Array:
        """The best labels of each row, in order, from those allowed."""
        left = probabilities.copy()
        if self._allowed is not None:
            left[:, ~self._allowed] = -1
        count = min(count, left.shape[1] if self._allowed is None else int(self._allowed.sum()))
        if count > 16:
            return np.argsort(-left, axis=1, kind="stable")[:, :count]
        ranked = np.empty((len(left), count), np.intp)
        for rank in range(count):
            ranked[:, rank] = left.argmax(axis=1)
            left[np.arange(len(left)), ranked[:, rank]] = -1
        return ranked

    def _candidates(self, probabilities: Array, judged: Array) -> list[bytes]:
        ranked = self._ranked(probabilities, self._options.top or 1)
        shares = rounded(np.take_along_axis(probabilities, ranked, axis=1))
        parts: Parts = []
        for labels, numbers in zip(ranked.T, shares.T):
            parts += [
                b'},{"label":' if parts else b'{"label":',
                self._json_labels.take(labels).tolist(),
            ]
            parts += [b',"probability":', json_numbers(numbers)]
        lists = interleave([*parts, b"}\n"], len(ranked)).split(b"\n")[:-1]
        for row in np.flatnonzero(~judged).tolist():
            lists[row] = b""
        return lists


def without_answers(record: Record) -> Record:
    return {name: value for name, value in record.items() if name not in ANSWER_FIELDS}
