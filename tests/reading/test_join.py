"""Scores and outcomes in two files."""

import hashlib
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from support import command, make, random_cases, refusal

from roc_workbook import InputError, read_cases, write_workbook

SCORES = "id,score|007,0.9|7,0.2|08,0.6|x9,0.7"
OUTCOMES = "ID;label|X9;0|08;1|7;0|007;1"


@pytest.fixture
def joined(file):
    """The arguments that join these two texts, in which a bar ends a line."""

    def arguments(first=SCORES, second=OUTCOMES):
        file(first.replace("|", "\n"), "scores.csv")
        file(second.replace("|", "\n"), "outcomes.csv")
        return ["scores.csv", "--join", "outcomes.csv", "--id-column", "id"]

    return arguments


def texts_on(path, sheet):
    return " ".join(str(cell) for row in openpyxl.load_workbook(path)[sheet].values for cell in row if cell)


@given(st.integers(0, 10_000), st.booleans(), st.booleans())
def test_joining_undoes_any_shuffle(seed, scores_come_first, as_files):
    labels, scores = random_cases(30, seed, decimals=2)
    ids = [f"{number:03}" for number in range(30)]
    tables = [
        pd.DataFrame({"id": ids, "score": scores}).sample(frac=1, random_state=seed),
        pd.DataFrame({"id": ids, "label": labels}).sample(frac=1, random_state=seed + 1),
    ]
    if as_files:
        tables[0].to_csv("a.csv", index=False)
        tables[1].to_csv("b.csv", index=False, sep=";")
        tables = ["a.csv", Path("b.csv")]
    first, second = tables if scores_come_first else tables[::-1]
    (table,) = read_cases(first, join=second, id_column="id").tables
    order = np.argsort(table.ids)
    assert table.ids[order].tolist() == ids
    assert (table.positives[order].tolist(), table.scores[order].tolist()) == (list(labels), list(scores))


def test_leading_zeros_count_and_letter_case_does_not(joined, out):
    assert make(out, *joined())["roc_auc"] == 0.75
    assert "007" in texts_on(out, "Data")
    assert command("--check", out).exit_code == 0


def test_checks_lists_both_files_with_their_hashes(joined, out):
    make(out, *joined())
    checks = texts_on(out, "Checks")
    for name in ("scores.csv", "outcomes.csv"):
        assert name in checks
        assert hashlib.sha256(Path(name).read_bytes()).hexdigest() in checks


@pytest.mark.parametrize("name", ["scores.xlsx", "outcomes.xlsx"])
def test_neither_file_can_be_overwritten(name):
    pd.DataFrame({"id": ["a", "b"], "score": [2, 1]}).to_excel("scores.xlsx", index=False)
    pd.DataFrame({"id": ["a", "b"], "label": [1, 0]}).to_excel("outcomes.xlsx", index=False)
    before = Path(name).read_bytes()
    assert "input" in refusal(
        "scores.xlsx", "--join", "outcomes.xlsx", "--id-column", "id", "-o", name, "--force"
    )
    with pytest.raises(InputError, match="input"):
        write_workbook(read_cases("scores.xlsx", join="outcomes.xlsx", id_column="id"), name, force=True)
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (SCORES + "|08,0.1", OUTCOMES, "scores.csv: --join needs each identifier once"),
        (SCORES, OUTCOMES + "|08;1", "outcomes.csv: --join needs each identifier once"),
        (SCORES, "id,label|a,1|b,0", "No identifier is in both files"),
        (SCORES, "patient,label|007,1|7,0", "same heading in both files"),
        (SCORES, "id,label,score|007,1,1|7,0,2|08,1,3|x9,0,4", "'score (outcomes.csv)'"),
        ("id,label|a,1|b,0|c,1", "id,score|c,1|b,2|a,lost", "outcomes.csv, line 4"),
    ],
)
def test_what_cannot_be_joined_is_refused(joined, first, second, words):
    assert words in refusal(*joined(first, second), "--drop-missing")


def test_rows_without_a_partner_are_counted_on_both_sides(joined, out):
    arguments = joined(SCORES + "|a,0.1|b,0.3", OUTCOMES + "|c;1")
    census = "2 of 6 rows in scores.csv (lines 6, 7), and 1 of 5 rows in outcomes.csv (line 6)"
    assert f"{census}. They are a, b; c." in refusal(*arguments)
    printed = make(out, *arguments, "--drop-missing")
    assert (printed["roc_auc"], printed["rows_read"], printed["rows_dropped"]) == (0.75, 6, 2)
    (note,) = printed["notes"]
    assert census in note


def test_spare_rows_in_the_second_file_alone_stop_the_run_too(joined):
    assert "1 of 5 rows in outcomes.csv" in refusal(*joined(second=OUTCOMES + "|c;1"))


def test_joined_cases_can_be_folded(out):
    labels, scores = random_cases(200, decimals=1)
    outcomes = pd.DataFrame({"id": range(200), "label": labels})
    cases = read_cases(pd.DataFrame({"id": range(200), "score": scores}), join=outcomes, id_column="id")
    assert write_workbook(cases, out, fold=True).roc_auc == pytest.approx(roc_auc_score(labels, scores))


def test_a_file_that_lacks_its_labels_names_the_option_and_no_other_file(joined):
    joined()
    message = refusal("scores.csv")
    assert "add it with --join" in message
    assert "outcomes" not in message


def test_patients_that_repeat_in_either_file_are_asked_about(joined):
    patients = ["MRN", "m1", "m1", "m2", "m3"]
    first = "|".join(map(",".join, zip(SCORES.split("|"), patients, strict=True)))
    second = "|".join(map(";".join, zip(OUTCOMES.split("|"), patients, strict=True)))
    assert "--cluster-column MRN" in refusal(*joined(first=first))
    assert "--cluster-column MRN" in refusal(*joined(second=second))
