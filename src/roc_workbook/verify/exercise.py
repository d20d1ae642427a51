"""Does the exercise with the key's answers, and with wrong ones, and looks at what it says."""

from collections.abc import Mapping
from typing import TypeAlias

from roc_workbook.arrays import Value, is_number
from roc_workbook.errors import CheckError
from roc_workbook.placement import PlacedTable, Placement
from roc_workbook.sheets.answers import SINGLE_ANSWERS, STEPS
from roc_workbook.template import Template
from roc_workbook.verify.engine import Calculation

Place: TypeAlias = tuple[str, int, int]
# Just beyond the rounding that the marking allows.
_SLIP = 0.002


def verify_marking(
    student: Calculation, exercise: Placement, key: Calculation, workbook: Placement, template: Template
) -> None:
    working, answers = exercise.tables["working"], workbook.tables["answers"]
    rows = len(working.table)
    entries: dict[str, dict[Place, Value]] = {
        step: dict(zip(_places(working, step, rows), _read(key, answers, step, rows), strict=True))
        for step in STEPS
    }
    for name in SINGLE_ANSWERS:
        entries[name] = {_place(exercise, f"your_{name}"): key.value(*_place(workbook, name))}

    def expect(mark: str, steps: Mapping[str, Mapping[Place, Value]], doing: str) -> None:
        for place, value in (entry for cells in steps.values() for entry in cells.items()):
            student.enter(*place, value)
        student.recalculate()
        for step in steps:
            if (said := student.value(*_place(exercise, f"feedback_{step}"))) != template.text(
                f"marks.{mark}"
            ):
                raise CheckError(
                    f"With {doing}, the exercise's step {step} says {said!r}, so it was not written."
                )

    expect("correct", entries, "the key's answers")
    (cutoff,) = entries["best_cutoff"]
    marked = list(zip(_read(key, answers, "score", rows), _read(key, answers, "best", rows), strict=True))
    expect(
        "correct",
        {"best_cutoff": {cutoff: next(score for score, best in marked if best)}},
        "another best cutoff",
    )
    wrong: dict[str, dict[Place, Value]] = {}
    for step, cells in entries.items():
        place, value = list(cells.items())[len(cells) // 2]
        wrong[step] = {place: value + _SLIP if is_number(value) else None}
    wrong["best_cutoff"] = {cutoff: next((score for score, best in marked if not best), "?")}
    expect("not_yet", wrong, "a wrong entry")


def _place(placement: Placement, name: str) -> Place:
    cell = placement.cells[name]
    return cell.sheet.name, cell.row, cell.column


def _places(table: PlacedTable, name: str, rows: int) -> list[Place]:
    found = table.find(name)
    assert found
    return [(table.sheet.name, table.first + row, found[0]) for row in range(rows)]


def _read(calculation: Calculation, table: PlacedTable, name: str, rows: int) -> list[Value]:
    return [calculation.value(*place) for place in _places(table, name, rows)]
