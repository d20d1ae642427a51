"""Frozen descriptions of what a workbook holds. They know no column letters and no row numbers.

A formula refers to other cells by name, in square brackets; `placement` lists the forms.
"""

from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar

from roc_workbook.arrays import Array, Value

Expected_co = TypeVar("Expected_co", covariant=True)


@dataclass(frozen=True)
class Formula(Generic[Expected_co]):
    """A formula and what Python says that it gives. In a column, NaN stands for the empty text."""

    text: str
    expected: Expected_co


Term: TypeAlias = Formula[Value]


@dataclass(frozen=True)
class Validation:
    """What a reader may type into an input: a range of numbers, or one of the cells in `choices`."""

    message: str
    kind: Literal["decimal", "whole", "list"] = "decimal"
    low: float = -1e300
    high: float = 1e300
    choices: str = ""


@dataclass(frozen=True)
class Highlight:
    """A style that applies while a condition holds. `[.]` is the cell itself."""

    condition: str
    style: str
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cell:
    content: Value | Term = None
    # Roles from the template's styles, separated by spaces; later ones win.
    style: str = "text"
    span: int = 1
    name: str = ""
    # A named cell gets a defined name, unless it is mere scaffolding.
    local: bool = False
    number_format: str = ""
    validation: Validation | None = None
    highlights: tuple[Highlight, ...] = ()
    link: str = ""
    # The longest text that the cell may come to show, if the row must leave room for it.
    room_for: str = ""

    @property
    def value(self) -> Value:
        return self.content.expected if isinstance(self.content, Formula) else self.content


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...] = ()
    height: float | None = None
    # A table's heading: repeated on each printed page, and frozen if the sheet says so.
    heading: bool = False


@dataclass(frozen=True)
class Column:
    name: str
    content: Array | Formula[Array]
    style: str = "count"
    width: float = 10
    # What the table's start row holds.
    start: Value | Term = None
    defined_name: str = ""
    number_format: str = ""
    validation: Validation | None = None

    @property
    def values(self) -> Array:
        return self.content.expected if isinstance(self.content, Formula) else self.content


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    has_start_row: bool = False
    highlights: tuple[Highlight, ...] = ()
    # If set, the printout ends after this many rows.
    printed_rows: int | None = None

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __post_init__(self) -> None:
        if len({len(column.values) for column in self.columns}) != 1:
            raise ValueError(f"the columns of {self.name} differ in length")


@dataclass(frozen=True)
class Series:
    label: str
    x: str
    y: str
    style: str


@dataclass(frozen=True)
class Axis:
    title: str
    low: float | None = 0
    high: float | None = 1
    step: float | None = 0.2
    number_format: str = "0.0"


@dataclass(frozen=True)
class Chart:
    """Floats over the rows that follow it, from the left edge of a column (counted from 0)."""

    title: str
    x_axis: Axis
    y_axis: Axis
    series: tuple[Series, ...]
    column: int
    # The side of the square plot, in pixels.
    side: int = 330


@dataclass(frozen=True)
class PrintEnd:
    """What follows is not printed."""


Block: TypeAlias = Row | Table | Chart | PrintEnd


@dataclass(frozen=True)
class Sheet:
    name: str
    widths: tuple[float, ...]
    blocks: tuple[Block, ...]
    # Added to every name that the sheet declares, so that each model can declare the same ones.
    suffix: str = ""
    freeze_heading: bool = False


@dataclass(frozen=True)
class Book:
    title: str
    sheets: tuple[Sheet, ...]
    paper: str = "a4"
    page_header: str = ""
