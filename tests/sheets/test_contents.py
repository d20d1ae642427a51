"""What a reader sees."""

import contextlib
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from support import (
    BASIC,
    CANCER,
    DATA,
    GRADES,
    RATINGS,
    Book,
    make,
    parts,
    random_cases,
    sheet_text,
    shown_cells,
)

from roc_workbook import make_workbook


def test_the_default_sheets(basic):
    assert openpyxl.load_workbook(basic).sheetnames == [
        "Summary",
        "Data",
        "ROC",
        "Pairs",
        "Confusion matrix",
        "Cutoffs",
        "Choosing a cutoff",
        "Uncertainty",
        "Checks",
    ]


def test_the_summary_reads_the_auc_in_the_users_class_names(out):
    assert make(out, *CANCER, "--score-column", "logistic")["fixed_order"] is None
    text = sheet_text(out, "Summary")
    assert all(words in text for words in ("(malignant)", "(benign)", "99.5%", "Excellent", "0.987 to 0.998"))
    assert "caution" not in text


def test_the_summary_warns_and_explains(out):
    make(out, DATA / "inputs" / "inverted.csv")
    assert all(
        words in sheet_text(out, "Summary")
        for words in ("inverted", "0.778", "--lower-is-positive", "caution")
    )
    make(out, DATA / "inputs" / "neighbouring-floats.csv", "--force")
    assert "The order is fixed" in sheet_text(out, "Summary")


def test_every_best_cutoff_and_the_threshold_row_are_marked(basic):
    def marked(sheet, mark, column):
        cells = [cell for cell in shown_cells(basic) if cell.parent.title == sheet and cell.value == mark]
        return [cell.parent.cell(cell.row, column).value for cell in cells]

    assert marked("Cutoffs", "◄ best", 1) == [0.75, 0.6]
    assert marked("ROC", "◄ threshold", 5) == [0.6]


def test_the_grid_of_pairs_has_the_shape_of_the_area(out):
    make(out, "--example", "pairs")
    sheet = openpyxl.load_workbook(out, data_only=True)["Pairs"]
    rows = [row[1:8] for row in sheet.iter_rows(min_row=sheet.max_row - 8, values_only=True)][:4]
    assert rows == [(0.5, 0, 0.5, 1, 1, 1, 1), (0.6, 0.5, 1, 1, 1, 1, 1), (0.8, *[1] * 6), (0.9, *[1] * 6)]


@pytest.mark.parametrize(
    "text", ["=A1", "#N/A", "007", 'say "hi" <&>', "_x0041_", "[roc_auc] {x}", "@SUM(1)", "名前😀"]
)
def test_users_text_stays_text(out, text):
    result = make_workbook(
        [text, "other"] * 2, {text: [4, 3, 2, 1]}, out, ids=[text] * 4, positive=text, title=text
    )
    book = Book(out)
    assert (result.roc_auc, book["input_labels"][0], book["case_ids"][0], book["positive_name"]) == (
        0.75,
        text,
        text,
        text,
    )
    assert not [cell for cell in shown_cells(out) if cell.data_type == "e"]
    assert openpyxl.load_workbook(out)["Summary"]["A1"].data_type == "s"


def test_control_characters_are_shown_as_pictures(out):
    make_workbook(["a\0", "b\uffff"], [2, 1], out, positive="a\0", title="\x1b")
    assert Book(out)["input_labels"] == ["a␀", "b\ufffd"]


def test_no_other_column_and_no_folder_reaches_the_workbook(tmp_path, out):
    (source := tmp_path / "data.csv").write_text("patient,label,score\nSecretA,1,0.9\nSecretB,0,0.2\n")
    make(out, source)
    text = "".join(parts(out).values())
    assert not any(words in text for words in ("Secret", "patient", tmp_path.name))


def test_dropped_rows_are_accounted_for(tmp_path, out):
    (source := tmp_path / "data.csv").write_text("label,score\n1,0.9\n,0.5\n0,0.2\n" + "1,\n" * 25)
    make(out, source, "--drop-missing")
    text = sheet_text(out, "Checks")
    assert "28 read, 26 dropped, 2 used" in text
    assert "Dropped: no label\n1, in line 3" in text
    assert text.endswith("Dropped: no score\n29")
    assert Book(out)["case_ids"] == [2, 4]


@pytest.mark.parametrize("arguments", [[BASIC, "--lower-is-positive", "--spare-rows", "3"], RATINGS, GRADES])
def test_the_python_lines_on_checks_reproduce_the_auc(out, arguments):
    auc = make(out, *arguments)["roc_auc"]
    lines = sheet_text(out, "Checks").split("Python, with scikit-learn\n")[1].split("\nR, with")[0]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(lines)
    assert float(printed.getvalue()) == pytest.approx(auc)


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.booleans(), st.integers(-3, 3).map(float) | st.floats(-1e12, 1e12)), max_size=12),
    st.booleans(),
    st.booleans(),
)
def test_any_cases_give_a_checked_workbook(out, rows, lower, fold):
    labels, scores = map(np.array, zip((True, 0.0), (False, 1.0), *rows, strict=True))
    result = make_workbook(
        labels,
        scores,
        out,
        force=True,
        lower_is_positive=lower,
        fold=fold,
        curves=True,
        lesson=True,
        claimed_gini=0.1,
    )
    assert result.roc_auc == pytest.approx(roc_auc_score(labels, -scores if lower else scores))
    assert result.all_checks == "PASS"


def test_twenty_thousand_cases(out):
    labels, scores = random_cases(20_000)
    result = make_workbook(labels, scores, out, curves=True, lesson=True)
    assert Book(out)["roc_auc"] == result.roc_auc == pytest.approx(roc_auc_score(labels, scores), abs=1e-12)
