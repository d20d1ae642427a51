"""The whole flow: cases → plan → sheets → bytes → check → files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from roc_workbook.cases import Cases
from roc_workbook.errors import CheckError
from roc_workbook.options import Options
from roc_workbook.output import key_path, refuse_unsafe, workbook_path, write_all
from roc_workbook.placement import Placement
from roc_workbook.planning import plan_workbook
from roc_workbook.progress import CHECKING, SAVING, Progress, silently
from roc_workbook.result import Result, result_values
from roc_workbook.sheets.book import full_book
from roc_workbook.sheets.exercise import exercise_book
from roc_workbook.sheets.model import Model
from roc_workbook.template import Template, load_template
from roc_workbook.verify.compare import verify
from roc_workbook.verify.exercise import verify_marking
from roc_workbook.xlsx.package import workbook_bytes


@dataclass(frozen=True)
class Checked:
    workbook: bytes
    students_copy: bytes | None
    values: dict[str, Any]


def build(
    cases: Cases, options: Options, template: Template, example: str = "", progress: Progress = silently
) -> Checked:
    progress("Computing")
    record, analyses = plan_workbook(cases, options, template, example)
    models = [Model(record, template, number, analysis) for number, analysis in enumerate(analyses, 1)]
    placement = Placement(full_book(models, cases.source.dropped))
    values = result_values(models, placement)
    if values["all_checks"] == template.text("marks.fail"):
        raise CheckError(
            "The sheets' figures disagree with Python's for the cases, so no workbook was written."
        )
    progress("Writing formulas")
    workbook = workbook_bytes(placement, template)
    progress(CHECKING)
    calculation = verify(workbook, placement)
    if not options.exercise:
        return Checked(workbook, None, values)
    exercise = Placement(exercise_book(models[0]))
    students_copy = workbook_bytes(exercise, template)
    verify_marking(verify(students_copy, exercise), exercise, calculation, placement, template)
    return Checked(workbook, students_copy, values)


def destinations(path: str | Path, options: Options, source: str | Path | None, force: bool) -> list[Path]:
    """The workbook; or the student's copy and then the key."""
    target = workbook_path(path)
    targets = [target, key_path(target)] if options.exercise else [target]
    refuse_unsafe(targets, [source, options.template], force)
    return targets


def deliver(
    cases: Cases,
    path: str | Path,
    options: Options,
    force: bool,
    example: str = "",
    progress: Progress = silently,
) -> Result:
    targets = destinations(path, options, cases.source.path, force)
    checked = build(cases, options, load_template(options.template), example, progress)
    progress(SAVING)
    # A file may have appeared during a long run.
    destinations(path, options, cases.source.path, force)
    if checked.students_copy is None:
        write_all({targets[0]: checked.workbook})
        return Result(targets[0], checked.values)
    write_all({targets[0]: checked.students_copy, targets[1]: checked.workbook})
    return Result(targets[0], checked.values | {"key_path": str(targets[1])})
