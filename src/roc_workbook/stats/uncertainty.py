"""Standard errors, intervals and tests."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from roc_workbook.arrays import Floats, Ints
from roc_workbook.stats.curve import Curve, ratio, ratios

# A standard error below this is rounding noise on a true zero.
NEGLIGIBLE_SE = 1e-14


@dataclass(frozen=True)
class DeLong:
    """Each case's placement value, and the variance of their mean. Rows may hold many cases."""

    positives: Ints
    negatives: Ints
    v10: Floats
    v01: Floats
    mean: float

    @classmethod
    def of(cls, curve: Curve) -> "DeLong":
        v10 = ratios(curve.tn + curve.negatives / 2, curve.total_negatives)
        v01 = ratios(curve.tp - curve.positives / 2, curve.total_positives)
        return cls(curve.positives, curve.negatives, v10, v01, curve.auc)

    def by_row(self, points: Ints, positives: Ints, negatives: Ints) -> "DeLong":
        return DeLong(positives, negatives, self.v10[points], self.v01[points], self.mean)

    def less(self, other: "DeLong") -> "DeLong":
        """The paired difference between two models on the same rows."""
        return DeLong(
            self.positives, self.negatives, self.v10 - other.v10, self.v01 - other.v01, self.mean - other.mean
        )

    @cached_property
    def positive_squares(self) -> Floats:
        return self.positives * (self.v10 - self.mean) ** 2

    @cached_property
    def negative_squares(self) -> Floats:
        return self.negatives * (self.v01 - self.mean) ** 2

    @property
    def positive_variance(self) -> float:
        return _variance_of_mean(self.positive_squares, int(self.positives.sum()))

    @property
    def negative_variance(self) -> float:
        return _variance_of_mean(self.negative_squares, int(self.negatives.sum()))

    @property
    def se(self) -> float:
        return math.sqrt(self.positive_variance + self.negative_variance)

    @property
    def estimable(self) -> bool:
        """Not with one case in a class, nor where every case has the same placement."""
        return self.se > NEGLIGIBLE_SE


def _variance_of_mean(squares: Floats, cases: int) -> float:
    return ratio(float(squares.sum()), cases * (cases - 1))


def z_value(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2) if 0 < confidence < 1 else np.nan


def upper_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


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


def hanley_mcneil_applies(curve: Curve) -> bool:
    return min(curve.total_positives, curve.total_negatives) > 1 and 0 < curve.auc < 1


def hanley_mcneil_se(curve: Curve) -> float:
    auc = curve.auc
    q1, q2 = hanley_mcneil_terms(auc)
    spread = (curve.total_positives - 1) * (q1 - auc**2) + (curve.total_negatives - 1) * (q2 - auc**2)
    return math.sqrt(ratio(auc * (1 - auc) + spread, curve.total_pairs))


def wilson_interval(hits: int, cases: int, z: float) -> tuple[float, float]:
    """
    >>> [round(end, 4) for end in wilson_interval(26, 41, z_value(0.95))]
    [0.4812, 0.7641]
    """
    share, weight = ratio(hits, cases), ratio(z**2, cases)
    centre = (share + weight / 2) / (1 + weight)
    return plain_interval(centre, math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight))
