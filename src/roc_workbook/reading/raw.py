"""Cells as they were found, with enough about their origin to write a useful message."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TypeAlias

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Flags, Ints
from roc_workbook.errors import InputError, listing, quoted

Raw: TypeAlias = str | float | bool
Line: TypeAlias = tuple[int, Sequence[Raw]]

MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "nat", "null", "\\n", "?", "."})
# Missing among numbers, but fair names for a class or a grade.
MAYBE_MISSING = frozenset({"none", "-", "--", "–", "—", "missing"})


@dataclass(frozen=True)
class Origin:
    name: str
    # "line", "row" (of a sheet), "record" or "position".
    unit: str = "line"
    delimiter: str = ""

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{'' if line is None else f', {self.unit} {line}'}: {problem}")

    def at(self, lines: Sequence[int], most: int = 12) -> str:
        return f"{self.unit}{'s' * (len(lines) > 1)} {listing(lines, most)}"

    def too_many_rows(self) -> InputError:
        return self.error(f"more than {limits.ROWS_READ:,} cases. {limits.COUNTS_REMEDY}")

    def too_many_columns(self, line: int | None = None) -> InputError:
        return self.error(f"more than {limits.COLUMNS:,} columns. Export only the labels and scores.", line)

    def too_large(self) -> InputError:
        return self.error(
            f"larger than {limits.TEXT_BYTES >> 30} GB. Export only the labels and scores. Or: "
            f"{limits.COUNTS_REMEDY}"
        )


@dataclass(frozen=True)
class Grid:
    origin: Origin
    # Each call starts again, and gives the rows that are not empty.
    rows: Callable[[], Iterator[Line]]
    # The number of the first cell's column, as the user counts.
    first_column: int = 1


@dataclass(frozen=True)
class RawColumn:
    name: str
    cells: Sequence[Raw]
    lines: Ints
    origin: Origin

    def keep(self, rows: Flags) -> "RawColumn":
        if rows.all():
            return self
        return replace(self, cells=list(compress(self.cells, rows.tolist())), lines=self.lines[rows])

    def line_of(self, cell: Raw) -> int:
        return int(self.lines[self.cells.index(cell)])

    def error(self, cell: Raw, problem: str) -> InputError:
        return self.origin.error(
            f"{quoted(as_text(cell))} in {quoted(self.name)} {problem}", self.line_of(cell)
        )

    def flags(self, chosen: set[Raw]) -> Flags:
        return np.fromiter((cell in chosen for cell in self.cells), dtype=bool, count=len(self.cells))


def as_text(cell: Raw) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0")


def is_missing(cell: Raw) -> bool:
    """Whether a cell that should hold a number says that it has none."""
    if isinstance(cell, str):
        word = cell.strip().casefold()
        return word in MISSING or word in MAYBE_MISSING
    return cell != cell
