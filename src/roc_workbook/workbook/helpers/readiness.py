"""Whether the data and the threshold can be used. Every figure waits for these cells."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Value, is_number, sum_of_products
from roc_workbook.layout.blocks import Formula, Term
from roc_workbook.layout.terms import (
    NOTHING,
    ZERO,
    Test,
    all_of,
    either,
    first_of,
    truth,
    whole,
)
from roc_workbook.stats.ranking import ABSOLUTE_GAP, RELATIVE_GAP
from roc_workbook.text import cell_text
from roc_workbook.workbook.helpers.data_row import SIDES, visible_entries, whole_column, word_number
from roc_workbook.workbook.helpers.headings import declare_headings, heading_cell
from roc_workbook.workbook.helpers.steps import first_measure, side_total
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.sheets.data import data_name, headings_of, roles_of

# Relative to the sum of sizes: above rounding noise, and below one swapped label among 250,000 rows.
CHECKSUM_TOLERANCE = 1e-12
_PROBLEMS = ("bad_score", "bad_label", "bad_count", "bad_weight", "bad_group", "moved")
# A condition under which the data cannot be used, and the message that says so.
_Flaw = tuple[Test, Term]


def declare_readiness(helpers: Helpers, predictors: Sequence[Predictor], header_row: int) -> None:
    page = helpers.cells
    page.section("headings")
    # By its address, since some programs cannot take the ROW of a name.
    row = Formula("IFERROR(ROW([data_header:cell]),1)", header_row)
    page.figure("header_row", row, "count", documented=True)
    headings = headings_of(predictors)
    if not page.predictor.plan.near_ties:
        # No figure depends on No., unless scores are so close that only their numbers tell rows apart.
        del headings["data_numbers"]
    declare_headings(page, headings)

    page.section("readiness")
    # SUBTOTAL 103 skips every hidden row. Gnumeric has only 3, which skips those that a filter hides.
    page.figure("visible_only", Formula("IF(ISERROR(SUBTOTAL(103,[header_row:cell])),3,103)", 103), "count")
    page.figure("rows_filtered", Formula(_hidden_rows(predictors), 0), "count", documented=True)
    for predictor in predictors:
        _state(page if predictor.alone else helpers.of(predictor).section("readiness"))
    headed = Test('[heading_status]=""', True)
    sound = [
        Test(predictor.from_outside("usable").text, bool(predictor["usable"].expected))
        for predictor in predictors
    ]
    page.gap()
    page.figure("ready", truth(all_of(headed, *sound)), "plain")
    status = predictors[-1].from_outside("complaint")
    for predictor, test in reversed([*zip(predictors, sound, strict=True)][:-1]):
        status = either(test, status, predictor.from_outside("complaint"))
    page.named_line(
        "data_status", either(headed, status, page.predictor["heading_status"]), "alert", documented=True
    )
    hidden = page.predictor.say("status.filtered", count=whole(page.predictor["rows_filtered"]))
    notice = either(Test("AND([ready],[rows_filtered]>0)", False), hidden, page.predictor["data_status"])
    page.named_line("data_notice", notice, "alert")


def _visible_cases(*columns: str) -> str:
    """A formula for the visible entries in whole columns of Data, without their headings."""
    return f"{visible_entries(*columns)}-{visible_entries(*map(heading_cell, columns))}"


def _hidden_rows(predictors: Sequence[Predictor]) -> str:
    """Models share their rows, unless each class was folded into rows of its own."""
    owners = predictors if predictors[0].plan.study.design.rows_apart else predictors[:1]
    columns = [f"[^{data_name(predictor, 'score')}]" for predictor in owners]
    hidden = [f"COUNTA({each})-COUNTA({heading_cell(each)})-({_visible_cases(each)})" for each in columns]
    return f"IFERROR(MAX({','.join(hidden)}),0)"


def _state(page: Page) -> None:
    """Declares whether one model's rows are `usable`, and else the `complaint`."""
    predictor = page.predictor
    flaws = _fixed_flaws(page) if predictor.plan.why_fixed else _live_flaws(page)
    lacking = [
        Test(f"{side_total(predictor, name)}=0", not side.amount.any())
        for name, side in zip(SIDES, predictor.table.sides, strict=True)
    ]
    classes = {
        "positive": predictor.table.tally.positive_name,
        "negative": predictor.table.tally.negative_name,
    }
    flaws += [
        (all_of(*lacking, Test("[rows_filtered]>0", False)), predictor.say("status.all_hidden")),
        (all_of(*lacking), predictor.say("status.no_cases")),
        *(
            (test, predictor.say(f"status.no_{name}s", **classes))
            for test, name in zip(lacking, SIDES, strict=True)
        ),
    ]
    tests = ",".join(test.text for test, _ in flaws)
    page.figure("usable", Formula(f"NOT(OR({tests}))", predictor.ranked.ready), "plain")
    complaint = either(Test("[usable]", predictor.ranked.ready), NOTHING, first_of(*flaws, otherwise=NOTHING))
    page.named_line("complaint", complaint, "alert")


