"""A workbook of the present format. It carries a manifest of itself, and watches its own headings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from roc_workbook.check.data import Data, StoredRanks
from roc_workbook.check.format import CONSTANTS_CHANGED, Format, Working
from roc_workbook.check.report import Finding, shown
from roc_workbook.check.saved import EngineBook, SavedWorkbook, Span
from roc_workbook.common.arrays import Ints, numbers_or_nan
from roc_workbook.layout.placement import UNSAFE_STARTS, RowFormula, sheet_prefix
from roc_workbook.record.digest import data_digest
from roc_workbook.record.envelope import PredictorRecord, Record, sharing_rows
from roc_workbook.record.manifest import Manifest, constants_hash
from roc_workbook.stats.ranking import RELATIVE_GAP
from roc_workbook.stats.study import suffix_of
from roc_workbook.xlsx.engine import canonical, differences

# A range such as $A$5:$A$5, which a program may save as $A$5.
_ONE_CELL_RANGE = re.compile(r"(\$[A-Z]+\$\d+):\1\b")
# Functions that spreadsheet programs save in either of two spellings.
_SAME_FUNCTION = {
    "_XLFN.CHISQ.DIST.RT(": "CHIDIST(",
    "_XLFN.NORM.S.INV(": "NORMSINV(",
    "_XLFN.RANK.EQ(": "RANK(",
    "_XLFN.STDEV.S(": "STDEV(",
    "TRUE()": "TRUE",
    "FALSE()": "FALSE",
}
# A constant may differ by a tiny share of its size, or of this if it is smaller. That lets a program
# turn the very smallest numbers into 0.
_LEAST_CONSTANT_SIZE = 1e-290


class Format3(Format):
    """The present format. Its manifest says what every formula and constant should be."""

    threshold_test = "threshold_ok"
    # The finding for stored values that include hidden rows.
    hidden_rows_problem = (
        "the stored figures count rows that are hidden. Recalculate and save, or show the rows."
    )

    def __init__(self, saved: SavedWorkbook, stored: Any) -> None:
        self.saved = saved
        self.record = Record.of(stored)
        self.manifest = Manifest.unpacked(self.record.manifest)
        self.notes = []
        self._restore_dropped_names()
        if "data_ids" not in saved.names:
            self._do_without_identifiers()

    def _restore_dropped_names(self) -> None:
        """Google Sheets drops names such as true_positives. That is no damage, as no formula uses them."""
        for name, address in self.manifest.names.items():
            span = Span.at(address) if name.startswith(UNSAFE_STARTS) else None
            if span and span.sheet in self.saved.sheets:
                self.saved.names.setdefault(name, span)

    def _do_without_identifiers(self) -> None:
        """A reader may delete the column of identifiers. The sheets then show each row's place."""
        predictors = self.record.predictors
        if any("id" in predictor.columns for predictor in predictors):
            self.notes.append("The column of identifiers was deleted, which changes no figure.")
            without_ids = [replace(predictor, columns=_counted(predictor)) for predictor in predictors]
            self.record = replace(self.record, predictors=without_ids)

    # Is everything in its place?

    def missing_data(self) -> list[Finding]:
        if "data_header" not in self.saved.names:
            return [Finding("data_header", "the heading of the scores, or this defined name, was deleted")]
        findings = []
        for name in self._counted_columns():
            span = self.saved.names.get(name)
            if not (span and span.sheet == self._header.sheet and span.is_entire_column):
                findings.append(
                    Finding(name, "this column of the data was deleted, or its name leads elsewhere")
                )
        return findings

    def moved_parts(self) -> list[Finding]:
        findings = [
            Finding(sheet, "this sheet was deleted")
            for sheet in self.manifest.sheets
            if self._renamed_sheets.get(sheet, sheet) not in self.saved.sheets
        ]
        for name, address in self.manifest.names.items():
            written = Span.at(address)
            if not written:
                continue
            wanted = self._on_renamed_sheet(written)
            # Readers may rearrange Data, but no other sheet.
            if wanted.sheet != self._header.sheet and self.saved.names.get(name) != wanted:
                findings.append(
                    Finding(name, f"no longer names {address}: cells were moved, inserted or deleted")
                )
        return findings

    def misplaced_columns(self, book: EngineBook) -> list[Finding]:
        """The workbook's own formulas compare each heading on Data with the generated one."""
        status = book.value("heading_status")
        return [Finding("data_status", str(status))] if status else []

    @property
    def _header(self) -> Span:
        """The heading of the first score column, which gives Data's sheet and the row of its headings."""
        return self.saved.names["data_header"]

    def _counted_columns(self) -> list[str]:
        """The defined names of the columns that the figures depend on, each once."""
        names = [name for predictor in self.record.predictors for name in _counted(predictor).values()]
        return list(dict.fromkeys(names))

    @cached_property
    def _renamed_sheets(self) -> dict[str, str]:
        """The new name of each sheet that a reader has renamed.

        A sheet is recognised by a defined name on it. Failing that, lost and new sheets are paired in order.
        """
        lost = [sheet for sheet in self.manifest.sheets if sheet not in self.saved.sheets]
        new = [sheet for sheet in self.saved.sheets if sheet not in self.manifest.sheets]
        renamed = dict(zip(lost, new, strict=True)) if len(lost) == len(new) else {}
        for name, address in self.manifest.names.items():
            written = Span.at(address)
            if written and written.sheet in lost and name in self.saved.names:
                renamed[written.sheet] = self.saved.names[name].sheet
        return renamed

    def _on_renamed_sheet(self, span: Span) -> Span:
        return replace(span, sheet=self._renamed_sheets.get(span.sheet, span.sheet))

    # Are the formulas and constants intact?

    def inspect_working(self, book: EngineBook) -> Working:
        altered: list[Finding] = []
        formula_cells = []
        for entry in self.manifest.entries:
            span = self._on_renamed_sheet(Span(entry.sheet, entry.column, entry.first, entry.last))
            if entry.formula:
                formula_cells.append(span)
                formula = RowFormula(self._following_edits(entry.formula))
                for part in self._without_copies(span):
                    altered += _altered_formulas(book, part, formula)
            else:
                altered += _altered_constants(book, span, entry.constants)
        return Working(altered, formula_cells)

    def _following_edits(self, formula: str) -> str:
        """A formula as a spreadsheet rewrites it when Data's header moves or a sheet is renamed."""
        formula = formula.replace(self.manifest.names["data_header"], self.saved.addresses["data_header"])
        for old, new in self._renamed_sheets.items():
            # The old prefix must not be the end of a longer name, as ROC! is of MyROC!.
            prefix = rf"(?<![\w']){re.escape(sheet_prefix(old))}"
            formula = re.sub(prefix, sheet_prefix(new).replace("\\", r"\\"), formula)
        return formula

    def _without_copies(self, span: Span) -> Iterator[Span]:
        """The parts of a span that must be read. A copy of another cell in it is right if that cell is."""
        first = span.first
        for copies in self.saved.filled_down(span.sheet):
            if copies.column == span.column and first < copies.first <= span.last:
                yield replace(span, first=first, last=copies.first - 1)
                first = copies.last + 1
        if first <= span.last:
            yield replace(span, first=first)

    # What is the data?

    def leave_out_hidden_rows(self, book: EngineBook) -> list[Finding]:
        """The engine does not know that rows are hidden. So it gets them empty, and is told how many."""
        counter = self.saved.names.get("rows_filtered")
        rows = [row for row in self.saved.hidden_rows(self._header.sheet) if row > self._header.first]
        if not rows or not counter:
            return []
        count = max(self._count_scores(book, predictor, rows) for predictor in self.record.predictors)
        if not count:
            return []
        book.calculation.enter(counter.sheet, counter.first, counter.column, count)
        if self._skips_hidden_rows():
            self.notes.append(f"Data hides {count:,} of its rows. The figures are those of the visible rows.")
            for name in self._counted_columns():
                book.retype(self.case_cells(name), dict.fromkeys(rows, None))
        # A program that does not calculate stores the empty text.
        if self.saved.stored_value("rows_filtered") in ("", count):
            return []
        return [Finding(self._header.sheet, self.hidden_rows_problem)]

    def _count_scores(self, book: EngineBook, predictor: PredictorRecord, rows: list[int]) -> int:
        """How many of these rows of Data have an entry in the predictor's score column."""
        scores = self.saved.names[predictor.columns["score"]]
        return sum(book.calculation.value(scores.sheet, row, scores.column) is not None for row in rows)

    def _skips_hidden_rows(self) -> bool:
        """Whether the sheets give figures for the visible rows alone. Those of format 2 do not always."""
        return True

    def case_cells(self, name: str) -> Span:
        return replace(self.saved.names[name], first=self._header.first + 1)

    def stored_ranks(self, book: EngineBook, data: Data) -> StoredRanks:
        """Only a workbook with near ties keeps ranks. They are listed by each row's No. on Data."""
        if "fixed_ranks" not in self.manifest.names or "data_numbers" not in self.saved.names:
            return [None] * len(data.tables)
        row_numbers = numbers_or_nan(book.values(self.case_cells("data_numbers")))
        return [
            _ranks_of(book, row_numbers[rows].tolist(), suffix_of(number))
            for number, rows in enumerate(data.valid_rows, 1)
        ]

    def data_unchanged(self, book: EngineBook, data: Data, ranks: StoredRanks) -> bool:
        sets_of_tables = sharing_rows(len(data.tables), self.record.design)
        # A later release may store more than these two parts of a digest.
        for indexes, (sha256, tails, *_) in zip(sets_of_tables, self.record.digests, strict=False):
            tables = [data.tables[index] for index in indexes]
            known_ranks = [own for index, own in enumerate(ranks) if index in indexes and own is not None]
            if data_digest(tables, known_ranks, tails).sha256 != sha256:
                return False
        return not data.flaws


