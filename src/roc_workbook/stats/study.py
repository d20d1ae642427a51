"""Every named result, from the cases and the inputs alone."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import sum_of_products
from roc_workbook.stats import bands, conventions, cutoffs, groups, uncertainty
from roc_workbook.stats.confusion import COUNTS, MEASURES
from roc_workbook.stats.curve import ratio
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.ranking import too_close


class Input(NamedTuple):
    low: float
    high: float
    # None for one that a workbook has only on request.
    default: float | None = None


# What a reader may type once for all models. Each model has a threshold besides.
INPUTS = {
    "confidence": Input(limits.LEAST_CONFIDENCE, limits.MOST_CONFIDENCE, 0.95),
    "prevalence": Input(0, 1, 0.1),
    "false_positive_cost": Input(0, 1e15, 1),
    "false_negative_cost": Input(0, 1e15, 5),
    "least_sensitivity": Input(0, 1, 0.9),
    "least_specificity": Input(0, 1, 0.9),
    "max_fpr": Input(1e-6, 1),
    "baseline_auc": Input(0, 1),
    "claimed_auc": Input(-1, 1),
    "claimed_gini": Input(-1, 1),
    "claimed_digits": Input(0, limits.CLAIM_DIGITS),
}
CONVENTIONS = (
    *("standard", "reversed", "ties_as_wins", "ties_as_losses", "row_order", "hard_predictions"),
    *("gini_reported", "auc_reported", "deciles", "missing_as_lowest", "missing_as_highest"),
    *("mean_of_groups", "unweighted"),
)
# Results that are tables: a mapping of columns.
TABLES = ("groups", "bands")


def suffix_of(number: int) -> str:
    """What a model's names end in."""
    return "" if number == 1 else f"_{number}"


@dataclass(frozen=True)
class StudyDesign:
    """What the results depend on, beyond what a reader can edit."""

    one_vs_rest: bool = False
    folded: bool = False
    bands: bool = False
    scoreless: tuple[float, float] = (0, 0)

    @property
    def rows_apart(self) -> bool:
        """Whether each class was folded into rows of its own."""
        return self.folded and self.one_vs_rest


@dataclass(frozen=True)
class Study:
    ranked_tables: Sequence[RankedTable]
    # For each model. A threshold is a level, and an input that cannot be used is NaN.
    inputs: Sequence[Mapping[str, float]]
    design: StudyDesign

    @cached_property
    def ready(self) -> bool:
        return all(ranked.ready for ranked in self.ranked_tables)

    @cached_property
    def results(self) -> dict[str, Any]:
        """By name, with NaN for undefined. Until the data is ready, only the inputs are defined."""
        results: dict[str, Any] = {}
        for number, (ranked, inputs) in enumerate(zip(self.ranked_tables, self.inputs, strict=True), 1):
            own = _of_one_model(ranked, inputs, self.design)
            if number > 1 and not self.design.one_vs_rest:
                own |= _paired(self.ranked_tables[0], ranked, self.inputs[0]["confidence"])
            results |= {name + suffix_of(number): value for name, value in own.items()}
            results["threshold" + suffix_of(number)] = ranked.table.scale.show(inputs["threshold"])
        if "paired_z_2" in results:
            results |= {name: results[f"{name}_2"] for name in ("paired_z", "paired_p_value")}
        if self.design.one_vs_rest:
            aucs, sizes = np.array([(a.curve.auc, a.curve.total_positives) for a in self.ranked_tables]).T
            results |= {"macro_auc": aucs.mean(), "weighted_auc": ratio(aucs @ sizes, sizes.sum())}
        first = self.inputs[0]
        if "baseline_auc" in first:
            fall, weighted = (
                first["baseline_auc"] - results["roc_auc"],
                self.ranked_tables[0].table.tally.weighted,
            )
            statistic = uncertainty.z_score(fall, results["delong_se"], weighted)
            results |= {
                "baseline_statistic": statistic,
                "baseline_p_value": uncertainty.upper_tail(statistic),
            }
        if self.claim:
            ours = results["gini" if self.claim == "claimed_gini" else "roc_auc"]
            results["claim_gap"] = first[self.claim] - ours
        if not self.ready:
            kept = ("threshold", *TABLES)
            results = {name: value if name in kept else np.nan for name, value in results.items()}
        for number, inputs in enumerate(self.inputs, 1):
            results |= {name + suffix_of(number): inputs[name] for name in INPUTS if name in inputs}
        return results

    @property
    def claim(self) -> str:
        """The name of the input that holds another tool's figure, if any."""
        return next((name for name in ("claimed_auc", "claimed_gini") if name in self.inputs[0]), "")

    @cached_property
    def reported(self) -> dict[str, float]:
        """What a tool with each convention would have claimed for the first model."""
        results = self.results
        aucs = conventions.conventions(self.ranked_tables[0], self.design.folded, self.design.scoreless)
        aucs["hard_predictions"] = (results["recall"] + results["specificity"]) / 2
        if "group_mean_auc" in results:
            aucs["mean_of_groups"] = results["group_mean_auc"]
        figures = aucs | {"gini_reported": results["gini"]}
        if self.claim == "claimed_gini":
            figures = {name: 2 * auc - 1 for name, auc in aucs.items()} | {"auc_reported": results["roc_auc"]}
        return {name: figures[name] if self.ready else np.nan for name in CONVENTIONS if name in figures}

    @property
    def claim_matches(self) -> list[str]:
        inputs = self.inputs[0]
        reach = conventions.claim_reach(inputs["claimed_digits"]) + conventions.CLAIM_TOLERANCE
        return [name for name, figure in self.reported.items() if abs(figure - inputs[self.claim]) <= reach]


