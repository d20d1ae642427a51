"""Delimited text, such as CSV, to a grid: finding its encoding and its delimiter, and splitting its lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from charset_normalizer import from_bytes

from roc_workbook import limits
from roc_workbook.common.text import shortened
from roc_workbook.errors import Choice, InputError
from roc_workbook.messages import Message, Remedy, quoted
from roc_workbook.reading.cells.numbers import looks_numeric
from roc_workbook.reading.cells.raw import Grid, NumberedRow, Origin

if TYPE_CHECKING:
    from _csv import Reader

# In order of preference. Commas and spaces come last, since they also occur within numbers and words.
_DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
# A file that is meant for Excel may name its delimiter in a first line such as "sep=;".
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_RULE_LINE = re.compile(
    r"""
    [\s|+:]* [-=]{2} [-=\s|+:]*     # A rule under a header: "|---|---|" in Markdown, "----+----" from psql
    | ```\w* \s*                    # The fence around a block of Markdown: "```csv"
    """,
    re.VERBOSE,
)
# Some old exports end in this character.
_CTRL_Z = "\x1a"
_BYTE_ORDER_MARK = "\ufeff"
# The encodings in which Excel saves a CSV file in other parts of the world.
_OTHER_ENCODINGS = {
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "mac_roman": "Western European, from a Mac",
}
_LONGEST_LINE = 1_000_000
_SAMPLE_LINES = 200


def decoded(name: str, data: bytes, encoding: str | None) -> str:
    """The bytes as text, in the user's encoding or else the one that they seem to have."""
    origin = Origin(name)
    with _opened(data, encoding or encoding_of(data, origin), origin) as text:
        return text.read()


def text_grid(name: str, data: bytes, encoding: str | None, delimiter: str | None) -> Grid:
    """`encoding` and `delimiter` are the user's options. Where they are None, the content decides."""
    encoding = encoding or encoding_of(data, Origin(name))
    lines = partial(_lines, data, encoding, Origin(name))
    sample = list(islice((line for line in lines() if line.strip()), _SAMPLE_LINES))
    sep_line = _SEP_LINE.fullmatch(sample[0]) if sample else None
    if delimiter is not None:
        delimiter = _typed_delimiter(delimiter)
    elif sep_line and sep_line[1] != '"':
        delimiter = sep_line[1]
    else:
        delimiter = _likeliest_delimiter(sample)
    origin = Origin(name, "line", delimiter)
    rows_to_skip = 1 if sep_line else 0
    return Grid(origin, lambda: islice(_rows(lines, origin), rows_to_skip, None))


def encoding_of(data: bytes, origin: Origin) -> str:
    # With a threshold of 1, no text is turned down for looking messy, as a table of numbers does.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    # Other text is hardly ever valid UTF-8, however much likelier "â‰¤" looks to the library than "≤".
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise origin.error(
            "this is not text in UTF-8, UTF-16 or Windows-1252."
            + Remedy("Name its encoding with {encoding}."),
            choices=_encoding_choices(data),
        )
    return match.encoding


def _encoding_choices(data: bytes) -> list[Choice]:
    """Each encoding is shown by a line as it would read, since only the user knows which makes sense."""
    line = next((line for line in io.BytesIO(data) if not line.isascii()), b"")
    return [
        Choice(f"{language}: {shortened(line.decode(encoding, 'replace'))}", {"encoding": encoding})
        for encoding, language in _OTHER_ENCODINGS.items()
    ]


@contextmanager
def _opened(data: bytes, encoding: str, origin: Origin) -> Iterator[io.TextIOWrapper]:
    """The bytes as a text stream. A failure to decode them, however far in, becomes a refusal."""
    try:
        yield io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    except LookupError:
        raise InputError(
            Message("{encoding}: there is no text encoding called {given}.", given=quoted(encoding))
        ) from None
    except UnicodeError:
        raise origin.error(
            f"this is not text in {encoding}." + Remedy("Name its encoding with {encoding}.")
        ) from None


def _lines(data: bytes, encoding: str, origin: Origin) -> Iterator[str]:
    """Every line of the text. One that is only decoration comes as an empty line, to keep the numbering."""
    with _opened(data, encoding, origin) as text:
        read_line = partial(text.readline, _LONGEST_LINE)
        first = read_line().removeprefix(_BYTE_ORDER_MARK)
        for number, line in enumerate(chain([first], iter(read_line, "")), 1):
            # A first line that was cut off is one short if it began with a byte order mark.
            if len(line) >= _LONGEST_LINE - 1:
                raise origin.error(
                    f"a line may hold {_LONGEST_LINE:,} characters. Export fewer columns.", number
                )
            # The quick tests spare nearly every line the slower pattern.
            is_rule = (
                "---" in line or ":--" in line or "===" in line or "```" in line
            ) and _RULE_LINE.fullmatch(line)
            yield "\n" if is_rule or line == _CTRL_Z else line


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> "Reader":
    if delimiter == " ":
        # Columns that are lined up for the eye may be indented, and may mix tabs with spaces.
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _rows(lines: Callable[[], Iterator[str]], origin: Origin) -> Iterator[NumberedRow]:
    """The rows that are not empty, each with the line on which it starts."""
    reader = _reader(lines(), origin.delimiter)
    line = 1
    quotes_checked = False
    try:
        for cells in reader:
            # A quoted cell that spans several lines may be a remark, or a stray quote that swallowed cases.
            if reader.line_num > line:
                if not quotes_checked:
                    _refuse_unclosed_quote(lines(), origin)
                    quotes_checked = True
                if _holds_swallowed_rows(cells, origin.delimiter):
                    raise origin.error(
                        "a quotation mark, perhaps a ditto mark, joins this line and the next into one cell. "
                        "Remove it, or write out what it stands for.",
                        line,
                    )
            text = "".join(cells)
            if len(text) > limits.CELL_CHARACTERS and max(map(len, cells)) > limits.CELL_CHARACTERS:
                raise _cell_too_long(origin, line)
            if text.strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:  # The csv module has a larger limit of its own.
        raise _cell_too_long(origin, line) from None


