"""--check on fresh workbooks: edits and saves that it must accept, and damage that it must name."""

import json
import re
from zlib import crc32

import openpyxl
import pytest
from support import (
    BASIC,
    CANCER,
    DATA,
    Book,
    cells_of,
    command,
    edited,
    make,
    random_cases,
    refusal,
    rewritten,
)

from roc_workbook import check_workbook, make_workbook
from roc_workbook.record.envelope import unsealed
from roc_workbook.workbook.sheets import confusion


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
        workbook["ROC"]["F9"] = 0.4
        workbook["ROC"]["J12"] = "=0.16"
        workbook["Cutoffs"]["B14"] = None

    done = command("--check", edited(basic, type_over))
    assert done.exit_code == 1
    named = re.findall(r"(\w+!\w+): the formula .* typed over", done.stdout)
    assert named == ["ROC!F9", "ROC!J12", "Cutoffs!B14"]


def test_a_forged_stored_value_is_named(basic):
    forged = rewritten(basic, lambda text: text.replace("<f>roc_auc</f><v>0.96<", "<f>roc_auc</f><v>0.99<"))
    assert str(check_workbook(forged).findings[0]).startswith("Summary!B4: shows 0.99")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("fixed_ranks", "some of these constants"),
        ("input_scores", "Sort by No., or undo"),
        ("positive_name", "'malignant' was replaced by 300"),
    ],
)
def test_changed_constants_in_fixed_order_are_named(out, name, words):
    make(out, *CANCER, "--score-column", "naive_bayes")
    report = check_workbook(edited(out, **{name: 300}))
    assert any(words in str(finding) for finding in report.findings)


def test_invalid_data_is_not_sound(basic):
    report = check_workbook(edited(basic, input_scores={2: "x"}))
    assert "Data!D6: this is not a valid score" in [str(finding) for finding in report.findings]


def test_a_renamed_sheet_and_a_readers_own_sheet_are_fine(basic):
    renamed = rewritten(
        basic, lambda text: text.replace("ROC!", "'My curve'!").replace('name="ROC"', 'name="My curve"')
    )
    assert check_workbook(edited(renamed, lambda workbook: workbook.create_sheet("Notes"))).findings == []


def redirect_a_name(workbook):
    workbook.defined_names["roc_auc"].attr_text = "Pairs!$D$4"


def make_a_circular_reference(workbook):
    cells_of(workbook, "roc_auc")[0].value = "=gini"


@pytest.mark.parametrize(
    "damage",
    [
        redirect_a_name,
        make_a_circular_reference,
        lambda workbook: workbook.remove(workbook["Cutoffs"]),
        lambda workbook: workbook.remove(workbook["Summary"]),
        lambda workbook: workbook.defined_names.pop("data_scores"),
        lambda workbook: workbook.defined_names.pop("threshold"),
        lambda workbook: workbook["ROC"].insert_rows(9),
    ],
)
def test_structural_damage_exits_with_one(basic, damage):
    done = command("--check", edited(basic, damage))
    assert done.exit_code == 1
    assert "NOT sound" in done.stdout


def test_what_cannot_be_checked_exits_with_two_and_says_why(basic, tmp_path):
    student = tmp_path / "student.xlsx"
    make(student, BASIC, "--exercise")
    for path in (BASIC, DATA / "inputs" / "workbook.xlsx"):
        assert "is not a workbook of make-workbook" in refusal("--check", path)
    assert "student's copy" in refusal("--check", student)
    assert "damaged" in refusal("--check", edited(basic, workbook_record="{}"))
    nameless = edited(basic, lambda workbook: workbook.defined_names.clear())
    assert "lost its defined names" in refusal("--check", nameless)
    assert "later release" in refusal("--check", edited(basic, format_version=99))
    assert check_workbook(tmp_path / "student-key.xlsx").sound


def test_results_stored_to_ten_digits_pass(out):
    make(out, *CANCER, "--score-column", "logistic")
    # A number with decimals that is stored after a formula, as in </f><v>0.9952</v>.
    stored = re.compile(r"(?<=</f><v>)-?\d+\.\d+(e-\d+)?")
    cut = rewritten(out, lambda text: stored.sub(lambda number: f"{float(number[0]):.10g}", text))
    assert Book(cut)["roc_auc"] != Book(out)["roc_auc"]
    assert check_workbook(cut).findings == []


def test_the_names_that_google_sheets_drops_are_not_missed(basic):
    def drop(workbook):
        for name in list(workbook.defined_names):
            if name.startswith(("true", "false")):
                del workbook.defined_names[name]

    assert check_workbook(edited(basic, drop, false_negative_cost=0.1)).findings == []


def test_scores_that_excel_reads_as_zero_are_no_edit(out):
    make_workbook([1, 1, 0, 0], [0.5, 3e-310, 2e-310, 0], out)
    report = check_workbook(rewritten(out, lambda text: re.sub(r"<v>\de-310<", "<v>0<", text)))
    assert (report.findings, report.data_unchanged, report.roc_auc) == ([], True, 1)


def test_a_record_with_added_fields_is_read(basic):
    pieces = Book(basic)["workbook_record"]
    record = unsealed("".join(pieces))
    for part in (record, record["request"], record["models"][0], record["models"][0]["tally"]):
        part["added"] = 1
    text = json.dumps(record)
    sealed = f"{crc32(text.encode()):08x}:{text}"
    emptied = [None] * (len(pieces) - 1)
    assert check_workbook(edited(basic, workbook_record=[sealed, *emptied])).sound


def test_a_cell_typed_over_far_down_a_shared_formula_is_named(out):
    make_workbook(*random_cases(2_200), out)
    # The cell loses its formula, and keeps its value.
    typed = rewritten(out, lambda text: re.sub(r'(<c r="K2000"[^>]*>)<f[^>]*/>', r"\1", text))
    assert [finding.cell for finding in check_workbook(typed).findings] == ["ROC!K2000"]


def test_a_fault_that_the_manifest_shares_is_found_by_python(out, monkeypatch):
    monkeypatch.setattr("roc_workbook.xlsx.verify._wrong_values", lambda *_: [])
    monkeypatch.setitem(confusion._SHARES, "recall", "[true_positives]/[all_cases]")
    make(out, BASIC)
    assert "recall is 0.5, and Python has 1.0" in "\n".join(map(str, check_workbook(out).findings))


def test_a_stray_cell_in_the_far_corner_is_refused(basic):
    stray = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    huge = rewritten(basic, lambda text: text.replace("</sheetData>", stray))
    assert "Clear stray cells" in refusal("--check", huge)
