"""The finished file: openpyxl's package with our rows put in. The same book gives the same bytes."""

import re
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from io import BytesIO
from itertools import chain
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import ARC_SHARED_STRINGS, ARC_STYLE

from roc_workbook.layout.blocks import Cell, Column, Row
from roc_workbook.layout.placement import PlacedSheet, Placement
from roc_workbook.layout.template import Template
from roc_workbook.xlsx import sizing
from roc_workbook.xlsx.rows import sheet_rows
from roc_workbook.xlsx.skeleton import empty_workbook, furnish
from roc_workbook.xlsx.strings import SharedStrings, with_strings
from roc_workbook.xlsx.styles import Styles, in_schema_order

_PIECE_BYTES = 1 << 20
_FIXED_DATE = datetime(2000, 1, 1)
_CELLS = re.compile(r"<sheetData\s*/>|<sheetData>.*</sheetData>", re.DOTALL)
_DIMENSION = re.compile(r'(?<=<dimension ref=")[^"]*')
# No green triangles: digits as text are the user's, and every formula has been checked.
_IGNORED = (
    '<ignoredErrors><ignoredError sqref="A1:XFD1048576" numberStoredAsText="1" twoDigitTextYear="1" '
    'formula="1" formulaRange="1"/></ignoredErrors>'
)
_AFTER_IGNORED = re.compile("<drawing |</worksheet>")


class _InMemoryWriter(ExcelWriter):
    """openpyxl would pass each sheet through a temporary file, which a full disk or a signal can strand."""

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts, ws._drawing.images = ws._charts, ws._images
        writer = WorksheetWriter(ws, BytesIO())
        writer.write()
        ws._rels = writer._rels  # type: ignore[attr-defined]
        self._archive.writestr(ws.path[1:], writer.read())  # type: ignore[attr-defined]
        self.manifest.append(ws)


def workbook_bytes(placement: Placement, template: Template) -> bytes:
    workbook = empty_workbook(placement)
    workbook.properties.created = workbook.properties.modified = _FIXED_DATE
    styles = Styles(workbook, template)
    rows, strings = {}, SharedStrings()
    for number, (ws, placed) in enumerate(zip(workbook.worksheets, placement.sheets, strict=True), 1):
        heights = {
            row: sizing.row_height(block, placed.sheet, template)
            for row, block in placed.blocks
            if isinstance(block, Row)
        }
        furnish(ws, placed, placement, styles, heights)
        _register_styles(placed, styles)
        rows[f"xl/worksheets/sheet{number}.xml"] = (
            placed,
            sheet_rows(placed, placement, styles, strings, heights),
        )

    skeleton, finished = BytesIO(), BytesIO()
    _InMemoryWriter(workbook, ZipFile(skeleton, "w")).save()
    with ZipFile(skeleton) as parts, ZipFile(finished, "w", ZIP_DEFLATED, compresslevel=2) as package:
        for name in sorted({*parts.namelist()} - {ARC_SHARED_STRINGS}):
            part = parts.read(name)
            if name in rows:
                _write(package, name, _with_rows(part.decode(), *rows[name]))
            else:
                _write(
                    package, name, [in_schema_order(part) if name == ARC_STYLE else with_strings(name, part)]
                )
        _write(package, ARC_SHARED_STRINGS, strings.xml())
    return finished.getvalue()


def _register_styles(placed: PlacedSheet, styles: Styles) -> None:
    """The list of styles is saved before the rows that use them are written."""
    looks: list[Cell | Column] = [cell.cell for cell in placed.cells]
    looks += [column for table in placed.tables for column in table.table.columns]
    for look in looks:
        styles.id_of(look.style, look.number_format)


def _with_rows(skeleton: str, placed: PlacedSheet, rows: Iterable[str]) -> Iterable[bytes]:
    before, after = _CELLS.split(skeleton)
    columns = max(len(placed.sheet.widths), *(cell.column for cell in placed.cells))
    before = _DIMENSION.sub(f"A1:{get_column_letter(columns)}{placed.last_row}", before)
    after = _AFTER_IGNORED.sub(lambda tag: _IGNORED + tag[0], after, count=1)
    return map(str.encode, chain([before, "<sheetData>"], rows, ["</sheetData>", after]))


def _write(package: ZipFile, name: str, pieces: Iterable[bytes]) -> None:
    # Opened by name, a part gets a fixed date. A second thread compresses while the next piece is made.
    with package.open(name, "w") as part, ThreadPoolExecutor(1) as compressor:
        writing: Future[int] | None = None
        for piece in _gathered(pieces):
            if writing:
                writing.result()
            if len(piece) < _PIECE_BYTES:
                # The last piece, and in a small workbook the only one: not worth a thread.
                part.write(piece)
            else:
                writing = compressor.submit(part.write, piece)


def _gathered(pieces: Iterable[bytes]) -> Iterable[bytes]:
    gathered = bytearray()
    for piece in pieces:
        gathered += piece
        if len(gathered) >= _PIECE_BYTES:
            yield bytes(gathered)
            gathered.clear()
    yield bytes(gathered)
