"""The order of scores that are words."""

import numpy as np

from roc_workbook.arrays import objects
from roc_workbook.layout import Column, Sheet, Validation
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page


def grades_sheet(model: Model) -> Sheet:
    grades = model.plan.grades
    columns = (
        Column("grade", objects(grades), "word", 36, defined_name="grades"),
        Column("level", np.arange(1, len(grades) + 1), width=22),
    )
    page = Page.over(model, "grades", columns)
    page.open(status=False)
    page.headers(columns)
    page.table("grades", columns)
    return page.sheet(freeze=True)


def grade_level(cell: str) -> str:
    """A formula for a typed grade's level, or the empty text. MATCH would read A* as a pattern."""
    same = f"--([grades.grade]=TRIM({cell}))"
    return f'IFERROR(IF(SUMPRODUCT({same})=1,SUMPRODUCT({same},[grades.level]),""),"")'


def score_validation(model: Model) -> Validation:
    if model.plan.grades:
        return Validation(model.word("validation.grade"), "list", choices="[grades.grade]")
    return Validation(model.word("validation.number"))
