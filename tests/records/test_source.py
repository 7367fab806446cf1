import bz2
import gzip
import lzma
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from helpers import read
from tellapart import TellapartError
from tellapart.formats.featurize import featurize
from tellapart.formats.options import FeaturizeOptions
from tellapart.records import source
from tellapart.records.batch import read_batches
from tellapart.records.faults import BadLines

TEXT = "één\n\ntwee\x0b\u2028\x85 \r drie\n"
LINES = [{"text": "één"}, {"text": ""}, {"text": "twee\x0b\u2028\x85 \r drie"}]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT[:-1].encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        ("\ufeff" + TEXT).encode("utf-16-be"),
        gzip.compress(TEXT.encode(), mtime=0),
        bz2.compress(TEXT.encode()),
        lzma.compress(TEXT.encode()),
    ],
)
def test_every_way_of_saving_gives_the_same_lines(content):
    assert read(content, "in.txt") == LINES


def test_zstd_and_old_mac_line_ends():
    with xopen("packed.zst", "wb") as file:
        file.write(b"a\rb\rc\r")
    assert read(Path("packed.zst").read_bytes(), "in.txt.zst") == [{"text": text} for text in "abc"]


def test_another_encoding_is_named_never_guessed():
    content = "plain\ncafé\n".encode("cp1252")
    with pytest.raises(TellapartError, match=r"in.txt, line 2: .*--encoding"):
        read(content, "in.txt")
    assert read(content, "in.txt", encoding="cp1252")[1] == {"text": "café"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04rest", "Excel workbook"),
        (b"%PDF-1.7", "PDF"),
        (bytes(range(256)) * 9 + b"\0" * 99, "binary"),
        ("no mark here".encode("utf-16-le"), "utf-16-le"),
        (gzip.compress(b"x\n" * 999, mtime=0)[:-9], "cut or damaged"),
        (b"a\n" + source.FAILURE_LINE, "line 2: the command that wrote this input failed"),
    ],
)
def test_what_is_no_text_is_called_what_it_is(content, cause):
    with pytest.raises(TellapartError, match=cause):
        read(content, "in.txt")


def test_an_endless_line_is_refused(sh):
    done = sh("(yes || true) | (tr -d '\\n' || true) | featurize", status=2)
    assert "line 1: the line is over 64 MiB" in done.stderr


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('{"a":1}\nhello', "line 2: .*featurize"),
        ('{"a":1},{"b":2}', "line 1: not JSON"),
        ('{"a":[{}\n{}]}\n{},{}', "line 1: not JSON"),
        ('[{"a":1}]', "a JSON array"),
        ('{"a":' + "[" * 5000 + "]" * 5000 + "}", "nested"),
    ],
)
def test_a_line_must_be_one_whole_object(lines, cause):
    Path("in.jsonl").write_text(lines)
    with pytest.raises(TellapartError, match=cause):
        list(read_batches(["in.jsonl"], BadLines()))


def outcome(format, skip, chunk_bytes):
    """All that a user would see: the output, and the error or the count of bad lines."""
    output, bad_lines = [], BadLines(skip)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "CHUNK_BYTES", chunk_bytes)
        options = (
            FeaturizeOptions(labelled=True) if format == "labelled" else FeaturizeOptions(format)
        )
        try:
            output.extend(featurize(["in"], options, bad_lines))
        except TellapartError as error:
            return b"".join(output), str(error)
    return b"".join(output), bad_lines.count


PIECES = [
    b"\n",
    b"\n",
    b"\r\n",
    b",",
    b";",
    b"\t",
    b'"',
    b'""',
    b"a",
    b"1",
    b" ",
    b"|",
    b"\xff",
    "é".encode(),
    b'{"a":1}',
    b"\\",
]
FORMATS = st.sampled_from(["lines", "labelled", "counts", "csv", "tsv", "jsonl"])


@given(st.binary(max_size=80), FORMATS, st.booleans())
def test_any_bytes_give_records_or_a_clear_error(content, format, skip):
    Path("in").write_bytes(content)
    output, _ = outcome(format, skip, 1 << 16)
    Path("out").write_bytes(output)
    assert sum(map(len, read_batches(["out"], BadLines()))) == output.count(b"\n")


@given(st.lists(st.sampled_from(PIECES), max_size=60), FORMATS, st.booleans(), st.integers(4, 30))
def test_the_result_never_depends_on_where_a_batch_ends(pieces, format, skip, chunk_bytes):
    start = {"csv": b"x,y\n" + b"1,2\n" * 45, "tsv": b"x\ty\n" + b"1\t2\n" * 45}.get(format, b"")
    Path("in").write_bytes(start + b"".join(pieces))
    assert outcome(format, skip, chunk_bytes) == outcome(format, skip, 1 << 16)
