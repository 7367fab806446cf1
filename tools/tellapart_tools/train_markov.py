"""The train-markov command."""

from typing import Annotated, Literal

from typer import Option

from tellapart_tools.options import Files, Output, SkipBad, Version
from tellapart_tools.shell import run_command
from tellapart_tools.training import Balance, Folds, Quiet, Seed, Textbook, run_trainer


def train_markov(
    files: Files = None,
    output: Output = None,
    order: Annotated[int | None, Option(metavar="N", help="Letters in a link; 2 is pairs.")] = None,
    first_letter: Annotated[
        Literal["any", "leading"] | None,
        Option(help="Score a first letter by its frequency anywhere, or at the start."),
    ] = None,
    smoothing: Annotated[
        Literal["add-one", "interpolated"] | None, Option(help="How to score unseen links.")
    ] = None,
    lexicon: Annotated[
        bool | None, Option("--lexicon/--no-lexicon", help="Remember whole words too.")
    ] = None,
    max_size: Annotated[
        float | None, Option(metavar="MB", help="Prune the file to this size.")
    ] = None,
    recipe: Annotated[
        str | None, Option(metavar="FILE.toml", help="Take the settings from this file.")
    ] = None,
    extend: Annotated[
        str | None, Option(metavar="MODEL", help="Add to this model: a path, languages or origins.")
    ] = None,
    textbook: Textbook = False,
    folds: Folds = None,
    balance: Balance = False,
    seed: Seed = 0,
    skip_bad: SkipBad = False,
    quiet: Quiet = False,
    version: Version = False,
) -> None:
    """Learn labels from the letters and words of texts.

    Example:
        printf 'greek|rhythm\\nlatin|aqueduct\\n' | featurize --labelled | train-markov -o model
    """
    from tellapart.models.markov_trainer import MarkovTrainer

    trainer = MarkovTrainer(
        textbook, balance, seed, order, first_letter, smoothing, lexicon, max_size, recipe, extend
    )
    run_trainer(trainer, files, output, folds, skip_bad, quiet)


def main() -> None:
    run_command(train_markov)
