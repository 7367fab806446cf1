"""An output for each input file, made here or on a cluster, skipping those that are done."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tellapart import __version__
from tellapart.answers.answerer import Answerer
from tellapart.answers.predict import Prediction
from tellapart.errors import TellapartError, counted, require_extra
from tellapart.models.model import Model
from tellapart.models.store import BUILT_IN, load_model, model_path
from tellapart.records.faults import BadLines
from tellapart.records.files import STDIN, list_files
from tellapart.records.output import open_output, refuse_overwrite, remove_leftovers
from tellapart.reporter import Reporter

# Inside the output folder: for each shard, a digest of all that its output came from.
_RECEIPTS = ".done"


@dataclass
class Receipt(Reporter):
    """What became of a shard, in a form that can come back from another machine."""

    notes: list[str]
    skipped: bool = False
    error: str | None = None

    def note(self, message: str) -> None:
        self.notes.append(message)


@dataclass(frozen=True)
class ShardJob:
    """What every shard shares. Its paths are absolute, since workers run in other folders."""

    prediction: Prediction
    model: str
    model_digest: str
    skip_bad: bool
    folder: str
    jobs: int | None

    def output(self, shard: str) -> str:
        return os.path.join(self.folder, os.path.basename(shard))

    def run(self, shard: str) -> Receipt:
        receipt, output = Receipt([]), self.output(shard)
        receipt_path = os.path.join(self.folder, _RECEIPTS, os.path.basename(shard))
        try:
            sources = (
                f"{__version__} {self.model_digest} {self.prediction} {self.skip_bad} "
                f"{_digest(shard)}"
            )
            if os.path.exists(output) and os.path.exists(receipt_path):
                receipt.skipped = (
                    _digest(receipt_path) == hashlib.sha256(_seal(sources, output)).hexdigest()
                )
            if not receipt.skipped:
                model = _cached_model(self.model, self.model_digest)
                with open_output(output) as write:
                    for batch in self.prediction.run(
                        model, [shard], BadLines(self.skip_bad, receipt), self.jobs
                    ):
                        write(batch)
                with open_output(receipt_path) as write:
                    write(_seal(sources, output))
        except TellapartError as error:
            receipt.error = str(error)
        return receipt


def _seal(sources: str, output: str) -> bytes:
    """It covers the output too, so one that was changed or replaced is made again."""
    return hashlib.sha256(f"{sources} {_digest(output)}".encode()).hexdigest().encode() + b"\n"


def _digest(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise TellapartError(
            f"{path}: cannot be read ({error.strerror}). Every worker must see it at this path"
        ) from None


@lru_cache(1)
def _cached_model(name: str, digest: str) -> Model:
    model = load_model(name)
    if _digest(model_path(name)) != digest:
        raise TellapartError(
            f"{name}: a worker sees another model than this command does. Give all the same one"
        )
    return model


def run_shards(
    prediction: Prediction,
    model: str,
    paths: Sequence[str],
    folder: str,
    cluster: str | None,
    jobs: int | None,
    skip_bad: bool,
    reporter: Reporter,
) -> None:
    if cluster:
        require_extra("cluster", "--cluster", "distributed")
    shards = list_files(paths)
    if not shards or not all(map(os.path.isfile, [*shards, model_path(model)])) or STDIN in shards:
        raise TellapartError(
            "--output-dir takes its records and its model from files, not from a pipe. "
            "Name the files"
        )
    shards, model = (
        list(map(os.path.abspath, shards)),
        model if model in BUILT_IN else os.path.abspath(model),
    )
    job = ShardJob(
        prediction,
        model,
        _digest(model_path(model)),
        skip_bad,
        os.path.abspath(folder),
        1 if cluster else jobs,
    )
    Answerer(
        _cached_model(model, job.model_digest), prediction.options
    )  # to refuse a wrong call once
    refuse_overwrite(map(job.output, shards), [*shards, model_path(model)])
    try:
        os.makedirs(os.path.join(folder, _RECEIPTS), exist_ok=True)
    except OSError as error:
        raise TellapartError(
            f"{folder}: cannot make this folder ({error.strerror}). Check the path"
        ) from None
    try:
        if cluster:
            from tellapart.answers.cluster import map_on_cluster

            _report(map_on_cluster(job.run, shards, cluster, jobs), len(shards), reporter)
        else:
            _report(map(job.run, shards), len(shards), reporter)
    finally:
        remove_leftovers(job.folder, list(map(os.path.basename, shards)))


def _report(receipts: Iterable[Receipt], count: int, reporter: Reporter) -> None:
    skipped = failed = 0
    for done, receipt in enumerate(receipts, 1):
        for note in [*receipt.notes, *filter(None, [receipt.error])]:
            reporter.note(note)
        skipped += receipt.skipped
        failed += receipt.error is not None
        reporter.progress(done / count)
    if failed:
        raise TellapartError(
            f"{failed} of {counted(count, 'shard')} failed. Mend them and run again; "
            "the others are kept"
        )
    if skipped:
        reporter.note(f"skipped {skipped} of {counted(count, 'shard')}, done already")
