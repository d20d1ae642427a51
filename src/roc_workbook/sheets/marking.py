"""Marks the student's entries by fingerprint, so that the file holds no answer.

A fingerprint deters looking. It is no secret from someone who works the formula backwards.
"""

from collections.abc import Mapping
from dataclasses import astuple

import numpy as np

from roc_workbook.arrays import Array, Floats, Ints
from roc_workbook.layout import Cell, Column, Formula, PrintEnd, Sheet
from roc_workbook.sheets.answers import STEPS, step_values
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.roc_chart import line_table
from roc_workbook.stats.cutoffs import best_points
from roc_workbook.stats.headlines import COUNTS

_PRIME, _FACTOR, _OFFSET = 999_983, 48_271, 1_000_000
# How far a typed cutoff may lie from the nearest score: it may be rounded to three decimals.
_CUTOFF_REACH = 0.00050001
MARKED_CELLS = ("roc_auc", *COUNTS)


def _fingerprint(thousandths: Array, salts: Ints) -> Ints:
    return np.asarray(_OFFSET + (thousandths.astype(np.int64) % _PRIME * _FACTOR + salts) % _PRIME)


def _fingerprint_text(cell: str, salt: str) -> str:
    thousandths = f"ROUND(ROUND({cell}*1000,6),0)"
    scrambled = f"{_OFFSET}+MOD(MOD({thousandths},{_PRIME})*{_FACTOR}+{salt},{_PRIME})"
    return f"IF(ISNUMBER({cell}),IFERROR({scrambled},0),0)"


def _accepted(answers: Floats, salts: Ints) -> tuple[Ints, Ints]:
    """The answer to three decimals, with a half rounded down and up."""
    thousandths = np.round(answers * 1000.0, 6)
    return _fingerprint(np.ceil(thousandths - 0.5), salts), _fingerprint(np.floor(thousandths + 0.5), salts)


def _salt(step: int) -> int:
    return 104_729 + 7_919 * step


def marking_sheet(model: Model) -> Sheet:
    """As handed out, with no entry made."""
    rows = model.curve.distinct_scores
    numbers, zeros = np.arange(1, rows + 1), np.zeros(rows)
    columns = [Column("number", numbers, "count working")]
    for step, (name, values) in enumerate(step_values(model).items()):
        down, up = _accepted(values[1:], numbers * _salt(step))
        given = _fingerprint_text(f"[working.{name}:same]", f"[number]*{_salt(step)}")
        columns += [
            Column(name, Formula(given, zeros), "line working"),
            Column(f"{name}_down", down, "line working"),
            Column(f"{name}_up", up, "line working"),
        ]
    columns += _cutoff_columns(model, numbers)
    drawn = "IF(COUNT([working.fpr:same],[working.tpr:same])=2,[working.{0}:same],[{1}:above])"
    columns += [
        Column(axis, Formula(drawn.format(rate, axis), zeros), "rate working", start=0)
        for axis, rate in (("x", "fpr"), ("y", "tpr"))
    ]
    page = Page(model, "marking", [12] * 8, (1, 1, 6))
    page.open(status=False)
    page.blocks.append(PrintEnd())
    page.table("marks", columns, has_start_row=True)
    page.gap()
    _single_marks(page)
    line_table(page, "diagonal", (0, 0), (1, 1))
    return page.sheet()


def _cutoff_columns(model: Model, numbers: Ints) -> list[Column]:
    """The typed cutoff picks the nearest score, and that row's fingerprint says whether it is a best one."""
    entry, salt = "[your_best_cutoff]", _salt(len(STEPS))
    distance = f"IF(ISNUMBER({entry}),ABS({entry}-[working.score:same]),1)"
    if model.plan.grades:
        distance = f"IFERROR(IF(TRIM({entry})=[working.score:same],0,1),1)"
    picked = f"AND([distance]=MIN([marks.distance]),[distance]<={_CUTOFF_REACH})"
    best = _fingerprint(1000 * best_points(model.curve)[1:], numbers * salt)
    return [
        Column("distance", Formula(distance, np.ones(len(numbers))), "plain working"),
        Column(
            "picked",
            Formula(f"IF({picked},{_fingerprint_text('1', f'[number]*{salt}')},0)", np.zeros(len(numbers))),
            "line working",
        ),
        Column("best", best, "line working"),
    ]


def _single_marks(page: Page) -> None:
    model = page.model
    answers: Mapping[str, float] = {
        "roc_auc": model.curve.auc,
        **dict(zip(COUNTS, astuple(model.confusion), strict=True)),
    }
    for step, name in enumerate(MARKED_CELLS, len(STEPS) + 1):
        down, up = (int(mark[0]) for mark in _accepted(np.array([answers[name]]), np.array([_salt(step)])))
        given = Formula(_fingerprint_text(f"[your_{name}]", str(_salt(step))), 0)
        page.add(
            Cell(given, "line working", name=f"mark_{name}", local=True),
            Cell(down, "line working", name=f"mark_{name}_down", local=True),
            Cell(up, "line working", name=f"mark_{name}_up", local=True),
        )


def rows_right(step: str) -> str:
    """A formula for the number of right entries in a column of the working."""
    given = f"[marks.{step}]"
    return f"SUMPRODUCT(--(({given}=[marks.{step}_down])+({given}=[marks.{step}_up])>0))"


def entry_right(name: str) -> str:
    """A condition that holds when a single entry is right."""
    if name == "best_cutoff":
        return "SUMPRODUCT(--([marks.picked]=[marks.best]))>0"
    return f"OR([mark_{name}]=[mark_{name}_down],[mark_{name}]=[mark_{name}_up])"
