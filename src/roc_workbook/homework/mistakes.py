"""Which entries count as right, and which give away a known mistake."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from roc_workbook.common.arrays import Flags, Floats
from roc_workbook.homework.notation import is_rounded
from roc_workbook.homework.problem import (
    COLUMNS,
    MEASURES,
    OF_TRAPEZOID,
    RATES,
    ROUNDING_MARGIN,
    TASKS,
    Problem,
    Solution,
    above,
    thousandths,
)
from roc_workbook.stats.confusion import COUNTS
from roc_workbook.stats.curve import ratios

# The template describes each under [mistakes].
SLIPS_OF_NOTATION = ("rounding", "percentage", "decimal_mark", "date")
MISTAKES = (
    *("swapped_classes", "not_added_up", "strict", "point_per_row", "all_cases", "specificity_for_fpr"),
    *("rectangles", "swapped", "ties_as_wins", "swapped_measures", "predictive_value", *SLIPS_OF_NOTATION),
)
# A mistake is named only if it gives this share of the wrong entries, and of those in which it would show.
_LEAST_EXPLAINED = 2 / 3
# Rounding errors add up over a long table. No more than this many thousandths are put down to them.
_MOST_DRIFT = 10


class Bounds(NamedTuple):
    """For each cell of an item, the lowest and highest entry that count as some answer, in thousandths.

    NaN stands where no entry does, as for a mistake about ties in a row that has none.
    """

    low: Floats
    high: Floats

    @classmethod
    def around(cls, versions: Sequence[Floats]) -> "Bounds":
        """The bounds that take in each version of an answer, however it is rounded. The first is exact."""
        lows = thousandths(np.array(versions), halves_up=False)
        highs = thousandths(np.array(versions), halves_up=True)
        return cls(
            np.maximum(lows.min(axis=0), lows[0] - _MOST_DRIFT),
            np.minimum(highs.max(axis=0), highs[0] + _MOST_DRIFT),
        )

    def contain(self, entries: Floats) -> Flags:
        # A spreadsheet's ROUND takes a half away from zero, and the self-marking copy must agree with this.
        rounded = np.sign(entries) * thousandths(np.abs(entries), halves_up=True)
        return np.asarray((self.low <= rounded) & (rounded <= self.high))


def right_bounds(problem: Problem, item: str) -> Bounds:
    return Bounds.around([solution[item] for solution in problem.right_solutions])


def mistake_bounds(problem: Problem, item: str) -> list[tuple[str, Bounds]]:
    """Each mistake that an item can show if all before it is right, and the entries that show it.

    The list has the same mistakes for any data, so that its length tells a student nothing.
    """
    by_solution = [mistaken_values(problem, item, solution) for solution in problem.right_solutions]
    bounds = []
    for versions in zip(*by_solution, strict=True):
        names, values = zip(*versions, strict=True)
        bounds.append((names[0], Bounds.around(values)))
    return bounds


def slip_bounds(problem: Problem, item: str) -> list[tuple[str, Bounds]]:
    """The entries that show a right rate that was written badly."""
    if item not in RATES:
        return []
    low, high = right_bounds(problem, item)
    # Only an entry beyond 1 is surely scaled up, and that takes a rate beyond 10 thousandths.
    low = np.where(np.abs(low) > 10, low, np.nan)
    return [
        ("rounding", Bounds.around([np.round(problem.answers[item] + 1e-9, 2)])),
        # Each bound was rounded by up to half a thousandth, which grows a hundredfold too.
        ("percentage", Bounds(100 * low - 50, 100 * high + 50)),
        ("decimal_mark", Bounds(1000 * low, 1000 * high)),
    ]


def named_mistakes(
    problem: Problem, written: Solution, own: Solution, wrong: Mapping[str, Flags]
) -> dict[str, list[str]]:
    """By item, the known mistakes that explain its wrong entries. They cost no points of their own."""
    named: dict[str, list[str]] = {item: [] for item in written}
    # One mistake spoils both running counts, or several cells of the matrix.
    together = [TASKS["counts"], COUNTS]
    for items in [*together, *([item] for item in written if not any(item in each for each in together))]:
        unexplained = np.array([wrong[item] for item in items])
        if not unexplained.any():
            continue
        by_item = [_traces(problem, item, written[item], own) for item in items]
        for traces in zip(*by_item, strict=True):
            names, shows, fits = map(np.array, zip(*traces, strict=True))
            if all(
                np.sum(fits & cells) >= _LEAST_EXPLAINED * np.sum(cells) for cells in (shows, unexplained)
            ):
                for item, name, explained in zip(items, names.tolist(), fits & unexplained, strict=True):
                    named[item] += [name] if explained.any() else []
                unexplained &= ~fits
    return named


def _traces(problem: Problem, item: str, numbers: Floats, own: Solution) -> list[tuple[str, Flags, Flags]]:
    """Each mistake, with the entries in which it would show, and those that are as it would make them."""
    traces = []
    if item in TASKS["counts"]:
        # One cell cannot tell these apart, so the copy that marks itself does not look for them.
        counts = problem.answers[item]
        others = problem.answers["fp" if item == "tp" else "tp"]
        ways = {"swapped_classes": others, "not_added_up": counts - above(counts), "strict": above(counts)}
        traces = [(name, values != counts, numbers == values) for name, values in ways.items()]
    otherwise = problem.follow(item, own) if item in COLUMNS else problem.answers[item]
    left_out = (numbers == 0) & (item in OF_TRAPEZOID)
    own_ways = mistaken_values(problem, item, own)
    for (name, values), (_, bounds) in zip(own_ways, mistake_bounds(problem, item), strict=True):
        shows = (np.abs(values - otherwise) > ROUNDING_MARGIN) & ~left_out
        fits = bounds.contain(numbers) | (np.abs(numbers - values) <= ROUNDING_MARGIN)
        traces.append((name, shows, fits | (item in COLUMNS and is_rounded(numbers, values))))
    return traces


def mistaken_values(problem: Problem, item: str, own: Solution) -> list[tuple[str, Floats]]:
    """What each known mistake makes of an item, given someone's own entries. The likeliest comes first."""
    curve = problem.curve
    won, tied = curve.pairs_won, curve.pairs_tied
    mistakes: list[tuple[str, object]] = []
    if item in ("tp", "fp"):
        # The student takes a row for one case. If it has 2 positives and 1 negative, TP rises by only 1, and
        # FP not at all. With one case of each class, either total may be the one that stays.
        cases = problem.positives if item == "tp" else problem.negatives
        counted = np.where(cases > 1, 1, 0)
        is_tie = problem.positives + problem.negatives > 1
        mistakes = [("point_per_row", np.where(is_tie, above(own[item]) + counted, np.nan))]
    elif item in ("tpr", "fpr"):
        counts = own["tp"] if item == "tpr" else own["fp"]
        mistakes = [("all_cases", counts / curve.total)]
        if item == "fpr":
            mistakes.append(("specificity_for_fpr", 1 - counts / curve.total_negatives))
    elif item in ("average_tpr", "area"):
        width = own["d_fpr"] if item == "area" else 1
        mistakes = [("rectangles", width * height) for height in (own["tpr"], above(own["tpr"]))]
    elif item == "roc_auc":
        # Tied cases may be taken with the positives first, with the negatives first, or as they come.
        aucs = (won + tied) / curve.total_pairs, won / curve.total_pairs, problem.row_order_auc
        mistakes = [("point_per_row", auc) for auc in aucs]
    elif item == "pairs_won":
        mistakes = [("ties_as_wins", won + tied), ("ties_as_wins", won + tied / 2)]
    elif item in COUNTS:
        point = problem.flagged_rows
        # With > in place of ≥, a row whose score is the threshold is not flagged.
        strict_point = point - 1 if problem.threshold in problem.scores else point
        by_point = dict(zip(COUNTS, (curve.tp, curve.fp, curve.fn, curve.tn), strict=True))
        partner = {"false_positives": "false_negatives", "false_negatives": "false_positives"}.get(item)
        mistakes = [
            ("strict", by_point[item][strict_point]),
            ("swapped", by_point[partner][point] if partner else np.nan),
            # This is both mistakes at once.
            ("swapped" if partner else "strict", by_point[partner or item][strict_point]),
        ]
    elif item in MEASURES:
        mistakes = _mixed_up_measures(item, own, curve.total)
    return [(name, np.atleast_1d(np.asarray(values, dtype=float))) for name, values in mistakes]


def _mixed_up_measures(item: str, own: Solution, total: float) -> list[tuple[str, object]]:
    tp, fp, fn, tn = (own[count] for count in COUNTS)
    recall, specificity = ratios(tp, tp + fn), ratios(tn, tn + fp)
    mistakes: dict[str, list[tuple[str, object]]] = {
        "recall": [
            ("swapped_measures", specificity),
            ("predictive_value", ratios(tp, tp + fp)),
            ("all_cases", tp / total),
        ],
        "specificity": [
            ("swapped_measures", recall),
            ("specificity_for_fpr", 1 - specificity),
            ("predictive_value", ratios(tn, tn + fn)),
            ("all_cases", tn / total),
        ],
        "precision": [("predictive_value", recall), ("predictive_value", tp / total)],
    }
    return mistakes[item]
