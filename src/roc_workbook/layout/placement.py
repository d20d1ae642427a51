"""Gives every block its rows, and every name in a formula its address.

| In a formula | Becomes |
| --- | --- |
| `[roc_auc]` | That cell's defined name, or its address where that reads as well |
| `[roc_auc:cell]` | That cell's address |
| `[first:cell]:[last:end]` | The range from one cell to another |
| `[fpr]` | In a table, that column's cell in the same row |
| `[fpr:above]`, `[fpr:below]` | That column's cell in the row above or below |
| `[fpr:so_far]` | That column's cells from the start row to the row above |
| `[roc.fpr]` | That column's range in the table `roc`, or the range's defined name |
| `[roc.fpr:same]` | In a table's fifth row, that column's fifth cell. `above` and `below` work here too. |
| `[roc.fpr:with_start]` | Its range, with the start row |
| `[roc.fpr:before]`, `[roc.fpr:after]` | Its range, moved up or down by one row |
| `[roc.fpr:3]`, `[roc.fpr:last]` | Its third or its last cell. Cell 0 is in the start row. |
| `[.]` | In a highlight's condition, the cell itself |

A name is first looked up with the block's scope: in a block whose scope is _2, `[roc_auc]` means roc_auc_2
if there is one. `[^roc_auc]` leaves the scope out, and so means exactly the name that it spells.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from openpyxl.utils import get_column_letter

from roc_workbook.common.arrays import Array, Value, objects
from roc_workbook.errors import nearest_hint
from roc_workbook.layout.blocks import Block, Book, Cell, Column, Formula, Row, Sheet, Table

_Named = TypeVar("_Named")

_REFERENCE = re.compile(
    r"""
      "[^"]*"                       # A text in quotes is matched only so that it can be left alone.
    | \[ (?P<unscoped>\^?) (?:(?P<table>\w+)\.)? (?P<name>\w+|\.) (?::(?P<part>\w+))? \]
    """,
    re.VERBOSE,
)
# The parts of a column that depend on the formula's own row, and how many rows away from it they are.
_ROW_OFFSETS = {"same": 0, "above": -1, "below": 1, "so_far": -1}
# The parts of a column that get a defined name, and how that name ends.
_NAME_ENDINGS = {"all": "", "with_start": "_from_start", "before": "_above", "after": "_below"}
# Google Sheets drops defined names that start so, and formulas therefore use the addresses of such cells.
UNSAFE_STARTS = ("true", "false")

# Stands on both sides of a row's offset in a `RowFormula`. No template text can hold this character.
_OFFSET_EDGE = "\x01"
# Row numbers from here on are valid in a sheet, which has 1,048,576 rows, but no table of ours is so long.
_FIRST_UNUSED_ROW = 1_047_000
_UNUSED_ROW = re.compile(r"(?<=[A-Z])1047\d{3}\b")


@dataclass(frozen=True)
class PlacedCell:
    """A single cell, with its row and column counted from 1."""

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
    """A table, with the number of its first row. A start row is the one above that."""

    sheet: Sheet
    first: int
    table: Table

    @property
    def last(self) -> int:
        return self.first + len(self.table) - 1

    def has_column(self, name: str) -> bool:
        return any(column.name == name for column in self.table.columns)

    def column_number(self, name: str) -> int:
        names = [column.name for column in self.table.columns]
        if name not in names:
            hint = nearest_hint(name, [*names, *self.table.aliases])
            raise LookupError(f"The table {self.table.name!r} has no column {name!r}.{hint}")
        return names.index(name) + 1

    def range_of(self, column: int, part: str = "all") -> str:
        """The absolute address of a part of a column, without the sheet's name."""
        letter = get_column_letter(column)
        if part == "last":
            return f"${letter}${self.last}"
        if part.isdigit():
            return f"${letter}${self.first - 1 + int(part)}"
        ranges = {
            "all": (self.first, self.last),
            "with_start": (self.first - 1, self.last),
            "before": (self.first - 1, self.last - 1),
            "after": (self.first + 1, self.last + 1),
        }
        if part not in ranges:
            raise LookupError(f"A column has no part {part!r}.{nearest_hint(part, [*ranges, *_ROW_OFFSETS])}")
        top, bottom = ranges[part]
        return f"${letter}${top}:${letter}${bottom}"


