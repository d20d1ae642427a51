"""A file of any supported format, or standard input, to a table's body."""

import gzip
import sys
import zlib
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO

from roc_workbook import limits
from roc_workbook.errors import InputError
from roc_workbook.options import ReadOptions, given, refuse_beside
from roc_workbook.reading.body import Body, RowBody
from roc_workbook.reading.delimited import decoded, text_grid
from roc_workbook.reading.extra_formats import extra_body, extra_format
from roc_workbook.reading.header import find_start
from roc_workbook.reading.json_records import is_json, json_body
from roc_workbook.reading.raw import Origin
from roc_workbook.reading.workbooks import is_workbook, workbook_grid
from roc_workbook.text import printable

STANDARD_INPUT = "-"
FILE_OPTIONS = ("sheet", "encoding", "delimiter", "header_line")
_GZIP = b"\x1f\x8b"
# Room for titles, a header and empty lines; the cases themselves are counted later.
_SPARE_LINES = 1_000


def named_bytes(path: str | Path) -> tuple[str, bytes]:
    if str(path) != STANDARD_INPUT:
        return printable(Path(path).name), file_bytes(path)
    if sys.stdin is None:
        raise InputError("standard input is closed. Pipe the data in, or name a file.")
    return "standard input", _bounded(sys.stdin.buffer, "standard input")


def file_bytes(path: str | Path) -> bytes:
    try:
        if Path(path).stat().st_size > limits.TEXT_BYTES:
            raise Origin(str(path)).too_large()
        with Path(path).open("rb") as stream:
            return _bounded(stream, str(path))
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read: {error.strerror}. Check the name and the folder."
        ) from None


def body_of(name: str, data: bytes, options: ReadOptions, names: Sequence[str]) -> Body:
    def takes_only(kind: str, *fitting: str) -> None:
        refuse_beside(f"{name} is {kind}, and", given(options), [o for o in FILE_OPTIONS if o not in fitting])

    if data.startswith(_GZIP):
        try:
            data = _bounded(gzip.GzipFile(fileobj=BytesIO(data)), name)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{name}: cannot be unpacked ({error}). Fetch or pack it again.") from None
    unpacked_name = name.removesuffix(".gz")
    if is_workbook(data):
        takes_only("a workbook", "sheet", "header_line")
        grid = workbook_grid(name, data, options.sheet)
    elif kind := extra_format(unpacked_name, data):
        takes_only(f"in the format of {kind}", *([] if kind == "Parquet" else ["encoding"]))
        return extra_body(name, data, kind, options.encoding)
    elif is_json(unpacked_name, data):
        takes_only("JSON", "encoding")
        return json_body(name, decoded(name, data, options.encoding))
    else:
        takes_only("a text file", "encoding", "delimiter", "header_line")
        grid = text_grid(name, data, options.encoding, options.delimiter)
    return RowBody(grid, find_start(grid, options.header_line, names))


def _bounded(stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    data, feeds, returns = BytesIO(), 0, 0
    for chunk in iter(partial(stream.read, 1 << 20), b""):
        data.write(chunk)
        feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
        if data.tell() > limits.TEXT_BYTES:
            raise Origin(name).too_large()
        if max(feeds, returns) > limits.ROWS_READ + _SPARE_LINES:
            raise Origin(name).too_many_rows()
    return data.getvalue()
