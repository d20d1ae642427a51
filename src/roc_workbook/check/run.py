"""The steps of `--check`.

1. Open the file, calculate it in the engine, and read its record, which gives its format.
2. Is everything in its place: the columns of data, the sheets, the named cells?
3. Are the formulas, and the constants that they read, those that were written?
4. Calculate again with the data as a spreadsheet program sees it, for example without hidden rows.
5. Read that data, tell whether it is the generated data, and compute every result in Python.
6. Do the stored values agree with the engine's, and the engine's results with Python's?
"""

import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from roc_workbook.check.data import ranked_tables, read_data, read_inputs, with_new_groups
from roc_workbook.check.format import Format, Working
from roc_workbook.check.format1 import Format1
from roc_workbook.check.format2 import Format2
from roc_workbook.check.format3 import Format3
from roc_workbook.check.report import CheckReport, Finding
from roc_workbook.check.saved import EngineBook, SavedWorkbook, StoredRecord
from roc_workbook.check.spelling import respell_dates, respell_letters, respell_truth_values
from roc_workbook.check.values import has_unpooled_test, threshold_became_a_score, wrong_results, wrong_values
from roc_workbook.common.progress import CHECKING, Progress, silently
from roc_workbook.reading.formats.load import Upload
from roc_workbook.record.envelope import Record
from roc_workbook.stats.study import Study, suffix_of
from roc_workbook.xlsx.engine import EngineError, calculated

_FORMATS: dict[int, type[Format]] = {1: Format1, 2: Format2, 3: Format3}


def check_saved(path: str | Path | Upload, progress: Progress = silently) -> CheckReport:
    """Raises InputError for a file that cannot be checked at all. Any other damage is a finding."""
    # Step 1: open the file. Python reads the stored values while the engine calculates in another thread.
    progress("Reading")
    saved = SavedWorkbook(path)
    saved.refuse_without_record()
    progress(CHECKING)
    with ThreadPoolExecutor(1) as engine:
        calculating = engine.submit(calculated, saved.data)
        stored_record = saved.record
        saved.read_ahead()
    form = _format_of(saved, stored_record)

    # Step 2: is everything in its place?
    if missing := form.missing_data():
        return CheckReport(missing, notes=form.notes)
    moved = form.moved_parts()

    try:
        book = EngineBook(saved, calculating.result())
        progress("Comparing every cell")
        return _check_cells(book, form, moved)
    except EngineError as error:
        failure = Finding("The workbook", f"cannot be calculated: {error}")
        return CheckReport([*moved, failure], notes=form.notes)


def _check_cells(book: EngineBook, form: Format, moved: list[Finding]) -> CheckReport:
    """Steps 3 to 6. If parts have `moved`, cells are not compared, since their places are unknown."""
    # Step 3: are the formulas intact, and do they read the right columns?
    working = Working(altered=[], formula_cells=[]) if moved else form.inspect_working(book)
    findings = [*moved, *working.altered]
    if misplaced := form.misplaced_columns(book):
        # No AUC is given, since it would be that of the wrong columns.
        return CheckReport([*findings, *misplaced], notes=form.notes)

    # Step 4: calculate again, with the data as a spreadsheet program sees it.
    hidden_but_counted = form.leave_out_hidden_rows(book)
    findings += hidden_but_counted
    record = _respell_entries(book, form)
    book.calculation.calculate()

    # Step 5: read the data, and compute every result in Python.
    data = read_data(book, record, form.case_cells)
    findings += data.flaws
    stored_ranks = form.stored_ranks(book, data)
    unchanged = form.data_unchanged(book, data, stored_ranks)
    complaints = _own_complaints(book, record)
    tables = ranked_tables(data, stored_ranks, trust_ranks=unchanged or not complaints)
    study = Study(tables, read_inputs(book, record, form.threshold_test), record.design)
    # An untouched blank calculator complains that it has no cases, but nothing is wrong with it.
    is_blank = unchanged and not study.ready
    if not is_blank:
        findings += complaints

    # Step 6: compare the values. A cell that already has a finding does not get a second one.
    if not moved:
        stored_apply = not (hidden_but_counted or threshold_became_a_score(book, study, form.threshold_test))
        effects = wrong_values(book, working.formula_cells, compare_stored=stored_apply)
        if not complaints and not data.flaws:
            effects += wrong_results(book, study)
        reported = {finding.cell for finding in findings}
        findings += [effect for effect in effects if effect.cell not in reported]

    if has_unpooled_test(book):
        form.notes.append(
            "Its test over all groups is that of release 0.4, which too often finds that small groups "
            "differ. That p-value was not compared with Python's. Make the workbook again for a sound one."
        )
    return CheckReport(
        findings=list(dict.fromkeys(findings)),
        data_unchanged=unchanged,
        roc_auc=study.results["roc_auc"] if study.ready and not data.flaws else None,
        formulas_checked=sum(span.height for span in working.formula_cells),
        notes=form.notes,
    )


def _format_of(saved: SavedWorkbook, stored: StoredRecord) -> Format:
    try:
        return _FORMATS[stored.version](saved, stored.content)
    except (KeyError, TypeError, ValueError, zlib.error):
        raise saved.damaged_record() from None


def _respell_entries(book: EngineBook, form: Format) -> Record:
    """Retypes in the engine what it would misread. Gives the record, with any groups that a reader added."""
    form.notes += respell_truth_values(book, form.record, form.case_cells)
    respell_dates(book, form.record, form.case_cells)
    # New groups are looked for once dates are texts, and before letters are respelled to match the groups.
    record = with_new_groups(book, form.record, form.case_cells)
    respell_letters(book, record)
    return record


def _own_complaints(book: EngineBook, record: Record) -> list[Finding]:
    """What the workbook's own formulas say is wrong with its data."""
    numbers = range(1, len(record.predictors) + 1)
    statuses = [book.value("data_status" + suffix_of(number)) for number in numbers]
    return [Finding("data_status", str(status)) for status in statuses if status]
