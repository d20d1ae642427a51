"""Deciding which column is which: by the user's word, by its usual name, or by content alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from roc_workbook import limits
from roc_workbook.errors import InputError, listing, nearest_hint, option_name, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.body import Body
from roc_workbook.reading.labels import label_key
from roc_workbook.reading.names import COUNT_NAMES, LABEL_NAMES, ROW_NUMBER_NAMES, SCORE_NAMES, name_key
from roc_workbook.reading.numbers import looks_numeric
from roc_workbook.reading.raw import as_text, is_missing
from roc_workbook.text import printable, text_key

_ROLES = {
    "label": "label_column",
    "id": "id_column",
    "count": "count_column",
    "given_positives": "positives_column",
    "given_negatives": "negatives_column",
    "total": "total_column",
}
_COUNTS_HINT = "For counts per score, give --positives-column with --negatives-column or --total-column."


@dataclass(frozen=True)
class Chosen:
    roles: dict[str, int]
    scores: list[int]
    notes: tuple[str, ...]


def named_columns(options: ReadOptions) -> list[str]:
    return [name for option in _ROLES.values() if (name := getattr(options, option))] + options.score_columns


def choose_columns(body: Body, options: ReadOptions) -> Chosen:
    roles = {
        role: _find(body, name, option_name(option))
        for role, option in _ROLES.items()
        if (name := getattr(options, option)) is not None
    }
    scores = [_find(body, name, "--score-column") for name in options.score_columns]
    _refuse_double_use(body, roles, scores)
    free = [column for column in range(len(body.names)) if column not in (*roles.values(), *scores)]

    needs_label = "label" not in roles and "given_positives" not in roles
    if needs_label and (named := _by_name(body, free, LABEL_NAMES, "label")) is not None:
        roles["label"], needs_label = named, False
        free.remove(named)
    if (
        not scores
        and not options.one_vs_rest
        and (named := _by_name(body, free, SCORE_NAMES, "score")) is not None
    ):
        scores = [named]
        free.remove(named)
    if needs_label:
        roles["label"] = _only(body, _label_candidates(body, free, options), "label")
        free.remove(roles["label"])
    if options.one_vs_rest:
        return Chosen(roles, scores or free, ())
    scores = scores or [_only(body, _score_candidates(body, free, options), "score")]
    return Chosen(roles, scores, _unused_counts(body, [c for c in free if c not in scores], roles, options))


def columns_by_class(body: Body, candidates: Sequence[int], classes: Sequence[str]) -> dict[str, int]:
    """Each class's score column: `cat`, `prob_cat`, `.pred_cat` or `cat_score`."""
    if len(classes) > limits.CLASSES:
        raise body.origin.error(
            f"--one-vs-rest takes up to {limits.CLASSES} classes, and there are {len(classes):,}."
        )
    found: dict[str, list[int]] = {key: [] for key in classes}
    for column in candidates:
        # prob_wild_cat belongs to wild_cat, and not to cat.
        if matches := [key for key in classes if _names_class(body.names[column], key)]:
            found[max(matches, key=len)].append(column)
    chosen = {}
    for key, columns in found.items():
        columns = [column for column in columns if label_key(body.names[column]) == key] or columns
        if len(columns) != 1:
            seen = (
                f"{_titles(body, columns)} all fit"
                if columns
                else f"none of {_titles(body, candidates)} fits"
            )
            raise body.origin.error(
                f"--one-vs-rest needs one score column for the class {quoted(key)}, named like "
                f"{quoted(key)} or "
                f"{quoted('prob_' + key)}, but {seen}. "
                "Rename it, or give each class's column with --score-column."
            )
        chosen[key] = columns[0]
    return dict(sorted(chosen.items(), key=lambda item: item[1]))


def _names_class(name: str, key: str) -> bool:
    word = "[ _.]".join(map(re.escape, re.split("[ _.]", key)))
    pattern = (
        rf"(?:.*[ _.:(=\[]|p|pr|prob|proba|score)?{word}(?:\.0)?[)\]]?|{word}[ _.](?:p|prob\w*|score|pred)"
    )
    return bool(re.fullmatch(pattern, text_key(name)))


def _find(body: Body, wanted: str, option: str) -> int:
    wanted = printable(" ".join(str(wanted).split()))
    for same in (str, text_key, name_key):
        matches = [
            column for column, name in enumerate(body.names) if same(name) and same(name) == same(wanted)
        ]
        if len(matches) == 1:
            return matches[0]
        if matches:
            numbers = " or ".join(str(column + 1) for column in matches)
            raise body.origin.error(
                f"several columns are called {quoted(wanted)}. Give {option} as {numbers}."
            )
    number = re.fullmatch(r"(?:column )?([0-9]{1,4})", wanted)
    if number and 1 <= int(number[1]) <= len(body.names):
        return int(number[1]) - 1
    known = f"The columns are {_titles(body, range(len(body.names)))}."
    if not body.has_header:
        known = f"No header was found: give a number from 1 to {len(body.names)}, or --header-line."
    raise body.origin.error(
        f"there is no column {quoted(wanted)} for {option}.{nearest_hint(wanted, body.names)} {known}"
    )


def _refuse_double_use(body: Body, roles: dict[str, int], scores: list[int]) -> None:
    uses = [(option_name(_ROLES[role]), column) for role, column in roles.items() if role != "id"]
    seen: dict[int, str] = {}
    for option, column in [*uses, *(("--score-column", column) for column in dict.fromkeys(scores))]:
        if column in seen:
            raise InputError(
                f"{seen[column]} and {option} both name {quoted(body.title(column))}. Give each its own."
            )
        seen[column] = option


def _by_name(body: Body, free: Sequence[int], tiers: Sequence[set[str]], role: str) -> int | None:
    for names in tiers:
        if matches := [column for column in free if name_key(body.names[column]) in names]:
            return _only(body, matches, role)
    return None


def _only(body: Body, candidates: Sequence[int], role: str) -> int:
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise body.origin.error(
            f"several columns could hold the {role}s: {_titles(body, candidates)}. "
            f"Choose with --{role}-column."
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
        f"no column looks like {role}s among {_titles(body, range(len(body.names)))}. "
        f"Name it with --{role}-column. {remedy}"
    )


def _label_candidates(body: Body, free: Sequence[int], options: ReadOptions) -> list[int]:
    classes = {
        c: {label_key(cell) for cell in body.values[c] if not is_missing(cell)}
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
            options.score_order if isinstance(options.score_order, str) else " ".join(options.score_order)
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
) -> tuple[str, ...]:
    """Reading a table of counts as one case per row would give a wrong AUC without a sign."""
    named = [column for column in unused if name_key(body.names[column]) in COUNT_NAMES]
    if not named or roles.keys() & {"count", "given_positives"}:
        return ()
    title = quoted(body.title(named[0]))
    alone = _unnumbered(body, unused) == named[:1] and "weight" not in name_key(title)
    if alone and not (options.label_column and options.score_column):
        raise body.origin.error(
            f"{title} looks like a count of cases. Use it with --count-column {title}, or give both "
            "--label-column and --score-column to read each row as one case."
        )
    return (
        f"Each row counts as one case; the column {title} is not used. "
        "If it counts cases, give --count-column.",
    )


def _titles(body: Body, columns: Sequence[int]) -> str:
    return listing([quoted(body.title(column)) for column in columns])
