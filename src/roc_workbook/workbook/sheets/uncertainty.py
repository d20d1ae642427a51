"""The Uncertainty sheet: DeLong's standard error, the intervals, and the tests.

DeLong gives each case its share of pairs that the positive wins: V10 for a positive, and V01 for a negative.
The AUC is the mean of either, and its variance is the sum of the variances of these two means.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from roc_workbook.layout.blocks import Cell, Column, Count, Formula, Sheet, Term
from roc_workbook.layout.terms import as_decimal
from roc_workbook.stats import uncertainty
from roc_workbook.stats.curve import ratio
from roc_workbook.stats.uncertainty import NEGLIGIBLE, DeLong
from roc_workbook.workbook.helpers.amounts import ENDS_TIE, Weights, amounts_of
from roc_workbook.workbook.helpers.order import order_of
from roc_workbook.workbook.page import Helpers, Page, Spans
from roc_workbook.workbook.predictor import SIDES, Predictor

# The sentences that read a test call a p-value under this significant.
SIGNIFICANT = 0.05

# The two parts of the variance, for counts. The rates move only at the end of a tie, by the share of all its
# cases. The middle of the trapezoid there gives those cases' share of pairs won.
_VARIANCES_BY_STEP = {
    "positive": (
        "SUMPRODUCT([roc.tpr]-[roc.tpr:before],(1-([roc.fpr]+[roc.fpr:before])/2-[roc_auc])^2)"
        "/([total_positives]-1)"
    ),
    "negative": "SUMPRODUCT([roc.d_fpr],([roc.average_tpr]-[roc_auc])^2)/([total_negatives]-1)",
}


def uncertainty_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    page = Page(predictors[0], "uncertainty", (31, 13, 13, 13, 38), Spans(1, 1, 3))
    intro = page.word("about_delong")
    if page.predictor.table.tally.weighted:
        intro += " " + page.word("weights")
    page.open(intro)
    declare_figures(page, predictors, helpers, in_full=True)
    return page.finished()


def declare_figures(sheet: Page, predictors: Sequence[Predictor], helpers: Helpers, in_full: bool) -> None:
    """With `in_full=False`, declares only the intervals and tests that the first sheet shows."""
    first = sheet.predictor
    sheet.input("confidence", helpers.cells, "confidence", "percent")
    z = Formula("NORMSINV((1+[valid_confidence])/2)", uncertainty.z_value(first.inputs["confidence"]))
    sheet.figure("z_value", first.or_else(z, "no_input"))
    for page in sheet.each(predictors):
        predictor = page.predictor
        _delong(page)
        if in_full:
            _plain_interval(page)
        _logit_interval(page)
        if in_full:
            _hanley_mcneil(page)
        if in_full or not predictor.is_alone:
            _wilson(page)
        if "baseline_auc" in predictor.inputs:
            _baseline(page, helpers)
        if predictor.has_result("paired_se"):
            _paired(page, helpers.tables.of(predictor), first)


# Pieces that other sheets use too


def standard_error(predictor: Predictor, variance: str) -> str:
    """A formula for the root of a variance, or for words if that is only the rounding noise on a zero."""
    return f"IF(SQRT({variance})>{NEGLIGIBLE:G},SQRT({variance}),{predictor.mark('not_estimable').text})"


def logit_ends(auc: str, margin: str) -> tuple[str, str]:
    """Formulas for the lower and upper end of an interval whose margin is on the scale of log odds."""
    return f"{auc}/({auc}+(1-{auc})*EXP({margin}))", f"{auc}/({auc}+(1-{auc})*EXP(-{margin}))"


def confidence_level(predictor: Predictor) -> Term:
    """The confidence as a percentage, for a sentence."""
    return Formula("ROUND(100*[confidence],3)", f"{round(100 * predictor.value('confidence'), 3):g}")


def interval_ends(predictor: Predictor) -> dict[str, Term]:
    """The ends of the logit interval, for a sentence."""
    return {"low": as_decimal(predictor["logit_lower"]), "high": as_decimal(predictor["logit_upper"])}


# The standard error


def _estimate(page: Page, name: str, text: str, value: float) -> None:
    """Adds a step of the working, which shows "not estimable" where Python has NaN."""
    page.figure(name, page.predictor.or_else(Formula(text, value), "not_estimable"), "fine")


def _estimated_result(page: Page, name: str, text: str, style: str = "fine") -> None:
    page.result(name, text, style, otherwise="not_estimable")


def _delong(page: Page) -> None:
    predictor = page.predictor
    amounts = amounts_of(predictor)
    if isinstance(amounts, Weights):
        _sample_sizes(page, amounts)
        variances = _weighted_variances(predictor)
        rule = "by_row"
    else:
        variances = _VARIANCES_BY_STEP
        rule = "by_step"
    page.section("delong")
    _standard_error(page, "delong_se", variances, rule, predictor.ranked.delong)
    margin = predictor.value("z_value") * predictor.value("delong_se")
    _estimate(page, "delong_margin", "[z_value]*[delong_se]", margin)


def _standard_error(page: Page, name: str, variances: Mapping[str, str], rule: str, delong: DeLong) -> None:
    """Adds each class's part of the variance, with the template's words for `rule`, and then their root."""
    predictor = page.predictor
    for side, variance in zip(SIDES, delong.variances, strict=True):
        part = predictor.or_else(Formula(variances[side], variance), "not_estimable")
        page.labelled(
            f"{side}_part", page.declare(f"{name}_{side}s", part, "tiny"), page.word(f"{side}_part_{rule}")
        )
    _estimated_result(
        page, name, standard_error(predictor, f"[{name}_positives]+[{name}_negatives]"), "fine key"
    )


def _sample_sizes(page: Page, weights: Weights) -> None:
    """With weights, a class's total says neither how many cases it has, nor how much they are worth."""
    predictor = page.predictor
    page.section("sizes")
    for name, side in predictor.sides.items():
        page.result_when_ready(f"{name}_cases", weights.count_cases(name), "count", Count)
        text = f"[total_{name}s]^2/SUMPRODUCT({weights.squares_at_each_step(name)})"
        page.figure(f"{name}_size", predictor.when_ready(Formula(text, side.effective_size)), "amount")


