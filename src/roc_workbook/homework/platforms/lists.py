"""The CSV files that list a set of variants or of marks. The next run reads them to know its own files."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO
from pathlib import Path

from roc_workbook.layout.template import Template

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(rows: Iterable[Sequence[object]], template: Template) -> bytes:
    """The rows as spreadsheets of the template's language read them. A formula gets an apostrophe.

    >>> csv_bytes([["=1+1", -2, 0.5]], Template({"page.decimal_mark": ","}))
    b'"\\'=1+1";-2;"0,5"\\r\\n'
    """

    def written(cell: object) -> object:
        if isinstance(cell, float):
            return template.number(cell)
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell

    stream = StringIO()
    writer = csv.writer(stream)
    if template.text("page.decimal_mark") == ",":
        # Unless it is told otherwise, LibreOffice also splits at each comma that is not in quotation marks.
        writer = csv.writer(stream, delimiter=";", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(written, row) for row in rows)
    return for_excel(stream.getvalue())


def for_excel(text: str) -> bytes:
    """Excel takes a file for UTF-8 only if it starts with a byte order mark."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def listed(index: Path, column: str) -> list[str]:
    """What an earlier run listed in this column, without any folder. There is nothing without a list."""
    try:
        lines = index.read_text("utf-8-sig").splitlines() or [""]
        rows = csv.DictReader(lines, delimiter=";" if ";" in lines[0] else ",")
        return [Path(row[column]).name for row in rows if row.get(column)]
    except (OSError, UnicodeError, csv.Error):
        return []
