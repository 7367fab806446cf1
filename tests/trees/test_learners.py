"""What users report against other learners."""

import math
import random

import pytest

import tellapart
from helpers import SAMPLES, accuracy, answers, as_lines, saved, table, texts
from tellapart import TellapartError, train

BOTH = pytest.mark.parametrize("kind", ["tree", "ada"])
EVERY_WAY = pytest.mark.parametrize(
    "options",
    [
        {"kind": "tree"},
        {"kind": "tree", "textbook": True},
        {"kind": "ada"},
        {"kind": "ada", "textbook": True},
        {"kind": "ada", "variant": "discrete"},
    ],
)


def noisy(count, seed=0, noise=0.2):
    chooser = random.Random(seed)
    x, y = ([round(chooser.random(), 3) for _ in range(count)] for _ in "xy")
    return table(["ab"[(one > 0.5) != (chooser.random() < noise)] for one in x], x=x, y=y)


@EVERY_WAY
def test_a_perfect_first_stump(options):
    rows = table("a" * 20 + "b" * 20, x=range(1, 41))
    train(rows, **options).save("model.jsonl")
    assert accuracy(tellapart.load("model.jsonl"), rows) == 1


def test_xor_defeats_stumps_but_not_trees():
    rows = table("abba" * 25, p=[0, 0, 1, 1] * 25, q=[0, 1, 0, 1] * 25)
    with pytest.raises(TellapartError, match="no split helps"):
        train(rows, "ada", textbook=True)
    assert accuracy(train(rows, "tree", depth=2), rows) == 1
    assert accuracy(train(rows, "ada"), rows) == 1


@pytest.mark.parametrize("kind", ["tree", "ada", "markov"])
def test_one_label_only(kind):
    with pytest.raises(TellapartError, match=r'"spam", and two labels'):
        train([*texts(spam=["a", "b"]), {"text": "c", "label": None}], kind)


@BOTH
@pytest.mark.parametrize("value", [7, None])
def test_a_constant_column_changes_nothing(kind, value):
    rows = noisy(200)
    wider = [row | {"features": {"same": value} | row["features"]} for row in rows]
    assert saved(train(wider, kind)) == saved(train(rows, kind))


@EVERY_WAY
@pytest.mark.parametrize(
    "pair", [(1.0, 1.0000000000000002), (0, 1e-9), (1e308, 1.7e308), (-1.7e308, 1.7e308)]
)
def test_close_or_huge_values(options, pair):
    rows = table("ab" * 20, x=pair * 20)
    nodes = saved(train(rows, **options))
    assert accuracy(tellapart.load("model.jsonl"), rows) == 1
    assert all(math.isfinite(node["threshold"]) for node in nodes if "threshold" in node)


@pytest.mark.parametrize("command", ["train-tree", "train-ada"])
@pytest.mark.parametrize("ids", [range(200), [f"u{number}" for number in range(200)]])
def test_an_id_column_is_left_out(sh, command, ids):
    rows = as_lines(table("a" * 100 + "b" * 100, id=ids, useful=[0] * 90 + [1] * 110))
    done = sh(command, rows)
    assert "left out as an ID, since each row has its own: id" in done.stderr
    assert '"id"' not in done.stdout
    assert "left out" not in sh(f"{command} --textbook", rows).stderr


@BOTH
def test_weights(kind):
    rows = noisy(100)
    weightless = [row | {"weight": 0, "label": "z"} for row in noisy(30, 1)]
    assert saved(train(weightless + rows, kind)) == saved(train(rows, kind))
    heavy = table("ab" * 40, x=[0, 0, 1, 1] * 20)
    assert answers(
        train([row | {"weight": 9} if row["label"] == "b" else row for row in heavy], kind),
        heavy[:1],
    ) == ["b"]
    for bad, cause in (
        (weightless, "weight 0"),
        ([rows[0] | {"weight": -1}], "line 1: the weight"),
    ):
        with pytest.raises(TellapartError, match=cause):
            train(bad, kind)


@BOTH
def test_balance_lets_a_rare_label_win(kind):
    rows = table("a" * 190 + "b" * 10, x=[0] * 170 + [1] * 30)
    assert [
        answers(train(rows, kind, balance=balance), rows[-1:]) for balance in (False, True)
    ] == [["a"], ["b"]]


def test_a_very_deep_tree(sh):
    rows = table("ab" * 2500, x=range(1, 5001))
    train(rows, "tree", textbook=True).save("model.jsonl")
    assert accuracy(tellapart.load("model.jsonl"), rows) == 1
    assert sh("show-model model.jsonl | wc -l").stdout.split() == ["10005"]


@pytest.mark.parametrize("command", ["train-tree", "train-ada", "train-markov"])
def test_the_same_input_gives_the_same_bytes(sh, command):
    sh(f"featurize --label team --text message {SAMPLES}/ci-gate/tickets.csv -o rows")
    runs = [
        sh(f"OMP_NUM_THREADS={n} PYTHONHASHSEED={n} {command} --seed 3 rows").stdout for n in (1, 8)
    ]
    assert runs[0] == runs[1]


