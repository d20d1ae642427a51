"""Native scatter charts with a square plot, straight segments and stored points."""

from typing import Any

from openpyxl.chart import ScatterChart
from openpyxl.chart.axis import ChartLines, NumericAxis
from openpyxl.chart.data_source import AxDataSource, NumData, NumDataSource, NumRef, NumVal
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import Legend
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import SeriesLabel
from openpyxl.chart.series import XYSeries as ChartSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, OneCellAnchor
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties, RegularTextRun
from openpyxl.drawing.xdr import XDRPositiveSize2D

from roc_workbook.layout import Axis, Chart, Series, Sheet
from roc_workbook.placement import Placement
from roc_workbook.template import Template
from roc_workbook.xlsx import sizing

_EMU_PER_POINT = 12_700
_EMU_PER_PIXEL = 9_525


def native_chart(
    chart: Chart, row: int, sheet: Sheet, placement: Placement, template: Template
) -> ScatterChart:
    width, height = sizing.chart_size(chart)
    native: Any = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    native.roundedCorners = False
    native.title = _title(chart.title, 12)
    native.legend = Legend(legendPos="b", overlay=False, txPr=_lettering(9))
    native.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=LineProperties(noFill=True))
    native.layout = Layout(
        ManualLayout(
            layoutTarget="inner",
            xMode="edge",
            yMode="edge",
            x=sizing.LEFT / width,
            y=sizing.TOP / height,
            w=chart.side / width,
            h=chart.side / height,
        )
    )
    _set_axis(native.x_axis, chart.x_axis, "b", template)
    _set_axis(native.y_axis, chart.y_axis, "l", template)
    native.series = [
        _series(series, number, sheet, placement, template) for number, series in enumerate(chart.series)
    ]
    native.anchor = OneCellAnchor(
        AnchorMarker(col=chart.column, row=row - 1, rowOff=_EMU_PER_POINT),
        XDRPositiveSize2D(width * _EMU_PER_PIXEL, height * _EMU_PER_PIXEL),
    )
    result: ScatterChart = native
    return result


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


def _set_axis(native: NumericAxis, axis: Axis, side: Any, template: Template) -> None:
    native.title = _title(axis.title, 10)
    native.axPos = side
    native.delete = False
    native.scaling.min, native.scaling.max, native.majorUnit = axis.low, axis.high, axis.step
    native.number_format = axis.number_format
    native.txPr = _lettering(9)
    native.majorTickMark = "out"
    native.tickLblPos = "low"
    native.crosses = "min"
    native.majorGridlines = ChartLines(GraphicalProperties(ln=_line(template.style("grid", "series"))))
    native.spPr = GraphicalProperties(ln=_line(template.style("axis", "series")))


def _line(style: dict[str, Any]) -> LineProperties:
    if not style["width"]:
        return LineProperties(noFill=True)
    return LineProperties(
        w=int(style["width"] * _EMU_PER_POINT), solidFill=style["color"], prstDash=style["dash"]
    )


def _series(
    series: Series, number: int, sheet: Sheet, placement: Placement, template: Template
) -> ChartSeries:
    def points(reference: str) -> NumRef:
        address, values = placement.series(reference, sheet)
        stored = [NumVal(idx=index, v=repr(value)) for index, value in enumerate(values)]
        return NumRef(f=address, numCache=NumData(formatCode="General", ptCount=len(stored), pt=stored))

    style = template.style(series.style, "series")
    marker = Marker(symbol=style["marker"])
    if style["marker"] != "none":
        marker.size = int(style["marker_size"])
        outline = LineProperties(w=int(1.5 * _EMU_PER_POINT), solidFill=style["color"])
        marker.spPr = GraphicalProperties(solidFill=style.get("fill", style["color"]), ln=outline)
        if style["marker"] in ("x", "plus"):
            # Excel would fill the square behind the cross.
            marker.spPr = GraphicalProperties(noFill=True, ln=outline)
    return ChartSeries(
        idx=number,
        order=number,
        tx=SeriesLabel(v=series.label),
        spPr=GraphicalProperties(ln=_line(style)),
        marker=marker,
        xVal=AxDataSource(numRef=points(series.x)),
        yVal=NumDataSource(numRef=points(series.y)),
        smooth=False,
    )
