"""Users' text: made fit for a cell, and compared as people or spreadsheets compare it."""

import re
from collections.abc import Iterable
from itertools import count
from math import isnan

# The code of the language that the default template has.
ENGLISH = "en"
# Control characters other than tab and line feed, halves of surrogate pairs, and two non-characters.
_UNFIT = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
# Unicode has a picture for each character before the space, in the same order, from this one on.
_FIRST_PICTURE = ord("␀")


def printable(text: str) -> str:
    """Shows each character that a workbook cannot hold by its Unicode picture, such as ␀, or else by �."""
    return _UNFIT.sub(_picture, text)


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(_FIRST_PICTURE + code) if code < ord(" ") else "\N{REPLACEMENT CHARACTER}"


def shortened(text: str, most: int = 60) -> str:
    """One line of bounded length, for a name that is quoted in a sentence."""
    line = " ".join(printable(text).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def text_key(text: str) -> str:
    """What is left of a text when letter case and extra spaces do not count."""
    return " ".join(text.split()).casefold()


def told_apart(texts: Iterable[str]) -> list[str]:
    """The texts, with a number after each that a spreadsheet would take for an earlier one.

    >>> told_apart(["Weiss", "Weiß", "WEISS"])
    ['Weiss', 'Weiß (2)', 'WEISS (3)']
    """
    by_key: dict[str, str] = {}
    for text in texts:
        name = text
        numbers = count(2)
        while text_key(name) in by_key:
            name = f"{text} ({next(numbers)})"
        by_key[text_key(name)] = name
    return list(by_key.values())


def natural_key(text: str) -> list[str | int]:
    """A key that sorts the numbers within texts by their size.

    >>> sorted(["fold 10", "Fold 9", "1.10", "1.2"], key=natural_key)
    ['1.2', '1.10', 'Fold 9', 'fold 10']
    """
    # Splitting leaves the numbers at the odd places, so a number is only ever compared with a number.
    pieces = re.split("([0-9]{1,18})", text_key(text))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def cell_text(value: object) -> str:
    """What a spreadsheet makes of a value where a formula needs text."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # A spreadsheet keeps 15 digits. NaN stands for an empty cell.
        return "" if isnan(value) else f"{value:.15g}"
    return "" if value is None else str(value)


def trimmed(value: object) -> str:
    """What counts in TRIM(a)=TRIM(b), by which the sheets compare labels and grades.

    Unlike `text_key`, it takes any value, and it leaves tabs and other kinds of space alone, as TRIM does.

    >>> trimmed(" Very  High "), trimmed(1.0), trimmed(True)
    ('very high', '1', 'true')
    """
    # This runs for every case, and filter drops the empty pieces faster than a comprehension does.
    return " ".join(filter(None, cell_text(value).split(" "))).casefold()
