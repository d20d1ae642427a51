"""The first sheet where there are several curves: models compared, or each class against the rest."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.layout import Cell, Sheet, Term
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.roc_chart import chance_series, curve_series, square_chart
from roc_workbook.sheets.summary import heading, notes, verdict_cell
from roc_workbook.sheets.terms import NOTHING, Gate, Test, all_of, either, first_of, gated, numeric
from roc_workbook.sheets.uncertainty import SIGNIFICANT

_CURVE_STYLES = 6


def overview_sheet(models: Sequence[Model], verdict: Term) -> Sheet:
    first = models[0]
    by_class = first.record.settings.one_vs_rest
    page = Page(first, "classes" if by_class else "comparison", (26, 13, 13, 13, 13, 13, 2, 64), (1, 1, 4))
    heading(page, ", ".join(model.plan.name for model in models))
    flaws = [
        (Test(f"{m.from_outside('rows_used').text}=0", not m.analysis.ready), m.from_outside("data_status"))
        for m in models
    ]
    page.alert(first_of(*flaws, otherwise=NOTHING))
    series = [
        curve_series(model, _name(model), f"curve_{place % _CURVE_STYLES + 1}")
        for place, model in enumerate(models)
    ]
    page.blocks.append(square_chart(first, page.word("chart"), [*series, chance_series(first)], 7, 360))
    page.line(page.word("intro"))
    page.gap()
    page.header_row("name", "auc", "lower", "upper", "gini", "positives")
    for model in models:
        figures = ("roc_auc", "logit_lower", "logit_upper", "gini")
        page.add(
            Cell(_name(model), "link label", link=model.sheet_name("summary")),
            *(
                Cell(model.from_outside(name), "rate key" if name == "roc_auc" else "rate")
                for name in figures
            ),
            Cell(model.from_outside("total_positives"), "count"),
        )
    page.repeat("confidence", "percent", page.word("interval"))
    if by_class:
        _averages(page, models)
    else:
        _paired_tests(page, models)
    page.gap()
    page.labelled("all_checks", verdict_cell(first, verdict))
    for note in notes(first):
        page.line(note, "note")
    return page.sheet()


def _name(model: Model) -> str:
    return model.plan.classes.positive_name if model.record.settings.one_vs_rest else model.plan.name


def _averages(page: Page, models: Sequence[Model]) -> None:
    aucs, sizes = ([model.from_outside(name) for model in models] for name in ("roc_auc", "total_positives"))
    ready = Gate(all_of(*map(numeric, aucs)), page.model.mark("not_ready"))
    values, weights = (
        np.array([model.value(name) for model in models]) for name in ("roc_auc", "total_positives")
    )
    page.section("averages")
    mean = f"AVERAGE({','.join(auc.text for auc in aucs)})"
    page.figure("macro_auc", gated(mean, float(values.mean()), ready), "rate key")
    products = "+".join(f"{auc.text}*{size.text}" for auc, size in zip(aucs, sizes, strict=True))
    weighted = f"({products})/SUM({','.join(size.text for size in sizes)})"
    page.figure(
        "weighted_auc", gated(weighted, float(np.average(values, weights=weights)), ready), "rate key"
    )


def _paired_tests(page: Page, models: Sequence[Model]) -> None:
    page.gap()
    page.line(page.word("paired", first=models[0].plan.name), "section")
    page.header_row("other", "difference", "se", "z", "p_value", "reading")
    for model in models[1:]:
        z, p_value = model.from_outside("paired_z"), model.from_outside("paired_p_value")
        reading = first_of(
            (
                Test(f"{p_value.text}>={SIGNIFICANT}", model.value("paired_p_value") >= SIGNIFICANT),
                page.say("unclear"),
            ),
            (Test(f"{z.text}>0", model.value("paired_z") > 0), page.say("first_better")),
            otherwise=page.say("other_better"),
        )
        is_second = model.number == 2
        page.add(
            Cell(model.plan.name, "link label", link=model.sheet_name("paired")),
            Cell(model.from_outside("auc_difference"), "fine"),
            Cell(model.from_outside("paired_se"), "fine"),
            Cell(z, "rate", name="paired_z" * is_second),
            Cell(p_value, "p_value key", name="paired_p_value" * is_second),
            Cell(either(numeric(z), reading, NOTHING), "word"),
        )
    page.line(page.word("paired_note"), "note")