@BOTH
def test_a_row_is_answered_alike_alone_and_among_others(kind):
    rows = noisy(300)
    model = train(rows, kind)
    assert model.predict(rows[:40]) == [model.predict([row])[0] for row in rows[:40]]


@BOTH
def test_labels_that_are_numbers(kind):
    rows = table([1, "1", 1.0, "01", "01", 40] * 10, x=[0, 0, 0, 1, 1, 2] * 10)
    model = train(rows, kind)
    assert (model.labels, accuracy(model, rows)) == (["01", "1", "40"], 1)


@pytest.mark.parametrize(
    "labels",
    [[f"id{row}" for row in range(2000)], [row % 50 / 8 for row in range(2000)], range(100)],
)
def test_a_label_that_is_no_class(labels):
    with pytest.raises(TellapartError, match="an ID or a measurement"):
        train(table(labels, x=range(2000)), "tree")


@BOTH
def test_gaps_are_learnt(kind):
    gaps = [None, "", "NA", "N/A", "NaN", "?"]
    rows = table("aaabbbgggggg" * 9, x=[1, 2, 3, 7, 8, 9, *gaps] * 9)
    rows.append({"label": "g", "features": {}})
    model = train(rows, kind)
    assert accuracy(model, rows) == 1
    assert answers(model, table("??", x=[2.5, 100])) == ["a", "b"]


@BOTH
def test_na_is_a_category_and_a_label(kind):
    rows = table(["EU", "NA", "SA", "none"] * 20, region=["EU", "NA", "SA", None] * 20)
    assert accuracy(train(rows, kind), rows) == 1


@BOTH
def test_an_unseen_category_takes_the_heaviest_branch(kind):
    model = train(table("rrb" * 20, colour=["red", "red", "blue"] * 20), kind)
    assert answers(model, table("???", colour=["green", "blue", "BLUE"])) == ["r", "b", "b"]


@BOTH
def test_columns_go_by_name(kind):
    model = train(noisy(200, noise=0), kind)
    assert answers(
        model,
        [{"features": {"extra": {"a": 1}, "Y": 0, "X": 0.9}}, {"features": {"x": 0.1, "y": None}}],
    ) == ["b", "a"]
    with pytest.raises(TellapartError, match='line 1: the record has no feature "x"'):
        model.predict([{"features": {"y": 1}}])


@pytest.mark.parametrize("options", [{}, {"textbook": True}, {"variant": "discrete"}, {"depth": 1}])
def test_boosted_probabilities_leave_one_half(options):
    model = train(
        table("a" * 100 + "b" * 100 + "a" * 100, x=range(1, 301)), "ada", rounds=100, **options
    )
    best, other = model.predict(table("b", x=[150]), top=2)[0]["candidates"]
    assert (best["label"], best["probability"] > 0.9) == ("b", True)
    assert best["probability"] + other["probability"] == pytest.approx(1, abs=1e-5)


@BOTH
def test_noise_is_not_learnt_by_heart(kind):
    scores = tellapart.evaluate(train(noisy(2000), kind).predict(noisy(2000, 1)))
    assert scores["accuracy"] > 0.77
    assert scores["log_loss"] < 0.54


def test_options_hold_as_given():
    rows = noisy(500)
    assert len({node["tree"] for node in saved(train(rows, "ada", rounds=7))[1:-1]}) == 7
    assert max(node["node"] for node in saved(train(rows, "ada", depth=1))[1:-1]) == 2
    assert len(saved(train(rows, "tree", depth=2, prune=False))[1:-1]) == 7
    assert (
        min(node["weight"] for node in saved(train(rows, "tree", min_leaf=30, prune=False))[1:-1])
        >= 30
    )
    assert len(saved(train(rows, "tree"))) < 20 < len(saved(train(rows, "tree", prune=False)))


def test_discrete_boosting_takes_many_labels():
    rows = table("abcde" * 40, x=[0, 1, 2, 3, 4] * 40)
    assert accuracy(train(rows, "ada", variant="discrete"), rows) == 1


@BOTH
def test_text_beside_columns_and_token_lists(kind):
    chooser, rows = random.Random(0), []
    for _ in range(400):
        urgent, big, tagged = (chooser.random() < 0.4 for _ in range(3))
        text = " ".join([*chooser.choices(["the", "order", "box", "is"], k=4), "urgent" * urgent])
        features = {"size": big * 10 + chooser.random(), "tags": ["x", "vip"][: 1 + tagged]}
        rows.append(
            {
                "text": text,
                "text_column": "note",
                "features": features,
                "label": str(urgent and (big or tagged)),
            }
        )
    train(rows[:300], kind).save("model.jsonl")
    assert accuracy(tellapart.load("model.jsonl"), rows[300:]) > 0.98
