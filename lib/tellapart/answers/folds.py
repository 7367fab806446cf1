"""Out-of-fold answers: each row is answered by a model that never saw it, nor its group."""

from collections.abc import Iterable, Iterator

import numpy as np
import orjson

from tellapart.answers.answerer import Answerer, AnswerOptions
from tellapart.arrays import Array
from tellapart.errors import TellapartError, counted
from tellapart.features.examples import ExampleReader, Examples
from tellapart.features.folds import deal_folds
from tellapart.models.trainer import Trainer
from tellapart.records.batch import Batch
from tellapart.records.faults import BadLines
from tellapart.reporter import PartReporter, Reporter

_ROWS_AT_ONCE = 4096


def answer_out_of_fold(
    trainer: Trainer, batches: Iterable[Batch], count: int, bad_lines: BadLines, reporter: Reporter
) -> Iterator[bytes]:
    reader = ExampleReader(trainer.text_only)
    lines: list[bytes] = []
    for batch in batches:
        reader.add(batch)
        lines += batch.lines()
    examples = reader.finish(reporter, trainer.least_labels)
    folds = _deal(examples, count, trainer)
    # Rows that no model trains on can be answered by any.
    line_folds = np.arange(len(lines)) % count
    line_folds[np.concatenate(reader.positions)] = folds
    for fold in range(count):
        part = examples.take(np.flatnonzero(folds != fold))
        answerer = Answerer(
            trainer.train(part, PartReporter(reporter, fold, count)), AnswerOptions()
        )
        own = np.flatnonzero(line_folds == fold).tolist()
        for start in range(0, len(own), _ROWS_AT_ONCE):
            rows = own[start : start + _ROWS_AT_ONCE]
            held = [lines[row] for row in rows]
            data = b"\n".join([*held, b""])
            batch = Batch(
                "the input",
                [row + 1 for row in rows],
                list(map(orjson.loads, held)),
                data,
                bad_lines.skip,
            )
            answered = answerer.answer(batch).split(b"\n")
            bad_lines.settle(batch.faults)
            for row in rows:
                lines[row] = b""
            for number, line in zip(batch.numbers, answered):
                lines[number - 1] = line + b"\n"
    reporter.note(f"{counted(len(examples), 'row')} answered in {count} folds")
    for start in range(0, len(lines), _ROWS_AT_ONCE):
        yield b"".join(lines[start : start + _ROWS_AT_ONCE])


def _deal(examples: Examples, count: int, trainer: Trainer) -> Array:
    folds = deal_folds(examples.targets, examples.groups, count, trainer.seed)
    if folds.max() < count - 1:
        units = "row" if examples.groups is None else "group"
        raise TellapartError(
            f"--folds {count} is more than the {counted(folds.max() + 1, units)}. Give fewer folds"
        )
    for fold in range(count):
        if len(set(examples.targets[folds != fold].tolist())) < trainer.least_labels:
            raise TellapartError(
                f"--folds {count} leaves a fold with one label to train on. "
                "Add rows or groups of the rarer labels"
            )
    return folds
