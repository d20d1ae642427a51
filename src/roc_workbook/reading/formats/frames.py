"""Data frames to named columns: those in memory, and those saved as Parquet, SPSS, Stata or SAS files.

Lists, arrays and frames are known by their attributes, so that pandas, polars and Arrow need not be
installed. The libraries for saved frames are the `formats` extra, and are imported only for such a file.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from io import BytesIO
from numbers import Real
from typing import Any, Literal

import numpy as np

from roc_workbook import limits
from roc_workbook.errors import InputError
from roc_workbook.reading.cells.numbers import EXACT_WHOLE_NUMBERS
from roc_workbook.reading.cells.raw import NamedColumns, Origin, RawCell

# The floats of fewer than 64 bits, as numpy, pandas, polars and Arrow name them.
_SHORT_FLOATS = {"float16": np.float16, "halffloat": np.float16, "float32": np.float32, "float": np.float32}


def is_frame(table: object) -> bool:
    """Whether this is a pandas, polars or Arrow table."""
    return hasattr(type(table), "shape") and hasattr(type(table), "columns")


def names_and_values(table: Any) -> list[tuple[str, Any]]:
    """Each column of a frame or a mapping, as its library holds it."""
    if hasattr(type(table), "column_names"):  # Arrow
        return list(zip(table.column_names, table.columns, strict=True))
    if hasattr(type(table), "items"):  # pandas, or a mapping
        return [(str(name), values) for name, values in table.items()]
    return [(name, table[name]) for name in table.columns]


def frame_columns(table: Any) -> NamedColumns:
    # A named pandas index is a column that was set aside.
    if hasattr(type(table), "reset_index") and any(table.index.names):
        table = table.reset_index(allow_duplicates=True)
    return as_named_columns(Origin("the table", "position"), names_and_values(table))


def as_named_columns(origin: Origin, columns: list[tuple[str, Any]]) -> NamedColumns:
    """Each of `columns` is a name, and a list, array or Series of values."""
    lengths = {len(values) for _, values in columns}
    if len(lengths) > 1:
        raise origin.error(
            f"the columns hold from {min(lengths):,} to {max(lengths):,} values. Even them out."
        )

    def cells(place: int) -> list[RawCell]:
        _, values = columns[place]
        return cells_of(values, "values", origin)

    return NamedColumns(origin, [name for name, _ in columns], max(lengths, default=0), cells)


def cells_of(values: Any, what: str, origin: Origin) -> list[RawCell]:
    """A list, array or Series as cells. `what` is its name in a message, such as "scores"."""
    if isinstance(values, str | bytes | Mapping | set | frozenset) or not isinstance(values, Iterable):
        raise origin.error(f"the {what} must be a list, an array or a Series, not {type(values).__name__}.")
    shape = getattr(values, "shape", None)
    if shape is not None and len(shape) != 1:
        # A matrix of one column will do.
        if tuple(shape[1:]) != (1,):
            raise origin.error(f"the {what} have the shape {tuple(shape)}, and must be one value per case.")
        values = np.asarray(values).ravel()
    cells = list(map(_cell, _python_values(_widened(values))))
    if any(isinstance(cell, str) and len(cell) > limits.CELL_CHARACTERS for cell in cells):
        raise origin.error(
            f"one of the {what} is longer than the {limits.CELL_CHARACTERS:,} characters of a cell."
        )
    return cells


def _widened(values: Any) -> Any:
    """Short floats as the 64-bit floats that print the same. Other values stay as they are.

    A plain conversion turns a float32 of 0.7 into 0.699999988, which a threshold of 0.7 would not flag.
    """
    dtype = values.dtype if hasattr(values, "dtype") else getattr(values, "type", "")
    short_float = _SHORT_FLOATS.get(str(dtype).lower().removesuffix("[pyarrow]"))
    if short_float is None or np.ma.is_masked(values):
        return values
    return np.asarray(values, dtype=short_float).astype(str).astype(float)


def _python_values(values: Any) -> Any:
    """Python's own numbers and texts, by whichever method the library has for that."""
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(values, method):
            return getattr(values, method)()
    return values


