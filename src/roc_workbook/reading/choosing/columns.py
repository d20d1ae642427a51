"""Deciding which column has which role: by the user's options, by its usual name, or by its content.

The evidence is tried in that order. If it leaves several columns for a role, the user is asked to choose.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from roc_workbook import limits
from roc_workbook.cases.table import Note
from roc_workbook.errors import InputError, listing, option_name, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.labels import label_key
from roc_workbook.reading.cells.numbers import count_or_weight_advice, looks_numeric
from roc_workbook.reading.cells.raw import Origin, RawCell, as_text, filled, is_missing
from roc_workbook.reading.choosing.conditions import Condition
from roc_workbook.reading.table.body import Body
from roc_workbook.reading.table.names import (
    COUNT_NAMES,
    ID_NAMES,
    LABEL_NAMES,
    ROW_NUMBER_NAMES,
    SCORE_NAMES,
    name_key,
    names_prediction,
)
from roc_workbook.text import text_key

# The option that names the column of each role. The scores are not here, since they may have several columns.
_OPTION_OF_ROLE = {
    "label": "label_column",
    "id": "id_column",
    "count": "count_column",
    "given_positives": "positives_column",
    "given_negatives": "negatives_column",
    "total": "total_column",
    "weight": "weight_column",
    "group": "group_column",
    "predicted": "predicted_column",
}
_ROW_NUMBER = re.compile("[0-9]{1,9}")


@dataclass(frozen=True)
class ChosenColumns:
    """The columns that a table is read from, each by its place."""

    roles: dict[str, int]
    # For --one-vs-rest, these are only the candidates, which `columns_by_class` then chooses among.
    scores: list[int]
    notes: list[Note]
    # These columns are not in use, but are named like labels too. They must agree with the labels.
    rival_labels: list[int]
    # This column is not in use, but is named like an identifier. It is searched for repeats.
    identifier: int | None


def names_asked_for(options: ReadOptions) -> list[str]:
    """Every column that the options name."""
    names = [getattr(options, option) for option in _OPTION_OF_ROLE.values()]
    return [name for name in names if name] + options.score_columns


def choose_columns(body: Body, options: ReadOptions, conditions: Sequence[Condition]) -> ChosenColumns:
    # First come the columns that the user named.
    roles = {
        role: body.find(name, option_name(option))
        for role, option in _OPTION_OF_ROLE.items()
        if (name := getattr(options, option)) is not None
    }
    scores = [body.find(name, "--score-column") for name in options.score_columns]
    _refuse_double_use(body, roles, scores)
    free = _free_columns(body, [*roles.values(), *scores], conditions)
    notes: list[Note] = []
    rival_labels: list[int] = []

    # Then those with a usual name. A table of counts per score has no labels.
    has_labels = "given_positives" not in roles
    if has_labels and "label" not in roles and (named := _by_name(body, free, LABEL_NAMES, "label")):
        roles["label"], *rival_labels = named
        free.remove(roles["label"])
    if not scores and not options.one_vs_rest and (named := _by_name(body, free, SCORE_NAMES, "score")):
        score, *passed_over = named
        scores = [score]
        free.remove(score)
        if passed_over:
            choice = f"The scores are those in {body.titles(scores)}, not {body.titles(passed_over)}."
            notes.append(Note(f"{choice} Choose with --score-column.", advises_option=True))

    # What is still lacking is known by its content.
    if has_labels and "label" not in roles:
        roles["label"] = _label_by_content(body, free, options, conditions)
        free.remove(roles["label"])
    if options.one_vs_rest:
        scores = scores or free
    else:
        scores = scores or [_only(body, _score_candidates(body, free, options), "score")]
        if "count" not in roles and has_labels:
            notes += _unused_count_notes(body, [column for column in free if column not in scores], options)

    identifiers = [column for column in free if name_key(body.names[column]) in ID_NAMES]
    identifier = identifiers[0] if identifiers and "id" not in roles else None
    return ChosenColumns(roles, scores, notes, rival_labels, identifier)


def _refuse_double_use(body: Body, roles: dict[str, int], scores: list[int]) -> None:
    """No column may have two roles, except that any may also serve as the identifier."""
    uses = [(option_name(_OPTION_OF_ROLE[role]), column) for role, column in roles.items() if role != "id"]
    uses += [("--score-column", column) for column in dict.fromkeys(scores)]
    used_by: dict[int, str] = {}
    for option, column in uses:
        if column in used_by:
            raise InputError(
                f"{used_by[column]} and {option} both name {quoted(body.title(column))}. Give each its own."
            )
        used_by[column] = option


def _free_columns(body: Body, taken: Sequence[int], conditions: Sequence[Condition]) -> list[int]:
    """The columns that may still be given a role."""
    free = [column for column in range(len(body.names)) if column not in taken]
    # After --where "year=2025" every row has the same year, so that column holds neither labels nor scores.
    constant = {condition.column for condition in conditions if condition.sign == "="}
    return [column for column in free if column not in constant] or free


def _by_name(body: Body, free: Sequence[int], tiers: Sequence[set[str]], role: str) -> list[int]:
    """The one column with the most usual name for this role, followed by any with less usual names."""
    found: list[int] = []
    for names in tiers:
        columns = [column for column in free if name_key(body.names[column]) in names]
        if found:
            found += columns
        elif columns:
            found = [_only(body, columns, role)]
    return found


def _only(body: Body, candidates: Sequence[int], role: str) -> int:
    """The one candidate for the role of label or score. Several, or none, are refused."""
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise body.origin.error(
            f"several columns could hold the {role}s: {body.titles(candidates)}. Choose with --{role}-column."
        )
    if len(body.names) < 2:
        raise body.origin.error(
            "only one column was found, and each case needs a label and a score. "
            "If there are two, name what separates them with --delimiter."
        )
    if role == "label":
        remedy = "For counts per score, give --positives-column with --negatives-column or --total-column."
    else:
        remedy = "For grades that are words, give --score-order."
    if body.origin.is_sheet:
        remedy += " Cells with formulas that were never calculated read as empty."
    raise body.origin.error(
        f"no column looks like {role}s among {body.titles(range(len(body.names)))}. "
        f"Name it with --{role}-column. {remedy}"
    )


def _label_by_content(
    body: Body, free: Sequence[int], options: ReadOptions, conditions: Sequence[Condition]
) -> int:
    label = _only(body, _label_candidates(body, free, options, conditions), "label")
    # A model's output often has only the columns "predict,p0,p1", whose AUC would come out as a false 1.
    if names_prediction(body.names[label]):
        raise body.origin.error(
            f"{body.titles([label])} looks like a model's predictions, and an AUC needs the "
            "true classes. Add them to the file, and name their column with --label-column."
        )
    return label


def _label_candidates(
    body: Body, free: Sequence[int], options: ReadOptions, conditions: Sequence[Condition]
) -> list[int]:
    """The columns whose content is most like labels."""
    classes = {column: _classes_in(body, column, conditions) for column in _without_row_numbers(body, free)}
    if options.positive is not None:
        positive = label_key(str(options.positive))
        holding_it = {
            column: keys
            for column, keys in classes.items()
            if positive in map(label_key, body.samples[column])
        }
        classes = holding_it or classes

    few_values = [column for column, keys in classes.items() if 0 < len(keys) <= limits.CLASSES]
    few_words = [column for column in few_values if not _is_numeric(body, column)]
    if options.one_vs_rest:
        return few_words or few_values
    two_values = [column for column in few_values if len(classes[column]) == 2]
    # Two fractions, such as 0.2 and 0.8, are likelier the scores of a tree with one split than labels.
    two_codes = [
        column
        for column in two_values
        if column in few_words or all(key.lstrip("-").isdigit() for key in classes[column])
    ]
    if likeliest := two_codes or two_values or few_words:
        return likeliest
    if options.positive is not None:
        return few_values
    # A column with a single value is chosen so that the refusal can say that a class is missing.
    return [column for column in few_values if len(classes[column]) == 1]


def _classes_in(body: Body, column: int, conditions: Sequence[Condition]) -> set[str]:
    """The classes that the column would give, without one that --where "status!=unknown" leaves out."""
    left_out = {label_key(each.value) for each in conditions if each.column == column and each.sign == "!="}
    return {label_key(cell) for cell in _present(body, column)} - left_out


def _score_candidates(body: Body, free: Sequence[int], options: ReadOptions) -> list[int]:
    """The columns that hold mostly numbers, or with --score-order mostly its grades."""
    if options.score_order is not None:
        return [column for column in free if _is_graded(body, column, options.score_order)]
    numeric = [column for column in free if _is_numeric(body, column)]
    candidates = _without_row_numbers(body, numeric)
    # If the only numbers of a file with no header run 1, 2, 3, they are ratings and not row numbers.
    return candidates if candidates or body.has_header else numeric


def _is_graded(body: Body, column: int, score_order: str | Sequence[str]) -> bool:
    """Whether most of its values occur in --score-order, which can be split only once the column is known."""
    order = text_key(score_order if isinstance(score_order, str) else " ".join(map(str, score_order)))
    cells = _present(body, column)
    return sum(text_key(as_text(cell)) in order for cell in cells) > len(cells) / 2


def _is_numeric(body: Body, column: int) -> bool:
    """Whether at least half of its values are numbers. The others are refused later, with their line."""
    cells = _present(body, column)
    return bool(cells) and sum(map(looks_numeric, cells)) >= len(cells) / 2


def _present(body: Body, column: int) -> list[RawCell]:
    """The column's sampled values, without those that mean "missing"."""
    return [cell for cell in body.samples[column] if not is_missing(cell)]


