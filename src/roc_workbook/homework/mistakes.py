"""Which entries count as right, and which give away a known mistake."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from roc_workbook.arrays import Flags, Floats
from roc_workbook.homework.problem import RATES, Problem, Working, above, thousandths
from roc_workbook.stats.confusion import COUNTS

# Where one row has several, the hint is for the last.
MISTAKES = (
    "ties_as_wins",
    "strict",
    "swapped",
    "rectangles",
    "point_per_row",
    "all_cases",
    "percentage",
    "text",
)
ERRORS = ("false_positives", "false_negatives")
# Rounding errors add up over a long table. No more than this many thousandths are put down to them.
_MOST_DRIFT = 10


class Range(NamedTuple):
    """For each cell of a step, the first and last entry of some kind, in thousandths; or NaN."""

    low: Floats
    high: Floats

    @classmethod
    def over(cls, workings: Sequence[Floats]) -> "Range":
        """The exact values come first."""
        low, high = (thousandths(np.array(workings), half) for half in (-1, 1))
        return cls(
            np.maximum(low.min(axis=0), low[0] - _MOST_DRIFT),
            np.minimum(high.max(axis=0), high[0] + _MOST_DRIFT),
        )

    def holds(self, entries: Floats) -> Flags:
        typed = np.sign(entries) * thousandths(np.abs(entries), 1)
        return np.asarray((self.low <= typed) & (typed <= self.high))


def right_range(problem: Problem, step: str) -> Range:
    return Range.over([working[step] for working in problem.right_workings])


def mistake_ranges(problem: Problem, step: str) -> Iterator[tuple[str, Range]]:
    """The same list for any data, so that its length gives nothing away."""
    for slips in zip(
        *(slips_from(problem, step, working) for working in problem.right_workings), strict=True
    ):
        yield slips[0][0], Range.over([values for _, values in slips])
    if step in RATES:
        low, high = right_range(problem, step)
        # Only an entry beyond 1 is surely a percentage.
        low = np.where(np.abs(low) > 10, low, np.nan)
        yield "percentage", Range(100 * low - 50, 100 * high + 50)


def slips_from(problem: Problem, step: str, own: Working) -> list[tuple[str, Floats]]:
    """What each known mistake makes of a step, given the entries before it. The likeliest is first."""
    curve = problem.curve
    won, tied, pairs = curve.pairs_won, curve.pairs_tied, curve.total_pairs
    slips: list[tuple[str, object]] = []
    if step in ("tp", "fp"):
        cases = problem.positives if step == "tp" else problem.negatives
        ties = problem.positives + problem.negatives > 1
        slips = [("point_per_row", np.where(ties, above(own[step]) + (cases > 1), np.nan))]
    elif step in ("tpr", "fpr"):
        slips = [("all_cases", own[step[:2]] / curve.total)]
    elif step in ("average_tpr", "area"):
        width = own["d_fpr"] if step == "area" else 1
        slips = [("rectangles", width * height) for height in (own["tpr"], above(own["tpr"]))]
    elif step == "roc_auc":
        slips = [("point_per_row", auc) for auc in ((won + tied) / pairs, won / pairs, problem.row_order_auc)]
    elif step == "pairs_won":
        slips = [("ties_as_wins", won + tied), ("ties_as_wins", won + tied / 2)]
    elif step in COUNTS:
        point = problem.flagged
        beyond = point - (problem.threshold in problem.scores)
        slips = [("strict", (curve.tp, curve.fp, curve.fn, curve.tn)[COUNTS.index(step)][beyond])]
        if step in ERRORS:
            slips.append(("swapped", (curve.fn if step == "false_positives" else curve.fp)[point]))
    return [(name, np.atleast_1d(np.asarray(values, dtype=float))) for name, values in slips]
