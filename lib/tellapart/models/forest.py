"""A model of one tree, or of boosted trees."""

from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from tellapart.arrays import Array, softmax
from tellapart.errors import ensure
from tellapart.features.feature import Feature, FeatureType
from tellapart.features.matrix import Design
from tellapart.features.table import read_features
from tellapart.models.file import ModelFile
from tellapart.models.model import Json, Model, Verdict, explanation
from tellapart.records.batch import Batch
from tellapart.records.dates import DATE_ORDERS
from tellapart.records.numbers import DECIMAL_MARKS
from tellapart.trees.forest import Forest, Inputs
from tellapart.trees.rows import Row

if TYPE_CHECKING:
    from tellapart.trees.explain import Explainer


class ForestModel(Model):
    """A tree's leaves hold probabilities. Boosted ones hold scores, or log odds of two labels."""

    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        listed = [_read_feature(row) for row in file.header["features"]]
        self.features = {feature.name: feature for feature in listed if feature.type != "text"}
        self.base = np.array(file.header["base"], float)
        widths = (
            (len(self.labels), 1)
            if self.kind == "ada" and len(self.labels) == 2
            else (len(self.labels),)
        )
        ensure(
            self.base.ndim == 1 and len(self.base) in widths and (abs(self.base) < 1e6).all(),
            "a bad base",
        )

    @cached_property
    def forest(self) -> Forest:
        return Forest(self.file.rows, list(self.features.values()), len(self.base))

    def check(self) -> "ForestModel":
        """Read the trees now. A model that was only trained to be saved never needs to."""
        ensure(
            (abs(self.forest.values) < 1e6).all() and (abs(self.forest.stump_values) < 1e6).all(),
            "wild scores",
        )
        ensure((self.forest.weights >= 0).all(), "a negative weight")
        if self.kind == "tree":
            ensure(len(self.forest.roots) == 1 and (self.forest.values >= 0).all(), "not one tree")
            ensure(not self.base.any() and not len(self.forest.stump_values), "a tree with scores")
            counts = np.array([row["counts"] for row in self.file.rows])
            ensure(
                counts.shape == self.forest.values.shape and counts.dtype.kind in "if", "bad counts"
            )
        return self

    def read(self, batch: Batch, text_field: str) -> Inputs:
        if self.forest.reads_text:
            batch.texts(text_field)
        columns = read_features(batch, list(self.features.values()))
        texts = batch.texts(text_field) if self.forest.reads_text else []
        inputs, bad = self.forest.encode(len(batch), texts, columns)
        if bad:
            batch.reject(bad)
            return self.read(batch, text_field)
        return inputs

    def _scores(self, inputs: Inputs) -> Array:
        scores: Array = self.forest.scores(inputs) + self.base
        return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores

    def judge(self, inputs: Inputs, allowed: Array | None) -> Verdict:
        scores = self._scores(inputs)
        if self.kind == "ada":
            scores = softmax(scores if allowed is None else np.where(allowed, scores, -np.inf))
        if allowed is not None:
            scores *= allowed
            scores /= np.maximum(scores.sum(axis=1, keepdims=True), 1e-300)
        return Verdict.of(scores)

    @cached_property
    def _explainer(self) -> "Explainer":
        from tellapart.trees.explain import Explainer

        return Explainer(self.forest, self.features)

    def explain(
        self, inputs: Inputs, best: Array, rivals: Array, allowed: Array | None
    ) -> list[Json]:
        rows, scores = np.arange(inputs.size), self._scores(inputs)
        start = self._explainer.values[self.forest.roots].sum(axis=0) + self.base
        if self.kind == "tree":
            paths = self._explainer.paths(inputs, best)
            return list(
                map(
                    explanation,
                    scores[rows, best].tolist(),
                    [None] * len(rows),
                    paths,
                    start[best].tolist(),
                )
            )
        contrasts = np.zeros_like(scores)
        contrasts[rows, best] += 1
        contrasts[rows, rivals] -= 1
        leads = (scores * contrasts).sum(axis=1)
        contrasts = contrasts[:, -len(self.base) :]
        reasons, rests = self._explainer.weightiest(inputs, contrasts)
        names = [self.labels[rival] for rival in rivals.tolist()]
        return list(
            map(explanation, leads.tolist(), names, reasons, (rests + contrasts @ start).tolist())
        )

    def describe(self) -> Json:
        from tellapart.trees.describe import describe_boosted, describe_tree

        if self.kind == "tree":
            return describe_tree(self.forest, self.features, self.labels)
        return describe_boosted(self.forest, self.features, self.labels)


def forest_model(
    kind: str, options: dict[str, Any], data: Design, base: Array, rows: list[Row]
) -> ForestModel:
    used = {row["feature"] for row in rows if "feature" in row}
    features = [
        own
        for own in [*(column.feature for column in data.columns), *data.list_features]
        if own.name in used
    ]
    header = {
        "kind": kind,
        "labels": data.examples.labels,
        "features": [
            asdict(feature) for feature in features + [Feature("text", "text")] * (None in used)
        ],
        "options": options,
        "base": base.tolist(),
    }
    return ForestModel(ModelFile(header, rows))


def _read_feature(row: dict[str, Any]) -> Feature:
    feature = Feature(**row)
    ensure(isinstance(feature.name, str) and feature.type in get_args(FeatureType), "a bad feature")
    ensure(
        feature.decimal in (None, *DECIMAL_MARKS) and feature.dates in (None, *DATE_ORDERS),
        "a bad spelling",
    )
    return feature
