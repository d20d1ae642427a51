"""Options as typed, to the values in the workbook's inputs. Those that do not fit the cases are refused."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from roc_workbook import limits
from roc_workbook.cases.table import Cases
from roc_workbook.errors import InputError, listing, option_name, quoted
from roc_workbook.options import Options, given, refuse_beside
from roc_workbook.reading.cells.numbers import decimals_typed, read_option
from roc_workbook.stats import cutoffs
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.study import INPUTS

_Item = TypeVar("_Item")


def refuse_unfit(cases: Cases, options: Options) -> None:
    chosen, first = given(options), cases.tables[0]
    if cases.one_vs_rest:
        refuse_beside("--one-vs-rest", chosen, ["exercise", "baseline_auc", "claimed_auc", "claimed_gini"])
    elif len(cases.tables) > 1:
        refuse_beside("More than one --score-column", chosen, ["exercise"])
    if all(table.scale.grades for table in cases.tables):
        refuse_beside("--score-order", chosen, ["round_scores"])
    if first.id_name:
        refuse_beside("--id-column", chosen, ["fold"])
    if first.tally.weighted:
        refuse_beside("--weight-column", chosen, ["exercise"])
        least, most = limits.WEIGHTS
        classes = (first.entries["weight"][cases > 0] for cases in (first.positives, first.negatives))
        if not all(least <= weights.max() <= most for weights in classes):
            raise InputError(
                f"The largest weight in each class must be from {least:g} to {most:g}, since a spreadsheet "
                "has to square it. Multiply all weights by the same constant, which changes no rate."
            )
    if not len(first):
        refuse_beside("--blank", chosen, ["exercise", "fold", "round_scores"])


def for_each(typed: Sequence[_Item], predictors: int, option: str, default: _Item) -> list[_Item]:
    if len(typed) not in (0, 1, predictors):
        raise InputError(
            f"{option} is given {len(typed)} times for {predictors} score column{'s' * (predictors > 1)}. "
            "Give it once for all, or once for each, in order."
        )
    return list(typed) if len(typed) == predictors else [typed[0] if typed else default] * predictors


def shared_inputs(options: Options) -> dict[str, float]:
    """What every model has."""
    inputs = {name: entry.default for name, entry in INPUTS.items() if entry.default is not None}
    level = read_option(options.confidence, "--confidence")
    level = round(level / 100, 12) if level >= 100 * limits.LEAST_CONFIDENCE else level
    if not limits.LEAST_CONFIDENCE <= level <= limits.MOST_CONFIDENCE:
        raise InputError(
            f"--confidence must be from 50% to 99.999%, such as 0.95, not {quoted(options.confidence)}."
        )
    inputs["confidence"] = level
    if options.max_fpr is not None:
        inputs["max_fpr"] = _within(options.max_fpr, "max_fpr", INPUTS["max_fpr"].low, "0.1 or 10%")
    return inputs


def first_inputs(options: Options) -> dict[str, float]:
    """What is asked of the first model alone."""
    inputs = {}
    if options.baseline_auc is not None:
        inputs["baseline_auc"] = _within(options.baseline_auc, "baseline_auc", 0)
    for name, low in (("claimed_auc", 0), ("claimed_gini", -1)):
        if (typed := getattr(options, name)) is not None:
            inputs[name] = _within(typed, name, low)
            # With no decimals, a claim of 1 would match every AUC from 0.5 up.
            digits = max(decimals_typed(typed), 2 * inputs[name].is_integer())
            inputs["claimed_digits"] = min(digits, limits.CLAIM_DIGITS)
    return inputs


def _within(typed: float | str, name: str, low: float, example: str = "0.84 or 84%") -> float:
    if low <= (value := read_option(typed, option_name(name))) <= 1:
        return value
    least = np.format_float_positional(low, trim="-")
    raise InputError(
        f"{option_name(name)} must be from {least} to 1, such as {example}, not {quoted(typed)}."
    )


def starting_threshold(ranked: RankedTable, typed: float | str | None, exercise: bool) -> tuple[float, str]:
    """As a level, and why it starts there."""
    scale, curve = ranked.table.scale, ranked.curve
    if typed is not None and scale.grades:
        if np.isnan(level := float(scale.levels([typed])[0])):
            raise InputError(
                f"--threshold must be one of the grades ({listing(scale.grades)}), not {quoted(typed)}."
            )
        return level, "given"
    if typed is not None:
        return read_option(typed, "--threshold"), "given"
    if not scale.grades and cutoffs.usual_threshold_applies(ranked.table.scores):
        return cutoffs.USUAL_THRESHOLD, "usual"
    if exercise:
        # The student is told the threshold, and asked for the best cutoff.
        others = curve.cutoffs[1:][~cutoffs.best_points(curve)[1:]]
        others = others if len(others) else curve.cutoffs[1:]
        return float(others[(len(others) - 1) // 2]), "middle"
    return float(curve.cutoffs[ranked.best_point]), "best"
