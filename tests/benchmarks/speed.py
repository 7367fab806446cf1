"""Time each feature as whole processes, beside a peer or a baseline in the same run.

    python tests/benchmarks/speed.py DATA_FOLDER [WORD ...]

With words, only the jobs whose names hold one of them are run. A ratio above 1 is in our favour.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import inputs

PEER = f"{Path('.venv-peers/bin/python').absolute()} {Path(__file__).parent.absolute()}/peers"
RUNS = 3
# A command that takes longer than this is run only once.
LONG_SECONDS = 8


def language_jobs(data):
    def peer(name, file):
        return name, f"{PEER}/identify.py {name} < {file}.txt"

    for name in ("eldc", "cld2", "fasttext"):
        yield (
            "language: 740,000 sentences",
            "featurize sentences.txt | predict",
            *peer(name, "sentences"),
        )
    yield "language: 74,000 sentences", "featurize tenth.txt | predict", *peer("eldc", "tenth")
    yield (
        "language: one line",
        "featurize one.txt | predict",
        "import numpy, typer",
        "python -c 'import numpy, typer'",
    )
    kinds = {
        "single words": "words",
        "long documents": "documents",
        "Chinese": "zh",
        "Thai": "th",
        "Arabic": "ar",
    }
    for kind, file in kinds.items():
        for name in ("eldc", "cld2"):
            yield f"language: {kind}", f"featurize {file}.txt | predict", *peer(name, file)
    for option in (
        "--top 3",
        "--probability en",
        "--where de",
        "--fields text,prediction",
        "--output-format csv",
    ):
        yield (
            f"language: {option}",
            f"featurize sentences.txt | predict {option}",
            *peer("eldc", "sentences"),
        )
    tags = ",".join(inputs.lingua_tags(data))
    yield (
        "language: --labels, the 75",
        f"featurize sentences.txt | predict --labels {tags}",
        *peer("eldc", "sentences"),
    )
    for option in ("--spans", "--explain"):
        yield (
            f"language: {option}",
            f"featurize tenth.txt | predict {option}",
            *peer("cld2-spans", "tenth"),
        )
    call = "import tellapart; tellapart.load().predict(open('sentences.txt', newline='\\n'))"
    yield "language: Python predict", f'python -c "{call}"', *peer("eldc", "sentences")
    model = (inputs.FOLDER / "75.jsonl").absolute()
    yield (
        "own model of 75 languages",
        f"featurize sentences.txt | predict -m {model}",
        *peer("cld2", "sentences"),
    )


def featurize_jobs(data):
    jobs = [
        ("lines", "sentences.txt", "", "lines"),
        ("labelled lines", "labelled.txt", "--labelled", "pairs"),
        ("counts", "counts.txt", "--format counts", "pairs"),
        ("--unit word", "tenth.txt", "--unit word", "words"),
        ("--features", "sentences.txt", "--features en-nl", "conditions"),
        ("JSON Lines", "flights.jsonl", "", "copy"),
        ("CSV", "flights.csv", "", "table"),
        ("TSV", "flights.tsv", "", "table"),
        ("1,000 columns", "wide.csv", "", "table"),
        ("CSV in xz", data / "tables/flights/train.csv.xz", "", "table"),
    ]
    for name, file, options, script in jobs:
        peer = "pandas" if script == "table" else "orjson loop"
        yield (
            f"featurize: {name}",
            f"featurize {options} {file}",
            peer,
            f"{PEER}/plain.py {script} {file}",
        )


def training_jobs(data):
    def job(folder, reading, trainer, peer):
        train, test = (next(folder.glob(f"{part}.*")) for part in ("train", "test"))
        ours = (
            f"featurize {reading} {train} | {trainer} -q -o new.model && featurize {reading} "
            f"{test} | predict -m new.model"
        )
        return f"{trainer}: {folder.name}", ours, peer, f"{PEER}/learn.py {peer} {train} {test}"

    for name, label in inputs.TABLE_LABELS.items():
        yield job(data / "tables" / name, f"--label {label}", "train-ada", "lightgbm")
    flights = data / "tables/flights", "--label late"
    for peer in ("lightgbm-stumps", "sklearn-stumps"):
        yield job(*flights, "train-ada --depth 1 --rounds 200", peer)
    yield job(*flights, "train-tree --depth 10", "sklearn-tree-10")
    yield job(*flights, "train-tree", "sklearn-tree")
    for trainer in ("train-ada", "train-tree", "train-markov"):
        yield job(data / "text/sms-spam", "--labelled", trainer, "svm-letters")
    yield job(data / "text/trec", "--labelled", "train-ada", "svm-words")
    yield job(data / "origins", "--labelled", "train-markov", "svm-letters")
    adult = data / "tables/adult/train.csv.xz"
    yield (
        "train-ada --folds 5: adult",
        f"featurize --label income {adult} | train-ada -q --folds 5 | evaluate",
        "lightgbm",
        f"{PEER}/learn.py lightgbm {adult} folds",
    )
    call = (
        "import tellapart as t; t.evaluate(t.train(t.featurize('{}', label='late'), "
        "'ada').predict(t.featurize('{}', label='late')))"
    )
    files = [flights[0] / f"{part}.csv.xz" for part in ("train", "test")]
    yield (
        "Python train: flights",
        f'python -c "{call.format(*files)}"',
        "lightgbm",
        f"{PEER}/learn.py lightgbm {files[0]} {files[1]}",
    )


def answering_jobs(data):
    copy = "orjson loop", f"{PEER}/plain.py copy flights.records"
    for kind in ("tree", "ada"):
        yield f"predict: {kind} on flights", f"predict -m {kind}.model flights.records", *copy
    yield (
        "predict: origins",
        "featurize words.txt | predict -m origins",
        "cld2",
        f"{PEER}/identify.py cld2 < words.txt",
    )
    yield (
        "predict: --jobs 2",
        "predict --jobs 2 sentences.records",
        "--jobs 1",
        "predict --jobs 1 sentences.records",
    )
    yield (
        "evaluate",
        "evaluate answers.records",
        "scikit-learn",
        f"{PEER}/plain.py metrics answers.records",
    )
    yield "evaluate", "evaluate answers.records", "predict", "predict answers.records"


def growth_jobs(data):
    """Ten times the input against once, where a ratio of 0.1 is linear."""
    train = "featurize --label late flights{}.csv | train-ada -q"
    pairs = {
        "featurize": ("featurize sentences.txt", "featurize tenth.txt"),
        "predict": ("predict sentences.records", "predict tenth.records"),
        "evaluate": ("evaluate answers.records", "evaluate answers-tenth.records"),
        "train-ada": (train.format("-x10"), train.format("")),
        "train-tree": (
            train.format("-x10").replace("ada", "tree"),
            train.format("").replace("ada", "tree"),
        ),
    }
    for name, (large, small) in pairs.items():
        yield f"ten times the input: {name}", large, "once", small


def run(command):
    """The seconds that a command takes, and the peak MiB of its largest process."""
    environment = {
        key: value
        for key, value in os.environ.items()
        if key not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
    }
    start = time.perf_counter()
    timed = ["bash", "-o", "pipefail", "-c", command]
    process = subprocess.Popen(timed, cwd=inputs.FOLDER, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(ours, theirs):
    results = {ours: [], theirs: []}
    for _ in range(RUNS):
        for command, own in results.items():
            if not own or own[0][0] < LONG_SECONDS:
                own.append(run(command))
    return [
        (statistics.median(seconds for seconds, _ in own), max(peak for _, peak in own))
        for own in results.values()
    ]


def main(data, words):
    groups = (language_jobs, featurize_jobs, training_jobs, answering_jobs, growth_jobs)
    jobs = [
        job
        for group in groups
        for job in group(data)
        if not words or any(word in job[0] for word in words)
    ]
    # In another process, so that this one stays small and adds nothing to the peaks.
    own_model = "; inputs.model_of_75(data)" * any("75.jsonl" in job[1] for job in jobs)
    setup = f"import inputs; data = inputs.Path({str(data)!r}); inputs.prepare(data){own_model}"
    subprocess.run(
        [sys.executable, "-c", setup],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent)},
        check=True,
    )
    print("| Job | Seconds | Against | Ratio | Peak MiB | Its peak |\n|---|--:|---|--:|--:|--:|")
    for name, ours, peer, theirs in jobs:
        (seconds, peak), (their_seconds, their_peak) = compare(ours, theirs)
        print(
            f"| {name} | {seconds:.2f} | {peer} | {their_seconds / seconds:.2f} | {peak:.0f} | "
            f"{their_peak:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
