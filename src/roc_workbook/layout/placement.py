"""Gives every block its rows and every name its address.

| In a formula | Becomes |
| --- | --- |
| `[roc_auc]` | that cell's name, or its address where that reads as well; `[roc_auc:cell]` is its address |
| `[first:cell]:[last:end]` | the range from one cell to another |
| `[fpr]` | in a table, that column's cell in the same row |
| `[roc.fpr]` | that column's range in the table `roc`, or its defined name |
| `[fpr:above]`, `[roc.fpr:same]` | by the table's own row: `same`, `above`, `below`, or `so_far` above |
| `[roc.fpr:before]` | a fixed part of the column: see `PlacedTable.rows_of`. `[roc.fpr:3]` is its third row |

A name means the block's own model first. `[^roc_auc]` skips that, and so means the first model.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from openpyxl.utils import get_column_letter

from roc_workbook.arrays import Array, Value, objects
from roc_workbook.layout.blocks import Block, Book, Cell, Column, Formula, Row, Sheet, Table

_TOKEN = re.compile(r'"[^"]*"|\[(\^?)(?:(\w+)\.)?(\w+|\.)(?::(\w+))?\]')
# Encloses the offset from a table formula's own row; no template text can hold this character.
_ROW = "\x01"
_NAME_ENDINGS = {"all": "", "with_start": "_from_start", "before": "_above", "after": "_below"}
# Google Sheets drops names that start so.
UNSAFE_STARTS = ("true", "false")
_FAR, _FAR_ROW = 1_047_000, re.compile(r"(?<=[A-Z])1047\d{3}\b")


@dataclass(frozen=True)
class PlacedCell:
    sheet: Sheet
    row: int
    column: int
    cell: Cell
    scope: str

    @property
    def address(self) -> str:
        return f"{get_column_letter(self.column)}{self.row}"

    @property
    def absolute(self) -> str:
        return f"${get_column_letter(self.column)}${self.row}"

    @property
    def full_address(self) -> str:
        return sheet_prefix(self.sheet.name) + self.absolute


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
        if part.isdigit():
            return first - 1 + int(part), first - 1 + int(part)
        return {
            "all": (first, last),
            "with_start": (first - 1, last),
            "before": (first - 1, last - 1),
            "after": (first + 1, last + 1),
            "last": (last, last),
        }[part]

    def range_of(self, column: int, part: str = "all") -> str:
        letter, (first, last) = get_column_letter(column), self.rows_of(part)
        return f"${letter}${first}" + ("" if part == "last" or part.isdigit() else f":${letter}${last}")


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
        """Apply a change of spelling once for all rows, by way of rows that no table reaches."""
        pieces = self.pattern.split(_ROW)
        offsets = pieces[1::2]
        pieces[1::2] = (str(_FAR + number) for number in range(len(offsets)))
        return RowFormula(
            _FAR_ROW.sub(lambda row: _ROW + offsets[int(row[0]) - _FAR] + _ROW, rewrite("".join(pieces)))
        )


@dataclass
class PlacedSheet:
    sheet: Sheet
    # Each block with the row at which it starts.
    blocks: list[tuple[int, Block]] = field(default_factory=list)
    cells: list[PlacedCell] = field(default_factory=list)
    tables: list[PlacedTable] = field(default_factory=list)
    last_row: int = 0

    def extend(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            self.blocks.append((self.last_row + 1, block))
            if isinstance(block, Row):
                self._add_row(block.cells, block.scope)
            elif isinstance(block, Table):
                if block.has_start_row:
                    starts = (
                        Cell(c.start, f"{c.style} {c.start_style}", number_format=c.number_format)
                        for c in block.columns
                    )
                    self._add_row(starts, block.scope)
                self.tables.append(PlacedTable(self.sheet, self.last_row + 1, block))
                self.last_row += len(block)

    def _add_row(self, cells: Iterable[Cell], scope: str) -> None:
        self.last_row, column = self.last_row + 1, 1
        for cell in cells:
            self.cells.append(PlacedCell(self.sheet, self.last_row, column, cell, scope))
            column += cell.span


@dataclass(frozen=True)
class Run:
    """Cells down one column that were declared together: a table's column, or a single cell."""

    sheet: Sheet
    column: int
    first: int
    formula: RowFormula | None
    values: Array
    style: str
    name: str
    repeats_input: bool = False

    @property
    def last(self) -> int:
        return self.first + len(self.values) - 1


def place(sheet: Sheet) -> PlacedSheet:
    placed = PlacedSheet(sheet)
    placed.extend(sheet.blocks)
    return placed


def sheet_prefix(name: str) -> str:
    plain = re.fullmatch("[A-Za-z]{4,}|ROC", name) and name.upper() not in ("TRUE", "FALSE")
    return f"{name}!" if plain else "'" + name.replace("'", "''") + "'!"


