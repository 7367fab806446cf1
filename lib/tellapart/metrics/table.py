"""Metrics as text for people."""

import unicodedata
from collections.abc import Sequence

from tellapart.errors import printable, shorten
from tellapart.metrics.scores import Metrics

_HEADLINE = (
    "accuracy",
    "macro_recall",
    "macro_f1",
    "calibration_error",
    "log_loss",
    "auc",
    "count",
    "abstained",
)
# More answers than this would make the matrix wider than a terminal.
_MOST_MATRIX_COLUMNS = 12


def figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:.4f}"


def headline(metrics: Metrics) -> list[tuple[str, str]]:
    rows = [(name, figure(metrics[name])) for name in _HEADLINE]
    if metrics["accuracy_interval"]:
        rows.insert(1, ("95% interval", " to ".join(map(figure, metrics["accuracy_interval"]))))
    return rows


def answers_given(metrics: Metrics) -> list[str]:
    """The true labels, then the other answers."""
    others = {answer for row in metrics["confusion"].values() for answer in row} - set(
        metrics["labels"]
    )
    return [*metrics["labels"], *sorted(others)]


def label_rows(metrics: Metrics) -> list[list[str]]:
    """For each label: its name, its scores, and what it is most often taken for."""
    rows = []
    for label, scores in metrics["labels"].items():
        wrong = sorted(
            (-count, answer)
            for answer, count in metrics["confusion"][label].items()
            if answer != label
        )
        taken_for = ", ".join(
            f"{short_name(answer, 12)} ({-count:g})" for count, answer in wrong[:3]
        )
        rows.append([short_name(label), *map(figure, scores.values()), taken_for])
    return rows


def short_name(label: str, most: int = 24) -> str:
    return shorten(printable(label), most) or "(no answer)"


def as_table(metrics: Metrics) -> str:
    header = ["label", "precision", "recall", "f1", "support", "taken for"]
    parts = [aligned(headline(metrics), "<<"), aligned([header, *label_rows(metrics)], "<>>>><")]
    answers = answers_given(metrics)
    if 0 < len(answers) <= _MOST_MATRIX_COLUMNS:
        matrix = [["true \\ predicted", *(short_name(answer, 10) for answer in answers)]]
        for label, row in metrics["confusion"].items():
            matrix.append(
                [short_name(label), *(f"{row.get(answer, 0):.10g}" for answer in answers)]
            )
        parts.append(aligned(matrix, "<" + ">" * len(answers)))
    return "\n".join(parts)


def aligned(rows: Sequence[Sequence[str]], sides: str) -> str:
    """Rows of cells in columns, each set to the left (<) or to the right (>)."""
    widths = [max(map(_width, column)) for column in zip(*rows)]
    lines = []
    for row in rows:
        pads = [" " * (width - _width(cell)) for cell, width in zip(row, widths)]
        cells = [
            cell + pad if side == "<" else pad + cell for cell, pad, side in zip(row, pads, sides)
        ]
        lines.append("  ".join(cells).rstrip() + "\n")
    return "".join(lines)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.category(char) == "Mn" for char in text)
