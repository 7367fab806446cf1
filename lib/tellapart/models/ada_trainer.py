"""What `train-ada` does."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np

from tellapart.arrays import Array
from tellapart.errors import TellapartError, counted
from tellapart.features.examples import Examples
from tellapart.features.folds import LEAST_ROWS_TO_HOLD_OUT, hold_out, validation_folds
from tellapart.features.matrix import Design, design
from tellapart.features.tokens import Entries
from tellapart.models.forest import ForestModel, forest_model
from tellapart.models.trainer import Trainer
from tellapart.records.output import json_lines
from tellapart.reporter import Reporter
from tellapart.trees import trace
from tellapart.trees.boosting import Boosted, boost_discrete, boost_logit
from tellapart.trees.logit import Rows, prior_scores
from tellapart.trees.rows import Row, token_test, tree_rows
from tellapart.trees.splits import Rules
from tellapart.trees.targets import Classes
from tellapart.trees.token_stumps import fit_token_stumps

_BINS = 128
_TEXTBOOK_ROUNDS = 50
# A stump that moves a score by less than this is not worth its row.
_LEAST_STUMP = 0.02
_TOKENS_FOR_TREES = 1000


@dataclass
class AdaTrainer(Trainer):
    rounds: int | None = None
    depth: int | None = None
    variant: Literal["discrete", "logit"] | None = None
    criterion: Literal["error", "entropy"] | None = None

    def __post_init__(self) -> None:
        if self.criterion and self.variant == "logit":
            raise TellapartError(
                "--criterion chooses the splits of --variant discrete. Give only one of them"
            )
        self.variant = self.variant or ("discrete" if self.textbook or self.criterion else "logit")

    def train(self, examples: Examples, reporter: Reporter) -> ForestModel:
        data = design(examples, None if self.textbook else _BINS, self.textbook, reporter)
        examples = data.examples
        weights = examples.row_weights(self.balance)
        weights = weights / weights.mean()
        label_count = len(examples.labels)
        base = (
            np.zeros(label_count)
            if self.variant == "discrete"
            else prior_scores(examples.targets, weights, label_count)
        )
        scores = np.repeat(base[:, None].astype(np.float32), len(examples), axis=1)
        fitted = Rows(
            data.matrix, examples.targets, np.maximum(weights, 1e-12).astype(np.float32), scores
        )
        count = self.rounds or (_TEXTBOOK_ROUNDS if self.textbook else None)
        depth = self.depth or (1 if self.textbook else None)
        folds = (
            []
            if self.textbook
            else validation_folds(examples.targets, examples.groups, self.seed, 5000, 10)
        )
        stumps = np.zeros((1, len(base)))
        if self.variant == "discrete":
            boosted = self._discrete(fitted, weights, count, depth, folds, reporter)
        else:
            if data.tokens and not count:
                stumps = self._token_stumps(fitted, data, reporter)
            boosted = boost_logit(fitted, folds, count, depth, self.seed, reporter)
        rows = self._rows(boosted, stumps[:-1] * boosted.scale, data)
        if reporter.trace:
            reporter.trace(json_lines(trace.round_trace(boosted, data)))
        depths = sorted({len(one.tree.levels) - 2 for one in boosted.rounds}) or [0]
        reporter.note(
            f"{counted(len(examples), 'row')}, {counted(label_count, 'label')}: "
            + (
                f"stumps on {counted(sum('node' not in row for row in rows), 'token')}, then "
                if len(stumps) > 1
                else ""
            )
            + f"{counted(len(boosted.rounds), f'{self.variant} round')} of depth "
            + " to ".join(map(str, sorted({depths[0], depths[-1]})))
        )
        options = asdict(self) | {"rounds": len(boosted.rounds), "depth": depths[-1]}
        return forest_model("ada", options, data, (base + stumps[-1]) * boosted.scale, rows)

    def _discrete(
        self,
        fitted: Rows,
        weights: Array,
        count: int | None,
        depth: int | None,
        folds: Sequence[tuple[Array, Array]],
        reporter: Reporter,
    ) -> Boosted:
        labels = len(fitted.scores)
        # A stump can name only two labels, so many labels need a deeper tree.
        depth = depth or (2 if labels == 2 else min(2 * (labels - 1).bit_length() + 1, 10))
        target = Classes(
            fitted.labels,
            weights,
            labels,
            self.criterion or ("error" if self.textbook else "entropy"),
        )
        rules = Rules(depth, categories="one" if self.textbook else "sets")
        boosted = boost_discrete(fitted, target, rules, folds, count, reporter)
        if not boosted.rounds:
            raise TellapartError(
                "no split helps: the best is no better than chance. "
                "Give --depth 2 or more, or add features"
            )
        return boosted

    def _token_stumps(self, fitted: Rows, data: Design, reporter: Reporter) -> Array:
        """Fit a stump for each token, and leave the trees only the tokens that weigh most."""
        matrix, first = data.matrix, len(data.columns)
        is_token = matrix.entries.tokens >= first
        entries = Entries(matrix.entries.rows[is_token], matrix.entries.tokens[is_token] - first)
        examples = data.examples
        folds = (
            hold_out(examples.targets, examples.groups, 3, 3, self.seed + 1)
            if len(examples) >= LEAST_ROWS_TO_HOLD_OUT
            else []
        )
        stumps = fit_token_stumps(fitted, entries, data.tokens, folds, reporter)
        # Choosing by the labels of all rows would flatter the held-out ones, so this goes by use.
        merits = np.bincount(entries.tokens, minlength=len(data.tokens)) * [
            token.kind != "letters" for token in data.tokens
        ]
        wanted = np.ones(first + len(data.tokens), bool)
        wanted[first + np.argsort(-merits, kind="stable")[_TOKENS_FOR_TREES:]] = False
        kept = wanted[matrix.entries.tokens]
        fitted.matrix = replace(
            matrix, entries=Entries(matrix.entries.rows[kept], matrix.entries.tokens[kept])
        )
        return stumps

    def _rows(self, boosted: Boosted, stumps: Array, data: Design) -> list[Row]:
        uses = np.bincount(data.matrix.entries.tokens, minlength=len(data.columns) + len(stumps))[
            len(data.columns) :
        ]
        kept = np.flatnonzero(abs(stumps).max(axis=1, initial=0) >= _LEAST_STUMP)
        shares = (uses[kept] / data.matrix.size).round(6).tolist()
        rows = [
            token_test(data.tokens[token]) | {"share": share, "value": value}
            for token, share, value in zip(
                kept.tolist(), shares, stumps[kept].astype(float).round(4).tolist()
            )
        ]
        for number, one in enumerate(boosted.rounds):
            values = one.values * boosted.scale
            if one.alpha is None:
                own = tree_rows(
                    number, one.tree, one.tree.sums[0].round(2), values.astype(float).round(4), data
                )
            else:
                own = tree_rows(number, one.tree, one.tree.sums.sum(axis=0), values, data)
                own[0] |= {"error": one.error, "alpha": one.alpha}
            rows += own
        return rows
