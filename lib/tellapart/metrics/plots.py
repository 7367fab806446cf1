"""The report's plots, as SVG."""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from tellapart.arrays import Array
from tellapart.metrics.scores import Metrics
from tellapart.metrics.table import answers_given, short_name

# Labels stay text that the browser draws, and $ in one starts no formula.
STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "tellapart",
    "font.size": 10,
}
_BLUE = "#2166ac"
_MOST_NUMBERED, _MOST_NAMED = 15, 250


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about glyphs that only the browser needs to have
        figure.savefig(
            text,
            format="svg",
            bbox_inches="tight",
            metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")),
        )
    return text.getvalue()[text.getvalue().index("<svg") :]


def _square(x_name: str, y_name: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.4, 4))
    axes = figure.add_subplot(xlabel=x_name, ylabel=y_name, xlim=(0, 1.02))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


@matplotlib.rc_context(STYLE)
def confusion_plot(metrics: Metrics) -> str:
    answers = answers_given(metrics)
    counts = np.array(
        [[row.get(answer, 0) for answer in answers] for row in metrics["confusion"].values()], float
    )
    shares = counts / counts.sum(axis=1, keepdims=True)
    few = len(answers) <= _MOST_NUMBERED
    cell = (
        0.55 if few else max(min(9 / len(answers), 0.3), 0.125) * min(_MOST_NAMED / len(answers), 1)
    )
    figure = Figure(figsize=(max(cell * len(answers), 2.4), max(cell * len(counts), 2.4)))
    axes = figure.add_axes((0, 0, 1, 1), xlabel="predicted", ylabel="true")
    # The root makes rare confusions visible beside a full diagonal.
    axes.imshow(
        shares, cmap="Blues", norm=PowerNorm(0.5, 0, 1), interpolation="none", aspect="auto"
    )
    names = [short_name(answer) for answer in answers] if len(answers) <= _MOST_NAMED else []
    size = 10 if few else 7
    axes.set_xticks(
        range(len(names)),
        names,
        rotation=45 if few else 90,
        ha="left" if few else "center",
        size=size,
    )
    axes.set_yticks(range(len(names[: len(counts)])), names[: len(counts)], size=size)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    for row, column in np.argwhere(counts).tolist() if few else ():
        colour = "white" if shares[row, column] > 0.35 else "black"
        axes.text(
            column,
            row,
            f"{counts[row, column]:.6g}",
            ha="center",
            va="center",
            color=colour,
            size=9,
        )
    return _svg(figure)


@matplotlib.rc_context(STYLE)
def calibration_plot(bins: Array) -> str:
    weights, right, confidence = bins[:, bins[0] > 0]
    figure, axes = _square("confidence", "share that is right")
    axes.plot([0, 1], [0, 1], "--", color="grey", linewidth=1)
    axes.plot(confidence / weights, right / weights, color=_BLUE)
    axes.scatter(
        confidence / weights,
        right / weights,
        10 + 200 * weights / weights.sum(),
        _BLUE,
        clip_on=False,
    )
    axes.set_ylim(0, 1.02)
    return _svg(figure)


@matplotlib.rc_context(STYLE)
def coverage_plot(by_confidence: Array, total: float) -> str:
    weights, right, _ = np.cumsum(by_confidence[:, by_confidence[0] > 0][:, ::-1], axis=1)
    figure, axes = _square("share of rows answered, most confident first", "accuracy")
    axes.plot(
        np.append(0, weights / total),
        np.append(right[0] / weights[0], right / weights),
        color=_BLUE,
    )
    return _svg(figure)
