"""Names for the kinds of value and array that pass between the parts."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

Value: TypeAlias = str | int | float | bool | None
Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]


def is_number(value: object) -> TypeGuard[float]:
    """What ISNUMBER says of a cell that holds the value."""
    return isinstance(value, int | float) and not isinstance(value, bool) and value == value


def number_or_nan(value: object) -> float:
    return value if is_number(value) else np.nan


def numbers_or_nan(values: Iterable[object]) -> Floats:
    return np.array([*map(number_or_nan, values)], dtype=float)


def objects(values: Sequence[object]) -> Array:
    """An array that keeps each value's own type, where numpy would make them all text."""
    return np.fromiter(values, dtype=object, count=len(values))


def sum_of_products(ones: Array, others: Array) -> float:
    """numpy's @ shares a long sum among the cores, so that its last digit depends on the machine."""
    total: float = (ones * others).sum().item()
    return total


def padded(values: Array, length: int, fill: Value = np.nan) -> Array:
    missing = length - len(values)
    return np.concatenate([values, np.full(missing, fill, dtype=_holder(values))]) if missing else values


def repeat_last(values: Array, length: int) -> Array:
    return np.pad(values, (0, length - len(values)), mode="edge")


def _holder(values: Array) -> type:
    return object if values.dtype == object else float
