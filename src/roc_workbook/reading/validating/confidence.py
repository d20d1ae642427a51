"""Scores that say how sure a model is of whichever class it predicts, as Weka writes them.

actual,predicted,score
yes,yes,0.9
no,no,0.95                  high, though the prediction is no
"""

from collections.abc import Iterator, Sequence

import numpy as np

from roc_workbook import limits
from roc_workbook.cases.table import ScoreTable
from roc_workbook.common.arrays import Array, Flags, Floats
from roc_workbook.errors import Choice
from roc_workbook.messages import Remedy, quoted
from roc_workbook.reading.cells.labels import Labels, label_key
from roc_workbook.reading.cells.raw import RawColumn, is_missing
from roc_workbook.reading.table.body import UnusedColumns
from roc_workbook.reading.table.names import LABEL_NAMES, name_key, names_prediction
from roc_workbook.reading.validating.doubts import Doubt

# A column is judged to hold a model's predictions only from this many rows, and above this accuracy.
_LEAST_ROWS_FOR_PREDICTIONS = 10
_LEAST_ACCURACY = 0.6
# Without a telling name, a difference of means counts from this many standard errors.
_LEAST_Z = 1.7


def confidence_doubts(table: ScoreTable, label: RawColumn, unused: UnusedColumns) -> Iterator[Doubt]:
    certain = 1 if table.scores.max() <= 1 else 100
    if table.scores.max() > certain:
        return
    # Such a confidence is never below an even share: 1/2 for two classes, 1/3 for three.
    # Counting spellings is quicker than finding the classes, and already clears most tables.
    lowest = table.scores.min() / certain
    if lowest < 1 / min(len(set(label.cells)), limits.CLASSES):
        return
    labels = Labels.of(label)
    if lowest < 1 / len(labels.classes):
        return

    for predicted in _columns_of_classes(labels, unused):
        rows_by_prediction = [predicted.rows_of(key) for key in predicted.classes if key in labels.classes]
        # If a threshold on the scores gives the predictions, they are one class's scores after all.
        if any(_are_highest(table.scores, rows) for rows in rows_by_prediction):
            continue
        name = predicted.column.name
        has_telling_name = names_prediction(name) or any(name_key(name) in tier for tier in LABEL_NAMES)
        right = _key_of_each_row(predicted) == _key_of_each_row(labels)
        # Scores from 50 to 100 could be anything, so for them a telling name is not enough.
        least_z = 0 if has_telling_name else _LEAST_Z
        is_surer = _is_surer_when_right(table.scores, rows_by_prediction, right, least_z)
        if is_surer or (has_telling_name and certain == 1):
            yield _doubt(table.name, name, labels)
            return


def _columns_of_classes(labels: Labels, unused: UnusedColumns) -> list[Labels]:
    """The unused columns that could be predictions: they hold several of the classes, and nothing else."""
    places = []
    for place in unused.places:
        sampled = {label_key(cell) for cell in unused.body.samples[place] if not is_missing(cell)}
        if len(sampled & labels.classes.keys()) > 1:
            places.append(place)
    candidates = [Labels.of(column) for column in unused.read(places)]
    return [each for each in candidates if all(map(is_missing, each.classes.keys() - labels.classes.keys()))]


def _key_of_each_row(labels: Labels) -> Array:
    return np.array(list(labels.classes))[labels.codes]


def _are_highest(scores: Floats, rows: Flags) -> bool:
    """Whether these rows all score above all the others."""
    return bool(rows.all() or scores[rows].min() > scores[~rows].max())


def _is_surer_when_right(
    scores: Floats, rows_by_prediction: Sequence[Flags], right: Flags, least_z: float
) -> bool:
    """Whether, for every predicted class, right predictions score higher on average than wrong ones.

    The probability of yes does not behave so: it is lowest where a prediction of no is right.
    """
    if len(scores) < _LEAST_ROWS_FOR_PREDICTIONS or right.mean() <= _LEAST_ACCURACY:
        return False
    for rows in rows_by_prediction:
        hits = scores[rows & right]
        misses = scores[rows & ~right]
        if not len(hits) or not len(misses):
            return False
        standard_error = scores[rows].std() * np.sqrt(1 / len(hits) + 1 / len(misses))
        if hits.mean() - misses.mean() <= least_z * standard_error:
            return False
    return True


def _doubt(score_name: str, predicted_name: str, labels: Labels) -> Doubt:
    finding = (
        f"{quoted(score_name)} looks like the confidence in the predicted class: it is high "
        f"whichever class {quoted(predicted_name)} holds."
    )
    denial = f"{quoted(score_name)} is the score of the positive class"
    if len(labels.classes) > 2:
        return Doubt(
            finding,
            Remedy("Give each class's own probability, with {one_vs_rest} or {positive}."),
            [],
            denial,
        )
    label_name = labels.column.name
    choices = [
        Choice(
            f"It is the confidence in {quoted(predicted)}, and {quoted(true)} holds the true classes",
            {"label_column": true, "predicted_column": predicted},
        )
        for true, predicted in ((label_name, predicted_name), (predicted_name, label_name))
    ]
    return Doubt(
        finding,
        Remedy("Convert it with {predicted_column:{predicted_name}}.", predicted_name=predicted_name),
        choices,
        denial,
    )
