"""Rows that sum up a table, and must not be read as cases. There are three kinds.

    A footer of statistics      Rows that start with Total      The sums of a table of counts
    id,label,score              site,label,score                band,bad,good
    A,1,0.9                     north,1,3                       1,41,60
    B,0,0.4                     north,0,1                       2,26,130
    C,1,0.2                     Subtotal,1,4                    3,15,240
    Mean,0.67,0.5               south,1,5                       ,82,430
    SD,0.58,0.36                ...

A word such as Total is enough for a row that could not be a case. Any other row must really summarise the
rest, since Max is also a first name and "total" a kind of surgery. A row is referred to by its place, from 0.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from roc_workbook.cases.table import Note
from roc_workbook.cases.tally import COUNT_ROLES
from roc_workbook.common.arrays import Flags, Floats, Ints
from roc_workbook.errors import Choice, InputError
from roc_workbook.messages import Remedy
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.grades import grade_order
from roc_workbook.reading.cells.labels import label_key
from roc_workbook.reading.cells.numbers import decimals_typed, looks_numeric, numbers_if_any
from roc_workbook.reading.cells.raw import RawColumn, a_few, as_text, is_missing
from roc_workbook.reading.table.body import Extract
from roc_workbook.reading.table.lines import Lines
from roc_workbook.reading.table.names import EXTREME_WORDS, TOTAL_WORDS, SummaryWord

# These statistics depend on every row, so a case seldom equals one by chance.
AGGREGATES: dict[str, Callable[[Floats], Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "count": len,
    "deviation": partial(np.std, ddof=1),
    "population deviation": np.std,
    "variance": partial(np.var, ddof=1),
}
# These are often the values of some case, so equalling one proves little.
_PERCENTILES = {"min": 0, "25%": 25, "median": 50, "75%": 75, "max": 100}
# This is the longest footer. That of pandas' describe() has eight rows.
FOOTER_ROWS = 10
_SAMPLE_ROWS = 200
# With fewer rows or cases than these beside it, a row is too easily their summary by chance.
_LEAST_ROWS = 4
_LEAST_ROWS_FOR_EXTREMES = 8
LEAST_CASES = 20
# Scores have few ties if more than this share of them are distinct.
_DISTINCT_SHARE = 0.8
# Another program's sums differ from numpy's in their last digits.
_RELATIVE_TOLERANCE = 1e-9


def find_totals(
    extract: Extract, roles: Mapping[str, int], scores: Sequence[int], options: ReadOptions, lines: Lines
) -> tuple[Flags, list[Note]]:
    """Which rows sum up others, and notes that say so.

    `roles` and `scores` are the columns in use, and `lines` those that may hold cases.
    """
    totals = np.zeros(len(extract.lines), dtype=bool)
    # With a column for each class any row could be a case, so `validating/summaries.py` asks instead.
    if not len(totals) or options.layout == "classes":
        return totals, []
    table = _Table(extract, roles, scores, options, lines)
    totals |= _totals_in(table)
    # Remarks or side cells under the totals must not hide that those end the table.
    end = table.length
    while end and not table.is_complete(end - 1):
        end -= 1
    if 0 < end < table.length:
        totals[:end] |= _totals_in(_Table(extract.first_rows(end), roles, scores, options, lines))

    notes = []
    if totals.any():
        at = table.origin.at(extract.lines[totals].tolist())
        notes.append(Note(f"Not read, as it sums up other rows: {at}.", about_dropped=True))
    last = table.length - 1
    if not totals[last] and table.has_own_word(last):
        line = table.origin.at([extract.lines[last]])
        notes.append(Note(f"Read as a case, though it starts like a total: {line}. Remove it if it is none."))
    return totals, notes


def _totals_in(table: "_Table") -> Flags:
    totals = np.zeros(table.length, dtype=bool)
    totals[_footer(table)] = True
    totals[_worded_totals(table, totals)] = True
    # A running total may well be the sum of those above it.
    has_counts = table.label is None and table.options.layout in (None, "counts")
    if has_counts and not table.options.as_is:
        totals[_summed_counts(table, totals)] = True
    return totals


class _Table:
    """The columns in use, and the questions about a row that all three searches ask."""

    def __init__(
        self,
        extract: Extract,
        roles: Mapping[str, int],
        scores: Sequence[int],
        options: ReadOptions,
        lines: Lines,
    ) -> None:
        self.length = len(extract.lines)
        self.options = options
        self._lines = extract.lines
        self._chosen_lines = lines
        # A table of counts per score has no label.
        self.label_place = roles.get("label")
        self.label = None if self.label_place is None else extract.columns[self.label_place]
        self.scores = [extract.columns[place] for place in scores]
        self.counts = [extract.columns[place] for role, place in roles.items() if role in COUNT_ROLES]
        self.columns = self.counts + self.scores
        if self.label is not None:
            self.columns.append(self.label)
        self.origin = self.columns[0].origin
        self._grades = {label_key(grade) for grade in grade_order(options.score_order, self.scores)}

        # A word that the user gave as a grade or as the positive class, such as "average", is just a value.
        values = self._grades | {label_key(str(options.positive))}
        self.words = {row: word for row, word in extract.summary_words.items() if word.text not in values}
        self.rows_by_word: dict[SummaryWord, list[int]] = defaultdict(list)
        for row, word in self.words.items():
            self.rows_by_word[word].append(row)

    def has_own_word(self, row: int) -> bool:
        """Whether the row starts with a word such as Total, and no other row starts with the same."""
        return row in self.words and len(self.rows_by_word[self.words[row]]) == 1

    def has_word_for_label(self, row: int) -> bool:
        """Whether the row's word stands in the column of labels."""
        return row in self.words and self.words[row].column == self.label_place

    def is_complete(self, row: int) -> bool:
        """Whether the row has its scores and counts, and a label of any kind."""
        cells = [column.cells[row] for column in self.scores + self.counts]
        has_numbers = all(looks_numeric(cell) or label_key(cell) in self._grades for cell in cells)
        return has_numbers and (self.label is None or not is_missing(self.label.cells[row]))

    def is_valid_case(self, row: int) -> bool:
        """Whether the row could be read as it stands: it is complete, and its label is a true one."""
        return self.is_complete(row) and (self.label is None or self._has_true_label(self.label, row))

    def may_be_case(self, row: int) -> bool:
        """Like `is_valid_case`, but a true label is enough, as in a case whose score is missing."""
        return self.is_valid_case(row) if self.label is None else self._has_true_label(self.label, row)

    def has_stray_label(self, row: int) -> bool:
        """Whether its label is none of the classes, like the 17 in "Total,17,9.4"."""
        if self.label is None or is_missing(self.label.cells[row]):
            return False
        return not self._has_true_label(self.label, row)

    def _has_true_label(self, label: RawColumn, row: int) -> bool:
        cell = label.cells[row]
        if is_missing(cell) or self.has_word_for_label(row):
            return False
        # Most labels occur well above, which is far quicker to find out than all the classes.
        if row not in self.words and label.cells.index(cell) < row - FOOTER_ROWS:
            return True
        # If the other rows show only one class, any label may be the second.
        return label_key(cell) in self.classes or len(self.classes) < 2

    def statistics_in_row(self, row: int, rows: slice) -> set[str]:
        """The statistics of these rows that this row holds, in all the columns in which it has a number."""
        by_column = [self.statistics_in_cell(column, row, rows) for column in self.columns]
        telling = [statistics for statistics in by_column if statistics is not None]
        return set.intersection(*telling) if telling else set()

    def statistics_in_cell(self, column: RawColumn, row: int, rows: slice | Ints) -> set[str] | None:
        """The statistics of these rows that one cell equals. None if it tells nothing either way."""
        numbers = self.numbers[column]
        shown = numbers[row]
        if np.isnan(shown):
            # A true label or a grade belongs to a case. Any other word, or a gap, may stand in a summary.
            return set() if label_key(column.cells[row]) in self.classes | self._grades else None
        values = numbers[rows][~np.isnan(numbers[rows])]
        if len(values) < 2:
            return {"sum"} if list(values) == [shown] else set()
        # In a file that is sorted by class, a case under labels that are all 1 would equal their mean.
        if column is self.label and row not in self.words and values.min() == values.max():
            return set()
        return statistics_equal_to(shown, decimals_typed(as_text(column.cells[row])), values)

    def has_few_ties(self, rows_above: int) -> bool:
        """Whether the first scores are mostly distinct, as probabilities are and ratings are not."""
        sample = self.scores[0].cells[: min(rows_above, _SAMPLE_ROWS)] if self.scores else []
        return len(set(sample)) > _DISTINCT_SHARE * len(sample)

    def doubt(self, rows: Sequence[int], reason: str) -> InputError:
        """The question whether these rows, which follow each other, are cases."""
        lines = self._lines[list(rows)].tolist()
        others = self._chosen_lines
        for line in lines:
            others = others.without(line)
        shown = a_few(column.cells[rows[0]] for column in self.columns)
        return self.origin.error(
            f"this could be a case, or a summary of the table: {reason}."
            + Remedy("Leave it out with {lines} if it is a summary, or give {as_is} if it is a case."),
            lines[0],
            [
                Choice(
                    f"It is a summary ({shown}): leave out {self.origin.at(lines)}", {"lines": str(others)}
                ),
                Choice("It is a case", {"as_is": True}),
            ],
        )

    @cached_property
    def classes(self) -> set[str]:
        """The keys of the true labels, judged from the rows that have no word such as Total."""
        if self.label is None:
            return set()
        cells = self.label.cells
        if self.words:
            cells = [cells[row] for row in self.rows_without_word.tolist()]
        classes = {label_key(cell) for cell in set(cells[:-FOOTER_ROWS]) if not is_missing(cell)}
        # In the last rows, a number that occurs only once may be a statistic, such as the mean label 0.43.
        last = [label_key(cell) for cell in cells[-FOOTER_ROWS:] if not is_missing(cell)]
        for key in last:
            if len(classes) < 2 or last.count(key) > 1 or not looks_numeric(key):
                classes.add(key)
        return classes

    @cached_property
    def rows_without_word(self) -> Ints:
        return np.delete(np.arange(self.length), self._block_edges[1:-1])

    def blocks_beside(self, row: int) -> list[Ints]:
        """For a row with a word, the rows up to the previous such row, and those down to the next."""
        edges = self._block_edges
        place = np.searchsorted(edges, row)
        return [np.arange(edges[place - 1] + 1, row), np.arange(row + 1, edges[place + 1])]

    @cached_property
    def _block_edges(self) -> Ints:
        """The rows with a word, and a place just outside each end of the table."""
        return np.array([-1, *self.words, self.length])

    @cached_property
    def numbers(self) -> dict[RawColumn, Floats]:
        """Each column's numbers, with NaN for its other cells."""
        return {column: numbers_if_any(column, self.options.decimal, whole=True) for column in self.columns}


