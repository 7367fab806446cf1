"""What `train-markov` does."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from tellapart.errors import BadValueError, TellapartError, counted
from tellapart.features.examples import Examples
from tellapart.markov import train
from tellapart.markov.build import build_scorer
from tellapart.markov.extend import extend
from tellapart.markov.recipe import Recipe, check_settings, read_recipe
from tellapart.markov.scorer import Scorer
from tellapart.markov.telling import telling_groups, telling_words
from tellapart.models.markov import MarkovModel, markov_file
from tellapart.models.store import load_model
from tellapart.models.trainer import Trainer
from tellapart.reporter import PartReporter, Reporter

_BASE64_SHARE = 0.749  # of a file's bytes, what the tables themselves take


@dataclass
class MarkovTrainer(Trainer):
    text_only: ClassVar[bool] = True

    order: int | None = None
    first_letter: Literal["any", "leading"] | None = None
    smoothing: Literal["add-one", "interpolated"] | None = None
    lexicon: bool | None = None
    max_size: float | None = None
    recipe: str | None = None
    extend: str | None = None

    def __post_init__(self) -> None:
        names = ("order", "first_letter", "smoothing", "lexicon", "max_size")
        given = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        try:
            check_settings(given)
        except BadValueError as error:
            raise TellapartError(str(error)) from None
        if self.max_size == 0:
            raise TellapartError("--max-size is 0. Give a size in megabytes, such as 5")
        if self.extend and (given or self.recipe or self.textbook or self.balance):
            raise TellapartError("--extend keeps the model's own settings. Leave out the others")
        self._settings: dict[str, Any] = {
            **(train.TEXTBOOK if self.textbook else {}),
            **(read_recipe(self.recipe) if self.recipe else {}),
            **given,
        }
        self._base = load_model(self.extend) if self.extend else None
        if self._base and self._base.kind != "markov":
            raise TellapartError(f"{self.extend}: --extend takes a model from train-markov")

    @property
    def least_labels(self) -> int:
        return 1 if self.extend else 2

    def train(self, examples: Examples, reporter: Reporter) -> MarkovModel:
        weight = float(examples.row_weights().sum())
        if isinstance(self._base, MarkovModel):
            old = self._base.file
            scorer, added = extend(
                self._base.scorer, old.header["training_weight"], examples, reporter
            )
            telling = [(row["words"], row["letter_groups"]) for row in old.rows] + _telling(
                scorer, added
            )
            reporter.note(f"added {counted(len(added.columns), 'chain')} to {self.extend}")
            return MarkovModel(markov_file(scorer, telling, old.header["training_weight"]))
        free = not (self.textbook or self.recipe)
        recipe = Recipe(**{**(train.suited_settings(examples) if free else {}), **self._settings})
        equal_priors = self.balance or self.textbook
        columns = train.count_columns(examples, recipe, equal_priors, PartReporter(reporter, 0, 3))
        train.require_words(columns, examples, recipe, 2, reporter)
        if free:
            recipe = train.calibrate(
                examples, recipe, equal_priors, self.seed, PartReporter(reporter, 1, 3)
            )
        model = build_model(columns, recipe, weight, PartReporter(reporter, 2, 3))
        reporter.note(
            f"{counted(len(examples), 'row')}, {counted(len(model.labels), 'label')}: chains of "
            "order "
            f"{recipe.order} {'with' if recipe.lexicon else 'without'} a lexicon"
        )
        return model


def build_model(
    columns: train.Counted, recipe: Recipe, weight: float, reporter: Reporter
) -> MarkovModel:
    """The model for counted words, within the recipe's size."""
    if len({column.answer for column in columns.columns} - {None}) < 2:
        raise TellapartError("the recipe gives all labels one answer, and two are needed")
    limit = recipe.max_size * 1e6
    room = max((limit - 400 * len(columns.columns) - 2000) * _BASE64_SHARE, 1) if limit else None
    while True:
        scorer = build_scorer(columns.columns, columns.vocabularies, recipe, reporter, room)
        file = markov_file(scorer, _telling(scorer, columns), weight)
        excess = sum(map(len, file.encode())) - limit if limit else 0
        if room is None or excess <= 0:
            return MarkovModel(file)
        room -= excess + room / 20
        if room <= 0:
            raise TellapartError(
                f"--max-size {recipe.max_size:g} is too small for these labels. "
                f"Give at least {(limit + excess) / 1e6 * 1.2:.3f}"
            )


def _telling(scorer: Scorer, added: train.Counted) -> list[tuple[list[str], list[str]]]:
    first = len(scorer.columns) - len(added.columns)
    words = [
        telling_words(scorer, first + place, own) for place, own in enumerate(added.vocabularies)
    ]
    return list(zip(words, telling_groups(added.vocabularies)))
