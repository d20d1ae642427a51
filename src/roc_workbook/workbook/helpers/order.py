"""From Data to the table `sorted`, which says what each step of the walk counts for.

Either formulas sort the rows (`LiveOrder`), or Python has sorted them (`FixedOrder`). In both cases the other
sheets can rely on these columns of `sorted`. Some are aliases of columns that stand elsewhere.

| Column | What it has at each step |
| --- | --- |
| `step` | The step's number, from 1 |
| `label`, or `positives` and `negatives` | What the row counts for. See `amounts`. |
| `score_level` | The score as a number, also where it is a grade |
| `shown_score` | In a live sort, the score or grade that the ROC sheet fetches |
| `order_key` | The number by which steps are compared: equal keys are a tie |
| `top_score` | The most positive score in the row. Only a folded row has several. |
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from roc_workbook.common.arrays import Array, Ints, Value, objects
from roc_workbook.common.text import cell_text
from roc_workbook.layout.blocks import Column
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.fixed_order import FixedOrder
from roc_workbook.workbook.helpers.live_order import LiveOrder
from roc_workbook.workbook.helpers.new_groups import declare_new_groups
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

# The two have the same methods, which `LiveOrder` explains.
Order: TypeAlias = LiveOrder | FixedOrder


def order_of(predictor: Predictor) -> Order:
    return LiveOrder(predictor) if predictor.plan.is_live else FixedOrder(predictor)


class OrderKey(NamedTuple):
    """What the column `order_key` is."""

    # It is the score itself, a grade's level, or the rank of a score too close to others to be compared.
    name: str
    column: str
    # The operator that holds between the key of a more positive score and that of a less positive one.
    beats: str
    # For each row of the predictor's table.
    values: Array


def order_key(predictor: Predictor) -> OrderKey:
    if predictor.plan.near_ties:
        return OrderKey("rank", "sorted.rank", "<", predictor.ranking.ranks)
    beats = "<" if predictor.scale.lower_is_positive else ">"
    name = "level" if predictor.scale.grades else "score"
    return OrderKey(name, level_column(predictor), beats, predictor.table.scores)


def level_column(predictor: Predictor) -> str:
    """The table and column for which `score_level` stands."""
    return "sorted.level" if predictor.scale.grades else "roc.score"


def top_scores_after(predictor: Predictor, steps: Ints) -> Array:
    """What `top_score` has in the step after each of these."""
    if "band_end" in predictor.table.entries:
        return np.append(predictor.in_order(predictor.table.entries["band_end"]), np.nan)[steps]
    return predictor.score_at(np.minimum(steps + 1, predictor.step_count))


def declare_sorted(helpers: Helpers) -> None:
    """Adds one predictor's table `sorted` to Helpers, with the tables that lead to it and follow from it."""
    predictor = helpers.predictor
    table = predictor.table
    tables = helpers.tables
    # All predictors look up labels and groups in the first one's lists.
    if predictor.is_first:
        _word_list(tables, "labels", table.tally.labels)
        _word_list(tables, "group_names", table.groups)
        if predictor.plan.spare_groups:
            declare_new_groups(helpers.section("new_groups"))
    _word_list(tables, "grades", predictor.scale.grades)

    order = order_of(predictor)
    order.declare_ranks(tables)
    aliases = {
        "score_level": level_column(predictor),
        "shown_score": "sorted.grade" if predictor.scale.grades else "sorted.level",
        "order_key": order_key(predictor).column,
        "top_score": "sorted.band_end" if "band_end" in table.entries else "roc.score",
    }
    tables.working("sorted", order.sorted_columns(), named=True, aliases=aliases)
    amounts_of(predictor).declare_tables(tables)


def _word_list(tables: Page, name: str, words: Sequence[Value]) -> None:
    """Adds the valid labels, groups or grades, if there are any: as they are, as text, and with a number."""
    if not words:
        return
    columns = [
        Column("word", objects(words), "word", verbatim=True),
        Column("key", objects([cell_text(word) for word in words]), "word", verbatim=True),
        Column("number", np.arange(1, len(words) + 1)),
    ]
    tables.working(name, columns)
