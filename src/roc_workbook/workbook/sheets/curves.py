"""Other views of the same counts: precision–recall, gains, lift, and both rates by cutoff."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Array
from roc_workbook.layout.blocks import Axis, Chart, Column, Formula, Series, Sheet
from roc_workbook.stats.curve import ratio, ratios
from roc_workbook.workbook.helpers.best import declare_average_precision
from roc_workbook.workbook.helpers.chart_points import is_thinned, plotted_points
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

_SIDE = 280
_CHART_ROW = 322


def curves_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    whole = Page(predictors[0], "curves", (10.5,) * 10, (3, 1, 6))
    whole.open()
    for page in whole.each(predictors):
        predictor = page.predictor
        if "average_precision" in predictor:
            page.repeat("average_precision")
        else:
            declare_average_precision(page)
        share = ratio(predictor.curve.total_positives, predictor.curve.total)
        page.figure(
            "share_positive",
            predictor.when_ready("[total_positives]/([total_positives]+[total_negatives])", share),
        )
        page.repeat("gini", rule=page.word("accuracy_ratio"))
        page.repeat("ks_statistic")
        charts = _charts(page)
        for pair, note in ((charts[:2], "upper_note"), (charts[2:], "lower_note")):
            for chart in pair:
                page.chart(chart)
            page.add(height=_CHART_ROW)
            page.line(page.word(note), "note")
        _reference_lines(helpers.tables.of(predictor), share if predictor.ready.holds else 0)
        _steps(helpers.of(predictor))
    return whole.sheet()


def _charts(page: Page) -> list[Chart]:
    predictor = page.predictor
    yours, chance = predictor.word("chart.model"), page.word("chance")

    def chart(key: str, x: Axis, y: Axis, column: int, *series: Series) -> Chart:
        return Chart(page.word(f"charts.{key}"), x, y, series, column, _SIDE)

    recall, flagged = Axis(page.word("recall")), Axis(page.word("flagged"))
    cutoff = Axis(
        predictor.word("chart.level") if predictor.scale.grades else page.word("cutoff"),
        None,
        None,
        None,
        "General",
    )
    return [
        chart(
            "precision_recall",
            recall,
            Axis(page.word("precision")),
            0,
            Series(yours, "[views.recall]", "[views.precision]", "curve"),
            Series(chance, "[lines.x]", "[lines.share]", "chance"),
        ),
        chart(
            "rates",
            cutoff,
            Axis(page.word("rate")),
            5,
            Series(page.word("sensitivity"), "[views.level]", "[views.recall]", "curve"),
            Series(page.word("specificity"), "[views.level]", "[views.specificity]", "curve_2"),
        ),
        chart(
            "gains",
            flagged,
            recall,
            0,
            Series(yours, "[views.flagged]", "[views.recall]", "curve"),
            Series(chance, "[lines.x]", "[lines.x]", "chance"),
            Series(page.word("perfect"), "[lines.x]", "[lines.perfect]", "perfect"),
        ),
        chart(
            "lift",
            flagged,
            Axis(page.word("lift"), 0, None, None, "General"),
            5,
            Series(yours, "[views.flagged_here]", "[views.lift]", "curve"),
            Series(chance, "[lines.x]", "[lines.one]", "chance"),
        ),
    ]


def _reference_lines(page: Page, share: float) -> None:
    columns = (
        Column("number", np.array([0, 1, 2])),
        Column(
            "x", Formula("IF([number]=1,N([share_positive]),[number]/2)", np.array([0, share, 1])), "rate"
        ),
        Column("perfect", np.array([0, 1, 1]), "rate"),
        Column("share", Formula("N([share_positive])", np.full(3, share)), "rate"),
        Column("one", np.ones(3), "rate"),
    )
    page.working("lines", columns)


def _steps(helpers: Helpers) -> None:
    """Two rows for each step, where it begins and where it ends."""
    predictor, curve = helpers.cells.predictor, helpers.cells.predictor.curve
    plotted = np.arange(predictor.rows + 1)
    if is_thinned(predictor):
        scores = np.append(curve.cutoffs[1], curve.cutoffs[1:])
        spread = np.nan_to_num(ratios(scores - scores.min(), np.ptp(scores)))
        plotted = predictor.steps[plotted_points(predictor, np.nan_to_num(curve.precision), spread)]
    tpr, fpr, shares = (predictor.by_step(rates) for rates in (curve.tpr, curve.fpr, curve.share_flagged))
    first = int(np.sum(shares == 0))
    helpers.cells.figure(
        "first_step",
        predictor.when_ready("SUMPRODUCT(--([roc.tpr:with_start]+[roc.fpr:with_start]=0))", first),
        "count",
    )
    steps, reaches = np.repeat(plotted[1:], 2), np.repeat(plotted, 2)[1:-1]
    here = np.clip(steps, first, len(predictor.table))

    def column(name: str, text: str, values: Array, at: Array, style: str = "rate") -> Column:
        return Column(
            name,
            Formula(f"IF([ready],{text},0)", values[at] if predictor.ready.holds else np.zeros(len(at))),
            style,
        )

    tpr_here, fpr_here = "INDEX([roc.tpr],[here])", "INDEX([roc.fpr],[here])"
    flagged = (
        f"([total_positives]*{tpr_here}+[total_negatives]*{fpr_here})/([total_positives]+[total_negatives])"
    )
    levels, lift = np.append(0, predictor.in_order(predictor.table.scores)), ratios(tpr, shares)
    columns = [
        Column("step", steps),
        Column("reach", reaches),
        column(
            "here", "MAX([first_step],MIN([step],[walk_steps]))", np.arange(predictor.rows + 1), here, "count"
        ),
        column("level", f"INDEX([{predictor.level}],[here])", levels, here, "score"),
        column("flagged_here", flagged, shares, here),
        column("lift", f"{tpr_here}/[flagged_here]", lift, here),
        column("precision", "[lift]*[share_positive]", lift * predictor.value("share_positive"), here),
        column("recall", "INDEX([roc.tpr:with_start],[reach]+1)", tpr, reaches),
        column("specificity", "1-INDEX([roc.fpr:with_start],[reach]+1)", 1 - fpr, reaches),
        column(
            "flagged", "[share_positive]*[recall]+(1-[share_positive])*(1-[specificity])", shares, reaches
        ),
    ]
    helpers.tables.working("views", columns)
