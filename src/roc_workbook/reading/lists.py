"""Labels and scores that are given as two lists, and not as a table. `pasted` makes such lists of text.

There is no header to find and no column to choose, so they go straight to `assemble`.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from roc_workbook import limits
from roc_workbook.cases.table import Cases, Note, Source
from roc_workbook.errors import InputError
from roc_workbook.messages import Option, Remedy, quoted
from roc_workbook.options import UNFIT_FOR_CLUSTERS, ReadOptions, given, refuse_beside
from roc_workbook.reading.cells.labels import Labels
from roc_workbook.reading.cells.numbers import numbers_if_any
from roc_workbook.reading.cells.raw import Origin, RawCell, RawColumn
from roc_workbook.reading.choosing.by_class import columns_by_class, unused_score_notes
from roc_workbook.reading.formats.frames import cells_of, is_frame, names_and_values
from roc_workbook.reading.validating.assemble import assemble
from roc_workbook.reading.validating.clusters import cluster_doubts
from roc_workbook.reading.validating.doubts import settle

# The other options of reading are about files and their columns.
OPTIONS_FOR_LISTS = frozenset(
    {"positive", "score_order", "drop_missing", "decimal", "one_vs_rest", "as_is", "cluster_case"}
)
# Probabilities that were rounded may miss a sum of 1 by this much.
_SUM_TOLERANCE = 0.002


def read_sequences(labels: object, scores: Any, extras: Mapping[str, object], options: ReadOptions) -> Cases:
    """The cases in Python's lists, arrays or Series.

    `scores` may also be a mapping, a frame or a matrix, with a column for each predictor or for each class.
    `extras` has the values for the roles `id`, `cluster`, `count`, `weight` and `group`, or None.
    """
    origin = Origin("Python values", "position")
    has_names = isinstance(scores, Mapping) or is_frame(scores)
    named_scores = names_and_values(scores) if has_names else _name_scores(scores, origin)
    by_role = {"label": labels} | {role: values for role, values in extras.items() if values is not None}
    _refuse_different_indexes([*by_role.values(), *dict(named_scores).values()], origin)
    if not named_scores:
        raise origin.error("there are no scores.")
    if "cluster" in by_role:
        unfit = {f"{role}_column": True for role in by_role} | given(options)
        refuse_beside(Option("cluster_column"), unfit, UNFIT_FOR_CLUSTERS)
    if isinstance(scores, Mapping) and not options.one_vs_rest:
        named_scores = [
            (name, _one_column(name, each, labels, origin, options)) for name, each in named_scores
        ]
    columns, score_columns = raw_columns(
        origin,
        {role: cells_of(values, f"{role}s", origin) for role, values in by_role.items()},
        [(name, cells_of(values, "scores", origin)) for name, values in named_scores],
        options,
    )

    source = Source(name=origin.name)
    if "id" in columns and columns.keys().isdisjoint(["cluster", "count"]):
        doubts = cluster_doubts(columns["id"], options)
        source = replace(source, notes=tuple(settle(doubts, origin, options.as_is)))
    if options.one_vs_rest:
        by_class = _scores_by_class(Labels.of_filled_rows(columns["label"], options.positive), score_columns)
        # A column may have been renamed, so it is known by its cells.
        in_use = {id(column.cells) for column in by_class.values()}
        notes = unused_score_notes([each.name for each in score_columns if id(each.cells) not in in_use])
        return assemble(
            columns,
            list(by_class.values()),
            options,
            replace(source, notes=(*source.notes, *notes)),
            list(by_class),
        )
    if len(score_columns) > 1 and _sum_to_one(score_columns, options.decimal):
        column, note = _positive_probability(columns["label"], score_columns, options)
        return assemble(columns, [column], options, replace(source, notes=(*source.notes, note)))
    if len(score_columns) > 1 and not has_names:
        raise origin.error(
            f"the scores have {len(score_columns)} columns, which do not sum to 1 as those of "
            "predict_proba do."
            + Remedy("Pass one column, a mapping of models to compare them, or {one_vs_rest}.")
        )
    return assemble(columns, score_columns, options, source)


def _one_column(name: str, scores: Any, labels: object, origin: Origin, options: ReadOptions) -> Any:
    """One of the models in a mapping. Of what predict_proba gave, that is the positive class's column."""
    named_scores = names_and_values(scores) if is_frame(scores) else _name_scores(scores, origin)
    if len(named_scores) == 1:
        return scores
    _refuse_different_indexes([labels, scores], origin)
    by_role, columns = raw_columns(
        origin,
        {"label": cells_of(labels, "labels", origin)},
        [(heading, cells_of(values, "scores", origin)) for heading, values in named_scores],
        options,
    )
    if not _sum_to_one(columns, options.decimal):
        raise origin.error(
            f"the scores of {quoted(name)} have {len(columns)} columns, which do not sum to 1 as those of "
            "predict_proba do. Pass one column for each model."
        )
    column, _ = _positive_probability(by_role["label"], columns, options)
    return list(column.cells)


