"""The tellapart command, which has the others as subcommands."""

from tellapart_tools.evaluate import evaluate
from tellapart_tools.featurize import featurize
from tellapart_tools.options import Version
from tellapart_tools.predict import predict
from tellapart_tools.shell import add_command, new_app, run
from tellapart_tools.show_model import show_model
from tellapart_tools.train_ada import train_ada
from tellapart_tools.train_markov import train_markov
from tellapart_tools.train_tree import train_tree

COMMANDS = (featurize, train_tree, train_ada, train_markov, predict, evaluate, show_model)
_EXAMPLE = "echo 'Hyvää huomenta kaikille' | tellapart featurize | tellapart predict"


def overview(version: Version = False) -> None:
    """Learn to tell things apart. Each command also runs under its own name."""


def main() -> None:
    app = new_app()
    app.callback(epilog=f"\b\nExample:\n  {_EXAMPLE}", no_args_is_help=True)(overview)
    for command in COMMANDS:
        add_command(app, command)
    run(app)
