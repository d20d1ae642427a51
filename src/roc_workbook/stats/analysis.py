"""One score table, sorted and counted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roc_workbook.arrays import Array, Flags, Ints
from roc_workbook.cases import ScoreTable
from roc_workbook.stats.confusion import Confusion
from roc_workbook.stats.curve import Curve
from roc_workbook.stats.cutoffs import best_points, most_sensitive
from roc_workbook.stats.order import Order, reaches
from roc_workbook.stats.uncertainty import DeLong


@dataclass(frozen=True)
class Analysis:
    table: ScoreTable
    lower_is_positive: bool
    # The ranks of a saved workbook in fixed order, whose scores may have lost the digits that gave them.
    stored_ranks: Ints | None = None

    @cached_property
    def problem_rows(self) -> Ints:
        return np.flatnonzero([] if self.table.problems is None else self.table.problems != "")

    @cached_property
    def ready(self) -> bool:
        table = self.table
        flawed = len(self.problem_rows) or table.typed_below or table.changed_rows
        return bool(table.positives.any() and table.negatives.any() and not flawed)

    @cached_property
    def used(self) -> Flags:
        """The rows that count: none until the whole table is in order."""
        return np.asarray(~np.isnan(self.table.scores) & self.ready)

    @cached_property
    def rows_used(self) -> int:
        return int(self.used.sum())

    @cached_property
    def order(self) -> Order:
        if self.stored_ranks is not None:
            return Order(self.stored_ranks[self.used])
        return Order.of(self.table.scores[self.used], self.lower_is_positive)

    @cached_property
    def curve(self) -> Curve:
        table, used = self.table, self.used
        return Curve.of(self.order, table.scores[used], table.positives[used], table.negatives[used])

    @cached_property
    def delong(self) -> DeLong:
        return DeLong.of(self.curve)

    @cached_property
    def delong_by_row(self) -> DeLong:
        table, used = self.table, self.used
        return self.delong.by_row(self.order.points, table.positives[used], table.negatives[used])

    @cached_property
    def best_point(self) -> int:
        return most_sensitive(best_points(self.curve))

    @cached_property
    def sorted_rows(self) -> Ints:
        """The table's row at each sorted place."""
        return np.flatnonzero(self.used)[self.order.rows]

    def flagged(self, threshold: float) -> Flags:
        return reaches(self.table.scores, threshold, self.lower_is_positive) & self.used

    def confusion(self, threshold: float) -> Confusion:
        return Confusion.of(self.flagged(threshold), self.table.positives, self.table.negatives)

    def by_table_row(self, values: Array) -> Array:
        """Values for the used rows, spread over all rows with NaN for the others."""
        spread = np.full(len(self.table), np.nan)
        spread[self.used] = values
        return spread
