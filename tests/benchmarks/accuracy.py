"""Measure accuracy on the test sets, and print the tables that the docs show.

python tests/benchmarks/accuracy.py DATA_FOLDER
"""

import json
import sys
from pathlib import Path

from inputs import FOLDER, TABLE_LABELS, labelled, lingua_tags, model_of_75, shell

import tellapart

MODEL = FOLDER / "measured.model"


def row(*cells):
    print(
        "| "
        + " | ".join(
            f"{cell:.4f}".removeprefix("0") if isinstance(cell, float) else str(cell)
            for cell in cells
        )
        + " |",
        flush=True,
    )


def header(*names):
    print()
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


def trained(trainer, reading, train, test):
    shell(f"featurize {reading} {train} | {trainer} --quiet -o {MODEL}")
    return json.loads(shell(f"featurize {reading} {test} | predict -m {MODEL} | evaluate"))


def parts(folder):
    return [next(folder.glob(f"{part}.*")) for part in ("train", "test")]


def languages(data):
    model, tags = tellapart.load(), lingua_tags(data)

    def scores(name, model=model, **options):
        rows = [
            {"label": tag.split("-")[0], "text": text}
            for tag, text in labelled(data / f"languages/{name}.tsv.xz")
        ]
        return tellapart.evaluate(model.predict(rows, **options))

    sets = [f"lingua-{kind}" for kind in ("single-words", "word-pairs", "sentences")]
    free, news = [scores(name) for name in sets], scores("ntrex")
    header("Mean recall", "Words", "Pairs", "Sentences")
    row("`--labels` with the 75", *(scores(name, labels=tags)["macro_recall"] for name in sets))
    row("No flags", *(own["macro_recall"] for own in free))
    row(
        "Own model of the 75",
        *(scores(name, tellapart.load(model_of_75(data)))["macro_recall"] for name in sets),
    )
    row("Calibration error, no flags", *(own["calibration_error"] for own in free))
    row("Share with no answer", *(own["abstained"] / own["count"] for own in free))
    header("NTREX", "Languages", "Mean recall", "At .9 or more")
    for name, chosen in (("Lingua's languages", tags), ("All that the model has", model.labels)):
        recalls = [news["labels"][tag]["recall"] for tag in chosen if tag in news["labels"]]
        row(
            name,
            len(recalls),
            sum(recalls) / len(recalls),
            sum(recall >= 0.9 for recall in recalls),
        )
    header("Tag", "Words", "Pairs", "Sentences", "NTREX")
    for tag in model.labels:
        row(
            f"`{tag}`",
            *(
                f"{own['labels'][tag]['recall']:.1%}"[:-1] if tag in own["labels"] else ""
                for own in [*free, news]
            ),
        )


def tables(data):
    header("Accuracy / log loss", "`train-tree`", "`train-ada`")
    folders = {data / "kobe": "shot_made_flag"} | {
        data / "tables" / name: label for name, label in TABLE_LABELS.items()
    }
    for folder, label in folders.items():
        both = [
            trained(trainer, f"--label {label}", *parts(folder))
            for trainer in ("train-tree", "train-ada")
        ]
        row(folder.name, *(f"{own['accuracy']:.4f} / {own['log_loss']:.3f}" for own in both))


def texts(data):
    trainers = ("train-tree", "train-ada", "train-markov")
    header("Accuracy", *(f"`{trainer}`" for trainer in trainers))
    for folder in [*sorted(data.glob("text/*")), data / "origins", data / "en-nl"]:
        row(
            folder.name,
            *(trained(trainer, "--labelled", *parts(folder))["accuracy"] for trainer in trainers),
        )


def classic(data):
    two = [FOLDER / f"two-origins-{part}" for part in ("train", "test")]
    for whole, part in zip(parts(data / "origins"), two):
        shell(f"grep -E '^(latin|greek)' {whole} > {part}")
    news = FOLDER / "en-nl-news"
    long = [
        f"{tag}|{text}\n"
        for tag, text in labelled(data / "languages/ntrex.tsv.xz")
        if tag in ("en", "nl") and len(text.split()) >= 15
    ]
    news.write_text("".join(long))
    en_nl, conditions = parts(data / "en-nl"), "--labelled --features en-nl"
    jobs = [
        *(
            ("en-nl, eleven conditions", trainer, conditions, en_nl)
            for trainer in ("train-tree --textbook", "train-ada --textbook")
        ),
        *(
            ("the same, on news", trainer, conditions, [en_nl[0], news])
            for trainer in ("train-tree --textbook", "train-ada --textbook")
        ),
        *(
            (
                "kobe",
                f"train-ada --textbook --rounds 50 --criterion {name}",
                "--label shot_made_flag",
                parts(data / "kobe"),
            )
            for name in ("error", "entropy")
        ),
        *(
            ("latin or greek", f"train-markov{flags}", "--labelled", two)
            for flags in (" --textbook", " --textbook --first-letter leading", "")
        ),
        *(
            ("flights", trainer, "--label late", parts(data / "tables/flights"))
            for trainer in ("train-ada --depth 1 --rounds 200", "train-tree --depth 10")
        ),
    ]
    header("Data", "Trainer", "Accuracy")
    for name, trainer, reading, files in jobs:
        row(name, f"`{trainer}`", trained(trainer, reading, *files)["accuracy"])
    header("Textbook table", "First split", "Gain in bits")
    for name, label in (("play-tennis", "play"), ("restaurant", "WillWait")):
        shown = shell(
            f"featurize --label {label} {data}/tables/{name}.csv | train-tree -q --textbook | "
            "show-model --format json"
        )
        root = json.loads(shown)["nodes"][0]
        row(name, root["feature"], root["gain"])


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for measure in (classic, tables, texts, languages):
        measure(Path(sys.argv[1]))
