"""Labelled records, held as columns for a trainer."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from tellapart.arrays import Array
from tellapart.errors import BadValueError, TellapartError, at_line, counted, listed, quoted
from tellapart.features.column import Codes, RawColumn
from tellapart.features.table import FeatureTable, check_features
from tellapart.limits import MAX_LABELS
from tellapart.records.batch import Batch
from tellapart.records.fields import label_key, spell_label
from tellapart.records.numbers import JSON_NUMBER
from tellapart.records.values import read_weights, spelled_labels
from tellapart.reporter import Reporter

_NONE = type(None)
_NO_CLASS = (
    "so the label is an ID or a measurement, not a class. Name another column with "
    "featurize --label, or group its values into a few classes first"
)


@dataclass
class Examples:
    labels: list[str]
    targets: Array  # each row's place in `labels`
    weights: Array | None
    groups: Array | None  # -1 for a row in no group
    texts: list[str] | None
    files: RawColumn | None
    columns: dict[str, RawColumn]
    # The features that some rows do not even have a key for.
    optional: frozenset[str]
    # For messages: the sources, and each row's source and line.
    sources: list[str]
    places: Array
    skip_bad: bool = False

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, rows: Array) -> "Examples":
        """These rows, with all the labels, even those that none of them has."""
        return replace(
            self,
            targets=self.targets[rows],
            weights=None if self.weights is None else self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            texts=None if self.texts is None else [self.texts[row] for row in rows.tolist()],
            files=self.files and self.files.take(rows),
            columns={name: column.take(rows) for name, column in self.columns.items()},
            places=self.places[rows],
        )

    def row_weights(self, balance: bool = False) -> Array:
        """Each row's weight. With `balance`, every label weighs the same in all."""
        weights = np.ones(len(self)) if self.weights is None else self.weights
        if not balance:
            return weights
        totals = np.bincount(self.targets, weights)
        balanced: Array = weights * (totals.sum() / np.count_nonzero(totals) / totals[self.targets])
        return balanced

    def summary(self) -> str:
        return f"{counted(len(self), 'row')}, {counted(len(self.labels), 'label')}"

    def place(self, row: int) -> tuple[str, int]:
        source, line = self.places[row].tolist()
        return self.sources[source], line


