"""One score table, sorted and counted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roc_workbook.arrays import Floats, Ints
from roc_workbook.cases.table import ScoreTable
from roc_workbook.stats.confusion import Confusion
from roc_workbook.stats.curve import Curve, ratios
from roc_workbook.stats.cutoffs import best_points, most_sensitive
from roc_workbook.stats.ranking import Ranking
from roc_workbook.stats.uncertainty import DeLong


@dataclass(frozen=True)
class RankedTable:
    table: ScoreTable
    # The ranks of a saved workbook, whose scores may have lost the digits that gave them.
    stored_ranks: Ints | None = None

    @cached_property
    def ready(self) -> bool:
        return all(side.amount.any() for side in self.table.sides)

    @cached_property
    def ranking(self) -> Ranking:
        table = self.table
        return Ranking.of(
            table.scale.sign * table.scores if self.stored_ranks is None else -self.stored_ranks
        )

    @cached_property
    def curve(self) -> Curve:
        return Curve.of(self.ranking, self.table.scores, *(side.amount for side in self.table.sides))

    @cached_property
    def delong(self) -> DeLong:
        return DeLong.of(self.curve, self.ranking.points, *self.table.sides)

    @cached_property
    def best_point(self) -> int:
        return most_sensitive(best_points(self.curve))

    @cached_property
    def placements(self) -> tuple[Floats, Floats]:
        """V10 and V01: each row's share of pairs won as a positive, and of pairs lost as a negative."""
        curve, points = self.curve, self.ranking.points
        v10 = 1 - ratios(curve.fp - curve.negatives / 2, curve.total_negatives)
        v01 = ratios(curve.tp - curve.positives / 2, curve.total_positives)
        return v10[points], v01[points]

    @cached_property
    def group_rows(self) -> list[Ints]:
        """The rows of each group. A row with a higher number than the last group's is in none."""
        numbers = self.table.entries["group"].astype(np.int64)
        ends = np.cumsum(np.bincount(numbers, minlength=len(self.table.groups) + 1))
        return np.split(np.argsort(numbers, kind="stable"), ends)[1 : len(self.table.groups) + 1]

    @cached_property
    def by_group(self) -> list["RankedTable"]:
        return [
            replace(self, table=self.table.take(rows), stored_ranks=self.ranking.ranks[rows])
            for rows in self.group_rows
        ]

    def confusion(self, threshold: float) -> Confusion:
        flagged = self.table.scale.flags(self.table.scores, threshold)
        return Confusion.of(flagged, *(side.amount for side in self.table.sides))

    def point_at(self, threshold: float) -> int:
        """The last point that a threshold flags."""
        return int(self.table.scale.flags(self.curve.cutoffs[1:], threshold).sum())
