"""A workbook as someone saved it: its names, its stored values, and our record in it."""

from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from openpyxl.utils.cell import range_to_tuple

from roc_workbook import limits
from roc_workbook.errors import InputError
from roc_workbook.reading.formats import file_bytes
from roc_workbook.reading.workbooks import open_workbook, plain_cell, readable
from roc_workbook.record import FORMAT_VERSION, Record


@dataclass(frozen=True)
class Span:
    """Cells down one column."""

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
        return cls(sheet.replace("''", "'"), column, first, last) if column and first and last else None


class SavedWorkbook:
    def __init__(self, path: str | Path) -> None:
        self.name = str(path)
        self.data = file_bytes(path)
        if not self.data.startswith(b"PK"):
            raise self._not_ours("it is not an .xlsx file")
        self._book = open_workbook(self.name, self.data, limits.CHECKED_UNPACKED_BYTES)
        self.sheets: list[str] = self._book.sheet_names
        self._loaded: tuple[str, list[list[Any]]] = ("", [])

    def _not_ours(self, reason: str) -> InputError:
        return InputError(
            f"{self.name} is not a workbook of make-workbook: {reason}. --check takes the .xlsx file that "
            "this command wrote, or a saved copy of it; of an exercise, the key."
        )

    @cached_property
    def names(self) -> dict[str, Span]:
        with readable(self.name), ZipFile(BytesIO(self.data)) as package:
            if "xl/workbook.xml" not in package.namelist():
                raise self._not_ours("it is not an .xlsx file")
            found = ElementTree.fromstring(package.read("xl/workbook.xml")).findall(".//{*}definedName")
        spans = {
            name.get("name", ""): Span.at(name.text or "")
            for name in found
            if name.get("localSheetId") is None
        }
        return {name: span for name, span in spans.items() if span and span.sheet in self.sheets}

    def _rows(self, name: str) -> list[list[Any]]:
        if self._loaded[0] != name:
            with readable(self.name):
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
                self._loaded = name, sheet.to_python(skip_empty_area=False, preserve_errors=True)
        return self._loaded[1]

    def count_below(self, span: Span) -> int:
        below = replace(span, first=span.last + 1, last=len(self._rows(span.sheet)))
        return sum(value != "" for value in self.stored(below))

    def stored(self, span: Span) -> list[Any]:
        """What the cells show before any calculation. Empty cells give the empty text."""
        rows = self._rows(span.sheet)[span.first - 1 : span.last]
        cells = [plain_cell(row[span.column - 1]) if span.column <= len(row) else "" for row in rows]
        return cells + [""] * (span.last - span.first + 1 - len(cells))

    @cached_property
    def record(self) -> Record:
        if not {"format_version", "workbook_record"} <= self.names.keys():
            raise self._not_ours("it lacks the record on the Checks sheet")
        version = self.stored(self.names["format_version"])[0]
        if isinstance(version, float) and version > FORMAT_VERSION:
            raise InputError(f"{self.name} was made by a later release. Upgrade roc-workbook to check it.")
        try:
            return Record.from_json("".join(map(str, self.stored(self.names["workbook_record"]))))
        except ValueError:
            raise self._not_ours("the record on its Checks sheet is damaged") from None
