"""Whether the data can be used. Every figure waits for the cell `ready`, and `data_status` says why not."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from roc_workbook.common.text import cell_text
from roc_workbook.layout.blocks import Count, Formula, Term
from roc_workbook.layout.terms import (
    NOTHING,
    ZERO,
    Test,
    all_of,
    as_term,
    as_test,
    as_whole_number,
    either,
    first_of,
    place_of,
)
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.data_row import (
    data_name,
    entire_column,
    headings_of,
    roles_of,
    visible_entries,
    while_in_place,
)
from roc_workbook.workbook.helpers.edits import roc_scores_changed
from roc_workbook.workbook.helpers.order import order_of
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import SIDES, Predictor

# The marks that a row of Data can get for what is wrong with it.
_PROBLEMS = ("bad_score", "bad_label", "bad_count", "bad_weight", "bad_group", "bad_cluster", "moved")


class _Flaw(NamedTuple):
    """A condition under which the data cannot be used, and the message that says so."""

    test: Test
    message: Term


def declare_readiness(helpers: Helpers, predictors: Sequence[Predictor], header_row: int) -> None:
    """Declares `ready`, `data_status` and `data_notice`. `header_row` is where Data has its headings."""
    page = helpers.cells
    first = page.predictor
    page.section("headings")
    # The cell is given by its address, since some programs cannot take the ROW of a name.
    row = Count("IF(ISREF([data_header:cell]),ROW([data_header:cell]),1)", header_row)
    page.figure("header_row", row, "count", documented=True)
    headings = headings_of(predictors)
    if not first.plan.near_ties:
        # No figure depends on No., unless scores are so close that only their numbers tell rows apart.
        del headings["data_numbers"]
    _declare_heading_status(page, headings)

    page.section("readiness")
    # SUBTOTAL 103 skips every hidden row. Gnumeric has only 3, which skips those that a filter hides.
    page.figure("visible_only", Count("IF(ISERROR(SUBTOTAL(103,[header_row:cell])),3,103)", 103), "count")
    page.figure("rows_filtered", Count(_hidden_rows(predictors), 0), "count", documented=True)
    for predictor in predictors:
        _declare_usable(page if predictor.is_alone else helpers.of(predictor).section("readiness"))

    headings_in_place = Test('[heading_status]=""', True)
    usable = [as_test(predictor.from_outside("usable")) for predictor in predictors]
    page.gap()
    page.figure("ready", as_term(all_of(headings_in_place, *usable)), "plain")
    status = either(headings_in_place, _first_complaint(predictors), first["heading_status"])
    page.named_line("data_status", status, "alert", documented=True)
    # The other sheets show this line. Hidden rows are no flaw, but readers must know that they do not count.
    filtered = first.say("status.filtered", count=as_whole_number(first["rows_filtered"]))
    notice = either(Test("AND([ready],[rows_filtered]>0)", False), filtered, first["data_status"])
    page.named_line("data_notice", notice, "alert")


def declare_classes(page: Page) -> None:
    """Declares the names of the two classes, and the labels with which each row of Data is compared."""
    tally = page.predictor.table.tally
    page.figure("positive_name", tally.positive_name, "word", documented=True, verbatim=True)
    page.figure("negative_name", tally.negative_name, "word", documented=True, verbatim=True)
    # With more than two labels, the negative ones are looked up in a list instead.
    labels = tally.labels if len(tally.labels) == 2 else tally.labels[:1]
    for side, label in zip(SIDES, labels, strict=False):
        page.figure(f"{side}_label", label, "word", verbatim=True)
        page.figure(f"{side}_key", cell_text(label), "word", verbatim=True)


# The headings


def _heading_cell(column: str) -> str:
    # The row is given by its address, since the engine reads the entire column if INDEX gets a name alone.
    return f"INDEX({column},[header_row:cell])"


def _declare_heading_status(page: Page, headings: Mapping[str, str]) -> None:
    """Declares `heading_status`, which is empty while each column of Data stands under its heading.

    The formulas know a column by its place. Cells that are cut and pasted do not take that place with them,
    so without this test a moved or swapped column would be read as another.
    """
    page.add(page.header("heading_wanted", 3), page.header("heading_found", 3), page.header("heading_same"))
    for number, (column, heading) in enumerate(headings.items(), 1):
        found = Formula(f'IFERROR(TRIM({_heading_cell(f"[^{column}]")}),"")', heading)
        same = Count(f"IF([heading_wanted{number}]=[heading_found{number}],1,0)", 1)
        page.add(
            page.declare(f"heading_wanted{number}", heading, "word", span=3, verbatim=True),
            page.declare(f"heading_found{number}", found, "word", span=3),
            page.declare(f"heading_same{number}", same, "count"),
        )

    def all_cells(kind: str) -> str:
        return f"[heading_{kind}1:cell]:[heading_{kind}{len(headings)}:end]"

    page.figure("first_wrong_heading", Count(place_of("0", all_cells("same"), otherwise=0), 0), "count")
    wanted_there = Formula(f"INDEX({all_cells('wanted')},[first_wrong_heading])", "")
    found_there = Formula(f"INDEX({all_cells('found')},[first_wrong_heading])", "")
    say = page.predictor.say
    status = first_of(
        (Test("[first_wrong_heading]=0", True), NOTHING),
        (Test(f'{found_there.text}=""', False), say("status.no_heading", wanted=wanted_there)),
        otherwise=say("status.other_heading", wanted=wanted_there, found=found_there),
    )
    page.named_line("heading_status", status, "alert", documented=True)


# The rows


def _visible_cases(*columns: str) -> str:
    """A formula for the visible entries in entire columns of Data, without their headings."""
    headings = [_heading_cell(column) for column in columns]
    return f"{visible_entries(*columns)}-{visible_entries(*headings)}"


def _hidden_rows(predictors: Sequence[Predictor]) -> str:
    """A formula for how many rows of Data have a score, but are hidden."""
    with_own_rows = predictors if predictors[0].plan.rows_apart else predictors[:1]
    hidden = []
    for predictor in with_own_rows:
        scores = f"[^{data_name(predictor, 'score')}]"
        hidden.append(f"COUNTA({scores})-COUNTA({_heading_cell(scores)})-({_visible_cases(scores)})")
    return while_in_place(f"MAX({','.join(hidden)})")


def _first_complaint(predictors: Sequence[Predictor]) -> Term:
    """The complaint of the first predictor whose rows cannot be used."""
    first, *others = predictors
    complaint = first.from_outside("complaint")
    if not others:
        return complaint
    return either(as_test(first.from_outside("usable")), _first_complaint(others), complaint)


def _declare_usable(page: Page) -> None:
    """Declares whether one predictor's rows are `usable`, and the `complaint` that names their first flaw."""
    predictor = page.predictor
    flaws = _live_flaws(page) if predictor.plan.is_live else _fixed_flaws(page)
    flaws += _missing_classes(predictor)
    tests = ",".join(flaw.test.text for flaw in flaws)
    page.figure("usable", Formula(f"NOT(OR({tests}))", predictor.ranked.ready), "plain")
    complaint = either(as_test(predictor["usable"]), NOTHING, first_of(*flaws, otherwise=NOTHING))
    page.named_line("complaint", complaint, "alert")


