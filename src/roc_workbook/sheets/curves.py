"""Other views of the same counts: precision–recall, gains, lift, and both rates by cutoff."""

import numpy as np

from roc_workbook.arrays import Array
from roc_workbook.layout import Axis, Chart, Column, Formula, Series, Sheet
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.roc_chart import start_chart_cells
from roc_workbook.sheets.terms import ZERO, either, gated
from roc_workbook.stats.curve import ratio

_SIDE = 290
_CHART_ROW = 332


def curves_sheet(model: Model) -> Sheet:
    page = Page(model, "curves", (11,) * 10, (3, 1, 6))
    page.open()
    curve = model.curve
    share = ratio(curve.total_positives, curve.total_positives + curve.total_negatives)
    page.repeat("average_precision")
    text = "[total_positives]/([total_positives]+[total_negatives])"
    page.figure("share_positive", gated(text, share, model.ready))
    page.repeat("gini", rule=page.word("accuracy_ratio"))
    page.repeat("ks_statistic")
    charts = _charts(page)
    for pair, note in ((charts[:2], "upper_note"), (charts[2:], "lower_note")):
        page.blocks += pair
        page.add(height=_CHART_ROW)
        page.line(page.word(note), "note")
    start_chart_cells(page)
    _reference_lines(page, share if model.analysis.ready else 0)
    columns = _steps(page)
    page.add(*page.header_cells(columns))
    page.table("steps", columns)
    return page.sheet()


def _charts(page: Page) -> list[Chart]:
    model = page.model
    yours, chance = model.word("chart.model"), page.word("chance")

    def chart(key: str, x: Axis, y: Axis, column: int, *series: Series) -> Chart:
        return Chart(page.word(f"charts.{key}"), x, y, series, column, _SIDE)

    recall, flagged = Axis(page.word("recall")), Axis(page.word("flagged"))
    cutoff = Axis(
        model.word("chart.level") if model.plan.grades else page.word("cutoff"), None, None, None, "General"
    )
    return [
        chart(
            "precision_recall",
            recall,
            Axis(page.word("precision")),
            0,
            Series(yours, "[steps.recall]", "[steps.precision]", "curve"),
            Series(chance, "[lines.x]", "[lines.share]", "chance"),
        ),
        chart(
            "rates",
            cutoff,
            Axis(page.word("rate")),
            5,
            Series(page.word("sensitivity"), "[steps.cutoff]", "[steps.recall]", "curve"),
            Series(page.word("specificity"), "[steps.cutoff]", "[steps.specificity]", "curve_2"),
        ),
        chart(
            "gains",
            flagged,
            recall,
            0,
            Series(yours, "[steps.flagged]", "[steps.recall]", "curve"),
            Series(chance, "[lines.x]", "[lines.x]", "chance"),
            Series(page.word("perfect"), "[lines.x]", "[lines.perfect]", "perfect"),
        ),
        chart(
            "lift",
            flagged,
            Axis(page.word("lift"), 0, None, None, "General"),
            5,
            Series(yours, "[steps.flagged_here]", "[steps.lift]", "curve"),
            Series(chance, "[lines.x]", "[lines.one]", "chance"),
        ),
    ]


def _reference_lines(page: Page, share: float) -> None:
    model = page.model
    level = "IF([rows_used]>0,[share_positive],0)"
    corners = np.array([0, 1, 2])
    columns = (
        Column("corner", corners, "count working"),
        Column("x", Formula(f"IF([corner]=1,{level},[corner]/2)", np.array([0, share, 1])), "rate working"),
        Column("perfect", np.array([0, 1, 1]), "rate working"),
        Column("share", Formula(level, np.full(3, share)), "rate working"),
        Column("one", np.ones(3), "rate working"),
    )
    page.add(*page.header_cells(columns))
    page.table("lines", columns)
    before = "SUMPRODUCT(([cutoffs.tp]=0)*([cutoffs.fp]=0))"
    first = Formula(f"1+{before}", int(np.sum(model.curve.share_flagged == 0)))
    page.figure("first_point", either(model.ready.test, first, ZERO), "count", local=True)


def _steps(page: Page) -> list[Column]:
    """Two rows for each point, where its step begins and where it ends."""
    model, curve = page.model, page.model.curve
    plotted = np.array(model.plan.chart_points or range(model.point_rows + 1))
    points, reaches = np.repeat(plotted[1:], 2), np.repeat(plotted, 2)[1:-1]
    last = curve.distinct_scores
    here, reach = np.clip(points, int(model.value("first_point")), last), np.minimum(reaches, last)

    def column(name: str, text: str, values: Array, at: Array, style: str = "rate") -> Column:
        expected = values[at] if model.analysis.ready else np.zeros(len(at))
        return Column(name, Formula(f"IF([rows_used]>0,{text},0)", expected), f"{style} working")

    def at(name: str, place: str) -> str:
        return f"INDEX([cutoffs.{name}:with_start],1+{place})"

    to_here, to_reach = "MAX([first_point],MIN([point],[roc.point:last]))", "MIN([reach],[roc.point:last])"

    def flagged(place: str) -> str:
        return f"({at('tp', place)}+{at('fp', place)})/([total_positives]+[total_negatives])"

    return [
        Column("point", points, "count working"),
        Column("reach", reaches, "count working"),
        column("cutoff", at(model.level_column, to_here), curve.cutoffs, here, "score"),
        column("precision", at("precision", to_here), curve.precision, here),
        column("lift", "[precision]/[share_positive]", curve.precision / model.value("share_positive"), here),
        column("flagged_here", flagged(to_here), curve.share_flagged, here),
        column("recall", at("sensitivity", to_reach), curve.tpr, reach),
        column("specificity", at("specificity", to_reach), curve.specificity, reach),
        column("flagged", flagged(to_reach), curve.share_flagged, reach),
    ]
