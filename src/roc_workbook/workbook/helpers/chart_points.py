"""The ROC chart, and the cells on Helpers that its shading, markers and lines read."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Floats, Ints
from roc_workbook.layout.blocks import Axis, Chart, Column, Count, Formula, Series
from roc_workbook.layout.terms import as_decimal, either, numeric
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor, roc_at

# A point with nothing to mark waits here, beyond the axes. An empty text would be plotted at 0.
OFF_CHART = -9
# The widths of a gap, and of the column that a ROC chart floats over.
CHART_COLUMNS = (1, 52)
# In a fixed order with more rows than this, charts plot only some of the points.
_MOST_PLOTTED_ROWS = 2_500
# No point that is left out lies further than this from one that is drawn: 0.2 mm on a chart 10 cm wide.
CHART_STEP = 0.002
# Up to this many points, each has a dot, and the trapezoids' edges can be drawn.
_FEW_POINTS = 30

# A scatter chart cannot fill an area, so the area under the curve is painted with this many upright strokes.
_STROKES = 100
# A stroke's end sticks out by half its width, so it stops this far short of the curve and of the axis.
_HALF_STROKE = 0.5 / _STROKES
# This keeps the strokes off round rates such as 0.125, where the curve may be upright and have no one height.
_STROKE_SHIFT = 1e-7

# The charts


def roc_chart(
    predictor: Predictor, column: int, markers: Sequence[str] = ("best", "threshold"), edges: bool = False
) -> Chart:
    """The curve over its shaded area. With `edges`, it shows the trapezoids too, if there are few."""
    series = [shade_series("[area_legend]"), chance_series(predictor)]
    for name in markers:
        series.append(
            Series(predictor.word(f"chart.{name}"), f"[{name}_marker.x]", f"[{name}_marker.y]", name)
        )
    label = predictor.word("chart.curve")
    if edges and 0 < predictor.curve.distinct_scores <= _FEW_POINTS:
        series.append(curve_series(predictor, label, "curve drawn", bars="edge", in_legend=False))
    else:
        series.append(curve_series(predictor, label, in_legend=False))
    return square_chart(predictor, predictor.word("chart.title"), series, column)


def square_chart(predictor: Predictor, title: str, series: Sequence[Series], column: int) -> Chart:
    """A chart with the axes of a ROC curve."""
    x_axis = Axis(predictor.word("chart.fpr"))
    y_axis = Axis(predictor.word("chart.tpr"))
    return Chart(title, x_axis, y_axis, tuple(series), column)


def curve_series(
    predictor: Predictor, label: str, style: str = "curve", bars: str = "", in_legend: bool = True
) -> Series:
    x, y = _plotted(predictor, "fpr"), _plotted(predictor, "tpr")
    return Series(label, x, y, style, bars, in_legend=in_legend)


def chance_series(predictor: Predictor) -> Series:
    return Series(predictor.word("chart.chance"), "[diagonal.x]", "[diagonal.y]", "chance")


def shade_series(label: str, table: str = "shade") -> Series:
    return Series(label, f"[{table}.x]", f"[{table}.y]", "area")


def _plotted(predictor: Predictor, rate: str) -> str:
    """A reference to the rates that charts plot, which works in any predictor's block."""
    if is_thinned(predictor):
        return f"[^plotted{predictor.suffix}.{rate}]"
    return f"[^roc{predictor.suffix}.{rate}:with_start]"


# Fewer points for many cases


def is_thinned(predictor: Predictor) -> bool:
    """Whether charts plot only some points. Python chooses those, so a live sort has to plot them all."""
    return not predictor.plan.is_live and predictor.step_count > _MOST_PLOTTED_ROWS


