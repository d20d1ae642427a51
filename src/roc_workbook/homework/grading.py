"""Points for a student's entries. An entry that follows from their own earlier entries counts as right."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from roc_workbook.arrays import Floats, is_number
from roc_workbook.homework.mistakes import MISTAKES, mistake_bounds, mistaken_values, right_bounds
from roc_workbook.homework.problem import COLUMNS, RATES, ROUNDING_MARGIN, Problem, Solution
from roc_workbook.text import trimmed

# An entry's verdict is one of these, or the name of a known mistake.
RIGHT = "right"
WRONG = "wrong"
EMPTY = "empty"

# Such as "0,75" or "75 %".
_NUMBER_AS_TEXT = re.compile(r"(?P<number>[-+]?\d{0,15}[.,]?\d{1,20}) ?(?P<percent>%?)")
# Arithmetic with a larger entry could overflow.
_LARGEST_ENTRY = 1e300
# Two of a student's values of TPR − FPR are equal if they are this close.
_J_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Marks:
    """By item, the verdict on each of a student's entries, and the points earned."""

    verdicts: Mapping[str, Sequence[str]]
    points: Mapping[str, int]

    @property
    def mistakes(self) -> list[str]:
        return [name for name in MISTAKES if any(name in verdicts for verdicts in self.verdicts.values())]


def worth(items: Iterable[str]) -> int:
    """The most points that these items can earn."""
    return sum(2 if item in COLUMNS else 1 for item in items)


def grade(problem: Problem, entries: Mapping[str, Sequence[object]]) -> Marks:
    """Marks each item's cells. The items must come in the order in which they are worked out."""
    own: dict[str, Floats] = {}
    verdicts: dict[str, list[str]] = {}
    for item, cells in entries.items():
        numbers = np.array([_number(cell) for cell in cells])
        if item == "best_cutoff":
            by_value = [RIGHT if _is_best_cutoff(problem, cells[0], own) else WRONG]
        else:
            by_value = _verdicts_by_value(problem, item, {**own, item: numbers})
        takes_text = item == "best_cutoff" and not is_number(problem.threshold)
        verdicts[item] = [
            _verdict_on_cell(cell, verdict, takes_text) for cell, verdict in zip(cells, by_value, strict=True)
        ]
        own[item] = np.full(len(cells), np.nan) if _is_filler(problem, item, numbers) else numbers

    # One of two swapped counts may happen to be what > would give, but that is still only one mistake.
    if {verdicts["false_positives"][0], verdicts["false_negatives"][0]} == {"swapped", "strict"}:
        verdicts["false_positives"] = verdicts["false_negatives"] = ["swapped"]
    return Marks(verdicts, _points(verdicts, own))


def _number(cell: object) -> float:
    """The number in a cell, even if it was typed as text. Anything else gives NaN."""
    if isinstance(cell, str) and (typed := _NUMBER_AS_TEXT.fullmatch(cell.strip())):
        number = float(typed["number"].replace(",", "."))
        return number / 100 if typed["percent"] else number
    return float(cell) if is_number(cell) and abs(cell) < _LARGEST_ENTRY else np.nan


def _verdicts_by_value(problem: Problem, item: str, own: Solution) -> list[str]:
    """The verdict on each number of an item. Each line below overrules those above it."""
    numbers = own[item]
    right = right_bounds(problem, item)
    verdicts = np.full(len(numbers), WRONG, dtype=object)
    # A student's own total may be 0, and is divided by.
    with np.errstate(all="ignore"):
        followed = problem.follow(item, own)
        for name, values in reversed(mistaken_values(problem, item, own)):
            verdicts[np.abs(numbers - values) <= ROUNDING_MARGIN] = name
        for name, bounds in reversed(mistake_bounds(problem, item)):
            verdicts[bounds.contain(numbers)] = name
        if item in RATES:
            is_hundredfold = np.abs(numbers - 100 * followed) <= 100 * ROUNDING_MARGIN
            verdicts[is_hundredfold & (np.abs(numbers) > 1)] = "percentage"
        for values in (followed, problem.follow(item, own, own_totals=True)):
            # The right bounds allow for rounding that adds up. After a slip, a wider margin does that.
            margin = np.where(right.contain(values), ROUNDING_MARGIN, 3 * ROUNDING_MARGIN)
            verdicts[np.abs(numbers - values) <= margin] = RIGHT
        verdicts[right.contain(numbers)] = RIGHT
    return list(verdicts)


def _is_best_cutoff(problem: Problem, cell: object, own: Solution) -> bool:
    """Whether the cell names a score that is a best cutoff, in truth or by the student's own TPR − FPR."""
    if is_number(problem.threshold):
        distances = np.abs(np.array(problem.scores, dtype=float) - _number(cell))
        is_named = (distances == distances.min()) & (distances <= ROUNDING_MARGIN)
    else:
        is_named = np.array([trimmed(score) == trimmed(cell) for score in problem.scores])
    # The worksheet of format 1 has no column for it.
    own_j = own["j"] if "j" in own else problem.follow("j", own)
    is_best = problem.best_rows | (own_j >= own_j.max() - _J_TOLERANCE)
    return bool(np.any(is_named & is_best))


def _verdict_on_cell(cell: object, by_value: str, takes_text: bool) -> str:
    """The verdict on a cell's value, unless the cell is empty or has the right number as text."""
    if not isinstance(cell, str):
        return by_value
    if not cell.strip():
        return EMPTY
    return "text" if by_value == RIGHT and not takes_text else by_value


def _is_filler(problem: Problem, item: str, numbers: Floats) -> bool:
    """Whether a column that should vary has one number throughout, as formulas over empty cells give.

    Nothing may count as following from such a column, or zeros everywhere would earn points.
    """
    if item not in COLUMNS:
        return False
    return len(set(numbers[~np.isnan(numbers)])) <= 1 and len(set(problem.answers[item])) > 1


def _points(verdicts: Mapping[str, Sequence[str]], own: Solution) -> dict[str, int]:
    """A column that is at least half right loses one point. A known mistake costs one, and only once."""
    points = {}
    charged: set[str] = set()
    for item, item_verdicts in verdicts.items():
        faults = item_verdicts.count(WRONG) + item_verdicts.count(EMPTY)
        if not faults:
            earned = worth([item])
        elif faults <= len(item_verdicts) / 2 and not np.isnan(own[item]).all():
            earned = worth([item]) - 1
        else:
            earned = 0
        new_mistakes = set(item_verdicts).intersection(MISTAKES) - charged
        points[item] = max(0, earned - len(new_mistakes))
        charged |= new_mistakes
    return points
