"""Rules for choosing a cutoff, and the confusion matrix at each cutoff."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Array, Floats, objects, padded
from roc_workbook.layout.blocks import Column, Formula, Highlight, PageBreak, Sheet
from roc_workbook.stats import cutoffs
from roc_workbook.stats.ranking import too_close
from roc_workbook.stats.study import chosen_points
from roc_workbook.workbook.helpers.best import declare_average_precision, declare_best, j_reach
from roc_workbook.workbook.helpers.readiness import comparable, steps_flagged, typed_level
from roc_workbook.workbook.helpers.steps import curve_rises, last_step, unflagged
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor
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


def cutoffs_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    first = predictors[0]
    amount = max(9, first.amount_width)
    widths = (
        max(13, *(predictor.score_width for predictor in predictors)),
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
    for page in whole.each(predictors):
        _rules(page, helpers.of(page.predictor))
        page.section("overall")
        declare_best(page, helpers.of(page.predictor))
        declare_average_precision(page)
        _at_prevalence(page)
    if not first.alone:
        whole.blocks.append(PageBreak())
    for predictor in predictors:
        _all_cutoffs(whole.of(predictor), helpers.tables.of(predictor))
    return whole.sheet()


def _columns(predictor: Predictor, points: Floats) -> list[Column]:
    """The figures at the step that a row names. NaN stands for a row without one."""
    curve, inputs = predictor.curve, predictor.inputs
    known, at = ~np.isnan(points), np.nan_to_num(points).astype(int)

    def column(name: str, text: str, values: Array, style: str) -> Column:
        return Column(name, Formula(f'IF([step]="","",{text})', np.where(known, values[at], np.nan)), style)

    amount, costs = (
        predictor.amount_style,
        cutoffs.costs(curve, inputs["false_positive_cost"], inputs["false_negative_cost"]),
    )
    return [
        column("tp", "INDEX([roc.tp:with_start],[step]+1)", curve.tp, amount),
        column("fp", "INDEX([roc.fp:with_start],[step]+1)", curve.fp, amount),
        column("fn", unflagged(predictor, "fn", "[step]", "[tp]"), curve.fn, amount),
        column("tn", unflagged(predictor, "tn", "[step]", "[fp]"), curve.tn, amount),
        column("sensitivity", "[tp]/[total_positives]", curve.tpr, "rate"),
        column("specificity", "[tn]/[total_negatives]", 1 - curve.fpr, "rate"),
        column(
            "precision",
            predictor.or_else("[tp]/([tp]+[fp])", 0).text,
            predictor.marks_where(curve.precision),
            "rate",
        ),
        column("j", "[sensitivity]+[specificity]-1", curve.j, "rate"),
        column(
            "cost", predictor.or_else(_COSTS.format(fp="[fp]", fn="[fn]"), 0, "no_input").text, costs, "plain"
        ),
    ]


def _step(predictor: Predictor, text: str, points: Floats) -> Column:
    steps = np.where(np.isnan(points), np.nan, predictor.steps[np.nan_to_num(points).astype(int)])
    return Column("step", Formula(text, steps), "count working")


def _rules(page: Page, helpers: Helpers) -> None:
    predictor, curve, inputs = page.predictor, page.predictor.curve, page.predictor.inputs
    points, working = chosen_points(predictor.ranked, inputs), helpers.section("rules")

    def figure(name: str, text: str, value: float, style: str = "count") -> None:
        usable = predictor.or_else(text, float(value), "no_input")
        working.figure(name, predictor.when_ready(usable.text, usable.expected), style)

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
        "cost": last_step(f"{curve_rises(predictor)}*({share.format('')}<=[lowest_share]+{_TOLERANCE})"),
        "sensitivity": first_with(f"INDEX([roc.fpr:with_start],{enough})"),
        "specificity": first_with("1-[valid_least_specificity]"),
    }
    for rule, text in texts.items():
        figure(f"{rule}_step", text, int(predictor.steps[points[rule]]))

    page.section("choice")
    page.headers([Column(name, np.empty(0)) for name in _HEADERS], names={"mark": page.word("rule")})
    for rule, point in points.items():
        at = np.array([point if predictor.ready.holds else np.nan])
        shown = f"IF([step]=0,{predictor.mark('nobody').text},INDEX([roc.score],[step]))"
        value = predictor.score_at(
            predictor.steps[[point]], predictor.word("marks.nobody") if predictor.ready.holds else ""
        )
        cutoff = Column(
            "cutoff",
            Formula(f'IF([step]="","",{shown})', value),
            "score",
            number_format=predictor.cutoff_format,
        )
        cutoff = replace(cutoff, defined_name=f"{rule}_cutoff" * (rule != "best"))
        label = Column("mark", objects([page.word(f"rules.{rule}")]), "rule")
        step = _step(predictor, f'IF(ISNUMBER([{rule}_step]),[{rule}_step],"")', at)
        page.table(f"{rule}_rule", [cutoff, *_columns(predictor, at), label, step])
    _own_thresholds(page)
    page.line(page.word("caution"), "note")


def _own_thresholds(page: Page) -> None:
    predictor, scores = (
        page.predictor,
        page.predictor.plan.study.ranked_tables[page.predictor.number - 1].curve.cutoffs[1:],
    )
    on_scale = not predictor.scale.grades and not np.any((scores < 0) | (scores > 1))
    typed = [level if on_scale and not too_close(scores, level) else None for level in _OWN_THRESHOLDS]
    points = np.array(
        [np.nan if t is None or not predictor.ready.holds else predictor.ranked.point_at(t) for t in typed]
    )
    level = typed_level(predictor, "[cutoff]") if predictor.scale.grades else "[cutoff]"
    flagged = steps_flagged(predictor, level)
    step = f'IF(AND([ready],ISNUMBER({level})),IF({comparable(predictor, "[cutoff]")},{flagged},""),"")'
    looks: Any = threshold_input(predictor)
    cutoff = Column("cutoff", objects(typed), "score input", defined_name="own_thresholds", **looks)
    label = Column(
        "mark",
        objects([page.word("own_folded" if predictor.plan.why_fixed == "folded" else "own")] * len(typed)),
        "rule",
    )
    page.table("own", [cutoff, *_columns(predictor, points), label, _step(predictor, step, points)])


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
    predictor, curve = page.predictor, page.predictor.curve
    count = curve.distinct_scores
    sampled = predictor.plan.why_fixed and count > limits.LIVE_ROWS
    if predictor.plan.why_fixed:
        even = np.searchsorted(predictor.steps, np.ceil(np.linspace(0, predictor.rows, _SAMPLED + 1)[1:]))
        listed = np.union1d(even, [predictor.ranked.best_point]) if sampled else np.arange(1, count + 1)
        points = listed.astype(float)
        tables.working("listed", [Column("step", predictor.steps[listed])])
        step = _step(predictor, 'IF([ready],[listed.step:same],"")', points)
    else:
        points = padded(np.arange(1.0, count + 1), predictor.rows)
        # Above the first row stands its header.
        done = "N([step:above])"
        following = f"INDEX([sorted.reach],{done}+1)"
        step = _step(
            predictor, f'IF(AND([ready],[step:above]<>"",{done}<[rows_used]),{following},"")', points
        )
    at = np.nan_to_num(points).astype(int)
    cutoff = Formula('IF([step]="","",INDEX([roc.score],[step]))', predictor.score_at(predictor.steps[at]))
    best = predictor.mark("best")
    has_positives = (
        "INDEX([ties.positives],[step])>0" if predictor.table.tally.weighted else "[tp]>N([tp:above])"
    )
    is_best = f"AND([youden_j]-[j]<{j_reach(predictor)},{has_positives})"
    marks = np.where(cutoffs.best_points(curve)[at], objects([best.expected]), "")
    mark = Formula(f'IF([step]="","",IF({is_best},{best.text},""))', marks)
    columns = [
        Column("cutoff", cutoff, "score", number_format=predictor.score_format),
        *_columns(predictor, points),
        Column("mark", mark, "word strong"),
        step,
    ]
    page.gap()
    page.line(
        page.word("sampled" if sampled else "all") + ("" if predictor.alone else f" ({predictor.name})"),
        "section",
    )
    printed = page.print_limit(count if predictor.alone else _PRINTED_ROWS + 1, _PRINTED_ROWS)
    page.headers(columns)
    highlights = (Highlight('[mark]<>""', "best", ("cutoff", "mark")),)
    page.table(
        "cutoffs", columns, highlights=highlights, printed_rows=min(printed or max(count, 1), len(points))
    )
