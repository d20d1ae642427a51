"""The check must be able to fail. Each planted formula has the right value stored beside it."""

import pytest
from support import BASIC, command, random_cases, refusal

from roc_workbook import CheckError, make_workbook
from roc_workbook.sheets import marking
from roc_workbook.xlsx import rows


def plant(monkeypatch, right, wrong):
    escape = rows.escape
    monkeypatch.setattr(rows, "escape", lambda text: escape(text.replace(right, wrong)))


@pytest.mark.parametrize(
    ("right", "wrong", "cell"),
    [
        ("(L12+L11)/2", "(L12+L11)/2+0.00000001", "ROC!O12"),
        ("I9+G10", "I9+G10+1E-12", "ROC!I10"),
        ("2*roc_auc-1", "roc_auc", "Pairs!D12"),
        ("2*roc_auc-1", "1/0", "#DIV/0!"),
        ('"TP"', '"FP"', "Data!J7"),
        ("NORMSINV(", "NOSUCH(", "Uncertainty!D5"),
    ],
)
def test_a_wrong_formula_stops_the_run(monkeypatch, out, right, wrong, cell):
    plant(monkeypatch, right, wrong)
    done = command(BASIC, "-o", out)
    assert done.exit_code == 1
    assert cell in done.stderr
    assert " gives " in done.stderr
    assert not list(out.parent.iterdir())


def test_a_wrong_shared_formula_far_down_is_caught(monkeypatch, out):
    plant(monkeypatch, "M2008-M2007", "M2008-M2006")
    with pytest.raises(CheckError, match="ROC!N20"):
        make_workbook(*random_cases(2_100), out)


def test_an_engine_short_of_memory_is_no_failed_check(monkeypatch, basic):
    def short(*_, **__):
        raise OSError("Backend error in xlsx allocation: memory allocation failed")

    monkeypatch.setattr("formualizer.load_workbook_bytes", short)
    assert "not enough memory" in refusal("--check", basic)


def test_an_exercise_that_rejects_the_key_is_not_written(monkeypatch, out):
    plant(monkeypatch, "*48271", "*48272")
    assert "With the key's answers" in command(BASIC, "--exercise", "-o", out).stderr
    assert not list(out.parent.iterdir())


def test_an_exercise_that_accepts_a_wrong_entry_is_not_written(monkeypatch, out):
    monkeypatch.setattr(marking, "_FACTOR", 0)
    assert "With a wrong entry" in command(BASIC, "--exercise", "-o", out).stderr
    assert not list(out.parent.iterdir())
