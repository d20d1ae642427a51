"""A table of cutoffs, whose counts are running totals, to counts per score.

cutoff,TP,FN,FP,TN          score   positives   negatives
0.8,5,15,0,30               0.8     5           0
0.6,12,8,2,28               0.6     7           2
0.4,17,3,6,24               0.4     5           4
                            <0.4    3           24          the cases that no cutoff flags
"""

from dataclasses import replace

import numpy as np

from roc_workbook.cases.table import Note
from roc_workbook.common.arrays import Floats, Ints
from roc_workbook.errors import Choice, InputError
from roc_workbook.messages import Remedy, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.labels import Labels
from roc_workbook.reading.cells.numbers import numbers_if_any, read_numbers
from roc_workbook.reading.cells.raw import RawColumn, a_few
from roc_workbook.reading.reshaping.cutoffs import Cutoffs
from roc_workbook.reading.reshaping.parts import Parts, with_numbers
from roc_workbook.reading.table.body import UnusedColumns
from roc_workbook.reading.table.names import CUTOFF_WORDS, RUNNING_WORDS, is_named, name_key

# Counts in fewer rows than this too easily rise together by chance.
_LEAST_TELLING_ROWS = 5
_FN_NAMES = {"fn", "falsenegative", "falsenegatives"}
_TN_NAMES = {"tn", "truenegative", "truenegatives"}
_MOST_MODELS = 20


def looks_cumulative(parts: Parts, options: ReadOptions, unused: UnusedColumns) -> bool:
    """Whether counts that were not said to be running totals may be so."""
    if is_named(parts.columns["given_positives"].name, RUNNING_WORDS):
        return True
    positives, negatives = _both_classes(
        parts, *(numbers_if_any(each, options.decimal, whole=True) for each in _counted(parts))
    )
    cutoffs = Cutoffs.of(parts.scores[0], options).numbers
    # Beside cutoffs, the positives alone are telling, since their partner may be FN or TN by mistake.
    if (
        is_named(parts.scores[0].name, CUTOFF_WORDS)
        and _rising_order(positives, positives, cutoffs) is not None
    ):
        return True
    order = _rising_order(positives, negatives, cutoffs)
    if order is None or len(order) < 2:
        return False
    if _unflagged(positives, order, unused.read(unused.places), _FN_NAMES, options.decimal) is not None:
        return True
    return len(order) >= _LEAST_TELLING_ROWS and bool(np.ptp(positives[order]) and np.ptp(negatives[order]))


def from_running_totals(parts: Parts, options: ReadOptions, others: list[RawColumn]) -> Parts:
    counted = _counted(parts)
    positives, negatives = _both_classes(
        parts, *(read_numbers(each, options.decimal, whole=True) for each in counted)
    )
    cutoffs = Cutoffs.of(parts.scores[0], options)
    order = _rising_order(positives, negatives, cutoffs.numbers)
    if order is None:
        raise _not_rising(parts, options, others)
    if not len(order):
        return parts  # The next step says that the counts are missing.
    last = order[-1]
    takes_in_all = options.as_is or cutoffs.last_flags_all(order)
    totals = np.array([positives, negatives])
    unflagged = _unflagged_cases(totals, order, others, takes_in_all, parts, options.decimal)

    # Each row gets the cases that it adds. One without its totals stays a row that lacks a count.
    added = np.full((2, len(positives)), np.nan)
    added[:, order] = np.diff(totals[:, order], prepend=0)
    # The start of the curve flags nobody, and has a cutoff such as Inf.
    is_start = (positives == 0) & (negatives == 0)
    parts = cutoffs.as_scores(parts, order, is_start, bool(unflagged.any()))
    added = added[:, ~is_start]
    if unflagged.any():
        added = np.column_stack([added, unflagged])

    text = (
        f"The counts are the differences of the running totals in {quoted(counted[0].name)} and "
        f"{quoted(counted[1].name)}. There are {positives[last] + unflagged[0]:,.0f} positive and "
        f"{negatives[last] + unflagged[1]:,.0f} negative cases in all."
    )
    columns = dict(parts.columns)
    partner = added.sum(axis=0) if parts.partner_role == "total" else added[1]
    columns["given_positives"] = with_numbers(columns["given_positives"], added[0])
    columns[parts.partner_role] = with_numbers(columns[parts.partner_role], partner)
    derived_roles = ("given_positives", parts.partner_role)
    dropped = {"curve_start": counted[0].lines[is_start].tolist()}
    return replace(parts, columns=columns, derived_roles=derived_roles, dropped=dropped, notes=[Note(text)])


def _counted(parts: Parts) -> list[RawColumn]:
    return [parts.columns["given_positives"], parts.columns[parts.partner_role]]


def _both_classes(parts: Parts, positives: Floats, partner: Floats) -> tuple[Floats, Floats]:
    return positives, partner - positives if parts.partner_role == "total" else partner


