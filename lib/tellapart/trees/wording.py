"""A node's test in words, for explanations, traces and `show-model`."""

from collections.abc import Mapping

from tellapart.features.feature import Feature
from tellapart.records.dates import spell_date
from tellapart.trees.rows import Row

_MOST_CATEGORIES = 8


def subject(row: Row) -> str:
    """The name of the feature that a node tests."""
    return "text" if row["feature"] is None else str(row["feature"])


def conditions(row: Row, features: Mapping[str, Feature]) -> list[str]:
    """What is true of the rows that take each branch."""
    name = subject(row)
    if "branches" in row:
        return [_among(name, names) for names in row["branches"]]
    if "threshold" not in row:
        return [f"{name} {verb} {_token(row)}" for verb in ("lacks", "has")]
    threshold, kind = row["threshold"], features[name].type
    if threshold is None:
        return [f"{name} is missing", f"{name} is given"]
    if kind == "boolean" and 0 <= threshold < 1:
        return [f"{name} = false", f"{name} = true"]
    value = spell_date(threshold) if kind == "date" else repr(threshold).removesuffix(".0")
    return [f"{name} <= {value}", f"{name} > {value}"]


def _among(name: str, categories: list[str | None]) -> str:
    names = ["(missing)" if category is None else category for category in categories]
    if len(names) == 1:
        return f"{name} = {names[0]}"
    more = f", and {len(names) - _MOST_CATEGORIES} more" if len(names) > _MOST_CATEGORIES else ""
    return f"{name} in {{{', '.join(names[:_MOST_CATEGORIES])}{more}}}"


def _token(row: Row) -> str:
    if "letters" in row:
        return f'the letters "{row["letters"].replace(" ", "_")}"'
    if "pair" in row:
        pair = row["pair"]
        return f'the first word "{pair[1:]}"' if pair.startswith(" ") else f'the words "{pair}"'
    return f'the word "{row["word"]}"' if "word" in row else f'"{row["token"]}"'
