"""The proof of a workbook: the engine calculates every formula, and each must give what Python expects."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from roc_workbook.common.progress import CHECKING, Progress, silently
from roc_workbook.errors import CheckError
from roc_workbook.layout.placement import Placement, Run
from roc_workbook.layout.template import Template
from roc_workbook.xlsx.engine import Calculation, EngineError, differences
from roc_workbook.xlsx.halves import Half, halves_of
from roc_workbook.xlsx.package import Package
from roc_workbook.xlsx.rows import cell_values

_MOST_REPORTED = 20


def checked_bytes(
    placement: Placement, template: Template, progress: Progress = silently
) -> tuple[bytes, Calculation]:
    """The finished file once its formulas are proved, and the engine's calculation of it or of a half.

    The engine ignores stored results, so it gets the file without them, which is much quicker to write.
    The finished file is written while it calculates.
    """
    progress("Writing formulas")
    package = Package(placement, template)
    parts = halves_of(placement) or [Half(placement.runs, sheets=[])]
    progress(CHECKING)
    calculations = []
    running = []
    try:
        with ThreadPoolExecutor(len(parts)) as engine:
            for part in parts:
                calculations.append(Calculation(package.written(with_results=False, half=part.sheets)))
                running.append(engine.submit(calculations[-1].calculate))
            workbook = package.written(with_results=True)
            wrong = []
            for part, calculation, calculating in zip(parts, calculations, running, strict=True):
                calculating.result()
                wrong += [line for run in part.runs for line in _wrong_values(run, calculation)]
    except EngineError as error:
        raise CheckError(f"The workbook could not be calculated, so it was not written: {error}") from None
    if wrong:
        shown = "\n".join(f"  {line}" for line in wrong[:_MOST_REPORTED])
        raise CheckError(
            f"{len(wrong):,} formulas disagree with Python, so no workbook was written:\n{shown}"
        )
    return workbook, calculations[-1]


def _wrong_values(run: Run, calculation: Calculation) -> Iterator[str]:
    """A line of text for each of the run's formulas that gives something else."""
    if not run.formula:
        return
    found = calculation.column(run.sheet.name, run.column, run.first, run.last)
    expected = cell_values(run.values, "")
    for index in differences(found, expected, run.tolerance, 1):
        row = run.first + index
        address = run.address(row)
        yield f"{address}: ={run.formula.at(row)} gives {found[index]!r}, and Python {expected[index]!r}"
