"""The area under the part of the curve with few false alarms."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.layout.blocks import Sheet
from roc_workbook.stats.cutoffs import TOLERANCE
from roc_workbook.workbook.helpers.chart_points import (
    CHART_COLUMNS,
    chance_series,
    curve_series,
    shade_series,
    square_chart,
)
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

# Points: the height of a chart, less the rows beside it.
_UNDER_FIGURES = 150


def partial_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    whole = Page(predictors[0], "partial", (27, 13, 52, *CHART_COLUMNS))
    whole.open()
    whole.entry("max_fpr", helpers.cells, "share", "percent")
    for page in whole.each(predictors):
        predictor, curve, width = page.predictor, page.predictor.curve, page.predictor.inputs["max_fpr"]
        series = [
            shade_series(page.word("legend"), "partial_shade"),
            chance_series(predictor),
            curve_series(predictor, predictor.word("chart.curve")),
        ]
        page.chart(square_chart(predictor, page.word("chart"), series, 4))
        point = int(np.searchsorted(curve.fpr, width + TOLERANCE, side="right")) - 1
        step = int(np.searchsorted(predictor.by_step(curve.fpr), width + TOLERANCE, side="right")) - 1
        x0, x1, y0, y1 = (
            f"INDEX([roc.{rate}:with_start],[partial_step]+{k})" for rate in ("fpr", "tpr") for k in (1, 2)
        )
        working = {
            "partial_step": (f"MATCH([valid_max_fpr]+{TOLERANCE:G},[roc.fpr:with_start],1)-1", step),
            "partial_whole": (
                'SUMIF([sorted.step],"<"&([partial_step]+1),[roc.area])',
                curve.partial_auc(curve.fpr[point]),
            ),
            "partial_width": (f"[valid_max_fpr]-{x0}", width - curve.fpr[point]),
            "partial_height": (
                f"{y0}+IFERROR([partial_width]*({y1}-{y0})/({x1}-{x0}),0)",
                curve.heights(np.array([max(width, curve.fpr[point])]))[0],
            ),
        }
        for name, (text, value) in working.items():
            usable = predictor.or_else(text, float(value), "no_input")
            page.figure(
                name,
                predictor.when_ready(usable.text, usable.expected),
                "count" if name == "partial_step" else "fine",
            )
        page.result("partial_auc", f"[partial_whole]+[partial_width]*({y0}+[partial_height])/2", "fine key")
        least = "[valid_max_fpr]^2/2"
        page.result(
            "partial_auc_standardized", f"(1+([partial_auc]-{least})/([valid_max_fpr]-{least}))/2", "fine key"
        )
        page.add(height=_UNDER_FIGURES)
    return whole.sheet()
