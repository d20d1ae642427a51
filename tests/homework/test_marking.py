"""--mark: whose each returned file is, and what it earns."""

import csv
import re
import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pytest
from coursework import address, filled, formulas_of, given, on_a_calculator, swap_by_cutting, work
from hypothesis import given as for_any
from hypothesis import strategies as st
from office import Office
from support import DATA, Book, edited, make, refusal, rewritten

from roc_workbook import InputError, limits, mark_homework
from roc_workbook.homework.grading import grade
from roc_workbook.homework.keys import read_keys
from roc_workbook.homework.mistakes import MISTAKES
from roc_workbook.homework.problem import COLUMNS, ITEMS, SINGLES, Problem
from roc_workbook.xlsx.engine import calculated

NAMES = [*(f"Student {letter}" for letter in "ABCDEF"), "=Student É"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    rows = "".join(f"{name},s00{number}\n" for number, name in enumerate(NAMES, 1))
    (folder / "class.csv").write_text(f"Name,Student ID\n{rows}", "utf-8")
    make(folder, "--roster", folder / "class.csv", "--cases", "14")
    return folder


def own(course, number):
    """A student's blank worksheet, copied into the test's folder."""
    return Path(shutil.copy(course / "students" / f"s00{number}.xlsx", Path.cwd()))


def zipped(files):
    with ZipFile("returned.zip", "w", ZIP_DEFLATED) as package:
        for name, content in files.items():
            package.writestr(name, content if isinstance(content, bytes) else content.read_bytes())
    return "returned.zip"


def moodle(name, file="/mine.xlsx"):
    return f"{name}_12345_assignsubmission_file{file}"


def marked(path, keys):
    (submission,) = mark_homework(path, keys, "marks", force=True)["submissions"]
    return submission["points"], submission["out_of"], submission["flags"]


def test_from_a_platforms_zip_to_the_gradebook(course, tmp_path):
    ods = tmp_path / "b.ods"
    mended = tmp_path / "c.xlsx"
    with Office(tmp_path) as office:
        office.open(filled(own(course, 2), mistake="rectangles")).save(ods)
        blank = own(course, 3)
        book = office.open(filled(blank, mistake="swapped"))
        swap_by_cutting(book, address(blank, "your_false_positives"), address(blank, "your_false_negatives"))
        book.insert_rows("Tasks", 2)
        book.save(mended)
    right = filled(own(course, 1), rounded=on_a_calculator)
    files = {
        moodle("Student A"): right,
        moodle("Student B", "/b.ods"): ods,
        moodle("C Student", "_s001.xlsx"): mended,
        moodle("Student D", "/s001.xlsx"): right,
        moodle("Student E", "/scan.pdf"): b"%PDF",
        "__MACOSX/._mine.xlsx": b"",
    }
    before = Path(zipped(files)).read_bytes()
    printed = make("marks", "--mark", "returned.zip", "--keys", course / "keys")
    assert {row["student"]: (row["points"], row["flags"]) for row in printed["submissions"]} == {
        "Student A": (24, ["same_variant"]),
        "Student B": (23, []),
        "Student C": (24, []),
        "Student D": (24, ["other_variant", "same_variant"]),
        "Student E": (0, ["unreadable"]),
    }
    assert {row["file"] for row in printed["submissions"]} < files.keys()
    assert printed["missing"] == ["Student F", "=Student É"]
    assert Path("returned.zip").read_bytes() == before

    rows = csv.DictReader(Path("marks/marks.csv").read_text("utf-8-sig").splitlines())
    points = {row["student"]: row["points"] for row in rows}
    assert [points[name] for name in ("Student B", "Student E", "'=Student É")] == ["23", "", ""]
    assert "Rectangles for trapezoids" in Path("marks/feedback/Student-B-s002.txt").read_text("utf-8")
    assert "variant" not in Path("marks/feedback/Student-D-s004.txt").read_text("utf-8")

    gradebook = openpyxl.load_workbook("marks/gradebook.xlsx")
    assert (gradebook["Marks"]["A5"].value, gradebook["Marks"]["A5"].data_type) == ("=Student É", "s")
    live = calculated(Path("marks/gradebook.xlsx").read_bytes())
    counts = {name: live.value("Mistakes", 3, column) for column, name in enumerate(MISTAKES, 3)}
    assert counts == dict.fromkeys(MISTAKES, 0) | {"rectangles": 1}
    # The teacher takes away Student A's four points for the first task.
    live.enter("Marks", 6, 3, 0)
    live.calculate()
    assert [live.value("Marks", 6, column) for column in (1, 10)] == ["Student A", 20]
    assert "already exists" in refusal("--mark", "returned.zip", "--keys", course / "keys")


def graded(problem, entries):
    cells = {item: entry if isinstance(entry, list) else [entry] for item, entry in entries.items()}
    marks = grade(problem, cells)
    return sum(marks.points.values()), marks.mistakes


@pytest.mark.parametrize("mistake", [*MISTAKES, "miscount"])
def test_one_slip_costs_once_and_is_named(course, mistake):
    for key in read_keys(course / "keys"):
        entries = work(*given(key.path), mistake)
        points, named = graded(key.problem, entries)
        assert points == 23
        if mistake in MISTAKES:
            assert named == [mistake]


def test_nothing_is_earned_by_empty_cells_zeros_or_words(course):
    key = read_keys(course / "keys")[0]
    for entry in ("", "correct", "✓", 0, True):
        entries = {item: [entry] * len(key.problem.scores) for item in COLUMNS} | dict.fromkeys(
            SINGLES, entry
        )
        assert graded(key.problem, entries)[0] == 0


@for_any(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).filter(any), min_size=1, max_size=25), st.data()
)
def test_right_work_earns_everything_and_one_wrong_entry_costs_a_point(counts, data):
    counts = [(1, 0), *counts, (0, 1)]
    rows = [(float(-place), *pair) for place, pair in enumerate(counts)]
    flagged = data.draw(st.integers(1, len(rows)))
    scores, positives, negatives = zip(*rows, strict=True)
    problem = Problem(scores, np.array(positives), np.array(negatives), scores[flagged - 1], flagged)
    entries = work(rows, problem.threshold, rounded=data.draw(st.sampled_from([float, on_a_calculator])))
    assert graded(problem, entries) == (24, [])
    item = data.draw(st.sampled_from(ITEMS))
    if isinstance(entries[item], list):
        entries[item][data.draw(st.integers(0, len(rows) - 1))] += 0.37
    else:
        entries[item] += 0.37
    assert graded(problem, entries)[0] == 23