def thin(*axes: Floats) -> Ints:
    """Some of a path's points, which look the same in print as all. Each axis runs from 0 to about 1."""
    step_lengths = sum(np.abs(np.diff(axis, prepend=axis[0])) for axis in axes)
    travelled = np.cumsum(step_lengths)
    # A point is kept each time that the path has travelled another CHART_STEP.
    milestones = np.flatnonzero(np.diff(travelled // CHART_STEP)) + 1
    # The start of a long step is kept too, so that its corner is not cut.
    corners = np.flatnonzero(np.diff(travelled) > CHART_STEP)
    return np.unique(np.concatenate([[0, len(travelled) - 1], corners, milestones]))


# The cells that the charts read


def declare_chart_points(helpers: Helpers) -> None:
    predictor = helpers.predictor
    tables = helpers.tables
    _declare_legends(helpers.section("legends"))
    if predictor.is_first:
        line_table(tables, "diagonal", (0, 0), (1, 1))
    _marker_table(tables, "threshold", "specificity", "recall")
    _marker_table(tables, "best", "best_cutoff_specificity", "best_cutoff_sensitivity")
    if is_thinned(predictor):
        points = thin(predictor.curve.fpr, predictor.curve.tpr)
        _plotted_table(tables, points)
        plotted_fpr = predictor.curve.fpr[points]
    else:
        points = np.arange(len(predictor.point_steps))
        plotted_fpr = predictor.by_step(predictor.curve.fpr)
    _shade_tables(tables, plotted_fpr, points)


def line_table(tables: Page, name: str, *corners: tuple[float, float]) -> None:
    """Adds the corners of a line that never moves."""
    x, y = np.array(corners, dtype=float).T
    tables.working(name, [Column("x", x, "plain"), Column("y", y, "plain")])


def _declare_legends(page: Page) -> None:
    """The entries of a legend that quote the AUC."""
    predictor = page.predictor
    auc = predictor["roc_auc"]
    names = ["area_legend"] if predictor.is_alone else ["area_legend", "curve_legend"]
    for name in names:
        text = predictor.say(f"chart.{name}", name=predictor.name, auc=as_decimal(auc))
        page.named_line(name, either(numeric(auc), text, predictor.mark("not_ready")), "text")


def _marker_table(tables: Page, name: str, specificity: str, sensitivity: str) -> None:
    """Adds the point that two figures give, twice, since LibreOffice draws no series of one cell."""
    predictor = tables.predictor

    def column(axis: str, text: str, value: float) -> Column:
        values = np.full(2, np.nan_to_num(value, nan=OFF_CHART))
        return Column(axis, Formula(f"IFERROR({text},{OFF_CHART})", values), "rate")

    x = column("x", f"1-[{specificity}]", 1 - predictor.value(specificity))
    # Adding 0 makes the formula fail where the figure shows words.
    y = column("y", f"0+[{sensitivity}]", predictor.value(sensitivity))
    tables.working(f"{name}_marker", [x, y])


def _plotted_table(tables: Page, points: Ints) -> None:
    predictor = tables.predictor
    columns = [Column("step", predictor.point_steps[points])]
    for name, rates in (("fpr", predictor.curve.fpr), ("tpr", predictor.curve.tpr)):
        columns.append(Column(name, Formula(roc_at(name, "[step]"), rates[points]), "rate"))
    tables.working("plotted", columns)


def _shade_tables(tables: Page, plotted_fpr: Floats, points: Ints) -> None:
    """Adds the strokes that paint the area: one line that zigzags up to the curve, across, and down again.

    Each stroke has two rows, for its ends. `left` finds the last plotted point to the left of it, and `y`
    goes straight from that point to the next.
    """
    predictor = tables.predictor
    x = np.repeat((np.arange(_STROKES) + 0.5) / _STROKES + _STROKE_SHIFT, 2)
    is_top = np.resize([0, 1, 1, 0], 2 * _STROKES)
    left = np.searchsorted(plotted_fpr, x, side="right")
    heights = predictor.curve.coarsened_to(points).tpr_at(x)
    y = np.maximum(is_top * heights - _HALF_STROKE, _HALF_STROKE)

    fpr, tpr = _plotted(predictor, "fpr"), _plotted(predictor, "tpr")
    x0, y0 = f"INDEX({fpr},[left])", f"INDEX({tpr},[left])"
    x1, y1 = f"INDEX({fpr},[left]+1)", f"INDEX({tpr},[left]+1)"
    height = f"IFERROR({y0}+([x]-{x0})*({y1}-{y0})/({x1}-{x0}),0)"
    columns = [
        Column("x", x, "rate"),
        Column("up", is_top),
        Column("left", Count(f"IF([up]=1,MATCH([x],{fpr},1),0)", is_top * left)),
        Column("y", Formula(f"MAX({_HALF_STROKE},IF([up]=1,{height},0)-{_HALF_STROKE})", y), "rate"),
    ]
    tables.working("shade", columns)
    if "partial_auc" in predictor:
        _partial_shade_table(tables, x, y)


def _partial_shade_table(tables: Page, x: Floats, y: Floats) -> None:
    """The same strokes, but those beyond the partial AUC's limit shrink to a dot at that limit."""
    max_fpr = tables.predictor.inputs["max_fpr"]
    partial_x = Formula(
        f"MAX(0,MIN([shade.x:same],N([valid_max_fpr])-{_HALF_STROKE}))",
        np.minimum(x, max(max_fpr - _HALF_STROKE, 0)),
    )
    partial_y = Formula(
        f"IF([shade.x:same]<=N([valid_max_fpr]),[shade.y:same],{_HALF_STROKE})",
        np.where(x <= max_fpr, y, _HALF_STROKE),
    )
    tables.working("partial_shade", [Column("x", partial_x, "rate"), Column("y", partial_y, "rate")])
