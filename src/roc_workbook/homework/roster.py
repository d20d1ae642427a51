"""A class list: each student's name and, if it has one, an id."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from roc_workbook import limits
from roc_workbook.errors import InputError, listing, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.formats import body_of, named_bytes
from roc_workbook.reading.names import TOTAL_WORDS, name_key
from roc_workbook.reading.raw import RawColumn, as_text
from roc_workbook.text import shortened

# The headers of each part, the most telling first.
_FULL = ("fullname", "studentname", "name", "student", "names", "students")
_FIRST = ("firstname", "first", "givenname", "forename", "vorname", "prénom")
_LAST = ("lastname", "last", "surname", "familyname", "nachname", "nom", "name")
_ID = (
    *("studentid", "studentnumber", "studentno", "idnumber", "matriculationnumber", "matrikelnummer"),
    *("sisuserid", "id", "userid", "username"),
)
# What learning platforms list among the students.
_NO_STUDENTS = ("points possible", "student, test")
_EMPTY = "there are no students in it."
_LONGEST_NAME, _STEM_BYTES = 120, 100
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    name: str
    id: str = ""


def read_roster(path: str | Path, options: ReadOptions) -> list[Student]:
    columns = _columns(*named_bytes(path), options)
    origin = columns[0].origin

    def find(headers: Sequence[str]) -> RawColumn | None:
        fitting = (c for header in headers for c in columns if name_key(c.name) == header)
        return next((column for column in fitting if any(map(as_text, column.cells))), None)

    first, last, ids = find(_FIRST), find(_LAST), find(_ID)
    parts = [first, last] if first and last else [*filter(None, [find(_FULL)])]
    if options.header_line == 0 and len(columns) == 1:
        parts = columns
    if not parts:
        raise origin.error(
            "a class list needs a column headed Name, or two headed First name and Last name. "
            f"Its columns are {listing([quoted(column.name) for column in columns])}. "
            "For a bare list of names, give --header-line 0."
        )
    students: list[Student] = []
    lines_by_id: dict[str, int] = {}
    for row, line in enumerate(columns[0].lines.tolist()):
        name = shortened(" ".join(as_text(part.cells[row]) for part in parts).strip(" ,;"), _LONGEST_NAME)
        student = Student(name, shortened(as_text(ids.cells[row]), _LONGEST_NAME) if ids else "")
        if name.casefold() in _NO_STUDENTS or TOTAL_WORDS.fullmatch(name.casefold()):
            continue
        if not name:
            raise origin.error("there is no name here. Type one, or delete the row.", line)
        if student.id and (earlier := lines_by_id.setdefault(student.id.casefold(), line)) != line:
            raise origin.error(f"the id {quoted(student.id)} is also on {origin.at([earlier])}.", line)
        students.append(student)
        if len(students) > limits.VARIANTS:
            raise origin.error(f"more than {limits.VARIANTS:,} students. Split the list.")
    if not students:
        raise origin.error(_EMPTY)
    return students


def _columns(name: str, data: bytes, options: ReadOptions) -> list[RawColumn]:
    """The spaces and commas within names can pass for separators."""
    headers, body, refusal = [*_FULL, *_FIRST, *_LAST, *_ID], None, ""
    try:
        body = body_of(name, data, options, headers)
    except InputError as error:
        refusal = re.sub("there are no cases .*", _EMPTY, str(error))
    if not body or body.origin.delimiter == " " or sum(map(bool, body.names)) < 2:
        # The separator is then the one that shows a header of names.
        for mark in [options.delimiter] if options.delimiter else ["tab", ";", ","]:
            with suppress(InputError):
                other = body_of(name, data, replace(options, delimiter=mark), headers)
                if options.header_line == 0 or {*map(name_key, other.names)} & {*_FULL, *_LAST}:
                    body = other
                    break
    if not body:
        raise InputError(refusal)
    return list(body.extract(range(len(body.names))).columns.values())


def file_stems(names: Iterable[str]) -> list[str]:
    """Names for files that any system accepts and tells apart.

    >>> file_stems(["../Student A", "student a", "CON", "?"])
    ['Student-A', 'student-a-2', 'CON-2', 'student']
    """
    stems: dict[str, str] = {}
    for name in names:
        kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFC", name))
        stem = "-".join("".join(kept).split()).encode()[:_STEM_BYTES].decode(errors="ignore") or "student"
        free, number = stem, 1
        while free.casefold() in stems or _WINDOWS_DEVICE.fullmatch(free):
            free = f"{stem}-{(number := number + 1)}"
        stems[free.casefold()] = free
    return list(stems.values())