def statistics_equal_to(shown: float, decimals: int, values: Floats) -> set[str]:
    """The statistics of the values that equal a number which is shown to so many decimals."""
    tolerance = _RELATIVE_TOLERANCE * abs(shown)
    # An aggregate may be rounded, by half a unit in its last decimal. A whole number must be exact, or the
    # label 1 would pass for a mean of 0.6. A float has no more than about 300 decimals.
    rounding = 0.5001 * 10.0 ** -min(decimals, 300) if decimals > 0 else 0
    with np.errstate(all="ignore"):
        equal = {name for name, of in AGGREGATES.items() if abs(of(values) - shown) <= rounding + tolerance}
        percentiles = zip(_PERCENTILES, np.percentile(values, list(_PERCENTILES.values())), strict=True)
        return equal | {name for name, value in percentiles if abs(value - shown) <= tolerance}


def _footer(table: _Table) -> list[int]:
    """The last rows, if each holds a statistic of all the rows above them. They need no known word."""
    end = table.length
    # A footer needs two rows above it to summarise.
    last_rows = range(max(2, end - FOOTER_ROWS), end)
    suspects = [row for row in last_rows if not table.may_be_case(row)]
    if end - 1 in table.words:
        suspects += [row for row in last_rows if row in table.words]
    if not suspects and not _ends_in_extremes(table):
        return []
    # The two rows before the first suspect may be the minimum and the maximum, which look like cases.
    earliest_start = max(last_rows.start, min(suspects, default=end) - 2)
    for start in range(earliest_start, end):
        statistics = _statistics_from(table, start)
        if statistics and _is_footer(table, statistics):
            return list(statistics)
    return []


