"""Rows that sum up a table, and must not be read as cases."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roc_workbook.errors import InputError
from roc_workbook.reading.labels import label_key
from roc_workbook.reading.numbers import looks_numeric, read_numbers
from roc_workbook.reading.raw import Raw, RawColumn, is_missing

_SUMMARY = re.compile(
    r"\s*(?:(?P<sure>(?:grand\s*|sub[- ]?)?totals?|summe|gesamt\w*|totaal|totale|totaux)"
    r"|sum|all|overall|mean|average|avg|median|count|mittelwert)\s*(?::|\(.*\))?\s*",
    re.IGNORECASE,
)
_SUM_TOLERANCE = 1e-6


class Mark(NamedTuple):
    """A row whose first filled cell is a word such as Total."""

    row: int
    column: int
    word: str
    sure: bool


def summary_word(cells: Sequence[Raw]) -> tuple[int, str, bool] | None:
    for column, cell in enumerate(cells):
        if not isinstance(cell, str):
            return None
        if match := _SUMMARY.fullmatch(cell):
            return column, label_key(cell), bool(match["sure"])
        if cell.strip():
            return None
    return None


def marked_totals(
    marks: list[Mark], rows: int, label: tuple[int, RawColumn] | None, named: set[str]
) -> list[int]:
    """`named` are the words that the user gave as a class or a grade."""
    times = Counter((mark.column, mark.word) for mark in marks)
    marked = {mark.row for mark in marks}
    footer = rows
    while footer - 1 in marked:
        footer -= 1
    may_be_class = label is not None and any(times[label[0], mark.word] > 1 for mark in marks)
    if label and may_be_class:
        others = {
            cell for row, cell in enumerate(label[1].cells) if row not in marked and not is_missing(cell)
        }
        may_be_class = len(set(map(label_key, others))) != 2

    def is_total(mark: Mark) -> bool:
        once = times[mark.column, mark.word] == 1
        if mark.sure:
            return once or not (label and mark.column == label[0] and may_be_class)
        return once and mark.row >= footer  # ALL is a leukaemia too, and Sum a surname.

    return [mark.row for mark in marks if mark.word not in named and is_total(mark)]


def ends_in_sums(label: RawColumn | None, numeric: Sequence[RawColumn], decimal: str | None) -> bool:
    """Whether the last row has no name, and holds nothing but the sums of the rows above it."""
    columns = [*numeric, label] if label else list(numeric)
    if len(columns[0].cells) < 3 or (
        label and not is_missing(label.cells[-1]) and label.cells.count(label.cells[-1]) > 1
    ):
        return False
    filled = [column for column in columns if not is_missing(column.cells[-1])]
    # With two rows above, a third case is too easily their sum by chance.
    enough = len(filled) < len(columns) or len(columns[0].cells) > 4
    return (
        enough and bool(filled) and all(_ends_in_sum(column, decimal, column is label) for column in filled)
    )


def _ends_in_sum(column: RawColumn, decimal: str | None, is_label: bool) -> bool:
    if not looks_numeric(column.cells[-1]):
        return False
    try:
        numbers = read_numbers(column, decimal, whole=True)
    except InputError:
        return False
    above, last = numbers[:-1], numbers[-1]
    if is_label and len(np.unique(above[~np.isnan(above)])) < 2:
        return False
    return bool(last and np.isclose(np.nansum(above), last, rtol=_SUM_TOLERANCE, atol=0))
