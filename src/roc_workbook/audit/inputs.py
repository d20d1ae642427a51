"""The data that a saved workbook holds now, read by the rules of its Data sheet."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from roc_workbook.arrays import Array, Floats, Ints, numbers_or_nan, objects
from roc_workbook.cases import COUNT_ROLES, SCORE_ROLES, ScoreTable
from roc_workbook.digests import entries_hash, numbers_hash, restored, same_scores
from roc_workbook.record import Plan, Record
from roc_workbook.sheets.data import INPUT_NAMES
from roc_workbook.sheets.model import suffix_of
from roc_workbook.stats.analysis import Analysis
from roc_workbook.stats.order import Order
from roc_workbook.text import trimmed
from roc_workbook.verify.engine import CellError


def column_names(plan: Plan, number: int) -> dict[str, str]:
    """The defined name of each column that holds a model's data."""
    suffix = suffix_of(number)
    names = {
        role: INPUT_NAMES[role] + suffix * (role in SCORE_ROLES or not plan.mirrored) for role in plan.roles
    }
    extras = {
        "case_ids": plan.id_name is not None,
        "band_ends": plan.fixed == "folded",
        "fixed_ranks": plan.fixed,
        "sorted_scores": plan.fixed,
    }
    return names | {name: name + suffix for name, present in extras.items() if present}


def analysis_of(record: Record, number: int, entered: Mapping[str, Any]) -> tuple[Analysis, bool]:
    """The model's cases as they stand, and whether they are the generated ones."""
    plan, lower = record.plans[number - 1], record.settings.lower_is_positive
    columns = {role: entered[name] for role, name in column_names(plan, number).items()}
    entries = {role: columns[role] for role in plan.roles}
    scores = plan.levels(entries["grade"] if plan.grades else entries["score"])
    band_ends = plan.levels(columns["band_ends"]) if "band_ends" in columns else None
    problems, positives, negatives = _counted(plan, entries, scores, band_ends)
    sound = (problems == "") & ~np.isnan(scores)
    table = ScoreTable(
        plan.name,
        plan.classes,
        np.where(sound, scores, np.nan),
        np.where(sound, positives, 0).astype(np.int64),
        np.where(sound, negatives, 0).astype(np.int64),
        entries,
        columns.get("case_ids"),
        plan.id_name or "",
        tuple(plan.grades),
        band_ends,
        problems,
        entered["typed_below" + suffix_of(number)],
    )
    unchanged = same_scores(scores, plan.digest) and entries_hash(table) == plan.digest.entries
    if not plan.fixed:
        return Analysis(table, lower), unchanged and not table.typed_below
    ranks = np.nan_to_num(numbers_or_nan(columns["fixed_ranks"])).astype(np.int64)
    if numbers_hash(ranks) != plan.digest.ranks:
        # The comparison of constants then names the ranks that were typed over.
        ranks = Order.of(np.nan_to_num(restored(scores, plan.digest)), lower).ranks
    rows = Order(ranks).rows
    # A spreadsheet compares an empty cell as 0.
    compared = np.where([value is None for value in entries.get("score", scores)], 0, scores)
    changed = rows[compared[rows] != numbers_or_nan(columns["sorted_scores"])]
    table = replace(table, changed_rows=tuple(changed.tolist()))
    return Analysis(table, lower, ranks), unchanged and not table.typed_below


def _counted(
    plan: Plan, entries: Mapping[str, Array], scores: Floats, band_ends: Floats | None
) -> tuple[Array, Floats | Ints, Floats | Ints]:
    """Each row's problem, its positives and its negatives. A later problem hides an earlier one."""
    problems = np.full(len(scores), "", dtype=object)
    counts = {role: numbers_or_nan(entries[role]) for role in COUNT_ROLES if role in entries}
    for values in counts.values():
        problems[~((values >= 0) & (values == np.floor(values)))] = "bad_count"
    if "label" in entries:
        keys, classes = objects([*map(trimmed, entries["label"].tolist())]), plan.classes
        known = plan.known_labels or [classes.positive_label, classes.negative_label]
        valid = keys != "" if None in known else np.isin(keys, objects([*map(trimmed, known)]))
        if plan.known_labels:
            # That list tells a number from its digits typed as text.
            numbers = objects([trimmed(label) for label in known if not isinstance(label, str)])
            valid &= ~(np.isin(keys, numbers) & [isinstance(label, str) for label in entries["label"]])
        problems[~valid] = "bad_label"
        sizes = counts.get("count", np.ones(len(scores)))
        positives = sizes * (keys == trimmed(classes.positive_label))
        negatives = sizes - positives
    else:
        positives = counts["given_positives"]
        negatives = counts["total"] - positives if "total" in counts else counts["given_negatives"]
        problems[negatives < 0] = "bad_count"
        if band_ends is not None and not plan.grades:
            problems[(positives > 0) & (band_ends != scores)] = "bad_count"
    problems[np.isnan(scores)] = "bad_score"
    if not plan.fixed:
        for row in np.flatnonzero(np.isnan(scores)):
            others = [values[row] for role, values in entries.items() if role != "score"]
            if any(isinstance(value, CellError) for value in others):
                problems[row] = "bad_label"
            elif not any(map(trimmed, others)) and (plan.grades or entries["score"][row] is None):
                problems[row] = ""
    return problems, positives, negatives
