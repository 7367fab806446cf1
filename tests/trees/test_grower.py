"""The grower and the boosters, held to plain loops."""

import math
import random
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import tellapart
from helpers import answers, as_lines, from_lines, saved, table
from tellapart.trees import histograms
from tellapart.trees.targets import Classes


def random_rows(seed, labels="abc", gaps=False):
    chooser = random.Random(seed)
    numbers = [*range(9), *[None] * 2 * gaps]
    columns = {
        "x": [chooser.choice(numbers) for _ in range(60)],
        "colour": chooser.choices("rgbk", k=60),
        "y": [chooser.random() for _ in range(60)],
        "flag": chooser.choices([0, 0, 0, 1], k=60),
    }
    rows = table(chooser.choices(labels, k=60), **columns)
    return [row | {"weight": chooser.choice([1, 2, 0.5])} for row in rows]


def impurity(rows):
    """The rows' weight times their entropy in bits."""
    weights = Counter()
    for row in rows:
        weights[row["label"]] += row["weight"]
    return -sum(weight * math.log2(weight / weights.total()) for weight in weights.values())


def partitions(rows, name, categories):
    """Every way that the grower may split these rows on one column."""
    value = lambda row: row["features"][name]  # noqa: E731
    seen = sorted({value(row) for row in rows} - {None})
    if name == "colour" and categories == "each":
        yield [[row for row in rows if value(row) == one] for one in seen]
        return
    if name == "colour":
        sizes = [1] if categories == "one" else range(1, len(seen))
        lows = [set(some) for size in sizes for some in combinations(seen, size)]
    else:
        lows = [{*seen[:cut], *gap} for cut in range(len(seen) + 1) for gap in ([], [None])]
    for low in lows:
        yield [[row for row in rows if (value(row) in low) == side] for side in (True, False)]


def best_gain(rows, categories):
    splits = [
        parts
        for name in rows[0]["features"]
        for parts in partitions(rows, name, categories)
        if len(parts) > 1 and all(parts)
    ]
    return max(impurity(rows) - sum(map(impurity, parts)) for parts in splits) / sum(
        row["weight"] for row in rows
    )


def branch_of(node, row):
    value = row["features"][node["feature"]]
    if "branches" in node:
        return next(
            (place for place, own in enumerate(node["branches"]) if value in own), node["otherwise"]
        )
    if node["threshold"] is None:
        return int(value is not None)
    return node["otherwise"] if value is None else int(value > node["threshold"])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("branches", "labels"), [("many", "abc"), ("two", "ab")])
def test_every_node_takes_the_best_split(seed, branches, labels):
    rows = random_rows(seed, labels, gaps=True)
    model = tellapart.train(rows, "tree", textbook=True, branches=branches)
    nodes, waiting = saved(model)[1:-1], [(0, rows)]
    while waiting:
        place, own = waiting.pop()
        node = nodes[place]
        assert node["weight"] == pytest.approx(sum(row["weight"] for row in own))
        if "children" in node:
            assert node["gain"] == pytest.approx(
                best_gain(own, "each" if branches == "many" else "sets"), abs=1e-6
            )
            waiting += [
                (child, [row for row in own if branch_of(node, row) == branch])
                for branch, child in enumerate(node["children"])
            ]
        else:
            assert answers(model, own) == [row["label"] for row in own]


@pytest.mark.parametrize("cells", [40, 200_000, 3_000_000])
def test_dense_and_sparse_tallies_agree_with_a_loop(cells):
    generator = np.random.default_rng(cells)
    keys, labels = generator.integers(0, cells, 15_000), generator.integers(0, 3, 15_000)
    held, sums = histograms._tally(
        Classes(labels, np.ones(15_000), 3), cells, iter([(0, keys, None)]), 15_000
    )
    found = {
        (cell, label): count
        for label, own in enumerate(sums)
        for cell, count in zip(held, own)
        if count
    }
    assert found == Counter(zip(keys, labels))


