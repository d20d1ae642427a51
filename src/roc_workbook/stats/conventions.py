"""What other tools may report for the same cases."""

import numpy as np

from roc_workbook.arrays import Ints
from roc_workbook.stats.confusion import Confusion
from roc_workbook.stats.curve import Curve, ratio

BANDS = 10
# Lets a claim that was rounded at exactly a half match either way.
CLAIM_TOLERANCE = 1e-12


def band_numbers(curve: Curve, bands: int) -> Ints:
    """Each point's band: the ceiling of bands × its share of the cases flagged."""
    flagged = curve.tp + curve.fp
    return np.asarray(-(-bands * flagged // max(flagged[-1], 1)))


def decile_points(curve: Curve) -> Ints:
    """The point at which each decile ends, after point 0."""
    return np.append(
        0, np.searchsorted(band_numbers(curve, BANDS), np.arange(1, BANDS + 1), side="right") - 1
    )


def conventions(curve: Curve, confusion: Confusion) -> dict[str, float]:
    ends = decile_points(curve)
    return {
        "standard": curve.auc,
        "reversed": 1 - curve.auc,
        "ties_as_wins": ratio(curve.pairs_won + curve.pairs_tied, curve.total_pairs),
        "ties_as_losses": ratio(curve.pairs_won, curve.total_pairs),
        "hard_predictions": (confusion.recall + confusion.specificity) / 2,
        "deciles": Curve(curve.cutoffs[ends], curve.tp[ends], curve.fp[ends]).auc,
    }


def row_order_auc(sorted_positives: Ints, sorted_negatives: Ints) -> float:
    """A point per row, as if the earlier of two tied rows had the better score."""
    tp, fp = (np.append(0, np.cumsum(cases)) for cases in (sorted_positives, sorted_negatives))
    return Curve(np.zeros(len(tp)), tp, fp).auc


def matches_claim(value: float, claim: float, digits: float) -> bool:
    return bool(abs(value - claim) <= 0.5 * 10.0**-digits + CLAIM_TOLERANCE)
