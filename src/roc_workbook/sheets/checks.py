"""The formulas against Python, and identities that hold for any data."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Value, is_number, objects
from roc_workbook.layout import Cell, Column, Formula, Term
from roc_workbook.sheets.model import Model, as_generated
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.summary import verdict_cell
from roc_workbook.sheets.terms import (
    NOTHING,
    ONE,
    ZERO,
    Test,
    all_of,
    either,
    first_of,
    gated,
    numeric,
    one_if,
)
from roc_workbook.stats.checksums import TOLERANCE as CHECKSUM_TOLERANCE
from roc_workbook.stats.checksums import checksums
from roc_workbook.stats.headlines import COUNTS, INTERVALS

WIDTHS = (44, 18, 18, 16, 22)
_TOLERANCE = 1e-9
_WHOLE = ("total_positives", "total_negatives", "pairs_won", "pairs_tied", *COUNTS)


def checks_page(model: Model) -> Page:
    return Page(model, "checks", WIDTHS, (1, 1, 3))


def declare_checks(page: Page, edits: Page) -> Term:
    """Returns the model's verdict. `edits` takes the working that notices changed data."""
    model = page.model
    _edits(edits)
    verdicts = [*_against_python(page), *_identities(page)]
    first, last = verdicts[0], verdicts[-1]
    failed = model.mark("fail")
    sound = Test(
        f"SUMPRODUCT(--([{first}:cell]:[{last}:cell]={failed.text}))=0",
        all(model[name].expected != failed.expected for name in verdicts),
    )
    unchanged = Test("[data_changed]=0", not model.value("data_changed"))
    verdict = either(sound, either(unchanged, model.mark("pass"), model.mark("edited")), failed)
    if not model.plan.filled_rows:
        empty = Test(
            "COUNTA([data.label],[data.score])+[typed_below]=0",
            not (
                np.isfinite(model.table.scores).any()
                or model.value("problem_rows")
                or model.table.typed_below
            ),
        )
        verdict = either(empty, model.mark("no_data"), verdict)
    return Formula(f"IFERROR({verdict.text},{failed.text})", verdict.expected)


def overall_verdict(model: Model, verdicts: Sequence[Term]) -> Term:
    def any_is(mark: Term) -> tuple[Test, Term]:
        tests = ",".join(f"{verdict.text}={mark.text}" for verdict in verdicts)
        return Test(f"OR({tests})", any(verdict.expected == mark.expected for verdict in verdicts)), mark

    return first_of(any_is(model.mark("fail")), any_is(model.mark("edited")), otherwise=model.mark("pass"))


def _edits(page: Page) -> None:
    model, plan = page.model, page.model.plan
    page.section("edits")
    page.header_row("checksum", "now", "generated", "divisor")
    now, same = checksums(model.analysis), [model.ready.test]
    for name, (generated, divisor) in plan.checksums.items():
        total = f"SUMPRODUCT([data.number]^(1/2),[data.{name}])/[{name}_divisor]"
        term = either(model.ready.test, Formula(total, now[name][0] / divisor), ZERO)
        page.add(
            Cell(page.word(f"checksums.{name}"), "label"),
            page.declare(f"{name}_sum", term, "exact", local=True),
            page.declare(f"{name}_generated", generated / divisor, "exact", local=True),
            page.declare(f"{name}_divisor", divisor, "plain", local=True),
        )
        distance = abs(model.value(f"{name}_sum") - generated / divisor)
        same.append(
            Test(
                f"ABS([{name}_sum]-[{name}_generated])<={CHECKSUM_TOLERANCE:G}",
                distance <= CHECKSUM_TOLERANCE,
            )
        )
    page.figure("data_changed", either(all_of(*same), ZERO, ONE), "count")
    page.figure("generated_threshold", plan.threshold, "score", local=True)
    page.figure("generated_confidence", model.record.settings.confidence, "percent", local=True)


def _against_python(page: Page) -> list[str]:
    model, names = page.model, []
    if model.plan.figures:
        page.section("against_python")
        page.header_row("figure", "by_formula", "by_python", "difference", "verdict")
    for name, generated in model.plan.figures.items():
        style = "count" if name in _WHOLE else "score" if name == "best_cutoff" else "exact"
        comparable = [Test("[data_changed]=0", not model.value("data_changed"))]
        if name in COUNTS:
            comparable += [model.threshold_as_generated, model.threshold_usable]
        elif name in INTERVALS:
            level = model["confidence"].expected
            comparable.append(as_generated("confidence", level, model.record.settings.confidence))
        python = page.declare(f"python_{name}", generated, style, local=True)
        difference, agrees = _difference(model, name, generated)
        shown = page.declare(
            f"difference_{name}", either(all_of(*comparable), difference, NOTHING), "difference", local=True
        )
        skipped = Test(f'[difference_{name}]=""', shown.value == "")
        verdict = either(skipped, model.mark("not_compared"), _pass_if(model, agrees))
        page.add(Cell(name, "label"), Cell(model[name], style), python, shown, _verdict(page, name, verdict))
        names.append(f"verdict_{name}")
    return names