def _of_one_model(ranked: RankedTable, inputs: Mapping[str, float], design: StudyDesign) -> dict[str, Any]:
    curve, table, z = ranked.curve, ranked.table, uncertainty.z_value(inputs["confidence"])
    results: dict[str, Any] = {
        "roc_auc": curve.auc,
        "gini": curve.gini,
        "total_positives": curve.total_positives,
        "total_negatives": curve.total_negatives,
        "positive_cases": int(table.sides[0].cases.sum()),
        "negative_cases": int(table.sides[1].cases.sum()),
        "pairs_won": curve.pairs_won,
        "pairs_tied": curve.pairs_tied,
        "mann_whitney_u": curve.pairs_won + curve.pairs_tied / 2,
        "ks_statistic": curve.ks_statistic,
        "average_precision": curve.average_precision,
        **_chosen_cutoffs(ranked, inputs),
        **_at_threshold(ranked, inputs, z),
        **_uncertainty(ranked, z),
    }
    if design.folded:
        last_flagged = curve.cutoffs[ranked.point_at(inputs["threshold"])]
        results["threshold_in_effect"] = table.scale.show(last_flagged if results["recall"] >= 0 else np.nan)
    if "max_fpr" in inputs:
        width = inputs["max_fpr"]
        area = curve.partial_auc(width) if width > 0 else np.nan
        standardized = (1 + (area - width**2 / 2) / (width - width**2 / 2)) / 2
        results |= {"partial_auc": area, "partial_auc_standardized": standardized}
    if table.groups:
        results["groups"] = groups.group_columns(ranked, z)
        results |= groups.group_summary(results["groups"]["roc_auc"])
    if design.bands:
        calibrated = table.scale.are_probabilities(table.scores)
        results["bands"] = bands.band_columns(ranked, calibrated)
        results |= bands.calibration(ranked) if calibrated else {}
    return results


def chosen_points(ranked: RankedTable, inputs: Mapping[str, float]) -> dict[str, int]:
    """The point that each rule picks, and point 0 for a rule whose input cannot be used."""
    curve = ranked.curve
    costs = cutoffs.costs(curve, inputs["false_positive_cost"], inputs["false_negative_cost"])
    return {
        "best": ranked.best_point,
        "cost": cutoffs.cheapest_point(curve, costs),
        "sensitivity": cutoffs.point_for_sensitivity(curve, inputs["least_sensitivity"]),
        "specificity": cutoffs.point_for_specificity(curve, inputs["least_specificity"]),
    }


