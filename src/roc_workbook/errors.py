"""The two ways a run can fail, and the phrases that their messages share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """The data, an option or the output path cannot be used. The message names the remedy."""


class CheckError(RuntimeError):
    """The formulas and the Python computation disagree, so no workbook was written."""


def system_failure(error: OSError) -> InputError:
    """For what can strike anywhere, such as a full disk under a library's temporary file."""
    return InputError(
        f"{error.filename or 'The work stopped'}: {error.strerror or error}. Nothing was written."
    )


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(items: Sequence[object], most: int = 12) -> str:
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def nearest_hint(wanted: str, known: Iterable[str]) -> str:
    """' Did you mean ...?', or nothing if no known name is close."""
    by_lower_case = {name.casefold(): name for name in known}
    close = get_close_matches(wanted.casefold(), by_lower_case, n=1, cutoff=0.5)
    return f" Did you mean {quoted(by_lower_case[close[0]])}?" if close else ""


def option_name(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")
