"""How a workbook is put together: sheets can be left out, styles mean nothing, and slips are named."""

import re
from dataclasses import replace
from html import unescape
from itertools import pairwise

import pytest
from openpyxl.formula import Tokenizer
from support import BASIC, KINDS, ROOT, make, parts

from roc_workbook import read_cases
from roc_workbook.layout.blocks import Formula, Row, Table
from roc_workbook.layout.placement import Placement
from roc_workbook.layout.template import Template
from roc_workbook.options import Options
from roc_workbook.record.manifest import Manifest
from roc_workbook.stats.curve import ratio
from roc_workbook.workbook.book import SHEETS, SheetKind, placed_workbook
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.plan import plan_workbook
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.xlsx.verify import checked_bytes

# The options that ask for every sheet in SHEETS. A new sheet needs its option here.
EVERYTHING = Options(lesson=True, curves=True, bands=True, max_fpr=0.3, claimed_auc=0.9)


@pytest.fixture(params=["one", "compared"])
def predictors(request, tmp_path):
    """Fresh ones, since they remember the figures that have been declared."""
    path = tmp_path / "cases.csv"
    path.write_text("y,a,b,g\n1,.9,.7,n\n0,.6,.8,n\n1,.6,.9,s\n0,.2,.1,s\n1,.3,.4,n\n0,.4,.3,s\n")
    columns = "a" if request.param == "one" else ["a", "b"]
    cases = read_cases(path, label_column="y", score_column=columns, group_column="g")
    return Predictor.all_of(plan_workbook(cases, EVERYTHING, Template()))


def basic_predictors():
    return Predictor.all_of(plan_workbook(read_cases(BASIC), Options(), Template()))


def sheet_names(placement):
    return [sheet.name for sheet in placement.book.sheets]


@pytest.mark.parametrize("left_out", SHEETS, ids=lambda kind: kind.key)
def test_any_listed_sheet_can_be_left_out(predictors, left_out):
    # Reconciliation compares the claim with the mean of the groups, so it cannot stay without them.
    keys = {"groups", "reconciliation"} if left_out.key == "groups" else {left_out.key}
    kinds = [replace(kind, is_wanted=lambda _: False) if kind.key in keys else kind for kind in SHEETS]
    placement = placed_workbook(predictors, kinds)
    checked_bytes(placement, Template())
    names = {kind.key: Template().text(f"{kind.key}.sheet") for kind in SHEETS}
    assert {key for key, name in names.items() if name not in sheet_names(placement)} == {*keys, "notes"}
    assert {"roc_auc", "gini", "recall", "best_cutoff", "logit_lower"} <= set(placement.names)


def with_extra_sheet(fill):
    def describe(predictors, _):
        page = Page(predictors[0], "answers", (10, 10, 10))
        fill(page)
        return page.finished()

    return placed_workbook(basic_predictors(), [*SHEETS, SheetKind("answers", describe)])


def test_the_sheet_that_the_docs_add_gets_its_tab_and_is_proved():
    docs = (ROOT / "docs" / "development.md").read_text("utf-8").partition("## Adding a sheet")[2]
    code, words = re.findall(r"```\w+\n(.*?)```", docs, re.DOTALL)
    names = {"Page": Page, "Formula": Formula, "ratio": ratio}
    exec("from __future__ import annotations\n" + code, names)
    template = Template(dict(re.findall(r'(\S+) = "(.*)"', words)))
    predictors = Predictor.all_of(plan_workbook(read_cases(BASIC), Options(), template))
    placement = placed_workbook(predictors, [*SHEETS, SheetKind("balance", names["balance_sheet"])])
    checked_bytes(placement, template)
    assert sheet_names(placement)[-3:] == ["Balance", "Checks", "Helpers"]
    assert placement.cells["class_odds"].cell.value == 1


def test_a_formula_given_as_a_bare_text_is_refused():
    with pytest.raises(TypeError, match="would show '2\\*\\[gini\\]' as text"):
        with_extra_sheet(lambda page: page.figure("twice", "2*[gini]"))