def _difference(model: Model, name: str, generated: Value) -> tuple[Term, Test]:
    figure = model[name]
    if not is_number(generated):
        same = Test(f"[{name}]=[python_{name}]", figure.expected == generated)
        return either(same, ZERO, ONE), Test(f"[difference_{name}]=0", same.holds)
    # Words in a figure's place count as a difference of 1.
    distance = abs(model.value(name) - generated) / (max(1, abs(generated)) if name == "best_cutoff" else 1)
    scale = f"/MAX(1,ABS([python_{name}]))" if name == "best_cutoff" else ""
    term = either(numeric(figure), Formula(f"ABS([{name}]-[python_{name}]){scale}", distance), ONE)
    return term, Test(f"[difference_{name}]<={_TOLERANCE:G}", distance <= _TOLERANCE)


def _pass_if(model: Model, test: Test) -> Term:
    return either(test, model.mark("pass"), model.mark("fail"))


def _verdict(page: Page, name: str, verdict: Term) -> Cell:
    guarded = Formula(f"IFERROR({verdict.text},{page.model.mark('fail').text})", verdict.expected)
    looks = verdict_cell(page.model, guarded)
    return page.declare(f"verdict_{name}", guarded, looks.style, local=True, highlights=looks.highlights)


def _identities(page: Page) -> list[str]:
    model, curve, analysis = page.model, page.model.curve, page.model.analysis
    ready, cases = model.ready, curve.total_positives + curve.total_negatives
    in_order = (
        f'SUMPRODUCT(([roc.step:but_first]<>"")*([roc.score:but_last]{model.misses}[roc.score:but_first]))'
    )
    ranks = analysis.order.ranks
    mean_rank = float(ranks @ model.table.positives[analysis.used].astype(float)) / max(
        curve.total_positives, 1
    )
    weighted = "SUMPRODUCT([{0}.rank],[{0}.positives])/[total_positives]"
    counted = model.threshold_usable
    sides: dict[str, tuple[Term, Term, Test | None]] = {
        "inputs": (Formula("[problem_rows]+[rows_moved]", len(analysis.problem_rows)), ZERO, None),
        "below": (model["typed_below"], ZERO, None),
        "classes": (one_if(ready.test), ONE, None),
        "order": (gated(in_order, 0, ready), ZERO, ready.test),
        "same_cases": (
            gated(weighted.format("roc"), mean_rank, ready),
            gated(weighted.format("data"), mean_rank, ready),
            ready.test,
        ),
        "areas": (model["roc_auc"], model["pair_auc"], ready.test),
        "ends_tpr": (gated("[roc.tpr:last]", 1, ready), ONE, ready.test),
        "ends_fpr": (gated("[roc.fpr:last]", 1, ready), ONE, ready.test),
        "matrix": (
            either(
                counted, Formula("+".join(f"[{name}]" for name in COUNTS), model.confusion.total), NOTHING
            ),
            gated("[total_positives]+[total_negatives]", cases, ready),
            counted,
        ),
    }
    page.section("identities")
    page.add(
        *(Cell(page.word(key), "header") for key in ("identity", "is", "should_be")),
        Cell(None, "header"),
        Cell(page.word("verdict"), "header"),
    )
    for name, (found, wanted, applies) in sides.items():
        style = "exact" if name == "areas" else "plain"
        left = page.declare(f"found_{name}", found, style, local=True)
        right = page.declare(f"wanted_{name}", wanted, style, local=True)
        holds = abs(model.value(f"found_{name}") - model.value(f"wanted_{name}")) <= _TOLERANCE
        scale = f"*[wanted_{name}]" if name == "same_cases" else ""
        verdict = _pass_if(model, Test(f"ABS([found_{name}]-[wanted_{name}])<={_TOLERANCE:G}{scale}", holds))
        if applies:
            verdict = either(applies, verdict, model.mark("not_compared"))
        page.add(
            Cell(page.word(f"identity_{name}"), "label"),
            left,
            right,
            Cell(None, "plain"),
            _verdict(page, name, verdict),
        )
    return [f"verdict_{name}" for name in sides]


def declare_known_labels(page: Page) -> None:
    if labels := page.model.plan.known_labels:
        page.section("known_labels")
        page.table("labels", [Column("label", objects(labels), "word", defined_name="known_labels")])
