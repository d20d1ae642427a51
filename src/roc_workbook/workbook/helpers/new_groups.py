"""Groups that a reader adds to Data. The first few names get the spare lines of the Groups sheet."""

import numpy as np

from roc_workbook.arrays import objects, padded
from roc_workbook.cases.words import FIRST_DAY, LAST_DAY, are_dates
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.workbook.helpers.data_row import DataRow, visible_entries, word_number
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.predictor import Predictor


def _names(predictor: Predictor) -> list[str]:
    return [f"new_group{line}" for line in range(1, predictor.plan.spare_groups + 1)]


def _date_as_text(cell: str) -> str:
    """A pasted date is a number, and must meet the same date in the list, which is a text."""
    day = f'YEAR({cell})&"-"&RIGHT("0"&MONTH({cell}),2)&"-"&RIGHT("0"&DAY({cell}),2)'
    return f"IF(AND(N({cell})>={FIRST_DAY},N({cell})<={LAST_DAY}),{day},{cell})"


def group_columns(row: DataRow) -> list[Column]:
    """For each row of Data: its line on Groups, or the number after the last line if it has none."""
    predictor, typed = row.predictor, row["group"]
    numbers, listed = padded(predictor.table.entries["group"], predictor.rows), len(predictor.table.groups)
    line = str(listed + predictor.plan.spare_groups + 1)
    for number, name in reversed([*enumerate(_names(predictor), listed + 1)]):
        line = f"IF([new_name]=[{name}],{number},{line})"
    # All models read these columns, so they must not depend on the first model's scores.
    entry = _date_as_text(typed) if are_dates(predictor.table.groups) else typed
    visible_entry = f'IFERROR(IF({visible_entries(typed)}=0,"",{entry}),"")'
    entries = padded(
        objects([None, *predictor.table.groups])[predictor.table.entries["group"]], predictor.rows
    )
    listed_number = f'IF([entry]="","",{word_number("group_names", "[entry]")})'
    new_name = 'IF([listed]=0,TRIM([entry]),"")'
    return [
        Column("entry", Formula(visible_entry, entries), "word"),
        Column("listed", Formula(listed_number, numbers)),
        Column("new_name", Formula(new_name, np.full(predictor.rows, np.nan)), "word"),
        Column("group", Formula(f'IF([new_name]="",[listed],{line})', numbers)),
    ]


def declare_new_groups(page: Page) -> None:
    """Each spare line takes the first name on Data that no line before it has."""
    beyond = page.predictor.rows + 1
    is_new = '([rows.new_name]<>"")'
    for name in _names(page.predictor):
        place = f"{beyond}-SUMPRODUCT(LARGE({is_new}*({beyond}-[rows.place]),1))"
        text = f'IFERROR(INDEX([rows.new_name],{place}),"")'
        page.labelled("new_group", page.declare(name, Formula(text, ""), "word"))
        is_new += f"*([rows.new_name]<>[{name}])"


def group_name(predictor: Predictor, number: str) -> str:
    """A formula for the name on a line of Groups, or the empty text for a spare line that is not in use."""
    listed, names = len(predictor.table.groups), _names(predictor)
    new = f"INDEX([^{names[0]}:cell]:[^{names[-1]}:end],{number}-{listed})"
    # As text, since LibreOffice would show a fetched TRUE as 1.
    return f"IF({number}<={listed},INDEX([group_names.key],{number}),{new})"
