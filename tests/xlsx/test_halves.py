"""A large workbook is proved in two halves. Here small ones are, which other tests prove whole."""

import pytest
from support import BASIC, KINDS, command, make

from roc_workbook import limits, make_workbook
from roc_workbook.workbook.sheets import roc
from roc_workbook.xlsx import halves, rows, verify


@pytest.fixture
def proofs(monkeypatch):
    """Splits every workbook, and gives the halves of each proof as it is made."""
    made = []

    def recorded(placement):
        made.append(halves.halves_of(placement))
        return made[-1]

    monkeypatch.setattr(limits, "WHOLE_PROOF_ROWS", 0)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(verify, "halves_of", recorded)
    return made


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_proved_both_ways_and_gives_the_same_file(kind, proofs, monkeypatch, out):
    formulas = make(out, *KINDS[kind])["formulas_checked"]
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    make(whole := out.with_name("whole.xlsx"), *KINDS[kind])
    assert [len(parts) for parts in proofs] == [2, 0]
    assert sum(len(run.values) for half in proofs[0] for run in half.runs) == formulas
    assert out.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize(
    ("right", "wrong", "cell"), [(")/2", ")/2+0.00000001", "ROC!I8"), ("2*roc_auc-1", "roc_auc", "Pairs!D10")]
)
def test_a_wrong_formula_in_either_half_stops_the_run(proofs, monkeypatch, out, right, wrong, cell):
    escape = rows.escape
    monkeypatch.setattr(rows, "escape", lambda text: escape(text.replace(right, wrong)))
    done = command(BASIC, "-o", out)
    assert (done.exit_code, len(proofs[0]), cell in done.stderr, out.exists()) == (1, 2, True, False)


def test_a_circle_through_both_halves_stops_the_run(proofs, monkeypatch, out):
    # Every value stays right, so neither half alone could see this.
    monkeypatch.setattr(roc, "_from_sorted", lambda column: f"IF([ready],[sorted.{column}:same],[roc_auc])")
    done = command(BASIC, "-o", out)
    assert (done.exit_code, "lead in a circle" in done.stderr, out.exists()) == (1, True, False)


def test_odd_names_do_not_confuse_the_search_for_references(proofs, out):
    scores = {name: [4, 3, 2, 1] for name in ("a! #REF! {b}", "it's (A1), 5%", "ROC")}
    make_workbook(['"x"!', "#N", '"x"!', "#N"], scores, out, positive='"x"!', language="de")
    assert len(proofs[0]) == 2
