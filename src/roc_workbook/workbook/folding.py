"""Tables with fewer rows and the same results, for more cases than a sheet should hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roc_workbook.arrays import Array, Ints
from roc_workbook.cases.table import ScoreTable
from roc_workbook.stats.bands import band_numbers
from roc_workbook.stats.curve import ratios
from roc_workbook.stats.ranked_table import RankedTable


def fold_alone(ranked: RankedTable, threshold: float, shares: int, with_means: bool) -> ScoreTable:
    """Neighbouring scores without a positive case merge; average precision needs each positive's own score.

    No band straddles the threshold, or the edge between two of `shares` equal shares of the cases.
    """
    table, curve = ranked.table, ranked.curve
    if table.scale.grades:
        return fold_together([ranked])[0]
    kinds = 2 * band_numbers(curve, shares)[1:] + table.scale.flags(curve.cutoffs[1:], threshold)
    plain = curve.positives[1:] == 0
    ends = np.flatnonzero(np.concatenate([[True], ~(plain[:-1] & plain[1:] & (np.diff(kinds) == 0)), [True]]))
    bands = np.searchsorted(ends, np.arange(curve.distinct_scores + 1))[ranked.ranking.points]
    places, rows = _merged_rows(table, bands)
    extras = {"band_end": curve.cutoffs[ends[bands[rows] - 1] + 1]}
    if with_means:
        negatives = table.sides[1].amount
        for name, values in (("mean_score", table.scores), ("mean_square", table.scores**2)):
            extras[name] = np.nan_to_num(
                ratios(np.bincount(places, negatives * values), np.bincount(places, negatives))
            )
    return _summed(table, places, rows, curve.cutoffs[ends[bands[rows]]], extras)


def fold_together(ranked_tables: Sequence[RankedTable]) -> list[ScoreTable]:
    """The paired test needs each case under every model, so only cases that share all their scores merge."""
    keys = ranked_tables[0].ranking.points
    for ranked in ranked_tables[1:]:
        keys = np.unique(keys * (len(keys) + 1) + ranked.ranking.points, return_inverse=True)[1]
    places, rows = _merged_rows(ranked_tables[0].table, keys)
    first = _summed(ranked_tables[0].table, places, rows, ranked_tables[0].table.scores[rows], {})
    return [
        replace(first, name=a.table.name, scale=a.table.scale, scores=a.table.scores[rows])
        for a in ranked_tables
    ]


def _merged_rows(table: ScoreTable, keys: Ints) -> tuple[Ints, Ints]:
    """Each row's place among the merged ones, and one row for each place. Groups stay apart."""
    if table.groups:
        keys = np.unique(keys * (len(table.groups) + 1) + table.entries["group"], return_inverse=True)[1]
    places = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    rows = np.empty(places.max() + 1, dtype=np.int64)
    rows[places] = np.arange(len(places))
    return places, rows


def _summed(
    table: ScoreTable, places: Ints, rows: Ints, scores: Array, extras: dict[str, Array]
) -> ScoreTable:
    positives, negatives = (np.bincount(places, side.cases).astype(np.int64) for side in table.sides)
    tallied: dict[str, Array] = {"given_positives": positives, "given_negatives": negatives}
    for name, side in zip(("positive", "negative"), table.sides, strict=True):
        if table.tally.weighted:
            tallied[f"{name}_weight"] = np.bincount(places, side.amount)
            tallied[f"{name}_squares"] = np.bincount(places, side.squares)
    if table.groups:
        extras = extras | {"group": table.entries["group"][rows]}
    tally = replace(table.tally, roles=tuple(tallied), labels=())
    return ScoreTable(
        table.name, table.scale, tally, scores, positives, negatives, tallied | extras, table.groups
    )
