"""Whether the data and the threshold can be used. Every figure waits for these cells."""

from collections.abc import Sequence

from roc_workbook.arrays import Value, is_number
from roc_workbook.layout.blocks import Formula, Term
from roc_workbook.layout.terms import NOTHING, ZERO, Test, all_of, either, first_of, truth, whole
from roc_workbook.stats.order import ABSOLUTE_GAP, RELATIVE_GAP
from roc_workbook.text import cell_text
from roc_workbook.workbook.helpers.intake import PROBLEMS, SIDES, side_total, whole_column, word_number
from roc_workbook.workbook.model import Model
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.sheets.data import roles_of


def declare_readiness(helpers: Helpers, models: Sequence[Model], header_row: int) -> None:
    page, scores = helpers.cells, whole_column("score")
    page.section("readiness")
    page.figure("header_row", Formula("IFERROR(ROW([data_header]),1)", header_row), "count", documented=True)
    filtered = Formula(f"COUNTA({scores})-SUBTOTAL(3,{scores})", 0)
    page.figure("rows_filtered", filtered, "count", documented=True)
    for model in models:
        _state(page if model.alone else helpers.of(model).section("readiness"))
    sound = [Test(model.from_outside("usable").text, bool(model["usable"].expected)) for model in models]
    page.gap()
    page.figure("ready", truth(all_of(*sound)), "plain")
    status = models[-1].from_outside("complaint")
    for model, test in reversed([*zip(models, sound, strict=True)][:-1]):
        status = either(test, status, model.from_outside("complaint"))
    page.named_line("data_status", status, "alert", documented=True)
    hidden = page.model.say("status.filtered", count=whole(page.model["rows_filtered"]))
    notice = either(Test("AND([ready],[rows_filtered]>0)", False), hidden, page.model["data_status"])
    page.named_line("data_notice", notice, "alert")


def _state(page: Page) -> None:
    model = page.model
    table, fixed = model.table, model.plan.fixed
    columns = [whole_column(role) for role in roles_of(model)]
    # By its address, since the engine reads the whole column where INDEX is given a name alone.
    headers = "".join(f"-ISTEXT(INDEX({column},[header_row:cell]))" for column in columns)
    entries = f"SUBTOTAL(3,{','.join(columns)}){headers}"
    if fixed:
        checks = f"[sorted.{'label' if table.tally.one_case_per_row else 'positives'}]"
        row = "INDEX([sorted.row],[first_problem])"
        stray = f"{entries}-{len(columns) * len(table)}"
        unsound = f"{len(table)}-[rows_used]"
    else:
        checks, row = "[rows.check]", "([header_row]+[first_problem])"
        stray = f"{entries}-SUM([rows.entries])"
        unsound = 'COUNTIF([rows.entries],">0")-[rows_used]'
    page.figure("rows_used", Formula(f"COUNT({checks})", len(table)), "count")
    page.figure("stray_entries", Formula(stray, 0), "count")
    page.figure("problem_rows", Formula(unsound, 0), "count")
    matches = ",".join(
        f"IFERROR(MATCH({model.mark(problem).text},{checks},0),{model.rows})" for problem in PROBLEMS
    )
    problems = Test("[problem_rows]>0", False)
    page.figure("first_problem", either(problems, Formula(f"MIN({matches})", None), ZERO), "count")
    problem = Formula(f"INDEX({checks},[first_problem])", "")
    where = Formula(row, "")
    flaws = [
        (
            problems,
            model.say("status.fix_row", row=where, problem=problem, count=whole(model["problem_rows"])),
        )
    ]
    if fixed:
        moved = Test(f"COUNTIF({checks},{model.mark('moved').text})>0", False)
        flaws = [
            (Test("[rows_filtered]>0", False), model.say("status.clear_filter")),
            (moved, model.say("status.moved")),
            *flaws,
        ]
        flaws.append((Test("[stray_entries]<>0", False), model.say("status.moved")))
    else:
        # A typed score may differ from its neighbour by less than = can see.
        blurred = "--(([sorted.level]=[sorted.level:before])<>([sorted.rank]=[sorted.rank:before]))"
        page.figure("blurred_scores", Formula(f"SUMPRODUCT({blurred})", 0), "count")
        flaws.append((Test("[stray_entries]<>0", False), model.say("status.no_room", rows=f"{model.rows:,}")))
        flaws.append((Test("[blurred_scores]>0", False), model.say("status.blurred")))
    lacking = [
        Test(f"{side_total(model, name)}=0", not side.amount.any())
        for name, side in zip(SIDES, table.sides, strict=True)
    ]
    flaws += [
        (all_of(*lacking), model.say("status.no_cases")),
        *((test, model.say(f"status.no_{name}s")) for test, name in zip(lacking, SIDES, strict=True)),
    ]
    tests = ",".join(test.text for test, _ in flaws)
    page.figure("usable", Formula(f"NOT(OR({tests}))", model.analysis.ready), "plain")
    complaint = either(Test("[usable]", model.analysis.ready), NOTHING, first_of(*flaws, otherwise=NOTHING))
    page.named_line("complaint", complaint, "alert")