def _statistics_from(table: _Table, start: int) -> dict[int, set[str]]:
    """By row from `start` on, its statistics of the rows above `start`. Empty if a row holds none."""
    by_row = {}
    for row in range(start, table.length):
        by_row[row] = table.statistics_in_row(row, slice(start))
        if not by_row[row]:
            return {}
    # A footer gives each statistic once, so three rows that all equal the maximum are tied cases.
    return by_row if len(set().union(*by_row.values())) >= len(by_row) else {}


def _is_footer(table: _Table, statistics: Mapping[int, set[str]]) -> bool:
    """Whether these last rows hold their statistics by design, and not by chance. Real doubt is refused."""
    start = min(statistics)
    valid_cases = [row for row in statistics if table.is_valid_case(row)]
    if valid_cases and table.options.as_is:
        return False
    if any(_is_sure_summary(table, row, held, start) for row, held in statistics.items()):
        return True
    if all(_holds_what_it_says(table, row, held) for row, held in statistics.items()):
        if len(statistics) > 1 or not valid_cases:
            return True
        # A lone "Max,1,0.9" may be a person. Among ratings from 1 to 5, many have the highest, so the
        # row stays a case. Among scores that seldom tie, that is too much of a coincidence to ignore.
        if table.has_few_ties(start):
            raise table.doubt([start], "its label and score are just what its name says")
    elif len(valid_cases) == len(statistics) == 2 and _ends_in_extremes(table):
        raise table.doubt(
            [start, start + 1], "it and the next repeat the lowest and the highest label and score"
        )
    return False


