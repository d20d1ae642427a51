import re
import runpy
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from coursework import STEPS, filled, given, on_a_calculator, work
from office import Office
from openpyxl.utils import get_column_letter
from support import (
    CANCER,
    GRADES,
    RATINGS,
    ROOT,
    Book,
    after,
    cells_of,
    edited,
    make,
    parts,
    refusal,
    sheet_text,
)

from roc_workbook import CheckError, check_workbook, make_workbook
from roc_workbook.homework import self_marking
from roc_workbook.homework.mistakes import MISTAKES
from roc_workbook.layout.template import Template

HINTS = {name: Template().text(f"mistakes.{name}.hint") for name in MISTAKES}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    make(path := tmp_path_factory.mktemp("lab") / "lab.xlsx", "--example", "lab", "--exercise")
    return path


def feedback(path, steps=STEPS):
    """The signs beside each step's entries, the hints on show, and what each task says."""
    book = Book(path, calculate=True)
    spans, column = [book.saved.names[f"your_{step}"] for step in steps], book.calculation.column
    signs = {
        step: "".join(s or " " for s in column("Tasks", at.column + 1, at.first, at.last))
        for step, at in zip(steps, spans, strict=True)
    }
    words = " ".join(str(cell) for number in (1, 20) for cell in column("Tasks", number, 1, 60))
    return signs, {name for name, hint in HINTS.items() if hint in words}, column("Tasks", 1, 3, 9)


def signs(path, step, *entries):
    return "".join(feedback(edited(path, **{f"your_{step}": entry}))[0][step] for entry in entries)


def test_empty_wrong_and_right_look_different(lab):
    said, hints, tasks = feedback(lab)
    assert (set("".join(said.values())), hints, set(tasks)) == ({" "}, set(), {""})
    said, hints, tasks = feedback(edited(lab, your_tp=[1, "=1+1", 7, None, "=1/0", 4.2], your_roc_auc=0.757))
    assert (said["tp"], hints, tasks[:4]) == ("✓✓✗ ✗✗     ", set(), ["not yet", "", "", "correct"])


@pytest.mark.parametrize("example", ["lab", "pairs", "inverted"])
def test_a_calculator_with_three_decimals_is_right(out, example):
    make(out, "--example", example, "--exercise")
    said, hints, tasks = feedback(filled(out, cut=on_a_calculator))
    assert (set("".join(said.values())), hints, set(tasks)) == ({"✓"}, set(), {"correct"})


@pytest.mark.parametrize("mistake", MISTAKES)
def test_each_known_mistake_matters_in_the_lab_and_has_its_own_hint(lab, mistake):
    said, hints, _ = feedback(filled(lab, mistake=mistake))
    assert "✗" in "".join(said.values())
    # With one tie, rectangles give the same AUC as a point for each case.
    assert mistake in hints
    assert hints <= {mistake, *["point_per_row"] * (mistake == "rectangles")}


def test_counting_one_of_two_tied_cases_gets_the_hint_for_ties(lab):
    assert feedback(edited(lab, your_fp=[0, 0, 1, 1]))[1] == {"point_per_row"}


def test_a_half_may_be_rounded_either_way_and_an_empty_cell_is_no_zero(out):
    make_workbook([1] * 4 + [0] * 4, [9, 8, 7, 3, 6, 5, 4, 2], out, exercise=True, threshold=7)
    assert signs(out, "roc_auc", 0.812, 0.813, 0.8125, 0.81, 0.815, "0.813") == "✓✓✓✗✗✗"
    assert signs(out, "false_positives", None, 0) == " ✓"


def test_any_best_cutoff_is_accepted(out):
    make(out, "--example", "basic", "--exercise")
    assert signs(out, "best_cutoff", 0.6, 0.75, 0.7, 0.62, "x") == "✓✓✗✗✗"


def test_swapping_entries_by_cut_and_paste_keeps_the_marks_in_place(lab, tmp_path):
    names, copy = Book(lab).saved.names, filled(lab, mistake="swapped")

    def cell(step, down=0, right=0):
        span = names[f"your_{step}"]
        return f"{get_column_letter(span.column + right)}{span.first + down}"

    with Office(tmp_path) as office:
        book = office.open(copy)
        for one, other in ((cell("false_positives"), cell("false_negatives")), (cell("tp"), cell("tp", 1))):
            for start, end in ((one, "V40"), (other, one), ("V40", other)):
                book.move("Tasks", start, end)
        book.save(saved := tmp_path / "swapped.xlsx")
    rows = Book(saved).saved.rows("Tasks")
    stored = {step: rows[at.first - 1][at.column] for step in STEPS for at in [names[f"your_{step}"]]}
    assert {step for step, sign in stored.items() if sign != "✓"} == {"tp"}
    assert [row[4] for row in rows[names["your_tp"].first - 1 :][:3]] == ["✗", "✗", "✓"]


