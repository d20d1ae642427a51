"""A workbook of format 2. It has a manifest, but its formulas notice less of what happens on Data."""

from collections.abc import Iterator

from roc_workbook.check.format3 import Format3
from roc_workbook.check.report import Finding
from roc_workbook.check.saved import EngineBook
from roc_workbook.common.text import trimmed


class Format2(Format3):
    """It is checked as format 3 is, but Python has to notice what its own formulas do not."""

    hidden_rows_problem = (
        "a workbook of release 0.2 counts rows that are hidden by hand. Show them, or use a filter."
    )

    def misplaced_columns(self, book: EngineBook) -> list[Finding]:
        """The formulas of this format do not watch the headings, so the check looks for two other signs."""
        return [*self._columns_cut_away(), *self._swapped_score_columns(book)]

    def _columns_cut_away(self) -> Iterator[Finding]:
        """When cases are cut and pasted, the range input_scores follows them and data_scores stays behind.

        The same goes for the other columns, and data_header follows the scores too.
        """
        names = self.saved.names
        for name in self._counted_columns():
            followers = [name.replace("data_", "input_", 1)]
            if name == "data_scores":
                followers.append("data_header")
            if any(names[other].column != names[name].column for other in followers if other in names):
                yield Finding(self._heading_address(name), "the column that the formulas read here was moved")

    def _swapped_score_columns(self, book: EngineBook) -> Iterator[Finding]:
        """Finds each score column whose heading is the name of another predictor."""
        predictor_names = {trimmed(predictor.name) for predictor in self.record.predictors}
        for predictor in self.record.predictors:
            name = predictor.columns["score"]
            scores = self.saved.names[name]
            heading = book.calculation.value(scores.sheet, self._header.first, scores.column)
            if trimmed(heading) in predictor_names - {trimmed(predictor.name)}:
                problem = f"the formulas read {predictor.name!r} here, and the heading is {heading!r}"
                yield Finding(self._heading_address(name), problem)

    def _heading_address(self, name: str) -> str:
        return self.saved.names[name].address(self._header.first)

    def _skips_hidden_rows(self) -> bool:
        """In fixed order the sheets give no figures, and ask for the filter to be cleared."""
        return not self.record.why_fixed
