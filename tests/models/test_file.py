import copy
import gzip
import json
import zlib
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart
from helpers import SAMPLES, as_lines, from_lines, table
from tellapart import TellapartError
from tellapart.models.show import show

RELEASED = Path(__file__).parent / "released"
MODELS = sorted(RELEASED.glob("*/*.model.jsonl"))
TREE = (RELEASED / "1/tree.model.jsonl").read_bytes()


def expected_of(path):
    return from_lines(path.with_name(path.name.replace("model", "answers")).read_text())


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_released_files_still_give_their_answers(path):
    expected = expected_of(path)
    found = tellapart.load(path).predict(expected)
    assert [row["prediction"] for row in found] == [row["prediction"] for row in expected]
    assert [row["confidence"] for row in found] == pytest.approx(
        [row["confidence"] for row in expected], abs=1e-4
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TREE[: len(TREE) // 2], "cut short"),
        (TREE[:40], "cut short"),
        (TREE[: TREE.rindex(b"{")], "cut short"),
        (TREE.replace(b'"node":1', b'"node":2'), "altered"),
        (TREE + TREE, "altered"),
        (TREE.replace(b'"version":1', b'"version":2'), "newer"),
        (b'{"text":"hello"}\n', "not a tellapart model"),
        (b"", "empty"),
        (gzip.compress(TREE[:-20] + b"\n{}" * 9_000_000, mtime=0), "times its size"),
    ],
    ids=range(9),
)
def test_each_fault_has_its_own_message(content, cause):
    Path("model").write_bytes(content)
    with pytest.raises(TellapartError, match=f"model: .*{cause}"):
        tellapart.load("model")


@pytest.mark.parametrize(
    "content", [TREE.replace(b"\n", b"\r\n"), TREE[:-1], gzip.compress(TREE, mtime=0)], ids=range(3)
)
def test_a_model_survives_git_and_gzip(content):
    Path("model").write_bytes(content)
    assert tellapart.load("model").labels == ["0", "1"]


@given(st.sampled_from(MODELS), st.integers(0), st.binary(min_size=1, max_size=4))
def test_any_changed_byte_is_noticed(path, place, new):
    content = path.read_bytes()
    place %= len(content) - 4
    changed = content[:place] + new + content[place + len(new) :]
    Path("model").write_bytes(changed)
    if changed.replace(b"\r", b"").split() != content.split():
        with pytest.raises(TellapartError):
            tellapart.load("model")


@cache
def places_in(path):
    def walk(value, route):
        yield route
        for key in (
            value
            if isinstance(value, dict)
            else range(len(value))
            if isinstance(value, list)
            else ()
        ):
            yield from walk(value[key], (*route, key))

    rows = from_lines(path.read_text())[:-1]
    return rows, [
        route
        for route in walk(rows, ())
        if len(route) > 1 and (route[0] < 12 or route[0] > len(rows) - 40)
    ]


ODD = st.sampled_from(
    [None, -1, 0, 1, 3, 10**12, 1e300, "", "x", "u1", [], [0], [[]], [10**12], {}, True]
)


@settings(max_examples=400)
@given(st.sampled_from(MODELS), st.integers(0), ODD)
def test_any_content_under_a_good_checksum_is_refused_or_works(path, place, value):
    rows, routes = places_in(path)
    holder = rows = copy.deepcopy(rows)
    *steps, last = routes[place % len(routes)]
    for step in steps:
        holder = holder[step]
    holder[last] = value
    lines = [json.dumps(row, separators=(",", ":")).encode() for row in rows]
    Path("model").write_bytes(b"\n".join([*lines, b'{"crc32":%d}' % zlib.crc32(b"".join(lines))]))
    try:
        model = tellapart.load("model")
        found = model.predict(expected_of(path), explain=True, top=2)
    except TellapartError:
        return
    assert all(0 <= row["confidence"] <= 1 for row in found)
    assert all(show(model._model, format) for format in ("text", "dot", "json"))


@pytest.mark.parametrize("command", ["train-tree", "train-ada", "train-markov"])
def test_users_text_stays_text_when_shown(sh, command):
    odd = ['"]; x -> y [label="', "\x1b[31m<b>\\N"]
    sh(
        f"{command} -o model",
        as_lines(
            row | {"text": text}
            for row, text in zip(table(odd * 20, **{odd[0]: odd * 20}), ["aa", "bb"] * 20)
        ),
    )
    assert "\x1b" not in (text := sh("show-model model").stdout)
    assert "\\x1b[31m" in text
    assert json.loads(sh("show-model --format json < model").stdout)["labels"] == sorted(odd)
    assert '\\"]; x -> y [label=\\"' in sh("show-model --format dot model").stdout


def test_show_model_gives_counts_gains_rules_and_words(sh):
    rows = f"featurize --labelled --features en-nl {SAMPLES}/en-nl/train.dat"
    assert (
        "[en 12, nl 12]  split on common_dutch_word, gain 1.0000"
        in sh(f"{rows} | train-tree --textbook | show-model").stdout
    )
    assert "if common_dutch_word = true" in sh(f"{rows} | train-ada --textbook | show-model").stdout
    chains = json.loads(sh("show-model languages --format json").stdout)["chains"]
    assert "the" in next(chain["words"] for chain in chains if chain["name"] == "en")
