"""One measurement, in a process of its own, printed as JSON. `run.py` calls it."""

import json
import sys
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from openpyxl import Workbook
from openpyxl.workbook.defined_name import DefinedName

from roc_workbook import read_cases
from roc_workbook.build import deliver
from roc_workbook.options import Options
from roc_workbook.placement import Placement
from roc_workbook.planning import plan_workbook
from roc_workbook.sheets.book import full_book
from roc_workbook.sheets.model import Model
from roc_workbook.template import Template
from roc_workbook.verify.compare import runs
from roc_workbook.verify.engine import Calculation


def stages(data: str, book: str) -> dict[str, float]:
    marks = [("Reading", time.perf_counter())]
    result = deliver(
        read_cases(data),
        book,
        Options(),
        True,
        progress=lambda stage: marks.append((stage, time.perf_counter())),
    )
    spans = pairwise([*marks, ("", time.perf_counter())])
    return {"formulas": result.formulas_checked} | {stage: end - start for (stage, start), (_, end) in spans}


def baseline(data: str, book: str) -> dict[str, float]:
    """The same cells through openpyxl's write-only mode. Only the writing is timed, and it has no styles."""
    record, (analysis,) = plan_workbook(read_cases(data), Options(), Template())
    placement = Placement(full_book([Model(record, Template(), 1, analysis)], {}))
    sheets = defaultdict(lambda: defaultdict(dict))
    for run in runs(placement, constants=True):
        for row, value in enumerate(run.expected, run.first):
            sheets[run.sheet][row][run.column] = f"={run.formula.at(row)}" if run.formula else value
    grids = {
        name: [
            [rows[row].get(column) for column in range(1, max(rows[row], default=0) + 1)]
            for row in range(1, max(rows) + 1)
        ]
        for name, rows in sheets.items()
    }
    started = time.perf_counter()
    workbook = Workbook(write_only=True)
    for name, grid in grids.items():
        sheet = workbook.create_sheet(name)
        for cells in grid:
            sheet.append(cells)
    for name, address in placement.defined_names():
        workbook.defined_names[name] = DefinedName(name, attr_text=address)
    workbook.save(book)
    return {"seconds": time.perf_counter() - started}


def floor(book: str) -> dict[str, float]:
    content, started = Path(book).read_bytes(), time.perf_counter()
    calculation = Calculation(content)
    seconds = time.perf_counter() - started
    del calculation
    return {"seconds": seconds}


if __name__ == "__main__":
    print(json.dumps({"stages": stages, "baseline": baseline, "floor": floor}[sys.argv[1]](*sys.argv[2:])))
