"""Signs that valid cases are not what the user takes them for, so that their AUC would mislead.

A faint sign gives a note. A strong one gives a refusal, which names the option that settles the doubt.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Array, Flags, Floats, Ints
from roc_workbook.cases.table import Cases, Note, ScoreTable
from roc_workbook.errors import InputError, listing, quoted
from roc_workbook.reading.cells.labels import Labels, label_key, missing_labels
from roc_workbook.reading.cells.numbers import count_or_weight_advice, looks_numeric, numbers_if_any
from roc_workbook.reading.cells.raw import RawColumn, as_text, is_missing
from roc_workbook.reading.table.body import Body
from roc_workbook.reading.table.names import LABEL_NAMES, ROW_NUMBER_NAMES, name_key, names_prediction

_REPEATS_LISTED = 3
# Databases and surveys write "unknown" as -1 or -9, or as ±97, ±98, ±99, ±997 and so on, up to nine digits.
_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]
_UNKNOWN_CODES = [-1, -9, *_NINES, *(-code for code in _NINES)]
_SAMPLE_ROWS = 1_000
# A column with more values than this is a measurement, even if it is named like labels.
_MOST_RIVAL_VALUES = 10 * limits.CLASSES
# An export of counts has few unused columns. One that is also grouped by some of them has few rows.
_MOST_UNUSED_COLUMNS = 5
_SHORT_TABLE_ROWS = 20_000
# Single cases tie within a class about as often as across two. This many across and none within is no chance.
_SURE_TIES = 8
# A column is judged to hold a model's predictions only from this many rows, and above this accuracy.
_LEAST_ROWS_FOR_PREDICTIONS = 10
_LEAST_ACCURACY = 0.6


def identifier_notes(column: RawColumn) -> list[Note]:
    """A note if identifiers repeat, as where a patient has a row for each visit."""
    if len(set(column.cells)) == len(column.cells):
        return []
    times = Counter(column.cells)
    repeated = [as_text(cell) for cell, count in times.items() if count > 1 and not is_missing(cell)]
    if not repeated:
        return []
    examples = listing([quoted(identifier) for identifier in repeated[:_REPEATS_LISTED]])
    if len(repeated) > _REPEATS_LISTED:
        examples += f" and {len(repeated) - _REPEATS_LISTED:,} more"
    text = (
        f"Identifiers are repeated in {quoted(column.name)}: {examples}. "
        "Each row counts as a case of its own, so intervals are too narrow if they are the same case."
    )
    return [Note(text)]


def score_notes(table: ScoreTable) -> list[Note]:
    """Notes if the scores or the labels look like predictions, or a score like a code for "unknown"."""
    if table.scale.grades:
        return []
    scores = table.scores
    name = quoted(table.name)
    if np.all((scores == 0) | (scores == 1)):
        text = (
            f"The scores in {name} are only 0 and 1: they look like predictions. "
            "The AUC of the probabilities or scores behind them is usually higher."
        )
        return [Note(text)]

    notes = []
    for code in _outlying_codes(scores):
        condition = f"{table.name}!={code:.0f}"
        text = (
            f"The score {code:.0f} in {name}, in {np.sum(scores == code):,} of the rows, lies far from all "
            "others. If it is a code for a missing value, leave those out: in a file, with --where "
            f"{quoted(condition)}."
        )
        notes.append(Note(text, advises_option=True))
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


def refuse_rival_labels(label: RawColumn, rival: RawColumn) -> None:
    """Refuse two columns that are both named like labels, such as "label" and "y_true", if they disagree.

    The same classes in other words (ill for 1, well for 0) agree. So do finer classes, such as a diagnosis.
    """
    if len(set(rival.cells)) > _MOST_RIVAL_VALUES:
        return
    rows = ~missing_labels(label) & ~missing_labels(rival)
    ours = Labels.of(label.keep(rows))
    theirs = Labels.of(rival.keep(rows))
    our_keys = list(ours.classes)
    their_keys = list(theirs.classes)
    # Each combination of our class and theirs that occurs in some row.
    pairs = set(zip(ours.codes.tolist(), theirs.codes.tolist(), strict=True))
    if set(our_keys) == set(their_keys):
        differ = any(our_keys[our] != their_keys[their] for our, their in pairs)
    else:
        # "yes, no" beside "yes, no, unsure" answer the same question. "0, 1" beside "0, 1, 2" need not.
        has_our_words = set(our_keys) < set(their_keys) and not looks_numeric(our_keys[0])
        are_comparable = len(our_keys) == len(their_keys) or has_our_words
        # They agree if each of their classes goes with only one of ours.
        differ = are_comparable and len(pairs) > len(their_keys)
    if differ:
        raise label.origin.error(
            f"several columns could hold the labels, and they differ: {quoted(label.name)}, "
            f"{quoted(rival.name)}. Choose the true classes with --label-column."
        )


@dataclass(frozen=True)
class UnusedColumns:
    """The columns that have no role. They are read only when the cases give cause, since that is slow."""

    body: Body
    places: Sequence[int]
    # The rows of the body that became cases.
    rows: Flags

    def read(self, places: Sequence[int]) -> list[RawColumn]:
        if not places:
            return []
        return [column.keep(self.rows) for column in self.body.extract(places).columns.values()]


def refuse_lookalikes(cases: Cases, label: RawColumn, unused: UnusedColumns) -> None:
    """Refuse a table that reads well as cases, while an unused column shows that it is something else."""
    if not unused.places or cases.one_vs_rest:
        return
    roles = cases.source.columns.keys()
    # A count, a weight or an identifier shows that the user knows what a row stands for.
    if roles.isdisjoint({"count", "weight", "id"}):
        _refuse_counts(cases.tables, label, unused)
    if "predicted" not in roles:
        for table in cases.tables:
            if not table.scale.grades:
                _refuse_confidence(table, label, unused)


def _refuse_counts(tables: Sequence[ScoreTable], label: RawColumn, unused: UnusedColumns) -> None:
    """Refuse what SQL's GROUP BY exports, in which each label and score occurs once beside its count.

    label,score,size
    1,0.9,40
    0,0.9,3
    1,0.8,31
    0,0.8,12
    """
    body = unused.body
    places = list(unused.places)
    if body.has_header:
        places = [place for place in places if name_key(body.names[place]) not in ROW_NUMBER_NAMES]
    if not 0 < len(places) <= _MOST_UNUSED_COLUMNS:
        return
    is_short = len(label.cells) <= _SHORT_TABLE_ROWS
    if not is_short and _repeats_early(label, tables):
        return

    classes = Labels.of(label).codes
    keys: list[Array] = [table.scores for table in tables]
    if "group" in tables[0].entries:
        keys.append(tables[0].entries["group"])
    grouped_by_score = _is_grouped(classes, keys)
    # In "year,label,score,size", a label and score occur once a year. That takes a second unused column.
    may_have_further_keys = is_short and len(places) > 1 and len(np.unique(keys[0])) < len(classes)
    if not grouped_by_score and not may_have_further_keys:
        return

    columns = unused.read(places)
    if any(map(_names_each_row, columns)):
        return
    for column in reversed(columns):  # A count tends to come last.
        if not _could_be_counts(column):
            continue
        further_keys = (Labels.of(other).codes for other in columns if other is not column)
        if grouped_by_score or _is_grouped(classes, [*keys, *further_keys]):
            raise label.origin.error(
                f"{quoted(column.name)} looks like a count of cases, since each label and score occurs once "
                f"beside it. {count_or_weight_advice(column.name)} If each row is one case, give --as-is."
            )


def _repeats_early(label: RawColumn, tables: Sequence[ScoreTable]) -> bool:
    """Whether two of a long table's first rows have the same label and scores, which spares sorting it."""
    first_rows = zip(label.cells[:_SHORT_TABLE_ROWS], *(table.scores for table in tables), strict=False)
    return len(set(first_rows)) < _SHORT_TABLE_ROWS


