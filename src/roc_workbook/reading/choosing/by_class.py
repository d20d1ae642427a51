"""Matching score columns to the classes that they are named for, as --one-vs-rest needs."""

import re
from collections.abc import Mapping, Sequence

from roc_workbook import limits
from roc_workbook.cases.table import Note
from roc_workbook.common.text import text_key
from roc_workbook.errors import listing
from roc_workbook.messages import Message, Remedy, quoted
from roc_workbook.reading.cells.labels import label_key
from roc_workbook.reading.cells.raw import Origin


def columns_by_class(origin: Origin, names: Mapping[int, str], classes: Sequence[str]) -> dict[str, int]:
    """Each class's score column, by its name, in the order of the columns.

    >>> columns_by_class(Origin("pets.csv"), {1: "age", 2: "prob_dog", 3: "prob_cat"}, ["cat", "dog"])
    {'dog': 2, 'cat': 3}
    """
    if len(classes) > limits.CLASSES:
        raise origin.error(
            Message(
                "{one_vs_rest} takes up to {most} classes, and there are {count:,}.",
                most=limits.CLASSES,
                count=len(classes),
            )
        )
    fitting: dict[str, list[int]] = {key: [] for key in classes}
    for column, name in names.items():
        if keys := [key for key in classes if is_named_for(name, key)]:
            # The longest wins, so that prob_wild_cat belongs to wild_cat and not to cat.
            fitting[max(keys, key=len)].append(column)

    chosen = {}
    for key, columns in fitting.items():
        # A column called just "cat" is preferred to one called "prob_cat".
        columns = [column for column in columns if label_key(names[column]) == key] or columns
        if len(columns) != 1:
            if columns:
                problem = f"{listing([quoted(names[column]) for column in columns])} all fit"
            else:
                problem = f"none of {listing([quoted(name) for name in names.values()])} fits"
            raise origin.error(
                Message(
                    "{one_vs_rest} needs one score column for the class {key}, named like {key} or "
                    "{other_key}, but {problem}.",
                    key=quoted(key),
                    other_key=quoted("prob_" + key),
                    problem=problem,
                )
                + Remedy("Rename it, or give each class's column with {score_column}.")
            )
        chosen[key] = columns[0]
    return dict(sorted(chosen.items(), key=lambda key_and_column: key_and_column[1]))


def is_named_for(name: str, key: str) -> bool:
    """Whether a column of this name could hold the scores of the class with this key."""
    # Programs replace the spaces in a class's name by underscores or points.
    word = "[ _.]".join(re.escape(part) for part in re.split("[ _.]", key))
    pattern = rf"""
        (?: .*[ _.:(=\[] | p | pr | prob | proba | score )?     # prob_cat, .pred_cat, P(cat) or p1
        {word} (?:\.0)? [)\]]?
        | {word} [ _.] (?: p | prob\w* | score | pred )         # cat_score
    """
    return bool(re.fullmatch(pattern, text_key(name), re.VERBOSE))


def unused_score_notes(names: Sequence[str]) -> list[Note]:
    """A note on score columns that the user gave, and that belong to none of the classes."""
    if not names:
        return []
    return [
        Note(f"Not used, as no case is in the class of these scores: {listing(list(map(quoted, names)))}.")
    ]
