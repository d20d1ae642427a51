"""Whether the data is still as it was generated.

Python's results on Checks hold only for that data, so the formulas are compared with them only until an edit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roc_workbook.common.arrays import Array, Floats, Value, sum_of_products
from roc_workbook.layout.blocks import Cell, Column, Formula
from roc_workbook.layout.terms import Test, all_of, as_test
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.clusters import ClusterWalk
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

# This is above rounding noise, and below the effect of one swapped label among 250,000 rows.
_CHECKSUM_TOLERANCE = 1e-12


class _Checksum(NamedTuple):
    """A sum over the steps in which each has a factor of its own, so that swapping two values changes it."""

    formula: Formula[Value]
    # The sum of the terms' sizes. Dividing by it lets one tolerance serve values of any size.
    divisor: float

    @classmethod
    def of(cls, factors: Formula[Array], column: Formula[Array], divisor_name: str) -> "_Checksum":
        divisor = sum_of_products(factors.expected, np.abs(column.expected)) or 1.0
        value = sum_of_products(factors.expected, column.expected) / divisor
        return cls(Formula(f"SUMPRODUCT({factors.text},{column.text})/[{divisor_name}]", value), divisor)


def roc_scores_changed(page: Page) -> Test:
    """In a fixed order, whether a score on the ROC sheet was typed over.

    A reader might do that to match a new score on Data, but the rows would then be out of order.
    """
    predictor = page.predictor
    factors = _step_factors(np.arange(1, predictor.step_count + 1))
    scores = Formula("[roc.score]", predictor.in_order(predictor.table.scores))
    checksum = _Checksum.of(factors, scores, "scores_size")
    page.figure("scores_size", checksum.divisor, "plain")
    page.figure("scores_then", checksum.formula.expected, "exact")
    page.figure("scores_now", checksum.formula, "exact")
    return Test(f"ABS([scores_now]-[scores_then])>{_CHECKSUM_TOLERANCE:G}", False)


def declare_data_changed(predictors: Sequence[Predictor], helpers: Helpers) -> None:
    """Declares `data_changed`, which is TRUE once the cases differ. Sorting Data does not change them."""
    unchanged = all_of(*(_same_data(helpers.of(predictor)) for predictor in predictors))
    helpers.cells.figure("data_changed", Formula(f"NOT({unchanged.text})", not unchanged.holds), "plain")


def _same_data(helpers: Helpers) -> Test:
    predictor = helpers.predictor
    page = helpers.section("edits")
    if predictor.plan.is_live:
        factors = _rank_factors(helpers.tables)
    else:
        factors = _step_factors(predictor.ranking.positions)
    page.add(page.header("checksum", 3), page.header("now"), page.header("then"), page.header("divisor"))
    gaps = []
    checksums = {
        name: _Checksum.of(factors, column, f"{name}_divisor")
        for name, column in _watched_columns(predictor).items()
    }
    if predictor.plan.is_live and predictor.ranked.clusters is not None:
        checksums["cluster"] = _cluster_checksum(ClusterWalk(predictor, predictor.ranked.clusters))
    for name, checksum in checksums.items():
        page.add(
            Cell(predictor.word(f"helpers.columns.{name}.label"), "label", 3),
            page.declare(f"{name}_now", checksum.formula, "exact"),
            page.declare(f"{name}_then", checksum.formula.expected, "exact"),
            page.declare(f"{name}_divisor", checksum.divisor, "plain"),
        )
        gaps.append(f"ABS([{name}_now]-[{name}_then])")
    same = f"AND([ready],[rows_used]={len(predictor.table)},MAX({','.join(gaps)})<={_CHECKSUM_TOLERANCE:G})"
    page.figure("same_data", Formula(same, predictor.ready.holds), "plain")
    return as_test(predictor.from_outside("same_data"))


def _cluster_checksum(walk: ClusterWalk) -> _Checksum:
    """It depends on which cases are together, and not on the clusters' names or order."""
    totals = Formula("[cluster_sums.weight]^2", walk.sums(walk.marks) ** 2)
    return _Checksum.of(Formula("[by_cluster.last]", walk.is_last), totals, "cluster_divisor")


def _step_factors(steps: Array) -> Formula[Floats]:
    return Formula("[sorted.step]^(1/2)", np.sqrt(steps))


def _rank_factors(tables: Page) -> Formula[Floats]:
    """Factors for a live sort. They go by rank and not by step, since sorting Data reorders tied rows.

    A row's factor also depends on its rank under the first predictor, or on its group. Swapping the scores of
    two rows then shows, although the same scores and labels are still there.
    """
    predictor = tables.predictor
    text = "[sorted.rank:same]"
    products = predictor.ranking.ranks
    if not predictor.is_first:
        text += "*INDEX([^rows.rank],[sorted.source:same])"
        products = products * predictor.plan.ranked_tables[0].ranking.ranks
    elif predictor.table.groups:
        text += "*[sorted.group:same]"
        products = products * predictor.table.entries["group"]
    factors = np.sqrt(products)
    column = Formula(
        f'IF(AND([ready],[sorted.source:same]<>""),SQRT({text}),0)', predictor.in_order(factors, 0)
    )
    tables.working("mix", [Column("weight", column, "plain")])
    return Formula("[mix.weight]", factors)


def _watched_columns(predictor: Predictor) -> dict[str, Formula[Array]]:
    """The columns that a reader's edit can change, with their values in the order of Data."""
    table = predictor.table
    columns: dict[str, Formula[Array]] = {}
    if predictor.plan.is_live:
        columns["score"] = Formula("[sorted.level]", table.scores)
    elif table.tally.one_case_per_row:
        # Each row that counts has one case, so the negatives follow from the positives.
        return {"positives": Formula("[sorted.label]", table.positives)}
    for name, side in predictor.sides.items():
        columns[f"{name}s"] = Formula(amounts_of(predictor).at_each_step(name), side.amount)
        if table.tally.weighs_several_cases:
            columns[f"{name}_squares"] = Formula(f"[sorted.{name}_squares]", side.squares)
            columns[f"{name}_cases"] = Formula(f"[sorted.{name}_cases]", side.cases)
    return columns
