"""The cases as given: one plain table of inputs for all models, without a formula."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np

from roc_workbook.arrays import Array, objects, padded
from roc_workbook.cases.tally import COUNT_ROLES, WEIGHT_ROLES
from roc_workbook.errors import listing
from roc_workbook.layout.blocks import Cell, Column, Sheet, Validation
from roc_workbook.record.envelope import column_name
from roc_workbook.text import text_key
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.predictor import Predictor, text_width

_PRINTED_ROWS = 40
# Room for the filter button beside a header.
_BUTTON = 5
_LEAST_WIDTH = 75


def roles_of(predictor: Predictor) -> list[str]:
    """The columns of Data that a model reads."""
    table = predictor.table
    return list(dict.fromkeys([*table.tally.roles, *table.entries, "score"]))


def owner_suffix(predictor: Predictor, role: str) -> str:
    """Models share every column but their scores, unless their rows are apart."""
    return predictor.suffix if role == "score" or predictor.plan.study.design.rows_apart else ""


def _own_roles(predictor: Predictor) -> list[str]:
    return [role for role in roles_of(predictor) if owner_suffix(predictor, role) == predictor.suffix]


def data_name(predictor: Predictor, role: str) -> str:
    """The defined name of the whole column from which a model reads a role."""
    return f"data_{column_name(role)}{owner_suffix(predictor, role)}"


def headings_of(predictors: Sequence[Predictor]) -> dict[str, str]:
    """The headings of No. and of the inputs, by the defined names of their columns.

    No two are the same, since it is by its heading that a column is known to be in its place.
    """
    wanted = {
        data_name(predictor, role): _header(predictor, role)
        for predictor in predictors
        for role in _own_roles(predictor)
    }
    # The first model's scores come first, since without their heading none of the others can be found.
    wanted = {"data_scores": wanted["data_scores"]} | wanted
    wanted["data_numbers"] = predictors[0].word("data.columns.number.label")
    headings: dict[str, str] = {}
    for name, text in wanted.items():
        text = " ".join(text.split())
        candidates = chain([text], (f"{text} ({number})" for number in count(2)))
        taken = {*map(text_key, headings.values())}
        headings[name] = next(heading for heading in candidates if text_key(heading) not in taken)
    return headings


def data_sheet(predictors: Sequence[Predictor]) -> Sheet:
    first, rows = predictors[0], max(predictor.rows for predictor in predictors)
    plan, table = first.plan, first.table
    columns = [Column("number", np.arange(1, rows + 1), "line", 9, whole_name="data_numbers")]
    headings = headings_of(predictors)
    if table.ids is not None and (
        table.id_name or not np.array_equal(table.ids, columns[0].values[: len(table)])
    ):
        ids = Column("id", padded(table.ids, rows, None), "line", whole_name="data_ids")
        if table.id_name:
            ids = replace(
                ids,
                style="word input",
                width=text_width(table.ids),
                number_format="@",
                defined_name="input_ids",
            )
        columns.append(ids)
    columns += [_input(predictor, role, rows) for predictor in predictors for role in _own_roles(predictor)]
    headings["data_ids"] = table.id_name or first.word("data.columns.id.label")
    headers = [headings[column.whole_name] for column in columns]
    columns = [
        replace(c, width=max(c.width, min(40, len(h) + _BUTTON)))
        for c, h in zip(columns, headers, strict=True)
    ]

    widths = [column.width for column in columns]
    widths.append(max(2, _LEAST_WIDTH - sum(widths)))
    page = Page(first, "data", widths, (len(widths), 0, 0))
    kind = "folded" if plan.why_fixed == "folded" else "fixed" if plan.why_fixed else "live"
    page.open(" ".join([page.word(f"edit_{kind}"), *_legend(page, predictors)]), status="")
    printed = page.print_limit(len(table) or rows, _PRINTED_ROWS)
    cells = [Cell(header, "header") for header in headers]
    at = next(place for place, column in enumerate(columns) if column.name == "score")
    cells[at] = replace(cells[at], name="data_header", documented=True)
    page.add(*cells, heading=True, height=21)
    page.table("data", columns, printed_rows=printed or min(rows, _PRINTED_ROWS))
    return page.sheet("lesson_tab", freeze_heading=True, sortable=True)


def _legend(page: Page, predictors: Sequence[Predictor]) -> list[str]:
    tally = predictors[0].table.tally
    lines = []
    if "label" in tally.roles and not page.predictor.plan.study.design.one_vs_rest:
        lines.append(page.word("classes", positive=tally.positive_name, negative=tally.negative_name))
    if graded := [predictor for predictor in predictors if predictor.scale.grades]:
        grades = graded[0].scale.grades
        lines.append(page.word("grades", grades=listing(grades[:: graded[0].scale.sign], 30)))
    return lines


def _header(predictor: Predictor, role: str) -> str:
    if role == "score":
        return predictor.table.name
    given = (
        predictor.plan.source.columns.get(role)
        if predictor.plan.why_fixed != "folded" or role == "group"
        else None
    )
    header = given or predictor.word(f"data.columns.{role}.label")
    return f"{header} ({predictor.name})" if predictor.plan.study.design.rows_apart else header


def _input(predictor: Predictor, role: str, rows: int) -> Column:
    table, suffix = predictor.table, owner_suffix(predictor, role)

    def words(values: Array, message: str, choices: str) -> Column:
        validation = (
            Validation(predictor.word(f"validation.{message}"), "list", choices=choices) if choices else None
        )
        distinct = objects([*set(values.tolist())])
        # Typing 007 or 1-2 into such a column must not give a number or a date.
        as_text = any(isinstance(word, str) and word[:1] in "0123456789=+-#" for word in distinct)
        return Column(
            role, values, "word", text_width(distinct), validation=validation, number_format="@" * as_text
        )

    if role == "label":
        column = words(table.entries[role], role, "[^labels.word]" * (len(table.tally.labels) > 1))
    elif role == "group":
        column = words(objects([None, *table.groups])[table.entries[role]], role, "[^group_names.word]")
        if column.validation and predictor.plan.spare_groups:
            question = predictor.word("validation.new_group")
            column = replace(column, validation=replace(column.validation, message=question, only_warns=True))
    elif role == "score" and predictor.scale.grades:
        column = replace(
            words(predictor.shown(table.scores), "grade", f"[^grades{suffix}.word]"), number_format="@"
        )
    elif role in COUNT_ROLES:
        column = Column(
            role,
            table.entries[role],
            validation=Validation(predictor.word("validation.count"), "whole", 0, 1e15),
        )
    elif role in WEIGHT_ROLES:
        column = Column(
            role,
            table.entries[role],
            "score",
            validation=Validation(predictor.word("validation.weight"), low=0),
        )
    else:
        values, number = (
            table.entries.get(role, table.scores),
            Validation(predictor.word("validation.number")),
        )
        column = Column(role, values, "score", max(12, predictor.score_width), validation=number)
        column = replace(column, number_format=predictor.score_format if role == "score" else "")
    editable = role in table.tally.roles or not predictor.plan.why_fixed
    return replace(
        column,
        name=role + suffix,
        content=padded(column.values, rows, None),
        style=column.style + " input" * editable,
        defined_name=f"input_{column_name(role)}{suffix}",
        whole_name=data_name(predictor, role),
    )
