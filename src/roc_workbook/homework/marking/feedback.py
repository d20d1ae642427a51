"""A page for a student: what went wrong and where it began, what followed from it, and their points."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

from roc_workbook.common.arrays import is_number
from roc_workbook.common.text import cell_text, printable, shortened
from roc_workbook.homework.marking.grading import EMPTY, ERRORS, FOLLOWS, IMPOSSIBLE, WRONG, Marks
from roc_workbook.homework.marking.submission import Submission
from roc_workbook.homework.platforms.upload import Grade
from roc_workbook.homework.problem import COLUMNS, MEASURES, TASKS, Problem
from roc_workbook.layout.template import Template

_LONGEST_ENTRY = 30
_DECIMALS = 4


def feedback_text(submission: Submission, grade: Grade | None, template: Template) -> str:
    word = template.word
    paragraphs = [[submission.group or submission.student.name]]
    if submission.marks and submission.key:
        paragraphs += _Diagnosis(submission.key.problem, submission.marks, template).paragraphs()
        paragraphs.append(list(_points(submission, submission.marks, grade, template)))
    else:
        reason = "no_key" if "no_key" in submission.flags else "unreadable"
        paragraphs.append([word("feedback.not_marked", file=submission.file), word(f"feedback.{reason}")])
    return printable("\n\n".join("\n".join(lines) for lines in paragraphs) + "\n")


def _points(submission: Submission, marks: Marks, grade: Grade | None, template: Template) -> Iterator[str]:
    word, number = template.word, template.number
    if not submission.counts:
        if {"key", "other_variant"}.intersection(submission.flags):
            yield word("feedback.not_own")
        yield word("feedback.undecided")
        return
    for task, items in TASKS.items():
        if out_of := submission.out_of(items):
            name = word(f"gradebook.columns.{task}")
            yield word("feedback.task", task=name, points=number(submission.points(items)), out_of=out_of)
    if marks.given_back:
        yield word("feedback.given_back", points=number(marks.given_back))
    if marks.adjustment < marks.given_back:
        yield word("feedback.notation")
    yield word("feedback.total", points=number(submission.points()), out_of=submission.out_of())
    if grade:
        yield word("feedback.grade", grade=grade.points, maximum=grade.maximum)
    yield word("feedback.rule")


@dataclass(frozen=True)
class _Diagnosis:
    problem: Problem
    marks: Marks
    template: Template

    def paragraphs(self) -> list[list[str]]:
        word = self.template.word
        items = self.marks.verdicts
        named = []
        for mistake in self.marks.mistakes:
            first = next(item for item in items if mistake in self.marks.named[item])
            name, hint = word(f"mistakes.{mistake}.name"), word(f"mistakes.{mistake}.hint")
            named.append(f"{name} ({self._name(first)}). {hint}")
        errors = [line for item in items for line in self._first_error(item)]
        followed = [line for item in items for line in self._consequence(item)]
        paragraphs = [named, errors and [word("feedback.errors"), *errors]]
        paragraphs.append(followed and [word("feedback.followed"), *followed])
        return list(filter(None, paragraphs)) or [[word("feedback.all_right")]]

    def _first_error(self, item: str) -> Iterator[str]:
        """What was written and expected, and how that is worked out. Further errors are only counted."""
        word = self.template.word
        verdicts = self.marks.verdicts[item]
        rows = [row for row, verdict in enumerate(verdicts) if verdict in ERRORS]
        if not rows or self._inherits_failure(item):
            return
        if item in COLUMNS and set(verdicts) == {EMPTY}:
            row = rows[-1]
            yield f"  {self._name(item)}: {word('feedback.all_empty', expected=self._expected(item, row))}"
        else:
            row = rows[0]
            more = f" {word('feedback.more', count=len(rows) - 1)}" if rows[1:] else ""
            yield self._line(item, row) + more
        operands = [
            self._shown(numbers[row]) for numbers in self.problem.operands(item, self.problem.answers)
        ]
        yield "    " + word(f"feedback.how.{item}", **dict(zip("ab", operands, strict=False)))

    def _consequence(self, item: str) -> Iterator[str]:
        """An entry that follows from an error is told only if it has cost points."""
        word = self.template.word
        verdicts = self.marks.verdicts[item]
        if self._inherits_failure(item):
            yield self._line(item, verdicts.index(WRONG))
        elif IMPOSSIBLE in verdicts:
            yield f"{self._line(item, verdicts.index(IMPOSSIBLE))} {word('feedback.impossible')}"
        elif item not in COLUMNS and FOLLOWS in verdicts:
            yield f"{self._line(item, 0)} {word('feedback.half')}"

    def _inherits_failure(self, item: str) -> bool:
        """Whether its only errors are values such as #DIV/0!, after an error in an earlier item."""
        marks = self.marks
        first = next((each for each in marks.verdicts if set(ERRORS) & set(marks.verdicts[each])), item)
        cells = zip(marks.entries[item], marks.verdicts[item], strict=True)
        errors = [str(cell) for cell, verdict in cells if verdict in ERRORS]
        return item != first and bool(errors) and all(error.startswith("#") for error in errors)

    def _line(self, item: str, row: int) -> str:
        word = self.template.word
        place = self._name(item)
        if item in COLUMNS:
            score = self.template.number(self.problem.scores[row])
            place = word("feedback.where", column=place, scores=score)
        key = "feedback.left_empty" if self.marks.verdicts[item][row] == EMPTY else "feedback.written"
        written = self._shown(self.marks.entries[item][row])
        return f"  {place}: {word(key, written=written, expected=self._expected(item, row))}"

    def _name(self, item: str) -> str:
        if item in MEASURES:
            return self.template.word(f"tasks.singles.{item}")
        return self.template.word(f"{'working.columns' if item in COLUMNS else 'figures'}.{item}.label")

    def _expected(self, item: str, row: int) -> str:
        if item != "best_cutoff":
            return self._shown(self.problem.answers[item][row])
        best = compress(self.problem.scores, self.problem.best_rows)
        return f" {self.template.word('feedback.or')} ".join(map(self.template.number, best))

    def _shown(self, cell: object) -> str:
        if is_number(cell):
            return self.template.number(round(float(cell), _DECIMALS) + 0)
        return shortened(cell_text(cell), _LONGEST_ENTRY)
