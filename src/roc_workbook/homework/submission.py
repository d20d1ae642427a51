"""One returned file: whose it is, which exercise it holds, and its marks."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from roc_workbook.errors import InputError
from roc_workbook.homework.entries import ReturnedWorkbook, ReturnedWorksheet
from roc_workbook.homework.grading import Marks, grade, worth
from roc_workbook.homework.keys import Headings, Key
from roc_workbook.homework.problem import ITEMS
from roc_workbook.homework.roster import Student

# Moodle exports a file as "Student A_12345_assignsubmission_file/mine.xlsx".
_NAME_FROM_PLATFORM = re.compile(r"([^/]+?)_\d+_assignsubmission_")
# A shorter id could be any number in a file's name.
_SHORTEST_TELLING_ID = 4


@dataclass
class Submission:
    """A row of the gradebook: a returned file, or a student who handed in none."""

    # The file's path in the folder or zip, or empty.
    file: str
    student: Student
    # The key that was made for this student, if there was a class list.
    own_key: Key | None = None
    # The key of the exercise that the file holds, by which it was marked.
    key: Key | None = None
    marks: Marks | None = None
    # Reasons to look at the file. The template describes each under [flags].
    flags: list[str] = field(default_factory=list)

    @property
    def person(self) -> Key | Student:
        """What tells this student from all others. Two on a class list may have the same name."""
        return self.own_key or self.student

    def points(self, items: Sequence[str] = ITEMS) -> int | None:
        """The points earned for these items. None if they were not asked for, or could not be marked."""
        if not self.marks or not self.out_of(items):
            return None
        return sum(self.marks.points.get(item, 0) for item in items)

    def out_of(self, items: Sequence[str] = ITEMS) -> int | None:
        """The most that these items could earn. None if they were not asked for, or there is no key."""
        if not self.key:
            return None
        return worth(item for item in self.key.headings.items if item in items) or None


class Marker:
    """Marks files against a set of keys. It knows the student by a file's path, and the key by its data."""

    def __init__(self, keys: Sequence[Key]) -> None:
        self._class_list = {key: _Listed.of(key, key.student) for key in keys if key.student}
        self._given_rows = {key: set(key.given_rows) for key in keys}
        # Keys from different templates or releases have different headings.
        self._all_headings = {key.headings for key in keys}

    def mark(self, path: str, read: Callable[[], bytes]) -> Submission:
        platform_name = match[1] if (match := _NAME_FROM_PLATFORM.search(path)) else ""
        named = self._keys_named_by(path, platform_name)
        # Until the class list knows better, the student goes by the platform's name for them, or the file's.
        student = Student(platform_name or path.removesuffix(PurePosixPath(path).suffix))
        submission = Submission(path, student)
        self._add_marks(submission, read, named)

        key = submission.key
        own_key = key
        # A file counts for the student whose variant it holds, unless its path names someone else.
        if key not in named and (named or platform_name):
            own_key = named[0] if named else None
        if own_key and own_key.student:
            submission.student = own_key.student
            submission.own_key = own_key
            if key and key is not own_key:
                submission.flags.append("other_variant")
        elif platform_name and self._class_list:
            submission.flags.append("not_on_list")
        return submission

    def _keys_named_by(self, path: str, platform_name: str) -> list[Key]:
        """The keys of the students whom a path fits best. If the platform names one, the rest is ignored."""
        words = set(_words(platform_name or path))
        stem = PurePosixPath(path).stem.casefold()
        fits = {
            key: listed.fit(words, stem, from_platform=bool(platform_name))
            for key, listed in self._class_list.items()
        }
        best = max(fits.values(), default=())
        return [key for key, fit in fits.items() if fit == best] if any(best) else []

    def _add_marks(self, submission: Submission, read: Callable[[], bytes], named: Sequence[Key]) -> None:
        """Gives the submission its key and marks, and a flag if the file is not as it should be."""
        try:
            workbook = ReturnedWorkbook(submission.file, read())
        except InputError:
            submission.flags.append("unreadable")
            return
        worksheets = {headings: ReturnedWorksheet(workbook, headings) for headings in self._all_headings}
        key = self._matching_key(worksheets, named)
        if not key:
            submission.flags.append("no_key")
            return
        worksheet = worksheets[key.headings]
        submission.key = key
        submission.marks = grade(key.problem, worksheet.entries(key.problem))
        if not worksheet.has_all_headings:
            submission.flags.append("altered_layout")
        elif (
            list(worksheet.given_rows.values()) != key.given_rows
            or not worksheet.has_threshold_of(key.problem)
            or workbook.has_altered_cases(key)
        ):
            submission.flags.append("altered_data")

    def _matching_key(
        self, worksheets: Mapping[Headings, ReturnedWorksheet], named: Sequence[Key]
    ) -> Key | None:
        """The key that shares the most rows with the file's table, if that is over half of them."""
        # One quick pass rules out nearly all the keys of a large class.
        any_rows = {row for worksheet in worksheets.values() for row in worksheet.given_rows.values()}
        close = [key for key, given in self._given_rows.items() if len(given & any_rows) > len(given) / 2]

        likenesses = {}
        for key in close:
            worksheet = worksheets[key.headings]
            given, found = self._given_rows[key], set(worksheet.given_rows.values())
            share = len(given & found) / max(len(given), len(found))
            if share > 0.5:
                likenesses[key] = _Likeness(
                    share, worksheet.has_all_headings, worksheet.has_threshold_of(key.problem), key in named
                )
        return max(likenesses, key=lambda key: likenesses[key], default=None)


class _Likeness(NamedTuple):
    """How well a file's content matches a key. Each field only breaks a tie in those before it."""

    share_of_rows: float
    has_all_headings: bool
    has_threshold: bool
    is_named_in_path: bool


class _Fit(NamedTuple):
    """How well a file's path names a student. Each field only breaks a tie in those before it."""

    # It is 0 unless the entire name is there. So "Ann Marie Lee" goes to her, and not to Ann Lee.
    words_of_name: int
    # The platform may leave out a middle name.
    has_part_of_name: bool
    has_id: bool
    kept_file_name: bool


@dataclass(frozen=True)
class _Listed:
    """A student of the class list, in the forms in which a path may name them."""

    name: list[str]
    # Such as "annlee" and "leeann".
    names_run_together: set[str]
    # It is empty if the id is too short to tell.
    id: set[str]
    file_stem: str

    @classmethod
    def of(cls, key: Key, student: Student) -> "_Listed":
        name = _words(student.name)
        last_name_first = name[-1:] + name[:-1]
        id_words = _words(student.id)
        telling_id = set(id_words) if len("".join(id_words)) >= _SHORTEST_TELLING_ID else set()
        return cls(name, {"".join(name), "".join(last_name_first)}, telling_id, key.name.casefold())

    def fit(self, words: set[str], stem: str, from_platform: bool) -> _Fit:
        has_name = words.issuperset(self.name) or not words.isdisjoint(self.names_run_together)
        return _Fit(
            words_of_name=len(self.name) if has_name else 0,
            has_part_of_name=from_platform and len(words) > 1 and words.issubset(self.name),
            has_id=bool(self.id) and self.id <= words,
            kept_file_name=not from_platform and stem == self.file_stem,
        )


def _words(text: str) -> list[str]:
    """The words of a name or path, without the accents and apostrophes that platforms drop.

    >>> _words("Zoë O'Neil_s001.xlsx")
    ['zoe', 'oneil', 's001', 'xlsx']
    """
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(character for character in decomposed if not unicodedata.combining(character))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", bare))
