"""python plain.py JOB FILE: the short script that a user would write instead of a command."""

import sys

import orjson


def write(records):
    with open(1, "wb", 1 << 20, closefd=False) as output:
        output.writelines(
            orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records
        )


def read_lines(path):
    with open(path, encoding="utf-8", newline="\n") as file:
        yield from (line[:-1] for line in file)


def lines(path):
    write({"text": line} for line in read_lines(path))


def pairs(path):
    write(dict(zip(("label", "text"), line.split("\t", 1))) for line in read_lines(path))


def words(path):
    import re

    write(
        {"text": word, "line": number}
        for number, line in enumerate(read_lines(path))
        for word in re.findall(r"\w+", line)
    )


def conditions(path):
    def features(text):
        held = set(text.split())
        return {word: word in held for word in ("een", "de", "en", "van", "het", "the")} | {
            part: part in text for part in ("q", "oo", "aa", "ij", "ee")
        }

    write({"text": line, "features": features(line.lower())} for line in read_lines(path))


def copy(path):
    write({"features": orjson.loads(line)} for line in read_lines(path))


def table(path):
    import pandas as pd

    pd.read_csv(path, sep="\t" if path.endswith(".tsv") else ",").to_json(
        sys.stdout, orient="records", lines=True
    )


def metrics(path):
    from sklearn.metrics import classification_report

    rows = [(row["label"], row["prediction"] or "") for row in map(orjson.loads, read_lines(path))]
    print(classification_report(*zip(*rows), zero_division=0))


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
