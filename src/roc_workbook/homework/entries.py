"""Finds a student's entries in a returned workbook, by the headings that its key has.

Nothing is looked up by address, since a student may have inserted rows, moved the table or renamed the sheet.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from roc_workbook import limits
from roc_workbook.arrays import is_number
from roc_workbook.homework.keys import (
    GivenRow,
    Headings,
    Key,
    NamedHeadings,
    comparable,
    comparable_row,
    counted_rows,
)
from roc_workbook.homework.problem import COLUMNS, GIVEN, Problem
from roc_workbook.reading.formats.workbooks import open_workbook, plain_cell, readable
from roc_workbook.xlsx.engine import Calculation, EngineError, calculated


@dataclass(frozen=True)
class _Block:
    """The cells under a row of headings. Rows and columns count from 0."""

    sheet: str
    # All the rows of the sheet. If the block is `transposed`, these are the sheet's columns.
    rows: Sequence[Sequence[Any]]
    transposed: bool
    heading_row: int
    # The column of each name whose heading was found.
    columns: Mapping[str, int]

    @property
    def body(self) -> range:
        return range(self.heading_row + 1, len(self.rows))

    def stored(self, name: str, row: int) -> Any:
        return self.rows[row][self.columns[name]] if name in self.columns and row < len(self.rows) else ""


class ReturnedWorkbook:
    """The cells of a file that a student handed in. Raises InputError if it is no workbook."""

    def __init__(self, name: str, data: bytes) -> None:
        self._data = data
        self._sheets: dict[str, Sequence[Sequence[Any]]] = {}
        book = open_workbook(name, data, limits.RETURNED_UNPACKED_BYTES)
        with readable(name):
            for title in book.sheet_names:
                sheet = book.get_sheet_by_name(title, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                if (last_row + 1) * (last_column + 1) <= limits.RETURNED_CELLS:
                    self._sheets[title] = sheet.to_python(skip_empty_area=False, preserve_errors=True)

    def find(
        self, headings: NamedHeadings, sheets: Iterable[str] = (), transposed: bool = False
    ) -> _Block | None:
        """The block under the first row that has the most of the headings, if it has over half of them.

        By default, every sheet is searched.
        """
        best = None
        to_beat = len(headings) // 2
        for sheet in sheets or self._sheets:
            rows = self._sheets[sheet]
            if transposed:
                rows = list(zip_longest(*rows, fillvalue=""))
            for index, row in enumerate(rows):
                columns = _columns_of(headings, row)
                if len(columns) > to_beat:
                    best = _Block(sheet, rows, transposed, index, columns)
                    to_beat = len(columns)
                    if len(columns) == len(headings):
                        return best
        return best

    def value(self, block: _Block | None, name: str, row: int | None) -> Any:
        """What the student's program stored in a cell. Only a cell without a stored value is calculated."""
        if not block or name not in block.columns or row is None:
            return ""
        stored = block.stored(name, row)
        if stored != "" or not self._calculation:
            return plain_cell(stored)
        column = block.columns[name]
        if block.transposed:
            row, column = column, row
        value = self._calculation.value(block.sheet, row + 1, column + 1)
        return "" if value is None else plain_cell(value)

    @cached_property
    def _calculation(self) -> Calculation | None:
        try:
            return calculated(self._data)
        except EngineError:
            # The engine reads only .xlsx. Programs that write other formats store every value.
            return None

    def has_altered_cases(self, key: Key) -> bool:
        """Whether the Data sheet differs from the key's. The worksheet needs none, so it may be gone."""
        if key.data_sheet not in self._sheets:
            return False
        block = self.find(key.data_headings, [key.data_sheet])
        if not block:
            return key.data_rows != Counter()
        columns = [[block.stored(name, row) for row in block.body] for name, _ in key.data_headings]
        return counted_rows(columns) != key.data_rows


def _columns_of(headings: NamedHeadings, row: Sequence[object]) -> dict[str, int]:
    """The column of each name whose heading is in the row."""
    texts = [comparable(cell) if cell and isinstance(cell, str) else None for cell in row]
    columns = {}
    for name, heading in headings:
        if heading in texts:
            columns[name] = texts.index(heading)
            # A template may give two columns the same heading, and each must find a cell of its own.
            texts[columns[name]] = None
    return columns


class ReturnedWorksheet:
    """The worksheet in a returned workbook, as far as it can be found by these headings."""

    def __init__(self, workbook: ReturnedWorkbook, headings: Headings) -> None:
        self.workbook = workbook
        self._headings = headings
        self._table = workbook.find(headings.table)

    @cached_property
    def _singles(self) -> _Block | None:
        return self.workbook.find(self._headings.singles, transposed=self._headings.singles_beside)

    @property
    def has_all_headings(self) -> bool:
        if not self._table or not self._singles:
            return False
        found = len(self._table.columns) + len(self._singles.columns)
        return found == len(self._headings.table) + len(self._headings.singles)

    @cached_property
    def given_rows(self) -> dict[int, GivenRow]:
        """By their place on the sheet, the rows of the table that have a score and a count of cases."""
        if not self._table:
            return {}
        given = {}
        for row in self._table.body:
            score, positives, negatives = [self._table.stored(name, row) for name in GIVEN]
            if score != "" and (is_number(positives) or is_number(negatives)):
                given[row] = comparable_row([score, positives, negatives])
        return given

    def has_threshold_of(self, problem: Problem) -> bool:
        singles = self._singles
        shown = singles.stored("threshold", singles.body.start) if singles else ""
        return comparable(shown) == comparable(problem.threshold)

    def entries(self, problem: Problem) -> dict[str, list[Any]]:
        """Each item's entries, with those of a column in the order of the problem's scores."""
        rows = self._rows_of_scores(problem)
        singles_row = self._singles.body.start if self._singles else None
        entries = {}
        for item in self._headings.items:
            if item in COLUMNS:
                entries[item] = [self.workbook.value(self._table, item, row) for row in rows]
            else:
                entries[item] = [self.workbook.value(self._singles, item, singles_row)]
        return entries

    def _rows_of_scores(self, problem: Problem) -> list[int | None]:
        """The row that has each score. For one that was typed over, it is the row in that score's place."""
        score_in_row = {row: score for row, (score, *_) in self.given_rows.items()}
        row_with_score = {score: row for row, score in score_in_row.items()}
        # Places tell nothing once rows have been added or deleted.
        places = list(score_in_row) if len(score_in_row) == len(problem.scores) else None
        rows: list[int | None] = []
        for index, score in enumerate(comparable_row(problem.scores)):
            place = places[index] if places else None
            # The place goes first, since scores that differ only in their last digits compare as equal.
            is_in_place = place is not None and score_in_row[place] == score
            rows.append(place if is_in_place else row_with_score.get(score, place))
        return rows
