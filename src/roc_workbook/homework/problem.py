"""What an exercise gives and asks, and how each step follows from those before it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roc_workbook.arrays import Array, Flags, Floats, Ints, Value
from roc_workbook.stats.confusion import COUNTS
from roc_workbook.stats.curve import Curve
from roc_workbook.stats.cutoffs import best_points

GIVEN = ("score", "positives", "negatives")
# The steps: columns of the table, then single answers. Each has the defined name your_STEP.
COLUMNS = ("tp", "fp", "tpr", "fpr", "d_fpr", "average_tpr", "area", "j")
SINGLES = ("roc_auc", *COUNTS, "best_cutoff", "pairs_won", "pairs_tied")
# The steps that are worked to three decimals.
RATES = (*COLUMNS[2:], "roc_auc")
TASKS = {
    "counts": ("tp", "fp"),
    "rates": ("tpr", "fpr"),
    "trapezoids": ("d_fpr", "average_tpr", "area"),
    "auc": ("roc_auc",),
    "matrix": COUNTS,
    "best": ("j", "best_cutoff"),
    "pairs": ("pairs_won", "pairs_tied"),
}
# How far a typed figure may lie from one that it stands for: it may be rounded to three decimals.
REACH = 0.00050001

# Someone's entries by step, each as an array. NaN stands where there is no number.
Working = Mapping[str, Floats]


def above(column: Array) -> Array:
    """Each row's value one row up, where the table starts from 0."""
    return np.append(0, column[:-1])


@dataclass(frozen=True)
class Problem:
    # The distinct scores or grades, most positive first, and the cases that have each.
    scores: Sequence[Value]
    positives: Ints
    negatives: Ints
    threshold: Value
    # How many rows reach the threshold.
    flagged: int
    # What a point for each case gives, with tied cases in the order of the data.
    row_order_auc: float = np.nan

    @cached_property
    def curve(self) -> Curve:
        points = np.arange(len(self.positives) + 1, dtype=float)
        return Curve(points, np.append(0, self.positives), np.append(0, self.negatives))

    @property
    def best_rows(self) -> Flags:
        return best_points(self.curve)[1:]

    def follow(self, step: str, own: Working, own_totals: bool = False) -> Floats:
        """What a step comes to, given the entries before it. The best cutoff has no single answer."""
        positives, negatives = self.curve.total_positives, self.curve.total_negatives
        if own_totals and step not in ("tp", "fp"):
            positives, negatives = own["tp"][-1], own["fp"][-1]
        rules: dict[str, Callable[[], object]] = {
            "tp": lambda: above(own["tp"]) + self.positives,
            "fp": lambda: above(own["fp"]) + self.negatives,
            "tpr": lambda: own["tp"] / positives,
            "fpr": lambda: own["fp"] / negatives,
            "d_fpr": lambda: own["fpr"] - above(own["fpr"]),
            "average_tpr": lambda: (own["tpr"] + above(own["tpr"])) / 2,
            "area": lambda: own["d_fpr"] * own["average_tpr"],
            "j": lambda: own["tpr"] - own["fpr"],
            "roc_auc": lambda: own["area"].sum(),
            "true_positives": lambda: np.append(0, own["tp"])[self.flagged],
            "false_positives": lambda: np.append(0, own["fp"])[self.flagged],
            "false_negatives": lambda: positives - own["true_positives"],
            "true_negatives": lambda: negatives - own["false_positives"],
            "pairs_won": lambda: self.negatives @ above(own["tp"]),
            "pairs_tied": lambda: self.positives @ self.negatives,
        }
        return np.atleast_1d(np.asarray(rules[step](), dtype=float))

    def worked(self, rounded: Sequence[str] = (), half: int = 1) -> Working:
        """A faultless working, with some steps cut to three decimals. `half` is the way that a half goes."""
        own = {"tp": self.curve.tp[1:].astype(float), "fp": self.curve.fp[1:].astype(float)}
        for step in (step for step in (*COLUMNS, *SINGLES) if step != "best_cutoff"):
            values = self.follow(step, own)
            own[step] = thousandths(values, half) / 1000 if step in rounded else values
        return own

    @cached_property
    def answers(self) -> Working:
        return self.worked()

    @cached_property
    def right_workings(self) -> list[Working]:
        """In a spreadsheet, and on a calculator."""
        ways = (("tpr", "fpr"), ("tpr", "fpr", "area"), ("area",), RATES)
        return [self.answers, *(self.worked(steps, half) for steps in ways for half in (-1, 1))]


def thousandths(values: Floats, half: int) -> Floats:
    """
    >>> [thousandths(np.array([0.8125, 2 / 3]), half).tolist() for half in (-1, 1)]
    [[812.0, 667.0], [813.0, 667.0]]
    """
    return np.asarray(half * np.floor(half * np.round(values * 1000, 6) + 0.5))
