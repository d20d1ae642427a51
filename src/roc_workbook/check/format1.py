"""A workbook of format 1, which has no manifest. Its formulas are judged by rules that need no layout."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from roc_workbook.arrays import Ints, is_number, numbers_or_nan
from roc_workbook.cases.scale import Scale
from roc_workbook.cases.tally import Tally
from roc_workbook.check.data import Data, OpenBook
from roc_workbook.check.report import Finding, shown
from roc_workbook.check.saved import SavedWorkbook, Span
from roc_workbook.check.values import is_input
from roc_workbook.record.digest import restored, sha256
from roc_workbook.record.envelope import PredictorRecord, Record, column_name
from roc_workbook.stats.study import StudyDesign, suffix_of
from roc_workbook.text import cell_text, trimmed

_RELATIVE_ROW = re.compile(r'"[^"]*"|\'[^\']*\'|(?<![\w.$])(\$?[A-Z]{1,3})(\d+)\b')
# The single cells with a defined name that hold no formula, beside the inputs.
_CONSTANTS = re.compile(
    r"(format_version|workbook_record|roc_auc_before_rounding|(positive|negative)_(name|label))(_\d+)?"
)


class Format1:
    threshold_usable = "threshold_usable"

    def __init__(self, saved: SavedWorkbook, stored: Any) -> None:
        self.saved, self._plans, settings = saved, stored["plans"], stored["settings"]
        predictors = [_model(plan, suffix_of(number), settings) for number, plan in enumerate(self._plans, 1)]
        fixed = self._plans[0]["fixed"]
        self.record = Record(
            predictors, StudyDesign(settings["one_vs_rest"], fixed == "folded"), fixed, (), ""
        )
        self.notes = [
            "This workbook has format 1, which does not list its own formulas, so it got a narrower check: "
            "its results, its stored values, and one formula down each column of a table."
        ]

    # The data

    def missing_data(self) -> Iterator[Finding]:
        for predictor, plan in zip(self.record.predictors, self._plans, strict=True):
            for name in predictor.columns.values():
                if (span := self.saved.names.get(name)) is None:
                    yield Finding(name, "this defined name, or its cells, were deleted")
                elif (rows := span.last - span.first + 1) != plan["rows"]:
                    yield Finding(
                        name, f"has {rows:,} rows in place of {plan['rows']:,}: rows were inserted or deleted"
                    )

    def span_of(self, name: str) -> Span:
        return self.saved.names[name]

    def misplaced_columns(self, book: OpenBook) -> Iterator[Finding]:
        """Its formulas follow the cells that are cut and pasted."""
        return iter(())

    def leave_out_hidden_rows(self, book: OpenBook) -> Iterator[Finding]:
        """Its formulas count hidden rows too."""
        return iter(())

    def _named_numbers(self, book: OpenBook, name: str) -> Ints:
        span = self.saved.names.get(name)
        return np.nan_to_num(numbers_or_nan(book.values(span) if span else ())).astype(np.int64)

    def stored_ranks(self, book: OpenBook, data: Data) -> list[Ints | None]:
        found = (
            self._named_numbers(book, f"fixed_ranks{suffix_of(n)}") for n in range(1, len(self._plans) + 1)
        )
        return [
            ranks if len(ranks) == len(table) else None
            for ranks, table in zip(found, data.tables, strict=True)
        ]

    def unchanged(self, book: OpenBook, data: Data, ranks: list[Ints | None]) -> bool:
        for number, (plan, predictor, typed) in enumerate(
            zip(self._plans, self.record.predictors, data.typed, strict=True), 1
        ):
            digest, ids = plan["digest"], self.saved.names.get(f"case_ids{suffix_of(number)}")
            columns = [
                typed["score" if role == "grade" else role].tolist()
                for role in plan["roles"]
                if role != "score"
            ]
            columns += [book.values(ids)] if ids else []
            if sha256("\0".join(map(cell_text, column)).encode() for column in columns) != digest["entries"]:
                return False
            scores = predictor.scale.levels(typed["score"])
            generated = restored(scores, digest["score_tails"])
            # Where Excel has read a tiny score as 0, its digits are gone, and the sheet's own sums must do.
            flushed = np.any(generated[scores == 0] != 0) and not book.value(
                f"data_changed{suffix_of(number)}"
            )
            if _hash(generated.view(np.int64)) != digest["scores"] and not flushed:
                return False
        return True

    # The working

    def moved_parts(self) -> Iterator[Finding]:
        for name, address in self.saved.addresses.items():
            if name not in self.saved.names and ("#REF!" in address or Span.at(address)):
                yield Finding(name, f"the cells or the sheet of this defined name were deleted: {address}")

    def altered_cells(self, book: OpenBook) -> tuple[list[Finding], list[Span]]:
        """And the cells that hold formulas."""
        findings, spans, names = [*self._altered_order(book)], [], self.saved.names
        fronts = {
            self.saved.sheets[0],
            *(span.sheet for name, span in names.items() if name.startswith("positive_name")),
        }
        for sheet in self.saved.sheets:
            rows = self.saved.rows(sheet)
            width = len(rows[0]) if rows else 0
            columns = [
                book.calculation.formulas(sheet, column, 1, len(rows)) for column in range(1, width + 1)
            ]
            shapes = [[_shape(formula, row) for row, formula in enumerate(column, 1)] for column in columns]
            findings += _broken_columns(book, sheet, columns, shapes)
            for column, formulas in enumerate(columns, 1):
                spans += [
                    Span(sheet, column, first, last)
                    for first, last, filled in _runs([*map(bool, formulas)])
                    if filled
                ]
                for row, formula in enumerate(formulas if sheet in fronts else (), 1):
                    cell = Span(sheet, column, row, row)
                    if (
                        not formula
                        and is_number(value := rows[row - 1][column - 1])
                        and cell not in names.values()
                    ):
                        findings.append(Finding(cell.address(), f"a formula was typed over with {value!r}"))
        for name, span in names.items():
            is_figure = span.first == span.last and not (
                is_input(name) or _CONSTANTS.fullmatch(name) or self._is_data(name)
            )
            if is_figure and not book.calculation.formulas(span.sheet, span.column, span.first, span.last)[0]:
                findings.append(
                    Finding(
                        span.address(), f"the formula of {name} was typed over with {shown(book.value(name))}"
                    )
                )
        return findings, spans

    def _is_data(self, name: str) -> bool:
        """A column of one row looks like a single cell."""
        return name.startswith(
            ("input_", "case_ids", "band_ends", "fixed_ranks", "sorted_scores", "known_labels")
        )

    def _altered_order(self, book: OpenBook) -> Iterator[Finding]:
        for number, (plan, predictor) in enumerate(zip(self._plans, self.record.predictors, strict=True), 1):
            scores, ranks = self.saved.names[predictor.columns["score"]], f"fixed_ranks{suffix_of(number)}"
            numbers = Span(scores.sheet, 1, scores.first, scores.last)
            if book.values(numbers) != list(range(1, plan["rows"] + 1)):
                yield Finding(
                    numbers.address(),
                    "the rows are no longer in the order of their numbers, as this format needs",
                )
            if plan["fixed"] and _hash(self._named_numbers(book, ranks)) != plan["digest"]["ranks"]:
                yield Finding(ranks, "some of these constants, which formulas read, were changed")


def _model(plan: Any, suffix: str, settings: Any) -> PredictorRecord:
    classes, roles = plan["classes"], tuple(role for role in plan["roles"] if role not in ("score", "grade"))
    positive = classes["positive_label"]
    others = [
        label
        for label in plan["known_labels"] or [classes["negative_label"]]
        if trimmed(label) not in ("", trimmed(positive))
    ]
    tally = Tally(roles, classes["positive_name"], classes["negative_name"], (positive, *others))
    columns = {role: f"input_{column_name(role)}{suffix * (not plan['mirrored'])}" for role in roles}
    scale = Scale(tuple(plan["grades"]), settings["lower_is_positive"])
    return PredictorRecord(plan["name"], scale, tally, columns | {"score": f"input_scores{suffix}"})


def _hash(numbers: Ints) -> str:
    return sha256([numbers.astype("<i8").tobytes()])


def _shape(formula: str, row: int) -> str:
    """The same for a formula that was filled down."""
    return formula and _RELATIVE_ROW.sub(
        lambda at: f"{at[1]}[{int(at[2]) - row}]" if at[1] else at[0], formula
    )


def _runs(cells: list[Any]) -> Iterator[tuple[int, int, Any]]:
    """The first and last row of each run of equal cells."""
    row = 1
    for value, run in groupby(cells):
        length = len(list(run))
        yield row, row + length - 1, value
        row += length


def _broken_columns(
    book: OpenBook, sheet: str, columns: list[list[str]], shapes: list[list[str]]
) -> Iterator[Finding]:
    """A table is a stretch of rows down which two columns or more each hold one formula."""
    stretches = Counter(
        (first, last) for column in shapes for first, last, shape in _runs(column) if shape and last > first
    )
    for first, last in (stretch for stretch, count in stretches.items() if count > 1):
        for number, (formulas, column) in enumerate(zip(columns, shapes, strict=True), 1):
            ((usual, count),) = Counter(column[first - 1 : last]).most_common(1)
            if usual and 2 * count > last - first + 1:
                for row in (row for row in range(first, last + 1) if column[row - 1] != usual):
                    entry = (
                        f"={formulas[row - 1]}"
                        if formulas[row - 1]
                        else shown(book.calculation.value(sheet, row, number))
                    )
                    yield Finding(
                        Span(sheet, number, row, row).address(),
                        f"its column's formula was typed over with {entry}",
                    )
