"""The short result that the command prints."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from roc_workbook.check.report import CheckReport
from roc_workbook.errors import quoted
from roc_workbook.result import Result
from roc_workbook.stats.study import suffix_of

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
    used = {
        "labels": [result.label_column],
        "scores": _each(result, "score_column"),
        "counts": result.count_columns,
        "weights": [result.weight_column],
        "groups": [result.group_column],
    }
    yield (
        "Columns",
        "; ".join(f"{what} {', '.join(map(quoted, names))}" for what, names in used.items() if any(names)),
    )
    directions = ["lower" if lower else "higher" for lower in _each(result, "lower_is_positive")]
    direction = f"a {directions[0]} score means more likely positive"
    if len(set(directions)) > 1:
        pairs = zip(directions, used["scores"], strict=True)
        direction = "more likely positive is " + ", ".join(f"a {way} {quoted(name)}" for way, name in pairs)
    by_class = "macro_auc" in result.values
    yield "Positive", f"{'each class in turn' if by_class else quoted(result.positive_name)}; {direction}"
    cases = f"{result.positive_cases + result.negative_cases:,}"
    if not by_class:
        cases += f": {result.positive_cases:,} positive, {result.negative_cases:,} negative"
    dropped = (
        f" ({result.rows_dropped:,} of {result.rows_read:,} rows dropped)" if result.rows_dropped else ""
    )
    yield "Cases", cases + dropped


def _figure(value: float | None, form: str = ".4f") -> str:
    return "not estimable" if value is None else format(value, form)


def _auc(result: Result, auc: float | None, low: float | None, high: float | None) -> str:
    if auc is None:
        return "only one class"
    level = f"{100 * result.confidence:g}% interval"
    return f"{auc:.4f} ({'interval not estimable' if low is None else f'{level} {low:.4f} to {high:.4f}'})"


def _against_first(p_value: float | None) -> str:
    return "" if p_value is None else f"; against the first, p = {p_value:.3g}"


def _figure_lines(result: Result) -> Iterator[tuple[str, str]]:
    for number in range(1, result.models + 1):
        yield from _model_lines(result, suffix_of(number))
    if "macro_auc" in result.values:
        yield "Averages", f"macro AUC {result.macro_auc:.4f}, weighted AUC {result.weighted_auc:.4f}"
        return
    whose = f" for {quoted(result.score_column)}" if result.models > 1 else ""
    yield "Gini", f"{result.gini:.4f}{whose}"
    sign, cutoff = "<=" if result.lower_is_positive else ">=", result.shortest_cutoff
    shown = cutoff if isinstance(cutoff, str) else repr(cutoff).removesuffix(".0")
    yield "Best cutoff", f"{sign} {shown} (J = {result.youden_j:.4f}){whose}"
    if "baseline_auc" in result.values:
        yield (
            "Baseline",
            f"p-value of a fall from {result.baseline_auc:g}: {_figure(result.baseline_p_value, '.3g')}",
        )
    if "claim_matches" in result.values:
        yield "Claim", result.claim_verdict
        yield "Matches", ", ".join(result.claim_matches) or "none"


def _model_lines(result: Result, suffix: str) -> Iterator[tuple[str, str]]:
    def own(name: str) -> Any:
        return result.values.get(name + suffix)

    text = _auc(result, own("roc_auc"), own("logit_lower"), own("logit_upper"))
    if result.models > 1:
        text += f" for {quoted(own('score_column'))}" + _against_first(
            own("paired_p_value") if suffix else None
        )
    yield "AUC", text
    if own("roc_auc_before_rounding") is not None:
        yield "Rounding", f"AUC {own('roc_auc_before_rounding'):.6f} before, {own('roc_auc'):.6f} after"
    for group in own("groups") or ():
        auc = _auc(result, group["roc_auc"], group["logit_lower"], group["logit_upper"])
        yield (
            "Group",
            f"{quoted(group['name'])}, {group['cases']:,} cases: {auc}{_against_first(group.get('p_value'))}",
        )
    if own("groups"):
        yield (
            "Groups",
            f"mean AUC {_figure(own('group_mean_auc'))}, standard deviation {_figure(own('group_sd_auc'))}",
        )
    if own("partial_auc") is not None:
        yield (
            "Partial AUC",
            f"{own('partial_auc'):.4f} up to FPR {result.max_fpr:g}; "
            f"standardised {own('partial_auc_standardized'):.4f}",
        )
    if own("brier_score") is not None:
        yield (
            "Calibration",
            f"Brier score {own('brier_score'):.4f}, "
            f"observed to expected {_figure(own('observed_to_expected'))}",
        )


def variants_text(values: Mapping[str, Any]) -> str:
    aucs = f"AUC from {values['lowest_auc']:.3f} to {values['highest_auc']:.3f}"
    return _aligned(
        [
            ("Variants", f"{values['variants']} of {values['cases']} cases, {aucs}, seed {values['seed']}"),
            *(("Note", note) for note in values["notes"]),
            ("Students", values["students"]),
            ("Keys", f"{values['keys']}, with answers.csv"),
        ]
    )


def marks_text(values: Mapping[str, Any]) -> str:
    files = values["submissions"]
    marked = [file for file in files if file["variant"]]
    mean = sum(file["points"] / file["out_of"] for file in marked) / (len(marked) or 1)
    return _aligned(
        [
            (
                "Marked",
                f"{len(marked)} of {len(files)} files"
                + f", with {mean:.0%} of the points on average" * bool(marked),
            ),
            *(
                ("Look at", f"{file['file']!r}: {', '.join(file['flags']).replace('_', ' ')}")
                for file in files
                if file["flags"]
            ),
            *(("Missing", name) for name in values["missing"]),
            *(("Note", note) for note in values["notes"]),
            ("Gradebook", values["gradebook"]),
            ("For import", values["csv"]),
            ("Feedback", values["feedback"]),
        ]
    )


def check_text(path: Path, found: CheckReport) -> str:
    data = {True: "as generated", False: "changed since it was generated", None: "could not be read"}
    working = f"sound: {found.formulas_checked:,} formulas are intact and agree with Python"
    lines = [("Workbook", str(path)), ("Data", data[found.data_unchanged])]
    if found.roc_auc is not None:
        lines.append(("AUC", f"{found.roc_auc:.4f}, by Python, for the data in it"))
    lines.append(("Working", working if found.sound else f"NOT sound. Findings: {len(found.findings):,}"))
    lines += [("Note", note) for note in found.notes]
    # Every cause is named. What follows from one can fill thousands of cells.
    effects = [finding for finding in found.findings if finding.is_effect]
    shown = [finding for finding in found.findings if not finding.is_effect] + effects[:_MOST_FINDINGS]
    details = [f"  {finding}" for finding in shown]
    if len(effects) > _MOST_FINDINGS:
        details.append(f"  and {len(effects) - _MOST_FINDINGS:,} more wrong values; --json lists them all")
    return "\n".join([_aligned(lines), *details])