def test_stored_values_are_used_and_formulas_without_one_are_calculated(course):
    formulas = formulas_of(course / "keys" / "s001-key.xlsx")
    assert marked(edited(own(course, 1), **formulas), course / "keys") == (24, 24, [])
    auc = Book(course / "keys" / "s001-key.xlsx")["roc_auc"]
    unknown = edited(own(course, 1), your_roc_auc="=MYSUM(1)")
    assert marked(unknown, course / "keys")[0] == 0
    stored = rewritten(unknown, lambda text: re.sub(r"(MYSUM\(1\)</f>)", rf"\1<v>{auc}</v>", text))
    assert marked(stored, course / "keys")[0] == 1


@pytest.mark.parametrize(
    ("sheet", "cell", "points", "flag"),
    [
        ("Tasks", "B18", 24, "altered_data"),
        ("Tasks", "A12", 24, "altered_data"),
        ("Data", "C6", 24, "altered_data"),
        ("Tasks", "R15", 22, "altered_layout"),
    ],
)
def test_altered_files_are_flagged_and_marked_by_the_key(course, sheet, cell, points, flag):
    def type_over(book):
        book[sheet][cell] = 5

    assert marked(filled(own(course, 1), change=type_over), course / "keys") == (points, 24, [flag])


def test_whose_file_it_is(course):
    folder = Path("returned")
    places = {
        "s001.xlsx": 1,
        "again/s001 (1).xlsx": 1,
        "Student B/s003.xlsx": 3,
        "homework.xlsx": 4,
        moodle("Student Z"): 5,
        moodle("Student Middle F"): 6,
    }
    for name, number in places.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(own(course, number), folder / name)
    shutil.copy(DATA / "released" / "homework-1" / "pairs.xlsx", folder / "other.xlsx")
    # The second time, the marks from the first lie among the files.
    for _ in range(2):
        printed = mark_homework(folder, course / "keys", folder / "marks", force=True)
        assert {row["file"]: (row["student"], *row["flags"]) for row in printed["submissions"]} == {
            "s001.xlsx": ("Student A", "same_variant", "several_files"),
            "again/s001 (1).xlsx": ("Student A", "same_variant", "several_files"),
            "Student B/s003.xlsx": ("Student B", "other_variant"),
            "homework.xlsx": ("Student D",),
            moodle("Student Z"): ("Student Z", "not_on_list"),
            moodle("Student Middle F"): ("Student F",),
            "other.xlsx": ("other", "no_key"),
        }