def _is_sure_summary(table: _Table, row: int, statistics: set[str], rows_above: int) -> bool:
    """Whether the row cannot be a case and holds an aggregate, like "Moyenne,0.5,0.425"."""
    if table.may_be_case(row) or statistics.isdisjoint(AGGREGATES):
        return False
    if row in table.words:
        return True
    # A case without a label, ",0.4", may have about the mean score by chance, but hardly the sum.
    if any(is_missing(column.cells[row]) for column in table.columns):
        return "sum" in statistics
    return rows_above >= _LEAST_ROWS


def _holds_what_it_says(table: _Table, row: int, statistics: set[str]) -> bool:
    """Whether this is the only row with its word, and it holds the statistic that the word names."""
    # Three letters match "Maximum" and "Max." to the statistic "max".
    return table.has_own_word(row) and any(name[:3] == table.words[row].text[:3] for name in statistics)


def _ends_in_extremes(table: _Table) -> bool:
    """Whether the last two scores are the lowest and the highest, as when MIN and MAX were typed below them.

    Only a sample is compared, since nearly every file is asked this.
    """
    rows_above = table.length - 2
    if table.label is None or rows_above < _LEAST_ROWS_FOR_EXTREMES or not table.has_few_ties(rows_above):
        return False
    column = table.scores[0]
    sample = replace(column, cells=[*column.cells[: min(rows_above, _SAMPLE_ROWS)], *column.cells[-2:]])
    numbers = numbers_if_any(sample, table.options.decimal)
    return set(numbers[-2:]) == set(_lowest_and_highest(numbers))


def _worded_totals(table: _Table, known_totals: Flags) -> list[int]:
    """The totals and subtotals that start with a word, anywhere in the table, besides the known ones."""
    # The tail is the run of rows at the bottom that all have a word or are known totals.
    tail = table.length
    while tail > 0 and (tail - 1 in table.words or known_totals[tail - 1]):
        tail -= 1

    totals = []
    for word, rows_with_word in table.rows_by_word.items():
        rows = [row for row in rows_with_word if not known_totals[row]]
        if not rows or not _may_announce_totals(table, word, rows, tail):
            continue
        if all(_is_total(table, row, row >= tail) for row in rows):
            totals += rows
        # One true case with the word shows that it is a value of its column, as "total" is for surgery.
        # The table may still end in a real total.
        elif rows[-1] >= tail and table.has_stray_label(rows[-1]):
            totals.append(rows[-1])
    return totals


