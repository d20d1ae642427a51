"""The cells of a sheet as XML: each formula with its result stored beside it, and every digit kept.

A row with a shared text, a number and a formula looks like this:

    <row r="7">
        <c r="A7" s="3" t="s"><v>12</v></c>
        <c r="B7" s="4"><v>0.25</v></c>
        <c r="C7" s="4"><f>2*B7</f><v>0.5</v></c>
    </row>

`r` is the address, `s` the id of the style, and `t` the type of a value that is no number. What follows the
style is called the cell's ending here.

A table can have millions of cells, so its XML is made a column at a time, with no step in Python for each
number. Time a large input before and after changing that code.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, groupby, islice, repeat
from typing import Any, TypeAlias

import numpy as np
import orjson
from openpyxl.utils import get_column_letter

from roc_workbook.common.arrays import Array, Value
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.layout.placement import PlacedCell, PlacedSheet, PlacedTable, Placement, RowFormula
from roc_workbook.xlsx.strings import SharedStrings, cell_string, escape
from roc_workbook.xlsx.styles import Styles

# A shared formula is written once and filled down its column, which keeps a large file small and quick.
# Some tools cannot read one, so only tables longer than this share, and only after their first rows.
_LONGEST_UNSHARED_TABLE = 1_100
_ROWS_BEFORE_SHARING = 100
# A table is written this many rows at a time, so that its XML is never all in memory.
_BATCH_ROWS = 500
# Below this, a float holds every whole number exactly.
_EXACT_WHOLE_NUMBERS = 2**53
# The name in 'ROC pd2'!A1. An apostrophe within a name is doubled.
_QUOTED_SHEET_NAME = re.compile(r"'((?:[^']|'')*)'!")
_LIKE_A_CELL_ADDRESS = re.compile(r"[A-Za-z]\$?\d")

# A stretch of the XML of a batch of rows: one text that is the same in all of them, or a text for each.
_Piece: TypeAlias = str | list[str]


@dataclass(frozen=True)
class RowWriter:
    """Writes the rows of every sheet of one file."""

    placement: Placement
    styles: Styles
    strings: SharedStrings
    # Whether each formula has its result beside it. Nothing else in the file depends on this.
    with_results: bool
    # Whether constants stand in for some of the formulas. The empty text must then stay a text.
    has_stand_ins: bool = False

    def rows(self, placed: PlacedSheet, heights: Mapping[int, float]) -> Iterator[str]:
        """The XML of a sheet's rows from the top down, one row or one batch of rows at a time."""
        cells_by_row = {row: list(cells) for row, cells in groupby(placed.cells, lambda cell: cell.row)}

        def single_rows(start: int, stop: int) -> Iterator[str]:
            for row in range(start, stop):
                yield self._single_row(row, cells_by_row.get(row, ()), heights.get(row))

        shared_formula_ids = count()
        next_row = 1
        for table in placed.tables:
            yield from single_rows(next_row, table.first)
            yield from self._table_rows(table, shared_formula_ids)
            next_row = table.last + 1
        yield from single_rows(next_row, placed.last_row + 1)

    # Rows outside tables

    def _single_row(self, row: int, cells: Sequence[PlacedCell], height: float | None) -> str:
        own_height = "" if height is None else f' ht="{height}" customHeight="1"'
        content = "".join(self._single_cell(cell) for cell in cells)
        return f'<row r="{row}"{own_height}>{content}</row>'

    def _single_cell(self, placed: PlacedCell) -> str:
        cell = placed.cell
        style = self.styles.id_of(cell.style, cell.number_format)
        formula = ""
        if isinstance(cell.content, Formula):
            formula = f"<f>{escape(self.placement.formula(cell.content.text, placed))}</f>"
        xml = f'<c r="{placed.address}" s="{style}"{self._ending(cell.value, formula)}'
        # A merged cell takes its borders and fill from the cells that it covers, so those need the style too.
        for column in range(placed.column + 1, placed.column + cell.span):
            xml += f'<c r="{get_column_letter(column)}{placed.row}" s="{style}"/>'
        return xml

    def _ending(self, value: Value, formula: str) -> str:
        """The XML of a cell after its style. `formula` is an <f> element, or empty for a constant.

        A text is always given the type of a text, so that it cannot become a formula or an error.
        """
        if formula and not self.with_results:
            return f">{formula}</c>"
        if value is None:
            return "/>"
        if isinstance(value, str):
            if formula:
                return f' t="str">{formula}<v>{cell_string(value)}</v></c>'
            return (
                f' t="s"><v>{self.strings.number_of(value)}</v></c>' if value or self.has_stand_ins else "/>"
            )
        if isinstance(value, bool):
            return f' t="b">{formula}<v>{value:d}</v></c>'
        return f">{formula}<v>{value}</v></c>"

    # Tables

    def _table_rows(self, placed: PlacedTable, shared_formula_ids: Iterator[int]) -> Iterator[str]:
        """The XML of each batch of a table's rows."""
        columns = {get_column_letter(number): column for number, column in enumerate(placed.table.columns, 1)}
        formulas = {
            letter: self._formulas(column, letter, placed, shared_formula_ids)
            for letter, column in columns.items()
        }
        rows = range(placed.first, placed.last + 1)
        for start in range(0, len(rows), _BATCH_ROWS):
            batch = slice(start, start + _BATCH_ROWS)
            row_numbers = list(map(str, rows[batch]))
            pieces: list[_Piece] = ['<row r="', row_numbers, '">']
            for letter, column in columns.items():
                style = self.styles.id_of(column.style, column.number_format)
                batch_formulas = list(islice(formulas[letter], len(row_numbers)))
                pieces += [f'<c r="{letter}', row_numbers, f'" s="{style}"']
                pieces += self._endings(column, column.values[batch], batch_formulas)
            pieces.append("</row>")
            yield _joined(pieces)

    def _formulas(
        self, column: Column, letter: str, placed: PlacedTable, shared_formula_ids: Iterator[int]
    ) -> Iterator[str]:
        """The <f> element of each cell down a column, or empty texts for constants. It may never end."""
        if not isinstance(column.content, Formula):
            return repeat("")
        formula = self.placement.row_formula(column.content.text, placed)
        element = RowFormula(f"<f>{escape(formula.pattern)}</f>")
        if len(placed.table) <= _LONGEST_UNSHARED_TABLE or _names_a_sheet_like_a_cell(formula.pattern):
            return iter(element.down(range(placed.first, placed.last + 1)))

        first_shared = placed.first + _ROWS_BEFORE_SHARING
        shared_id = next(shared_formula_ids)
        cells = f"{letter}{first_shared}:{letter}{placed.last}"
        definition = f'<f t="shared" ref="{cells}" si="{shared_id}">{escape(formula.at(first_shared))}</f>'
        reference = f'<f t="shared" si="{shared_id}"/>'
        return chain(element.down(range(placed.first, first_shared)), [definition], repeat(reference))

    def _endings(self, column: Column, values: Array, formulas: list[str]) -> list[_Piece]:
        """What `_ending` gives for each cell in one batch of a column, by a quick way where there is one."""
        all_the_same = formulas.count(formulas[0]) == len(formulas)
        formula_piece = formulas[0] if all_the_same else formulas
        has_formulas = isinstance(column.content, Formula)
        if has_formulas and not self.with_results:
            return [">", formula_piece, "</c>"]
        # A formula cannot give an empty cell, only an empty text.
        plain_values = cell_values(values, empty="" if has_formulas else None)
        if set(map(type, plain_values)) <= {int, float}:
            return [">", formula_piece, "<v>", _digits(plain_values), "</v></c>"]
        return [list(map(self._ending, plain_values, formulas))]


