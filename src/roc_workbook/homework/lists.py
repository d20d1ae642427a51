"""The CSV files that list a set of variants or of marks. The next run reads them to know its own files."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO
from pathlib import Path

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """The rows as a file that is safe to open. Text that a spreadsheet would run gets an apostrophe.

    >>> csv_bytes([["=1+1", -2, None]])
    b"'=1+1,-2,\\r\\n"
    """
    stream = StringIO()
    writer = csv.writer(stream)
    for row in rows:
        writer.writerow(f"'{cell}" if _looks_like_formula(cell) else cell for cell in row)
    text = stream.getvalue()
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _looks_like_formula(cell: object) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)


def listed_names(index: Path, column: str) -> list[str]:
    """The names of the files that an earlier run listed in this column. There are none without a list."""
    try:
        with index.open(encoding="utf-8-sig", newline="") as text:
            return [Path(row[column]).name for row in csv.DictReader(text) if row.get(column)]
    except (OSError, UnicodeError, csv.Error):
        return []