def _live_flaws(page: Page) -> list[_Flaw]:
    predictor, rows = page.predictor, len(page.predictor.table)
    page.figure("rows_used", Formula("COUNT([rows.check])", rows), "count")
    page.figure("walk_steps", Formula("[rows_used]", rows), "count")
    stray = _stray_entries(page, "SUM([rows.entries])")
    to_fix = _rows_to_fix(
        page, "[rows.check]", 'COUNTIF([rows.entries],">0")', "([header_row]+[first_problem])"
    )
    # A typed score may differ from its neighbour by less than = can see.
    blurred = "--(([sorted.level]=[sorted.level:before])<>([sorted.rank]=[sorted.rank:before]))"
    page.figure("blurred_scores", Formula(f"SUMPRODUCT({blurred})", 0), "count")
    return [
        to_fix,
        (stray, predictor.say("status.no_room", rows=f"{predictor.rows:,}")),
        (Test("[blurred_scores]>0", False), predictor.say("status.blurred")),
    ]


def _fixed_flaws(page: Page) -> list[_Flaw]:
    predictor, checks = page.predictor, f"[sorted.{first_measure(page.predictor)}]"
    scores = _visible_cases(whole_column("score"))
    shown = f"IFERROR(AND([rows_filtered]=0,{scores}={predictor.rows}),TRUE)"
    page.figure("all_rows_shown", Formula(shown, True), "plain")
    page.figure("rows_used", Formula(f"COUNT({checks})", predictor.rows), "count")
    page.figure("walk_steps", predictor.rows, "count")
    stray = _stray_entries(page, f"{len(roles_of(predictor))}*[rows_used]")
    visible = f"[walk_steps]-COUNTIF({checks},{predictor.mark('left_out').text})"
    to_fix = _rows_to_fix(page, checks, visible, "INDEX([sorted.row],[first_problem])")
    message = predictor.say("status.moved_could_be_live" if predictor.plan.could_be_live else "status.moved")
    moved = Test(f"COUNTIF({checks},{predictor.mark('moved').text})>0", False)
    flaws = [(moved, message), to_fix, (stray, message)]
    return flaws if predictor.scale.grades else [*flaws, (_sorted_scores_changed(page), message)]


def _sorted_scores_changed(page: Page) -> Test:
    """A reader might change a score on the ROC sheet to match a new one on Data, which sorts nothing."""
    predictor = page.predictor
    weights, scores = np.sqrt(np.arange(1, predictor.rows + 1)), predictor.in_order(predictor.table.scores)
    size = sum_of_products(weights, np.abs(scores)) or 1.0
    generated = sum_of_products(weights, scores) / size
    page.figure("scores_size", size, "plain")
    page.figure("scores_then", generated, "exact")
    page.figure(
        "scores_now", Formula("SUMPRODUCT([sorted.step]^(1/2),[roc.score])/[scores_size]", generated), "exact"
    )
    return Test(f"ABS([scores_now]-[scores_then])>{CHECKSUM_TOLERANCE:G}", False)


def _stray_entries(page: Page, accounted_for: str) -> Test:
    """Whether Data has visible entries beyond those that the formulas have read."""
    entries = _visible_cases(*map(whole_column, roles_of(page.predictor)))
    # A deleted column gives an error here, and a message under the headings.
    page.figure("stray_entries", Formula(f"IFERROR({entries}-{accounted_for},0)", 0), "count")
    return Test("[stray_entries]<>0", False)


