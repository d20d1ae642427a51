"""A workbook of format 2. It has a manifest, but its formulas notice less of what happens on Data."""

from collections.abc import Iterator

from roc_workbook.check.data import OpenBook
from roc_workbook.check.format3 import Format3
from roc_workbook.check.report import Finding
from roc_workbook.text import trimmed


class Format2(Format3):
    still_counted = (
        "a workbook of release 0.2 counts rows that are hidden by hand. Show them, or use a filter."
    )

    def misplaced_columns(self, book: OpenBook) -> Iterator[Finding]:
        """Its headings are not on record. But the range of a column follows a cut, as its heading does."""
        names, predictors = self.saved.names, self.record.predictors
        for name in self._counted_columns():
            followers = [
                name.replace("data_", "input_", 1),
                *(["data_header"] if name == "data_scores" else []),
            ]
            if any(names[other].column != names[name].column for other in followers if other in names):
                yield Finding(self._heading_address(name), "the column that the formulas read here was moved")
        for predictor in predictors:
            name = predictor.columns["score"]
            heading = book.calculation.value(
                names[name].sheet, names["data_header"].first, names[name].column
            )
            others = {trimmed(other.name) for other in predictors} - {trimmed(predictor.name)}
            if trimmed(heading) in others:
                problem = f"the formulas read {predictor.name!r} here, and the heading is {heading!r}"
                yield Finding(self._heading_address(name), problem)

    def _heading_address(self, name: str) -> str:
        return self.saved.names[name].address(self.saved.names["data_header"].first)

    def _empty_hidden_rows(self, book: OpenBook, hidden: int) -> None:
        """In fixed order it asks for the filter to be cleared, and so the rows must stay."""
        if not self.record.why_fixed:
            super()._empty_hidden_rows(book, hidden)
