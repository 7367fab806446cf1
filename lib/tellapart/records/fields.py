"""The fields of a record, and what a label, a weight and a column name may be."""

import re
import unicodedata
from collections.abc import Iterable

from tellapart.errors import BadValueError, quoted

INPUT_FIELDS = ("text", "label", "weight", "group", "text_column", "file", "line", "features")
ANSWER_FIELDS = (
    "prediction",
    "confidence",
    "label_probability",
    "probability",
    "candidates",
    "explanation",
    "spans",
)
OWN_FIELDS = frozenset(INPUT_FIELDS + ANSWER_FIELDS)
KEPT_PREFIX = "input_"
MAX_WEIGHT = 1e100

_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def spell_label(value: object, field: str = "label") -> str | None:
    """A JSON value as a label, or None where it is unknown."""
    if isinstance(value, str):
        return value or None
    if value is None:
        return None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return None if value != value else str(value)  # NaN is how Python tables mark a gap
    raise BadValueError(f'"{field}" is a list or an object. Give each row one, as a string')


def label_key(label: str) -> str:
    """What labels are compared by: 1 and 1.0 are one label, and so are both ways to write é."""
    whole = _WHOLE_NUMBER.fullmatch(label)
    return whole[1] if whole else unicodedata.normalize("NFC", label)


def check_weight(value: object) -> float:
    if value is None:
        return 1.0
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not 0 <= value <= MAX_WEIGHT
    ):
        raise BadValueError(f"the weight is {quoted(value)}. A weight is a number, 0 or more")
    return float(value)


def name_key(name: str) -> str:
    """What column names are compared by, where no name is the same to the letter."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def match_name(wanted: str, names: Iterable[str]) -> str | None:
    """The name that is `wanted`, or else the only one that differs in case or spacing alone."""
    candidates = list(names)
    if wanted in candidates:
        return wanted
    key = name_key(wanted)
    alike = [name for name in candidates if name_key(name) == key]
    return alike[0] if len(alike) == 1 else None


def kept_name(name: str, taken: Iterable[str]) -> str:
    """The field for a kept column, clear of our own fields and of the other columns."""
    if name not in OWN_FIELDS:
        return name
    others = set(taken)
    name = KEPT_PREFIX + name
    while name in others:
        name = KEPT_PREFIX + name
    return name
