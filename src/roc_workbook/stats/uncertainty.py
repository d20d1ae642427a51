"""Standard errors, intervals and tests."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from roc_workbook.arrays import Floats, Ints, sum_of_products
from roc_workbook.cases.tally import Side
from roc_workbook.stats.curve import Curve, ratio, ratios

# Less than this is rounding noise on a true zero.
NEGLIGIBLE = 1e-13
# Sums of weights are right to about 1e-16 of their size, so dividing by a smaller standard error than this
# would give a z that is not right to nine digits.
LEAST_WEIGHTED_SE = 1e-6


@dataclass(frozen=True)
class DeLong:
    """How far each row's share of pairs won lies from the AUC, and the variance that follows.

    Rows may hold many cases.
    """

    positives: Side
    negatives: Side
    # For each row: V10 − AUC if it holds positives, and V01 − AUC if it holds negatives.
    positive_gaps: Floats
    negative_gaps: Floats

    @classmethod
    def of(cls, curve: Curve, points: Ints, positives: Side, negatives: Side) -> "DeLong":
        def gaps(won: Floats, lost: Floats, total: float) -> Floats:
            # V − A equals V·(1 − A) − (1 − V)·A, which keeps its digits where both are nearly 1.
            return ratios(won * curve.share_lost - lost * curve.auc, total)[points]

        half_positives, half_negatives = curve.positives / 2, curve.negatives / 2
        return cls(
            positives,
            negatives,
            gaps(curve.tn + half_negatives, curve.fp - half_negatives, curve.total_negatives),
            gaps(curve.tp - half_positives, curve.fn + half_positives, curve.total_positives),
        )

    def less(self, other: "DeLong") -> "DeLong":
        """The paired difference between two models on the same rows."""
        return replace(
            self,
            positive_gaps=self.positive_gaps - other.positive_gaps,
            negative_gaps=self.negative_gaps - other.negative_gaps,
        )

    @cached_property
    def variances(self) -> tuple[float, float]:
        """From the positives, and from the negatives."""
        return _variance(self.positives, self.positive_gaps), _variance(self.negatives, self.negative_gaps)

    @property
    def se(self) -> float:
        """Undefined with one case in a class, and where every case has the same placement."""
        se = math.sqrt(sum(self.variances))
        return se if se > NEGLIGIBLE else np.nan


def _variance(side: Side, gaps: Floats) -> float:
    cases, spread = int(side.cases.sum()), sum_of_products(side.squares, gaps**2)
    return ratio(spread * cases, float(side.amount.sum()) ** 2 * (cases - 1))


def z_score(difference: float, se: float, weighted: bool) -> float:
    return np.nan if weighted and se <= LEAST_WEIGHTED_SE else difference / se


def z_value(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2) if 0 < confidence < 1 else np.nan


def upper_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def two_sided_p(z: float) -> float:
    return 2 * upper_tail(abs(z))


def plain_interval(auc: float, margin: float) -> tuple[float, float]:
    return max(auc - margin, 0.0), min(auc + margin, 1.0)


def logit(auc: float) -> float:
    return math.log(auc / (1 - auc)) if 0 < auc < 1 else np.nan


def logit_interval(auc: float, margin: float) -> tuple[float, float]:
    centre, reach = logit(auc), ratio(margin, auc * (1 - auc))
    return _expit(centre - reach), _expit(centre + reach)


def _expit(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


def hanley_mcneil_terms(auc: float) -> tuple[float, float]:
    return auc / (2 - auc), 2 * auc**2 / (1 + auc)


def hanley_mcneil_se(auc: float, positives: float, negatives: float) -> float:
    if not (min(positives, negatives) > 1 + NEGLIGIBLE and NEGLIGIBLE < auc < 1 - NEGLIGIBLE):
        return np.nan
    q1, q2 = hanley_mcneil_terms(auc)
    spread = (positives - 1) * (q1 - auc**2) + (negatives - 1) * (q2 - auc**2)
    return math.sqrt((auc * (1 - auc) + spread) / (positives * negatives))


def wilson_interval(share: float, cases: float, z: float) -> tuple[float, float]:
    """
    >>> [round(end, 4) for end in wilson_interval(26 / 41, 41, z_value(0.95))]
    [0.4812, 0.7641]
    """
    weight = ratio(z**2, cases)
    centre = (share + weight / 2) / (1 + weight)
    return plain_interval(centre, math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight))
