import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as peer

import tellapart
from helpers import SAMPLES, as_lines


def judged(truths, predictions):
    return [{"label": label, "prediction": answer} for label, answer in zip(truths, predictions)]


@pytest.mark.parametrize("count", [2, 5])
def test_metrics_match_scikit_learn(count):
    generator = np.random.default_rng(count)
    truths, weights = generator.integers(0, min(count, 4), 5000), generator.random(5000) * 3
    chances = generator.dirichlet(np.ones(count), 5000) + 0.3 * np.eye(count)[truths]
    chances /= 1.3
    answers, confidences = chances.argmax(axis=1), chances.max(axis=1)
    columns = zip(
        *(
            own.tolist()
            for own in (truths, answers, confidences, chances[range(5000), truths], weights)
        )
    )
    found = tellapart.evaluate(
        dict(zip(("label", "prediction", "confidence", "label_probability", "weight"), row))
        for row in columns
    )
    given = {
        "y_true": truths,
        "y_pred": answers,
        "sample_weight": weights,
        "labels": sorted(set(truths)),
    }
    assert found["accuracy"] == pytest.approx(
        peer.accuracy_score(truths, answers, sample_weight=weights)
    )
    assert found["macro_recall"] == pytest.approx(peer.recall_score(**given, average="macro"))
    assert found["macro_f1"] == pytest.approx(peer.f1_score(**given, average="macro"))
    assert found["log_loss"] == pytest.approx(
        peer.log_loss(truths, chances, sample_weight=weights, labels=range(count))
    )
    assert np.allclose(
        [list(own.values()) for own in found["labels"].values()],
        np.transpose(peer.precision_recall_fscore_support(**given)),
    )
    assert found["confusion"]["1"]["0"] == pytest.approx(peer.confusion_matrix(**given)[1, 0])
    assert found["auc"] == (
        pytest.approx(peer.roc_auc_score(truths, chances[:, 1], sample_weight=weights), abs=1e-5)
        if count == 2
        else None
    )
    gaps = np.bincount(
        (confidences * 10).astype(int), weights * ((truths == answers) - confidences)
    )
    assert found["calibration_error"] == pytest.approx(abs(gaps).sum() / weights.sum())


def test_a_label_never_predicted_and_a_null():
    found = tellapart.evaluate(judged("aabc", "aabb"))
    assert (found["accuracy"], found["labels"]["c"]) == (
        0.75,
        {"precision": None, "recall": 0, "f1": 0, "support": 1},
    )
    found = tellapart.evaluate(judged([1, "1.0", "01", None], ["1", None, 1, "x"]))
    assert (found["count"], found["abstained"], found["confusion"]) == (
        3,
        1,
        {"01": {"1": 1}, "1": {"null": 1, "1": 1}},
    )


def test_the_interval_is_wilsons():
    found = tellapart.evaluate(judged("a" * 100, "a" * 90 + "b" * 10))
    assert found["accuracy_interval"] == pytest.approx([0.8256, 0.9448], abs=1e-4)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--min accuracy=0.75 --max abstained=0 --max confusion.c.a=0", 0, ""),
        ("--min accuracy=0.8", 1, "accuracy is 0.75, 0.05 below the minimum"),
        ("--min labels.a.recall=1 --max labels.b.recall=0.5", 1, "labels.b.recall is 1, 0.5 above"),
        ("--min accuracy_interval.low=0.5", 1, "below"),
        ("--min acuracy=1", 2, "no metric"),
        ("--min accuracy=nan", 2, "METRIC=NUMBER"),
        ("--min labels.c.precision=0", 2, "undefined"),
        ("--min labels.z.recall=0", 2, "undefined"),
        ("--max log_loss=9", 2, "undefined"),
    ],
)
def test_gates(sh, options, status, message):
    assert message in sh(f"evaluate {options}", as_lines(judged("aabc", "aabb")), status).stderr


@pytest.mark.parametrize("rows", ["", '{"prediction":"a"}\n'])
def test_no_rows_never_pass(sh, rows):
    assert "no rows" in sh("evaluate --min accuracy=0", rows, status=2).stderr


@pytest.mark.parametrize(
    ("misses", "status", "named"),
    [((20, 20), 0, []), ((25, 20), 0, ["a"]), ((70, 20), 1, ["a"]), ((0, 55), 1, ["b"])],
)
def test_a_baseline_fails_only_what_noise_does_not_explain(sh, misses, status, named):
    def run(a, b):
        return as_lines(
            judged("a" * 400 + "b" * 400, "b" * a + "a" * (400 - a + b) + "b" * (400 - b))
        )

    sh("evaluate -o before.json", run(20, 20))
    errors = sh("evaluate --baseline before.json", run(*misses), status).stderr
    assert [label for label in "ab" if f"recall of {label} fell" in errors] == named


@pytest.mark.parametrize("unit", ["paragraph", "line"])
def test_expect_names_strays_and_passes_headings_and_code(sh, unit):
    page = (SAMPLES / "ci-gate/docs/de/einrichten.md").read_text()
    page += (
        "\n## How to get the most out of your shop\n\n    this is an indented block that is not "
        "prose\n"
    )
    page += "\nif (user.is_admin) { return show_the_page(user); }\n"
    Path("page.md").write_text(page)
    pipe = f"featurize --unit {unit} page.md | predict | evaluate --expect de"
    assert json.loads(sh(pipe).stdout)["count"] == 2
    Path("page.md").write_text(page + "\nThis paragraph has not been translated by anyone yet.\n")
    assert f"page.md:{page.count(chr(10)) + 2}: en, not de" in sh(pipe, status=1).stderr


def test_the_table_stays_narrow_and_harmless(sh):
    labels = ["\x1b[2J", *(f"label{number}" for number in range(149))]
    text = sh("evaluate --table", as_lines(judged(labels * 2, labels + labels[::-1]))).stdout
    assert "\x1b" not in text
    assert max(map(len, text.splitlines())) < 80 < len(text.splitlines()) < 170
