"""A claimed figure against what each common convention would report."""

import numpy as np

from roc_workbook.arrays import Array
from roc_workbook.layout import Cell, Column, Formula, Highlight, Sheet, Term, Validation
from roc_workbook.limits import CLAIM_DIGITS
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.terms import (
    NOTHING,
    Test,
    all_of,
    behind,
    either,
    first_of,
    needs,
    numeric,
)
from roc_workbook.stats import conventions

CONVENTIONS = (
    *("standard", "reversed", "ties_as_wins", "ties_as_losses", "row_order"),
    *("hard_predictions", "gini_reported", "auc_reported", "deciles"),
)


def reconciliation_sheet(model: Model) -> Sheet:
    claim = model.record.settings.claim
    assert claim
    page = Page(model, "reconciliation", (24, 14, 14, 14, 14, 14, 20), (1, 1, 5))
    page.open()
    name = "claimed_gini" if claim.is_gini else "claimed_auc"
    page.entry(name, claim.value, Validation(model.word("validation.number"), low=-1, high=1))
    digits = Validation(model.word("validation.digits"), "whole", 0, CLAIM_DIGITS)
    page.entry("claimed_digits", claim.digits, digits, "count")

    table = Page(model, page.key, page.widths, page.spans)
    table.gap()
    headers = ("convention", "gini" if claim.is_gini else "auc", "matches")
    table.add(*(Cell(page.word(key), "header") for key in headers), Cell(page.word("how"), "header", 4))
    figures = _figures(model, claim.is_gini)
    typed = all_of(numeric(model[name]), model.share_gate("claimed_digits", 0, CLAIM_DIGITS).test)
    for key, term in figures.items():
        _row(table, key, term, name, typed)
    page.gap()
    page.named_line("claim_verdict", _verdict(page, list(figures), typed), "lead")
    page.blocks += table.blocks
    _deciles(page)
    return page.sheet()


def _figures(model: Model, as_gini: bool) -> dict[str, Term]:
    values = conventions.conventions(model.curve, model.confusion)
    texts = {
        "standard": "[roc_auc]",
        "reversed": "1-[roc_auc]",
        "ties_as_wins": "([pairs_won]+[pairs_tied])/[total_pairs]",
        "ties_as_losses": "[pairs_won]/[total_pairs]",
        "hard_predictions": "([recall]+[specificity])/2",
        "deciles": "SUM([deciles.area])",
    }
    if model.table.one_case_per_row:
        rows = model.analysis.sorted_rows
        texts["row_order"] = "SUMPRODUCT([roc.negatives],[roc.tp])/[total_pairs]"
        values["row_order"] = conventions.row_order_auc(
            model.table.positives[rows], model.table.negatives[rows]
        )
    terms: dict[str, Term] = {
        key: Formula(f"2*({text})-1", 2 * values[key] - 1) if as_gini else Formula(text, values[key])
        for key, text in texts.items()
    }
    if as_gini:
        terms["auc_reported"] = Formula("[roc_auc]", model.curve.auc)
    else:
        terms["gini_reported"] = Formula("[gini]", model.curve.gini)
    return {
        key: behind(terms[key], needs(model["recall"]) if key == "hard_predictions" else model.ready)
        for key in CONVENTIONS
        if key in terms
    }


def _row(page: Page, key: str, term: Term, claim: str, typed: Test) -> None:
    model = page.model
    figure = page.declare(f"as_{key}", term, "tiny", local=True)
    comparable = all_of(typed, numeric(model[f"as_{key}"]))
    holds = comparable.holds and conventions.matches_claim(
        model.value(f"as_{key}"), model.value(claim), model.value("claimed_digits")
    )
    near = Test(f"ABS([as_{key}]-[{claim}])<=10^-[claimed_digits]/2+{conventions.CLAIM_TOLERANCE:G}", holds)
    match = either(comparable, either(near, model.mark("match"), NOTHING), NOTHING)
    page.add(
        Cell(page.word(f"conventions.{key}.label"), "label"),
        figure,
        page.declare(
            f"match_{key}", match, "word strong", local=True, highlights=(Highlight('[.]<>""', "pass"),)
        ),
        Cell(page.word(f"conventions.{key}.rule"), "rule", 4),
    )


def claim_matches(model: Model) -> list[str]:
    return [key for key in CONVENTIONS if f"match_{key}" in model.figures and model[f"match_{key}"].expected]


def _verdict(page: Page, keys: list[str], typed: Test) -> Term:
    model = page.model
    explanations = [
        (Test(f'[match_{key}]<>""', key in claim_matches(model)), page.say(f"conventions.{key}.verdict"))
        for key in keys
    ]
    verdict = first_of(*explanations, otherwise=page.say("none"))
    return either(model.ready.test, either(typed, verdict, page.say("no_claim")), NOTHING)


def _deciles(page: Page) -> None:
    model, curve, bands = page.model, page.model.curve, conventions.BANDS
    ends = conventions.decile_points(curve)
    tpr, fpr = curve.tpr[ends], curve.fpr[ends]

    def column(name: str, text: str, values: Array, style: str = "rate") -> Column:
        expected = values if model.analysis.ready else np.zeros(bands)
        return Column(name, Formula(f"IF([rows_used]>0,{text},0)", expected), style, start=0)

    within = f"{bands}*([roc.tp]+[roc.fp])<=[band]*([total_positives]+[total_negatives])"
    areas = np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2
    columns = [
        Column("band", np.arange(1, bands + 1), start=0),
        column("point", f"SUMPRODUCT(([roc.last]={model.mark('yes').text})*({within}))", ends[1:], "count"),
        column("tpr", "INDEX([cutoffs.tp:with_start],[point]+1)/[total_positives]", tpr[1:]),
        column("fpr", "INDEX([cutoffs.fp:with_start],[point]+1)/[total_negatives]", fpr[1:]),
        column("area", "([fpr]-[fpr:above])*([tpr]+[tpr:above])/2", areas, "fine"),
    ]
    page.section("deciles")
    page.headers(columns)
    page.table("deciles", columns, has_start_row=True)
