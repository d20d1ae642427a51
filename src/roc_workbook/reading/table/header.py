"""Finding where a table starts, among titles and notes. A case is never taken for a title.

Results of the trial          a title
Year,2026                     a note
outcome,risk                  the header, which a file may lack
<int>,<dbl>                   the columns' types, from a few programs
1,0.9                         the first case
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest

from roc_workbook import limits
from roc_workbook.errors import Choice
from roc_workbook.messages import Remedy
from roc_workbook.reading.cells.labels import label_key
from roc_workbook.reading.cells.numbers import looks_numeric
from roc_workbook.reading.cells.raw import (
    EmptyTableError,
    Grid,
    NumberedRow,
    Origin,
    RawCell,
    a_few,
    as_text,
    filled,
    is_missing,
)
from roc_workbook.reading.table.lines import Lines
from roc_workbook.reading.table.names import USUAL_NAMES, name_key

_SAMPLE_ROWS = 500
# A row of types is looked for among this many rows at the top.
_TITLE_ROWS = 20
_TYPE = re.compile(
    r"""
    continuous | discrete | numeric | string | double       # Orange and others
    | <\w{3,4}>                                             # R's <dbl> and <fctr>
    | (u?int|float|[iuf]) (8|16|32|64)                      # pandas' float64, and polars' f64
    """,
    re.VERBOSE,
)
# Orange also writes a type as one letter, with c for continuous, or as the column's values: "no yes".
_SHORT_TYPE = re.compile(r"[cdst]|\S+( \S+)+")
# Under the types, Orange says what each column is for: "class", "meta", "m" or "key=value".
_ORANGE_ROLE = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+)( |$))+")


@dataclass(frozen=True)
class TableStart:
    """Where the cases of a grid begin, and what stands above them."""

    # One for each column. All are empty in a table with no header.
    names: list[str]
    # The header as it was written, by which a repeat of it is known.
    header: Sequence[RawCell] | None
    first_line: int
    # The lines of titles, notes and types.
    skipped_lines: list[int]
    # The places of the columns that the first rows seldom fill, such as those of a matrix beside the cases.
    mostly_empty: set[int]


def find_start(
    grid: Grid, header_line: int | None, wanted_names: Sequence[str], chosen: Lines | None = None
) -> TableStart:
    """`header_line` and `chosen` are the user's options. A row with the `wanted_names` is a likely header."""
    candidates: Iterable[NumberedRow] = grid.rows()
    if chosen is not None:
        if header_line is None:
            header_line = _header_above(grid, chosen)
        # Rows that are no cases would blur what a case looks like.
        top = header_line or chosen.first
        candidates = (row for row in candidates if row[0] <= top or row[0] in chosen)
    sample = _first_rows(grid.origin, candidates, _SAMPLE_ROWS + (header_line or 0))
    type_lines = _type_lines(sample)
    if header_line in type_lines:
        type_lines = []
    sample = [(line, cells) for line, cells in sample if line not in type_lines]
    lines = [line for line, _ in sample]
    rows = [cells for _, cells in sample]

    mostly_empty = _mostly_empty(rows)

    # `header` and `first_case` are places in `rows`.
    if header_line is None:
        shape = _Shape([_without(mostly_empty, row) for row in rows])
        header = shape.find_header({name_key(name) for name in wanted_names})
        first_case = shape.first_case_without_header() if header is None else header + 1
        if header is None and _may_number_the_columns(rows[first_case], rows[first_case + 1 :]):
            raise grid.origin.error(
                "this could be a case, or a header that numbers the columns."
                + Remedy(
                    "Give {header_line:{first_case}} if it is a header, or {header_line:0} if it is a case.",
                    first_case=lines[first_case],
                ),
                lines[first_case],
                [
                    Choice(f"It is a header ({a_few(rows[first_case])})", {"header_line": lines[first_case]}),
                    Choice("It is a case", {"header_line": 0}),
                ],
            )
    elif header_line == 0:
        header = None
        first_case = 0
    elif header_line in lines:
        header = lines.index(header_line)
        first_case = header + 1
    else:
        choices = [Choice("Look for the header", {"header_line": None})]
        raise grid.origin.error(
            "there is nothing here." + Remedy("Check {header_line}."), header_line, choices
        )

    cases = rows[first_case:]
    if not cases:
        raise EmptyTableError(grid.origin, "there are no cases under the header.")
    if header is None:
        usual_width = Counter(map(len, cases)).most_common(1)[0][0]
        return TableStart(
            [""] * usual_width, None, lines[first_case], sorted(type_lines + lines[:first_case]), mostly_empty
        )
    names = _column_names(rows[header], cases, grid.origin.delimiter)
    return TableStart(
        names, rows[header], lines[first_case], sorted(type_lines + lines[:header]), mostly_empty
    )


