"""Native charts with a square plot, straight segments and stored points."""

from typing import Any

from openpyxl.chart import LineChart, ScatterChart
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.data_source import AxDataSource, NumData, NumDataSource, NumRef, StrData, StrRef, StrVal
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series as NativeSeries
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.colors import ColorChoice
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, OneCellAnchor
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties, RegularTextRun
from openpyxl.drawing.xdr import XDRPositiveSize2D
from openpyxl.xml.constants import DRAWING_NS
from openpyxl.xml.functions import fromstring

from roc_workbook.arrays import Value
from roc_workbook.layout.blocks import Axis, Chart, Series
from roc_workbook.layout.placement import Placement
from roc_workbook.layout.template import Template
from roc_workbook.text import cell_text
from roc_workbook.xlsx import sizing

_EMU_PER_POINT = 12_700
_EMU_PER_PIXEL = 9_525
_LETTERING = 10


class _Points(NumData):
    """Stored points, without the object for each that makes openpyxl slow."""

    def __init__(self, values: list[Value]) -> None:
        self._values = values

    def to_tree(self, *_: Any, **__: Any) -> Any:
        filled = ((index, value) for index, value in enumerate(self._values) if value is not None)
        points = "".join(f'<pt idx="{index}"><v>{value}</v></pt>' for index, value in filled)
        count = f'<ptCount val="{len(self._values)}"/>'
        return fromstring(f"<numCache><formatCode>General</formatCode>{count}{points}</numCache>")


class _Translucent(ColorChoice):
    """openpyxl has opacity only for the colours of a theme."""

    def __init__(self, colour: str, opacity: float) -> None:
        self._xml = f'<a:srgbClr val="{colour}"><a:alpha val="{opacity * 100_000:.0f}"/></a:srgbClr>'

    def to_tree(self, *_: Any, **__: Any) -> Any:
        return fromstring(f'<a:solidFill xmlns:a="{DRAWING_NS}">{self._xml}</a:solidFill>')


class _Intervals(ErrorBars):
    """openpyxl writes minus before plus, which the schema forbids."""

    __elements__ = ("errDir", "errBarType", "errValType", "noEndCap", "plus", "minus", "spPr")
    __nested__ = ErrorBars.__nested__


def native_chart(chart: Chart, row: int, placement: Placement, template: Template) -> Any:
    width, height = sizing.chart_size(chart)
    native: Any = LineChart() if chart.by_category else ScatterChart(scatterStyle="lineMarker")
    native.varyColors = native.roundedCorners = False
    native.title = _title(chart.title, 12)
    unlisted = [LegendEntry(number, delete=True) for number, s in enumerate(chart.series) if not s.in_legend]
    native.legend = Legend(legendPos="b", legendEntry=unlisted, overlay=False, txPr=_lettering(_LETTERING))
    native.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=LineProperties(noFill=True))
    native.layout = Layout(
        ManualLayout(
            layoutTarget="inner",
            xMode="edge",
            yMode="edge",
            x=sizing.LEFT / width,
            y=sizing.TOP / height,
            w=1 - (sizing.LEFT + sizing.RIGHT) / width,
            h=chart.side / height,
        )
    )
    _set_axis(native.x_axis, chart.x_axis, "b", template, not chart.by_category)
    _set_axis(native.y_axis, chart.y_axis, "l", template, True)
    native.series = [_series(chart, number, placement, template) for number in range(len(chart.series))]
    native.anchor = OneCellAnchor(
        AnchorMarker(col=chart.column, row=row - 1, rowOff=_EMU_PER_POINT),
        XDRPositiveSize2D(width * _EMU_PER_PIXEL, height * _EMU_PER_PIXEL),
    )
    return native


def _title(text: str, points: int) -> Title:
    look = CharacterProperties(sz=points * 100, b=points > 10)
    run = RegularTextRun(rPr=look, t=text)
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=look), r=[run])
    return Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False)


def _lettering(points: int) -> RichText:
    look = CharacterProperties(sz=points * 100)
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=look), endParaRPr=look)
    paragraph.r = []
    return RichText(p=[paragraph])


def _set_axis(native: Any, axis: Axis, side: str, template: Template, numeric: bool) -> None:
    native.title = _title(axis.title, _LETTERING)
    native.axPos = side
    native.delete = False
    native.txPr = _lettering(_LETTERING)
    native.majorTickMark = "out"
    native.tickLblPos = "low"
    native.crosses = "min"
    native.spPr = GraphicalProperties(ln=_line(template.style("axis", "series")))
    if numeric:
        native.scaling.min, native.scaling.max, native.majorUnit = axis.low, axis.high, axis.step
        native.number_format = axis.number_format
        native.majorGridlines = ChartLines(GraphicalProperties(ln=_line(template.style("grid", "series"))))


def _line(style: dict[str, Any]) -> LineProperties:
    if not style["width"]:
        return LineProperties(noFill=True)
    colour = _Translucent(style["color"], style["opacity"]) if style["opacity"] < 1 else style["color"]
    width = int(style["width"] * _EMU_PER_POINT)
    return LineProperties(w=width, cap="flat", solidFill=colour, prstDash=style["dash"])


def _marker(style: dict[str, Any]) -> Marker:
    if style["marker"] == "none":
        return Marker(symbol="none")
    outline = LineProperties(w=int(1.5 * _EMU_PER_POINT), solidFill=style["color"])
    look = GraphicalProperties(solidFill=style.get("fill", style["color"]), ln=outline)
    if style["marker"] in ("x", "plus"):
        # Excel would fill the square behind the cross.
        look = GraphicalProperties(noFill=True, ln=outline)
    return Marker(style["marker"], int(style["marker_size"]), look)


def _series(chart: Chart, number: int, placement: Placement, template: Template) -> Any:
    def numbers(reference: str) -> NumRef:
        found = placement.series(reference, chart.scope)
        assert found, reference
        return NumRef(f=found[0], numCache=_Points(found[1]))

    def texts(reference: str) -> StrRef | None:
        if not (found := placement.series(reference, chart.scope)):
            return None
        stored = [StrVal(index, cell_text(value)) for index, value in enumerate(found[1])]
        return StrRef(found[0], StrData(len(stored), stored))

    series: Series = chart.series[number]
    style, label = template.style(series.style, "series"), texts(series.label)
    native: Any = (NativeSeries if chart.by_category else XYSeries)(
        idx=number,
        order=number,
        tx=SeriesLabel(strRef=label) if label else SeriesLabel(v=series.label),
        spPr=GraphicalProperties(ln=_line(style)),
        marker=_marker(style),
        smooth=False,
    )
    if chart.by_category:
        native.cat, native.val = AxDataSource(strRef=texts(series.x)), NumDataSource(numbers(series.y))
    else:
        native.xVal, native.yVal = AxDataSource(numRef=numbers(series.x)), NumDataSource(numbers(series.y))
    if series.bars:
        look = GraphicalProperties(ln=_line(template.style(series.bars, "series")))
        native.errBars = ErrorBars("y", "minus", "percentage", noEndCap=True, val=100, spPr=look)
        if series.bar_lengths:
            down, up = (NumDataSource(numbers(lengths)) for lengths in series.bar_lengths)
            native.errBars = _Intervals("y", "both", "cust", noEndCap=False, plus=up, minus=down, spPr=look)
    return native
