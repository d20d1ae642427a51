"""The confusion matrix at a threshold that the reader types, and the measures that follow from it."""

from collections.abc import Sequence

from roc_workbook.layout.blocks import Cell, Formula, Sheet, Validation
from roc_workbook.layout.terms import Test, either
from roc_workbook.stats.confusion import COUNTS
from roc_workbook.workbook.helpers.chart_points import CHART_COLUMNS, roc_chart
from roc_workbook.workbook.helpers.steps import last_step
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.predictor import Predictor

_TP, _FP, _FN, _TN = (f"[{name}]" for name in COUNTS)
_SHARES = {
    "precision": f"{_TP}/({_TP}+{_FP})",
    "recall": f"{_TP}/({_TP}+{_FN})",
    "specificity": f"{_TN}/({_TN}+{_FP})",
    "false_positive_rate": f"{_FP}/({_TN}+{_FP})",
    "accuracy": f"({_TP}+{_TN})/[all_cases]",
    "npv": f"{_TN}/({_TN}+{_FN})",
}
_RATIOS = {
    "f1_score": f"2*{_TP}/(2*{_TP}+{_FP}+{_FN})",
    "odds_ratio": f"{_TP}*{_TN}/({_FP}*{_FN})",
    "lift": "[precision]/([actual_positives]/[all_cases])",
    "positive_likelihood_ratio": "[recall]/[false_positive_rate]",
    "negative_likelihood_ratio": f"({_FN}/[actual_positives])/[specificity]",
}


def confusion_sheet(predictors: Sequence[Predictor]) -> Sheet:
    whole = Page(predictors[0], "confusion", (26, 17, 17, 12, 23, *CHART_COLUMNS), (1, 1, 3))
    if whole.predictor.alone:
        whole.chart(roc_chart(whole.predictor, 6, ["threshold"]))
    whole.open(status="")
    for page in whole.each(predictors):
        predictor = page.predictor
        if not predictor.alone:
            page.chart(roc_chart(predictor, 6, ["threshold"]))
        page.alert(predictor["threshold_status"])
        start = page.word(f"starts_{predictor.plan.threshold_reasons[predictor.number - 1]}")
        rule = f"{page.word('threshold')} {start}"
        page.figure(
            "threshold",
            predictor.result("threshold"),
            "score key input",
            rule.strip(),
            **threshold_input(predictor),
        )
        if predictor.plan.study.design.folded:
            flagged = last_step(f"([roc.flagged]={predictor.mark('yes').text})")
            edge = Formula(
                f"IF({flagged}=0,{predictor.mark('nobody').text},INDEX([roc.score],{flagged}))",
                _edge(predictor),
            )
            page.figure(
                "threshold_in_effect", either(usable(predictor), edge, predictor.mark("not_ready")), "score"
            )
        _matrix(page)
        page.section("measures")
        for name, text in (_SHARES | _RATIOS).items():
            page.result(name, text, "percent" if name in _SHARES else "rate")
    return whole.sheet("lesson_tab")


def _edge(predictor: Predictor) -> float | str:
    edge = predictor.result("threshold_in_effect")
    return edge if edge == edge else predictor.word("marks.nobody")


def usable(predictor: Predictor) -> Test:
    return Test("[threshold_ok]", bool(predictor["threshold_ok"].expected))


def threshold_input(predictor: Predictor) -> dict[str, object]:
    """How a cell takes a threshold."""
    if predictor.scale.grades:
        choices = Validation(predictor.word("validation.grade"), "list", choices="[grades.word]")
        return {"validation": choices, "number_format": "@"}
    return {"validation": Validation(predictor.word("validation.number"))}


def _matrix(page: Page) -> None:
    predictor, tally = page.predictor, page.predictor.table.tally

    def count(name: str, mark: str) -> Cell:
        text = f"COUNTIF([roc.outcome],{predictor.mark(mark).text})"
        if not tally.one_case_per_row:
            flag = predictor.mark("yes" if mark in ("tp", "fp") else "no").text
            text = f"SUMIF([roc.flagged],{flag},[roc.{'positives' if mark in ('tp', 'fn') else 'negatives'}])"
        term = either(usable(predictor), Formula(text, predictor.result(name)), predictor.mark("not_ready"))
        digits = "#,##0.00" if tally.weighted else "#,##0"
        prefix = predictor.word(f"marks.{mark}").replace('"', "")
        style = f"{predictor.amount_style} matrix " + ("right" if mark in ("tp", "tn") else "wrong")
        return page.declare(name, term, style, number_format=f'"{prefix} = "{digits}')

    def total(name: str, *parts: str) -> Cell:
        term = predictor.or_else(
            "+".join(f"[{part}]" for part in parts), sum(map(predictor.value, parts)), "not_ready"
        )
        return page.declare(name, term, predictor.amount_style)

    tp, fp, fn, tn = COUNTS
    page.gap()
    page.add(
        Cell(None, "header"),
        Cell(page.word("actual_positive", positive=tally.positive_name), "header"),
        Cell(page.word("actual_negative", negative=tally.negative_name), "header"),
        Cell(page.word("total"), "header"),
    )
    page.add(
        Cell(page.word("flagged"), "label"),
        count(tp, "tp"),
        count(fp, "fp"),
        total("all_flagged", tp, fp),
        height=26,
    )
    page.add(
        Cell(page.word("not_flagged"), "label"),
        count(fn, "fn"),
        count(tn, "tn"),
        total("all_cleared", fn, tn),
        height=26,
    )
    page.add(
        Cell(page.word("total"), "label"),
        total("actual_positives", tp, fn),
        total("actual_negatives", fp, tn),
        total("all_cases", "all_flagged", "all_cleared"),
    )
    page.line(page.word("legend"), "note")
