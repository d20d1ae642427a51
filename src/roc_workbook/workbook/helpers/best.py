"""The best cutoff, and the other figures over all cutoffs."""

import numpy as np

from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.stats.cutoffs import SHORT_DECIMALS
from roc_workbook.stats.ranking import RELATIVE_GAP
from roc_workbook.stats.study import shortened_cutoffs
from roc_workbook.workbook.helpers.steps import curve_rises, last_step, next_step
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor


def j_reach(predictor: Predictor) -> str:
    """A formula for how close two values of J must be to tie. For counts, they differ by whole pairs."""
    return f"{predictor.curve.slack:G}" if predictor.curve.slack else "0.5/[total_pairs]"


def declare_best(page: Page, helpers: Helpers) -> None:
    """`page` shows the figures."""
    predictor = page.predictor
    page.total("youden_j", "MAX([roc.j])")
    page.total(
        "best_cutoff", "INDEX([roc.score],[best_step])", "score", number_format=predictor.cutoff_format
    )
    page.total("best_cutoff_sensitivity", "INDEX([roc.tpr],[best_step])", "percent")
    page.total("best_cutoff_specificity", "1-INDEX([roc.fpr],[best_step])", "percent")
    page.total("ks_statistic", "MAX([youden_j],-MIN([roc.j]))")

    working = helpers.section("best")
    step = last_step(f"{curve_rises(predictor)}*([roc.j]-[youden_j]+{j_reach(predictor)}>0)")
    working.figure(
        "best_step", predictor.when_ready(step, int(predictor.steps[predictor.ranked.best_point])), "count"
    )
    if predictor.scale.grades:
        working.total("shortest_cutoff", "[best_cutoff]", "score")
    else:
        _shortest(working, helpers.tables)


def declare_average_precision(page: Page) -> None:
    precision = "[roc.tp]/([roc.tp]+[roc.fp]+([roc.tp]+[roc.fp]=0))"
    page.total("average_precision", f"SUMPRODUCT([roc.tpr]-[roc.tpr:before],{precision})")


def _shortest(page: Page, tables: Page) -> None:
    predictor = page.predictor
    sign, turned = predictor.scale.sign, "-" * predictor.scale.lower_is_positive
    tops = "sorted.band_end" if "band_end" in predictor.table.entries else predictor.level
    best = predictor.value("best_cutoff")
    below = sign * predictor.table.entries.get("band_end", predictor.table.scores)
    step = predictor.when_ready(next_step(predictor, "[best_step]"), predictor.value("best_step") + 1)
    page.figure("step_after_best", step, "count")
    following = f"IF([step_after_best]<=[walk_steps],{turned}INDEX([{tops}],[step_after_best]),-1E+300)"
    page.figure(
        "next_score",
        predictor.when_ready(following, float(below[below < sign * best].max(initial=-1e300))),
        "score",
    )
    page.total("shortest_cutoff", f"{turned}MIN([short.cutoff])", "plain")

    exact, decimals = f"{turned}[best_cutoff]", np.array(SHORT_DECIMALS)
    rounded = f"ROUND({exact},[decimals])"
    cut = (
        f"IF(ABS({exact})<100000,ROUND({rounded}-IF({rounded}>{exact},10^-[decimals],0),[decimals]),{exact})"
    )
    cuts = (
        np.array(shortened_cutoffs(predictor.ranked))
        if predictor.ready.holds
        else np.full(len(decimals), np.nan)
    )
    same = f"IF({cut}-[next_score]>ABS({exact})*{RELATIVE_GAP:G},{cut},{exact})"
    tables.working(
        "short",
        [Column("decimals", decimals), Column("cutoff", Formula(f'IF([ready],{same},"")', cuts), "plain")],
    )
