import json
import re
from zipfile import ZipFile

import openpyxl
import pytest
from support import BASIC, CANCER, DATA, Book, cells_of, command, edited, make, parts, refusal

from roc_workbook import check_workbook


def rewritten(path, change):
    with ZipFile(copy := path.with_name("rewritten.xlsx"), "w") as package:
        for name, text in parts(path).items():
            package.writestr(name, change(text))
    return copy


def test_an_untouched_workbook_is_sound_and_is_not_changed(basic):
    before = basic.read_bytes()
    done = command("--check", basic)
    assert (done.exit_code, basic.read_bytes()) == (0, before)
    assert "as generated" in done.stdout


def test_a_save_without_values_and_with_sixteen_digits_passes(out):
    make(out, *CANCER, "--score-column", "naive_bayes")
    openpyxl.load_workbook(out).save(out)
    report = check_workbook(out)
    assert (report.sound, report.data_unchanged) == (True, True)


@pytest.mark.parametrize(
    ("entries", "unchanged", "auc"),
    [
        ({"threshold": 0.7}, True, 0.96),
        ({"input_scores": {5: 0.72}}, False, 1),
        ({"input_labels": {4: 1}}, False, 1),
        ({"input_scores": {0: 0.900000000001}}, False, 0.96),
    ],
)
def test_edited_inputs_are_sound_and_changed_data_is_reported(basic, entries, unchanged, auc):
    done = command("--check", edited(basic, **entries), "--json")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["data_unchanged"], report["roc_auc"]) == (0, unchanged, auc)


def test_every_cell_typed_over_is_named_even_with_the_right_value(basic):
    def type_over(workbook):
        workbook["ROC"]["L9"], workbook["ROC"]["P12"], workbook["Cutoffs"]["B14"] = 0.4, "=0.16", None

    done = command("--check", edited(basic, type_over))
    assert done.exit_code == 1
    assert re.findall(r"(\w+!\w+): the formula .* typed over", done.stdout) == [
        "ROC!L9",
        "ROC!P12",
        "Cutoffs!B14",
    ]


def test_a_forged_stored_value_is_named(basic):
    forged = rewritten(basic, lambda text: text.replace("<f>roc_auc</f><v>0.96<", "<f>roc_auc</f><v>0.99<"))
    assert str(check_workbook(forged).findings[0]).startswith("Summary!B4: shows 0.99")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("fixed_ranks", "Data!H7"),
        ("sorted_scores", "sorted_scores"),
        ("input_scores", "Data, row 7"),
        ("positive_label", "Data!E4"),
    ],
)
def test_changed_constants_in_fixed_order_are_named(out, name, words):
    make(out, *CANCER, "--score-column", "naive_bayes")
    assert words in "\n".join(map(str, check_workbook(edited(out, **{name: 300})).findings))


def test_invalid_data_is_not_sound(basic):
    assert "Data, row 9: fix the score" in map(
        str, check_workbook(edited(basic, input_scores={2: "x"})).findings
    )


def test_a_renamed_sheet_and_a_readers_own_sheet_are_fine(basic):
    renamed = rewritten(
        basic, lambda text: text.replace("'ROC'!", "'My curve'!").replace('name="ROC"', 'name="My curve"')
    )
    assert check_workbook(edited(renamed, lambda workbook: workbook.create_sheet("Notes"))).findings == []


def redirect(workbook):
    workbook.defined_names["roc_auc"].attr_text = "Pairs!$D$4"


def circle(workbook):
    cells_of(workbook, "roc_auc")[0].value = "=gini"


@pytest.mark.parametrize(
    "damage",
    [
        redirect,
        circle,
        lambda workbook: workbook.remove(workbook["Cutoffs"]),
        lambda workbook: workbook.remove(workbook["Summary"]),
        lambda workbook: workbook.defined_names.pop("input_scores"),
        lambda workbook: workbook.defined_names.pop("threshold"),
        lambda workbook: workbook["ROC"].insert_rows(9),
    ],
)
def test_structural_damage_exits_with_one(basic, damage):
    done = command("--check", edited(basic, damage))
    assert (done.exit_code, "NOT sound" in done.stdout) == (1, True)


def test_what_is_not_our_workbook_exits_with_two(basic, tmp_path):
    make(student := tmp_path / "student.xlsx", BASIC, "--exercise")
    for path in (BASIC, DATA / "inputs" / "workbook.xlsx", student, edited(basic, workbook_record="{}")):
        assert "is not a workbook of make-workbook" in refusal("--check", path)
    assert "later release" in refusal("--check", edited(basic, format_version=99))
    assert check_workbook(tmp_path / "student-key.xlsx").sound


@pytest.mark.parametrize("path", sorted((DATA / "released").glob("*.xlsx")), ids=lambda path: path.name)
def test_workbooks_of_every_released_format_still_open(path):
    report = check_workbook(path)
    assert (report.findings, report.data_unchanged) == ([], True)
    assert report.roc_auc == pytest.approx(Book(path)["roc_auc"])
