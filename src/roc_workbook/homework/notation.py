"""The number that a student wrote, in any notation, and the one meant if their program changed it."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from roc_workbook.common.arrays import Flags, Floats, is_number
from roc_workbook.homework.problem import ROUNDING_MARGIN

_BLANKS = ("", "-", "–", "—")
# Besides the point and the comma, people in Spain write 0'25, and some in Britain 0·25.
_OTHER_SIGNS = str.maketrans(dict.fromkeys(",'’\N{ACUTE ACCENT}`·", ".") | {"−": "-", "–": "-"})
_DECIMAL = r"(?:\d{1,15}(?:\.\d{0,20})?|\.\d{1,20})"
_NUMBER_AS_TEXT = re.compile(
    rf"""
    (?: .*[=≈~≥≤] )? (?: [^\W\d]+ [.:]? )?      # Any working, a cutoff's sign or a word comes first.
    (?P<number>[-+]?{_DECIMAL})
    (?: (?:[/÷:]|outof|of|von|de) \(? (?P<divisor>{_DECIMAL}) (?:\+(?P<more>{_DECIMAL}))? \)? )?  # 7/(7+4)
    (?P<percent>%|percent|prozent|porciento)?
    (?: [^\W\d] \D*? )? (?: \( [^\W\d] .* \) )?     # A unit or a remark may follow, but no second answer.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BETWEEN_CUTOFFS = re.compile(r" (?:or|and|oder|und|o|y) |;|, ", re.IGNORECASE)
_UNIT = re.compile(r"(?<=\d)\s*[^\W\d].*")
# This is how the reader of workbooks gives a date.
_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(00:00:00)?")
# A spreadsheet stores a date as the days since this one. A fraction becomes a date from 1930 on.
_DAY_ZERO = date(1899, 12, 30)
_LIKELY_DAYS = range(10_000, 80_000)
# Arithmetic with a larger entry could overflow.
_LARGEST_ENTRY = 1e100
_LONGEST_TEXT = 200


def is_blank(cell: object) -> bool:
    return isinstance(cell, str) and cell.strip() in _BLANKS


def written_number(cell: object, is_count: bool = False) -> float:
    """The number in a cell, even if it is text. A date gives its day's number, and anything else NaN.

    >>> [written_number(cell) for cell in ("0'75", "75 %", "3/4", "3 ÷ 4 = .75", "≥ −2", "2027-01-09", "x")]
    [0.75, 0.75, 0.75, 0.75, -2.0, 46396.0, nan]
    >>> written_number("81 of 100 pairs"), written_number("81 of 100 pairs", is_count=True)
    (0.81, 81.0)
    """
    if not isinstance(cell, str):
        return float(cell) if is_number(cell) and abs(cell) < _LARGEST_ENTRY else np.nan
    text = "".join(cell[:_LONGEST_TEXT].split()).translate(_OTHER_SIGNS)
    try:
        if day := _DATE.fullmatch(text):
            return float((date.fromisoformat(day[1]) - _DAY_ZERO).days)
        if typed := _NUMBER_AS_TEXT.fullmatch(text):
            divisor = 1 if is_count else float(typed["divisor"] or 1) + float(typed["more"] or 0)
            return float(typed["number"]) / divisor / (100 if typed["percent"] else 1)
    except (ValueError, ZeroDivisionError):
        pass
    return np.nan


def written_cutoffs(cell: object) -> list[tuple[float, bool]]:
    """Each number that a cell gives as a cutoff, and whether its sign leaves out the cases on it.

    >>> written_cutoffs("2,4 mmol/L or > 3"), written_cutoffs(">= 1")
    ([(2.4, False), (3.0, True)], [(1.0, False)])
    """
    if not isinstance(cell, str):
        return [(written_number(cell), False)]
    pieces = [_UNIT.sub("", piece).strip() for piece in _BETWEEN_CUTOFFS.split(cell[:_LONGEST_TEXT])]
    return [(written_number(piece.lstrip("<>")), bool(re.match("[<>][^=]", piece))) for piece in pieces]


def meant_numbers(numbers: Floats, of_cutoff: bool = False) -> list[tuple[str, Floats]]:
    """What was meant by each number if it shows a slip, with that slip's name. NaN stands where it cannot.

    >>> {name for name, meant in meant_numbers(np.array([111.0])) if meant == 0.111}
    {'decimal_mark'}
    """
    # A program takes the other decimal mark for one between thousands, if three or more digits follow it.
    whole = np.where(numbers == np.round(numbers), numbers, np.nan)
    slips = [("decimal_mark", whole / 1_000), ("decimal_mark", whole / 10_000)]
    by_cell = [_typed_as_date(number, of_cutoff) for number in whole.tolist()]
    slips += [("date", reading) for reading in np.array(by_cell).T]
    if not of_cutoff:
        slips.append(("percentage", numbers / 100))
    # A tiny number would fit an expected 0, whatever was meant by it.
    slips = [(slip, np.where(np.abs(meant) > 1.5 * ROUNDING_MARGIN, meant, np.nan)) for slip, meant in slips]
    # Up to 1, a number may be a plain rate. It is taken for a slip only beside one that is surely so.
    return slips if np.any(np.abs(numbers) > 1) else []


def is_rounded(numbers: Floats, exact: Floats) -> Flags:
    """Whether each number is the exact one rounded to two decimals, or cut off after two or three.

    >>> is_rounded(np.array([0.67, 0.66, 0.666, 0.68, 0.7]), np.array(2 / 3)).tolist()
    [True, True, True, False, False]
    """
    ways = [np.trunc(np.round(exact * scale, 6)) / scale for scale in (100, 1000)]
    # A half may go either way.
    ways += [np.round(exact + nudge, 2) for nudge in (-1e-9, 1e-9)]
    return np.asarray(np.any([np.abs(numbers - way) <= 1e-9 for way in ways], axis=0))


def _typed_as_date(number: float, of_cutoff: bool) -> Sequence[float]:
    """The numbers that a program turns into this date: fractions such as 1/9, or decimals such as 1.5."""
    if np.isnan(number) or int(number) not in _LIKELY_DAYS:
        return [np.nan] * 3
    when = _DAY_ZERO + timedelta(days=number)
    day, month, year = when.day, when.month, when.year % 100
    if of_cutoff:
        return [float(f"{day}.{month}"), day + month / 100, month + year / 100]
    return [day / month, month / day, month / (year or 100)]
