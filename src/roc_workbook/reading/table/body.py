"""The rows of a table under its header, read a column at a time.

A column is referred to by its place, from 0. Only the columns that were asked for are held in memory.
They are kept, so that a large file is not gone through again for each answer to a question.
"""

import re
from abc import ABC, abstractmethod
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from roc_workbook import limits
from roc_workbook.cases.table import Note
from roc_workbook.common.arrays import Flags, Ints
from roc_workbook.common.text import text_key
from roc_workbook.errors import Choice, listing, nearest_hint, unlikeness
from roc_workbook.messages import Message, Option, Remedy, Text, quoted
from roc_workbook.reading.cells.raw import (
    EmptyTableError,
    Grid,
    NamedColumns,
    NumberedRow,
    Origin,
    RawCell,
    RawColumn,
    a_few,
    as_text,
    one_line,
)
from roc_workbook.reading.table.header import TableStart, find_start
from roc_workbook.reading.table.lines import Lines
from roc_workbook.reading.table.names import SummaryWord, name_key, summary_word

# Rows are turned into columns this many at a time, which is quicker than cell by cell.
_CHUNK_ROWS = 500
# This many distinct values are enough to tell labels from scores, and row numbers from either.
VALUES_SAMPLED = 200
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
    # The lines that are not among the rows, by the reason: "repeated_header", as where files were put
    # together, or "outside_lines".
    skipped: dict[str, list[int]] = field(default_factory=dict)

    def first_rows(self, count: int) -> "Extract":
        rows = np.arange(len(self.lines)) < count
        return Extract(
            self.lines[rows],
            {place: column.keep(rows) for place, column in self.columns.items()},
            {row: word for row, word in self.summary_words.items() if row < count},
        )


class Survey(NamedTuple):
    """A first look at all the columns."""

    # Each column's first distinct values. All rows are searched, as a file may be sorted by class.
    samples: list[list[RawCell]]
    row_count: int


