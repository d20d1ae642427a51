"""Rows that pass for single cases, and each stand for many, as SQL's GROUP BY exports them.

label,score,size
1,0.9,40
0,0.9,3
1,0.8,31
0,0.8,12
"""

from collections.abc import Iterator, Sequence

import numpy as np

from roc_workbook.cases.table import ScoreTable
from roc_workbook.common.arrays import Array, Ints
from roc_workbook.errors import Choice
from roc_workbook.messages import quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.labels import Labels
from roc_workbook.reading.cells.numbers import numbers_if_any
from roc_workbook.reading.cells.raw import RawColumn, a_few
from roc_workbook.reading.choosing.contents import without_row_numbers
from roc_workbook.reading.table.body import UnusedColumns
from roc_workbook.reading.table.names import COUNT_NAMES, COUNT_WORDS, is_named, name_key
from roc_workbook.reading.validating.doubts import Doubt
from roc_workbook.reading.validating.notes import count_or_weight_advice

# An export of counts has few unused columns. One that is also grouped by some of them has few rows.
_MOST_UNUSED_COLUMNS = 5
_SHORT_TABLE_ROWS = 20_000
# Single cases tie within a class about as often as across two. This many across and none within is no chance.
_SURE_TIES = 12
# A column that the export is also grouped by has at least two scores of two classes for each of its values.
# One that pairs a case with its control has not.
_LEAST_ROWS_PER_KEY = 4


def count_doubts(
    tables: Sequence[ScoreTable], label: RawColumn, unused: UnusedColumns, options: ReadOptions
) -> Iterator[Doubt]:
    body = unused.body
    places = without_row_numbers(body, unused.places)
    if not 0 < len(places) <= _MOST_UNUSED_COLUMNS:
        return
    # Among other unused columns, or where the user has passed it over, "n" could be anything.
    has_named_columns = options.label_column and options.score_column
    if len(places) == 1 and name_key(body.names[places[0]]) in COUNT_NAMES and not has_named_columns:
        yield _doubt(unused.read(places)[0], "")
        return
    # A weight or an identifier shows that the user knows what a row stands for.
    if options.weight_column or options.id_column:
        return
    is_short = len(label.cells) <= _SHORT_TABLE_ROWS
    if not is_short and _repeats_early(label, tables):
        return

    classes = Labels.of(label).codes
    keys: list[Array] = [table.scores for table in tables]
    if "group" in tables[0].entries:
        keys.append(tables[0].entries["group"])
    # In "year,label,score,size", a label and score occur once a year. That takes a second unused column.
    may_have_further_keys = is_short and len(places) > 1 and len(np.unique(keys[0])) < len(classes)
    if not may_have_further_keys and not _is_grouped(classes, keys, is_named_count=True):
        return

    columns = unused.read(places)
    coarse = [each for each in columns if len(each.cells) >= _LEAST_ROWS_PER_KEY * len(set(each.cells))]
    # A count tends to come last, unless a name says otherwise.
    columns.sort(key=lambda column: is_named(column.name, COUNT_WORDS))
    for column in reversed(columns):
        if not _could_be_counts(column):
            continue
        further_keys = [Labels.of(other).codes for other in coarse if other is not column]
        is_named_count = is_named(column.name, COUNT_WORDS)
        if any(_is_grouped(classes, each, is_named_count) for each in (keys, keys + further_keys)):
            yield _doubt(column, ", since each label and score occurs once beside it")
            return


def _repeats_early(label: RawColumn, tables: Sequence[ScoreTable]) -> bool:
    """Whether two of a long table's first rows have the same label and scores, which spares sorting it."""
    first_rows = zip(label.cells[:_SHORT_TABLE_ROWS], *(table.scores for table in tables), strict=False)
    return len(set(first_rows)) < _SHORT_TABLE_ROWS


def _is_grouped(classes: Ints, keys: Sequence[Array], is_named_count: bool) -> bool:
    """Whether the same keys often come with several classes, and never twice with the same one."""
    order = np.lexsort([classes, *keys])
    # Once sorted, a row ties with the next if all their keys are equal.
    tied = np.all([np.diff(key[order]) == 0 for key in keys], axis=0)
    same_class = np.diff(classes[order]) == 0
    if (tied & same_class).any():
        return False
    ties = int(tied.sum())
    # A small table has few ties, so there they must involve nearly all the keys, or half with a name.
    share = ties / (len(classes) - ties)
    if is_named_count and ties >= 2 and share >= 1 / 2:
        return True
    return ties >= _SURE_TIES or (ties >= 3 and share >= 4 / 5)


def _could_be_counts(column: RawColumn) -> bool:
    """Whether it holds whole numbers from 0 up that are not yes-or-no flags, a constant or row numbers."""
    numbers = numbers_if_any(column, None, whole=True)
    if not np.all((numbers >= 0) & (np.floor(numbers) == numbers)):
        return False
    return bool(numbers.max() > 1 and np.ptp(numbers) > 0 and not np.all(np.diff(numbers) == 1))


def _doubt(column: RawColumn, reason: str) -> Doubt:
    shown = f"{quoted(column.name)} ({a_few(column.cells)})"
    return Doubt(
        f"{quoted(column.name)} looks like a count of cases{reason}.",
        count_or_weight_advice(column.name),
        [
            Choice(f"{shown} says how many cases each row stands for", {"count_column": column.name}),
            Choice(f"{shown} says how much each case matters", {"weight_column": column.name}),
        ],
        "each row is one case",
    )
