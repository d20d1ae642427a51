"""One returned file: whose it is, which variant it holds, and its marks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from roc_workbook.errors import InputError
from roc_workbook.homework.entries import Returned
from roc_workbook.homework.grading import Marks, grade
from roc_workbook.homework.identity import ClassList, platform_name
from roc_workbook.homework.keys import Key, datum
from roc_workbook.homework.returned import Opener, content_of
from roc_workbook.homework.roster import Student


@dataclass
class Submission:
    # Empty for a student who handed in nothing.
    file: str
    student: Student
    # The student's own key, if there was a class list, and the key of the data that the file holds.
    own_key: Key | None = None
    key: Key | None = None
    marks: Marks | None = None
    flags: list[str] = field(default_factory=list)

    @property
    def points(self) -> int | None:
        return sum(self.marks.points.values()) if self.marks else None

    @property
    def person(self) -> object:
        """Two students on a class list may have one name."""
        return self.own_key or self.student


class Marker:
    def __init__(self, keys: Sequence[Key]) -> None:
        self._class_list = ClassList(keys)
        self._given = {
            key: [
                tuple(map(datum, row))
                for row in zip(p.scores, p.positives.tolist(), p.negatives.tolist(), strict=True)
            ]
            for key in keys
            for p in [key.problem]
        }
        self._forms = {key.form for key in keys}
        self._rows = {key: {*rows} for key, rows in self._given.items()}

    def mark(self, path: str, opener: Opener) -> Submission:
        named, flags = self._class_list.named_by(path), []
        key = marks = None
        try:
            returned = Returned(path, content_of(path, opener))
        except InputError:
            flags.append("unreadable")
        else:
            if key := self._recognised(returned, named):
                marks = grade(key.problem, returned.entries(key))
                flags += self._changes(returned, key)
            else:
                flags.append("no_key")
        platform = platform_name(path)
        # A file that names nobody is taken for that of the student whose variant it holds.
        own = key if key in named or not (named or platform) else named[0] if named else None
        if own and own.student:
            flags += ["other_variant"] * (key not in (None, own))
            return Submission(path, own.student, own, key, marks, flags)
        flags += ["not_on_list"] * bool(self._class_list and platform)
        return Submission(
            path, Student(platform or path.removesuffix(PurePosixPath(path).suffix)), None, key, marks, flags
        )

    def _recognised(self, returned: Returned, named: Sequence[Key]) -> Key | None:
        """The key that shares the most rows with the file's table, if that is over half of them."""
        forms = self._forms
        rows = {form: {*returned.given_rows(form).values()} for form in forms}
        thresholds = {form: returned.threshold(form) for form in forms if rows[form]}

        def likeness(key: Key) -> tuple[float, bool, bool, bool]:
            given, found = self._rows[key], rows[key.form]
            share = len(given & found) / max(len(given), len(found))
            return (
                share,
                complete[key.form],
                thresholds.get(key.form) == datum(key.problem.threshold),
                key in named,
            )

        complete = {form: bool(rows[form]) and not returned.lacks_labels(form) for form in forms}
        # One quick pass rules out nearly all keys of a large class.
        seen = set().union(*rows.values())
        close = [key for key, given in self._rows.items() if 2 * len(given & seen) > len(given)]
        key = max(close, key=likeness, default=None)
        return key if key and likeness(key)[0] > 0.5 else None

    def _changes(self, returned: Returned, key: Key) -> list[str]:
        if returned.lacks_labels(key.form):
            return ["altered_layout"]
        same = (
            [*returned.given_rows(key.form).values()] == self._given[key]
            and returned.threshold(key.form) == datum(key.problem.threshold)
            and returned.cases(key.form) in (None, key.cases)
        )
        return [] if same else ["altered_data"]