def _chosen_cutoffs(ranked: RankedTable, inputs: Mapping[str, float]) -> dict[str, Any]:
    curve, show, best = ranked.curve, ranked.table.scale.show, ranked.best_point
    return {
        **{f"{rule}_cutoff": show(curve.cutoffs[at]) for rule, at in chosen_points(ranked, inputs).items()},
        "shortest_cutoff": show(ranked.table.scale.sign * min(shortened_cutoffs(ranked))),
        "youden_j": float(curve.j.max()),
        "best_cutoff_sensitivity": float(curve.tpr[best]),
        "best_cutoff_specificity": 1 - float(curve.fpr[best]),
    }


def next_score_after_best(ranked: RankedTable) -> float:
    table = ranked.table
    best = float(table.scale.sign * ranked.curve.cutoffs[ranked.best_point])
    tops = table.scale.sign * table.entries.get("band_end", table.scores)
    return float(tops[tops < best].max(initial=-np.inf))


def shortened_cutoffs(ranked: RankedTable) -> list[float]:
    """The best cutoff at each number of decimals, turned so that higher means more positive."""
    table = ranked.table
    best = float(table.scale.sign * ranked.curve.cutoffs[ranked.best_point])
    tops = table.scale.sign * table.entries.get("band_end", table.scores)
    return cutoffs.cut_short(best, float(tops[tops < best].max(initial=-np.inf)))


def _at_threshold(ranked: RankedTable, inputs: Mapping[str, float], z: float) -> dict[str, float]:
    threshold = inputs["threshold"]
    matrix = ranked.confusion(threshold)
    results = {name: getattr(matrix, name) for name in MEASURES}
    predictive = matrix.at_prevalence(inputs["prevalence"])
    results["ppv_at_prevalence"], results["npv_at_prevalence"] = predictive
    shares = {"sensitivity": matrix.recall, "specificity": matrix.specificity}
    for (name, share), side in zip(shares.items(), ranked.table.sides, strict=True):
        results |= _ends(name, uncertainty.wilson_interval(share, side.effective_size, z))
    counts = dict(zip(COUNTS, astuple(matrix), strict=True))
    if np.isnan(threshold):
        return dict.fromkeys(counts | results, np.nan)
    # Python can count at a threshold that a spreadsheet cannot compare.
    return counts | (
        dict.fromkeys(results, np.nan) if too_close(ranked.curve.cutoffs, threshold) else results
    )


def _uncertainty(ranked: RankedTable, z: float) -> dict[str, float]:
    auc, se = ranked.curve.auc, ranked.delong.se
    sizes = (side.effective_size for side in ranked.table.sides)
    return {
        "delong_se": se,
        **_ends("delong", uncertainty.plain_interval(auc, z * se)),
        **_ends("logit", uncertainty.logit_interval(auc, z * se)),
        "hanley_mcneil_se": uncertainty.hanley_mcneil_se(auc, *sizes),
    }


def _paired(first: RankedTable, other: RankedTable, confidence: float) -> dict[str, float]:
    weighted = first.table.tally.weighted
    mean, se = first.curve.auc - other.curve.auc, first.delong.less(other.delong).se
    if weighted:
        # Case by case, since much the same rounding is in both models' shares, and so drops out.
        differences = first.placements[0] - other.placements[0]
        mean = ratio(sum_of_products(first.table.sides[0].amount, differences), first.curve.total_positives)
    z = uncertainty.z_score(mean, se, weighted)
    margin = uncertainty.z_value(confidence) * se
    return {
        "auc_difference": mean,
        "paired_se": se,
        **_ends("auc_difference", (mean - margin, mean + margin)),
        "paired_z": z,
        "paired_p_value": uncertainty.two_sided_p(z),
    }


def _ends(name: str, interval: tuple[float, float]) -> dict[str, float]:
    return {f"{name}_lower": interval[0], f"{name}_upper": interval[1]}
