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
        base = np.zeros(len(examples.labels))
        if self.variant == "logit":
            base = prior_scores(examples.targets, weights, len(examples.labels))
        fitted = Rows.starting_at(base, data.matrix, examples.targets, weights)
        count, depth, folds = self.rounds, self.depth, []
        if self.textbook:
            count, depth = count or _TEXTBOOK_ROUNDS, depth or 1
        else:
            folds = validation_folds(
                examples.targets, examples.groups, self.seed, few=5000, parts=10
            )
        stumps = np.zeros((1, len(base)))
        if self.variant == "discrete":
            boosted = self._discrete(fitted, weights, count, depth, folds, reporter)
        else:
            if data.tokens and not count:
                stumps = self._token_stumps(fitted, data, reporter)
            boosted = boost_logit(fitted, folds, count, depth, self.seed, reporter)
        if reporter.trace:
            reporter.trace(json_lines(trace.round_trace(boosted, data)))
        stump_rows = _stump_rows(stumps[:-1] * boosted.scale, data)
        depths = [one.tree.depth for one in boosted.rounds] or [0]
        first = f"stumps on {counted(len(stump_rows), 'token')}, then " if stump_rows else ""
        rounds = counted(len(boosted.rounds), f"{self.variant} round")
        span = " to ".join(map(str, sorted({min(depths), max(depths)})))
        reporter.note(f"{examples.summary()}: {first}{rounds} of depth {span}")
        options = asdict(self) | {"rounds": len(boosted.rounds), "depth": max(depths)}
        rows = stump_rows + _round_rows(boosted, data)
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
        """Fit a stump for each token, and leave the trees only the commonest words and pairs."""
        examples, first, folds = data.examples, len(data.columns), []
        if len(examples) >= LEAST_ROWS_TO_HOLD_OUT:
            folds = hold_out(examples.targets, examples.groups, count=3, used=3, seed=self.seed + 1)
        stumps = fit_token_stumps(fitted, data.token_entries(), data.tokens, folds, reporter)
        # Choosing by the labels of all rows would flatter the held-out ones, so this goes by use.
        merits = data.token_uses() * [token.kind != "letters" for token in data.tokens]
        wanted = np.ones(first + len(data.tokens), bool)
        wanted[first + np.argsort(-merits, kind="stable")[_TOKENS_FOR_TREES:]] = False
        entries = data.matrix.entries
        kept = wanted[entries.tokens]
        fitted.matrix = replace(
            data.matrix, entries=Entries(entries.rows[kept], entries.tokens[kept])
        )
        return stumps


def _stump_rows(stumps: Array, data: Design) -> list[Row]:
    kept = np.flatnonzero(abs(stumps).max(axis=1, initial=0) >= _LEAST_STUMP)
    shares = (data.token_uses()[kept] / data.matrix.size).round(6).tolist()
    values = stumps[kept].astype(float).round(4).tolist()
    return [
        token_test(data.tokens[token]) | {"share": share, "value": value}
        for token, share, value in zip(kept.tolist(), shares, values)
    ]


def _round_rows(boosted: Boosted, data: Design) -> list[Row]:
    rows = []
    for number, one in enumerate(boosted.rounds):
        values = (one.values * boosted.scale).astype(float)
        if one.alpha is None:
            rows += tree_rows(number, one.tree, one.tree.sums[0].round(2), values.round(4), data)
        else:  # Votes are not rounded, since a near tie could then fall the other way.
            root, *others = tree_rows(number, one.tree, one.tree.sums.sum(axis=0), values, data)
            rows += [root | {"error": one.error, "alpha": one.alpha}, *others]
    return rows
