"""The two ways a run can fail, the choices that a refusal offers, and the phrases that messages share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from typing import Any

from roc_workbook.messages import Remedy, Text, quoted

# How alike two names must be, from 0 to 1, for one to be suggested for the other.
_LEAST_LIKENESS = 0.5


# What a refusal advises where there are too many cases.
COUNT_THEM = Remedy(
    "Have your database count the cases per score:\n"
    "  SELECT ROUND(score, 4) AS score, SUM(label) AS positives, COUNT(*) AS total\n"
    "  FROM cases GROUP BY ROUND(score, 4)\n"
    "and read the result with {positives_column:positives} and {total_column:total}."
)


@dataclass(frozen=True)
class Choice:
    """One answer to a question. To give it, run again with these options on top of the earlier ones."""

    # What it means, in the user's words and with a few of their values.
    label: str
    # By their names in Python. None takes back an option that was given.
    options: Mapping[str, Any]


class InputError(ValueError):
    """The data, an option or the output path cannot be used. The message names the remedy.

    If options can settle the matter, the error is a question. Its `choices` come likeliest first.
    """

    def __init__(self, message: Text, choices: Iterable[Choice] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.choices = list(choices)

    def __str__(self) -> str:
        return str(self.message)


class CheckError(RuntimeError):
    """The formulas and the Python computation disagree, so no workbook was written."""


@contextmanager
def without_choices(advice: Remedy) -> Iterator[None]:
    """For reading a second file. The options are about the first, so `advice` takes the place of choices."""
    try:
        yield
    except InputError as error:
        raise InputError(error.message + advice if error.choices else error.message) from None


def listing(items: Sequence[object], most: int = 12) -> str:
    """The items with commas, and a count in place of those that are too many.

    >>> listing(["a", "b", "c", "d"], most=2)
    'a, b and 2 more'
    """
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def nearest_hint(wanted: str, known: Iterable[str]) -> str:
    """' Did you mean ...?', or nothing if no known name is close."""
    by_lower_case = {name.casefold(): name for name in known}
    close = get_close_matches(wanted.casefold(), by_lower_case, n=1, cutoff=_LEAST_LIKENESS)
    return f" Did you mean {quoted(by_lower_case[close[0]])}?" if close else ""


def unlikeness(wanted: str, name: str) -> float:
    """A key by which the names that a user may have meant sort first.

    >>> sorted(["label", "score"], key=lambda name: unlikeness("Scor", name))
    ['score', 'label']
    """
    return -SequenceMatcher(None, wanted.casefold(), name.casefold()).ratio()