@pytest.mark.parametrize("seed", range(4))
def test_the_forest_answers_as_a_walk_down_its_rows(seed):
    chooser = random.Random(seed)
    rows = random_rows(seed, gaps=True) * 20
    # More categories than fit a table of routes.
    rows = [
        row | {"features": row["features"] | {"town": f"t{chooser.randrange(400)}"}} for row in rows
    ]
    rows = [row | {"label": "c"} if row["features"]["town"] < "t2" else row for row in rows]
    model = tellapart.train(rows, "ada", rounds=5, depth=3)
    header, *nodes, _ = saved(model)
    for row in [
        *rows[:60],
        *table("a", x=[None], colour=["new"], y=[None], flag=[None], town=["new"]),
    ]:
        scores = np.array(header["base"])
        for root in (place for place, node in enumerate(nodes) if not node["node"]):
            node = nodes[root]
            while "children" in node:
                node = nodes[root + node["children"][branch_of(node, row)]]
            scores += node["value"]
        assert model.predict([row])[0]["confidence"] == pytest.approx(
            max(np.exp(scores)) / sum(np.exp(scores)), abs=1e-5
        )


def plain_adaboost(rows, rounds):
    rows = [row | {"weight": row["weight"] / sum(own["weight"] for own in rows)} for row in rows]
    for _ in range(rounds):
        stumps = []
        for name in rows[0]["features"]:
            for parts in filter(all, partitions(rows, name, "one")):
                votes = [
                    max(
                        "ab",
                        key=lambda label, part=part: sum(
                            row["weight"] for row in part if row["label"] == label
                        ),
                    )
                    for part in parts
                ]
                wrong = [
                    row for part, vote in zip(parts, votes) for row in part if row["label"] != vote
                ]
                stumps.append((round(sum(row["weight"] for row in wrong), 11), name, wrong))
        error, name, wrong = min(stumps, key=lambda stump: stump[0])
        alpha = math.log((1 - error) / error) / 2
        yield name, error, alpha
        for row in rows:
            row["weight"] *= math.exp(alpha if any(row is one for one in wrong) else -alpha)
        total = sum(row["weight"] for row in rows)
        for row in rows:
            row["weight"] /= total


@pytest.mark.parametrize("seed", range(3))
def test_textbook_adaboost_matches_round_by_round(sh, seed):
    rows = [row | {"weight": 1 + place / 97} for place, row in enumerate(random_rows(seed, "ab"))]
    sh("train-ada --textbook --rounds 12 --trace trace.jsonl", as_lines(rows))
    trace = [
        (step["feature"], step["error"], step["alpha"])
        for step in from_lines(Path("trace.jsonl").read_text())
    ]
    assert trace == [
        (name, pytest.approx(error), pytest.approx(alpha))
        for name, error, alpha in plain_adaboost(rows, 12)
    ]


def test_a_trace_can_be_checked_by_hand(sh):
    rows = table(
        "yyynnnnn",
        sky=["sun"] * 4 + ["rain"] * 4,
        same=["sun"] * 4 + ["rain"] * 4,
        wind=list("abababab"),
    )
    sh("train-tree --textbook --trace trace.jsonl", as_lines(rows))
    root = from_lines(Path("trace.jsonl").read_text())[0]
    # H(3/8) = 0.9544, and the sunny half has H(1/4) = 0.8113. The first of two equal columns wins.
    assert (root["entropy"], root["split"]) == (pytest.approx(0.9544, abs=1e-4), "sky")
    assert root["candidates"][0] == pytest.approx(
        {"feature": "sky", "remainder": 0.4056, "gain": 0.5488}, abs=1e-4
    )


def test_a_threshold_lies_halfway_and_a_value_on_it_goes_low():
    model = tellapart.train(table("aabb", x=[1, 2, 6, 7]), "tree", textbook=True)
    assert answers(model, table("??", x=[4, 4.001])) == ["a", "b"]
