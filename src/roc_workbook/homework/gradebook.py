"""The marks as a workbook, as a table for import, and as a few lines for each student."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from roc_workbook.arrays import Array, Value, objects
from roc_workbook.errors import listing
from roc_workbook.homework.grading import EMPTY, WRONG, worth
from roc_workbook.homework.mistakes import MISTAKES
from roc_workbook.homework.problem import COLUMNS, TASKS
from roc_workbook.homework.submission import Submission
from roc_workbook.layout.blocks import Book, Cell, Column, Count, Formula, Row, Sheet, Table
from roc_workbook.layout.placement import Placement
from roc_workbook.layout.template import COMMON_FIELDS, Template
from roc_workbook.text import cell_text, printable
from roc_workbook.xlsx.verify import checked_bytes


def out_of(submission: Submission, task: str = "") -> int | None:
    steps = submission.key.form.steps if submission.key else []
    return worth([step for step in steps if not task or step in TASKS[task]]) or None


def _points(submission: Submission, task: str) -> int | None:
    return submission.marks.of_task(task) if submission.marks and out_of(submission, task) else None


class Gradebook:
    def __init__(self, rows: Sequence[Submission], template: Template) -> None:
        self._rows, self._template = rows, template

    def _word(self, key: str, **fields: object) -> str:
        return self._template.text(key).format_map(dict.fromkeys(COMMON_FIELDS, "") | fields)

    def _flags(self, row: Submission) -> str:
        owner = row.key.student.name if row.key and row.key.student else ""
        return " ".join(self._word(f"flags.{flag}", owner=owner) for flag in row.flags)

    # The workbook

    def workbook(self, paper: str) -> bytes:
        sheets = self._marks_sheet(), self._mistakes_sheet()
        book = Book(self._word("gradebook.title"), sheets, paper, self._word("page.header"))
        return checked_bytes(Placement(book), self._template)[0]

    def _marks_sheet(self) -> Sheet:
        rows = self._rows
        tasks = [
            Column(task, objects([_points(row, task) for row in rows]), "count input", 13) for task in TASKS
        ]
        cells = f"[{tasks[0].name}]:[{tasks[-1].name}]"
        total = Count(f'IF(COUNT({cells})=0,"",SUM({cells}))', objects([row.points for row in rows]))
        shares = objects(
            [row.points / most if row.points is not None and (most := out_of(row)) else None for row in rows]
        )
        scored = [*tasks, Column("points", total, "count strong", 8)]
        columns = [
            *self._students(),
            *scored,
            Column("out_of", objects([*map(out_of, rows)]), width=8),
            Column("share", Formula('IFERROR([points]/[out_of],"")', shares), "percent", 9),
        ]
        notes = [
            _texts("variant", [row.key.name if row.key else "" for row in rows]),
            _texts("flags", [*map(self._flags, rows)]),
            _texts("file", [row.file for row in rows]),
        ]
        means = [
            Cell(Formula(f'IFERROR(AVERAGE([gradebook.{c.name}]),"")', _mean(c.values)), "halves start")
            for c in scored
        ]
        labels = [self._word(f"gradebook.columns.{column.name}") for column in (*columns, *notes)]
        return self._sheet("gradebook", [*columns, *notes], labels, means, len(columns))

    def _mistakes_sheet(self) -> Sheet:
        made = [
            Column(
                name,
                objects([1 if row.marks and name in row.marks.mistakes else None for row in self._rows]),
                width=15,
            )
            for name in MISTAKES
        ]
        sums = [
            Cell(Count(f"SUM([mistake_counts.{c.name}])", c.values.tolist().count(1)), "count strong start")
            for c in made
        ]
        labels = [self._word(f"gradebook.columns.{name}") for name in ("student", "id")]
        labels += [self._word(f"mistakes.{name}.name") for name in MISTAKES]
        return self._sheet("mistake_counts", [*self._students(), *made], labels, sums, len(labels))

    def _students(self) -> list[Column]:
        students = [row.student for row in self._rows]
        return [_texts("student", [s.name for s in students], 16), _texts("id", [s.id for s in students])]

    def _sheet(
        self, key: str, columns: Sequence[Column], labels: Sequence[str], summary: Sequence[Cell], span: int
    ) -> Sheet:
        blocks = (
            Row((Cell(self._word(f"{key}.title"), "title", span),)),
            Row((Cell(self._word(f"{key}.intro"), "intro", span),)),
            Row((Cell(self._word(f"{key}.summary"), "label strong start", 2), *summary)),
            Row(tuple(Cell(label, "header") for label in labels), 33, heading=True),
            Table(key, tuple(columns)),
        )
        # A file's path runs on beyond the printed columns.
        widths = tuple(column.width for column in columns if column.name != "file")
        return Sheet(self._word(f"{key}.sheet"), widths, blocks, freeze_heading=True, sortable=True)

    # Text

    def table(self, feedback_files: Sequence[str]) -> Iterator[list[object]]:
        """One row for each student, with the best of their files. What could not be marked stays empty."""
        yield ["student", "id", "points", "out_of", *TASKS, "flags", "file", "feedback"]
        for row, feedback in zip(self.by_student(), feedback_files, strict=True):
            tasks = (_points(row, task) for task in TASKS)
            name, own_id, file = map(printable, (row.student.name, row.student.id, row.file))
            yield [name, own_id, row.points, out_of(row), *tasks, " ".join(row.flags), file, feedback]

    def by_student(self) -> list[Submission]:
        best: dict[object, Submission] = {}
        for row in self._rows:
            best[row.person] = max(
                best.get(row.person, row), row, key=lambda r: (r.points is not None, r.points or 0)
            )
        return list(best.values())

    def feedback(self, row: Submission) -> str:
        lines = [row.student.name, ""]
        if not (row.marks and row.key):
            return printable("\n".join([*lines, self._word("feedback.not_marked", file=row.file), ""]))
        lines.append(self._word("feedback.total", points=row.points, out_of=out_of(row)))
        scores = [*map(cell_text, row.key.problem.scores)]
        for task in (task for task in TASKS if out_of(row, task)):
            name = self._word(f"gradebook.columns.{task}")
            lines += [
                "",
                self._word("feedback.task", task=name, points=_points(row, task), out_of=out_of(row, task)),
            ]
            for step in (step for step in TASKS[task] if step in row.marks.verdicts):
                verdicts = np.array(row.marks.verdicts[step])
                for verdict in (verdict for verdict in (*MISTAKES, WRONG, EMPTY) if verdict in verdicts):
                    lines.append("  " + self._remark(step, verdict, [*compress(scores, verdicts == verdict)]))
        return printable("\n".join([*lines, "", self._word("feedback.rule"), ""]))

    def _remark(self, step: str, verdict: str, scores: Sequence[str]) -> str:
        where = self._word(f"working.columns.{step}.label" if step in COLUMNS else f"figures.{step}.label")
        if step in COLUMNS:
            where = self._word("feedback.where", column=where, scores=listing(scores, 4))
        if verdict in MISTAKES:
            return (
                f"{where}: {self._word(f'mistakes.{verdict}.name')}. {self._word(f'mistakes.{verdict}.hint')}"
            )
        return f"{where}: {self._word(f'feedback.{verdict}')}"


def _texts(name: str, texts: Sequence[str], least: float = 8) -> Column:
    values = objects([*map(printable, texts)])
    return Column(name, values, "entry", max(least, 2 + min(100, max(map(len, texts)))), number_format="@")


def _mean(values: Array) -> Value:
    numbers = [value for value in values.tolist() if value is not None]
    return float(np.mean(numbers)) if numbers else ""
