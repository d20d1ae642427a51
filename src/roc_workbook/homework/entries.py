"""What a returned workbook holds, found by the labels that its key has."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from roc_workbook import limits
from roc_workbook.arrays import is_number
from roc_workbook.homework.keys import Form, Key, counted_cases, datum
from roc_workbook.homework.problem import COLUMNS, GIVEN
from roc_workbook.reading.formats.workbooks import open_workbook, plain_cell, readable
from roc_workbook.xlsx.engine import Calculation, EngineError, calculated


@dataclass(frozen=True)
class _Block:
    """The cells under a row of labels."""

    sheet: str
    rows: Sequence[Sequence[Any]]
    # Counted from 0.
    label_row: int
    columns: Mapping[str, int]
    # Whether rows and columns have changed places.
    turned: bool

    def cell(self, name: str, row: int) -> Any:
        return self.rows[row][self.columns[name]] if name in self.columns and row < len(self.rows) else ""

    @property
    def below(self) -> range:
        return range(self.label_row + 1, len(self.rows))


class Returned:
    def __init__(self, name: str, data: bytes) -> None:
        self._data, self._tables = data, dict[Form, "_Block | None"]()
        book = open_workbook(name, data, limits.RETURNED_UNPACKED_BYTES)
        with readable(name):
            sheets = (
                (sheet, book.get_sheet_by_name(sheet, load_merged_cells=False)) for sheet in book.sheet_names
            )
            self._sheets: dict[str, Any] = {
                title: sheet.to_python(skip_empty_area=False, preserve_errors=True)
                for title, sheet in sheets
                if sheet.end is None or (sheet.end[0] + 1) * (sheet.end[1] + 1) <= limits.RETURNED_CELLS
            }

    def _find(
        self, labels: Iterable[tuple[str, str]], sheets: Iterable[str], turned: bool = False
    ) -> _Block | None:
        """The first row with the most of the labels, if it has over half of them."""
        wanted, best = dict(labels), None
        for sheet in sheets:
            rows = [*zip_longest(*self._sheets[sheet], fillvalue="")] if turned else self._sheets[sheet]
            for number, row in enumerate(rows):
                texts = [datum(cell) if cell and isinstance(cell, str) else None for cell in row]
                columns = {}
                for name, label in wanted.items():
                    if label in texts:
                        columns[name] = texts.index(label)
                        texts[columns[name]] = None
                if len(columns) > (len(best.columns) if best else len(wanted) // 2):
                    best = _Block(sheet, rows, number, columns, turned)
                    if len(columns) == len(wanted):
                        return best
        return best

    def _table(self, form: Form) -> _Block | None:
        if form not in self._tables:
            self._tables[form] = self._find(form.columns, self._sheets)
        return self._tables[form]

    def given_rows(self, form: Form) -> dict[int, tuple[str, ...]]:
        """Each row of the table that has a score and a count of cases."""
        if not (table := self._table(form)):
            return {}
        rows = {row: [table.cell(name, row) for name in GIVEN] for row in table.below}
        return {
            row: tuple(map(datum, cells))
            for row, cells in rows.items()
            if cells[0] != "" and any(map(is_number, cells[1:]))
        }

    def _singles(self, form: Form) -> _Block | None:
        return self._find(form.singles, self._sheets, form.singles_beside)

    def threshold(self, form: Form) -> str:
        singles = self._singles(form)
        return datum(singles.cell("threshold", singles.label_row + 1)) if singles else ""

    def cases(self, form: Form) -> Counter[tuple[str, ...]] | None:
        """None if the sheet is gone, which does no harm."""
        if form.data_sheet not in self._sheets:
            return None
        data = self._find(form.data_headers, [form.data_sheet])
        names = [name for name, _ in form.data_headers]
        return counted_cases([[data.cell(name, row) for row in data.below] for name in names] if data else [])

    def lacks_labels(self, form: Form) -> bool:
        blocks = (self._table(form), form.columns), (self._singles(form), form.singles)
        return any(not block or len(block.columns) < len(labels) for block, labels in blocks)

    def entries(self, key: Key) -> dict[str, list[Any]]:
        """By step. A row goes with the key's row of the same score, or else of the same place."""
        form, given = key.form, self.given_rows(key.form)
        table, singles = self._table(form), self._singles(form)
        by_score = {cells[0]: row for row, cells in given.items()}
        scores = [*map(datum, key.problem.scores)]
        places = [*given] if len(given) == len(scores) else [-1] * len(scores)
        rows = [
            place if place in given and given[place][0] == score else by_score.get(score, place)
            for place, score in zip(places, scores, strict=True)
        ]
        return {
            step: [self._value(table, step, row) for row in rows]
            if step in COLUMNS
            else [self._value(singles, step, singles.label_row + 1 if singles else -1)]
            for step in form.steps
        }

    def _value(self, block: _Block | None, step: str, row: int) -> Any:
        """As the student's program stored it. Only a cell without a stored value is calculated."""
        if not block or step not in block.columns or row < 0:
            return ""
        if (stored := block.cell(step, row)) != "" or not self._calculation:
            return plain_cell(stored)
        place = row + 1, block.columns[step] + 1
        calculated = self._calculation.value(block.sheet, *(place[::-1] if block.turned else place))
        return "" if calculated is None else plain_cell(calculated)

    @cached_property
    def _calculation(self) -> Calculation | None:
        # The engine reads .xlsx alone. Programs that write other formats store every value.
        with suppress(EngineError):
            return calculated(self._data)
        return None
