"""How the library talks to people without printing."""

from collections.abc import Callable


class Reporter:
    """Hears notes and progress, and drops them. The commands show them on stderr."""

    # Takes JSON Lines on each step of training, if anyone wants them.
    trace: Callable[[bytes], object] | None = None

    def note(self, message: str) -> None:
        """Something that the user should know, such as a column left out."""

    def progress(self, share: float) -> None:
        """How much of the work is done, from 0 to 1."""


class PartReporter(Reporter):
    """Reports one part of a job as a stretch of the whole job's progress, without its notes."""

    def __init__(self, whole: Reporter, part: int, parts: int) -> None:
        self._whole, self._part, self._parts = whole, part, parts

    def progress(self, share: float) -> None:
        self._whole.progress((self._part + share) / self._parts)
