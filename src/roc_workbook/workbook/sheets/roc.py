"""The walk down the sorted cases, from scores to the area under the curve."""

from dataclasses import replace

import numpy as np

from roc_workbook.arrays import Array, objects
from roc_workbook.layout.blocks import Cell, Column, Formula, Highlight, Sheet
from roc_workbook.layout.terms import NOTHING
from roc_workbook.workbook.helpers.chart_points import CHART_COLUMNS, roc_chart
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.helpers.steps import first_measure, side_total
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.predictor import Predictor, text_width

_PRINTED_ROWS = 25


def roc_sheet(predictor: Predictor) -> Sheet:
    columns = [*_sorted_rows(predictor), *_walk(predictor), _outcome(predictor)]
    page = Page(
        predictor, "roc", [*(column.width for column in columns), *CHART_COLUMNS], (len(columns), 0, 0)
    )
    page.chart(roc_chart(predictor, len(columns) + 1, edges=True))
    title = page.word("title") + ("" if predictor.alone else f" ({predictor.name})")
    page.open(title=title)
    _totals(page)
    printed = page.print_limit(len(predictor.table) or predictor.rows, _PRINTED_ROWS)
    page.headers(columns, names={"case": predictor.table.id_name})
    page.table(
        "roc",
        columns,
        has_start_row=True,
        highlights=_highlights(predictor, columns),
        printed_rows=printed or min(predictor.rows, _PRINTED_ROWS),
        named=True,
    )
    # An empty cell under the last score would equal a score of 0.
    page.add(*(Cell(NOTHING if column.name == "score" else None) for column in columns))
    return page.sheet("lesson_tab", own=True, freeze_heading=len(predictor.table) > _PRINTED_ROWS)


def _totals(page: Page) -> None:
    predictor, cells = page.predictor, []
    for side, count in zip(SIDES, ("tp", "fp"), strict=True):
        name = f"total_{side}s"
        # Weights added in another order could leave the last rate a hair short of 1.
        text = f"[roc.{count}:last]" if predictor.table.tally.weighted else side_total(predictor, side, "roc")
        total = predictor.when_ready(text, predictor.result(name))
        cells.append(Cell(page.word(f"{side}s"), "caption", 2))
        cells.append(page.declare(name, total, f"{predictor.amount_style} strong unruled beside", span=2))
    auc = page.declare(
        "roc_auc",
        predictor.when_ready("SUM([roc.area])", predictor.result("roc_auc")),
        "rate key unruled beside",
        span=2,
    )
    page.add(*cells, Cell(page.word("auc"), "caption key", sum(page.spans) - 10), auc)


def _sorted_rows(predictor: Predictor) -> list[Column]:
    table = predictor.table

    def fetched(name: str, source: str, values: Array, style: str, width: float) -> Column:
        formula = Formula(f'IF([ready],[sorted.{source}:same],"")', predictor.in_order(values))
        return Column(name, formula, style, width, number_format=predictor.score_format * (name == "score"))

    shown = ("grade", "word") if predictor.scale.grades else ("level", "score")
    score = fetched("score", shown[0], predictor.shown(table.scores), shown[1], predictor.score_width)
    if predictor.plan.why_fixed:
        # Helpers compares these constants with the scores on Data, unless they are grades.
        score = replace(score, content=score.values, repeats_input=not predictor.scale.grades)
    if not table.tally.one_case_per_row:
        width = max(9.5, predictor.amount_width)
        sides = zip(SIDES, table.sides, strict=True)
        return [
            score,
            *(
                fetched(f"{name}s", f"{name}s", side.amount, predictor.amount_style, width)
                for name, side in sides
            ),
        ]
    places, width = np.arange(1, len(table) + 1), max(5, len(str(len(table))) + 2)
    if table.id_name and table.ids is not None:
        identifier = fetched("case", "id", table.ids, "word", min(16, text_width(table.ids, 8)))
    elif predictor.plan.why_fixed:
        identifier = Column("case", predictor.in_order(places), "line", width)
    else:
        identifier = fetched("case", "id", places, "line", width)
    return [identifier, score, fetched("label", "label", table.positives, "count", 7.5)]


