"""The Data sheet: the cases as given, in one plain table of inputs without a formula."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roc_workbook.cases.tally import COUNT_ROLES, WEIGHT_ROLES
from roc_workbook.common.arrays import Array, objects, padded
from roc_workbook.errors import listing
from roc_workbook.layout.blocks import Cell, Column, Sheet, Validation
from roc_workbook.limits import PAIRS
from roc_workbook.record.envelope import column_name
from roc_workbook.workbook.helpers.data_row import data_name, headings_of, own_roles, owner_suffix
from roc_workbook.workbook.helpers.order import order_of
from roc_workbook.workbook.page import Page, Spans
from roc_workbook.workbook.predictor import WIDEST_TEXT, Predictor, text_width

_PRINTED_ROWS = 40
_FILTER_BUTTON_WIDTH = 5
# An empty last column makes the sheet at least this wide, so that its introduction takes few lines.
_LEAST_WIDTH = 75
# Excel would take an entry that starts so, such as 007 or 1-2, for a number, a date or a formula.
_MISREAD_STARTS = "0123456789=+-#"


def data_sheet(predictors: Sequence[Predictor]) -> Sheet:
    first = predictors[0]
    headings = headings_of(predictors)
    headings["data_ids"] = first.table.id_name or first.word("data.columns.id.label")
    columns = []
    header_cells = []
    for column in data_columns(predictors):
        heading = headings[column.entire_name]
        width = max(column.width, min(WIDEST_TEXT, len(heading) + _FILTER_BUTTON_WIDTH))
        style = f"{column.style} input" if column.editable else column.style
        columns.append(replace(column, width=width, style=style))
        cell = Cell(heading, "header")
        if column.name == "score":
            # Helpers finds the row of headings by this name, wherever a reader moves it.
            cell = replace(cell, name="data_header", documented=True)
        header_cells.append(cell)

    widths = [column.width for column in columns]
    widths.append(max(2, _LEAST_WIDTH - sum(widths)))
    page = Page(first, "data", widths, Spans.text_only(len(widths)))
    page.open(_intro(page, predictors), with_notice=False)
    rows = len(columns[0].values)
    # A blank calculator has only spare rows, and prints those.
    if (len(first.table) or rows) > _PRINTED_ROWS:
        page.note_print_limit(_PRINTED_ROWS)
    page.add(*header_cells, heading=True, height=21)
    page.table("data", columns, printed_rows=min(rows, _PRINTED_ROWS))
    return page.finished("lesson_tab", freeze_heading=True, sortable=True)


def data_columns(predictors: Sequence[Predictor]) -> list[Column]:
    """The rows' numbers, their identifiers if they have any, and then each predictor's inputs."""
    rows = max(predictor.step_count for predictor in predictors)
    table = predictors[0].table
    columns = [Column("number", np.arange(1, rows + 1), "line", 9, entire_name="data_numbers")]
    if table.ids is not None:
        ids = Column("id", padded(table.ids, rows, None), "line", entire_name="data_ids")
        if table.id_name:
            typed = replace(ids, style="word", width=text_width(table.ids), number_format="@", editable=True)
            columns.append(replace(typed, defined_name="input_ids"))
        elif not np.array_equal(table.ids, np.arange(1, len(table) + 1)):
            # These are the lines of the input file. They are shown only if they differ from the numbers.
            columns.append(ids)
    for predictor in predictors:
        columns += [_input(predictor, role, rows) for role in own_roles(predictor)]
    return columns


def _intro(page: Page, predictors: Sequence[Predictor]) -> str:
    """What a reader may edit, and what the labels and grades mean."""
    first = page.predictor
    tally = first.table.tally
    sentences = [page.word(f"edit_{order_of(first).name}")]
    if "label" in tally.roles and not first.plan.one_vs_rest:
        sentences.append(page.word("classes", positive=tally.positive_name, negative=tally.negative_name))
    scale = next((predictor.scale for predictor in predictors if predictor.scale.grades), None)
    if scale:
        least_positive_first = scale.grades[::-1] if scale.lower_is_positive else scale.grades
        sentences.append(page.word("grades", grades=listing(least_positive_first, 30)))
    return " ".join(sentences)


def _input(predictor: Predictor, role: str, rows: int) -> Column:
    """The column from which a predictor reads a role, with its spare rows and its defined names."""
    column = _input_cells(predictor, role)
    suffix = owner_suffix(predictor, role)
    return replace(
        column,
        name=role + suffix,
        content=padded(column.values, rows, None),
        editable=role in predictor.table.tally.roles or order_of(predictor).scores_editable,
        defined_name=f"input_{column_name(role)}{suffix}",
        entire_name=data_name(predictor, role),
    )


def _input_cells(predictor: Predictor, role: str) -> Column:
    """A role's values, how they look, and what a reader may type in their place."""
    table = predictor.table
    if role == "label":
        column = _words(role, table.entries[role])
        if len(table.tally.labels) == 1:
            # Every label but the positive one is negative, so there is no list to choose from.
            return column
        return replace(column, validation=_choice(predictor, "label", "[^labels.word]"))
    if role == "group":
        validation = _choice(predictor, "group", "[^group_names.word]")
        if predictor.plan.spare_groups:
            validation = replace(validation, message=predictor.word("validation.new_group"), only_warns=True)
        return replace(_words(role, objects(table.groups)[table.entries[role] - 1]), validation=validation)
    if role == "cluster":
        return replace(_words(role, table.entries[role]), number_format="@")
    if role in COUNT_ROLES:
        validation = Validation(predictor.word("validation.count"), "whole", low=0, high=PAIRS)
        return Column(role, table.entries[role], validation=validation)
    if role in WEIGHT_ROLES:
        validation = Validation(predictor.word("validation.weight"), low=0)
        return Column(role, table.entries[role], "score", validation=validation)
    if role == "score":
        return replace(_scores(predictor), number_format=predictor.typed_format)
    # What is left are the further scores of a folded row, such as the most positive one in it.
    return _numbers(predictor, role, table.entries[role])


def _scores(predictor: Predictor) -> Column:
    scores = predictor.table.scores
    if not predictor.scale.grades:
        return _numbers(predictor, "score", scores)
    validation = _choice(predictor, "grade", f"[^grades{predictor.suffix}.word]")
    return replace(_words("score", predictor.scale.shown(scores)), validation=validation)


def _numbers(predictor: Predictor, role: str, values: Array) -> Column:
    validation = Validation(predictor.word("validation.number"))
    return Column(role, values, "score", max(12, predictor.score_width), validation=validation)


def _words(role: str, values: Array) -> Column:
    distinct = objects(list(set(values.tolist())))
    would_be_misread = any(isinstance(word, str) and word[:1] in _MISREAD_STARTS for word in distinct)
    return Column(role, values, "word", text_width(distinct), number_format="@" if would_be_misread else "")


def _choice(predictor: Predictor, message_key: str, choices: str) -> Validation:
    return Validation(predictor.word(f"validation.{message_key}"), "list", choices=choices)