def _is_grouped(classes: Ints, keys: Sequence[Array]) -> bool:
    """Whether the same keys often come with several classes, and never twice with the same one."""
    order = np.lexsort([classes, *keys])
    # Once sorted, a row ties with the next if all their keys are equal.
    tied = np.all([np.diff(key[order]) == 0 for key in keys], axis=0)
    same_class = np.diff(classes[order]) == 0
    if (tied & same_class).any():
        return False
    ties = int(tied.sum())
    # A small table has few ties, so there they must involve at least half of the distinct keys.
    share = ties / (len(classes) - ties)
    return ties >= _SURE_TIES or (ties > 2 and share >= 1 / 2) or (ties == 2 and share > 1 / 2)


def _names_each_row(column: RawColumn) -> bool:
    """Whether each row has a word of its own, such as a person's name. An export of counts has none."""
    return len(set(column.cells)) == len(column.cells) and not any(map(looks_numeric, column.cells))


def _could_be_counts(column: RawColumn) -> bool:
    """Whether it holds whole numbers from 0 up that are not yes-or-no flags, a constant or row numbers."""
    numbers = numbers_if_any(column, None, whole=True)
    if not np.all((numbers >= 0) & (np.floor(numbers) == numbers)):
        return False
    return bool(numbers.max() > 1 and np.ptp(numbers) > 0 and not np.all(np.diff(numbers) == 1))


def _refuse_confidence(table: ScoreTable, label: RawColumn, unused: UnusedColumns) -> None:
    """Refuse scores that say how sure a model is of whichever class it predicts, as Weka writes them.

    actual,predicted,score
    yes,yes,0.9
    no,no,0.95                  high, though the prediction is no
    """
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
        if (has_telling_name and certain == 1) or _is_surer_when_right(
            table.scores, rows_by_prediction, right
        ):
            raise _confidence_error(table.name, name, labels)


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


def _is_surer_when_right(scores: Floats, rows_by_prediction: Sequence[Flags], right: Flags) -> bool:
    """Whether, for every predicted class, right predictions score higher on average than wrong ones.

    The probability of yes does not behave so: it is lowest where a prediction of no is right.
    """
    if len(scores) < _LEAST_ROWS_FOR_PREDICTIONS or right.mean() <= _LEAST_ACCURACY:
        return False
    for rows in rows_by_prediction:
        hits = scores[rows & right]
        misses = scores[rows & ~right]
        if not len(hits) or not len(misses) or hits.mean() <= misses.mean():
            return False
    return True


def _confidence_error(score_name: str, predicted_name: str, labels: Labels) -> InputError:
    if len(labels.classes) == 2:
        remedy = (
            f"Convert it with --predicted-column {quoted(predicted_name)}. If that column holds the "
            "true classes, give it as --label-column, and the other as --predicted-column."
        )
    else:
        remedy = "Give each class's own probability, with --one-vs-rest or --positive."
    return labels.column.origin.error(
        f"{quoted(score_name)} looks like the confidence in the predicted class: it is high "
        f"whichever class {quoted(predicted_name)} holds. {remedy} If it is the score of the "
        "positive class, give --as-is."
    )
