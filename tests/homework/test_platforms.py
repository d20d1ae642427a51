"""The round trip through a learning platform. The lists here are made up, in the platforms' shapes."""

import csv
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from coursework import filled
from hypothesis import given
from hypothesis import strategies as st
from support import command, make, refusal

from roc_workbook import InputError, make_homework, mark_homework
from roc_workbook.homework.marking.members import Member, named_by, sender_of
from roc_workbook.homework.platforms.class_table import read_class_table
from roc_workbook.homework.platforms.roster import Student
from roc_workbook.options import ReadOptions

# In each list, the first two students have the same name, and the third hands in nothing.
# {0} and {1} stand where their points go.
MOODLE = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Last modified (grade)"
"Participant 4801","Student Ä",a1@example.org,Submitted,{0},100.00,-
"Participant 4802","Student Ä",a2@example.org,Submitted,{1},100.00,-
"Participant 4803","Student C",c@example.org,"No submission",,100.00,-
"""
GERMAN = """ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Zuletzt geändert (Bewertung)"
Teilnehmer/in4801,"Student Ä",a1@example.org,Abgegeben,{0},"10,00",-
Teilnehmer/in4802,"Student Ä",a2@example.org,Abgegeben,{1},"10,00",-
Teilnehmer/in4803,"Student C",c@example.org,Nein,,"10,00",-
"""
ANONYMOUS = """Identifier,Status,Grade,"Maximum Grade"
"Participant 4801",Submitted,{0},27.00
"Participant 4802",Submitted,{1},27.00
"Participant 4803","No submission",,27.00
"""
CANVAS = f"""Student,ID,SIS User ID,SIS Login ID,Section,Quiz (880),ROC (881)\r
,,,,,,Manual Posting\r
    Points Possible,,,,,5.00,54.00\r
"Ä, Student",71,007,a1,One,72.00,{{0}}\r
"Ä, Student",72,008,a2,One,71.00,{{1}}\r
"C, Student",73,009,c,One,,\r
"Student, Test",99,,{"0f" * 20},One,,\r
"""
CANVAS_UPLOAD = f"""Student,ID,SIS User ID,SIS Login ID,Section,ROC (881)\r
,,,,,Manual Posting\r
    Points Possible,,,,,54.00\r
