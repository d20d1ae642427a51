"""Deciding which column is which: by the user's word, by its usual name, or by content alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

from roc_workbook import limits
from roc_workbook.errors import InputError, option_name, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.body import Body
from roc_workbook.reading.conditions import Condition
from roc_workbook.reading.labels import label_key
from roc_workbook.reading.names import (
    COUNT_NAMES,
    ID_NAMES,
    LABEL_NAMES,
    ROW_NUMBER_NAMES,
    SCORE_NAMES,
    name_key,
    names_prediction,
)
from roc_workbook.reading.numbers import count_or_weight, looks_numeric
from roc_workbook.reading.raw import as_text, is_missing
from roc_workbook.text import text_key

_ROLES = {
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
_COUNTS_HINT = "For counts per score, give --positives-column with --negatives-column or --total-column."


@dataclass(frozen=True)
class Chosen:
    roles: dict[str, int]
    scores: list[int]
    notes: list[str] = field(default_factory=list)
    # Columns not in use: those that are named like labels too, and one that is named like an identifier.
    rival_labels: list[int] = field(default_factory=list)
    identifier: int | None = None


def named_columns(options: ReadOptions) -> list[str]:
    return [name for option in _ROLES.values() if (name := getattr(options, option))] + options.score_columns


def choose_columns(body: Body, options: ReadOptions, conditions: Sequence[Condition]) -> Chosen:
    roles = {
        role: body.find(name, option_name(option))
        for role, option in _ROLES.items()
        if (name := getattr(options, option)) is not None
    }
    scores = [body.find(name, "--score-column") for name in options.score_columns]
    _refuse_double_use(body, roles, scores)
    free = [column for column in range(len(body.names)) if column not in (*roles.values(), *scores)]

    # The rows that are kept all have the same value in these.
    free = [c for c in free if not any(each.column == c and each.sign == "=" for each in conditions)] or free
    notes, rivals = [], []

    needs_label = "label" not in roles and "given_positives" not in roles
    if needs_label and (named := _by_name(body, free, LABEL_NAMES, "label")):
        (roles["label"], *rivals), needs_label = named, False
        free.remove(roles["label"])
    if not scores and not options.one_vs_rest and (named := _by_name(body, free, SCORE_NAMES, "score")):
        scores = named[:1]
        free.remove(named[0])
        if named[1:]:
            notes.append(
                f"The scores are those in {body.titles(scores)}, not {body.titles(named[1:])}. "
                "Choose with --score-column."
            )
    if needs_label:
        roles["label"] = _only(body, _label_candidates(body, free, options, conditions), "label")
        free.remove(roles["label"])
        if names_prediction(body.names[roles["label"]]):
            raise body.origin.error(
                f"{body.titles([roles['label']])} looks like a model's predictions, and an AUC needs the "
                "true classes. Add them to the file, and name their column with --label-column."
            )
    if options.one_vs_rest:
        scores = scores or free
    else:
        scores = scores or [_only(body, _score_candidates(body, free, options), "score")]
        notes += _unused_counts(body, [c for c in free if c not in scores], roles, options)
    identifiers = [c for c in free if name_key(body.names[c]) in ID_NAMES]
    return Chosen(roles, scores, notes, rivals, None if "id" in roles else next(iter(identifiers), None))


def _refuse_double_use(body: Body, roles: dict[str, int], scores: list[int]) -> None:
    uses = [(option_name(_ROLES[role]), column) for role, column in roles.items() if role != "id"]
    seen: dict[int, str] = {}
    for option, column in [*uses, *(("--score-column", column) for column in dict.fromkeys(scores))]:
        if column in seen:
            raise InputError(
                f"{seen[column]} and {option} both name {quoted(body.title(column))}. Give each its own."
            )
        seen[column] = option


def _by_name(body: Body, free: Sequence[int], tiers: Sequence[set[str]], role: str) -> list[int]:
    """The column with the most usual name, and then those with less usual ones."""
    found = [[column for column in free if name_key(body.names[column]) in names] for names in tiers]
    best, *others = [*filter(None, found)] or [[]]
    return [_only(body, best, role), *chain(*others)] if best else []


def _only(body: Body, candidates: Sequence[int], role: str) -> int:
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
    remedy = _COUNTS_HINT if role == "label" else "For grades that are words, give --score-order."
    if body.origin.unit == "row":
        remedy += " Cells with formulas that were never calculated read as empty."
    raise body.origin.error(
        f"no column looks like {role}s among {body.titles(range(len(body.names)))}. "
        f"Name it with --{role}-column. {remedy}"
    )


def _label_candidates(
    body: Body, free: Sequence[int], options: ReadOptions, conditions: Sequence[Condition]
) -> list[int]:
    classes = {
        c: {label_key(cell) for cell in body.values[c] if not is_missing(cell)}
        - {label_key(each.value) for each in conditions if each.column == c and each.sign == "!="}
        for c in _unnumbered(body, free)
    }
    if options.positive is not None:
        wanted = label_key(str(options.positive))
        holding = {
            c: keys
            for c, keys in classes.items()
            if wanted in keys or wanted in map(label_key, body.values[c])
        }
        classes = holding or classes
    pairs = [column for column, keys in classes.items() if len(keys) == 2]
    few = [column for column, keys in classes.items() if 0 < len(keys) <= limits.CLASSES]
    words = [column for column in few if not _is_numeric(body, column)]
    if options.one_vs_rest:
        return words or few
    single = [column for column in few if len(classes[column]) == 1]
    # Two values that are fractions are scores, as from a stump.
    codes = [c for c in pairs if c in words or all(key.lstrip("-").isdigit() for key in classes[c])]
    return codes or pairs or words or (few if options.positive is not None else single)


def _score_candidates(body: Body, free: Sequence[int], options: ReadOptions) -> list[int]:
    if options.score_order is not None:
        order = text_key(
            options.score_order
            if isinstance(options.score_order, str)
            else " ".join(map(str, options.score_order))
        )
        words = {
            c: [text_key(as_text(cell)) for cell in body.values[c] if not is_missing(cell)] for c in free
        }
        return [column for column, keys in words.items() if 2 * sum(key in order for key in keys) > len(keys)]
    numeric = [column for column in free if _is_numeric(body, column)]
    # With no header, a lone column of 1, 2, 3 is a rating.
    return _unnumbered(body, numeric) or ([] if body.has_header else numeric)


def _is_numeric(body: Body, column: int) -> bool:
    present = [cell for cell in body.values[column] if not is_missing(cell)]
    return bool(present) and 2 * sum(map(looks_numeric, present)) >= len(present)


def _unnumbered(body: Body, columns: Sequence[int]) -> list[int]:
    """Leaves out row numbers and identifiers."""

    def numbers_rows(column: int) -> bool:
        if body.has_header:
            name = body.names[column]
            first = not any(body.names[:column])
            return name_key(name) in ROW_NUMBER_NAMES and (bool(name) or first)
        texts = [as_text(cell) for cell in body.values[column]]
        counting = (
            all(text.isascii() and text.isdigit() and len(text) < 10 for text in texts) and len(texts) > 2
        )
        return counting and all(int(b) == int(a) + 1 for a, b in pairwise(texts)) and _is_first(body, column)

    return [column for column in columns if not numbers_rows(column)]


def _is_first(body: Body, column: int) -> bool:
    return not any(as_text(cell) for values in body.values[:column] for cell in values)


def _unused_counts(
    body: Body, unused: Sequence[int], roles: dict[str, int], options: ReadOptions
) -> list[str]:
    """Reading a table of counts as one case per row would give a wrong AUC without a sign."""
    named = [column for column in unused if name_key(body.names[column]) in COUNT_NAMES]
    if not named or roles.keys() & {"count", "given_positives"}:
        return []
    name = body.title(named[0])
    alone = _unnumbered(body, unused) == named[:1] and "weight" not in name_key(name)
    if alone and not (options.as_is or (options.label_column and options.score_column)):
        raise body.origin.error(
            f"{quoted(name)} looks like a count of cases. {count_or_weight(name)} "
            "If each row is one case, give --as-is."
        )
    return [f"Each row counts as one case; the column {quoted(name)} is not used. {count_or_weight(name)}"]
