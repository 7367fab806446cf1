"""The options and the output that the trainers share."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from tellapart_tools.options import writing
from tellapart_tools.shell import Console

if TYPE_CHECKING:
    from tellapart.models.trainer import Trainer

Textbook = Annotated[bool, Option("--textbook", help="Default to the algorithm as it is taught.")]
Folds = Annotated[
    int | None, Option(metavar="N", min=2, help="Write out-of-fold predictions, not a model.")
]
Balance = Annotated[bool, Option("--balance", help="Give every label the same prior.")]
Seed = Annotated[
    int, Option(metavar="N", min=0, max=2**63 - 1, help="For the rows held out and drawn.")
]
Quiet = Annotated[bool, Option("-q", "--quiet", help="No summary, notes or progress bar.")]
Trace = Annotated[str | None, Option(metavar="FILE", help="Write each step of the training here.")]


def run_trainer(
    trainer: "Trainer",
    files: list[str] | None,
    output: str | None,
    folds: int | None,
    skip_bad: bool,
    quiet: bool,
    trace: str | None = None,
) -> None:
    from contextlib import ExitStack

    from tellapart.errors import TellapartError
    from tellapart.records.batch import read_batches
    from tellapart.records.faults import BadLines
    from tellapart.records.output import refuse_overwrite

    if trace and folds:
        raise TellapartError("--trace follows one model, and --folds trains several. Give one")
    refuse_overwrite([output, trace], files or [])
    console, bad_lines = Console(quiet), BadLines(skip_bad, Console())
    batches = read_batches(files or [], bad_lines)
    # The trace is opened first, so that it is kept only once the model is.
    with ExitStack() as stack:
        if trace:
            console.trace = stack.enter_context(writing(trace))
        write = stack.enter_context(writing(output))
        if folds:
            from tellapart.answers.folds import answer_out_of_fold

            lines = answer_out_of_fold(trainer, batches, folds, bad_lines, console)
        else:
            lines = trainer.train_on(batches, console).file.encode()
        for line in lines:
            write(line)
