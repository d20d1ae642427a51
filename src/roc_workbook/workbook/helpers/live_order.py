"""The live sort: formulas rank the rows of Data, so that readers can change scores and add cases.

The table `rows` has a line for each row of Data, which checks that row and gives it a rank. The table
`sorted` then fetches the rows in the order of their ranks.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from roc_workbook import limits
from roc_workbook.common.arrays import Array, Floats, objects, padded
from roc_workbook.layout.blocks import Column, Count, Exact, Formula
from roc_workbook.stats.clusters import Clusters
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.data_row import (
    DataRow,
    Requirement,
    roles_of,
    visible_entries,
    while_in_place,
)
from roc_workbook.workbook.helpers.new_groups import group_columns
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.predictor import Predictor

# This is more than the rows of any sheet, so that a × KEY_BASE + b sorts by a, and then by the row number b.
KEY_BASE = 10_000_000
# The engine's RANK takes numbers for equal that are closer than about 1e-12. This leaves a margin.
_RANK_GAP = 1e-10
# Multiplying by 2 to this power changes no digit of a score, and moves very small scores apart.
_MAGNIFIER = 200
_NO_PATTERNS = {"~": "≈", "*": "•", "?": "¿"}


class CutoffList(NamedTuple):
    """The rows of the table of all cutoffs."""

    # A formula for the step at which each row's score ends.
    step: str
    # Each row's point of the curve, or NaN in a spare row.
    points: Floats
    # Whether there were too many cutoffs to list them all.
    is_sample: bool = False


def tally_style(predictor: Predictor) -> str:
    """The style of the columns of Helpers that say what a row counts for."""
    return "plain" if predictor.table.tally.weighted else "count"


@dataclass(frozen=True)
class LiveOrder:
    """The formulas that depend on the sort being live. Its tables have spare rows, which hold empty text."""

    predictor: Predictor

    # The template's name for this order.
    name: ClassVar[str] = "live"
    # Whether readers may edit the scores and groups on Data, and not only what the rows count for.
    scores_editable: ClassVar[bool] = True
    # Whether the ROC sheet's scores are constants that Helpers compares with those on Data.
    compares_roc_scores: ClassVar[bool] = False
    # Whether the ROC sheet can tell a tie by its scores, and so shade it.
    ties_show: ClassVar[bool] = True
    # For SUMPRODUCT: the scores as numbers, with no text among them.
    numeric_scores: ClassVar[str] = "[rows.plain]"

    # What the other sheets ask

    def formula_or_constants(self, formula: Formula[Array]) -> Formula[Array] | Array:
        """The content of a column that depends only on the order. In a fixed order it needs no formula."""
        return formula

    def unless_spare(self, text: str, otherwise: str) -> str:
        """A formula for a table beside `sorted`, which gives `otherwise` in a row without a case."""
        return f'IF([sorted.source:same]="",{otherwise},{text})'

    def running_total(self, so_far: str, amount: str) -> str:
        """A formula that adds a row's amount to a total. Where the row has words instead, it adds nothing."""
        return f"SUM({so_far},{amount})"

    @property
    def point_waits(self) -> str:
        """For the ROC sheet: whether a row keeps the point of the row above, because its tie goes on."""
        return "[score]=[score:below]"

    def next_step(self, step: str) -> str:
        """A formula for the next step whose row counts. If there is none, it is more than `walk_steps`."""
        return f"{step}+1"

    def steps_flagged(self, level: str) -> str:
        """A formula for how many steps a threshold flags."""
        flagged = f"[sorted.score_level]{self.predictor.flags_if}{level}"
        return f'SUMPRODUCT(([sorted.score_level]<>"")*({flagged}))'

    def cutoff_list(self, tables: Page) -> CutoffList:
        """Each row finds the end of the next tie. Above the first is the header, which N() reads as 0."""
        predictor = self.predictor
        done = "N([step:above])"
        step = f'IF(AND([ready],[step:above]<>"",{done}<[rows_used]),INDEX([sorted.reach],{done}+1),"")'
        points = np.arange(1.0, predictor.curve.distinct_scores + 1)
        return CutoffList(step, padded(points, predictor.step_count))

    def negatives_mean_scores(self, score: str) -> tuple[str, str]:
        """Formulas for the mean score of a step's negatives, and for the mean of its square."""
        return score, f"{score}^2"

    def pair_counts(self, tables: Page) -> tuple[str, str]:
        """Formulas for the pairs won and the pairs tied, from the ranks and labels, without the ROC sheet.

        Each negative loses to the positives that rank higher, and ties with the others that rank as high.
        """
        predictor = self.predictor
        ranking = predictor.ranking
        so_far = predictor.running_total("positive")
        added = f"[tp:above]+N([sorted.{amounts_of(predictor).first_column}:same])"

        def positives_at(name: str, step: str, steps: Array) -> Column:
            text = self.unless_spare(f"INDEX([beaten.tp:with_start],{step})", "0")
            return Column(name, Count(text, predictor.in_order(so_far[steps], 0)))

        columns = [
            Column("tp", Count(added, so_far[1:]), start=0),
            positives_at("higher", "[sorted.rank:same]", ranking.ranks - 1),
            positives_at("as_high", "[sorted.reach:same]+1", ranking.tie_end_positions),
        ]
        tables.working("beaten", columns, has_start_row=True, named=True)
        negatives = amounts_of(predictor).at_each_step("negative")
        return (
            f"SUMPRODUCT({negatives},[beaten.higher])",
            f"SUMPRODUCT({negatives},[beaten.as_high]-[beaten.higher])",
        )

    # The tables on Helpers

    def declare_ranks(self, tables: Page) -> None:
        """Adds the table `rows`."""
        predictor = self.predictor
        table = predictor.table
        row = DataRow(predictor, "[header_row]+[place]")
        roles = roles_of(predictor)
        entries = Count(
            while_in_place(visible_entries(*(row[role] for role in roles))),
            padded(np.full(len(table), len(roles)), predictor.step_count, 0),
        )
        level = Exact(f'IF(ISNUMBER([check]),{row.level},"")', padded(table.scores, predictor.step_count))
        # Sorting these keys puts the rows in order of rank, and tied rows in the order of Data.
        keys = predictor.ranking.ranks * KEY_BASE + np.arange(1, len(table) + 1)
        sort_key = Formula(f'IF([rank]="","",[rank]*{KEY_BASE}+[place])', padded(keys, predictor.step_count))
        columns = [
            Column("place", np.arange(1, predictor.step_count + 1)),
            Column("entries", entries),
            Column("check", self._check(row), tally_style(predictor)),
            Column("level", level, "score"),
            Column("plain", Exact("N([level])", padded(table.scores, predictor.step_count, 0)), "score"),
            *self._rank_columns(),
            Column("sort_key", sort_key, "plain"),
        ]
        if table.groups and predictor.is_first:
            columns += group_columns(row)
        if predictor.ranked.clusters is not None and predictor.is_first:
            columns += self._cluster_columns(row, predictor.ranked.clusters)
        tables.working("rows", columns)

    def _cluster_columns(self, row: DataRow, clusters: Clusters) -> list[Column]:
        """A cluster's number is the place of its first row.

        MATCH would read * and ? in a name as patterns, so they are replaced by signs that look like them.
        """
        rows = self.predictor.step_count
        text = f"TRIM({row['cluster']})"
        for pattern, harmless in _NO_PATTERNS.items():
            text = f'SUBSTITUTE({text},"{pattern}","{harmless}")'
        table = str.maketrans(_NO_PATTERNS)
        keys = objects([f"#{name.translate(table)}" for name in self.predictor.table.entries["cluster"]])
        number = 'IF([key]="","",MATCH([key],[rows.key],0))'
        return [
            Column("key", Formula(f'IF(ISNUMBER([check]),"#"&{text},"")', padded(keys, rows)), "word"),
            Column("cluster", Count(number, padded(clusters.numbers, rows))),
        ]

    def _check(self, row: DataRow) -> Formula[Array]:
        """The row's label or positives if it is valid, words if it is not, and nothing if it is empty."""
        predictor = self.predictor
        has_score = f"{row.level}>0" if predictor.scale.grades else f"ISNUMBER({row.level})"
        requirements = [Requirement(has_score, "bad_score")]
        if predictor.table.groups:
            requirements.append(Requirement(f'IFERROR(TRIM({row["group"]})<>"",FALSE)', "bad_group"))
        if predictor.table.has_clusters:
            length = f"LEN(TRIM({row['cluster']}))"
            has_name = f"IFERROR(AND({length}>0,{length}<={limits.CLUSTER_CHARACTERS}),FALSE)"
            requirements.append(Requirement(has_name, "bad_cluster"))
        first = row.tally_columns()[amounts_of(predictor).first_column]
        text = f'IF([entries]=0,"",{row.checked(first.text, requirements)})'
        return Formula(text, padded(first.expected, predictor.step_count), first.tolerance)

    def _rank_columns(self) -> list[Column]:
        """The column `rank`, in the quickest of three ways that can tell all the scores apart."""
        predictor = self.predictor
        scores = predictor.table.scores
        smallest_gap = np.diff(np.unique(scores)).min(initial=np.inf)
        factor = 2.0**_MAGNIFIER
        lowest_first = ",1" if predictor.scale.lower_is_positive else ""
        columns = []
        if smallest_gap >= _RANK_GAP:
            rank = f"RANK([level],[rows.level]{lowest_first})"
        elif smallest_gap * factor >= _RANK_GAP and np.abs(scores).max() < factor:
            text = f'IF([level]="","",[level]*2^{_MAGNIFIER})'
            columns.append(
                Column("magnified", Formula(text, padded(scores * factor, predictor.step_count)), "plain")
            )
            rank = f"RANK([magnified],[rows.magnified]{lowest_first})"
        else:
            # Subtraction sees every digit. The rank is one more than the number of better scores.
            better = "<0" if predictor.scale.lower_is_positive else ">0"
            rank = f'1+SUMPRODUCT(([rows.level]<>"")*([rows.plain]-[plain]{better}))'
        ranks = padded(predictor.ranking.ranks, predictor.step_count)
        return [*columns, Column("rank", Count(f'IF([level]="","",{rank})', ranks))]

    def sorted_columns(self) -> list[Column]:
        """The columns of the table `sorted`. Its column `source` says which row of Data each step fetches."""
        predictor = self.predictor
        table = predictor.table
        ranking = predictor.ranking
        row = DataRow(predictor, "[header_row]+[source]")

        def column(name: str, formula: Formula[Array], style: str = "count") -> Column:
            text = f'IF([source]="","",{formula.text})'
            return Column(name, Formula(text, predictor.in_order(formula.expected), formula.tolerance), style)

        numbers = np.arange(1, len(table) + 1)
        source = f'IF([step]>[rows_used],"",MOD(SMALL([rows.sort_key],[step]),{KEY_BASE}))'
        columns = [
            Column("step", np.arange(1, predictor.step_count + 1)),
            Column("source", Count(source, predictor.in_order(numbers))),
            column("level", Exact("INDEX([rows.level],[source])", table.scores), "score"),
            column("rank", Count("INDEX([rows.rank],[source])", ranking.ranks)),
            column("reach", Count("IF([rank]=[rank:below],[reach:below],[step])", ranking.tie_end_positions)),
        ]
        for name, formula in row.tally_columns().items():
            if name == amounts_of(predictor).first_column:
                # The check has already worked this one out.
                formula = Formula("INDEX([rows.check],[source])", formula.expected, formula.tolerance)
            columns.append(column(name, formula, tally_style(predictor)))
        if predictor.scale.grades:
            grades = predictor.scale.shown(table.scores)
            columns.append(column("grade", Formula("INDEX([grades.word],[level])", grades), "word"))
        if table.groups:
            columns.append(column("group", Count("INDEX([^rows.group],[source])", table.entries["group"])))
        if predictor.ranked.clusters is not None and predictor.is_first:
            keys = predictor.ranked.clusters.numbers * KEY_BASE + ranking.positions
            text = f"INDEX([rows.cluster],[source])*{KEY_BASE}+[step]"
            columns.append(column("cluster_order", Count(text, keys), "plain"))
        if table.tally.one_case_per_row:
            typed = row["id" if table.id_name else "number"]
            ids = table.ids if table.id_name and table.ids is not None else numbers
            text = f'IF(ISERROR({typed}),[source],IF({typed}="",[source],{typed}))'
            columns.append(column("id", Formula(text, ids), "word"))
        return columns