"Ä, Student",71,007,a1,One,{{0}}\r
"Ä, Student",72,008,a2,One,{{1}}\r
"Student, Test",99,,{"0f" * 20},One,\r
"""
BLACKBOARD = """"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"ROC [Total Pts: 27 Score] |12345"
"Ä"\t"Student"\t"st_a"\t""\t"{0}"
"Ä"\t"Student"\t"a"\t""\t"{1}"
"C"\t"Student"\t"c"\t""\t""
"""
CLASSROOM = """Last Name,First Name,Email Address,ROC
Date,,,12-Oct-26
Points,,,270
Ä,Student,a1@example.org,{0}
Ä,Student,a2@example.org,{1}
C,Student,c@example.org,
"""
IN_MOODLE = [f"Student Ä_{number}_assignsubmission_file/4803.xlsx" for number in (4801, 4802)]
IN_BLACKBOARD = [f"ROC_{name}_attempt_2026-10-12-14-03-55_c.xlsx" for name in ("st_a", "a")]
PLATFORMS = {
    "moodle": (MOODLE, "utf-8", IN_MOODLE, "Grade", ["100", "96.3"]),
    "german": (GERMAN, "utf-8", IN_MOODLE, "Bewertung", ["10", '"9,63"']),
    "anonymous": (
        ANONYMOUS,
        "utf-8",
        [name.replace("Student Ä", "Participant") for name in IN_MOODLE],
        "Grade",
        ["27", "26"],
    ),
    "canvas": (
        CANVAS,
        "utf-8",
        ["astudent_71_5001_a.xlsx", "astudent_LATE_72_5002_a.xlsx"],
        "ROC (881)",
        ["54", "52"],
    ),
    "blackboard": (BLACKBOARD, "utf-16", IN_BLACKBOARD, "ROC [Total Pts: 27 Score] |12345", ["27", "26"]),
    "classroom": (
        CLASSROOM,
        "cp1252",
        ["a1@example.org.xlsx", "a2@example.org/x.xlsx"],
        "ROC",
        ["270", "260"],
    ),
}


def hand_in(names, copies):
    """The first student works rightly, and the second makes one mistake."""
    with ZipFile("returned.zip", "w") as package:
        for name, copy, mistake in zip(names, copies, ("", "predictive_value"), strict=True):
            package.write(filled(Path(shutil.copy(copy, "mine.xlsx")), mistake), name)
        for name in ("index.html", names[0].replace(".xlsx", ".png"), names[1].replace(".xlsx", ".txt")):
            package.writestr(name, "beside")


def students_files(folder):
    rows = csv.DictReader(Path(folder, "keys", "answers.csv").read_text("utf-8-sig").splitlines())
    return [Path(folder, "students", row["file"]) for row in rows]


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("shared", [False, True])
def test_the_platforms_own_list_comes_back_with_only_the_points_changed(platform, shared):
    text, encoding, names, column, points = PLATFORMS[platform]
    Path("list.csv").write_bytes(text.format("", "").encode(encoding))
    if shared:
        keys = make("lab.xlsx", "--example", "lab", "--exercise")["key_path"]
        hand_in(names, ["lab.xlsx"] * 2)
    else:
        assert make_homework("list.csv", "homework", cases=14)["variants"] == 3
        keys = "homework/keys"
        hand_in(names, students_files("homework")[:2])
        # The keys alone know the students too.
        printed = mark_homework("returned.zip", keys, "plain")
        assert (len(printed["missing"]), [row["flags"] for row in printed["submissions"]]) == (1, [[], []])

    asked = command("--mark", "returned.zip", "--keys", keys, "--roster", "list.csv", "--json")
    likeliest = json.loads(asked.stdout)["choices"][0]["arguments"]
    assert column in " ".join(likeliest)
    printed = json.loads(command(*likeliest).stdout)
    expected = CANVAS_UPLOAD if platform == "canvas" else text
    assert Path(printed["upload"]).read_bytes() == expected.format(*points).encode(encoding)
    assert ("tick 'Allow updating" in str(printed["notes"])) == (names[0].endswith("4803.xlsx"))
    assert (len(printed["missing"]), [row["flags"] for row in printed["submissions"]]) == (1, [[], []])
    assert ("scaled from 27" in str(printed["notes"])) == (points[0] != "27")
    with ZipFile(printed["feedback_zip"]) as package:
        assert sorted(package.namelist()) == sorted(name.replace(".xlsx", "-feedback.txt") for name in names)
        feedback = package.read(names[1].replace(".xlsx", "-feedback.txt")).decode()
    assert "26 of 27" in feedback
    assert "entered as " + points[1].strip('"') in feedback

    assert mark_homework("returned.zip", keys, "marks", force=True)["upload"] is None
    assert not Path("marks/upload.csv").exists()


def test_moodle_hands_each_student_their_own_file():
    Path("list.csv").write_text(MOODLE.format("", ""), "utf-8")
    with ZipFile(make_homework("list.csv", "homework")["handout"]) as package:
        assert [name.split("_")[1] for name in package.namelist()] == ["4801", "4802", "4803"]
        copies = [package.read(name) for name in package.namelist()]
    assert copies == [path.read_bytes() for path in students_files("homework")]


@pytest.mark.parametrize("text", [MOODLE, ANONYMOUS])
def test_the_points_may_go_into_another_list_than_the_keys_were_made_from(text):
    Path("class.csv").write_text(
        "Vorname;Nachname;E-Mail\nStudent;Ä;a2@example.org\nStudent;Ä;a1@example.org\n", "utf-8"
    )
    make_homework("class.csv", "homework")
    hand_in(IN_MOODLE, students_files("homework")[::-1])
    Path("list.csv").write_text(text.format("", ""), "utf-8")
    printed = mark_homework(
        "returned.zip", "homework/keys", "marks", roster="list.csv", points_column="grade"
    )
    assert (len(printed["missing"]), [row["flags"] for row in printed["submissions"]]) == (1, [[], []])
    assert Path("marks/upload.csv").read_text("utf-8") == text.format(
        *(["100", "96.3"] if text is MOODLE else [27, 26])
    )


def test_namesakes_get_two_marks_and_neither_is_guessed():
    keys = make("lab.xlsx", "--example", "lab", "--exercise")["key_path"]
    hand_in(IN_MOODLE, ["lab.xlsx"] * 2)
    mark_homework("returned.zip", keys, "marks")
    assert [
        row["points"] for row in csv.DictReader(Path("marks/marks.csv").read_text("utf-8-sig").splitlines())
    ] == ["27", "26"]
    for names in ("Student Ä\nStudent Ä\n", "Student Ä\n"):
        Path("list.csv").write_text(f"Name\n{names}", "utf-8")
        printed = mark_homework(
            "returned.zip", keys, "marks", roster="list.csv", points_column="ROC", force=True
        )
        assert [row["flags"] for row in printed["submissions"]] == [["namesake"]] * 2
        assert "Not in upload.csv" in printed["notes"][0]
        assert "2" not in Path("marks/upload.csv").read_text("utf-8")


def marks_with(text, keys, **options):
    Path("list.csv").write_text(text, "utf-8")
    return mark_homework("returned.zip", keys, "marks", roster="list.csv", force=True, **options)


@pytest.fixture
def lab_key():
    """The key of an exercise that the first two students have handed in."""
    printed = make("lab.xlsx", "--example", "lab", "--exercise")
    hand_in(IN_MOODLE, ["lab.xlsx"] * 2)
    return printed["key_path"]


def test_namesakes_with_their_own_files_are_one_row_each_on_another_list():
    Path("class.csv").write_text("Name,ID\nStudent Ä,1001\nStudent Ä,1002\nStudent C,1003\n", "utf-8")
    make_homework("class.csv", "homework")
    copies = students_files("homework")
    hand_in(IN_MOODLE, [copies[1], copies[0]])
    printed = marks_with(MOODLE.format("", ""), "homework/keys", points_column="Grade")
    assert (printed["missing"], [row["flags"] for row in printed["submissions"]]) == (["Student C"], [[], []])
    rows = csv.DictReader(Path("marks/marks.csv").read_text("utf-8-sig").splitlines())
    assert {row["id"]: row["points"] for row in rows} == {"4801": "27", "4802": "26", "4803": ""}
    # If both hand in one variant, nothing tells who has copied.
    hand_in(IN_MOODLE, [copies[0]] * 2)
    printed = marks_with(MOODLE.format("", ""), "homework/keys", points_column="Grade")
    assert [row["flags"] for row in printed["submissions"]] == [["same_variant", "unknown_owner"]] * 2
    assert Path("marks/upload.csv").read_text("utf-8") == MOODLE.format("", "")


def test_a_groups_file_counts_for_its_members_and_its_number_for_nobody(lab_key):
    hand_in(
        [f"Team {name}_assignsubmission_file/mine.xlsx" for name in ("1 BC_4803", "2_4801")], ["lab.xlsx"] * 2
    )
    printed = marks_with(MOODLE.format("", ""), lab_key, points_column="Grade")
    assert [row["flags"] for row in printed["submissions"]] == [["not_on_list"]] * 2
    with_groups = MOODLE.replace("Status,", "Status,Group,").replace("Submitted,", "Submitted,Team_1: B/C,")
    with_groups = with_groups.replace('submission",', 'submission",Team 3,')
    marks_with(with_groups.format("", ""), lab_key, points_column="Grade")
    assert Path("marks/upload.csv").read_text("utf-8") == with_groups.format(100, 100)
    assert make_homework("list.csv", "homework")["handout"] is None


def test_moodle_gets_no_old_marks_or_comments_back(lab_key):
    old = (
        MOODLE.replace('(grade)"', '(grade)",Palaute')
        .replace(",-", ",-,Well done")
        .replace(",,100", ",55,100")
    )
    printed = marks_with(old.format(10, ""), lab_key, points_column="Grade")
    assert Path("marks/upload.csv").read_text("utf-8") == MOODLE.format(100, 96.3)
    assert "2 of 3 students, in the column 'Grade', which held marks for 2" in printed["notes"][0]
    assert "Student Ä (10 by 100)" in printed["notes"][2]
    on_a_scale = MOODLE.replace('"Maximum Grade"', "Scale").replace("100.00", "Fail   Pass")
    with pytest.raises(InputError, match="graded on a scale"):
        marks_with(on_a_scale.format("", ""), lab_key, points_column="Grade")


def test_only_a_platforms_heading_gives_the_maximum(lab_key):
    hand_in(["Student A.xlsx", "Student B.xlsx"], ["lab.xlsx"] * 2)
    text = "Name,ROC,Maximum likelihood\n,10,\nStudent A,{0},5\nStudent B,{1},12\n"
    marks_with(text.format("", ""), lab_key, points_column="ROC")
    assert Path("marks/upload.csv").read_text("utf-8") == text.format(27, 26)


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        (MOODLE, ["Grade"]),
        (CANVAS.replace("Quiz (880)", "Current Score"), ["ROC (881)", "Points"]),
        (
            BLACKBOARD.replace("Student ID", "Total [Total Pts: up to 27 Score] |1"),
            [PLATFORMS["blackboard"][3], "Points"],
        ),
        ("No,Name,ID,Phone,ROC\n1,Student A,17,55501,\n2,Student B,18,55502,\n", ["ROC", "Points"]),
    ],
)
def test_no_id_or_calculated_column_is_offered_for_the_points(lab_key, text, offered):
    with pytest.raises(InputError) as asked:
        marks_with(text.format("", ""), lab_key)
    assert [choice.options["points_column"] for choice in asked.value.choices] == offered


def test_a_list_in_an_unknown_language_is_asked_about():
    Path("list.csv").write_text("Etunimi,Sukunimi,Tunnus\nOpiskelija,A,x01\nOpiskelija,B,x02\n", "utf-8")
    options = {}
    for question in ("names", "ids"):
        with pytest.raises(InputError, match=question) as asked:
            make_homework("list.csv", "homework", **options)
        options |= asked.value.choices[0].options
    assert options == {"name_column": ["Etunimi", "Sukunimi"], "student_id_column": "Tunnus"}
    make_homework("list.csv", "homework", **options)
    assert [path.name for path in students_files("homework")] == ["x01.xlsx", "x02.xlsx"]


def test_a_column_is_added_to_a_workbooks_list_and_names_are_never_overwritten():
    book = openpyxl.Workbook()
    for row in (
        ["Name", "Id", "Late"],
        ["Student A", 1001, -2],
        ["Student B", 1002, "-"],
        ["=Student C", 1003],
    ):
        book.active.append(row)
    book.active["A4"].data_type = "s"
    book.save("list.xlsx")
    make_homework("list.xlsx", "homework")
    hand_in(["1001.xlsx", "1002.xlsx"], students_files("homework")[:2])
    marking = [
        "--mark",
        "returned.zip",
        "--keys",
        "homework/keys",
        "--roster",
        "list.xlsx",
        "--points-column",
    ]
    assert "cannot take the points" in refusal(*marking, "name")
    assert "only with --roster" in refusal(*marking[:4], "--points-column", "ROC")
    make("marks", *marking, "ROC")
    lines = Path("marks/upload.csv").read_text().splitlines()
    assert lines == ["Name,Id,Late,ROC", "Student A,1001,-2,27", "Student B,1002,-,26", "'=Student C,1003,,"]


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("a.b@example.org.xlsx", "A Middle B"),
        ("Alpha Omega.xlsx", "Alpha Omega"),
        ("alpha/Alpha Omega.xlsx", "A B"),
        ("b_a.xlsx", "A B"),
        ("2027/s0002 homework.xlsx", "A Middle B"),
        ("A B_7_assignsubmission_file/s0002.xlsx", "A B"),
        ("omegaalpha_55_1_x.xlsx", "Alpha Omega"),
        ("sheet_1_2_x.xlsx", None),
    ],
)
def test_whom_a_path_names(path, named):
    students = [
        ("A B", "s0001", ("alpha",)),
        ("A Middle B", "s0002", ("a.b@example.org",)),
        ("Alpha Omega", "2027", ("7",)),
    ]
    members = [Member(Student(*student)) for student in students]
    found = named_by(path, sender_of(path, members), members)
    assert [member.student.name for member in found] == ([named] if named else [])


CELLS = st.text('ab ,;"\n', max_size=4).map(lambda text: text and f"x{text}")


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3).filter(any), min_size=1, max_size=4), st.data())
def test_filling_in_a_cell_changes_no_other(tmp_path_factory, rows, data):
    path = tmp_path_factory.mktemp("list") / "list.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, quoting=data.draw(st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))).writerows(
            [["Name", "B", "C"], *rows]
        )
    table = read_class_table(path, ReadOptions(delimiter=","), ["name"])
    row, column = data.draw(st.integers(0, len(rows) - 1)), data.draw(st.integers(0, 2))
    path.write_bytes(table.rewritten(column, {list(table.rows)[row]: "7,5"}, range(3), ()))
    rows[row][column] = "7,5"
    with path.open(newline="") as file:
        assert list(csv.reader(file))[1:] == rows
