"""LibreOffice and Gnumeric as judges of every cell."""

import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score
from support import (
    BASIC,
    CANCER,
    GRADES,
    RATINGS,
    WINE,
    Book,
    cells_of,
    edited,
    gnumeric,
    libreoffice,
    make,
    random_cases,
    sheet_text,
    shown_cells,
)

from roc_workbook import check_workbook, make_workbook

EVERYTHING = ["--lesson", "--curves", "--claimed-auc", "0.9", "--baseline-auc", "0.97"]
KINDS = {
    "basic": [BASIC, *EVERYTHING],
    "lower": [BASIC, *EVERYTHING, "--lower-is-positive", "--spare-rows", "4"],
    "near-ties": [*CANCER, "--score-column", "naive_bayes", "--threshold", "1", "--id-column", "case"],
    "folded": [*CANCER, "--score-column", "logistic", "--fold", *EVERYTHING],
    "compared": [*CANCER, "--score-column", "knn", "--score-column", "tree"],
    "classes": WINE,
    "counts": [*RATINGS, *EVERYTHING],
    "grades": [*GRADES, *EVERYTHING],
    "odd-labels": ["--labels", "Ärger*;007;ärger*;007", "--scores", "4;3;2;1", "--positive", "Ärger*"],
    "truth": ["--labels", "true false true false", "--scores", "4 3 2 1"],
}


def german_libreoffice(paths, folder):
    return libreoffice(paths, folder, "de-DE")


PROGRAMS = pytest.mark.parametrize("program", [libreoffice, german_libreoffice, gnumeric])


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "saved").mkdir()
    return path


@PROGRAMS
def test_every_recalculated_cell_is_pythons_and_an_innocent_save_passes(program, tmp_path, folder):
    paths = [tmp_path / f"{kind}.xlsx" for kind in KINDS]
    for path, arguments in zip(paths, KINDS.values(), strict=True):
        make(path, *arguments)
    make_workbook(*random_cases(4_100), large := tmp_path / "shared-formulas.xlsx")
    for path in program([*paths, large], folder):
        report = check_workbook(path)
        assert (report.findings[:3], report.data_unchanged) == ([], True), path.name
        assert Book(path)["all_checks"] == "PASS", path.name


@PROGRAMS
def test_the_program_really_recalculates(program, basic, folder):
    def plant(workbook):
        cells_of(workbook, "roc_auc")[0].value = "=0.25"

    (saved,) = program([edited(basic, plant)], folder)
    assert Book(saved).pick(["gini", "all_checks"]) == {"gini": -0.5, "all_checks": "FAIL"}
    assert ("0,572" in sheet_text(program([basic], folder)[0], "Summary")) == (program is german_libreoffice)


@PROGRAMS
def test_the_blank_calculator_when_filled_and_when_not(program, out, folder):
    make(out, "--blank", "--lesson", "--curves")
    labels, scores = random_cases(1_000, decimals=2)
    filled = {
        "full": {"input_labels": labels.tolist(), "input_scores": scores.tolist()},
        "gaps": {"input_labels": {0: 1, 5: 0, 6: 1, 999: 0}, "input_scores": {0: -1, 5: -2, 6: -3, 999: -3}},
        "half": {"input_labels": [1, 0, 1], "input_scores": [0.9, 0.2]},
        "text": {"input_labels": [1, 0, "x"], "input_scores": [0.9, "high", 0.1]},
        "empty": {},
    }
    paths = [edited(out, to=f"{name}.xlsx", **entries) for name, entries in filled.items()]
    saved = dict(zip(filled, program(paths, folder), strict=True))
    full = Book(saved["full"])
    assert full["roc_auc"] == pytest.approx(roc_auc_score(labels, scores), abs=1e-12)
    counts = full.pick(["true_negatives", "false_positives", "false_negatives", "true_positives"])
    assert [*counts.values()] == confusion_matrix(labels, scores >= 0.5).ravel().tolist()
    assert [Book(saved[name])["roc_auc"] for name in ("gaps", "half", "text", "empty")] == [
        0.625,
        *["not ready"] * 3,
    ]
    for name, path in saved.items():
        assert not [cell for cell in shown_cells(path) if cell.data_type == "e"], name
        assert not [finding for finding in check_workbook(path).findings if finding.is_effect], name


def test_scores_that_a_save_has_made_equal_are_not_miscounted(out, folder):
    make(out, *CANCER, "--score-column", "naive_bayes")
    (saved,) = libreoffice([out], folder)
    (again,) = libreoffice([edited(saved, threshold=1)], folder / "again")
    assert Book(again)["roc_auc"] == pytest.approx(Book(out)["roc_auc"], abs=1e-12)
    assert Book(again)["true_positives"] == "unusable"


def test_a_save_that_moves_a_score_onto_the_threshold(out, folder):
    make_workbook([1, 1, 0, 0], [0.9, 0.49999999999999994, 0.30000000000000004, 0.1], out)
    generated, typed = libreoffice([out, edited(out, threshold=0.3)], folder)
    assert Book(generated, calculate=True).pick(["true_positives", "all_checks"]) == {
        "true_positives": "unusable",
        "all_checks": "PASS",
    }
    assert check_workbook(generated).findings == check_workbook(typed).findings == []


def test_labels_and_grades_beyond_ascii_may_be_typed_in_either_case(out, folder):
    lists = ["--labels", "Übel Ärger 0.00001 Übel", "--scores", "Ö Ä Ä Ä", "--score-order", "Ä,Ö"]
    make(out, *lists, "--positive", "Übel")
    (saved,) = libreoffice(
        [edited(out, input_labels={1: "ÜBEL"}, input_scores={1: "ö"}, threshold="ö")], folder
    )
    assert Book(saved).pick(["roc_auc", "true_positives"]) == pytest.approx(
        {"roc_auc": 5 / 6, "true_positives": 2}
    )
    assert check_workbook(saved).findings == []


def test_an_exercise_is_marked_in_libreoffice(out, folder):
    make(out, "--example", "basic", "--exercise")
    entries = {
        "your_tp": [f"=D{row}+B{row + 1}" for row in range(7, 17)],
        "your_roc_auc": "=24/25",
        "your_best_cutoff": 0.75,
    }
    (saved,) = libreoffice([edited(out, **entries)], folder, "de-DE")
    assert sheet_text(saved, "Tasks").count("correct") == 2
    assert sheet_text(saved, "Working").count("correct") == 1
