"""The Bands sheet: the decile or rating table, and for probabilities, their calibration."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roc_workbook.common.arrays import Array, Floats, Ints, objects
from roc_workbook.layout.blocks import Axis, Chart, Column, Count, Exact, Formula, Highlight, Series, Sheet
from roc_workbook.layout.terms import Test, either
from roc_workbook.stats import bands
from roc_workbook.stats.cutoffs import TOLERANCE
from roc_workbook.workbook.helpers.amounts import amounts_of, last_step, steps_between
from roc_workbook.workbook.helpers.chart_points import OFF_CHART
from roc_workbook.workbook.helpers.order import order_of, top_scores_after
from roc_workbook.workbook.page import Helpers, Page, Spans
from roc_workbook.workbook.predictor import Predictor, roc_at

# The height in points of the empty row that the chart floats over.
_CHART_ROW = 320
# The calibration chart's axes end at the first of these that leaves a fifth of the plot above its points.
_AXIS_TOPS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1)
_HEADROOM = 1.25
# The first band is compared with this rate, so that it never counts as a rise.
_ABOVE_ANY_RATE = 2
# A band starts after the last step of the band above. Above the first is the header, which N() reads as 0.
_STEP_BEFORE = "N([step:above])"


def bands_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    score = max(predictor.score_width for predictor in predictors)
    band = score if any(predictor.grade_width for predictor in predictors) else 8
    amount = max(10, amounts_of(predictors[0]).width)
    sheet = Page(predictors[0], "bands", (band, score, score, amount, amount, *[10] * 6, 7), Spans(3, 1, 8))
    sheet.open()
    for page in sheet.each(predictors):
        predictor = page.predictor
        tables = helpers.tables.of(predictor)
        columns = _columns(predictor)
        page.headers(columns)
        page.table("bands", columns, highlights=(Highlight('[.]<>""', "alerted", ("order",)),))
        _band_rates_table(tables)
        if predictor.has_result("brier_score"):
            _calibration_table(tables)
            _calibration_figures(page)
            _calibration_chart(page)
    return sheet.finished()


def decile_step(predictor: Predictor, ends: Ints) -> Column:
    """The step at which each decile ends, for a table whose column `band` counts from 1 to 10.

    That is the last point of the curve that flags no more than so many tenths of the cases.
    """
    amounts = amounts_of(predictor)
    all_cases = f"([total_positives]+[total_negatives]){amounts.and_rounding}"
    is_within = f"({bands.DECILES}*([roc.tp]+[roc.fp])<=[band]*{all_cases})"
    return _step(predictor, last_step(f"{amounts.curve_moves}*{is_within}"), ends)


def _step(predictor: Predictor, text: str, ends: Ints) -> Column:
    """`ends` has point 0, and then the point at which each band ends."""
    steps = Count(f"IF([ready],{text},0)", predictor.point_steps[ends[1:]])
    return Column("step", steps, "count working", start=0)


def _columns(predictor: Predictor) -> list[Column]:
    """A band is a decile, or a grade. Every column follows from the step at which it ends."""
    ends = bands.band_points(predictor.ranked)
    if predictor.scale.grades:
        grades = predictor.scale.shown(bands.grade_levels(predictor.table))
        band = Column("band", grades, "word", verbatim=True)
        level = "SUMPRODUCT(([grades.word]=[band])*[grades.number])"
        step = _step(predictor, order_of(predictor).steps_flagged(level), ends)
    else:
        band = Column("band", np.arange(1, len(ends)))
        step = decile_step(predictor, ends)
    return [band, *_score_range(predictor, predictor.point_steps[ends]), *_measures(predictor), step]


def _if_filled(predictor: Predictor, formula: Formula[Array]) -> Formula[Array]:
    """The formula, for the bands that have cases. Ties can leave a decile empty."""
    expected = np.where(predictor.result("bands")["cases"] > 0, formula.expected, np.nan)
    return replace(formula, text=f'IF([cases]>0,{formula.text},"")', expected=expected)


def _score_range(predictor: Predictor, steps: Ints) -> list[Column]:
    """Each band's most and least positive score. `steps` has step 0, and then the last step of each band."""
    first_step = order_of(predictor).next_step(_STEP_BEFORE)
    top = Exact(f"INDEX([sorted.top_score],{first_step})", top_scores_after(predictor, steps[:-1]))
    bottom = Exact("INDEX([roc.score],[step])", predictor.score_at(steps[1:]))
    return [
        Column("top", _if_filled(predictor, top), "score", number_format=predictor.score_format),
        Column("bottom", _if_filled(predictor, bottom), "score", number_format=predictor.score_format),
    ]


