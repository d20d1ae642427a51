"""Every formula's calculated value against its Python counterpart."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from openpyxl.utils import get_column_letter

from roc_workbook.errors import CheckError
from roc_workbook.layout.placement import Placement, Run
from roc_workbook.layout.template import Template
from roc_workbook.progress import CHECKING, Progress, silently
from roc_workbook.xlsx.engine import TOLERANCE, Calculation, EngineError, differences
from roc_workbook.xlsx.package import Package
from roc_workbook.xlsx.rows import cell_values

# By style. Scores are only copied, and a count is exact as far as a sum of doubles can be.
_STRICTER = {"score": 0.0, "count": 1e-12}
_MOST_REPORTED = 20


def _wrong_values(run: Run, calculation: Calculation) -> Iterator[str]:
    assert run.formula
    found = calculation.column(run.sheet.name, run.column, run.first, run.last)
    expected = cell_values(run.values, "")
    tolerance = min(_STRICTER.get(role, TOLERANCE) for role in run.style.split())
    for place in differences(found, expected, tolerance, 1):
        row = run.first + place
        address = f"{run.sheet.name}!{get_column_letter(run.column)}{row}"
        yield f"{address}: ={run.formula.at(row)} gives {found[place]!r}, and Python {expected[place]!r}"


def verify(calculation: Calculation, placement: Placement) -> None:
    """Raise CheckError unless every formula has given what Python gives."""
    if wrong := [line for run in placement.runs if run.formula for line in _wrong_values(run, calculation)]:
        shown = "\n".join(f"  {line}" for line in wrong[:_MOST_REPORTED])
        raise CheckError(
            f"{len(wrong):,} formulas disagree with Python, so no workbook was written:\n{shown}"
        )


def checked_bytes(
    placement: Placement, template: Template, progress: Progress = silently
) -> tuple[bytes, Calculation]:
    """The finished file, once its formulas are proved.

    The engine ignores stored results, so it gets the file without them, which is much quicker to write.
    The finished file is written while it calculates.
    """
    progress("Writing formulas")
    package = Package(placement, template)
    progress(CHECKING)
    try:
        calculation = Calculation(package.written(with_results=False))
        with ThreadPoolExecutor(1) as engine:
            calculating = engine.submit(calculation.calculate)
            workbook = package.written(with_results=True)
            calculating.result()
    except EngineError as error:
        raise CheckError(f"The workbook could not be calculated, so it was not written: {error}") from None
    verify(calculation, placement)
    return workbook, calculation
