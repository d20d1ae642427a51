"""Lays the workbook out again from its record and its present data, and compares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from roc_workbook.arrays import is_number, numbers_or_nan
from roc_workbook.audit.cells import cell_findings
from roc_workbook.audit.entries import read_entries
from roc_workbook.audit.inputs import analysis_of, column_names
from roc_workbook.audit.saved import SavedWorkbook, Span
from roc_workbook.digests import same_scores
from roc_workbook.layout import Book
from roc_workbook.placement import Placement
from roc_workbook.progress import CHECKING, Progress, silently
from roc_workbook.record import Record
from roc_workbook.sheets.book import full_book
from roc_workbook.sheets.model import Model, suffix_of
from roc_workbook.template import template_from
from roc_workbook.verify.compare import Finding
from roc_workbook.verify.engine import Calculation, EngineError


@dataclass(frozen=True)
class CheckReport:
    findings: Sequence[Finding]
    # None where the workbook is too altered to read its data.
    data_unchanged: bool | None = None
    # Python's, for the data that the workbook holds now.
    roc_auc: float | None = None
    formulas_checked: int = 0

    @property
    def sound(self) -> bool:
        return not self.findings

    def as_dict(self) -> dict[str, Any]:
        return {
            "sound": self.sound,
            "data_unchanged": self.data_unchanged,
            "roc_auc": self.roc_auc,
            "formulas_checked": self.formulas_checked,
            "findings": [*map(str, self.findings)],
        }


def check_saved(path: str | Path, progress: Progress = silently) -> CheckReport:
    progress("Reading")
    saved = SavedWorkbook(path)
    record = saved.record
    if findings := list(_missing_data(saved, record)):
        return CheckReport(findings)
    progress(CHECKING)
    try:
        calculation = Calculation(saved.data)
    except EngineError as error:
        return CheckReport([Finding("The workbook", f"cannot be calculated: {error}")])

    progress("Comparing every cell")
    entered, template = read_entries(saved, calculation), template_from(record.template)
    read = [analysis_of(record, number, entered) for number in range(1, len(record.plans) + 1)]
    models = [
        Model(record, template, number, analysis, entered) for number, (analysis, _) in enumerate(read, 1)
    ]
    placement = Placement(_as_renamed(full_book(models, {}), saved))
    findings = list(_moved_parts(saved, placement))
    checked = 0 if findings else placement.count_formulas()
    if not findings:
        findings = [
            *_unusable_data(models, placement),
            *cell_findings(saved, calculation, placement, _stored_values_apply(saved, models)),
        ]
    auc = models[0]["roc_auc"].expected
    return CheckReport(findings, all(same for _, same in read), auc if is_number(auc) else None, checked)


def _missing_data(saved: SavedWorkbook, record: Record) -> Iterator[Finding]:
    for number, plan in enumerate(record.plans, 1):
        lengths = dict.fromkeys(column_names(plan, number).values(), plan.rows)
        for name, rows in (
            lengths | {"own_thresholds" + suffix_of(number): len(plan.own_thresholds)}
        ).items():
            if (span := saved.names.get(name)) is None:
                yield Finding(name, "this defined name, or its cells, were deleted")
            elif (found := span.last - span.first + 1) != rows:
                yield Finding(name, f"has {found:,} rows in place of {rows:,}: rows were inserted or deleted")


def _as_renamed(book: Book, saved: SavedWorkbook) -> Book:
    """Follow sheets that a reader has renamed, by the defined names on them."""
    spans = ((Span.at(address), saved.names.get(name)) for name, address in Placement(book).defined_names())
    names = {old.sheet: new.sheet for old, new in spans if old and new and old.sheet not in saved.sheets}
    return replace(
        book, sheets=tuple(replace(sheet, name=names.get(sheet.name, sheet.name)) for sheet in book.sheets)
    )


def _moved_parts(saved: SavedWorkbook, placement: Placement) -> Iterator[Finding]:
    for sheet in placement.book.sheets:
        if sheet.name not in saved.sheets:
            yield Finding(sheet.name, "this sheet was deleted or renamed")
    for name, address in placement.defined_names():
        if saved.names.get(name) != Span.at(address):
            yield Finding(name, f"no longer names {address}: cells were moved, inserted or deleted")


def _stored_values_apply(saved: SavedWorkbook, models: Sequence[Model]) -> bool:
    """Whether the stored values should be Python's."""
    for model in models:
        (stored,) = saved.stored(saved.names["threshold_usable" + model.suffix])
        # They were calculated before the save cut a close score to the threshold itself.
        outdated = stored == 0 and model.threshold_usable.holds and model.threshold in model.curve.cutoffs
        # A program that does not calculate stores none.
        if outdated or stored == "":
            return False
    return True


def _unusable_data(models: Sequence[Model], placement: Placement) -> Iterator[Finding]:
    for model in models:
        table = placement.tables["data" + model.suffix]
        if model["data_status"].expected and placement.cells["all_checks"].cell.value != model.word(
            "marks.no_data"
        ):
            yield Finding(table.sheet.name, str(model["data_status"].expected))
        for row in sorted({*model.analysis.problem_rows.tolist(), *model.table.changed_rows}):
            problem = model.table.problems is not None and model.table.problems[row]
            words = model.word(f"marks.{problem}") if problem else "the score is not the one that was sorted"
            yield Finding(f"{table.sheet.name}, row {table.first + row}", words)
        if model.plan.fixed and not _sorted_as_generated(model):
            yield Finding(
                "sorted_scores" + model.suffix, "these constants are not the scores that were sorted"
            )


def _sorted_as_generated(model: Model) -> bool:
    scores = numbers_or_nan(model.entered["sorted_scores" + model.suffix])
    return same_scores(scores[model.fixed_order.positions - 1], model.plan.digest)
