"""Python's lists, arrays and tables to raw cells, without importing the libraries that made them."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from roc_workbook import limits
from roc_workbook.reading.body import ColumnBody
from roc_workbook.reading.raw import Origin, Raw

# As numpy, pandas, polars and Arrow name them.
_SHORT_FLOATS = {"float16": np.float16, "halffloat": np.float16, "float32": np.float32, "float": np.float32}


def is_frame(table: object) -> bool:
    """A pandas, polars or Arrow table."""
    return hasattr(type(table), "shape") and hasattr(type(table), "columns")


def frame_columns(table: Any) -> list[tuple[str, Any]]:
    if hasattr(type(table), "column_names"):
        return list(zip(table.column_names, table.columns, strict=True))
    if hasattr(type(table), "items"):
        return [(str(name), values) for name, values in table.items()]
    return [(name, table[name]) for name in table.columns]


def frame_body(table: Any) -> ColumnBody:
    # A named pandas index is a column that was set aside.
    if hasattr(type(table), "reset_index") and any(table.index.names):
        table = table.reset_index(allow_duplicates=True)
    return columns_body(Origin("the table", "position"), frame_columns(table))


def columns_body(origin: Origin, columns: list[tuple[str, Any]]) -> ColumnBody:
    lengths = {len(values) for _, values in columns}
    if len(lengths) > 1:
        raise origin.error(
            f"the columns hold from {min(lengths):,} to {max(lengths):,} values. Even them out."
        )
    names = [name for name, _ in columns]
    return ColumnBody(
        origin, names, max(lengths, default=0), lambda c: cells_of(columns[c][1], "values", origin)
    )


def cells_of(values: Any, what: str, origin: Origin) -> list[Raw]:
    if isinstance(values, str | bytes | Mapping | set | frozenset) or not isinstance(values, Iterable):
        raise origin.error(f"the {what} must be a list, an array or a Series, not {type(values).__name__}.")
    shape = getattr(values, "shape", None)
    if shape is not None and len(shape) != 1:
        if tuple(shape[1:]) != (1,):
            raise origin.error(f"the {what} have the shape {tuple(shape)}, and must be one value per case.")
        values = np.asarray(values).ravel()
    kind = str(getattr(values, "dtype" if hasattr(values, "dtype") else "type", "")).lower()
    if (short := _SHORT_FLOATS.get(kind.removesuffix("[pyarrow]"))) and not np.ma.is_masked(values):
        # Through their shortest text, so that 0.7 stays 0.7 and still reaches a threshold of 0.7.
        values = np.asarray(values, dtype=short).astype(str).astype(float)
    as_list = next((name for name in ("tolist", "to_list", "to_pylist") if hasattr(values, name)), None)
    cells = list(map(_cell, getattr(values, as_list)() if as_list else values))
    if any(isinstance(cell, str) and len(cell) > limits.CELL_CHARACTERS for cell in cells):
        raise origin.error(
            f"one of the {what} is longer than the {limits.CELL_CHARACTERS:,} characters of a cell."
        )
    return cells


def _cell(value: Any) -> Raw:
    if isinstance(value, float):
        return "" if value != value else float(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    # A larger whole number stays text, which keeps all its digits.
    if isinstance(value, int | Real) and not isinstance(value, np.floating) and abs(value) < 2**53:  # type: ignore[operator]
        return float(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)
