"""Sorting rows by score, and telling when a spreadsheet could not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roc_workbook.arrays import Array, Flags, Floats, Ints

# Saving 15 digits moves each of two scores by up to 5e-15 of its size.
RELATIVE_GAP = 2e-14
# Spreadsheets flush smaller differences to zero.
ABSOLUTE_GAP = 1e-300
# Just above the 2^-48 within which LibreOffice calls two numbers equal.
_COMPARED_AS_EQUAL = 4e-15


@dataclass(frozen=True)
class Ranking:
    """Rows from the highest score down. Tied rows share a rank and keep their input order."""

    ranks: Ints

    @classmethod
    def of(cls, scores: Array) -> "Ranking":
        """
        >>> Ranking.of(np.array([0.2, 0.9, 0.2, 0.1])).ranks.tolist()
        [2, 1, 2, 4]
        """
        _, group, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        return cls((np.cumsum(sizes) - sizes + 1)[group])

    @cached_property
    def rows(self) -> Ints:
        """The input row at each sorted place."""
        return np.argsort(self.ranks, kind="stable")

    @cached_property
    def positions(self) -> Ints:
        """The sorted place of each input row, from 1."""
        positions = np.empty_like(self.rows)
        positions[self.rows] = np.arange(1, len(positions) + 1)
        return positions

    @cached_property
    def ends_tie(self) -> Flags:
        """Whether each sorted row is the last with its score."""
        return np.asarray(np.diff(self.ranks[self.rows], append=0) != 0)

    @cached_property
    def last_rows(self) -> Ints:
        """The sorted place, from 1, at which each distinct score ends."""
        return np.flatnonzero(self.ends_tie) + 1

    @cached_property
    def points(self) -> Ints:
        """For each input row, the number of its distinct score, from 1."""
        return np.searchsorted(self.last_rows, self.positions) + 1

    @cached_property
    def tie_end_positions(self) -> Ints:
        """For each input row, the sorted place at which its tie ends."""
        return self.last_rows[self.points - 1]


def has_near_ties(values: Floats) -> bool:
    """Whether a spreadsheet may take two different values for equal, now or after saving 15 digits."""
    distinct = np.unique(values)
    lows, highs = distinct[:-1], distinct[1:]
    size = np.maximum(np.abs(lows), np.abs(highs))
    for pair in np.flatnonzero(highs - lows <= size * RELATIVE_GAP + ABSOLUTE_GAP):
        low, high = lows[pair], highs[pair]
        saved_gap = float(f"{high:.15g}") - float(f"{low:.15g}")
        if min(high - low, saved_gap) <= size[pair] * _COMPARED_AS_EQUAL + ABSOLUTE_GAP:
            return True
    return False


def too_close(cutoffs: Floats, threshold: float) -> bool:
    """Whether a spreadsheet could put one of the distinct scores on the wrong side of the threshold."""
    distance = np.abs(cutoffs - threshold)
    return bool(np.sum(distance <= abs(threshold) * RELATIVE_GAP + ABSOLUTE_GAP) > np.any(distance == 0))
