"""Rules for choosing a cutoff. Each gives a point of the curve; point 0 flags nobody."""

import numpy as np

from roc_workbook.arrays import Flags, Floats
from roc_workbook.stats.curve import Curve

# Costs such as 3 × 0.1 and 0.3 are equal on paper and differ in the last bit.
COST_TOLERANCE = 1e-12
USUAL_THRESHOLD = 0.5


def best_points(curve: Curve) -> Flags:
    """The observed scores with the largest Youden's J."""
    return np.asarray((curve.j_in_pairs == curve.j_in_pairs.max()) & _observed(curve))


def costs(curve: Curve, false_positive: float, false_negative: float) -> Floats:
    return curve.fp * float(false_positive) + curve.fn * float(false_negative)


def cheapest_points(curve: Curve, cost: Floats) -> Flags:
    candidates = _observed(curve)
    candidates[0] = True
    return np.asarray((cost <= cost.min() * (1 + COST_TOLERANCE)) & candidates)


def most_sensitive(points: Flags) -> int:
    return int(np.flatnonzero(points).max(initial=0))


def point_for_sensitivity(curve: Curve, least: float) -> int:
    """The most specific point that is sensitive enough; among equals, the most sensitive."""
    enough = curve.tpr >= least
    return _most_found(curve, curve.fp <= curve.fp[enough].min()) if enough.any() else 0


def point_for_specificity(curve: Curve, least: float) -> int:
    """The most sensitive point that is specific enough; among equals, the most specific."""
    return _most_found(curve, curve.specificity >= least)


def usual_threshold_applies(scores: Floats) -> bool:
    """Whether 0.5 means something on the scale of these scores."""
    if not len(scores):
        return True
    low, high = scores.min(), scores.max()
    return bool((low >= 0 and high <= 1) or low <= USUAL_THRESHOLD <= high)


def _observed(curve: Curve) -> Flags:
    return curve.positives + curve.negatives > 0


def _most_found(curve: Curve, allowed: Flags) -> int:
    return int(np.argmax(np.where(allowed, curve.tp, -1)))
