"""A workbook of the present format. It carries a manifest of itself, and watches its own headings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from roc_workbook.arrays import Ints, numbers_or_nan
from roc_workbook.check.data import Data, OpenBook
from roc_workbook.check.report import Finding, shown
from roc_workbook.check.saved import SavedWorkbook, Span
from roc_workbook.layout.placement import UNSAFE_STARTS, RowFormula, sheet_prefix
from roc_workbook.record.digest import data_digest
from roc_workbook.record.envelope import Record, sharing_rows
from roc_workbook.record.manifest import Entry, Manifest, constants_hash
from roc_workbook.stats.ranking import RELATIVE_GAP
from roc_workbook.stats.study import suffix_of
from roc_workbook.xlsx.engine import canonical, differences

_ONE_CELL_RANGE = re.compile(r"(\$[A-Z]+\$\d+):\1\b")
# How Gnumeric and LibreOffice save some functions.
_RESPELLED = {
    "_XLFN.NORM.S.INV(": "NORMSINV(",
    "_XLFN.RANK.EQ(": "RANK(",
    "_XLFN.STDEV.S(": "STDEV(",
    "TRUE()": "TRUE",
    "FALSE()": "FALSE",
}


class Format3:
    threshold_usable = "threshold_ok"
    still_counted = "the stored figures count rows that are hidden. Recalculate and save, or show the rows."

    def __init__(self, saved: SavedWorkbook, stored: Any) -> None:
        self.saved, self.record = saved, Record.of(stored)
        self.manifest = Manifest.unpacked(self.record.manifest)
        self.notes: list[str] = []
        for name, address in self.manifest.names.items():
            # Some programs drop these names, and no formula needs them.
            if name.startswith(UNSAFE_STARTS) and (span := Span.at(address)) and span.sheet in saved.sheets:
                saved.names.setdefault(name, span)
        if "data_ids" not in saved.names:
            self._do_without_identifiers()

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """Sheets that a reader has renamed: by a defined name on them, or else by their order."""
        lost = [sheet for sheet in self.manifest.sheets if sheet not in self.saved.sheets]
        new = [sheet for sheet in self.saved.sheets if sheet not in self.manifest.sheets]
        spans = (
            (Span.at(address), self.saved.names.get(name)) for name, address in self.manifest.names.items()
        )
        by_name = {old.sheet: now.sheet for old, now in spans if old and now and old.sheet in lost}
        return (dict(zip(lost, new, strict=True)) if len(lost) == len(new) else {}) | by_name

    def _now(self, span: Span) -> Span:
        return replace(span, sheet=self._renamed.get(span.sheet, span.sheet))

    def _span(self, entry: Entry) -> Span:
        return self._now(Span(entry.sheet, entry.column, entry.first, entry.last))

    # The data

    def missing_data(self) -> Iterator[Finding]:
        header = self.saved.names.get("data_header")
        if not header:
            yield Finding("data_header", "the heading of the scores, or this defined name, was deleted")
        for name in self._counted_columns():
            span = self.saved.names.get(name)
            if header and not (span and span.sheet == header.sheet and not span.last):
                yield Finding(name, "this column of the data was deleted, or its name leads elsewhere")

    def _counted_columns(self) -> list[str]:
        """The defined names of the columns that the figures depend on."""
        columns = (column for predictor in self.record.predictors for column in predictor.columns.items())
        return [*dict.fromkeys(name for role, name in columns if role != "id")]

    def _do_without_identifiers(self) -> None:
        """The sheets fall back on each row's place when this column is deleted."""
        predictors = [
            replace(
                predictor, columns={role: name for role, name in predictor.columns.items() if role != "id"}
            )
            for predictor in self.record.predictors
        ]
        if predictors != list(self.record.predictors):
            self.notes.append("The column of identifiers was deleted, which changes no figure.")
            self.record = replace(self.record, predictors=predictors)

    def misplaced_columns(self, book: OpenBook) -> Iterator[Finding]:
        if status := book.value("heading_status"):
            yield Finding("data_status", str(status))

    def span_of(self, name: str) -> Span:
        return replace(self.saved.names[name], first=self.saved.names["data_header"].first + 1)

    @cached_property
    def _hidden_rows(self) -> list[int]:
        header = self.saved.names["data_header"]
        return [row for row in self.saved.hidden_rows(header.sheet) if row > header.first]

    def leave_out_hidden_rows(self, book: OpenBook) -> Iterator[Finding]:
        """The engine does not know that rows are hidden. So it gets them empty, and is told how many."""
        count = self.saved.names.get("rows_filtered")
        if not self._hidden_rows or not count:
            return
        scores = (self.saved.names[predictor.columns["score"]] for predictor in self.record.predictors)
        hidden = max(
            sum(book.calculation.value(span.sheet, row, span.column) is not None for row in self._hidden_rows)
            for span in scores
        )
        if not hidden:
            return
        book.calculation.enter(count.sheet, count.first, count.column, hidden)
        self._empty_hidden_rows(book, hidden)
        if self.saved.stored_value("rows_filtered") not in ("", hidden):
            yield Finding(self.saved.names["data_header"].sheet, self.still_counted)

    def _empty_hidden_rows(self, book: OpenBook, hidden: int) -> None:
        self.notes.append(f"Data hides {hidden:,} of its rows. The figures are those of the visible rows.")
        for span in map(self.span_of, self._counted_columns()):
            book.retype(span, dict.fromkeys(self._hidden_rows))

    def stored_ranks(self, book: OpenBook, data: Data) -> list[Ints | None]:
        """Where scores are too close for a save: the rank of each row, by its number."""
        if "fixed_ranks" not in self.manifest.names or "data_numbers" not in self.saved.names:
            return [None] * len(data.tables)
        numbers, found = numbers_or_nan(book.values(self.span_of("data_numbers"))), []
        for predictor, rows in enumerate(data.kept, 1):
            spans = (
                self.saved.names.get(name + suffix_of(predictor)) for name in ("fixed_places", "fixed_ranks")
            )
            places, ranks = (numbers_or_nan(book.values(span) if span else ()) for span in spans)
            rank_of = dict(zip(places.tolist(), np.nan_to_num(ranks).tolist(), strict=False))
            own = numbers[rows].tolist()
            # Hidden rows are missing, but each of the others must have a number of its own.
            known = len(rank_of.keys() & own) == len(own)
            found.append(np.array([rank_of[number] for number in own], np.int64) if known else None)
        return found

    def unchanged(self, book: OpenBook, data: Data, ranks: list[Ints | None]) -> bool:
        for numbers, (digest, tails, *_) in zip(
            sharing_rows(len(ranks), self.record.design), self.record.digests, strict=False
        ):
            by_rank = [found for number in numbers if (found := ranks[number]) is not None]
            if data_digest([data.tables[number] for number in numbers], by_rank, tails)[0] != digest:
                return False
        return not data.flaws

    # The working

    def moved_parts(self) -> Iterator[Finding]:
        for sheet in self.manifest.sheets:
            if self._renamed.get(sheet, sheet) not in self.saved.sheets:
                yield Finding(sheet, "this sheet was deleted")
        data = self.saved.names["data_header"].sheet
        for name, address in self.manifest.names.items():
            wanted, found = Span.at(address), self.saved.names.get(name)
            # Readers may rearrange the data.
            if wanted and self._now(wanted).sheet != data and found != self._now(wanted):
                yield Finding(name, f"no longer names {address}: cells were moved, inserted or deleted")

    def altered_cells(self, book: OpenBook) -> tuple[list[Finding], list[Span]]:
        """And the cells that should hold formulas."""
        findings: list[Finding] = []
        spans = []
        for entry in self.manifest.entries:
            span = self._span(entry)
            if entry.formula:
                for part in self._spelled_out(span):
                    findings += self._altered_formulas(book, part, RowFormula(entry.formula))
                spans.append(span)
            else:
                findings += _altered_constants(span, book.values(span), entry.constants)
        return findings, spans

    def _spelled_out(self, span: Span) -> Iterator[Span]:
        """The parts of a run that are not stored as copies of a cell within it."""
        first = span.first
        for copies in self.saved.filled_down(span.sheet):
            if copies.column == span.column and first < copies.first <= span.last:
                yield replace(span, first=first, last=copies.first - 1)
                first = copies.last + 1
        if first <= span.last:
            yield replace(span, first=first)

    def _as_it_stands_now(self, formula: str) -> str:
        """A formula as a spreadsheet rewrites it when Data's header moves or a sheet is renamed."""
        formula = formula.replace(self.manifest.names["data_header"], self.saved.addresses["data_header"])
        for old, new in self._renamed.items():
            prefix = rf"(?<![\w']){re.escape(sheet_prefix(old))}"
            formula = re.sub(prefix, sheet_prefix(new).replace("\\", r"\\"), formula)
        return formula

    def _altered_formulas(self, book: OpenBook, span: Span, formula: RowFormula) -> Iterator[Finding]:
        rows = range(span.first, span.last + 1)
        found = book.calculation.formulas(span.sheet, span.column, span.first, span.last)
        formula = RowFormula(self._as_it_stands_now(formula.pattern))
        wanted = formula.rewritten(canonical).down(rows)
        for row, one, other in zip(rows, found, wanted, strict=True) if found != wanted else ():
            if one != other and _spelling(one) != _spelling(other):
                entry = f"={one}" if one else shown(book.calculation.value(span.sheet, row, span.column))
                yield Finding(
                    span.address(row), f"the formula ={formula.at(row)} was typed over with {entry}"
                )


def _spelling(formula: str) -> str:
    spelled = _ONE_CELL_RANGE.sub(r"\1", formula or "").upper()
    for saved, written in _RESPELLED.items():
        spelled = spelled.replace(saved, written)
    return spelled


def _altered_constants(span: Span, found: list[Any], wanted: list[Any] | str) -> Iterator[Finding]:
    if not isinstance(wanted, str):
        for place in differences(found, wanted, RELATIVE_GAP, 1e-290):
            yield Finding(
                span.address(span.first + place), f"{wanted[place]!r} was replaced by {shown(found[place])}"
            )
    elif constants_hash(found) != wanted:
        cells = f"{span.address()}:{get_column_letter(span.column)}{span.last}"
        yield Finding(cells, "some of these constants, which formulas read, were changed")
