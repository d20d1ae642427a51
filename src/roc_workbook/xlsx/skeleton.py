"""Everything in a workbook but its cells, made with openpyxl."""

from collections.abc import Mapping

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from roc_workbook.layout.blocks import Chart, Validation
from roc_workbook.layout.placement import PlacedCell, PlacedSheet, PlacedTable, Placement, sheet_prefix
from roc_workbook.xlsx import sizing
from roc_workbook.xlsx.charts import native_chart
from roc_workbook.xlsx.printing import heading_rows, set_up_page
from roc_workbook.xlsx.styles import Styles


def empty_workbook(placement: Placement) -> Workbook:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    for placed in placement.sheets:
        workbook.create_sheet(placed.sheet.name)
    for name, address in placement.names.items():
        workbook.defined_names[name] = DefinedName(name, attr_text=address)
    workbook.properties.title = placement.book.title
    workbook.properties.creator = "roc-workbook"
    return workbook


def furnish(
    ws: Worksheet, placed: PlacedSheet, placement: Placement, styles: Styles, heights: Mapping[int, float]
) -> None:
    sheet, plain = placed.sheet, sizing.plain_height(styles.template)
    ws.sheet_view.showGridLines = False
    ws.sheet_format.defaultRowHeight, ws.sheet_format.customHeight = plain, True
    for number, width in enumerate(sheet.widths, 1):
        ws.column_dimensions[get_column_letter(number)].width = width
    if sheet.tab:
        ws.sheet_properties.tabColor = "FF" + styles.template.role(sheet.tab)["fill"]
    if sheet.sortable:
        (table,) = placed.tables
        ws.auto_filter.ref = f"A{table.first - 1}:{get_column_letter(len(table.table.columns))}{table.last}"
    if sheet.freeze_heading:
        ws.freeze_panes = f"A{heading_rows(placed)[-1] + 1}"
    set_up_page(ws, placed, placement.book, heights, plain)
    _furnish_cells(ws, placed.cells, placement, styles)
    for table in placed.tables:
        _furnish_table(ws, table, placement, styles)
    for row, block in placed.blocks:
        if isinstance(block, Chart):
            ws.add_chart(native_chart(block, row, placement, styles.template))


def _furnish_cells(ws: Worksheet, cells: list[PlacedCell], placement: Placement, styles: Styles) -> None:
    merged = []
    for placed in cells:
        cell = placed.cell
        if cell.span > 1:
            merged.append(
                CellRange(None, placed.column, placed.row, placed.column + cell.span - 1, placed.row)
            )
        if cell.link:
            ws[placed.address].hyperlink = Hyperlink(placed.address, location=sheet_prefix(cell.link) + "A1")
        if cell.validation:
            choices = placement.formula(cell.validation.choices, placed)
            ws.add_data_validation(_validation(cell.validation, placed.address, choices))
        for highlight in cell.highlights:
            rule = styles.highlight(highlight.style, placement.formula(highlight.condition, placed))
            ws.conditional_formatting.add(placed.address, rule)
    ws.merged_cells = MultiCellRange(merged)


def _furnish_table(ws: Worksheet, placed: PlacedTable, placement: Placement, styles: Styles) -> None:
    letters = {column.name: get_column_letter(n) for n, column in enumerate(placed.table.columns, 1)}
    for column in placed.table.columns:
        if column.validation:
            letter = letters[column.name]
            choices = placement.row_formula(column.validation.choices, placed).at(placed.first)
            cells = f"{letter}{placed.first}:{letter}{placed.last}"
            ws.add_data_validation(_validation(column.validation, cells, choices))
    for highlight in placed.table.highlights:
        names = highlight.columns or tuple(letters)
        corner = f"{letters[names[0]]}{placed.first}"
        condition = placement.row_formula(highlight.condition, placed, corner, pinned=True).at(placed.first)
        cells = f"{corner}:{letters[names[-1]]}{placed.last}"
        ws.conditional_formatting.add(cells, styles.highlight(highlight.style, condition))


def _validation(validation: Validation, cells: str, choices: str) -> DataValidation:
    native = DataValidation(
        type=validation.kind,
        sqref=cells,
        allow_blank=True,
        showErrorMessage=True,
        errorStyle="warning" if validation.only_warns else None,
        error=validation.message[:255],
    )
    if validation.kind == "list":
        native.formula1 = choices
    else:
        native.formula1, native.formula2 = (f"{end:.15G}" for end in (validation.low, validation.high))
    return native
