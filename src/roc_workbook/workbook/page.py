"""Builds a sheet from the top down, out of the few kinds of row that all sheets use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from roc_workbook.arrays import Value
from roc_workbook.layout.blocks import (
    Block,
    Cell,
    Chart,
    Column,
    Formula,
    Highlight,
    PageBreak,
    Row,
    Sheet,
    Table,
    Term,
    Validation,
)
from roc_workbook.layout.terms import Worded, room_of
from roc_workbook.stats.study import INPUTS
from roc_workbook.workbook.predictor import Predictor

_GAP = 7.0


@dataclass
class Page:
    predictor: Predictor
    # The sheet's part of the template.
    key: str
    widths: Sequence[float]
    # The columns of a label, a figure and a rule.
    spans: tuple[int, int, int] = (1, 1, 1)
    blocks: list[Block] = field(default_factory=list)

    def of(self, predictor: Predictor, key: str = "") -> "Page":
        """The same page, written for another model or with the words of another sheet."""
        return replace(self, predictor=predictor, key=key or self.key)

    def each(self, predictors: Sequence[Predictor], new_pages: bool = True) -> Iterator["Page"]:
        """A part for each model, under its name if there are several."""
        for predictor in predictors:
            if not predictor.alone:
                if new_pages and predictor.number > 1:
                    self.blocks.append(PageBreak())
                self.gap()
                self.line(predictor.name, "model", len(self.widths))
            yield self.of(predictor)

    def word(self, key: str, **fields: object) -> str:
        return self.predictor.word(f"{self.key}.{key}", **fields)

    def say(self, key: str, **fields: str | Term) -> Term:
        return self.predictor.say(f"{self.key}.{key}", **fields)

    # Lines

    def add(self, *cells: Cell, height: float | None = None, heading: bool = False) -> None:
        self.blocks.append(Row(cells, height, heading, self.predictor.suffix))

    def gap(self) -> None:
        self.add(height=_GAP)

    def line(self, content: str | Term, style: str = "text", span: int = 0, **more: Any) -> None:
        self.add(Cell(content, style, span or sum(self.spans), room_for=room_of(content), **more))

    def section(self, key: str, **fields: object) -> None:
        self.gap()
        self.line(self.word(key, **fields), "section")

    def open(self, intro: str = "", status: str = "data_notice", title: str = "") -> None:
        """The title, what the sheet shows, and a line that is empty while all is well."""
        self.line(title or self.word("title"), "title")
        self.line(intro or self.word("intro"), "intro")
        if status:
            self.alert(self.predictor[status])

    def alert(self, message: Term) -> None:
        self.line(message, "alert", highlights=(Highlight('[.]<>""', "alerted"),))

    def chart(self, chart: Chart) -> None:
        self.blocks.append(replace(chart, scope=self.predictor.suffix))

    # Figures

    def declare(
        self, name: str, content: Value | Term, style: str, documented: bool = False, **more: Any
    ) -> Cell:
        """A cell that later formulas can use by name."""
        predictor = self.predictor
        cell = Cell(
            content, style, name=name, documented=documented or predictor.result(name) is not None, **more
        )
        predictor.shared.figures[name + predictor.suffix] = Worded(f"[{name}]", cell.value, room_of(content))
        return cell

    def named_line(self, name: str, text: Term, style: str, documented: bool = False) -> None:
        self.add(self.declare(name, text, style, documented, span=sum(self.spans), room_for=room_of(text)))

    def labelled(self, key: str, cell: Cell, rule: str | Term | None = None) -> None:
        """A row of label, cell and rule in words."""
        label, figure, rest = self.spans
        rule = self.predictor.word(f"figures.{key}.rule") if rule is None else rule
        self.add(
            Cell(self.predictor.word(f"figures.{key}.label"), "label", label),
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

    def result(
        self, name: str, text: str, style: str = "rate", otherwise: str = "undefined", **more: Any
    ) -> None:
        """A named result, by arithmetic that fails exactly where the result is not defined."""
        self.figure(name, self.predictor.or_else(text, self.predictor.result(name), otherwise), style, **more)

    def total(self, name: str, text: str, style: str = "rate", **more: Any) -> None:
        """A named result from whole columns, which is defined whenever the data is ready."""
        self.figure(name, self.predictor.when_ready(text, self.predictor.result(name)), style, **more)

    def repeat(self, name: str, style: str = "rate", rule: str | Term | None = None, **more: Any) -> None:
        """Show a figure that another sheet works out."""
        self.labelled(name, Cell(self.predictor[name], style, **more), rule)

    def entry(self, name: str, helpers: "Page", message: str, style: str = "plain") -> None:
        """An input, and on Helpers its twin `valid_name`, which holds words while it cannot be used."""
        (low, high, _), value = INPUTS[name], self.predictor.inputs[name]
        validation = Validation(self.predictor.word(f"validation.{message}"), low=low, high=high)
        self.figure(name, value, f"{style} input", validation=validation)
        words = self.predictor.mark("no_input").text
        within = f"IF(AND([{name}]>={low:G},[{name}]<={high:G}),[{name}],{words})"
        twin = helpers.declare(
            f"valid_{name}", Formula(f"IF(ISNUMBER([{name}]),{within},{words})", value), style
        )
        helpers.labelled(name, twin, helpers.word("valid"))

    # Tables

    def headers(self, columns: Sequence[Column], key: str = "", names: Mapping[str, str] = {}) -> None:
        """Each column's rule in words, over its name. `names` replaces names by the user's own."""
        parts = [f"{key or self.key}.columns.{column.name}" for column in columns]
        self.add(*(Cell(self.predictor.word(f"{part}.rule"), "column_rule") for part in parts), heading=True)
        labels = (
            names.get(c.name) or self.predictor.word(f"{part}.label")
            for c, part in zip(columns, parts, strict=True)
        )
        self.add(*(Cell(label, "header") for label in labels), heading=True)

    def header_row(self, *keys: str) -> None:
        self.add(*(Cell(self.word(key) if key else None, "header") for key in keys))

    def table(self, name: str, columns: Sequence[Column], **more: Any) -> None:
        self.blocks.append(Table(name, tuple(columns), scope=self.predictor.suffix, **more))

    def working(self, name: str, columns: Sequence[Column], **more: Any) -> None:
        """A table of machinery, under its title and headers."""
        self.gap()
        title = self.predictor.word(f"helpers.tables.{name}")
        self.line(title if self.predictor.alone else f"{title} ({self.predictor.name})", "section")
        self.headers(columns, "helpers")
        self.table(name, columns, **more)

    def print_limit(self, rows: int, printed: int) -> int | None:
        """Keeps a long table to its first page, and says so."""
        if rows <= printed:
            return None
        self.line(self.predictor.word("page.print_limit", rows=f"{printed:,}"), "note")
        return printed

    def sheet(self, tab: str = "appendix_tab", own: bool = False, **more: Any) -> Sheet:
        return Sheet(
            self.predictor.sheet_name(self.key, own), tuple(self.widths), tuple(self.blocks), tab, **more
        )


@dataclass(frozen=True)
class Helpers:
    """The Helpers sheet while the others are declared: single cells first, and then the long tables."""

    cells: Page
    tables: Page

    @classmethod
    def empty(cls, predictor: Predictor) -> "Helpers":
        return cls(*(Page(predictor, "helpers", (14,) * 14, (3, 1, 6)) for _ in range(2)))

    def of(self, predictor: Predictor) -> "Helpers":
        return Helpers(self.cells.of(predictor), self.tables.of(predictor))

    def section(self, key: str) -> Page:
        page = self.cells
        page.gap()
        page.line(page.word(key) + ("" if page.predictor.alone else f" ({page.predictor.name})"), "section")
        return page
