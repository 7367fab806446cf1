"""The predict command."""

from typing import Annotated, Literal

from typer import Option

from tellapart.errors import TellapartError
from tellapart_tools.options import Files, Output, SkipBad, Version, split_commas, writing
from tellapart_tools.shell import Console, run_command

Names = list[str] | None


def predict(
    files: Files = None,
    output: Output = None,
    model: Annotated[
        str, Option("-m", "--model", metavar="MODEL", help="A path, languages or origins.")
    ] = "languages",
    text_field: Annotated[
        str, Option(metavar="NAME", help="The field that holds the text.")
    ] = "text",
    labels: Annotated[Names, Option(metavar="A,B,...", help="Choose among these only.")] = None,
    min_confidence: Annotated[
        float, Option(metavar="P", min=0, max=1, help="Answer null below this confidence.")
    ] = 0,
    top: Annotated[
        int | None, Option(metavar="K", min=1, help="Add the K best candidates.")
    ] = None,
    probability: Annotated[
        str | None, Option(metavar="LABEL", help="Add this label's probability.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Add what decided each answer.")] = False,
    spans: Annotated[bool, Option("--spans", help="Add the stretches of a mixed text.")] = False,
    where: Annotated[
        Names, Option(metavar="A,...", help="Keep only the rows with these answers, or null.")
    ] = None,
    fields: Annotated[Names, Option(metavar="A,...", help="Write only these fields.")] = None,
    output_format: Annotated[
        Literal["jsonl", "csv", "tsv"] | None, Option(help="If the extension of -o does not say.")
    ] = None,
    jobs: Annotated[
        int | None,
        Option(metavar="N", min=1, max=256, help="Cores to use; up to 4 on long input by default."),
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler, or local.")
    ] = None,
    output_dir: Annotated[
        str | None,
        Option(metavar="DIR", help="Write an output per file here, skipping those done."),
    ] = None,
    skip_bad: SkipBad = False,
    version: Version = False,
) -> None:
    """Add a model's answers to records.

    Example:
        echo 'Merci beaucoup pour les fleurs' | featurize | predict --top 3
    """
    from tellapart.answers.answerer import AnswerOptions
    from tellapart.answers.predict import Prediction
    from tellapart.answers.shapes import format_of
    from tellapart.models.store import load_model, model_path
    from tellapart.records.faults import BadLines
    from tellapart.records.output import refuse_empty

    options = AnswerOptions(
        text_field,
        tuple(labels or ()),
        min_confidence,
        top,
        probability,
        explain,
        spans,
        tuple(where or ()),
    )
    prediction = Prediction(options, output_format or format_of(output), split_commas(fields))
    if (cluster and not output_dir) or (output and output_dir):
        raise TellapartError("shards are written to --output-dir DIR. Give that, and leave out -o")
    if output_dir:
        from tellapart.answers.shards import run_shards

        run_shards(prediction, model, files or [], output_dir, cluster, jobs, skip_bad, Console())
        return
    with writing(output, [model_path(model)]) as write:
        batches = prediction.run(
            load_model(model), files or [], BadLines(skip_bad, Console()), jobs
        )
        for batch in refuse_empty(batches, files or [], output):
            write(batch)


def main() -> None:
    run_command(predict)
