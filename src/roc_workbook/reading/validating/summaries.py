"""Statistics under a column of scores for each class. With no label to give them away, they pass for cases.

well,ill
4.1,6.3
5.2,5.0
3.8,7.7
4.367,6.333         the two means
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from roc_workbook.messages import Remedy
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.numbers import decimals_typed, numbers_if_any
from roc_workbook.reading.cells.raw import RawColumn, a_few, as_text
from roc_workbook.reading.choosing.totals import AGGREGATES, FOOTER_ROWS, statistics_equal_to
from roc_workbook.reading.table.body import Body
from roc_workbook.reading.table.ending import cases_before
from roc_workbook.reading.validating.doubts import Doubt

_LEAST_SCORES = 3
_SAMPLE_ROWS = 200


def summary_doubts(
    body: Body, columns: Sequence[RawColumn], worded_lines: Sequence[int], options: ReadOptions
) -> Iterator[Doubt]:
    """`worded_lines` are those that start with a word such as Mean."""
    first, second = (_aggregates_in(column, options) for column in columns)
    found = [(first[name], second[name]) for name in first if name in second]
    # A score may equal a mean by chance. So it must also stand out, in at least one of the columns.
    starts = [{one.line, other.line} for one, other in found if one.stands_out or other.stands_out]
    all_lines = columns[0].lines.tolist()
    starts += [{line} for line in worded_lines if line in all_lines]
    if not starts:
        return
    lines = sorted(min(starts, key=min))
    shown = a_few(column.cells[all_lines.index(lines[0])] for column in columns)
    yield Doubt(
        f"the numbers in {body.origin.at(lines)} look like statistics of the scores above them.",
        Remedy("Remove them, or say where the cases end with {lines}."),
        # If the two stand in different lines, ending at the first would lose cases of the other class.
        cases_before(body, all_lines, lines[0], shown) if len(lines) == 1 else [],
        "those numbers are cases",
    )


class _Aggregate(NamedTuple):
    line: int
    stands_out: bool


def _aggregates_in(column: RawColumn, options: ReadOptions) -> dict[str, _Aggregate]:
    """By its name, each aggregate that one of the column's last numbers is of all those above it."""
    numbers = numbers_if_any(column, options.decimal)
    rows = np.flatnonzero(~np.isnan(numbers))
    found: dict[str, _Aggregate] = {}
    for place in range(max(_LEAST_SCORES, len(rows) - FOOTER_ROWS), len(rows)):
        row = rows[place]
        above = rows[:place]
        decimals = decimals_typed(as_text(column.cells[row]))
        line = int(column.lines[row])
        follows_gap = line > column.lines[above[-1]] + 1
        usual_decimals = max(decimals_typed(as_text(column.cells[each])) for each in above[-_SAMPLE_ROWS:])
        is_far_out = numbers[row] > 2 * numbers[above].max() > 0
        stands_out = bool(follows_gap or decimals > usual_decimals or is_far_out)
        for name in statistics_equal_to(numbers[row], decimals, numbers[above]) & AGGREGATES.keys():
            if stands_out or name not in found:
                found[name] = _Aggregate(line, stands_out)
    return found