class Body(ABC):
    """A table whose columns are known by name or number, whatever format it came in."""

    def __init__(
        self,
        origin: Origin,
        names: Sequence[str],
        lines: Lines,
        has_header: bool = True,
        first_column: int = 1,
    ) -> None:
        self.origin = origin
        self.names = [one_line(name) for name in names]
        # The lines that may hold cases.
        self.lines = lines
        self.has_header = has_header
        self.first_column = first_column
        self.notes: list[Note] = []
        # The name of the column that the file itself marks as its weights, if any.
        self.declared_weight = ""
        # The places of the columns that the first rows seldom fill. None of them is used unasked.
        self.mostly_empty: set[int] = set()
        self._kept: Extract | None = None

    @property
    @abstractmethod
    def survey(self) -> Survey: ...

    @abstractmethod
    def written_rows(self) -> Iterator[NumberedRow]:
        """The rows as they stand in a file, however many cells they have. A data frame gives no cells."""

    @abstractmethod
    def _read(self, wanted: Sequence[int], identifier: int | None) -> Extract:
        """Go through the rows for these columns."""

    @property
    def samples(self) -> list[list[RawCell]]:
        return self.survey.samples

    def extract(self, wanted: Iterable[int], identifier: int | None = None) -> Extract:
        """The wanted columns, and the first rows of the column `identifier`."""
        wanted = list(dict.fromkeys(wanted))
        if self._kept is None:
            self._kept = self._read(wanted, identifier)
        kept = self._kept
        lacking = [column for column in wanted if column not in kept.columns]
        lacks_identifiers = identifier is not None and (
            kept.identifiers is None or kept.identifiers.name != self.title(identifier)
        )
        if lacking or lacks_identifiers:
            further = self._read(lacking, identifier)
            kept.columns.update(further.columns)
            kept.identifiers = further.identifiers or kept.identifiers
        return replace(
            kept,
            columns={column: kept.columns[column] for column in wanted},
            identifiers=None if identifier is None else kept.identifiers,
        )

    def title(self, column: int) -> str:
        """What a message calls the column: its name, or else its number."""
        return self.names[column] or f"column {column + self.first_column}"

    def titles(self, columns: Iterable[int]) -> str:
        return listing([quoted(self.title(column)) for column in columns])

    def shown(self, column: int) -> str:
        """The column as a choice shows it, such as "'risk' (0.9, 0.4, 0.7, ...)"."""
        title = quoted(self.title(column))
        if self.names[column] and self.names.count(self.names[column]) > 1:
            title += f" in column {column + self.first_column}"
        return f"{title} ({a_few(self.samples[column]) or 'empty'})"

    def reference(self, column: int) -> str:
        """What an option must say to find this column and no other."""
        name = self.names[column]
        if name and self.names.count(name) == 1:
            return name
        number = str(column + self.first_column)
        # Another column may have this number as its name.
        return f"column {number}" if number in self.names else number

    def find(self, wanted: str, keyword: str, value_for: Callable[[str], object] = str) -> int:
        """The column that the user gave for an option, by its name or else by its number.

        `value_for` gives the option's entire value if it named another column, for the choices.
        """
        wanted = one_line(wanted)
        option = Option(keyword)

        def choices(columns: Iterable[int]) -> list[Choice]:
            return [Choice(self.shown(each), {keyword: value_for(self.reference(each))}) for each in columns]

        # An exact match comes first, then one that ignores letter case, then one that ignores punctuation.
        for key_of in (str, text_key, name_key):
            key = key_of(wanted)
            matches = [column for column, name in enumerate(self.names) if key and key_of(name) == key]
            if len(matches) == 1:
                return matches[0]
            if matches:
                numbers = " or ".join(str(column + self.first_column) for column in matches)
                remedy = Remedy("Give {option} as {numbers}.", option=option, numbers=numbers)
                raise self.origin.error(
                    f"several columns are called {quoted(wanted)}." + remedy, choices=choices(matches)
                )
        if number := re.fullmatch(r"(?:column )?([0-9]{1,5})", wanted):
            column = int(number[1]) - self.first_column
            if 0 <= column < len(self.names):
                return column
        filled_columns = [column for column, cells in enumerate(self.samples) if a_few(cells)]
        nearest_first = sorted(filled_columns, key=lambda column: unlikeness(wanted, self.names[column]))
        raise self.origin.error(self._no_such_column(wanted, option), choices=choices(nearest_first))

    def _no_such_column(self, wanted: str, option: Option) -> Message:
        span = f"from {self.first_column} to {self.first_column + len(self.names) - 1}"
        if self.has_header:
            known: Text = f" The columns, numbered {span}, are {self.titles(range(len(self.names)))}."
        else:
            known = Remedy("No header was found: give a number {span}, or {header_line}.", span=span)
        problem = Message("there is no column {wanted} for {option}.", wanted=quoted(wanted), option=option)
        return problem + nearest_hint(wanted, self.names) + known

    def _raw_column(self, column: int, cells: list[RawCell], lines: Ints) -> RawColumn:
        return RawColumn(self.title(column), cells, lines[: len(cells)], self.origin)


@dataclass(frozen=True)
class UnusedColumns:
    """The columns that have no role. They are read only when the cases give cause, since that is slow."""

    body: Body
    places: Sequence[int]
    # The rows of the body that are looked at.
    rows: Flags

    def read(self, places: Sequence[int]) -> list[RawColumn]:
        return [column.keep(self.rows) for column in self.body.extract(places).columns.values()]


def body_of(
    cells: Grid | NamedColumns,
    header_line: int | None = None,
    wanted_names: Sequence[str] = (),
    chosen: Lines | None = None,
    earlier: Body | None = None,
) -> Body:
    """The table among these cells. In a grid, a row with the `wanted_names` is a likely header.

    `earlier` is what the same cells and lines gave before. It is used again if the header is the same.
    """
    if isinstance(cells, NamedColumns):
        return earlier or _ColumnBody(cells, chosen)
    start = find_start(cells, header_line, wanted_names, chosen)
    if isinstance(earlier, _RowBody) and earlier.start == start:
        return earlier
    return _RowBody(cells, start, chosen)


