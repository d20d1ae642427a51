"""The ROC curve, and the figures that follow from it alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from roc_workbook.arrays import Floats, Ints
from roc_workbook.stats.order import Order


def ratios(numerators: ArrayLike, denominators: ArrayLike) -> Floats:
    above, below = np.broadcast_arrays(np.asarray(numerators, float), np.asarray(denominators, float))
    result = np.full(above.shape, np.nan)
    np.divide(above, below, out=result, where=below != 0)
    return result


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else np.nan


@dataclass(frozen=True)
class Curve:
    """One point per distinct score, most positive first, after point 0, where nobody is flagged.

    >>> scores, labels = np.array([0.9, 0.6, 0.6, 0.1]), np.array([1, 1, 0, 0])
    >>> curve = Curve.of(Order.of(scores, False), scores, labels, 1 - labels)
    >>> curve.pairs_won, curve.pairs_tied, curve.auc
    (3, 1, 0.875)
    """

    cutoffs: Floats
    tp: Ints
    fp: Ints

    @classmethod
    def of(cls, order: Order, scores: Floats, positives: Ints, negatives: Ints) -> "Curve":
        rows, ends = order.rows, order.ends_tie
        return cls(
            np.append(np.nan, scores[rows][ends]),
            np.append(0, np.cumsum(positives[rows])[ends]),
            np.append(0, np.cumsum(negatives[rows])[ends]),
        )

    @property
    def distinct_scores(self) -> int:
        return len(self.cutoffs) - 1

    @property
    def total_positives(self) -> int:
        return int(self.tp[-1])

    @property
    def total_negatives(self) -> int:
        return int(self.fp[-1])

    @property
    def total_pairs(self) -> int:
        return self.total_positives * self.total_negatives

    @cached_property
    def positives(self) -> Ints:
        return np.diff(self.tp, prepend=0)

    @cached_property
    def negatives(self) -> Ints:
        return np.diff(self.fp, prepend=0)

    @property
    def fn(self) -> Ints:
        return self.total_positives - self.tp

    @property
    def tn(self) -> Ints:
        return self.total_negatives - self.fp

    @cached_property
    def tpr(self) -> Floats:
        return self.tp / max(self.total_positives, 1)

    @cached_property
    def fpr(self) -> Floats:
        return self.fp / max(self.total_negatives, 1)

    @cached_property
    def specificity(self) -> Floats:
        return ratios(self.tn, self.total_negatives)

    @cached_property
    def precision(self) -> Floats:
        return ratios(self.tp, self.tp + self.fp)

    @cached_property
    def share_flagged(self) -> Floats:
        return (self.tp + self.fp) / max(self.total_positives + self.total_negatives, 1)

    @cached_property
    def j_in_pairs(self) -> Ints:
        """Youden's J times the number of pairs: whole numbers, so that equal values tie exactly."""
        return self.tp * self.total_negatives - self.fp * self.total_positives

    @cached_property
    def j(self) -> Floats:
        return ratios(self.j_in_pairs, self.total_pairs)

    @cached_property
    def pairs_won(self) -> int:
        return int(self.positives @ self.tn)

    @cached_property
    def pairs_tied(self) -> int:
        return int(self.positives @ self.negatives)

    @property
    def auc(self) -> float:
        """By counting pairs, where the sheet sums trapezoids."""
        return ratio(2 * self.pairs_won + self.pairs_tied, 2 * self.total_pairs)

    @property
    def gini(self) -> float:
        return ratio(2 * self.pairs_won + self.pairs_tied - self.total_pairs, self.total_pairs)

    @property
    def ks_statistic(self) -> float:
        return float(np.abs(self.j).max())

    @property
    def average_precision(self) -> float:
        return ratio(float(np.nansum(self.positives * self.precision)), self.total_positives)
