"""What a score is: a number or a grade, and which way it points."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from roc_workbook.arrays import Array, Flags, Floats, Value, numbers_or_nan, objects
from roc_workbook.cases.words import word_numbers


@dataclass(frozen=True)
class Scale:
    """Computing is done on levels: a number is its own level, and a grade's is its place, from 1."""

    grades: tuple[str, ...] = ()
    lower_is_positive: bool = False

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_positive else 1

    def levels(self, typed: Iterable[object]) -> Floats:
        """NaN for any entry that the sheets would not accept.

        >>> Scale(("C", "B", "A")).levels(["a ", "D"]).tolist()
        [3.0, nan]
        """
        return word_numbers(typed, self.grades) if self.grades else numbers_or_nan(typed)

    def shown(self, levels: Floats) -> Array:
        """As a reader sees them. A missing level stays missing."""
        return (
            objects([None, *self.grades]).take(np.nan_to_num(levels).astype(int)) if self.grades else levels
        )

    def show(self, level: float) -> Value:
        shown: Value = self.shown(np.array([level], dtype=float)).tolist()[0]
        return np.nan if shown is None else shown

    def flags(self, levels: Floats, threshold: float) -> Flags:
        return self.sign * levels >= self.sign * threshold

    def are_probabilities(self, levels: Floats) -> bool:
        return not self.grades and not self.lower_is_positive and not np.any((levels < 0) | (levels > 1))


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