class _ColumnBody(Body):
    """The table of a source that states its columns, and hands them over one at a time."""

    def __init__(self, table: NamedColumns, chosen: Lines | None) -> None:
        if table.row_count > limits.ROWS_READ:
            raise table.origin.too_many_rows()
        if len(table.names) > limits.COLUMNS:
            raise table.origin.too_many_columns()
        super().__init__(table.origin, table.names, chosen or Lines())
        self.declared_weight = table.declared_weight
        self._table = table
        self._is_chosen = np.zeros(table.row_count, dtype=bool)
        for first, last in self.lines.spans:
            self._is_chosen[first - 1 : last] = True
        self._lines = np.flatnonzero(self._is_chosen) + 1
        if not len(self._lines) or not table.names:
            raise EmptyTableError(table.origin)

    def _cells(self, column: int) -> list[RawCell]:
        cells = self._table.cells(column)
        return cells if self._is_chosen.all() else list(compress(cells, self._is_chosen.tolist()))

    @cached_property
    def survey(self) -> Survey:
        distinct = (dict.fromkeys(self._cells(column)) for column in range(len(self.names)))
        return Survey([list(islice(cells, VALUES_SAMPLED)) for cells in distinct], len(self._lines))

    def written_rows(self) -> Iterator[NumberedRow]:
        return ((int(line), ()) for line in self._lines)

    def _read(self, wanted: Sequence[int], identifier: int | None) -> Extract:
        columns = {column: self._raw_column(column, self._cells(column), self._lines) for column in wanted}
        leftmost = columns[0].cells if 0 in columns else self._cells(0)
        summary_words = {row: word for row, cell in enumerate(leftmost) if (word := summary_word([cell]))}
        outside = np.flatnonzero(~self._is_chosen) + 1
        extract = Extract(self._lines, columns, summary_words, skipped={"outside_lines": outside.tolist()})
        if identifier is not None:
            cells = self._cells(identifier)[:_IDENTIFIERS_KEPT]
            extract.identifiers = self._raw_column(identifier, cells, self._lines)
        return extract


class _RowBody(Body):
    """The table of a text file or a sheet, which comes a row at a time."""

    def __init__(self, grid: Grid, start: TableStart, chosen: Lines | None) -> None:
        lines = (chosen or Lines()).within(start.first_line)
        super().__init__(grid.origin, start.names, lines, start.header is not None, grid.first_column)
        self._grid = grid
        self._chosen = chosen
        self.start = start
        self.mostly_empty = start.mostly_empty
        if start.skipped_lines:
            skipped = grid.origin.at(start.skipped_lines)
            self.notes.append(Note(f"Not read, as it stands above the cases: {skipped}."))

    @cached_property
    def survey(self) -> Survey:
        # Each dict serves as a set that keeps its order.
        seen: list[dict[RawCell, None]] = [{} for _ in self.names]
        # The row "Total,17" would make a third class of a column with two, so such rows are set aside.
        set_aside: list[Sequence[RawCell]] = []
        rows = self._rows(skipped=defaultdict(list))
        row_count = 0
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            row_count += len(chunk)
            plain = []
            for _, cells in chunk:
                if not summary_word(cells):
                    plain.append(cells)
                elif len(set_aside) < VALUES_SAMPLED:
                    set_aside.append(cells)
            for values, column in zip(seen, zip(*plain, strict=True), strict=False):
                if len(values) < VALUES_SAMPLED:
                    values.update(dict.fromkeys(column))
        # If the classes are "total" and "partial", though, the rows set aside hold the second of them.
        if len(set_aside) > 1:
            for values, column in zip(seen, zip(*set_aside, strict=True), strict=True):
                if len(values) < 2:
                    values.update(dict.fromkeys(column))
        return Survey([list(islice(values, VALUES_SAMPLED)) for values in seen], row_count)

    def written_rows(self) -> Iterator[NumberedRow]:
        return (row for row in self._grid.rows() if row[0] in self.lines)

    def _read(self, wanted: Sequence[int], identifier: int | None) -> Extract:
        kept: dict[int, list[RawCell]] = {column: [] for column in wanted}
        line_numbers = array("q")  # Millions of these take far less memory than they would in a list.
        summary_words = {}
        skipped: dict[str, list[int]] = defaultdict(list)
        identifiers: list[RawCell] = []
        for row, (line, cells) in enumerate(self._rows(skipped)):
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
        extract = Extract(lines, columns, summary_words, skipped=skipped)
        if identifier is not None:
            extract.identifiers = self._raw_column(identifier, identifiers, lines)
        return extract

    def _rows(self, skipped: dict[str, list[int]]) -> Iterator[NumberedRow]:
        """The table's rows, each with a cell for every column. Other lines are entered in `skipped`."""
        first_line = self.start.first_line
        header = self.start.header
        chosen = self._chosen
        width = len(self.names)
        for line, cells in self._grid.rows():
            if line < first_line:
                continue
            if chosen is not None and line not in chosen:
                skipped["outside_lines"].append(line)
            elif cells == header:
                skipped["repeated_header"].append(line)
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
                f"{len(cells)} cells where the table has {width}."
                + " Put quotes around cells that hold the delimiter, such as numbers with a decimal comma."
                + Remedy("Or name another with {delimiter}."),
                line,
            )
        return cells[:width]
