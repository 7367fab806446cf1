"""Small builders that the tests share."""

import json
from pathlib import Path

import tellapart

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"


def read(content, name="in.csv", **options):
    """The records of a file with this content."""
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tellapart.featurize(name, **options)


def table(labels, **columns):
    return [
        {"label": label, "features": {name: values[row] for name, values in columns.items()}}
        for row, label in enumerate(labels)
    ]


def texts(**by_label):
    return [{"label": label, "text": text} for label, own in by_label.items() for text in own]


def answers(model, items, **options):
    return [row["prediction"] for row in model.predict(items, **options)]


def accuracy(model, records):
    return tellapart.evaluate(model.predict(records))["accuracy"]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def from_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def saved(model, name="model.jsonl"):
    """The rows of the model's file, header first."""
    model.save(name)
    return from_lines(Path(name).read_text())
