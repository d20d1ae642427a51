"""Gives every block its rows and every name its address.

| In a formula | Becomes |
| --- | --- |
| `[roc_auc]` | the defined name of that cell; `[roc_auc:cell]` is its address |
| `[fpr]` | in a table, that column's cell in the same row |
| `[roc.fpr]` | that column's range in the table `roc`, or its defined name |
| `[fpr:above]`, `[roc.fpr:same]` | by the table's own row: `same`, `above`, `below`, or `so_far` above |
| `[roc.fpr:last]` | a fixed part of the column: see `PlacedTable.rows_of` |

A name means the sheet's own model first. `[^roc_auc]` skips that, and so means the first model.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from openpyxl.utils import get_column_letter

from roc_workbook.arrays import Value
from roc_workbook.layout import Block, Book, Cell, Column, Formula, Row, Sheet, Table

LAST_ROW = 1_048_576
_TOKEN = re.compile(r'"[^"]*"|\[(\^?)(?:(\w+)\.)?(\w+|\.)(?::(\w+))?\]')
# Encloses the offset from a table formula's own row; no template text can hold this character.
_ROW = "\x01"
_FAR_ROW = re.compile(r"(?<=[A-Z])(?:699|700)\d{3}\b")


@dataclass(frozen=True)
class PlacedCell:
    sheet: Sheet
    row: int
    column: int
    cell: Cell

    @property
    def address(self) -> str:
        return f"{get_column_letter(self.column)}{self.row}"

    @property
    def absolute(self) -> str:
        return f"${get_column_letter(self.column)}${self.row}"


@dataclass(frozen=True)
class PlacedTable:
    sheet: Sheet
    first: int
    table: Table

    @property
    def last(self) -> int:
        return self.first + len(self.table) - 1

    def find(self, name: str) -> tuple[int, Column] | None:
        columns = enumerate(self.table.columns, 1)
        return next(((number, column) for number, column in columns if column.name == name), None)

    def rows_of(self, part: str) -> tuple[int, int]:
        first, last = self.first, self.last
        return {
            "all": (first, last),
            "with_start": (first - 1, last),
            "last": (last, last),
            "but_last": (first, max(first, last - 1)),
            "but_first": (min(first + 1, last), last),
            "under": (last + 1, LAST_ROW),
        }[part]

    def range_of(self, column: int, part: str = "all") -> str:
        letter, (first, last) = get_column_letter(column), self.rows_of(part)
        return f"${letter}${first}" + ("" if part == "last" else f":${letter}${last}")


@dataclass(frozen=True)
class RowFormula:
    """A table column's formula, ready to be filled in for any row."""

    pattern: str

    def at(self, row: int) -> str:
        return self.down(range(row, row + 1))[0]

    def down(self, rows: range) -> list[str]:
        pieces = self.pattern.replace("%", "%%").split(_ROW)
        numbers = [range(rows.start + int(offset), rows.stop + int(offset)) for offset in pieces[1::2]]
        text = "%d".join(pieces[::2])
        return [text % row for row in zip(*numbers, strict=True)] if numbers else [self.pattern] * len(rows)

    def rewritten(self, rewrite: Callable[[str], str]) -> "RowFormula":
        """Apply a change of spelling once for all rows, by way of a row that no table reaches."""
        far = rewrite(self.at(700_000))
        return RowFormula(_FAR_ROW.sub(lambda row: f"{_ROW}{int(row[0]) - 700_000}{_ROW}", far))


@dataclass
class PlacedSheet:
    sheet: Sheet
    # Each block with the row at which it starts.
    blocks: list[tuple[int, Block]] = field(default_factory=list)
    cells: list[PlacedCell] = field(default_factory=list)
    tables: list[PlacedTable] = field(default_factory=list)
    last_row: int = 0


def place(sheet: Sheet) -> PlacedSheet:
    placed, row = PlacedSheet(sheet), 1
    for block in sheet.blocks:
        placed.blocks.append((row, block))
        if isinstance(block, Row):
            column = 1
            for cell in block.cells:
                placed.cells.append(PlacedCell(sheet, row, column, cell))
                column += cell.span
            row += 1
        elif isinstance(block, Table):
            if block.has_start_row:
                for column, declared in enumerate(block.columns, 1):
                    cell = Cell(
                        declared.start, f"{declared.style} start", number_format=declared.number_format
                    )
                    placed.cells.append(PlacedCell(sheet, row, column, cell))
                row += 1
            placed.tables.append(PlacedTable(sheet, row, block))
            row += len(block)
    placed.last_row = row - 1
    return placed