def _missing_classes(predictor: Predictor) -> list[_Flaw]:
    def lacks(side: str) -> Test:
        return Test(f"{amounts_of(predictor).total(side)}=0", not predictor.sides[side].amount.any())

    tally = predictor.table.tally
    names = {"positive": tally.positive_name, "negative": tally.negative_name}
    lacks_both = [lacks("positive"), lacks("negative")]
    return [
        _Flaw(all_of(*lacks_both, Test("[rows_filtered]>0", False)), predictor.say("status.all_hidden")),
        _Flaw(all_of(*lacks_both), predictor.say("status.no_cases")),
        _Flaw(lacks("positive"), predictor.say("status.no_positives", **names)),
        _Flaw(lacks("negative"), predictor.say("status.no_negatives", **names)),
    ]


# Both orders declare `rows_used`, the number of rows that count, and `walk_steps`, the last step that can
# hold one. They differ only in a fixed order, where a hidden row keeps its step.


def _live_flaws(page: Page) -> list[_Flaw]:
    predictor = page.predictor
    rows = len(predictor.table)
    page.figure("rows_used", Count("COUNT([rows.check])", rows), "count")
    page.figure("walk_steps", Count("[rows_used]", rows), "count")
    stray = _stray_entries(page, "SUM([rows.entries])")
    to_fix = _rows_to_fix(
        page,
        checks="[rows.check]",
        visible_rows='COUNTIF([rows.entries],">0")',
        row_on_data="([header_row]+[first_problem])",
    )
    # A typed score may differ from its neighbour by less than = can see, although RANK sees it.
    blurred = "--(([sorted.level]=[sorted.level:before])<>([sorted.rank]=[sorted.rank:before]))"
    page.figure("blurred_scores", Count(f"SUMPRODUCT({blurred})", 0), "count")
    return [
        to_fix,
        _Flaw(stray, predictor.say("status.no_room", rows=predictor.in_digits(predictor.step_count))),
        _Flaw(Test("[blurred_scores]>0", False), predictor.say("status.blurred")),
    ]


