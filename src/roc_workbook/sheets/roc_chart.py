"""The ROC chart, and the cells that its markers and lines read."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import objects
from roc_workbook.layout import Axis, Chart, Column, Formula, PrintEnd, Series
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.terms import numeric

# Beyond the axes: where a marker waits while it has nothing to mark. An empty text would plot at 0.
OFF_CHART = -9


def square_chart(model: Model, title: str, series: Sequence[Series], column: int, side: int = 330) -> Chart:
    axes = Axis(model.word("chart.fpr")), Axis(model.word("chart.tpr"))
    return Chart(title, *axes, tuple(series), column, side)


def curve_series(model: Model, label: str, style: str = "curve") -> Series:
    table = f"^{'plotted' if model.plan.chart_points else 'roc'}{model.suffix}"
    part = "" if model.plan.chart_points else ":with_start"
    return Series(label, f"[{table}.fpr{part}]", f"[{table}.tpr{part}]", style)


def chance_series(model: Model) -> Series:
    return Series(model.word("chart.chance"), "[diagonal.x]", "[diagonal.y]", "chance")


def roc_chart(model: Model, column: int, side: int = 330) -> Chart:
    series = [
        curve_series(model, model.word("chart.curve")),
        chance_series(model),
        Series(model.word("chart.best"), "[best_marker.x]", "[best_marker.y]", "best"),
        Series(model.word("chart.threshold"), "[threshold_marker.x]", "[threshold_marker.y]", "threshold"),
    ]
    return square_chart(model, model.word("chart.title"), series, column, side)


def line_table(page: Page, name: str, *corners: tuple[float, float]) -> None:
    """A fixed line for a chart to plot."""
    x, y = np.array(corners, dtype=float).T
    labels = objects([page.model.word(f"chart.lines.{name}")] * len(corners))
    page.table(
        name,
        (Column("what", labels, "note"), Column("x", x, "plain working"), Column("y", y, "plain working")),
    )


def start_chart_cells(page: Page) -> None:
    page.blocks.append(PrintEnd())
    page.gap()
    page.line(page.model.word("chart.cells"), "section")


def declare_chart_cells(page: Page) -> None:
    model = page.model

    def marker(name: str, specificity: str, sensitivity: str) -> None:
        """Twice the same point: LibreOffice does not draw a series of one cell."""
        known = numeric(model[sensitivity])
        places = {
            "x": (f"1-[{specificity}]", 1 - model.value(specificity)),
            "y": (f"[{sensitivity}]", model.value(sensitivity)),
        }
        columns = [
            Column(
                axis,
                Formula(
                    f"IF({known.text},{text},{OFF_CHART})", np.full(2, value if known.holds else OFF_CHART)
                ),
                "rate working",
            )
            for axis, (text, value) in places.items()
        ]
        page.table(
            f"{name}_marker", [Column("what", objects([model.word(f"chart.{name}")] * 2), "note"), *columns]
        )

    start_chart_cells(page)
    marker("threshold", "specificity", "recall")
    marker("best", "best_cutoff_specificity", "best_cutoff_sensitivity")
    line_table(page, "diagonal", (0, 0), (1, 1))
    if model.plan.chart_points:
        _thinned_points(page)


def _thinned_points(page: Page) -> None:
    model, curve = page.model, page.model.curve
    points = np.array(model.plan.chart_points)
    reached = np.minimum(points, curve.distinct_scores)
    fpr = "IF([rows_used]>0,1-INDEX([cutoffs.specificity:with_start],[point]+1),0)"
    tpr = "IF([rows_used]>0,INDEX([cutoffs.sensitivity:with_start],[point]+1),0)"
    page.line(model.word("chart.thinned"), "note")
    columns = (
        Column("point", points, "count working"),
        Column("fpr", Formula(fpr, curve.fpr[reached]), "rate working"),
        Column("tpr", Formula(tpr, curve.tpr[reached]), "rate working"),
    )
    page.table("plotted", columns)