@pytest.mark.parametrize(("version", "exercise", "most"), [(1, "pairs", 20), (2, "lab", 24), (3, "lab", 24)])
def test_released_homework_is_marked(version, exercise, most):
    released = DATA / "released" / f"homework-{version}"
    returned = Path("returned")
    returned.mkdir()
    first, second = [Path(shutil.copy(path, Path.cwd())) for path in sorted(released.glob("students/*"))]
    shared = Path(shutil.copy(released / f"{exercise}.xlsx", Path.cwd()))
    for name, (path, mistake) in {
        "a": (first, ""),
        "b": (second, "all_cases"),
        "c": (shared, ""),
        "d": (shared, "rectangles"),
    }.items():
        filled(path, mistake=mistake).rename(returned / f"{name}.xlsx")
    printed = mark_homework(returned, released, "marks")
    assert [(row["points"], row["out_of"], row["flags"]) for row in printed["submissions"]] == [
        (most - lost, most, []) for lost in (0, 1, 0, 1)
    ]


def test_a_format_1_key_whose_threshold_was_edited_marks_as_generated(tmp_path):
    released = DATA / "released" / "homework-1"
    original = released / "pairs-key.xlsx"
    edited_key = tmp_path / "edited-key.xlsx"
    with Office(tmp_path) as office:
        key = office.open(original)
        key.type(Book(original).saved.names["threshold"].sheet, address(original, "threshold"), 0.85)
        key.save(edited_key)
    blank = Path(shutil.copy(released / "pairs.xlsx", tmp_path))
    assert marked(filled(blank), edited_key) == (20, 20, [])


def test_size_limits_and_refusals(course, monkeypatch):
    keys = course / "keys"
    monkeypatch.setattr(limits, "RETURNED_FILE_BYTES", 1_000)
    assert marked(zipped({"../s001.xlsx": own(course, 1)}), keys) == (0, 24, ["unreadable"])
    monkeypatch.setattr(limits, "RETURNED_BYTES", 1_500)
    with pytest.raises(InputError, match="Mark it in parts"):
        mark_homework(zipped({"a.xlsx": bytes(9_999), "b.xlsx": bytes(9_999)}), keys, "more")
    for arguments, words in (
        (["--mark", "returned.zip"], "--keys"),
        (["--mark", "nothing", "--keys", keys], "no such folder"),
        (["--mark", course / "class.csv", "--keys", keys], "folder or a zip"),
        (["--mark", "returned.zip", "--keys", course / "students"], "no key was found"),
        (["--mark", "returned.zip", "--keys", keys, "--threshold", "1"], "--threshold"),
        (["--mark", "more", "--keys", keys], "another folder"),
    ):
        assert words in refusal(*arguments, "-o", "more")
    assert not Path("more").exists()