def _fixed_flaws(page: Page) -> list[_Flaw]:
    predictor = page.predictor
    checks = f"[sorted.{amounts_of(predictor).first_column}]"
    visible_scores = _visible_cases(entire_column("score"))
    all_shown = while_in_place(f"AND([rows_filtered]=0,{visible_scores}={predictor.step_count})", "TRUE")
    page.figure("all_rows_shown", Formula(all_shown, True), "plain")
    page.figure("rows_used", Count(f"COUNT({checks})", predictor.step_count), "count")
    page.figure("walk_steps", predictor.step_count, "count")
    stray = _stray_entries(page, f"{len(roles_of(predictor))}*[rows_used]")
    to_fix = _rows_to_fix(
        page,
        checks=checks,
        visible_rows=f"[walk_steps]-COUNTIF({checks},{predictor.mark('left_out').text})",
        row_on_data="INDEX([sorted.row],[first_problem])",
    )
    message = predictor.say("status.moved_could_be_live" if predictor.plan.could_be_live else "status.moved")
    moved = Test(f"COUNTIF({checks},{predictor.mark('moved').text})>0", False)
    flaws = [_Flaw(moved, message), to_fix, _Flaw(stray, message)]
    if order_of(predictor).compares_roc_scores:
        flaws.append(_Flaw(roc_scores_changed(page), message))
    return flaws


def _stray_entries(page: Page, accounted_for: str) -> Test:
    """Whether Data has visible entries beyond those that the formulas have read."""
    entries = _visible_cases(*(entire_column(role) for role in roles_of(page.predictor)))
    page.figure("stray_entries", Count(while_in_place(f"{entries}-{accounted_for}"), 0), "count")
    return Test("[stray_entries]<>0", False)


def _rows_to_fix(page: Page, checks: str, visible_rows: str, row_on_data: str) -> _Flaw:
    """The flaw of having invalid rows, with a message that names the first.

    `checks` is the column that has words for an invalid row. `visible_rows` is a formula for the number of
    rows, valid or not, and `row_on_data` is one for the first invalid row's number on Data.
    """
    predictor = page.predictor
    page.figure("problem_rows", Count(f"{visible_rows}-[rows_used]", 0), "count")
    any_problem = Test("[problem_rows]>0", False)
    first_of_each = [
        place_of(predictor.mark(problem).text, checks, otherwise=predictor.step_count)
        for problem in _PROBLEMS
    ]
    first = Count(f"MIN({','.join(first_of_each)})", None)
    page.figure("first_problem", either(any_problem, first, ZERO), "count")
    message = predictor.say(
        "status.fix_row",
        row=Formula(row_on_data, ""),
        problem=Formula(f"INDEX({checks},[first_problem])", ""),
        count=as_whole_number(predictor["problem_rows"]),
    )
    return _Flaw(any_problem, message)
