"""The decile or rating table, and the calibration of scores that are probabilities.

A band is a run of neighbouring scores: one grade, or about a tenth of the cases. The first band has the most
positive scores. A band is described by the point of the curve at which it ends.
"""

import numpy as np

from roc_workbook.cases.table import ScoreTable
from roc_workbook.common.arrays import Array, Floats, Ints
from roc_workbook.stats.curve import Curve, ratio, ratios
from roc_workbook.stats.ranked_table import RankedTable

DECILES = 10


def band_numbers(curve: Curve, bands: int) -> Array:
    """Each point's band, out of `bands` equal ones: the ceiling of `bands` × the share of cases it flags.

    Cases that tie are at one point and so stay together, which may leave a band empty. These points flag 0,
    1, 3 and 4 cases out of 4:

    >>> curve = Curve(np.array([np.nan, 0.9, 0.6, 0.1]), np.array([0, 1, 1, 0]), np.array([0, 0, 1, 1]))
    >>> band_numbers(curve, DECILES).tolist()
    [0, 3, 8, 10]
    """
    flagged = curve.tp + curve.fp
    # The tolerance keeps a sum of weights that is rounded to just over a band's edge within that band.
    total = (curve.total or 1) * (1 + curve.tolerance)
    # −(−a // b) is the ceiling of a/b, and is exact for counts.
    return np.asarray(-(-bands * flagged // total))


def decile_points(curve: Curve) -> Ints:
    """Point 0, and then the point at which each decile ends. An empty one ends where the one before did."""
    ends = np.searchsorted(band_numbers(curve, DECILES), np.arange(DECILES + 1), side="right") - 1
    # A band must not end at a score whose count or weight is 0, so each end goes back to the last point at
    # which the curve moved.
    points = np.arange(len(curve.cutoffs))
    last_move = np.maximum.accumulate(np.where(curve.moves, points, 0))
    return last_move[ends]


def grade_levels(table: ScoreTable) -> Floats:
    """The level of every grade, from the most positive grade to the least."""
    levels = np.arange(1.0, len(table.scale.grades) + 1)
    return levels if table.scale.lower_is_positive else levels[::-1]


def band_points(ranked: RankedTable) -> Ints:
    """Point 0, and then the point at which each band ends: each grade if there are grades, or each decile."""
    if not ranked.table.scale.grades:
        return decile_points(ranked.curve)
    ends = [ranked.point_at(level) for level in grade_levels(ranked.table)]
    return np.array([0, *ends])


def band_columns(ranked: RankedTable, calibrated: bool) -> dict[str, Array]:
    """The table of bands, by column. With `calibrated`, the scores are probabilities, and get a mean.

    `rate` is the share of positives in a band, and `lift` is that over their share among all cases. The
    other two are cumulative: `capture` is the TPR at the band's end, and `ks` is its gap from the FPR.
    """
    ends = band_points(ranked)
    # This curve has a point for each band after its point 0, which [1:] leaves out.
    curve = ranked.curve.coarsened_to(ends)
    positives = curve.positives[1:]
    cases = positives + curve.negatives[1:]
    rates = ratios(positives, cases)
    columns = {
        "cases": cases,
        "positives": positives,
        "rate": rates,
        "capture": curve.tpr[1:],
        "lift": rates / ratio(curve.total_positives, curve.total),
        "ks": np.abs(curve.tpr - curve.fpr)[1:],
    }
    if calibrated:
        columns["mean_score"] = ratios(_score_sums_by_band(ranked, ends), cases)
    return columns


def _score_sums_by_band(ranked: RankedTable, ends: Ints) -> Floats:
    score_sums, _ = calibration_terms(ranked.table)
    band_of_row = np.searchsorted(ends, ranked.ranking.points)
    sums = np.bincount(band_of_row, weights=score_sums, minlength=len(ends))
    # The bands are numbered from 1, and rows after the last band's end count for nothing.
    return np.asarray(sums[1 : len(ends)])


def calibration(ranked: RankedTable) -> dict[str, float]:
    """How well the scores do as probabilities, which the AUC does not tell.

    The Brier score is the mean of (score − label)². The sum of the scores is the number of positives that
    they lead one to expect, and `observed_to_expected` is the true number over that.
    """
    score_sums, squared_errors = calibration_terms(ranked.table)
    return {
        "brier_score": ratio(float(squared_errors.sum()), ranked.curve.total),
        "observed_to_expected": ratio(ranked.curve.total_positives, float(score_sums.sum())),
    }


def calibration_terms(table: ScoreTable) -> tuple[Floats, Floats]:
    """For each row, the sum of its cases' scores, and the sum of their (score − label)²."""
    positives, negatives = table.sides
    scores = table.scores
    # A folded row may hold negatives with several scores. It then carries their mean and their mean square.
    negative_mean = table.entries.get("mean_score", scores)
    negative_mean_square = table.entries.get("mean_square", scores**2)
    score_sums = positives.amount * scores + negatives.amount * negative_mean
    squared_errors = positives.amount * (1 - scores) ** 2 + negatives.amount * negative_mean_square
    return score_sums, squared_errors
