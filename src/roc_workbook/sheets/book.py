"""Which sheets a workbook has, and in what order."""

from collections.abc import Mapping, Sequence

from roc_workbook.layout import Book, Formula, PrintEnd, Sheet, Term
from roc_workbook.sheets import checks, provenance
from roc_workbook.sheets.answers import answers_sheet
from roc_workbook.sheets.choosing import choosing_sheet
from roc_workbook.sheets.confusion import confusion_sheet
from roc_workbook.sheets.curves import curves_sheet
from roc_workbook.sheets.cutoffs import cutoffs_sheet
from roc_workbook.sheets.data import data_sheet
from roc_workbook.sheets.grades import grades_sheet
from roc_workbook.sheets.lesson import lesson_sheet
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.overview import overview_sheet
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.paired import paired_sheet
from roc_workbook.sheets.pairs import pairs_sheet
from roc_workbook.sheets.readiness import declare_readiness
from roc_workbook.sheets.reconciliation import reconciliation_sheet
from roc_workbook.sheets.roc import roc_sheet
from roc_workbook.sheets.summary import summary_sheet, title_of, verdict_cell
from roc_workbook.sheets.uncertainty import uncertainty_sheet

# In the order one would teach them.
SHEET_ORDER = (
    *("answers", "reconciliation", "lesson", "data", "grades", "roc", "pairs", "confusion"),
    *("cutoffs", "choosing", "curves", "uncertainty", "paired", "checks"),
)


def full_book(models: Sequence[Model], dropped_lines: Mapping[str, Sequence[int]]) -> Book:
    first = models[0]
    workings, verdicts = [], []
    for model in models:
        state, tests = checks.checks_page(model), checks.checks_page(model)
        declare_readiness(state)
        sheets = _working_sheets(first, model)
        verdicts.append(checks.declare_checks(tests, state))
        workings.append((sheets, tests, state))

    overall = verdicts[0]
    if len(models) > 1:
        references = [
            Formula(f"[^model_checks{m.suffix}]", v.expected) for m, v in zip(models, verdicts, strict=True)
        ]
        overall = checks.overall_verdict(first, references)
    all_checks: Term = Formula("[^all_checks]", overall.expected)

    ordered: list[Sheet] = []
    for model, verdict, (sheets, tests, state) in zip(models, verdicts, workings, strict=True):
        page = checks.checks_page(model)
        page.open()
        if model is first:
            page.labelled("all_checks", verdict_cell(model, overall, "all_checks"))
        if len(models) > 1:
            page.labelled("model_checks", verdict_cell(model, verdict, "model_checks"))
        page.blocks += tests.blocks
        _finish_checks(page, state, sheets["data"], dropped_lines)
        sheets["checks"] = page.sheet()
        keys = [key for key in SHEET_ORDER if key in sheets]
        ordered.append(summary_sheet(model, [(key, sheets[key].name) for key in keys], all_checks))
        ordered += [sheets[key] for key in keys]
    if len(models) > 1:
        ordered.insert(0, overview_sheet(models, all_checks))
    return Book(title_of(first), tuple(ordered), first.record.settings.paper, first.word("page.header"))


def _working_sheets(first: Model, model: Model) -> dict[str, Sheet]:
    """Each may use the figures of those before it."""
    settings, is_first = model.record.settings, model is first
    wanted = {
        "data": (data_sheet, True),
        "grades": (grades_sheet, is_first and model.plan.grades),
        "roc": (roc_sheet, True),
        "pairs": (pairs_sheet, True),
        "cutoffs": (cutoffs_sheet, True),
        "choosing": (choosing_sheet, True),
        "uncertainty": (uncertainty_sheet, True),
        "confusion": (confusion_sheet, True),
        "curves": (curves_sheet, settings.curves),
        "reconciliation": (reconciliation_sheet, is_first and settings.claim),
        "lesson": (lesson_sheet, is_first and settings.lesson),
        "answers": (answers_sheet, is_first and settings.exercise),
    }
    sheets = {key: declare(model) for key, (declare, applies) in wanted.items() if applies}
    if not is_first and not settings.one_vs_rest:
        sheets["paired"] = paired_sheet(first, model)
    return sheets


def _finish_checks(page: Page, state: Page, data: Sheet, dropped_lines: Mapping[str, Sequence[int]]) -> None:
    is_first = page.model.number == 1
    if is_first:
        provenance.declare_provenance(page, dropped_lines)
    provenance.declare_methods(page, data)
    page.blocks.append(PrintEnd())
    page.blocks += state.blocks
    checks.declare_known_labels(page)
    if is_first:
        provenance.declare_record(page, dropped_lines)