def _rows_to_fix(page: Page, checks: str, visible_rows: str, row_on_data: str) -> _Flaw:
    """`checks` is the column that has words for an invalid row."""
    predictor, any_problem = page.predictor, Test("[problem_rows]>0", False)
    page.figure("problem_rows", Formula(f"{visible_rows}-[rows_used]", 0), "count")
    matches = ",".join(
        f"IFERROR(MATCH({predictor.mark(problem).text},{checks},0),{predictor.rows})" for problem in _PROBLEMS
    )
    page.figure("first_problem", either(any_problem, Formula(f"MIN({matches})", None), ZERO), "count")
    message = predictor.say(
        "status.fix_row",
        row=Formula(row_on_data, ""),
        problem=Formula(f"INDEX({checks},[first_problem])", ""),
        count=whole(predictor["problem_rows"]),
    )
    return any_problem, message


def declare_class(page: Page) -> None:
    tally = page.predictor.table.tally
    page.figure("positive_name", tally.positive_name, "word", documented=True)
    page.figure("negative_name", tally.negative_name, "word", documented=True)
    for side, label in zip(SIDES, tally.labels if len(tally.labels) == 2 else tally.labels[:1], strict=False):
        page.figure(f"{side}_label", label, "word")
        page.figure(f"{side}_key", cell_text(label), "word")


def as_generated(page: Page, name: str, generated: Value) -> Test:
    """Whether an input is as it was generated, to the digits that a save keeps."""
    cell, original = f"[{name}]", f"[generated_{name}]"
    if f"generated_{name}" not in page.predictor:
        page.labelled(
            name,
            page.declare(f"generated_{name}", generated, "word"),
            page.predictor.word("helpers.generated"),
        )
    if not is_number(generated):
        return Test(f"IFERROR(TRIM({cell})={original},FALSE)", True)
    return Test(f"IF(ISNUMBER({cell}),ABS({cell}-{original})<=ABS({original})*{RELATIVE_GAP:G},FALSE)", True)


def typed_level(predictor: Predictor, cell: str) -> str:
    """A formula for a typed threshold as a number, or else the empty text."""
    if predictor.scale.grades:
        return f'IF({word_number("grades", cell)}>0,{word_number("grades", cell)},"")'
    return f'IF(ISNUMBER({cell}),{cell},"")'


def comparable(predictor: Predictor, cell: str) -> str:
    """A formula for whether >= can compare a number with every score. Subtraction sees all digits."""
    if predictor.scale.grades:
        return "TRUE"
    scores = f"[{predictor.level}]" if predictor.plan.why_fixed else "[rows.plain]"
    gap = f"(ABS({cell})*{RELATIVE_GAP:G}+{ABSOLUTE_GAP:G})"
    near = f"SUMPRODUCT(({scores}>={cell}-{gap})*({scores}<={cell}+{gap})*({scores}-{cell}<>0))"
    if predictor.plan.near_ties:
        # A save to 15 digits can make different scores equal; their ranks still tell them apart.
        near += f"+MAX(0,SUMPRODUCT(({scores}-{cell}=0)*([sorted.rank]=[sorted.step]))-1)"
    # The quick count is blind to the last digits, so it looks further afield.
    wide = f"(ABS({cell})/10^9+{ABSOLUTE_GAP:G})"
    return f'IF(COUNTIFS({scores},">="&({cell}-{wide}),{scores},"<="&({cell}+{wide}))=0,TRUE,{near}=0)'


def steps_flagged(predictor: Predictor, level: str) -> str:
    """A formula for how many steps reach a level. Only a live sort has empty rows."""
    filled = "--" if predictor.plan.why_fixed else f'([{predictor.level}]<>"")*'
    return f"SUMPRODUCT({filled}([{predictor.level}]{predictor.reaches}{level}))"


def declare_threshold_state(page: Page) -> None:
    predictor = page.predictor
    if predictor.scale.grades:
        page.figure(
            "threshold_level",
            Formula(typed_level(predictor, "[threshold]"), predictor.inputs["threshold"]),
            "count",
        )
    typed = Test(f"ISNUMBER({predictor.threshold_level})", True)
    clear: Term = Formula(comparable(predictor, "[threshold]"), True)
    if predictor.threshold_too_close:
        # Remembered, since folding or a save to 15 digits can hide the close score.
        clear = either(
            as_generated(page, "threshold", predictor.result("threshold")), Formula("FALSE", False), clear
        )
    page.figure(
        "threshold_ok", either(all_of(predictor.ready, typed), clear, Formula("FALSE", False)), "plain"
    )
    problem = either(typed, predictor.say("status.threshold_too_close"), predictor.say("status.no_threshold"))
    usable = Test("[threshold_ok]=[ready]", predictor["threshold_ok"].expected == predictor.ready.holds)
    page.named_line("threshold_status", either(usable, predictor["data_notice"], problem), "alert")
