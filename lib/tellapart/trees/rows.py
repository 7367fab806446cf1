"""Trees as the readable rows of a model file, a row for each node."""

from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np

from tellapart.arrays import Array
from tellapart.features.matrix import Design
from tellapart.features.tokens import Token
from tellapart.trees.tree import Tree

Row = dict[str, Any]


def token_test(token: Token) -> Row:
    return {"feature": token.feature, token.kind: token.string}


def tree_rows(number: int, tree: Tree, weights: Array, values: Array, design: Design) -> list[Row]:
    """`values` is [nodes, scores], and only its leaves are written."""
    branches: defaultdict[int, list[list[str | None]]] = defaultdict(list)
    columns, fans = tree.column.tolist(), tree.fan.tolist()
    for node, code, branch in tree.routes.T.tolist():
        sets = branches[node] = branches[node] or [[] for _ in range(fans[node])]
        sets[branch].append(design.columns[columns[node]].categories[code - 1] if code else None)
    rows = [
        {"tree": number, "node": node, "weight": weight}
        for node, weight in enumerate(weights.tolist())
    ]
    leaves, inner = np.flatnonzero(tree.fan == 0), np.flatnonzero(tree.fan)
    for node, value in zip(leaves.tolist(), values[leaves].tolist()):
        rows[node]["value"] = value
    threshold = cache(lambda column, low, high: design.columns[column].threshold(low, high))
    parts = (tree.first, tree.low, tree.high, tree.otherwise, tree.gain)
    for node, first, low, high, otherwise, gain in zip(
        inner.tolist(), *(part[inner].tolist() for part in parts)
    ):
        row, column = rows[node], columns[node]
        if column >= len(design.columns):
            row |= token_test(design.tokens[column - len(design.columns)])
        else:
            row["feature"] = design.columns[column].feature.name
            if node in branches:
                row["branches"] = [
                    sorted(names, key=lambda name: name or "") for names in branches[node]
                ]
            else:
                row["threshold"] = threshold(column, low, high)
            row["otherwise"] = otherwise
        row["children"], row["gain"] = list(range(first, first + fans[node])), round(gain, 6)
    return rows
