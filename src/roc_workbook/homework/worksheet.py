"""The exercise's sheet. The student's copy and the key have every entry at the same address."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from roc_workbook.arrays import Array, Value, objects
from roc_workbook.homework.problem import COLUMNS, RATES, SINGLES, TASKS, Problem
from roc_workbook.layout.blocks import (
    Cell,
    Column,
    Count,
    Exact,
    Formula,
    Highlight,
    PageBreak,
    PrintEnd,
    Row,
    Series,
    Sheet,
    Term,
)
from roc_workbook.workbook.helpers.chart_points import square_chart
from roc_workbook.workbook.page import Page, Spans
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.sheets.data import data_columns, data_sheet
from roc_workbook.xlsx import sizing

_WIDTHS = {"tp": 9.2, "fp": 9.2, "area": 8.2, "j": 7.8}
_ENTRY_WIDTH, _MARK_WIDTH, _CHART_WIDTH = 6.5, 2.2, 43.5
_CHART_SIDE, _SLACK = 232, 6
# A longer table is printed on a page of its own.
_ROWS_ON_FIRST_PAGE = 20
_MODEL_FORMULAS = {
    "tp": "[tp:above]+[positives]",
    "fp": "[fp:above]+[negatives]",
    "tpr": "[tp]/[tp:last]",
    "fpr": "[fp]/[fp:last]",
    "d_fpr": "[fpr]-[fpr:above]",
    "average_tpr": "([tpr]+[tpr:above])/2",
    "area": "[d_fpr]*[average_tpr]",
    "j": "[tpr]-[fpr]",
    "roc_auc": "SUM([working.area])",
    "true_positives": "[working.tp:{flagged}]",
    "false_positives": "[working.fp:{flagged}]",
    "false_negatives": "[working.tp:last]-[your_true_positives:cell]",
    "true_negatives": "[working.fp:last]-[your_false_positives:cell]",
    "best_cutoff": "[working.score:{best}]",
    "pairs_won": "SUMPRODUCT([working.negatives],[working.tp:before])",
    "pairs_tied": "SUMPRODUCT([working.negatives],[working.positives])",
}


@dataclass(frozen=True)
class Worksheet:
    """As handed out for marks: empty cells, and nothing that answers back."""

    predictor: Predictor
    problem: Problem
    student: str = ""

    def sheet(self) -> Sheet:
        predictor, columns = self.predictor, self._columns()
        page = Page(
            predictor, "tasks", [column.width for column in columns], Spans.text_only(len(columns) - 1)
        )
        x, y = "[working.fpr:with_start]", "[working.tpr:with_start]"
        series = (
            Series(predictor.word("chart.chance"), x, x, "chance", in_legend=False),
            Series(page.word("curve"), x, y, "curve drawn", in_legend=False),
        )
        chart = replace(
            square_chart(predictor, page.word("curve"), series, len(columns) - 1), side=_CHART_SIDE
        )
        page.chart(chart)
        page.add(
            Cell(self.title(), "title", len(columns) - 9),
            Cell(page.word("name"), "caption", 2),
            Cell(self.student, "label strong", 6, "student_name", documented=True),
        )
        page.line(self._intro(), "intro")
        for number, task in enumerate(TASKS, 1):
            status = self._status(task)
            page.add(
                *status,
                Cell(
                    f"{number}. {page.word(task)}",
                    "text beside" if status else "text",
                    sum(page.spans) - len(status),
                ),
            )
        self._singles(page)
        # The line for hints reaches to the chart's foot, so that no page break cuts the chart.
        rows = (row for row in page.blocks if isinstance(row, Row))
        used = sum(sizing.row_height(row, page.sheet(), predictor.plan.template) for row in rows)
        left = sizing.chart_size(chart)[1] * sizing.POINTS_PER_PIXEL + _SLACK - used
        page.add(Cell(self._remark(), "text hint question", sum(page.spans)), height=round(max(left, 27), 1))
        if len(self.problem.scores) > _ROWS_ON_FIRST_PAGE:
            page.blocks.append(PageBreak())
        for part, style in (("rule", "column_rule"), ("label", "header")):
            heads = (
                Cell(predictor.word(f"working.columns.{c.name}.{part}"), style, 1 + (c.name in COLUMNS))
                for c in columns
                if c.style not in ("mark", "hint")
            )
            page.add(*heads, heading=True)
        page.table("working", columns, has_start_row=True, highlights=self._highlights())
        return page.sheet("lesson_tab")

    def _singles(self, page: Page) -> None:
        predictor = self.predictor
        page.gap()
        labels = (Cell(page.word(f"singles.{step}"), "header", 2) for step in SINGLES)
        page.add(Cell(predictor.word("figures.threshold.label"), "header", 3), *labels)
        look: dict[str, Any] = {"number_format": predictor.score_format, "documented": True, "verbatim": True}
        cells = [Cell(self.problem.threshold, "word strong", 3, "given_threshold", **look)]
        for step in SINGLES:
            style = "score" if step == "best_cutoff" else _style(step)
            entry = Cell(self._single(step), self._entry_style(style), name=f"your_{step}", documented=True)
            cells += [
                replace(entry, number_format=predictor.typed_format * (style == "score")),
                self._mark(step),
            ]
        page.add(*cells, height=22)

    def _columns(self) -> list[Column]:
        predictor, problem = self.predictor, self.problem
        look = "word" if predictor.scale.grades else "score"
        width = 7.6 if predictor.score_width <= 8 else predictor.score_width
        columns = [
            Column(
                "score",
                objects(problem.scores),
                look,
                width,
                number_format=predictor.score_format,
                verbatim=True,
            ),
            Column("positives", problem.positives, width=8.8),
            Column("negatives", problem.negatives, width=9.6),
        ]
        for step in COLUMNS:
            style, width = self._entry_style(_style(step)), _WIDTHS.get(step, _ENTRY_WIDTH)
            start = 0 if step in COLUMNS[:4] else None
            # Whole columns are what the marks read: they stay put when an entry is cut and pasted.
            columns.append(
                Column(step, self._entries(step), style, width, start, f"your_{step}", f"column_{step}")
            )
            columns.append(Column(f"{step}_mark", self._marks(step), "mark", _MARK_WIDTH))
        return [*columns, Column("hint", self._hints(), "hint", _CHART_WIDTH, start_style="")]

    # What differs between the copies

    def title(self) -> str:
        title = self.predictor.plan.given_title
        return self.predictor.word("tasks.title") if title is None else title

    def _intro(self) -> str:
        tally = self.predictor.table.tally
        return self.predictor.word("tasks.intro", positive=tally.positive_name, negative=tally.negative_name)

    def _status(self, task: str) -> list[Cell]:
        return []

    def _entry_style(self, style: str) -> str:
        return f"{style} input"

    def _single(self, step: str) -> Value | Term:
        return None

    def _mark(self, step: str) -> Cell:
        return Cell(None, "mark")

    def _remark(self) -> Value | Term:
        return None

    def _entries(self, step: str) -> Array | Formula[Array]:
        return self._empty

    def _marks(self, step: str) -> Array | Formula[Array]:
        return self._empty

    def _hints(self) -> Array | Formula[Array]:
        return self._empty

    def _highlights(self) -> tuple[Highlight, ...]:
        return ()

    @property
    def _empty(self) -> Array:
        return np.full(len(self.problem.scores), None)


class Answers(Worksheet):
    """The formulas that a student would write. They read this sheet alone, so no other edit moves them."""

    def sheet(self) -> Sheet:
        return replace(super().sheet(), name=self.predictor.sheet_name("answers"))

    def title(self) -> str:
        return self.predictor.word("answers.title")

    def _intro(self) -> str:
        return f"{self.predictor.word('answers.intro')} {self.predictor.word('answers.formulas')}"

    def _entry_style(self, style: str) -> str:
        return f"{style} answer"

    def _single(self, step: str) -> Term:
        problem, best = self.problem, self.predictor.ranked.best_point
        value = problem.scores[best - 1] if step == "best_cutoff" else self.predictor.result(step)
        return _kind(step)(_MODEL_FORMULAS[step].format(flagged=problem.flagged, best=best), value)

    def _remark(self) -> str:
        return self.predictor.word("answers.any_best")

    def _entries(self, step: str) -> Formula[Array]:
        return _kind(step)(_MODEL_FORMULAS[step], self.problem.answers[step])

    def _hints(self) -> Array:
        return objects(
            [self.predictor.word("marks.best") if best else None for best in self.problem.best_rows]
        )


def _kind(step: str) -> type[Formula[Any]]:
    if step == "best_cutoff":
        return Exact
    return Formula if step in RATES else Count


def _style(step: str) -> str:
    return "rate" if step in RATES else "count"


def given_cases(predictor: Predictor) -> Sheet:
    """The key's Data sheet, to read and not to edit. The worksheet has all that paper needs."""
    whole = data_sheet([predictor])
    *_, header, _ = whole.blocks
    columns = [
        Column(
            c.name,
            c.values[: len(predictor.table)],
            c.style,
            number_format=c.number_format,
        )
        for c in data_columns([predictor])
    ]
    page = Page(predictor, "data", whole.widths, Spans.text_only(len(whole.widths)), [PrintEnd()])
    page.open(predictor.word("tasks.data"), with_notice=False)
    page.blocks.append(header)
    page.table("data", columns)
    return page.sheet(freeze_heading=True)
