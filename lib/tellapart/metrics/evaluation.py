"""What `evaluate` does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tellapart.errors import TellapartError, counted
from tellapart.metrics.gates import Gate, compare, read_baseline
from tellapart.metrics.scores import Metrics, measure
from tellapart.metrics.tally import Tally
from tellapart.records.batch import Batch
from tellapart.reporter import Reporter


class Outcome(NamedTuple):
    metrics: Metrics
    tally: Tally
    failures: list[str]


@dataclass(frozen=True)
class Evaluation:
    minimums: tuple[str, ...] = ()
    maximums: tuple[str, ...] = ()
    expect: str | None = None
    baseline: str | None = None
    keep_mistakes: bool = False

    def run(self, batches: Iterable[Batch], reporter: Reporter) -> Outcome:
        gates = [Gate.parse(text, True) for text in self.minimums]
        gates += [Gate.parse(text, False) for text in self.maximums]
        baseline = None if self.baseline is None else read_baseline(self.baseline)
        tally = Tally(self.keep_mistakes)
        failures = (
            self._count(batches, tally, reporter)
            if self.expect is None
            else self._count_expected(batches, tally, reporter)
        )
        metrics = measure(tally)
        if gates:  # With a bound of their own, users have said how many strays they accept.
            failures = [failure for gate in gates if (failure := gate.failure(metrics))]
        if baseline:
            drops, notes = compare(metrics, baseline)
            failures += drops
            for note in notes:
                reporter.note(note)
        return Outcome(metrics, tally, failures)

    def _count(self, batches: Iterable[Batch], tally: Tally, reporter: Reporter) -> list[str]:
        for batch in batches:
            tally.add(batch)
        if not tally.rows and tally.unlabelled:
            raise TellapartError(
                "no rows to evaluate, as none has a label. Give featurize --label COLUMN or "
                "--labelled, or give evaluate --expect LABEL"
            )
        _require_rows(tally.rows)
        if tally.unlabelled:
            reporter.note(f"passed over {counted(tally.unlabelled, 'row')} with no label")
        return []

    def _count_expected(
        self, batches: Iterable[Batch], tally: Tally, reporter: Reporter
    ) -> list[str]:
        from tellapart.metrics.expect import Expectation

        if not self.expect:
            raise TellapartError("--expect is empty. Give a label, such as --expect de")
        expectation = Expectation(self.expect)
        for batch in batches:
            for stray in expectation.sift(batch):
                reporter.note(stray)
            tally.add(batch, self.expect)
        _require_rows(tally.rows + expectation.unjudged)
        if not tally.rows:
            reporter.note(
                f"none of the {counted(expectation.unjudged, 'text')} is long or clear enough to "
                "judge"
            )
        return [
            f"{expectation.strays:,} of {counted(tally.rows, 'text')} not {self.expect}"
        ] * bool(expectation.strays)


def _require_rows(count: int) -> None:
    if not count:
        raise TellapartError(
            "no rows to evaluate. Check the file, or the command that feeds this one"
        )
