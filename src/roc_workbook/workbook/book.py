"""Which sheets a workbook has, and in what order."""

from collections.abc import Callable, Sequence

from roc_workbook import limits
from roc_workbook.arrays import objects
from roc_workbook.errors import InputError
from roc_workbook.layout.blocks import Book, Column, PrintEnd, Sheet
from roc_workbook.layout.placement import Placement, place
from roc_workbook.record.digest import data_digest
from roc_workbook.record.envelope import FORMAT_VERSION, PredictorRecord, Record, sharing_rows
from roc_workbook.record.manifest import Manifest
from roc_workbook.stats.study import INPUTS
from roc_workbook.workbook.helpers.best import declare_best
from roc_workbook.workbook.helpers.chart_points import declare_chart_points
from roc_workbook.workbook.helpers.intake import declare_intake
from roc_workbook.workbook.helpers.readiness import declare_class, declare_readiness, declare_threshold_state
from roc_workbook.workbook.helpers.steps import declare_ties
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.sheets import checks, provenance
from roc_workbook.workbook.sheets.bands import bands_sheet
from roc_workbook.workbook.sheets.comparison import comparison_sheet
from roc_workbook.workbook.sheets.confusion import confusion_sheet
from roc_workbook.workbook.sheets.curves import curves_sheet
from roc_workbook.workbook.sheets.cutoffs import cutoffs_sheet
from roc_workbook.workbook.sheets.data import data_name, data_sheet, roles_of
from roc_workbook.workbook.sheets.groups import groups_sheet
from roc_workbook.workbook.sheets.lesson import lesson_sheet
from roc_workbook.workbook.sheets.pairs import pairs_sheet
from roc_workbook.workbook.sheets.partial import partial_sheet
from roc_workbook.workbook.sheets.reconciliation import reconciliation_sheet
from roc_workbook.workbook.sheets.roc import roc_sheet
from roc_workbook.workbook.sheets.summary import summary_sheet, title_of
from roc_workbook.workbook.sheets.uncertainty import declare_uncertainty, uncertainty_sheet

# Between the first sheet and Helpers: the lesson, then the appendix.
SHEET_ORDER = (
    *("answers", "lesson", "data", "roc", "confusion", "pairs", "cutoffs", "uncertainty"),
    *("groups", "bands", "partial", "curves", "reconciliation", "checks"),
)
_RECORD_CELL = 8_000

# Declares further sheets, by their keys, once all figures exist.
MoreSheets = Callable[[Predictor, Helpers], dict[str, Sheet]]


def placed_workbook(predictors: Sequence[Predictor], more: MoreSheets | None = None) -> Placement:
    first, helpers = predictors[0], Helpers.empty(predictors[0])
    helpers.cells.blocks.append(PrintEnd())
    helpers.cells.open(status="")
    sheets = _working_sheets(predictors, helpers)
    if more:
        sheets |= {key: [sheet] for key, sheet in more(first, helpers).items()}

    checking = (
        helpers.cells.of(first, "checks")
        if first.plan.simple
        else Page(first, "checks", checks.WIDTHS, (1, 1, 3))
    )
    if not first.plan.simple:
        checking.open()
    checks.declare_checks(checking, predictors, helpers)
    provenance.declare_provenance(checking, helpers)
    last = Sheet(
        first.sheet_name("helpers"),
        tuple(helpers.cells.widths),
        (*helpers.cells.blocks, *helpers.tables.blocks),
        "helpers_tab",
    )
    if not first.plan.simple:
        provenance.declare_methods(checking, predictors)
        provenance.declare_code(checking, sheets["roc"][0], last)
        sheets["checks"] = [checking.sheet()]

    ordered = [(key, sheet) for key in SHEET_ORDER for sheet in sheets.get(key, ())]
    links = [(key, sheet.name) for key, sheet in (*ordered, ("helpers", last))]
    front = summary_sheet(first, links) if first.alone else comparison_sheet(predictors, links)
    book = (front, *(sheet for _, sheet in ordered), last)
    placement = Placement(
        Book(title_of(first), book, first.plan.options.paper, first.word("page.header"), _aliases(predictors))
    )
    _refuse_too_large(placement)
    _add_record(placement, predictors)
    return placement


