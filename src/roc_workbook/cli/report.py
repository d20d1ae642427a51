"""The short result that the command prints."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from roc_workbook.audit.check import CheckReport
from roc_workbook.errors import quoted
from roc_workbook.result import Result
from roc_workbook.sheets.model import suffix_of

_MOST_FINDINGS = 40


def _aligned(lines: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"{label:<13}{text}" for label, text in lines)


def workbook_text(result: Result) -> str:
    lines = [] if result.roc_auc is None else [*_data_lines(result), *_figure_lines(result)]
    lines += [("Note", note) for note in result.notes]
    lines.append(
        ("Checked", f"{result.formulas_checked:,} formulas, calculated by {result.engine}, agree with Python")
    )
    lines.append(("Wrote", str(result.path)))
    if key := result.values.get("key_path"):
        lines.append(("Key", key))
    return _aligned(lines)


def _each(result: Result, name: str) -> list[Any]:
    return [result.values.get(name + suffix_of(number)) for number in range(1, result.models + 1)]


def _data_lines(result: Result) -> Iterator[tuple[str, str]]:
    scores = ", ".join(map(quoted, _each(result, "score_column")))
    counts = ", ".join(map(quoted, result.count_columns))
    columns = [f"labels {quoted(result.label_column)}"] if result.label_column else []
    yield "Columns", "; ".join([*columns, f"scores {scores}", *([f"counts {counts}"] if counts else [])])
    direction = "lower" if result.lower_is_positive else "higher"
    by_class = "macro_auc" in result.values
    positive = "each class in turn" if by_class else quoted(result.positive_name)
    yield "Positive", f"{positive}; a {direction} score means more likely positive"
    cases = f"{result.total_positives + result.total_negatives:,}"
    if not by_class:
        cases += f": {result.total_positives:,} positive, {result.total_negatives:,} negative"
    dropped = (
        f" ({result.rows_dropped:,} of {result.rows_read:,} rows dropped)" if result.rows_dropped else ""
    )
    yield "Cases", cases + dropped


def _figure_lines(result: Result) -> Iterator[tuple[str, str]]:
    names = (
        "score_column",
        "roc_auc",
        "logit_lower",
        "logit_upper",
        "roc_auc_before_rounding",
        "paired_p_value",
    )
    for number, (name, auc, low, high, before, p) in enumerate(
        zip(*(_each(result, n) for n in names), strict=True)
    ):
        text = f"{auc:.4f}"
        text += (
            " (interval not estimable)"
            if low is None
            else f" ({100 * result.confidence:g}% interval {low:.4f} to {high:.4f})"
        )
        if result.models > 1:
            text += f" for {quoted(name)}" + (
                f"; against the first, p = {p:.3g}" if number and p is not None else ""
            )
        yield "AUC", text
        if before is not None:
            yield "Rounding", f"AUC {before:.6f} before, {auc:.6f} after"
    if "macro_auc" in result.values:
        yield "Averages", f"macro AUC {result.macro_auc:.4f}, weighted AUC {result.weighted_auc:.4f}"
        return
    whose = f" for {quoted(result.score_column)}" if result.models > 1 else ""
    yield "Gini", f"{result.gini:.4f}{whose}"
    cutoff = (
        result.best_cutoff
        if isinstance(result.best_cutoff, str)
        else repr(result.best_cutoff).removesuffix(".0")
    )
    yield (
        "Best cutoff",
        f"{'<=' if result.lower_is_positive else '>='} {cutoff} (J = {result.youden_j:.4f}){whose}",
    )
    if "baseline_auc" in result.values:
        p_value = "not estimable" if result.baseline_p_value is None else f"{result.baseline_p_value:.3g}"
        yield "Baseline", f"p-value of a fall from {result.baseline_auc:g}: {p_value}"
    if "claim_matches" in result.values:
        yield "Claim", result.claim_verdict
        yield "Matches", ", ".join(result.claim_matches) or "none"


def variants_text(values: Mapping[str, Any]) -> str:
    aucs = f"AUC from {values['lowest_auc']:.3f} to {values['highest_auc']:.3f}"
    return _aligned(
        [
            ("Variants", f"{values['variants']} of {values['cases']} cases, {aucs}, seed {values['seed']}"),
            ("Students", values["students"]),
            ("Keys", f"{values['keys']}, with answers.csv"),
        ]
    )


def check_text(path: Path, found: CheckReport) -> str:
    data = {True: "as generated", False: "changed since it was generated", None: "could not be read"}
    working = f"sound: {found.formulas_checked:,} formulas are intact and agree with Python"
    lines = [("Workbook", str(path)), ("Data", data[found.data_unchanged])]
    if found.roc_auc is not None:
        lines.append(("AUC", f"{found.roc_auc:.4f}, by Python, for the data in it"))
    lines.append(("Working", working if found.sound else f"NOT sound. Findings: {len(found.findings):,}"))
    # Every cause is named. What follows from one can fill thousands of cells.
    effects = [finding for finding in found.findings if finding.is_effect]
    shown = [finding for finding in found.findings if not finding.is_effect] + effects[:_MOST_FINDINGS]
    details = [f"  {finding}" for finding in shown]
    if len(effects) > _MOST_FINDINGS:
        details.append(f"  and {len(effects) - _MOST_FINDINGS:,} more wrong values; --json lists them all")
    return "\n".join([_aligned(lines), *details])
