"""TOML files of settings, and the files that ship inside the package."""

import os
from collections.abc import Sequence
from typing import Any

from tellapart.errors import TellapartError, at_line, listed
from tellapart.records.source import UNDECODABLE, Chunk, read_chunks

DATA_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data")


def locate(name: str, option: str, built_in: Sequence[str], extension: str) -> str:
    """The path for a built-in name, or else the name itself as a path."""
    if name in built_in:
        return os.path.join(DATA_FOLDER, name + extension)
    if name != "-" and not os.path.exists(name):
        raise TellapartError(
            f"{name}: no such file for {option}. Give a path, or one of: {listed(built_in)}"
        )
    return name


def read_settings(name: str, option: str, built_in: Sequence[str]) -> dict[str, Any]:
    import tomllib  # most runs read no settings

    text = "".join(map(Chunk.text, read_chunks(locate(name, option, built_in, ".toml"))))
    if UNDECODABLE in text:
        line = text.count("\n", 0, text.index(UNDECODABLE)) + 1
        raise TellapartError(at_line(name, line, "not UTF-8. Save the file as UTF-8"))
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TellapartError(f"{name}: not TOML: {error}. Correct it there") from None