def _cell_too_long(origin: Origin, line: int) -> InputError:
    return origin.error(
        f"a cell may hold {limits.CELL_CHARACTERS:,} characters. Look for a quotation mark that is "
        "never closed, or export only the labels and scores.",
        line,
    )


def _refuse_unclosed_quote(lines: Iterable[str], origin: Origin) -> None:
    """Read the entire text strictly, which fails where a quote does not close at the end of its cell."""
    reader = _reader(lines, origin.delimiter, strict=True)
    line = 1
    try:
        for _ in reader:
            line = reader.line_num + 1
    except csv.Error:
        raise origin.error(
            "a quotation mark is not closed where its cell ends. Close or remove it.", line
        ) from None


def _holds_swallowed_rows(cells: list[str], delimiter: str) -> bool:
    """Whether a row of several lines is really several rows, joined by stray quotes that close each other.

    Both of these are valid CSV for a single row, and both were meant as two:

        0,0.8,"             0,0.8,"big
        1,0.1,"             1,0.1,5"
    """
    as_meant = [line.split(delimiter) for line in delimiter.join(cells).splitlines() if line.strip()]
    # A ditto mark is alone in its cell, so the text that it opens starts with the end of that cell.
    has_ditto_mark = any(
        cell.lstrip(" ").startswith((delimiter, "\r", "\n")) for cell in cells if "\n" in cell or "\r" in cell
    )
    # Between spaces, the end of a cell cannot be told from padding, so any quote may be a ditto mark.
    if has_ditto_mark or delimiter == " ":
        full_rows = [row for row in as_meant if len(row) >= len(cells)]
        return len(full_rows) > 1
    # Other quotes are stray only if every line is a full row, with numbers in the same columns.
    numeric = [column for column, cell in enumerate(cells) if looks_numeric(cell)]
    if not numeric or len(as_meant) < 2:
        return False
    return all(
        len(row) == len(cells) and all(looks_numeric(row[column]) for column in numeric) for row in as_meant
    )


def _typed_delimiter(typed: str) -> str:
    """The character that --delimiter stands for."""
    delimiter = _DELIMITERS.get(typed.lower(), typed.replace("\\t", "\t"))
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(
            Message(
                "{delimiter} must be one character, or one of {delimiters}.",
                delimiters=", ".join(_DELIMITERS),
            )
        )
    return delimiter


def _likeliest_delimiter(sample: list[str]) -> str:
    r"""The first delimiter that splits many lines evenly, and leaves numbers standing alone in them.

    >>> _likeliest_delimiter(["1;0,9\n", "0;0,4\n"]), _likeliest_delimiter(["a b,1,0.9\n", "c d,0,0.4\n"])
    (';', ',')
    """
    splits = {delimiter: _evenly_split(sample, delimiter) for delimiter in _DELIMITERS.values()}
    rows_with_numbers = {
        delimiter: sum(any(map(looks_numeric, row)) for row in rows) for delimiter, rows in splits.items()
    }
    # A table of labels and grades has no numbers, so there every row counts.
    all_rows = {delimiter: len(rows) for delimiter, rows in splits.items()}
    counts = rows_with_numbers if any(rows_with_numbers.values()) else all_rows
    fitting = [delimiter for delimiter, count in counts.items() if count > max(counts.values()) / 2]
    if fitting == [",", " "] and _commas_are_decimal(splits[" "], splits[","]):
        return " "
    return fitting[0] if fitting else ","


def _evenly_split(sample: list[str], delimiter: str) -> list[list[str]]:
    """The rows into which this delimiter splits the sample, if they have its commonest number of cells."""
    try:
        rows = [row for row in _reader(sample, delimiter) if len(row) > 1]
    except csv.Error:
        return []
    if not rows:
        return []
    usual_width = Counter(map(len, rows)).most_common(1)[0][0]
    return [row for row in rows if len(row) == usual_width]


def _commas_are_decimal(by_space: list[list[str]], by_comma: list[list[str]]) -> bool:
    """Whether the lines are like "1 0,9", where splitting at spaces leaves every comma within a number."""
    with_commas = [cell for row in by_space for cell in row if "," in cell]
    return len(by_space) >= len(by_comma) and all(map(looks_numeric, with_commas))
