"""Fewer rows for much data: folding, which is exact; rounding, on request; thinning, for charts."""

import numpy as np

from roc_workbook.arrays import Floats, Ints
from roc_workbook.stats.conventions import band_numbers
from roc_workbook.stats.curve import Curve
from roc_workbook.stats.order import reaches

# No point left out is further than this from one that is drawn: 0.1 mm on a chart 10 cm wide.
CHART_STEP = 0.001


def fold_points(curve: Curve, threshold: float, lower_is_positive: bool, bands: int) -> Ints:
    """The points at which the folded rows end, after point 0.

    Only neighbours without positives merge, since average precision needs each positive's own score.
    No row straddles the threshold, or the edge between two of `bands` equal shares of the cases.
    """
    flagged = reaches(curve.cutoffs[1:], threshold, lower_is_positive)
    plain = curve.positives[1:] == 0
    band = band_numbers(curve, bands)[1:]
    joins_next = plain[:-1] & plain[1:] & (flagged[:-1] == flagged[1:]) & (band[:-1] == band[1:])
    return np.flatnonzero(np.concatenate([[True], ~joins_next, [True]]))


def round_scores(scores: Floats, digits: int) -> Floats:
    """Round as a spreadsheet does: halves, as written in decimal, go away from zero.

    >>> round_scores(np.array([0.285, -0.125, 0.284]), 2).tolist()
    [0.29, -0.13, 0.28]
    """
    scale = 10.0**digits
    scaled = np.abs(scores) * scale
    rounded = np.copysign(np.floor(scaled + 0.5 + np.spacing(scaled)), scores) / scale + 0.0
    # From here on the digits asked for are beyond the 15 that a spreadsheet keeps.
    return np.where(scaled < 1e15, rounded, scores)


def thin(*axes: Floats) -> Ints:
    """A subset of a path's points that looks the same in print. Each axis runs over about 0 to 1."""
    length = np.cumsum(sum(np.abs(np.diff(axis, prepend=axis[0])) for axis in axes))
    crossings = np.flatnonzero(np.diff(length // CHART_STEP))
    # Both ends of a step are kept, so that a long one keeps its corners.
    return np.unique(np.concatenate([[0, len(length) - 1], crossings, crossings + 1]))
