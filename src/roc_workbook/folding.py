"""Tables with fewer rows and the same results, for more cases than a sheet should hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Floats, Ints
from roc_workbook.cases import ScoreTable, score_entry
from roc_workbook.errors import InputError
from roc_workbook.stats.analysis import Analysis
from roc_workbook.stats.shrinking import fold_points


def fold_alone(analysis: Analysis, threshold: float, bands: int) -> ScoreTable:
    curve = analysis.curve
    ends = np.arange(curve.distinct_scores + 1)
    if not analysis.table.grades:
        ends = fold_points(curve, threshold, analysis.lower_is_positive, bands)
    scores, band_ends = curve.cutoffs[ends[1:]], curve.cutoffs[ends[:-1] + 1]
    return _counts(analysis.table, scores, band_ends, np.diff(curve.tp[ends]), np.diff(curve.fp[ends]))


def fold_together(tables: Sequence[ScoreTable]) -> list[ScoreTable]:
    """The paired test needs each case under every model, so only cases that share all their scores merge."""
    order = np.lexsort([table.scores for table in reversed(tables)])
    differs = np.any([np.diff(table.scores[order]) != 0 for table in tables], axis=0)
    starts = np.flatnonzero(np.append(True, differs))
    first, rows = tables[0], order[starts]
    positives, negatives = (
        np.add.reduceat(cases[order], starts) for cases in (first.positives, first.negatives)
    )
    return [_counts(table, table.scores[rows], table.scores[rows], positives, negatives) for table in tables]


def _counts(
    table: ScoreTable, scores: Floats, band_ends: Floats, positives: Ints, negatives: Ints
) -> ScoreTable:
    return replace(
        table,
        scores=scores,
        positives=positives,
        negatives=negatives,
        entries={
            **score_entry(scores, table.grades),
            "given_positives": positives,
            "given_negatives": negatives,
        },
        ids=None,
        id_name="",
        band_ends=band_ends,
    )


def refuse_too_many(tables: Sequence[ScoreTable]) -> None:
    if (rows := sum(map(len, tables))) <= limits.SHEET_ROWS:
        return
    over = f" over {len(tables)} score columns" if len(tables) > 1 else ""
    if tables[0].folded:
        reason = f"Even folded, the cases need {rows:,} rows{over}"
        remedy = (
            "Merge close scores with --round-scores 4 (or fewer digits); it reports the AUC before and after."
        )
    else:
        reason = f"With --id-column the cases cannot be folded, and need {rows:,} rows{over}"
        remedy = "Leave out --id-column."
    raise InputError(f"{reason}; the limit is {limits.SHEET_ROWS:,}. {remedy} Or: {limits.COUNTS_REMEDY}")
