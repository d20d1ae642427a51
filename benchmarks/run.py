"""Times make-workbook, the baseline and the floor, and prints the tables of docs/performance.md.

Usage: python benchmarks/run.py [CASES ...]     Needs Linux and LibreOffice.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from office import Office

SIZES = (20, 1_000, 2_000, 5_000, 10_000, 100_000)
PORTFOLIO = 1_000_000
COMMAND = Path(sys.executable).with_name("make-workbook")
PARTS = [sys.executable, Path(__file__).with_name("parts.py")]


def write_cases(path: Path, count: int, share: float) -> None:
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(count) < count * share).astype(int)
    scores = 1 / (1 + np.exp(-rng.normal(1.2 * labels - 0.6)))
    rows = zip(labels.tolist(), scores.tolist(), strict=True)
    path.write_text("label,score\n" + "".join(f"{label},{score!r}\n" for label, score in rows))


def process(arguments: list[object], runs: int) -> tuple[float, float]:
    """The median seconds from start to exit, and the peak memory in MB."""
    seconds, peaks = [], []
    for _ in range(runs):
        started = time.perf_counter()
        child = subprocess.Popen([*map(str, arguments)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"failed: {arguments}")
        seconds.append(time.perf_counter() - started)
        peaks.append(usage.ru_maxrss * 1024 / 1e6)
    return statistics.median(seconds), max(peaks)


def part(*arguments: object) -> dict[str, float]:
    return json.loads(subprocess.check_output([*PARTS, *map(str, arguments)]))


def row(*cells: object) -> str:
    return "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"


def table(rows: list[dict[str, object]]) -> str:
    return "\n".join(
        [row(*rows[0]), row(*["---:"] * len(rows[0])), *(row(*cells.values()) for cells in rows)]
    )


def measure(count: int, folder: Path, office: Office) -> tuple[dict[str, object], dict[str, object]]:
    data, book, plain = folder / "cases.csv", folder / "ours.xlsx", folder / "baseline.xlsx"
    write_cases(data, count, 0.005 if count >= PORTFOLIO else 0.5)
    seconds, memory = process([COMMAND, data, "-o", book, "--force"], runs=3)
    stages = part("stages", data, book)
    baseline = part("baseline", data, plain)["seconds"] + office.calculate_and_save(plain)
    whole = {
        "Cases": f"{count:,}",
        "Formulas": f"{stages.pop('formulas'):,}",
        "Seconds": seconds,
        "Memory, MB": f"{memory:,.0f}",
        "File, MB": book.stat().st_size / 1e6,
        "Baseline, s": baseline,
        "Times as fast": f"{baseline / seconds:.1f}",
        "Floor, s": part("floor", book)["seconds"],
        "LibreOffice recalculation, s": office.recalculate(book),
    }
    return whole, {"Cases": f"{count:,}", **stages}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        office = Office(folder)
        rows = [measure(count, folder, office) for count in [*map(int, sys.argv[1:])] or (*SIZES, PORTFOLIO)]
        for part_of_rows in zip(*rows, strict=True):
            print(table(list(part_of_rows)), end="\n\n")
        print(f"--help: {process([COMMAND, '--help'], runs=5)[0]:.2f} s")
        print(f"--variants 120: {process([COMMAND, '--variants', 120, '-o', folder / 'v'], runs=1)[0]:.0f} s")


if __name__ == "__main__":
    main()
