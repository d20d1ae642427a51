"""The two ways a run can fail, and the phrases that their messages share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

# The most characters of a user's value that a message quotes.
_LONGEST_QUOTE = 60
# How alike two names must be, from 0 to 1, for one to be suggested for the other.
_LEAST_LIKENESS = 0.5


class InputError(ValueError):
    """The data, an option or the output path cannot be used. The message names the remedy."""


class CheckError(RuntimeError):
    """The formulas and the Python computation disagree, so no workbook was written."""


def system_failure(error: OSError) -> InputError:
    """The refusal for an OSError that no step expected, such as a full disk under a temporary file."""
    return InputError(
        f"{error.filename or 'The work stopped'}: {error.strerror or error}. Nothing was written."
    )


def quoted(value: object) -> str:
    """A user's value in quotes, cut short if it is long."""
    text = str(value)
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - len("...")] + "..."
    return repr(text)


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


def option_name(keyword: str) -> str:
    """The command's spelling of a keyword, such as --max-fpr for max_fpr."""
    return "--" + keyword.replace("_", "-")
