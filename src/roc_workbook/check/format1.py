"""A workbook of format 1, which has no manifest. Its formulas are judged by rules that need no layout.

Its record has `settings`, and an entry in `plans` for each predictor. Each predictor has its own Data sheet,
on which the cases stand in ranges of a set length, such as input_scores.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from roc_workbook.cases.scale import Scale
from roc_workbook.cases.tally import Tally
from roc_workbook.check.data import Data, StoredRanks
from roc_workbook.check.format import CONSTANTS_CHANGED, Format, Working
from roc_workbook.check.report import Finding, shown
from roc_workbook.check.saved import EngineBook, SavedWorkbook, Span
from roc_workbook.check.values import is_input
from roc_workbook.common.arrays import Array, Ints, is_number
from roc_workbook.common.text import cell_text, trimmed
from roc_workbook.record.digest import as_bytes, restored, sha256
from roc_workbook.record.envelope import PredictorRecord, Record, column_name
from roc_workbook.stats.study import StudyDesign, suffix_of

_RELATIVE_ROW = re.compile(
    r"""
    "[^"]*" | '[^']*'          # Texts and the names of sheets are matched only to pass over them.
    | (?<![\w.$])              # Not within a name or a number.
      (?P<column>\$?[A-Z]{1,3})
      (?P<row>\d+)\b           # Without a $, so that it changes when the formula is filled down.
    """,
    re.VERBOSE,
)
# Besides the inputs, these are the defined names of single cells that hold no formula.
_CONSTANT_NAMES = re.compile(
    r"(format_version|workbook_record|roc_auc_before_rounding|(positive|negative)_(name|label))(_\d+)?"
)
# How the defined names of columns of constants start. With one row, such a column looks like a figure.
_COLUMN_PREFIXES = ("input_", "case_ids", "band_ends", "fixed_ranks", "sorted_scores", "known_labels")


class _Predictor(NamedTuple):
    """What the workbook says about one predictor."""

    record: PredictorRecord
    # Its entry in the stored `plans`.
    stored: Mapping[str, Any]
    # What its defined names end in.
    suffix: str


class _Stretch(NamedTuple):
    """Consecutive rows of a column that have the same value."""

    first: int
    last: int
    value: object


class Format1(Format):
    """Without a manifest, it finds the formulas by their defined names, and compares their values."""

    threshold_test = "threshold_usable"

    def __init__(self, saved: SavedWorkbook, stored: Any) -> None:
        self.saved = saved
        settings = stored["settings"]
        self._predictors = [
            _stored_predictor(plan, suffix_of(number), settings)
            for number, plan in enumerate(stored["plans"], 1)
        ]
        why_fixed = stored["plans"][0]["fixed"]
        self.record = Record(
            predictors=[predictor.record for predictor in self._predictors],
            design=StudyDesign(one_vs_rest=settings["one_vs_rest"], folded=why_fixed == "folded"),
            why_fixed=why_fixed,
            digests=(),
            manifest="",
        )
        self.notes = [
            "This workbook has format 1, which does not list its own formulas, so it got a narrower check: "
            "its results, its stored values, and one formula down each column of a table."
        ]

    # Is everything in its place?

    def missing_data(self) -> list[Finding]:
        findings = []
        for predictor in self._predictors:
            rows = predictor.stored["rows"]
            for name in predictor.record.columns.values():
                span = self.saved.names.get(name)
                if span is None:
                    findings.append(Finding(name, "this defined name, or its cells, were deleted"))
                elif span.height != rows:
                    problem = f"has {span.height:,} rows in place of {rows:,}: rows were inserted or deleted"
                    findings.append(Finding(name, problem))
        return findings

    def moved_parts(self) -> list[Finding]:
        """Without a manifest, all that shows is a defined name whose cells or sheet are gone."""
        return [
            Finding(name, f"the cells or the sheet of this defined name were deleted: {address}")
            for name, address in self.saved.addresses.items()
            if name not in self.saved.names and ("#REF!" in address or Span.at(address))
        ]

    def misplaced_columns(self, book: EngineBook) -> list[Finding]:
        """There can be none, since the formulas of this format follow cells that are cut and pasted."""
        return []

    # Are the formulas and constants intact?

    def inspect_working(self, book: EngineBook) -> Working:
        altered = list(self._altered_order(book))
        formula_cells: list[Span] = []
        # The first sheet, and each predictor's Summary, which is known by a defined name on it.
        front_sheets = {self.saved.sheets[0]}
        front_sheets |= {
            span.sheet for name, span in self.saved.names.items() if name.startswith("positive_name")
        }
        for sheet in self.saved.sheets:
            columns = _formulas_by_column(book, sheet)
            altered += _broken_columns(book, sheet, columns)
            if sheet in front_sheets:
                altered += self._typed_numbers(sheet, columns)
            formula_cells += _formula_cells(sheet, columns)
        altered += self._typed_figures(book)
        return Working(altered, formula_cells)

    def _altered_order(self, book: EngineBook) -> Iterator[Finding]:
        """The rows of Data must keep their order, and in fixed order their ranks."""
        for predictor in self._predictors:
            scores = self.saved.names[predictor.record.columns["score"]]
            row_numbers = Span(scores.sheet, column=1, first=scores.first, last=scores.last)
            if book.values(row_numbers) != list(range(1, predictor.stored["rows"] + 1)):
                problem = "the rows are no longer in the order of their numbers, as this format needs"
                yield Finding(row_numbers.address(), problem)
            if predictor.stored["fixed"]:
                ranks = _fixed_ranks(book, predictor)
                if sha256([as_bytes(ranks)]) != predictor.stored["digest"]["ranks"]:
                    yield Finding("fixed_ranks" + predictor.suffix, CONSTANTS_CHANGED)

    def _typed_numbers(self, sheet: str, columns: list[list[str]]) -> Iterator[Finding]:
        """On a front sheet, every number comes from a formula, unless its cell has a defined name."""
        stored_rows = self.saved.rows(sheet)
        named = set(self.saved.names.values())
        for column, formulas in enumerate(columns, 1):
            for row, formula in enumerate(formulas, 1):
                cell = Span(sheet, column, row, row)
                value = stored_rows[row - 1][column - 1]
                if not formula and is_number(value) and cell not in named:
                    yield Finding(cell.address(), f"a formula was typed over with {value!r}")

    def _typed_figures(self, book: EngineBook) -> Iterator[Finding]:
        """A single cell with a defined name must hold a formula, unless it is an input or a constant."""
        for name, span in self.saved.names.items():
            is_constant = _CONSTANT_NAMES.fullmatch(name) or name.startswith(_COLUMN_PREFIXES)
            if span.first != span.last or is_input(name) or is_constant:
                continue
            if not book.formulas(span)[0]:
                problem = f"the formula of {name} was typed over with {shown(book.value(name))}"
                yield Finding(span.address(), problem)

    # What is the data?

    def leave_out_hidden_rows(self, book: EngineBook) -> list[Finding]:
        """There is nothing to do, since the formulas of this format count hidden rows too."""
        return []

    def case_cells(self, name: str) -> Span:
        return self.saved.names[name]

    def stored_ranks(self, book: EngineBook, data: Data) -> StoredRanks:
        found = [_fixed_ranks(book, predictor) for predictor in self._predictors]
        return [
            ranks if len(ranks) == len(table) else None
            for ranks, table in zip(found, data.tables, strict=True)
        ]

    def data_unchanged(self, book: EngineBook, data: Data, ranks: StoredRanks) -> bool:
        return all(
            _same_entries(book, predictor, typed) and _same_scores(book, predictor, typed)
            for predictor, typed in zip(self._predictors, data.typed, strict=True)
        )


def _stored_predictor(plan: Any, suffix: str, settings: Any) -> _Predictor:
    """Translates an entry of the stored `plans` into the present form of the record."""
    classes = plan["classes"]
    positive = classes["positive_label"]
    known_labels = plan["known_labels"] or [classes["negative_label"]]
    negatives = [label for label in known_labels if trimmed(label) not in ("", trimmed(positive))]
    roles = tuple(role for role in plan["roles"] if role not in ("score", "grade"))
    tally = Tally(roles, classes["positive_name"], classes["negative_name"], (positive, *negatives))
    scale = Scale(tuple(plan["grades"]), settings["lower_is_positive"])
    # A mirrored predictor has only its scores to itself, and shares the other columns of the first.
    owner_suffix = "" if plan["mirrored"] else suffix
    columns = {role: f"input_{column_name(role)}{owner_suffix}" for role in roles}
    columns["score"] = f"input_scores{suffix}"
    return _Predictor(PredictorRecord(plan["name"], scale, tally, columns), plan, suffix)


def _fixed_ranks(book: EngineBook, predictor: _Predictor) -> Ints:
    """The ranks that stand beside the cases in fixed order. There are none where the sort is live."""
    return np.nan_to_num(book.numbers("fixed_ranks" + predictor.suffix)).astype(np.int64)


def _same_entries(book: EngineBook, predictor: _Predictor, typed: Mapping[str, Array]) -> bool:
    """Whether the columns that are hashed as text are unchanged, which are all but numeric scores."""
    roles = [role for role in predictor.stored["roles"] if role != "score"]
    columns = [typed["score" if role == "grade" else role].tolist() for role in roles]
    if ids := book.saved.names.get("case_ids" + predictor.suffix):
        columns.append(book.values(ids))
    found = sha256("\0".join(map(cell_text, column)).encode() for column in columns)
    return bool(found == predictor.stored["digest"]["entries"])


def _same_scores(book: EngineBook, predictor: _Predictor, typed: Mapping[str, Array]) -> bool:
    digest = predictor.stored["digest"]
    scores = predictor.record.scale.levels(typed["score"])
    generated = restored(scores, digest["score_tails"])
    if sha256([as_bytes(generated.view(np.int64))]) == digest["scores"]:
        return True
    # Excel reads a tiny score as 0, which cannot be undone. Then the workbook's own test for changes must do.
    has_lost_digits = np.any(generated[scores == 0] != 0)
    return bool(has_lost_digits) and not book.value("data_changed" + predictor.suffix)


def _formulas_by_column(book: EngineBook, sheet: str) -> list[list[str]]:
    """The formula of every cell of a sheet, with the empty text where there is none."""
    rows = book.saved.rows(sheet)
    width = len(rows[0]) if rows else 0
    return [book.formulas(Span(sheet, column, 1, len(rows))) for column in range(1, width + 1)]


def _formula_cells(sheet: str, columns: list[list[str]]) -> Iterator[Span]:
    for column, formulas in enumerate(columns, 1):
        for stretch in _stretches([bool(formula) for formula in formulas]):
            if stretch.value:
                yield Span(sheet, column, stretch.first, stretch.last)


def _broken_columns(book: EngineBook, sheet: str, columns: list[list[str]]) -> Iterator[Finding]:
    """Finds the cells of tables that lack the formula which most of their column has."""
    shapes = [[_shape(formula, row) for row, formula in enumerate(formulas, 1)] for formulas in columns]
    for rows in _table_rows(shapes):
        for column, (formulas, own_shapes) in enumerate(zip(columns, shapes, strict=True), 1):
            for row in _odd_rows(own_shapes, rows):
                formula = formulas[row - 1]
                entry = f"={formula}" if formula else shown(book.calculation.value(sheet, row, column))
                cell = Span(sheet, column, row, row)
                yield Finding(cell.address(), f"its column's formula was typed over with {entry}")


def _table_rows(shapes: list[list[str]]) -> list[range]:
    """The rows of each table. A table is a stretch of rows down which several columns repeat a formula."""
    columns_filling = Counter(
        range(stretch.first, stretch.last + 1)
        for column in shapes
        for stretch in _stretches(column)
        if stretch.value and stretch.last > stretch.first
    )
    return [rows for rows, count in columns_filling.items() if count > 1]


def _odd_rows(shapes: list[str], rows: range) -> list[int]:
    """Where more than half of these rows of a column share a formula, the rows that do not."""
    usual, count = Counter(shapes[row - 1] for row in rows).most_common(1)[0]
    if not usual or count <= len(rows) / 2:
        return []
    return [row for row in rows if shapes[row - 1] != usual]


def _shape(formula: str, row: int) -> str:
    """A formula with its rows counted from its own, so that it stays the same when it is filled down.

    >>> _shape("B7+C8/$D$2", row=8)
    'B[-1]+C[0]/$D$2'
    """

    def relative(match: re.Match[str]) -> str:
        return f"{match['column']}[{int(match['row']) - row}]" if match["column"] else match[0]

    return _RELATIVE_ROW.sub(relative, formula) if formula else ""


def _stretches(column: Sequence[object]) -> Iterator[_Stretch]:
    first = 1
    for value, cells in groupby(column):
        length = len(list(cells))
        yield _Stretch(first, first + length - 1, value)
        first += length
