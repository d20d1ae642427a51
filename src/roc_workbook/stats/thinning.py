"""Fewer points for a chart of many cases."""

import numpy as np

from roc_workbook.arrays import Floats, Ints

# No point left out is further than this from one that is drawn: 0.2 mm on a chart 10 cm wide.
CHART_STEP = 0.002


def thin(*axes: Floats) -> Ints:
    """A subset of a path's points that looks the same in print. Each axis runs over about 0 to 1."""
    length = np.cumsum(sum(np.abs(np.diff(axis, prepend=axis[0])) for axis in axes))
    crossings = np.flatnonzero(np.diff(length // CHART_STEP))
    # A long step keeps its start too, and so its corners.
    corners = np.flatnonzero(np.diff(length) > CHART_STEP)
    return np.unique(np.concatenate([[0, len(length) - 1], corners, crossings + 1]))
