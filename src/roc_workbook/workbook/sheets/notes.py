"""The Notes sheet, which keeps the English notes on the input out of sheets in another language."""

from collections.abc import Sequence

from roc_workbook.common.text import printable
from roc_workbook.layout.blocks import Sheet
from roc_workbook.workbook.page import Helpers, Page, Spans
from roc_workbook.workbook.predictor import Predictor


def notes_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    page = Page(predictors[0], "notes", [95], Spans.text_only(1))
    page.open(with_notice=False)
    for note in page.predictor.plan.source.notes:
        if note.in_workbook:
            page.line(printable(note.in_workbook))
    return page.finished()
