"""What a run reports. A result has the same name here, in the JSON and in the workbook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from roc_workbook.arrays import is_number
from roc_workbook.cases import COUNT_ROLES
from roc_workbook.placement import Placement
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.reconciliation import claim_matches
from roc_workbook.stats.headlines import COUNTS, INTERVALS

# Those that are words for grades. For any other, words in the cell mean that it is undefined.
_CUTOFFS = ("threshold", "best_cutoff")
RESULT_NAMES = (
    *("roc_auc", "gini", "total_positives", "total_negatives", *_CUTOFFS, *COUNTS, "youden_j"),
    *("best_cutoff_sensitivity", "best_cutoff_specificity", "pairs_won", "pairs_tied", "mann_whitney_u"),
    *("precision", "recall", "specificity", "false_positive_rate", "accuracy", "npv", "f1_score"),
    *("odds_ratio", "lift", "positive_likelihood_ratio", "negative_likelihood_ratio"),
    *("sensitivity_lower", "sensitivity_upper", "specificity_lower", "specificity_upper"),
    *("ks_statistic", "average_precision", "confidence", "delong_se", *INTERVALS, "hanley_mcneil_se"),
    *("baseline_auc", "baseline_statistic", "baseline_p_value", "claimed_auc", "claimed_gini"),
    *("auc_difference", "paired_se", "paired_z", "paired_p_value", "macro_auc", "weighted_auc"),
    *("threshold_in_effect", "roc_auc_before_rounding"),
)


@dataclass(frozen=True, repr=False)
class Result:
    """Each result is an attribute, such as `result.roc_auc`. An undefined one is None."""

    path: Path
    values: Mapping[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name in (values := self.__dict__.get("values", ())):
            return values[name]
        raise AttributeError(f"this workbook has no result {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.values]

    def __repr__(self) -> str:
        figures = (f"{name}={_short(value)}" for name, value in self.values.items() if _is_auc(name))
        return f"Result({', '.join([f'path={str(self.path)!r}', *figures])})"

    def _repr_html_(self) -> str:
        """What a notebook shows: a row for each model or class."""
        names = ["score_column", "positive_name", "total_positives", "total_negatives"]
        names += ["roc_auc", "logit_lower", "logit_upper", "gini"]
        suffixes = [name.removeprefix("roc_auc") for name in self.values if _is_auc(name)]
        rows = [names, *([_short(self.values.get(name + suffix)) for name in names] for suffix in suffixes)]
        table = "".join(
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for tag, row in zip(["th", *["td"] * len(suffixes)], rows, strict=True)
        )
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.values.get("notes", ()))
        return f"<table><caption>{escape(str(self.path))}</caption>{table}</table>{notes}"

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {**self.values, "path": str(self.path)}


def _is_auc(name: str) -> bool:
    return name.rstrip("_0123456789") == "roc_auc"


def _short(value: object) -> str:
    return f"{value:.4f}".removesuffix(".0000") if isinstance(value, float) else str(value)


def result_values(models: Sequence[Model], placement: Placement) -> dict[str, Any]:
    first, provenance = models[0], models[0].record.provenance
    values: dict[str, Any] = {}
    for model in models:
        values |= {name + model.suffix: value for name, value in _model_values(model, placement).items()}
    if first.record.settings.claim:
        values |= {"claim_matches": claim_matches(first), "claim_verdict": first["claim_verdict"].expected}
    return values | {
        "all_checks": placement.cells["all_checks"].cell.value,
        "models": len(models),
        "label_column": provenance.columns.get("label"),
        "count_columns": [name for role, name in provenance.columns.items() if role in COUNT_ROLES],
        "lower_is_positive": first.lower,
        "rows_read": provenance.rows_read,
        "rows_dropped": sum(provenance.dropped.values()),
        "notes": list(provenance.notes),
        "formulas_checked": placement.count_formulas(),
        "engine": provenance.engine,
    }


def _model_values(model: Model, placement: Placement) -> dict[str, Any]:
    plan, values = model.plan, {}
    for name in RESULT_NAMES:
        if placed := placement.cells.get(name + model.suffix):
            value = placed.cell.value
            is_grade = name in (*_CUTOFFS, "threshold_in_effect") and value in plan.grades
            values[name] = value if is_number(value) or is_grade else None
    # Python can count at a threshold that a spreadsheet cannot compare.
    values |= {name: plan.figures[name] for name in COUNTS if name in plan.figures}
    return values | {
        "score_column": plan.name,
        "positive_name": plan.classes.positive_name,
        "negative_name": plan.classes.negative_name,
        "fixed_order": plan.fixed or None,
    }
