"""Each step of training, in the terms of the textbooks."""

from collections.abc import Iterator, Mapping

import numpy as np

from tellapart.features.matrix import Design
from tellapart.trees.boosting import Boosted
from tellapart.trees.rows import Row, token_test, tree_rows
from tellapart.trees.targets import Classes
from tellapart.trees.tree import Tree
from tellapart.trees.wording import conditions, subject

# Of a text's many tokens, a node lists this many.
_MOST_TOKENS = 20


def _worded(tree: Tree, data: Design) -> dict[int, tuple[Row, list[str]]]:
    """Each inner node's row, and the condition for each of its branches."""
    features = {column.feature.name: column.feature for column in data.columns}
    rows = tree_rows(0, tree, np.zeros(len(tree)), np.zeros((len(tree), 0)), data)
    return {
        node: (row, conditions(row, features)) for node, row in enumerate(rows) if "children" in row
    }


def node_trace(
    tree: Tree, target: Classes, candidates: Mapping[int, Mapping[int, float]], data: Design
) -> Iterator[Row]:
    """For each node as grown: its entropy, and each candidate's remainder and gain, in bits."""
    weights, worded, parents = (
        target.weight(tree.sums),
        _worded(tree, data),
        tree.parents().tolist(),
    )
    entropies = np.maximum(-target.score(tree.sums) / weights, 0).tolist()
    labels, first = data.examples.labels, len(data.columns)
    for node, (parent, entropy, weight) in enumerate(zip(parents, entropies, weights.tolist())):
        gains = {
            column: max(gain / weight, 0.0)
            for column, gain in candidates.get(node, {}).items()
            if gain > -np.inf
        }
        tokens = sorted(
            (column for column in gains if column >= first), key=lambda column: -gains[column]
        )
        yield {
            "node": node,
            "parent": parent if node else None,
            "condition": worded[parent][1][node - tree.first[parent]] if node else None,
            "counts": dict(zip(labels, tree.sums[:, node].tolist())),
            "entropy": round(entropy, 6),
            "candidates": [
                {
                    "feature": _name(column, data),
                    "remainder": round(max(entropy - gains[column], 0.0), 6),
                    "gain": round(gains[column], 6),
                }
                for column in sorted(column for column in gains if column < first)
                + tokens[:_MOST_TOKENS]
            ],
            "split": subject(worded[node][0]) if node in worded else None,
        }


def _name(column: int, data: Design) -> str:
    if column < len(data.columns):
        return data.columns[column].feature.name
    return conditions(token_test(data.tokens[column - len(data.columns)]), {})[1]


def round_trace(boosted: Boosted, data: Design) -> Iterator[Row]:
    """For each round: its first split, and its error and alpha or its held-out log loss."""
    labels = data.examples.labels
    for number, one in enumerate(boosted.rounds):
        row, branches = _worded(one.tree, data).get(0, ({}, []))
        values = one.values[1 : 1 + len(branches)]
        votes = values.argmax(axis=1) if values.shape[1] > 1 else (values[:, 0] > 0).astype(int)
        step: Row = {
            "round": number + 1,
            "depth": one.tree.depth,
            "feature": subject(row) if row else None,
            **{key: row[key] for key in ("threshold",) if key in row},
            "stump": [
                {"condition": own, "label": labels[vote]}
                for own, vote in zip(branches, votes.tolist())
            ],
        }
        if one.alpha is not None:
            step |= {"error": one.error, "alpha": one.alpha}
        elif boosted.losses:
            step["held_out_log_loss"] = round(boosted.losses[number], 6)
        yield step
