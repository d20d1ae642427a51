"""The steps of `--check`. None of them knows where a sheet has its cells."""

import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from roc_workbook.check.data import OpenBook, ranks_fit, read_data, read_inputs, with_new_groups
from roc_workbook.check.format1 import Format1
from roc_workbook.check.format2 import Format2
from roc_workbook.check.format3 import Format3
from roc_workbook.check.report import CheckReport, Finding
from roc_workbook.check.saved import SavedWorkbook
from roc_workbook.check.spelling import respell_dates, respell_letters, respell_truth_values
from roc_workbook.check.values import stale_values, wrong_results
from roc_workbook.progress import CHECKING, Progress, silently
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.study import Study, suffix_of
from roc_workbook.xlsx.engine import EngineError, calculated

_FORMATS: dict[int, type[Format1 | Format3]] = {1: Format1, 2: Format2, 3: Format3}


def check_saved(path: str | Path, progress: Progress = silently) -> CheckReport:
    progress("Reading")
    saved = SavedWorkbook(path)
    saved.refuse_without_record()
    progress(CHECKING)
    # The engine lets go of the interpreter, so the stored values are read meanwhile.
    with ThreadPoolExecutor(1) as engine:
        calculating = engine.submit(calculated, saved.data)
        version, stored = saved.record
        for sheet in saved.sheets:
            saved.rows(sheet)
            saved.filled_down(sheet)
    try:
        form = _FORMATS[version](saved, stored)
    except (KeyError, TypeError, ValueError, zlib.error):
        raise saved.damaged_record() from None
    if findings := list(form.missing_data()):
        return CheckReport(findings, notes=form.notes)
    moved = list(form.moved_parts())
    try:
        book = OpenBook(saved, calculating.result())
        progress("Comparing every cell")
        altered, formulas = ([], []) if moved else form.altered_cells(book)
        if misplaced := list(form.misplaced_columns(book)):
            # No AUC is given, since it would be that of the wrong columns.
            return CheckReport([*moved, *altered, *misplaced], notes=form.notes)
        still_counted = list(form.leave_out_hidden_rows(book))
        form.notes += respell_truth_values(book, form.record, form.span_of)
        respell_dates(book, form.record, form.span_of)
        record = with_new_groups(book, form.record, form.span_of)
        respell_letters(book, record)
        book.calculation.calculate()
    except EngineError as error:
        return CheckReport(
            [*moved, Finding("The workbook", f"cannot be calculated: {error}")], notes=form.notes
        )

    data = read_data(book, record, form.span_of)
    ranks = form.stored_ranks(book, data)
    unchanged = form.unchanged(book, data, ranks)
    suffixes = [suffix_of(number) for number in range(1, len(ranks) + 1)]
    complaints = dict.fromkeys(filter(None, (book.value(f"data_status{suffix}") for suffix in suffixes)))
    ranked_tables = [
        RankedTable(
            table,
            own if own is not None and (unchanged or not complaints) and ranks_fit(table, own) else None,
        )
        for table, own in zip(data.tables, ranks, strict=True)
    ]
    study = Study(ranked_tables, list(read_inputs(book, record, form.threshold_usable)), record.design)
    findings = [*moved, *altered, *still_counted, *data.flaws]
    # An empty calculator has nothing to confirm, and nothing wrong.
    if not (unchanged and not study.ready):
        findings += [Finding("data_status", str(complaint)) for complaint in complaints]
    if not moved:
        named = {finding.cell for finding in findings}
        stored_apply = not still_counted and _stored_values_apply(book, study, form.threshold_usable)
        effects = [*stale_values(book, formulas, stored_apply)]
        effects += [] if complaints or data.flaws else wrong_results(book, study)
        findings += [effect for effect in effects if effect.cell not in named]
    auc = study.results["roc_auc"] if study.ready and not data.flaws else None
    checked = sum(span.last - span.first + 1 for span in formulas)
    return CheckReport(list(dict.fromkeys(findings)), unchanged, auc, checked, form.notes)


def _stored_values_apply(book: OpenBook, study: Study, usable: str) -> bool:
    """Not if they were calculated before the save cut a close score to the threshold itself."""
    for number, (ranked, inputs) in enumerate(zip(study.ranked_tables, study.inputs, strict=True), 1):
        span = book.saved.names.get(usable + suffix_of(number))
        if span and book.saved.stored(span) == [0] and inputs["threshold"] in ranked.table.scores:
            return False
    return True
