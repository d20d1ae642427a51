"""Pasted lists and Python sequences to cases."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from roc_workbook import limits
from roc_workbook.cases import Cases, Source
from roc_workbook.errors import InputError, quoted
from roc_workbook.options import ReadOptions, given, refuse_beside
from roc_workbook.reading.assemble import assemble
from roc_workbook.reading.numbers import looks_numeric
from roc_workbook.reading.raw import Origin, Raw, RawColumn

_FOR_LISTS = frozenset({"positive", "score_order", "drop_missing", "decimal"})


def read_pasted(labels: str, scores: str, options: ReadOptions) -> Cases:
    label_items = _split(labels, are_numbers=False)
    score_items = _split(scores, are_numbers=options.score_order is None)
    # "1,2,3" is three scores, and so is "1,2" two, where that many labels were given.
    if len(score_items) == 1 and len(label_items) > 1:
        score_items = _items(score_items[0], ",")
        if any(re.fullmatch(r"0\d+", str(item)) for item in score_items):
            raise InputError(
                f"--scores {quoted(scores)} can be read in several ways. Separate them with semicolons."
            )
    origin = Origin("pasted lists", "position", ";" if ";" in scores and "," in scores else "")
    return _cases(origin, {"label": label_items}, {"score": score_items}, options)


def read_sequences(
    labels: object, scores: object, extras: Mapping[str, object], options: ReadOptions
) -> Cases:
    """`scores` may map each model's name to its scores; `extras` may hold `id` and `count`."""
    origin = Origin("Python values", "position")
    several: Any = scores
    if isinstance(scores, Mapping) or hasattr(scores, "columns"):
        models = {str(name): several[name] for name in several}
    else:
        name = getattr(scores, "name", None)
        models = {name if isinstance(name, str) and name else "score": scores}
    columns = {"label": labels, **{role: values for role, values in extras.items() if values is not None}}
    candidates: list[Any] = [getattr(v, "index", None) for v in (*columns.values(), *models.values())]
    indexes = [index for index in candidates if hasattr(index, "equals")]
    if any(not index.equals(indexes[0]) for index in indexes):
        raise origin.error(
            "the Series have different indexes, so it is unclear which values belong together. "
            "Align them, or pass .to_numpy() to pair them by position."
        )
    if not models:
        raise origin.error("there are no scores.")
    return _cases(
        origin,
        {role: _cells(values, f"{role}s", origin) for role, values in columns.items()},
        {name: _cells(values, "scores", origin) for name, values in models.items()},
        options,
    )


def _split(text: str, are_numbers: bool) -> list[Raw]:
    """At the strongest separator present, so that an empty place stays a missing value."""
    text = re.sub(
        r"^(?:c?\(|\[)(.*)[)\]]$", r"\1", text.strip(" \r\n").replace("\r\n", "\n"), flags=re.DOTALL
    )
    if are_numbers:
        text = re.sub(r" +%", "%", text)
    if not text.strip():
        return []
    if ";" in text or "\t" in text:
        return _items(text, r"[;\t] *\n|[;\t\n]")
    if re.search(r",\s", text) or (not are_numbers and "," in text and len(text.split()) == 1):
        return _items(text, r",\s+|,$" if are_numbers and "." not in text else ",")
    if "\n" in text:
        lines = _items(text, "\n")
        # Lines of several numbers are a wrapped list; lines of several words are names.
        wrapped = all(looks_numeric(word) for word in text.split()) and len(text.split()) > len(lines)
        return list(text.split()) if wrapped else lines
    return list(text.split())


def _items(text: Raw, separator: str) -> list[Any]:
    items = [item.strip() for item in re.split(separator, str(text))]
    if not items[-1]:
        items.pop()
    return [item[1:-1] if re.fullmatch("'.*'|\".*\"", item) else item for item in items]


def _cells(values: Any, what: str, origin: Origin) -> list[Raw]:
    if isinstance(values, str | bytes | Mapping | set | frozenset) or not isinstance(values, Iterable):
        raise origin.error(f"the {what} must be a list, an array or a Series, not {type(values).__name__}.")
    shape = getattr(values, "shape", None)
    if shape is not None and len(shape) != 1:
        if tuple(shape[1:]) != (1,):
            raise origin.error(
                f"the {what} have the shape {tuple(shape)}, and must be one value per case. "
                "From predict_proba, pass the positive class's column, such as [:, 1]."
            )
        values = np.asarray(values).ravel()
    if str(getattr(values, "dtype", "")).lower() in ("float16", "float32") and not np.ma.is_masked(values):
        # Through their shortest text, so that 0.7 stays 0.7 and still reaches a threshold of 0.7.
        values = np.asarray(values, dtype=str(values.dtype).lower()).astype(str).astype(float)
    cells = [_cell(value) for value in (values.tolist() if hasattr(values, "tolist") else values)]
    if any(isinstance(cell, str) and len(cell) > limits.CELL_CHARACTERS for cell in cells):
        raise origin.error(
            f"one of the {what} is longer than the {limits.CELL_CHARACTERS:,} characters of a cell."
        )
    return cells


def _cell(value: object) -> Raw:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, float):
        return "" if value != value else float(value)
    if isinstance(value, Real) and not isinstance(value, np.floating) and abs(value) < 2**53:  # type: ignore[operator]
        return float(value)
    return "" if value is None else str(value)


def _cases(
    origin: Origin, columns: Mapping[str, list[Raw]], models: Mapping[str, list[Raw]], options: ReadOptions
) -> Cases:
    refuse_beside("Lists of labels and scores", given(options), sorted(given(options).keys() - _FOR_LISTS))
    count = len(columns["label"])
    for what, cells in (*columns.items(), *(("score", cells) for cells in models.values())):
        if len(cells) != count:
            raise origin.error(
                f"there are {count:,} labels but {len(cells):,} {what}s. Each case needs one of each."
            )
    if count > limits.ROWS_READ:
        raise origin.error(f"more than {limits.ROWS_READ:,} cases. {limits.COUNTS_REMEDY}")
    places = np.arange(1, count + 1)
    return assemble(
        {role: RawColumn(role, cells, places, origin) for role, cells in columns.items()},
        [RawColumn(name, cells, places, origin) for name, cells in models.items()],
        options,
        Source(name=origin.name),
    )
