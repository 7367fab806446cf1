"""What `show-model` says of a tree, and of boosted trees."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from tellapart.arrays import Array
from tellapart.features.feature import Feature
from tellapart.trees.forest import Forest
from tellapart.trees.rows import token_test
from tellapart.trees.wording import conditions, subject

Json = dict[str, Any]
_MOST_RULES = 40


def describe_tree(forest: Forest, features: Mapping[str, Feature], labels: list[str]) -> Json:
    """The nodes depth first, each with the condition that leads to it. Gains are in bits."""
    nodes, values = [], forest.mean_values()
    stack: list[tuple[int, int, str | None]] = [(0, 0, None)]
    while stack:
        node, depth, condition = stack.pop()
        row = forest.rows[node]
        entry = {
            "node": node,
            "parent": int(forest.parents[node]) if depth else None,
            "depth": depth,
            "condition": condition,
            "counts": {label: count for label, count in zip(labels, row["counts"]) if count},
            "label": labels[int(values[node].argmax())],
        }
        if forest.nodes.fan[node]:
            entry |= {"feature": subject(row), "gain": row["gain"]}
            branches = list(enumerate(conditions(row, features)))
            stack += [
                (int(forest.nodes.first[node]) + branch, depth + 1, own)
                for branch, own in reversed(branches)
            ]
        nodes.append(entry)
    return {"importances": _importances(forest, forest.nodes.gain * forest.weights), "nodes": nodes}


def describe_boosted(forest: Forest, features: Mapping[str, Feature], labels: list[str]) -> Json:
    """Feature importances, and the leaves and stumps that move the most rows furthest."""
    values = np.concatenate([forest.mean_values(), forest.stump_values])
    values = np.hstack([np.zeros_like(values), values]) if values.shape[1] == 1 else values
    leads = values - values.mean(axis=1, keepdims=True)
    leads *= len(labels) / (len(labels) - 1)
    count = len(forest.rows)
    roots = forest.roots[np.searchsorted(forest.roots, np.arange(count), "right") - 1]
    stump_shares = [row["share"] for row in forest.stumps]
    shares = np.append(forest.weights / np.maximum(forest.weights[roots], 1e-300), stump_shares)
    # A split matters by how far it moves the scores, over the rows that it moves.
    changes = leads - np.concatenate([leads[forest.parents], np.zeros_like(leads[count:])])
    moves = shares * np.square(changes).sum(axis=1)
    children = np.flatnonzero(forest.parents >= 0)
    merits = np.append(np.bincount(forest.parents[children], moves[children], count), moves[count:])
    is_rule = np.append(
        (forest.nodes.fan == 0) & (forest.parents >= 0), np.ones(len(stump_shares), bool)
    )
    ranked = np.argsort(-shares * np.square(leads.max(axis=1)) * is_rule, kind="stable")[
        :_MOST_RULES
    ]
    rules = [
        {
            "round": int(np.searchsorted(forest.roots, node, "right")) if node < count else 0,
            "conditions": _path(forest, node, features),
            "label": labels[int(leads[node].argmax())],
            "weight": round(float(leads[node].max()), 4),
            "share": round(float(shares[node]), 4),
        }
        for node in ranked[is_rule[ranked]].tolist()
    ]
    return {
        "rounds": len(forest.roots),
        "importances": _importances(forest, merits),
        "rules": rules,
    }


def _path(forest: Forest, node: int, features: Mapping[str, Feature]) -> list[str]:
    if node >= len(forest.rows):
        return conditions(token_test(forest.tokens[node - len(forest.rows)]), features)[1:]
    path = []
    while (parent := int(forest.parents[node])) >= 0:
        path.append(conditions(forest.rows[parent], features)[node - forest.nodes.first[parent]])
        node = parent
    return path[::-1]


def _importances(forest: Forest, merits: Array) -> dict[str, float]:
    """Each feature's share of the merits, which are for the nodes and then the stumps."""
    totals: Counter[str] = Counter()
    for row, merit in zip([*forest.rows, *forest.stumps], merits.tolist()):
        if "children" in row or "node" not in row:
            totals[subject(row)] += merit
    whole = sum(totals.values()) or 1
    return {name: round(merit / whole, 4) for name, merit in totals.most_common()}