def _may_announce_totals(table: _Table, word: SummaryWord, rows: list[int], tail: int) -> bool:
    """Whether the word that starts these rows could mean a total there."""
    if TOTAL_WORDS.fullmatch(word.text):
        # Several labels "total" are a class, as beside "partial", unless there are two classes without them.
        is_class = word.column == table.label_place and len(rows) > 1 and len(table.classes) != 2
        return not is_class
    # ALL is also a leukaemia and Sum a surname, so the other words count only once, and at the bottom.
    # Min and Max are left to the search for a footer, which tests their numbers.
    return len(rows) == 1 and rows[0] >= tail and not EXTREME_WORDS.fullmatch(word.text)


def _is_total(table: _Table, row: int, is_in_tail: bool) -> bool:
    """Whether a row with a word such as Total is one. The more it is like a case, the more proof it needs."""
    is_subtotal = not table.has_own_word(row)
    is_valid_case = table.is_valid_case(row)
    columns = table.counts if table.label is None else table.columns
    accepted = {"sum"}
    if is_valid_case:
        # "Total,1,8" must add up, and stand where totals do: at either end, or after each block.
        if table.options.as_is or not (is_subtotal or is_in_tail or row == 0):
            return False
    elif table.label is None or is_missing(table.label.cells[row]):
        # "Total,,1.7"
        return True
    elif table.has_stray_label(row):
        # "Total,17,9.4" at the bottom, or "Total,9.4" with the word in place of the label.
        if is_in_tail or table.has_word_for_label(row):
            return True
        # Further up, its label must be a statistic of the other labels, or else it is a rare class.
        columns = [table.label]
        accepted = {"sum", "mean", "count"}

    blocks = [table.rows_without_word]
    if is_subtotal or not is_valid_case:
        blocks = table.blocks_beside(row) + blocks
    return any(_adds_up(table, row, block, columns, accepted) for block in blocks)


def _adds_up(table: _Table, row: int, block: Ints, columns: Sequence[RawColumn], accepted: set[str]) -> bool:
    """Whether each number that the row has in these columns is an accepted statistic of the block's rows."""
    # A case that repeats the label and score of the one beside it is not that row's subtotal.
    least_rows = 2 if table.label is not None and len(columns) > 1 else 1
    if len(block) < least_rows or not any(looks_numeric(column.cells[row]) for column in columns):
        return False
    for column in columns:
        statistics = table.statistics_in_cell(column, row, block)
        if statistics is None or statistics & accepted:
            continue
        # "Total,2,0.43" has the number of positives beside the mean score. With only one decimal, a score
        # would too often equal the mean by chance.
        has_decimals = decimals_typed(as_text(column.cells[row])) > 1
        if not ("mean" in statistics and has_decimals and column is not table.label):
            return False
    return True


def _summed_counts(table: _Table, known_totals: Flags) -> list[int]:
    """In a table of counts per score, a last or first row that has no word and holds the others' sums."""
    rows = np.flatnonzero(~known_totals)
    if len(rows) <= 2:
        return []
    counts = [table.numbers[column] for column in table.counts]
    for row, others in ((rows[-1], rows[:-1]), (rows[0], rows[1:])):
        if not all(values[row] == np.nansum(values[others]) for values in counts):
            continue
        if not table.is_valid_case(row):
            return [row]
        has_many_cases = sum(values[row] for values in counts) >= LEAST_CASES
        if len(others) < _LEAST_ROWS and not has_many_cases:
            continue
        # A true band at the end of the table has a score beyond the others. A total has their mean, say.
        scores = table.numbers[table.scores[0]]
        low, high = _lowest_and_highest(scores[others])
        if low <= scores[row] <= high:
            return [row]
        if has_many_cases:
            raise table.doubt([row], "its counts are the sums of all the others")
    return []


def _lowest_and_highest(numbers: Floats) -> tuple[float, float]:
    """NaN is ignored. Unlike np.nanmin, this gives no warning if there is nothing else."""
    return np.fmin.reduce(numbers), np.fmax.reduce(numbers)