class Placement:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.sheets = [place(sheet) for sheet in book.sheets]
        self.cells: dict[str, PlacedCell] = {}
        self.tables: dict[str, PlacedTable] = {}
        # The address behind each defined name. Resolving a formula adds those that it needs.
        self.names: dict[str, str] = {}
        # A cell's formula is needed for the check and for each writing, and is resolved only once.
        self._resolved: dict[tuple[str, str, str], str] = {}
        for placed in self.sheets:
            self._enter(placed.cells, placed.tables)
        self.names |= {alias: self.cells[name].full_address for alias, name in book.aliases.items()}
        self.runs = [run for placed in self.sheets for run in self._runs(placed)]

    def append(self, blocks: Iterable[Block]) -> None:
        """Adds constants to the end of the last sheet, where they move nothing."""
        last = self.sheets[-1]
        cells, tables = len(last.cells), len(last.tables)
        last.extend(blocks)
        self._enter(last.cells[cells:], last.tables[tables:])

    def _enter(self, cells: Iterable[PlacedCell], tables: Iterable[PlacedTable]) -> None:
        for placed in (placed for placed in cells if placed.cell.name):
            name = placed.cell.name + placed.scope
            if self.cells.setdefault(name, placed) is not placed:
                raise ValueError(f"{name} is declared twice")
            if placed.cell.documented:
                self.names[name] = placed.full_address
        for table in tables:
            self.tables[table.table.name + table.table.scope] = table
            prefix = sheet_prefix(table.sheet.name)
            for number, column in enumerate(table.table.columns, 1):
                if column.defined_name:
                    self.names[column.defined_name + table.table.scope] = prefix + table.range_of(number)
                if column.whole_name:
                    self.names[column.whole_name] = "{0}${1}:${1}".format(prefix, get_column_letter(number))

    def _runs(self, placed: PlacedSheet) -> Iterator[Run]:
        for single in placed.cells:
            cell, formula = single.cell, None
            if isinstance(cell.content, Formula):
                formula = RowFormula(self.formula(cell.content.text, single))
            yield Run(
                placed.sheet, single.column, single.row, formula, objects([cell.value]), cell.style, cell.name
            )
        for table in placed.tables:
            for number, column in enumerate(table.table.columns, 1):
                formula = None
                if isinstance(column.content, Formula):
                    formula = self.row_formula(column.content.text, table)
                yield Run(
                    placed.sheet,
                    number,
                    table.first,
                    formula,
                    column.values,
                    column.style,
                    column.name,
                    column.repeats_input,
                )

    def count_formulas(self) -> int:
        return sum(len(run.values) for run in self.runs if run.formula)

    def formula(self, text: str, cell: PlacedCell) -> str:
        key = text, cell.sheet.name, cell.address
        if key not in self._resolved:
            self._resolved[key] = self._resolve(text, cell.sheet, cell.scope, None, cell.address)
        return self._resolved[key]

    def row_formula(
        self, text: str, table: PlacedTable, itself: str = "", pinned: bool = False
    ) -> RowFormula:
        """`pinned` fixes the columns, for a condition that applies across a row."""
        return RowFormula(self._resolve(text, table.sheet, table.table.scope, table, itself, "$" * pinned))

    def series(self, reference: str, scope: str) -> tuple[str, list[Value]] | None:
        """The full address of the column or cell that a chart refers to, and the values there."""
        match = _TOKEN.fullmatch(reference)
        if not match or not match[3]:
            return None
        first_model, table_name, name, part = match.groups()
        scope = "" if first_model else scope
        if not table_name:
            cell = self.cells.get(name + scope) or self.cells[name]
            return cell.full_address, [cell.cell.value]
        table = self.tables.get(table_name + scope) or self.tables[table_name]
        found = table.find(name)
        assert found, reference
        number, column = found
        start = [Cell(column.start).value] if part == "with_start" else []
        return sheet_prefix(table.sheet.name) + table.range_of(
            number, part or "all"
        ), start + column.values.tolist()

    def _resolve(
        self, text: str, sheet: Sheet, own_scope: str, own: PlacedTable | None, itself: str, pin: str = ""
    ) -> str:
        def address(match: re.Match[str]) -> str:
            first_model, table_name, name, part = match.groups()
            if name is None:
                return match[0]
            if name == ".":
                return itself
            scope = "" if first_model else own_scope
            table = (self.tables.get(table_name + scope) or self.tables[table_name]) if table_name else own
            found = table.find(name) if table else None
            if table is None or found is None:
                assert not table_name, match[0]
                if part == "end":
                    return (self.cells.get(name + scope) or self.cells[name]).absolute
                key = name + scope
                known = key in self.cells or (key in self.names and key not in self.book.aliases)
                return self._cell(key if known else name, sheet, own is not None, part == "cell")
            part = part or ("all" if table_name else "same")
            if table.sheet is sheet:
                return _column_part(table, found[0], part, own, pin)
            cells = sheet_prefix(table.sheet.name) + _column_part(table, found[0], part, own, pin)
            if not (table.table.named and part in _NAME_ENDINGS):
                return cells
            self.names[key := f"{table_name}_{name}{_NAME_ENDINGS[part]}{table.table.scope}"] = cells
            return key

        return _TOKEN.sub(address, text)

    def _cell(self, name: str, sheet: Sheet, in_table: bool, by_address: bool) -> str:
        if name in self.names and name not in self.cells:
            return name
        placed = self.cells[name]
        nearby = placed.sheet is sheet
        if (
            by_address
            or name.startswith(UNSAFE_STARTS)
            or (nearby and not (in_table or placed.cell.documented))
        ):
            return placed.full_address if not nearby else placed.absolute if in_table else placed.address
        self.names[name] = placed.full_address
        return name


def _column_part(table: PlacedTable, column: int, part: str, own: PlacedTable | None, pin: str) -> str:
    letter = pin + get_column_letter(column)
    steps = {"same": 0, "above": -1, "below": 1, "so_far": -1}
    if part not in steps:
        return table.range_of(column, part)
    assert own, "only a table's formulas have a row of their own"
    cell = f"{letter}{_ROW}{table.first - own.first + steps[part]}{_ROW}"
    return f"{letter}${table.first - 1}:{cell}" if part == "so_far" else cell