def raw_columns(
    origin: Origin,
    by_role: Mapping[str, Sequence[RawCell]],
    named_scores: Sequence[tuple[str, Sequence[RawCell]]],
    options: ReadOptions,
) -> tuple[dict[str, RawColumn], list[RawColumn]]:
    """Lists of cells as `assemble` takes them: the columns by role, and the score columns."""
    unfit = sorted(given(options).keys() - OPTIONS_FOR_LISTS)
    refuse_beside("Lists of labels and scores", given(options), unfit)
    count = len(by_role["label"])
    lengths = [(role, len(cells)) for role, cells in by_role.items()]
    lengths += [("score", len(cells)) for _, cells in named_scores]
    for role, length in lengths:
        if length != count:
            raise origin.error(unequal_lengths(count, length, role))
    if count > limits.ROWS_READ:
        raise origin.too_many_rows()
    lines = np.arange(1, count + 1)
    return (
        {role: RawColumn(role, cells, lines, origin) for role, cells in by_role.items()},
        [RawColumn(name, cells, lines, origin) for name, cells in named_scores],
    )


def unequal_lengths(labels: int, others: int, role: str) -> str:
    return f"there are {labels:,} labels but {others:,} {role}s. Each case needs one of each."


def _name_scores(scores: Any, origin: Origin) -> list[tuple[str, Any]]:
    """A name and values for each column of a matrix, which is called "0", "1" and so on, or for one list."""
    if isinstance(scores, list | tuple) and scores and isinstance(scores[0], list | tuple | np.ndarray):
        with suppress(ValueError):  # Rows of uneven length are refused later, as they are not numbers.
            scores = np.array(scores)
    if isinstance(scores, np.ndarray) and scores.ndim == 2 and scores.shape[1] > 1:
        if scores.shape[1] > limits.COLUMNS:
            raise origin.error(f"the scores have the shape {scores.shape}, and need a row for each case.")
        return [(str(place), column) for place, column in enumerate(scores.T)]
    name = getattr(scores, "name", None)
    return [(name if isinstance(name, str) and name else "score", scores)]


def _refuse_different_indexes(sequences: list[Any], origin: Origin) -> None:
    """pandas pairs Series by their index and we by their order, so the two must come to the same."""
    # A list has an `index` too, but that is a method, without `equals`.
    indexes = [each.index for each in sequences if hasattr(getattr(each, "index", None), "equals")]
    if any(not index.equals(indexes[0]) for index in indexes):
        raise origin.error(
            "the Series have different indexes, so it is unclear which values belong together. "
            "Align them, or pass .to_numpy() to pair them by position."
        )


def _sum_to_one(columns: list[RawColumn], decimal: str | None) -> bool:
    """Whether each complete row holds probabilities that sum to 1, as from scikit-learn's predict_proba."""
    numbers = np.array([numbers_if_any(column, decimal) for column in columns])
    complete = numbers[:, ~np.isnan(numbers).any(axis=0)]
    if not complete.size:
        return False
    return bool(complete.min() >= 0 and np.abs(complete.sum(axis=0) - 1).max() < _SUM_TOLERANCE)


def _positive_probability(
    label: RawColumn, columns: list[RawColumn], options: ReadOptions
) -> tuple[RawColumn, Note]:
    """Of the probabilities of all classes, that of the positive class, and a note that says which it is."""
    labels = Labels.of_filled_rows(label, options.positive)
    key = labels.positive_key(options, np.ones(len(labels.codes), dtype=np.int64))
    chosen = _scores_by_class(labels, columns)[key]
    # The chosen column may have been renamed, so it is known by its cells.
    number = next(number for number, column in enumerate(columns, 1) if column.cells is chosen.cells)
    return chosen, Note(
        f"The {len(columns)} columns of scores sum to 1, so they are one model. "
        f"Column {number} is read as the probability of {quoted(labels.name_of(key))}."
    )


def _scores_by_class(labels: Labels, columns: list[RawColumn]) -> dict[str, RawColumn]:
    """Each class's score column: by the columns' names, or else in scikit-learn's order of sorted labels."""
    origin = labels.column.origin
    names = [column.name for column in columns]
    # polars calls the columns of a matrix column_0, column_1 and so on.
    are_numbered = all(name.removeprefix("column_") == str(place) for place, name in enumerate(names))
    if not are_numbered:
        try:
            places = columns_by_class(origin, dict(enumerate(names)), list(labels.classes))
            return {key: columns[place] for key, place in places.items()}
        except InputError:
            # Two columns with other names, such as "stays" and "leaves", are taken in order too.
            if len(columns) != 2:
                raise
    if len(columns) != len(labels.classes) or len(columns) > limits.CLASSES:
        raise origin.error(
            f"the scores have {len(columns)} columns, and the labels {len(labels.classes):,} classes: "
            f"{labels.listed()}. Each class needs one column, for up to {limits.CLASSES} classes."
        )
    by_class = dict(zip(_sorted_classes(labels), columns, strict=True))
    if are_numbered:
        return {key: replace(each, name=f"score of {labels.name_of(key)}") for key, each in by_class.items()}
    return by_class


def _sorted_classes(labels: Labels) -> list[str]:
    """The keys in scikit-learn's order, which sorts the labels as they are spelled: "Yes" before "no"."""
    first_rows = np.unique(labels.codes, return_index=True)[1]
    cells = {key: labels.column.cells[row] for key, row in zip(labels.classes, first_rows, strict=True)}
    # Python cannot compare numbers with texts, so the numbers go first.
    return sorted(cells, key=lambda key: (isinstance(cells[key], str), cells[key]))
