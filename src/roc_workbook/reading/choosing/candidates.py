"""The choices for a question about columns: every column that could have the role, the likeliest first.

`free` are the columns that have no role yet. Names and values decide only what is offered, and where.
"""

import re
from collections.abc import Sequence

import numpy as np

from roc_workbook import limits
from roc_workbook.errors import Choice, InputError
from roc_workbook.messages import quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.grades import MOST_GRADES
from roc_workbook.reading.cells.labels import KNOWN_LABELS, KNOWN_POSITIVES, label_key
from roc_workbook.reading.cells.numbers import numbers_if_any
from roc_workbook.reading.cells.raw import a_few
from roc_workbook.reading.choosing.by_class import columns_by_class, is_named_for
from roc_workbook.reading.choosing.contents import (
    could_be_counts,
    could_be_rates,
    has_fractions,
    is_named_like_counts,
    is_numeric,
    sampled_keys,
    sampled_numbers,
    without_row_numbers,
)
from roc_workbook.reading.table.body import Body
from roc_workbook.reading.table.names import (
    CUTOFF_WORDS,
    LABEL_WORDS,
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    RATE_WORDS,
    RUNNING_WORDS,
    SCORE_WORDS,
    TOTAL_COUNT_WORDS,
    is_named,
    names_prediction,
)

# What a column of the other class holds, by the layout.
_NEGATIVES_MEANING = {
    None: "counts the negative cases",
    "counts": "counts the negative cases",
    "cumulative": "has the running total of the negative cases",
    "classes": "holds the scores of the negative class",
}


def label_choices(body: Body, free: Sequence[int], likeliest: Sequence[int] = ()) -> list[Choice]:
    keys = {column: sampled_keys(body, column) for column in [*likeliest, *without_row_numbers(body, free)]}
    # Labels repeat. In a short table of counts, every column has few values.
    most = min(limits.CLASSES, max(2, body.survey.row_count / 2))
    columns = [
        column
        for column, classes in keys.items()
        if column in likeliest or (2 <= len(classes) <= most and not _holds_band_sizes(body, column))
    ]
    columns.sort(
        key=lambda column: (
            column in body.mostly_empty,
            names_prediction(body.names[column]),
            not is_named(body.names[column], LABEL_WORDS),
            column not in likeliest,
            not keys[column] <= KNOWN_LABELS,
            len(keys[column]),
        )
    )
    return [
        Choice(f"{body.shown(column)} holds the true classes", {"label_column": body.reference(column)})
        for column in columns
    ]


def _holds_band_sizes(body: Body, column: int) -> bool:
    """Whether its few values are, like 200 and 201, the sizes of nearly equal bands."""
    numbers = sampled_numbers(body, column)
    return bool(is_named(body.names[column], TOTAL_COUNT_WORDS) and len(numbers) and numbers.min() > 1)


def score_choices(body: Body, free: Sequence[int], options: ReadOptions, label: int | None) -> list[Choice]:
    """Numbers come first, then words that may be grades, and last what only seems to number the rows."""
    measures = without_row_numbers(body, free)
    numeric = [
        column for column in measures if is_numeric(body, column) and len(sampled_keys(body, column)) > 1
    ]
    graded = [column for column in measures if column not in numeric and could_be_grades(body, column)]
    numbering = [column for column in free if column not in measures and is_numeric(body, column)]
    positives = KNOWN_POSITIVES if options.positive is None else {label_key(str(options.positive))}
    numeric.sort(
        key=lambda column: (
            column in body.mostly_empty,
            not any(is_named_for(body.names[column], key) for key in positives),
            len(sampled_keys(body, column)) <= 2,
            not is_named(body.names[column], SCORE_WORDS),
            not has_fractions(body, column),
        )
    )
    columns = numeric + graded + (numbering if label is None else [])
    if label is None:
        # Ranking the bands by their own counts or rates would flatter the AUC.
        columns.sort(key=lambda column: is_named_like_counts(body, column))
    choices = [Choice(body.shown(column), {"score_column": body.reference(column)}) for column in columns]

    if label is None:
        return choices
    if _has_score_for_each_class(body, numeric, label):
        choices.insert(0, Choice("Each class against the rest, by its own column", {"one_vs_rest": True}))
    elif 2 <= len(numeric) <= limits.COMPARED_PREDICTORS:
        compared = [body.reference(column) for column in sorted(numeric)]
        choices.append(Choice(f"Compare {body.titles(sorted(numeric))}", {"score_column": compared}))
    return choices + [running_number_choice(body, column) for column in numbering]


def running_number_choice(body: Body, column: int) -> Choice:
    label = f"{body.shown(column)} does rank the cases, though it seems only to number them"
    return Choice(label, {"score_column": body.reference(column)})


def could_be_grades(body: Body, column: int) -> bool:
    return not is_numeric(body, column) and 2 <= len(sampled_keys(body, column)) <= MOST_GRADES


def _has_score_for_each_class(body: Body, columns: Sequence[int], label: int) -> bool:
    classes = list(sampled_keys(body, label))
    try:
        columns_by_class(body.origin, {column: body.names[column] for column in columns}, classes)
    except InputError:
        return False
    return len(classes) > 2


