"""The ROC chart, and the cells that its shading, markers and lines read."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Floats, Ints
from roc_workbook.layout.blocks import Axis, Chart, Column, Formula, Series
from roc_workbook.layout.terms import either, fixed, numeric
from roc_workbook.stats.thinning import thin
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

# Beyond the axes: where a marker waits while it has nothing to mark. An empty text would plot at 0.
OFF_CHART = -9
# The widths of a gap, and of the column that a ROC chart floats over.
CHART_COLUMNS = (1, 52)
# In fixed order, charts plot every row up to this many.
_PLOTTED_ROWS = 2_500
# Up to this many points, each has a dot, and the trapezoids' edges are drawn.
_FEW_POINTS = 30
_STROKES = 100
# Half a stroke, by which its end would overshoot.
_MARGIN = 0.5 / _STROKES
# Keeps the strokes off round rates, where the curve may be upright.
_NUDGE = 1e-7


def square_chart(predictor: Predictor, title: str, series: Sequence[Series], column: int) -> Chart:
    return Chart(
        title, Axis(predictor.word("chart.fpr")), Axis(predictor.word("chart.tpr")), tuple(series), column
    )


def is_thinned(predictor: Predictor) -> bool:
    """Whether charts plot only some points. These are chosen now, so new cases would not be among them."""
    return bool(predictor.plan.why_fixed) and predictor.rows > _PLOTTED_ROWS


def _plotted(predictor: Predictor, rate: str) -> str:
    """The column that charts plot, as any block refers to it."""
    if is_thinned(predictor):
        return f"[^plotted{predictor.suffix}.{rate}]"
    return f"[^roc{predictor.suffix}.{rate}:with_start]"


def curve_series(
    predictor: Predictor, label: str, style: str = "curve", bars: str = "", in_legend: bool = True
) -> Series:
    return Series(
        label, _plotted(predictor, "fpr"), _plotted(predictor, "tpr"), style, bars, in_legend=in_legend
    )


def chance_series(predictor: Predictor) -> Series:
    return Series(predictor.word("chart.chance"), "[diagonal.x]", "[diagonal.y]", "chance")


def shade_series(label: str, table: str = "shade") -> Series:
    return Series(label, f"[{table}.x]", f"[{table}.y]", "area")


def roc_chart(
    predictor: Predictor, column: int, markers: Sequence[str] = ("best", "threshold"), edges: bool = False
) -> Chart:
    few = edges and 0 < predictor.curve.distinct_scores <= _FEW_POINTS
    series = [
        shade_series("[area_legend]"),
        chance_series(predictor),
        *(
            Series(predictor.word(f"chart.{name}"), f"[{name}_marker.x]", f"[{name}_marker.y]", name)
            for name in markers
        ),
        curve_series(
            predictor, predictor.word("chart.curve"), "curve" + " drawn" * few, "edge" * few, in_legend=False
        ),
    ]
    return square_chart(predictor, predictor.word("chart.title"), series, column)


def line_table(page: Page, name: str, *corners: tuple[float, float]) -> None:
    """A fixed line for a chart to plot."""
    x, y = np.array(corners, dtype=float).T
    page.working(name, (Column("x", x, "plain"), Column("y", y, "plain")))


def plotted_points(predictor: Predictor, *more_axes: Floats) -> Ints:
    return thin(predictor.curve.fpr, predictor.curve.tpr, *more_axes)


def declare_chart_points(helpers: Helpers) -> None:
    predictor, page = helpers.cells.predictor, helpers.tables
    auc = predictor["roc_auc"]
    legends = helpers.section("legends")
    for name in ("area_legend", *["curve_legend"] * (not predictor.alone)):
        text = predictor.say(f"chart.{name}", name=predictor.name, auc=fixed(auc))
        legends.named_line(name, either(numeric(auc), text, predictor.mark("not_ready")), "text")
    if predictor.number == 1:
        line_table(page, "diagonal", (0, 0), (1, 1))
    _marker(page, "threshold", "specificity", "recall")
    _marker(page, "best", "best_cutoff_specificity", "best_cutoff_sensitivity")
    points, steps = np.arange(len(predictor.steps)), np.arange(predictor.rows + 1)
    fpr = predictor.by_step(predictor.curve.fpr)
    if is_thinned(predictor):
        points = plotted_points(predictor)
        steps = predictor.steps[points]
        rates = (
            Column(name, Formula(f"INDEX([roc.{name}:with_start],[step]+1)", values[points]), "rate")
            for name, values in (("fpr", predictor.curve.fpr), ("tpr", predictor.curve.tpr))
        )
        page.working("plotted", (Column("step", steps), *rates))
    _shade(page, fpr[steps], points)


def _marker(page: Page, name: str, specificity: str, sensitivity: str) -> None:
    """Twice the same point: LibreOffice does not draw a series of one cell."""
    predictor = page.predictor
    places = {
        "x": (f"1-[{specificity}]", 1 - predictor.value(specificity)),
        "y": (f"0+[{sensitivity}]", predictor.value(sensitivity)),
    }
    columns = [
        Column(
            axis,
            Formula(f"IFERROR({text},{OFF_CHART})", np.nan_to_num(np.full(2, value), nan=OFF_CHART)),
            "rate",
        )
        for axis, (text, value) in places.items()
    ]
    page.working(f"{name}_marker", columns)


def _shade(page: Page, plotted_fpr: Floats, points: Ints) -> None:
    """Upright strokes, joined in a zigzag. Drawn wide and translucent, they fill the area."""
    predictor = page.predictor
    across = np.repeat((np.arange(_STROKES) + 0.5) / _STROKES + _NUDGE, 2)
    up = np.resize([0, 1, 1, 0], 2 * _STROKES)
    fpr, tpr = _plotted(predictor, "fpr"), _plotted(predictor, "tpr")
    x0, x1, y0, y1 = (f"INDEX({rate},[left]{step})" for rate in (fpr, tpr) for step in ("", "+1"))
    top = f"IFERROR({y0}+([x]-{x0})*({y1}-{y0})/({x1}-{x0}),0)"
    heights = predictor.curve.through(points).heights(across)
    left = np.searchsorted(plotted_fpr, across, side="right")
    tops = np.maximum(up * heights - _MARGIN, _MARGIN)
    columns = (
        Column("x", across, "rate"),
        Column("up", up),
        Column("left", Formula(f"IF([up]=1,MATCH([x],{fpr},1),0)", up * left)),
        Column("y", Formula(f"MAX({_MARGIN},IF([up]=1,{top},0)-{_MARGIN})", tops), "rate"),
    )
    page.working("shade", columns)
    if "max_fpr" in predictor.inputs:
        width = predictor.inputs["max_fpr"]
        within = across <= width
        last = max(width - _MARGIN, 0)
        x = Formula(f"MAX(0,MIN([shade.x:same],N([valid_max_fpr])-{_MARGIN}))", np.minimum(across, last))
        y = Formula(
            f"IF([shade.x:same]<=N([valid_max_fpr]),[shade.y:same],{_MARGIN})",
            np.where(within, tops, _MARGIN),
        )
        page.working("partial_shade", (Column("x", x, "rate"), Column("y", y, "rate")))