@dataclass(frozen=True)
class RowFormula:
    r"""A formula for any row. In place of a row number, its pattern has the offset from the formula's row.

    >>> RowFormula("G\x010\x01-G\x01-1\x01").at(9)
    'G9-G8'
    """

    pattern: str

    def at(self, row: int) -> str:
        return self.down(range(row, row + 1))[0]

    def down(self, rows: range) -> list[str]:
        """The formula as it reads in each of these rows."""
        # Splitting at the edges gives texts and offsets in turn.
        pieces = self.pattern.replace("%", "%%").split(_OFFSET_EDGE)
        offsets = [int(offset) for offset in pieces[1::2]]
        if not offsets:
            return [self.pattern] * len(rows)
        text = "%d".join(pieces[::2])
        shifted_rows = [range(rows.start + offset, rows.stop + offset) for offset in offsets]
        return [text % numbers for numbers in zip(*shifted_rows, strict=True)]

    def rewritten(self, rewrite: Callable[[str], str]) -> "RowFormula":
        """Applies a change of spelling once for all rows.

        `rewrite` takes only real formulas, so each offset is disguised as an unused row number meanwhile.
        """
        pieces = self.pattern.split(_OFFSET_EDGE)
        offsets = pieces[1::2]
        pieces[1::2] = [str(_FIRST_UNUSED_ROW + index) for index in range(len(offsets))]

        def as_offset(row: re.Match[str]) -> str:
            return _OFFSET_EDGE + offsets[int(row[0]) - _FIRST_UNUSED_ROW] + _OFFSET_EDGE

        return RowFormula(_UNUSED_ROW.sub(as_offset, rewrite("".join(pieces))))


@dataclass
class PlacedSheet:
    """A sheet whose blocks have been given their rows."""

    sheet: Sheet
    # Each block, after the row at which it starts.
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
                    self._add_row([_start_cell(column) for column in block.columns], block.scope)
                self.tables.append(PlacedTable(self.sheet, self.last_row + 1, block))
                self.last_row += len(block)

    def _add_row(self, cells: Iterable[Cell], scope: str) -> None:
        self.last_row += 1
        column = 1
        for cell in cells:
            self.cells.append(PlacedCell(self.sheet, self.last_row, column, cell, scope))
            column += cell.span


def _start_cell(column: Column) -> Cell:
    style = f"{column.style} {column.start_style}"
    return Cell(column.start, style, number_format=column.number_format, editable=column.editable)


def place(sheet: Sheet) -> PlacedSheet:
    placed = PlacedSheet(sheet)
    placed.extend(sheet.blocks)
    return placed


def unscoped(text: str) -> str:
    """The formula with each reference spelled so that it means the same in any block.

    >>> unscoped("SUM([sorted.label])/[^total_2]")
    'SUM([^sorted.label])/[^total_2]'
    """
    return _REFERENCE.sub(lambda match: "[^" + match[0].lstrip("[^") if match["name"] else match[0], text)


def sheet_prefix(name: str) -> str:
    """What stands before an address on that sheet.

    >>> sheet_prefix("Data"), sheet_prefix("Confusion matrix")
    ('Data!', "'Confusion matrix'!")
    """
    # A name of up to three letters may be taken for a column, so those are quoted too, except our own ROC.
    is_plain = re.fullmatch("[A-Za-z]{4,}|ROC", name) and name.upper() not in ("TRUE", "FALSE")
    return f"{name}!" if is_plain else "'" + name.replace("'", "''") + "'!"


# Compared by identity, so that a run can be the key of a dict.
@dataclass(frozen=True, eq=False)
class Run:
    """Cells down one column that were declared together: a table's column, or a single cell."""

    sheet: Sheet
    column: int
    first: int
    # None for constants.
    formula: RowFormula | None
    values: Array
    declared: Cell | Column

    @property
    def last(self) -> int:
        return self.first + len(self.values) - 1

    def address(self, row: int) -> str:
        return f"{self.sheet.name}!{get_column_letter(self.column)}{row}"

    @property
    def tolerance(self) -> float:
        assert isinstance(self.declared.content, Formula), "only a formula is compared with Python"
        return self.declared.content.tolerance