def _walk(predictor: Predictor) -> list[Column]:
    (tp, fp), tpr, fpr = (
        predictor.running,
        predictor.by_step(predictor.curve.tpr),
        predictor.by_step(predictor.curve.fpr),
    )
    counts = ["[tp:above]+IF([label]=1,1,0)", "[fp:above]+IF([label]=0,1,0)"]
    if not predictor.table.tally.one_case_per_row:
        counts = ["SUM([tp:above],[positives])", "SUM([fp:above],[negatives])"]
    tied = "[score]=[score:below]"
    if predictor.plan.why_fixed:
        # The scores stay while the data is not ready, and the point must then wait at the start.
        key = predictor.order_key[0] if predictor.plan.near_ties else "score"
        tied = f'OR([{key}:same]=[{key}:below],[{first_measure(predictor)}]="")'
    widths, heights, width = np.diff(fpr), (tpr[1:] + tpr[:-1]) / 2, max(8.5, predictor.amount_width)
    return [
        Column("tp", Formula(counts[0], tp[1:]), predictor.amount_style, width, start=0),
        Column("fp", Formula(counts[1], fp[1:]), predictor.amount_style, width, start=0),
        Column("tpr", Formula(f"IF({tied},[tpr:above],[tp]/[total_positives])", tpr[1:]), "rate", 7, start=0),
        Column("fpr", Formula(f"IF({tied},[fpr:above],[fp]/[total_negatives])", fpr[1:]), "rate", 7, start=0),
        Column("d_fpr", Formula("[fpr]-[fpr:above]", widths), "rate", 7),
        Column("average_tpr", Formula("([tpr]+[tpr:above])/2", heights), "rate", 9),
        Column("area", Formula("[d_fpr]*[average_tpr]", widths * heights), _area_style(predictor), 10.5),
        Column("j", Formula("[tpr]-[fpr]", (tpr - fpr)[1:]), "rate", 7),
    ]


def _area_style(predictor: Predictor) -> str:
    """Enough decimals that a single trapezoid is not shown as 0."""
    return "rate" if len(predictor.table) <= 30 else "fine" if len(predictor.table) <= 1_000 else "tiny"


def _outcome(predictor: Predictor) -> Column:
    table = predictor.table
    flagged = predictor.scale.flags(table.scores, predictor.inputs["threshold"])
    if table.tally.one_case_per_row:
        marks = [predictor.mark(key) for key in ("tp", "fp", "fn", "tn")]
        above, below = (f"IF([label]=1,{a.text},{b.text})" for a, b in (marks[:2], marks[2:]))
        kinds = 2 * ~flagged + table.negatives
    else:
        marks = [predictor.mark("yes"), predictor.mark("no")]
        (above, below), kinds = (mark.text for mark in marks), 1 * ~flagged
    test = f"[{predictor.level}:same]{predictor.reaches}{predictor.threshold_level}"
    text = f'IF(AND([threshold_ok],ISNUMBER([{first_measure(predictor)}])),IF({test},{above},{below}),"")'
    outcomes = objects([mark.expected if predictor["threshold_ok"].expected else "" for mark in marks])[kinds]
    name = "outcome" if table.tally.one_case_per_row else "flagged"
    return Column(name, Formula(text, predictor.in_order(outcomes, "")), "word", 9.5)


def _highlights(predictor: Predictor, columns: list[Column]) -> tuple[Highlight, ...]:
    # Over separate ranges, since LibreOffice does not combine rules on ranges that overlap.
    left, middle, last = (columns[0].name, columns[2].name), ("tp", "j"), columns[-1].name
    flags = (predictor.mark(key).text for key in (("tp", "fp") if last == "outcome" else ("yes",)))
    ties = Highlight(
        'AND([score]<>"",OR([score]=[score:below],AND([score]=[score:above],[score:above]<>"")))', "tie", left
    )
    return (
        *([] if predictor.plan.near_ties else [ties]),
        Highlight(f'[{first_measure(predictor)}]=""', "unused", middle),
        Highlight(f"OR({','.join(f'[.]={flag}' for flag in flags)})", "threshold_row", (last,)),
    )
