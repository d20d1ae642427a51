"""The student's copy: the data, numbered tasks, and empty cells that say when they are right."""

import numpy as np

from roc_workbook.layout import Book, Cell, Column, Formula, Highlight, Series, Sheet
from roc_workbook.sheets.answers import STEPS
from roc_workbook.sheets.data import score_width, text_width
from roc_workbook.sheets.marking import entry_right, marking_sheet, rows_right
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.roc_chart import chance_series, square_chart
from roc_workbook.sheets.terms import Test, either
from roc_workbook.stats.headlines import COUNTS

# Each task, with the columns of the working or the single entries that it asks for.
TASKS = {
    "counts": ("tp", "fp"),
    "rates": ("tpr", "fpr"),
    "trapezoids": ("d_fpr", "average_tpr", "area"),
    "auc": ("roc_auc",),
    "matrix": COUNTS,
    "best": ("best_cutoff",),
}


def exercise_book(model: Model) -> Book:
    settings = model.record.settings
    title = model.word("tasks.title") if settings.title is None else settings.title
    sheets = _tasks(model, title), _working(model), _data(model), marking_sheet(model)
    return Book(title, sheets, settings.paper, model.word("page.header"))


def _feedback(model: Model, name: str, condition: str, style: str = "word strong") -> Cell:
    correct = model.mark("correct")
    term = either(Test(condition, False), correct, model.mark("not_yet"))
    return Cell(term, style, name=name, local=True, highlights=(Highlight(f"[.]={correct.text}", "pass"),))


def _tasks(model: Model, title: str) -> Sheet:
    page = Page(model, "tasks", (4, 50, 14, 12, 2, 60), (2, 1, 1))
    classes, correct = model.plan.classes, model.mark("correct").text
    page.line(title, "title", len(page.widths))
    page.line(
        page.word("intro", positive=classes.positive_name, negative=classes.negative_name),
        "intro",
        len(page.widths),
    )
    page.gap()
    curve = Series(page.word("curve"), "[marks.x:with_start]", "[marks.y:with_start]", "drawn")
    page.blocks.append(square_chart(model, model.word("chart.title"), [curve, chance_series(model)], 5))
    for number, (task, parts) in enumerate(TASKS.items(), 1):
        done = "AND(" + ",".join(f"[feedback_{part}]={correct}" for part in parts) + ")"
        in_working = parts[0] in STEPS
        text = Cell(page.word(task), "label question", 2 if in_working else 3)
        page.add(
            Cell(number, "count strong question"),
            text,
            *([_feedback(model, f"task_{task}", done, "word strong question")] * in_working),
        )
        if task == "matrix":
            threshold = Cell(model.plan.threshold, "score strong")
            page.add(
                Cell(), Cell(model.word("figures.threshold.label"), "label"), threshold, Cell(None, "plain")
            )
        for part in () if in_working else parts:
            style = {"roc_auc": "rate", "best_cutoff": "score"}.get(part, "count")
            page.add(
                Cell(),
                Cell(model.word(f"figures.{part}.label"), "label"),
                Cell(None, f"{style} input", name=f"your_{part}"),
                _feedback(model, f"feedback_{part}", entry_right(part)),
            )
        page.gap()
    page.line(page.word("marking"), "note")
    return page.sheet()


def _working(model: Model) -> Sheet:
    curve, rows = model.curve, model.curve.distinct_scores
    empty = np.full(rows, None)
    scores = model.shown(curve.cutoffs[1:])
    columns = [
        Column(
            "score",
            scores,
            "score",
            score_width(model),
            model.word("roc.start"),
            number_format=model.plan.score_format,
        ),
        Column("positives", curve.positives[1:], width=11),
        Column("negatives", curve.negatives[1:], width=11),
        *(Column(name, empty, f"{style} input", 12, 0, f"your_{name}") for name, style in STEPS.items()),
    ]
    page = Page.over(model, "working", columns)
    page.open(status=False)
    out_of = f'0" / {rows}"'
    page.add(
        Cell(page.word("rows_right"), "caption", 3),
        *(
            Cell(Formula(rows_right(step), 0), "word", name=f"right_{step}", local=True, number_format=out_of)
            for step in STEPS
        ),
    )
    page.add(
        Cell(None, span=3),
        *(_feedback(model, f"feedback_{step}", f"[right_{step}]={rows}") for step in STEPS),
    )
    page.headers(columns)
    page.table("working", columns, has_start_row=True)
    return page.sheet(freeze=True)


def _data(model: Model) -> Sheet:
    plan, table = model.plan, model.table
    columns = [Column("number", np.arange(1, plan.filled_rows + 1), "count working", 8)]
    if table.ids is not None and plan.id_name:
        columns.append(Column("id", table.ids[: plan.filled_rows], "word", text_width(table.ids)))
    for role in plan.roles:
        values, look = (
            table.entries[role][: plan.filled_rows],
            {"label": "word", "grade": "word", "score": "score"},
        )
        number_format = plan.score_format if role == "score" else ""
        columns.append(
            Column(role, values, look.get(role, "count"), text_width(values, 16), number_format=number_format)
        )
    page = Page.over(model, "data", columns)
    page.line(page.word("title"), "title", len(columns))
    page.line(model.word("tasks.data"), "intro", len(columns))
    names = {**model.record.provenance.columns, "grade" if plan.grades else "score": plan.name}
    page.add(*page.header_cells(columns, names=names), heading=True)
    page.table("data", columns)
    return page.sheet(freeze=True)