@dataclass(frozen=True)
class _Home:
    """Where a formula stands, which decides what its names mean and how its addresses are written."""

    sheet: Sheet
    scope: str
    # The address for which `[.]` stands.
    itself: str
    table: PlacedTable | None = None
    # Whether cells of the formula's own row get a $ before their column.
    pinned: bool = False


@dataclass(frozen=True)
class _Reference:
    """What stands in one pair of square brackets. A piece that is left out is empty."""

    table: str
    name: str
    part: str
    scope: str

    @classmethod
    def of(cls, match: re.Match[str], scope: str) -> "_Reference":
        return cls(
            match["table"] or "", match["name"], match["part"] or "", "" if match["unscoped"] else scope
        )


class Placement:
    """A book in which every cell has its address, and every formula its final text.

    The file is written from this, and its formulas are checked against this.
    """

    def __init__(self, book: Book) -> None:
        self.book = book
        self.sheets = [place(sheet) for sheet in book.sheets]
        # Named cells and tables, by their name and scope, such as roc_auc_2.
        self.cells: dict[str, PlacedCell] = {}
        self.tables: dict[str, PlacedTable] = {}
        # The address behind each defined name. Resolving a formula adds the names that it needs.
        self.names: dict[str, str] = {}
        # A cell's formula is needed for the check and for each writing, and is resolved only once.
        self._resolved: dict[tuple[str, str, str], str] = {}
        for placed in self.sheets:
            self._enter(placed.cells, placed.tables)
        for alias, name in book.aliases.items():
            self.names[alias] = _look_up("cell", self.cells, name).full_address
        self.runs = [run for placed in self.sheets for run in self._runs(placed)]

    def append(self, blocks: Iterable[Block]) -> None:
        """Adds constants to the end of the last sheet, where they move nothing."""
        last = self.sheets[-1]
        cells_before = len(last.cells)
        tables_before = len(last.tables)
        last.extend(blocks)
        self._enter(last.cells[cells_before:], last.tables[tables_before:])

    def count_formulas(self) -> int:
        return sum(len(run.values) for run in self.runs if run.formula)

    def formula(self, text: str, cell: PlacedCell) -> str:
        """A formula as it reads in a single cell."""
        key = text, cell.sheet.name, cell.address
        if key not in self._resolved:
            self._resolved[key] = self._resolve(text, _Home(cell.sheet, cell.scope, cell.address))
        return self._resolved[key]

    def row_formula(
        self, text: str, table: PlacedTable, itself: str = "", pinned: bool = False
    ) -> RowFormula:
        """A formula for the rows of a table. A condition that applies across a row needs `pinned` columns."""
        return RowFormula(self._resolve(text, _Home(table.sheet, table.table.scope, itself, table, pinned)))

    def series(self, text: str, scope: str) -> tuple[str, list[Value]] | None:
        """The full address and the values of what a chart refers to, or None if the text is only words."""
        match = _REFERENCE.fullmatch(text)
        if not match or not match["name"]:
            return None
        reference = _Reference.of(match, scope)
        if not reference.table:
            placed = _look_up("cell", self.cells, reference.name, reference.scope)
            return placed.full_address, [placed.cell.value]
        table = _look_up("table", self.tables, reference.table, reference.scope)
        number = table.column_number(reference.name)
        column = table.table.columns[number - 1]
        values = column.values.tolist()
        if reference.part == "with_start":
            values.insert(0, _start_cell(column).value)
        return sheet_prefix(table.sheet.name) + table.range_of(number, reference.part or "all"), values

    def _enter(self, cells: Iterable[PlacedCell], tables: Iterable[PlacedTable]) -> None:
        """Makes the names of these cells and tables known."""
        for placed in cells:
            if not placed.cell.name:
                continue
            name = placed.cell.name + placed.scope
            if name in self.cells:
                raise ValueError(
                    f"{name} is declared on {self.cells[name].sheet.name}, and on {placed.sheet.name}."
                )
            self.cells[name] = placed
            if placed.cell.documented:
                self.names[name] = placed.full_address
        for table in tables:
            scope = table.table.scope
            prefix = sheet_prefix(table.sheet.name)
            self.tables[table.table.name + scope] = table
            for number, column in enumerate(table.table.columns, 1):
                if column.defined_name:
                    self.names[column.defined_name + scope] = prefix + table.range_of(number)
                if column.entire_name:
                    letter = get_column_letter(number)
                    self.names[column.entire_name] = f"{prefix}${letter}:${letter}"

    def _runs(self, placed: PlacedSheet) -> Iterator[Run]:
        for single in placed.cells:
            cell = single.cell
            formula = None
            if isinstance(cell.content, Formula):
                formula = RowFormula(self.formula(cell.content.text, single))
            yield Run(placed.sheet, single.column, single.row, formula, objects([cell.value]), cell)
        for table in placed.tables:
            for number, column in enumerate(table.table.columns, 1):
                formula = None
                if isinstance(column.content, Formula):
                    formula = self.row_formula(column.content.text, table)
                yield Run(placed.sheet, number, table.first, formula, column.values, column)

    def _resolve(self, text: str, home: _Home) -> str:
        """The formula with an address or a defined name in place of each reference."""

        def replacement(match: re.Match[str]) -> str:
            if match["name"] is None:
                return match[0]
            if match["name"] == ".":
                return home.itself
            reference = _Reference.of(match, home.scope)
            if reference.table:
                return self._in_named_table(reference, home)
            if home.table and home.table.has_column(reference.name):
                return _column_address(home.table, reference.name, reference.part or "same", home)
            return self._single_cell(reference, home)

        try:
            return _REFERENCE.sub(replacement, text)
        except LookupError as error:
            raise LookupError(f"In the formula {text} on {home.sheet.name}: {error}") from None

    def _in_named_table(self, reference: _Reference, home: _Home) -> str:
        """What a reference such as `[roc.fpr]` becomes."""
        placed = _look_up("table", self.tables, reference.table, reference.scope)
        table = placed.table
        if reference.name in table.aliases:
            other_table, column = table.aliases[reference.name].split(".")
            target = replace(reference, table=other_table, name=column, scope=table.scope)
            return self._in_named_table(target, home)
        part = reference.part or "all"
        address = _column_address(placed, reference.name, part, home)
        if placed.sheet is home.sheet:
            return address
        address = sheet_prefix(placed.sheet.name) + address
        if not (table.named and part in _NAME_ENDINGS):
            return address
        defined_name = f"{reference.table}_{reference.name}{_NAME_ENDINGS[part]}{table.scope}"
        self.names[defined_name] = address
        return defined_name

    def _single_cell(self, reference: _Reference, home: _Home) -> str:
        """What a reference such as `[roc_auc]` becomes. It may also be the defined name of a column."""
        # The name is tried with its scope first. A defined name that is neither a cell nor an alias is that
        # of a column, such as data_scores_2, and stands in the formula as it is.
        name = reference.name + reference.scope
        is_own_column = name in self.names and name not in self.book.aliases
        if name not in self.cells and not is_own_column:
            name = reference.name
        if name in self.names and name not in self.cells:
            return name
        placed = _look_up("cell", self.cells, name)
        if reference.part == "end":
            return placed.absolute
        same_sheet = placed.sheet is home.sheet
        # Among a sheet's own working, a plain address reads as a teacher would have typed it.
        is_own_working = same_sheet and not home.table and not placed.cell.documented
        if not (reference.part == "cell" or is_own_working or name.startswith(UNSAFE_STARTS)):
            self.names[name] = placed.full_address
            return name
        if not same_sheet:
            return placed.full_address
        return placed.absolute if home.table else placed.address


def _look_up(kind: str, known: Mapping[str, _Named], name: str, scope: str = "") -> _Named:
    """What has that name in the scope, or else without it."""
    for key in (name + scope, name):
        if key in known:
            return known[key]
    raise LookupError(f"There is no {kind} named {name!r}.{nearest_hint(name, known)}")


def _column_address(table: PlacedTable, column: str, part: str, home: _Home) -> str:
    """The address of a part of a column, without the sheet's name."""
    number = table.column_number(column)
    if part not in _ROW_OFFSETS:
        return table.range_of(number, part)
    if not home.table:
        raise LookupError(f"Only a table's formulas have a row of their own, which {part!r} needs.")
    letter = get_column_letter(number)
    if home.pinned:
        letter = "$" + letter
    offset = table.first - home.table.first + _ROW_OFFSETS[part]
    cell = f"{letter}{_OFFSET_EDGE}{offset}{_OFFSET_EDGE}"
    return f"{letter}${table.first - 1}:{cell}" if part == "so_far" else cell
