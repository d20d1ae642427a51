"""The Python interface. Each keyword option is the command's option of the same name."""

from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from roc_workbook.audit.check import CheckReport, check_saved
from roc_workbook.build import deliver
from roc_workbook.cases import Cases
from roc_workbook.errors import InputError, nearest_hint, quoted
from roc_workbook.options import Options, ReadOptions
from roc_workbook.reading.files import read_file
from roc_workbook.reading.lists import read_sequences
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


def make_workbook(
    labels: object,
    scores: object,
    path: str | Path,
    *,
    ids: object = None,
    counts: object = None,
    force: bool = False,
    **options: Any,
) -> Result:
    """Write a checked workbook from lists, numpy arrays or pandas Series.

    To compare models, give `scores` as a mapping or DataFrame of them. Raises InputError for bad input.
    """
    reading = {field.name: options.pop(field.name) for field in fields(ReadOptions) if field.name in options}
    wanted = _options(Options, options)
    cases = read_sequences(labels, scores, {"id": ids, "count": counts}, ReadOptions(**reading))
    return deliver(cases, path, wanted, force)


def read_cases(path: str | Path, **options: Any) -> Cases:
    """Read a text file or a workbook as the command does."""
    return read_file(path, _options(ReadOptions, options))


def write_workbook(cases: Cases, path: str | Path, *, force: bool = False, **options: Any) -> Result:
    """Write a checked workbook from what `read_cases` gave."""
    return deliver(cases, path, _options(Options, options), force)


def check_workbook(path: str | Path) -> CheckReport:
    """Recalculate a workbook of ours and compare it with Python. The file is not changed."""
    return check_saved(path)


def _options(kind: type[_Kind], keywords: dict[str, Any]) -> _Kind:
    known = [field.name for field in fields(kind)]
    for keyword in keywords:
        if keyword not in known:
            raise InputError(f"There is no option {quoted(keyword)} here.{nearest_hint(keyword, known)}")
    return kind(**keywords)
