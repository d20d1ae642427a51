"""Excel and OpenDocument workbooks to rows."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, reduce
from io import BytesIO
from itertools import islice
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from roc_workbook import limits
from roc_workbook.errors import InputError, listing, nearest_hint, quoted
from roc_workbook.reading.numbers import looks_numeric
from roc_workbook.reading.raw import Grid, Line, Origin, Raw, as_text

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FAR_COLUMN = re.compile(rb'r="([A-Z]{2,3})\d+"[^>/]*>')
_LAST_ROW = re.compile(rb'.*r="[A-Z]{1,3}(\d+)"[^>/]*>', re.DOTALL)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def workbook_grid(name: str, data: bytes, wanted: str | None) -> Grid:
    book = open_workbook(name, data)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None:
        matches = [found for found in names if found.casefold() == wanted.strip().casefold()]
        if not matches:
            raise InputError(
                f"{name}: there is no sheet {quoted(wanted)}.{nearest_hint(wanted, names)} "
                f"The sheets are {listing([*map(quoted, names)])}."
            )
        return _grid(name, book, matches[0])
    grids = {s.name: _grid(name, book, s.name) for s in sheets if s.visible == SheetVisibleEnum.Visible}
    filled = [sheet for sheet, grid in grids.items() if any(grid.rows())]
    candidates = [sheet for sheet in filled if _holds_numbers(grids[sheet])] or filled
    if not candidates:
        raise InputError(f"{name}: no visible sheet holds any data. Name a hidden one with --sheet.")
    if len(candidates) > 1:
        raise InputError(
            f"{name}: several sheets hold data: {listing([*map(quoted, candidates)])}. Choose with --sheet."
        )
    return grids[candidates[0]]


def open_workbook(name: str, data: bytes, unpacked_bytes: int = limits.UNPACKED_BYTES) -> CalamineWorkbook:
    with readable(name):
        if data.startswith(_ZIP):
            package = zipfile.ZipFile(BytesIO(data))
            if sum(part.file_size for part in package.infolist()) > unpacked_bytes:
                raise InputError(
                    f"{name}: unpacks to more than {unpacked_bytes >> 20:,} MB. "
                    "Save the labels and scores as CSV."
                )
            for part in package.namelist():
                if "worksheets/" in part:
                    _refuse_span(name, *_far_corner(package, part))
        return CalamineWorkbook.from_filelike(BytesIO(data))


@contextmanager
def readable(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in the reader's Rust code is no Exception.
        raise InputError(
            f"{name}: cannot be read as a workbook ({error}). It may be damaged or have a password; "
            "open it and save it again as .xlsx or .csv."
        ) from None


def plain_cell(cell: object) -> Raw:
    if isinstance(cell, str | float | bool):
        return cell
    if isinstance(cell, int):
        return float(cell)
    return cell.value if isinstance(cell, CellError) else str(cell)


def _far_corner(package: zipfile.ZipFile, part: str) -> tuple[int, int]:
    """The library sets aside room up to the furthest cell, and ends the process if it gets none.

    Columns A to Z always fit, so only those beyond are looked for.
    """
    rows = columns = 0
    with package.open(part) as stream:
        for chunk in iter(partial(stream.read, 1 << 20), b""):
            rows = max(rows, int(last[1]) if (last := _LAST_ROW.match(chunk)) else 0)
            columns = max([columns, *map(_column_number, set(_FAR_COLUMN.findall(chunk)))])
    return rows, max(columns, 1)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)


def _refuse_span(name: str, rows: int, columns: int) -> None:
    if rows * columns > limits.WORKBOOK_CELLS:
        raise InputError(
            f"{name}: a sheet spans {rows:,} rows by {columns:,} columns, more than "
            f"{limits.WORKBOOK_CELLS:,} cells. Clear stray cells, or save the labels and scores as CSV."
        )


def _grid(name: str, book: CalamineWorkbook, sheet_name: str) -> Grid:
    with readable(name):
        sheet = book.get_sheet_by_name(sheet_name, load_merged_cells=False)
    _refuse_span(name, sheet.height, sheet.width)
    origin = Origin(f"{name}, sheet {quoted(sheet_name)}", "row")
    return Grid(origin, partial(_rows, name, sheet), sheet.start[1] + 1 if sheet.start else 1)


def _rows(name: str, sheet: CalamineSheet) -> Iterator[Line]:
    if sheet.start is None:
        return
    with readable(name):
        rows: list[Any] = sheet.to_python(preserve_errors=True)
    for number, row in enumerate(rows, sheet.start[0] + 1):
        cells = list(map(plain_cell, row))
        if any(map(as_text, cells)):
            yield number, cells


def _holds_numbers(grid: Grid) -> bool:
    filled = ([cell for cell in cells if as_text(cell)] for _, cells in islice(grid.rows(), 200))
    return sum(len(cells) > 1 and any(map(looks_numeric, cells)) for cells in filled) > 1
