"""The cells of a sheet as XML: each formula with its result stored beside it, and every digit kept."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count, groupby, islice, repeat
from typing import Any

import numpy as np
import orjson
from openpyxl.utils import get_column_letter

from roc_workbook.arrays import Array, Value
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.layout.placement import PlacedCell, PlacedSheet, PlacedTable, Placement, RowFormula
from roc_workbook.xlsx.strings import SharedStrings, cell_string, escape
from roc_workbook.xlsx.styles import Styles

# A table up to this long spells out its formulas, for tools that cannot read shared ones. A longer one
# does so in its first rows, and then shares one formula a column, which keeps a large file small and quick.
_SPELLED_ROWS, _FIRST_ROWS = 1_100, 100
_BLOCK_ROWS = 500
# A part of some rows of XML: one text for all of them, or a text for each.
_Piece = str | list[str]


@dataclass(frozen=True)
class RowWriter:
    """Writes the rows of every sheet of one file."""

    placement: Placement
    styles: Styles
    strings: SharedStrings
    # Whether each formula has its result beside it. Nothing else depends on this.
    with_results: bool

    def rows(self, placed: PlacedSheet, heights: Mapping[int, float]) -> Iterator[str]:
        shared_ids = count()
        tables = iter(placed.tables)
        table = next(tables, None)
        by_row = {row: list(cells) for row, cells in groupby(placed.cells, lambda cell: cell.row)}
        row = 1
        while row <= placed.last_row:
            if table and row == table.first:
                yield from self._table_rows(table, shared_ids)
                row = table.last + 1
                table = next(tables, None)
                continue
            height = f' ht="{heights[row]}" customHeight="1"' if row in heights else ""
            cells = "".join(map(self._single_cell, by_row.get(row, ())))
            yield f'<row r="{row}"{height}>{cells}</row>'
            row += 1

    def _single_cell(self, placed: PlacedCell) -> str:
        cell = placed.cell
        style = self.styles.id_of(cell.style, cell.number_format)
        formula = ""
        if isinstance(cell.content, Formula):
            formula = f"<f>{escape(self.placement.formula(cell.content.text, placed))}</f>"
        # A merged cell's borders and fill come from every cell under it.
        covered = range(placed.column + 1, placed.column + cell.span)
        return f'<c r="{placed.address}" s="{style}"{self._content(cell.value, formula)}' + "".join(
            f'<c r="{get_column_letter(column)}{placed.row}" s="{style}"/>' for column in covered
        )

    def _table_rows(self, table: PlacedTable, shared_ids: Iterator[int]) -> Iterator[str]:
        columns = table.table.columns
        letters = [get_column_letter(number) for number in range(1, len(columns) + 1)]
        formulas = [
            self._formulas(column, table, letter, shared_ids)
            for column, letter in zip(columns, letters, strict=True)
        ]
        for start in range(0, len(table.table), _BLOCK_ROWS):
            rows = [*map(str, range(table.first, table.last + 1)[start : start + _BLOCK_ROWS])]
            pieces: list[_Piece] = ['<row r="', rows, '">']
            for column, letter, own in zip(columns, letters, formulas, strict=True):
                style = self.styles.id_of(column.style, column.number_format)
                pieces += [f'<c r="{letter}', rows, f'" s="{style}"']
                pieces += self._contents(column, column.values[start : start + _BLOCK_ROWS], own)
            yield _joined([*pieces, "</row>"])

    def _formulas(
        self, column: Column, table: PlacedTable, letter: str, shared_ids: Iterator[int]
    ) -> Iterator[str]:
        """For each row in turn."""
        if not isinstance(column.content, Formula):
            return repeat("")
        formula = self.placement.row_formula(column.content.text, table)
        can_share = len(table.table) > _SPELLED_ROWS and not _names_a_sheet_like_a_cell(formula.pattern)
        rest = table.first + _FIRST_ROWS if can_share else table.last + 1
        spelled = RowFormula(f"<f>{escape(formula.pattern)}</f>").down(range(table.first, rest))
        if rest > table.last:
            return iter(spelled)
        number = next(shared_ids)
        cells = f"{letter}{rest}:{letter}{table.last}"
        first = f'<f t="shared" ref="{cells}" si="{number}">{escape(formula.at(rest))}</f>'
        return chain(spelled, [first], repeat(f'<f t="shared" si="{number}"/>'))

    def _contents(self, column: Column, values: Array, formulas: Iterator[str]) -> list[_Piece]:
        """What `_content` gives for each of some cells of a column, the quick way where there is one."""
        own = [*islice(formulas, len(values))]
        formula = own[0] if own.count(own[0]) == len(own) else own
        has_formulas = isinstance(column.content, Formula)
        if has_formulas and not self.with_results:
            return [">", formula, "</c>"]
        entries = cell_values(values, "" if has_formulas else None)
        if {*map(type, entries)} <= {int, float}:
            return [">", formula, "<v>", _digits(entries), "</v></c>"]
        return [[*map(self._content, entries, own)]]

    def _content(self, value: Value, formula: str) -> str:
        """A cell from its type on. Text is typed as text, so it cannot become a formula or an error."""
        if formula and not self.with_results:
            return f">{formula}</c>"
        if value is None:
            return "/>"
        if isinstance(value, str):
            if formula:
                return f' t="str">{formula}<v>{cell_string(value)}</v></c>'
            return f' t="s"><v>{self.strings.number_of(value)}</v></c>' if value else "/>"
        if isinstance(value, bool):
            return f' t="b">{formula}<v>{value:d}</v></c>'
        return f">{formula}<v>{value}</v></c>"


def _names_a_sheet_like_a_cell(formula: str) -> bool:
    """In filling down a shared formula, the engine would turn the sheet 'ROC pd2' into 'ROC pd3'."""
    return any(re.search(r"[A-Za-z]\$?\d", name) for name in re.findall(r"'((?:[^']|'')*)'!", formula))


def cell_values(values: Array, empty: Value) -> list[Any]:
    """Plain Python values, with `empty` for NaN."""
    if values.dtype.kind == "f":
        gaps = np.isnan(values)
        filled = np.where(gaps, 0, values)
        if np.all((filled == np.rint(filled)) & (np.abs(filled) < 2**53)):
            values = filled.astype(np.int64)
        if gaps.any():
            values = values.astype(object)
            values[gaps] = empty
    elif values.dtype == object:
        return [empty if value is None or value != value else value for value in values]
    return list(values.tolist())


def _digits(numbers: list[float]) -> list[str]:
    """The shortest digits that give each number back. Python's own repr takes ten times as long."""
    return orjson.dumps(numbers)[1:-1].decode().split(",")


def _joined(pieces: list[_Piece]) -> str:
    """Row after row, with no step in Python for each cell.

    >>> _joined(["<", ["a", "b"], "/", ">"])
    '<a/><b/>'
    """
    by_row: list[Iterable[str]] = []
    same = ""
    for piece in pieces:
        if isinstance(piece, str):
            same += piece
        else:
            by_row += [repeat(same), piece]
            same = ""
    return "".join(chain.from_iterable(zip(*by_row, repeat(same), strict=False)))
