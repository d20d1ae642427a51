"""Page setup: one page wide, with no pages of nothing."""

from collections.abc import Mapping

from openpyxl.utils import get_column_letter
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from roc_workbook.layout import Book, Chart, PrintEnd, Row, Table
from roc_workbook.placement import PlacedSheet
from roc_workbook.xlsx import sizing

# The code of each paper size, and its short and long side in points.
_PAPERS = {"a4": (9, 595, 842), "letter": (1, 612, 792)}
_MARGINS = PageMargins(left=0.5, right=0.5, top=0.6, bottom=0.6, header=0.3, footer=0.3)
# A sheet is shrunk to one page only while its type stays legible.
_SMALLEST_SCALE = 0.55
# Where a second page might hold nothing but rows in reserve.
_SMALLEST_SCALE_WITH_RESERVE = 0.5
# For a sheet of several pages.
_SMALLEST_UPRIGHT_SCALE = 0.7


def set_up_page(
    ws: Worksheet, placed: PlacedSheet, book: Book, heights: Mapping[int, float], plain: float
) -> None:
    last = _last_printed_row(placed, heights, plain)
    height = plain * last + sum(height - plain for row, height in heights.items() if row <= last)
    width = sizing.sheet_width(placed.sheet)
    code, short, long = _PAPERS[book.paper]
    across, down = 72 * (_MARGINS.left + _MARGINS.right), 72 * (_MARGINS.top + _MARGINS.bottom)
    upright = min((short - across) / width, (long - down) / height, 1)
    sideways = min((long - across) / width, (short - down) / height, 1)
    reserve = any(table.table.printed_rows is not None for table in placed.tables)
    one_page = max(upright, sideways) >= (_SMALLEST_SCALE_WITH_RESERVE if reserve else _SMALLEST_SCALE)
    landscape = sideways > upright if one_page else (short - across) / width < _SMALLEST_UPRIGHT_SCALE

    ws.print_area = f"A1:{get_column_letter(len(placed.sheet.widths))}{last}"
    ws.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    ws.page_setup.paperSize = code
    ws.page_setup.orientation = "landscape" if landscape else "portrait"
    ws.page_setup.fitToWidth, ws.page_setup.fitToHeight = 1, int(one_page)
    ws.page_margins = _MARGINS
    if headings := [row for row in heading_rows(placed) if row <= last]:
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
