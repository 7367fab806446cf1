"""Fit the language recipe's temperature and trust on text held out from the corpus.

    python tests/benchmarks/tune_languages.py DATA_FOLDER

Trains a model without whole sources and whole languages, and prints the settings to put in the
recipe. It never reads the test sets.
"""

import lzma
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from tellapart.arrays import softmax
from tellapart.markov import confidence
from tellapart.markov.reading import read_texts
from tellapart.models.store import load_model
from tellapart.text.spelling import written_words

HELD_SOURCES = ("commonvoice", "tico19", "ud", "storybooks", "nusax", "afriqa", "norsumm")
# Languages with no close relative in the corpus, which stand in for those that the model lacks.
LEFT_OUT = (
    "ab",
    "bas",
    "cnh",
    "cv",
    "din",
    "gn",
    "ha",
    "hu",
    "ig",
    "kab",
    "kr",
    "ku",
    "mt",
    "se",
    "wo",
)
# The share of unknown-language text that the confidence should expect: in sentences, and in
# a word or two, where it could only lower every confidence alike.
UNKNOWN_SHARES = (0.08, 0.02)
LINES_PER_FILE = 300


def tag(path):
    return path.name.split(".")[0]


def split_corpus(corpus):
    """The files to train on, and those to tune on. A language keeps most of its bytes."""
    files = sorted(corpus.glob("*/*.xz"))
    held = [path for path in files if tag(path) in LEFT_OUT]
    for language in sorted({tag(path) for path in files} - set(LEFT_OUT)):
        own = [path for path in files if tag(path) == language]
        spare = [path for path in own if path.parent.name.removesuffix("-rest") in HELD_SOURCES]
        if len(spare) < len(own) and any(p.stat().st_size > 15_000 for p in own if p not in spare):
            held += spare
    # Words from news sites come with the names and loans that read-aloud sentences lack.
    news = [
        p for p in files if p.parent.name == "unilex" and (corpus / "wordfreq" / p.name).exists()
    ]
    train = [path for path in files if path not in held + news]
    return train, [path for path in held if ".txt" in path.name] + news


def tuning_sets(files):
    """Sentences, pairs and single words, each as (tag, source, text)."""
    chooser = random.Random(0)
    sets = {"sentences": [], "pairs": [], "words": []}
    for path in files:
        lines = lzma.decompress(path.read_bytes()).decode().splitlines()
        if ".tsv" in path.name:
            words, counts = zip(*(line.lower().split("\t") for line in lines))
            met = sorted(
                {
                    word
                    for word in chooser.choices(words, list(map(int, counts)), k=100_000)
                    if len(word) >= 5
                }
            )
            sets["words"] += [
                (tag(path), "news", word)
                for word in chooser.sample(met, min(len(met), 3 * LINES_PER_FILE))
            ]
            continue
        lines = chooser.sample(lines, min(len(lines), 10 * LINES_PER_FILE))
        words = [word.lower() for word in written_words(lines)[1]]
        short = 1 if tag(path)[:2] in ("ja", "zh", "yu", "ko") else 5
        pairs = {f"{a} {b}" for a, b in pairwise(words) if min(len(a), len(b)) >= short}
        singles = {word for word in words if len(word) >= short}
        for name, texts in (
            ("sentences", lines),
            ("pairs", sorted(pairs)),
            ("words", sorted(singles)),
        ):
            for text in chooser.sample(texts, min(len(texts), LINES_PER_FILE)):
                sets[name].append((tag(path), path.parent.name, text))
    return sets


def fit_temperature(scorer, sets):
    """The (temperature, power) of least calibration error, on the languages that the model has."""
    answers = {column.name: column.answer for column in scorer.columns}
    of_column = np.array([column.answer or "" for column in scorer.columns])
    errors = Counter()
    for rows in sets.values():
        rows = [row for row in rows if row[0] in answers][::2]
        evidence = read_texts(scorer, [text for _, _, text in rows])
        truths = np.array([answers[language] for language, _, _ in rows])
        for heat, power in product((1.0, 1.1, 1.2, 1.3, 1.4, 1.5), (0.0, 0.1, 0.2, 0.3)):
            recipe = replace(scorer.recipe, temperature=heat, temperature_power=power)
            chances = softmax(confidence.logits(evidence, replace(scorer, recipe=recipe), None))
            best = chances.argmax(axis=1)
            sure = chances.max(axis=1) * confidence.trust(evidence, best, scorer)
            gaps = np.bincount((sure * 9.999).astype(int), (of_column[best] == truths) - sure)
            errors[heat, power] += abs(gaps).sum() / len(rows)
    return min(errors, key=errors.get)


def fit_trust(scorer, rows):
    """Logistic weights for whether a text with unknown words is in one of the model's languages."""
    evidence = read_texts(scorer, [text for _, _, text in rows])
    best = confidence.logits(evidence, scorer, None).argmax(axis=1)
    known = np.array([language not in LEFT_OUT for language, _, _ in rows])
    shares = np.where(evidence.words > 2, *UNKNOWN_SHARES)
    weights = np.where(known, 1, shares * known.sum() / (~known).sum())
    used = evidence.letters > 0
    terms = confidence.trust_terms(evidence, best, scorer)
    fit = LogisticRegression(C=10, fit_intercept=False, max_iter=1000)
    return fit.fit(terms[used], known[used], weights[used]).coef_[0].round(3).tolist()


def main(data):
    train, held = split_corpus(data / "corpus")
    Path("build").mkdir(exist_ok=True)
    counts, texts = (
        " ".join(f"'{p}'" for p in train if kind in p.name) for kind in (".tsv", ".txt")
    )
    pipe = (
        f"{{ featurize --label-from file --format counts {counts} && "
        f"featurize --label-from file {texts}; "
        "}} | train-markov --recipe languages -o build/held.jsonl"
    )
    subprocess.run(["bash", "-o", "pipefail", "-c", pipe], check=True)
    scorer = load_model("build/held.jsonl").scorer
    sets = tuning_sets(held)
    trust = fit_trust(scorer, [row for rows in sets.values() for row in rows])
    trusting = replace(scorer, recipe=replace(scorer.recipe, trust=trust))
    print("temperature = {}\ntemperature_power = {}".format(*fit_temperature(trusting, sets)))
    print(f"trust = {trust}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
