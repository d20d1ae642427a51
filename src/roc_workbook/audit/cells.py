"""Every cell of a saved workbook against the layout that its record and data give."""

import re
from collections.abc import Iterator
from typing import Any

from roc_workbook.arrays import is_number
from roc_workbook.audit.saved import SavedWorkbook, Span
from roc_workbook.placement import Placement
from roc_workbook.stats.order import RELATIVE_GAP
from roc_workbook.text import trimmed
from roc_workbook.verify.compare import Finding, Run, close, runs
from roc_workbook.verify.engine import Calculation, canonical

_ONE_CELL_RANGE = re.compile(r"(\$[A-Z]+\$\d+):\1\b")
_NUMBER_MARKS = re.compile(r"(?<=\d)[.,'’\s](?=\d)")


def cell_findings(
    saved: SavedWorkbook, calculation: Calculation, placement: Placement, has_values: bool
) -> list[Finding]:
    """Causes come first: cells that were typed over, and then the values that are wrong."""
    causes: list[Finding] = []
    effects: list[Finding] = []
    for run in runs(placement, constants=True):
        if run.formula is None and not _is_working(run):
            continue
        where = run.sheet, run.column, run.first, run.last
        values = calculation.column(*where)
        if run.formula is None:
            causes += [
                Finding(run.address(row), f"{expected!r} was replaced by {_shown(value)}")
                for row, value, expected in run.differences(values, _same_to_saved_digits)
                if expected is not None
            ]
            continue
        typed_over = dict(_typed_over(run, calculation.formulas(*where), values))
        causes += [Finding(run.address(row), problem) for row, problem in typed_over.items()]
        wrong = _wrong_values(run, values, saved.stored(Span(*where)) if has_values else run.expected)
        effects += [
            Finding(run.address(row), problem, is_effect=True)
            for row, problem in wrong.items()
            if row not in typed_over
        ]
    return causes + effects


def _is_working(run: Run) -> bool:
    """Numbers and labels that formulas read. Readers may reword the prose."""
    roles = run.style.split()
    return "input" not in roles and ("word" in roles or any(map(is_number, run.expected)))


def _shown(value: Any) -> str:
    return "an empty cell" if value is None else repr(value)


def _typed_over(run: Run, formulas: list[str], values: list[Any]) -> Iterator[tuple[int, str]]:
    assert run.formula
    rows = range(run.first, run.last + 1)
    written = run.formula.rewritten(canonical).down(rows)
    for row, formula, wanted, value in zip(rows, formulas, written, values, strict=True):
        if formula != wanted and _spelling(formula) != _spelling(wanted):
            entry = f"={formula}" if formula else _shown(value)
            yield row, f"the formula ={run.formula.at(row)} was typed over with {entry}"


def _spelling(formula: str) -> str:
    # Gnumeric saves this function under its newer name.
    return _ONE_CELL_RANGE.sub(r"\1", formula or "").replace("_XLFN.NORM.S.INV(", "NORMSINV(")


def _wrong_values(run: Run, values: list[Any], stored: list[Any]) -> dict[int, str]:
    agree = _same_to_saved_digits if run.exact else _close

    def as_stored(value: Any, expected: Any) -> bool:
        if isinstance(value, str) and isinstance(expected, str):
            # Another locale writes 0,96, and a label may have been typed in another case.
            return _NUMBER_MARKS.sub("", trimmed(value)) == _NUMBER_MARKS.sub("", trimmed(expected))
        return agree(value, expected)

    shown = {
        row: f"shows {value!r} until it is recalculated, and Python gives {expected!r}"
        for row, value, expected in run.differences(stored, as_stored)
    }
    return shown | {
        row: f"gives {_shown(value)}, and Python {expected!r}"
        for row, value, expected in run.differences(values, agree)
    }


def _close(value: Any, expected: Any) -> bool:
    return close(value, expected) or _both_empty(value, expected)


def _same_to_saved_digits(value: Any, expected: Any) -> bool:
    if is_number(value) and is_number(expected):
        return abs(value - expected) <= RELATIVE_GAP * abs(expected)
    return _both_empty(value, expected)


def _both_empty(value: Any, expected: Any) -> bool:
    """A formula that refers to an empty cell gives 0."""
    return expected in (None, "") and (value in (None, "") or (expected is None and value == 0))
