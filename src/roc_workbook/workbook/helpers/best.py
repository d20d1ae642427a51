"""The best cutoff, and the other figures that look at all cutoffs.

The Cutoffs sheet shows them. A workbook without that sheet has them on Helpers, since Summary needs them.
"""

import numpy as np

from roc_workbook.layout.blocks import Column, Count, Exact, Formula
from roc_workbook.stats.cutoffs import SHORT_DECIMALS, TOO_LARGE_TO_SHORTEN
from roc_workbook.stats.ranking import RELATIVE_GAP
from roc_workbook.stats.study import next_score_after_best, shortened_cutoffs
from roc_workbook.workbook.helpers.amounts import amounts_of, last_step
from roc_workbook.workbook.helpers.order import order_of
from roc_workbook.workbook.page import Helpers, Page

# A cell cannot hold minus infinity. This is lower than any score that is accepted.
_BELOW_ALL_SCORES = -1e300


def declare_best(page: Page, helpers: Helpers) -> None:
    """Shows the figures on `page`, and puts their working on Helpers."""
    predictor = page.predictor
    amounts = amounts_of(predictor)
    page.result_when_ready("youden_j", "MAX([roc.j])")
    page.result_when_ready(
        "best_cutoff", "INDEX([roc.score],[best_step])", "score", Exact, number_format=predictor.cutoff_format
    )
    page.result_when_ready("best_cutoff_sensitivity", "INDEX([roc.tpr],[best_step])", "percent")
    page.result_when_ready("best_cutoff_specificity", "1-INDEX([roc.fpr],[best_step])", "percent")
    page.result_when_ready("ks_statistic", "MAX([youden_j],-MIN([roc.j]))")

    working = helpers.section("best")
    # Of the steps that share the largest J, the last finds the most positives.
    text = last_step(f"{amounts.curve_rises}*([roc.j]-[youden_j]+{amounts.j_margin}>0)")
    step = Count(text, int(predictor.point_steps[predictor.ranked.best_point]))
    working.figure("best_step", predictor.when_ready(step), "count")
    if predictor.scale.grades:
        working.result_when_ready("shortest_cutoff", "[best_cutoff]", "score", Exact)
    else:
        _declare_shortest(working, helpers.tables)


def declare_average_precision(page: Page) -> None:
    # The last term makes the divisor 1 where nothing is flagged yet, since SUMPRODUCT cannot hold an IF.
    precision = "[roc.tp]/([roc.tp]+[roc.fp]+([roc.tp]+[roc.fp]=0))"
    page.result_when_ready("average_precision", f"SUMPRODUCT([roc.tpr]-[roc.tpr:before],{precision})")


def _declare_shortest(page: Page, tables: Page) -> None:
    """The best cutoff with as few decimals as flag the same cases: 0.487 for 0.48719, if 0.4863 is next.

    Where low scores are positive, all scores are negated first, so that the same formulas serve.
    """
    predictor = page.predictor
    minus = "-" if predictor.scale.lower_is_positive else ""
    step = Count(order_of(predictor).next_step("[best_step]"), predictor.value("best_step") + 1)
    page.figure("step_after_best", predictor.when_ready(step), "count")
    following = f"{minus}INDEX([sorted.top_score],[step_after_best])"
    next_score = Exact(
        f"IF([step_after_best]<=[walk_steps],{following},{_BELOW_ALL_SCORES:G})",
        max(next_score_after_best(predictor.ranked), _BELOW_ALL_SCORES),
    )
    page.figure("next_score", predictor.when_ready(next_score), "score")
    page.result_when_ready("shortest_cutoff", f"{minus}MIN([short.cutoff])", "plain")

    # The table `short` cuts the best cutoff to each number of decimals, if it stays above the next score.
    best = f"{minus}[best_cutoff]"
    rounded = f"ROUND({best},[decimals])"
    rounded_down = f"ROUND({rounded}-IF({rounded}>{best},10^-[decimals],0),[decimals])"
    cut = f"IF(ABS({best})<{TOO_LARGE_TO_SHORTEN:.0f},{rounded_down},{best})"
    cut_if_safe = f"IF({cut}-[next_score]>ABS({best})*{RELATIVE_GAP:G},{cut},{best})"
    cuts = np.full(len(SHORT_DECIMALS), np.nan)
    if predictor.ready.holds:
        cuts = np.array(shortened_cutoffs(predictor.ranked))
    columns = [
        Column("decimals", np.array(SHORT_DECIMALS)),
        Column("cutoff", Formula(f'IF([ready],{cut_if_safe},"")', cuts), "plain"),
    ]
    tables.working("short", columns)
