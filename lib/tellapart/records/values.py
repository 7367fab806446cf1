"""The labels and weights of a batch, for trainers and `evaluate` alike."""

from typing import Any

import numpy as np

from tellapart.arrays import Array
from tellapart.records.batch import Batch
from tellapart.records.fields import MAX_WEIGHT, check_weight, spell_label


def spelled_labels(values: list[Any]) -> list[str | None]:
    """Each value as a label. A list or an object, which `spell_label` refuses, is none."""
    if set(map(type, values)) <= {str, type(None)} and "" not in values:
        return values
    return [None if isinstance(value, dict | list) else spell_label(value) for value in values]


def read_weights(batch: Batch) -> Array:
    """Each row's weight, rejecting the rows with a bad one."""
    weights = batch.column("weight")
    if weights.count(None) == len(weights):
        return np.ones(len(weights))
    if set(map(type, weights)) <= {int, float}:
        numbers = np.array(weights, float)
        if ((numbers >= 0) & (numbers <= MAX_WEIGHT)).all():
            return numbers
    batch.check("weight", check_weight, set())
    return np.array(list(map(check_weight, batch.column("weight"))))
