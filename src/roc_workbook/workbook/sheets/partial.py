"""The Partial AUC sheet: the area under the part of the curve with few false alarms.

It is the trapezoids that lie within the limit `max_fpr`, and the part of the next one up to that limit.
"""

from collections.abc import Sequence

import numpy as np

from roc_workbook.layout.blocks import Count, Formula, Sheet
from roc_workbook.stats.cutoffs import TOLERANCE
from roc_workbook.workbook.helpers.chart_points import (
    CHART_COLUMNS,
    chance_label,
    chance_series,
    curve_series,
    shade_series,
    square_chart,
    without_legend,
)
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

_WIDTHS = (27, 13, 52, *CHART_COLUMNS)
# The chart is higher than the figures beside it, by this many points.
_UNDER_FIGURES = 150


def partial_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    sheet = Page(predictors[0], "partial", _WIDTHS)
    sheet.open()
    sheet.input("max_fpr", helpers.cells, "share", "percent")
    for page in sheet.each(predictors):
        predictor = page.predictor
        series = [
            shade_series(page.word("legend"), "partial_shade"),
            chance_label(predictor),
            chance_series(predictor),
            curve_series(predictor, predictor.word("chart.curve")),
        ]
        page.chart(without_legend(square_chart(predictor, page.word("chart"), series, len(_WIDTHS) - 1)))
        _figures(page)
        page.add(height=_UNDER_FIGURES)
    return sheet.finished()


def _figures(page: Page) -> None:
    predictor = page.predictor
    curve = predictor.curve
    limit = predictor.inputs["max_fpr"]

    def working(name: str, text: str, value: float) -> None:
        page.figure(name, predictor.from_inputs(Formula(text, float(value))), "fine")

    # The last step within the limit, and the FPR there.
    step = int(np.searchsorted(predictor.by_step(curve.fpr), limit + TOLERANCE, side="right")) - 1
    fpr = predictor.by_step(curve.fpr)[step]
    last_within = Count(f"MATCH([valid_max_fpr]+{TOLERANCE:G},[roc.fpr:with_start],1)-1", float(step))
    page.figure("partial_step", predictor.from_inputs(last_within), "count")
    working("partial_whole", 'SUMIF([sorted.step],"<"&([partial_step]+1),[roc.area])', curve.partial_auc(fpr))

    # The limit cuts the line from that step's point (x0, y0) to the next one (x1, y1).
    x0, y0 = "INDEX([roc.fpr:with_start],[partial_step]+1)", "INDEX([roc.tpr:with_start],[partial_step]+1)"
    x1, y1 = "INDEX([roc.fpr:with_start],[partial_step]+2)", "INDEX([roc.tpr:with_start],[partial_step]+2)"
    (height,) = curve.tpr_at(np.array([max(limit, fpr)]))
    working("partial_width", f"[valid_max_fpr]-{x0}", limit - fpr)
    # At the end of the curve there is no next point, and no width either.
    rise = f"IF([partial_width]>{TOLERANCE:G},[partial_width]*({y1}-{y0})/({x1}-{x0}),0)"
    working("partial_height", f"{y0}+{rise}", height)
    page.result("partial_auc", f"[partial_whole]+[partial_width]*({y0}+[partial_height])/2", "fine key")

    # McClish's standardization gives 0.5 for the area under the diagonal, and 1 for the largest possible.
    by_chance = "[valid_max_fpr]^2/2"
    standardized = f"(1+([partial_auc]-{by_chance})/([valid_max_fpr]-{by_chance}))/2"
    page.result("partial_auc_standardized", standardized, "fine key")
