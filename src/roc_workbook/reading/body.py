"""The rows of a table under its header, read a column at a time."""

import re
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Ints
from roc_workbook.errors import listing, nearest_hint, quoted
from roc_workbook.reading.header import Start
from roc_workbook.reading.names import name_key, summary_word
from roc_workbook.reading.raw import Grid, Line, Origin, Raw, RawColumn, as_text
from roc_workbook.text import printable, text_key

_CHUNK_ROWS = 500
# Enough to tell labels from scores, and a row number from either.
_VALUES_SAMPLED = 200
# Identifiers that are not in use are kept only to look for repeats, which is worth only so much memory.
_IDENTIFIERS_KEPT = 1_000_000
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")


@dataclass
class Extract:
    lines: Ints
    columns: dict[int, RawColumn]
    # The rows whose first filled cell is a word such as Total, with its column and the word.
    marks: dict[int, tuple[int, str]]
    identifiers: RawColumn | None = None
    repeated_headers: list[int] = field(default_factory=list)


class Body(ABC):
    def __init__(self, origin: Origin, names: Sequence[str], has_header: bool, first_column: int = 1) -> None:
        self.origin, self.has_header, self._first_column = origin, has_header, first_column
        self.names = [printable(" ".join(name.split())) for name in names]
        self.notes: list[str] = []

    @property
    @abstractmethod
    def values(self) -> list[list[Raw]]:
        """Each column's first distinct values. All rows are searched: a file may be sorted by class."""

    @abstractmethod
    def extract(self, wanted: Iterable[int], identifier: int | None = None) -> Extract:
        """Only these columns are kept, and the first rows of the `identifier`."""

    def title(self, column: int) -> str:
        return self.names[column] or f"column {column + self._first_column}"

    def titles(self, columns: Iterable[int]) -> str:
        return listing([quoted(self.title(column)) for column in columns])

    def find(self, wanted: str, option: str) -> int:
        """The column of this name, or else of this number."""
        wanted, first = printable(" ".join(wanted.split())), self._first_column
        for same in (str, text_key, name_key):
            matches = [c for c, name in enumerate(self.names) if same(name) and same(name) == same(wanted)]
            if len(matches) == 1:
                return matches[0]
            if matches:
                numbers = " or ".join(str(column + first) for column in matches)
                raise self.origin.error(
                    f"several columns are called {quoted(wanted)}. Give {option} as {numbers}."
                )
        number = re.fullmatch(r"(?:column )?([0-9]{1,5})", wanted)
        if number and 0 <= int(number[1]) - first < len(self.names):
            return int(number[1]) - first
        span = f"from {first} to {first + len(self.names) - 1}"
        known = f"The columns, numbered {span}, are {self.titles(range(len(self.names)))}."
        if not self.has_header:
            known = f"No header was found: give a number {span}, or --header-line."
        raise self.origin.error(
            f"there is no column {quoted(wanted)} for {option}.{nearest_hint(wanted, self.names)} {known}"
        )

    def _column(self, column: int, cells: list[Raw], lines: Ints) -> RawColumn:
        return RawColumn(self.title(column), cells, lines[: len(cells)], self.origin)


class ColumnBody(Body):
    """From a source that names its columns, and hands over one at a time."""

    def __init__(
        self, origin: Origin, names: Sequence[str], rows: int, cells: Callable[[int], list[Raw]]
    ) -> None:
        if rows > limits.ROWS_READ:
            raise origin.too_many_rows()
        if len(names) > limits.COLUMNS:
            raise origin.too_many_columns()
        if not rows or not names:
            raise origin.error("there are no cases in it. It needs a label and a score for each case.")
        super().__init__(origin, names, has_header=True)
        self._lines, self._cells = np.arange(1, rows + 1), cells

    @cached_property
    def values(self) -> list[list[Raw]]:
        return [list(islice(dict.fromkeys(self._cells(c)), _VALUES_SAMPLED)) for c in range(len(self.names))]

    def extract(self, wanted: Iterable[int], identifier: int | None = None) -> Extract:
        columns = {c: self._column(c, self._cells(c), self._lines) for c in dict.fromkeys(wanted)}
        first = columns[0].cells if 0 in columns else self._cells(0)
        marks = {row: mark for row, cell in enumerate(first) if (mark := summary_word([cell]))}
        extract = Extract(self._lines, columns, marks)
        if identifier is not None:
            cells = self._cells(identifier)[:_IDENTIFIERS_KEPT]
            extract.identifiers = self._column(identifier, cells, self._lines)
        return extract


