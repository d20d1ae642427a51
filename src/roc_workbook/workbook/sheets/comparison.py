"""The first sheet where there are several predictors: models compared, or each class against the rest."""

from collections.abc import Sequence

from roc_workbook.arrays import objects
from roc_workbook.layout.blocks import Cell, Count, Sheet
from roc_workbook.layout.terms import NOTHING, Test, either, first_of, numeric
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.chart_points import (
    CHART_COLUMNS,
    chance_series,
    curve_series,
    square_chart,
)
from roc_workbook.workbook.page import Page, Spans
from roc_workbook.workbook.predictor import Predictor, text_width
from roc_workbook.workbook.sheets.summary import Tab, add_closing, add_opening
from roc_workbook.workbook.sheets.uncertainty import SIGNIFICANT

# The template has this many styles for curves. Further curves use them again.
_CURVE_STYLES = 6


def comparison_sheet(predictors: Sequence[Predictor], contents: Sequence[Tab]) -> Sheet:
    first = predictors[0]
    name_width = min(28, text_width(objects([predictor.name for predictor in predictors]), least=14))
    widths = (name_width, 10, 10, 9, 8, 8, 11, 11, 8, 8, 11, 8, 8, *CHART_COLUMNS)
    page = Page(first, "classes" if first.plan.one_vs_rest else "comparison", widths, Spans(2, 1, 10))
    series = []
    for index, predictor in enumerate(predictors):
        style = f"curve_{index % _CURVE_STYLES + 1}"
        series.append(curve_series(predictor, predictor.from_outside("curve_legend").text, style))
    page.chart(square_chart(first, page.word("chart"), [*series, chance_series(first)], len(widths) - 1))
    add_opening(page, ", ".join(predictor.table.name for predictor in predictors))
    page.line(page.word("about_table"))
    page.gap()
    _table(page, predictors)
    if first.plan.one_vs_rest:
        _averages(page, predictors)
    else:
        _paired_tests(page, predictors)
    page.gap()
    add_closing(page, predictors, contents)
    return page.finished("lesson_tab")


def _table(page: Page, predictors: Sequence[Predictor]) -> None:
    """Adds a row for each predictor: its AUC, and its rates at its threshold, each with its interval."""
    # Models and classes have the same words for these columns.
    words = page.of(page.predictor, "comparison")
    keys = ["cases", "positives", "auc", "lower", "upper", "cutoff"]
    keys += ["sensitivity", "lower", "upper", "specificity", "lower", "upper"]
    page.add(page.header("name"), *(words.header(key) for key in keys))
    for predictor in predictors:
        positives = amounts_of(predictor).cases("positive")
        negatives = amounts_of(predictor).cases("negative")
        cases = Count(
            f"{positives.text}+{negatives.text}", sum(int(side.cases.sum()) for side in predictor.table.sides)
        )
        page.of(predictor).add(
            Cell(predictor.name, "link label", link=predictor.sheet_name("roc", own=True)),
            Cell(predictor.or_else(cases, "not_ready"), "count"),
            Cell(positives, "count"),
            Cell(predictor["roc_auc"], "rate key"),
            Cell(predictor["logit_lower"], "rate"),
            Cell(predictor["logit_upper"], "rate"),
            Cell(predictor["threshold"], "score", number_format=predictor.cutoff_format),
            Cell(predictor["recall"], "percent strong"),
            Cell(predictor["sensitivity_lower"], "percent"),
            Cell(predictor["sensitivity_upper"], "percent"),
            Cell(predictor["specificity"], "percent strong"),
            Cell(predictor["specificity_lower"], "percent"),
            Cell(predictor["specificity_upper"], "percent"),
        )
    page.repeat("confidence", "percent", words.word("intervals"))


def _averages(page: Page, predictors: Sequence[Predictor]) -> None:
    """Adds the mean AUC of the classes, plain and weighted by their sizes."""
    aucs = [predictor.from_outside("roc_auc").text for predictor in predictors]
    sizes = [predictor.from_outside("total_positives").text for predictor in predictors]
    products = "+".join(f"{auc}*{size}" for auc, size in zip(aucs, sizes, strict=True))
    page.section("averages")
    page.result_when_ready("macro_auc", f"AVERAGE({','.join(aucs)})", "rate key")
    page.result_when_ready("weighted_auc", f"({products})/SUM({','.join(sizes)})", "rate key")


def _paired_tests(page: Page, predictors: Sequence[Predictor]) -> None:
    """Adds a row for each predictor's test against the first, and what it means in words."""
    first, *others = predictors
    page.section("paired", first=first.name)
    page.add(
        page.header("other"),
        page.header("difference", 2),
        page.header("lower"),
        page.header("upper"),
        page.header("z"),
        page.header("p_value", 2),
        page.header("reading", 5),
    )
    for other in others:
        is_unclear = Test(f"[paired_p_value]>={SIGNIFICANT}", other.value("paired_p_value") >= SIGNIFICANT)
        reading = first_of(
            (is_unclear, page.say("unclear")),
            (Test("[paired_z]>0", other.value("paired_z") > 0), page.say("first_better")),
            otherwise=page.say("other_better"),
        )
        page.of(other).add(
            Cell(other.name, "label"),
            Cell(other["auc_difference"], "fine key", 2),
            Cell(other["auc_difference_lower"], "fine"),
            Cell(other["auc_difference_upper"], "fine"),
            Cell(other["paired_z"], "rate"),
            Cell(other["paired_p_value"], "p_value key", 2),
            Cell(either(numeric(other["paired_z"]), reading, NOTHING), "word", 5),
        )
    page.line(page.word("paired_note"), "note")
