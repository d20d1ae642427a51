import csv
import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from sklearn.metrics import roc_auc_score
from support import (
    CANCER,
    GRADES,
    RATINGS,
    SAMPLES,
    Book,
    after,
    command,
    edited,
    make,
    parts,
    refusal,
    sheet_text,
    shown_cells,
)

from roc_workbook import make_workbook
from roc_workbook.examples import EXAMPLES

FIGURES = {
    "basic": {"roc_auc": 24 / 25, "pairs_won": 24},
    "pairs": {
        "roc_auc": 22 / 24,
        "total_positives": 4,
        "total_negatives": 6,
        "pairs_won": 21,
        "pairs_tied": 2,
    },
    "strict-threshold": {
        "roc_auc": 1,
        "total_positives": 10,
        "precision": None,
        "recall": 0,
        "accuracy": 0.5,
    },
    "perfect": {"roc_auc": 1},
    "random": {"roc_auc": 0.5},
    "inverted": {"roc_auc": 1 / 9},
    "ties": {"roc_auc": 0.8, "pairs_won": 73, "pairs_tied": 14},
    "any-scale": {"roc_auc": 24 / 25},
    "two-values": {"roc_auc": 0.75, "recall": 0.75, "specificity": 0.75},
    "imbalanced": {
        "roc_auc": 0.9456122448979593,
        "total_positives": 10,
        "total_negatives": 490,
        "precision": 1 / 7,
    },
    "breast-cancer": {"roc_auc": 0.9952830188679246},
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_examples_figures(out, name):
    printed = make(out, "--example", name)
    assert {key: printed[key] for key in FIGURES[name]} == pytest.approx(FIGURES[name])
    assert "Notice:" in sheet_text(out, "Summary")
    assert "What does ROC stand for?" in sheet_text(out, "Lesson")
    assert name in "".join(command("--help").stdout.split())


def test_what_the_examples_invite_one_to_try(out):
    make(out, "--example", "strict-threshold")
    assert after(out, threshold=0.4)["accuracy"] == 1
    make(out, "--example", "inverted", "--force")
    assert after(out, input_scores=[1 - score for score in Book(out)["input_scores"]])[
        "roc_auc"
    ] == pytest.approx(8 / 9)
    make(out, "--example", "breast-cancer", "--force")
    assert after(out, false_negative_cost=20)["cost_cutoff"] < Book(out)["cost_cutoff"]


def test_the_blank_calculator_looks_empty_and_says_what_is_missing(out):
    make(out, "--blank")
    book = Book(out)
    assert book["input_scores"] == [""] * 1_000
    assert (book["roc_auc"], book["all_checks"]) == ("not ready", "NO DATA")
    assert "Paste labels and scores" in sheet_text(out, "Summary")
    assert "stops after 50 rows" in sheet_text(out, "ROC")


def test_spare_rows_take_new_cases(out):
    make(out, "--example", "basic", "--spare-rows", "2")
    assert after(out, input_labels={11: 1}, input_scores={11: -1})["roc_auc"] == pytest.approx(24 / 30)


def feedback(path, **entries):
    calculation = Book(edited(path, **entries), calculate=True).calculation
    return [value for value in calculation.column("Tasks", 4, 1, 30) if value], [
        calculation.value("Working", 4, column) for column in range(4, 11)
    ]


def test_the_students_file_holds_no_answer(out):
    rng = np.random.default_rng(5)
    labels = rng.integers(0, 2, 17)
    counts, scores = rng.integers(1_000, 2_000, 17), np.round(rng.normal(50 + 8 * labels, 8), 2)
    result = make_workbook(labels, scores, out, counts=counts, exercise=True, lesson=True, claimed_auc=0.5)
    given = {*counts.tolist(), *scores.tolist(), 0, 1}
    key = {
        cell.value
        for cell in shown_cells(Path(result.key_path))
        if cell.parent.title == "Answers" and cell.column < 11
    }
    answers = {round(value, 3) for value in key - given if not isinstance(value, str)} - {0, 1}
    assert len(answers) > 40
    package = parts(out)
    content = " ".join(
        " ".join(re.findall(r">([^<]+)<", text))
        for name, text in package.items()
        if "theme" not in name and "drawing" not in name
    )
    numbers = {
        round(float(number), 3)
        for number in re.findall(r"(?<![\w$.:-])\d+(?:\.\d+)?(?:e-\d+)?(?![\w-])", content)
    }
    assert numbers & answers <= {0.001}
    assert result.threshold != result.best_cutoff
    assert not re.search("workbook_record|Excellent|◄", "".join(package.values()))


def test_steps_are_marked_by_number_or_formula_and_any_best_cutoff_is_accepted(out):
    make(out, "--example", "basic", "--exercise")
    assert feedback(out) == (["not yet"] * 9, ["not yet"] * 7)
    tp = [1, 2, 3, 4, 4, 5, 5, 5, 5, 5]
    tasks, steps = feedback(
        out, your_tp=tp, your_tpr=[f"={count}/5" for count in tp], your_fp=tp, your_roc_auc=0.96
    )
    assert (tasks[:4], steps[:3]) == (["not yet"] * 3 + ["correct"], ["correct", "not yet", "correct"])
    marks = [feedback(out, your_best_cutoff=cutoff)[0][-1] for cutoff in (0.6, 0.75, 0.7, 0.62, "x")]
    assert marks == ["correct"] * 2 + ["not yet"] * 3


def test_a_half_may_be_rounded_either_way_and_an_empty_cell_is_no_zero(out):
    assert (
        make_workbook([1] * 4 + [0] * 4, [9, 8, 7, 3, 6, 5, 4, 2], out, exercise=True, threshold=7).roc_auc
        == 0.8125
    )
    marks = [
        feedback(out, your_roc_auc=entry)[0][3] for entry in (0.812, 0.813, 0.8125, 0.811, 0.814, "0.813")
    ]
    assert marks == ["correct"] * 3 + ["not yet"] * 3
    assert [feedback(out, your_false_positives=entry)[0][5] for entry in (None, 0)] == ["not yet", "correct"]


@pytest.mark.parametrize(
    "arguments", [GRADES, RATINGS, [*CANCER, "--score-column", "naive_bayes", "--lower-is-positive"]]
)
def test_exercises_on_other_kinds_of_data(out, arguments):
    printed = make(out, *arguments, "--exercise")
    assert Book(printed["key_path"])["roc_auc"] == printed["roc_auc"]
    assert openpyxl.load_workbook(out).sheetnames == ["Tasks", "Working", "Data", "Marking"]


def variants(folder, *arguments):
    make(folder, "--variants", "5", *arguments)
    keys = [Book(path) for path in sorted(folder.glob("keys/*.xlsx"))]
    return keys, {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}


def test_variants_differ_and_are_equally_hard(tmp_path):
    keys, files = variants(tmp_path / "a", "--seed", "3", "--cases", "14")
    assert len({tuple(key["input_scores"]) for key in keys}) == 5
    assert {(key["total_positives"], key["pairs_tied"], len(set(key["input_scores"]))) for key in keys} == {
        (7, 1, 13)
    }
    assert np.ptp([key["roc_auc"] for key in keys]) < 0.051
    answers = list(csv.DictReader(files["keys/answers.csv"].decode().splitlines()))
    expected = [roc_auc_score(key["input_labels"], key["input_scores"]) for key in keys]
    assert [float(row["roc_auc"]) for row in answers] == pytest.approx(expected)
    assert sorted(name for name in files if name.startswith("students")) == [
        f"students/variant-0{n}.xlsx" for n in range(1, 6)
    ]
    assert variants(tmp_path / "b", "--seed", "3", "--cases", "14")[1] == files
    assert variants(tmp_path / "c", "--seed", "4", "--cases", "14")[1] != files
    assert "already exists" in refusal("--variants", "5", "-o", tmp_path / "a")


@pytest.mark.parametrize("column", ["logistic", "knn", "mean_radius"])
def test_variants_are_drawn_from_the_input(tmp_path, column):
    rows = csv.DictReader((SAMPLES / "breast-cancer.csv").read_text().splitlines())
    pool = {(row["diagnosis"], float(row[column])) for row in rows}
    keys, _ = variants(tmp_path / "a", *CANCER, "--score-column", column)
    assert all(set(zip(key["input_labels"], key["input_scores"], strict=True)) <= pool for key in keys)
    assert np.ptp([key["roc_auc"] for key in keys]) < 0.051


def test_variants_from_counts_and_from_too_few_cases(tmp_path):
    assert {key["total_positives"] for key in variants(tmp_path / "a", *RATINGS)[0]} == {10}
    assert "Only 1 different" in refusal(SAMPLES / "basic.csv", "--variants", "3", "--cases", "10", "-o", "b")
    assert not Path("b").exists()
