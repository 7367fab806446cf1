import csv
import io
import os
import random
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart
from helpers import SAMPLES, as_lines, from_lines, table, texts
from tellapart.answers.plain import parse_plain
from tellapart.answers.shapes import as_cell
from tellapart.features.folds import deal_folds
from tellapart.records.batch import parse_chunk
from tellapart.records.source import Chunk

COMMENTS = (SAMPLES / "comments.txt").read_text()
EXACT = (
    '"id":18446744073709551615,"big":123456789012345678901234567890,"n":1.10,"code":"007 '
    '%s","o":{"a":[1e3,-0]}'
)


@pytest.mark.parametrize(
    "pipe",
    [
        "predict",
        "featurize --format jsonl | predict",
        "predict --top 2 | predict",
        "predict --fields id,big,n,code,o",
    ],
)
def test_values_pass_through_exactly(sh, pipe):
    assert EXACT in sh(pipe, '{"text":"goedemorgen",' + EXACT + "} \r\n").stdout


def test_a_second_run_leaves_nothing_stale(sh):
    line = sh(
        "featurize | predict --top 2 --spans --explain | predict -m origins", "rhythm\n"
    ).stdout
    assert line.count('"prediction"') == 1
    assert list(from_lines(line)[0]) == ["text", "prediction", "confidence"]


@given(
    st.lists(
        st.sampled_from(
            [
                b'{"text":"',
                b'"}\n',
                b'"}\n{"text":"',
                b"a",
                b"\\",
                b"\\n",
                b'"',
                b"\x7f",
                b"\\u007f",
                b"\n",
                b'","x":"',
            ]
        ),
        max_size=8,
    )
)
def test_the_short_cut_reads_as_the_parser_does(pieces):
    chunk = Chunk("", 1, b'{"text":"' + b"".join(pieces) + b'"}\n')
    if plain := parse_plain(chunk):
        batch = parse_chunk(chunk, skip_bad=False)
        assert (batch.records, batch.faults) == ([{"text": text} for text in plain.texts()], [])


def test_many_short_lines_are_answered_in_parts_and_in_order(sh):
    found = from_lines(
        sh("featurize | predict --jobs 1", "".join(f"{row}\n" for row in range(40_000))).stdout
    )
    assert [row["text"] for row in found] == list(map(str, range(40_000)))


def test_options(sh):
    def run(options):
        return from_lines(sh(f"featurize | predict {options}", COMMENTS).stdout)

    assert {row["prediction"] for row in run("--labels en,nl")} == {"en", "nl", None}
    assert [row["prediction"] for row in run("--where de,null")] == ["de", None]
    assert [row["probability"] > 0.9 for row in run("--probability nl")][:3] == [False, True, False]
    assert [len(row["candidates"]) for row in run("--top 3")] == [3] * 9 + [0]
    assert (
        from_lines(sh("predict --min-confidence 0.9 --text-field t", '{"t":"no"}').stdout)[0][
            "prediction"
        ]
        is None
    )
    assert 'no label "xx"' in sh("predict --labels xx", status=2).stderr


def explained_models():
    shots = tellapart.featurize(SAMPLES / "shots/shots.csv", label="made")
    kinds = tellapart.featurize(SAMPLES / "shots/shots.csv", label="kind")
    tickets = tellapart.featurize(SAMPLES / "ci-gate/tickets.csv", label="team", text="message")
    yield tellapart.train(shots, "tree", prune=False), shots, {}
    yield tellapart.train(shots, "ada"), shots, {}
    yield tellapart.train(kinds, "ada", variant="discrete"), kinds, {}
    yield tellapart.train(tickets, "ada"), tickets, {}
    yield tellapart.train(tickets, "markov"), tickets, {}
    yield tellapart.load("origins"), ["rhythm", "two words"], {}
    lines = [*COMMENTS.split("\n")[:9], "ovo je vrlo neuobičajeno za Zagreb", "Hallo"]
    yield tellapart.load("languages"), lines, {}
    yield tellapart.load("languages"), lines[:4], {"labels": ["en", "af", "it"]}


def test_reasons_and_remainder_add_up_to_the_score():
    for model, rows, options in explained_models():
        for row in model.predict(rows, explain=True, **options):
            why = row["explanation"]
            assert why["reasons"]
            assert sum(reason["weight"] for reason in why["reasons"]) + why[
                "remainder"
            ] == pytest.approx(why["score"], abs=1e-3)


def test_a_tree_explains_by_its_path():
    model = tellapart.train(
        table("aabc", x=[1, 2, 8, 8], c=list("ppqr")), "tree", textbook=True, branches="two"
    )
    why = model.predict(table("?", x=[9], c=["r"]), explain=True)[0]["explanation"]
    assert [(reason["condition"], reason["weight"]) for reason in why["reasons"]] == [
        ("x > 5", 0.25),
        ("c = r", 0.5),
    ]


