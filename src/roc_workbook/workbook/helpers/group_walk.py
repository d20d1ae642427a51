"""The working behind the Groups sheet: one walk that is sorted by group and then by score, and its sums.

A group's AUC is its share of pairs won. Each negative loses to the positives of its own group that stand
ahead of it, and half loses to those that tie with it. So running totals that start again with each group
give every group's pairs in a single table.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roc_workbook.common.arrays import Array, objects, padded
from roc_workbook.common.text import cell_text
from roc_workbook.layout.blocks import Column, Count, Formula
from roc_workbook.stats.curve import ratios
from roc_workbook.stats.groups import EqualityTest
from roc_workbook.stats.ranking import Ranking
from roc_workbook.workbook.helpers.amounts import amounts_of, sums_within
from roc_workbook.workbook.helpers.live_order import KEY_BASE
from roc_workbook.workbook.helpers.new_groups import group_name
from roc_workbook.workbook.page import Page, stage_divider
from roc_workbook.workbook.predictor import RUNNING_TOTALS, SIDES, Predictor


def line_names(predictor: Predictor) -> Array:
    """The name on each line of the Groups sheet. The spare lines are empty."""
    names = [cell_text(group) for group in predictor.table.groups]
    return objects(names + [""] * predictor.plan.spare_groups)


def declare_group_walk(tables: Page) -> None:
    """Adds `by_group`, which is the walk, and `group_sums` and `group_spread`, with a row for each group.

    The spread needs the sums by way of the walk, and so must not stand beside them. See `stage_divider`.
    """
    walk = _GroupWalk(tables.predictor)
    tables.working("group_sums", walk.sum_columns())
    tables.working("group_spread", walk.spread_columns())
    tables.working("by_group", walk.walk_columns())


@dataclass(frozen=True)
class _GroupWalk:
    """The columns of one predictor's two tables, which share Python's values for each row."""

    predictor: Predictor

    @property
    def _groups(self) -> Array:
        """The number of each row's group, from 1."""
        return self.predictor.table.entries["group"]

    @cached_property
    def _ranking(self) -> Ranking:
        """The rows by group, and then by score. The minus is needed since a ranking starts at the top."""
        return Ranking.of(-(self._groups * KEY_BASE + self.predictor.ranking.ranks))

    @cached_property
    def _expected(self) -> dict[str, Array]:
        """Python's values for the walk's later columns, by name, from each group's own curve."""
        predictor = self.predictor
        names = ("tp_ahead", "fp_ahead", "positive_squares", "negative_squares")
        columns = {name: np.zeros(len(predictor.table)) for name in names}
        for group, rows in zip(predictor.ranked.by_group, predictor.ranked.group_rows, strict=True):
            curve = group.curve
            points = group.ranking.points
            columns["tp_ahead"][rows] = (curve.tp - curve.positives / 2)[points]
            columns["fp_ahead"][rows] = (curve.fp - curve.negatives / 2)[points]
            gaps = (group.delong.positive_gaps, group.delong.negative_gaps)
            for name, side, gap in zip(SIDES, group.table.sides, gaps, strict=True):
                squares = ratios(side.squares * gap**2, side.amount.sum() ** 2)
                columns[f"{name}_squares"][rows] = np.nan_to_num(squares)
        return columns | {"won": predictor.sides["negative"].amount * columns["tp_ahead"]}

    # The walk. Its values are given in the order of the predictor's table, and are sorted here.

    def walk_columns(self) -> list[Column]:
        predictor = self.predictor
        columns = [Column("place", np.arange(1, predictor.step_count + 1))]
        columns += self._live_order() if predictor.plan.is_live else self._fixed_order()
        for side in SIDES:
            columns += self._running_totals(side)
        if predictor.table.tally.weighted:
            columns += [self._squared_weights_column(side) for side in SIDES]
        columns.append(self._column("won", "[negatives]*[tp_ahead]", self._expected["won"]))
        columns.append(stage_divider(predictor.step_count))
        columns.append(self._variance_part("positive", "1-[fp_ahead]/INDEX([group_sums.negatives],[group])"))
        columns.append(self._variance_part("negative", "[tp_ahead]/INDEX([group_sums.positives],[group])"))
        return columns

    def _column(
        self, name: str, text: str, values: Array, style: str = "plain", kind: type[Formula[Array]] = Formula
    ) -> Column:
        if self.predictor.plan.is_live:
            text = f"IF([place]>[rows_used],0,{text})"
        return Column(
            name, kind(text, padded(values[self._ranking.rows], self.predictor.step_count, 0)), style
        )

    def _fixed_order(self) -> list[Column]:
        """Each row's step on the ROC sheet, its group, and the first and last row of its tie in this walk."""
        rows = self._ranking.rows
        return [
            Column("step", self.predictor.ranking.positions[rows]),
            Column("group", self._groups[rows]),
            Column("first", self._ranking.ranks[rows]),
            Column("last", self._ranking.tie_end_positions[rows]),
        ]

    def _live_order(self) -> list[Column]:
        """The same columns by formula, with the keys that sort the rows and that tell their ties."""
        predictor = self.predictor
        steps = predictor.ranking.positions
        sort_key = Count(
            f'IF([sorted.source:same]="","",[sorted.group:same]*{KEY_BASE}+[place])',
            predictor.in_order(self._groups * KEY_BASE + steps),
        )
        tie_keys = self._groups * KEY_BASE + predictor.ranking.ranks
        return [
            Column("order", sort_key),
            self._column("step", f"MOD(SMALL([by_group.order],[place]),{KEY_BASE})", steps),
            self._column("group", "INDEX([sorted.group],[step])", self._groups),
            self._column("tie", f"[group]*{KEY_BASE}+INDEX([sorted.rank],[step])", tie_keys, "count", Count),
            self._column("first", "IF([tie]=[tie:above],[first:above],[place])", self._ranking.ranks),
            self._column(
                "last", "IF([tie]=[tie:below],[last:below],[place])", self._ranking.tie_end_positions
            ),
        ]

    def _running_totals(self, side: str) -> list[Column]:
        """A class's amount in each row, its total so far in the group, and its amount ahead of the row.

        The amount ahead is halfway between the totals before and after the row's tie.
        """
        amounts = self.predictor.sides[side].amount
        rows = self._ranking.rows
        group_ends = np.append(np.flatnonzero(np.diff(self._groups[rows])) + 1, len(rows))
        so_far = sums_within(amounts[rows], group_ends)[self._ranking.positions - 1]

        total = RUNNING_TOTALS[side]
        before_tie = f"INDEX([by_group.{total}],[first])-INDEX([by_group.{side}s],[first])"
        after_tie = f"INDEX([by_group.{total}],[last])"
        return [
            self._column(f"{side}s", amounts_of(self.predictor).at_step(side, "[step]"), amounts),
            self._column(total, f"[{side}s]+IF([group]=[group:above],[{total}:above],0)", so_far),
            self._column(f"{total}_ahead", f"({before_tie}+{after_tie})/2", self._expected[f"{total}_ahead"]),
        ]

    def _squared_weights(self, side: str) -> str:
        """The name of the column that has them. Without weights, they are the numbers of cases."""
        return f"{side}_weights" if self.predictor.table.tally.weighted else f"{side}s"

    def _squared_weights_column(self, side: str) -> Column:
        has_several = self.predictor.table.tally.weighs_several_cases
        text = f"N(INDEX([sorted.{side}_squares],[step]))" if has_several else f"[{side}s]^2"
        return self._column(self._squared_weights(side), text, self.predictor.sides[side].squares)

    def _variance_part(self, side: str, share_won: str) -> Column:
        """Each row's part in DeLong's variance: its squared weight times its squared gap from the AUC.

        `share_won` is a formula for its V10 or V01.
        """
        squared_weights = f"[{self._squared_weights(side)}]"
        total = f"INDEX([group_sums.{side}s],[group])"
        part = f"{squared_weights}/{total}^2*({share_won}-INDEX([groups.roc_auc],[group]))^2"
        # A new group may have found no line, and a group with only one class has no AUC.
        has_line = f"[group]<={len(line_names(self.predictor))}"
        if_paired = f"IF(INDEX([group_sums.pairs],[group])>0,{part},0)"
        text = f"IF(AND([ready],{has_line},{squared_weights}>0),{if_paired},0)"
        return self._column(f"{side}_squares", text, self._expected[f"{side}_squares"])

    # The sums

    def sum_columns(self) -> list[Column]:
        predictor = self.predictor
        names = line_names(predictor)
        columns = [Column("number", np.arange(1, len(names) + 1))]
        if predictor.plan.spare_groups:
            columns.append(Column("name", Formula(group_name(predictor, "[number]"), names), "word"))
        for name, side in predictor.sides.items():
            columns += [
                self._sum(f"{name}s", side.amount),
                Column(f"{name}_cases", Count(self._count_cases(name), self._by_line(side.cases))),
            ]
        positives, negatives = (self._by_line(side.amount) for side in predictor.table.sides)
        pairs = Column("pairs", Formula("[positives]*[negatives]", positives * negatives), "plain")
        return [*columns, pairs, self._sum("won", self._expected["won"])]

    def spread_columns(self) -> list[Column]:
        """For each class, its squared gaps, its part of the group's variance, and its effective size."""
        test = EqualityTest.of(self.predictor.ranked)
        lines = len(line_names(self.predictor))
        columns = [Column("number", np.arange(1, lines + 1))]
        for side, parts, sizes in zip(SIDES, test.parts, test.sizes, strict=True):
            cases = f"[group_sums.{side}_cases:same]"
            part = f"IF({cases}>1,[{side}_squares]*{cases}/({cases}-1),0)"
            squares = f"SUMIF([by_group.group],[number],[by_group.{self._squared_weights(side)}])"
            total = f"[group_sums.{side}s:same]"
            effective = (
                f"IF({squares}>0,{total}^2/{squares},0)" if self.predictor.table.tally.weighted else total
            )
            size = f"IF(AND([ready],[group_sums.pairs:same]>0),{effective},0)"
            columns += [
                self._sum(f"{side}_squares", self._expected[f"{side}_squares"]),
                Column(f"{side}_variance", Formula(part, padded(parts, lines, 0)), "small"),
                Column(f"{side}_size", Formula(size, padded(sizes, lines, 0)), "plain"),
            ]
        return columns

    def _by_line(self, values: Array) -> Array:
        return np.bincount(self._groups, values, len(line_names(self.predictor)) + 1)[1:]

    def _sum(self, name: str, values: Array) -> Column:
        text = f"SUMIF([by_group.group],[number],[by_group.{name}])"
        return Column(name, Formula(text, self._by_line(values)), "plain")

    def _count_cases(self, side: str) -> str:
        tally = self.predictor.table.tally
        if tally.weighs_several_cases:
            return f"SUMIF([sorted.group],[number],[sorted.{side}_cases])"
        if tally.weighted:
            return f'COUNTIFS([by_group.group],[number],[by_group.{side}s],">0")'
        return f"[{side}s]"
