"""What a score is: a number or a grade, and which way it points."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

import numpy as np

from roc_workbook.cases.words import word_numbers
from roc_workbook.common.arrays import Array, Flags, Floats, Value, numbers_or_nan, objects


@dataclass(frozen=True)
class Scale:
    """Converts between scores as a user sees them and levels, on which all computing is done.

    A number is its own level. A grade's level is its place among the grades, from 1.
    """

    # Empty if the scores are numbers.
    grades: tuple[str, ...] = ()
    lower_is_positive: bool = False
    # Scores beyond these were not measured, and are only known to be "<0.01" or ">200".
    lower_limit: float | None = None
    upper_limit: float | None = None
    # For the numbers of a table of cutoffs, the sign by which its totals were counted: ≥ or ≤. Such a table
    # says nothing of other thresholds.
    cutoff_sign: str = ""
    # The point or comma that the user wrote between thousands, if any. A typed threshold is read likewise.
    thousands: str = ""

    @property
    def sign(self) -> int:
        """A level times this is the higher, the more likely the case is positive."""
        return -1 if self.lower_is_positive else 1

    @property
    def has_listed_cutoffs(self) -> bool:
        """Whether only the scores themselves can be thresholds, and nothing between or beyond them."""
        return bool(self.grades or self.cutoff_sign)

    def levels(self, typed: Iterable[object]) -> Floats:
        """The level of each typed score, or NaN for one that the sheets would not accept.

        >>> Scale(("C", "B", "A")).levels(["a ", "D"]).tolist()
        [3.0, nan]
        """
        return word_numbers(typed, self.grades) if self.grades else numbers_or_nan(typed)

    def shown(self, levels: Floats) -> Array:
        """The scores as a user sees them. A level of NaN stays NaN, or becomes None among grades."""
        if not self.grades:
            return levels
        places = np.nan_to_num(levels, nan=0).astype(int)
        return objects([None, *self.grades]).take(places)

    def show(self, level: float) -> Value:
        """One score as a user sees it. A level of NaN stays NaN."""
        shown: Value = self.shown(np.array([level], dtype=float)).tolist()[0]
        return np.nan if shown is None else shown

    def as_typed(self, level: float) -> str:
        """A threshold in the form in which it is read back."""
        if self.grades:
            return str(self.show(level))
        text = repr(float(level)).removesuffix(".0")
        return text.replace(".", ",") if self.thousands == "." else text

    def flags(self, levels: Floats, threshold: float) -> Flags:
        """Which levels the threshold flags: those equal to it, and those on its positive side."""
        return self.sign * levels >= self.sign * threshold

    def is_unknown(self, threshold: float, scores: Container[float] = ()) -> bool:
        """Whether nobody can know which cases a threshold flags. One of the `scores` is always known."""
        is_under = self.lower_limit is not None and threshold < self.lower_limit
        is_over = self.upper_limit is not None and threshold > self.upper_limit
        return (is_under or is_over or bool(self.cutoff_sign)) and threshold not in scores

    def are_probabilities(self, levels: Floats) -> bool:
        return not self.grades and not self.lower_is_positive and not np.any((levels < 0) | (levels > 1))


def round_scores(scores: Floats, digits: int) -> Floats:
    """Round as a spreadsheet does: halves, as written in decimal, go away from zero.

    >>> round_scores(np.array([0.285, -0.125, 0.284]), 2).tolist()
    [0.29, -0.13, 0.28]
    """
    factor = 10.0**digits
    scaled = np.abs(scores) * factor
    # 0.285 × 100 is 28.499999999999996 as a float. Adding the gap to the next float makes it a half again.
    whole = np.floor(scaled + 0.5 + np.spacing(scaled))
    rounded = np.copysign(whole, scores) / factor + 0.0  # Adding zero turns -0.0 into 0.0.
    # A score stays as it is if the digits asked for are beyond the 15 that a spreadsheet keeps.
    return np.where(scaled < 1e15, rounded, scores)