def sheet_prefix(name: str) -> str:
    return "'" + name.replace("'", "''") + "'!"


class Placement:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.sheets = [place(sheet) for sheet in book.sheets]
        self.cells: dict[str, PlacedCell] = {}
        self.tables: dict[str, PlacedTable] = {}
        for placed in self.sheets:
            suffix = placed.sheet.suffix
            self.tables |= {table.table.name + suffix: table for table in placed.tables}
            for cell in (cell for cell in placed.cells if cell.cell.name):
                if self.cells.setdefault(cell.cell.name + suffix, cell) is not cell:
                    raise ValueError(f"{cell.cell.name} is declared twice")

    def defined_names(self) -> Iterator[tuple[str, str]]:
        for name, cell in self.cells.items():
            if not cell.cell.local:
                yield name, sheet_prefix(cell.sheet.name) + cell.absolute
        for table in self.tables.values():
            for number, column in enumerate(table.table.columns, 1):
                if column.defined_name:
                    sheet = table.sheet
                    yield (
                        column.defined_name + sheet.suffix,
                        sheet_prefix(sheet.name) + table.range_of(number),
                    )

    def count_formulas(self) -> int:
        cells = sum(isinstance(c.cell.content, Formula) for sheet in self.sheets for c in sheet.cells)
        return cells + sum(
            len(placed.table) * isinstance(column.content, Formula)
            for placed in self.tables.values()
            for column in placed.table.columns
        )

    def formula(self, text: str, cell: PlacedCell) -> str:
        return self._resolve(text, cell.sheet, None, cell.address)

    def row_formula(
        self, text: str, table: PlacedTable, itself: str = "", pinned: bool = False
    ) -> RowFormula:
        """`pinned` fixes the columns, for a condition that applies across a row."""
        return RowFormula(self._resolve(text, table.sheet, table, itself, "$" if pinned else ""))

    def series(self, reference: str, sheet: Sheet) -> tuple[str, list[Value]]:
        """The full address of a column that a chart plots, and the values there."""
        match = _TOKEN.fullmatch(reference)
        assert match, reference
        suffix, table_name, name = "" if match[1] else sheet.suffix, match[2], match[3]
        table = self.tables.get(table_name + suffix) or self.tables[table_name]
        found = table.find(name)
        assert found, reference
        number, column = found
        start = [Cell(column.start).value] if match[4] == "with_start" else []
        address = sheet_prefix(table.sheet.name) + table.range_of(number, match[4] or "all")
        return address, start + column.values.tolist()

    def _resolve(self, text: str, sheet: Sheet, own: PlacedTable | None, itself: str, pin: str = "") -> str:
        def prefix(other: Sheet) -> str:
            return "" if other is sheet else sheet_prefix(other.name)

        def address(match: re.Match[str]) -> str:
            first_model, table_name, name, part = match.groups()
            if name is None:
                return match[0]
            if name == ".":
                return itself
            suffix = "" if first_model else sheet.suffix
            table = (self.tables.get(table_name + suffix) or self.tables[table_name]) if table_name else own
            found = table.find(name) if table else None
            if table is None or found is None:
                key = name + suffix if name + suffix in self.cells else name
                cell = self.cells[key]
                return prefix(cell.sheet) + cell.absolute if cell.cell.local or part == "cell" else key
            number, column = found
            part = part or ("all" if table_name else "same")
            if part == "all" and column.defined_name:
                return column.defined_name + table.sheet.suffix
            return prefix(table.sheet) + _column_part(table, number, part, own, pin)

        return _TOKEN.sub(address, text)


def _column_part(table: PlacedTable, column: int, part: str, own: PlacedTable | None, pin: str) -> str:
    letter = pin + get_column_letter(column)
    steps = {"same": 0, "above": -1, "below": 1, "so_far": -1}
    if part not in steps:
        return table.range_of(column, part)
    assert own, "only a table's formulas have a row of their own"
    cell = f"{letter}{_ROW}{table.first - own.first + steps[part]}{_ROW}"
    return f"{letter}${table.first - 1}:{cell}" if part == "so_far" else cell
