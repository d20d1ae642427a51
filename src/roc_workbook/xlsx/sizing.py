"""Row heights and page sizes. No spreadsheet program fits a row to merged or calculated text."""

import unicodedata
from functools import lru_cache
from textwrap import wrap

from roc_workbook.layout.blocks import Chart, Row, Sheet
from roc_workbook.layout.template import Template

POINTS_PER_PIXEL = 0.75
_LINE_SPACING = 1.28
_PADDING = 3.0
_TALLEST_ROW = 409.0
# Column widths count digits of 11 point type; running text is narrower than digits.
_LETTERS_PER_WIDTH = 1.13 * 11
# Pixels around a chart's square plot.
LEFT, TOP, RIGHT, AXIS_ROOM, LEGEND_LINE = 56, 50, 14, 44, 17


def plain_height(template: Template) -> float:
    return round(float(template.style("")["size"]) * _LINE_SPACING + _PADDING, 1)


def row_height(row: Row, sheet: Sheet, template: Template) -> float:
    if row.height is not None:
        return row.height
    height, column = plain_height(template), 0
    for cell in row.cells:
        style = template.style(cell.style)
        width = sum(sheet.widths[column : column + cell.span]) - 1 - 1.5 * style.get("indent", 0)
        column += cell.span
        lines = 1
        if style.get("wrap"):
            letters = max(
                1, int(width * _LETTERS_PER_WIDTH / style["size"] * (0.95 if style.get("bold") else 1))
            )
            lines = max(
                _lines(text, letters) for text in (cell.value, cell.room_for) if isinstance(text, str)
            )
        height = max(height, lines * style["size"] * _LINE_SPACING + _PADDING)
    return round(min(height, _TALLEST_ROW), 1)


@lru_cache(maxsize=4_096)
def _lines(text: str, letters: int) -> int:
    if 2 * len(text) <= letters and "\n" not in text:
        return 1
    if not text.isascii():
        text = "".join(c * 2 if unicodedata.east_asian_width(c) in "WF" else c for c in text)
    return sum(max(1, len(wrap(paragraph, letters))) for paragraph in text.split("\n"))


def sheet_width(sheet: Sheet) -> float:
    """In points."""
    return sum(sheet.widths) * 7 * POINTS_PER_PIXEL


def chart_size(chart: Chart) -> tuple[int, int]:
    """Width and height in pixels, with room for a legend of two entries a line."""
    legend_lines = (sum(series.in_legend for series in chart.series) + 1) // 2
    width = chart.width or chart.side * (2 if chart.by_category else 1)
    return LEFT + width + RIGHT, TOP + chart.side + AXIS_ROOM + LEGEND_LINE * legend_lines + 6
