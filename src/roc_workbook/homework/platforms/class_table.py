"""The cells of a class list, and the same list with one column filled in."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from io import StringIO
from itertools import islice
from pathlib import Path

from roc_workbook import limits
from roc_workbook.homework.platforms.lists import for_excel
from roc_workbook.messages import Message
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.raw import Grid, NamedColumns, Origin, as_text, one_line
from roc_workbook.reading.formats.delimited import encoding_of
from roc_workbook.reading.formats.load import Upload, file_cells, named_bytes, unpacked
from roc_workbook.reading.table.names import name_key

NO_STUDENTS = "there are no students in it."
TOO_MANY_STUDENTS = f"more than {limits.VARIANTS:,} students. Split the list."
# A title may stand above the header, which is looked for in this many rows.
_FIRST_ROWS = 10
# This leaves room for the rows that are no students.
_MOST_ROWS = limits.VARIANTS + 100
# A spreadsheet would run a formula or a call in a CSV file. A cell such as -2 or +49 30 1234 is harmless.
_RUNS = re.compile(r"=|[-+@].*[^\W\d] ?[(|!]")


@dataclass(frozen=True)
class ClassTable:
    """A column is referred to by its place, from 0, and a row by its line in the file."""

    origin: Origin
    headings: Sequence[str]
    # It is 0 if there is no header.
    header_line: int
    rows: Mapping[int, Sequence[str]]
    # For a text file, its bytes and their encoding.
    data: bytes = b""
    encoding: str = ""

    @property
    def is_canvas(self) -> bool:
        return "ID" in self.headings and any(re.fullmatch("SIS .*|Section", each) for each in self.headings)

    def rewritten(
        self, column: int, cells: Mapping[int, str], kept: Collection[int], dropped_lines: Collection[int]
    ) -> bytes:
        """The list with these cells, by line, and the `kept` columns. Platforms are strict, so no other
        cell changes by a byte. The column may be a new one after the last.
        """
        delimiter = self.origin.delimiter or ","
        text = ""
        for line, written, line_end in self._written_rows():
            if line in self.rows or line == self.header_line:
                written += [""] * (column + 1 - len(written))
                if line in cells:
                    written[column] = _quoted(cells[line], delimiter, always=written[column].startswith('"'))
                written = [
                    cell for place, cell in enumerate(written) if place in kept or place >= len(self.headings)
                ]
            if line not in dropped_lines:
                text += delimiter.join(written) + line_end
        return text.encode(self.encoding, "replace") if self.encoding else for_excel(text)

    def _written_rows(self) -> Iterator[tuple[int, list[str], str]]:
        """Each row's line, its cells as a text file has them, with any quotation marks, and its line end."""
        if not self.origin.delimiter:
            header = {self.header_line: self.headings} if self.header_line else {}
            for line, row in (header | dict(self.rows)).items():
                yield line, [_quoted(f"'{cell}" if _RUNS.match(cell) else cell, ",") for cell in row], "\r\n"
            return
        mark = re.escape(self.origin.delimiter)
        lines = StringIO(self.data.decode(self.encoding), newline="").readlines()
        reader = csv.reader(lines, delimiter=self.origin.delimiter, skipinitialspace=True)
        start = 0
        for _ in reader:
            record = "".join(lines[start : reader.line_num])
            text = record.rstrip("\r\n")
            cells = re.findall(
                f'{mark}([ \ufeff]*(?:"(?:[^"]|"")*")?[^{mark}]*)', self.origin.delimiter + text
            )
            yield start + 1, cells, record[len(text) :]
            start = reader.line_num


def _quoted(cell: str, delimiter: str, always: bool = False) -> str:
    return '"' + cell.replace('"', '""') + '"' if always or delimiter in cell or '"' in cell else cell


def read_class_table(path: str | Path | Upload, options: ReadOptions, known: Collection[str]) -> ClassTable:
    """Reads any format that cases can be read from. `known` has the `name_key` of each usual heading."""
    name, data = named_bytes(path)
    cells = file_cells(name, data, options)
    if isinstance(cells, NamedColumns):
        return _table_of(_as_grid(cells), 1, known)
    if not cells.origin.delimiter:
        return _table_of(cells, options.header_line, known)

    # The reader knows a delimiter by the numbers that it sets apart, and a class list may have none.
    delimiters = ["tab"] if options.header_line == 0 else ["tab", ";", "|", ","]
    tables = []
    for delimiter in [options.delimiter] if options.delimiter else delimiters:
        grid = file_cells(name, data, replace(options, delimiter=delimiter))
        assert isinstance(grid, Grid)
        tables.append(_table_of(grid, options.header_line, known))
    table = max(tables, key=lambda table: _header_merit(table.headings, known))
    text = unpacked(name, data)
    return replace(table, data=text, encoding=options.encoding or encoding_of(text, table.origin))


def _as_grid(columns: NamedColumns) -> Grid:
    rows = [columns.names, *zip(*map(columns.cells, range(len(columns.names))), strict=True)]
    return Grid(Origin(columns.origin.name, "row"), lambda: enumerate(rows, 1))


def _table_of(grid: Grid, header_line: int | None, known: Collection[str]) -> ClassTable:
    rows = {line: [one_line(as_text(cell)) for cell in row] for line, row in islice(grid.rows(), _MOST_ROWS)}
    if len(rows) == _MOST_ROWS:
        raise grid.origin.error(TOO_MANY_STUDENTS)
    if not rows:
        raise grid.origin.error(NO_STUDENTS)
    if header_line is None:
        # A word that many rows have is no heading.
        uses = Counter(name_key(cell) for row in rows.values() for cell in row)
        known = [heading for heading in known if uses[heading] == 1]
        header_line = max(list(rows)[:_FIRST_ROWS], key=lambda line: _header_merit(rows[line], known))
    if header_line and header_line not in rows:
        raise grid.origin.error(
            Message("{header_line:{given}} names no line with a header.", given=header_line)
        )
    headings = rows.get(header_line) or [str(place + 1) for place in range(max(map(len, rows.values())))]
    width = len(headings)
    body = {line: [*row, *[""] * (width - len(row))] for line, row in rows.items() if line > header_line}
    return ClassTable(grid.origin, headings, header_line, body)


def _header_merit(cells: Sequence[str], known: Collection[str]) -> tuple[int, int]:
    """A header has the most usual headings, or else the most cells."""
    return sum(name_key(cell) in known for cell in cells), sum(map(bool, cells))
