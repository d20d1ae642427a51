"""Finding where a table starts, among titles and notes. A case is never taken for a title."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from roc_workbook import limits
from roc_workbook.reading.labels import label_key
from roc_workbook.reading.names import USUAL_NAMES, name_key
from roc_workbook.reading.numbers import looks_numeric
from roc_workbook.reading.raw import Grid, Line, Raw, as_text, is_missing

_SAMPLE_ROWS = 500
_TITLE_ROWS = 20
# What Orange, R and data frames write under a header, and in Orange's next row.
_TYPE = re.compile(r"continuous|discrete|numeric|string|double|<\w{3,4}>|(u?int|float|[iuf])(8|16|32|64)")
_SHORT_TYPE = re.compile(r"[cdst]|\S+( \S+)+")
_ROLE = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+)( |$))+")


@dataclass(frozen=True)
class Start:
    # Empty texts for a table with no header.
    names: list[str]
    header: Line | None
    first_line: int
    skipped_lines: list[int]


def find_start(grid: Grid, header_line: int | None, wanted_names: Sequence[str]) -> Start:
    sample = []
    for line, cells in islice(grid.rows(), _SAMPLE_ROWS + (header_line or 0)):
        if any(map(as_text, cells[limits.COLUMNS :])):
            raise grid.origin.too_many_columns(line)
        sample.append((line, cells[: limits.COLUMNS]))
    if not sample:
        raise grid.origin.error("there are no cases in it. It needs a label and a score for each case.")

    types = [] if header_line in (found := _type_lines(sample)) else found
    sample = [row for row in sample if row[0] not in types]

    if header_line is None:
        header, first = _Sample(sample).header_and_first_case({name_key(name) for name in wanted_names})
        _refuse_numbered_header(grid, header, sample[first:])
    else:
        header = next((place for place, (line, _) in enumerate(sample) if line == header_line), None)
        if header_line and header is None:
            raise grid.origin.error("there is nothing here. Check --header-line.", header_line)
        first = 0 if header is None else header + 1
    if first == len(sample):
        raise grid.origin.error(
            "there are no cases under the header. It needs a label and a score for each case."
        )

    body = [cells for _, cells in sample[first:]]
    width = Counter(map(len, body)).most_common(1)[0][0]
    names = [""] * width if header is None else _names(grid, sample[header][1], body)
    skipped = sorted([*types, *(line for line, _ in sample[: first if header is None else header])])
    return Start(names, None if header is None else sample[header], sample[first][0], skipped)


def _type_lines(sample: list[Line]) -> list[int]:
    """The row of column types under a header, with the row of roles that may follow it."""
    texts = [[as_text(cell).casefold() for cell in cells] for _, cells in sample[:_TITLE_ROWS]]
    for place in range(1, len(texts) - 2):
        header, row, following, case = texts[place - 1 : place + 3]
        if any(map(looks_numeric, header + row)) or len(_filled(header)) < 2:
            continue
        is_short = all(_TYPE.fullmatch(text) or _SHORT_TYPE.fullmatch(text) for text in row if text)
        over_numbers = [text for text, below in zip(row, case, strict=False) if looks_numeric(below)]
        if any(_TYPE.fullmatch(text) or (is_short and text == "c") for text in over_numbers) or all(
            _TYPE.fullmatch(text) for text in row
        ):
            has_roles = all(_ROLE.fullmatch(text) for text in following if text)
            return [line for line, _ in sample[place : place + 1 + has_roles]]
    return []


class _Sample:
    """The first rows, and what their columns typically hold."""

    def __init__(self, rows: list[Line]) -> None:
        self.rows = [cells for _, cells in rows]
        wide = [cells for cells in self.rows if len(_filled(cells)) > 1] or self.rows
        # Titles and headers stand at the top, so the lower half shows what a case looks like.
        columns = zip_longest(*wide[len(wide) // 2 :], fillvalue="")
        present = [[cell for cell in column if not is_missing(cell)] for column in columns]
        self.numeric = [
            i for i, cells in enumerate(present) if 2 * sum(map(looks_numeric, cells)) > len(cells)
        ]
        self.width = sum(map(bool, present))
        # Rows that are the same throughout count once, or a repeated header would pass for a case.
        distinct = dict.fromkeys(map(tuple, wide))
        seen = [
            Counter(label_key(c) for c in column if as_text(c))
            for column in zip_longest(*distinct, fillvalue="")
        ]
        self.recurring = [{key for key, times in counts.items() if times > 1} for counts in seen]

    def header_and_first_case(self, wanted: set[str]) -> tuple[int | None, int]:
        rows = self.rows
        # A note such as "Year,2026" has a number too; a sure case also shares a value with another row.
        sure = next(
            (i for i, row in enumerate(rows) if self._has_numbers(row) and self._shares_value(row)), None
        )
        likely = next(
            (i for i, row in enumerate(rows) if self._has_numbers(row) or self._shares_value(row)), None
        )
        top = rows[: (sure if sure is not None else likely if likely is not None else len(rows)) + 1]

        named = [self._known_names(row, wanted) for row in top]
        if max(named):
            best = max(range(len(top)), key=lambda i: (named[i], len(_filled(top[i])), i))
            if named[best] > 1 or not any(map(self._could_be_header, top[best + 1 :])):
                return best, best + 1
        headers = [i for i, row in enumerate(top) if self._could_be_header(row)]
        if not self.numeric:
            headers = headers[:1]
        if headers and not any(map(self._shares_value, top[: headers[-1]])):
            return headers[-1], headers[-1] + 1
        first = likely or 0
        # Two filled cells above the first case are a flawed case sooner than a title.
        while first and len(_filled(rows[first - 1])) >= max(2, self.width):
            first -= 1
        return None, first

    def _known_names(self, row: Sequence[Raw], wanted: set[str]) -> int:
        if len(_filled(row)) < min(2, self.width):
            return 0
        names = (
            name_key(cell) for i, cell in enumerate(row) if not (looks_numeric(cell) or self._recurs(i, cell))
        )
        return sum(bool(name) and (name in wanted or name in USUAL_NAMES) for name in names)

    def _could_be_header(self, row: Sequence[Raw]) -> bool:
        over_numbers = [row[i] for i in self.numeric if i < len(row) and as_text(row[i])]
        # A censored or mistyped number, such as <0.01, has no letters.
        worded = all(
            any(map(str.isalpha, as_text(c))) and not (looks_numeric(c) or is_missing(c))
            for c in over_numbers
        )
        return len(_filled(row)) > 1 and worded and not self._shares_value(row)

    def _has_numbers(self, row: Sequence[Raw]) -> bool:
        cells = [row[i] for i in self.numeric if i < len(row) and not is_missing(row[i])]
        return bool(cells) and all(map(looks_numeric, cells)) if self.numeric else len(_filled(row)) > 1

    def _shares_value(self, row: Sequence[Raw]) -> bool:
        return any(self._recurs(i, cell) for i, cell in enumerate(row))

    def _recurs(self, column: int, cell: Raw) -> bool:
        return column < len(self.recurring) and label_key(cell) in self.recurring[column]


def _filled(cells: Sequence[Raw]) -> list[Raw]:
    return [cell for cell in cells if as_text(cell)]


def _refuse_numbered_header(grid: Grid, header: int | None, body: list[Line]) -> None:
    """pandas heads nameless columns 0, 1, ..., which reads like a case."""
    if header is not None or len(body) < 2:
        return
    (line, top), below = body[0], body[1:]
    numbered = [as_text(cell) for cell in _filled(top)] == [str(n) for n in range(max(2, len(_filled(top))))]
    columns = zip(top, zip_longest(*(cells for _, cells in below), fillvalue=""), strict=False)
    if numbered and any(
        not any(as_text(c).lstrip("-").isdigit() for c in cells) for n, cells in columns if as_text(n)
    ):
        raise grid.origin.error(
            "this could be a case, or a header that numbers the columns. "
            f"Give --header-line {line} if it is a header, or --header-line 0 if it is a case.",
            line,
        )


def _names(grid: Grid, header: Sequence[Raw], body: list[Sequence[Raw]]) -> list[str]:
    names = [" ".join(as_text(cell).split()) for cell in header]
    if names[0] == "#" and all(len(row) < len(names) for row in body):
        del names[0]  # numpy starts its header with "# ".
    names[0] = names[0].removeprefix("# ")
    # R and pandas leave out the cell above their row names.
    if all(len(row) == len(names) + 1 and as_text(row[-1]) for row in body):
        row_names = len({row[0] for row in body}) == len(body)
        split_decimals = grid.origin.delimiter == "," and all(as_text(row[-1]).isdigit() for row in body)
        if row_names and not split_decimals:
            names.insert(0, "")
    return names
