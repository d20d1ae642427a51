"""The teacher's keys: what each exercise gave, whom it was for, and the labels beside its entries."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from roc_workbook.arrays import Value, is_number, number_or_nan
from roc_workbook.check.saved import SavedWorkbook
from roc_workbook.errors import InputError
from roc_workbook.homework.problem import COLUMNS, GIVEN, SINGLES, Problem
from roc_workbook.homework.roster import Student
from roc_workbook.stats.confusion import COUNTS
from roc_workbook.text import cell_text, text_key


@dataclass(frozen=True)
class Form:
    """The words by which entries are found. Defined names would follow a cell that is cut and pasted."""

    # Pairs of a step and its label.
    columns: tuple[tuple[str, str], ...]
    singles: tuple[tuple[str, str], ...]
    # Format 1 has each single answer to the right of its label, and not under it.
    singles_beside: bool
    data_sheet: str
    data_headers: tuple[tuple[str, str], ...]

    @property
    def steps(self) -> list[str]:
        return [step for step, _ in (*self.columns, *self.singles) if step in (*COLUMNS, *SINGLES)]


@dataclass(frozen=True, eq=False)
class Key:
    path: Path
    problem: Problem
    form: Form
    cases: Counter[tuple[str, ...]]
    student: Student | None

    @property
    def name(self) -> str:
        """That of the student's file."""
        return self.path.stem.removesuffix("-key")

    @property
    def is_personal(self) -> bool:
        """Whether it is one variant of a set, and not an exercise for the whole class."""
        return bool(self.student or re.fullmatch(r"variant-\d+", self.name))


def datum(cell: object) -> str:
    """A given value, as far as every program keeps it."""
    return f"{float(f'{cell:.15g}') + 0:.12g}" if is_number(cell) else text_key(cell_text(cell))


def read_keys(place: Path) -> list[Key]:
    """A folder may hold other workbooks too."""
    if not place.exists():
        raise InputError(f"{place}: there is no such folder or key. Check --keys.")
    keys = []
    for path in sorted(place.rglob("[!~.]*.xlsx")) if place.is_dir() else [place]:
        try:
            keys.append(_read_key(path))
        except InputError:
            if path.stem.endswith("-key"):
                raise
    if not keys:
        raise InputError(
            f"{place}: no key was found. --keys takes the folder of keys that --roster or --variants wrote, "
            "or the key of an --exercise."
        )
    return keys


def _read_key(path: Path) -> Key:
    saved = SavedWorkbook(path)
    try:
        problem, columns, singles = _format_2(saved) if "your_tp" in saved.names else _format_1(saved)
        inputs = {name: span for name, span in saved.names.items() if name.startswith("input_")}
        data = inputs["input_scores"].sheet
        headers = {name: saved.rows(data)[span.first - 2][span.column - 1] for name, span in inputs.items()}
        form = Form(_labels(columns), _labels(singles), "your_tp" not in saved.names, data, _labels(headers))
        name, student_id = (cell_text(_named(saved, f"student_{part}")) for part in ("name", "id"))
    except (LookupError, StopIteration, TypeError, ValueError):
        raise InputError(
            f"{path} is not the key of an exercise, or has been damaged. Make it again."
        ) from None
    cases = counted_cases([saved.stored(span) for span in inputs.values()])
    return Key(path, problem, form, cases, Student(name, student_id) if name else None)


def counted_cases(columns: Sequence[Sequence[object]]) -> Counter[tuple[str, ...]]:
    return Counter(case for row in zip(*columns, strict=True) if any(case := tuple(map(datum, row))))


def _labels(cells: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    return tuple((name, datum(cell)) for name, cell in cells.items())


def _named(saved: SavedWorkbook, name: str) -> Any:
    return saved.stored(saved.names[name])[0] if name in saved.names else None


def _given(rows: Sequence[Sequence[Any]]) -> tuple[list[Value], Any, Any]:
    scores, positives, negatives = zip(*(row[: len(GIVEN)] for row in rows), strict=True)
    return list(scores), np.array(positives, dtype=np.int64), np.array(negatives, dtype=np.int64)


def _format_2(saved: SavedWorkbook) -> tuple[Problem, dict[str, object], dict[str, object]]:
    table = saved.names["your_tp"]
    rows = saved.rows(table.sheet)

    def label(name: str, rows_up: int) -> object:
        return rows[saved.names[name].first - 1 - rows_up][saved.names[name].column - 1]

    problem = Problem(
        *_given(rows[table.first - 1 : table.last]),
        _named(saved, "given_threshold"),
        int(_named(saved, "flagged_rows")),
        number_or_nan(_named(saved, "row_order_auc")),
    )
    columns = dict(zip(GIVEN, rows[table.first - 3], strict=False))
    columns |= {step: label(f"your_{step}", 2) for step in COLUMNS}
    singles = {
        "threshold": label("given_threshold", 1),
        **{step: label(f"your_{step}", 1) for step in SINGLES},
    }
    return problem, columns, singles


def _format_1(saved: SavedWorkbook) -> tuple[Problem, dict[str, object], dict[str, object]]:
    """Its Answers sheet follows edits, so the threshold comes from the record."""
    (plan,) = saved.record.content["plans"]
    rows, steps = saved.rows(saved.sheets[1]), COLUMNS[:-1]
    start = next(number for number, row in enumerate(rows) if row[3:10] == [0] * len(steps))
    scores, positives, negatives = _given(rows[start + 1 : start + 1 + plan["distinct_scores"]])
    flagged = plan["figures"]["true_positives"] + plan["figures"]["false_positives"]
    flagged_rows = int(np.searchsorted(np.cumsum(positives + negatives), flagged, side="right"))
    labels = (row[0] for row in rows[3:])
    return (
        Problem(scores, positives, negatives, plan["threshold"], flagged_rows),
        dict(zip((*GIVEN, *steps), rows[start - 1], strict=False)),
        dict(zip(("roc_auc", "threshold", *COUNTS, "best_cutoff"), labels, strict=False)),
    )
