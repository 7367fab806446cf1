"""What every kind of model can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tellapart.arrays import Array
from tellapart.errors import TellapartError, ensure
from tellapart.limits import MAX_LABELS
from tellapart.models.file import ModelFile
from tellapart.records.batch import Batch

Json = dict[str, Any]


@dataclass
class Verdict:
    best: Array  # each row's likeliest label
    confidence: Array  # its probability, or 0 for no answer
    _work_out: Callable[[], Array]

    @classmethod
    def of(cls, probabilities: Array) -> "Verdict":
        best = probabilities.argmax(axis=1)
        return cls(best, probabilities[np.arange(len(best)), best], lambda: probabilities)

    @cached_property
    def probabilities(self) -> Array:
        """[rows, labels], which most runs never need. A row of zeros is no answer."""
        probabilities = self._work_out()
        probabilities[np.arange(len(self.best)), self.best] = self.confidence
        return probabilities


class Model(ABC):
    """A model is built from its file's contents, which it checks, and never changes."""

    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.kind: str = file.header["kind"]
        self.labels: list[str] = file.header["labels"]
        self.options: Json = file.header["options"]
        ensure(isinstance(self.labels, list) and isinstance(self.options, dict), "a bad header")
        ensure(all(isinstance(label, str) for label in self.labels), "a label is no string")
        ensure(1 < len(set(self.labels)) == len(self.labels) <= MAX_LABELS, "bad labels")
        # Other names for labels, such as zh-Hant for zh.
        self.aliases: dict[str, str] = {}

    @abstractmethod
    def read(self, batch: Batch, text_field: str) -> Any:
        """What the model needs of each record. Records that lack it are rejected from the batch."""

    @abstractmethod
    def judge(self, inputs: Any, allowed: Array | None) -> Verdict:
        """The answers, from among the allowed labels."""

    @abstractmethod
    def explain(self, inputs: Any, best: Array, rivals: Array, allowed: Array | None) -> list[Json]:
        """Why each row's best label beat its rival: a score, and reasons that add up to it."""

    def spans(self, inputs: Any, best: Array, allowed: Array | None) -> list[list[Json]]:
        """The stretches of each text, and the label of each."""
        raise TellapartError("--spans needs a model from train-markov. Leave it out for trees")

    @abstractmethod
    def describe(self) -> Json:
        """What `show-model` shows."""


def explanation(score: float, rival: str | None, reasons: list[Json], rest: float) -> Json:
    """The form that explanations share. `rest` is what the reasons left out weigh."""
    for reason in reasons:
        reason["weight"] = round(reason["weight"], 6)
    return {
        "score": round(score, 6),
        "versus": rival,
        "reasons": reasons,
        "remainder": round(rest, 6),
    }
