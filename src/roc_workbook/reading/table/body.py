"""The rows of a table under its header, read a column at a time.

A column is referred to by its place, from 0. Only the columns in use are held in memory, so a wide file
is gone through again for each question about it.
"""

import re
from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Ints
from roc_workbook.cases.table import Note
from roc_workbook.errors import InputError, listing, nearest_hint, quoted
from roc_workbook.reading.cells.raw import (
    EmptyTableError,
    Grid,
    NamedColumns,
    NumberedRow,
    Origin,
    RawCell,
    RawColumn,
    as_text,
    one_line,
)
from roc_workbook.reading.table.header import TableStart, find_start
from roc_workbook.reading.table.names import SummaryWord, name_key, summary_word
from roc_workbook.text import text_key

# Rows are turned into columns this many at a time, which is quicker than cell by cell.
_CHUNK_ROWS = 500
# This many distinct values are enough to tell labels from scores, and row numbers from either.
_VALUES_SAMPLED = 200
# Identifiers that are not in use are kept only to look for repeats, which is worth only so much memory.
_IDENTIFIERS_KEPT = 1_000_000
# psql and SQL Server end their output with a line such as "(40 rows)" or "(40 rows affected)".
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")


@dataclass
class Extract:
    """Some columns of a table, with what was noticed about its rows while they were read."""

    # The line of each row.
    lines: Ints
    columns: dict[int, RawColumn]
    # By row, for the rows that start with a word such as Total.
    summary_words: dict[int, SummaryWord]
    # The first rows of a column of identifiers that is not in use.
    identifiers: RawColumn | None = None
    # The lines on which the header stands again, as where files were joined. They are not among the rows.
    repeated_headers: list[int] = field(default_factory=list)


class Body(ABC):
    """A table whose columns are known by name or number, whatever format it came in."""

    def __init__(self, origin: Origin, names: Sequence[str], has_header: bool, first_column: int = 1) -> None:
        self.origin = origin
        self.names = [one_line(name) for name in names]
        self.has_header = has_header
        self.notes: list[Note] = []
        self._first_column = first_column

    @property
    @abstractmethod
    def samples(self) -> list[list[RawCell]]:
        """Each column's first distinct values. All rows are searched, as a file may be sorted by class."""

    @abstractmethod
    def extract(self, wanted: Iterable[int], identifier: int | None = None) -> Extract:
        """Read the wanted columns, and the first rows of the column `identifier`."""

    def title(self, column: int) -> str:
        """What a message calls the column: its name, or else its number."""
        return self.names[column] or f"column {column + self._first_column}"

    def titles(self, columns: Iterable[int]) -> str:
        return listing([quoted(self.title(column)) for column in columns])

    def find(self, wanted: str, option: str) -> int:
        """The column that the user gave for an option, by its name or else by its number."""
        wanted = one_line(wanted)
        # An exact match comes first, then one that ignores letter case, then one that ignores punctuation.
        for key_of in (str, text_key, name_key):
            key = key_of(wanted)
            matches = [column for column, name in enumerate(self.names) if key and key_of(name) == key]
            if len(matches) == 1:
                return matches[0]
            if matches:
                numbers = " or ".join(str(column + self._first_column) for column in matches)
                raise self.origin.error(
                    f"several columns are called {quoted(wanted)}. Give {option} as {numbers}."
                )
        if number := re.fullmatch(r"(?:column )?([0-9]{1,5})", wanted):
            column = int(number[1]) - self._first_column
            if 0 <= column < len(self.names):
                return column
        raise self._no_such_column(wanted, option)

    def _no_such_column(self, wanted: str, option: str) -> InputError:
        span = f"from {self._first_column} to {self._first_column + len(self.names) - 1}"
        if self.has_header:
            choices = f"The columns, numbered {span}, are {self.titles(range(len(self.names)))}."
        else:
            choices = f"No header was found: give a number {span}, or --header-line."
        return self.origin.error(
            f"there is no column {quoted(wanted)} for {option}.{nearest_hint(wanted, self.names)} {choices}"
        )

    def _raw_column(self, column: int, cells: list[RawCell], lines: Ints) -> RawColumn:
        return RawColumn(self.title(column), cells, lines[: len(cells)], self.origin)


def body_of(
    cells: Grid | NamedColumns, header_line: int | None = None, wanted_names: Sequence[str] = ()
) -> Body:
    """The table among these cells. In a grid, a row with the `wanted_names` is a likely header."""
    if isinstance(cells, NamedColumns):
        return _ColumnBody(cells)
    return _RowBody(cells, find_start(cells, header_line, wanted_names))