def _names_a_sheet_like_a_cell(formula: str) -> bool:
    """In filling down a shared formula, the engine would turn the sheet 'ROC pd2' into 'ROC pd3'."""
    return any(_LIKE_A_CELL_ADDRESS.search(name) for name in _QUOTED_SHEET_NAME.findall(formula))


def cell_values(values: Array, empty: Value) -> list[Any]:
    """Plain Python values, with `empty` for NaN and None. Floats that are all whole become integers.

    >>> cell_values(np.array([2.0, np.nan]), empty="")
    [2, '']
    """
    if values.dtype == object:
        # Only NaN differs from itself.
        return [empty if value is None or value != value else value for value in values]
    if values.dtype.kind == "f":
        gaps = np.isnan(values)
        numbers = np.where(gaps, 0, values)
        if np.all((numbers == np.rint(numbers)) & (np.abs(numbers) < _EXACT_WHOLE_NUMBERS)):
            values = numbers.astype(np.int64)
        if gaps.any():
            values = values.astype(object)
            values[gaps] = empty
    return list(values.tolist())


def _digits(numbers: list[float]) -> list[str]:
    """The shortest digits that give each number back. Python's own repr takes ten times as long."""
    within_brackets = orjson.dumps(numbers)[1:-1]
    return within_brackets.decode().split(",")


def _joined(pieces: list[_Piece]) -> str:
    """The text of row after row, each made of all the pieces. At least one piece must be a list.

    >>> _joined(["<", ["a", "b"], "/", ">"])
    '<a/><b/>'
    """
    streams: list[Iterable[str]] = []
    # Neighbouring texts that are the same in every row are joined once, ahead of the rows.
    constant = ""
    for piece in pieces:
        if isinstance(piece, str):
            constant += piece
        else:
            streams += [repeat(constant), piece]
            constant = ""
    streams.append(repeat(constant))
    rows = zip(*streams, strict=False)
    return "".join(chain.from_iterable(rows))