@pytest.mark.parametrize("options", ["--text text", "--label label"])
def test_the_users_table_comes_back(sh, options):
    rows = [
        ["id", "text", "label", "n"],
        ["007", 'Say "hi",\r\nplease', "a", "-1.50"],
        ["8", "nein danke", "b", ""],
    ]
    with open("in.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    model = "languages" if "--text" in options else "model"
    sh(
        "featurize --label label in.csv | train-tree -o model; "
        f"featurize {options} --keep '*' in.csv | predict -m {model} -o out.csv"
    )
    found = list(csv.reader(io.StringIO(Path("out.csv").read_bytes().decode(), newline="")))
    assert [row[:-2] for row in found] == rows
    assert found[0][-2:] == ["prediction", "confidence"]


def test_formulas_stay_text_and_numbers_stay_numbers():
    assert [as_cell(cell) for cell in ("=1+1", "@a", "-1+A1", " +x", "\t=1")] == [
        "'=1+1",
        "'@a",
        "'-1+A1",
        "' +x",
        "'\t=1",
    ]
    assert [as_cell(cell) for cell in ("-5", "-1,5", "+2e3", -5, None)] == [
        "-5",
        "-1,5",
        "+2e3",
        "-5",
        "",
    ]


def test_no_field_is_lost_or_made_up(sh):
    assert (
        "--fields"
        in sh(
            "predict --output-format csv", '{"text":"a"}\n{"text":"b","new":1}\n', status=2
        ).stderr
    )
    assert 'no record has "txet"' in sh("predict --fields txet", '{"text":"a"}\n', status=2).stderr


def test_csv_of_a_record_that_has_its_text_only_in_the_source_column(sh):
    record = {"text_column": "body", "body": "Wo ist der Bahnhof?"}
    done = sh("predict --text-field body --output-format csv", as_lines([record]))
    (row,) = csv.DictReader(io.StringIO(done.stdout))
    assert list(row) == ["body", "prediction", "confidence"]
    assert (row["body"], row["prediction"]) == (record["body"], "de")


@pytest.mark.parametrize("options", ["", "--output-format csv --top 2"])
def test_jobs_give_the_same_bytes_and_the_same_faults(sh, options):
    lines = as_lines(
        {"text": f"{text} {row}"} for row in range(3000) for text in COMMENTS.split("\n")
    )
    Path("rows").write_text(lines + "oops\n" + lines[:5000].rpartition("\n")[0])
    one, three = (sh(f"predict --jobs {jobs} {options} --skip-bad rows") for jobs in (1, 3))
    assert (one.stdout, one.stderr) == (three.stdout, three.stderr)
    assert "rows, line 33001" in sh("predict --jobs 3 rows", status=2).stderr


def test_jobs_take_a_line_too_long_for_shared_memory(sh):
    Path("rows").write_text(
        as_lines({"text": "ein Wort " * size} for size in (100_000, 600_000, 1))
    )
    assert sh("predict --jobs 2 rows").stdout == sh("predict --jobs 1 rows").stdout


def test_lines_are_answered_at_once_and_a_dead_worker_is_an_error():
    with subprocess.Popen(
        ["predict", "--jobs", "2"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
    ) as process:
        for _ in range(3):
            process.stdin.write(b'{"text":"dank je wel"}\n')
            assert b'"nl"' in process.stdout.readline()
        for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            os.kill(int(child), signal.SIGKILL)
        rest, errors = process.communicate(b'{"text":"lost"}\n')
    assert (process.returncode, b"a worker process died" in errors, rest.startswith(b"{")) == (
        2,
        True,
        False,
    )


@pytest.mark.parametrize("command", ["train-tree", "train-ada", "train-markov"])
def test_folds_keep_order_and_learn_nothing_from_chance(sh, command):
    chooser = random.Random(0)
    # A group's rows are alike, so a fold that split them would score far above chance.
    groups = [
        {
            "text": "".join(chooser.choices("abcdefgh", k=9)),
            "label": chooser.choice("xy"),
            "group": group,
        }
        for group in range(150)
    ]
    rows = [row | {"n": place} for place, row in enumerate([*groups * 3, *texts(**{"": ["abc"]})])]
    found = from_lines(sh(f"{command} --folds 3", as_lines(rows)).stdout)
    assert [row["n"] for row in found] == list(range(451))
    assert 0.37 < tellapart.evaluate(found)["accuracy"] < 0.63


def test_folds_are_stratified():
    targets = np.array([0] * 90 + [1] * 10)
    assert np.bincount(deal_folds(targets, None, 5, 0)[targets == 1]).tolist() == [2] * 5
