"""A request, the answers that fit it, and how it would be typed.

Code that meets a doubt lists whatever could settle it, and need not know what the user has given already.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from roc_workbook.errors import Choice, InputError
from roc_workbook.messages import Option, joined, option_name
from roc_workbook.options import FILE_OPTIONS, Options, ReadOptions, names_of, refuse_beside
from roc_workbook.reading.lists import OPTIONS_FOR_LISTS
from roc_workbook.reading.pasted import table_among

# The options that were given, and no others, by their names in Python. A switch that is off is left out.
# Three keys are no options: `file` is an InputFile, `sequences` are Sequences, and `data` are Cases.
Request: TypeAlias = Mapping[str, Any]
# The keys that say where the cases come from. The key `scores` goes with `labels`.
_SOURCES = ("file", "labels", "example", "blank", "sequences", "data")
# The shells of Windows take these characters as they are.
_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\=+-]+")


def source_of(request: Request) -> str | None:
    """The one of _SOURCES that the request has, if any."""
    sources = [name for name in _SOURCES if name in request or (name == "labels" and "scores" in request)]
    if len(sources) > 1:
        refuse_beside("An input file" if sources[0] == "file" else Option(sources[0]), sources, sources[1:])
    return sources[0] if sources else None


def refuse_stray(request: Request, names: Sequence[str], needed: Sequence[str]) -> None:
    """Refuses any of these options, unless the request has one of the `needed` ones."""
    stray = [Option(name) for name in names if name in request]
    if stray and request.keys().isdisjoint(needed):
        only_with = joined(" or ", map(Option, needed))
        raise InputError(joined(" and ", stray) + " can be used only with " + only_with + ".")


def open_choices(choices: Iterable[Choice], request: Request, lacking: Collection[str] = ()) -> list[Choice]:
    """The choices that make progress, each once, and with only the options that it changes.

    >>> choices = [Choice("Yes", {"positive": "yes"}), Choice("No", {"positive": "no", "as_is": None})]
    >>> open_choices(choices, {"file": "a.csv", "positive": "yes"})
    [Choice(label='No', options={'positive': 'no'})]
    """
    unfit = {*lacking, *_unfit_for_source(request)}
    offered: list[Choice] = []
    for choice in choices:
        changes = {
            name: value for name, value in choice.options.items() if not _is_so(request.get(name), value)
        }
        is_new = changes and all(changes != earlier.options for earlier in offered)
        if is_new and unfit.isdisjoint(changes) and _go_together(answered(request, choice)):
            offered.append(Choice(choice.label, changes))
    return offered


def _unfit_for_source(request: Request) -> set[str]:
    """Lists take few of the options of reading, and cases that were read already take none."""
    labels, scores = request.get("labels", ""), request.get("scores", "")
    if "file" in request or table_among(labels, scores):
        return set()
    fitting = (
        OPTIONS_FOR_LISTS if labels or "sequences" in request else FILE_OPTIONS if "roster" in request else ()
    )
    return set(names_of(ReadOptions)).difference(fitting)


def answered(request: Request, choice: Choice) -> dict[str, Any]:
    """The request to run next."""
    return {name: value for name, value in {**request, **choice.options}.items() if value is not None}


def _is_so(given: object, wanted: object) -> bool:
    """Whether an option has the wanted value already. One value is the same as a list of it."""
    return _as_texts(given) == _as_texts(wanted)


def _as_texts(value: object) -> list[str]:
    if value is None or value is False:
        return []
    return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]


def _go_together(options: Mapping[str, Any]) -> bool:
    try:
        for kind in (ReadOptions, Options):
            kind.among(options)
    except InputError:
        return False
    return True


def command_line(request: Request) -> str:
    """The command with these options, as the user's shell takes it."""
    return for_shell(["make-workbook", *arguments(request)])


def arguments(request: Request) -> list[str]:
    """The arguments that give these options.

    >>> arguments({"where": ["a=1", "b=2"], "simple": False, "file": "-x.csv", "force": True})
    ['./-x.csv', '--where', 'a=1', '--where', 'b=2', '--no-simple', '--force']
    """
    words = []
    if "file" in request:
        file = str(request["file"])
        # A name that starts with a hyphen would be taken for an option.
        words.append(f"./{file}" if file.startswith("-") and file != "-" else file)
    for name, value in request.items():
        if name == "file":
            continue
        if isinstance(value, bool):
            words.append(option_name(name if value else f"no_{name}"))
            continue
        for item in value if isinstance(value, list | tuple) else [value]:
            words += [option_name(name), str(item)]
    return words


def for_shell(words: Sequence[str]) -> str:
    if os.name != "nt":
        return shlex.join(words)
    # list2cmdline puts quotes only around a word with a space, where < and & need them too.
    spelled = [subprocess.list2cmdline([word]) for word in words]
    return " ".join(
        word if word.startswith('"') or _PLAIN_ON_WINDOWS.fullmatch(word) else f'"{word}"' for word in spelled
    )
