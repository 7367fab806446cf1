"""What `train-tree` does."""

from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np

from tellapart.features.examples import Examples
from tellapart.features.folds import validation_folds
from tellapart.features.matrix import design
from tellapart.models.forest import ForestModel, forest_model
from tellapart.models.trainer import Trainer
from tellapart.records.output import json_lines
from tellapart.reporter import Reporter
from tellapart.trees import pruning, trace
from tellapart.trees.grower import grow
from tellapart.trees.rows import tree_rows
from tellapart.trees.splits import Rules
from tellapart.trees.targets import Classes

_BINS = 254


@dataclass
class TreeTrainer(Trainer):
    depth: int | None = None
    min_leaf: int = 1
    branches: Literal["two", "many"] | None = None
    prune: bool | None = None

    def train(self, examples: Examples, reporter: Reporter) -> ForestModel:
        branches = self.branches or ("many" if self.textbook else "two")
        prune = not self.textbook if self.prune is None else self.prune
        data = design(examples, None if self.textbook else _BINS, self.textbook, reporter)
        examples = data.examples
        weights = examples.row_weights(self.balance)
        counts_rows = self.min_leaf > 1 and bool((weights != 1).any())
        target = Classes(examples.targets, weights, len(examples.labels), counts_rows=counts_rows)
        rules = Rules(
            self.depth,
            self.min_leaf - 0.5 if self.min_leaf > 1 else 0,
            "each" if branches == "many" else "sets",
            1.0 if self.textbook or branches == "many" else 0.7,
        )
        folds = (
            validation_folds(examples.targets, examples.groups, self.seed, few=10_000, parts=5)
            if prune
            else []
        )
        price = pruning.choose_price(data.matrix, target, rules, folds, reporter) if folds else 0
        candidates: defaultdict[int, dict[int, float]] = defaultdict(dict)
        note = (
            (lambda node, column, gain: candidates[node].update({column: gain}))
            if reporter.trace
            else None
        )
        tree, _ = grow(data.matrix, target, rules, on_candidate=note)
        grown = tree
        if prune:
            tree = pruning.prune(tree, target, price)
        if reporter.trace:
            reporter.trace(json_lines(trace.node_trace(grown, target, candidates, data)))
        totals = target.weight(tree.sums)
        shares = pruning.leaf_probabilities(tree, target, smooth=not self.textbook)
        rows = tree_rows(0, replace(tree, gain=tree.gain / totals), totals, shares, data)
        for row, counts in zip(rows, tree.sums[: target.label_count].T.tolist()):
            row["counts"] = counts
        leaves, before = (np.count_nonzero(own.fan == 0) for own in (tree, grown))
        pruned = f", pruned from {before:,}" if leaves < before else ""
        reporter.note(
            f"{examples.summary()}: a tree of depth {tree.depth} with {leaves:,} leaves{pruned}"
        )
        options = asdict(replace(self, branches=branches, prune=prune))
        return forest_model("tree", options, data, np.zeros(len(examples.labels)), rows)
