"""The benchmarks' inputs, made once from the data folder."""

import lzma
import random
import subprocess
from pathlib import Path

FOLDER = Path("build/bench")
TABLE_LABELS = {"flights": "late", "adult": "income", "covertype": "Cover_Type", "letter": "letter"}


def shell(command):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def labelled(path):
    return [
        line.split("\t", 1) for line in lzma.decompress(path.read_bytes()).decode().split("\n")[:-1]
    ]


def lingua_tags(data):
    return shell(f"xzcat {data}/languages/lingua-sentences.tsv.xz | cut -f1 | sort -u").split()


def model_of_75(data):
    """A model of only Lingua's languages, trained from the corpus by the commands."""
    path, tags = FOLDER / "75.jsonl", lingua_tags(data)
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        files = [
            file for file in sorted(data.glob("corpus/*/*.xz")) if file.name.split(".")[0] in tags
        ]
        counts, texts = (
            " ".join(str(file) for file in files if kind in file.name) for kind in (".tsv", ".txt")
        )
        shell(
            f"{{ featurize --label-from file --format counts {counts} && "
            f"featurize --label-from file {texts}; }}"
            f" | train-markov --quiet --recipe languages -o {path}"
        )
    return path


def _write(name, lines):
    (FOLDER / name).write_text("".join(f"{line}\n" for line in lines))


def _varied(rows, copies):
    """Each text several times, each time with a word from another text, so that none repeats."""
    texts = [text for _, text in rows]
    lines = {}
    for copy in range(copies):
        for place, (tag, text) in enumerate(rows):
            words = texts[(place + copy + 1) % len(texts)].split()
            line = f"{text} {words[copy % len(words)][:12]}"
            lines[f"{line} {place} {copy}" if line in lines else line] = tag
    return lines


def prepare(data):
    if (FOLDER / "ready").exists():
        return
    FOLDER.mkdir(parents=True, exist_ok=True)
    sentences = labelled(data / "languages/lingua-sentences.tsv.xz")
    varied = _varied(sentences, 10)
    _write("sentences.txt", varied)
    _write("labelled.txt", (f"{tag}\t{line}" for line, tag in varied.items()))
    _write("tenth.txt", list(varied)[: len(sentences)])
    _write("one.txt", ["Is this short line English?"])
    words = sorted({word for _, text in sentences for word in text.split() if word.isalpha()})
    random.Random(0).shuffle(words)
    _write("words.txt", words)
    _write("counts.txt", (f"{word}\t{len(word)}" for word in words))
    _write("documents.txt", (" ".join(list(lines)) for lines in zip(*[iter(varied)] * 100)))
    for tag in ("zh", "th", "ar"):
        _write(f"{tag}.txt", _varied([row for row in sentences if row[0] == tag], 200))
    chooser = random.Random(0)
    _write(
        "wide.csv",
        (
            ",".join(f"{chooser.random():.4f}" if row else f"c{column}" for column in range(1000))
            for row in range(2000)
        ),
    )
    flights = (
        lzma.decompress((data / "tables/flights/train.csv.xz").read_bytes()).decode().splitlines()
    )
    _write("flights.csv", flights)
    _write("flights-x10.csv", flights + flights[1:] * 9)
    _write("flights.tsv", (line.replace(",", "\t") for line in flights))
    shell(
        f"""cd {FOLDER}; set -e
        featurize --label late flights.csv -o flights.records
        sed 's/.*"features"://; s/}}$//' flights.records > flights.jsonl
        train-tree -q flights.records -o tree.model; train-ada -q flights.records -o ada.model
        featurize sentences.txt -o sentences.records; featurize tenth.txt -o tenth.records
        featurize --labelled labelled.txt | predict -o answers.records
        head -n {len(sentences)} answers.records > answers-tenth.records
        touch ready"""
    )