def _rising_order(positives: Floats, negatives: Floats, cutoffs: Floats) -> Ints | None:
    """The rows that have both totals, in the order in which both rise, if the file or the cutoffs have it."""
    rows = np.flatnonzero(~np.isnan(positives + negatives))
    rows = rows[np.lexsort([negatives[rows], positives[rows]])]
    if (np.diff(negatives[rows]) < 0).any():
        return None
    # Among rows with the same totals, only the file's order or the cutoffs can say which comes first.
    for position in (np.arange(len(cutoffs)), -np.arange(len(cutoffs)), cutoffs, -cutoffs):
        order = rows[np.lexsort([position[rows], negatives[rows], positives[rows]])]
        known = position[order][~np.isnan(position[order])]
        if len(known) >= min(2, len(rows)) and (np.diff(known) >= 0).all():
            return order
    return None


def _unflagged(
    totals: Floats, order: Ints, others: list[RawColumn], names: set[str], decimal: str | None
) -> float | None:
    """The cases of a class that the last cutoff leaves, if a column such as FN makes up a constant sum."""
    named = [column for column in others if name_key(column.name) in names]
    unnamed = [column for column in others if name_key(column.name) not in _FN_NAMES | _TN_NAMES]
    found = set()
    for column in named or unnamed:
        numbers = numbers_if_any(column, decimal, whole=True)[order]
        has_same_sums = (numbers >= 0).all() and np.ptp(numbers + totals[order]) == 0
        # A running number beside totals that rise by one makes the same sums by chance.
        if has_same_sums and (named or len(set(np.diff(numbers))) > 1):
            found.add(float(numbers[-1]))
    return found.pop() if len(found) == 1 else None


def _unflagged_cases(
    totals: Floats,
    order: Ints,
    others: list[RawColumn],
    takes_in_all: bool,
    parts: Parts,
    decimal: str | None,
) -> Floats:
    """The positives and the negatives that no cutoff flags. Only FN and TN, or the user, can tell."""
    left = [
        _unflagged(totals[0], order, others, _FN_NAMES, decimal),
        _unflagged(totals[1], order, others, _TN_NAMES, decimal),
    ]
    if None not in left:
        return np.array(left)
    last = order[-1]
    named = [column for column in others if name_key(column.name) in _FN_NAMES | _TN_NAMES]
    has_more = any(left) or any(numbers_if_any(column, decimal, whole=True)[last] > 0 for column in named)
    if takes_in_all and not has_more:
        return np.zeros(2)

    score = parts.scores[0]
    row = a_few((column.cells[last] for column in (score, *_counted(parts), *others)), most=8)
    remedy = "Add columns FN and TN, so that TP + FN and FP + TN are the same in each row."
    if has_more:
        raise score.origin.error(f"the running totals stop short of all the cases ({row}). {remedy}")
    sizes = f"there are {totals[0, last]:,.0f} positive and {totals[1, last]:,.0f} negative cases in all"
    raise score.origin.error(
        "the running totals may stop short of all the cases. Does "
        f"{score.origin.at([score.lines[last]])} ({row}) flag every case?"
        + Remedy("If so, give {as_is}.")
        + f" If not, the classes' sizes are unknown. {remedy}",
        choices=[Choice(f"It flags every case: {sizes}", {"as_is": True})],
    )


def _not_rising(parts: Parts, options: ReadOptions, others: list[RawColumn]) -> InputError:
    """The partner may be the wrong column, or the tables of several models may stand one under the other."""
    positives, partner = _counted(parts)
    totals = numbers_if_any(positives, options.decimal, whole=True)
    choices = []
    for column in others:
        numbers = numbers_if_any(column, options.decimal, whole=True)
        order = _rising_order(totals, numbers, np.full(len(totals), np.nan))
        if order is not None and len(order) > 1 and np.ptp(numbers[order]) and not (numbers[order] % 1).any():
            label = (
                f"{quoted(column.name)} ({a_few(column.cells)}) has the running total of the negative cases"
            )
            choices.append(Choice(label, {"negatives_column": column.name, "total_column": None}))
        if (
            2 <= len(column.distinct()) <= min(_MOST_MODELS, len(column.cells) / 2)
            and np.isnan(numbers_if_any(column, None)).all()
        ):
            for value in Labels.of(column).classes.values():
                label = f"Only the rows where {quoted(column.name)} is {quoted(value)}"
                choices.append(Choice(label, options.and_where(column.name, "=", str(value))))
    return positives.origin.error(
        f"{quoted(positives.name)} ({a_few(positives.cells)}) and "
        f"{quoted(partner.name)} ({a_few(partner.cells)}) are no running totals: those of both classes "
        "rise together as the cutoff moves, like TP and FP. Add those columns if the table lacks them.",
        choices=choices,
    )
