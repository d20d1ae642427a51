"""The Checks sheet: the formulas against Python's results, and identities that hold for any data.

The comparison with Python holds only until the data is edited. The identities go on checking after that.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from roc_workbook.common.arrays import is_number
from roc_workbook.layout.blocks import USUAL_TOLERANCE, Block, Cell, Formula, Highlight, PrintEnd, Sheet, Term
from roc_workbook.layout.terms import NOTHING, Test, all_of, either
from roc_workbook.stats.confusion import COUNTS
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.edits import declare_data_changed
from roc_workbook.workbook.helpers.generated import as_generated
from roc_workbook.workbook.helpers.threshold import threshold_ok
from roc_workbook.workbook.page import Helpers, Page, Spans
from roc_workbook.workbook.predictor import Predictor, Rivals
from roc_workbook.workbook.sheets.paired_tests import difference_by_case, difference_of_aucs
from roc_workbook.workbook.sheets.provenance import declare_code, declare_methods, declare_provenance

_TOLERANCE = f"{USUAL_TOLERANCE:G}"
_AMOUNTS = ("total_positives", "total_negatives", "pairs_won", "pairs_tied", *COUNTS)
# Each figure that is compared with Python's, and the input that it depends on, if any, besides the data.
_COMPARED = {
    "roc_auc": "",
    "gini": "",
    "total_positives": "",
    "total_negatives": "",
    "pairs_won": "",
    "pairs_tied": "",
    "best_cutoff": "",
    "youden_j": "",
    "ks_statistic": "",
    "average_precision": "",
    "true_positives": "threshold",
    "false_positives": "threshold",
    "false_negatives": "threshold",
    "true_negatives": "threshold",
    "delong_se": "",
    "hanley_mcneil_se": "",
    "delong_lower": "confidence",
    "delong_upper": "confidence",
    "logit_lower": "confidence",
    "logit_upper": "confidence",
    "auc_difference": "",
    "paired_se": "",
    "paired_z": "",
    "paired_p_value": "",
    "group_mean_auc": "",
    "group_sd_auc": "",
    "brier_score": "",
    "observed_to_expected": "",
    "partial_auc": "max_fpr",
}


class _Identity(NamedTuple):
    """Two formulas that must give the same value whenever a test holds."""

    found: Term
    wanted: str
    applies: Test
    style: str = "exact"


def checks_sheet(predictors: Sequence[Predictor], helpers: Helpers, roc: Sheet) -> Sheet:
    """`roc` is the first predictor's ROC sheet, from which the code at the end reads the cases."""
    page = Page(predictors[0], "checks", (44, 18, 18, 16, 16), Spans(1, 1, 3))
    page.open()
    comparisons = _declare_checks(page, predictors, helpers)
    # Several predictors have pages of comparisons, of which a report needs only the verdict.
    if page.predictor.is_alone:
        page.blocks.extend(comparisons)
    declare_provenance(page, helpers)
    declare_methods(page, predictors)
    declare_code(page, [roc, helpers.finished()])
    if not page.predictor.is_alone:
        page.blocks.extend([PrintEnd(), *comparisons])
    return page.finished()


def declare_figures(page: Page, predictors: Sequence[Predictor], helpers: Helpers) -> None:
    """Declares every check, and says where the cases came from."""
    comparisons = _declare_checks(page, predictors, helpers)
    page.blocks.extend(comparisons)
    declare_provenance(page, helpers)


def _declare_checks(sheet: Page, predictors: Sequence[Predictor], helpers: Helpers) -> list[Block]:
    """Adds the verdict `all_checks`, and gives the rows of the checks, which are to stand further down."""
    declare_data_changed(predictors, helpers)
    below = replace(sheet, blocks=[])
    against_first = {
        rivals.other.number: rivals for rivals in Rivals.among(predictors) if rivals.one.is_first
    }
    verdicts = []
    for page in below.each(predictors, new_pages=False):
        names = [
            *_against_python(page, helpers),
            *_identities(page, against_first.get(page.predictor.number)),
        ]
        verdicts += [f"verdict_{name}{page.predictor.suffix}" for name in names]
    overall = _overall_verdict(sheet.predictor, f"[{verdicts[0]}:cell]:[{verdicts[-1]}:end]")
    sheet.labelled("all_checks", _declare_verdict(sheet, "all_checks", overall, documented=True))
    return below.blocks


def verdict_cell(predictor: Predictor, verdict: Term) -> Cell:
    """A cell that takes its colour from the verdict that it shows."""
    looks = [Highlight(f"[.]={predictor.mark(key).text}", key) for key in ("pass", "edited", "fail")]
    return Cell(verdict, "plain strong", highlights=tuple(looks))


def _declare_verdict(page: Page, name: str, verdict: Term, documented: bool = False) -> Cell:
    """A verdict that cannot be worked out is a failure."""
    cell = verdict_cell(page.predictor, page.predictor.or_else(verdict, "fail"))
    return page.declare(name, cell.content, cell.style, documented, highlights=cell.highlights)


def _overall_verdict(predictor: Predictor, verdicts: str) -> Term:
    mark = predictor.mark
    none_fails = Test(f"COUNTIF({verdicts},{mark('fail').text})=0", predictor.ready.holds)
    passed = either(Test("[data_changed]", False), mark("edited"), mark("pass"))
    verdict = either(none_fails, passed, mark("fail"))
    if len(predictor.table):
        return verdict
    # A blank calculator has not failed. It only waits for its cases.
    return either(Test("SUM([rows.entries])+[stray_entries]=0", True), mark("no_data"), verdict)


