"""Times make-workbook beside the baseline, and prints the first tables of README.md in this folder.

Usage: python benchmarks/run.py [CASES ...]     Needs Linux, GNU time and LibreOffice.
"""

import json
import sys
import tempfile
from pathlib import Path

from measuring import COMMAND, made_up, measured, print_table

RUNS = 7
SIZES = (20, 500, 1_000, 2_000, 5_000, 10_000, 100_000)
BASELINE = Path(__file__).with_name("baseline.py")
STAGES = """
import json, sys, time
from itertools import pairwise
marks = [("Starting", time.perf_counter())]
from roc_workbook import jobs, limits
from roc_workbook.xlsx.engine import Calculation

def mark(stage):
    marks.append((stage, time.perf_counter()))

def load(self, workbook, real=Calculation.__init__):
    mark("Engine: loading"), real(self, workbook)

def calculate(self, real=Calculation.calculate):
    mark("Engine: calculating"), real(self), mark("Comparing")

Calculation.__init__, Calculation.calculate = load, calculate
# The stages of two halves would overlap.
limits.WHOLE_PROOF_ROWS = limits.SHEET_ROWS
reporter = jobs.Reporter()
reporter.stage = mark
jobs.make({"file": jobs.InputFile(sys.argv[1]), "output": sys.argv[2], "force": True}, reporter)
names = {"Writing formulas": "Charts and styles", "Checking every formula": "The engine's copy"}
print(json.dumps({names.get(stage, stage): end - start for (stage, start), (_, end) in pairwise(marks)}))
"""


def measure(count: int, folder: Path) -> tuple[dict[str, object], dict[str, object]]:
    data, book = folder / "cases.csv", folder / "ours.xlsx"
    made_up(count, seed=1).to_csv(data, index=False)
    # In turns, so that a slow spell of the machine falls on both.
    ours, theirs = [], []
    for _ in range(RUNS):
        ours.append(measured(COMMAND, data, "-o", book, "--force", "--json"))
        theirs.append(measured(sys.executable, BASELINE, data, folder))
    seconds, memory, printed = sorted(ours)[RUNS // 2]
    baseline = sorted(theirs)[RUNS // 2][0]
    whole = {
        "Cases": f"{count:,}",
        "Formulas": f"{json.loads(printed)['formulas_checked']:,}",
        "Seconds": seconds,
        "Baseline, s": baseline,
        "Times as fast": f"{baseline / seconds:.2f}",
        "Memory, MB": f"{memory:,.0f}",
        "File, MB": book.stat().st_size / 1e6,
        "`--check`, s": measured(COMMAND, "--check", book, runs=3)[0],
    }
    return whole, {"Cases": f"{count:,}", **json.loads(measured(sys.executable, "-c", STAGES, data, book)[2])}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        # LibreOffice sets up its profile on the first run, which is not timed.
        measure(20, Path(name))
        rows = [measure(count, Path(name)) for count in [*map(int, sys.argv[1:])] or SIZES]
    for table in zip(*rows, strict=True):
        print_table(list(table))
    print(f"--help: {measured(COMMAND, '--help', runs=5)[0]:.2f} s")
