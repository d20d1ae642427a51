"""The ROC curve, and the figures that follow from it alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roc_workbook.arrays import Array, Flags, Floats, sum_of_products
from roc_workbook.stats.ranking import Ranking

WEIGHT_TOLERANCE = 1e-12


def plain(number: Any) -> float:
    """A numpy number as Python's own, so that a count stays whole."""
    value: float = number.item()
    return value


def ratios(numerators: ArrayLike, denominators: ArrayLike) -> Floats:
    above, below = np.broadcast_arrays(np.asarray(numerators, float), np.asarray(denominators, float))
    result = np.full(above.shape, np.nan)
    np.divide(above, below, out=result, where=below != 0)
    return result


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else np.nan


def sums_after(amounts: Array) -> Array:
    """At each place, the sum of all later amounts.

    >>> sums_after(np.array([1, 2, 3])).tolist()
    [5, 3, 0]
    """
    return np.append(np.cumsum(amounts[:0:-1])[::-1], 0)[: len(amounts)]


def _sums_up_to(amounts: Array, ends: Array) -> Array:
    """The sum of each stretch of amounts, where a stretch runs up to and including one of `ends`."""
    stretches = np.searchsorted(ends, np.arange(len(amounts)))
    sums = np.zeros(len(ends) + 1, amounts.dtype)
    np.add.at(sums, stretches, amounts)
    return sums[:-1]


@dataclass(frozen=True)
class Curve:
    """One point per distinct score, most positive first, after point 0, where nobody is flagged.

    Amounts are counts, or sums of weights. None is found by subtracting two others, which would lose the
    digits of a light case beside a heavy one.

    >>> scores, labels = np.array([0.9, 0.6, 0.6, 0.1]), np.array([1, 1, 0, 0])
    >>> curve = Curve.of(Ranking.of(scores), scores, labels, 1 - labels)
    >>> curve.pairs_won, curve.pairs_tied, curve.auc
    (3, 1, 0.875)
    """

    cutoffs: Floats
    # The cases that have each point's score.
    positives: Array
    negatives: Array

    @classmethod
    def of(cls, ranking: Ranking, scores: Floats, positives: Array, negatives: Array) -> "Curve":
        rows = ranking.rows
        firsts = np.append(0, ranking.last_rows)[:-1]
        return cls(
            np.append(np.nan, scores[rows][ranking.ends_tie]),
            np.append(0, np.add.reduceat(positives[rows], firsts)),
            np.append(0, np.add.reduceat(negatives[rows], firsts)),
        )

    @property
    def distinct_scores(self) -> int:
        return len(self.cutoffs) - 1

    @property
    def total_positives(self) -> float:
        return plain(self.tp[-1])

    @property
    def total_negatives(self) -> float:
        return plain(self.fp[-1])

    @property
    def total(self) -> float:
        return self.total_positives + self.total_negatives

    @property
    def slack(self) -> float:
        """Within what share of the whole two sums count as equal. Counts need none."""
        return WEIGHT_TOLERANCE if self.tp.dtype.kind == "f" else 0

    @cached_property
    def observed(self) -> Flags:
        """The points at which the curve moves."""
        return np.asarray(self.positives + self.negatives > 0)

    @property
    def total_pairs(self) -> float:
        return self.total_positives * self.total_negatives

    @cached_property
    def tp(self) -> Array:
        return np.cumsum(self.positives)

    @cached_property
    def fp(self) -> Array:
        return np.cumsum(self.negatives)

    @cached_property
    def fn(self) -> Array:
        return sums_after(self.positives)

    @cached_property
    def tn(self) -> Array:
        return sums_after(self.negatives)

    @cached_property
    def tpr(self) -> Floats:
        return self.tp / (self.total_positives or 1)

    @cached_property
    def fpr(self) -> Floats:
        return self.fp / (self.total_negatives or 1)

    @cached_property
    def precision(self) -> Floats:
        return ratios(self.tp, self.tp + self.fp)

    @cached_property
    def share_flagged(self) -> Floats:
        return np.asarray((self.tp + self.fp) / (self.total or 1))

    @cached_property
    def j_in_pairs(self) -> Array:
        """Youden's J times the number of pairs: whole numbers, so that equal values tie exactly."""
        return self.tp * self.total_negatives - self.fp * self.total_positives

    @cached_property
    def j(self) -> Floats:
        return ratios(self.j_in_pairs, self.total_pairs)

    @cached_property
    def pairs_won(self) -> float:
        return sum_of_products(self.positives, self.tn)

    @cached_property
    def pairs_tied(self) -> float:
        return sum_of_products(self.positives, self.negatives)

    @property
    def auc(self) -> float:
        """By counting pairs, where the sheet sums trapezoids."""
        return ratio(2 * self.pairs_won + self.pairs_tied, 2 * self.total_pairs)

    @property
    def share_lost(self) -> float:
        """1 − AUC, with all its digits even where the AUC is nearly 1."""
        return ratio(2 * sum_of_products(self.negatives, self.fn) + self.pairs_tied, 2 * self.total_pairs)

    @property
    def gini(self) -> float:
        return ratio(2 * self.pairs_won + self.pairs_tied - self.total_pairs, self.total_pairs)

    @property
    def ks_statistic(self) -> float:
        return float(np.abs(self.j).max())

    @property
    def average_precision(self) -> float:
        return ratio(float(np.nansum(self.positives * self.precision)), self.total_positives)

    def heights(self, widths: Floats) -> Floats:
        """The curve's TPR at each FPR; on an upright stretch, the top."""
        left = np.searchsorted(self.fpr, widths, side="right") - 1
        right = np.minimum(left + 1, self.distinct_scores)
        slopes = ratios(self.tpr[right] - self.tpr[left], self.fpr[right] - self.fpr[left])
        return np.asarray(self.tpr[left] + (widths - self.fpr[left]) * np.nan_to_num(slopes))

    def partial_auc(self, width: float) -> float:
        within = self.fpr <= width
        heights = np.append(self.tpr[within], self.heights(np.array([width])))
        return float(np.trapezoid(heights, np.append(self.fpr[within], width)))

    def through(self, points: Array) -> "Curve":
        """The coarser curve with only these points."""
        return Curve(
            self.cutoffs[points], _sums_up_to(self.positives, points), _sums_up_to(self.negatives, points)
        )
