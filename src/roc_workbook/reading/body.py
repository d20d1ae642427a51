"""The rows of a table under its header, read a column at a time."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from roc_workbook import limits
from roc_workbook.reading.header import Start
from roc_workbook.reading.raw import Grid, Line, Raw, RawColumn, as_text
from roc_workbook.reading.totals import Mark, summary_word
from roc_workbook.text import printable

_CHUNK_ROWS = 5_000
# Enough to tell labels from scores, and a row number from either.
_VALUES_SAMPLED = 200
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")


@dataclass
class Extract:
    columns: dict[int, RawColumn]
    marks: list[Mark] = field(default_factory=list)
    repeated_headers: list[int] = field(default_factory=list)


class Body:
    def __init__(self, grid: Grid, start: Start) -> None:
        self.origin = grid.origin
        self.names = [printable(name) for name in start.names]
        self.has_header = start.header is not None
        self._grid, self._start = grid, start

    def title(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    @cached_property
    def values(self) -> list[list[Raw]]:
        """Each column's first distinct values. All rows are searched: a file may be sorted by class."""
        seen: list[dict[Raw, None]] = [{} for _ in self.names]
        rows = (cells for _, cells in self._rows([]) if summary_word(cells) is None)
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            for values, cells in zip(seen, zip(*chunk, strict=True), strict=True):
                if len(values) < _VALUES_SAMPLED:
                    values.update(dict.fromkeys(cells))
        return [list(islice(values, _VALUES_SAMPLED)) for values in seen]

    def extract(self, wanted: Sequence[int]) -> Extract:
        """Only these columns are kept."""
        kept: dict[int, list[Raw]] = {column: [] for column in wanted}
        lines, extract = array("q"), Extract({})
        for line, cells in self._rows(extract.repeated_headers):
            if found := summary_word(cells):
                extract.marks.append(Mark(len(lines), *found))
            lines.append(line)
            for column, values in kept.items():
                values.append(cells[column])
        if len(lines) > limits.ROWS_READ:
            raise self.origin.error(f"more than {limits.ROWS_READ:,} cases. {limits.COUNTS_REMEDY}")
        numbers = np.array(lines, dtype=np.int64)
        extract.columns = {
            c: RawColumn(self.title(c), cells, numbers, self.origin) for c, cells in kept.items()
        }
        return extract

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
