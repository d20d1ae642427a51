"""The walk down the sorted cases, from scores to the area under the curve."""

from dataclasses import replace

import numpy as np

from roc_workbook.arrays import Array, objects
from roc_workbook.layout.blocks import Cell, Column, Formula, Highlight, Sheet
from roc_workbook.layout.terms import NOTHING
from roc_workbook.workbook.helpers.chart_points import CHART_COLUMNS, roc_chart
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.helpers.steps import first_measure, side_total
from roc_workbook.workbook.model import Model, text_width
from roc_workbook.workbook.page import Page

_PRINTED_ROWS = 25


def roc_sheet(model: Model) -> Sheet:
    columns = [*_sorted_rows(model), *_walk(model), _outcome(model)]
    page = Page(model, "roc", [*(column.width for column in columns), *CHART_COLUMNS], (len(columns), 0, 0))
    page.chart(roc_chart(model, len(columns) + 1, edges=True))
    title = page.word("title") + ("" if model.alone else f" ({model.name})")
    page.open(title=title)
    _totals(page)
    printed = page.print_limit(len(model.table) or model.rows, _PRINTED_ROWS)
    page.headers(columns, names={"case": model.table.id_name})
    page.table(
        "roc",
        columns,
        has_start_row=True,
        highlights=_highlights(model, columns),
        printed_rows=printed or min(model.rows, _PRINTED_ROWS),
        named=True,
    )
    # An empty cell under the last score would equal a score of 0.
    page.add(*(Cell(NOTHING if column.name == "score" else None) for column in columns))
    return page.sheet("lesson_tab", own=True, freeze_heading=len(model.table) > _PRINTED_ROWS)


def _totals(page: Page) -> None:
    model, cells = page.model, []
    for side, count in zip(SIDES, ("tp", "fp"), strict=True):
        name = f"total_{side}s"
        # Weights added in another order could leave the last rate a hair short of 1.
        text = f"[roc.{count}:last]" if model.table.tally.weighted else side_total(model, side, "roc")
        total = model.when_ready(text, model.result(name))
        cells.append(Cell(page.word(f"{side}s"), "caption", 2))
        cells.append(page.declare(name, total, f"{model.amount_style} strong unruled beside", span=2))
    auc = page.declare(
        "roc_auc",
        model.when_ready("SUM([roc.area])", model.result("roc_auc")),
        "rate key unruled beside",
        span=2,
    )
    page.add(*cells, Cell(page.word("auc"), "caption key", sum(page.spans) - 10), auc)


def _sorted_rows(model: Model) -> list[Column]:
    table = model.table

    def fetched(name: str, source: str, values: Array, style: str, width: float) -> Column:
        formula = Formula(f'IF([ready],[sorted.{source}:same],"")', model.in_order(values))
        return Column(name, formula, style, width, number_format=model.score_format * (name == "score"))

    shown = ("grade", "word") if model.scale.grades else ("level", "score")
    score = fetched("score", shown[0], model.shown(table.scores), shown[1], model.score_width)
    if model.plan.fixed:
        # Helpers compares these constants with the scores on Data, unless they are grades.
        score = replace(score, content=score.values, repeats_input=not model.scale.grades)
    if not table.tally.one_case_per_row:
        width = max(9.5, model.amount_width)
        sides = zip(SIDES, table.sides, strict=True)
        return [
            score,
            *(
                fetched(f"{name}s", f"{name}s", side.amount, model.amount_style, width)
                for name, side in sides
            ),
        ]
    places, width = np.arange(1, len(table) + 1), max(5, len(str(len(table))) + 2)
    if table.id_name and table.ids is not None:
        identifier = fetched("case", "id", table.ids, "word", min(16, text_width(table.ids, 8)))
    elif model.plan.fixed:
        identifier = Column("case", model.in_order(places), "line", width)
    else:
        identifier = fetched("case", "id", places, "line", width)
    return [identifier, score, fetched("label", "label", table.positives, "count", 7.5)]


