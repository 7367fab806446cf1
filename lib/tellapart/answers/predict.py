"""What `predict` does: files of records to answered output."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from tellapart.answers.answerer import Answerer, AnswerOptions
from tellapart.answers.shapes import OutputFormat, reshape
from tellapart.models.model import Model
from tellapart.records.batch import record_chunks
from tellapart.records.faults import BadLines, Fault
from tellapart.records.source import Chunk

# Workers take a moment to start, so they start only once the input has proved to be this long.
_BYTES_BEFORE_WORKERS = 1 << 20
# One `featurize` cannot keep more workers busy.
_MOST_DEFAULT_JOBS = 4


@dataclass(frozen=True)
class Prediction:
    """Everything but the model that decides the output for an input."""

    options: AnswerOptions
    format: OutputFormat = "jsonl"
    fields: tuple[str, ...] = ()

    def run(
        self, model: Model, paths: Sequence[str], bad_lines: BadLines, jobs: int | None
    ) -> Iterator[bytes]:
        answerer = Answerer(model, self.options)
        return reshape(
            _answers(answerer, record_chunks(paths), bad_lines, jobs), self.format, self.fields
        )


def _answers(
    answerer: Answerer, chunks: Iterator[Chunk], bad_lines: BadLines, jobs: int | None
) -> Iterator[bytes]:
    for lines, faults in _answered_chunks(answerer, chunks, bad_lines.skip, jobs):
        yield lines
        bad_lines.settle(faults)
    bad_lines.finish()


def _answered_chunks(
    answerer: Answerer, chunks: Iterator[Chunk], skip_bad: bool, jobs: int | None
) -> Iterator[tuple[bytes, list[Fault]]]:
    work = partial(answerer.answer_chunk, skip_bad=skip_bad)
    done = 0
    for chunk in chunks:
        yield work(chunk)
        done += len(chunk.data)
        if jobs != 1 and (jobs or done > _BYTES_BEFORE_WORKERS):
            from tellapart.answers.workers import map_in_order, usable_cores

            jobs = jobs or min(usable_cores(), _MOST_DEFAULT_JOBS)
            if jobs > 1:
                yield from map_in_order(work, chunks, jobs)
                return
