"""Points for a student's entries. A step that follows from their own earlier entries is right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from roc_workbook.arrays import Array, Flags, Floats, is_number
from roc_workbook.homework.mistakes import ERRORS, MISTAKES, mistake_ranges, right_range, slips_from
from roc_workbook.homework.problem import COLUMNS, RATES, REACH, TASKS, Problem, Working
from roc_workbook.text import trimmed

# Beside the known mistakes, what an entry can be.
RIGHT, WRONG, EMPTY = "right", "wrong", "empty"
_NUMBER_AS_TEXT = re.compile(r"([-+]?\d{0,15}[.,]?\d{1,20}) ?(%?)")


@dataclass(frozen=True)
class Marks:
    # By step: each entry's verdict, and the points earned.
    verdicts: Mapping[str, Sequence[str]]
    points: Mapping[str, int]

    @property
    def mistakes(self) -> list[str]:
        return [name for name in MISTAKES if any(name in verdicts for verdicts in self.verdicts.values())]

    def of_task(self, task: str) -> int:
        return sum(self.points.get(step, 0) for step in TASKS[task])


def worth(steps: Sequence[str]) -> int:
    return sum(2 if step in COLUMNS else 1 for step in steps)


def grade(problem: Problem, entries: Mapping[str, Sequence[object]]) -> Marks:
    own: dict[str, Floats] = {}
    verdicts: dict[str, list[str]] = {}
    for step, cells in entries.items():
        numbers = np.array([*map(_number, cells)])
        if step == "best_cutoff":
            found = np.array([RIGHT if _is_best(problem, cells[0], own) else WRONG], dtype=object)
        else:
            found = _verdicts(problem, step, numbers, own)
        if step != "best_cutoff" or is_number(problem.threshold):
            found[np.array([isinstance(cell, str) for cell in cells]) & (found == RIGHT)] = "text"
        found[[isinstance(cell, str) and not cell.strip() for cell in cells]] = EMPTY
        verdicts[step] = found.tolist()
        # One number all the way down, such as the zeros of formulas over empty cells, is no working.
        is_flat = step in COLUMNS and len({*numbers[~np.isnan(numbers)]}) < 2 <= len({*problem.answers[step]})
        own[step] = np.full(len(cells), np.nan) if is_flat else numbers
    # One of two swapped counts may happen to be what > would give.
    if {verdicts[step][0] for step in ERRORS} == {"swapped", "strict"}:
        verdicts |= {step: ["swapped"] for step in ERRORS}

    points, paid_for = {}, set[str]()
    for step, each in verdicts.items():
        faults, mistakes = np.isin(each, (WRONG, EMPTY)).mean(), set(each) & set(MISTAKES)
        lost = 0 if not faults else 1 if faults <= 0.5 and not np.isnan(own[step]).all() else 2
        points[step] = max(0, worth([step]) - lost - len(mistakes - paid_for))
        paid_for |= mistakes
    return Marks(verdicts, points)


def _number(cell: object) -> float:
    if isinstance(cell, str) and (typed := _NUMBER_AS_TEXT.fullmatch(cell.strip())):
        return float(typed[1].replace(",", ".")) / (100 if typed[2] else 1)
    return float(cell) if is_number(cell) and abs(cell) < 1e300 else np.nan


def _verdicts(problem: Problem, step: str, numbers: Floats, own: Working) -> Array:
    own, right = {**own, step: numbers}, right_range(problem, step)

    def near(values: Floats) -> Flags:
        # After a slip there is no range to go by, so rounding gets more room.
        return np.asarray(np.abs(numbers - values) <= np.where(right.holds(values), 1, 3) * REACH)

    found = np.full(len(numbers), WRONG, dtype=object)
    with np.errstate(all="ignore"):
        followed = [problem.follow(step, own, own_totals) for own_totals in (False, True)]
        for name, values in reversed(slips_from(problem, step, own)):
            found[np.abs(numbers - values) <= REACH] = name
        for name, known in reversed([*mistake_ranges(problem, step)]):
            found[known.holds(numbers)] = name
        if step in RATES:
            found[(np.abs(numbers) > 1) & (np.abs(numbers - 100 * followed[0]) <= 100 * REACH)] = "percentage"
        found[right.holds(numbers) | near(followed[0]) | near(followed[1])] = RIGHT
    return found


def _is_best(problem: Problem, cell: object, own: Working) -> bool:
    if is_number(problem.threshold):
        distances = np.abs(np.array(problem.scores, dtype=float) - _number(cell))
        picked = (distances == distances.min()) & (distances <= REACH)
    else:
        picked = np.array([trimmed(grade) == trimmed(cell) for grade in problem.scores])
    j = own["j"] if "j" in own else problem.follow("j", own)
    return bool(np.any(picked & (problem.best_rows | (j >= j.max() - 1e-9))))
