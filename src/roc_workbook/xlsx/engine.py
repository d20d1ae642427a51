"""The embedded spreadsheet engine. No other module knows which one it is."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from itertools import chain
from typing import Any

import formualizer
import numpy as np

from roc_workbook.arrays import Value, is_number
from roc_workbook.limits import CHECKED_UNPACKED_BYTES

TOLERANCE = 1e-9
_BATCH = 500
_QUOTED = re.compile(r"(\d{1,3}(?:,\d{3})+(?:\.\d+)?)")


class CellError(str):
    """An error value in a cell, told apart from a text that looks like one."""

    def __eq__(self, other: object) -> bool:
        return False

    __hash__ = str.__hash__


class EngineError(Exception):
    """The engine could not load or calculate a file."""


# The engine's own limits stop short of 100,000 cases.
_LOAD_LIMITS = dict.fromkeys(
    ("max_input_bytes", "max_expanded_bytes", "max_part_bytes"), CHECKED_UNPACKED_BYTES
)
_ANY_ERROR = formualizer.LiteralValue.error("Na", None)
_ERRORS = {"Div": "#DIV/0!", "Na": "#N/A", "Name": "#NAME?", "Circ": "a circular reference"}


def engine_name() -> str:
    return f"formualizer {version('formualizer')}"


class Calculation:
    """A workbook in the engine, which ignores stored values. Formulas have results after `calculate`."""

    def __init__(self, workbook: bytes) -> None:
        try:
            self._book = formualizer.load_workbook_bytes(workbook, load_limits=_LOAD_LIMITS)
        except Exception as error:  # The engine's failures share no base class.
            raise _failure(error) from None
        # To a formula, a cell in the format of a date is a number like any other.
        self._book.set_temporal_egress("serial")
        self._up_to_date = False

    def calculate(self) -> None:
        """Other threads can run meanwhile, which they cannot while a workbook is loaded."""
        if self._up_to_date:
            return
        try:
            self._book.evaluate_all()
        except Exception as error:
            raise _failure(error) from None
        self._up_to_date = True

    def enter(self, sheet: str, row: int, column: int, *values: Value) -> None:
        """Types values down a column. Give them all at once, since each call costs as much as a column."""
        cells = [[_ANY_ERROR if isinstance(value, CellError) else value] for value in values]
        self._book.set_values_batch(sheet, row, column, cells)
        self._up_to_date = False

    def value(self, sheet: str, row: int, column: int) -> Value:
        return _plain(self._book.get_value(sheet, row, column))

    def column(self, sheet: str, column: int, first: int, last: int) -> list[Value]:
        values: list[Value] = []
        cells = self._book.sheet(sheet)
        # Each cell comes as a list of its own. In small batches, those never burden the garbage collector.
        for start in range(first, last + 1, _BATCH):
            rows = formualizer.RangeAddress(sheet, start, column, min(start + _BATCH - 1, last), column)
            values += chain.from_iterable(cells.get_values(rows))
        return [*map(_plain, values)] if dict in {*map(type, values)} else values

    def formulas(self, sheet: str, column: int, first: int, last: int) -> list[str]:
        """In the spelling of `canonical`; empty where a cell has no formula."""
        cells = self._book.sheet(sheet).get_formulas(
            formualizer.RangeAddress(sheet, first, column, last, column)
        )
        return [formula for (formula,) in cells]


def calculated(workbook: bytes) -> Calculation:
    calculation = Calculation(workbook)
    calculation.calculate()
    return calculation


def _failure(error: Exception) -> Exception:
    """Too little memory says nothing about the workbook."""
    out_of_memory = isinstance(error, MemoryError) or "allocation failed" in str(error)
    return MemoryError() if out_of_memory else EngineError(str(error))


def canonical(formula: str) -> str:
    """One spelling for a formula, whatever spaces, brackets and quotes a program saved it with."""
    return formualizer.parse("=" + formula).to_formula().removeprefix("=")


def _plain(value: Any) -> Value:
    if isinstance(value, dict):
        kind = value.get("kind", "")
        return CellError(_ERRORS.get(kind, f"#{kind.upper()}!"))
    result: Value = value
    return result


def differences(found: list[Any], expected: list[Any], tolerance: float, least: float) -> Iterator[int]:
    """The places at which two lists differ. Numbers may by a share of their size, or at least of `least`."""
    if found == expected:
        return
    places: Any = range(len(found))
    if len(found) > 50 and {*map(type, found), *map(type, expected)} <= {int, float}:
        ours = np.array(expected, float)
        places = np.flatnonzero(np.abs(np.array(found, float) - ours) > tolerance * np.abs(ours)).tolist()
    for place in places:
        if not _agree(found[place], expected[place], tolerance, least):
            yield place


def _agree(one: Any, other: Any, tolerance: float, least: float) -> bool:
    if one == other:
        return True
    if type(one) is type(other) is str:
        # A sentence may quote a large number with more digits than are certain.
        ours, theirs = _QUOTED.split(one), _QUOTED.split(other)
        pairs = zip(
            *([float(n.replace(",", "")) for n in parts[1::2]] for parts in (ours, theirs)), strict=False
        )
        return ours[::2] == theirs[::2] and all(_agree(a, b, tolerance, 0) for a, b in pairs)
    return is_number(one) and is_number(other) and abs(one - other) <= tolerance * max(least, abs(other))
