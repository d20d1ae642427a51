"""The finished file: openpyxl's package with our rows put in. The same book gives the same bytes."""

import re
from collections.abc import Iterable
from datetime import datetime
from io import BytesIO
from itertools import chain
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import ARC_SHARED_STRINGS, ARC_STYLE

from roc_workbook.layout.blocks import Cell, Column, Row
from roc_workbook.layout.placement import PlacedSheet, Placement
from roc_workbook.layout.template import Template
from roc_workbook.xlsx import sizing
from roc_workbook.xlsx.rows import RowWriter
from roc_workbook.xlsx.skeleton import empty_workbook, furnish
from roc_workbook.xlsx.strings import SharedStrings, with_strings
from roc_workbook.xlsx.styles import Styles, in_schema_order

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


class Package:
    """A workbook that is ready to be written, with or without the results of its formulas."""

    def __init__(self, placement: Placement, template: Template) -> None:
        workbook = empty_workbook(placement)
        workbook.properties.created = workbook.properties.modified = _FIXED_DATE
        self._placement = placement
        self._styles = Styles(workbook, template)
        # By the name of its part: each sheet, and the heights of its rows.
        self._sheets: dict[str, tuple[PlacedSheet, dict[int, float]]] = {}
        for number, (ws, placed) in enumerate(zip(workbook.worksheets, placement.sheets, strict=True), 1):
            heights = {
                row: sizing.row_height(block, placed.sheet, template)
                for row, block in placed.blocks
                if isinstance(block, Row)
            }
            furnish(ws, placed, placement, self._styles, heights)
            _register_styles(placed, self._styles)
            self._sheets[f"xl/worksheets/sheet{number}.xml"] = placed, heights

        skeleton = BytesIO()
        _InMemoryWriter(workbook, ZipFile(skeleton, "w")).save()
        with ZipFile(skeleton) as parts:
            names = sorted({*parts.namelist()} - {ARC_SHARED_STRINGS})
            self._parts = {name: with_strings(name, parts.read(name)) for name in names}
        self._parts[ARC_STYLE] = in_schema_order(self._parts[ARC_STYLE])

    def written(self, with_results: bool) -> bytes:
        """The file. Without results it is only for the engine, and so not worth compressing."""
        strings, file = SharedStrings(), BytesIO()
        writer = RowWriter(self._placement, self._styles, strings, with_results)
        with ZipFile(file, "w", ZIP_DEFLATED if with_results else ZIP_STORED, compresslevel=2) as package:
            for name, part in self._parts.items():
                if name in self._sheets:
                    placed, heights = self._sheets[name]
                    _write(package, name, _with_rows(part.decode(), placed, writer.rows(placed, heights)))
                else:
                    _write(package, name, [part])
            _write(package, ARC_SHARED_STRINGS, [strings.xml()])
        return file.getvalue()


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
    # Opened by name, a part gets a fixed date.
    with package.open(name, "w") as part:
        part.writelines(pieces)
