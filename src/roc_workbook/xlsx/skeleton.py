"""Everything in a workbook but its cells, made with openpyxl: sheets, names, styles, rules and charts."""

from collections.abc import Mapping
from datetime import datetime
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import ARC_STYLE

from roc_workbook.layout.blocks import Chart, Validation
from roc_workbook.layout.placement import PlacedCell, PlacedSheet, PlacedTable, Placement, sheet_prefix
from roc_workbook.xlsx import sizing
from roc_workbook.xlsx.charts import native_chart
from roc_workbook.xlsx.printing import heading_rows, set_up_page
from roc_workbook.xlsx.styles import Styles, in_schema_order, opaque

# Every file has this date, so that the same workbook always gives the same bytes.
_DATE = datetime(2000, 1, 1)
# Excel allows no more characters in the message about a refused entry.
_LONGEST_VALIDATION_MESSAGE = 255


def empty_workbook(placement: Placement) -> Workbook:
    """A workbook with its properties, its defined names and its sheets, which are still bare."""
    workbook = Workbook()
    # openpyxl starts a workbook with a sheet of its own.
    workbook.remove(workbook.worksheets[0])
    for placed in placement.sheets:
        workbook.create_sheet(placed.sheet.name)
    for name, address in placement.names.items():
        workbook.defined_names[name] = DefinedName(name, attr_text=address)
    workbook.properties.title = placement.book.title
    workbook.properties.creator = "roc-workbook"
    workbook.properties.created = workbook.properties.modified = _DATE
    return workbook


def set_up_sheet(
    worksheet: Worksheet,
    placed: PlacedSheet,
    placement: Placement,
    styles: Styles,
    heights: Mapping[int, float],
) -> None:
    """Gives a bare sheet all that it has besides its rows of cells."""
    _set_up_view(worksheet, placed, styles)
    set_up_page(worksheet, placed, placement.book, heights, sizing.plain_height(styles.template))
    _merge_cells(worksheet, placed)
    for cell in placed.cells:
        _add_cell_rules(worksheet, cell, placement, styles)
    for table in placed.tables:
        _add_table_rules(worksheet, table, placement, styles)
    for row, block in placed.blocks:
        if isinstance(block, Chart):
            worksheet.add_chart(native_chart(block, row, placement, styles.template))
    _register_styles(placed, styles)


def saved_parts(workbook: Workbook) -> dict[str, bytes]:
    """Each part of the file that openpyxl saves, by its name in the archive."""
    file = BytesIO()
    _InMemoryWriter(workbook, ZipFile(file, "w")).save()
    with ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[ARC_STYLE] = in_schema_order(parts[ARC_STYLE])
    return parts


def _set_up_view(worksheet: Worksheet, placed: PlacedSheet, styles: Styles) -> None:
    """Sets the sizes of the grid, the tab's colour, the filter buttons and the frozen rows."""
    sheet = placed.sheet
    worksheet.sheet_view.showGridLines = False
    worksheet.sheet_format.defaultRowHeight = sizing.plain_height(styles.template)
    worksheet.sheet_format.customHeight = True
    for number, width in enumerate(sheet.widths, 1):
        worksheet.column_dimensions[get_column_letter(number)].width = width
    if sheet.tab:
        worksheet.sheet_properties.tabColor = opaque(styles.template.role(sheet.tab)["fill"])
    if sheet.sortable:
        (table,) = placed.tables
        heading_row = table.first - 1
        last_letter = get_column_letter(len(table.table.columns))
        worksheet.auto_filter.ref = f"A{heading_row}:{last_letter}{table.last}"
    if sheet.freeze_heading:
        first_scrolling_row = heading_rows(placed)[-1] + 1
        worksheet.freeze_panes = f"A{first_scrolling_row}"


def _merge_cells(worksheet: Worksheet, placed: PlacedSheet) -> None:
    ranges = []
    for first in placed.cells:
        if first.cell.span > 1:
            last_column = first.column + first.cell.span - 1
            ranges.append(
                CellRange(min_col=first.column, min_row=first.row, max_col=last_column, max_row=first.row)
            )
    worksheet.merged_cells = MultiCellRange(ranges)


def _add_cell_rules(worksheet: Worksheet, placed: PlacedCell, placement: Placement, styles: Styles) -> None:
    """Adds a single cell's link, validation and highlights."""
    cell = placed.cell
    if cell.link:
        top_of_sheet = sheet_prefix(cell.link) + "A1"
        worksheet[placed.address].hyperlink = Hyperlink(placed.address, location=top_of_sheet)
    if cell.validation:
        choices = placement.formula(cell.validation.choices, placed)
        worksheet.add_data_validation(_validation(cell.validation, placed.address, choices))
    for highlight in cell.highlights:
        condition = placement.formula(highlight.condition, placed)
        worksheet.conditional_formatting.add(placed.address, styles.highlight(highlight.style, condition))


def _add_table_rules(worksheet: Worksheet, placed: PlacedTable, placement: Placement, styles: Styles) -> None:
    """Adds a table's validations and highlights. Each has one formula, written for its top left cell."""
    columns = placed.table.columns
    letters = {column.name: get_column_letter(number) for number, column in enumerate(columns, 1)}
    for column in columns:
        if column.validation:
            letter = letters[column.name]
            cells = f"{letter}{placed.first}:{letter}{placed.last}"
            choices = placement.row_formula(column.validation.choices, placed).at(placed.first)
            worksheet.add_data_validation(_validation(column.validation, cells, choices))
    for highlight in placed.table.highlights:
        names = highlight.columns or tuple(letters)
        top_left = f"{letters[names[0]]}{placed.first}"
        bottom_right = f"{letters[names[-1]]}{placed.last}"
        condition = placement.row_formula(highlight.condition, placed, top_left, pinned=True)
        rule = styles.highlight(highlight.style, condition.at(placed.first))
        worksheet.conditional_formatting.add(f"{top_left}:{bottom_right}", rule)


def _validation(validation: Validation, cells: str, choices: str) -> DataValidation:
    """openpyxl's form of a validation. `choices` is the formula that gives a list's entries."""
    native = DataValidation(
        type=validation.kind,
        sqref=cells,
        allow_blank=True,
        showErrorMessage=True,
        errorStyle="warning" if validation.only_warns else None,
        error=validation.message[:_LONGEST_VALIDATION_MESSAGE],
    )
    if validation.kind == "list":
        native.formula1 = choices
    else:
        # A formula's numbers have at most 15 digits.
        native.formula1 = f"{validation.low:.15G}"
        native.formula2 = f"{validation.high:.15G}"
    return native


def _register_styles(placed: PlacedSheet, styles: Styles) -> None:
    """Enters every style that the rows will use, since the list of styles is saved ahead of the rows."""
    for single in placed.cells:
        styles.id_of(single.cell.style, single.cell.number_format)
    for table in placed.tables:
        for column in table.table.columns:
            styles.id_of(column.style, column.number_format)


class _InMemoryWriter(ExcelWriter):
    """openpyxl's writer without its temporary files, which a full disk or a signal could leave behind."""

    def write_worksheet(self, ws: Any) -> None:
        """The steps of the method that this replaces, but into a buffer."""
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts = ws._charts
        ws._drawing.images = ws._images
        writer = WorksheetWriter(ws, BytesIO())
        writer.write()
        ws._rels = writer._rels  # type: ignore[attr-defined]
        self._archive.writestr(ws.path.removeprefix("/"), writer.read())  # type: ignore[attr-defined]
        self.manifest.append(ws)