def declare_class(page: Page) -> None:
    tally = page.model.table.tally
    page.figure("positive_name", tally.positive_name, "word", documented=True)
    page.figure("negative_name", tally.negative_name, "word", documented=True)
    for side, label in zip(SIDES, tally.labels if len(tally.labels) == 2 else tally.labels[:1], strict=False):
        page.figure(f"{side}_label", label, "word")
        page.figure(f"{side}_key", cell_text(label), "word")


def as_generated(page: Page, name: str, generated: Value) -> Test:
    """Whether an input is as it was generated, to the digits that a save keeps."""
    cell, original = f"[{name}]", f"[generated_{name}]"
    if f"generated_{name}" not in page.model:
        page.labelled(
            name, page.declare(f"generated_{name}", generated, "word"), page.model.word("helpers.generated")
        )
    if not is_number(generated):
        return Test(f"IFERROR(TRIM({cell})={original},FALSE)", True)
    return Test(f"IF(ISNUMBER({cell}),ABS({cell}-{original})<=ABS({original})*{RELATIVE_GAP:G},FALSE)", True)


def typed_level(model: Model, cell: str) -> str:
    """A formula for a typed threshold as a number, or else the empty text."""
    if model.scale.grades:
        return f'IF({word_number("grades", cell)}>0,{word_number("grades", cell)},"")'
    return f'IF(ISNUMBER({cell}),{cell},"")'


def comparable(model: Model, cell: str) -> str:
    """A formula for whether >= can compare a number with every score. Subtraction sees all digits."""
    if model.scale.grades:
        return "TRUE"
    scores = "[sorted.level]" if model.plan.fixed else "[rows.plain]"
    gap = f"(ABS({cell})*{RELATIVE_GAP:G}+{ABSOLUTE_GAP:G})"
    near = f"SUMPRODUCT(({scores}>={cell}-{gap})*({scores}<={cell}+{gap})*({scores}-{cell}<>0))"
    if model.plan.near_ties:
        # A save to 15 digits can make different scores equal; their ranks still tell them apart.
        near += f"+MAX(0,SUMPRODUCT(({scores}-{cell}=0)*([sorted.rank]=[sorted.step]))-1)"
    # The quick count is blind to the last digits, so it looks further afield.
    wide = f"(ABS({cell})/10^9+{ABSOLUTE_GAP:G})"
    return f'IF(COUNTIFS({scores},">="&({cell}-{wide}),{scores},"<="&({cell}+{wide}))=0,TRUE,{near}=0)'


def steps_flagged(model: Model, level: str) -> str:
    """A formula for how many steps reach a level. Only a live sort has empty rows."""
    filled = "--" if model.plan.fixed else '([sorted.level]<>"")*'
    return f"SUMPRODUCT({filled}([sorted.level]{model.reaches}{level}))"


def declare_threshold_state(page: Page) -> None:
    model = page.model
    if model.scale.grades:
        page.figure(
            "threshold_level", Formula(typed_level(model, "[threshold]"), model.inputs["threshold"]), "count"
        )
    typed = Test(f"ISNUMBER({model.threshold_level})", True)
    clear: Term = Formula(comparable(model, "[threshold]"), True)
    if model.threshold_too_close:
        # Remembered, since folding or a save to 15 digits can hide the close score.
        clear = either(
            as_generated(page, "threshold", model.result("threshold")), Formula("FALSE", False), clear
        )
    page.figure("threshold_ok", either(all_of(model.ready, typed), clear, Formula("FALSE", False)), "plain")
    problem = either(typed, model.say("status.threshold_too_close"), model.say("status.no_threshold"))
    usable = Test("[threshold_ok]=[ready]", model["threshold_ok"].expected == model.ready.holds)
    page.named_line("threshold_status", either(usable, model["data_notice"], problem), "alert")
