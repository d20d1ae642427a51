"""Runs the largest inputs that the limits allow, each under a cap on its memory.

Usage: python benchmarks/limits.py     Needs Linux and GNU time.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
from measuring import COMMAND, made_up, measured, print_table

CAP_GB = 4
SIX = [word for name in ("score", *(f"score{n}" for n in range(2, 7))) for word in ("--score-column", name)]
EVERYTHING = ["--group-column", "group", "--weight-column", "weight", "--bands", "--curves"]
# The number of cases, their share of positives, the number of models, and the options.
RUNS = {
    "1,000,000 cases, 0.5% positive, folded": (1_000_000, 0.005, 1, []),
    "10,000,000 cases, 0.5% positive, folded": (10_000_000, 0.005, 1, []),
    "250,000 cases with identifiers": (250_000, 0.5, 1, ["--id-column", "id"]),
    "Six models of 40,000 cases, with `--curves`": (40_000, 0.5, 6, [*SIX, "--curves"]),
    "Six models of 22,000 cases, with groups, weights, bands and curves": (
        22_000,
        0.5,
        6,
        [*SIX, *EVERYTHING],
    ),
}

if __name__ == "__main__":
    rows = []
    with tempfile.TemporaryDirectory() as name:
        data, book = Path(name, "cases.csv"), Path(name, "book.xlsx")
        for what, (count, share, models, options) in RUNS.items():
            table, rng = made_up(count, 4, share, models), np.random.default_rng(5)
            extras = {
                "id": np.arange(count),
                "group": rng.integers(50, size=count),
                "weight": rng.lognormal(size=count),
            }
            table.assign(**{key: values for key, values in extras.items() if key in options}).to_csv(
                data, index=False
            )
            seconds, memory, printed = measured(
                COMMAND, data, *options, "-o", book, "--force", "--json", cap_gb=CAP_GB
            )
            formulas = f"{json.loads(printed)['formulas_checked']:,}"
            rows.append(
                {
                    "Input": what,
                    "Formulas": formulas,
                    "Seconds": f"{seconds:.0f}",
                    "Memory, MB": f"{memory:,.0f}",
                }
            )
    print_table(rows)
