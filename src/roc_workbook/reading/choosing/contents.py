"""What a column holds, as far as its name and its first distinct values show. Columns are known by place."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from roc_workbook.common.arrays import Floats
from roc_workbook.reading.cells.labels import label_key
from roc_workbook.reading.cells.numbers import looks_numeric, numbers_if_any
from roc_workbook.reading.cells.raw import RawCell, RawColumn, as_text, filled, is_missing
from roc_workbook.reading.table.body import VALUES_SAMPLED, Body
from roc_workbook.reading.table.names import (
    CURVE_WORDS,
    CUTOFF_WORDS,
    DERIVED_WORDS,
    IDENTIFIER_WORDS,
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    RATE_WORDS,
    ROW_NUMBER_NAMES,
    RUNNING_WORDS,
    SCORE_WORDS,
    SUBJECT_NAMES,
    TOTAL_COUNT_WORDS,
    is_named,
    name_key,
)

_ROW_NUMBER = re.compile("[0-9]{1,9}")
# Where scores of this range would tie this often by chance, whole numbers that never tie were handed out.
_TIES_EXPECTED = 7
_COUNTS_PER_STRAY = 5


def present(body: Body, column: int) -> list[RawCell]:
    """The column's sampled values, without those that mean "missing"."""
    return [cell for cell in body.samples[column] if not is_missing(cell)]


def sampled_keys(body: Body, column: int) -> set[str]:
    """The classes that the column would give as labels."""
    return {label_key(cell) for cell in present(body, column)}


def sampled_numbers(body: Body, column: int) -> Floats:
    cells = present(body, column)
    sample = RawColumn(body.title(column), cells, np.zeros(len(cells), dtype=np.int64), body.origin)
    numbers = numbers_if_any(sample, None, whole=True)
    return numbers[~np.isnan(numbers)]


def is_numeric(body: Body, column: int) -> bool:
    """Whether at least half of its values are numbers. The others are refused later, with their line."""
    cells = present(body, column)
    return bool(cells) and sum(map(looks_numeric, cells)) >= len(cells) / 2


def has_fractions(body: Body, column: int) -> bool:
    return bool((sampled_numbers(body, column) % 1).any())


def is_named_like_counts(body: Body, column: int) -> bool:
    """Whether it is named like counts, or like the rates that follow from them."""
    name = body.names[column]
    kinds = (POSITIVE_WORDS, NEGATIVE_WORDS, TOTAL_COUNT_WORDS, RATE_WORDS, RUNNING_WORDS, CURVE_WORDS)
    return any(is_named(name, words) for words in (*kinds, DERIVED_WORDS)) and not is_named(name, SCORE_WORDS)


def could_be_counts(body: Body, column: int) -> bool:
    if not is_numeric(body, column):
        return False
    numbers = sampled_numbers(body, column)
    # Someone may have typed a figure such as the AUC under the counts.
    are_whole = np.count_nonzero(numbers % 1) <= len(numbers) // _COUNTS_PER_STRAY
    return bool(numbers.any() and numbers.min() >= 0 and are_whole)


def could_be_rates(body: Body, column: int) -> bool:
    """Whether it holds shares of 1, or is named like percentages."""
    numbers = sampled_numbers(body, column)
    if not is_numeric(body, column) or not numbers.any() or numbers.min() < 0:
        return False
    name = body.names[column]
    if is_named(name, RUNNING_WORDS) or is_named(name, CURVE_WORDS) or is_named(name, CUTOFF_WORDS):
        return False
    if is_named(name, RATE_WORDS):
        return bool(numbers.max() <= 100)
    return bool(numbers.max() <= 1 and (numbers % 1).any())


def without_row_numbers(body: Body, columns: Sequence[int]) -> list[int]:
    return [column for column in columns if not _holds_row_numbers(body, column)]


def _holds_row_numbers(body: Body, column: int) -> bool:
    """Whether the column only numbers or identifies the rows, as the index that pandas and R write does."""
    if body.has_header:
        name = body.names[column]
        if name:
            is_identifier = is_named(name, IDENTIFIER_WORDS) and not is_named(name, SCORE_WORDS)
            # A column "patient" with two values may say who is one.
            is_identifier |= name_key(name) in SUBJECT_NAMES and len(present(body, column)) > 2
            return is_identifier or name_key(name) in ROW_NUMBER_NAMES
        # A nameless column is an index only if it stands before all the named ones.
        return not any(body.names[:column])
    # With no header, it must be the first filled column, and count up further than the labels 0, 1 would.
    texts = [as_text(cell) for cell in body.samples[column]]
    if len(texts) <= 2 or not all(map(_ROW_NUMBER.fullmatch, texts)):
        return False
    counts_up = all(int(after) == int(before) + 1 for before, after in pairwise(texts))
    return counts_up and not any(filled(cells) for cells in body.samples[:column])


def is_running_number(body: Body, column: int) -> bool:
    """Whether each row has a whole number of its own, as from a counter, whatever the column is called."""
    if has_fractions(body, column) or len(body.samples[column]) < min(VALUES_SAMPLED, body.survey.row_count):
        return False
    numbers = numbers_if_any(body.extract([column]).columns[column], None, whole=True)
    numbers = numbers[~np.isnan(numbers)]
    count = len(numbers)
    if count <= 2 or len(np.unique(numbers)) < count:
        return False
    # Identifiers have gaps and lose their order, once a sample has been drawn.
    pairs = count * (count - 1) / 2
    return bool((np.diff(numbers) == 1).all() or pairs / (np.ptp(numbers) + 1) >= _TIES_EXPECTED)
