"""The evaluate command."""

from contextlib import ExitStack
from typing import Annotated

from typer import Exit, Option

from tellapart.errors import require_extra
from tellapart_tools.options import Files, Output, SkipBad, Version, writing
from tellapart_tools.shell import GATE_FAILED, Console, run_command, say

Bounds = list[str] | None


def evaluate(
    files: Files = None,
    output: Output = None,
    minimums: Annotated[
        Bounds, Option("--min", metavar="METRIC=X", help="Fail below this; can be repeated.")
    ] = None,
    maximums: Annotated[
        Bounds, Option("--max", metavar="METRIC=X", help="Fail above this; can be repeated.")
    ] = None,
    expect: Annotated[
        str | None, Option(metavar="LABEL", help="Fail on texts that have another label.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="FILE", help="Fail on a real drop from this earlier output.")
    ] = None,
    table: Annotated[bool, Option("--table", help="Write tables for people, not JSON.")] = False,
    report: Annotated[
        str | None, Option(metavar="FILE.html", help="Also write a page with plots.")
    ] = None,
    skip_bad: SkipBad = False,
    version: Version = False,
) -> None:
    """Turn answers into one line of metrics, and gate on them.

    Example:
        echo 'de|Wo ist der Bahnhof?' | featurize --labelled | predict | evaluate --min accuracy=0.9
    """
    from tellapart.metrics.evaluation import Evaluation
    from tellapart.metrics.table import as_table
    from tellapart.records.batch import read_batches
    from tellapart.records.faults import BadLines
    from tellapart.records.output import json_lines, refuse_overwrite

    if report:
        require_extra("report", "--report", "jinja2", "matplotlib")
    refuse_overwrite([output, report], [*(files or []), baseline or ""])
    evaluation = Evaluation(
        tuple(minimums or ()), tuple(maximums or ()), expect, baseline, bool(report)
    )
    with ExitStack() as stack:
        write_report = stack.enter_context(writing(report)) if report else None
        write = stack.enter_context(writing(output))
        metrics, tally, failures = evaluation.run(
            read_batches(files or [], BadLines(skip_bad, Console())), Console()
        )
        if write_report:
            from tellapart.metrics.report import render_report

            write_report(render_report(metrics, tally, failures))
        write(as_table(metrics).encode() if table else json_lines([metrics]))
    for failure in failures:
        say(f"gate failed: {failure}")
    if failures:
        raise Exit(GATE_FAILED)


def main() -> None:
    run_command(evaluate)
