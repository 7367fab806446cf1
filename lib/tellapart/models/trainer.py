"""What the trainers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from tellapart.features.examples import Examples, read_examples
from tellapart.models.model import Model
from tellapart.records.batch import Batch
from tellapart.reporter import Reporter


@dataclass
class Trainer(ABC):
    """A trainer's fields are its command's options. None leaves the choice to the trainer."""

    text_only: ClassVar[bool] = False

    textbook: bool = False
    balance: bool = False
    seed: int = 0

    @property
    def least_labels(self) -> int:
        return 2

    @abstractmethod
    def train(self, examples: Examples, reporter: Reporter) -> Model: ...

    def train_on(self, batches: Iterable[Batch], reporter: Reporter) -> Model:
        return self.train(
            read_examples(batches, self.text_only, reporter, self.least_labels), reporter
        )
