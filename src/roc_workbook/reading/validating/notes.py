"""Faint signs that valid cases are not what the user takes them for. They give only a note."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.cases.table import Note, ScoreTable
from roc_workbook.common.arrays import Floats
from roc_workbook.common.text import cell_text, trimmed
from roc_workbook.messages import Remedy, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.raw import RawColumn
from roc_workbook.reading.table.body import Body, UnusedColumns
from roc_workbook.reading.table.names import (
    BODY_WEIGHT_WORDS,
    COUNT_NAMES,
    SPLIT_WORDS,
    WEIGHT_WORDS,
    is_named,
    name_key,
)
from roc_workbook.reading.validating.clusters import repeats_in

# Databases and surveys write "unknown" as -1 or -9, or as ±97, ±98, ±99, ±997 and so on, up to nine digits.
_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]
_UNKNOWN_CODES = [-1, -9, *_NINES, *(-code for code in _NINES)]
_SAMPLE_ROWS = 1_000
_TRAINING = ("train", "training")


def count_or_weight_advice(name: str) -> Remedy:
    return Remedy(
        "Give {name} as {count_column} if it says how many cases a row stands for, which narrows "
        "the intervals, or as {weight_column} if it says how much a case matters, which does not.",
        name=quoted(name),
    )


def unused_amount_notes(body: Body, unused: Sequence[int], options: ReadOptions) -> list[Note]:
    """A note on an unused column that is named like counts or weights, or declared as the weights."""
    for place in sorted(unused, key=lambda place: body.names[place] != body.declared_weight):
        name = body.names[place]
        if name and name == body.declared_weight:
            finding = f"The file declares {quoted(name)} as its weight, which is not used."
        elif options.has_labels and options.count_column is None and name_key(name) in COUNT_NAMES:
            finding = f"Each row counts as one case; the column {quoted(name)} is not used."
        elif (
            options.weight_column is None
            and is_named(name, WEIGHT_WORDS)
            and not is_named(name, BODY_WEIGHT_WORDS)
        ):
            finding = f"All cases weigh the same; the column {quoted(name)} is not used."
        else:
            continue
        return [Note(finding + count_or_weight_advice(name), advises_option=True)]
    return []


def split_notes(unused: UnusedColumns) -> list[Note]:
    """A note if the cases on which a model was trained are pooled with others."""
    places = [place for place in unused.places if is_named(unused.body.names[place], SPLIT_WORDS)]
    for column in unused.read(places):
        training = column.rows_holding({cell for cell in column.distinct() if name_key(cell) in _TRAINING})
        if training.any() and not training.all():
            text = (
                f"The AUC pools training cases with others ({training.sum():,} of {len(training):,} rows). "
                "Training cases flatter a model, so it is usually judged on the others alone."
            )
            return [Note(text)]
    return []


def identifier_notes(column: RawColumn) -> list[Note]:
    """A note if a column "id" has repeats. It may only number the rows afresh in each fold or file."""
    repeats = repeats_in(column)
    if not repeats:
        return []
    text = (
        f"Identifiers are repeated in {repeats}. "
        "Each row counts as a case of its own, so intervals are too narrow if they are the same case."
    )
    return [Note(text)]


def score_notes(table: ScoreTable) -> list[Note]:
    """Notes if the scores or the labels look like predictions, or a score like a code for "unknown"."""
    scores = table.scores
    name = quoted(table.name)
    ends = np.array([scores.min(), scores.max()])
    shown = [cell_text(score) for score in table.scale.shown(ends).tolist()]
    are_classes = set(shown) <= {"0", "1"} or set(map(trimmed, shown)) == set(
        map(trimmed, table.tally.labels)
    )
    if are_classes and np.isin(scores, ends).all():
        text = (
            f"The scores in {name} are only {' and '.join(dict.fromkeys(shown))}: they look like "
            "predictions. The AUC of the probabilities or scores behind them is usually higher."
        )
        return [Note(text)]
    if table.scale.grades:
        return []

    notes = []
    for code in _outlying_codes(scores):
        condition = f"{table.name}!={code:.0f}"
        rows = np.sum(scores == code)
        finding = f"The score {code:.0f} in {name}, in {rows:,} of the rows, lies far from all others."
        advice = Remedy(
            "If it is a code for a missing value, leave those out: in a file, with {where:{condition}}.",
            condition=condition,
        )
        notes.append(Note(finding + advice, advises_option=True, for_checks=finding))
    flagged = scores >= 0.5
    are_probabilities = scores.min() >= 0 and scores.max() <= 1
    if are_probabilities and not table.positives[~flagged].any() and not table.negatives[flagged].any():
        text = (
            f"The labels are positive exactly where {name} is 0.5 or more. "
            "Check that they are the true classes, and not the model's predictions."
        )
        notes.append(Note(text))
    return notes


def _outlying_codes(scores: Floats) -> list[float]:
    """The codes for "unknown" that lie further from the other scores than those are spread.

    So 99 is reported among probabilities, but not among the marks of an exam.
    """
    if scores.min() not in _UNKNOWN_CODES and scores.max() not in _UNKNOWN_CODES:
        return []
    is_code = np.isin(scores, _UNKNOWN_CODES)
    others = scores[~is_code]
    # One or two values show no spread to judge by.
    if len(np.unique(others[:_SAMPLE_ROWS])) < 3:
        return []
    low, high = others.min(), others.max()
    return [code for code in np.unique(scores[is_code]) if max(low - code, code - high) > high - low]
