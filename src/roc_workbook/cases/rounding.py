"""Rounding scores, on request."""

import numpy as np

from roc_workbook.arrays import Floats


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