class RowBody(Body):
    """From text or a sheet, where the table had to be found."""

    def __init__(self, grid: Grid, start: Start) -> None:
        super().__init__(grid.origin, start.names, start.header is not None, grid.first_column)
        self._grid, self._start = grid, start
        if start.skipped_lines:
            self.notes.append(
                f"Not read, as it stands above the cases: {grid.origin.at(start.skipped_lines)}."
            )

    @cached_property
    def values(self) -> list[list[Raw]]:
        seen: list[dict[Raw, None]] = [{} for _ in self.names]
        marked: list[Sequence[Raw]] = []
        rows = self._rows([])
        while chunk := [cells for _, cells in islice(rows, _CHUNK_ROWS)]:
            plain: list[Sequence[Raw]] = []
            for cells in chunk:
                (marked if summary_word(cells) else plain).append(cells)
            for values, column in zip(seen, zip(*plain, strict=True), strict=False):
                if len(values) < _VALUES_SAMPLED:
                    values.update(dict.fromkeys(column))
            del marked[_VALUES_SAMPLED:]
        # A total adds no value to a column, but such rows may be the only cases of their class.
        for values, column in zip(seen, zip(*marked, strict=True), strict=False):
            if len(values) < 2 and len(marked) > 1:
                values.update(dict.fromkeys(column))
        return [list(islice(values, _VALUES_SAMPLED)) for values in seen]

    def extract(self, wanted: Iterable[int], identifier: int | None = None) -> Extract:
        kept: dict[int, list[Raw]] = {column: [] for column in wanted}
        lines, marks, repeated_headers = array("q"), {}, list[int]()
        identifiers: list[Raw] = []
        for row, (line, cells) in enumerate(self._rows(repeated_headers)):
            if mark := summary_word(cells):
                marks[row] = mark
            lines.append(line)
            for column, values in kept.items():
                values.append(cells[column])
            if identifier is not None and row < _IDENTIFIERS_KEPT:
                identifiers.append(cells[identifier])
        if len(lines) > limits.ROWS_READ:
            raise self.origin.too_many_rows()
        numbers = np.array(lines, dtype=np.int64)
        columns = {column: self._column(column, cells, numbers) for column, cells in kept.items()}
        named = None if identifier is None else self._column(identifier, identifiers, numbers)
        return Extract(numbers, columns, marks, named, repeated_headers)

    def _rows(self, repeated_headers: list[int]) -> Iterator[Line]:
        start, width = self._start, len(self.names)
        header = start.header[1] if start.header else None
        for line, cells in self._grid.rows():
            if line < start.first_line:
                continue
            if cells == header:
                repeated_headers.append(line)
            elif len(cells) == width:
                yield line, cells
            elif not _ROW_COUNT.fullmatch(" ".join(map(as_text, cells))):
                yield line, self._fitted(line, cells, width)

    def _fitted(self, line: int, cells: Sequence[Raw], width: int) -> Sequence[Raw]:
        if len(cells) < width:
            # Between spaces, nothing shows which cell is the empty one.
            known = cells[:1] if self.origin.delimiter == " " else cells
            return [*known, *[""] * (width - len(known))]
        if any(map(as_text, cells[width:])):
            raise self.origin.error(
                f"{len(cells)} cells where the table has {width}. "
                "Put quotes around cells that hold the delimiter, "
                "such as numbers with a decimal comma, or name another with --delimiter.",
                line,
            )
        return cells[:width]
