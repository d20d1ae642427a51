"""The groups of --group-column, in an order that matters: each group is tested against the first."""

import re

import numpy as np

from roc_workbook import limits
from roc_workbook.common.arrays import Array, Value, is_number
from roc_workbook.common.text import natural_key
from roc_workbook.messages import Message, Remedy, quoted
from roc_workbook.reading.cells.labels import Labels
from roc_workbook.reading.cells.raw import RawColumn

_YEAR = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])")
_NUMBER = re.compile("[0-9]{1,18}")
_DATE_ENDING_IN_YEAR = re.compile(r"([0-9]{1,2})([./-])[0-9]{1,2}\2[0-9]{4}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(f"(?<![a-z])({'|'.join(_MONTHS)})", re.IGNORECASE | re.ASCII)


def read_groups(column: RawColumn) -> tuple[tuple[Value, ...], Array]:
    """The groups in order, and each row's place among them, from 1."""
    groups = Labels.of(column)
    if len(groups.classes) > limits.GROUPS:
        raise column.origin.error(
            Message(
                "{group_column} takes up to {most} groups, and {column} holds {count:,}.",
                most=limits.GROUPS,
                column=quoted(column.name),
                count=len(groups.classes),
            )
            + Remedy("Merge some, or choose among them with {where}.")
        )
    numbers = {key: value for key, value in groups.classes.items() if is_number(value)}
    words = [key for key in groups.classes if key not in numbers]
    if words and all(map(_YEAR.search, groups.classes)):
        in_order = _in_time_order(list(groups.classes))
    else:
        in_order = sorted(numbers, key=lambda key: numbers[key]) + sorted(words, key=natural_key)
    places = np.array([in_order.index(key) + 1 for key in groups.classes])
    return tuple(groups.classes[key] for key in in_order), places[groups.codes]


def _in_time_order(periods: list[str]) -> list[str]:
    """By the year, then by a month that all of them name, then by the other numbers, and then as they came.

    >>> _in_time_order(["Apr 2025", "1 May 2025", "January 2025"])
    ['January 2025', 'Apr 2025', '1 May 2025']
    >>> _in_time_order(["Q1 2025", "Q4 2024", "Q3 2024"]), _in_time_order(["1/2/2025", "31/1/2025"])
    (['Q3 2024', 'Q4 2024', 'Q1 2025'], ['31/1/2025', '1/2/2025'])
    """
    dates = [date for period in periods if (date := _DATE_ENDING_IN_YEAR.fullmatch(period))]
    has_day_first = any(date[2] == "." or int(date[1]) > len(_MONTHS) for date in dates)
    have_months = all(map(_MONTH.search, periods))

    def time_of(period: str) -> list[int]:
        year = _YEAR.findall(period)[0]
        others = _NUMBER.findall(_YEAR.sub(" ", period, count=1))
        if has_day_first:
            others.reverse()
        month = _MONTHS.index(_MONTH.findall(period)[0].lower()) if have_months else 0
        return [int(year), month, *map(int, others)]

    return sorted(periods, key=time_of)
