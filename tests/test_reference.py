"""Published and independently computed results: see data/README.md."""

import pytest
from support import (
    DATA,
    SAMPLES,
    Book,
    case_id,
    error_cells,
    gnumeric,
    libreoffice,
    listed_cases,
    make,
    refusal,
)

VALIDATION = listed_cases("validation.json", SAMPLES)
REFERENCE = listed_cases("reference.json", SAMPLES)
NUMBERS = listed_cases("inputs/numbers.json", DATA / "inputs")
FORMS = listed_cases("inputs/forms.json", DATA / "inputs")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Each case's workbook and JSON, made once."""
    folder, known = tmp_path_factory.mktemp("reference"), {}

    def workbook_of(case):
        if case_id(case) not in known:
            path = folder / f"{len(known)}.xlsx"
            known[case_id(case)] = path, make(path, *case["arguments"])
        return known[case_id(case)]

    return workbook_of


@pytest.mark.parametrize("case", REFERENCE + VALIDATION + NUMBERS + FORMS, ids=case_id)
def test_the_json_and_the_stored_values(case, out, made):
    if "refuse" in case:
        message = refusal(*case["arguments"], "-o", out).lower()
        words = [case["refuse"]] if isinstance(case["refuse"], str) else case["refuse"]
        assert all(word.lower() in message for word in words), message
        assert not out.exists()
        return
    (out, printed), expected = made(case), pytest.approx(case["expect"], abs=1e-9)
    assert {name: printed[name] for name in case["expect"]} == expected
    assert Book(out).pick(case["expect"]) == expected
    for found, group in zip(printed.get("groups", ()), case.get("groups", ()), strict=True):
        assert {name: found[name] for name in group} == pytest.approx(group, abs=1e-9)
    assert Book(out)["all_checks"] == "PASS"
    assert error_cells(out) == []


@pytest.mark.parametrize("program", [libreoffice, gnumeric])
def test_after_recalculation_by_a_spreadsheet_program(program, tmp_path, made):
    cases = [case for case in REFERENCE + NUMBERS if "expect" in case]
    paths = [made(case)[0] for case in cases]
    (folder := tmp_path / "saved").mkdir()
    for case, path in zip(cases, program(paths, folder), strict=True):
        book = Book(path)
        assert book.pick(case["expect"]) == pytest.approx(case["expect"], abs=1e-9), case_id(case)
        assert book["all_checks"] == "PASS", case_id(case)
