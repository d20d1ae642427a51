"""The key to the exercise, in the layout of the student's working."""

import numpy as np

from roc_workbook.arrays import Array, objects
from roc_workbook.layout import Cell, Column, Sheet
from roc_workbook.sheets.data import score_width
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.stats.cutoffs import best_points
from roc_workbook.stats.headlines import COUNTS

# The columns that the student fills in, each with its style.
STEPS = {
    "tp": "count",
    "fp": "count",
    "tpr": "rate",
    "fpr": "rate",
    "d_fpr": "rate",
    "average_tpr": "rate",
    "area": "rate",
}
SINGLE_ANSWERS = ("roc_auc", *COUNTS, "best_cutoff")


def step_values(model: Model) -> dict[str, Array]:
    """From point 0 on."""
    curve = model.curve
    widths, heights = np.diff(curve.fpr, prepend=0), np.append(0, (curve.tpr[1:] + curve.tpr[:-1]) / 2)
    values = curve.tp, curve.fp, curve.tpr, curve.fpr, widths, heights, widths * heights
    return dict(zip(STEPS, values, strict=True))


def answers_sheet(model: Model) -> Sheet:
    curve, values = model.curve, step_values(model)
    texts = {
        "tp": "INDEX([cutoffs.tp],[number])",
        "fp": "INDEX([cutoffs.fp],[number])",
        "tpr": "[tp]/[total_positives]",
        "fpr": "[fp]/[total_negatives]",
        "d_fpr": "[fpr]-[fpr:above]",
        "average_tpr": "([tpr]+[tpr:above])/2",
        "area": "[d_fpr]*[average_tpr]",
    }
    score = model.per_point("INDEX([cutoffs.cutoff],[number])", model.shown(curve.cutoffs))
    best = np.where(best_points(curve), objects([model.mark("best").expected]), "")
    columns = [
        Column(
            "score",
            score,
            "score",
            score_width(model),
            model.word("roc.start"),
            number_format=model.plan.score_format,
        ),
        Column(
            "positives", model.per_point("INDEX([cutoffs.positives],[number])", curve.positives), width=11
        ),
        Column(
            "negatives", model.per_point("INDEX([cutoffs.negatives],[number])", curve.negatives), width=11
        ),
        *(
            Column(name, model.per_point(texts[name], values[name]), style, 12, 0)
            for name, style in STEPS.items()
        ),
        Column("best", model.per_point("INDEX([cutoffs.mark],[number])", best), "word strong", 11),
        model.point_numbers(),
    ]
    page = Page.over(model, "answers", columns)
    page.open()
    page.repeat("roc_auc", "rate key")
    page.labelled("threshold", Cell(model["threshold"], "score"), page.word("threshold"))
    for name in COUNTS:
        page.repeat(name, "count")
    page.repeat("best_cutoff", "score", page.word("any_best"))
    page.gap()
    printed = page.print_limit(model.point_rows, model.plan.distinct_scores)
    page.headers(columns, "working")
    page.table("answers", columns, has_start_row=True, printed_rows=printed)
    return page.sheet()
