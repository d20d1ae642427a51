"""Reading class lists."""

from pathlib import Path

import pytest

from roc_workbook import InputError
from roc_workbook.homework.platforms.roster import Student, read_roster
from roc_workbook.options import ReadOptions, RosterOptions


def roster(text, **options):
    Path("class.csv").write_text(text, "utf-8")
    found = read_roster("class.csv", ReadOptions(**options), RosterOptions())
    return [Student(student.name, student.id) for student in found.students.values()]


@pytest.mark.parametrize(
    "text",
    [
        "Name\nStudent A\nStudent B\n",
        "Student name\nStudent A\n\nStudent  B \n",
        "First name;Surname;ID number;Email\nStudent;A;;a\nStudent;B;;b\n",
        "Students\n\nName,Group\nStudent A,1\nStudent B,1\n",
        "Name,\nStudent A,\nStudent B,\n",
        "Name,Year\nStudent A,1\nStudent B,2\nTotal,3\n",
        "Name,Vorname\nA,Student\nB,Student\n",
        "Student,Section\n    Points Possible,\nStudent A,x\nStudent B,x\n",
    ],
)
def test_class_lists_as_people_keep_them(text):
    assert roster(text) == [Student("Student A"), Student("Student B")]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_names_that_end_in_a_number(delimiter):
    students = [Student(f"Student {number}", f"s{number}") for number in range(3)]
    rows = "".join(f"{student.id}{delimiter}{student.name}\n" for student in students)
    assert roster(f"id{delimiter}name\n{rows}") == students


def test_names_with_commas_bare_lists_and_ids_with_zeros():
    assert roster("Name\nA, Student\nB, Student\n") == [Student("A, Student"), Student("B, Student")]
    assert roster("Student A\nStudent B C\n", header_line=0) == [Student("Student A"), Student("Student B C")]
    assert roster("id,name\n007,Student A\n") == [Student("Student A", "007")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Student A\nStudent B\n", "--header-line 0"),
        ("Name,ID\nStudent A,1\nStudent B,1\n", "line 3: the id '1' is also on line 2"),
        ("Name,ID\nStudent A,1\n,2\n", "line 3: there is no name"),
        ("Name,ID\n", "no students"),
        ("", "no students"),
        ("Name,ID\n" + "".join(f"Student,{n}\n" for n in range(1_001)), "more than 1,000"),
    ],
    ids=range(6),
)
def test_class_lists_that_are_refused(text, words):
    with pytest.raises(InputError, match=words):
        roster(text)
