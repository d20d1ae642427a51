"""Parquet, SPSS, Stata and SAS files to columns, through the libraries of the `formats` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO
from typing import Any

import numpy as np

from roc_workbook import limits
from roc_workbook.errors import InputError
from roc_workbook.reading.body import ColumnBody
from roc_workbook.reading.frames import cells_of, columns_body
from roc_workbook.reading.raw import Origin, Raw

# The ending of the name, and the first bytes.
_FORMATS: dict[str, tuple[str, bytes | tuple[bytes, ...]]] = {
    "Parquet": ("parquet", b"PAR1\x15"),
    "SPSS": ("sav", (b"$FL2@", b"$FL3@")),
    "Stata": ("dta", (b"<stata_dta>", b"q\2\1\0", b"r\2\1\0", b"s\2\1\0")),
    "SAS": ("sas7bdat", bytes(12) + b"\xc2\xea\x81\x60"),
}


def extra_format(name: str, data: bytes) -> str | None:
    fitting = (
        kind
        for kind, (ending, start) in _FORMATS.items()
        if data.startswith(start) or name.lower().endswith(f".{ending}")
    )
    return next(fitting, None)


def extra_body(name: str, data: bytes, kind: str, encoding: str | None) -> ColumnBody:
    origin = Origin(name, "record")
    with _readable(origin, kind):
        return _parquet(origin, data) if kind == "Parquet" else _statistical(origin, data, kind, encoding)


def _parquet(origin: Origin, data: bytes) -> ColumnBody:
    file = import_module("pyarrow.parquet").ParquetFile(BytesIO(data))
    names, groups = file.schema_arrow.names, map(file.metadata.row_group, range(file.num_row_groups))
    if sum(group.total_byte_size for group in groups) > limits.TEXT_BYTES:
        raise origin.too_large()

    def column(place: int) -> list[Raw]:
        with _readable(origin, "Parquet"):
            table = file.read([names[place]], use_threads=False)
            return cells_of(table.column(names[:place].count(names[place])), "values", origin)

    # pandas stores a nameless index under a name of its own.
    shown = ["" if name == "__index_level_0__" else name for name in names]
    return ColumnBody(origin, shown, file.metadata.num_rows, column)


def _statistical(origin: Origin, data: bytes, kind: str, encoding: str | None) -> ColumnBody:
    read = getattr(import_module("pyreadstat"), f"read_{_FORMATS[kind][0]}")
    _, about = read(BytesIO(data), metadataonly=True, output_format="dict", encoding=encoding)
    if about.number_columns > limits.COLUMNS:
        raise origin.too_many_columns()
    # The library reads every column at once.
    most = min(limits.ROWS_READ, limits.WORKBOOK_CELLS // max(1, about.number_columns))
    columns: dict[str, Any] = {}
    if (about.number_rows or 0) <= most:
        columns, about = read(BytesIO(data), row_limit=most + 1, output_format="dict", encoding=encoding)
    if about.number_rows > most:
        raise origin.error(
            f"more than {most:,} cases of {about.number_columns:,} columns. Export fewer columns."
        )
    for name, stored in about.readstat_variable_types.items():
        if stored == "float":
            columns[name] = np.array(columns[name], dtype=np.float32)
    return columns_body(origin, list(columns.items()))


@contextmanager
def _readable(origin: Origin, kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise origin.error(
            f'{kind} files need more libraries. Install them with: pip install "roc-workbook[formats]"'
        ) from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Neither library has one class for its failures.
        raise origin.error(
            f"cannot be read as a {kind} file ({error}). Export it again, or as CSV."
        ) from None