def _cell(value: Any) -> RawCell:
    """One value as a cell. None and NaN become an empty one."""
    if isinstance(value, float):
        return "" if value != value else float(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    # A huge whole number becomes text, which keeps all its digits. So does a short float, as in `_widened`.
    if isinstance(value, int | Real) and not isinstance(value, np.floating):
        return float(value) if abs(value) < EXACT_WHOLE_NUMBERS else str(value)  # type: ignore[operator]
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


@dataclass(frozen=True)
class SavedFormat:
    """A format in which a data frame is saved, and the two ways to know it."""

    name: str
    extension: str
    first_bytes: tuple[bytes, ...]


PARQUET = SavedFormat("Parquet", "parquet", (b"PAR1\x15",))
_SPSS = SavedFormat("SPSS", "sav", (b"$FL2@", b"$FL3@"))
_SAVED_FORMATS = (
    PARQUET,
    _SPSS,
    # Older Stata files start with the number of their version: 113, 114 or 115.
    SavedFormat("Stata", "dta", (b"<stata_dta>", b"q\2\1\0", b"r\2\1\0", b"s\2\1\0")),
    SavedFormat("SAS", "sas7bdat", (bytes(12) + b"\xc2\xea\x81\x60",)),
)


def saved_frame_format(name: str, data: bytes) -> SavedFormat | None:
    """The format of this file, if it is a saved frame."""
    for saved_as in _SAVED_FORMATS:
        if data.startswith(saved_as.first_bytes) or name.lower().endswith(f".{saved_as.extension}"):
            return saved_as
    return None


def saved_frame_columns(name: str, data: bytes, saved_as: SavedFormat, encoding: str | None) -> NamedColumns:
    origin = Origin(name, "record")
    with _refusing_failures(origin, saved_as):
        if saved_as is PARQUET:
            return _parquet_columns(origin, data)
        return _pyreadstat_columns(origin, data, saved_as, encoding)


def _parquet_columns(origin: Origin, data: bytes) -> NamedColumns:
    file = import_module("pyarrow.parquet").ParquetFile(BytesIO(data))
    names = file.schema_arrow.names
    row_groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    if sum(group.total_byte_size for group in row_groups) > limits.FILE_BYTES:
        raise origin.too_large()

    def cells(place: int) -> list[RawCell]:
        with _refusing_failures(origin, PARQUET):
            # Asking for a name gives all the columns that have it.
            namesakes = file.read([names[place]], use_threads=False)
            earlier_namesakes = names[:place].count(names[place])
            return cells_of(namesakes.column(earlier_namesakes), "values", origin)

    # pandas stores a nameless index under a name of its own.
    shown = ["" if name == "__index_level_0__" else name for name in names]
    return NamedColumns(origin, shown, file.metadata.num_rows, cells)


def _pyreadstat_columns(
    origin: Origin, data: bytes, saved_as: SavedFormat, encoding: str | None
) -> NamedColumns:
    """The columns of an SPSS, Stata or SAS file."""
    read = getattr(import_module("pyreadstat"), f"read_{saved_as.extension}")
    _, metadata = read(BytesIO(data), metadataonly=True, output_format="dict", encoding=encoding)
    if metadata.number_columns > limits.COLUMNS:
        raise origin.too_many_columns()
    # The library reads every column at once, so a wider file may have fewer rows.
    most_rows = min(limits.ROWS_READ, limits.WORKBOOK_CELLS // max(1, metadata.number_columns))
    columns: dict[str, Any] = {}
    # Some files do not state their number of rows. Reading one more than allowed shows if there are too many.
    if (metadata.number_rows or 0) <= most_rows:
        columns, metadata = read(
            BytesIO(data), row_limit=most_rows + 1, output_format="dict", encoding=encoding
        )
    if metadata.number_rows > most_rows:
        raise origin.error(
            f"more than {most_rows:,} cases of {metadata.number_columns:,} columns. Export fewer columns."
        )
    # The library has widened the 32-bit floats. They are narrowed again, for `cells_of` to widen properly.
    for name, stored_as in metadata.readstat_variable_types.items():
        if stored_as == "float":
            columns[name] = np.array(columns[name], dtype=np.float32)
    table = as_named_columns(origin, list(columns.items()))
    return replace(table, declared_weight=_spss_weight(data, metadata)) if saved_as is _SPSS else table


def _spss_weight(data: bytes, metadata: Any) -> str:
    """The variable by which an SPSS file weights its cases, if any. The library does not report it."""
    # The header holds the number 2 or 3 at byte 64, which shows the order of bytes, and the weight at 76.
    order: Literal["little", "big"] = "little" if data[64] else "big"
    wanted = int.from_bytes(data[76:80], order)
    # The weight is given by its place, from 1, among the units of eight bytes that a case is made of.
    place = 1
    for name, width in metadata.variable_storage_width.items():
        if place == wanted:
            return str(name)
        # A text of more than 255 bytes is kept in segments, each with 252 of its bytes in 32 units.
        segments = (width - 1) // 252 if width > 256 else 0
        place += 32 * segments + math.ceil((width - 252 * segments) / 8)
    return ""


@contextmanager
def _refusing_failures(origin: Origin, saved_as: SavedFormat) -> Iterator[None]:
    """Turn a missing library, or its failure to read the file, into a refusal."""
    try:
        yield
    except ImportError:
        raise origin.error(
            f"{saved_as.name} files need more libraries. "
            'They come with roc-workbook[formats]. In your copy of the project, run: pip install ".[formats]"'
        ) from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Neither library has one class for its failures.
        raise origin.error(
            f"cannot be read as a {saved_as.name} file ({error}). Export it again, or as CSV."
        ) from None
