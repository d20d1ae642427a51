"""Tables whose valid rows are not what they seem, and the options that choose lines, groups and limits."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Book, command, make, random_cases, refusal

from roc_workbook import InputError, read_cases

TWO_TABLES = "label,score|1,0.9|0,0.2|1,0.4||truth,risk|1,7|0,8|0,3"


def scores_of(cases):
    return cases.tables[0].scores.tolist()


def notes_of(cases):
    return " ".join(str(note.text) for note in cases.source.notes)


@pytest.mark.parametrize(
    ("lines", "scores"),
    [
        ("2-4", [0.9, 0.2, 0.4]),
        ("1-3", [0.9, 0.2]),
        ("3 - 4", [0.2, 0.4]),
        ("7-", [7, 8, 3]),
        ("7,9-99", [7, 3]),
    ],
)
def test_lines_choose_the_cases_under_their_own_header(read, lines, scores):
    assert scores_of(read(TWO_TABLES, lines=lines)) == scores


def test_lines_are_a_sheets_own_row_numbers():
    table = pd.DataFrame({"label": [1, 0, 1, "AUC"], "score": [3, 1, 2, 0.75]})
    table.to_excel("sheet.xlsx", index=False, startrow=4, startcol=2)
    cases = read_cases("sheet.xlsx", lines="6-8")
    assert (scores_of(cases), cases.source.dropped) == ([3, 1, 2], {"outside_lines": [9]})


@pytest.mark.parametrize("lines", ["", "0-3", "4-2", "two", "-3", "2-4-6", "50-60"])
def test_lines_that_make_no_sense_are_refused(refused, lines):
    assert "lines" in refused(TWO_TABLES, lines=lines)


def test_a_second_table_is_offered_as_well_as_the_first(read):
    with pytest.raises(InputError) as raised:
        read(TWO_TABLES)
    assert [choice.options["lines"] for choice in raised.value.choices[:2]] == ["2-4", "7-9"]


@pytest.mark.parametrize(
    ("text", "options", "words", "cases_after"),
    [
        ("label,score|1,0.9|0,0.4|1,0.3|0,0.1|threshold,0.5", {"positive": 1}, "looks like working", 4),
        (
            "score,bad,good|1,1,30|2,4,20|3,9,10|2,14,60|4,9,3|5,8,1",
            {"positives_column": "bad", "negatives_column": "good"},
            "sums of the rows just above",
            3,
        ),
        ("label,score,model|1,2,a|0,1,a|0,3,a|1,1,b|0,2,b|0,0,b", {}, "once for each 'model'", 3),
    ],
)
def test_a_doubt_is_settled_by_its_first_choice_or_by_as_is(read, text, options, words, cases_after):
    with pytest.raises(InputError, match=words) as raised:
        read(text, **options)
    assert len(read(text, **options | raised.value.choices[0].options).tables[0]) == cases_after
    as_it_stands = read(text, **options, as_is=True)
    assert len(as_it_stands.tables[0]) == text.count("|")
    assert words in notes_of(as_it_stands)


@pytest.mark.parametrize("name", ["PassengerId", "número", "n", "row", "Zeile"])
def test_a_running_number_is_no_score_unless_it_is_named(read, refused, name):
    text = f"{name},label|" + "|".join(f"{892 + row},{row % 3 % 2}" for row in range(12))
    assert "score" in refused(text)
    assert len(read(text, score_column=name).tables[0]) == 12


def test_predicted_classes_are_no_scores(refused):
    assert "predicted classes" in refused("label,score|0,0|1,2|2,2|1,1|0,1", positive=2)


@given(st.lists(st.integers(0, 400), min_size=4, max_size=30), st.sampled_from(["<{}", "< {}"]))
def test_limits_keep_the_order_of_the_scores(values, below):
    values = [0, 400, *values]
    texts = [below.format(10) if value < 10 else ">300" if value > 300 else value for value in values]
    pd.DataFrame({"label": np.arange(len(values)) % 2, "score": texts}).to_csv("lab.csv", index=False)
    cases = read_cases("lab.csv")
    assert scores_of(cases) == [9 if value < 10 else 301 if value > 300 else value for value in values]
    assert ">300 as 301" in notes_of(cases)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ("<0,01|0,01|2,5", [0, 0.01, 2.5]),
        ("<0|0|>-0", [-1, 0, 1]),
        ("≤-2|-1|≥5", [-2, -1, 5]),
        ("<LOD|4|6|> ULOQ", [3, 4, 6, 7]),
        ("<LOD|<LOQ|4,5|6", [4.4, 4.4, 4.5, 6]),
        ("<0,01|<0,05|0,3|0,4|0,5|0,6|>1|>2", [0.04, 0.04, 0.3, 0.4, 0.5, 0.6, 1.01, 1.01]),
        ("≤5|>5", [5, 6]),
        ("<1%|2,5%|>90%", [0.009, 0.025, 0.901]),
    ],
)
def test_limits_in_other_notations(read, scores, expected):
    rows = [f"{place % 2};{score}" for place, score in enumerate(scores.split("|"))]
    assert scores_of(read("|".join(["label;score", *rows]))) == expected


@pytest.mark.parametrize(
    "scores", ["<0.01|0.005|1", "<=1|1|2", ">5|6|1", "<5|>3|9", "<5|>3", "<0.01|<0.05|0.03|1"]
)
def test_a_limit_among_the_scores_is_refused(refused, scores):
    rows = [f"{place % 2},{score}" for place, score in enumerate(scores.split("|"))]
    assert "order is unknown" in refused("|".join(["label,score", *rows]))


def test_words_that_may_mean_a_limit_are_refused(refused):
    assert "write <LOD" in refused("label,score|1,ND|0,3|1,4|0,5")


def test_a_second_model_under_the_header_again_is_asked_about(read):
    labels, scores = random_cases(30, decimals=2)
    table = "label,score|" + "|".join(f"{label},{score}" for label, score in zip(labels, scores, strict=True))
    with pytest.raises(InputError, match="header comes again") as raised:
        read(f"{table}|{table}")
    assert [choice.options.get("lines") for choice in raised.value.choices][-3:] == ["2-31", "33-62", None]
    assert "the header again: line 32" in notes_of(read(f"{table}|label,score|1,0.5|0,0.4"))


def test_stacked_models_are_noticed_if_one_lacks_a_few_cases():
    labels, scores = random_cases(40)
    table = pd.DataFrame({"label": labels, "score": scores})
    with pytest.raises(InputError, match="once for each 'model'"):
        read_cases(pd.concat([table.assign(model="new"), table.drop([3, 17]).assign(model="old")]))


def test_training_cases_among_others_are_noted(read):
    text = "label,score,split|1,2,train|0,1,train|1,3,test|0,2,test"
    assert "Training cases flatter" in notes_of(read(text))
    assert "Training" not in notes_of(read(text, where="split=test"))


def grouped(names):
    return "label;score;g|" + "|".join(f"{label};{label + 1};{name}" for name in names for label in (0, 1))


@pytest.mark.parametrize(
    "names",
    [
        ["Q3 2024", "Q4 2024", "Q1 2025"],
        ["2024-9", "2024-10", "2025-1"],
        ["31.01.2025", "01.02.2025", "15.01.2026"],
        ["FY2019", "FY2020"],
        ["fold 2", "fold 10"],
        ["1.1", "1.2", "1.10"],
    ],
)
def test_groups_come_in_their_natural_order(read, names):
    assert list(read(grouped(names[::-1]), group_column="g").tables[0].groups) == names


def test_periods_without_numbers_keep_the_files_order(read):
    groups = read(grouped(["Spring 2025", "Spring 2024", "Autumn 2024"]), group_column="g").tables[0].groups
    assert groups == ("Spring 2024", "Autumn 2024", "Spring 2025")


def test_versions_stay_apart_in_conditions_formulas_and_the_check(file, read, out):
    text = "label,score,g|1,2,1.1|0,1,1.1|1,1,1.10|0,2,1.10|1,5,1.2|0,5,1.2"
    assert scores_of(read(text, where="g=1.10")) == [1, 2]
    assert scores_of(read(text, where="g!=1.1")) == [1, 2, 5, 5]
    printed = make(out, file(text.replace("|", "\n")), "--group-column", "g")
    assert {group["name"]: group["roc_auc"] for group in printed["groups"]} == {
        "1.1": 1,
        "1.2": 0.5,
        "1.10": 0,
    }
    assert Book(out, calculate=True)["group_sd_auc"] == pytest.approx(0.5)
    assert command("--check", out).exit_code == 0


@pytest.mark.parametrize(
    ("name", "is_noted"),
    [("case_weights", True), ("survey_wt", True), ("birth_weight", False), ("width", False)],
)
def test_an_unused_weight_is_noted(read, name, is_noted):
    assert (name in notes_of(read(f"label,score,{name}|1,2,0.5|0,1,1.5"))) == is_noted


def test_the_weight_that_an_spss_file_declares_is_noted():
    table = pd.DataFrame(
        {"name": ["a name of over eight bytes"] * 2, "label": [1, 0], "k": 2.5, "score": [2, 1]}
    )
    pyreadstat.write_sav(table, "data.sav")
    assert notes_of(read_cases("data.sav")) == ""
    # The library cannot declare a weight. The name takes four units of eight bytes, so k is in the sixth.
    data = bytearray(Path("data.sav").read_bytes())
    data[76] = 6
    Path("data.sav").write_bytes(data)
    assert "declares 'k' as its weight" in notes_of(read_cases("data.sav"))
    assert notes_of(read_cases("data.sav", weight_column="k")) == ""


@pytest.mark.parametrize(
    ("name", "write", "words"),
    [
        ("a.npy", lambda path: np.save(path, np.eye(2)), "NumPy"),
        ("a.npz", lambda path: np.savez(path, labels=np.eye(2)), "NumPy"),
        ("a.rds", lambda path: Path(path).write_bytes(gzip.compress(b"X\n\0\0\0\3\0\4\3\1")), "write.csv"),
        ("a.RData", lambda path: Path(path).write_bytes(gzip.compress(b"RDX3\nX\n\0\0\0\3")), "write.csv"),
        ("a.pkl", lambda path: Path(path).write_bytes(pickle.dumps([1, 0])), "pickle"),
    ],
)
def test_a_foreign_file_is_named_for_what_it_is(name, write, words):
    write(name)
    message = refusal(name)
    assert words in message
    assert "--encoding" not in message
