"""The decile or rating table, and for probabilities, their calibration."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roc_workbook.arrays import Array, Ints, objects
from roc_workbook.layout.blocks import Axis, Chart, Column, Formula, Highlight, Series, Sheet
from roc_workbook.layout.terms import Test, either
from roc_workbook.stats import bands
from roc_workbook.stats.cutoffs import TOLERANCE
from roc_workbook.workbook.helpers.chart_points import OFF_CHART
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.helpers.readiness import steps_flagged
from roc_workbook.workbook.helpers.steps import curve_moves, last_step, next_step, side_at
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

_CHART_ROW = 320


def bands_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    score, amount = (
        max(predictor.score_width for predictor in predictors),
        max(10, predictors[0].amount_width),
    )
    whole = Page(
        predictors[0],
        "bands",
        (max(8, score * any(m.scale.grades for m in predictors)), score, score, amount, amount, *[10] * 6, 7),
        (3, 1, 8),
    )
    whole.open()
    for page in whole.each(predictors):
        columns = _columns(page.predictor)
        page.headers(columns)
        highlights = (Highlight('[.]<>""', "alerted", ("order",)),)
        page.table("bands", columns, highlights=highlights)
        _order_working(helpers.tables.of(page.predictor))
        if page.predictor.result("brier_score") is not None:
            _calibration(page, helpers.tables.of(page.predictor))
    return whole.sheet()


def decile_step(predictor: Predictor, points: Ints) -> Column:
    """For a table whose column `band` counts from 1 to 10: the step at which each band ends."""
    slack = f"*(1+{predictor.curve.slack:G})" if predictor.curve.slack else ""
    within = f"{bands.DECILES}*([roc.tp]+[roc.fp])<=[band]*([total_positives]+[total_negatives]){slack}"
    last = last_step(f"{curve_moves(predictor)}*({within})")
    return Column(
        "step",
        Formula(f"IF([ready],{last},0)", predictor.steps[points[1:]]),
        "count working",
        start=0,
    )


def _columns(predictor: Predictor) -> list[Column]:
    table, ends, figures = predictor.table, bands.band_points(predictor.ranked), predictor.result("bands")
    band, step = Column("band", np.arange(1, len(ends))), decile_step(predictor, ends)
    if table.scale.grades:
        band = Column("band", predictor.shown(bands.grade_levels(table)), "word")
        level = "SUMPRODUCT(([grades.word]=[band])*[grades.number])"
        reached = steps_flagged(predictor, level)
        step = replace(step, content=Formula(f"IF([ready],{reached},0)", step.values))
    filled, steps = figures["cases"] > 0, predictor.steps[ends]

    def column(
        name: str, text: str, values: Array | None = None, style: str = "percent", always: bool = False
    ) -> Column:
        shown = figures[name] if values is None else values
        formula = (
            Formula(text, shown)
            if always
            else Formula(f'IF([cases]>0,{text},"")', np.where(filled, shown, np.nan))
        )
        return Column(name, formula, style, defined_name=f"bands_{name}" * (values is None))

    within = '[sorted.step],">"&N([step:above]),[sorted.step],"<="&[step]'

    def gained(count: str, side: str) -> str:
        if table.tally.weighted:
            # The difference of two running totals would lose the digits of light cases after heavy ones.
            return f"SUMIFS([roc.{side}],{within})"
        return f"INDEX([roc.{count}:with_start],[step]+1)-INDEX([roc.{count}:with_start],N([step:above])+1)"

    tops, top = predictor.score_at(np.minimum(steps[:-1] + 1, predictor.rows)), "roc.score"
    if "band_end" in table.entries:
        tops, top = (
            np.append(predictor.in_order(table.entries["band_end"]), np.nan)[steps[:-1]],
            "sorted.band_end",
        )
    rises = np.where(
        figures["rate"] > _rates_before(predictor) + TOLERANCE,
        objects([predictor.mark("rises").expected]),
        "",
    )
    columns = [
        band,
        replace(
            column("top", f"INDEX([{top}],{next_step(predictor, 'N([step:above])')})", tops, "score"),
            number_format=predictor.score_format,
        ),
        replace(
            column("bottom", "INDEX([roc.score],[step])", predictor.score_at(steps[1:]), "score"),
            number_format=predictor.score_format,
        ),
        column(
            "cases", f"[positives]+({gained('fp', 'negatives')})", style=predictor.amount_style, always=True
        ),
        column("positives", gained("tp", "positives"), style=predictor.amount_style, always=True),
        column("rate", "[positives]/[cases]"),
        column(
            "order",
            f'IF([rate]>[band_rates.rate:above]+{TOLERANCE:G},{predictor.mark("rises").text},"")',
            rises,
            "word",
        ),
        column("capture", "INDEX([roc.tpr:with_start],[step]+1)", always=True),
        column("lift", "[rate]/[total_positives]*([total_positives]+[total_negatives])", style="rate"),
        column("ks", "ABS([capture]-INDEX([roc.fpr:with_start],[step]+1))", style="rate", always=True),
    ]
    if "mean_score" in figures:
        columns.append(column("mean_score", f"SUMIFS([calibration.expected],{within})/[cases]"))
    return [*columns, step]


def _latest_rates(predictor: Predictor) -> Array:
    """From before the first band on: the rate of the last band that has cases. At the start, above any."""
    rates = np.append(2, predictor.result("bands")["rate"])
    return np.asarray(rates[np.maximum.accumulate(np.arange(len(rates)) * ~np.isnan(rates))])


def _rates_before(predictor: Predictor) -> Array:
    return _latest_rates(predictor)[:-1]


def _order_working(page: Page) -> None:
    predictor, figures = page.predictor, page.predictor.result("bands")
    text = 'IF([bands.rate:same]="",[rate:above],[bands.rate:same])'
    columns = [Column("rate", Formula(text, _latest_rates(predictor)[1:]), "rate", start=2)]
    if "mean_score" in figures:
        for axis, name in (("x", "mean_score"), ("y", "rate")):
            cell = f"[bands.{name}:same]"
            columns.append(
                Column(
                    axis,
                    Formula(f'IF({cell}="",{OFF_CHART},{cell})', np.nan_to_num(figures[name], nan=OFF_CHART)),
                    "rate",
                )
            )
    page.working("band_rates", columns, has_start_row=True)


def _calibration(page: Page, tables: Page) -> None:
    predictor, entries = page.predictor, page.predictor.table.entries
    positives, negatives = (side_at(predictor, side, "[sorted.step:same]") for side in SIDES)
    score = f"N([{predictor.level}:same])"
    mean, square = (
        ("[sorted.mean_score:same]", "[sorted.mean_square:same]")
        if "mean_score" in entries
        else (score, f"{score}^2")
    )
    texts = {
        "expected": f"{positives}*{score}+{negatives}*{mean}",
        "errors": f"{positives}*(1-{score})^2+{negatives}*{square}",
    }
    terms = zip(texts.items(), bands.calibration_terms(predictor.table), strict=True)
    tables.working(
        "calibration",
        [
            Column(name, Formula(text, predictor.in_order(values, 0)), "fine")
            for (name, text), values in terms
        ],
    )

    page.section("calibration")
    shares = Test(
        f"AND([ready],MIN([{predictor.level}])>=0,MAX([{predictor.level}])<=1)", predictor.ready.holds
    )
    figures = {
        "brier_score": "SUM([calibration.errors])/([total_positives]+[total_negatives])",
        "observed_to_expected": "[total_positives]/SUM([calibration.expected])",
    }
    for name, text in figures.items():
        page.figure(
            name,
            either(shares, predictor.or_else(text, predictor.result(name)), predictor.mark("undefined")),
            "fine key",
        )
    # A common top for both axes keeps the line of agreement on the diagonal.
    highest = np.nanmax([0, *predictor.result("bands")["rate"], *predictor.result("bands")["mean_score"]])
    top = (
        next(top for top in (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1) if highest * 1.25 <= top or top == 1)
        if predictor.ready.holds
        else 1
    )
    x, y = (
        Axis(page.word(key), 0, top, top / 5, "0.0%" if top < 0.1 else "0%")
        for key in ("mean_score", "observed")
    )
    series = (
        Series(page.word("points"), "[band_rates.x]", "[band_rates.y]", "positives"),
        Series(page.word("agreement"), "[diagonal.x]", "[diagonal.y]", "chance"),
    )
    page.chart(Chart(page.word("chart"), x, y, series, 0))
    page.add(height=_CHART_ROW)
