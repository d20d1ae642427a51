"""The paired DeLong test of the first model against another."""

import numpy as np

from roc_workbook.arrays import Array
from roc_workbook.layout import Column, Formula, Sheet
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.terms import Gate, gated, needs
from roc_workbook.sheets.uncertainty import declare_standard_error, square_columns
from roc_workbook.stats.curve import ratio
from roc_workbook.stats.uncertainty import DeLong, upper_tail


def paired_sheet(first: Model, model: Model) -> Sheet:
    ready = first.analysis.ready and model.analysis.ready
    both = model.gate("[^rows_used]*[rows_used]>0", ready, "not_ready")
    nobody = np.zeros(0, dtype=np.int64)
    difference = DeLong(nobody, nobody, np.zeros(0), np.zeros(0), np.nan)
    if ready:
        difference = first.analysis.delong_by_row.less(model.analysis.delong_by_row)
    columns = _differences(first, model, difference, both)
    page = Page.over(model, "paired", columns, label=3)
    page.open(page.word("intro", first=first.plan.name, other=model.plan.name))
    page.figure("auc_difference", gated("[^pair_auc]-[pair_auc]", difference.mean, both), "fine")
    declare_standard_error(page, difference, "paired", "paired_se", both)
    z = ratio(difference.mean, model.value("paired_se"))
    page.figure("paired_z", gated("[auc_difference]/[paired_se]", z, needs(model["paired_se"])))
    p_value = gated("2*NORMSDIST(-ABS([paired_z]))", 2 * upper_tail(abs(z)), needs(model["paired_z"]))
    page.figure("paired_p_value", p_value, "p_value key")
    page.gap()
    printed = page.print_limit(model.plan.rows, model.plan.filled_rows)
    page.headers(columns)
    page.table("paired", columns, printed_rows=printed)
    return page.sheet()


def _differences(first: Model, model: Model, difference: DeLong, both: Gate) -> list[Column]:
    analysis = model.analysis

    def by_row(values: Array) -> Array:
        return analysis.by_table_row(values) if both.test.holds else np.full(model.plan.rows, np.nan)

    def column(text: str, values: Array) -> Formula[Array]:
        return Formula(f'IF([first_point]="","",{text})', by_row(values))

    def less(name: str) -> str:
        return f"INDEX([^placements.{name}],[first_point])-INDEX([placements.{name}],[point])"

    # A row's point is the one after that of the row above its tie.
    lookup = "1+INDEX([^roc.point:with_start],[^data.rank:same])"
    first_point = f'IF(AND({both.test.text},[data.rank:same]<>""),{lookup},"")'
    return [
        Column("number", np.arange(1, model.plan.rows + 1), "count working"),
        Column("positives", column("[data.positives:same]", difference.positives), width=11),
        Column("negatives", column("[data.negatives:same]", difference.negatives), width=11),
        Column("first_point", Formula(first_point, by_row(first.analysis.order.points)), width=14),
        Column(
            "point",
            column("1+INDEX([roc.point:with_start],[data.rank:same])", analysis.order.points),
            width=14,
        ),
        Column("v10", column(less("v10"), difference.v10), "fine", 14),
        Column("v01", column(less("v01"), difference.v01), "fine", 14),
        *square_columns("[auc_difference]", column, difference),
    ]
