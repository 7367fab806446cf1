"""One HTML page of metrics that needs no network."""

import os

from jinja2 import Environment

from tellapart import __version__
from tellapart.errors import printable
from tellapart.metrics import plots
from tellapart.metrics.scores import Metrics, calibration_bins
from tellapart.metrics.table import headline, label_rows
from tellapart.metrics.tally import Tally
from tellapart.records.settings import DATA_FOLDER


def render_report(metrics: Metrics, tally: Tally, failures: list[str]) -> bytes:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["printable"] = printable
    with open(os.path.join(DATA_FOLDER, "report.html"), encoding="utf-8") as file:
        template = environment.from_string(file.read())
    drawn = {"confusion": plots.confusion_plot(metrics)} if metrics["labels"] else {}
    bins = calibration_bins(tally)
    if bins is not None and tally.by_confidence is not None and bins.any():
        drawn["calibration"] = plots.calibration_plot(bins)
        drawn["coverage"] = plots.coverage_plot(tally.by_confidence, float(tally.confusion.sum()))
    return template.render(
        version=__version__,
        headline=headline(metrics),
        labels=label_rows(metrics),
        plots=drawn,
        mistakes=tally.mistakes,
        failures=failures,
    ).encode()
