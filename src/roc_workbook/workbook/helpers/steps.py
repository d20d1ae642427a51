"""Formulas by which the sheets read the steps of the walk, whatever a row of Data holds.

Whole counts can be subtracted exactly, so they need no more than the running totals on the ROC sheet.
Weights cannot: 100,000,003.17 less 100,000,000 is not 3.17. For them, Helpers has the table `ties`,
in which every amount is a sum of the weights that belong to it.
"""

import numpy as np

from roc_workbook.arrays import Array, padded
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.stats.curve import sums_after
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.predictor import Predictor

# For the cases that are not flagged: their class, and the count of those that are.
_UNFLAGGED = {"fn": ("positive", "tp"), "tn": ("negative", "fp")}


def first_measure(predictor: Predictor) -> str:
    """The column that holds a number exactly where a row counts."""
    return "label" if predictor.table.tally.one_case_per_row else "positives"


def side_range(predictor: Predictor, side: str) -> str:
    """For SUMPRODUCT: what each step holds of a class."""
    if predictor.table.tally.one_case_per_row:
        return f"--([sorted.label]={int(side == 'positive')})"
    return f"[sorted.{side}s]"


def squares_range(predictor: Predictor, side: str) -> str:
    """For SUMPRODUCT: the squared weights of a class at each step. A case without a weight has 1."""
    if predictor.table.tally.weighs_several_cases:
        return f"[sorted.{side}_squares]"
    amounts = side_range(predictor, side)
    return f"{amounts},{amounts}" if predictor.table.tally.weighted else amounts


def side_at(predictor: Predictor, side: str, step: str) -> str:
    """What one step holds of a class."""
    if predictor.table.tally.one_case_per_row:
        return f"IF(INDEX([sorted.label],{step})={int(side == 'positive')},1,0)"
    return f"N(INDEX([sorted.{side}s],{step}))"


def side_total(predictor: Predictor, side: str, table: str = "sorted") -> str:
    if predictor.table.tally.one_case_per_row:
        return f"COUNTIF([{table}.label],{int(side == 'positive')})"
    return f"SUM([{table}.{side}s])"


def unflagged(predictor: Predictor, count: str, step: str, flagged: str) -> str:
    """FN or TN after a step. `flagged` is the TP or FP there."""
    if predictor.table.tally.weighted:
        return f"INDEX([ties.{count}:with_start],{step}+1)"
    return f"[total_{_UNFLAGGED[count][0]}s]-{flagged}"


def tie_ends(predictor: Predictor) -> str:
    """For SUMPRODUCT: whether each step is the last with its score."""
    key = predictor.order_key[0]
    return f"([{key}]<>[{key}:after])"


def curve_moves(predictor: Predictor) -> str:
    """For SUMPRODUCT: whether the curve moves at each step."""
    if predictor.table.tally.weighted:
        return f"{tie_ends(predictor)}*([ties.positives]+[ties.negatives]>0)"
    return "([roc.tpr]+[roc.fpr]>[roc.tpr:before]+[roc.fpr:before])"


def curve_rises(predictor: Predictor) -> str:
    """For SUMPRODUCT: whether the curve moves up at each step."""
    if predictor.table.tally.weighted:
        return f"{tie_ends(predictor)}*([ties.positives]>0)"
    return "([roc.tpr]>[roc.tpr:before])"


def last_step(condition: str) -> str:
    """The last step at which a condition holds, or 0."""
    # Gnumeric gives arrays to LARGE, and not to MAX.
    return f"SUMPRODUCT(LARGE({condition}*[sorted.step],1))"


def next_step(predictor: Predictor, step: str) -> str:
    """The first step after this one whose row counts. If there is none, it is beyond `walk_steps`."""
    if not predictor.plan.why_fixed:
        return f"{step}+1"
    beyond = predictor.rows + 1
    counts = f"([sorted.{first_measure(predictor)}]<>{predictor.mark('left_out').text})"
    search = f"{beyond}-SUMPRODUCT(LARGE({counts}*([sorted.step]>{step})*({beyond}-[sorted.step]),1))"
    return f"IF([rows_used]=[walk_steps],{step}+1,{search})"


def declare_ties(page: Page) -> None:
    """For weights: the sums within each tie so far, and the sums of all later steps."""
    predictor, columns = page.predictor, []
    key, order = predictor.order_key[0], predictor.ranked.ranking

    def within_tie(name: str, own: str, values: Array) -> Column:
        text = f"{own}+IF([{key}:same]=[{key}:above],[{name}:above],0)"
        sums = sums_within(values[order.rows], order.last_rows)
        if not predictor.plan.why_fixed:
            # Spare rows tie with each other, and hold nothing.
            sums = padded(sums, predictor.rows, 0)
        return Column(name, Formula(text, sums), "plain", start=0)

    for count, name, side in zip(_UNFLAGGED, SIDES, predictor.table.sides, strict=True):
        amount = f"N([roc.{name}s:same])"
        squares = (
            f"N([sorted.{name}_squares:same])"
            if predictor.table.tally.weighs_several_cases
            else f"{amount}^2"
        )
        later = Formula(
            f"SUM([{count}:below],[roc.{name}s:below])", sums_after(predictor.in_order(side.amount, 0))
        )
        everything = Formula(f"N([total_{name}s])", side.amount.sum().item())
        columns += [
            within_tie(f"{name}s", amount, side.amount),
            within_tie(f"{name}_squares", squares, side.squares),
            Column(count, later, "plain", start=everything),
        ]
    page.working("ties", columns, has_start_row=True, named=True)


def sums_within(values: Array, ends: Array) -> Array:
    """Running sums that start again after each of `ends`, which count from 1.

    >>> sums_within(np.array([1, 2, 3, 4]), np.array([1, 4])).tolist()
    [1, 2, 5, 9]
    """
    sums, starts = values.copy(), np.append(0, ends[:-1])
    several = ends - starts > 1
    for start, end in zip(starts[several].tolist(), ends[several].tolist(), strict=True):
        np.cumsum(values[start:end], out=sums[start:end])
    return sums
