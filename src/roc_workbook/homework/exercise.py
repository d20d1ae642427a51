"""One exercise: the student's copy and its key, both checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from roc_workbook.homework.problem import Problem
from roc_workbook.homework.roster import Student
from roc_workbook.homework.self_marking import SelfMarking
from roc_workbook.homework.worksheet import Answers, Worksheet, given_cases
from roc_workbook.layout.blocks import Book, Sheet
from roc_workbook.layout.placement import Placement
from roc_workbook.progress import Progress, silently
from roc_workbook.stats.conventions import aucs_by_convention
from roc_workbook.workbook.book import SHEETS, SheetKind, placed_workbook
from roc_workbook.workbook.page import Helpers
from roc_workbook.workbook.plan import Plan
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.results import result_values
from roc_workbook.xlsx.verify import checked_bytes


@dataclass(frozen=True)
class Exercise:
    students_copy: bytes
    key: bytes
    problem: Problem
    values: dict[str, Any]


def exercise_of(plan: Plan, student: Student | None = None, progress: Progress = silently) -> Exercise:
    """A copy for a named student is for marks, so it gives no feedback."""
    (predictor,) = Predictor.all_of(plan)
    problem, name = _problem(plan), student.name if student else ""

    def answers(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
        page = helpers.section("for_marking")
        page.figure("student_id", student.id if student else None, "word", documented=True, verbatim=True)
        page.figure("flagged_rows", problem.flagged, "count", documented=True)
        if not np.isnan(problem.row_order_auc):
            page.figure("row_order_auc", problem.row_order_auc, documented=True)
        return Answers(predictor, problem, name).sheet()

    key = placed_workbook([predictor], [*SHEETS, SheetKind("answers", answers, in_front=True)])
    key_bytes, _ = checked_bytes(key, plan.template, progress)

    worksheet = Worksheet(predictor, problem, name) if student else SelfMarking(predictor, problem)
    sheets = [worksheet.sheet(), given_cases(predictor)]
    if isinstance(worksheet, SelfMarking):
        sheets.append(worksheet.marking_sheet())
    copy = Placement(Book(worksheet.title(), tuple(sheets), key.book.paper, key.book.page_header))
    copy_bytes, calculation = checked_bytes(copy, plan.template, progress)
    if isinstance(worksheet, SelfMarking):
        worksheet.verify(calculation, copy)
    return Exercise(copy_bytes, key_bytes, problem, result_values([predictor], key))


def _problem(plan: Plan) -> Problem:
    """From the cases as given, since a folded key has fewer rows."""
    ranked, threshold = plan.study.ranked_tables[0], plan.study.inputs[0]["threshold"]
    curve, scale = ranked.curve, ranked.table.scale
    return Problem(
        scale.shown(curve.cutoffs[1:]).tolist(),
        curve.positives[1:],
        curve.negatives[1:],
        scale.show(threshold),
        ranked.point_at(threshold),
        aucs_by_convention(ranked, False, (0, 0)).get("row_order", np.nan),
    )
