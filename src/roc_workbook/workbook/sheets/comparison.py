"""The first sheet where there are several curves: models compared, or each class against the rest."""

from collections.abc import Sequence

from roc_workbook.arrays import objects
from roc_workbook.layout.blocks import Cell, Sheet
from roc_workbook.layout.terms import NOTHING, Test, either, first_of, numeric
from roc_workbook.workbook.helpers.chart_points import (
    CHART_COLUMNS,
    chance_series,
    curve_series,
    square_chart,
)
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.predictor import Predictor, text_width
from roc_workbook.workbook.sheets.summary import closing, heading
from roc_workbook.workbook.sheets.uncertainty import SIGNIFICANT, cases_of

_CURVE_STYLES = 6
# Each figure of a model's row, under its header.
_FIGURES = (
    *(("auc", "roc_auc", "rate key"), ("lower", "logit_lower", "rate"), ("upper", "logit_upper", "rate")),
    ("cutoff", "threshold", "score"),
    *(
        ("sensitivity", "recall", "percent strong"),
        ("lower", "sensitivity_lower", "percent"),
        ("upper", "sensitivity_upper", "percent"),
    ),
    *(
        ("specificity", "specificity", "percent strong"),
        ("lower", "specificity_lower", "percent"),
        ("upper", "specificity_upper", "percent"),
    ),
)


def comparison_sheet(predictors: Sequence[Predictor], links: Sequence[tuple[str, str]]) -> Sheet:
    first, by_class = predictors[0], predictors[0].plan.study.design.one_vs_rest
    names = min(28, text_width(objects([predictor.name for predictor in predictors]), 14))
    widths = (names, 10, 10, 9, 8, 8, 11, 11, 8, 8, 11, 8, 8, *CHART_COLUMNS)
    page = Page(first, "classes" if by_class else "comparison", widths, (2, 1, 10))
    series = [
        curve_series(predictor, f"[^curve_legend{predictor.suffix}]", f"curve_{place % _CURVE_STYLES + 1}")
        for place, predictor in enumerate(predictors)
    ]
    page.chart(square_chart(first, page.word("chart"), [*series, chance_series(first)], len(widths) - 1))
    heading(page, ", ".join(predictor.table.name for predictor in predictors))
    page.line(page.word("about_table"))
    page.gap()
    words = page.of(first, "comparison")
    page.add(
        Cell(page.word("name"), "header"),
        *(
            Cell(words.word(key), "header")
            for key in ("cases", "positives", *(key for key, _, _ in _FIGURES))
        ),
    )
    for predictor in predictors:
        row, (positives, negatives) = page.of(predictor), (cases_of(predictor, side) for side in SIDES)
        cases = predictor.or_else(
            f"{positives.text}+{negatives.text}",
            sum(int(side.cases.sum()) for side in predictor.table.sides),
            "not_ready",
        )
        row.add(
            Cell(predictor.name, "link label", link=predictor.sheet_name("roc", own=True)),
            Cell(cases, "count"),
            Cell(positives, "count"),
            *(
                Cell(predictor[name], style, number_format=predictor.cutoff_format * (name == "threshold"))
                for _, name, style in _FIGURES
            ),
        )
    page.repeat("confidence", "percent", words.word("intervals"))
    if by_class:
        _averages(page, predictors)
    else:
        _paired_tests(page, predictors)
    page.gap()
    closing(page, predictors, links)
    return page.sheet("lesson_tab")


def _averages(page: Page, predictors: Sequence[Predictor]) -> None:
    aucs, sizes = (
        [predictor.from_outside(name).text for predictor in predictors]
        for name in ("roc_auc", "total_positives")
    )
    page.section("averages")
    page.total("macro_auc", f"AVERAGE({','.join(aucs)})", "rate key")
    products = "+".join(f"{auc}*{size}" for auc, size in zip(aucs, sizes, strict=True))
    page.total("weighted_auc", f"({products})/SUM({','.join(sizes)})", "rate key")


def _paired_tests(page: Page, predictors: Sequence[Predictor]) -> None:
    page.section("paired", first=predictors[0].name)
    columns = (
        ("difference", "auc_difference", "fine key", 2),
        ("lower", "auc_difference_lower", "fine", 1),
        ("upper", "auc_difference_upper", "fine", 1),
        ("z", "paired_z", "rate", 1),
        ("p_value", "paired_p_value", "p_value key", 2),
    )
    page.add(
        Cell(page.word("other"), "header"),
        *(Cell(page.word(key), "header", span) for key, _, _, span in columns),
        Cell(page.word("reading"), "header", 5),
    )
    for predictor in predictors[1:]:
        reading = first_of(
            (
                Test(f"[paired_p_value]>={SIGNIFICANT}", predictor.value("paired_p_value") >= SIGNIFICANT),
                page.say("unclear"),
            ),
            (Test("[paired_z]>0", predictor.value("paired_z") > 0), page.say("first_better")),
            otherwise=page.say("other_better"),
        )
        page.of(predictor).add(
            Cell(predictor.name, "label"),
            *(Cell(predictor[name], style, span) for _, name, style, span in columns),
            Cell(either(numeric(predictor["paired_z"]), reading, NOTHING), "word", 5),
        )
    page.line(page.word("paired_note"), "note")
