"""Which column of a table is the label, the text, a feature or kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

from tellapart.errors import BadValueError, listed, quoted
from tellapart.formats.options import FeaturizeOptions
from tellapart.formats.rows import Rows
from tellapart.records.batch import refusals
from tellapart.records.fields import kept_name, match_name, name_key
from tellapart.records.numbers import DecimalMark, read_number


@dataclass(frozen=True)
class Roles:
    label: str | None
    text: str | None
    weight: str | None
    group: str | None
    features: list[str]
    categorical: frozenset[str]
    # Each kept column, and its field in the record.
    kept: dict[str, str]


def assign_roles(names: Sequence[str], options: FeaturizeOptions, lenient: bool = False) -> Roles:
    """Match the options to the columns. Where `lenient`, only the text must be among them."""

    def find(option: str, wanted: str | None) -> str | None:
        name = None if wanted is None else match_name(wanted, names)
        if wanted is not None and name is None and (not lenient or option == "--text"):
            raise _unknown(option, wanted, names)
        return name

    def find_all(option: str, patterns: Sequence[str]) -> list[str]:
        found: set[str] = set()
        for pattern in patterns:
            # A column's own name may hold a comma or a pattern's characters.
            for part in [pattern] if match_name(pattern, names) else pattern.split(","):
                matches = _matches(part.strip(), names)
                if not matches and part.strip() and not lenient:
                    raise _unknown(option, part, names)
                found.update(matches)
        return [name for name in names if name in found]

    label, text = find("--label", options.label), find("--text", options.text)
    weight, group = find("--weight", options.weight), find("--group", options.group)
    unused = {label, text, weight, group, *find_all("--drop", options.drop)}
    features = [name for name in names if name not in unused]
    categorical = frozenset(find_all("--categorical", options.categorical))
    kept = {name: kept_name(name, names) for name in find_all("--keep", options.keep)}
    return Roles(label, text, weight, group, features, categorical, kept)


def _matches(pattern: str, names: Sequence[str]) -> list[str]:
    name = match_name(pattern, names)
    if name is not None:
        return [name]
    return [name for name in names if fnmatchcase(name_key(name), name_key(pattern))]


def _unknown(option: str, wanted: str, names: Sequence[str]) -> BadValueError:
    return BadValueError(
        f"no column {quoted(wanted)} for {option}. The columns are: {listed(names, 30)}. "
        "Name one of them, or check --delimiter; for lines with no header, use --labelled"
    )


def add_weights(rows: Rows, cells: Sequence[str], mark: DecimalMark) -> dict[int, str]:
    """Give the rows these weights, and return the cause for each row whose cell is none."""
    spellings = list(set(cells))
    weigh = partial(_weight_json, mark=mark)
    causes = {spellings[place]: cause for place, cause in refusals(spellings, weigh).items()}
    weights = {cell: b"" if cell in causes else weigh(cell) for cell in spellings}
    rows.weights = list(map(weights.__getitem__, cells))
    return {row: causes[cell] for row, cell in enumerate(cells) if cell in causes}


def _weight_json(cell: str, mark: DecimalMark) -> bytes:
    if not cell.strip():
        return b"null"
    weight = read_number(cell, mark)
    if weight is None:
        weight = read_number(cell, "." if mark == "," else ",")
    if weight is None or not 0 <= weight < float("inf"):
        raise BadValueError(f"the weight is {quoted(cell)}. A weight is a number, 0 or more")
    return repr(weight).removesuffix(".0").encode()
