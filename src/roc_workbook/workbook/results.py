"""What a run reports, for JSON and Python. A result has the same name there as in the workbook."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from roc_workbook.cases.tally import COUNT_ROLES
from roc_workbook.errors import quoted
from roc_workbook.layout.placement import Placement
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.xlsx.engine import engine_name

_FIXED_ORDER = {
    "size": "The order is fixed, for speed: labels, filters and the threshold are live, scores are not.",
    "near_ties": "The order is fixed, since some scores are too close for a spreadsheet to tell apart.",
    "folded": "The cases are folded into fewer rows, which changes no result.",
}


def result_values(predictors: Sequence[Predictor], placement: Placement) -> dict[str, Any]:
    first, plan = predictors[0], predictors[0].plan
    source, values = (
        plan.source,
        {name: _plain(value) for name, value in (plan.study.results | plan.facts).items()},
    )
    for predictor in predictors:
        tally = predictor.table.tally
        own = {
            "score_column": predictor.table.name,
            "positive_name": tally.positive_name,
            "negative_name": tally.negative_name,
            "lower_is_positive": predictor.scale.lower_is_positive,
            "fixed_order": plan.why_fixed or None,
        }
        values |= {name + predictor.suffix: value for name, value in own.items()}
        if predictor.table.groups:
            groups = values["groups" + predictor.suffix]
            groups[:] = [
                {"name": _name(name)} | row for name, row in zip(predictor.table.groups, groups, strict=True)
            ]
            del groups[0]["z"], groups[0]["p_value"]
        if plan.options.bands:
            bands = placement.tables["bands" + predictor.suffix].table.columns[:3]
            ranges = _plain({column.name: column.values for column in bands})
            values["bands" + predictor.suffix] = [
                a | b for a, b in zip(ranges, values["bands" + predictor.suffix], strict=True)
            ]
    if plan.study.claim:
        values |= {
            "claim_matches": plan.study.claim_matches,
            "claim_verdict": first["claim_verdict"].expected,
        }
    return values | {
        "all_checks": first["all_checks"].expected,
        "models": len(predictors),
        "label_column": source.columns.get("label"),
        "count_columns": [name for role, name in source.columns.items() if role in COUNT_ROLES],
        "weight_column": source.columns.get("weight"),
        "group_column": source.columns.get("group"),
        "rows_read": source.rows_read,
        "rows_dropped": source.rows_dropped,
        "notes": [*(note.text for note in source.notes), *plan.template.notes, *_notes(predictors)],
        "formulas_checked": placement.count_formulas(),
        "engine": engine_name(),
    }


def _name(group: object) -> str:
    return str(group).upper() if isinstance(group, bool) else str(group)


def _plain(value: Any) -> Any:
    """Python's own types, None for undefined, and a table as a list of rows."""
    if isinstance(value, dict):
        return [dict(zip(value, map(_plain, row), strict=True)) for row in zip(*value.values(), strict=True)]
    value = value.item() if isinstance(value, np.generic) else value
    return None if value != value else value


def _notes(predictors: Sequence[Predictor]) -> Iterator[str]:
    for predictor in predictors:
        whose = "" if predictor.alone else f" in {quoted(predictor.table.name)}"
        if (auc := predictor.result("roc_auc")) < 0.5:
            remedy = "leave out" if predictor.scale.lower_is_positive else "add"
            how = (
                f"{remedy} --lower-is-positive"
                if predictor.alone and not predictor.plan.options.directions
                else "change --direction"
            )
            yield (
                f"The scores{whose} look inverted. Reversed, they give {1 - auc:.4f}; to reverse them, {how}."
            )
        if predictor.threshold_too_close:
            yield (
                f"The threshold is too close to a score{whose} for a spreadsheet, "
                "so the workbook shows no counts at it."
            )
    plan = predictors[0].plan
    if plan.why_fixed:
        offer = " For a live sort, which is slower, add --spare-rows with the number of cases to come, or 0."
        yield _FIXED_ORDER[plan.why_fixed] + (offer if plan.could_be_live else "")
    if plan.slow_to_edit:
        yield (
            f"The sort is live for {predictors[0].rows:,} rows, and takes time after each edit: "
            "in LibreOffice, about 4 seconds for 5,000 cases of one model, 15 for 10,000 and 50 for 20,000."
        )
