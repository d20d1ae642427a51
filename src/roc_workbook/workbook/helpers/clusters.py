"""The sums within each cluster, from which the standard errors follow where cases belong together.

The table `by_cluster` lists the cases cluster by cluster. Its sums start afresh in each cluster, and `last`
marks the row that has a cluster's totals. Each predictor has further such sums beside it, in `cluster_sums`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roc_workbook.common.arrays import Array, Ints, padded
from roc_workbook.layout.blocks import Column, Count, Formula
from roc_workbook.layout.terms import ZERO, either
from roc_workbook.stats.clusters import Clusters, parts
from roc_workbook.workbook.helpers.amounts import sums_within
from roc_workbook.workbook.helpers.live_order import KEY_BASE
from roc_workbook.workbook.helpers.order import order_of
from roc_workbook.workbook.helpers.shares import reach_of, v01_at, v10_at
from roc_workbook.workbook.helpers.threshold import threshold_level, threshold_ok
from roc_workbook.workbook.page import Helpers
from roc_workbook.workbook.predictor import Predictor

_STEP = "[by_cluster.step:same]"
_LABEL = "[by_cluster.label:same]"


def over_clusters(term: str) -> str:
    """A formula for the sum of a term over the clusters, each by the row that has its totals."""
    return f"SUMPRODUCT([by_cluster.last]*{term})"


def declare_cluster_sums(helpers: Helpers, clusters: Clusters) -> None:
    predictor = helpers.predictor
    walk = ClusterWalk(predictor, clusters)
    is_ok = threshold_ok(predictor)
    flagged_steps = int(predictor.point_steps[predictor.ranked.point_at(predictor.inputs["threshold"])])
    steps = Count(order_of(predictor).steps_flagged(threshold_level(predictor)), flagged_steps)
    helpers.section("clusters").figure("flagged_steps", either(is_ok, steps, ZERO), "count")
    if predictor.is_first:
        helpers.tables.working("by_cluster", walk.shared_columns(), named=True)
    helpers.tables.working("cluster_sums", walk.own_columns(flagged_steps if is_ok.holds else 0), named=True)


@dataclass(frozen=True)
class ClusterWalk:
    """The columns of the two tables. Their rows go by cluster, then by the first predictor's steps."""

    predictor: Predictor
    clusters: Clusters

    @property
    def _first_steps(self) -> Ints:
        return self.predictor.plan.ranked_tables[0].ranking.positions

    @cached_property
    def _rows(self) -> Ints:
        return np.lexsort([self._first_steps, self.clusters.numbers])

    @cached_property
    def is_last(self) -> Ints:
        """For each row of the tables, 1 if it ends a cluster."""
        numbers = self._in_order(self.clusters.numbers)
        return np.where(np.diff(numbers, append=0) != 0, 1, 0)

    def _in_order(self, values: Array, spare: float = 0) -> Array:
        return padded(values[self._rows], self.predictor.step_count, spare)

    def sums(self, values: Array) -> Array:
        """The running sums, within each cluster, of a value for each case."""
        return sums_within(self._in_order(values), np.flatnonzero(self.is_last) + 1)

    def _sum_column(self, name: str, term: str, values: Array, style: str = "count") -> Column:
        goes_on = "[by_cluster.cluster:same]=[by_cluster.cluster:above]"
        return Column(name, Formula(f"IF({goes_on},[{name}:above],0)+{term}", self.sums(values)), style)

    def shared_columns(self) -> list[Column]:
        """A spare row has the cluster 0 and the step 0, and so has every row while the data is not ready."""
        predictor = self.predictor
        table = predictor.table
        order = order_of(predictor)
        numbers = self._in_order(self.clusters.numbers)
        steps = self._in_order(self._first_steps)
        columns = []
        if predictor.plan.is_live:
            is_used = "AND([ready],[sorted.step:same]<=[rows_used])"
            text = f"IF({is_used},SMALL([sorted.cluster_order],[sorted.step:same]),0)"
            columns.append(Column("cluster_order", Count(text, numbers * KEY_BASE + steps), "plain"))
        label = Count(
            'IF([ready],IF([step]=0,"",INDEX([sorted.label],[step])),"")',
            self._in_order(table.positives, np.nan),
        )
        return [
            *columns,
            Column("cluster", order.formula_or_constants(Count(f"INT([cluster_order]/{KEY_BASE})", numbers))),
            Column("step", order.formula_or_constants(Count(f"MOD([cluster_order],{KEY_BASE})", steps))),
            Column(
                "last", order.formula_or_constants(Count("IF([cluster]=[cluster:below],0,1)", self.is_last))
            ),
            Column("label", label),
            self._sum_column("positives", "IF([label]=1,1,0)", table.positives),
            self._sum_column("negatives", "IF([label]=0,1,0)", table.negatives),
        ]

    def own_columns(self, flagged_steps: int) -> list[Column]:
        predictor = self.predictor
        table = predictor.table
        reaches = predictor.ranking.tie_end_positions
        source = f"INDEX([^sorted.source],{_STEP})"
        reach = Count(f"IF({_STEP}=0,1,{reach_of(predictor, source)})", self._in_order(reaches, 1))
        a, b = parts(predictor.ranked.delong)
        a_text = f"IF({_LABEL}=1,({v10_at(predictor, '[reach]')}-[pair_auc])/[total_positives],0)"
        b_text = f"IF({_LABEL}=0,({v01_at(predictor, '[reach]')}-[pair_auc])/[total_negatives],0)"
        flagged = reaches <= flagged_steps
        columns = [
            Column("reach", order_of(predictor).formula_or_constants(reach)),
            self._sum_column("a", a_text, a, "small"),
            self._sum_column("b", b_text, b, "small"),
            self._sum_column(
                "found", f"IF(AND({_LABEL}=1,[reach]<=[flagged_steps]),1,0)", table.positives * flagged
            ),
            self._sum_column(
                "cleared", f"IF(AND({_LABEL}=0,[reach]>[flagged_steps]),1,0)", table.negatives * ~flagged
            ),
        ]
        if predictor.plan.is_live:
            text = f'IF({_LABEL}="",0,SQRT([reach]+{_LABEL}/2))'
            columns.append(self._sum_column("weight", text, self.marks, "plain"))
        return columns

    @property
    def marks(self) -> Array:
        """A number for each case. Its sums within the clusters change if a case moves to another."""
        return np.asarray(
            np.sqrt(self.predictor.ranking.tie_end_positions + self.predictor.table.positives / 2)
        )
