"""Whether the data and the threshold can be used. Every figure waits for these cells."""

import numpy as np

from roc_workbook.layout import Formula, Term
from roc_workbook.sheets.data import PROBLEMS, input_columns
from roc_workbook.sheets.grades import grade_level
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.terms import NOTHING, ONE, ZERO, Test, all_of, either, first_of, one_if, whole
from roc_workbook.stats.order import ABSOLUTE_GAP, RELATIVE_GAP, too_close


def declare_readiness(page: Page) -> None:
    page.section("readiness")
    _data_state(page)
    _threshold_state(page)


def _data_state(page: Page) -> None:
    model = page.model
    table, problems = model.table, model.analysis.problem_rows
    page.figure("table_rows", model.plan.rows, "count", local=True)
    below = "+".join(f"COUNTA([data.{name}:under])" for name in input_columns(model))
    flaws: dict[str, Term] = {
        "rows_moved": Formula("ABS(ROWS([data.score])-[table_rows])", 0),
        "typed_below": Formula(below, table.typed_below),
        "problem_rows": Formula(
            f'SUMPRODUCT(([data.check]<>"")*([data.check]<>{model.mark("ok").text}))', len(problems)
        ),
    }
    if model.plan.fixed:
        flaws["scores_changed"] = Formula("[table_rows]-SUM([roc.unchanged])", len(table.changed_rows))
    for name, term in flaws.items():
        page.figure(name, term, "count", local=True)
    places = ",".join(f"IFERROR(MATCH({model.mark(p).text},[data.check],0),[table_rows])" for p in PROBLEMS)
    first = Formula(f"MIN({places})", int(problems[0]) + 1 if len(problems) else None)
    page.figure("first_problem", either(_any(model, "problem_rows"), first, ZERO), "count", local=True)

    positives = Test("SUM([data.positives])>0", bool(table.positives.any()))
    negatives = Test("SUM([data.negatives])>0", bool(table.negatives.any()))
    flawless = Test(
        "+".join(f"[{name}]" for name in flaws) + "=0", not any(t.expected for t in flaws.values())
    )
    used = Formula("COUNT([data.positives])", model.analysis.rows_used)
    page.figure("rows_used", either(all_of(flawless, positives, negatives), used, ZERO), "count")

    fields = {"count": whole(model["problem_rows"]), "first": whole(model["first_problem"])}
    messages = [(_any(model, name), model.say(f"status.{name}", **fields)) for name in flaws]
    status = first_of(
        (model.ready.test, NOTHING),
        *messages,
        (positives, model.say("status.no_negatives")),
        (negatives, model.say("status.no_positives")),
        otherwise=model.say("status.no_cases"),
    )
    page.named_line("data_status", status, "alert")


def _any(model: Model, name: str) -> Test:
    return Test(f"[{name}]>0", model.value(name) > 0)


def _threshold_state(page: Page) -> None:
    model = page.model
    typed = Test(f"ISNUMBER({model.threshold_reference})", not np.isnan(model.threshold))
    if model.plan.grades:
        level = grade_level("[threshold]")
        page.figure("threshold_level", Formula(level, model.threshold if typed.holds else ""), "count")
        usable = one_if(all_of(model.ready.test, typed))
    else:
        close: Term = Formula(
            close_scores(model, "[threshold]"), int(too_close(model.curve.cutoffs[1:], model.threshold))
        )
        if model.plan.threshold_too_close:
            close = either(model.threshold_as_generated, ONE, close)
        neighbours = either(all_of(model.ready.test, typed), close, ZERO)
        page.figure("close_scores", neighbours, "count", local=True)
        usable = one_if(all_of(model.ready.test, typed, Test("[close_scores]=0", not neighbours.expected)))
    page.figure("threshold_usable", usable, "count")
    flagged = f'SUMPRODUCT(([data.positives]<>"")*([data.score]{model.reaches}{model.threshold_reference}))'
    page.figure(
        "rows_flagged",
        either(model.threshold_usable, Formula(flagged, model.rows_flagged), Formula("-1", -1)),
        "count",
    )
    problem = either(typed, model.say("status.threshold_too_close"), model.say("status.no_threshold"))
    status = first_of(
        (model.threshold_usable, NOTHING), (model.ready.test, problem), otherwise=model["data_status"]
    )
    page.named_line("threshold_status", status, "alert")


def close_scores(model: Model, cell: str) -> str:
    """A formula that gives 1 if `>=` cannot compare a cell with some score. Subtraction is exact."""
    scores, gap = "[data.score]", f"ABS({cell})*{RELATIVE_GAP:G}+{ABSOLUTE_GAP:G}"
    near = (
        f'SUMPRODUCT(({scores}<>"")*({scores}-{cell}<>0)*({scores}-{cell}<={gap})*({cell}-{scores}<={gap}))'
    )
    if model.plan.fixed:
        # A save to 15 digits can make different scores equal; their ranks still tell them apart.
        near += f"+MAX(0,SUMPRODUCT(--([cutoffs.cutoff]-{cell}=0))-1)"
    return f"MIN(1,{near})"