class _ColumnBody(Body):
    """The table of a source that states its columns, and hands them over one at a time."""

    def __init__(self, table: NamedColumns) -> None:
        if table.row_count > limits.ROWS_READ:
            raise table.origin.too_many_rows()
        if len(table.names) > limits.COLUMNS:
            raise table.origin.too_many_columns()
        if not table.row_count or not table.names:
            raise EmptyTableError(table.origin)
        super().__init__(table.origin, table.names, has_header=True)
        self._lines = np.arange(1, table.row_count + 1)
        self._cells = table.cells

    @cached_property
    def samples(self) -> list[list[RawCell]]:
        distinct = (dict.fromkeys(self._cells(column)) for column in range(len(self.names)))
        return [list(islice(cells, _VALUES_SAMPLED)) for cells in distinct]

    def extract(self, wanted: Iterable[int], identifier: int | None = None) -> Extract:
        columns = {
            column: self._raw_column(column, self._cells(column), self._lines)
            for column in dict.fromkeys(wanted)
        }
        leftmost = columns[0].cells if 0 in columns else self._cells(0)
        summary_words = {row: word for row, cell in enumerate(leftmost) if (word := summary_word([cell]))}
        extract = Extract(self._lines, columns, summary_words)
        if identifier is not None:
            cells = self._cells(identifier)[:_IDENTIFIERS_KEPT]
            extract.identifiers = self._raw_column(identifier, cells, self._lines)
        return extract


class _RowBody(Body):
    """The table of a text file or a sheet, which comes a row at a time."""

    def __init__(self, grid: Grid, start: TableStart) -> None:
        super().__init__(grid.origin, start.names, start.header is not None, grid.first_column)
        self._grid = grid
        self._start = start
        if start.skipped_lines:
            skipped = grid.origin.at(start.skipped_lines)
            self.notes.append(Note(f"Not read, as it stands above the cases: {skipped}."))

    @cached_property
    def samples(self) -> list[list[RawCell]]:
        # Each dict serves as a set that keeps its order.
        seen: list[dict[RawCell, None]] = [{} for _ in self.names]
        # The row "Total,17" would make a third class of a column with two, so such rows are set aside.
        set_aside: list[Sequence[RawCell]] = []
        rows = self._rows(repeated_headers=[])
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            plain = []
            for _, cells in chunk:
                if not summary_word(cells):
                    plain.append(cells)
                elif len(set_aside) < _VALUES_SAMPLED:
                    set_aside.append(cells)
            for values, column in zip(seen, zip(*plain, strict=True), strict=False):
                if len(values) < _VALUES_SAMPLED:
                    values.update(dict.fromkeys(column))
        # If the classes are "total" and "partial", though, the rows set aside hold the second of them.
        if len(set_aside) > 1:
            for values, column in zip(seen, zip(*set_aside, strict=True), strict=True):
                if len(values) < 2:
                    values.update(dict.fromkeys(column))
        return [list(islice(values, _VALUES_SAMPLED)) for values in seen]

    def extract(self, wanted: Iterable[int], identifier: int | None = None) -> Extract:
        kept: dict[int, list[RawCell]] = {column: [] for column in wanted}
        line_numbers = array("q")  # Millions of these take far less memory than they would in a list.
        summary_words = {}
        repeated_headers: list[int] = []
        identifiers: list[RawCell] = []
        for row, (line, cells) in enumerate(self._rows(repeated_headers)):
            if word := summary_word(cells):
                summary_words[row] = word
            line_numbers.append(line)
            for column, values in kept.items():
                values.append(cells[column])
            if identifier is not None and row < _IDENTIFIERS_KEPT:
                identifiers.append(cells[identifier])
        if len(line_numbers) > limits.ROWS_READ:
            raise self.origin.too_many_rows()

        lines = np.array(line_numbers, dtype=np.int64)
        columns = {column: self._raw_column(column, cells, lines) for column, cells in kept.items()}
        extract = Extract(lines, columns, summary_words, repeated_headers=repeated_headers)
        if identifier is not None:
            extract.identifiers = self._raw_column(identifier, identifiers, lines)
        return extract

    def _rows(self, repeated_headers: list[int]) -> Iterator[NumberedRow]:
        """The table's rows, each with a cell for every column. Repeats of the header go into the list."""
        first_line = self._start.first_line
        header = self._start.header
        width = len(self.names)
        for line, cells in self._grid.rows():
            if line < first_line:
                continue
            if cells == header:
                repeated_headers.append(line)
            elif len(cells) == width:
                yield line, cells
            elif not _ROW_COUNT.fullmatch(" ".join(map(as_text, cells))):
                yield line, self._fitted(line, cells, width)

    def _fitted(self, line: int, cells: Sequence[RawCell], width: int) -> Sequence[RawCell]:
        """A short row filled up with empty cells, or a long one without its empty end."""
        if len(cells) < width:
            # Between spaces nothing shows which cell is the empty one, so only the first is trusted.
            known = cells[:1] if self.origin.delimiter == " " else cells
            return list(known) + [""] * (width - len(known))
        if any(map(as_text, cells[width:])):
            raise self.origin.error(
                f"{len(cells)} cells where the table has {width}. "
                "Put quotes around cells that hold the delimiter, "
                "such as numbers with a decimal comma, or name another with --delimiter.",
                line,
            )
        return cells[:width]
