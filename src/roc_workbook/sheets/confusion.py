"""The confusion matrix at a threshold that the reader types, and the measures that follow from it."""

from roc_workbook.layout import Cell, Sheet, Validation
from roc_workbook.sheets.cutoffs import cutoff_in_effect, in_effect
from roc_workbook.sheets.grades import score_validation
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.roc_chart import declare_chart_cells, roc_chart
from roc_workbook.sheets.terms import Gate, either, gated, needs
from roc_workbook.stats.headlines import COUNTS
from roc_workbook.stats.uncertainty import wilson_interval

_TP, _FP, _FN, _TN = (f"[{name}]" for name in COUNTS)
_ALL = "([total_positives]+[total_negatives])"
# Each measure's formula, and the part of it that may be zero.
_MEASURES = {
    "precision": (f"{_TP}/({_TP}+{_FP})", f"{_TP}+{_FP}"),
    "recall": (f"{_TP}/({_TP}+{_FN})", ""),
    "specificity": (f"{_TN}/({_TN}+{_FP})", ""),
    "false_positive_rate": (f"{_FP}/({_TN}+{_FP})", ""),
    "accuracy": (f"({_TP}+{_TN})/{_ALL}", ""),
    "npv": (f"{_TN}/({_TN}+{_FN})", f"{_TN}+{_FN}"),
    "f1_score": (f"2*{_TP}/(2*{_TP}+{_FP}+{_FN})", ""),
    "odds_ratio": (f"{_TP}*{_TN}/({_FP}*{_FN})", f"{_FP}*{_FN}"),
    "lift": (f"[precision]/([total_positives]/{_ALL})", f"{_TP}+{_FP}"),
    "positive_likelihood_ratio": ("[recall]/[false_positive_rate]", _FP),
    "negative_likelihood_ratio": ("(1-[recall])/[specificity]", _TN),
}
_RATIOS = ("f1_score", "odds_ratio", "lift", "positive_likelihood_ratio", "negative_likelihood_ratio")
_PREVALENCE = 0.1


def confusion_sheet(model: Model) -> Sheet:
    page = Page(model, "confusion", (29, 15, 15, 15, 24, 2, 60), (1, 1, 3))
    page.open(status=False)
    page.alert(model["threshold_status"])
    page.blocks.append(roc_chart(model, 6))
    rule = f"{page.word('threshold')} {page.word(f'starts_{model.plan.threshold_reason}')}".strip()
    page.entry("threshold", model.plan.threshold, score_validation(model), "score key", rule=rule)
    usable = Gate(
        model.threshold_usable, either(model.ready.test, model.mark("unusable"), model.mark("not_ready"))
    )
    if model.table.folded:
        snapped = gated(
            in_effect(model, model.threshold_reference), cutoff_in_effect(model, model.threshold), usable
        )
        page.figure("threshold_in_effect", snapped, "score")
    page.repeat("roc_auc", rule=page.word("auc_stays"))
    _matrix(page, usable)
    _measures(page)
    _wilson_intervals(page)
    _at_prevalence(page)
    declare_chart_cells(page)
    return page.sheet()


def _matrix(page: Page, usable: Gate) -> None:
    model, matrix, classes = page.model, page.model.confusion, page.model.plan.classes

    def count(name: str, operator: str, side: str, value: int, mark: str) -> Cell:
        text = f"SUMPRODUCT(--([data.score]{operator}{model.threshold_reference}),[data.{side}])"
        prefix = model.word(f"marks.{mark}").replace('"', "")
        style = "count matrix " + ("right" if mark in ("tp", "tn") else "wrong")
        return page.declare(name, gated(text, value, usable), style, number_format=f'"{prefix} = "#,##0')

    def total(text: str, value: int) -> Cell:
        return Cell(gated(text, value, needs(model["true_positives"])), "count")

    page.gap()
    page.add(
        Cell(None, "header"),
        Cell(page.word("actual_positive", positive=classes.positive_name), "header"),
        Cell(page.word("actual_negative", negative=classes.negative_name), "header"),
        Cell(page.word("total"), "header"),
    )
    page.add(
        Cell(page.word("flagged"), "label"),
        count("true_positives", model.reaches, "positives", matrix.tp, "tp"),
        count("false_positives", model.reaches, "negatives", matrix.fp, "fp"),
        total(f"{_TP}+{_FP}", matrix.tp + matrix.fp),
        height=26,
    )
    page.add(
        Cell(page.word("not_flagged"), "label"),
        count("false_negatives", model.misses, "positives", matrix.fn, "fn"),
        count("true_negatives", model.misses, "negatives", matrix.tn, "tn"),
        total(f"{_FN}+{_TN}", matrix.fn + matrix.tn),
        height=26,
    )
    page.add(
        Cell(page.word("total"), "label"),
        total(f"{_TP}+{_FN}", matrix.tp + matrix.fn),
        total(f"{_FP}+{_TN}", matrix.fp + matrix.tn),
        total(f"{_TP}+{_FP}+{_FN}+{_TN}", matrix.total),
    )
    page.line(page.word("legend"), "note")


def _measures(page: Page) -> None:
    model = page.model
    page.section("measures")
    for name, (text, divisor) in _MEASURES.items():
        value = getattr(model.confusion, name)
        gates = [needs(model["true_positives"])]
        if divisor:
            gates.append(model.gate(f"{divisor}>0", value == value))
        page.figure(name, gated(text, value, *gates), "rate" if name in _RATIOS else "percent")


def _wilson_intervals(page: Page) -> None:
    model, matrix = page.model, page.model.confusion
    page.section("wilson")
    page.add(
        Cell(None, "header"), *(Cell(page.word(key), "header") for key in ("estimate", "lower", "upper"))
    )
    rows = (
        ("sensitivity", "recall", "[total_positives]", matrix.tp, matrix.tp + matrix.fn),
        ("specificity", "specificity", "[total_negatives]", matrix.tn, matrix.tn + matrix.fp),
    )
    for name, figure, cases, hits, total in rows:
        share, weight = f"[{figure}]", f"[z_value]^2/{cases}"
        reach = f"[z_value]*SQRT({share}*(1-{share})/{cases}+([z_value]/{cases})^2/4)"
        ends = zip(
            ("lower", "upper"), "-+", wilson_interval(hits, total, model.value("z_value")), strict=True
        )
        gates = needs(model[figure]), needs(model["z_value"])
        page.add(
            Cell(model.word(f"figures.{figure}.label"), "label"),
            Cell(model[figure], "percent"),
            *(
                page.declare(
                    f"{name}_{end}",
                    gated(f"({share}+{weight}/2{sign}{reach})/(1+{weight})", value, *gates),
                    "percent",
                )
                for end, sign, value in ends
            ),
        )


def _at_prevalence(page: Page) -> None:
    model = page.model
    page.section("population")
    page.entry(
        "prevalence", _PREVALENCE, Validation(model.word("validation.share"), low=0, high=1), "percent"
    )
    parts = {
        "ppv_at_prevalence": ("[prevalence]*[recall]", "(1-[prevalence])*[false_positive_rate]"),
        "npv_at_prevalence": ("(1-[prevalence])*[specificity]", "[prevalence]*(1-[recall])"),
    }
    values = model.confusion.at_prevalence(model.value("prevalence"))
    for (name, (right, wrong)), value in zip(parts.items(), values, strict=True):
        gates = (
            needs(model["recall"]),
            model.share_gate("prevalence"),
            model.gate(f"{right}+{wrong}>0", value == value),
        )
        page.figure(name, gated(f"{right}/({right}+{wrong})", value, *gates), "percent")
