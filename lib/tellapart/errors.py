"""Errors that a user can act on, and the helpers that word them."""

from collections.abc import Iterable
from importlib.util import find_spec


class TellapartError(Exception):
    """Bad input or a wrong call. The message gives the place, the cause and the cure."""


class BadValueError(ValueError):
    """A cause and cure for one value. The caller knows the file and the line, and adds them."""


def at_line(source: str, line: int, cause: str) -> str:
    return f"{source}, line {line}: {cause}"


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shorten(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def quoted(value: object) -> str:
    return f'"{shorten(str(value))}"'


def listed(names: Iterable[object], most: int = 12) -> str:
    shown = [shorten(str(name), 40) for name in names]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def require_extra(extra: str, option: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise TellapartError(
            f'{option} needs the "{extra}" extra. In a clone of tellapart, run: '
            f'pip install ".[{extra}]"'
        )


def ensure(condition: object, what: str) -> None:
    """Check one part of a model being loaded, so that no later step can fail on it."""
    if not condition:
        raise ValueError(what)
