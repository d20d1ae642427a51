"""The AUC within each group of cases, such as a year, a site or a fold, and the tests between groups."""

import math
from dataclasses import dataclass

import numpy as np

from roc_workbook.common.arrays import Array, Floats
from roc_workbook.stats.curve import ratio, ratios
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.uncertainty import LEAST_WEIGHTED_SE, logit_interval, two_sided_p, z_score

# Under these, rounding would decide the later digits of the test over all groups. Degrees of freedom come in
# fractions only with weights.
LEAST_DEGREES = 0.001
LEAST_VARIANCE = LEAST_WEIGHTED_SE**2


def group_columns(ranked: RankedTable, z: float) -> dict[str, Array]:
    """The table of groups, by column. `z` is the number of standard errors on each side of an interval."""
    groups = ranked.by_group
    # These are numbers of cases even where there are weights.
    sides = [group.table.sides for group in groups]
    positives = np.array([positive.cases.sum() for positive, _ in sides])
    negatives = np.array([negative.cases.sum() for _, negative in sides])
    aucs = np.array([group.curve.auc for group in groups])
    errors = np.array([group.delong.se for group in groups])
    intervals = [logit_interval(auc, z * se) for auc, se in zip(aucs, errors, strict=True)]
    z_scores = _against_first(aucs, errors, ranked.table.tally.weighted)
    return {
        "cases": positives + negatives,
        "positives": positives,
        "roc_auc": aucs,
        "delong_se": errors,
        "logit_lower": np.array([lower for lower, _ in intervals]),
        "logit_upper": np.array([upper for _, upper in intervals]),
        "gini": 2 * aucs - 1,
        "z": z_scores,
        "p_value": np.array([two_sided_p(statistic) for statistic in z_scores]),
    }


def _against_first(aucs: Floats, errors: Floats, weighted: bool) -> Floats:
    """For each group, the z-score of the first group's AUC less its own. The first group itself has none.

    Two groups share no cases, so the variance of the difference is the sum of their variances.

    >>> _against_first(np.array([0.9, 0.8]), np.array([0.03, 0.04]), weighted=False).round(2).tolist()
    [nan, 2.0]
    """
    z_scores = [np.nan]
    for auc, se in zip(aucs[1:], errors[1:], strict=True):
        z_scores.append(z_score(aucs[0] - auc, np.hypot(errors[0], se), weighted))
    return np.array(z_scores)


def group_summary(ranked: RankedTable) -> dict[str, float]:
    """The mean and the sample standard deviation of the groups' AUCs, and the test of their equality.

    The mean is what cross-validation reports. It is not the AUC of all the cases together.
    """
    test = EqualityTest.of(ranked)
    known = test.aucs[~np.isnan(test.aucs)]
    return {
        "group_mean_auc": float(known.mean()) if len(known) else np.nan,
        "group_sd_auc": float(known.std(ddof=1)) if len(known) > 1 else np.nan,
        "group_p_value": test.p_value,
    }


@dataclass(frozen=True)
class EqualityTest:
    """Cochran's Q test of whether all groups have one AUC, with their variances pooled.

    A small group's own variance is near 0 whenever its AUC is near 1 by luck, and it would then outweigh all
    the others. So each group is weighed by the variance that a group of its size has on average.
    """

    aucs: Floats
    # These two have a row for the positives and one for the negatives, with an entry for each group: the
    # class's effective size, and its part of DeLong's variance. A group with only one class has zeros.
    sizes: Floats
    parts: Floats

    @classmethod
    def of(cls, ranked: RankedTable) -> "EqualityTest":
        groups = ranked.by_group
        aucs = np.array([group.curve.auc for group in groups])
        sizes = np.array([[side.effective_size for side in group.table.sides] for group in groups]).T
        parts = np.array([group.delong.variances for group in groups]).T
        has_auc = ~np.isnan(aucs)
        return cls(aucs, np.nan_to_num(sizes) * has_auc, np.nan_to_num(parts) * has_auc)

    @property
    def pooled(self) -> Floats:
        """For each class, the variance of one case's placement. It is NaN if no group has two such cases."""
        degrees = (self.sizes > 0) * (self.sizes - 1)
        total = degrees.sum(axis=1)
        squares = (degrees * self.sizes * self.parts).sum(axis=1)
        return np.asarray(squares / np.where(total > LEAST_DEGREES, total, np.nan))

    @property
    def variances(self) -> Floats:
        """The variance of each group's AUC, or 0 if the group takes no part."""
        return np.nan_to_num(ratios(self.pooled[0], self.sizes[0]) + ratios(self.pooled[1], self.sizes[1]))

    @property
    def weights(self) -> Floats:
        return np.asarray(1 / np.where(self.variances > LEAST_VARIANCE, self.variances, np.inf))

    @property
    def gaps(self) -> Floats:
        """How many of its standard errors each group lies above the weighted mean of the AUCs."""
        common_auc = ratio(float(np.nansum(self.weights * self.aucs)), float(self.weights.sum()))
        return np.asarray(np.nan_to_num((self.aucs - common_auc) * np.sqrt(self.weights)))

    @property
    def p_value(self) -> float:
        degrees = int(np.count_nonzero(self.weights)) - 1
        return _chi_squared_tail(float(self.gaps @ self.gaps), degrees) if degrees > 0 else np.nan


def _chi_squared_tail(value: float, degrees: int) -> float:
    """The chance of a larger value. Each two further degrees of freedom add one term."""
    half = value / 2
    tail = two_sided_p(math.sqrt(value)) if degrees % 2 else 0.0
    for fewer in range(degrees % 2, degrees, 2):
        tail += math.exp(-half) * half ** (fewer / 2) / math.gamma(fewer / 2 + 1)
    return tail
