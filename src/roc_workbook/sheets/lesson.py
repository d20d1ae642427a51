"""One sheet that teaches ROC and AUC from the reader's own data."""

import numpy as np

from roc_workbook.layout import Axis, Cell, Chart, Column, Formula, Series, Sheet, Term
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.pairs import point_of_case, points_of_cases
from roc_workbook.sheets.roc_chart import (
    OFF_CHART,
    chance_series,
    curve_series,
    line_table,
    square_chart,
    start_chart_cells,
)
from roc_workbook.sheets.terms import NOTHING, either, fixed, joined, literal, numeric, percent, whole
from roc_workbook.sheets.uncertainty import interval_ends

# A larger class is drawn as this many cases, evenly spaced by rank.
MOST_DOTS = 120
_SIDE = 270
_QUESTIONS = ("name", "range", "threshold", "class_mix", "higher", "cases", "gini", "independence")


def lesson_sheet(model: Model) -> Sheet:
    page = Page(model, "lesson", (25, 14, 14, 14, 14, 14, 14), (1, 1, 5))
    page.open()
    page.section("scores")
    page.line(page.word("scores_text"))
    page.section("one_matrix")
    page.line(joined(literal(page.word("one_matrix_text")), _own_matrix(page)))
    page.section("all_thresholds")
    own = joined(
        literal(" "), page.say("own_curve", auc=fixed(model["roc_auc"]), chance=percent(model["roc_auc"]))
    )
    page.line(joined(literal(page.word("all_thresholds_text")), either(model.ready.test, own, NOTHING)))
    page.blocks += [_scores_chart(page), _shapes_chart(page)]
    page.add(height=317)
    page.line(page.word("charts_note", dots=MOST_DOTS), "note")
    page.section("questions")
    for key in _QUESTIONS:
        answer = literal(page.word(f"faq.{key}.answer"))
        if key == "cases":
            here = joined(literal(" "), page.say("own_interval", **interval_ends(model)))
            answer = joined(answer, either(numeric(model["logit_lower"]), here, NOTHING))
        page.add(
            Cell(page.word(f"faq.{key}.question"), "label strong question"),
            Cell(answer if key == "cases" else answer.expected, "label question", 6),
        )
    _chart_cells(page)
    return page.sheet()


def _own_matrix(page: Page) -> Term:
    model = page.model
    names = {
        "tp": "true_positives",
        "fp": "false_positives",
        "positives": "total_positives",
        "negatives": "total_negatives",
    }
    counts = page.say("own_matrix", **{key: whole(model[name]) for key, name in names.items()})
    return either(model.threshold_usable, joined(literal(" "), counts), NOTHING)


def _scores_chart(page: Page) -> Chart:
    model = page.model
    series = (
        Series(page.word("positives"), "[dots.positive_x]", "[dots.positive_y]", "positives"),
        Series(page.word("negatives"), "[dots.negative_x]", "[dots.negative_y]", "negatives"),
        Series(model.word("chart.threshold"), "[cut.x]", "[cut.y]", "threshold_line"),
    )
    scores = Axis(
        model.word("chart.level" if model.plan.grades else "chart.score"), None, None, None, "General"
    )
    classes = Axis(page.word("class"), -1, 2, 1, '[=1]"+";[=0]"−";""')
    return Chart(page.word("scores_chart"), scores, classes, series, 0, _SIDE)


def _shapes_chart(page: Page) -> Chart:
    series = [
        curve_series(page.model, page.word("yours")),
        Series(page.word("perfect"), "[perfect.x]", "[perfect.y]", "perfect"),
        chance_series(page.model),
        Series(page.word("inverted"), "[inverted.x]", "[inverted.y]", "inverted"),
    ]
    return square_chart(page.model, page.word("shapes_chart"), series, 3, _SIDE)


def _chart_cells(page: Page) -> None:
    model = page.model
    start_chart_cells(page)
    line_table(page, "perfect", (0, 0), (0, 1), (1, 1))
    line_table(page, "inverted", (0, 0), (1, 0), (1, 1))

    usable, ready = model.threshold_usable, model.analysis.ready
    # Without a threshold the line shrinks to a point, at a score that leaves the axis as it is.
    x = model.threshold if usable.holds else model.curve.cutoffs[1] if ready else 0
    resting = f"IF([rows_used]>0,INDEX([cutoffs.{model.level_column}],1),0)"
    ends = np.array([-1, 2])
    cut = (
        Column("end", ends, "plain working"),
        Column(
            "x",
            Formula(f"IF({usable.text},{model.threshold_reference},{resting})", np.full(2, x)),
            "score working",
        ),
        Column(
            "y",
            Formula(f"IF({usable.text},[end],-1)", ends if usable.holds else np.full(2, -1)),
            "plain working",
        ),
    )
    page.line(model.word("chart.threshold"), "note")
    page.table("cut", cut)
    page.line(page.word("dots"), "note")
    dots = min(MOST_DOTS, model.plan.rows) if model.table.one_case_per_row else MOST_DOTS
    numbers = Column("dot", np.arange(1, dots + 1), "count working")
    page.table(
        "dots", (numbers, *_dots(model, "positive", "tp", dots), *_dots(model, "negative", "fp", dots))
    )


def _dots(model: Model, side: str, count: str, dots: int) -> list[Column]:
    counts, total, lane = getattr(model.curve, count), f"[total_{side}s]", int(side == "positive")
    cases, x, y = np.zeros(dots), np.zeros(dots), np.full(dots, OFF_CHART)
    if model.analysis.ready:
        size = int(counts[-1])
        shown = np.minimum(np.arange(1, dots + 1), size)
        cases = -(-shown * size // min(size, dots))
        x, y = model.curve.cutoffs[points_of_cases(counts, cases)], lane + (shown % 5 - 2) / 8
    texts = {
        f"{side}_case": (f"ROUNDUP(MIN([dot],{total})*{total}/MIN({total},{dots}),0)", 0, cases),
        f"{side}_x": (
            f"INDEX([cutoffs.{model.level_column}],{point_of_case(count, f'[{side}_case]')})",
            0,
            x,
        ),
        # Spread over five lanes, so that equal scores do not hide each other.
        f"{side}_y": (f"{lane}+(MOD(MIN([dot],{total}),5)-2)/8", OFF_CHART, y),
    }
    return [
        Column(name, Formula(f"IF([rows_used]>0,{text},{waiting})", values), "plain working")
        for name, (text, waiting, values) in texts.items()
    ]
