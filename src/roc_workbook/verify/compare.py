"""Every formula's calculated value against its Python counterpart."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from openpyxl.utils import get_column_letter

from roc_workbook.arrays import Value, is_number
from roc_workbook.errors import CheckError
from roc_workbook.layout import Formula
from roc_workbook.placement import Placement, RowFormula
from roc_workbook.verify.engine import Calculation, EngineError
from roc_workbook.xlsx.rows import cell_values

TOLERANCE = 1e-9
# Counts are whole and scores are only copied, so cells in these styles must agree exactly.
_EXACT_STYLES = frozenset({"count", "score"})
_MOST_REPORTED = 20


@dataclass(frozen=True)
class Run:
    """Cells down one column that were declared together: a table's column, or a single cell."""

    sheet: str
    column: int
    first: int
    formula: RowFormula | None
    expected: list[Any]
    style: str

    @property
    def last(self) -> int:
        return self.first + len(self.expected) - 1

    @property
    def exact(self) -> bool:
        return not _EXACT_STYLES.isdisjoint(self.style.split())

    def address(self, row: int) -> str:
        return f"{self.sheet}!{get_column_letter(self.column)}{row}"

    def differences(
        self, found: list[Any], agree: Callable[[Any, Any], bool]
    ) -> Iterator[tuple[int, Any, Any]]:
        """The row, found value and expected value of each cell that differs."""
        if found != self.expected:
            for row, (value, expected) in enumerate(zip(found, self.expected, strict=True), self.first):
                if not (value == expected or agree(value, expected)):
                    yield row, value, expected


@dataclass(frozen=True)
class Finding:
    cell: str
    problem: str
    # A wrong value in a cell whose own formula is intact.
    is_effect: bool = False

    def __str__(self) -> str:
        return f"{self.cell}: {self.problem}"


def runs(placement: Placement, constants: bool = False) -> Iterator[Run]:
    for placed in placement.sheets:
        sheet = placed.sheet.name
        for single in placed.cells:
            cell = single.cell
            formula = None
            if isinstance(cell.content, Formula):
                formula = RowFormula(placement.formula(cell.content.text, single))
            if formula or constants:
                yield Run(sheet, single.column, single.row, formula, [cell.value], cell.style)
        for table in placed.tables:
            for number, column in enumerate(table.table.columns, 1):
                formula = None
                if isinstance(column.content, Formula):
                    formula = placement.row_formula(column.content.text, table)
                if formula or constants:
                    expected = cell_values(column.values, "" if formula else None)
                    yield Run(sheet, number, table.first, formula, expected, column.style)


def close(value: Value, expected: Value) -> bool:
    return (
        is_number(value)
        and is_number(expected)
        and abs(value - expected) <= TOLERANCE * max(1, abs(expected))
    )


def wrong_values(run: Run, calculation: Calculation) -> Iterator[tuple[int, str]]:
    assert run.formula
    found = calculation.column(run.sheet, run.column, run.first, run.last)
    for row, value, expected in run.differences(found, (lambda *_: False) if run.exact else close):
        yield row, f"={run.formula.at(row)} gives {value!r}, and Python {expected!r}"


def verify(workbook: bytes, placement: Placement) -> Calculation:
    """Calculate the file, and raise CheckError unless every formula gives what Python gives."""
    try:
        calculation = Calculation(workbook)
    except EngineError as error:
        raise CheckError(f"The workbook could not be calculated, so it was not written: {error}") from None
    findings = [
        Finding(run.address(row), problem)
        for run in runs(placement)
        for row, problem in wrong_values(run, calculation)
    ]
    if findings:
        shown = "\n".join(f"  {finding}" for finding in findings[:_MOST_REPORTED])
        raise CheckError(
            f"{len(findings):,} formulas disagree with Python, so no workbook was written:\n{shown}"
        )
    return calculation
