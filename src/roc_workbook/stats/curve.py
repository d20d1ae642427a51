"""The ROC curve, and the statistics that follow from it alone: the AUC, Gini, KS and average precision."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roc_workbook.common.arrays import Array, Flags, Floats, sum_of_products
from roc_workbook.stats.ranking import Ranking

# Sums of weights carry rounding errors, so two of them are equal if they are within this share of the total.
WEIGHT_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Curve:
    """The ROC curve: what is flagged as the threshold moves from the most positive score to the least.

    Point 0 flags nobody. After it comes one point for each distinct score, which flags the cases with that
    score and all those before them. Every array here has one value for each point.

    In this example a positive and a negative tie at 0.6, so the curve takes both in one diagonal move.

    >>> scores = np.array([0.9, 0.6, 0.6, 0.1])
    >>> labels = np.array([1, 1, 0, 0])
    >>> curve = Curve.of(Ranking.of(scores), scores, labels, 1 - labels)
    >>> curve.cutoffs.tolist()
    [nan, 0.9, 0.6, 0.1]
    >>> curve.tpr.tolist()
    [0.0, 0.5, 1.0, 1.0]
    >>> curve.fpr.tolist()
    [0.0, 0.0, 0.5, 1.0]

    Of the four pairs of a positive and a negative, the positive wins three and ties one. A tie counts half,
    so the AUC is 3.5 out of 4.

    >>> curve.pairs_won, curve.pairs_tied, curve.auc
    (3, 1, 0.875)

    With weights, each count is a sum of weights, and a pair counts by the product of its two. No amount is
    found by subtracting one total from another, which would lose the digits of a light case beside a heavy
    one.
    """

    # Each point's score. Point 0 has none, and holds NaN.
    cutoffs: Floats
    # The amounts of the cases that have exactly that score. They are integers unless there are weights.
    positives: Array
    negatives: Array

    @classmethod
    def of(cls, ranking: Ranking, scores: Floats, positives: Array, negatives: Array) -> "Curve":
        """Build the curve from each input row's score and its amounts of positives and negatives."""
        rows = ranking.rows
        # A position counts from 1, so that of one tie's last row is the index of the next tie's first.
        tie_starts = np.append(0, ranking.tie_ends)[:-1]
        return cls(
            cutoffs=np.append(np.nan, scores[rows][ranking.ends_tie]),
            positives=np.append(0, np.add.reduceat(positives[rows], tie_starts)),
            negatives=np.append(0, np.add.reduceat(negatives[rows], tie_starts)),
        )

    # The confusion matrix at each point, and its rates.

    @cached_property
    def tp(self) -> Array:
        """The true positives: the positives that are flagged."""
        return np.cumsum(self.positives)

    @cached_property
    def fp(self) -> Array:
        """The false positives: the negatives that are flagged."""
        return np.cumsum(self.negatives)

    @cached_property
    def fn(self) -> Array:
        """The false negatives: the positives that are not flagged."""
        return sums_after(self.positives)

    @cached_property
    def tn(self) -> Array:
        """The true negatives: the negatives that are not flagged."""
        return sums_after(self.negatives)

    @cached_property
    def tpr(self) -> Floats:
        """The true positive rate, or sensitivity: the curve's height. It is 0 if there are no positives."""
        return self.tp / (self.total_positives or 1)

    @cached_property
    def fpr(self) -> Floats:
        """The false positive rate, or 1 − specificity. It is 0 if there are no negatives."""
        return self.fp / (self.total_negatives or 1)

    @cached_property
    def precision(self) -> Floats:
        """The share of positives among the flagged cases. It is undefined where nobody is flagged."""
        return ratios(self.tp, self.tp + self.fp)

    @cached_property
    def share_flagged(self) -> Floats:
        return np.asarray((self.tp + self.fp) / (self.total or 1))

    @cached_property
    def j(self) -> Floats:
        """Youden's J, which is TPR − FPR: how far the curve lies above the diagonal."""
        return ratios(self.j_in_pairs, self.total_pairs)

    @cached_property
    def j_in_pairs(self) -> Array:
        """Youden's J times the number of pairs. With counts it is whole, so equal values tie exactly."""
        return self.tp * self.total_negatives - self.fp * self.total_positives

    @cached_property
    def moves(self) -> Flags:
        """Whether the curve moves at each point. It stays put at a score whose count or weight is 0."""
        return np.asarray(self.positives + self.negatives > 0)

    # Totals.

    @property
    def distinct_scores(self) -> int:
        return len(self.cutoffs) - 1

    @property
    def total_positives(self) -> float:
        return as_python(self.tp[-1])

    @property
    def total_negatives(self) -> float:
        return as_python(self.fp[-1])

    @property
    def total(self) -> float:
        return self.total_positives + self.total_negatives

    @property
    def total_pairs(self) -> float:
        """The number of ways to pair a positive with a negative."""
        return self.total_positives * self.total_negatives

    @property
    def tolerance(self) -> float:
        """The share of the total within which two amounts are equal. Counts are exact, and need none."""
        weighted = self.tp.dtype.kind == "f"
        return WEIGHT_TOLERANCE if weighted else 0

    # Statistics of the entire curve.

    @cached_property
    def pairs_won(self) -> float:
        """The pairs in which the positive ranks above the negative.

        The positives at a point beat exactly the negatives that this point leaves unflagged.
        """
        return sum_of_products(self.positives, self.tn)

    @cached_property
    def pairs_tied(self) -> float:
        """The pairs in which the positive and the negative have the same score."""
        return sum_of_products(self.positives, self.negatives)

    @property
    def auc(self) -> float:
        """The area under the curve, which equals the share of pairs won, with a tie counting half.

        The ROC sheet sums trapezoids instead, so each of the two checks the other. Both sides of the
        fraction are doubled, to keep counts whole until the one division.
        """
        return ratio(2 * self.pairs_won + self.pairs_tied, 2 * self.total_pairs)

    @property
    def share_lost(self) -> float:
        """1 − AUC, counted from the pairs lost, so that it keeps its digits where the AUC is nearly 1."""
        pairs_lost = sum_of_products(self.negatives, self.fn)
        return ratio(2 * pairs_lost + self.pairs_tied, 2 * self.total_pairs)

    @property
    def gini(self) -> float:
        """2 × AUC − 1, which is also called Somers' D or the accuracy ratio."""
        return ratio(2 * self.pairs_won + self.pairs_tied - self.total_pairs, self.total_pairs)

    @property
    def ks_statistic(self) -> float:
        """The Kolmogorov–Smirnov statistic: the largest gap between TPR and FPR, in either direction."""
        return float(np.abs(self.j).max())

    @property
    def average_precision(self) -> float:
        """The mean, over all positives, of the precision at each one's own score.

        This is the sum of precision × the rise in recall, with no trapezoids.
        """
        return ratio(float(np.nansum(self.positives * self.precision)), self.total_positives)

    # Parts of the curve.

    def tpr_at(self, widths: Floats) -> Floats:
        """The TPR at each FPR in `widths`, on straight lines between the points.

        Where the curve rises straight up at that FPR, the top of the rise is taken.
        """
        left = np.searchsorted(self.fpr, widths, side="right") - 1
        right = np.minimum(left + 1, self.distinct_scores)
        slopes = ratios(self.tpr[right] - self.tpr[left], self.fpr[right] - self.fpr[left])
        # At the last point `left` and `right` are the same, and the undefined slope is taken as 0.
        return np.asarray(self.tpr[left] + (widths - self.fpr[left]) * np.nan_to_num(slopes))

    def partial_auc(self, width: float) -> float:
        """The area under the curve from an FPR of 0 to an FPR of `width`."""
        within = self.fpr <= width
        # The area seldom ends at a point, so one is added on the curve at its right edge.
        fpr = np.append(self.fpr[within], width)
        tpr = np.append(self.tpr[within], self.tpr_at(np.array([width])))
        return float(np.trapezoid(tpr, fpr))

    def coarsened_to(self, points: Array) -> "Curve":
        """The coarser curve that goes through only these points, which must rise from point 0.

        The cases of a point that is left out join the next point that is kept, as if they tied with it.
        """
        return Curve(
            cutoffs=self.cutoffs[points],
            positives=_sums_up_to(self.positives, points),
            negatives=_sums_up_to(self.negatives, points),
        )


