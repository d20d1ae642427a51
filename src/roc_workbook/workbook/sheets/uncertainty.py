"""How sure the figures are: DeLong's standard error, the intervals, and the tests."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.layout.blocks import Cell, Column, Formula, Sheet, Term
from roc_workbook.layout.terms import fixed
from roc_workbook.stats import uncertainty
from roc_workbook.stats.uncertainty import LEAST_WEIGHTED_SE, NEGLIGIBLE, DeLong
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.helpers.steps import side_range, squares_range, tie_ends
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

SIGNIFICANT = 0.05
_NOT = "not_estimable"


def uncertainty_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    page = Page(predictors[0], "uncertainty", (31, 13, 13, 13, 38), (1, 1, 3))
    page.open(page.word("about_delong") + (" " + page.word("weights")) * page.predictor.table.tally.weighted)
    declare_uncertainty(page, predictors, helpers, in_full=True)
    return page.sheet()


def declare_uncertainty(
    whole: Page, predictors: Sequence[Predictor], helpers: Helpers, in_full: bool
) -> None:
    """Less than `in_full` is what the first sheet shows."""
    first = whole.predictor
    whole.entry("confidence", helpers.cells, "confidence", "percent")
    z = uncertainty.z_value(first.inputs["confidence"])
    whole.figure("z_value", first.or_else("NORMSINV((1+[valid_confidence])/2)", z, "no_input"))
    for page in whole.each(predictors):
        predictor, tables = page.predictor, helpers.tables.of(page.predictor)
        _sizes(page)
        page.section("delong")
        variances = _by_tie(predictor) if predictor.table.tally.weighted else _BY_STEP
        _standard_error(page, "delong_se", variances, predictor.ranked.delong)
        _intervals(page, in_full)
        if in_full:
            _hanley_mcneil(page)
        if in_full or not predictor.alone:
            _wilson(page)
        if "baseline_auc" in predictor.inputs:
            _baseline(page, helpers)
        if predictor.result("paired_se") is not None:
            _paired(page, tables, first)


def _sizes(page: Page) -> None:
    """With weights, the numbers of cases and the effective sizes are no longer the totals."""
    predictor = page.predictor
    if not predictor.table.tally.weighted:
        return
    page.section("sizes")
    for name, side in zip(SIDES, predictor.table.sides, strict=True):
        cases = f'COUNTIF([sorted.{name}s],">0")'
        if predictor.table.tally.weighs_several_cases:
            cases = f"SUM([sorted.{name}_cases])"
        page.total(f"{name}_cases", cases, "count")
        size = f"[total_{name}s]^2/SUMPRODUCT({squares_range(predictor, name)})"
        page.figure(f"{name}_size", predictor.when_ready(size, side.effective_size), "amount")


def cases_of(predictor: Predictor, side: str) -> Term:
    return predictor[f"{side}_cases" if predictor.table.tally.weighted else f"total_{side}s"]


def _size(predictor: Predictor, side: str) -> str:
    return f"[{side}_size]" if predictor.table.tally.weighted else f"[total_{side}s]"


# Each step stands for the cases that it passes, and the trapezoid's sides give their share of pairs won.
_BY_STEP = (
    "SUMPRODUCT([roc.tpr]-[roc.tpr:before],(1-([roc.fpr]+[roc.fpr:before])/2-[roc_auc])^2)/([total_positives]-1)",
    "SUMPRODUCT([roc.d_fpr],([roc.average_tpr]-[roc_auc])^2)/([total_negatives]-1)",
)


def variance_of_mean(squares: str, total: str, cases: str) -> str:
    return f"{squares}/{total}^2*{cases}/({cases}-1)"


def _variances(predictor: Predictor, spreads: Sequence[str]) -> list[str]:
    """From each class's sum of squared gaps."""
    return [
        variance_of_mean(spread, f"[total_{side}s]", cases_of(predictor, side).text)
        for side, spread in zip(SIDES, spreads, strict=True)
    ]


def _by_tie(predictor: Predictor) -> list[str]:
    """For weights. A share V less the AUC is written V·(1 − AUC) − (1 − V)·AUC, which loses no digits."""
    won = ("([ties.tn]+[ties.negatives]/2)/[total_negatives]", "[roc.average_tpr]")
    lost = ("([roc.fpr]+[roc.fpr:before])/2", "([ties.fn]+[ties.positives]/2)/[total_positives]")
    spreads = [
        f"SUMPRODUCT(--{tie_ends(predictor)},[ties.{side}_squares],({share}*[share_lost]-{rest}*[pair_auc])^2)"
        for side, share, rest in zip(SIDES, won, lost, strict=True)
    ]
    return _variances(predictor, spreads)


