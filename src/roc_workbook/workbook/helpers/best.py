"""The best cutoff, and the other figures over all cutoffs."""

import numpy as np

from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.stats.cutoffs import SHORT_DECIMALS
from roc_workbook.stats.order import RELATIVE_GAP
from roc_workbook.stats.study import shortened_cutoffs
from roc_workbook.workbook.helpers.steps import curve_rises, last_step, next_step
from roc_workbook.workbook.model import Model
from roc_workbook.workbook.page import Helpers, Page


def j_reach(model: Model) -> str:
    """A formula for how close two values of J must be to tie. For counts, they differ by whole pairs."""
    return f"{model.curve.slack:G}" if model.curve.slack else "0.5/[total_pairs]"


def declare_best(page: Page, helpers: Helpers) -> None:
    """`page` shows the figures."""
    model = page.model
    page.total("youden_j", "MAX([roc.j])")
    page.total("best_cutoff", "INDEX([roc.score],[best_step])", "score", number_format=model.cutoff_format)
    page.total("best_cutoff_sensitivity", "INDEX([roc.tpr],[best_step])", "percent")
    page.total("best_cutoff_specificity", "1-INDEX([roc.fpr],[best_step])", "percent")
    page.total("ks_statistic", "MAX([youden_j],-MIN([roc.j]))")

    working = helpers.section("best")
    step = last_step(f"{curve_rises(model)}*([roc.j]-[youden_j]+{j_reach(model)}>0)")
    working.figure("best_step", model.when_ready(step, int(model.steps[model.analysis.best_point])), "count")
    if model.scale.grades:
        working.total("shortest_cutoff", "[best_cutoff]", "score")
    else:
        _shortest(working, helpers.tables)


def declare_average_precision(page: Page) -> None:
    precision = "[roc.tp]/([roc.tp]+[roc.fp]+([roc.tp]+[roc.fp]=0))"
    page.total("average_precision", f"SUMPRODUCT([roc.tpr]-[roc.tpr:before],{precision})")


def _shortest(page: Page, tables: Page) -> None:
    model = page.model
    sign, turned = model.scale.sign, "-" * model.scale.lower_is_positive
    tops = "sorted.band_end" if "band_end" in model.table.entries else model.level
    best = model.value("best_cutoff")
    below = sign * model.table.entries.get("band_end", model.table.scores)
    step = model.when_ready(next_step(model, "[best_step]"), model.value("best_step") + 1)
    page.figure("step_after_best", step, "count")
    following = f"IF([step_after_best]<=[walk_steps],{turned}INDEX([{tops}],[step_after_best]),-1E+300)"
    page.figure(
        "next_score",
        model.when_ready(following, float(below[below < sign * best].max(initial=-1e300))),
        "score",
    )
    page.total("shortest_cutoff", f"{turned}MIN([short.cutoff])", "plain")

    exact, decimals = f"{turned}[best_cutoff]", np.array(SHORT_DECIMALS)
    rounded = f"ROUND({exact},[decimals])"
    cut = (
        f"IF(ABS({exact})<100000,ROUND({rounded}-IF({rounded}>{exact},10^-[decimals],0),[decimals]),{exact})"
    )
    cuts = (
        np.array(shortened_cutoffs(model.analysis)) if model.ready.holds else np.full(len(decimals), np.nan)
    )
    same = f"IF({cut}-[next_score]>ABS({exact})*{RELATIVE_GAP:G},{cut},{exact})"
    tables.working(
        "short",
        [Column("decimals", decimals), Column("cutoff", Formula(f'IF([ready],{same},"")', cuts), "plain")],
    )
