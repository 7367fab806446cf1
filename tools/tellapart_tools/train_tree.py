"""The train-tree command."""

from typing import Annotated, Literal

from typer import Option

from tellapart_tools.options import Files, Output, SkipBad, Version
from tellapart_tools.shell import run_command
from tellapart_tools.training import Balance, Folds, Quiet, Seed, Textbook, Trace, run_trainer


def train_tree(
    files: Files = None,
    output: Output = None,
    depth: Annotated[
        int | None, Option(metavar="N", min=1, help="The most tests on a path.")
    ] = None,
    min_leaf: Annotated[
        int, Option(metavar="N", min=1, max=10**12, help="The fewest rows in a leaf.")
    ] = 1,
    branches: Annotated[
        Literal["two", "many"] | None, Option(help="Two sets of categories, or a branch for each.")
    ] = None,
    prune: Annotated[
        bool | None, Option("--prune/--no-prune", help="Prune as held-out rows advise.")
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
    """Learn one decision tree, which people can read.

    Example:
        printf 'sky,go\\nsun,yes\\nrain,no\\n' | featurize --label go | train-tree | show-model
    """
    from tellapart.models.tree_trainer import TreeTrainer

    trainer = TreeTrainer(textbook, balance, seed, depth, min_leaf, branches, prune)
    run_trainer(trainer, files, output, folds, skip_bad, quiet, trace)


def main() -> None:
    run_command(train_tree)