@dataclass
class ExampleReader:
    """Gathers batches. With `text_only`, features are passed over and every row needs a text."""

    text_only: bool
    rows_read: int = 0
    # For each example, its number among all the rows that were not bad.
    positions: list[Array] = field(default_factory=list)
    _size: int = 0
    _unlabelled: int = 0
    _skip_bad: bool = False
    _reads_text: bool | None = None
    _labels: dict[str, str] = field(default_factory=dict)
    _targets: dict[object, int] = field(default_factory=lambda: {None: -1})
    _texts: list[str] = field(default_factory=list)
    _features: FeatureTable = field(default_factory=FeatureTable)
    _sources: Codes = field(default_factory=Codes)
    _groups: Codes = field(default_factory=Codes)
    _files: Codes = field(default_factory=Codes)
    _parts: dict[str, list[Array]] = field(default_factory=dict)

    def add(self, batch: Batch) -> None:
        """Take a batch's labelled rows, and reject its bad ones."""
        self._skip_bad = batch.skip_bad
        self._check(batch)
        scale = read_weights(batch)
        targets = self._label_codes(batch)
        used = (targets >= 0) & (scale > 0)
        self._unlabelled += int((targets < 0).sum())
        self.positions.append(np.flatnonzero(used) + self.rows_read)
        self.rows_read += len(batch)
        if not used.all():
            batch = replace(batch)
            batch.keep(np.flatnonzero(used).tolist())
        places = np.full((len(batch), 2), self._sources[batch.source], np.uint32)
        places[:, 1] = batch.numbers
        self._keep(targets=targets[used], weights=scale[used], places=places)
        self._keep(groups=self._groups.of(spelled_labels(batch.column("group"))))
        if self._reads_text:
            self._texts += [text or "" for text in batch.column("text")]
        if self.text_only:
            self._keep(files=self._files.of(spelled_labels(batch.column("file"))))
        else:
            self._features.add(batch.column("features"))
        self._size += len(batch)

    def _keep(self, **arrays: Array) -> None:
        for name, array in arrays.items():
            self._parts.setdefault(name, []).append(array)

    def _check(self, batch: Batch) -> None:
        batch.check("label", spell_label, {str, int, _NONE})
        batch.check("group", lambda value: spell_label(value, "group"), {str, int, _NONE})
        if self._reads_text is None and len(batch):
            first = batch.records[0]
            has_text = "text_column" in first or (not first.get("features") and "text" in first)
            self._reads_text = self.text_only or has_text
        if self._reads_text:
            batch.texts()
        if not self.text_only:
            check_features(batch, required=not self._reads_text)

    def _label_codes(self, batch: Batch) -> Array:
        labels = spelled_labels(batch.column("label"))
        for label in dict.fromkeys(labels):
            if label is not None and label not in self._targets:
                key = label_key(label)
                self._labels.setdefault(key, label)
                self._targets[label] = list(self._labels).index(key)
                if len(self._labels) > MAX_LABELS:
                    cause = f"there are over {MAX_LABELS:,} labels, the limit, {_NO_CLASS}"
                    raise TellapartError(
                        at_line(batch.source, batch.numbers[labels.index(label)], cause)
                    )
        return np.fromiter(map(self._targets.__getitem__, labels), np.intp, len(labels))

    def finish(self, reporter: Reporter, least_labels: int = 2) -> Examples:
        where = listed(self._sources.names(), 3) or "stdin"
        if not self._size:
            raise TellapartError(f"{where}: {self._why_empty()}")
        if self._unlabelled:
            reporter.note(f"passed over {counted(self._unlabelled, 'row')} with no label")
        arrays = {name: np.concatenate(self._parts.pop(name)) for name in list(self._parts)}
        spelt = list(self._labels.values())
        labels = sorted(compress(spelt, np.bincount(arrays["targets"]).tolist()))
        places = {label: place for place, label in enumerate(labels)}
        examples = Examples(
            labels,
            np.array([places.get(label, -1) for label in spelt])[arrays["targets"]],
            None if (arrays["weights"] == 1).all() else arrays["weights"],
            arrays["groups"] if self._groups.names() else None,
            self._texts if self._reads_text else None,
            RawColumn(self._size, None, arrays["files"], self._files.names())
            if self.text_only
            else None,
            self._features.finish(),
            frozenset(self._features.optional),
            self._sources.names(),
            arrays["places"],
            self._skip_bad,
        )
        try:
            _check_labels(examples, least_labels)
        except BadValueError as error:
            raise TellapartError(f"{where}: {error}") from None
        return examples

    def _why_empty(self) -> str:
        if not self.rows_read:
            return "no rows to train on. Check the file, or the command that feeds this one"
        if self._unlabelled == self.rows_read:
            return "no row has a label. Give featurize --label COLUMN, --labelled or --label-from"
        return "every labelled row has weight 0. Give some rows a weight above 0"


def _check_labels(examples: Examples, least: int) -> None:
    labels = examples.labels
    if len(labels) < least:
        raise BadValueError(
            f"every row has the label {quoted(labels[0])}, and two labels are needed. "
            "Add rows with another label"
        )
    if len(labels) <= 20:
        return
    numbers = [label for label in labels if JSON_NUMBER.fullmatch(label)]
    fractions = sum(not float(number).is_integer() for number in numbers)
    # A long text can be a label's only row, as with a file per language.
    long_texts = examples.texts is not None and sum(map(len, examples.texts)) > 200 * len(labels)
    one_each = len(labels) > len(examples) / 2 and not long_texts
    thin_numbers = (
        len(numbers) == len(labels) and len(examples) < 5 * len(labels) and not long_texts
    )
    if one_each or thin_numbers or (len(numbers) == len(labels) and fractions > len(labels) / 2):
        raise BadValueError(
            f"{counted(len(examples), 'row')} have {len(labels):,} different labels "
            f"({listed(labels, 3)}), {_NO_CLASS}"
        )


def read_examples(
    batches: Iterable[Batch], text_only: bool, reporter: Reporter, least_labels: int = 2
) -> Examples:
    reader = ExampleReader(text_only)
    for batch in batches:
        reader.add(batch)
    return reader.finish(reporter, least_labels)
