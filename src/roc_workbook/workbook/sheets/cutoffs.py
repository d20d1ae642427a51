"""Rules for choosing a cutoff, and the confusion matrix at each cutoff."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Array, Floats, objects, padded
from roc_workbook.layout.blocks import Column, Formula, Highlight, PageBreak, Sheet
from roc_workbook.stats import cutoffs
from roc_workbook.stats.order import too_close
from roc_workbook.stats.study import chosen_points
from roc_workbook.workbook.helpers.best import declare_average_precision, declare_best, j_reach
from roc_workbook.workbook.helpers.readiness import comparable, steps_flagged, typed_level
from roc_workbook.workbook.helpers.steps import curve_rises, last_step, unflagged
from roc_workbook.workbook.model import Model
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.sheets.confusion import threshold_input

_OWN_THRESHOLDS = (0.25, 0.5, 0.75)
# How many cutoffs are listed where there are too many to list all.
_SAMPLED = 100
_PRINTED_ROWS = 25
_HEADERS = (
    "cutoff",
    "tp",
    "fp",
    "fn",
    "tn",
    "sensitivity",
    "specificity",
    "precision",
    "j",
    "cost",
    "mark",
    "step",
)
_COSTS = "{fp}*[valid_false_positive_cost]+{fn}*[valid_false_negative_cost]"
_TOLERANCE = f"{cutoffs.TOLERANCE:G}"


def cutoffs_sheet(models: Sequence[Model], helpers: Helpers) -> Sheet:
    first = models[0]
    amount = max(9, first.amount_width)
    widths = (
        max(13, *(model.score_width for model in models)),
        *[amount] * 4,
        11,
        11,
        10,
        8,
        amount + 1,
        18,
        8,
    )
    whole = Page(first, "cutoffs", widths, (3, 2, 7))
    whole.open()
    inputs = helpers.section("inputs")
    whole.entry("false_positive_cost", inputs, "cost")
    whole.entry("false_negative_cost", inputs, "cost")
    whole.entry("least_sensitivity", inputs, "share", "percent")
    whole.entry("least_specificity", inputs, "share", "percent")
    whole.entry("prevalence", inputs, "share", "percent")
    for page in whole.each(models):
        _rules(page, helpers.of(page.model))
        page.section("overall")
        declare_best(page, helpers.of(page.model))
        declare_average_precision(page)
        _at_prevalence(page)
    if not first.alone:
        whole.blocks.append(PageBreak())
    for model in models:
        _all_cutoffs(whole.of(model), helpers.tables.of(model))
    return whole.sheet()


def _columns(model: Model, points: Floats) -> list[Column]:
    """The figures at the step that a row names. NaN stands for a row without one."""
    curve, inputs = model.curve, model.inputs
    known, at = ~np.isnan(points), np.nan_to_num(points).astype(int)

    def column(name: str, text: str, values: Array, style: str) -> Column:
        return Column(name, Formula(f'IF([step]="","",{text})', np.where(known, values[at], np.nan)), style)

    amount, costs = (
        model.amount_style,
        cutoffs.costs(curve, inputs["false_positive_cost"], inputs["false_negative_cost"]),
    )
    return [
        column("tp", "INDEX([roc.tp:with_start],[step]+1)", curve.tp, amount),
        column("fp", "INDEX([roc.fp:with_start],[step]+1)", curve.fp, amount),
        column("fn", unflagged(model, "fn", "[step]", "[tp]"), curve.fn, amount),
        column("tn", unflagged(model, "tn", "[step]", "[fp]"), curve.tn, amount),
        column("sensitivity", "[tp]/[total_positives]", curve.tpr, "rate"),
        column("specificity", "[tn]/[total_negatives]", 1 - curve.fpr, "rate"),
        column(
            "precision", model.or_else("[tp]/([tp]+[fp])", 0).text, model.marks_where(curve.precision), "rate"
        ),
        column("j", "[sensitivity]+[specificity]-1", curve.j, "rate"),
        column(
            "cost", model.or_else(_COSTS.format(fp="[fp]", fn="[fn]"), 0, "no_input").text, costs, "plain"
        ),
    ]


def _step(model: Model, text: str, points: Floats) -> Column:
    steps = np.where(np.isnan(points), np.nan, model.steps[np.nan_to_num(points).astype(int)])
    return Column("step", Formula(text, steps), "count working")


def _rules(page: Page, helpers: Helpers) -> None:
    model, curve, inputs = page.model, page.model.curve, page.model.inputs
    points, working = chosen_points(model.analysis, inputs), helpers.section("rules")

    def figure(name: str, text: str, value: float, style: str = "count") -> None:
        usable = model.or_else(text, float(value), "no_input")
        working.figure(name, model.when_ready(usable.text, usable.expected), style)

    def first_with(rate: str) -> str:
        """The first step that finds as many positives as the last one whose FPR is within a limit."""
        # Counted, since MATCH would not tell the rates after a very light case from those before it.
        last = f"SUMPRODUCT(--([roc.fpr:with_start]<={rate}+{_TOLERANCE}))"
        return f"SUMPRODUCT(--([roc.tpr:with_start]<INDEX([roc.tpr:with_start],{last})-{_TOLERANCE}))"

    costs = cutoffs.costs(curve, inputs["false_positive_cost"], inputs["false_negative_cost"])
    # As shares of the cost of getting every case wrong.
    alarms, misses = (
        "[total_negatives]*[valid_false_positive_cost]",
        "[total_positives]*[valid_false_negative_cost]",
    )
    worst = float(costs[0] + costs[-1]) or 1
    figure(
        "alarm_share", f"IF({alarms}+{misses}=0,0,{alarms}/({alarms}+{misses}))", costs[-1] / worst, "rate"
    )
    figure("miss_share", f"IF({misses}=0,0,1-[alarm_share])", costs[0] / worst, "rate")
    share = "[roc.fpr{0}]*[alarm_share]+(1-[roc.tpr{0}])*[miss_share]"
    figure("lowest_share", f"SUMPRODUCT(SMALL({share.format(':with_start')},1))", costs.min() / worst, "rate")
    enough = f"1+SUMPRODUCT(--([roc.tpr:with_start]<[valid_least_sensitivity]-{_TOLERANCE}))"
    texts = {
        "cost": last_step(f"{curve_rises(model)}*({share.format('')}<=[lowest_share]+{_TOLERANCE})"),
        "sensitivity": first_with(f"INDEX([roc.fpr:with_start],{enough})"),
        "specificity": first_with("1-[valid_least_specificity]"),
    }
    for rule, text in texts.items():
        figure(f"{rule}_step", text, int(model.steps[points[rule]]))

    page.section("choice")
    page.headers([Column(name, np.empty(0)) for name in _HEADERS], names={"mark": page.word("rule")})
    for rule, point in points.items():
        at = np.array([point if model.ready.holds else np.nan])
        shown = f"IF([step]=0,{model.mark('nobody').text},INDEX([roc.score],[step]))"
        value = model.score_at(model.steps[[point]], model.word("marks.nobody") if model.ready.holds else "")
        cutoff = Column(
            "cutoff", Formula(f'IF([step]="","",{shown})', value), "score", number_format=model.cutoff_format
        )
        cutoff = replace(cutoff, defined_name=f"{rule}_cutoff" * (rule != "best"))
        label = Column("mark", objects([page.word(f"rules.{rule}")]), "rule")
        step = _step(model, f'IF(ISNUMBER([{rule}_step]),[{rule}_step],"")', at)
        page.table(f"{rule}_rule", [cutoff, *_columns(model, at), label, step])
    _own_thresholds(page)
    page.line(page.word("caution"), "note")


def _own_thresholds(page: Page) -> None:
    model, scores = page.model, page.model.plan.study.analyses[page.model.number - 1].curve.cutoffs[1:]
    on_scale = not model.scale.grades and not np.any((scores < 0) | (scores > 1))
    typed = [level if on_scale and not too_close(scores, level) else None for level in _OWN_THRESHOLDS]
    points = np.array(
        [np.nan if t is None or not model.ready.holds else model.analysis.point_at(t) for t in typed]
    )
    level = typed_level(model, "[cutoff]") if model.scale.grades else "[cutoff]"
    flagged = steps_flagged(model, level)
    step = f'IF(AND([ready],ISNUMBER({level})),IF({comparable(model, "[cutoff]")},{flagged},""),"")'
    looks: Any = threshold_input(model)
    cutoff = Column("cutoff", objects(typed), "score input", defined_name="own_thresholds", **looks)
    label = Column(
        "mark",
        objects([page.word("own_folded" if model.plan.fixed == "folded" else "own")] * len(typed)),
        "rule",
    )
    page.table("own", [cutoff, *_columns(model, points), label, _step(model, step, points)])


def _at_prevalence(page: Page) -> None:
    page.section("population")
    share, rest = "[valid_prevalence]", "(1-[valid_prevalence])"
    parts = {
        "ppv_at_prevalence": (f"{share}*[recall]", f"{rest}*[false_positive_rate]"),
        "npv_at_prevalence": (f"{rest}*[specificity]", f"{share}*[false_negatives]/[actual_positives]"),
    }
    for name, (right, wrong) in parts.items():
        page.result(name, f"{right}/({right}+{wrong})", "percent")


def _all_cutoffs(page: Page, tables: Page) -> None:
    model, curve = page.model, page.model.curve
    count = curve.distinct_scores
    sampled = model.plan.fixed and count > limits.LIVE_ROWS
    if model.plan.fixed:
        even = np.searchsorted(model.steps, np.ceil(np.linspace(0, model.rows, _SAMPLED + 1)[1:]))
        listed = np.union1d(even, [model.analysis.best_point]) if sampled else np.arange(1, count + 1)
        points = listed.astype(float)
        tables.working("listed", [Column("step", model.steps[listed])])
        step = _step(model, 'IF([ready],[listed.step:same],"")', points)
    else:
        points = padded(np.arange(1.0, count + 1), model.rows)
        # Above the first row stands its header.
        done = "N([step:above])"
        following = f"INDEX([sorted.reach],{done}+1)"
        step = _step(model, f'IF(AND([ready],[step:above]<>"",{done}<[rows_used]),{following},"")', points)
    at = np.nan_to_num(points).astype(int)
    cutoff = Formula('IF([step]="","",INDEX([roc.score],[step]))', model.score_at(model.steps[at]))
    best = model.mark("best")
    has_positives = "INDEX([ties.positives],[step])>0" if model.table.tally.weighted else "[tp]>N([tp:above])"
    is_best = f"AND([youden_j]-[j]<{j_reach(model)},{has_positives})"
    marks = np.where(cutoffs.best_points(curve)[at], objects([best.expected]), "")
    mark = Formula(f'IF([step]="","",IF({is_best},{best.text},""))', marks)
    columns = [
        Column("cutoff", cutoff, "score", number_format=model.score_format),
        *_columns(model, points),
        Column("mark", mark, "word strong"),
        step,
    ]
    page.gap()
    page.line(
        page.word("sampled" if sampled else "all") + ("" if model.alone else f" ({model.name})"), "section"
    )
    printed = page.print_limit(count if model.alone else _PRINTED_ROWS + 1, _PRINTED_ROWS)
    page.headers(columns)
    highlights = (Highlight('[mark]<>""', "best", ("cutoff", "mark")),)
    page.table(
        "cutoffs", columns, highlights=highlights, printed_rows=min(printed or max(count, 1), len(points))
    )
