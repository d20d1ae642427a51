"""The formulas against Python, and identities that hold for any data."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Array, is_number, sum_of_products
from roc_workbook.layout.blocks import Cell, Column, Formula, Highlight, Term
from roc_workbook.layout.terms import NOTHING, Test, all_of, either, truth
from roc_workbook.stats.confusion import COUNTS
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.helpers.readiness import CHECKSUM_TOLERANCE, as_generated
from roc_workbook.workbook.helpers.steps import side_range, side_total
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.sheets.uncertainty import mean_difference

WIDTHS = (44, 18, 18, 16, 16)
_TOLERANCE = "1E-09"
_WHOLE = ("total_positives", "total_negatives", "pairs_won", "pairs_tied", *COUNTS)
# Each figure that is compared, and the input that it depends on beside the data.
_COMPARED = {
    **dict.fromkeys(
        ("roc_auc", "gini", *_WHOLE[:4], "best_cutoff", "youden_j", "ks_statistic", "average_precision"), ""
    ),
    **dict.fromkeys(COUNTS, "threshold"),
    **dict.fromkeys(("delong_se", "hanley_mcneil_se"), ""),
    **dict.fromkeys(("delong_lower", "delong_upper", "logit_lower", "logit_upper"), "confidence"),
    **dict.fromkeys(("auc_difference", "paired_se", "paired_z", "paired_p_value"), ""),
    **dict.fromkeys(("group_mean_auc", "group_sd_auc", "brier_score", "observed_to_expected"), ""),
    "partial_auc": "max_fpr",
}


def verdict_cell(predictor: Predictor, verdict: Term) -> Cell:
    looks = tuple(Highlight(f"[.]={predictor.mark(key).text}", key) for key in ("pass", "edited", "fail"))
    return Cell(verdict, "plain strong", highlights=looks)


def declare_checks(whole: Page, predictors: Sequence[Predictor], helpers: Helpers) -> None:
    first = whole.predictor
    changed = [_checksums(helpers.of(predictor)) for predictor in predictors]
    helpers.cells.figure(
        "data_changed", truth(Test(f"NOT({all_of(*changed).text})", not first.ready.holds)), "plain"
    )
    rest = Page(first, whole.key, whole.widths, whole.spans)
    verdicts = []
    for page in rest.each(predictors, new_pages=False):
        names = [*_against_python(page, helpers), *_identities(page)]
        verdicts += [f"verdict_{name}{page.predictor.suffix}" for name in names]
    failed = first.mark("fail")
    sound = Test(f"COUNTIF([{verdicts[0]}:cell]:[{verdicts[-1]}:end],{failed.text})=0", first.ready.holds)
    verdict = either(
        sound, either(Test("[data_changed]", False), first.mark("edited"), first.mark("pass")), failed
    )
    if not len(first.table):
        verdict = either(Test("SUM([rows.entries])+[stray_entries]=0", True), first.mark("no_data"), verdict)
    _verdict(whole, "all_checks", verdict, labelled=True)
    whole.blocks += rest.blocks


def _verdict(page: Page, name: str, verdict: Term, labelled: bool = False) -> Cell:
    guarded = Formula(f"IFERROR({verdict.text},{page.predictor.mark('fail').text})", verdict.expected)
    looks = verdict_cell(page.predictor, guarded)
    cell = page.declare(name, guarded, looks.style, labelled, highlights=looks.highlights)
    if labelled:
        page.labelled(name, cell)
    return cell


def _checksums(helpers: Helpers) -> Test:
    """Sums in which each row has a weight of its own, by its ranks, so that sorting changes none of them."""
    predictor, page = helpers.cells.predictor, helpers.section("edits")
    table, first = predictor.table, predictor.plan.ranked_tables[0]
    mix, weights = "[sorted.step]^(1/2)", np.sqrt(predictor.ranked.ranking.positions)
    if not predictor.plan.why_fixed:
        # With the first model's rank or the group, so that swapping scores between rows shows too.
        other, keys = ("*[sorted.group:same]", table.entries["group"]) if table.groups else ("", 1)
        if predictor.number > 1:
            other, keys = "*INDEX([^rows.rank],[sorted.source:same])", first.ranking.ranks
        mix, weights = "[mix.weight]", np.sqrt(predictor.ranked.ranking.ranks * keys)
        text = f"IFERROR(SQRT([sorted.rank:same]{other}),0)"
        helpers.tables.working(
            "mix", [Column("weight", Formula(text, predictor.in_order(weights, 0)), "plain")]
        )
    parts: dict[str, tuple[str, Array]] = (
        {} if predictor.plan.why_fixed else {"score": ("[sorted.level]", table.scores)}
    )
    for name, side in zip(SIDES, table.sides, strict=True):
        parts[f"{name}s"] = side_range(predictor, name), side.amount
        if table.tally.weighs_several_cases:
            parts |= {
                f"{name}_{kind}": (f"[sorted.{name}_{kind}]", getattr(side, kind))
                for kind in ("squares", "cases")
            }
    if predictor.plan.why_fixed and table.tally.one_case_per_row:
        # Each row that counts has one case, so the negatives follow.
        parts = {"positives": ("[sorted.label]", table.positives)}
    page.add(
        Cell(page.word("checksum"), "header", 3),
        *(Cell(page.word(key), "header") for key in ("now", "then", "divisor")),
    )
    same = []
    for name, (column, values) in parts.items():
        divisor = sum_of_products(weights, np.abs(values)) or 1.0
        now = sum_of_products(weights, values) / divisor
        page.add(
            Cell(page.predictor.word(f"helpers.columns.{name}.label"), "label", 3),
            page.declare(
                f"{name}_now", Formula(f"SUMPRODUCT({mix},{column})/[{name}_divisor]", now), "exact"
            ),
            page.declare(f"{name}_then", now, "exact"),
            page.declare(f"{name}_divisor", divisor, "plain"),
        )
        same.append(f"ABS([{name}_now]-[{name}_then])")
    page.figure(
        "same_data",
        Formula(
            f"AND([ready],[rows_used]={len(table)},MAX({','.join(same)})<={CHECKSUM_TOLERANCE:G})",
            predictor.ready.holds,
        ),
        "plain",
    )
    return Test(predictor.from_outside("same_data").text, predictor.ready.holds)


def _headers(page: Page, *keys: str) -> None:
    page.add(
        Cell(page.word(keys[0]), "header", page.spans[0]),
        *(Cell(page.word(key) if key else None, "header") for key in keys[1:]),
    )


def _pass_if(predictor: Predictor, test: Test) -> Term:
    return either(test, predictor.mark("pass"), predictor.mark("fail"))


def _against_python(page: Page, helpers: Helpers) -> list[str]:
    predictor = page.predictor
    names = [
        name for name in _COMPARED if name in predictor and predictor.result(name) == predictor[name].expected
    ]
    if names:
        page.section("against_python")
        _headers(page, "figure", "by_formula", "by_python", "difference", "verdict")
    for name in names:
        value, comparable = predictor.result(name), [Test("NOT([data_changed])", True)]
        if depends := _COMPARED[name]:
            owner = helpers.cells.of(predictor) if depends == "threshold" else helpers.cells
            comparable.append(as_generated(owner, depends, predictor.result(depends)))
        if depends == "threshold":
            comparable.append(Test("[threshold_ok]", True))
        style = predictor.amount_style if name in _WHOLE else "score" if name == "best_cutoff" else "exact"
        distance = (
            f"ABS([{name}]-[python_{name}])/MAX(1,ABS([python_{name}]))"
            if is_number(value)
            else f"IF([{name}]=[python_{name}],0,1)"
        )
        # Words in a figure's place count as a difference of 1.
        difference = either(all_of(*comparable), Formula(f"IFERROR(ROUND({distance},9),1)", 0), NOTHING)
        agrees = _pass_if(predictor, Test(f"[difference_{name}]<={_TOLERANCE}", True))
        page.add(
            Cell(name + predictor.suffix, "label", page.spans[0]),
            Cell(predictor[name], style),
            page.declare(f"python_{name}", value, style),
            page.declare(f"difference_{name}", difference, "difference"),
            _verdict(
                page,
                f"verdict_{name}",
                either(Test(f'[difference_{name}]=""', False), predictor.mark("not_compared"), agrees),
            ),
        )
    return names


def _identities(page: Page) -> list[str]:
    predictor, curve = page.predictor, page.predictor.curve
    ready, counted = predictor.ready, Test("[threshold_ok]", bool(predictor["threshold_ok"].expected))
    cases = f"{side_total(predictor, 'positive')}+{side_total(predictor, 'negative')}"

    stray = (
        "([roc.tpr]>[roc.tpr:before])*([roc.tpr]-[roc.tp]/[total_positives])^2"
        "+([roc.d_fpr]>0)*([roc.fpr]-[roc.fp]/[total_negatives])^2"
    )
    sides: dict[str, tuple[str, str, float, Test]] = {
        "areas": ("[roc_auc]", "[pair_auc]", curve.auc, ready),
        "rates": (f"SQRT(SUMPRODUCT({stray}))", "0", 0, ready),
        "ends_tpr": ("[roc.tpr:last]", "1", 1, ready),
        "ends_fpr": ("[roc.fpr:last]", "1", 1, ready),
        "matrix": ("[all_cases]", cases, curve.total, counted),
    }
    if predictor.result("paired_se") is not None:
        sides["paired"] = (
            mean_difference(predictor),
            "[^pair_auc]-[pair_auc]",
            predictor.result("auc_difference"),
            ready,
        )
    page.section("identities")
    _headers(page, "identity", "is", "should_be", "", "verdict")
    label = page.spans[0]
    blank = [Cell(None, "plain")] * 3
    page.add(
        Cell(page.word("identity_classes"), "label", label),
        *blank,
        _verdict(page, "verdict_ready", _pass_if(predictor, ready)),
    )
    for name, (found, wanted, value, applies) in sides.items():
        style = predictor.amount_style if name == "matrix" else "exact"
        holds = Test(f"ABS([found_{name}]-[wanted_{name}])<={_TOLERANCE}*MAX(1,[wanted_{name}])", True)
        page.add(
            Cell(page.word(f"identity_{name}"), "label", label),
            page.declare(f"found_{name}", either(applies, Formula(found, value), NOTHING), style),
            page.declare(f"wanted_{name}", either(applies, Formula(wanted, value), NOTHING), style),
            Cell(None, "plain"),
            _verdict(
                page,
                f"verdict_{name}",
                either(applies, _pass_if(predictor, holds), predictor.mark("not_compared")),
            ),
        )
    return ["ready", *sides]
