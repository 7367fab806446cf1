"""Numbers and gaps as people spell them."""

import math
import re
import unicodedata
from typing import Literal

DecimalMark = Literal[".", ","]
DECIMAL_MARKS: tuple[DecimalMark, ...] = (".", ",")

JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
# 1.234 and 1,234 are a thousand times apart in the two spellings, and valid in both.
DOUBTFUL_NUMBER = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")

_GAP_MARKERS = frozenset(
    ("", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "\\n")
) | {"missing", "unknown", "<na>", "nat", "#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?"}
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_BOOLEANS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}
_DECORATED = re.compile(
    r"([-+(]?)[$€£¥₹]? ?(-?)([0-9.,](?:[0-9.,' ’]*[0-9.])?(?:[eE][-+]?[0-9]+)?) ?[$€£¥₹%]?([-)]?)"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:[1-9][0-9]{{0,2}}(?:[{group} '’][0-9]{{3}})+|[0-9]*)"
        rf"(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?"
    )
    for mark, group in (".,", ",.")
}


def is_gap(text: str) -> bool:
    """Whether this stands for a missing value, in a column of numbers, booleans or dates."""
    return text.strip().lower() in _GAP_MARKERS


def read_boolean(text: str) -> bool | None:
    return _BOOLEANS.get(text.strip().lower())


def read_number(text: str, mark: DecimalMark) -> float | None:
    """The number written with this decimal mark, with any grouping, currency or percent sign."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if _INFINITY.fullmatch(text):
        return float(text)
    parts = _DECORATED.fullmatch(text)
    if not parts or not _DIGITS[mark].fullmatch(parts[3]) or (parts[1] == "(") != (parts[4] == ")"):
        return None
    try:
        size = float(re.sub(rf"[^0-9{mark}eE+-]", "", parts[3]).replace(",", "."))
    except ValueError:
        return None
    return -size if parts[1] in ("-", "(") or parts[2] or parts[4] else size


def is_json_number(text: str) -> bool:
    """Whether JSON readers take this as a number: they refuse one too big for a float."""
    return JSON_NUMBER.fullmatch(text) is not None and math.isfinite(float(text))