def _variance_of_mean(predictor: Predictor, side: str, squares: str) -> str:
    """A formula for a class's part of the variance, from its weighted sum of squared gaps from the mean."""
    cases = amounts_of(predictor).cases(side).text
    return f"{squares}/[total_{side}s]^2*{cases}/({cases}-1)"


def _weighted_variances(predictor: Predictor) -> dict[str, str]:
    """The two parts of the variance, for weights.

    A share V less the AUC is written V·(1 − AUC) − (1 − V)·AUC, which keeps its digits where both are near 1.
    """

    def variance(side: str, won: str, lost: str) -> str:
        gap = f"({won}*[share_lost]-{lost}*[pair_auc])"
        return _variance_of_mean(predictor, side, f"SUMPRODUCT(--{ENDS_TIE},[ties.{side}_squares],{gap}^2)")

    return {
        "positive": variance(
            "positive",
            won="([ties.tn]+[ties.negatives]/2)/[total_negatives]",
            lost="([roc.fpr]+[roc.fpr:before])/2",
        ),
        "negative": variance(
            "negative", won="[roc.average_tpr]", lost="([ties.fn]+[ties.positives]/2)/[total_positives]"
        ),
    }


# The intervals


def _plain_interval(page: Page) -> None:
    page.section("plain")
    _estimated_result(page, "delong_lower", "MAX(0,[roc_auc]-[delong_margin])")
    _estimated_result(page, "delong_upper", "MIN(1,[roc_auc]+[delong_margin])")


def _logit_interval(page: Page) -> None:
    """Uses the AUC from the pairs: near 1, the rounding in a sum of trapezoids would be magnified."""
    predictor = page.predictor
    page.section("logit")
    share_lost = amounts_of(predictor).share_lost
    margin = ratio(predictor.value("delong_margin"), predictor.value("roc_auc") * share_lost.expected)
    _estimate(page, "logit_margin", f"[delong_margin]/([pair_auc]*{share_lost.text})", margin)
    lower, upper = logit_ends("[pair_auc]", "[logit_margin]")
    _estimated_result(page, "logit_lower", lower)
    _estimated_result(page, "logit_upper", upper)


def _hanley_mcneil(page: Page) -> None:
    predictor = page.predictor
    auc = predictor.value("roc_auc")
    page.section("hanley_mcneil")
    q1, q2 = uncertainty.hanley_mcneil_terms(auc)
    _estimate(page, "hanley_q1", "[pair_auc]/(2-[pair_auc])", q1)
    _estimate(page, "hanley_q2", "2*[pair_auc]^2/(1+[pair_auc])", q2)

    positives = amounts_of(predictor).sample_size("positive")
    negatives = amounts_of(predictor).sample_size("negative")
    spread = (
        "[pair_auc]*(1-[pair_auc])"
        f"+({positives}-1)*([hanley_q1]-[pair_auc]^2)"
        f"+({negatives}-1)*([hanley_q2]-[pair_auc]^2)"
    )
    applies = f"MIN({positives}-1,{negatives}-1,[pair_auc],1-[pair_auc])>{NEGLIGIBLE:G}"
    se = f"IF({applies},SQRT(({spread})/({positives}*{negatives})),{predictor.mark('not_estimable').text})"
    _estimated_result(page, "hanley_mcneil_se", se)

    margin = predictor.value("z_value") * predictor.value("hanley_mcneil_se")
    lower, upper = uncertainty.plain_interval(auc, margin)
    _estimate(page, "hanley_mcneil_lower", "MAX(0,[pair_auc]-[z_value]*[hanley_mcneil_se])", lower)
    _estimate(page, "hanley_mcneil_upper", "MIN(1,[pair_auc]+[z_value]*[hanley_mcneil_se])", upper)