def layout_choices(body: Body, free: Sequence[int]) -> list[Choice]:
    """For a table that may have no labels, the first step of each other way to read it."""
    columns = without_row_numbers(body, free)
    counts = [column for column in columns if could_be_counts(body, column)]
    has_cutoffs = any(is_named(name, CUTOFF_WORDS) for name in body.names)
    offers: list[tuple[int, Choice]] = []
    for column in columns:
        # Besides these two columns, such a table needs one of scores.
        has_partner = len(free) > 2 and any(other != column for other in counts)
        if column in counts and has_partner and len(body.samples[column]) > 1:
            may_be_running = has_cutoffs or is_named(body.names[column], RUNNING_WORDS)
            is_running = may_be_running and _direction(body, column) != 0
            offers.append((column, _positives_choice(body, column, "cumulative" if is_running else None)))
        elif could_be_rates(body, column) and has_partner:
            offers.append((column, _positives_choice(body, column, "rates")))
    offers.sort(key=lambda offer: _unlikeness_to_positives(body, offer[0]))
    choices = [choice for _, choice in offers]

    numeric = [column for column in columns if is_numeric(body, column)]
    if len(numeric) >= 2:
        label = "Each class has its own column of scores"
        choices.append(Choice(label, {"layout": "classes"}))
    return choices


def positives_choices(body: Body, free: Sequence[int], layout: str | None) -> list[Choice]:
    by_layout = {"rates": could_be_rates, "percentages": is_numeric, "classes": is_numeric}
    fits = by_layout.get(layout or "", could_be_counts)
    columns = [column for column in without_row_numbers(body, free) if fits(body, column)]
    columns.sort(key=lambda column: _unlikeness_to_positives(body, column))
    return [_positives_choice(body, column, layout) for column in columns]


def _positives_choice(body: Body, column: int, layout: str | None) -> Choice:
    meaning = {
        "cumulative": "has the running total of the positive cases at each cutoff",
        "rates": "is the share of positive cases in each row",
        "percentages": "is the percentage of positive cases in each row",
        "classes": "holds the scores of the positive class",
    }.get(layout or "", "counts the positive cases in each row")
    return Choice(
        f"{body.shown(column)} {meaning}", {"positives_column": body.reference(column), "layout": layout}
    )


def _unlikeness_to_positives(body: Body, column: int) -> tuple[float, ...]:
    name = body.names[column]
    return (
        is_named(name, NEGATIVE_WORDS),
        not is_named(name, POSITIVE_WORDS),
        _seems_to_hold_scores(body, column),
        not is_named(name, RATE_WORDS) and has_fractions(body, column),
        is_named(name, RATE_WORDS),
        is_named(name, RUNNING_WORDS),
        # Positives are usually the smallest of the counts.
        float(sampled_numbers(body, column).sum()),
    )


def _seems_to_hold_scores(body: Body, column: int) -> bool:
    """Whether it is named like scores or cutoffs, or numbers the bands."""
    name = body.names[column]
    numbers = sampled_numbers(body, column)
    numbers_the_bands = len(numbers) == body.survey.row_count > 3 and (np.abs(np.diff(numbers)) == 1).all()
    return bool(numbers_the_bands) or is_named(name, SCORE_WORDS) or is_named(name, CUTOFF_WORDS)


def _direction(body: Body, column: int) -> int:
    """1 if its whole numbers only ever rise down the table, −1 if they only fall, and otherwise 0."""
    numbers = sampled_numbers(body, column)
    signs = set(np.sign(np.diff(numbers[numbers % 1 == 0])).tolist())
    return int(signs.pop()) if len(signs) == 1 else 0


def partner_choices(body: Body, free: Sequence[int], positives: int, options: ReadOptions) -> list[Choice]:
    """The columns that could say, beside the positives, how many negatives or how many cases there are."""
    fits = is_numeric if options.layout == "classes" else could_be_counts
    columns = [column for column in without_row_numbers(body, free) if fits(body, column)]
    if options.layout == "cumulative":
        # FP rises with TP, where FN and TN fall.
        columns = [
            each for each in columns if _direction(body, each) * _direction(body, positives) >= 0
        ] or columns
    columns.sort(key=lambda column: _seems_to_hold_scores(body, column))
    extract = body.extract([positives, *columns])
    numbers = {
        place: numbers_if_any(each, options.decimal, whole=True) for place, each in extract.columns.items()
    }

    offers: list[tuple[tuple[bool, bool], Choice]] = []
    for column in columns:
        name = body.names[column]
        is_other_kind = is_named(name, RUNNING_WORDS) != (options.layout == "cumulative")
        if not options.has_rates:
            label = f"{body.shown(column)} {_NEGATIVES_MEANING[options.layout]}"
            choice = Choice(label, {"negatives_column": body.reference(column)})
            offers.append(((not is_named(name, NEGATIVE_WORDS), is_other_kind), choice))
        is_too_small = not options.has_rates and (numbers[column] < numbers[positives]).any()
        if options.layout != "classes" and not is_too_small:
            label = f"{body.shown(column)} counts all the cases, positive and negative"
            choice = Choice(label, {"total_column": body.reference(column)})
            is_total = is_named(name, TOTAL_COUNT_WORDS) and not is_named(name, NEGATIVE_WORDS)
            offers.append(((not is_total, is_other_kind), choice))
    offers.sort(key=lambda offer: offer[0])
    return [choice for _, choice in offers]


def delimiter_choices(body: Body) -> list[Choice]:
    """For a text with one column, the marks that occur in each of its values."""
    if not body.origin.delimiter:
        return []
    texts = [str(cell) for cell in body.samples[0]]
    marks = dict.fromkeys(re.findall(r"""[^\w"'.+-]""", texts[0])) if texts else {}
    return [
        Choice(f"{quoted(mark)} separates the columns ({a_few(texts[0].split(mark))})", {"delimiter": mark})
        for mark in marks
        if all(mark in text for text in texts)
    ]