def _header_above(grid: Grid, chosen: Lines) -> int | None:
    """The line of the nearest header above the chosen lines, so that a second table gets its own."""
    cases = list(islice((row for row in grid.rows() if row[0] in chosen), _SAMPLE_ROWS))
    if not cases:
        raise grid.origin.error(
            f"there is nothing in the {grid.origin.unit}s {chosen}." + Remedy("Check {lines}.")
        )
    beside = _mostly_empty([cells for _, cells in cases])
    shape = _Shape([_without(beside, cells) for _, cells in cases])
    # The user may have counted the header among the lines.
    above = takewhile(lambda row: row[0] <= cases[0][0], grid.rows())
    type_lines = _type_lines(list(islice(grid.rows(), _TITLE_ROWS)))
    headers = {line for line, cells in above if shape.could_head_these(_without(beside, cells))}
    return max(headers.difference(type_lines), default=None)


def _mostly_empty(rows: list[Sequence[RawCell]]) -> set[int]:
    """The columns that are under half as long as the second longest. A table needs two long ones."""
    lengths = [len(filled(column)) for column in zip_longest(*rows, fillvalue="")]
    second_longest = min(sorted(lengths)[-2:])
    return {place for place, length in enumerate(lengths) if length < second_longest / 2}


def _without(columns: set[int], row: Sequence[RawCell]) -> list[RawCell]:
    return ["" if place in columns else cell for place, cell in enumerate(row)]


def _first_rows(origin: Origin, rows: Iterable[NumberedRow], count: int) -> list[NumberedRow]:
    sample = []
    for line, cells in islice(rows, count):
        if filled(cells[limits.COLUMNS :]):
            raise origin.too_many_columns(line)
        sample.append((line, cells[: limits.COLUMNS]))
    if not sample:
        raise EmptyTableError(origin)
    return sample


def _type_lines(sample: list[NumberedRow]) -> list[int]:
    """The line of column types under a header, and the line of roles that Orange writes after it.

    outcome     score
    discrete    continuous      the types
    class       meta            the roles
    yes         0.9
    """
    lines = [line for line, _ in sample]
    rows = [[as_text(cell).casefold() for cell in cells] for _, cells in sample[:_TITLE_ROWS]]
    for place in range(1, len(rows) - 2):
        header, types, roles, case = rows[place - 1 : place + 3]
        if _are_types(header, types, case):
            has_roles = all(_ORANGE_ROLE.fullmatch(text) for text in roles if text)
            return lines[place : place + 2] if has_roles else [lines[place]]
    return []


def _are_types(header: list[str], row: list[str], case: list[str]) -> bool:
    """Whether the row under a header holds only types, or holds a type in a column of numbers."""
    if any(map(looks_numeric, header + row)) or len(filled(header)) < 2:
        return False
    if all(_TYPE.fullmatch(text) for text in row):
        return True
    above_numbers = [text for text, below in zip(row, case, strict=False) if looks_numeric(below)]
    if any(_TYPE.fullmatch(text) for text in above_numbers):
        return True
    # A lone "c" could be anything, so it counts only if the other cells are like types too.
    return "c" in above_numbers and all(
        _TYPE.fullmatch(text) or _SHORT_TYPE.fullmatch(text) for text in row if text
    )


