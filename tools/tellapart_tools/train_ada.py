"""The train-ada command."""

from typing import Annotated, Literal

from typer import Option

from tellapart_tools.options import Files, Output, SkipBad, Version
from tellapart_tools.shell import run_command
from tellapart_tools.training import Balance, Folds, Quiet, Seed, Textbook, Trace, run_trainer


def train_ada(
    files: Files = None,
    output: Output = None,
    rounds: Annotated[
        int | None,
        Option(metavar="N", min=1, max=10**6, help="Exactly this many, unless all is learnt."),
    ] = None,
    depth: Annotated[
        int | None, Option(metavar="N", min=1, help="Of each tree; 1 is stumps.")
    ] = None,
    variant: Annotated[
        Literal["discrete", "logit"] | None,
        Option(help="AdaBoost's votes, or LogitBoost's scores."),
    ] = None,
    criterion: Annotated[
        Literal["error", "entropy"] | None, Option(help="What a discrete round's splits lessen.")
    ] = None,
    trace: Trace = None,
    textbook: Textbook = False,
    folds: Folds = None,
    balance: Balance = False,
    seed: Seed = 0,
    skip_bad: SkipBad = False,
    quiet: Quiet = False,
    version: Version = False,
) -> None:
    """Learn boosted trees, the most accurate model for tables and for topics of text.

    Example:
        printf 'size,fits\\n1,yes\\n9,no\\n' | featurize --label fits | train-ada -o model
    """
    from tellapart.models.ada_trainer import AdaTrainer

    trainer = AdaTrainer(textbook, balance, seed, rounds, depth, variant, criterion)
    run_trainer(trainer, files, output, folds, skip_bad, quiet, trace)


def main() -> None:
    run_command(train_ada)
