"""The Curves sheet, with other views of the same counts: precision–recall, both rates, gains and lift."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.common.arrays import Array, Ints
from roc_workbook.layout.blocks import Axis, Chart, Column, Count, Exact, Formula, Series, Sheet
from roc_workbook.stats.curve import ratio, ratios
from roc_workbook.workbook.helpers.best import declare_average_precision
from roc_workbook.workbook.helpers.chart_points import is_thinned, thin
from roc_workbook.workbook.page import Helpers, Page, Spans
from roc_workbook.workbook.predictor import Predictor, roc_at

# The side of each plot in pixels, and the height in points of the empty row that two charts float over.
_CHART_SIDE = 280
_CHART_ROW = 322
# The columns at which those two charts start.
_LEFT = 0
_RIGHT = 5


def curves_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    sheet = Page(predictors[0], "curves", [10.5] * 10, Spans(3, 1, 6))
    sheet.open()
    for page in sheet.each(predictors):
        _figures(page)
        _upper_charts(page)
        _lower_charts(page)
        own_helpers = helpers.of(page.predictor)
        _lines_table(own_helpers.tables)
        _views_table(own_helpers)
    return sheet.finished()


def _figures(page: Page) -> None:
    predictor = page.predictor
    # The Cutoffs sheet declares this figure, unless it is left out.
    if "average_precision" in predictor:
        page.repeat("average_precision")
    else:
        declare_average_precision(page)
    share = ratio(predictor.curve.total_positives, predictor.curve.total)
    formula = Formula("[total_positives]/([total_positives]+[total_negatives])", share)
    page.figure("share_positive", predictor.when_ready(formula))
    page.repeat("gini", rule=page.word("accuracy_ratio"))
    page.repeat("ks_statistic")


def _chart(page: Page, key: str, column: int, x_axis: Axis, y_axis: Axis, *series: Series) -> None:
    page.chart(Chart(page.word(f"charts.{key}"), x_axis, y_axis, series, column, _CHART_SIDE))


def _upper_charts(page: Page) -> None:
    predictor = page.predictor
    _chart(
        page,
        "precision_recall",
        _LEFT,
        Axis(page.word("recall")),
        Axis(page.word("precision")),
        Series(predictor.word("chart.model"), "[views.recall]", "[views.precision]", "curve"),
        Series(page.word("chance"), "[lines.x]", "[lines.share]", "chance"),
    )
    _chart(
        page,
        "rates",
        _RIGHT,
        Axis(predictor.level_title(page.word("cutoff")), None, None, None, "General"),
        Axis(page.word("rate")),
        Series(page.word("sensitivity"), "[views.level]", "[views.recall]", "curve"),
        Series(page.word("specificity"), "[views.level]", "[views.specificity]", "curve_2"),
    )
    page.add(height=_CHART_ROW)
    page.line(page.word("upper_note"), "note")


def _lower_charts(page: Page) -> None:
    label = page.predictor.word("chart.model")
    _chart(
        page,
        "gains",
        _LEFT,
        Axis(page.word("flagged")),
        Axis(page.word("recall")),
        Series(label, "[views.flagged]", "[views.recall]", "curve"),
        Series(page.word("chance"), "[lines.x]", "[lines.x]", "chance"),
        Series(page.word("perfect"), "[lines.x]", "[lines.perfect]", "perfect"),
    )
    _chart(
        page,
        "lift",
        _RIGHT,
        Axis(page.word("flagged")),
        Axis(page.word("lift"), 0, None, None, "General"),
        Series(label, "[views.flagged_here]", "[views.lift]", "curve"),
        Series(page.word("chance"), "[lines.x]", "[lines.one]", "chance"),
    )
    page.add(height=_CHART_ROW)
    page.line(page.word("lower_note"), "note")


def _lines_table(tables: Page) -> None:
    """Adds to Helpers the straight lines that the curves are compared with. All have x at 0, the share of
    positives, and 1."""
    share = tables.predictor.value("share_positive") if tables.predictor.ready.holds else 0
    columns = [
        Column("number", np.array([0, 1, 2])),
        Column(
            "x", Formula("IF([number]=1,N([share_positive]),[number]/2)", np.array([0, share, 1])), "rate"
        ),
        Column("perfect", np.array([0, 1, 1]), "rate"),
        Column("share", Formula("N([share_positive])", np.full(3, share)), "rate"),
        Column("one", np.ones(3), "rate"),
    ]
    tables.working("lines", columns)


def _plotted_steps(predictor: Predictor) -> Ints:
    """From step 0 on. A thinned chart keeps enough that neither the precision nor the cutoff jumps."""
    if not is_thinned(predictor):
        return np.arange(predictor.step_count + 1)
    curve = predictor.curve
    # Point 0 has no cutoff, and takes that of point 1.
    cutoffs = np.append(curve.cutoffs[1], curve.cutoffs[1:])
    cutoffs_from_0_to_1 = np.nan_to_num(ratios(cutoffs - cutoffs.min(), np.ptp(cutoffs)))
    return predictor.point_steps[
        thin(curve.fpr, curve.tpr, np.nan_to_num(curve.precision), cutoffs_from_0_to_1)
    ]


def _views_table(helpers: Helpers) -> None:
    """Adds to Helpers the points of all four charts, with two rows for each step, so that they draw stairs.

    Both rows have the step's own score, lift and precision. The first has the rates before the step, and
    the second those after it: the column `reach` says which step's rates a row has.
    """
    predictor = helpers.predictor
    curve = predictor.curve
    tpr = predictor.by_step(curve.tpr)
    fpr = predictor.by_step(curve.fpr)
    share_flagged = predictor.by_step(curve.share_flagged)
    lift = ratios(tpr, share_flagged)
    levels = np.append(0, predictor.in_order(predictor.table.scores))

    # While the first tie lasts nobody is flagged, so there is no precision. `here` skips those steps.
    first_step = int(np.sum(share_flagged == 0))
    not_moved = Count("SUMPRODUCT(--([roc.tpr:with_start]+[roc.fpr:with_start]=0))", first_step)
    helpers.cells.figure("first_step", predictor.when_ready(not_moved), "count")
    plotted = _plotted_steps(predictor)
    steps = np.repeat(plotted[1:], 2)
    here = np.clip(steps, first_step, len(predictor.table))
    rate_steps = np.repeat(plotted, 2)[1:-1]

    def column(name: str, by_step: Formula[Array], at: Ints, style: str = "rate") -> Column:
        expected = by_step.expected[at] if predictor.ready.holds else np.zeros(len(at))
        return Column(name, Formula(f"IF([ready],{by_step.text},0)", expected, by_step.tolerance), style)

    step_here = Count("MAX([first_step],MIN([step],[walk_steps]))", np.arange(predictor.step_count + 1))
    tpr_here = "INDEX([roc.tpr],[here])"
    flagged_here = (
        f"([total_positives]*{tpr_here}+[total_negatives]*INDEX([roc.fpr],[here]))"
        "/([total_positives]+[total_negatives])"
    )
    flagged = "[share_positive]*[recall]+(1-[share_positive])*(1-[specificity])"
    columns = [
        Column("step", steps),
        Column("reach", rate_steps),
        column("here", step_here, here, "count"),
        column("level", Exact("INDEX([sorted.score_level],[here])", levels), here, "score"),
        column("flagged_here", Formula(flagged_here, share_flagged), here),
        column("lift", Formula(f"{tpr_here}/[flagged_here]", lift), here),
        column(
            "precision", Formula("[lift]*[share_positive]", lift * predictor.value("share_positive")), here
        ),
        column("recall", Formula(roc_at("tpr", "[reach]"), tpr), rate_steps),
        column("specificity", Formula(f"1-{roc_at('fpr', '[reach]')}", 1 - fpr), rate_steps),
        column("flagged", Formula(flagged, share_flagged), rate_steps),
    ]
    helpers.tables.working("views", columns)
