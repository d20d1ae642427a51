"""DeLong's test of the difference between two AUCs on the same cases, for each two predictors.

Each predictor after the first has a table `differences`, in the order of the first one's walk: each case's
share of pairs under the first, less its share under this one. Two such tables give the test between theirs.
"""

from collections.abc import Sequence

import numpy as np

from roc_workbook.layout.blocks import Column, Count, Formula
from roc_workbook.layout.placement import unscoped
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.order import order_of
from roc_workbook.workbook.helpers.shares import reach_of, v01_at, v10_at
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.predictor import Predictor, Rivals
from roc_workbook.workbook.sheets.standard_errors import (
    declare_clustered_error,
    declare_error,
    variance_of_mean,
)


def declare_paired_tests(sheet: Page, predictors: Sequence[Predictor], tables: Page) -> None:
    for rivals in Rivals.among(predictors):
        # Clusters have such sums already.
        if rivals.one.is_first and not rivals.table.has_clusters:
            tables.of(rivals.other).working("differences", _differences(rivals.one, rivals.other))
        _paired_test(sheet.of(rivals), rivals)


def difference_of_aucs(rivals: Rivals) -> str:
    return f"[^pair_auc{rivals.one.suffix}]-[^pair_auc{rivals.other.suffix}]"


def difference_by_case(rivals: Rivals) -> str:
    """The same difference, as the mean over the positive cases of the difference in their pairs won."""
    positives = unscoped(amounts_of(rivals).at_each_step("positive"))
    return f"SUMPRODUCT({positives},{_each_case(rivals, 'v10')})/[total_positives]"


def _each_case(rivals: Rivals, share: str) -> str:
    """For SUMPRODUCT: each case's share under the one, less that under the other."""
    other = f"[^differences{rivals.other.suffix}.{share}]"
    return other if rivals.one.is_first else f"({other}-[^differences{rivals.one.suffix}.{share}])"


def _paired_test(page: Page, rivals: Rivals) -> None:
    amounts = amounts_of(rivals)
    page.section("paired", first=rivals.one.name, other=rivals.other.name)
    difference = amounts.auc_difference(difference_of_aucs(rivals), difference_by_case(rivals))
    page.result("auc_difference", difference, "fine", "not_ready")

    # The sums run over rows and not over ties, since the cases of a tie may differ under the other predictor.
    def variance(side: str, share: str) -> str:
        weights = unscoped(amounts.squares_at_each_step(side))
        squares = f"SUMPRODUCT({weights},({_each_case(rivals, share)}-[auc_difference])^2)"
        return variance_of_mean(rivals, side, squares)

    def by_cluster(column: str) -> str:
        return f"([^cluster_sums{rivals.one.suffix}.{column}]-[^cluster_sums{rivals.other.suffix}.{column}])"

    gaps = rivals.one.ranked.delong.minus(rivals.other.ranked.delong)
    if rivals.table.has_clusters:
        declare_clustered_error(page, "paired_se", by_cluster("a"), by_cluster("b"), gaps)
    else:
        variances = {"positive": variance("positive", "v10"), "negative": variance("negative", "v01")}
        declare_error(page, "paired_se", variances, "by_row", gaps)
    page.estimate("auc_difference_lower", "[auc_difference]-[z_value]*[paired_se]")
    page.estimate("auc_difference_upper", "[auc_difference]+[z_value]*[paired_se]")
    page.estimate("paired_z", amounts.z_score("[auc_difference]", "[paired_se]"), "rate")
    page.estimate("paired_p_value", "2*NORMSDIST(-ABS([paired_z]))", "p_value key")


def _differences(first: Predictor, other: Predictor) -> list[Column]:
    order = order_of(first)

    def reach(name: str, predictor: Predictor) -> Column:
        source = "[^sorted.source:same]"
        text = f'IF(AND([ready],{source}<>""),{reach_of(predictor, source)},1)'
        steps = first.in_order(predictor.ranking.tie_end_positions, 1)
        return Column(name, order.formula_or_constants(Count(text, steps)))

    # The test for a spare row must look at the first predictor's walk, and not at that of this block.
    unless_spare = unscoped(order.unless_spare("{}", "0"))
    v10 = unless_spare.format(f"{v10_at(first, '[first_reach]')}-{v10_at(other, '[reach]')}")
    v01 = unless_spare.format(f"{v01_at(first, '[first_reach]')}-{v01_at(other, '[reach]')}")
    v10_gaps, v01_gaps = np.subtract(first.ranked.placements, other.ranked.placements)
    return [
        reach("first_reach", first),
        reach("reach", other),
        Column("v10", Formula(v10, first.in_order(v10_gaps, 0)), "fine"),
        Column("v01", Formula(v01, first.in_order(v01_gaps, 0)), "fine"),
    ]
