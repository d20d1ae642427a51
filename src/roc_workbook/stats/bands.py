"""The decile or rating table, and calibration."""

import numpy as np

from roc_workbook.arrays import Array, Floats, Ints
from roc_workbook.cases.table import ScoreTable
from roc_workbook.stats.curve import Curve, ratio, ratios
from roc_workbook.stats.ranked_table import RankedTable

DECILES = 10


def band_numbers(curve: Curve, bands: int) -> Array:
    """Each point's band: the ceiling of bands × its share of the cases flagged."""
    return np.asarray(-(-bands * (curve.tp + curve.fp) // ((curve.total or 1) * (1 + curve.slack))))


def decile_points(curve: Curve) -> Ints:
    """The point at which each decile ends, after point 0."""
    last = np.searchsorted(band_numbers(curve, DECILES), np.arange(DECILES + 1), side="right") - 1
    return np.maximum.accumulate(np.arange(len(curve.tp)) * curve.observed)[last]


def grade_levels(table: ScoreTable) -> Floats:
    """From the most positive grade on."""
    return np.arange(1.0, len(table.scale.grades) + 1)[:: -table.scale.sign]


def band_points(ranked: RankedTable) -> Ints:
    """The point at which each band ends, after point 0."""
    if not ranked.table.scale.grades:
        return decile_points(ranked.curve)
    return np.array([0, *map(ranked.point_at, grade_levels(ranked.table))])


def calibration_terms(table: ScoreTable) -> tuple[Floats, Floats]:
    """For each row, the sum of its cases' scores and of their squared errors."""
    (positives, negatives), scores = (side.amount for side in table.sides), table.scores
    means, squares = table.entries.get("mean_score", scores), table.entries.get("mean_square", scores**2)
    return positives * scores + negatives * means, positives * (1 - scores) ** 2 + negatives * squares


def calibration(ranked: RankedTable) -> dict[str, float]:
    expected, errors = calibration_terms(ranked.table)
    return {
        "brier_score": ratio(float(errors.sum()), ranked.curve.total),
        "observed_to_expected": ratio(ranked.curve.total_positives, float(expected.sum())),
    }


def band_columns(ranked: RankedTable, calibrated: bool) -> dict[str, Array]:
    ends = band_points(ranked)
    curve = ranked.curve.through(ends)
    cases, overall = (curve.positives + curve.negatives)[1:], ratio(curve.total_positives, curve.total)
    rates = ratios(curve.positives[1:], cases)
    columns = {
        "cases": cases,
        "positives": curve.positives[1:],
        "rate": rates,
        "capture": curve.tpr[1:],
        "lift": rates / overall,
        "ks": np.abs(curve.tpr - curve.fpr)[1:],
    }
    if calibrated:
        bands = np.searchsorted(ends, ranked.ranking.points)
        expected = np.bincount(bands, calibration_terms(ranked.table)[0], len(ends) + 1)[1 : len(ends)]
        columns["mean_score"] = ratios(expected, cases)
    return columns
