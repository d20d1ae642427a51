"""Messages are written for the command. This respells their options for a caller in Python."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields

from roc_workbook.errors import option_name
from roc_workbook.options import Homework, Options, ReadOptions, kinds_of

_DECLARED = [*fields(ReadOptions), *fields(Options), *fields(Homework)]
_SWITCHES = {"--force": "force=True", "--check": "check_workbook"} | {
    option_name(prefix + each.name): f"{each.name}={not prefix}"
    for each in _DECLARED
    if bool in kinds_of(each.type)
    for prefix in ("", "no_")
}
_KEYWORDS = {"-o": "path", "--output": "path", "--mark": "returned", "--keys": "keys"} | {
    option_name(each.name): each.name for each in _DECLARED
}
_CHOICES = "|".join(choice for each in _DECLARED for choice in each.metadata["about"].choices)
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_OPTION = (
    r"(?<![^\s(])(?P<option>--?[a-z][a-z-]*)(?![\w/\\-]|\.\w)"
    rf"(?: (?P<value>{_QUOTED}|\d+(?:\.\d+)?\b|(?:{_CHOICES})\b))?"
)


def with_keywords(message: str, names: Iterable[str] = (), renamed: Mapping[str, str] | None = None) -> str:
    """Quoted text and the `names` of files stay as they are.

    >>> with_keywords("'--fold' is the file's label. Give --decimal comma, --positive or --force.")
    "'--fold' is the file's label. Give decimal='comma', `positive` or force=True."
    """

    def respelled(match: re.Match[str]) -> str:
        option, value = match["option"], match["value"]
        if option in _SWITCHES:
            return match[0].replace(option, _SWITCHES[option], 1)
        if option not in _KEYWORDS:
            return match[0]
        keyword = (renamed or {}).get(_KEYWORDS[option], _KEYWORDS[option])
        if value is None:
            return f"`{keyword}`"
        return f"{keyword}={value!r}" if value[0].isalpha() else f"{keyword}={value}"

    kept = [re.escape(name) for name in sorted(names, key=len, reverse=True) if "-" in name.strip("-")]
    return re.sub("|".join([*kept, _QUOTED, _OPTION]), respelled, message)
