"""The Groups sheet: each group's own AUC, and its test against the first group."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.common.arrays import Array, objects, padded
from roc_workbook.layout.blocks import Axis, Chart, Column, Count, Formula, Series, Sheet
from roc_workbook.layout.terms import Test, as_whole_number, either
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.group_test import declare_group_test, rows_without_line
from roc_workbook.workbook.helpers.group_walk import declare_group_walk, line_names
from roc_workbook.workbook.page import Helpers, Page, Spans
from roc_workbook.workbook.predictor import Predictor, text_width
from roc_workbook.workbook.sheets.standard_errors import standard_error
from roc_workbook.workbook.sheets.uncertainty import logit_ends

# The side of the plot in pixels, and the height in points of the empty row that the chart floats over.
_CHART_SIDE = 280
_CHART_ROW = 300


def groups_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    first = predictors[0]
    group_column = first.plan.source.columns.get("group", "")
    widths = (text_width(objects(first.table.groups), least=14), 10, 10, *[13] * 7)
    sheet = Page(first, "groups", widths, Spans(2, 1, 7))
    sheet.open(sheet.word("intro", column=group_column))
    for page in sheet.each(predictors):
        predictor = page.predictor
        columns = _columns(predictor)
        page.headers(columns, names={"name": group_column})
        page.table("groups", columns)
        if predictor.plan.spare_groups:
            _about_spare_lines(page)
        page.gap()
        page.result("group_mean_auc", "AVERAGE([groups.roc_auc])", "rate key")
        page.result("group_sd_auc", "STDEV([groups.roc_auc])")
        q = "SUMPRODUCT([group_test.from_common]^2)"
        page.estimate(
            "group_p_value", f'CHIDIST({q},COUNTIF([group_test.inverse_variance],">0")-1)', "p_value"
        )
        page.repeat("roc_auc", rule=page.word("pooled"))
        _chart(page)
        declare_group_walk(helpers.tables.of(predictor))
        declare_group_test(helpers.of(predictor))
    return sheet.finished()


def _about_spare_lines(page: Page) -> None:
    """Says what the spare lines are for, or that they have run out."""
    without_line = rows_without_line(page.predictor)
    run_out = page.say("no_lines_left", rows=as_whole_number(without_line))
    page.line(either(Test(f"{without_line.text}>0", False), run_out, page.say("spare_lines")), "note")


def _chart(page: Page) -> None:
    aucs = Series(
        page.word("legend"),
        "[groups.name]",
        "[group_test.y]",
        "positives",
        bars="interval",
        bar_lengths=("[group_test.down]", "[group_test.up]"),
    )
    x_axis = Axis(page.word("axis"))
    y_axis = Axis(page.word("auc"), step=0.1)
    page.chart(Chart(page.word("chart"), x_axis, y_axis, (aucs,), 0, _CHART_SIDE, by_category=True))
    page.add(height=_CHART_ROW)


def _columns(predictor: Predictor) -> list[Column]:
    """A line for each group, from its sums on Helpers."""
    results = predictor.result("groups")
    names = line_names(predictor)
    has_spare_lines = bool(predictor.plan.spare_groups)

    def estimate(name: str, text: str, otherwise: str = "not_estimable") -> Formula[Array]:
        return predictor.column_or_else(Formula(text, results[name].astype(float)), otherwise)

    def when_ready(formula: Formula[Array]) -> str:
        """The sums on Helpers are numbers even while the data is not ready, so these cells have to ask."""
        return f"IF([ready],{formula.text},{predictor.mark('not_ready').text})"

    def count(name: str, text: str) -> Formula[Array]:
        formula = estimate(name, text)
        return Count(when_ready(formula), formula.expected)

    def against_first(formula: Formula[Array]) -> Formula[Array]:
        """The first group has no test against itself."""
        formula.expected[0] = ""
        return formula

    def column(name: str, formula: Formula[Array], style: str = "rate") -> Column:
        text = f'IF([name]="","",{formula.text})' if has_spare_lines else formula.text
        filled = Formula(text, padded(formula.expected, len(names), ""), formula.tolerance)
        return Column(name, filled, style, defined_name=f"groups_{name}")

    positives = "[group_sums.positive_cases:same]"
    negatives = "[group_sums.negative_cases:same]"
    no_cases, one_class = predictor.mark("no_cases"), predictor.mark("one_class")
    pairs = "[group_sums.pairs:same]"
    auc_text = f"IF([cases]=0,{no_cases.text},IF({pairs}=0,{one_class.text},[group_sums.won:same]/{pairs}))"
    words = np.where(results["cases"] == 0, objects([no_cases.expected]), objects([one_class.expected]))
    auc = Formula(auc_text, np.where(np.isnan(results["roc_auc"]), words, results["roc_auc"]))
    variance = "[group_spread.positive_variance:same]+[group_spread.negative_variance:same]"
    too_few = predictor.mark("not_estimable").text
    se = f"IF(MIN({positives},{negatives})>1,{standard_error(predictor, variance)},{too_few})"
    lower, upper = logit_ends("[roc_auc]", "[z_value]*[delong_se]/([roc_auc]*(1-[roc_auc]))")
    # Two groups have different cases, so the variance of their difference is the sum of their variances.
    z = amounts_of(predictor).z_score(
        "(INDEX([groups.roc_auc],1)-[roc_auc])", "SQRT(INDEX([groups.delong_se],1)^2+[delong_se]^2)"
    )
    name_cells = Formula("[group_sums.name:same]", names) if has_spare_lines else names
    return [
        Column("name", name_cells, "word strong", verbatim=True),
        column("cases", count("cases", f"{positives}+{negatives}"), "count"),
        column("positives", count("positives", positives), "count"),
        column("roc_auc", Formula(when_ready(auc), auc.expected), "rate key"),
        column("delong_se", estimate("delong_se", se), "fine"),
        column("logit_lower", estimate("logit_lower", lower)),
        column("logit_upper", estimate("logit_upper", upper)),
        column("gini", estimate("gini", "2*[roc_auc]-1", otherwise="undefined")),
        column("z", against_first(estimate("z", f'IF([group_sums.number:same]=1,"",{z})'))),
        column(
            "p_value", against_first(estimate("p_value", 'IF([z]="","",2*NORMSDIST(-ABS([z])))')), "p_value"
        ),
    ]
