"""What is odd about cases that can still be used."""

from collections import Counter

import numpy as np

from roc_workbook.arrays import Floats
from roc_workbook.cases.table import ScoreTable
from roc_workbook.errors import listing, quoted
from roc_workbook.reading.raw import RawColumn, as_text, is_missing

# What databases and surveys write for "unknown".
_CODES = [-1, -9, *(sign * (10**n - less) for sign in (-1, 1) for n in range(2, 10) for less in (1, 2, 3))]


def repeated_identifiers(column: RawColumn) -> list[str]:
    if len(set(column.cells)) == len(column.cells):
        return []
    times = Counter(column.cells)
    repeated = [as_text(cell) for cell, count in times.items() if count > 1 and not is_missing(cell)]
    note = (
        f"Identifiers are repeated in {quoted(column.name)}: {listing([*map(quoted, repeated[:3])])}"
        f"{f' and {len(repeated) - 3:,} more' if len(repeated) > 3 else ''}. Each row counts as a case of "
        "its own, so intervals are too narrow if they are the same case."
    )
    return [note] if repeated else []


def score_notes(table: ScoreTable) -> list[str]:
    scores, name = table.scores, quoted(table.name)
    if table.scale.grades:
        return []
    if np.all((scores == 0) | (scores == 1)):
        return [
            f"The scores in {name} are only 0 and 1: they look like predictions. "
            "The AUC of the probabilities or scores behind them is usually higher."
        ]
    notes = [
        f"The score {code:.0f} in {name}, in {np.sum(scores == code):,} of the rows, lies far from all "
        "others. If it is a code for a missing value, leave those out: in a file, with --where "
        f"{quoted(f'{table.name}!={code:.0f}')}."
        for code in _outlying_codes(scores)
    ]
    flagged = scores >= 0.5
    is_probability = scores.min() >= 0 and scores.max() <= 1
    if is_probability and not table.positives[~flagged].any() and not table.negatives[flagged].any():
        notes.append(
            f"The labels are positive exactly where {name} is 0.5 or more. "
            "Check that they are the true classes, and not the model's predictions."
        )
    return notes


def _outlying_codes(scores: Floats) -> list[float]:
    if scores.min() not in _CODES and scores.max() not in _CODES:
        return []
    is_code = np.isin(scores, _CODES)
    rest = scores[~is_code]
    if len(np.unique(rest[:1000])) < 3:
        return []
    low, high = rest.min(), rest.max()
    return [code for code in np.unique(scores[is_code]) if max(low - code, code - high) > high - low]
