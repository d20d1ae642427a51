"""The half of office.py that needs `uno`. It answers each line of JSON with one, until its input ends."""

import json
import os
import signal
import subprocess
import sys
import time
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException
from com.sun.star.sheet import TableFilterField
from com.sun.star.sheet.CellDeleteMode import UP
from com.sun.star.sheet.CellFlags import DATETIME, FORMULA, STRING, VALUE
from com.sun.star.sheet.CellInsertMode import DOWN
from com.sun.star.sheet.FilterOperator import EQUAL
from com.sun.star.sheet.FormulaResult import ERROR
from com.sun.star.table import TableSortField
from com.sun.star.table.TableOrientation import ROWS

_FORMATS = {".xlsx": "Calc MS Excel 2007 XML", ".ods": "calc8"}

# Left alone, LibreOffice shows the stored values of a file that it opens, and leaves a lock file beside it.
# Threads are on by default, and are named so that the tests keep them.
_SETTINGS = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item>
<item oor:path="/org.openoffice.Office.Calc/Formula/Calculation">
<prop oor:name="UseThreadedCalculationForFormulaGroups" oor:op="fuse"><value>true</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="UseLocking" oor:op="fuse"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>en-US</value></prop></item>
</oor:items>"""


def _properties(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def _values(cells):
    def shown(value, row, column):
        if value not in (None, ""):
            return value
        # The array has None for an error, and "" for an empty cell and for empty text alike.
        cell = cells.getCellByPosition(column, row)
        return cell.String if cell.Formula else None

    return [[shown(value, r, c) for c, value in enumerate(row)] for r, row in enumerate(cells.DataArray)]


class Document:
    def __init__(self, book):
        self._book = book

    def _sheet(self, sheet):
        return self._book.Sheets.getByName(sheet)

    def _cells(self, sheet, cells):
        return self._sheet(sheet).getCellRangeByName(cells)

    def _autofilter(self, sheet):
        number = self._sheet(sheet).RangeAddress.Sheet
        return self._book.getPropertyValue("UnnamedDatabaseRanges").getByTable(number)

    def _field(self, sheet, letter):
        column = self._cells(sheet, f"{letter}1").CellAddress.Column
        area = self._autofilter(sheet).DataArea
        if not area.StartColumn <= column <= area.EndColumn:
            raise ValueError(f"column {letter} of {sheet} has no filter button")
        return column - area.StartColumn

    def _filter(self, sheet, change):
        cells = self._autofilter(sheet).ReferredCells
        descriptor = cells.createFilterDescriptor(False)
        descriptor.ContainsHeader = True
        descriptor.FilterFields = tuple(change(descriptor.FilterFields))
        cells.filter(descriptor)

    def type(self, sheet, cell, value):
        """A number, text, `=formula` as Excel spells it, or None to clear."""
        target = self._cells(sheet, cell)
        if value is None:
            target.clearContents(VALUE | DATETIME | STRING | FORMULA)
        elif not isinstance(value, str):
            target.Value = value
        elif value.startswith("="):
            parser = self._book.createInstance("com.sun.star.sheet.FormulaParser")
            parser.CompileEnglish = True
            parser.FormulaConvention = uno.getConstantByName("com.sun.star.sheet.AddressConvention.XL_A1")
            mapper = self._book.createInstance("com.sun.star.sheet.FormulaOpCodeMapper")
            language = uno.getConstantByName("com.sun.star.sheet.FormulaLanguage.XL_ENGLISH")
            parser.OpCodeMap = mapper.getAvailableMappings(language, 0x7FFFFFFF)
            target.setTokens(parser.parseFormula(value[1:], target.CellAddress))
        else:
            target.String = value

    def sort(self, sheet, column_letter, descending=False):
        field = TableSortField(Field=self._field(sheet, column_letter), IsAscending=not descending)
        fields = uno.Any("[]com.sun.star.table.TableSortField", (field,))
        self._autofilter(sheet).ReferredCells.sort(
            _properties(SortFields=fields, ContainsHeader=True, BindFormatsToContent=True)
        )

    def filter(self, sheet, column_letter, value):
        """Filters on other columns stay."""
        field = TableFilterField(Field=self._field(sheet, column_letter), Operator=EQUAL)
        if isinstance(value, str):
            field.StringValue = value
        else:
            field.IsNumeric, field.NumericValue = True, value
        self._filter(sheet, lambda fields: [*(kept for kept in fields if kept.Field != field.Field), field])

    def standard_filter(self, sheet, cells, column, value):
        """In place, on cells that have no filter buttons. `column` counts from 0."""
        self._autofilter(sheet).AutoFilter = False
        table = self._cells(sheet, cells)
        descriptor = table.createFilterDescriptor(True)
        descriptor.ContainsHeader = True
        descriptor.FilterFields = (TableFilterField(Field=column, Operator=EQUAL, StringValue=value),)
        table.filter(descriptor)

    def hide_rows(self, sheet, first, last, hidden=True):
        self._cells(sheet, f"A{first}:A{last}").Rows.IsVisible = not hidden

    def collapse_outline(self, sheet, first, last):
        rows = self._cells(sheet, f"A{first}:A{last}").RangeAddress
        self._sheet(sheet).group(rows, ROWS)
        self._sheet(sheet).hideDetail(rows)

    def paste(self, sheet, cells, rows):
        self._cells(sheet, cells).DataArray = tuple(map(tuple, rows))

    def clear_filter(self, sheet):
        self._filter(sheet, lambda _: [])

    def move(self, sheet, cells, to_cell):
        """Cut and paste, so that references follow the cells."""
        source, target = self._cells(sheet, cells), self._cells(sheet, to_cell)
        self._sheet(sheet).moveRange(target.CellAddress, source.RangeAddress)

    def copy(self, sheet, cells, to_cell):
        source, target = self._cells(sheet, cells), self._cells(sheet, to_cell)
        self._sheet(sheet).copyRange(target.CellAddress, source.RangeAddress)

    def insert_rows(self, sheet, row, count=1):
        self._sheet(sheet).Rows.insertByIndex(row - 1, count)

    def delete_rows(self, sheet, row, count=1):
        self._sheet(sheet).Rows.removeByIndex(row - 1, count)

    def insert_cell(self, sheet, cell):
        self._sheet(sheet).insertCells(self._cells(sheet, cell).RangeAddress, DOWN)

    def delete_cell(self, sheet, cell):
        self._sheet(sheet).removeRange(self._cells(sheet, cell).RangeAddress, UP)

    def insert_column(self, sheet, letter):
        self._cells(sheet, f"{letter}1").Columns.insertByIndex(0, 1)

    def delete_column(self, sheet, letter):
        self._cells(sheet, f"{letter}1").Columns.removeByIndex(0, 1)

    def values(self, sheet, cells):
        """Rows of values, with None for an empty cell and an error as its text."""
        return _values(self._cells(sheet, cells))

    def visible_rows(self, sheet, first, last):
        rows = self._sheet(sheet).Rows
        return [row for row in range(first, last + 1) if rows.getByIndex(row - 1).IsVisible]

    def named(self, *names):
        """A value for the name of a cell, and rows for the name of a range."""
        found = {}
        for name in names:
            defined = self._book.NamedRanges.getByName(name)
            rows = [["#REF!"]] if "#REF!" in defined.Content else _values(defined.ReferredCells)
            found[name] = rows[0][0] if len(rows) == len(rows[0]) == 1 else rows
        return found

    def errors(self):
        return [
            f"{sheet.Name}!{cell.AbsoluteName.rpartition('.')[2].replace('$', '')}"
            for sheet in self._book.Sheets
            for cell in sheet.queryFormulaCells(ERROR).Cells
        ]

    def recalculate(self):
        """No other method forces this, so a stale value shows as it would to a user."""
        self._book.calculateAll()

    def save(self, path):
        path = Path(path).resolve()
        self._book.storeToURL(path.as_uri(), _properties(FilterName=_FORMATS[path.suffix]))

    def close(self):
        self._book.close(True)


def _connect(connection, process):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(NoConnectException):
            context = resolver.resolve(f"uno:{connection}StarOffice.ComponentContext")
            return context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
        time.sleep(0.1)
    raise RuntimeError("LibreOffice did not start")


@contextmanager
def _desktop(profile):
    (profile / "user").mkdir()
    (profile / "user/registrymodifications.xcu").write_text(_SETTINGS)
    connection = f"pipe,name={uuid4().hex};urp;"
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", f"--accept={connection}"]
    # In a process group of its own, since `soffice` is only a launcher.
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, process_group=0) as process:
        try:
            desktop = _connect(connection, process)
            yield desktop
            with suppress(DisposedException):
                desktop.terminate()
            process.wait(10)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def main(profile):
    documents = []
    with _desktop(Path(profile).resolve()) as desktop:

        def load(path):
            url = Path(path).resolve(strict=True).as_uri()
            book = desktop.loadComponentFromURL(url, "_blank", 0, _properties(Hidden=True))
            if book is None:
                raise ValueError(f"LibreOffice cannot open {path}")
            documents.append(Document(book))
            return len(documents) - 1

        for line in sys.stdin:
            document, method, args, kwargs = json.loads(line)
            try:
                function = load if method == "open" else getattr(documents[document], method)
                answer = {"result": function(*args, **kwargs)}
            except Exception:
                answer = {"error": traceback.format_exc()}
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
