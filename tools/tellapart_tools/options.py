"""The options that commands share, and their output."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from tellapart import __version__

if TYPE_CHECKING:
    from tellapart.records.output import Write


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"tellapart {__version__}")
        raise typer.Exit


Files = Annotated[
    list[str] | None, typer.Argument(help="Files or folders to read, or stdin.", show_default=False)
]
Output = Annotated[
    str | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write here, whole or not at all."),
]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Name and count bad lines instead of stopping.")
]
Version = Annotated[
    bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
]


def split_commas(values: Iterable[str] | None) -> tuple[str, ...]:
    return tuple(
        part.strip() for value in values or () for part in value.split(",") if part.strip()
    )


@contextmanager
def writing(output: str | None, inputs: Sequence[str] = ()) -> Iterator["Write"]:
    """Open the output. A reader that leaves early, as head does, ends the writing quietly."""
    from tellapart.records.output import open_output, refuse_overwrite

    refuse_overwrite([output], inputs)
    with suppress(BrokenPipeError), open_output(output) as write:
        yield write
