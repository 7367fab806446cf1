"""What `featurize` was asked to do."""

from dataclasses import dataclass
from typing import Literal

from tellapart.errors import TellapartError, quoted
from tellapart.records.dates import DateOrder
from tellapart.records.files import source_name, split_name

Format = Literal["lines", "csv", "tsv", "jsonl", "counts"]
Unit = Literal["line", "paragraph", "file", "word"]

_EXTENSIONS: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_DELIMITER_NAMES = {"\\t": "\t", "tab": "\t", "space": " "}


@dataclass(frozen=True)
class FeaturizeOptions:
    format: Format | None = None
    encoding: str | None = None
    features: str | None = None
    label_from: Literal["file", "folder"] | None = None
    only: Literal["labelled", "unlabelled"] | None = None
    split: Literal["train", "test"] | None = None
    test_share: float = 0.2
    labelled: bool = False
    unit: Unit | None = None
    label: str | None = None
    text: str | None = None
    weight: str | None = None
    group: str | None = None
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    delimiter: str | None = None
    decimal: Literal["point", "comma"] | None = None
    dates: DateOrder | None = None

    @property
    def role_columns(self) -> list[str]:
        return [name for name in (self.label, self.text, self.weight, self.group) if name]

    @property
    def names_columns(self) -> bool:
        return bool(self.role_columns or self.keep or self.drop or self.categorical)

    @property
    def delimiter_character(self) -> str | None:
        character = _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter)
        if character is not None and (len(character) != 1 or character in '"\r\n'):
            raise TellapartError(
                f"--delimiter is {quoted(character)}. Give one character, such as ';', or tab"
            )
        return character

    def format_of(self, path: str) -> Format:
        """The format of a file, from the options and its name, never from its content."""
        if sum(map(bool, (self.labelled, self.label, self.label_from))) > 1:
            raise TellapartError("give only one of --labelled, --label and --label-from")
        extension = split_name(path)[1]
        is_table = self.names_columns or self.delimiter is not None
        unknown: Format = "jsonl" if extension == ".json" else "csv" if is_table else "lines"
        format = self.format or ("lines" if self.labelled else _EXTENSIONS.get(extension, unknown))
        if format in ("lines", "counts") and is_table:
            raise TellapartError(
                f"{source_name(path)}: read as {format}, it has no columns to name. For a table "
                "with a header, leave out --labelled and give --format csv, tsv or jsonl"
            )
        if format != "lines" and (self.labelled or self.unit not in (None, "line")):
            raise TellapartError(
                f"{source_name(path)}: --labelled and --unit are for text, and this is read as "
                f"{format}. Give --format lines to read it as text"
            )
        if self.labelled and self.unit in ("paragraph", "file"):
            raise TellapartError(
                f"--labelled gives each line a label, so --unit {self.unit} cannot join lines. "
                "Use --label-from to label whole files"
            )
        return format
