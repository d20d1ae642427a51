"""Excel and OpenDocument workbooks to a grid, through the calamine library.

`check` and `homework` open the workbooks that users return with the same precautions.
"""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from itertools import islice
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from roc_workbook import limits
from roc_workbook.errors import Choice, InputError, listing, nearest_hint, unlikeness
from roc_workbook.messages import Remedy, quoted
from roc_workbook.reading.cells.numbers import looks_numeric
from roc_workbook.reading.cells.raw import Grid, NumberedRow, Origin, RawCell, a_few, as_text, filled

# The first bytes of .xlsx and .ods files, and of the older .xls.
_ZIP_START = b"PK\x03\x04"
_XLS_START = b"\xd0\xcf\x11\xe0"
# In a sheet's XML, a cell with content starts like <c r="AB12" t="s">, and an empty one ends in "/>".
# The first pattern finds the letters of such a cell beyond column Z, and the second the row of the last cell.
_FAR_COLUMN = re.compile(rb'r="([A-Z]{2,3})\d+"[^>/]*>')
_LAST_ROW = re.compile(rb'.*r="[A-Z]{1,3}(\d+)"[^>/]*>', re.DOTALL)
_MEGABYTE = 2**20
_SAMPLE_ROWS = 200


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP_START, _XLS_START))


def workbook_grid(name: str, data: bytes, wanted_sheet: str | None) -> Grid:
    """The sheet that --sheet names, or else the only visible one that holds data."""
    book = open_workbook(name, data)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted_sheet is not None:
        return _grid(name, book, _find_sheet(name, wanted_sheet, [sheet.name for sheet in sheets]))

    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    grids = {sheet: _grid(name, book, sheet) for sheet in visible}
    not_empty = [sheet for sheet, grid in grids.items() if any(grid.rows())]
    # A cover sheet or one of remarks is passed over, if another has rows with numbers.
    candidates = [sheet for sheet in not_empty if _holds_numbers(grids[sheet])] or not_empty
    if not candidates:
        hidden = [sheet.name for sheet in sheets if sheet.name not in visible]
        raise InputError(
            f"{name}: no visible sheet holds any data." + Remedy("Name a hidden one with {sheet}."),
            [Choice(f"The hidden sheet {quoted(sheet)}", {"sheet": sheet}) for sheet in hidden],
        )
    if len(candidates) > 1:
        names = listing([quoted(sheet) for sheet in candidates])
        raise InputError(
            f"{name}: several sheets hold data: {names}." + Remedy("Choose with {sheet}."),
            [_sheet_choice(sheet, grids[sheet]) for sheet in candidates],
        )
    return grids[candidates[0]]


def _sheet_choice(sheet: str, grid: Grid) -> Choice:
    """A sheet is shown by the first of its rows that is wider than a title."""
    rows = (cells for _, cells in islice(grid.rows(), _SAMPLE_ROWS) if len(filled(cells)) > 1)
    return Choice(f"The sheet {quoted(sheet)} ({a_few(next(rows, ()), 4)})", {"sheet": sheet})


def open_workbook(name: str, data: bytes, unpacked_bytes: int = limits.UNPACKED_BYTES) -> CalamineWorkbook:
    """Open a workbook, unless it unpacks to more than `unpacked_bytes` or a sheet spans too many cells."""
    with readable(name):
        if data.startswith(_ZIP_START):
            package = zipfile.ZipFile(BytesIO(data))
            if sum(part.file_size for part in package.infolist()) > unpacked_bytes:
                raise InputError(
                    f"{name}: unpacks to more than {unpacked_bytes // _MEGABYTE:,} MB. "
                    "Save the labels and scores as CSV."
                )
            for part in package.namelist():
                if "worksheets/" in part:
                    _refuse_large_span(name, *_far_corner(package, part))
        return CalamineWorkbook.from_filelike(BytesIO(data))


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn any failure to read the workbook of this name into a refusal."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in the library's Rust code is not an Exception.
        raise InputError(
            f"{name}: cannot be read as a workbook ({error}). It may be damaged or have a password; "
            "open it and save it again as .xlsx."
        ) from None


def plain_cell(cell: object) -> RawCell:
    """One of the library's values as a cell. Dates, and errors such as #REF!, become text."""
    if isinstance(cell, str | float | bool):
        return cell
    if isinstance(cell, int):
        return float(cell)
    return cell.value if isinstance(cell, CellError) else str(cell)


def _find_sheet(name: str, wanted: str, sheets: list[str]) -> str:
    for sheet in sheets:
        if sheet.casefold() == wanted.strip().casefold():
            return sheet
    raise InputError(
        f"{name}: there is no sheet {quoted(wanted)}.{nearest_hint(wanted, sheets)} "
        f"The sheets are {listing([quoted(sheet) for sheet in sheets])}.",
        [
            Choice(f"The sheet {quoted(sheet)}", {"sheet": sheet})
            for sheet in sorted(sheets, key=partial(unlikeness, wanted))
        ],
    )


def _far_corner(package: zipfile.ZipFile, part: str) -> tuple[int, int]:
    """The last row and column of a sheet, found in its XML before the library sees it.

    The library sets aside memory for every cell up to that corner, and ends the process if there is not
    enough: one stray cell at XFD1000000 will do it. Columns A to Z always fit, and count as one here.
    """
    last_row = 0
    last_column = 1
    with package.open(part) as stream:
        while chunk := stream.read(_MEGABYTE):
            if match := _LAST_ROW.match(chunk):
                last_row = max(last_row, int(match[1]))
            for letters in set(_FAR_COLUMN.findall(chunk)):
                last_column = max(last_column, _column_number(letters))
    return last_row, last_column


def _column_number(letters: bytes) -> int:
    """The number of the column with these letters: 1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _refuse_large_span(name: str, rows: int, columns: int) -> None:
    if rows * columns > limits.WORKBOOK_CELLS:
        raise InputError(
            f"{name}: a sheet spans {rows:,} rows by {columns:,} columns, more than "
            f"{limits.WORKBOOK_CELLS:,} cells. Clear stray cells, or save the labels and scores as CSV."
        )


def _grid(name: str, book: CalamineWorkbook, sheet_name: str) -> Grid:
    with readable(name):
        sheet = book.get_sheet_by_name(sheet_name, load_merged_cells=False)
    _refuse_large_span(name, sheet.height, sheet.width)
    origin = Origin(f"{name}, sheet {quoted(sheet_name)}", "row")
    # The library's cells begin at `start`, a row and a column from 0. An empty sheet has none.
    first_column = sheet.start[1] + 1 if sheet.start else 1
    return Grid(origin, partial(_rows, name, sheet), first_column)


def _rows(name: str, sheet: CalamineSheet) -> Iterator[NumberedRow]:
    if sheet.start is None:
        return
    with readable(name):
        rows: list[Any] = sheet.to_python(preserve_errors=True)
    for number, row in enumerate(rows, sheet.start[0] + 1):
        cells = list(map(plain_cell, row))
        if any(map(as_text, cells)):
            yield number, cells


def _holds_numbers(grid: Grid) -> bool:
    """Whether at least two of the first rows could be cases, each having a number and another cell."""
    rows = [filled(cells) for _, cells in islice(grid.rows(), _SAMPLE_ROWS)]
    return sum(len(cells) > 1 and any(map(looks_numeric, cells)) for cells in rows) > 1
