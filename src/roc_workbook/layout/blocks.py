"""Frozen descriptions of what a workbook holds. They know no column letters and no row numbers.

A formula refers to other cells by name, in square brackets; `placement` lists the forms.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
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
    # If set, another entry is kept once the reader has confirmed it.
    only_warns: bool = False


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
    # A documented name is always defined; any other only if a formula needs it.
    documented: bool = False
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
    # What is added to the names that a block declares and uses, so that each model can have the same ones.
    scope: str = ""


@dataclass(frozen=True)
class Column:
    name: str
    content: Array | Formula[Array]
    style: str = "count"
    width: float = 10
    # What the table's start row holds.
    start: Value | Term = None
    defined_name: str = ""
    # A name for the sheet's whole column, which no sort, cut or inserted row can lead astray.
    whole_name: str = ""
    number_format: str = ""
    validation: Validation | None = None
    # What the start row adds to the style.
    start_style: str = "start"
    # Constants that repeat a column of inputs. The sheet's own formulas notice if the two come to differ.
    repeats_input: bool = False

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
    # Whether other sheets reach its columns by names, such as roc_tpr, rather than by addresses.
    named: bool = False
    scope: str = ""

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __post_init__(self) -> None:
        if len({len(column.values) for column in self.columns}) != 1:
            raise ValueError(f"the columns of {self.name} differ in length")


@dataclass(frozen=True)
class Series:
    # Words, or a cell in square brackets.
    label: str
    x: str
    y: str
    style: str
    # The style of upright lines through the points: down to the axis, or by two columns, down and up.
    bars: str = ""
    bar_lengths: tuple[str, str] | None = None
    in_legend: bool = True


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
    side: int = 290
    # The plot's width, if it is not square.
    width: int = 0
    # Whether the series' x holds names, in place of numbers.
    by_category: bool = False
    scope: str = ""


@dataclass(frozen=True)
class PrintEnd:
    """What follows is not printed."""


@dataclass(frozen=True)
class PageBreak:
    """What follows starts a printed page."""


Block: TypeAlias = Row | Table | Chart | PrintEnd | PageBreak


@dataclass(frozen=True)
class Sheet:
    name: str
    widths: tuple[float, ...]
    blocks: tuple[Block, ...]
    # The style whose fill the tab has.
    tab: str = ""
    freeze_heading: bool = False
    # Its table has filter buttons, and readers may rearrange it.
    sortable: bool = False


@dataclass(frozen=True)
class Book:
    title: str
    sheets: tuple[Sheet, ...]
    paper: str = "a4"
    page_header: str = ""
    # Further defined names, each for a named cell.
    aliases: Mapping[str, str] = field(default_factory=dict)
