"""The show-model command."""

from typing import Annotated, Literal

from typer import Argument, Option

from tellapart_tools.options import Output, Version, writing
from tellapart_tools.shell import run_command


def show_model(
    model: Annotated[
        str, Argument(help="A model file, languages or origins; or stdin.", show_default=False)
    ] = "-",
    output: Output = None,
    format: Annotated[Literal["text", "dot", "json"], Option(help="dot is for Graphviz.")] = "text",
    version: Version = False,
) -> None:
    """Turn a model into something to read.

    Example:
        show-model origins
    """
    from tellapart.models.show import show
    from tellapart.models.store import load_model, model_path

    with writing(output, [model_path(model)]) as write:
        write(show(load_model(model), format))


def main() -> None:
    run_command(show_model)
