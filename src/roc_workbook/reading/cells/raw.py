"""Cells as they were found, with enough about their origin to write a useful message."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Literal, TypeAlias

import numpy as np

from roc_workbook import limits
from roc_workbook.common.arrays import Flags, Ints
from roc_workbook.common.text import printable, shortened
from roc_workbook.errors import COUNT_THEM, Choice, InputError, listing
from roc_workbook.messages import Text, quoted

# A text file has only texts. Workbooks and data frames also have numbers and truth values.
RawCell: TypeAlias = str | float | bool
# A row's cells, after the number of the line on which the user will find them.
NumberedRow: TypeAlias = tuple[int, Sequence[RawCell]]

# What programs write for a missing value, in lower case: #NV is German Excel's, \N MySQL's, ? Weka's.
MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "nat", "null", "\\n", "?", "."})
# These mean "missing" among numbers, but could be the name of a class or a grade.
MAYBE_MISSING = frozenset({"none", "-", "--", "–", "—", "missing"})
# A choice shows this many of a column's values, each cut to this length.
_VALUES_SHOWN = 3
_LONGEST_SHOWN = 20
_FURTHER_DECIMALS = re.compile(r"([.,]0*[0-9]{4})[0-9]{2,}$")


@dataclass(frozen=True)
class Origin:
    """Where cells came from, as a message names it.

    >>> str(Origin("data.csv").error("this is wrong.", 3))
    'data.csv, line 3: this is wrong.'
    """

    name: str
    # What the user counts to find a place: lines of text, rows of a sheet, records, or positions in a list.
    # The code calls all four a line.
    unit: Literal["line", "row", "record", "position"] = "line"
    # What separates the cells of a text. It also hints at the decimal mark.
    delimiter: str = ""

    @property
    def is_sheet(self) -> bool:
        return self.unit == "row"

    def at(self, lines: Sequence[int], most: int = 12) -> str:
        """These lines in words, such as "line 3" or "rows 3, 5"."""
        unit = f"{self.unit}s" if len(lines) > 1 else self.unit
        return f"{unit} {listing(lines, most)}"

    def error(self, problem: Text, line: int | None = None, choices: Iterable[Choice] = ()) -> InputError:
        if line is None:
            return InputError(f"{self.name}: " + problem, choices)
        return RowError(f"{self.name}, {self.unit} {line}: " + problem, choices, self, line)

    def too_many_rows(self) -> InputError:
        return self.error(f"more than {limits.ROWS_READ:,} cases." + COUNT_THEM)

    def too_many_columns(self, line: int | None = None) -> InputError:
        return self.error(f"more than {limits.COLUMNS:,} columns. Export only the labels and scores.", line)

    def too_large(self) -> InputError:
        problem = f"larger than {limits.FILE_BYTES // 2**30} GB. Export only the labels and scores."
        return self.error(problem + COUNT_THEM)


class RowError(InputError):
    """A row cannot be read as a case. One cause is that the cases have ended above it."""

    def __init__(self, message: Text, choices: Iterable[Choice], origin: Origin, line: int) -> None:
        super().__init__(message, choices)
        self.origin = origin
        self.line = line


class EmptyTableError(InputError):
    """A table has no rows. A caller that expects something other than cases can reword the message."""

    def __init__(self, origin: Origin, problem: str = "there are no cases in it.") -> None:
        super().__init__(f"{origin.name}: {problem} It needs a label and a score for each case.")
        self.origin = origin


@dataclass(frozen=True)
class Grid:
    """The rows of a text file or a sheet. A table lies somewhere among them, perhaps under a title."""

    origin: Origin
    # Each call starts from the top again, and gives the rows that are not empty.
    rows: Callable[[], Iterator[NumberedRow]]
    # The number of the leftmost column, as the user counts: 3 for a sheet whose cells begin in column C.
    first_column: int = 1


@dataclass(frozen=True)
class NamedColumns:
    """A table from a source that states its columns, such as JSON, Parquet or a data frame."""

    origin: Origin
    names: Sequence[str]
    row_count: int
    # Gives the cells of the column at this place. A column that nobody asks for is never converted.
    cells: Callable[[int], list[RawCell]]
    # The name of the column that the file itself marks as its weights, if any.
    declared_weight: str = ""


# Compared by identity, so that a column can be the key of a dict.
@dataclass(frozen=True, eq=False)
class RawColumn:
    """One column's cells, each with the line on which it stands."""

    name: str
    cells: Sequence[RawCell]
    lines: Ints
    origin: Origin

    def distinct(self) -> list[RawCell]:
        """Each different cell once, in order of appearance. Slow work is done on these, not on every row."""
        return list(dict.fromkeys(self.cells))

    def keep(self, rows: Flags) -> "RawColumn":
        """The column with only these rows."""
        if rows.all():
            return self
        return replace(self, cells=list(compress(self.cells, rows.tolist())), lines=self.lines[rows])

    def rows_holding(self, cells: set[RawCell]) -> Flags:
        return np.fromiter((cell in cells for cell in self.cells), dtype=bool, count=len(self.cells))

    def line_of(self, cell: RawCell) -> int:
        """The first line that holds this cell."""
        return int(self.lines[self.cells.index(cell)])

    def error(self, cell: RawCell, problem: Text, choices: Iterable[Choice] = ()) -> InputError:
        """An error at the cell's first line. `problem` follows the cell and the column: "is not a number"."""
        return self.origin.error(
            f"{quoted(as_text(cell))} in {quoted(self.name)} " + problem, self.line_of(cell), choices
        )

    def refuse_any(self, flawed: Flags, problem: Text, choices: Iterable[Choice] = ()) -> None:
        """Raise the error for the first of the flawed rows, if there is one."""
        if flawed.any():
            raise self.error(self.cells[int(flawed.argmax())], problem, choices)


def as_text(cell: RawCell) -> str:
    """The cell as a spreadsheet shows it.

    >>> [as_text(cell) for cell in (" yes ", True, 3.0, 0.25)]
    ['yes', 'TRUE', '3', '0.25']
    """
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0")


def a_few(cells: Iterable[RawCell], most: int = _VALUES_SHOWN) -> str:
    """The first values of a column or a row, by which a user knows it.

    >>> a_few(["0.9", "", 0.25, "0.4", "0.1"])
    '0.9, 0.25, 0.4, ...'
    """
    texts = list(islice(filter(None, map(as_text, cells)), most + 1))
    shown = [shortened(_FURTHER_DECIMALS.sub(r"\1…", text), _LONGEST_SHOWN) for text in texts[:most]]
    return ", ".join([*shown, "..."] if len(texts) > most else shown)


def one_line(text: str) -> str:
    """A name or a grade as the workbook will hold it: printable, and with single spaces."""
    return printable(" ".join(text.split()))


def filled(cells: Sequence[RawCell]) -> list[RawCell]:
    """The cells that are not blank."""
    return [cell for cell in cells if as_text(cell)]


def is_missing(cell: RawCell) -> bool:
    """Whether a cell that should hold a number says that it has none."""
    if isinstance(cell, str):
        word = cell.strip().casefold()
        return word in MISSING or word in MAYBE_MISSING
    return cell != cell  # Only NaN differs from itself.
