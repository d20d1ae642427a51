"""The cells of a sheet as XML: each formula with its value stored beside it, and every digit kept."""

from collections.abc import Iterator, Mapping
from itertools import chain, count, groupby, repeat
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
_SPELLED_ROWS, _FIRST_ROWS = 2_100, 100
_BLOCK_ROWS = 5_000


def sheet_rows(
    placed: PlacedSheet,
    placement: Placement,
    styles: Styles,
    strings: SharedStrings,
    heights: Mapping[int, float],
) -> Iterator[str]:
    shared_ids = count()
    tables = iter(placed.tables)
    table = next(tables, None)
    by_row = {row: list(cells) for row, cells in groupby(placed.cells, lambda cell: cell.row)}
    row = 1
    while row <= placed.last_row:
        if table and row == table.first:
            yield from _table_rows(table, placement, styles, strings, shared_ids)
            row, table = table.last + 1, next(tables, None)
            continue
        height = f' ht="{heights[row]}" customHeight="1"' if row in heights else ""
        cells = "".join(_single_cell(cell, placement, styles, strings) for cell in by_row.get(row, ()))
        yield f'<row r="{row}"{height}>{cells}</row>'
        row += 1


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


def _single_cell(placed: PlacedCell, placement: Placement, styles: Styles, strings: SharedStrings) -> str:
    cell = placed.cell
    style = styles.id_of(cell.style, cell.number_format)
    formula = ""
    if isinstance(cell.content, Formula):
        formula = f"<f>{escape(placement.formula(cell.content.text, placed))}</f>"
    # A merged cell's borders and fill come from every cell under it.
    covered = range(placed.column + 1, placed.column + cell.span)
    return f'<c r="{placed.address}" s="{style}"{_content(cell.value, formula, strings)}' + "".join(
        f'<c r="{get_column_letter(column)}{placed.row}" s="{style}"/>' for column in covered
    )


def _table_rows(
    table: PlacedTable,
    placement: Placement,
    styles: Styles,
    strings: SharedStrings,
    shared_ids: Iterator[int],
) -> Iterator[str]:
    columns = table.table.columns
    letters = [get_column_letter(number) for number in range(1, len(columns) + 1)]
    formulas = [
        _formulas(column, table, letter, placement, shared_ids)
        for column, letter in zip(columns, letters, strict=True)
    ]
    for start in range(0, len(table.table), _BLOCK_ROWS):
        rows = list(
            map(str, range(table.first + start, min(table.first + start + _BLOCK_ROWS, table.last + 1)))
        )
        pieces = [[f'<row r="{row}">' for row in rows]]
        for column, letter, own in zip(columns, letters, formulas, strict=True):
            style = f'" s="{styles.id_of(column.style, column.number_format)}"'
            block = column.values[start : start + _BLOCK_ROWS]
            # Numbers first, the quick way. Spare rows and words come after them.
            quick = int(np.isfinite(block).cumprod().sum()) if block.dtype.kind in "if" else 0
            numbers = zip(_digits(block[:quick]), rows, own, strict=False)
            cells = [f'<c r="{letter}{row}{style}>{f}<v>{digits}</v></c>' for digits, row, f in numbers]
            values = cell_values(block[quick:], "" if isinstance(column.content, Formula) else None)
            others = zip(values, rows[quick:], own, strict=False)
            cells += [f'<c r="{letter}{row}{style}{_content(value, f, strings)}' for value, row, f in others]
            pieces.append(cells)
        yield "</row>".join(map("".join, zip(*pieces, strict=True))) + "</row>"


def _digits(numbers: Array) -> list[str]:
    """The shortest digits that give each number back. Python's own repr takes ten times as long."""
    return orjson.dumps(cell_values(numbers, None))[1:-1].decode().split(",") if len(numbers) else []


def _formulas(
    column: Column, table: PlacedTable, letter: str, placement: Placement, shared_ids: Iterator[int]
) -> Iterator[str]:
    """For each row in turn."""
    if not isinstance(column.content, Formula):
        return repeat("")
    formula = placement.row_formula(column.content.text, table)
    rest = table.last + 1 if len(table.table) <= _SPELLED_ROWS else table.first + _FIRST_ROWS
    spelled = RowFormula(f"<f>{escape(formula.pattern)}</f>").down(range(table.first, rest))
    if rest > table.last:
        return iter(spelled)
    number = next(shared_ids)
    cells = f"{letter}{rest}:{letter}{table.last}"
    first = f'<f t="shared" ref="{cells}" si="{number}">{escape(formula.at(rest))}</f>'
    return chain(spelled, [first], repeat(f'<f t="shared" si="{number}"/>'))


def _content(value: Value, formula: str, strings: SharedStrings) -> str:
    """A cell from its type on. Text is always typed as text, so it cannot become a formula or an error."""
    if value is None:
        return "/>"
    if isinstance(value, str):
        if formula:
            return f' t="str">{formula}<v>{cell_string(value)}</v></c>'
        return f' t="s"><v>{strings.number_of(value)}</v></c>' if value else "/>"
    if isinstance(value, bool):
        return f' t="b">{formula}<v>{value:d}</v></c>'
    return f">{formula}<v>{value}</v></c>"
