"""Checking that unlabelled text has one label, leaving aside what cannot be judged."""

import re

import numpy as np

from tellapart.errors import quoted
from tellapart.metrics.tally import check_answers, place_of
from tellapart.records.batch import Batch, Record
from tellapart.records.fields import label_key, spell_label
from tellapart.text.alphabet import CAPITAL, KIND_SHIFT, UNSPACED
from tellapart.text.words import Tokeniser

_LEAST_WORDS, _LEAST_UNCAPITALISED = 5, 3
_LEAST_CONFIDENCE = 0.5
_LETTERS_READ = 4000
_FENCE = re.compile(r"\s*(?:```|~~~)")
_HEADING = re.compile(r"#{1,6}\s|\s*\[[^\]]+\]:\s|\s*(?:\$|>>>|//)\s")
_UNDERLINE = re.compile(r"([=~^-])\1{2,}\s*")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_INLINE = re.compile(r"`[^`]*`|\]\([^()]*\)|<[^<>]*>|https?://\S+")
_CODE_SIGNS = re.compile(r"[={}]|\w\(|[;|]\s*$|\s--?[a-z]|\w_\w|::|->|&&|\s\|\s", re.MULTILINE)


class Expectation:
    def __init__(self, label: str) -> None:
        self._key, self.label = label_key(label), label
        self.strays = self.unjudged = 0
        # The file whose fenced block of code is open. A block can span several records.
        self._fenced_in: object = None

    def sift(self, batch: Batch) -> list[str]:
        """Drop the rows that cannot be judged, and describe the strays among the others."""
        check_answers(batch)
        words = Tokeniser(clean=True).split(list(map(self._prose, batch.records)))
        initials = words.initials()
        worth = np.where(initials >> KIND_SHIFT < UNSPACED, 1, 0.5)
        counts, uncapitalised = (
            np.bincount(words.owners, own, len(batch))
            for own in (worth, worth * (initials & CAPITAL == 0))
        )
        # Text all in capitals is prose too.
        long_enough = (counts >= _LEAST_WORDS) & (
            (uncapitalised >= _LEAST_UNCAPITALISED) | (counts >= 3 * _LEAST_WORDS)
        )
        judged, strays = [], []
        for row, record in enumerate(batch.records):
            answer, confidence = spell_label(record["prediction"]), record.get("confidence")
            unsure = answer is None or (confidence is not None and confidence < _LEAST_CONFIDENCE)
            if not unsure and (long_enough[row] or "text" not in record):
                judged.append(row)
                if label_key(answer or "") != self._key:
                    strays.append(
                        f"{place_of(batch, row)}: {answer}, not {self.label}: "
                        f"{quoted(record.get('text', ''))}"
                    )
        self.unjudged += len(batch) - len(judged)
        self.strays += len(strays)
        batch.keep(judged)
        return strays

    def _prose(self, record: Record) -> str:
        """A record's text without its headings and its code."""
        source, kept = (record.get("file"),), list[str]()
        for line in str(record.get("text") or "").split("\n"):
            if _FENCE.match(line) and line.count("```") < 2:
                self._fenced_in = None if self._fenced_in == source else source
            elif self._fenced_in == source:
                continue
            elif _UNDERLINE.fullmatch(line):
                kept = kept[:-1]
            elif not _HEADING.match(line):
                indented = (
                    line.startswith(("    ", "\t")) and not kept and not _LIST_ITEM.match(line)
                )
                kept += [] if indented else [line]
        prose = _INLINE.sub(" ", "\n".join(kept)[:_LETTERS_READ])
        return (
            ""
            if len(_CODE_SIGNS.findall(prose)) * 7 > len(prose.split()) + len(prose) / 20
            else prose
        )
