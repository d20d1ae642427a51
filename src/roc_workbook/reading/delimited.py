"""Delimited text to rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from charset_normalizer import from_bytes

from roc_workbook import limits
from roc_workbook.errors import InputError, quoted
from roc_workbook.reading.numbers import looks_numeric
from roc_workbook.reading.raw import Grid, Line, Origin

if TYPE_CHECKING:
    from _csv import Reader

DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_RULE_LINE = re.compile(r"[\s|+:]*[-=]{3}[-=\s|+:]*|```\w*\s*")
_LONGEST_LINE = 1_000_000
_SAMPLE_LINES = 200


def decoded(name: str, data: bytes, encoding: str | None) -> str:
    with _opened(data, encoding or _encoding_of(data, Origin(name)), Origin(name)) as text:
        return text.read()


def text_grid(name: str, data: bytes, encoding: str | None, delimiter: str | None) -> Grid:
    origin = Origin(name, "line")
    lines = partial(_lines, data, encoding or _encoding_of(data, origin), origin)
    sample = list(islice(filter(str.strip, lines()), _SAMPLE_LINES))
    declared = _SEP_LINE.fullmatch(sample[0]) if sample else None
    if delimiter is not None:
        chosen = DELIMITERS.get(delimiter.lower(), delimiter.replace("\\t", "\t"))
        if len(chosen) != 1 or chosen in '"\r\n':
            raise InputError(f"--delimiter must be one character, or one of {', '.join(DELIMITERS)}.")
    else:
        chosen = declared[1] if declared and declared[1] != '"' else _likeliest_delimiter(sample)
    origin = Origin(name, "line", chosen)

    def rows() -> Iterator[Line]:
        found = _records(lines(), origin, partial(_refuse_stray_quote, lines(), origin))
        return islice(found, 1 if declared else 0, None)

    return Grid(origin, rows)


def _encoding_of(data: bytes, origin: Origin) -> str:
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None:
        raise origin.error(
            "this is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding with --encoding."
        )
    return match.encoding


@contextmanager
def _opened(data: bytes, encoding: str, origin: Origin) -> Iterator[io.TextIOWrapper]:
    try:
        yield io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    except LookupError:
        raise InputError(f"--encoding: there is no text encoding called {quoted(encoding)}.") from None
    except UnicodeError:
        raise origin.error(f"this is not text in {encoding}. Name its encoding with --encoding.") from None


def _lines(data: bytes, encoding: str, origin: Origin) -> Iterator[str]:
    with _opened(data, encoding, origin) as text:
        first = text.readline(_LONGEST_LINE).removeprefix("\ufeff")
        for number, line in enumerate(chain([first], iter(partial(text.readline, _LONGEST_LINE), "")), 1):
            if len(line) >= _LONGEST_LINE - 1:
                raise origin.error(
                    f"a line may hold {_LONGEST_LINE:,} characters. Export fewer columns.", number
                )
            # A Markdown fence, or a rule under a header, holds no case; Ctrl-Z ends some old exports.
            yield (
                "\n"
                if line == "\x1a"
                or (("---" in line or "===" in line or "```" in line) and _RULE_LINE.fullmatch(line))
                else line
            )


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> "Reader":
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _records(lines: Iterable[str], origin: Origin, check_quotes: partial[None]) -> Iterator[Line]:
    reader, start = _reader(lines, origin.delimiter), 1
    try:
        for cells in reader:
            if reader.line_num > start:
                check_quotes()
                _refuse_swallowed_rows(cells, origin, start)
            text = "".join(cells)
            if len(text) > limits.CELL_CHARACTERS and max(map(len, cells)) > limits.CELL_CHARACTERS:
                raise csv.Error
            if text.strip():
                yield start, cells
            start = reader.line_num + 1
    except csv.Error:
        raise origin.error(
            f"a cell may hold {limits.CELL_CHARACTERS:,} characters. Look for a quotation mark that is "
            "never closed, or export only the labels and scores.",
            start,
        ) from None


def _refuse_stray_quote(lines: Iterator[str], origin: Origin) -> None:
    """A cell of several lines may be an unclosed quote that swallowed cases. This uses up `lines`."""
    reader, start = _reader(lines, origin.delimiter, strict=True), 1
    try:
        for _ in reader:
            start = reader.line_num + 1
    except csv.Error:
        raise origin.error(
            "a quotation mark is not closed where its cell ends. Close or remove it.", start
        ) from None


def _refuse_swallowed_rows(cells: list[str], origin: Origin, line: int) -> None:
    """Two stray quotes, such as ditto marks, close each other and make one cell of the rows between them."""
    rows = [
        text.split(origin.delimiter) for text in origin.delimiter.join(cells).splitlines() if text.strip()
    ]
    numeric = [place for place, cell in enumerate(cells) if looks_numeric(cell)]
    # A ditto mark is alone in its cell, so what it opens starts with the end of that cell.
    starts = (cell.lstrip(" ")[:1] for cell in cells if "\n" in cell or "\r" in cell)
    if any(start in (origin.delimiter, "\r", "\n") for start in starts) or origin.delimiter == " ":
        swallowed = sum(len(row) >= len(cells) for row in rows) > 1
    else:
        swallowed = (
            bool(numeric)
            and len(rows) > 1
            and all(
                len(row) == len(cells) and all(looks_numeric(row[place]) for place in numeric) for row in rows
            )
        )
    if swallowed:
        raise origin.error(
            "a quotation mark, perhaps a ditto mark, joins this line and the next into one cell. "
            "Remove it, or write out what it stands for.",
            line,
        )


def _likeliest_delimiter(sample: list[str]) -> str:
    """The first that splits most lines and frees numbers; commas may be decimal, so they come late."""
    splits = {delimiter: _split(sample, delimiter) for delimiter in DELIMITERS.values()}
    even = {delimiter: _evenly_split(rows) for delimiter, rows in splits.items()}
    with_numbers = {d: sum(any(map(looks_numeric, row)) for row in rows) for d, rows in even.items()}
    for counts in (with_numbers, {delimiter: len(rows) for delimiter, rows in even.items()}):
        fitting = [
            delimiter for delimiter, count in counts.items() if count and 2 * count > max(counts.values())
        ]
        if fitting == [",", " "] and _commas_are_decimal(even[" "], even[","]):
            return " "
        if fitting:
            return fitting[0]
    return ","


def _split(sample: list[str], delimiter: str) -> list[list[str]]:
    try:
        return list(_reader(sample, delimiter))
    except csv.Error:
        return []


def _evenly_split(rows: list[list[str]]) -> list[list[str]]:
    """The rows with the commonest number of cells, among those that have several."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return [row for row in rows if len(row) == widths.most_common(1)[0][0]] if widths else []


def _commas_are_decimal(by_space: list[list[str]], by_comma: list[list[str]]) -> bool:
    with_commas = [cell for row in by_space for cell in row if "," in cell]
    return len(by_space) >= len(by_comma) and all(map(looks_numeric, with_commas))