def _measures(predictor: Predictor) -> list[Column]:
    results = predictor.result("bands")
    amounts = amounts_of(predictor)

    def always(name: str, text: str, style: str, kind: type[Formula[Array]] = Formula) -> Column:
        return Column(name, kind(text, results[name]), style, defined_name=f"bands_{name}")

    def if_filled(name: str, text: str, style: str) -> Column:
        formula = _if_filled(predictor, Formula(text, results[name]))
        return Column(name, formula, style, defined_name=f"bands_{name}")

    positives = amounts.between("positive", _STEP_BEFORE, "[step]")
    negatives = amounts.between("negative", _STEP_BEFORE, "[step]")
    # Good scores give each band a lower rate of positives than the one above. A rise is marked.
    rises = predictor.mark("rises")
    has_risen = results["rate"] > _latest_rates(predictor)[:-1] + TOLERANCE
    order = Formula(
        f'IF([rate]>[band_rates.rate:above]+{TOLERANCE:G},{rises.text},"")',
        np.where(has_risen, objects([rises.expected]), ""),
    )
    columns = [
        always("cases", f"[positives]+({negatives})", amounts.style, amounts.kind),
        always("positives", positives, amounts.style, amounts.kind),
        if_filled("rate", "[positives]/[cases]", "percent"),
        Column("order", _if_filled(predictor, order), "word"),
        always("capture", roc_at("tpr", "[step]"), "percent"),
        if_filled("lift", "[rate]/[total_positives]*([total_positives]+[total_negatives])", "rate"),
        always("ks", f"ABS([capture]-{roc_at('fpr', '[step]')})", "rate"),
    ]
    if "mean_score" in results:
        expected_positives = f"SUMIFS([calibration.expected],{steps_between(_STEP_BEFORE, '[step]')})"
        columns.append(if_filled("mean_score", f"{expected_positives}/[cases]", "percent"))
    return columns


def _latest_rates(predictor: Predictor) -> Floats:
    """The rate before the first band, and then each band's. An empty band keeps the rate of the one above."""
    rates = [float(_ABOVE_ANY_RATE)]
    for rate in predictor.result("bands")["rate"]:
        rates.append(rates[-1] if np.isnan(rate) else rate)
    return np.array(rates)


def _band_rates_table(tables: Page) -> None:
    """Adds to Helpers the rates with which the bands are compared, and the calibration chart's points."""
    predictor = tables.predictor
    results = predictor.result("bands")
    latest = Formula('IF([bands.rate:same]="",[rate:above],[bands.rate:same])', _latest_rates(predictor)[1:])
    columns = [Column("rate", latest, "rate", start=_ABOVE_ANY_RATE)]
    if "mean_score" in results:
        for axis, name in (("x", "mean_score"), ("y", "rate")):
            cell = f"[bands.{name}:same]"
            plotted = Formula(
                f'IF({cell}="",{OFF_CHART},{cell})', np.nan_to_num(results[name], nan=OFF_CHART)
            )
            columns.append(Column(axis, plotted, "rate"))
    tables.working("band_rates", columns, has_start_row=True)


# Calibration


def _calibration_table(tables: Page) -> None:
    """Adds to Helpers, for each step, the positives that its scores expect, and their squared errors."""
    predictor = tables.predictor
    positives = amounts_of(predictor).at_step("positive", "[sorted.step:same]")
    negatives = amounts_of(predictor).at_step("negative", "[sorted.step:same]")
    score = "N([sorted.score_level:same])"
    mean_score, mean_square = order_of(predictor).negatives_mean_scores(score)
    expected, errors = bands.calibration_terms(predictor.table)

    def column(name: str, text: str, values: Floats) -> Column:
        return Column(name, Formula(text, predictor.in_order(values, 0)), "fine")

    columns = [
        column("expected", f"{positives}*{score}+{negatives}*{mean_score}", expected),
        column("errors", f"{positives}*(1-{score})^2+{negatives}*{mean_square}", errors),
    ]
    tables.working("calibration", columns)


def _calibration_figures(page: Page) -> None:
    predictor = page.predictor
    page.section("calibration")
    # After an edit, the scores may no longer be probabilities.
    are_probabilities = Test(
        "AND([ready],MIN([sorted.score_level])>=0,MAX([sorted.score_level])<=1)", predictor.ready.holds
    )
    formulas = {
        "brier_score": "SUM([calibration.errors])/([total_positives]+[total_negatives])",
        "observed_to_expected": "[total_positives]/SUM([calibration.expected])",
    }
    for name, text in formulas.items():
        figure = predictor.or_else(Formula(text, predictor.result(name)))
        page.figure(name, either(are_probabilities, figure, predictor.mark("undefined")), "fine key")


def _calibration_chart(page: Page) -> None:
    # Both axes end at the same top, so that the line of agreement is the diagonal.
    top = _axis_top(page.predictor)
    percent = "0.0%" if top < 0.1 else "0%"
    x_axis = Axis(page.word("mean_score"), 0, top, top / 5, percent)
    y_axis = replace(x_axis, title=page.word("observed"))
    series = (
        Series(page.word("points"), "[band_rates.x]", "[band_rates.y]", "positives"),
        Series(page.word("agreement"), "[diagonal.x]", "[diagonal.y]", "chance"),
    )
    page.chart(Chart(page.word("chart"), x_axis, y_axis, series, 0))
    page.add(height=_CHART_ROW)


def _axis_top(predictor: Predictor) -> float:
    if not predictor.ready.holds:
        return 1
    results = predictor.result("bands")
    highest = np.nanmax([0, *results["rate"], *results["mean_score"]])
    return next((top for top in _AXIS_TOPS if highest * _HEADROOM <= top), 1)
