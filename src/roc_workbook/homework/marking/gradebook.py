"""The marks as a workbook and as a table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from roc_workbook.common.arrays import objects
from roc_workbook.common.text import printable
from roc_workbook.homework.marking.submission import Submission
from roc_workbook.homework.mistakes import MISTAKES
from roc_workbook.homework.platforms.file_names import file_stems
from roc_workbook.homework.problem import TASKS
from roc_workbook.layout.blocks import Book, Cell, Column, Count, Formula, Row, Sheet, Table
from roc_workbook.layout.placement import Placement
from roc_workbook.layout.template import Template
from roc_workbook.layout.terms import literal
from roc_workbook.xlsx import sizing
from roc_workbook.xlsx.verify import checked_bytes

_WIDEST_TEXT = 100


class Gradebook:
    """The sheet of marks has a row for each submission, and all else a row for each student."""

    def __init__(self, submissions: Sequence[Submission], template: Template) -> None:
        self._rows = sorted(submissions, key=lambda submission: submission.student.name.casefold())
        self._template = template

    # The workbook

    def workbook(self, paper: str) -> bytes:
        sheets = self._marks_sheet(), self._mistakes_sheet()
        book = Book(self._template.word("gradebook.title"), sheets, paper, self._template.word("page.header"))
        content, _ = checked_bytes(Placement(book), self._template)
        return content

    def _marks_sheet(self) -> Sheet:
        rows = self._rows
        word = self._template.word
        by_task = {task: [row.points(items) for row in rows] for task, items in TASKS.items()}
        by_task["adjustment"] = [row.marks.adjustment if row.marks else None for row in rows]
        parts = [
            Column(name, objects(points), "halves input", 13, editable=True)
            for name, points in by_task.items()
        ]
        cells = f"[{parts[0].name}]:[{parts[-1].name}]"
        total = Formula(f'IF(COUNT({cells})=0,"",SUM({cells}))', objects([row.points() for row in rows]))
        points = [*parts, Column("points", total, "halves strong", 8)]
        share = Formula('IFERROR([points]/[out_of],"")', objects([_share(row) for row in rows]))
        main = [
            *self._student_columns(rows),
            *points,
            Column("out_of", objects([row.out_of() for row in rows]), width=8),
            Column("share", share, "percent", 9),
            Column(
                "counted", objects(list(map(self._whether_it_counts, rows))), "word input", 13, editable=True
            ),
        ]
        printed = [
            *main,
            _text_column("variant", [row.key.name if row.key else "" for row in rows]),
            _text_column("flags", [row.in_words(row.flags, self._template) for row in rows]),
        ]
        columns = [*printed, _text_column("file", [row.file for row in rows])]
        headings = [word(f"gradebook.columns.{column.name}") for column in columns]
        averages = [self._average(column) for column in points]
        return self._sheet("gradebook", columns, headings, averages, len(main), len(printed))

    def _whether_it_counts(self, row: Submission) -> str:
        return self._template.word(
            "marks.yes" if row.counts else "gradebook.undecided" if row.is_undecided else "marks.no"
        )

    def _average(self, column: Column) -> Cell:
        """The average over the files that count."""
        values = compress(column.values.tolist(), (row.counts for row in self._rows))
        numbers = [value for value in values if value is not None]
        yes = literal(self._template.word("marks.yes")).text
        text = f'IFERROR(AVERAGEIF([gradebook.counted],{yes},[gradebook.{column.name}]),"")'
        return Cell(Formula(text, float(np.mean(numbers)) if numbers else ""), "halves start")

    def _mistakes_sheet(self) -> Sheet:
        columns = self._student_columns(self._first_rows)
        headings = [self._template.word(f"gradebook.columns.{column.name}") for column in columns]
        sums = []
        for name in MISTAKES:
            made = [1 if row.marks and name in row.marks.mistakes else None for row in self._first_rows]
            columns.append(Column(name, objects(made), width=15))
            headings.append(self._template.word(f"mistakes.{name}.name"))
            sums.append(Cell(Count(f"SUM([mistake_counts.{name}])", made.count(1)), "count strong start"))
        return self._sheet("mistake_counts", columns, headings, sums, len(columns), len(columns))

    def _student_columns(self, rows: Sequence[Submission]) -> list[Column]:
        return [
            _text_column("student", [row.student.name for row in rows], least_width=16),
            _text_column("id", [row.student.id for row in rows]),
        ]

    def _sheet(
        self,
        key: str,
        columns: Sequence[Column],
        headings: Sequence[str],
        summary: Sequence[Cell],
        title_span: int,
        printed_columns: int,
    ) -> Sheet:
        """A table under a row that sums it up. The summary's cells start after the student's name and id."""
        blocks = (
            Row((Cell(self._template.word(f"{key}.title"), "title", title_span),)),
            Row((Cell(self._template.word(f"{key}.intro"), "intro", title_span),)),
            Row((Cell(self._template.word(f"{key}.summary"), "label strong start", 2), *summary)),
            Row(tuple(Cell(heading, "header") for heading in headings), heading=True),
            Table(key, tuple(columns)),
        )
        # Only the columns that have a width are printed.
        widths = tuple(column.width for column in columns[:printed_columns])
        sheet = Sheet(self._template.word(f"{key}.sheet"), widths, blocks, freeze_heading=True, sortable=True)
        return sizing.with_room_for_words(sheet, self._template)

    # The table

    @cached_property
    def _first_rows(self) -> list[Submission]:
        return [row for row in self._rows if row.is_first]

    @cached_property
    def feedback_names(self) -> dict[Submission, str]:
        """For each student who handed in a file, the one that goes first, and the name of its feedback."""
        rows = [row for row in self._first_rows if row.file]
        stems = file_stems(f"{row.student.name} {row.student.id}" for row in rows)
        return {row: f"{stem}.txt" for row, stem in zip(rows, stems, strict=True)}

    def table(self) -> Iterator[list[object]]:
        """The header and the rows of marks.csv. What could not be marked stays empty."""
        yield [
            "student",
            "id",
            "points",
            "out_of",
            *TASKS,
            "flags",
            "file",
            "feedback",
            "adjustment",
            "counted",
        ]
        flags: dict[object, list[str]] = defaultdict(list)
        for row in self._rows:
            flags[row.person] += row.flags
        for row in self._first_rows:
            yield [
                printable(row.student.name),
                printable(row.student.id),
                row.points(),
                row.out_of(),
                *(row.points(items) for items in TASKS.values()),
                " ".join(dict.fromkeys([*row.flags, *flags[row.person]])),
                printable(row.file),
                self.feedback_names.get(row),
                float(row.marks.adjustment) if row.marks else None,
                self._whether_it_counts(row),
            ]


def _share(row: Submission) -> float | None:
    points, out_of = row.points(), row.out_of()
    return points / out_of if points is not None and out_of else None


def _text_column(name: str, texts: Sequence[str], least_width: float = 8) -> Column:
    longest = max(len(text) for text in texts)
    width = max(least_width, 2 + min(longest, _WIDEST_TEXT))
    return Column(name, objects([printable(text) for text in texts]), "entry", width, number_format="@")