def _pass_if(predictor: Predictor, test: Test) -> Term:
    return either(test, predictor.mark("pass"), predictor.mark("fail"))


def _against_python(page: Page, helpers: Helpers) -> list[str]:
    """Adds a row for each figure that the workbook has and that is defined, and gives their names."""
    predictor = page.predictor
    names = [name for name in _COMPARED if name in predictor and _shows_result(predictor, name)]
    if names:
        page.section("against_python")
        headers = [page.header(key) for key in ("by_formula", "by_python", "difference", "verdict")]
        page.add(page.header("figure", page.spans.label), *headers)
    for name in names:
        _comparison_row(page, name, _still_comparable(predictor, name, helpers))
    return names


def _shows_result(predictor: Predictor, name: str) -> bool:
    """Whether a figure shows Python's result, and not words such as "undefined" or "not ready"."""
    return bool(predictor[name].expected == predictor.result(name))


def _still_comparable(predictor: Predictor, name: str, helpers: Helpers) -> Test:
    """Whether the data, and the input on which a figure depends, are as they were generated."""
    tests = [Test("NOT([data_changed])", True)]
    input_name = _COMPARED[name]
    if input_name == "threshold":
        # Each predictor has a threshold of its own. They share the other inputs.
        tests.append(as_generated(helpers.cells.of(predictor), input_name, predictor.result(input_name)))
        tests.append(Test("[threshold_ok]", True))
    elif input_name:
        tests.append(as_generated(helpers.cells, input_name, predictor.result(input_name)))
    return all_of(*tests)


def _comparison_row(page: Page, name: str, comparable: Test) -> None:
    predictor = page.predictor
    value = predictor.result(name)
    style = "exact"
    if name in _AMOUNTS:
        style = amounts_of(predictor).style
    elif name == "best_cutoff":
        style = "score"
    if is_number(value):
        # Words in a figure's place count as a difference of 1.
        gap = f"ABS([{name}]-[python_{name}])/MAX(1,ABS([python_{name}]))"
        distance = f"IF(ISNUMBER([{name}]),ROUND({gap},9),1)"
    else:
        distance = f"IF([{name}]=[python_{name}],0,1)"
    difference = either(comparable, Formula(distance, 0), NOTHING)
    agrees = _pass_if(predictor, Test(f"[difference_{name}]<={_TOLERANCE}", True))
    verdict = either(Test(f'[difference_{name}]=""', False), predictor.mark("not_compared"), agrees)
    page.add(
        Cell(name + predictor.suffix, "label", page.spans.label),
        Cell(predictor[name], style),
        page.declare(f"python_{name}", value, style),
        page.declare(f"difference_{name}", difference, "difference"),
        _declare_verdict(page, f"verdict_{name}", verdict),
    )


def _identities_of(predictor: Predictor, rivals: Rivals | None) -> dict[str, _Identity]:
    curve = predictor.curve
    ready = predictor.ready
    amounts = amounts_of(predictor)
    # Wherever a rate moves, it must equal its running total over its class. These are the squared gaps.
    rate_gaps = (
        "([roc.tpr]>[roc.tpr:before])*([roc.tpr]-[roc.tp]/[total_positives])^2"
        "+([roc.d_fpr]>0)*([roc.fpr]-[roc.fp]/[total_negatives])^2"
    )
    all_cases = f"{amounts.total('positive')}+{amounts.total('negative')}"
    identities = {
        "areas": _Identity(Formula("[roc_auc]", curve.auc), "[pair_auc]", ready),
        "rates": _Identity(Formula(f"SQRT(SUMPRODUCT({rate_gaps}))", 0), "0", ready),
        "ends_tpr": _Identity(Formula("[roc.tpr:last]", 1), "1", ready),
        "ends_fpr": _Identity(Formula("[roc.fpr:last]", 1), "1", ready),
        "matrix": _Identity(
            amounts.kind("[all_cases]", curve.total), all_cases, threshold_ok(predictor), amounts.style
        ),
    }
    if rivals is not None and not predictor.table.has_clusters:
        by_case = Formula(difference_by_case(rivals), predictor.result("auc_difference"))
        identities["paired"] = _Identity(by_case, difference_of_aucs(rivals), ready)
    return identities


def _identities(page: Page, rivals: Rivals | None) -> list[str]:
    """Adds a row for whether the data is ready and for each identity, and gives their names."""
    predictor = page.predictor
    blank = Cell(None, "plain")
    page.section("identities")
    page.add(
        page.header("identity", page.spans.label),
        page.header("is"),
        page.header("should_be"),
        Cell(None, "header"),
        page.header("verdict"),
    )
    page.add(
        Cell(page.word("identity_classes"), "label", page.spans.label),
        blank,
        blank,
        blank,
        _declare_verdict(page, "verdict_ready", _pass_if(predictor, predictor.ready)),
    )
    identities = _identities_of(predictor, rivals)
    for name, (found, wanted, applies, style) in identities.items():
        holds = Test(f"ABS([found_{name}]-[wanted_{name}])<={_TOLERANCE}*MAX(1,[wanted_{name}])", True)
        verdict = either(applies, _pass_if(predictor, holds), predictor.mark("not_compared"))
        page.add(
            Cell(page.word(f"identity_{name}"), "label", page.spans.label),
            page.declare(f"found_{name}", either(applies, found, NOTHING), style),
            page.declare(f"wanted_{name}", either(applies, replace(found, text=wanted), NOTHING), style),
            blank,
            _declare_verdict(page, f"verdict_{name}", verdict),
        )
    return ["ready", *identities]
