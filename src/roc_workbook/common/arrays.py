"""Names for the kinds of value and array that pass between the parts, and small tools for them."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

# What a cell can hold. None is an empty cell.
Value: TypeAlias = str | int | float | bool | None
Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]


def is_number(value: object) -> TypeGuard[float]:
    """What ISNUMBER says of a cell that holds the value. True and NaN are no numbers."""
    return isinstance(value, int | float) and not isinstance(value, bool) and value == value


def number_or_nan(value: object) -> float:
    return value if is_number(value) else np.nan


def numbers_or_nan(values: Iterable[object]) -> Floats:
    return np.array(list(map(number_or_nan, values)), dtype=float)


def objects(values: Sequence[object]) -> Array:
    """An array that keeps each value's own type, where numpy would make them all text."""
    return np.fromiter(values, dtype=object, count=len(values))


def sum_of_products(ones: Array, others: Array) -> float:
    """The same on every machine. numpy's @ shares a long sum among the cores, which moves its last digit."""
    total: float = (ones * others).sum().item()
    return total


def padded(values: Array, length: int, fill: Value = np.nan) -> Array:
    """Lengthened with `fill`, which must be a number unless the array is one of `objects`.

    >>> padded(np.array([1, 2]), 3).tolist()
    [1.0, 2.0, nan]
    """
    missing = length - len(values)
    if not missing:
        return values
    filling = np.full(missing, fill, dtype=object if values.dtype == object else float)
    return np.concatenate([values, filling])


def repeat_last(values: Array, length: int) -> Array:
    """Lengthened with copies of the last value."""
    return np.pad(values, (0, length - len(values)), mode="edge")
