"""Fetching the bytes of a file or of standard input, and handing them to the reader of their format."""

import gzip
import sys
import zlib
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO

from roc_workbook import limits
from roc_workbook.common.text import printable
from roc_workbook.errors import InputError
from roc_workbook.options import FILE_OPTIONS, ReadOptions, given, refuse_beside
from roc_workbook.reading.cells.raw import Grid, NamedColumns, Origin
from roc_workbook.reading.formats.delimited import decoded, text_grid
from roc_workbook.reading.formats.foreign import refuse_foreign
from roc_workbook.reading.formats.frames import PARQUET, saved_frame_columns, saved_frame_format
from roc_workbook.reading.formats.json_records import is_json, json_columns
from roc_workbook.reading.formats.workbooks import is_workbook, workbook_grid

STANDARD_INPUT = "-"
_GZIP_START = b"\x1f\x8b"
_CHUNK_BYTES = 2**20
# This leaves room for titles, a header and empty lines. The cases themselves are counted later.
_SPARE_LINES = 1_000


@dataclass(frozen=True)
class Upload:
    """A file that is stored under another name than the one by which its user knows it."""

    name: str
    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    def read(self) -> bytes:
        if not self.path.exists():
            raise InputError(f"{printable(self.name)} is no longer there. Upload it again.")
        return file_bytes(self.path)


@dataclass(frozen=True)
class Pasted:
    """A table that was pasted as text, and so has no file."""

    text: str


def named_bytes(path: str | Path | Upload | Pasted) -> tuple[str, bytes]:
    """What messages call the file or standard input, and its content."""
    if isinstance(path, Pasted):
        return "pasted table", path.text.encode(errors="replace")
    if isinstance(path, Upload):
        return printable(path.name), path.read()
    if str(path) != STANDARD_INPUT:
        return printable(Path(path).name), file_bytes(path)
    if sys.stdin is None:
        raise InputError("standard input is closed. Pipe the data in, or name a file.")
    return "standard input", _read_within_limits(sys.stdin.buffer, "standard input")


def file_bytes(path: str | Path) -> bytes:
    try:
        if Path(path).stat().st_size > limits.FILE_BYTES:
            raise Origin(str(path)).too_large()
        with Path(path).open("rb") as stream:
            return _read_within_limits(stream, str(path))
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read: {error.strerror}. Check the name and the folder."
        ) from None


def file_cells(name: str, data: bytes, options: ReadOptions) -> Grid | NamedColumns:
    """The cells of a file. Its first bytes or its name tell the format, and anything else is text."""

    def refuse_other_options(kind: str, fitting: list[str]) -> None:
        unfit = [option for option in FILE_OPTIONS if option not in fitting]
        refuse_beside(f"{name} is {kind}, and", given(options), unfit)

    data = unpacked(name, data)
    unpacked_name = name.removesuffix(".gz")
    refuse_foreign(name, data)
    if is_workbook(data):
        refuse_other_options("a workbook", ["sheet", "header_line"])
        return workbook_grid(name, data, options.sheet)
    if saved_as := saved_frame_format(unpacked_name, data):
        refuse_other_options(f"in the format of {saved_as.name}", [] if saved_as is PARQUET else ["encoding"])
        return saved_frame_columns(name, data, saved_as, options.encoding)
    if is_json(unpacked_name, data):
        refuse_other_options("JSON", ["encoding"])
        return json_columns(name, decoded(name, data, options.encoding))
    refuse_other_options("a text file", ["encoding", "delimiter", "header_line"])
    return text_grid(name, data, options.encoding, options.delimiter)


def unpacked(name: str, data: bytes) -> bytes:
    if not data.startswith(_GZIP_START):
        return data
    try:
        return _read_within_limits(gzip.GzipFile(fileobj=BytesIO(data)), name)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name}: cannot be unpacked ({error}). Fetch or pack it again.") from None


def _read_within_limits(stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    """Read in chunks, so that a stream with too many bytes or lines is refused before it fills the memory."""
    data = BytesIO()
    # A line may end in either character, or in both.
    line_feeds = carriage_returns = 0
    while chunk := stream.read(_CHUNK_BYTES):
        data.write(chunk)
        line_feeds += chunk.count(b"\n")
        carriage_returns += chunk.count(b"\r")
        if data.tell() > limits.FILE_BYTES:
            raise Origin(name).too_large()
        if max(line_feeds, carriage_returns) > limits.ROWS_READ + _SPARE_LINES:
            raise Origin(name).too_many_rows()
    return data.getvalue()
