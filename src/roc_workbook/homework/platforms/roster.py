"""The students of a class list, which may be a learning platform's own export, in any language."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from roc_workbook import limits
from roc_workbook.common.text import shortened, text_key
from roc_workbook.errors import Choice, InputError, listing
from roc_workbook.homework.platforms.class_table import (
    NO_STUDENTS,
    TOO_MANY_STUDENTS,
    ClassTable,
    read_class_table,
)
from roc_workbook.messages import Message, Remedy, Text, quoted
from roc_workbook.options import ReadOptions, RosterOptions
from roc_workbook.reading.cells.raw import a_few
from roc_workbook.reading.formats.load import Upload
from roc_workbook.reading.table.names import TOTAL_WORDS, name_key

# The usual headings of each column, by their `name_key`, the most telling first.
_FULL_NAME = (
    *("fullname", "studentname", "vollständigername", "nombrecompleto", "nomcomplet", "name", "student"),
    *("names", "students", "estudiante", "alumno", "étudiant", "nombre"),
)
_FIRST_NAME = ("firstname", "first", "givenname", "forename", "vorname", "prénom", "nombre")
# Beside a column of first names, as in "Vorname;Name", a plain "Name" is the last name.
_LAST_NAME = (
    *("lastname", "last", "surname", "familyname", "nachname", "apellidos", "apellido", "nomdefamille"),
    *("nom", "name"),
)
ID_HEADINGS = (
    *("studentid", "studentnumber", "studentno", "idnumber", "matriculationnumber", "matrikelnummer"),
    *("idnummer", "númerodeid", "numérodidentification", "sisuserid", "id", "userid", "username"),
    *("benutzername", "anmeldename", "nombredeusuario"),
)
_STATUS = ("status", "estado", "statut")
_GROUP = ("group", "gruppe", "grupo", "groupe", "groups", "gruppen", "grupos", "groupes")
_NO_ID = "none"
# Canvas and Google Classroom have rows of these names among the students.
_NOT_STUDENTS: tuple[str, ...] = (
    "points possible",
    "student, test",
    "date",
    "points",
    "datum",
    "punkte",
    "fecha",
    "puntos",
)
# A teacher's own list may end in one of these.
_NOT_STUDENTS += ("average", "mean", "mittelwert", "durchschnitt", "media", "promedio", "moyenne")
# Canvas's test student has such a log-in, and Blackboard's such a username.
_TEST_ACCOUNT = re.compile(r"[0-9a-f]{40}|.+_previewuser")
# The first column of Moodle's grading worksheet, such as "Participant 4801" or "Teilnehmer/in4801".
_PARTICIPANT = re.compile(r"(?P<word>\D{3,}?) ?(?P<number>\d+)")
ANONYMOUS = re.compile("particip|teilnehm", re.IGNORECASE)
STATED_MAXIMUM = re.compile(r"\d+[.,]\d\d")
# Grades, dates and times may differ between all students, and still tell nothing about a file.
_NO_IDENTIFIER = re.compile(r".*\s.*|\d+[.,:/]\d.*|\d{4}-\d\d-\d\d.*")
_LONGEST_NAME = 120
_MOST_IDENTIFIERS = 20


@dataclass(frozen=True)
class Student:
    """One entry of a class list. The id is empty if the list has none."""

    name: str
    id: str = ""
    # The values that no other student has in their column, such as a username. None holds a space.
    identifiers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Roster:
    """The students that were found in a class list."""

    path: Path
    table: ClassTable
    # By their line in the table.
    students: Mapping[int, Student]
    # Likewise, if the list is Moodle's grading worksheet, their numbers there.
    participants: Mapping[int, str]
    # The columns that say who a student is.
    own_columns: Sequence[int]

    @property
    def is_anonymous(self) -> bool:
        return bool(self.participants) and self.own_columns[0] == 0

    @cached_property
    def groups(self) -> dict[int, str]:
        """By line, each student's group. It is empty if the list has none."""
        column = _find_column(self.table, _GROUP, range(len(self.table.headings)))
        return {} if column is None else dict(zip(self.students, self.cells(column), strict=True))

    def cells(self, column: int) -> list[str]:
        return [self.table.rows[line][column] for line in self.students]


