"""The CSV files that list a set of homework or its marks."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO
from pathlib import Path


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe.

    >>> csv_bytes([["=1+1", -2, None]])
    b"'=1+1,-2,\\r\\n"
    """
    stream = StringIO()
    csv.writer(stream).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
            for cell in row
        ]
        for row in rows
    )
    text = stream.getvalue()
    # Excel takes a file for UTF-8 only if it starts with the mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def listed_names(index: Path, column: str) -> list[str]:
    """The files that an earlier run wrote, by its list."""
    try:
        with index.open(encoding="utf-8-sig", newline="") as text:
            return [Path(name).name for row in csv.DictReader(text) if (name := row.get(column))]
    except (OSError, UnicodeError, csv.Error):
        return []
