"""The finished file: the skeleton's parts, with the rows of cells put in, as a zip archive.

The same workbook always gives the same bytes.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import chain
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from openpyxl.utils import get_column_letter
from openpyxl.xml.constants import (
    ARC_CONTENT_TYPES,
    ARC_SHARED_STRINGS,
    ARC_WORKBOOK_RELS,
    REL_NS,
    SHARED_STRINGS,
)

from roc_workbook.layout.blocks import Row
from roc_workbook.layout.placement import PlacedSheet, Placement
from roc_workbook.layout.template import Template
from roc_workbook.xlsx import sizing, skeleton
from roc_workbook.xlsx.rows import RowWriter
from roc_workbook.xlsx.strings import SharedStrings
from roc_workbook.xlsx.styles import Styles

# zlib's levels run from 1, the quickest, to 9, the smallest.
_COMPRESSION_LEVEL = 2
# The element for a sheet's rows. In the skeleton it is empty, but for cells that have a link.
_SHEET_DATA = re.compile(r"<sheetData\s*/>|<sheetData>.*</sheetData>", re.DOTALL)
# The range in <dimension ref="A1:N40"/>, which says what part of the sheet is used.
_USED_RANGE = re.compile(r'(?<=<dimension ref=")[^"]*')
# Turns off Excel's green triangles on all cells. Digits in a text are the user's own, and every formula has
# been checked.
_IGNORED_ERRORS = (
    '<ignoredErrors><ignoredError sqref="A1:XFD1048576" numberStoredAsText="1" twoDigitTextYear="1" '
    'formula="1" formulaRange="1"/></ignoredErrors>'
)
# The schema wants that element before a sheet's charts, or last if it has none.
_PLACE_FOR_IGNORED_ERRORS = re.compile("(?=<drawing |</worksheet>)")
# The two parts that list a file's contents, and the entry that each needs for the table of shared strings.
_SHARED_STRINGS_ENTRIES = {
    ARC_CONTENT_TYPES: f'<Override PartName="/{ARC_SHARED_STRINGS}" ContentType="{SHARED_STRINGS}"/>',
    ARC_WORKBOOK_RELS: (
        f'<Relationship Id="strings" Type="{REL_NS}/sharedStrings" Target="sharedStrings.xml"/>'
    ),
}


@dataclass(frozen=True)
class _SizedSheet:
    """A sheet, and the height in points of each row outside its tables."""

    placed: PlacedSheet
    heights: dict[int, float]


class Package:
    """A workbook that is ready to be written, with or without the results of its formulas."""

    def __init__(self, placement: Placement, template: Template) -> None:
        workbook = skeleton.empty_workbook(placement)
        self._placement = placement
        self._styles = Styles(workbook, template)
        self._sheets_by_part: dict[str, _SizedSheet] = {}
        for number, placed in enumerate(placement.sheets, 1):
            heights = {
                row: sizing.row_height(block, placed.sheet, template)
                for row, block in placed.blocks
                if isinstance(block, Row)
            }
            skeleton.set_up_sheet(workbook.worksheets[number - 1], placed, placement, self._styles, heights)
            self._sheets_by_part[f"xl/worksheets/sheet{number}.xml"] = _SizedSheet(placed, heights)
        self._parts = skeleton.saved_parts(workbook)
        _make_way_for_shared_strings(self._parts)

    def written(self, with_results: bool, half: Sequence[PlacedSheet] = ()) -> bytes:
        """The file. Without results it is only for the engine, and so not worth compressing.

        The sheets of a `half` take the place of the workbook's own.
        """
        stand_ins = {placed.sheet.name: placed for placed in half}
        strings = SharedStrings()
        writer = RowWriter(self._placement, self._styles, strings, with_results, bool(half))
        compression = ZIP_DEFLATED if with_results else ZIP_STORED
        file = BytesIO()
        with ZipFile(file, "w", compression, compresslevel=_COMPRESSION_LEVEL) as archive:
            for name, part in sorted(self._parts.items()):
                if sheet := self._sheets_by_part.get(name):
                    rows = writer.rows(stand_ins.get(sheet.placed.sheet.name, sheet.placed), sheet.heights)
                    _write_part(archive, name, _with_rows(part.decode(), sheet.placed, rows))
                else:
                    _write_part(archive, name, [part])
            # This comes last, since writing the rows is what fills it.
            _write_part(archive, ARC_SHARED_STRINGS, [strings.xml()])
        return file.getvalue()


def _make_way_for_shared_strings(parts: dict[str, bytes]) -> None:
    """Drops any table of strings that openpyxl wrote, and sees to it that the lists of contents name ours."""
    parts.pop(ARC_SHARED_STRINGS, None)
    for name, entry in _SHARED_STRINGS_ENTRIES.items():
        if b"sharedStrings" not in parts[name]:
            closing_tag = parts[name].rindex(b"</")
            parts[name] = parts[name][:closing_tag] + entry.encode() + parts[name][closing_tag:]


def _with_rows(sheet_xml: str, placed: PlacedSheet, rows: Iterable[str]) -> Iterable[bytes]:
    """A sheet of the skeleton with its rows put in, piece by piece."""
    before, after = _SHEET_DATA.split(sheet_xml)
    last_column = max(len(placed.sheet.widths), *(cell.column for cell in placed.cells))
    before = _USED_RANGE.sub(f"A1:{get_column_letter(last_column)}{placed.last_row}", before)
    after = _PLACE_FOR_IGNORED_ERRORS.sub(_IGNORED_ERRORS, after, count=1)
    return map(str.encode, chain([before, "<sheetData>"], rows, ["</sheetData>", after]))


def _write_part(archive: ZipFile, name: str, pieces: Iterable[bytes]) -> None:
    # `open` gives every part the same date, where `writestr` would give it the present time.
    with archive.open(name, "w") as part:
        part.writelines(pieces)
