"""Labels and scores that are given apart, as from Python, to cases."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from roc_workbook import limits
from roc_workbook.cases.table import Cases, Note, Source
from roc_workbook.errors import InputError, listing, quoted
from roc_workbook.options import ReadOptions, given, refuse_beside
from roc_workbook.reading.assemble import assemble
from roc_workbook.reading.classes import columns_by_class
from roc_workbook.reading.frames import cells_of, frame_columns, is_frame
from roc_workbook.reading.labels import Labels, missing_labels
from roc_workbook.reading.numbers import numbers_if_any
from roc_workbook.reading.raw import Origin, Raw, RawColumn

_FOR_LISTS = frozenset({"positive", "score_order", "drop_missing", "decimal", "one_vs_rest"})
# Room for probabilities that were rounded.
_SUM_TOLERANCE = 0.002


def read_sequences(labels: object, scores: Any, extras: Mapping[str, object], options: ReadOptions) -> Cases:
    """`scores` may be a mapping, table or matrix; `extras` may hold `id`, `count`, `weight` and `group`."""
    origin = Origin("Python values", "position")
    has_names = isinstance(scores, Mapping) or is_frame(scores)
    models = frame_columns(scores) if has_names else _unnamed_columns(scores, origin)
    columns = {"label": labels, **{role: values for role, values in extras.items() if values is not None}}
    candidates: list[Any] = [getattr(v, "index", None) for v in (*columns.values(), *dict(models).values())]
    indexes = [index for index in candidates if hasattr(index, "equals")]
    if any(not index.equals(indexes[0]) for index in indexes):
        raise origin.error(
            "the Series have different indexes, so it is unclear which values belong together. "
            "Align them, or pass .to_numpy() to pair them by position."
        )
    if not models:
        raise origin.error("there are no scores.")
    roles, found = listed_columns(
        origin,
        {role: cells_of(values, f"{role}s", origin) for role, values in columns.items()},
        [(name, cells_of(values, "scores", origin)) for name, values in models],
        options,
    )
    source = Source(name=origin.name)
    is_one_model = len(found) > 1 and _sum_to_one(found, options)
    if not (options.one_vs_rest or is_one_model):
        if len(found) > 1 and not has_names:
            raise origin.error(
                f"the scores have {len(found)} columns, which do not sum to 1 as those of predict_proba do. "
                "Pass one column, a mapping of models to compare them, or --one-vs-rest."
            )
        return assemble(roles, found, options, source)

    classes = Labels.of(roles["label"].keep(~missing_labels(roles["label"], options.positive)))
    if options.one_vs_rest:
        by_class = _by_class(classes, found)
        return assemble(roles, list(by_class.values()), options, source, list(by_class))
    key = classes.positive_key(options.positive, np.ones(len(classes.codes), dtype=np.int64))
    column = _by_class(classes, found)[key]
    note = (
        f"The {len(found)} columns of scores sum to 1, so they are one model. Column "
        f"{[each.cells is column.cells for each in found].index(True) + 1} is read as the probability of "
        f"{quoted(classes.name_of(key))}."
    )
    return assemble(roles, [column], options, replace(source, notes=(Note(note),)))


def listed_columns(
    origin: Origin, roles: Mapping[str, list[Raw]], models: list[tuple[str, list[Raw]]], options: ReadOptions
) -> tuple[dict[str, RawColumn], list[RawColumn]]:
    refuse_beside("Lists of labels and scores", given(options), sorted(given(options).keys() - _FOR_LISTS))
    count = len(roles["label"])
    for what, cells in (*roles.items(), *(("score", cells) for _, cells in models)):
        if len(cells) != count:
            raise origin.error(
                f"there are {count:,} labels but {len(cells):,} {what}s. Each case needs one of each."
            )
    if count > limits.ROWS_READ:
        raise origin.too_many_rows()
    places = np.arange(1, count + 1)
    return (
        {role: RawColumn(role, cells, places, origin) for role, cells in roles.items()},
        [RawColumn(name, cells, places, origin) for name, cells in models],
    )


def _unnamed_columns(scores: Any, origin: Origin) -> list[tuple[str, Any]]:
    if isinstance(scores, list | tuple) and scores and isinstance(scores[0], list | tuple | np.ndarray):
        with suppress(ValueError):  # Uneven rows are refused later, as no numbers.
            scores = np.array(scores)
    if isinstance(scores, np.ndarray) and scores.ndim == 2 and scores.shape[1] > 1:
        if scores.shape[1] > limits.COLUMNS:
            raise origin.error(f"the scores have the shape {scores.shape}, and need a row for each case.")
        return [(str(place), column) for place, column in enumerate(scores.T)]
    name = getattr(scores, "name", None)
    return [(name if isinstance(name, str) and name else "score", scores)]


def _sum_to_one(columns: list[RawColumn], options: ReadOptions) -> bool:
    numbers = np.array([numbers_if_any(column, options.decimal) for column in columns])
    numbers = numbers[:, ~np.isnan(numbers).any(axis=0)]
    return bool(
        numbers.size and numbers.min() >= 0 and np.abs(numbers.sum(axis=0) - 1).max() < _SUM_TOLERANCE
    )


def _by_class(labels: Labels, columns: list[RawColumn]) -> dict[str, RawColumn]:
    """By the columns' names, or else in scikit-learn's order of sorted labels."""
    origin, names = labels.column.origin, [column.name for column in columns]
    is_numbered = [name.removeprefix("column_") for name in names] == [*map(str, range(len(names)))]
    if not is_numbered:
        try:
            places = columns_by_class(origin, dict(enumerate(names)), list(labels.classes))
            return {key: columns[place] for key, place in places.items()}
        except InputError:
            if len(columns) != 2:
                raise
    if len(columns) != len(labels.classes) or len(columns) > limits.CLASSES:
        raise origin.error(
            f"the scores have {len(columns)} columns, and the labels {len(labels.classes):,} classes: "
            f"{listing([quoted(labels.name_of(key)) for key in labels.classes])}. "
            f"Each class needs one column, for up to {limits.CLASSES} classes."
        )
    firsts = np.unique(labels.codes, return_index=True)[1]
    cells = {key: labels.column.cells[row] for key, row in zip(labels.classes, firsts, strict=True)}
    keys = sorted(cells, key=lambda key: (isinstance(cells[key], str), cells[key]))
    return {
        key: replace(column, name=f"score of {labels.name_of(key)}") if is_numbered else column
        for key, column in zip(keys, columns, strict=True)
    }