def _without_row_numbers(body: Body, columns: Sequence[int]) -> list[int]:
    return [column for column in columns if not _holds_row_numbers(body, column)]


def _holds_row_numbers(body: Body, column: int) -> bool:
    """Whether the column only numbers or identifies the rows, as the index that pandas and R write does."""
    if body.has_header:
        name = body.names[column]
        if name:
            return name_key(name) in ROW_NUMBER_NAMES
        # A nameless column is an index only if it stands before all the named ones.
        return not any(body.names[:column])
    # With no header, it must be the first filled column, and count up further than the labels 0, 1 would.
    texts = [as_text(cell) for cell in body.samples[column]]
    if len(texts) <= 2 or not all(map(_ROW_NUMBER.fullmatch, texts)):
        return False
    counts_up = all(int(after) == int(before) + 1 for before, after in pairwise(texts))
    return counts_up and not any(filled(cells) for cells in body.samples[:column])


def _unused_count_notes(body: Body, unused: Sequence[int], options: ReadOptions) -> list[Note]:
    """A note or a refusal for an unused column that is named like a count, as in "label,score,n".

    Reading a table of counts as one case per row would give a wrong AUC, and nothing would show it.
    """
    named = [column for column in unused if name_key(body.names[column]) in COUNT_NAMES]
    if not named:
        return []
    name = body.title(named[0])
    advice = count_or_weight_advice(name)
    # Among many other columns "n" could be anything, and "weight" may be a patient's.
    is_likely_count = _without_row_numbers(body, unused) == [named[0]] and "weight" not in name_key(name)
    user_has_decided = options.as_is or (options.label_column and options.score_column)
    if is_likely_count and not user_has_decided:
        raise body.origin.error(
            f"{quoted(name)} looks like a count of cases. {advice} If each row is one case, give --as-is."
        )
    text = f"Each row counts as one case; the column {quoted(name)} is not used. {advice}"
    return [Note(text, advises_option=True)]


