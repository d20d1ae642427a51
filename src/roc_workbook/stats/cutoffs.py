"""Rules for choosing a cutoff. Each gives a point of the curve; point 0 flags nobody."""

from decimal import ROUND_FLOOR, Decimal

import numpy as np

from roc_workbook.arrays import Flags, Floats
from roc_workbook.stats.curve import Curve
from roc_workbook.stats.ranking import RELATIVE_GAP

# Costs such as 3 × 0.1 and 0.3, and shares such as 1 − 0.9 and 0.1, differ in the last bit.
TOLERANCE = 1e-12
USUAL_THRESHOLD = 0.5
SHORT_DECIMALS = range(10)
LARGEST_SHORTENED = 100_000


def best_points(curve: Curve) -> Flags:
    """The scores with the largest Youden's J.

    A score without a positive case is never better than the one before it, however light its negatives.
    """
    least = curve.j_in_pairs.max() - curve.slack * curve.total_pairs
    return np.asarray((curve.j_in_pairs >= least) & (curve.positives > 0))


def costs(curve: Curve, false_positive: float, false_negative: float) -> Floats:
    return curve.fp * float(false_positive) + curve.fn * float(false_negative)


def cheapest_point(curve: Curve, cost: Floats) -> int:
    return most_sensitive((cost <= cost.min() + TOLERANCE * (cost[0] + cost[-1])) & (curve.positives > 0))


def most_sensitive(points: Flags) -> int:
    return int(np.flatnonzero(points).max(initial=0))


def point_for_sensitivity(curve: Curve, least: float) -> int:
    """The most specific point that is sensitive enough; among equals, the most sensitive."""
    enough = curve.tpr >= least - TOLERANCE
    return _most_found(curve, curve.fpr <= curve.fpr[enough].min() + TOLERANCE) if enough.any() else 0


def point_for_specificity(curve: Curve, least: float) -> int:
    """The most sensitive point that is specific enough; among equals, the most specific."""
    return _most_found(curve, curve.fpr <= 1 - least + TOLERANCE)


def _most_found(curve: Curve, allowed: Flags) -> int:
    """The first point that finds as many positives as any that is allowed."""
    return int(np.sum(curve.tpr < curve.tpr[allowed].max(initial=0) - TOLERANCE))


def usual_threshold_applies(scores: Floats) -> bool:
    """Whether 0.5 means something on the scale of these scores."""
    if not len(scores):
        return True
    low, high = scores.min(), scores.max()
    return bool((low >= 0 and high <= 1) or low <= USUAL_THRESHOLD <= high)


def cut_short(cutoff: float, next_lower: float) -> list[float]:
    """The cutoff cut to 0, 1, 2, … decimals, or left whole where that would flag the next score too.

    >>> cut_short(0.48719, 0.4863)[:5]
    [0.48719, 0.48719, 0.48719, 0.487, 0.4871]
    """
    if not abs(cutoff) < 1e5:
        return [cutoff] * len(SHORT_DECIMALS)
    cuts = (float(Decimal(repr(cutoff)).quantize(Decimal(10) ** -d, ROUND_FLOOR)) for d in SHORT_DECIMALS)
    return [cut if cut - next_lower > abs(cutoff) * RELATIVE_GAP else cutoff for cut in cuts]