class _Shape:
    """What a case looks like in the first rows of a grid, and so which of those rows are not cases.

    A case shows two signs. It has numbers where the rows below have numbers, and it shares a value, such as
    its label, with another row. A header shows neither.
    """

    def __init__(self, rows: list[Sequence[RawCell]]) -> None:
        self._rows = rows
        # A row with a single filled cell is usually a title.
        wide_rows = [row for row in rows if len(filled(row)) > 1] or rows
        # Titles and headers stand at the top, so the lower half shows what a case looks like.
        lower_half = wide_rows[len(wide_rows) // 2 :]
        columns = [
            [cell for cell in column if not is_missing(cell)]
            for column in zip_longest(*lower_half, fillvalue="")
        ]
        self._numeric_columns = [
            place for place, cells in enumerate(columns) if sum(map(looks_numeric, cells)) > len(cells) / 2
        ]
        self._filled_columns = sum(1 for cells in columns if cells)
        # Identical rows count once, or a header that is repeated on each page would share its values.
        distinct_rows = dict.fromkeys(map(tuple, wide_rows))
        self._recurring = [_recurring_keys(column) for column in zip_longest(*distinct_rows, fillvalue="")]

    def find_header(self, wanted_names: set[str]) -> int | None:
        """The header's place among the rows, if there is a header."""
        # The search ends at the first sure case. That needs both signs, as the note "Year,2026" has one.
        end = self._first_row(lambda row: self._has_numbers(row) and self._shares_value(row))
        if end is None:
            end = self._first_likely_case()
        top = self._rows if end is None else self._rows[: end + 1]
        header = self._header_by_names(top, wanted_names)
        return self._header_by_shape(top) if header is None else header

    def first_case_without_header(self) -> int:
        """The place of the first case, in a file that has at most titles above its cases."""
        first = self._first_likely_case() or 0
        # A row just above it that fills every column, such as "maybe,<0.01", is a case with a flaw.
        # It is included so that the user hears of the flaw, where a title would be skipped.
        while first > 0 and len(filled(self._rows[first - 1])) >= max(2, self._filled_columns):
            first -= 1
        return first

    def could_head_these(self, row: Sequence[RawCell]) -> bool:
        """Whether a row from further up could be the header of these rows, and is no flawed case."""
        has_names = len(filled(self._in_numeric_columns(row))) >= min(1, len(self._numeric_columns))
        return has_names and self._could_be_header(row) and not any(map(looks_numeric, row))

    def _header_by_names(self, top: list[Sequence[RawCell]], wanted_names: set[str]) -> int | None:
        """The row with the most known names. Of equal rows the fuller wins, and then the lower."""
        known = [self._count_known_names(row, wanted_names) for row in top]
        best = max(range(len(top)), key=lambda place: (known[place], len(filled(top[place])), place))
        # One name alone may belong to a note, such as "Outcome,relapse", above the real header.
        if known[best] > 1 or (known[best] == 1 and not any(map(self._could_be_header, top[best + 1 :]))):
            return best
        return None

    def _header_by_shape(self, top: list[Sequence[RawCell]]) -> int | None:
        """The last row that has words above the numbers, provided that no case stands above it."""
        candidates = [place for place, row in enumerate(top) if self._could_be_header(row)]
        if not candidates:
            return None
        # In a table of words alone, such as labels and grades, the later candidates are cases.
        header = candidates[-1] if self._numeric_columns else candidates[0]
        return None if any(map(self._shares_value, top[:header])) else header

    def _first_likely_case(self) -> int | None:
        return self._first_row(lambda row: self._has_numbers(row) or self._shares_value(row))

    def _first_row(self, fits: Callable[[Sequence[RawCell]], bool]) -> int | None:
        return next((place for place, row in enumerate(self._rows) if fits(row)), None)

    def _count_known_names(self, row: Sequence[RawCell], wanted_names: set[str]) -> int:
        """How many cells are usual names of columns, or names that the user asked for."""
        # A title such as "Scores" does not count, unless the table too has only one column.
        if len(filled(row)) < min(2, self._filled_columns):
            return 0
        names = [
            name_key(cell)
            for column, cell in enumerate(row)
            # The label "Y" is no name, though it is spelled like one.
            if not looks_numeric(cell) and not self._recurs(column, cell)
        ]
        return sum(1 for name in names if name and (name in wanted_names or name in USUAL_NAMES))

    def _could_be_header(self, row: Sequence[RawCell]) -> bool:
        above_numbers = filled(self._in_numeric_columns(row))
        return len(filled(row)) > 1 and all(map(_is_word, above_numbers)) and not self._shares_value(row)

    def _has_numbers(self, row: Sequence[RawCell]) -> bool:
        """Whether it has numbers where the cases do. In a table without numbers, any two cells will do."""
        if not self._numeric_columns:
            return len(filled(row)) > 1
        cells = [cell for cell in self._in_numeric_columns(row) if not is_missing(cell)]
        return bool(cells) and all(map(looks_numeric, cells))

    def _in_numeric_columns(self, row: Sequence[RawCell]) -> list[RawCell]:
        return [row[column] for column in self._numeric_columns if column < len(row)]

    def _shares_value(self, row: Sequence[RawCell]) -> bool:
        """Whether another row has the same value in some column."""
        return any(self._recurs(column, cell) for column, cell in enumerate(row))

    def _recurs(self, column: int, cell: RawCell) -> bool:
        return column < len(self._recurring) and label_key(cell) in self._recurring[column]


def _recurring_keys(cells: Sequence[RawCell]) -> set[str]:
    times = Counter(label_key(cell) for cell in filled(cells))
    return {key for key, count in times.items() if count > 1}


def _is_word(cell: RawCell) -> bool:
    """Whether the cell could name a column. "<0.01" has no letters, and "1e-3" and "NA" belong to cases."""
    has_letters = any(character.isalpha() for character in as_text(cell))
    return has_letters and not looks_numeric(cell) and not is_missing(cell)


def _may_number_the_columns(row: Sequence[RawCell], below: list[Sequence[RawCell]]) -> bool:
    """Whether the row may be the "0,1" that pandas writes above nameless columns, which reads like a case.

    The doubt arises only if one of these numbers stands above a column that has no other whole number.
    """
    texts = [as_text(cell) for cell in filled(row)]
    if len(texts) < 2 or texts != [str(number) for number in range(len(texts))]:
        return False
    for top, column in zip(row, zip_longest(*below, fillvalue=""), strict=False):
        if as_text(top) and not any(as_text(cell).lstrip("-").isdigit() for cell in column):
            return True
    return False


def _column_names(header: Sequence[RawCell], cases: list[Sequence[RawCell]], delimiter: str) -> list[str]:
    """The header's names, each lined up with its column."""
    names = [" ".join(as_text(cell).split()) for cell in header]
    # numpy starts its header with "# ". Between spaces, that becomes a cell of its own.
    if names[0] == "#" and all(len(row) < len(names) for row in cases):
        del names[0]
    names[0] = names[0].removeprefix("# ")
    # R and pandas can leave out the cell above their row names, so that each case has one cell too many.
    if all(len(row) == len(names) + 1 and as_text(row[-1]) for row in cases):
        has_row_names = len({row[0] for row in cases}) == len(cases)
        # The extra cell may instead come from a decimal comma that lacks quotes, as in "yes,0,75".
        has_split_decimals = delimiter == "," and all(as_text(row[-1]).isdigit() for row in cases)
        if has_row_names and not has_split_decimals:
            names.insert(0, "")
    return names