def test_a_name_declared_twice_says_on_which_sheets():
    with pytest.raises(ValueError, match="gini is declared on Pairs, and on Answers"):
        with_extra_sheet(lambda page: page.result("gini", "2*[roc_auc]-1"))


def formula_line(text):
    return lambda page: page.line(replace(page.predictor["gini"], text=text))


@pytest.mark.parametrize(
    ("fill", "message"),
    [
        (lambda page: page.repeat("ginni"), "figure 'ginni' .* Did you mean 'gini'"),
        (lambda page: page.result("ginni", "1"), "no result 'ginni'. Did you mean 'gini'"),
        (lambda page: page.section("titel"), "no text 'answers.titel'. Did you mean 'answers.title'"),
        (lambda page: page.line(page.predictor.say("chart.area_legend")), "Nothing was given for {auc}"),
        (formula_line("[roc_acu]"), r"\[roc_acu\] on Answers: There is no cell named 'roc_acu'.*'roc_auc'"),
        (formula_line("SUM([rocc.area])"), "no table named 'rocc'. Did you mean 'roc'"),
        (formula_line("SUM([roc.aera])"), "'roc' has no column 'aera'. Did you mean 'area'"),
        (formula_line("SUM([roc.area:befor])"), "no part 'befor'. Did you mean 'before'"),
        (formula_line("[roc.area:above]"), "Only a table's formulas have a row of their own"),
    ],
)
def test_a_slip_gets_an_error_that_names_it(fill, message):
    with pytest.raises(LookupError, match=message):
        with_extra_sheet(fill)


def test_a_sheet_struck_from_the_list_names_the_figure_that_is_missed():
    with pytest.raises(LookupError, match="The figure 'gini' is needed"):
        placed_workbook(basic_predictors(), [kind for kind in SHEETS if kind.key != "pairs"])


def restyled(block):
    if isinstance(block, Row):
        return replace(block, cells=tuple(replace(cell, style="text") for cell in block.cells))
    if isinstance(block, Table):
        return replace(block, columns=tuple(replace(column, style="text") for column in block.columns))
    return block


def test_styles_decide_neither_the_tolerances_nor_what_check_guards(predictors):
    book = placed_workbook(predictors).book
    sheets = tuple(replace(sheet, blocks=tuple(map(restyled, sheet.blocks))) for sheet in book.sheets)
    styled, plain = Placement(book), Placement(replace(book, sheets=sheets))
    assert Manifest.of(plain) == Manifest.of(styled)
    tolerances = [run.tolerance for run in styled.runs if run.formula]
    assert [run.tolerance for run in plain.runs if run.formula] == tolerances
    assert set(tolerances) == {0, 1e-12, 1e-9}


def fallbacks(formula):
    """The second argument of each IFERROR."""
    open_functions = []
    for token, following in pairwise(Tokenizer(f"={formula}").items):
        if token.subtype == "OPEN":
            open_functions.append(token.value)
        elif token.subtype == "CLOSE":
            open_functions.pop()
        elif token.type == "SEP" and open_functions[-1] == "IFERROR(":
            yield following.value


@pytest.mark.parametrize("arguments", [*KINDS.values(), ["--example", "lab", "--exercise"]])
def test_no_error_is_turned_into_a_number(out, arguments):
    make(out, *arguments)
    formulas = re.findall("<f[^>/]*>([^<]*)</f>", "".join(parts(out).values()))
    shapes = {
        re.sub(r"(?<=[A-Z$])\d+", "1", unescape(formula)) for formula in formulas if "IFERROR" in formula
    }
    found = {fallback for formula in shapes for fallback in fallbacks(formula)}
    assert found
    # FALSE answers whether a typed entry is valid.
    assert [each for each in found if not each.startswith('"') and each != "FALSE"] == []


def test_the_search_for_fallbacks_finds_a_nested_number():
    assert list(fallbacks('IFERROR(IF(A1,IFERROR(1/(A2),0),2),"no")')) == ["0", '"no"']