def read_roster(path: str | Path | Upload, reading: ReadOptions, options: RosterOptions) -> Roster:
    """Raises a question if the headings do not tell which columns have the name and the id."""
    table = read_class_table(path, reading, {*_FULL_NAME, *_FIRST_NAME, *_LAST_NAME, *ID_HEADINGS})
    listed = replace(table, rows=_student_rows(table))
    if not listed.rows:
        raise table.origin.error(NO_STUDENTS)
    participants = _participants(listed)
    names = _name_columns(listed, options, bool(participants))
    # A worksheet's first column is known by its numbers.
    others = [place for place in range(bool(participants), len(table.headings)) if place not in names]
    unique = [place for place in others if _is_unique(_cells(listed, place))][:_MOST_IDENTIFIERS]
    id_column = _id_column(listed, options, others, [] if participants else unique)

    students = {}
    for line, row in listed.rows.items():
        name = shortened(" ".join(row[place] for place in names).strip(" ,;"), _LONGEST_NAME)
        number = participants.get(line, "")
        student_id = number if id_column is None else shortened(row[id_column], _LONGEST_NAME) or number
        identifiers = tuple(filter(None, [number, *(row[place] for place in unique)]))
        if name:
            students[line] = Student(name, student_id, identifiers)
        elif student_id or any("@" in cell for cell in row):
            raise table.origin.error("there is no name here. Type one, or delete the row.", line)
    _refuse_unfit(table, students)
    return Roster(
        Path(path), table, students, participants, [*names, *([] if id_column is None else [id_column])]
    )


def column_named(table: ClassTable, name: str) -> int | None:
    headings = [text_key(heading) for heading in table.headings]
    return headings.index(text_key(name)) if text_key(name) in headings else None


def _cells(table: ClassTable, column: int) -> list[str]:
    return [row[column] for row in table.rows.values()]


def _student_rows(table: ClassTable) -> dict[int, Sequence[str]]:
    rows = {}
    for line, row in table.rows.items():
        filled = [cell.casefold() for cell in row if cell]
        is_other = (
            not filled
            or ((filled[0] in _NOT_STUDENTS or TOTAL_WORDS.fullmatch(filled[0])) and "@" not in "".join(row))
            or any(map(_TEST_ACCOUNT.fullmatch, filled))
            # In any language, each student of Canvas has an ID, and the rows with its settings have none.
            or (table.is_canvas and not row[table.headings.index("ID")])
        )
        if not is_other:
            rows[line] = row
    return rows


def _participants(table: ClassTable) -> dict[int, str]:
    """By line, each student's number if the list is Moodle's grading worksheet. Otherwise it is empty."""
    found = {line: match for line, row in table.rows.items() if (match := _PARTICIPANT.fullmatch(row[0]))}
    words = {match["word"] for match in found.values()}
    if len(found) < len(table.rows) or len(words) > 1:
        return {}
    columns = [set(_cells(table, place)) for place in range(len(table.headings))]
    has_maximum = any(len(cells) == 1 and STATED_MAXIMUM.fullmatch(min(cells)) for cells in columns)
    is_worksheet = has_maximum and name_key(table.headings[0]) not in _FULL_NAME
    return {
        line: match["number"] for line, match in found.items() if is_worksheet or ANONYMOUS.match(min(words))
    }


def _is_unique(cells: Sequence[str]) -> bool:
    filled = [cell.casefold() for cell in cells if cell]
    is_plain = not any(len(cell) > _LONGEST_NAME or _NO_IDENTIFIER.fullmatch(cell) for cell in filled)
    return is_plain and len(set(filled)) == len(filled) >= len(cells) / 2


def _name_columns(table: ClassTable, options: RosterOptions, is_worksheet: bool) -> list[int]:
    """The columns that make up a student's name."""
    wordy = [place for place in range(is_worksheet, len(table.headings)) if _could_be_names(table, place)]
    if options.name_columns:
        given = [column_named(table, name) for name in options.name_columns]
        if None in given:
            raise _name_question(
                table, wordy, Message("{name_column} names a column that the list does not have.")
            )
        return [place for place in given if place is not None]
    if not table.header_line and len(table.headings) == 1:
        return [0]
    everywhere = range(len(table.headings))
    first, last = _find_column(table, _FIRST_NAME, everywhere), _find_column(table, _LAST_NAME, everywhere)
    if first is not None and last is not None:
        return [first, last]
    if (full := _find_column(table, _FULL_NAME, everywhere)) is not None:
        return [full]
    if is_worksheet and not wordy:
        return [0]
    raise _name_question(table, [*wordy, 0] if is_worksheet else wordy, "which column holds the names?")


