"""The steps of `--check`. None of them knows where a sheet has its cells."""

import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from roc_workbook.check.data import OpenBook, ranks_fit, read_data, read_inputs, respell
from roc_workbook.check.format1 import Format1
from roc_workbook.check.format2 import Format2
from roc_workbook.check.report import CheckReport, Finding
from roc_workbook.check.saved import SavedWorkbook
from roc_workbook.check.values import stale_values, wrong_results
from roc_workbook.progress import CHECKING, Progress, silently
from roc_workbook.stats.analysis import Analysis
from roc_workbook.stats.study import Study, suffix_of
from roc_workbook.xlsx.engine import EngineError, calculated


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
        form = (Format1 if version == 1 else Format2)(saved, stored)
    except (KeyError, TypeError, ValueError, zlib.error):
        raise saved.damaged_record() from None
    if findings := list(form.missing_data()):
        return CheckReport(findings, notes=form.notes)
    moved = list(form.moved_parts())
    try:
        book = OpenBook(saved, calculating.result())
        progress("Comparing every cell")
        altered, formulas = ([], []) if moved else form.altered_cells(book)
        if respell(book, form.record) | form.apply_filter(book):
            book.calculation.calculate()
    except EngineError as error:
        return CheckReport(
            [*moved, Finding("The workbook", f"cannot be calculated: {error}")], notes=form.notes
        )

    data = read_data(book, form.record, form.span_of)
    ranks = form.stored_ranks(book, data)
    unchanged = form.unchanged(book, data, ranks)
    suffixes = [suffix_of(number) for number in range(1, len(ranks) + 1)]
    complaints = dict.fromkeys(filter(None, (book.value(f"data_status{suffix}") for suffix in suffixes)))
    analyses = [
        Analysis(
            table,
            own if own is not None and (unchanged or not complaints) and ranks_fit(table, own) else None,
        )
        for table, own in zip(data.tables, ranks, strict=True)
    ]
    study = Study(analyses, list(read_inputs(book, form.record, form.threshold_usable)), form.record.request)
    findings = [*moved, *altered, *data.flaws]
    # An empty calculator has nothing to confirm, and nothing wrong.
    if not (unchanged and not study.ready):
        findings += [Finding("data_status", str(complaint)) for complaint in complaints]
    if not moved:
        named = {finding.cell for finding in findings}
        effects = [*stale_values(book, formulas, _stored_values_apply(book, study, form.threshold_usable))]
        effects += [] if complaints or data.flaws else wrong_results(book, study)
        findings += [effect for effect in effects if effect.cell not in named]
    auc = study.results["roc_auc"] if study.ready and not data.flaws else None
    checked = sum(span.last - span.first + 1 for span in formulas)
    return CheckReport(list(dict.fromkeys(findings)), unchanged, auc, checked, form.notes)


def _stored_values_apply(book: OpenBook, study: Study, usable: str) -> bool:
    """Not if they were calculated before the save cut a close score to the threshold itself."""
    for number, (analysis, inputs) in enumerate(zip(study.analyses, study.inputs, strict=True), 1):
        span = book.saved.names.get(usable + suffix_of(number))
        if span and book.saved.stored(span) == [0] and inputs["threshold"] in analysis.table.scores:
            return False
    return True