def _by_row(predictor: Predictor) -> list[str]:
    """For the paired test, in which the cases of a tie may differ under the first model."""
    spreads = [
        f"SUMPRODUCT({squares_range(predictor, side)},([differences.{share}]-[auc_difference])^2)"
        for side, share in zip(SIDES, ("v10", "v01"), strict=True)
    ]
    return _variances(predictor, spreads)


def _differences(page: Page, first: Predictor) -> None:
    """At each step of the page's model: its cases' shares of pairs under the first model, less its own."""
    own, columns, v10, v01 = page.predictor, [], [], []
    # A row's rank is the step at which its tie begins.
    steps = {"first_reach": "INDEX([^rows.rank],[sorted.source:same])", "reach": "[sorted.step:same]"}
    for predictor, (key, step) in zip((first, own), steps.items(), strict=True):
        reaches = own.in_order(predictor.ranked.ranking.tie_end_positions, 1)
        live = Formula(f"IFERROR(0+INDEX([^sorted{predictor.suffix}.reach],{step}),1)", reaches)
        columns.append(Column(key, reaches.astype(np.int64) if own.plan.why_fixed else live))
        roc = f"^roc{predictor.suffix}"
        v10.append(f"(1-(INDEX([{roc}.fpr],[{key}])+INDEX([{roc}.fpr:before],[{key}]))/2)")
        v01.append(f"INDEX([{roc}.average_tpr],[{key}])")
    differences = np.subtract(first.ranked.placements, own.ranked.placements)
    for key, parts, values in zip(("v10", "v01"), (v10, v01), differences, strict=True):
        text = "-".join(parts) if own.plan.why_fixed else f'IF([sorted.source:same]="",0,{"-".join(parts)})'
        columns.append(Column(key, Formula(text, own.in_order(values, 0)), "fine"))
    page.working("differences", columns)


def mean_difference(predictor: Predictor) -> str:
    """A formula for the difference between two AUCs, from the differences of the positive cases."""
    return f"SUMPRODUCT({side_range(predictor, 'positive')},[differences.v10])/[total_positives]"


def z_score(predictor: Predictor, difference: str, se: str) -> str:
    if predictor.table.tally.weighted:
        return f"IF({se}>{LEAST_WEIGHTED_SE:G},{difference}/{se},{predictor.mark(_NOT).text})"
    return f"{difference}/{se}"


def standard_error(variance: str, predictor: Predictor) -> str:
    return f"IF(SQRT({variance})>{NEGLIGIBLE:G},SQRT({variance}),{predictor.mark(_NOT).text})"


def _standard_error(page: Page, name: str, texts: Sequence[str], delong: DeLong) -> None:
    predictor, by_row = page.predictor, texts is not _BY_STEP
    for side, text, variance in zip(SIDES, texts, delong.variances, strict=True):
        cell = page.declare(f"{name}_{side}s", predictor.or_else(text, variance, _NOT), "tiny")
        page.labelled(f"{side}_part", cell, page.word(f"{side}_part_{'by_row' if by_row else 'by_step'}"))
    page.result(name, standard_error(f"[{name}_positives]+[{name}_negatives]", predictor), "fine key", _NOT)


def confidence_level(predictor: Predictor) -> Term:
    """As a percentage, for a sentence."""
    return Formula("ROUND(100*[confidence],3)", f"{round(100 * predictor.value('confidence'), 3):g}")


def interval_ends(predictor: Predictor) -> dict[str, Term]:
    """The logit interval, for a sentence."""
    return {"low": fixed(predictor["logit_lower"]), "high": fixed(predictor["logit_upper"])}


def _intervals(page: Page, in_full: bool) -> None:
    predictor = page.predictor
    auc, margin = predictor.value("roc_auc"), predictor.value("z_value") * predictor.value("delong_se")
    page.figure("delong_margin", predictor.or_else("[z_value]*[delong_se]", margin, _NOT), "fine")
    if in_full:
        page.section("plain")
        page.result("delong_lower", "MAX(0,[roc_auc]-[delong_margin])", "fine", _NOT)
        page.result("delong_upper", "MIN(1,[roc_auc]+[delong_margin])", "fine", _NOT)
    page.section("logit")
    # From the pairs, which are whole: near 1, the rounding in a sum of trapezoids would be magnified.
    lost, share_lost = "(1-[pair_auc])", 1 - auc
    if predictor.table.tally.weighted:
        lost, share_lost = "[share_lost]", predictor.value("share_lost")
    reach = margin / (auc * share_lost) if margin == margin else np.nan
    page.figure(
        "logit_margin", predictor.or_else(f"[delong_margin]/([pair_auc]*{lost})", reach, _NOT), "fine"
    )
    page.result("logit_lower", "[pair_auc]/([pair_auc]+(1-[pair_auc])*EXP([logit_margin]))", "fine", _NOT)
    page.result("logit_upper", "[pair_auc]/([pair_auc]+(1-[pair_auc])*EXP(-[logit_margin]))", "fine", _NOT)


