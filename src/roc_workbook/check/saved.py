"""A workbook as someone saved it: its names, its stored values, and our record in it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.utils.cell import range_to_tuple

from roc_workbook import limits
from roc_workbook.errors import InputError
from roc_workbook.reading.formats.load import file_bytes
from roc_workbook.reading.formats.workbooks import open_workbook, plain_cell, readable
from roc_workbook.record.envelope import FORMAT_VERSION, unsealed

_RECORD = re.compile(r'[0-9a-f]{8}:\{"')
_ORIGINAL = re.compile(rb'<f t="shared" ref="([A-Z]+)(\d+):\1(\d+)" si="(\d+)">')
_HIDDEN = re.compile(rb"""hidden=["'](1|true)""")
_COPY = re.compile(rb'<f t="shared" si="(\d+)"/>')


@dataclass(frozen=True)
class Span:
    """Cells down one column. A whole column has no last row, and 0 stands for that."""

    sheet: str
    column: int
    first: int
    last: int

    @classmethod
    def at(cls, address: str) -> "Span | None":
        try:
            sheet, (column, first, _, last) = range_to_tuple(address)
        except (ValueError, TypeError):
            return None
        whole = not last or (first == 1 and last >= limits.LEAST_WHOLE_COLUMN)
        return (
            cls(sheet.replace("''", "'"), column, first or 1, 0 if whole else last or 0) if column else None
        )

    def address(self, row: int = 0) -> str:
        return f"{self.sheet}!{get_column_letter(self.column)}{row or self.first}"


class SavedWorkbook:
    def __init__(self, path: str | Path) -> None:
        self.name = str(path)
        self.data = file_bytes(path)
        if not self.data.startswith(b"PK"):
            raise self._not_ours("it is not an .xlsx file")
        self._book = open_workbook(self.name, self.data, limits.CHECKED_UNPACKED_BYTES)
        self.sheets: list[str] = self._book.sheet_names
        self._filled: dict[str, list[Span]] = {}
        self._rows: dict[str, list[list[Any]]] = {}

    def _not_ours(self, reason: str) -> InputError:
        return InputError(
            f"{self.name} is not a workbook of make-workbook: {reason}. --check takes the .xlsx file that "
            "this command wrote, or a saved copy of it."
        )

    def _part(self, name: str) -> bytes:
        with readable(self.name), ZipFile(BytesIO(self.data)) as package:
            if name not in package.namelist():
                raise self._not_ours("it is not an .xlsx file")
            return package.read(name)

    def _elements(self, part: str, tag: str) -> list[ElementTree.Element]:
        with readable(self.name):
            return ElementTree.fromstring(self._part(part)).findall(f".//{{*}}{tag}")

    @cached_property
    def addresses(self) -> dict[str, str]:
        found = self._elements("xl/workbook.xml", "definedName")
        return {name.get("name", ""): name.text or "" for name in found if name.get("localSheetId") is None}

    @cached_property
    def names(self) -> dict[str, Span]:
        """Those that still lead to cells."""
        spans = {name: Span.at(address) for name, address in self.addresses.items()}
        return {name: span for name, span in spans.items() if span and span.sheet in self.sheets}

    def rows(self, sheet: str) -> list[list[Any]]:
        if sheet not in self._rows:
            with readable(self.name):
                cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
                self._rows[sheet] = cells.to_python(skip_empty_area=False, preserve_errors=True)
        return self._rows[sheet]

    def stored(self, span: Span) -> list[Any]:
        """What the cells show before any calculation. Empty cells give the empty text."""
        rows = self.rows(span.sheet)[span.first - 1 : span.last or None]
        cells = [row[span.column - 1] for row in rows] if rows and span.column <= len(rows[0]) else []
        if not {*map(type, cells)} <= {float, str, bool}:
            cells = [*map(plain_cell, cells)]
        return cells + [""] * (span.last - span.first + 1 - len(cells))

    def stored_value(self, name: str) -> Any:
        """What the cell of a defined name shows before any calculation, or else the empty text."""
        return self.stored(self.names[name])[0] if name in self.names else ""

    def _sheet_part(self, sheet: str) -> bytes:
        entry = next(
            entry for entry in self._elements("xl/workbook.xml", "sheet") if entry.get("name") == sheet
        )
        links = self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        target = next(link.get("Target", "") for link in links if link.get("Id") in entry.attrib.values())
        return self._part(target[1:] if target.startswith("/") else f"xl/{target}")

    def filled_down(self, sheet: str) -> list[Span]:
        """Cells that the file stores as copies of the formula just above them, which saves reading each."""
        if sheet not in self._filled:
            part = self._sheet_part(sheet)
            copies = Counter(_COPY.findall(part))
            self._filled[sheet] = [
                Span(sheet, column_index_from_string(column.decode()), int(first) + 1, int(last))
                for column, first, last, number in _ORIGINAL.findall(part)
                if copies[number] == int(last) - int(first)
            ]
        return self._filled[sheet]

    def hidden_rows(self, sheet: str) -> list[int]:
        """A file does not say whether it was a filter, an outline or a reader who hid them."""
        part = self._sheet_part(sheet)
        if not _HIDDEN.search(part):
            return []
        with readable(self.name):
            rows = ElementTree.fromstring(part).iterfind(".//{*}row")
            return [int(row.get("r", 0)) for row in rows if row.get("hidden") in ("1", "true")]

    @cached_property
    def record(self) -> tuple[int, Any]:
        """The format version, and the record as it was stored."""
        version = self.stored(self.names["format_version"])[0]
        if isinstance(version, float) and version > FORMAT_VERSION:
            raise InputError(f"{self.name} was made by a later release. Upgrade roc-workbook to check it.")
        try:
            stored = unsealed("".join(map(str, self.stored(self.names["workbook_record"]))))
        except ValueError:
            raise self.damaged_record() from None
        if "manifest" not in stored:
            return 1, stored
        return (2 if version == 2 else 3), stored

    def damaged_record(self) -> InputError:
        return InputError(f"{self.name} cannot be checked: our record in it is damaged.")

    def refuse_without_record(self) -> None:
        if not {"format_version", "workbook_record"} <= self.names.keys():
            raise self._without_record()

    def _without_record(self) -> InputError:
        if "your_roc_auc" in self.names:
            return InputError(
                f"{self.name} is a student's copy of an exercise, which holds no working to check. "
                "Give its key to --check, or mark it with --mark."
            )
        if any(_RECORD.match(str(row[0])) for sheet in self.sheets for row in self.rows(sheet) if row):
            return InputError(
                f"{self.name} was made by make-workbook, but has lost its defined names, which its "
                "formulas and the check need. Some programs drop them on saving. Check another copy."
            )
        return self._not_ours("it lacks our record")
