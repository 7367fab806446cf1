"""Plain text, labelled lines and word counts."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat

import orjson

from tellapart.errors import BadValueError, TellapartError, at_line, quoted
from tellapart.formats.rows import Rows
from tellapart.limits import MAX_LINE_BYTES
from tellapart.records.batch import refusals
from tellapart.records.numbers import is_json_number
from tellapart.records.source import UNDECODABLE, UNDECODABLE_CAUSE, Chunk

_LABELLED = re.compile(r"__label__(\S+)(?:[ \t]|$)(.*)|([^|\t]*)[|\t](.*)|\s*", re.DOTALL)
_HEADER = re.compile(r"(?i:label|class|category|lang(?:uage)?)[|\t](?i:text|sentence|message)\s*")
_TEXT_START = b'{"text":"'
_ESCAPES = {
    **{
        char.encode(): orjson.dumps(char)[1:-1]
        for char in ["\\", '"', *map(chr, range(32))]
        if char != "\n"
    },
    b"\n": b'"}\n' + _TEXT_START,
}
_COUNTS = re.compile(r"(?:[^\t\n]*\t[1-9][0-9]{0,17}\n)*+")


def plain_records(chunk: Chunk) -> bytes | None:
    """The records of lines that are only text, made in a third of the time by escaping the bytes
    in place. None if some are not UTF-8."""
    data = chunk.data
    if not data.isascii() and UNDECODABLE in chunk.text():
        return None
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    for special, escaped in _ESCAPES.items():
        data = data.replace(special, escaped)
    return b"".join([_TEXT_START, memoryview(data)[: -len(_TEXT_START)]])


def read_lines(chunk: Chunk, skip_bad: bool) -> Rows:
    text = chunk.text()
    texts = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
    texts.pop()
    rows = Rows(chunk.source, range(chunk.first_line, chunk.first_line + len(texts)), texts)
    if UNDECODABLE in text:
        bad = [row for row, line in enumerate(texts) if UNDECODABLE in line]
        rows.reject(dict.fromkeys(bad, UNDECODABLE_CAUSE), skip_bad)
    return rows


def split_labels(rows: Rows, skip_bad: bool) -> Rows:
    """Read LABEL|text, LABEL<TAB>text or __label__LABEL text. A blank line has no label."""
    if rows.texts and rows.numbers[0] == 1 and _HEADER.fullmatch(rows.texts[0]):
        cause = "this looks like a header. Delete it, or name the columns with --label and --text"
        rows.reject({0: cause}, skip_bad)
    lines = rows.texts or []
    parts = list(map(str.partition, lines, repeat("\t" if lines and "\t" in lines[0] else "|")))
    labels = [label for label, _, _ in parts]
    # That is right where each line has the first line's separator once, and nothing odd before it.
    once_each = all(mark and mark not in text for _, mark, text in parts)
    if once_each and not re.search(r'[|\t"]|__label__', "\n".join(set(labels))):
        rows.texts = [text for _, _, text in parts]
    else:
        rows.reject(refusals(lines, _label_and_text), skip_bad)
        pairs = list(map(_label_and_text, rows.texts or []))
        labels, rows.texts = [label for label, _ in pairs], [text for _, text in pairs]
    rows.labels = [label.strip() or None for label in labels]
    return rows


def _label_and_text(line: str) -> tuple[str, str]:
    found = _LABELLED.fullmatch(line)
    if not found:
        raise BadValueError(
            f"{quoted(line)} has no label. Write LABEL|text, LABEL<TAB>text or "
            "__label__LABEL text, or leave out --labelled"
        )
    marked, after_mark, label, text = found.groups("")
    if after_mark.startswith("__label__"):
        raise BadValueError("the line has several labels. Give each line one")
    if len(label) > 1 and label[0] == label[-1] == '"':
        raise BadValueError(
            "the label is in quotes, as in a table. Add a header row, and give --label and --text"
        )
    if label.strip() and text.count(f" {label}{line[len(label)]}") > 1:
        raise BadValueError(
            f"the label {quoted(label)} comes again and again, so several examples have run "
            "together. Put each on its own line"
        )
    return marked or label, after_mark or text


def split_counts(rows: Rows, skip_bad: bool) -> Rows:
    """Read word<TAB>count."""
    joined = "\n".join([*(rows.texts or []), ""])
    if _COUNTS.fullmatch(joined):
        cells = joined.replace("\t", "\n").split("\n")
        rows.texts, counts = cells[:-1:2], cells[1::2]
    else:
        rows.reject(refusals(rows.texts or [], _word_and_count), skip_bad)
        pairs = list(map(_word_and_count, rows.texts or []))
        rows.texts, counts = [word for word, _ in pairs], [count for _, count in pairs]
    rows.weights = list(map(str.encode, counts))
    return rows


def _word_and_count(line: str) -> tuple[str, str]:
    if not line.strip():
        return "", "0"
    word, tab, count = line.rstrip().rpartition("\t")
    if not tab or not is_json_number(count.strip()) or float(count) < 0:
        raise BadValueError(f"{quoted(line)} is not word<TAB>count. Give a count of 0 or more")
    return word, count.strip()


def join_lines(batches: Iterable[Rows], source: str, whole_file: bool) -> Iterator[Rows]:
    """Join lines into paragraphs, which blank lines end, or into one text for the file."""
    held: list[str] = []
    start, size = 1, 0
    for rows in batches:
        numbers, texts = [], []
        for number, line in zip(rows.numbers, rows.texts or []):
            if whole_file or line.strip():
                if not held:
                    start, size = number, 0
                held.append(line)
                size += len(line) + 1
            elif held:
                numbers.append(start)
                texts.append("\n".join(held))
                held = []
        yield Rows(source, numbers, texts, faults=rows.faults)
        if size > MAX_LINE_BYTES:
            cause = f"the text from here is over {MAX_LINE_BYTES >> 20} MiB. Use --unit line"
            raise TellapartError(at_line(source, start, cause))
    if held or whole_file:
        yield Rows(source, [start], ["\n".join(held)])


def split_words(rows: Rows) -> Rows:
    from tellapart.text.spelling import written_words  # NumPy takes long to load

    owners, words = written_words(rows.texts or [])
    rows.take(owners)
    rows.texts = words
    return rows
