"""Files of any format to records."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b

from tellapart.errors import TellapartError
from tellapart.formats import lines
from tellapart.formats.objects import read_objects
from tellapart.formats.options import FeaturizeOptions, Format
from tellapart.formats.rows import Rows
from tellapart.formats.tables import read_table
from tellapart.records.faults import BadLines
from tellapart.records.files import STDIN, list_files, source_name, split_name
from tellapart.records.source import Chunk, read_chunks, small_chunks


def featurize(
    paths: Sequence[str], options: FeaturizeOptions, bad_lines: BadLines
) -> Iterator[bytes]:
    """JSON Lines, a batch at a time."""
    files = list_files(paths)
    for path in files:
        options.format_of(path)
    if options.label_from and STDIN in files:
        raise TellapartError("--label-from takes labels from the names of files. Name the files")
    with_place = len(files) > 1 or files != (list(paths) or [STDIN]) or options.unit is not None
    conditions = None
    if options.features:
        from tellapart.features.conditions import load_conditions  # NumPy takes long to load

        conditions = load_conditions(options.features)
    is_plain = not with_place and replace(options, format=None, encoding=None) == FeaturizeOptions()
    for path in files:
        format, chunks = options.format_of(path), read_chunks(path, options.encoding)
        if is_plain and format == "lines":
            yield from _plain_lines(chunks, bad_lines)
            continue
        for rows in _read(chunks, source_name(path), format, options, bad_lines.skip):
            if options.label_from:
                rows.labels = [_label_from(path, options.label_from)] * len(rows)
            _select(rows, options)
            if conditions and len(rows):
                rows.features = _with_members(rows.features, conditions.members(_texts(rows)))
            yield rows.encode(with_place)
            bad_lines.settle(rows.faults)
    bad_lines.finish()


def _plain_lines(chunks: Iterator[Chunk], bad_lines: BadLines) -> Iterator[bytes]:
    for chunk in chunks:
        if records := lines.plain_records(chunk):
            yield records
        else:
            rows = lines.read_lines(chunk, bad_lines.skip)
            yield rows.encode(with_place=False)
            bad_lines.settle(rows.faults)


def _read(
    chunks: Iterator[Chunk], source: str, format: Format, options: FeaturizeOptions, skip_bad: bool
) -> Iterator[Rows]:
    if format == "jsonl":
        return read_objects(small_chunks(chunks), options, skip_bad)
    if format in ("csv", "tsv"):
        return read_table(chunks, "," if format == "csv" else "\t", options, skip_bad)
    batches: Iterator[Rows] = (lines.read_lines(own, skip_bad) for own in small_chunks(chunks))
    if format == "counts":
        return (lines.split_counts(rows, skip_bad) for rows in batches)
    if options.labelled:
        batches = (lines.split_labels(rows, skip_bad) for rows in batches)
    if options.unit in ("paragraph", "file"):
        return lines.join_lines(batches, source, options.unit == "file")
    return map(lines.split_words, batches) if options.unit == "word" else batches


def _label_from(path: str, kind: str) -> str | None:
    folder = os.path.basename(os.path.dirname(os.path.abspath(path)))
    name = split_name(path)[0] if kind == "file" else folder
    return source_name(name)


def _texts(rows: Rows) -> list[str]:
    if rows.texts is None:
        raise TellapartError(
            f"{rows.source}: --features tests a text, and these rows have none. Give --text COLUMN"
        )
    return rows.texts


def _with_members(old: list[bytes] | None, new: list[bytes]) -> list[bytes]:
    return new if old is None else list(map(b",".join, zip(old, new)))


def _select(rows: Rows, options: FeaturizeOptions) -> None:
    if options.only:
        labels = rows.labels or [None] * len(rows)
        wanted = options.only == "labelled"
        rows.take([row for row, label in enumerate(labels) if (label is not None) == wanted])
    if options.split:
        bound = options.test_share * 2**64
        wanted = options.split == "test"
        rows.take([row for row, draw in enumerate(_draws(rows)) if (draw < bound) == wanted])


def _draws(rows: Rows) -> Iterator[int]:
    """A hash of each row's group, or else of what a model would read: never of its place."""
    for row in range(len(rows)):
        group = rows.groups[row] if rows.groups else None
        text = rows.texts[row] if rows.texts else ""
        features = rows.features[row] if rows.features else b""
        content = text.encode() + b"\0" + features if group is None else group.encode()
        yield int.from_bytes(blake2b(content, digest_size=8).digest())
