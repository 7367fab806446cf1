"""The Python interface: the commands' own code, on lists instead of pipes."""

import gc
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, Literal

import orjson

from tellapart.answers.answerer import Answerer, AnswerOptions, without_answers
from tellapart.errors import TellapartError, listed, quoted
from tellapart.metrics.evaluation import Evaluation
from tellapart.models.model import Model
from tellapart.models.store import load_model
from tellapart.models.trainer import Trainer
from tellapart.records.batch import Batch, Record
from tellapart.records.faults import BadLines
from tellapart.records.fields import ANSWER_FIELDS
from tellapart.records.output import interleave, open_output
from tellapart.reporter import Reporter

Path = str | os.PathLike[str]
_ROWS_AT_ONCE = 2048


@contextmanager
def _without_collection() -> Iterator[None]:
    """Records hold no cycles, and searching a growing list of them for garbage doubles the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Classifier:
    """A trained model. Get one from `load` or `train`."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def labels(self) -> list[str]:
        return list(self._model.labels)

    @_without_collection()
    def predict(
        self,
        items: Iterable[str | Mapping[str, Any]],
        *,
        labels: Sequence[str] = (),
        min_confidence: float = 0.0,
        top: int | None = None,
        probability: str | None = None,
        explain: bool = False,
        spans: bool = False,
        text_field: str = "text",
    ) -> list[Record]:
        """A new record with the answers for each text or record, as `predict` writes it."""
        if top is not None and top < 1:
            raise TellapartError(f"top is {top}. Give 1 or more")
        named = (labels,) if isinstance(labels, str) else tuple(labels)
        options = AnswerOptions(text_field, named, min_confidence, top, probability, explain, spans)
        answerer, answered = Answerer(self._model, options), list[Record]()
        for batch in _batches(items, text_field):
            fields = set().union(*batch.records)
            parts = answerer.members(batch, fields)
            answers = orjson.loads(b"[" + interleave([b"{", *parts, b","], len(batch))[:-1] + b"]")
            records = batch.records
            if not fields.isdisjoint(ANSWER_FIELDS):
                records = list(map(without_answers, records))
            answered += map(dict.__or__, records, answers)
        return answered

    def save(self, path: Path) -> None:
        with open_output(os.fspath(path)) as write:
            for line in self._model.file.encode():
                write(line)


def load(model: Path = "languages") -> Classifier:
    """Open a model file, or the built-in `languages` or `origins`."""
    return Classifier(load_model(os.fspath(model)))


@_without_collection()
def featurize(*paths: Path, **options: Any) -> list[Record]:
    """The records of these files. Options are those of `featurize`, as in `label="kind"`."""
    from tellapart.formats import featurize as formats
    from tellapart.formats.options import FeaturizeOptions

    lists: dict[str, Any] = {
        name: (options[name],)
        for name in ("keep", "drop", "categorical")
        if isinstance(options.get(name), str)
    }
    batches = formats.featurize(
        [os.fspath(path) for path in paths], FeaturizeOptions(**options | lists), BadLines()
    )
    return [record for batch in batches for record in map(orjson.loads, batch.splitlines())]


def train(
    records: Iterable[Mapping[str, Any]], kind: Literal["tree", "ada", "markov"], **options: Any
) -> Classifier:
    """Train on labelled records. Options are those of the `train-` command, as in `depth=3`."""
    from tellapart.models.ada_trainer import AdaTrainer
    from tellapart.models.markov_trainer import MarkovTrainer
    from tellapart.models.tree_trainer import TreeTrainer

    trainers: dict[str, type[Trainer]] = {
        "tree": TreeTrainer,
        "ada": AdaTrainer,
        "markov": MarkovTrainer,
    }
    if kind not in trainers:
        raise TellapartError(f"no kind of model {quoted(kind)}. Choose from: {listed(trainers)}")
    return Classifier(trainers[kind](**options).train_on(_batches(records), Reporter()))


def evaluate(records: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The metrics of answered, labelled records, as `evaluate` writes them."""
    return Evaluation().run(_batches(records), Reporter()).metrics


def _batches(items: Iterable[str | Mapping[str, Any]], text_field: str = "text") -> Iterator[Batch]:
    if isinstance(items, str | Mapping):
        raise TellapartError("give a list of texts or records, even for one")
    rest, done = iter(items), 0
    while some := list(islice(rest, _ROWS_AT_ONCE)):
        records = [
            item
            if isinstance(item, dict)
            else dict(item)
            if not isinstance(item, str) and isinstance(item, Mapping)
            else {text_field: item}
            for item in some
        ]
        batch = Batch("the list", range(done + 1, done + len(some) + 1), records)
        yield batch
        BadLines().settle(batch.faults)
        done += len(some)
