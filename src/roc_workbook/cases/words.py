"""Looking up a typed label, grade or group among the valid ones."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from roc_workbook.common.arrays import Floats
from roc_workbook.common.text import trimmed

# A spreadsheet holds a date as a number of days. All programs agree from 1 March 1900 to the end of 9999.
FIRST_DAY, LAST_DAY = 61, 2_958_465


def are_dates(words: Sequence[object]) -> bool:
    """Whether each word is a date, written as it is when a workbook's date is read.

    >>> are_dates(["2025-03-31", "2025-06-30"]), are_dates(["2025-03-31", "Q2"])
    (True, False)
    """
    return all(re.fullmatch(r"\d{4}-\d\d-\d\d", str(word)) for word in words)


def word_numbers(typed: Iterable[object], words: Sequence[object]) -> Floats:
    """Each entry's place among the words, from 1, as the sheets look it up. NaN if it is not there.

    >>> word_numbers(["No ", "yes", "maybe"], ["yes", "no"]).tolist()
    [2.0, 1.0, nan]
    """
    places = {trimmed(word): place for place, word in enumerate(words, 1)}

    # The cache tells types apart, since True and 1 are one key to Python and two labels to a spreadsheet.
    @lru_cache(maxsize=None, typed=True)
    def place_of(entry: object) -> float:
        return places.get(trimmed(entry), np.nan)

    return np.array(list(map(place_of, typed)), dtype=float)
