"""The Python interface. Each keyword option is the command's option of the same name."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from roc_workbook.build import deliver
from roc_workbook.cases.table import Cases
from roc_workbook.check.report import CheckReport
from roc_workbook.check.run import check_saved
from roc_workbook.errors import InputError, nearest_hint, quoted, system_failure
from roc_workbook.keywords import with_keywords
from roc_workbook.options import Options, ReadOptions, refuse_wrong_type
from roc_workbook.reading.files import read_file, read_frame
from roc_workbook.reading.frames import is_frame
from roc_workbook.reading.sequences import read_sequences
from roc_workbook.result import Result

__all__ = [
    "Cases",
    "CheckReport",
    "Result",
    "check_workbook",
    "make_workbook",
    "read_cases",
    "write_workbook",
]

_Kind = TypeVar("_Kind", Options, ReadOptions)
# What make_workbook takes in place of the columns of a file.
_IN_PLACE_OF = {
    "label_column": "labels",
    "score_column": "scores",
    "id_column": "ids",
    "count_column": "counts",
    "weight_column": "sample_weight",
    "group_column": "groups",
}


def make_workbook(
    labels: object,
    scores: object,
    path: str | Path,
    *,
    ids: object = None,
    counts: object = None,
    sample_weight: object = None,
    groups: object = None,
    force: bool = False,
    **options: Any,
) -> Result:
    """Write a checked workbook from lists, arrays or Series.

    To compare models, give `scores` as a mapping or DataFrame of them. What `predict_proba` gives is
    one model. Raises InputError for bad input.
    """
    for keyword in options.keys() & _IN_PLACE_OF.keys():
        raise InputError(
            f"`{keyword}` is for read_cases. Here, pass the values as `{_IN_PLACE_OF[keyword]}`."
        )
    with _in_python([path, options.get("template")], _IN_PLACE_OF) as respell:
        reading = {each.name: options.pop(each.name) for each in fields(ReadOptions) if each.name in options}
        wanted = _options(Options, options)
        extras = {"id": ids, "count": counts, "weight": sample_weight, "group": groups}
        return _write(
            read_sequences(labels, scores, extras, ReadOptions(**reading)), path, wanted, force, respell
        )


def read_cases(path: object, **options: Any) -> Cases:
    """Read a file as the command does, or a pandas, polars or Arrow table in the same way."""
    with _in_python([path]):
        wanted = _options(ReadOptions, options)
        return read_frame(path, wanted) if is_frame(path) else read_file(_path(path), wanted)


def write_workbook(cases: Cases, path: str | Path, *, force: bool = False, **options: Any) -> Result:
    """Write a checked workbook from what `read_cases` gave."""
    if not isinstance(cases, Cases):
        raise InputError(f"`cases` must be what read_cases gave, not {type(cases).__name__}.")
    with _in_python([path, cases.source.path, options.get("template")]) as respell:
        return _write(cases, path, _options(Options, options), force, respell)


def check_workbook(path: str | Path) -> CheckReport:
    """Recalculate a workbook of ours and compare it with Python. The file is not changed."""
    with _in_python([path]):
        return check_saved(_path(path))


def _write(
    cases: Cases, path: object, options: Options, force: bool, respell: Callable[[str], str]
) -> Result:
    refuse_wrong_type("force", force, [bool])
    result = deliver(cases, _path(path), options, force)
    return replace(result, values={**result.values, "notes": [*map(respell, result.notes)]})


@contextmanager
def _in_python(
    paths: list[object], renamed: Mapping[str, str] | None = None
) -> Iterator[Callable[[str], str]]:
    """Refusals name keywords. So do the notes that pass through the function given."""
    files = [Path(path) for path in paths if isinstance(path, str | Path)]
    names = [name for file in files for name in (*file.parts, file.stem)]
    respell = partial(with_keywords, names=names, renamed=renamed)
    try:
        yield respell
    except InputError as error:
        raise InputError(respell(str(error))) from None
    except OSError as error:
        raise system_failure(error) from error


def _path(path: object) -> str:
    text = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    if not isinstance(text, str) or not text or "\0" in text:
        found = quoted(text) if isinstance(text, str) else type(path).__name__
        raise InputError(f"`path` must name a file, as a text or a Path, not {found}.")
    return text


def _options(kind: type[_Kind], keywords: dict[str, Any]) -> _Kind:
    known = [field.name for field in fields(kind)]
    for keyword in keywords:
        if keyword not in known:
            raise InputError(f"There is no option {quoted(keyword)} here.{nearest_hint(keyword, known)}")
    return kind(**keywords)
