"""Deciding which column has which role: by the user's options, by its usual name, or by its content.

The evidence is tried in that order. If it leaves several columns for a role, the user is asked to choose.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from roc_workbook import limits
from roc_workbook.cases.table import Note
from roc_workbook.common.text import text_key
from roc_workbook.errors import Choice, InputError
from roc_workbook.messages import Message, Option, Remedy, joined, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.labels import KNOWN_LABELS, label_key
from roc_workbook.reading.cells.raw import as_text
from roc_workbook.reading.choosing import candidates
from roc_workbook.reading.choosing.conditions import Condition
from roc_workbook.reading.choosing.contents import (
    could_be_counts,
    is_named_like_counts,
    is_numeric,
    is_running_number,
    present,
    sampled_keys,
    without_row_numbers,
)
from roc_workbook.reading.choosing.points import refuse_points
from roc_workbook.reading.table.body import Body
from roc_workbook.reading.table.names import (
    CUTOFF_NAMES,
    ID_NAMES,
    LABEL_NAMES,
    LABEL_WORDS,
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    SCORE_NAMES,
    SUBJECT_NAMES,
    is_named,
    name_key,
    names_prediction,
)

# The option that names the column of each role. The scores are not here, since they may have several columns.
_OPTION_OF_ROLE = {
    "label": "label_column",
    "id": "id_column",
    "cluster": "cluster_column",
    "count": "count_column",
    "given_positives": "positives_column",
    "given_negatives": "negatives_column",
    "total": "total_column",
    "weight": "weight_column",
    "group": "group_column",
    "predicted": "predicted_column",
}
# Numbers that may stand for classes. A column that holds only 200 and 201 has the sizes of bands.
_CLASS_CODES = frozenset(map(str, range(-1, 10)))
# Nobody keeps more bands of scores than this in a table.
_MOST_BANDS = 100
# This leaves room for a row of totals under bands that each have a name.
_MOST_CLASSES_PER_ROW = 0.8
_ANOTHER_FILE = Remedy("If they are in another file, add it with {join}.")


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
        role: body.find(name, option)
        for role, option in _OPTION_OF_ROLE.items()
        if (name := getattr(options, option)) is not None
    }
    scores = [
        body.find(name, "score_column", partial(_in_place_of, options.score_columns, name))
        for name in options.score_columns
    ]
    _refuse_double_use(body, roles, scores)
    free = _free_columns(body, [*roles.values(), *scores], conditions)
    if len(body.names) < 2:
        raise body.origin.error(
            "only one column was found, and each case needs a label and a score."
            + Remedy("If there are two, name what separates them with {delimiter}."),
            choices=candidates.delimiter_choices(body),
        )
    lacks_label = options.has_labels and "label" not in roles
    named_labels = _by_name(body, free, LABEL_NAMES) if lacks_label else []
    if (lacks_label and not named_labels) or options.layout == "classes":
        refuse_points(body, options)
    if not options.has_labels:
        _complete_both_classes(body, roles, free, options)
    notes: list[Note] = []
    rival_labels: list[int] = []

    # Then those with a usual name.
    lacks_scores = not scores and not options.one_vs_rest and options.layout != "classes"
    if named_labels:
        if len(named_labels[0]) > 1:
            raise _label_question(body, free, named_labels[0])
        roles["label"], *rival_labels = (column for tier in named_labels for column in tier)
        free.remove(roles["label"])
    score_names = SCORE_NAMES if options.has_labels else (*SCORE_NAMES, CUTOFF_NAMES)
    named_scores = _by_name(body, free, score_names) if lacks_scores else []
    if named_scores and len(named_scores[0]) == 1:
        score, *passed_over = (column for tier in named_scores for column in tier)
        scores = [score]
        free.remove(score)
        if passed_over:
            choice = f"The scores are those in {body.titles(scores)}, not {body.titles(passed_over)}."
            notes.append(Note(choice + Remedy("Choose with {score_column}."), advises_option=True))

    # What is still lacking is known by its content.
    if lacks_label and not named_labels:
        roles["label"] = _label_by_content(body, free, scores, options, conditions)
        free.remove(roles["label"])
    if options.one_vs_rest:
        scores = scores or free
    elif lacks_scores and not scores:
        scores = [_score_by_content(body, free, options, roles.get("label"))]

    # The captions and counts of a matrix beside the cases may pass for labels and scores.
    if lacks_label and roles["label"] in body.mostly_empty:
        choices = candidates.label_choices(body, free, [roles["label"]])
        raise _mostly_empty(body, roles["label"], "label_column", choices)
    if lacks_scores and scores[0] in body.mostly_empty:
        choices = candidates.score_choices(body, sorted({*free, *scores}), options, roles.get("label"))
        raise _mostly_empty(body, scores[0], "score_column", choices)

    # Repeats matter most among patients, so such a column is preferred to one that names the rows.
    names = [SUBJECT_NAMES] if "id" in roles else [SUBJECT_NAMES, ID_NAMES]
    identifiers = [] if "cluster" in roles else _by_name(body, free, names)
    identifier = identifiers[0][0] if identifiers else None
    return ChosenColumns(roles, scores, notes, rival_labels, identifier)


def other_label_choices(body: Body, chosen: ChosenColumns, options: ReadOptions) -> list[Choice]:
    """For labels that show no positive class: the choices that read the table in another way."""
    if options.label_column is not None:
        return []
    label = chosen.roles["label"]
    free = [column for column in range(len(body.names)) if column not in chosen.roles.values()]
    choices = candidates.label_choices(body, [column for column in free if column not in chosen.scores])
    # A column called "actual" or "target" may count the positives of each band.
    if len(sampled_keys(body, label)) != 2 and body.survey.row_count <= _MOST_BANDS:
        choices += candidates.layout_choices(body, sorted([*free, label]))
    return choices


def _in_place_of(names: list[str], wrong: str, right: str) -> list[str]:
    return [right if name == wrong else name for name in names]


def _refuse_double_use(body: Body, roles: dict[str, int], scores: list[int]) -> None:
    """No column may have two roles, except that any may also serve as the identifier."""
    uses = [(Option(_OPTION_OF_ROLE[role]), column) for role, column in roles.items() if role != "id"]
    uses += [(Option("score_column"), column) for column in dict.fromkeys(scores)]
    used_by: dict[int, Option] = {}
    for option, column in uses:
        if column in used_by:
            both = joined(" and ", [used_by[column], option])
            raise InputError(both + f" both name {quoted(body.title(column))}. Give each its own.")
        used_by[column] = option


def _free_columns(body: Body, taken: Sequence[int], conditions: Sequence[Condition]) -> list[int]:
    """The columns that may still be given a role."""
    free = [column for column in range(len(body.names)) if column not in taken]
    # After --where "year=2025" every row has the same year, so that column holds neither labels nor scores.
    constant = {condition.column for condition in conditions if condition.sign == "="}
    return [column for column in free if column not in constant] or free


def _by_name(body: Body, free: Sequence[int], tiers: Sequence[set[str]]) -> list[list[int]]:
    """The columns that have a usual name, tier by tier, without the tiers that have none."""
    by_tier = ([column for column in free if name_key(body.names[column]) in names] for names in tiers)
    return [columns for columns in by_tier if columns]


def _complete_both_classes(body: Body, roles: dict[str, int], free: list[int], options: ReadOptions) -> None:
    """A table without labels needs a column for the positives, and one for the negatives or for all cases."""
    if "given_positives" not in roles:
        raise body.origin.error(
            "which column is about the positive cases?" + Remedy("Name it with {positives_column}."),
            choices=candidates.positives_choices(body, free, options.layout),
        )
    if "given_negatives" in roles or "total" in roles:
        return
    numeric = [column for column in without_row_numbers(body, free) if is_numeric(body, column)]
    if options.layout == "classes" and len(numeric) == 1:
        roles["given_negatives"] = numeric[0]
        free.remove(numeric[0])
        return
    needed = {"classes": "negatives_column", "rates": "total_column", "percentages": "total_column"}
    names = [needed[options.layout]] if options.layout in needed else ["negatives_column", "total_column"]
    remedy = Remedy("Name it with {options}.", options=joined(" or ", map(Option, names)))
    raise body.origin.error(
        f"which column goes with {body.titles([roles['given_positives']])}?" + remedy,
        choices=candidates.partner_choices(body, free, roles["given_positives"], options),
    )


def _label_by_content(
    body: Body,
    free: Sequence[int],
    scores: Sequence[int],
    options: ReadOptions,
    conditions: Sequence[Condition],
) -> int:
    likeliest = _label_candidates(body, free, options, conditions)
    # A table of counts may have a flag beside them, such as the band that the cutoff lies in.
    may_be_counts = options.positive is None and _has_named_counts(body, free)
    if not likeliest or may_be_counts:
        raise _no_label_question(body, free, scores)
    if len(likeliest) > 1:
        raise _label_question(body, free, likeliest)
    # A model's output often has only the columns "predict,p0,p1", whose AUC would come out as a false 1.
    if names_prediction(body.names[likeliest[0]]):
        raise body.origin.error(
            f"{body.titles(likeliest)} looks like a model's predictions, and an AUC needs the true "
            "classes." + Remedy("Name their column with {label_column}.") + _ANOTHER_FILE,
            choices=candidates.label_choices(body, free),
        )
    return likeliest[0]


def _has_named_counts(body: Body, free: Sequence[int]) -> bool:
    """Whether a short table has whole numbers that are named like counts, such as bads and total."""
    if body.survey.row_count > _MOST_BANDS:
        return False
    named = [column for column in free if is_named_like_counts(body, column)]
    # Columns TP and FP of 0 and 1 are someone's working beside single cases.
    named = [column for column in named if not sampled_keys(body, column) <= KNOWN_LABELS]
    counts = [body.names[column] for column in named if could_be_counts(body, column)]
    return len(counts) >= 2 and any(
        is_named(name, POSITIVE_WORDS) or is_named(name, NEGATIVE_WORDS) for name in counts
    )


def _label_question(body: Body, free: Sequence[int], likeliest: Sequence[int]) -> InputError:
    likeliest = sorted(likeliest, key=lambda column: not is_named(body.names[column], LABEL_WORDS))
    return body.origin.error(
        f"several columns could hold the labels: {body.titles(likeliest)}."
        + Remedy("Choose with {label_column}."),
        choices=candidates.label_choices(body, free, likeliest),
    )


def _no_label_question(body: Body, free: Sequence[int], scores: Sequence[int]) -> InputError:
    remedy = Remedy("Name it with {label_column}, or give {positives_column} if each class has a column.")
    choices = candidates.layout_choices(body, [*free, *scores])
    if _has_named_counts(body, free):
        choices += candidates.label_choices(body, free)
    else:
        choices = candidates.label_choices(body, free) + choices
    return _lacking(body, "labels", remedy, choices)


def _mostly_empty(body: Body, column: int, option: str, choices: list[Choice]) -> InputError:
    remedy = Remedy("Name it, or another column, with {option}.", option=Option(option))
    return body.origin.error(f"{body.titles([column])} is mostly empty." + remedy, choices=choices)


def _lacking(body: Body, what: str, remedy: Message, choices: list[Choice]) -> InputError:
    if body.origin.is_sheet:
        remedy += " Cells with formulas that were never calculated read as empty."
    problem = f"no column looks like {what} among {body.titles(range(len(body.names)))}."
    return body.origin.error(problem + remedy + _ANOTHER_FILE, choices=choices)


def _label_candidates(
    body: Body, free: Sequence[int], options: ReadOptions, conditions: Sequence[Condition]
) -> list[int]:
    """The columns whose content is most like labels."""
    classes = {column: _classes_in(body, column, conditions) for column in without_row_numbers(body, free)}
    if options.positive is not None:
        positive = label_key(str(options.positive))
        holding_it = {
            column: keys
            for column, keys in classes.items()
            if positive in map(label_key, body.samples[column])
        }
        classes = holding_it or classes

    few_values = [column for column, keys in classes.items() if 0 < len(keys) <= limits.CLASSES]
    few_words = [column for column in few_values if not is_numeric(body, column)]
    if options.one_vs_rest:
        return few_words or few_values
    two_values = [column for column in few_values if len(classes[column]) == 2]
    two_codes = [column for column in two_values if column in few_words or classes[column] <= _CLASS_CODES]
    if options.positive is not None:
        return two_codes or two_values or few_words or few_values
    # Words that never repeat, such as "300-499", name the rows.
    most = _MOST_CLASSES_PER_ROW * body.survey.row_count
    repeating = [column for column in few_words if 1 < len(classes[column]) <= most]
    # A column that holds only 1, or one word, is chosen so that the refusal can say that a class is missing.
    constant = [column for column in few_values if len(classes[column]) == 1 and len(classes) <= 2]
    return (
        two_codes
        or repeating
        or [each for each in constant if each in few_words or classes[each] <= KNOWN_LABELS]
    )


def _classes_in(body: Body, column: int, conditions: Sequence[Condition]) -> set[str]:
    """The classes that the column would give, without one that --where "status!=unknown" leaves out."""
    left_out = {label_key(each.value) for each in conditions if each.column == column and each.sign == "!="}
    return sampled_keys(body, column) - left_out


def _score_by_content(body: Body, free: Sequence[int], options: ReadOptions, label: int | None) -> int:
    likeliest = _score_candidates(body, free, options)
    if len(likeliest) == 1 and label is not None and is_running_number(body, likeliest[0]):
        others = [column for column in free if column not in likeliest]
        raise body.origin.error(
            f"{body.shown(likeliest[0])} looks like a running number, and an AUC needs "
            f"probabilities or scores." + _ANOTHER_FILE,
            choices=[
                *candidates.score_choices(body, others, options, label),
                candidates.running_number_choice(body, likeliest[0]),
            ],
        )
    if len(likeliest) == 1:
        return likeliest[0]

    choices = candidates.score_choices(body, free, options, label)
    if likeliest:
        problem = f"several columns could hold the scores: {body.titles(likeliest)}."
        raise body.origin.error(problem + Remedy("Choose with {score_column}."), choices=choices)
    if options.negatives_column is not None and options.layout is None:
        choices.append(
            Choice("The two columns hold the scores themselves, one for each class", {"layout": "classes"})
        )
    remedy = Remedy("Name it with {score_column}.") + Remedy("For grades that are words, give {score_order}.")
    raise _lacking(body, "scores", remedy, choices)


def _score_candidates(body: Body, free: Sequence[int], options: ReadOptions) -> list[int]:
    """The columns that hold mostly numbers, or with --score-order mostly its grades."""
    if options.score_order is not None:
        return [column for column in free if _is_graded(body, column, options.score_order)]
    columns = without_row_numbers(body, free)
    numeric = [column for column in columns if is_numeric(body, column)]
    if options.has_labels:
        # If a file with no header has no other numbers, those that run 1, 2, 3 may be ratings.
        return numeric if numeric or body.has_header else [each for each in free if is_numeric(body, each)]
    # Beside counts, the other numbers are often further counts and rates, and the bands are often words.
    numeric = [
        column for column in free if is_numeric(body, column) and (column in columns or not body.has_header)
    ]
    graded = [column for column in columns if candidates.could_be_grades(body, column)]
    return [column for column in numeric + graded if not is_named_like_counts(body, column)]


def _is_graded(body: Body, column: int, score_order: str | Sequence[str]) -> bool:
    """Whether most of its values occur in --score-order, which can be split only once the column is known."""
    order = text_key(score_order if isinstance(score_order, str) else " ".join(map(str, score_order)))
    cells = present(body, column)
    return sum(text_key(as_text(cell)) in order for cell in cells) > len(cells) / 2
