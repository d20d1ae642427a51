"""Standard errors, confidence intervals and tests. They take the cases for independent; see `clusters`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from roc_workbook.cases.tally import Side
from roc_workbook.common.arrays import Floats, Ints, sum_of_products
from roc_workbook.stats.curve import Curve, ratio, ratios

# A value below this is only the rounding noise on a true zero.
NEGLIGIBLE = 1e-13
# Sums of weights are right to about 1e-16 of their size, so dividing by a smaller standard error than this
# would give a z that is not right to nine digits.
LEAST_WEIGHTED_SE = 1e-6


@dataclass(frozen=True)
class DeLong:
    """The standard error of an AUC by DeLong's method, which assumes no distribution of the scores.

    A case's placement is the share of its own pairs that the positive wins, with a tie counting half. It is
    called V10 for a positive and V01 for a negative. In each class the placements have the AUC as their
    mean, and the variance of the AUC is the sum of the variances of those two means.

    The positives at 0.9 and 0.6 have the placements 1 and 0.75, and the negatives at 0.6 and 0.1 have 0.75
    and 1. Each lies 1/8 from the AUC of 0.875. So each class has a sample variance of 2/64, and its mean has
    a variance of 1/64.

    >>> from roc_workbook.cases.table import labelled
    >>> from roc_workbook.stats.ranked_table import RankedTable
    >>> delong = RankedTable(labelled(np.array([1, 1, 0, 0]), np.array([0.9, 0.6, 0.6, 0.1]))).delong
    >>> delong.variances == (1 / 64, 1 / 64)
    True
    >>> round(delong.se, 4)
    0.1768
    """

    positives: Side
    negatives: Side
    # A gap is a placement less the AUC. Each input row has both kinds, since it may hold both classes.
    positive_gaps: Floats
    negative_gaps: Floats

    @classmethod
    def of(cls, curve: Curve, points: Ints, positives: Side, negatives: Side) -> "DeLong":
        """Work out the gaps at each point of the curve, and hand them to the rows by their `points`."""

        def gaps(won: Floats, lost: Floats, total: float) -> Floats:
            # With the placement V = won/total and the AUC A, this is V·(1 − A) − (1 − V)·A. That equals
            # V − A, but keeps its digits where both are nearly 1.
            return ratios(won * curve.share_lost - lost * curve.auc, total)[points]

        # Half of the cases that tie at a point count as won, and half as lost.
        half_positives = curve.positives / 2
        half_negatives = curve.negatives / 2
        positive_gaps = gaps(
            won=curve.tn + half_negatives, lost=curve.fp - half_negatives, total=curve.total_negatives
        )
        negative_gaps = gaps(
            won=curve.tp - half_positives, lost=curve.fn + half_positives, total=curve.total_positives
        )
        return cls(positives, negatives, positive_gaps, negative_gaps)

    def minus(self, other: "DeLong") -> "DeLong":
        """The same for this AUC less another predictor's AUC on the same rows.

        Subtracting case by case takes account of how the two AUCs are correlated.
        """
        return replace(
            self,
            positive_gaps=self.positive_gaps - other.positive_gaps,
            negative_gaps=self.negative_gaps - other.negative_gaps,
        )

    @cached_property
    def variances(self) -> tuple[float, float]:
        """The parts of the variance that come from the positives and from the negatives."""
        return (
            _variance_of_mean(self.positives, self.positive_gaps),
            _variance_of_mean(self.negatives, self.negative_gaps),
        )

    @property
    def se(self) -> float:
        """The standard error. It is undefined with one case in a class, and if all gaps are 0."""
        se = math.sqrt(sum(self.variances))
        return se if se > NEGLIGIBLE else np.nan


def _variance_of_mean(side: Side, gaps: Floats) -> float:
    """The variance of one class's mean placement: n/(n − 1) × Σ(weight × gap)²/(Σweight)², for n cases.

    With equal weights this is the sample variance of the placements, divided by n.
    """
    cases = int(side.cases.sum())
    sum_of_squares = sum_of_products(side.squares, gaps**2)
    total = float(side.amount.sum())
    return ratio(sum_of_squares * cases, total**2 * (cases - 1))


def hanley_mcneil_se(auc: float, positives: float, negatives: float) -> float:
    """Hanley and McNeil's approximation of the standard error, from only the AUC and the classes' sizes.

    It is undefined with one case in a class, and for an AUC of 0 or 1.
    """
    enough_cases = min(positives, negatives) > 1 + NEGLIGIBLE
    if not (enough_cases and NEGLIGIBLE < auc < 1 - NEGLIGIBLE):
        return np.nan
    q1, q2 = hanley_mcneil_terms(auc)
    # Pairs that share a case are correlated, which adds to the variance that independent pairs would have.
    covariances = (positives - 1) * (q1 - auc**2) + (negatives - 1) * (q2 - auc**2)
    return math.sqrt((auc * (1 - auc) + covariances) / (positives * negatives))


def hanley_mcneil_terms(auc: float) -> tuple[float, float]:
    """The estimated chances that two positives both beat a negative, and that a positive beats two."""
    q1 = auc / (2 - auc)
    q2 = 2 * auc**2 / (1 + auc)
    return q1, q2


def z_value(confidence: float) -> float:
    """How many standard errors a normal interval with this confidence extends on each side.

    >>> round(z_value(0.95), 2)
    1.96
    """
    return NormalDist().inv_cdf((1 + confidence) / 2) if 0 < confidence < 1 else np.nan


def plain_interval(centre: float, margin: float) -> tuple[float, float]:
    """The interval centre ± margin, kept within 0 to 1.

    >>> plain_interval(0.875, 0.25)
    (0.625, 1.0)
    """
    # max and min keep a NaN only as their first argument.
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def logit_interval(auc: float, margin: float) -> tuple[float, float]:
    """An interval for the AUC that is symmetric in the log odds, and so stays within 0 to 1 by itself.

    `margin` is z × the standard error. With few cases or a high AUC, the plain interval covers the true AUC
    too seldom, and this one does better.

    >>> [round(end, 2) for end in logit_interval(0.875, 0.25)]
    [0.42, 0.99]
    """
    centre = logit(auc)
    # The logit has the slope 1/(AUC × (1 − AUC)), and stretches the margin by that much.
    logit_margin = ratio(margin, auc * (1 - auc))
    return _inverse_logit(centre - logit_margin), _inverse_logit(centre + logit_margin)


def logit(auc: float) -> float:
    """The log odds, which are undefined at 0 and 1."""
    return math.log(auc / (1 - auc)) if 0 < auc < 1 else np.nan


def _inverse_logit(log_odds: float) -> float:
    # This equals 1/(1 + exp(−log_odds)), but cannot overflow.
    return (1 + math.tanh(log_odds / 2)) / 2


def wilson_interval(share: float, cases: float, z: float) -> tuple[float, float]:
    """Wilson's interval for a share of so many cases, without continuity correction.

    It holds every true share from which the observed one lies at most z standard errors away.

    >>> [round(end, 4) for end in wilson_interval(26 / 41, 41, z_value(0.95))]
    [0.4812, 0.7641]
    """
    # The centre is pulled towards 1/2, as if z² more cases had been seen and half of them had counted.
    pull = ratio(z**2, cases)
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return plain_interval(centre, margin)


def named_ends(name: str, interval: tuple[float, float]) -> dict[str, float]:
    """An interval as two named results."""
    lower, upper = interval
    return {f"{name}_lower": lower, f"{name}_upper": upper}


def chance_p_value(auc: float, se: float) -> float:
    """The two-sided test against an AUC of 0.5. It is on the logit scale, to agree with that interval."""
    return two_sided_p(logit(auc) * auc * (1 - auc) / se)


def cases_needed(cases: float, margin: float, wanted_margin: float) -> float:
    """How many cases, in the same mix, would give the wanted margin. Four times the cases halve a margin.

    >>> cases_needed(100, margin=0.1, wanted_margin=0.05)
    400
    """
    needed = cases * (margin / wanted_margin) ** 2
    return np.nan if np.isnan(needed) else math.ceil(needed)


def z_score(difference: float, se: float, weighted: bool) -> float:
    """A difference in units of its standard error. It is undefined where rounding would decide its digits."""
    if weighted and se <= LEAST_WEIGHTED_SE:
        return np.nan
    return difference / se


def upper_tail(z: float) -> float:
    """The chance that a standard normal value exceeds z, which is a one-sided p-value."""
    # Unlike 1 − cdf(z), this keeps its digits far out in the tail.
    return math.erfc(z / math.sqrt(2)) / 2


def two_sided_p(z: float) -> float:
    return 2 * upper_tail(abs(z))