def _hanley_mcneil(page: Page) -> None:
    predictor = page.predictor
    page.section("hanley_mcneil")
    q1, q2 = uncertainty.hanley_mcneil_terms(predictor.value("roc_auc"))
    page.figure("hanley_q1", predictor.or_else("[pair_auc]/(2-[pair_auc])", q1, _NOT), "fine")
    page.figure("hanley_q2", predictor.or_else("2*[pair_auc]^2/(1+[pair_auc])", q2, _NOT), "fine")
    p, n = (_size(predictor, side) for side in SIDES)
    spread = (
        f"[pair_auc]*(1-[pair_auc])+({p}-1)*([hanley_q1]-[pair_auc]^2)+({n}-1)*([hanley_q2]-[pair_auc]^2)"
    )
    applies = f"MIN({p}-1,{n}-1,[pair_auc],1-[pair_auc])>{NEGLIGIBLE:G}"
    page.result(
        "hanley_mcneil_se",
        f"IF({applies},SQRT(({spread})/({p}*{n})),{predictor.mark(_NOT).text})",
        "fine",
        _NOT,
    )
    ends = uncertainty.plain_interval(
        predictor.value("roc_auc"), predictor.value("z_value") * predictor.value("hanley_mcneil_se")
    )
    for (name, text), end in zip(
        (("lower", "MAX(0,[pair_auc]-"), ("upper", "MIN(1,[pair_auc]+")), ends, strict=True
    ):
        page.figure(
            f"hanley_mcneil_{name}",
            predictor.or_else(f"{text}[z_value]*[hanley_mcneil_se])", end, _NOT),
            "fine",
        )


def _wilson(page: Page) -> None:
    predictor, label = page.predictor, page.spans[0]
    page.section("wilson")
    page.add(
        Cell(None, "header", label),
        *(Cell(page.word(key), "header") for key in ("estimate", "lower", "upper")),
    )
    for name, figure, side in (
        ("sensitivity", "recall", "positive"),
        ("specificity", "specificity", "negative"),
    ):
        share, cases = f"[{figure}]", _size(predictor, side)
        weight, reach = (
            f"[z_value]^2/{cases}",
            f"[z_value]*SQRT({share}*(1-{share})/{cases}+([z_value]/{cases})^2/4)",
        )
        ends = {
            f"{name}_{end}": f"({share}+{weight}/2{sign}{reach})/(1+{weight})"
            for end, sign in (("lower", "-"), ("upper", "+"))
        }
        page.add(
            Cell(predictor.word(f"figures.{figure}.label"), "label", label),
            Cell(predictor[figure], "percent"),
            *(
                page.declare(end, predictor.or_else(text, predictor.result(end)), "percent")
                for end, text in ends.items()
            ),
        )


def _baseline(page: Page, helpers: Helpers) -> None:
    page.section("baseline")
    page.entry("baseline_auc", helpers.cells, "share")
    statistic = z_score(page.predictor, "([valid_baseline_auc]-[pair_auc])", "[delong_se]")
    page.result("baseline_statistic", statistic, otherwise=_NOT)
    page.result("baseline_p_value", "NORMSDIST(-[baseline_statistic])", "p_value key", _NOT)


def _paired(page: Page, tables: Page, first: Predictor) -> None:
    predictor, difference = page.predictor, first.ranked.delong.less(page.predictor.ranked.delong)
    page.section("paired", first=first.name, other=predictor.name)
    # With weights, much the same rounding is in both of a case's shares, and so drops out.
    mean = mean_difference(predictor) if predictor.table.tally.weighted else "[^pair_auc]-[pair_auc]"
    page.result("auc_difference", mean, "fine", "not_ready")
    _differences(tables, first)
    _standard_error(page, "paired_se", _by_row(predictor), difference)
    page.result("auc_difference_lower", "[auc_difference]-[z_value]*[paired_se]", "fine", _NOT)
    page.result("auc_difference_upper", "[auc_difference]+[z_value]*[paired_se]", "fine", _NOT)
    page.result("paired_z", z_score(predictor, "[auc_difference]", "[paired_se]"), otherwise=_NOT)
    page.result("paired_p_value", "2*NORMSDIST(-ABS([paired_z]))", "p_value key", _NOT)