def _wilson(page: Page) -> None:
    """Wilson's intervals for the sensitivity and the specificity at the threshold."""
    page.section("wilson")
    corner = Cell(None, "header", page.spans.label)
    page.add(corner, page.header("estimate"), page.header("lower"), page.header("upper"))
    _wilson_row(page, "sensitivity", "recall", "positive")
    _wilson_row(page, "specificity", "specificity", "negative")


def _wilson_row(page: Page, name: str, figure: str, side: str) -> None:
    predictor = page.predictor
    share = f"[{figure}]"
    cases = amounts_of(predictor).sample_size(side)
    weight = f"[z_value]^2/{cases}"
    margin = f"[z_value]*SQRT({share}*(1-{share})/{cases}+([z_value]/{cases})^2/4)"

    def end(result: str, sign: str) -> Cell:
        formula = Formula(f"({share}+{weight}/2{sign}{margin})/(1+{weight})", predictor.result(result))
        return page.declare(result, predictor.or_else(formula), "percent")

    page.add(
        Cell(predictor.word(f"figures.{figure}.label"), "label", page.spans.label),
        Cell(predictor[figure], "percent"),
        end(f"{name}_lower", "-"),
        end(f"{name}_upper", "+"),
    )


# The tests


def _baseline(page: Page, helpers: Helpers) -> None:
    """The one-sided test of whether the AUC has fallen from a baseline."""
    page.section("baseline")
    page.input("baseline_auc", helpers.cells, "share")
    statistic = amounts_of(page.predictor).z_score("([valid_baseline_auc]-[pair_auc])", "[delong_se]")
    _estimated_result(page, "baseline_statistic", statistic, "rate")
    _estimated_result(page, "baseline_p_value", "NORMSDIST(-[baseline_statistic])", "p_value key")


def _paired(page: Page, tables: Page, first: Predictor) -> None:
    """DeLong's test of the difference between the first predictor's AUC and this one's, on the same cases."""
    predictor = page.predictor
    amounts = amounts_of(predictor)
    page.section("paired", first=first.name, other=predictor.name)
    page.result("auc_difference", amounts.auc_difference, "fine", "not_ready")
    tables.working("differences", _differences(first, predictor))

    # The sums run over rows and not over ties, since the cases of a tie may differ under the first predictor.
    def variance(side: str, share: str) -> str:
        squares = (
            f"SUMPRODUCT({amounts.squares_at_each_step(side)},([differences.{share}]-[auc_difference])^2)"
        )
        return _variance_of_mean(predictor, side, squares)

    variances = {"positive": variance("positive", "v10"), "negative": variance("negative", "v01")}
    _standard_error(
        page, "paired_se", variances, "by_row", first.ranked.delong.minus(predictor.ranked.delong)
    )
    _estimated_result(page, "auc_difference_lower", "[auc_difference]-[z_value]*[paired_se]")
    _estimated_result(page, "auc_difference_upper", "[auc_difference]+[z_value]*[paired_se]")
    _estimated_result(page, "paired_z", amounts.z_score("[auc_difference]", "[paired_se]"), "rate")
    _estimated_result(page, "paired_p_value", "2*NORMSDIST(-ABS([paired_z]))", "p_value key")


def _differences(first: Predictor, other: Predictor) -> list[Column]:
    """For each step of the other predictor's walk: its cases' V10 and V01 under the first, less their own.

    A case's shares are read on each predictor's ROC sheet, at the step at which its tie ends there.
    """
    order = order_of(other)

    def reach(name: str, predictor: Predictor, step_in_tie: str) -> Column:
        text = f"IFERROR(0+INDEX([^sorted{predictor.suffix}.reach],{step_in_tie}),1)"
        steps = other.in_order(predictor.ranking.tie_end_positions, 1)
        return Column(name, order.formula_or_constants(Count(text, steps)))

    def v10(predictor: Predictor, step: str) -> str:
        roc = f"^roc{predictor.suffix}"
        return f"(1-(INDEX([{roc}.fpr],{step})+INDEX([{roc}.fpr:before],{step}))/2)"

    def v01(predictor: Predictor, step: str) -> str:
        return f"INDEX([^roc{predictor.suffix}.average_tpr],{step})"

    v10_text = order.unless_spare(f"{v10(first, '[first_reach]')}-{v10(other, '[reach]')}", "0")
    v01_text = order.unless_spare(f"{v01(first, '[first_reach]')}-{v01(other, '[reach]')}", "0")
    v10_gaps, v01_gaps = np.subtract(first.ranked.placements, other.ranked.placements)
    return [
        # A row's rank is the step at which its tie begins.
        reach("first_reach", first, "INDEX([^rows.rank],[sorted.source:same])"),
        reach("reach", other, "[sorted.step:same]"),
        Column("v10", Formula(v10_text, other.in_order(v10_gaps, 0)), "fine"),
        Column("v01", Formula(v01_text, other.in_order(v01_gaps, 0)), "fine"),
    ]
