"""The cells of a sheet as XML: each formula with its value stored beside it, and every digit kept."""

from collections.abc import Iterator, Mapping
from itertools import count, groupby
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from roc_workbook.arrays import Array, Value
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.layout.placement import PlacedCell, PlacedSheet, PlacedTable, Placement
from roc_workbook.xlsx.strings import SharedStrings, cell_string, escape
from roc_workbook.xlsx.styles import Styles

# The first block of a table spells out its formulas, for tools that cannot read shared ones.
# Each later block shares one formula a column, which keeps a large file small.
BLOCK_ROWS = 2_000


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
            for start in range(0, len(table.table), BLOCK_ROWS):
                yield _table_block(table, start, placement, styles, strings, shared_ids)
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


def _table_block(
    table: PlacedTable,
    start: int,
    placement: Placement,
    styles: Styles,
    strings: SharedStrings,
    shared_ids: Iterator[int],
) -> str:
    rows = range(table.first + start, min(table.first + start + BLOCK_ROWS, table.last + 1))
    numbers = list(map(str, rows))
    pieces = [[f'<row r="{row}">' for row in numbers]]
    for number, column in enumerate(table.table.columns, 1):
        letter = get_column_letter(number)
        style = f'" s="{styles.id_of(column.style, column.number_format)}"'
        formulas = _formulas(column, table, rows, letter, placement, shared_ids)
        block = column.values[start : start + BLOCK_ROWS]
        cells = zip(numbers, formulas, cell_values(block, "" if formulas[0] else None), strict=True)
        if block.dtype.kind in "if" and np.isfinite(block).all():
            pieces.append([f'<c r="{letter}{row}{style}>{f}<v>{value!r}</v></c>' for row, f, value in cells])
        else:
            pieces.append(
                [f'<c r="{letter}{row}{style}{_content(value, f, strings)}' for row, f, value in cells]
            )
    return "</row>".join(map("".join, zip(*pieces, strict=True))) + "</row>"


def _formulas(
    column: Column,
    table: PlacedTable,
    rows: range,
    letter: str,
    placement: Placement,
    shared_ids: Iterator[int],
) -> list[str]:
    if not isinstance(column.content, Formula):
        return [""] * len(rows)
    formula = placement.row_formula(column.content.text, table)
    if rows.start == table.first:
        return [f"<f>{escape(text)}</f>" for text in formula.down(rows)]
    shared = f'<f t="shared" si="{next(shared_ids)}"'
    first = f'{shared} ref="{letter}{rows[0]}:{letter}{rows[-1]}">{escape(formula.at(rows[0]))}</f>'
    return [first] + [shared + "/>"] * (len(rows) - 1)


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