def columns_by_class(origin: Origin, names: Mapping[int, str], classes: Sequence[str]) -> dict[str, int]:
    """Each class's score column, by its name, in the order of the columns.

    >>> columns_by_class(Origin("pets.csv"), {1: "age", 2: "prob_dog", 3: "prob_cat"}, ["cat", "dog"])
    {'dog': 2, 'cat': 3}
    """
    if len(classes) > limits.CLASSES:
        raise origin.error(
            f"--one-vs-rest takes up to {limits.CLASSES} classes, and there are {len(classes):,}."
        )
    fitting: dict[str, list[int]] = {key: [] for key in classes}
    for column, name in names.items():
        if keys := [key for key in classes if _is_named_for(name, key)]:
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
                f"--one-vs-rest needs one score column for the class {quoted(key)}, "
                f"named like {quoted(key)} or {quoted('prob_' + key)}, but {problem}. "
                "Rename it, or give each class's column with --score-column."
            )
        chosen[key] = columns[0]
    return dict(sorted(chosen.items(), key=lambda key_and_column: key_and_column[1]))


def _is_named_for(name: str, key: str) -> bool:
    """Whether a column of this name could hold the scores of the class with this key."""
    # Programs replace the spaces in a class's name by underscores or points.
    word = "[ _.]".join(re.escape(part) for part in re.split("[ _.]", key))
    pattern = rf"""
        (?: .*[ _.:(=\[] | p | pr | prob | proba | score )?     # prob_cat, .pred_cat, P(cat) or p1
        {word} (?:\.0)? [)\]]?
        | {word} [ _.] (?: p | prob\w* | score | pred )         # cat_score
    """
    return bool(re.fullmatch(pattern, text_key(name), re.VERBOSE))