def _counted(predictor: PredictorRecord) -> dict[str, str]:
    """A predictor's columns without the identifiers, on which no figure depends."""
    return {role: name for role, name in predictor.columns.items() if role != "id"}


def _ranks_of(book: EngineBook, row_numbers: list[float], suffix: str) -> Ints | None:
    """The stored rank of each of these rows. None if a row's number is unknown or repeated."""
    listed_numbers = book.numbers("fixed_places" + suffix).tolist()
    listed_ranks = np.nan_to_num(book.numbers("fixed_ranks" + suffix)).tolist()
    rank_of = dict(zip(listed_numbers, listed_ranks, strict=False))
    # The list may have more rows, since it includes those that are hidden.
    if len(rank_of.keys() & row_numbers) != len(row_numbers):
        return None
    return np.array([rank_of[number] for number in row_numbers], np.int64)


def _altered_formulas(book: EngineBook, span: Span, formula: RowFormula) -> Iterator[Finding]:
    rows = range(span.first, span.last + 1)
    all_found = book.formulas(span)
    all_wanted = formula.rewritten(canonical).down(rows)
    if all_found == all_wanted:
        return
    for row, found, wanted in zip(rows, all_found, all_wanted, strict=True):
        if found != wanted and _one_spelling(found) != _one_spelling(wanted):
            entry = f"={found}" if found else shown(book.calculation.value(span.sheet, row, span.column))
            yield Finding(span.address(row), f"the formula ={formula.at(row)} was typed over with {entry}")


def _one_spelling(formula: str) -> str:
    """Removes the differences that a save by another program can make to a formula."""
    spelled = _ONE_CELL_RANGE.sub(r"\1", formula or "").upper()
    for spelling, usual in _SAME_FUNCTION.items():
        spelled = spelled.replace(spelling, usual)
    return spelled


def _altered_constants(book: EngineBook, span: Span, wanted: list[Any] | str) -> Iterator[Finding]:
    """The manifest has the `wanted` constants as a list, or only their hash if they are many."""
    found = book.values(span)
    if isinstance(wanted, str):
        if constants_hash(found) != wanted:
            yield Finding(f"{span.address()}:{get_column_letter(span.column)}{span.last}", CONSTANTS_CHANGED)
        return
    for index in differences(found, wanted, RELATIVE_GAP, _LEAST_CONSTANT_SIZE):
        problem = f"{wanted[index]!r} was replaced by {shown(found[index])}"
        yield Finding(span.address(span.first + index), problem)
