"""One predictor's cases, together with their ranking and their ROC curve."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roc_workbook.cases.table import ScoreTable
from roc_workbook.common.arrays import Floats, Ints
from roc_workbook.stats.clusters import Clusters
from roc_workbook.stats.confusion import Confusion
from roc_workbook.stats.curve import Curve, ratios
from roc_workbook.stats.cutoffs import best_points, most_sensitive
from roc_workbook.stats.ranking import Ranking
from roc_workbook.stats.uncertainty import DeLong


@dataclass(frozen=True)
class RankedTable:
    """A ScoreTable with what follows from sorting it. Each part is computed once, when it is first needed.

    >>> from roc_workbook.cases.table import labelled
    >>> ranked = RankedTable(labelled(np.array([1, 1, 0, 0]), np.array([0.9, 0.6, 0.6, 0.1])))
    >>> ranked.curve.auc
    0.875
    >>> ranked.confusion(threshold=0.5)
    Confusion(tp=2, fp=1, fn=0, tn=1)
    """

    table: ScoreTable
    # If these are given, they order the rows in place of the scores. A saved workbook needs that, since
    # saving may have cut off the digits that told its scores apart.
    stored_ranks: Ints | None = None

    @cached_property
    def ready(self) -> bool:
        """Whether both classes are present, without which there is no ROC curve."""
        return all(side.amount.any() for side in self.table.sides)

    @cached_property
    def ranking(self) -> Ranking:
        """The rows from the most positive score to the least, whichever way the scale points."""
        if self.stored_ranks is not None:
            # Rank 1 comes first, so negated ranks sort as scores do.
            return Ranking.of(-self.stored_ranks)
        return Ranking.of(self.table.scale.sign * self.table.scores)

    @cached_property
    def curve(self) -> Curve:
        positives, negatives = self.table.sides
        return Curve.of(self.ranking, self.table.scores, positives.amount, negatives.amount)

    @cached_property
    def delong(self) -> DeLong:
        positives, negatives = self.table.sides
        return DeLong.of(self.curve, self.ranking.points, positives, negatives)

    @cached_property
    def clusters(self) -> Clusters | None:
        return Clusters.of(self.table) if self.table.has_clusters else None

    @property
    def has_plain_cases(self) -> bool:
        """Whether the cases are independent and weigh the same, as most textbook intervals need."""
        return not self.table.has_clusters and not self.table.tally.weighted

    @cached_property
    def se(self) -> float:
        """The standard error of the AUC."""
        return self.se_of(self.delong)

    def se_of(self, delong: DeLong) -> float:
        """The standard error from any gaps of these cases, such as those of a difference of two AUCs."""
        return delong.se if self.clusters is None else self.clusters.se(delong)

    @cached_property
    def best_point(self) -> int:
        """The point with the largest Youden's J; among equals, the most sensitive."""
        return most_sensitive(best_points(self.curve))

    @cached_property
    def placements(self) -> tuple[Floats, Floats]:
        """DeLong's V10 and V01 for each input row, in which a tie counts half.

        V10 is the share of the negatives that a positive in this row beats. V01 is the share of the
        positives that beat a negative in this row.
        """
        curve = self.curve
        v10 = 1 - ratios(curve.fp - curve.negatives / 2, curve.total_negatives)
        v01 = ratios(curve.tp - curve.positives / 2, curve.total_positives)
        return v10[self.ranking.points], v01[self.ranking.points]

    @cached_property
    def group_rows(self) -> list[Ints]:
        """The indexes of each group's rows.

        The groups are numbered from 1. A row with the number 0, or one beyond the last group, is in none.
        """
        group_count = len(self.table.groups)
        numbers = self.table.entries["group"].astype(np.int64)
        sizes = np.bincount(numbers, minlength=group_count + 1)
        rows_by_number = np.split(np.argsort(numbers, kind="stable"), np.cumsum(sizes))
        return rows_by_number[1 : group_count + 1]

    @cached_property
    def by_group(self) -> list["RankedTable"]:
        """A table for each group, whose rows rank as they do among all the cases."""
        return [RankedTable(self.table.take(rows), self.ranking.ranks[rows]) for rows in self.group_rows]

    def confusion(self, threshold: float) -> Confusion:
        flagged = self.table.scale.flags(self.table.scores, threshold)
        positives, negatives = self.table.sides
        return Confusion.of(flagged, positives.amount, negatives.amount)

    def point_at(self, threshold: float) -> int:
        """The point of the curve that flags the same cases as this threshold."""
        distinct_scores = self.curve.cutoffs[1:]
        return int(self.table.scale.flags(distinct_scores, threshold).sum())
