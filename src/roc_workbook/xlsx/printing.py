"""Page setup: one page wide, with no pages of nothing."""

from collections.abc import Mapping
from itertools import pairwise

from openpyxl.utils import get_column_letter
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from roc_workbook.layout.blocks import Book, Chart, PageBreak, PrintEnd, Row, Table
from roc_workbook.layout.placement import PlacedSheet
from roc_workbook.xlsx import sizing

# The code of each paper size, and its short and long side in points.
_PAPERS = {"a4": (9, 595, 842), "letter": (1, 612, 792)}
_MARGINS = PageMargins(left=0.3, right=0.3, top=0.6, bottom=0.6, header=0.3, footer=0.3)
# A page is shrunk to fit only while its type stays legible.
_SMALLEST_SCALE = 0.6


def set_up_page(
    ws: Worksheet, placed: PlacedSheet, book: Book, heights: Mapping[int, float], plain: float
) -> None:
    last = _last_printed_row(placed, heights, plain)
    breaks = [row - 1 for row, block in placed.blocks if isinstance(block, PageBreak) and row <= last]
    height = max(
        sum(heights.get(row, plain) for row in range(top + 1, end + 1)) or plain
        for top, end in pairwise([0, *breaks, last])
    )
    width, columns = sizing.sheet_width(placed.sheet), len(placed.sheet.widths)
    code, short, long = _PAPERS[book.paper]
    across, down = 72 * (_MARGINS.left + _MARGINS.right), 72 * (_MARGINS.top + _MARGINS.bottom)
    upright = min((short - across) / width, (long - down) / height, 1)
    sideways = min((long - across) / width, (short - down) / height, 1)
    fits = max(upright, sideways) >= _SMALLEST_SCALE
    landscape = sideways > upright if fits else (short - across) / width < _SMALLEST_SCALE

    # With nothing to print, an empty cell: a sheet without a print area would print whole.
    ws.print_area = f"A1:{get_column_letter(columns)}{last}" if last else f"{get_column_letter(columns + 2)}1"
    for row in breaks:
        ws.row_breaks.append(Break(row))
    ws.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    ws.page_setup.paperSize = code
    ws.page_setup.orientation = "landscape" if landscape else "portrait"
    ws.page_setup.fitToWidth, ws.page_setup.fitToHeight = 1, int(fits and not breaks)
    scale = max(upright, sideways)
    if fits and breaks and scale < min(((long if landscape else short) - across) / width, 1):
        # Programs ignore page breaks where they fit a sheet to a height.
        ws.sheet_properties.pageSetUpPr.fitToPage, ws.page_setup.scale = False, int(97 * scale)
    ws.page_margins = _MARGINS
    if not fits and (headings := [row for row in heading_rows(placed) if row <= last]):
        ws.print_title_rows = f"{headings[0]}:{headings[-1]}"
    if ws.oddFooter is not None and ws.oddHeader is not None:
        ws.oddFooter.center.text = "&A · &P / &N"
        if book.page_header:
            ws.oddHeader.right.text = book.page_header.replace("&", "&&")


def heading_rows(placed: PlacedSheet) -> list[int]:
    return [row for row, block in placed.blocks if isinstance(block, Row) and block.heading]


def _last_printed_row(placed: PlacedSheet, heights: Mapping[int, float], plain: float) -> int:
    last, chart_end = placed.last_row, 0
    for row, block in placed.blocks:
        if isinstance(block, Chart):
            left = sizing.chart_size(block)[1] * sizing.POINTS_PER_PIXEL + 2
            while (left := left - heights.get(row, plain)) > 0:
                row += 1
            chart_end = max(chart_end, row)
        elif isinstance(block, PrintEnd):
            last = row - 1
            break
        elif isinstance(block, Table) and block.printed_rows is not None:
            last = row + block.has_start_row + block.printed_rows - 1
            break
    return max(last, chart_end)
