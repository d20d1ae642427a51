"""Standard errors, intervals and tests."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from roc_workbook.arrays import Floats, Ints
from roc_workbook.cases.tally import Side
from roc_workbook.stats.curve import Curve, ratio, ratios

# Less than this is rounding noise on a true zero.
NEGLIGIBLE = 1e-13


@dataclass(frozen=True)
class DeLong:
    """Each row's placement values, and the variance of their mean. Rows may hold many cases."""

    positives: Side
    negatives: Side
    v10: Floats
    v01: Floats
    mean: float

    @classmethod
    def of(cls, curve: Curve, points: Ints, positives: Side, negatives: Side) -> "DeLong":
        v10 = ratios(curve.tn + curve.negatives / 2, curve.total_negatives)
        v01 = ratios(curve.tp - curve.positives / 2, curve.total_positives)
        return cls(positives, negatives, v10[points], v01[points], curve.auc)

    def less(self, other: "DeLong") -> "DeLong":
        """The paired difference between two models on the same rows."""
        return replace(self, v10=self.v10 - other.v10, v01=self.v01 - other.v01, mean=self.mean - other.mean)

    @cached_property
    def variances(self) -> tuple[float, float]:
        """From the positives, and from the negatives."""
        return self._variance(self.positives, self.v10), self._variance(self.negatives, self.v01)

    def _variance(self, side: Side, placements: Floats) -> float:
        cases, spread = int(side.cases.sum()), float(side.squares @ (placements - self.mean) ** 2)
        return ratio(spread * cases, float(side.amount.sum()) ** 2 * (cases - 1))

    @property
    def se(self) -> float:
        """Undefined with one case in a class, and where every case has the same placement."""
        se = math.sqrt(sum(self.variances))
        return se if se > NEGLIGIBLE else np.nan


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