def test_the_students_file_holds_no_answer(out):
    rng = np.random.default_rng(5)
    labels = rng.integers(0, 2, 17)
    counts, scores = rng.integers(1_000, 2_000, 17), np.round(rng.normal(50 + 8 * labels, 8), 2)
    result = make_workbook(labels, scores, out, counts=counts, exercise=True, lesson=True, claimed_auc=0.5)
    worked = np.hstack([*work(*given(out)).values()])
    answers = {round(value, 3) for value in worked.tolist()} - {*counts.tolist(), *scores.tolist(), 0, 1}
    assert len(answers) > 40
    package = parts(out)
    content = " ".join(
        " ".join(re.findall(r">([^<]+)<", text))
        for name, text in package.items()
        if "theme" not in name and "drawing" not in name
    )
    numbers = re.findall(r"(?<![\w$.:-])\d+(?:\.\d+)?(?:e-\d+)?(?![\w-])", content)
    assert {round(float(number), 3) for number in numbers} & answers <= {0.001}
    assert result.threshold != result.best_cutoff
    assert not re.search("workbook_record|Excellent|◄", "".join(package.values()))


def test_fingerprints_show_no_pattern(lab):
    sheet = openpyxl.load_workbook(lab)["Marking"]
    columns = [[c.value for c in column[-11:]] for column in sheet.iter_cols()]
    stored = [column for column in columns if all(isinstance(value, int) for value in column)]
    # The others hold a range's width, which says only how much rounding is allowed.
    scrambled = [column for column in stored if max(column) > 1_001_000]
    assert len(scrambled) > 40
    assert len({*np.ravel(scrambled)}) == np.size(scrambled)
    assert all(len({*np.diff(column) % 999_983}) == 10 for column in scrambled)


def test_the_key_has_a_students_formulas_in_the_students_cells(lab):
    key = lab.with_name("lab-key.xlsx")
    book, names = openpyxl.load_workbook(key), [f"your_{step}" for step in STEPS]
    formulas = {name: [cell.value for cell in cells_of(book, name)] for name in names}
    row = Book(key).saved.names["your_tp"].first
    assert formulas["your_tp"][0] == f"=D{row - 1}+B{row}"
    assert max(len(formula) for column in formulas.values() for formula in column) < 40
    assert set(feedback(edited(lab, **formulas))[2]) == {"correct"}
    expected = work(*given(lab))
    assert all(Book(key)[f"your_{step}"] == pytest.approx(expected[step]) for step in STEPS)
    assert check_workbook(key).sound
    assert "student's copy" in refusal("--check", lab)


def test_editing_the_key_leaves_its_answers(lab):
    key = lab.with_name("lab-key.xlsx")
    changed, names = after(key, threshold=0.9, input_labels={0: 1}), [f"your_{step}" for step in STEPS]
    assert changed["true_positives"] != Book(key)["true_positives"]
    assert changed.pick(names) == Book(key, calculate=True).pick(names)


@pytest.mark.parametrize(
    "arguments",
    [
        GRADES,
        [*GRADES, "--threshold", "A*", "--lower-is-positive"],
        [*RATINGS, "--threshold", "9"],
        ["--labels", "1 0 1 0", "--scores", "0.3 0.30000000000000004 0.1 0.9"],
        ["--labels", "1 0", "--scores", "2 2"],
        [*CANCER, "--score-column", "knn", "--lower-is-positive"],
    ],
)
def test_exercises_on_other_kinds_of_data(out, arguments):
    printed = make(out, *arguments, "--exercise")
    key = Book(printed["key_path"])
    assert key["your_roc_auc"] == printed["roc_auc"]
    assert Book(out).saved.sheets == ["Tasks", "Data", "Marking"]
    assert "--" not in sheet_text(out, "Tasks")
    copy = edited(out, **key.pick(f"your_{step}" for step in STEPS))
    (marked,) = make("marks", "--mark", copy, "--keys", printed["key_path"])["submissions"]
    assert (marked["points"], marked["flags"]) == (24, [])


def test_an_exercise_that_marks_wrongly_is_not_written(out, monkeypatch):
    right_range = self_marking.right_range
    monkeypatch.setattr(
        self_marking, "right_range", lambda *a: (r := right_range(*a))._replace(high=r.high + 300)
    )
    with pytest.raises(CheckError, match="marks wrong entries"):
        make_workbook([1, 0, 1, 0], [4, 3, 2, 1], out, exercise=True)
    assert not out.exists()


def test_the_lecture_file_is_not_offered_for_overwriting_first():
    Path("pairs-roc.xlsx").write_text("the lecture")
    message = refusal("--example", "pairs", "--exercise")
    assert message.index("pairs-roc-2.xlsx") < message.index("--force")


def test_the_finished_workbooks_are_not_stale(tmp_path):
    def contents(path):
        book = openpyxl.load_workbook(path)
        # The record is compressed, which another system may do in other bytes.
        for cell in cells_of(book, "workbook_record") if "workbook_record" in book.defined_names else ():
            cell.value = None
        return {sheet.title: [*sheet.values] for sheet in book}

    (tmp_path / "new").mkdir()
    for name, options in runpy.run_path(ROOT / "scripts" / "pictures.py")["WORKBOOKS"].items():
        make(tmp_path / "new" / f"{name}.xlsx", *options.split())
    made = sorted((tmp_path / "new").iterdir())
    assert [path.name for path in made] == sorted(path.name for path in (ROOT / "workbooks").glob("*.xlsx"))
    stale = [path.name for path in made if contents(path) != contents(ROOT / "workbooks" / path.name)]
    assert not stale, "run scripts/pictures.py"