def _could_be_names(table: ClassTable, column: int) -> bool:
    """Whether its cells are words, and vary more than a status or a group does."""
    cells = _cells(table, column)
    are_words = all(re.search(r"[^\W\d_]", cell) and not re.search(r"[@\d]", cell) for cell in cells if cell)
    is_status = name_key(table.headings[column]) in _STATUS
    return are_words and not is_status and len(set(filter(None, cells))) > len(cells) / 2


def _name_question(table: ClassTable, columns: Sequence[int], problem: Text) -> InputError:
    headings = table.headings
    # A column of first names may vary little, so any column may stand beside one that looks like names.
    pairs = [pair for pair in pairwise(range(len(headings))) if set(pair) & set(columns)]
    pairs.sort(key=lambda pair: not set(pair) <= set(columns))
    rest = [place for place in range(len(headings)) if place not in columns]
    are_whole = all(" " in cell for place in columns[:1] for cell in _cells(table, place))
    singles = [(place,) for place in columns]
    choices = []
    for places in [*(singles + pairs if are_whole else pairs + singles), *((place,) for place in rest)]:
        names = (" ".join(row[place] for place in places) for row in table.rows.values())
        label = " and ".join(quoted(headings[place]) for place in places)
        choices.append(
            Choice(f"{label}: {a_few(names)}", {"name_column": [headings[place] for place in places]})
        )
    if len(headings) == 1:
        choices.insert(
            0, Choice(f"There is no header: {quoted(headings[0])} is a student", {"header_line": 0})
        )
    return table.origin.error(
        problem
        + f" Its columns are {listing([quoted(heading) for heading in headings])}."
        + Remedy("Give {name_column}, twice for a first and a last name.")
        + Remedy("For a bare list of names, give {header_line:0}."),
        choices=choices,
    )


def _id_column(
    table: ClassTable, options: RosterOptions, others: Sequence[int], unique: Sequence[int]
) -> int | None:
    """The column of ids. Where the headings did not even tell the names, it is asked for."""
    given = options.student_id_column
    if given is None:
        known = _find_column(table, ID_HEADINGS, others)
        if known is not None or not options.name_columns or not unique:
            return known
    elif (column := column_named(table, given)) is not None or text_key(given) == _NO_ID:
        return column
    raise table.origin.error(
        "which column holds the students' ids?" + Remedy("Give {student_id_column}, with a heading or none."),
        choices=_id_choices(table, unique),
    )


def _id_choices(table: ClassTable, columns: Sequence[int]) -> Iterator[Choice]:
    for place in columns:
        heading = table.headings[place]
        yield Choice(f"{quoted(heading)}: {a_few(_cells(table, place))}", {"student_id_column": heading})
    yield Choice("None: name the files after the students", {"student_id_column": _NO_ID})


def _find_column(table: ClassTable, headings: Sequence[str], columns: Sequence[int]) -> int | None:
    """The column with the most telling of these headings. Platforms export empty ones, which are skipped."""
    for heading in headings:
        for place in columns:
            if name_key(table.headings[place]) == heading and any(_cells(table, place)):
                return place
    return None


def _refuse_unfit(table: ClassTable, students: Mapping[int, Student]) -> None:
    origin = table.origin
    if not students:
        raise origin.error(NO_STUDENTS)
    if len(students) > limits.VARIANTS:
        raise origin.error(TOO_MANY_STUDENTS)
    lines_by_id: dict[str, int] = {}
    for line, student in students.items():
        first_line = lines_by_id.setdefault(student.id.casefold(), line)
        if student.id and first_line != line:
            raise origin.error(f"the id {quoted(student.id)} is also on {origin.at([first_line])}.", line)
