"""Times a workbook of many cases in LibreOffice, with a live sort and in fixed order.

Usage: python benchmarks/live.py [CASES ...]     Needs Linux, GNU time, LibreOffice and python3-uno.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measuring import COMMAND, made_up, measured, print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from office import Office

SIZES = (2_000, 5_000, 10_000, 20_000)


def in_libreoffice(office: Office, book: Path) -> tuple[float, float]:
    """The seconds until the verdict shows again: after clearing a case, and after a filter."""

    def seconds_for(edit: Callable[[], object]) -> float:
        started = time.perf_counter()
        edit()
        document.named("all_checks")
        return time.perf_counter() - started

    document = office.open(book)
    document.named("all_checks")
    edit = seconds_for(lambda: document.type("Data", "C10:E10", None))
    filtering = seconds_for(lambda: document.filter("Data", "D", 1))
    document.close()
    return edit, filtering


def measure(count: int, folder: Path, office: Office) -> dict[str, object]:
    data, book = folder / "cases.csv", folder / "book.xlsx"
    table = made_up(count, seed=6, share=0.2).round(5)
    table["quarter"] = 1 + table.index * 4 // count
    table.to_csv(data, index=False)
    making = [COMMAND, data, "--group-column", "quarter", "-o", book, "--force"]
    row: dict[str, object] = {"Cases": f"{count:,}"}
    for order, more in (("Live", ["--spare-rows", 0]), ("Default", [])):
        seconds = measured(*making, *more)[0]
        edit, filtering = in_libreoffice(office, book)
        row |= {
            f"{order}: {what}, s": f"{value:.1f}"
            for what, value in (("making", seconds), ("edit", edit), ("filter", filtering))
        }
    # LibreOffice tells the formulas about each stretch of hidden rows, so the same filter now takes longer.
    table.sample(frac=1, random_state=7).to_csv(data, index=False)
    measured(*making)
    row["Default: scattered filter, s"] = f"{in_libreoffice(office, book)[1]:.1f}"
    return row


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, Office(name) as office:
        print_table([measure(count, Path(name), office) for count in [*map(int, sys.argv[1:])] or SIZES])
