"""Columns that are copied from a spreadsheet."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import command, make, refusal

from roc_workbook.options import ReadOptions
from roc_workbook.reading.pasted import read_pasted

HEADINGS = [(), ("30-day mortality", "CRP, mg/l"), ("Outcome; final", "D-dimer (ng/ml)"), ("y", "1st marker")]
LABEL, SCORE = st.sampled_from(["1", "0", ""]), st.sampled_from(["0,5", "12,25", "3", ""])


@given(st.lists(st.tuples(LABEL, SCORE), max_size=6), st.sampled_from(HEADINGS), st.data())
def test_empty_cells_shift_no_pair_whatever_the_headings(others, headings, data):
    rows = data.draw(st.permutations([("1", "9"), ("0", "1"), *others]))
    end = data.draw(st.sampled_from(["\n", "\r\n"]))
    labels, scores = (end.join(column) + end for column in zip(*filter(None, [headings]), *rows, strict=True))
    (table,) = read_pasted(labels, scores, ReadOptions(drop_missing=True)).tables
    complete = [(int(label), float(score.replace(",", "."))) for label, score in rows if label and score]
    assert list(zip(table.positives.tolist(), table.scores.tolist(), strict=True)) == complete


def test_an_empty_cell_at_an_end_is_asked_about_and_never_skipped():
    assert "--drop-missing" in refusal("--labels", "\n1\n0\n1\n0\n", "--scores", "1\n4\n2\n3\n\n")
    # A shell drops the line breaks at a text's end.
    assert "5 labels but 4 scores" in refusal("--labels", "\n1\n0\n1\n0", "--scores", "1\n4\n2\n3")


@pytest.mark.parametrize("option", ["--labels", "--scores"])
@pytest.mark.parametrize(
    "table", ["1\t4\n0\t3\n1\t2\n0\t1\n", "CRP, mg/l\tdied\n4\t1\n3\t0\n2\t1\n1\t0", "1;4,5\n0;3\n1;2\n0;1"]
)
def test_two_columns_at_once_go_into_either_list(out, option, table):
    assert make(out, option, table)["roc_auc"] == 0.75


def test_a_table_beside_another_list_is_refused():
    assert "leave the other list empty" in refusal("--labels", "1\t4\n0\t3", "--scores", "1 2 3 4")


@pytest.mark.parametrize("labels", ["yes no yes no", "1 0 1 0"])
def test_swapped_lists_are_named_and_can_be_swapped(labels):
    asked = json.loads(command("--labels", "0.9 0.7 0.6 0.1", "--scores", labels, "--json").stdout)
    assert "swapped" in asked["error"]
    assert json.loads(command(*asked["choices"][0]["arguments"]).stdout)["roc_auc"] == 0.75


@pytest.mark.parametrize(
    ("scores", "typed", "meant"),
    [
        ("2,400.5; 1,250; 980; 12", "1,250", 1250),
        ("2.400,5; 1.250; 980; 12", "1.250", 1250),
        ("2.400,5; 1.250; 980; 12", "12.5", 12.5),
        ("2400,5; 1,25; 980; 12", "1.250", 1.25),
    ],
)
def test_a_threshold_is_read_like_the_scores(out, scores, typed, meant):
    assert make(out, "--labels", "1 0 1 0", "--scores", scores, "--threshold", typed)["threshold"] == meant


def test_a_threshold_that_may_be_a_thousand_is_not_guessed():
    refused = refusal("--labels", "1 0 1 0", "--scores", "2400 1.5 1250 12", "--threshold", "1,250")
    assert "Write 1250 or 1.2500" in refused


def test_a_heading_may_have_a_line_break_but_not_stand_on_one_list_alone(out):
    scores = '"CRP\n(mg/l)"\n9\n4\n3\n1\n'
    assert "with their headings" in refusal("--labels", "1\n0\n1\n0\n", "--scores", scores)
    assert make(out, "--labels", "ill\n1\n0\n1\n0\n", "--scores", scores)["roc_auc"] == 0.75
