import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart
from helpers import read
from tellapart.formats.lines import plain_records
from tellapart.records.source import Chunk


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n")), min_size=1))
def test_escaping_bytes_in_place_matches_json(lines):
    records = plain_records(Chunk("", 1, "".join(line + "\n" for line in lines).encode()))
    assert [json.loads(line)["text"] for line in records.split(b"\n")[:-1]] == lines


def test_labelled_lines():
    records = read("en|a|b\nnl\tc|d\n__label__fr e f\n\n", "in.csv", labelled=True)
    assert [(row["label"], row["text"]) for row in records] == [
        ("en", "a|b"),
        ("nl", "c|d"),
        ("fr", "e f"),
        (None, ""),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("en|a\nplain\n", "line 2: .*no label"),
        ('"en"\t"a"\n', "line 1: .*in quotes"),
        ("en|a\nen|b nl|c en|d en|e\n", "line 2: .*run together"),
        ("label\ttext\nen\ta\n", "line 1: .*header"),
    ],
)
def test_labelled_lines_that_are_not(content, cause):
    with pytest.raises(tellapart.TellapartError, match=cause):
        read(content, labelled=True)


def test_counts():
    assert read("the\t12\nof\t0.5 \n", format="counts") == [
        {"text": "the", "weight": 12},
        {"text": "of", "weight": 0.5},
    ]


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("paragraph", [("Don't go,\nनमस्ते", 2), ("end", 5)]),
        ("file", [("\nDon't go,\nनमस्ते\n \nend", 1)]),
        ("word", [("Don't", 2), ("go", 2), ("नमस्ते", 3), ("end", 5)]),
    ],
)
def test_units(unit, expected):
    records = read("\nDon't go,\nनमस्ते\n \nend\n", "in.txt", unit=unit)
    assert records == [{"text": text, "file": "in.txt", "line": line} for text, line in expected]


def test_folders_give_labels_and_places():
    Path("docs/de").mkdir(parents=True)
    Path("docs/de/a.b.txt").write_text("eins\n")
    Path("docs/.hidden").write_text("no\n")
    assert tellapart.featurize("docs", label_from="folder") == [
        {"text": "eins", "label": "de", "file": "docs/de/a.b.txt", "line": 1}
    ]
    assert tellapart.featurize("docs", label_from="file")[0]["label"] == "a.b"


def test_json_lines_are_rows_or_records():
    assert read('{"y":1,"x":"2","gap":NaN,"s":"NaN"}\n', "in.jsonl", label="y") == [
        {"label": "1", "features": {"x": 2, "gap": None, "s": "NaN"}}
    ]
    assert read('{"id":7,"text":"a"}\n', "in.jsonl") == [{"text": "a", "id": 7}]
    with pytest.raises(tellapart.TellapartError, match='no column "z"'):
        read('{"y":1}\n', "in.jsonl", label="z")
