"""Rows that sum up a table, and must not be read as cases.

A word such as Total is enough for a row that could not be a case. Any other must really summarise the rest.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from roc_workbook.arrays import Flags, Floats, Ints
from roc_workbook.cases.tally import COUNT_ROLES
from roc_workbook.errors import InputError, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.body import Extract
from roc_workbook.reading.columns import Chosen
from roc_workbook.reading.grades import grade_order
from roc_workbook.reading.labels import label_key
from roc_workbook.reading.names import EXTREME_WORDS, TOTAL_WORDS
from roc_workbook.reading.numbers import decimals_typed, looks_numeric, numbers_if_any
from roc_workbook.reading.raw import RawColumn, as_text, is_missing

# These change with every row, so a match is hardly chance.
_EXACTING: dict[str, Callable[[Floats], Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "count": len,
    "deviation": partial(np.std, ddof=1),
    "population deviation": np.std,
    "variance": partial(np.var, ddof=1),
}
# These are, or may be, the values of some case.
_PERCENTILES = {"min": 0, "25%": 25, "median": 50, "75%": 75, "max": 100}
_FOOTER_ROWS = 10
_SAMPLE_ROWS = 200
# With fewer rows or cases above it, a row is too easily their summary by chance.
_LEAST_ROWS, _LEAST_ROWS_FOR_EXTREMES, _LEAST_CASES = 4, 8, 20


def find_totals(found: Extract, chosen: Chosen, options: ReadOptions) -> tuple[Flags, list[str]]:
    """Which rows are no cases, and notes that say so."""
    table, totals = _Table(found, chosen, options), np.zeros(len(found.lines), dtype=bool)
    if not len(totals):
        return totals, []
    totals[table.footer()] = True
    totals[table.marked_totals(totals)] = True
    if table.label is None and not options.as_is:
        totals[table.summed_counts(totals)] = True
    at = table.origin.at(found.lines[totals].tolist())
    notes = [f"Not read, as it sums up other rows: {at}."] if totals.any() else []
    if (last := len(totals) - 1) in table.marks and not totals[last] and len(table.rows_of(last)) == 1:
        notes.append(
            f"Read as a case, though it starts with {quoted(table.marks[last][1])}: "
            f"{table.origin.at([found.lines[last]])}. Remove it if it is none."
        )
    return totals, notes


class _Table:
    def __init__(self, found: Extract, chosen: Chosen, options: ReadOptions) -> None:
        self.lines, self.options, self.label_place = found.lines, options, chosen.roles.get("label")
        self.label = None if self.label_place is None else found.columns[self.label_place]
        self.scores = [found.columns[column] for column in chosen.scores]
        self.counts = [found.columns[column] for role, column in chosen.roles.items() if role in COUNT_ROLES]
        self.columns = [*self.counts, *self.scores, *filter(None, [self.label])]
        self.origin = self.columns[0].origin
        self.grades = set(map(label_key, grade_order(options.score_order, self.scores)))
        named = self.grades | {label_key(str(options.positive))}
        self.marks = {row: mark for row, mark in found.marks.items() if mark[1] not in named}
        self._rows_by_mark: dict[tuple[int, str], list[int]] = defaultdict(list)
        for row, mark in self.marks.items():
            self._rows_by_mark[mark].append(row)

    def rows_of(self, row: int) -> list[int]:
        """All rows with the same word as this one."""
        return self._rows_by_mark[self.marks[row]]

    def footer(self) -> list[int]:
        """The last rows, where each is a statistic of all the rows above them."""
        end = len(self.lines)
        tie_ends = range(max(2, end - _FOOTER_ROWS), end)
        odd = [row for row in tie_ends if not self._may_be_case(row)]
        odd += [row for row in tie_ends if row in self.marks and end - 1 in self.marks]
        if not odd and not self._ends_in_extremes():
            return []
        # The two rows before the first odd one may be extremes, which look like cases.
        for start in range(max(tie_ends.start, min(odd, default=end) - 2), end):
            rows, above = range(start, end), np.s_[:start]
            matches = []
            for row in rows:
                if not (statistics := self._statistics(row, above)):
                    break
                matches.append(statistics)
            else:
                if len(set().union(*matches)) >= len(rows) and self._is_footer(rows, matches):
                    return list(rows)
        return []

    def marked_totals(self, known: Flags) -> list[int]:
        totals = []
        footer = len(self.lines)
        while footer - 1 in self.marks or (footer and known[footer - 1]):
            footer -= 1
        for (column, word), marked in self._rows_by_mark.items():
            rows = [row for row in marked if not known[row]]
            if TOTAL_WORDS.fullmatch(word):
                is_class = column == self.label_place and len(rows) > 1 and len(self._classes) != 2
                could_be = not is_class
            else:  # ALL is a leukaemia too, and Sum a surname.
                could_be = len(rows) == 1 and rows[0] >= footer and not EXTREME_WORDS.fullmatch(word)
            # One true case with the word shows that it is a value of its column.
            if could_be and all(self._is_total(row, row >= footer) for row in rows):
                totals += rows
            elif could_be:
                totals += [row for row in rows[-1:] if row >= footer and self._has_stray_label(row)]
        return totals

    def summed_counts(self, known: Flags) -> list[int]:
        """In counts per score, a first or last row with no word that holds the sums of the others."""
        rows = np.flatnonzero(~known)
        for row, others in ((rows[-1], rows[:-1]), (rows[0], rows[1:])) if len(rows) > 2 else ():
            counts = [self._numbers[id(column)] for column in self.counts]
            if not all(values[row] == np.nansum(values[others]) for values in counts):
                continue
            if not self._is_case(row):
                return [row]
            if len(others) < _LEAST_ROWS and sum(values[row] for values in counts) < _LEAST_CASES:
                continue
            scores = self._numbers[id(self.scores[0])]
            if np.fmin.reduce(scores[others]) <= scores[row] <= np.fmax.reduce(scores[others]):
                return [row]
            if sum(values[row] for values in counts) >= _LEAST_CASES:
                raise self._doubt(row, "its counts are the sums of all the others")
        return []

    def _is_footer(self, rows: range, matches: Sequence[set[str]]) -> bool:
        cases = [row for row in rows if self._is_case(row)]
        if cases and self.options.as_is:
            return False
        for row, statistics in zip(rows, matches, strict=True):
            if not self._may_be_case(row) and statistics & _EXACTING.keys():
                has_gap = any(is_missing(column.cells[row]) for column in self.columns)
                if row in self.marks or ("sum" in statistics if has_gap else rows[0] >= _LEAST_ROWS):
                    return True
        if all(map(self._is_as_named, rows, matches)):
            if len(rows) > 1 or not cases:
                return True
            # Max is a first name, and among ratings the highest is no surprise.
            if self._has_few_ties(rows[0]):
                raise self._doubt(rows[0], "its label and score are just what its name says")
        elif len(cases) == len(rows) == 2 and self._ends_in_extremes():
            raise self._doubt(rows[0], "it and the next repeat the lowest and the highest label and score")
        return False

    def _is_as_named(self, row: int, statistics: set[str]) -> bool:
        """Whether the row alone is called Min, Max or Median, and holds that."""
        if row not in self.marks or len(self.rows_of(row)) > 1:
            return False
        return any(name[:3] == self.marks[row][1][:3] for name in statistics)

    def _is_total(self, row: int, is_last: bool) -> bool:
        is_subtotal = len(self.rows_of(row)) > 1
        deciding, statistics = self.columns if self.label else self.counts, {"sum"}
        if self._is_case(row):
            if self.options.as_is or not (is_subtotal or is_last or row == 0):
                return False
        elif self.label is None or is_missing(self.label.cells[row]):
            return True
        elif self._has_stray_label(row):
            if is_last or self.marks[row][0] == self.label_place:
                return True
            deciding, statistics = [self.label], {"sum", "mean", "count"}  # Or else it is a rare class.
        blocks = [self._plain_rows]
        if is_subtotal or not self._is_case(row):
            edges = self._edges
            place = np.searchsorted(edges, row)
            blocks[:0] = np.arange(edges[place - 1] + 1, row), np.arange(row + 1, edges[place + 1])
        return any(self._adds_up(deciding, statistics, row, block) for block in blocks)

    def _adds_up(self, deciding: Sequence[RawColumn], statistics: set[str], row: int, block: Ints) -> bool:
        def fits(column: RawColumn) -> bool:
            found = self._matching(column, row, block)
            # Beside the number of positives may stand the mean score, which few decimals match by chance.
            is_fine = column is not self.label and decimals_typed(as_text(column.cells[row])) > 1
            return found is None or bool(found & statistics) or (is_fine and "mean" in found)

        has_number = any(looks_numeric(column.cells[row]) for column in deciding)
        is_enough = len(block) > (self.label is not None and len(deciding) > 1)
        return has_number and is_enough and all(map(fits, deciding))

    def _statistics(self, row: int, rows: Any) -> set[str]:
        """Those that give every number in this row from these rows."""
        found = [s for column in self.columns if (s := self._matching(column, row, rows)) is not None]
        return set.intersection(*found) if found else set()

    def _matching(self, column: RawColumn, row: int, rows: Any) -> set[str] | None:
        numbers = self._numbers[id(column)]
        if np.isnan(shown := numbers[row]):
            # A true label or grade belongs to a case.
            return set() if label_key(column.cells[row]) in self._classes | self.grades else None
        values = numbers[rows][~np.isnan(numbers[rows])]
        if len(values) < 2:
            return {"sum"} if list(values) == [shown] else set()
        if column is self.label and row not in self.marks and values.min() == values.max():
            return set()
        decimals = decimals_typed(as_text(column.cells[row]))
        rounding = 0.5001 * 10.0 ** -min(decimals, 300) if decimals > 0 else 0
        with np.errstate(all="ignore"):
            close = {
                n for n, of in _EXACTING.items() if abs(of(values) - shown) <= rounding + 1e-9 * abs(shown)
            }
            order = zip(_PERCENTILES, np.percentile(values, [*_PERCENTILES.values()]), strict=True)
            return close | {name for name, value in order if abs(value - shown) <= 1e-9 * abs(shown)}

    def _is_case(self, row: int) -> bool:
        cells = [column.cells[row] for column in (*self.scores, *self.counts)]
        has_numbers = all(looks_numeric(cell) or label_key(cell) in self.grades for cell in cells)
        return has_numbers and (self.label is None or self._is_class(self.label, row))

    def _may_be_case(self, row: int) -> bool:
        """With a true label and no score, it is a case with a gap."""
        return self._is_class(self.label, row) if self.label else self._is_case(row)

    def _is_class(self, label: RawColumn, row: int) -> bool:
        cell = label.cells[row]
        if is_missing(cell) or self.marks.get(row, (None,))[0] == self.label_place:
            return False
        # The first test spares a search of the whole column.
        seen = row not in self.marks and label.cells.index(cell) < row - _FOOTER_ROWS
        return seen or label_key(cell) in self._classes or len(self._classes) < 2

    def _has_stray_label(self, row: int) -> bool:
        return bool(
            self.label and not is_missing(self.label.cells[row]) and not self._is_class(self.label, row)
        )

    def _ends_in_extremes(self) -> bool:
        """Whether the last two scores are beyond a sample of the others, in which ties are rare."""
        above = len(self.lines) - 2
        if self.label is None or above < _LEAST_ROWS_FOR_EXTREMES or not self._has_few_ties(above):
            return False
        cells = self.scores[0].cells
        sample = replace(self.scores[0], cells=[*cells[: min(above, _SAMPLE_ROWS)], *cells[-2:]])
        numbers = numbers_if_any(sample, self.options.decimal)
        return set(numbers[-2:]) == {np.fmin.reduce(numbers), np.fmax.reduce(numbers)}

    def _has_few_ties(self, above: int) -> bool:
        sample = self.scores[0].cells[: min(above, _SAMPLE_ROWS)] if self.scores else []
        return len(set(sample)) > 0.8 * len(sample)

    def _doubt(self, row: int, sign: str) -> InputError:
        return self.origin.error(
            f"this could be a case, or a summary of the table: {sign}. "
            "Remove it if it is a summary, or give --as-is if it is a case.",
            int(self.lines[row]),
        )

    @cached_property
    def _classes(self) -> set[str]:
        """The labels of rows with no word. In the last rows, a number that occurs once may be a statistic."""
        if self.label is None:
            return set()
        cells = (
            [self.label.cells[row] for row in self._plain_rows.tolist()] if self.marks else self.label.cells
        )
        last = [label_key(cell) for cell in cells[-_FOOTER_ROWS:] if not is_missing(cell)]
        classes = {label_key(cell) for cell in set(cells[:-_FOOTER_ROWS]) if not is_missing(cell)}
        for key in last:
            if len(classes) < 2 or last.count(key) > 1 or not looks_numeric(key):
                classes.add(key)
        return classes

    @cached_property
    def _edges(self) -> Ints:
        """Where the runs of rows with no word begin and end."""
        return np.array([-1, *self.marks, len(self.lines)])

    @cached_property
    def _plain_rows(self) -> Ints:
        return np.delete(np.arange(len(self.lines)), self._edges[1:-1])

    @cached_property
    def _numbers(self) -> dict[int, Floats]:
        return {
            id(column): numbers_if_any(column, self.options.decimal, whole=True) for column in self.columns
        }
