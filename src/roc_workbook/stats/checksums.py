"""Weighted sums by which a sheet notices that its data has been edited."""

import numpy as np

from roc_workbook.stats.analysis import Analysis

# Relative to the sum of sizes: above rounding noise, and below one swapped label among 250,000 rows.
TOLERANCE = 1e-12


def checksums(analysis: Analysis) -> dict[str, tuple[float, float]]:
    """For each column of Data, its sum and its sum of sizes. Each row has a weight of its own."""
    table, used = analysis.table, analysis.used
    weights = np.sqrt(np.flatnonzero(used) + 1)
    columns = {
        "positives": table.positives[used],
        "negatives": table.negatives[used],
        "score": table.scores[used],
        "rank": analysis.order.ranks,
    }
    return {
        name: (float(np.sum(weights * values)), float(np.sum(weights * np.abs(values))) or 1.0)
        for name, values in columns.items()
    }
