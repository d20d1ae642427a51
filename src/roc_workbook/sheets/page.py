"""Builds a sheet from the top down, out of the few kinds of row that all sheets use."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from roc_workbook.arrays import Value
from roc_workbook.layout import Block, Cell, Column, Formula, Highlight, Row, Sheet, Table, Term, Validation
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.terms import Worded, room_of

# A printout stops after the filled rows of a table, but has room for at least this many.
PRINTED_ROWS = 50
_GAP = 7.0


class Page:
    def __init__(
        self, model: Model, key: str, widths: Sequence[float], spans: tuple[int, int, int] = (1, 1, 1)
    ) -> None:
        """`key` is the sheet's part of the template; `spans` are the columns of a label, figure and rule."""
        self.model = model
        self.key = key
        self.widths = tuple(widths)
        self.spans = spans
        self.blocks: list[Block] = []

    @classmethod
    def over(
        cls, model: Model, key: str, columns: Sequence[Column], label: int = 2, figure: int = 1
    ) -> "Page":
        """A page as wide as its table."""
        widths = [column.width for column in columns]
        return cls(model, key, widths, (label, figure, len(widths) - label - figure))

    def word(self, key: str, **fields: object) -> str:
        return self.model.word(f"{self.key}.{key}", **fields)

    def say(self, key: str, **fields: str | Term) -> Term:
        return self.model.say(f"{self.key}.{key}", **fields)

    def add(self, *cells: Cell, height: float | None = None, heading: bool = False) -> None:
        self.blocks.append(Row(cells, height, heading))

    def gap(self) -> None:
        self.add(height=_GAP)

    def line(self, content: str | Term, style: str = "text", span: int = 0, **more: Any) -> None:
        self.add(Cell(content, style, span or sum(self.spans), room_for=room_of(content), **more))

    def named_line(self, name: str, text: Term, style: str) -> None:
        self.line(text, style, name=name)
        self.model.figures[name] = Worded(f"[{name}]", text.expected, room_of(text))

    def section(self, key: str) -> None:
        self.gap()
        self.line(self.word(key), "section")

    def open(self, intro: str = "", status: bool = True) -> None:
        """The title, what the sheet shows, and a line that is empty while all is well."""
        title, whole = self.word("title"), len(self.widths)
        if len(self.model.record.plans) > 1:
            title += f" ({self.model.plan.name})"
        self.line(title, "title", whole)
        self.line(intro or self.word("intro"), "intro", whole)
        if status:
            self.alert(self.model["data_status"])

    def alert(self, message: Term) -> None:
        self.line(message, "alert", len(self.widths), highlights=(Highlight('[.]<>""', "alerted"),))

    def declare(self, name: str, content: Value | Term, style: str = "rate", **more: Any) -> Cell:
        """A named cell, which later formulas can refer to as `model[name]`."""
        cell = Cell(content, style, name=name, **more)
        self.model.figures[name] = Formula(f"[{name}]", cell.value)
        return cell

    def labelled(self, key: str, cell: Cell, rule: str | Term | None = None) -> None:
        """A row of label, cell and rule in words."""
        label, figure, rest = self.spans
        rule = self.model.word(f"figures.{key}.rule") if rule is None else rule
        self.add(
            Cell(self.model.word(f"figures.{key}.label"), "label", label),
            replace(cell, span=figure, style=f"{cell.style} figure"),
            Cell(rule, "rule", rest, room_for=room_of(rule)),
        )

    def figure(
        self,
        name: str,
        content: Value | Term,
        style: str = "rate",
        rule: str | Term | None = None,
        **more: Any,
    ) -> None:
        self.labelled(name, self.declare(name, content, style, **more), rule)

    def repeat(self, name: str, style: str = "rate", rule: str | Term | None = None, **more: Any) -> None:
        """Show a figure that another sheet works out."""
        self.labelled(name, Cell(self.model[name], style, **more), rule)

    def entry(
        self, name: str, default: Value, validation: Validation, style: str = "plain", **more: Any
    ) -> None:
        self.figure(name, self.model.typed(name, default), f"{style} input", validation=validation, **more)

    def headers(self, columns: Sequence[Column], key: str = "", names: Mapping[str, str] = {}) -> None:
        """Each column's rule in words, over its name. `names` replaces names by the user's own."""
        rules = (self.model.word(f"{key or self.key}.columns.{column.name}.rule") for column in columns)
        self.add(*(Cell(rule, "column_rule") for rule in rules), heading=True)
        self.add(*self.header_cells(columns, key, names), heading=True)

    def header_cells(
        self, columns: Sequence[Column], key: str = "", names: Mapping[str, str] = {}
    ) -> list[Cell]:
        part = f"{key or self.key}.columns"
        return [
            Cell(names.get(c.name) or self.model.word(f"{part}.{c.name}.label"), "header") for c in columns
        ]

    def header_row(self, *keys: str) -> None:
        self.add(*(Cell(self.word(key), "header") for key in keys))

    def table(self, name: str, columns: Sequence[Column], **more: Any) -> None:
        self.blocks.append(Table(name, tuple(columns), **more))

    def print_limit(self, rows: int, filled: int, least: int = PRINTED_ROWS) -> int | None:
        """Keeps rows in reserve off the printout, and says so."""
        printed = max(filled, least)
        if rows <= printed:
            return None
        self.line(self.model.word("page.print_limit", rows=f"{printed:,}"), "note", len(self.widths))
        return printed

    def sheet(self, freeze: bool = False) -> Sheet:
        model = self.model
        return Sheet(model.sheet_name(self.key), self.widths, tuple(self.blocks), model.suffix, freeze)
