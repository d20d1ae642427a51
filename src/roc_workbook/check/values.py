"""Stored values against the engine's, and the engine's results against Python's."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from roc_workbook.arrays import is_number
from roc_workbook.check.data import OpenBook
from roc_workbook.check.report import Finding, shown
from roc_workbook.check.saved import Span
from roc_workbook.stats.study import INPUTS, Study
from roc_workbook.text import trimmed
from roc_workbook.xlsx.engine import TOLERANCE, CellError, differences

_NUMBER_MARKS = re.compile(r"(?<=\d)[.,'’\s](?=\d)")


def is_input(name: str) -> bool:
    return re.sub(r"_\d+$", "", name) in (*INPUTS, "threshold")


def stale_values(book: OpenBook, spans: Iterable[Span], stored_apply: bool) -> Iterator[Finding]:
    # This cell tells spreadsheet programs apart, so it may differ from the engine's.
    program_test = book.saved.names.get("visible_only")
    for span in (span for span in spans if span != program_test):
        calculated = book.values(span)
        if CellError in {*map(type, calculated)}:
            errors = (
                (row, value)
                for row, value in enumerate(calculated, span.first)
                if isinstance(value, CellError)
            )
            yield from (Finding(span.address(row), f"gives {error}", is_effect=True) for row, error in errors)
            continue
        stored = book.saved.stored(span) if stored_apply else calculated
        # A fresh workbook stores Python's values, so this must be the rule by which those were proved.
        for place in differences(stored, calculated, TOLERANCE, 1):
            # A program that does not calculate stores nothing.
            if stored[place] != "" and _words(stored[place]) != _words(calculated[place] or 0):
                problem = (
                    f"shows {stored[place]!r} until it is recalculated, and then {shown(calculated[place])}"
                )
                yield Finding(span.address(span.first + place), problem, is_effect=True)


def _words(value: Any) -> Any:
    """Another locale writes 0,96, and a label may have been typed in another case."""
    return _NUMBER_MARKS.sub("", trimmed(value)) if isinstance(value, str) else value


def named_results(study: Study) -> dict[str, list[Any]]:
    """Python's values for each defined name. The columns of a table have names such as groups_roc_auc_2."""
    results: dict[str, list[Any]] = {}
    for name, result in study.results.items():
        if isinstance(result, dict):
            table, mark, number = name.partition("_")
            results |= {
                f"{table}_{column}{mark}{number}": values.tolist() for column, values in result.items()
            }
        elif not is_input(name):
            results[name] = [result]
    return results


def wrong_results(book: OpenBook, study: Study) -> Iterator[Finding]:
    grades = {grade for ranked in study.ranked_tables for grade in ranked.table.scale.grades}
    for name, expected in named_results(study).items():
        if span := book.saved.names.get(name):
            # The Groups sheet may have spare lines after those in use.
            found = book.values(span)[: len(expected)]
            # Words stand where Python has no value.
            figures = [value if is_number(value) or value in grades else None for value in found]
            python = [None if value != value else value for value in expected]
            for place in differences(figures, python, TOLERANCE, 1) if len(found) == len(python) else ():
                ours = "no value" if python[place] is None else f"{python[place]}"
                problem = f"{name} is {shown(found[place])}, and Python has {ours}"
                yield Finding(span.address(span.first + place), problem, is_effect=True)
