"""The featurize command."""

from typing import Annotated, Literal

from typer import Option

from tellapart_tools.options import Files, Output, SkipBad, Version, writing
from tellapart_tools.shell import Console, run_command

Column = str | None
Columns = list[str] | None


def featurize(
    files: Files = None,
    output: Output = None,
    format: Annotated[
        Literal["lines", "csv", "tsv", "jsonl", "counts"] | None,
        Option(help="The input's format, if its extension does not say."),
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="If it is not UTF-8.")] = None,
    features: Annotated[
        str | None, Option(metavar="SET", help="Conditions on the text: en-nl, or a TOML file.")
    ] = None,
    label_from: Annotated[
        Literal["file", "folder"] | None, Option(help="Label each row with this name.")
    ] = None,
    only: Annotated[
        Literal["labelled", "unlabelled"] | None, Option(help="Keep only these rows.")
    ] = None,
    split: Annotated[
        Literal["train", "test"] | None, Option(help="Keep one part, by a hash of each row.")
    ] = None,
    test_share: Annotated[
        float, Option(metavar="P", min=0, max=1, help="The test part's share of the rows.")
    ] = 0.2,
    labelled: Annotated[
        bool,
        Option(
            "--labelled", "--labeled", help="Read LABEL|text, LABEL<TAB>text, __label__LABEL text."
        ),
    ] = False,
    unit: Annotated[
        Literal["line", "paragraph", "file", "word"] | None,
        Option(help="How much text makes a record."),
    ] = None,
    label: Annotated[Column, Option(metavar="COL", help="The column of right answers.")] = None,
    text: Annotated[Column, Option(metavar="COL", help="The column of text.")] = None,
    weight: Annotated[Column, Option(metavar="COL", help="How much each row counts.")] = None,
    group: Annotated[
        Column, Option(metavar="COL", help="Rows to keep together in splits and folds.")
    ] = None,
    keep: Annotated[
        Columns, Option(metavar="COL,...", help="Also pass these through; takes patterns.")
    ] = None,
    drop: Annotated[Columns, Option(metavar="COL,...", help="Do not learn from these.")] = None,
    categorical: Annotated[
        Columns, Option(metavar="COL,...", help="Take these as categories, not numbers.")
    ] = None,
    delimiter: Annotated[
        str | None, Option(metavar="C", help="What separates cells, if the first lines mislead.")
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, Option(help="The decimal mark, to settle 1.234.")
    ] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, Option(help="The order, to settle 03/04/2021.")
    ] = None,
    skip_bad: SkipBad = False,
    version: Version = False,
) -> None:
    """Turn text or tables into records.

    Example:
        echo 'Dank je wel voor de bloemen' | featurize | predict
    """
    from tellapart.formats.featurize import featurize
    from tellapart.formats.options import FeaturizeOptions
    from tellapart.records.faults import BadLines
    from tellapart.records.output import refuse_empty

    options = FeaturizeOptions(
        format=format,
        encoding=encoding,
        features=features,
        label_from=label_from,
        only=only,
        split=split,
        test_share=test_share,
        labelled=labelled,
        unit=unit,
        label=label,
        text=text,
        weight=weight,
        group=group,
        keep=tuple(keep or ()),
        drop=tuple(drop or ()),
        categorical=tuple(categorical or ()),
        delimiter=delimiter,
        decimal=decimal,
        dates=dates,
    )
    batches = featurize(files or [], options, BadLines(skip_bad, Console()))
    with writing(output, files or []) as write:
        for batch in refuse_empty(batches, files or [], output):
            write(batch)


def main() -> None:
    run_command(featurize)
