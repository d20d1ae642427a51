"""Reading a class list, which has each student's name and perhaps an id, and naming the students' files."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from roc_workbook import limits
from roc_workbook.errors import InputError, listing, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.raw import EmptyTableError, RawColumn, as_text
from roc_workbook.reading.formats.load import file_cells, named_bytes
from roc_workbook.reading.table.body import Body, body_of
from roc_workbook.reading.table.names import TOTAL_WORDS, name_key
from roc_workbook.text import shortened

# The usual headers of each column, by their `name_key`, the most telling first.
_FULL_NAME = ("fullname", "studentname", "name", "student", "names", "students")
_FIRST_NAME = ("firstname", "first", "givenname", "forename", "vorname", "prénom")
# Beside a column of first names, as in "Vorname;Name", a plain "Name" is the last name.
_LAST_NAME = ("lastname", "last", "surname", "familyname", "nachname", "nom", "name")
_ID = (
    "studentid",
    "studentnumber",
    "studentno",
    "idnumber",
    "matriculationnumber",
    "matrikelnummer",
    "sisuserid",
    "id",
    "userid",
    "username",
)
# Canvas lists these among the students.
_NOT_STUDENTS = ("points possible", "student, test")
_NO_STUDENTS = "there are no students in it."
_LONGEST_NAME = 120
_STEM_BYTES = 100
# Windows allows no file of such a name, whatever its extension.
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    """One entry of a class list. The id is empty if the list has none."""

    name: str
    id: str = ""


def read_roster(path: str | Path, options: ReadOptions) -> list[Student]:
    """The students of a class list, in any format that cases can be read from."""
    body = _find_table(*named_bytes(path), options)
    origin = body.origin
    extract = body.extract(range(len(body.names)))
    columns = list(extract.columns.values())
    name_columns = _name_columns(columns, options)
    id_column = _find_column(columns, _ID)

    students: list[Student] = []
    lines_by_id: dict[str, int] = {}
    for row, line in enumerate(extract.lines.tolist()):
        name = " ".join(as_text(column.cells[row]) for column in name_columns)
        name = shortened(name.strip(" ,;"), _LONGEST_NAME)
        if name.casefold() in _NOT_STUDENTS or TOTAL_WORDS.fullmatch(name.casefold()):
            continue
        if not name:
            raise origin.error("there is no name here. Type one, or delete the row.", line)
        student_id = shortened(as_text(id_column.cells[row]), _LONGEST_NAME) if id_column else ""
        if student_id:
            first_line = lines_by_id.setdefault(student_id.casefold(), line)
            if first_line != line:
                raise origin.error(f"the id {quoted(student_id)} is also on {origin.at([first_line])}.", line)
        students.append(Student(name, student_id))
        if len(students) > limits.VARIANTS:
            raise origin.error(f"more than {limits.VARIANTS:,} students. Split the list.")
    if not students:
        raise origin.error(_NO_STUDENTS)
    return students


def _find_table(name: str, data: bytes, options: ReadOptions) -> Body:
    """The class list's table.

    The reader chooses a delimiter by the numbers that it sets apart. A class list may have none, and then
    the spaces in "Ada Lovelace" or the comma in "Lovelace, Ada" can pass for the delimiter.
    """
    try:
        body = _table(name, data, options)
    except InputError as error:
        if by_header := _table_by_header(name, data, options):
            return by_header
        if isinstance(error, EmptyTableError):
            raise error.origin.error(_NO_STUDENTS) from None
        raise
    named_columns = [header for header in body.names if header]
    if body.origin.delimiter == " " or len(named_columns) < 2:
        return _table_by_header(name, data, options) or body
    return body


def _table_by_header(name: str, data: bytes, options: ReadOptions) -> Body | None:
    """The table under the first delimiter that shows a column of names. Without a header, any will do."""
    delimiters = [options.delimiter] if options.delimiter else ["tab", ";", ","]
    for delimiter in delimiters:
        with suppress(InputError):
            body = _table(name, data, replace(options, delimiter=delimiter))
            has_names = any(name_key(header) in _FULL_NAME + _LAST_NAME for header in body.names)
            if has_names or options.header_line == 0:
                return body
    return None


def _table(name: str, data: bytes, options: ReadOptions) -> Body:
    headers = _FULL_NAME + _FIRST_NAME + _LAST_NAME + _ID
    return body_of(file_cells(name, data, options), options.header_line, headers)


def _name_columns(columns: list[RawColumn], options: ReadOptions) -> list[RawColumn]:
    """The one or two columns that make up a student's name."""
    if options.header_line == 0 and len(columns) == 1:
        return columns
    first, last = _find_column(columns, _FIRST_NAME), _find_column(columns, _LAST_NAME)
    if first and last:
        return [first, last]
    if full := _find_column(columns, _FULL_NAME):
        return [full]
    raise columns[0].origin.error(
        "a class list needs a column headed Name, or two headed First name and Last name. "
        f"Its columns are {listing([quoted(column.name) for column in columns])}. "
        "For a bare list of names, give --header-line 0."
    )


def _find_column(columns: list[RawColumn], headers: Sequence[str]) -> RawColumn | None:
    """The column with the most telling of these headers. Platforms export empty ones, which are skipped."""
    for header in headers:
        for column in columns:
            if name_key(column.name) == header and any(map(as_text, column.cells)):
                return column
    return None


def file_stems(names: Iterable[str]) -> list[str]:
    """Names for files that any system accepts and tells apart.

    >>> file_stems(["../Student A", "student a", "CON", "?"])
    ['Student-A', 'student-a-2', 'CON-2', 'student']
    """
    stems = []
    # Windows and macOS take names that differ only in letter case for the same file.
    taken: set[str] = set()
    for name in names:
        stem = plain = _plain_stem(name)
        number = 1
        while stem.casefold() in taken or _WINDOWS_DEVICE.fullmatch(stem):
            number += 1
            stem = f"{plain}-{number}"
        stems.append(stem)
        taken.add(stem.casefold())
    return stems


def _plain_stem(name: str) -> str:
    """The name's words, joined by hyphens and cut to a length that file systems allow."""
    # Unicode's categories L, M and N are the letters, accents and digits of every script.
    characters = [
        character if unicodedata.category(character)[0] in "LMN" else " "
        for character in unicodedata.normalize("NFC", name)
    ]
    stem = "-".join("".join(characters).split())
    return stem.encode()[:_STEM_BYTES].decode(errors="ignore") or "student"
