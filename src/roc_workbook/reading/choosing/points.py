"""The points of a ROC curve, which other tools export. They pass for two columns of scores."""

import re

import numpy as np

from roc_workbook.common.arrays import Floats
from roc_workbook.messages import Remedy
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.numbers import numbers_if_any
from roc_workbook.reading.choosing.contents import could_be_counts, without_row_numbers
from roc_workbook.reading.table.body import Body
from roc_workbook.reading.table.names import CUTOFF_NAMES, name_key

_HEIGHTS = re.compile(r"tp[rf]s?|tprate|truepos\w*(rate|fraction)|sens(itivit\w+)?|recall|hitrate")
_WIDTHS = re.compile(r"fp[rf]s?|fprate|false\w*(rate|fraction)|1(00)?(minus)?spec\w*")
_SPECIFICITIES = re.compile(r"tnr|spec(ificit\w+)?")


def refuse_points(body: Body, options: ReadOptions) -> None:
    """For a table without labels. If it has counts beside its rates, it is a table of cutoffs."""
    keys = [name_key(name) for name in body.names]
    heights = [place for place, key in enumerate(keys) if _HEIGHTS.fullmatch(key)]
    widths = [
        place for place, key in enumerate(keys) if _WIDTHS.fullmatch(key) or _SPECIFICITIES.fullmatch(key)
    ]
    if not heights or not widths:
        return
    others = [
        place for place, key in enumerate(keys) if place not in heights + widths and key not in CUTOFF_NAMES
    ]
    if sum(could_be_counts(body, place) for place in without_row_numbers(body, others)) >= 2:
        return

    places = [widths[0], heights[0]]
    rates = np.array(
        [numbers_if_any(each, options.decimal) for each in body.extract(places).columns.values()]
    )
    area = _area_under(rates, has_specificities=bool(_SPECIFICITIES.fullmatch(keys[widths[0]])))
    problem = f"{body.titles(places)} are the points of a ROC curve, and points are no cases."
    if area is not None:
        problem += f" From (0, 0) through them to (1, 1), the area is {area:.4f}."
    raise body.origin.error(
        f"{problem} A workbook needs each case's label and score, or the counts TP, FN, FP and TN "
        "at each cutoff." + Remedy("If the table does hold cases, name its labels with {label_column}.")
    )


def _area_under(rates: Floats, has_specificities: bool) -> float | None:
    """`rates` has a row of widths and one of heights, as shares or as percentages."""
    rates = rates[:, ~np.isnan(rates).any(axis=0)]
    x, y = rates / 100 if (rates > 1).any() else rates
    if has_specificities:
        x = 1 - x
    order = np.lexsort([y, x])
    x, y = (np.concatenate([[0], values[order], [1]]) for values in (x, y))
    # The points of several curves, or of none, would go down somewhere.
    is_one_curve = len(order) > 0 and (np.diff([x, y]) >= 0).all()
    return float(np.trapezoid(y, x)) if is_one_curve else None