def _walk(model: Model) -> list[Column]:
    (tp, fp), tpr, fpr = model.running, model.by_step(model.curve.tpr), model.by_step(model.curve.fpr)
    counts = ["[tp:above]+IF([label]=1,1,0)", "[fp:above]+IF([label]=0,1,0)"]
    if not model.table.tally.one_case_per_row:
        counts = ["SUM([tp:above],[positives])", "SUM([fp:above],[negatives])"]
    tied = "[score]=[score:below]"
    if model.plan.fixed:
        # The scores stay while the data is not ready, and the point must then wait at the start.
        key = model.order_key[0] if model.plan.near_ties else "score"
        tied = f'OR([{key}:same]=[{key}:below],[{first_measure(model)}]="")'
    widths, heights, width = np.diff(fpr), (tpr[1:] + tpr[:-1]) / 2, max(8.5, model.amount_width)
    return [
        Column("tp", Formula(counts[0], tp[1:]), model.amount_style, width, start=0),
        Column("fp", Formula(counts[1], fp[1:]), model.amount_style, width, start=0),
        Column("tpr", Formula(f"IF({tied},[tpr:above],[tp]/[total_positives])", tpr[1:]), "rate", 7, start=0),
        Column("fpr", Formula(f"IF({tied},[fpr:above],[fp]/[total_negatives])", fpr[1:]), "rate", 7, start=0),
        Column("d_fpr", Formula("[fpr]-[fpr:above]", widths), "rate", 7),
        Column("average_tpr", Formula("([tpr]+[tpr:above])/2", heights), "rate", 9),
        Column("area", Formula("[d_fpr]*[average_tpr]", widths * heights), _area_style(model), 10.5),
        Column("j", Formula("[tpr]-[fpr]", (tpr - fpr)[1:]), "rate", 7),
    ]


def _area_style(model: Model) -> str:
    """Enough decimals that a single trapezoid is not shown as 0."""
    return "rate" if len(model.table) <= 30 else "fine" if len(model.table) <= 1_000 else "tiny"


def _outcome(model: Model) -> Column:
    table = model.table
    flagged = model.scale.reaches(table.scores, model.inputs["threshold"])
    if table.tally.one_case_per_row:
        marks = [model.mark(key) for key in ("tp", "fp", "fn", "tn")]
        above, below = (f"IF([label]=1,{a.text},{b.text})" for a, b in (marks[:2], marks[2:]))
        kinds = 2 * ~flagged + table.negatives
    else:
        marks = [model.mark("yes"), model.mark("no")]
        (above, below), kinds = (mark.text for mark in marks), 1 * ~flagged
    test = f"[{model.level}:same]{model.reaches}{model.threshold_level}"
    text = f'IF(AND([threshold_ok],ISNUMBER([{first_measure(model)}])),IF({test},{above},{below}),"")'
    outcomes = objects([mark.expected if model["threshold_ok"].expected else "" for mark in marks])[kinds]
    name = "outcome" if table.tally.one_case_per_row else "flagged"
    return Column(name, Formula(text, model.in_order(outcomes, "")), "word", 9.5)


def _highlights(model: Model, columns: list[Column]) -> tuple[Highlight, ...]:
    # Over separate ranges, since LibreOffice does not combine rules on ranges that overlap.
    left, middle, last = (columns[0].name, columns[2].name), ("tp", "j"), columns[-1].name
    flags = (model.mark(key).text for key in (("tp", "fp") if last == "outcome" else ("yes",)))
    ties = Highlight(
        'AND([score]<>"",OR([score]=[score:below],AND([score]=[score:above],[score:above]<>"")))', "tie", left
    )
    return (
        *([] if model.plan.near_ties else [ties]),
        Highlight(f'[{first_measure(model)}]=""', "unused", middle),
        Highlight(f"OR({','.join(f'[.]={flag}' for flag in flags)})", "threshold_row", (last,)),
    )
