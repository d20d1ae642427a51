"""Looking up a typed label, grade or group among the valid ones."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from roc_workbook.arrays import Floats
from roc_workbook.text import trimmed

# The numbers that every spreadsheet program shows as the same date: 1 March 1900 to the end of 9999.
FIRST_DAY, LAST_DAY = 61, 2_958_465


def are_dates(words: Sequence[object]) -> bool:
    """Whether each is written as the readers write a date.

    >>> are_dates(["2025-03-31", "2025-06-30"]), are_dates(["2025-03-31", "Q2"])
    (True, False)
    """
    return all(re.fullmatch(r"\d{4}-\d\d-\d\d", str(word)) for word in words)


def word_numbers(typed: Iterable[object], words: Sequence[object]) -> Floats:
    """Each entry's place among the words, from 1, as the sheets look it up. NaN if it is not there."""
    places = {trimmed(word): place for place, word in enumerate(words, 1)}
    # With its type, since True and 1 are one key to Python, and two labels to a spreadsheet.
    place_of = lru_cache(maxsize=None, typed=True)(lambda entry: places.get(trimmed(entry), np.nan))
    return np.array([*map(place_of, typed)], dtype=float)
