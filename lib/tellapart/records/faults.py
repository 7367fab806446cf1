"""Bad lines: stop at the first, or pass over them and count."""

from collections.abc import Iterable
from typing import NamedTuple

from tellapart.errors import TellapartError, at_line, counted
from tellapart.reporter import Reporter


class Fault(NamedTuple):
    source: str
    line: int
    cause: str


class BadLines:
    """The policy for bad lines. Readers hand in a batch's faults after its good rows are used."""

    def __init__(self, skip: bool = False, reporter: Reporter | None = None) -> None:
        self.skip = skip
        self.count = 0
        self._reporter = reporter or Reporter()

    def settle(self, faults: Iterable[Fault]) -> None:
        for fault in sorted(faults):
            if not self.skip:
                raise TellapartError(at_line(*fault))
            self.count += 1
            self._reporter.note(f"skipped {at_line(*fault)}")

    def finish(self) -> None:
        if self.count:
            self._reporter.note(f"skipped {counted(self.count, 'bad line')}")


def survivors(count: int, bad: Iterable[int], skip: bool) -> list[int]:
    """The rows to go on with: all the good ones, or only those before the first bad one."""
    dropped = set(bad)
    stop = count if skip else min(dropped, default=count)
    return [row for row in range(stop) if row not in dropped]
