"""Scores that are words, such as AAA to C. The user gives their order with --score-order."""

import re
from collections.abc import Sequence

import numpy as np

from roc_workbook.cases.words import word_numbers
from roc_workbook.common.arrays import Floats
from roc_workbook.common.text import natural_key, text_key
from roc_workbook.errors import Choice, InputError, listing, nearest_hint
from roc_workbook.messages import Message
from roc_workbook.reading.cells.numbers import looks_numeric
from roc_workbook.reading.cells.raw import RawCell, RawColumn, as_text, is_missing, one_line

# Scales whose order is not that of the alphabet, each from one end to the other.
_KNOWN_SCALES = (
    [
        "aaa",
        "aa+",
        "aa",
        "aa-",
        "a+",
        "a",
        "a-",
        "bbb+",
        "bbb",
        "bbb-",
        "bb+",
        "bb",
        "bb-",
        "b+",
        "b",
        "b-",
        "ccc+",
        "ccc",
        "ccc-",
        "cc",
        "c",
        "d",
    ],
    ["none", "very low", "low", "mild", "medium", "moderate", "intermediate", "high", "severe", "very high"],
)
# With more different words than this, a column is no scale of grades.
MOST_GRADES = 30
# A band as R and pandas write it, such as (-1.9,-1.64]. The group holds its lower end.
_INTERVAL = re.compile(r"^[(\[]\s*(-?(?:inf|\d+\.?\d*(?:e[-+]?\d+)?))\s*,", re.IGNORECASE | re.ASCII)


def grade_order(order: str | Sequence[str] | None, columns: Sequence[RawColumn]) -> tuple[str, ...]:
    """The grades that --score-order lists for these score columns, least positive first."""
    if order is None:
        return ()
    if isinstance(order, str):
        order = _split_order(order, columns)
    grades = tuple(one_line(str(word)) for word in order if str(word).strip())
    if len({text_key(grade) for grade in grades}) != len(grades) or len(grades) < 2:
        raise InputError(
            Message(
                "{score_order} must list two or more grades, each once, from least to most positive, "
                'such as "low,medium,high".'
            )
        )
    return grades


def grades_by_column(
    order: str | Sequence[str] | None, columns: Sequence[RawColumn]
) -> list[tuple[str, ...]]:
    """The grades of each score column. A column of numbers that is compared with one of grades has none."""
    grades = grade_order(order, columns)
    graded = [bool(grades) and _holds_grades(column, grades) for column in columns]
    if not any(graded):
        # If grades were given and no column holds them, reading the first will say which cell is wrong.
        return [grades] * len(columns)
    return [grades if is_graded else () for is_graded in graded]


def read_grades(column: RawColumn, grades: Sequence[str]) -> Floats:
    """Each row's level, which is its grade's place in the order, from 1. NaN where the grade is missing."""
    levels = _levels(column, grades)
    for cell, level in levels.items():
        if np.isnan(level) and not is_missing(cell):
            hint = nearest_hint(as_text(cell), grades)
            raise column.error(
                cell,
                Message("is not in {score_order} ({grades}).{hint}", grades=listing(grades), hint=hint)
                + " Correct it, or add it there.",
                # These list every grade that occurs, so none of them can fail in the same way.
                order_choices(column),
            )
    return np.array([levels[cell] for cell in column.cells], dtype=float)


def order_choices(column: RawColumn) -> list[Choice]:
    """The orders that a column's words may have. One taken from the labels would flatter the AUC."""
    texts = (one_line(as_text(cell)) for cell in column.distinct() if not is_missing(cell))
    grades = list({text_key(text): text for text in texts}.values())
    if not 2 <= len(grades) <= MOST_GRADES:
        return []
    # A band such as "<500" comes before "500-599".
    by_name = sorted(grades, key=lambda grade: (not grade.startswith(("<", "≤")), natural_key(grade)))
    orders = [by_name, grades]
    if all(map(_INTERVAL.match, grades)):
        orders = [sorted(grades, key=lambda grade: float(_INTERVAL.findall(grade)[0]))]
    for scale in _KNOWN_SCALES:
        if all(text_key(grade) in scale for grade in grades):
            orders.insert(0, sorted(grades, key=lambda grade: scale.index(text_key(grade))))
    return [choice for order in orders for choice in both_ways(order)]


def both_ways(grades: list[str]) -> list[Choice]:
    """The choices of this order of the grades, and of its reverse."""
    separator = ";" if any("," in grade for grade in grades) else ","
    return [
        Choice(f"From least to most positive: {', '.join(order)}", {"score_order": separator.join(order)})
        for order in (grades, grades[::-1])
    ]


def _split_order(order: str, columns: Sequence[RawColumn]) -> list[str]:
    """Split at the separator that gives most of the columns' words.

    A grade may itself hold a separator: "<5;5 to 9;10+" must be split at the semicolons alone.
    """
    present = {text_key(as_text(cell)) for column in columns for cell in set(column.cells)}
    splits = [order.split(separator) for separator in ("\n", ";", ",", "<") if separator in order]
    splits.append(order.split())
    return max(splits, key=lambda words: len(present.intersection(map(text_key, words))))


def _levels(column: RawColumn, grades: Sequence[str]) -> dict[RawCell, float]:
    """The level of each distinct cell, or NaN if it is no grade."""
    cells = column.distinct()
    levels = word_numbers((one_line(as_text(cell)) for cell in cells), grades)
    return dict(zip(cells, levels.tolist(), strict=True))


def _holds_grades(column: RawColumn, grades: Sequence[str]) -> bool:
    """Whether most of its distinct cells are grades, or at least words, which may be mistyped grades."""
    levels = {cell: level for cell, level in _levels(column, grades).items() if not is_missing(cell)}
    return sum(level > 0 or not looks_numeric(cell) for cell, level in levels.items()) > len(levels) / 2
