"""Whether an input still has the value that it was generated with."""

from roc_workbook.common.arrays import Value, is_number
from roc_workbook.layout.terms import Test
from roc_workbook.stats.ranking import RELATIVE_GAP
from roc_workbook.workbook.page import Page


def as_generated(page: Page, name: str, generated: Value) -> Test:
    """Whether an input is as it was generated, to the digits that a save keeps."""
    original = f"generated_{name}"
    if original not in page.predictor:
        cell = page.declare(original, generated, "word", verbatim=True)
        page.labelled(name, cell, page.predictor.word("helpers.generated"))
    if not is_number(generated):
        return Test(f"IFERROR(TRIM([{name}])=[{original}],FALSE)", True)
    is_close = f"ABS([{name}]-[{original}])<=ABS([{original}])*{RELATIVE_GAP:G}"
    return Test(f"IF(ISNUMBER([{name}]),{is_close},FALSE)", True)
