"""Tables that read well as cases, and whose other columns show that they are something else."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Array, Flags, Floats, Ints
from roc_workbook.cases.table import Cases, ScoreTable
from roc_workbook.errors import quoted
from roc_workbook.reading.body import Body
from roc_workbook.reading.labels import Labels, label_key, missing_labels
from roc_workbook.reading.names import LABEL_NAMES, ROW_NUMBER_NAMES, name_key, names_prediction
from roc_workbook.reading.numbers import count_or_weight, looks_numeric, numbers_if_any
from roc_workbook.reading.raw import RawColumn, is_missing

# A GROUP BY export has few other columns, and one with further keys has few rows.
_MOST_OTHER_COLUMNS, _MOST_ROWS_WITH_KEYS = 5, 20_000
# Among cases, ties fall within a class as often as between two. So many between are no chance.
_SURE_TIES = 8
_LEAST_ROWS_FOR_A_PATTERN = 10


@dataclass(frozen=True)
class Unused:
    """The columns not in use, which are read only when the cases give cause."""

    body: Body
    places: Sequence[int]
    rows: Flags

    def read(self, places: Iterable[int]) -> list[RawColumn]:
        wanted = list(places)
        return (
            [column.keep(self.rows) for column in self.body.extract(wanted).columns.values()]
            if wanted
            else []
        )


def refuse_rival_labels(label: RawColumn, rival: RawColumn) -> None:
    """Both are named like labels. A finer or respelled form of the same classes is no rival."""
    rows = ~missing_labels(label, None) & ~missing_labels(rival, None)
    if len(set(rival.cells)) > 10 * limits.CLASSES:
        return
    ours, theirs = Labels.of(label.keep(rows)), Labels.of(rival.keep(rows))
    keys, other_keys = list(ours.classes), list(theirs.classes)
    pairs = [
        (keys[a], other_keys[b]) for a, b in set(zip(ours.codes.tolist(), theirs.codes.tolist(), strict=True))
    ]
    if set(keys) == set(other_keys):
        differ = any(a != b for a, b in pairs)
    else:
        alike = len(keys) == len(other_keys) or (set(keys) < set(other_keys) and not looks_numeric(keys[0]))
        differ = alike and len(pairs) > len(other_keys)
    if differ:
        raise label.origin.error(
            f"several columns could hold the labels, and they differ: {quoted(label.name)}, "
            f"{quoted(rival.name)}. Choose the true classes with --label-column."
        )


def refuse_lookalikes(cases: Cases, label: RawColumn, unused: Unused) -> None:
    if not unused.places:
        return
    if not cases.source.columns.keys() & {"count", "weight", "id"} and not cases.one_vs_rest:
        _refuse_counts(cases.tables, label, unused)
    if "predicted" not in cases.source.columns and not cases.one_vs_rest:
        for table in (table for table in cases.tables if not table.scale.grades):
            _refuse_confidence(table, label, unused)


def _refuse_counts(tables: Sequence[ScoreTable], label: RawColumn, unused: Unused) -> None:
    body = unused.body
    places = [
        c for c in unused.places if not (body.has_header and name_key(body.names[c]) in ROW_NUMBER_NAMES)
    ]
    if not 0 < len(places) <= _MOST_OTHER_COLUMNS:
        return
    is_short = len(label.cells) <= _MOST_ROWS_WITH_KEYS
    # A long table of cases with ties shows one within a class among its first rows.
    first = zip(label.cells[:_MOST_ROWS_WITH_KEYS], *(t.scores for t in tables), strict=False)
    if not is_short and len(set(first)) < _MOST_ROWS_WITH_KEYS:
        return
    classes = Labels.of(label).codes
    keys: list[Array] = [table.scores for table in tables]
    if "group" in tables[0].entries:
        keys.append(np.unique(tables[0].entries["group"].astype(str), return_inverse=True)[1])
    by_score = _is_grouped(classes, keys)
    if not by_score and not (is_short and len(places) > 1 and len(np.unique(keys[0])) < len(classes)):
        return
    others = unused.read(places)
    if any(map(_names_each_row, others)):
        return
    # A count tends to come last.
    for column in (column for column in reversed(others) if _could_count(column)):
        further = [Labels.of(other).codes for other in others if other is not column and not by_score]
        if by_score or _is_grouped(classes, [*keys, *further]):
            raise label.origin.error(
                f"{quoted(column.name)} looks like a count of cases, since each label and score occurs once "
                f"beside it. {count_or_weight(column.name)} If each row is one case, give --as-is."
            )


def _is_grouped(classes: Ints, keys: Sequence[Array]) -> bool:
    """Whether the same keys come with several labels, and never twice with the same one."""
    order = np.lexsort([classes, *keys])
    tied = np.all([np.diff(key[order]) == 0 for key in keys], axis=0)
    if (tied & (np.diff(classes[order]) == 0)).any():
        return False
    ties = int(tied.sum())
    share = ties / (len(classes) - ties)
    return ties >= _SURE_TIES or (ties > 2 and share >= 1 / 2) or (ties == 2 and share > 1 / 2)


def _names_each_row(column: RawColumn) -> bool:
    """A different word in each row, as for people; a GROUP BY adds only numbers and repeated keys."""
    return len(set(column.cells)) == len(column.cells) and not any(map(looks_numeric, column.cells))


def _could_count(column: RawColumn) -> bool:
    numbers = numbers_if_any(column, None, whole=True)
    if not np.all((numbers >= 0) & (np.floor(numbers) == numbers)):
        return False
    return bool(numbers.max() > 1 and np.ptp(numbers) > 0 and not np.all(np.diff(numbers) == 1))


def _refuse_confidence(table: ScoreTable, label: RawColumn, unused: Unused) -> None:
    """The confidence in the predicted class is never below an even share, whichever class that is."""
    full = 1 if table.scores.max() <= 1 else 100
    least, spellings = table.scores.min() / full, len(set(label.cells))
    if table.scores.max() > full or least < 1 / min(spellings, limits.CLASSES):
        return
    labels = Labels.of(label)
    if least < 1 / len(labels.classes):
        return
    held = {c: {label_key(v) for v in unused.body.values[c] if not is_missing(v)} for c in unused.places}
    for column in unused.read(c for c, keys in held.items() if len(keys & labels.classes.keys()) > 1):
        predicted = Labels.of(column)
        if not all(map(is_missing, predicted.classes.keys() - labels.classes.keys())):
            continue
        sides = [predicted.rows_of(key) for key in predicted.classes if key in labels.classes]
        if any(_is_cut_off(table.scores, side) for side in sides):
            continue
        right = (
            np.array(list(predicted.classes))[predicted.codes] == np.array(list(labels.classes))[labels.codes]
        )
        is_named = names_prediction(column.name) or name_key(column.name) in set().union(*LABEL_NAMES)
        if (is_named and full == 1) or _is_surer_when_right(table.scores, sides, right):
            remedy = "Give each class's own probability, with --one-vs-rest or --positive."
            if len(labels.classes) == 2:
                remedy = (
                    f"Convert it with --predicted-column {quoted(column.name)}. If that column holds the "
                    "true classes, give it as --label-column, and the other as --predicted-column."
                )
            raise label.origin.error(
                f"{quoted(table.name)} looks like the confidence in the predicted class: it is high "
                f"whichever class {quoted(column.name)} holds. {remedy} If it is the score of the "
                "positive class, give --as-is."
            )


def _is_cut_off(scores: Floats, side: Flags) -> bool:
    """Whether a threshold on the scores gives this prediction, as it does for one class's probability."""
    return bool(side.all() or scores[side].min() > scores[~side].max())


def _is_surer_when_right(scores: Floats, sides: Sequence[Flags], right: Flags) -> bool:
    """In every predicted class. The score of one class would be lower where the other is right."""
    if len(scores) < _LEAST_ROWS_FOR_A_PATTERN or right.mean() <= 0.6:
        return False
    split = [(scores[side & right], scores[side & ~right]) for side in sides]
    return all(len(hits) and len(misses) and hits.mean() > misses.mean() for hits, misses in split)
