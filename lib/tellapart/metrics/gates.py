"""Bounds on metrics, and comparison with an earlier run."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from tellapart.errors import TellapartError, listed, quoted
from tellapart.metrics.scores import LABEL_METRICS, Metrics
from tellapart.records.batch import read_batches
from tellapart.records.faults import BadLines
from tellapart.records.fields import label_key

_INTERVAL_ENDS = ("accuracy_interval.low", "accuracy_interval.high")
_METRICS = (
    *("accuracy", "macro_recall", "macro_f1", "log_loss", "auc", "calibration_error"),
    *("count", "effective_count", "abstained", *_INTERVAL_ENDS),
)
# How often noise alone may fail the accuracy, and how often it may fail any one of the labels.
_FALSE_ALARMS = 0.025


@dataclass(frozen=True)
class Gate:
    metric: str
    bound: float
    is_minimum: bool

    @classmethod
    def parse(cls, text: str, is_minimum: bool) -> "Gate":
        option = "--min" if is_minimum else "--max"
        metric, _, number = text.rpartition("=")
        try:
            bound = float(number)
        except ValueError:
            bound = math.nan
        if not metric or not math.isfinite(bound):
            raise TellapartError(
                f"{option} {quoted(text)} is not METRIC=NUMBER. Write it as {option} accuracy=0.9"
            )
        per_label = metric.startswith("labels.") and metric.rpartition(".")[2] in LABEL_METRICS
        if metric not in _METRICS and not per_label and not metric.startswith("confusion."):
            raise TellapartError(
                f"{option}: no metric {quoted(metric)}. Choose from: {listed(_METRICS)}, "
                f"labels.LABEL.{'|'.join(LABEL_METRICS)} or confusion.LABEL.ANSWER"
            )
        return cls(metric, bound, is_minimum)

    def failure(self, metrics: Metrics) -> str | None:
        value = self._value(metrics)
        if value is None:
            raise TellapartError(
                f"{self.metric} is undefined for these rows, so its gate cannot pass. "
                f"Gate another metric; the labels are: {listed(metrics['labels'])}"
            )
        miss = self.bound - value if self.is_minimum else value - self.bound
        if miss <= 1e-12:  # what adding up in floating point can be off by
            return None
        side = "below the minimum" if self.is_minimum else "above the maximum"
        return f"{self.metric} is {value:.6g}, {miss:.3g} {side} of {self.bound:g}"

    def _value(self, metrics: Metrics) -> float | None:
        section, _, rest = self.metric.partition(".")
        if section == "labels":
            label, _, name = rest.rpartition(".")
            return _by_key(metrics["labels"]).get(label_key(label), {}).get(name)  # type: ignore[no-any-return]
        if section == "confusion":
            rows = metrics["confusion"]
            answers = {"null", *rows, *(answer for row in rows.values() for answer in row)}
            cells = {
                f"{label}.{answer}": row.get(answer, 0)
                for label, row in rows.items()
                if rest.startswith(label)
                for answer in answers
            }
            return cells.get(rest)
        value: float | None = (
            (metrics[section] or [None, None])[rest == "high"] if rest else metrics[section]
        )
        return value


def _by_key(labels: Metrics) -> Metrics:
    return {label_key(label): scores for label, scores in labels.items()}


def read_baseline(path: str) -> Metrics:
    """The last line of an earlier output, so that a log of runs can serve."""
    baseline: Metrics = {}
    for batch in read_batches([path], BadLines()):
        baseline = batch.records[-1] if batch.records else baseline
    try:
        shares = [baseline["accuracy"], *(own["recall"] for own in baseline["labels"].values())]
        sizes = [_count(baseline), *(own["support"] for own in baseline["labels"].values())]
        if all(0 <= share <= 1 for share in shares) and len(sizes) > 1 and min(sizes) > 0:
            return baseline
    except (LookupError, TypeError, ValueError, AttributeError):
        pass
    raise TellapartError(f"{path}: not an output of evaluate. Write one with evaluate -o FILE")


def _count(metrics: Metrics) -> float:
    return float(metrics.get("effective_count") or metrics["count"])


def compare(metrics: Metrics, baseline: Metrics) -> tuple[list[str], list[str]]:
    """The drops that noise does not explain, and the other changes for the worse."""
    if metrics["accuracy"] is None:
        raise TellapartError("no row was judged, so there is nothing to compare with --baseline")
    now = _by_key(metrics["labels"])
    # Rows per unit of weight, to turn each label's support into a count.
    new_scale, old_scale = (
        _count(run) / sum(own["support"] for own in run["labels"].values())
        for run in (metrics, baseline)
    )
    tests = [
        (
            "accuracy",
            baseline["accuracy"],
            _count(baseline),
            metrics["accuracy"],
            _count(metrics),
            1,
        )
    ]
    failures, notes = list[str](), list[str]()
    for label, old in baseline["labels"].items():
        if new := now.get(label_key(label)):
            sizes = old["support"] * old_scale, new["support"] * new_scale
            tests.append(
                (
                    f"recall of {label}",
                    old["recall"],
                    sizes[0],
                    new["recall"],
                    sizes[1],
                    len(baseline["labels"]),
                )
            )
        else:
            notes.append(f"the label {label} is in the baseline, but has no rows now")
    for name, before, old_count, after, new_count, tries in tests:
        if after < before - 1e-12:
            pooled = (before * old_count + after * new_count) / (old_count + new_count)
            error = math.sqrt(pooled * (1 - pooled) * (1 / old_count + 1 / new_count))
            noise = NormalDist().inv_cdf(1 - _FALSE_ALARMS / tries) * error
            message = (
                f"{name} fell by {before - after:.4f}, from {before:.4f} to {after:.4f}; "
                f"noise explains up to {noise:.4f}"
            )
            (failures if before - after > noise else notes).append(message)
    return failures, notes
