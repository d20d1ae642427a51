"""Scores that are words, such as AAA to C."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Floats
from roc_workbook.cases.words import word_numbers
from roc_workbook.errors import InputError, listing, nearest_hint
from roc_workbook.reading.numbers import looks_numeric
from roc_workbook.reading.raw import Raw, RawColumn, as_text, is_missing
from roc_workbook.text import printable, text_key


def grade_order(order: str | Sequence[str] | None, columns: Sequence[RawColumn] = ()) -> tuple[str, ...]:
    """The grades, least positive first. A list is split where that gives the grades of the columns."""
    if order is None:
        return ()
    if isinstance(order, str):
        present = {text_key(as_text(cell)) for column in columns for cell in set(column.cells)}
        splits = [order.split(mark) for mark in ("\n", ";", ",", "<") if mark in order] + [order.split()]
        order = max(splits, key=lambda words: len(present.intersection(map(text_key, words))))
    grades = tuple(printable(" ".join(str(word).split())) for word in order if str(word).strip())
    if len({text_key(grade) for grade in grades}) != len(grades) or len(grades) < 2:
        raise InputError(
            "--score-order must list two or more grades, each once, from least to most positive, "
            'such as "low,medium,high".'
        )
    return grades


def grades_by_column(
    order: str | Sequence[str] | None, columns: Sequence[RawColumn]
) -> list[tuple[str, ...]]:
    """The grades of each column, or none for one of several that holds numbers."""
    grades = grade_order(order, columns)
    graded = [bool(grades) and _holds_grades(column, grades) for column in columns]
    return [grades if is_graded or not any(graded) else () for is_graded in graded]


def _levels(column: RawColumn, grades: Sequence[str]) -> dict[Raw, float]:
    cells = list(dict.fromkeys(column.cells))
    texts = (printable(" ".join(as_text(cell).split())) for cell in cells)
    return dict(zip(cells, word_numbers(texts, grades).tolist(), strict=True))


def _holds_grades(column: RawColumn, grades: Sequence[str]) -> bool:
    present = {cell: level for cell, level in _levels(column, grades).items() if not is_missing(cell)}
    return 2 * sum(level > 0 or not looks_numeric(cell) for cell, level in present.items()) > len(present)


def read_grades(column: RawColumn, grades: Sequence[str]) -> Floats:
    """Each cell's place in the order, from 1, with NaN where the grade is missing."""
    found = _levels(column, grades)
    for cell in (cell for cell, level in found.items() if np.isnan(level) and not is_missing(cell)):
        hint = nearest_hint(as_text(cell), grades)
        raise column.error(
            cell, f"is not in --score-order ({listing(grades)}).{hint} Correct it, or add it there."
        )
    return np.array([found[cell] for cell in column.cells], dtype=float)
