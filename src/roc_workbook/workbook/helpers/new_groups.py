"""Groups that a reader adds to Data. The first few new names get the spare lines of the Groups sheet."""

import numpy as np

from roc_workbook.cases.words import FIRST_DAY, LAST_DAY, are_dates
from roc_workbook.common.arrays import objects, padded
from roc_workbook.layout.blocks import Column, Count, Formula
from roc_workbook.workbook.helpers.amounts import first_row
from roc_workbook.workbook.helpers.data_row import DataRow, visible_entries, word_number
from roc_workbook.workbook.page import Page, stage_divider
from roc_workbook.workbook.predictor import Predictor


def _spare_figures(predictor: Predictor) -> list[str]:
    """The names of the figures that hold each spare line's group."""
    return [f"new_group{line}" for line in range(1, predictor.plan.spare_groups + 1)]


def group_columns(row: DataRow) -> list[Column]:
    """Columns for the table `rows`. The last, `group`, has the number of each row's line on Groups.

    A new group that finds no spare line gets the number after the last line.
    """
    predictor = row.predictor
    groups = predictor.table.groups
    numbers = predictor.table.entries["group"]

    typed = row["group"]
    entry = _date_as_text(typed) if are_dates(groups) else typed
    # All predictors read these columns, so they must not depend on the check of the first one's score.
    visible_entry = f'IFERROR(IF({visible_entries(typed)}=0,"",{entry}),"")'
    listed = f'IF([entry]="","",{word_number("group_names", "[entry]")})'
    new_name = 'IF([listed]=0,TRIM([entry]),"")'

    spare_lines = list(enumerate(_spare_figures(predictor), len(groups) + 1))
    line = str(len(groups) + len(spare_lines) + 1)
    for number, figure in reversed(spare_lines):
        line = f"IF([new_name]=[{figure}],{number},{line})"

    rows = predictor.step_count
    return [
        Column("entry", Formula(visible_entry, padded(objects(groups)[numbers - 1], rows)), "word"),
        Column("listed", Count(listed, padded(numbers, rows))),
        Column("new_name", Formula(new_name, np.full(rows, np.nan)), "word"),
        stage_divider(rows),
        Column("group", Count(f'IF([new_name]="",[listed],{line})', padded(numbers, rows))),
    ]


def _date_as_text(cell: str) -> str:
    """A formula that writes a pasted date, which is a number, as the list of groups has it: 2025-03-31."""
    day = f'YEAR({cell})&"-"&RIGHT("0"&MONTH({cell}),2)&"-"&RIGHT("0"&DAY({cell}),2)'
    return f"IF(AND(N({cell})>={FIRST_DAY},N({cell})<={LAST_DAY}),{day},{cell})"


def declare_new_groups(page: Page) -> None:
    """Each spare line takes the first new name on Data that no line before it has taken."""
    is_new = '([rows.new_name]<>"")'
    for figure in _spare_figures(page.predictor):
        row = first_row(is_new, "[rows.place]", page.predictor.step_count)
        text = f'IFERROR(INDEX([rows.new_name],{row}),"")'
        page.labelled("new_group", page.declare(figure, Formula(text, ""), "word"))
        is_new += f"*([rows.new_name]<>[{figure}])"


def group_name(predictor: Predictor, number: str) -> str:
    """A formula for the name on a line of Groups, or the empty text for a spare line that is not in use."""
    listed = len(predictor.table.groups)
    figures = _spare_figures(predictor)
    new = f"INDEX([^{figures[0]}:cell]:[^{figures[-1]}:end],{number}-{listed})"
    # The name is fetched as text, since LibreOffice would show a fetched TRUE as 1.
    return f"IF({number}<={listed},INDEX([group_names.key],{number}),{new})"