def standardized_partial_auc(area: float, width: float) -> float:
    """Rescale a partial AUC so that, like the AUC, it is 0.5 for the diagonal and 1 for a perfect curve.

    This is what scikit-learn's `roc_auc_score` gives with `max_fpr`.

    >>> standardized_partial_auc(0.125, width=0.5), standardized_partial_auc(0.5, width=0.5)
    (0.5, 1.0)
    """
    under_diagonal = width**2 / 2
    return (1 + (area - under_diagonal) / (width - under_diagonal)) / 2


def ratio(numerator: float, denominator: float) -> float:
    """Divide, giving NaN where the denominator is 0."""
    return numerator / denominator if denominator else np.nan


def ratios(numerators: ArrayLike, denominators: ArrayLike) -> Floats:
    """Divide arrays, giving NaN and no warning where a denominator is 0."""
    above, below = np.broadcast_arrays(np.asarray(numerators, float), np.asarray(denominators, float))
    quotients = np.full(above.shape, np.nan)
    np.divide(above, below, out=quotients, where=below != 0)
    return quotients


def as_python(number: Any) -> float:
    """Turn a numpy number into Python's own. Unlike `float()`, this leaves a count an integer."""
    value: float = number.item()
    return value


def sums_after(amounts: Array) -> Array:
    """At each place, the sum of all later amounts.

    >>> sums_after(np.array([1, 2, 3])).tolist()
    [5, 3, 0]
    """
    sums_to_the_end = np.cumsum(amounts[::-1])[::-1]
    return np.append(sums_to_the_end, 0)[1:]


def _sums_up_to(amounts: Array, ends: Array) -> Array:
    """The sum of each stretch of amounts, where a stretch runs up to and including an index in `ends`.

    >>> _sums_up_to(np.array([1, 2, 3, 4]), ends=np.array([0, 2])).tolist()
    [1, 5]
    """
    stretches = np.searchsorted(ends, np.arange(len(amounts)))
    # One more sum than there are stretches takes the amounts after the last end, and is dropped.
    sums = np.zeros(len(ends) + 1, amounts.dtype)
    np.add.at(sums, stretches, amounts)
    return sums[:-1]