def _working_sheets(predictors: Sequence[Predictor], helpers: Helpers) -> dict[str, list[Sheet]]:
    """Each may use the figures of those before it. Helpers takes what is needed of a sheet left out."""
    first, plan = predictors[0], predictors[0].plan
    data = data_sheet(predictors)
    declare_readiness(helpers, predictors, place(data).tables[0].first - 1)
    for own in map(helpers.of, predictors):
        declare_class(own.section("classes"))
        declare_threshold_state(own.section("threshold"))
        declare_intake(own)
        if own.cells.predictor.table.tally.weighted:
            declare_ties(own.tables)
    sheets = {
        "data": [data],
        "roc": [*map(roc_sheet, predictors)],
        "confusion": [confusion_sheet(predictors)],
        "pairs": [pairs_sheet(predictors, helpers)],
    }
    if plan.simple:
        for own in map(helpers.of, predictors):
            declare_best(own.section("overall"), own)
        declare_uncertainty(
            helpers.section("interval").of(first, "uncertainty"), predictors, helpers, in_full=False
        )
    else:
        sheets |= {
            "cutoffs": [cutoffs_sheet(predictors, helpers)],
            "uncertainty": [uncertainty_sheet(predictors, helpers)],
        }
    asked = {
        "groups": (groups_sheet, first.table.groups),
        "bands": (bands_sheet, plan.options.bands),
        "partial": (partial_sheet, "max_fpr" in first.inputs),
        "curves": (curves_sheet, plan.options.curves),
    }
    sheets |= {key: [declare(predictors, helpers)] for key, (declare, wanted) in asked.items() if wanted}
    if plan.study.claim:
        sheets["reconciliation"] = [reconciliation_sheet(first, helpers)]
    for own in map(helpers.of, predictors):
        declare_chart_points(own)
    if plan.lesson:
        sheets["lesson"] = [lesson_sheet(first, helpers)]
    return sheets


def _refuse_too_large(placement: Placement) -> None:
    formulas, rows = placement.count_formulas(), placement.sheets[-1].last_row
    if formulas > limits.FORMULAS or rows > limits.WORKING_ROWS:
        raise InputError(
            f"With all that is asked for, these cases need {formulas:,} formulas and {rows:,} rows of "
            f"working; the limits are {limits.FORMULAS:,} and {limits.WORKING_ROWS:,}. Make a "
            "workbook for each score column, or give fewer rows with --fold and --round-scores 4."
        )


def _aliases(predictors: Sequence[Predictor]) -> dict[str, str]:
    """What all models share stands once, and has each model's name too."""
    first = predictors[0]
    shared = ["data_status", *(name for name in INPUTS if name in first and name in predictors[-1].inputs)]
    aliases = {name + predictor.suffix: name for predictor in predictors[1:] for name in shared}
    for predictor in (predictor for predictor in predictors if not predictor.table.tally.weighted):
        aliases |= {
            f"{side}_cases{predictor.suffix}": f"total_{side}s{predictor.suffix}"
            for side in ("positive", "negative")
        }
    return aliases | {
        name: f"{name}_2" for name in ("paired_z", "paired_p_value") if first.result(name) is not None
    }


def _add_record(placement: Placement, predictors: Sequence[Predictor]) -> None:
    """Last, since it describes everything before it."""
    first, plan = predictors[0], predictors[0].plan
    described = []
    for predictor in predictors:
        table = predictor.table
        columns = {role: data_name(predictor, role) for role in roles_of(predictor)}
        columns |= {"id": "data_ids"} if table.id_name else {}
        described.append(
            PredictorRecord(table.name, table.scale, table.tally, columns, table.groups, plan.spare_groups)
        )
    digests = []
    for numbers in sharing_rows(len(predictors), plan.study.design):
        ranked_tables = [plan.ranked_tables[number] for number in numbers]
        ranks = [ranked.ranking.ranks for ranked in ranked_tables] if plan.near_ties else None
        digests.append(data_digest([ranked.table for ranked in ranked_tables], ranks))
    text = Record(
        described, plan.study.design, plan.why_fixed, digests, Manifest.of(placement).packed()
    ).sealed()
    pieces = [text[start : start + _RECORD_CELL] for start in range(0, len(text), _RECORD_CELL)]
    page = Helpers.empty(first).cells
    page.section("record")
    page.figure("format_version", FORMAT_VERSION, "count", documented=True)
    # The space beside each piece keeps it from running across the sheet.
    record = Column("text", objects(pieces), "record", defined_name="workbook_record")
    page.table("record", (record, Column("stop", objects([" "] * len(pieces)), "record")))
    placement.append(page.blocks)
