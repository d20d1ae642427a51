"""LibreOffice, Gnumeric and IronCalc as judges of every cell."""

import ironcalc
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score
from support import (
    CANCER,
    EXTRAS,
    KINDS,
    Book,
    cells_of,
    edited,
    error_cells,
    gnumeric,
    libreoffice,
    make,
    random_cases,
    sheet_text,
)

from roc_workbook import check_workbook, make_workbook
from roc_workbook.xlsx.engine import differences


def german_libreoffice(paths, folder):
    return libreoffice(paths, folder, "de-DE")


OTHERS = [pytest.param(program, marks=pytest.mark.thorough) for program in (german_libreoffice, gnumeric)]
PROGRAMS = pytest.mark.parametrize("program", [libreoffice, *OTHERS])


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "saved").mkdir()
    return path


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    for kind, arguments in KINDS.items():
        make(folder / f"{kind}.xlsx", *arguments)
    make_workbook(*random_cases(2_110), folder / "shared-formulas.xlsx")
    return sorted(folder.iterdir())


@pytest.mark.thorough
def test_ironcalc_agrees_with_every_stored_value(kinds):
    # It takes half a second for each whole column that a workbook counts.
    for path in (path for path in kinds if path.stem in ("basic", "folded", "counts", "grades", "compared")):
        judge = ironcalc.load_from_xlsx(str(path), "en", "UTC")
        judge.evaluate()
        saved = Book(path).saved
        for number, sheet in enumerate(saved.sheets):
            rows = enumerate(saved.rows(sheet), 1)
            cells = {(r, c): value for r, row in rows for c, value in enumerate(row, 1) if value != ""}
            found = [judge.get_cell_value(number, *place) for place in cells]
            wrong = differences(found, [*cells.values()], 1e-9, 1)
            assert [([*cells][at], found[at]) for at in wrong][:3] == [], (path.name, sheet)


def test_ironcalc_really_recalculates(basic):
    judge = ironcalc.load_from_xlsx(str(basic), "en", "UTC")
    score = Book(basic).saved.names["input_scores"]
    judge.update_cell_with_number(1, score.first + 5, score.column, 0.72)
    judge.evaluate()
    assert judge.get_cell_value(0, 4, 2) == pytest.approx(1)


@PROGRAMS
def test_every_recalculated_cell_is_pythons_and_an_innocent_save_passes(program, kinds, folder):
    # The locale has no bearing on size.
    small = [path for path in kinds if path.stem not in ("shared-formulas", "near-ties", "classes")]
    for path in program(small if program is german_libreoffice else kinds, folder):
        report = check_workbook(path)
        assert (report.findings[:3], report.data_unchanged) == ([], True), path.name
        assert Book(path)["all_checks"] == "PASS", path.name


@PROGRAMS
def test_the_program_really_recalculates(program, basic, folder):
    def plant(workbook):
        cells_of(workbook, "roc_auc")[0].value = "=0.25"

    saved, untouched = program([edited(basic, plant), basic], folder)
    assert Book(saved).pick(["gini", "all_checks"]) == {"gini": -0.5, "all_checks": "FAIL"}
    assert ("0,572" in sheet_text(untouched, "Summary")) == (program is german_libreoffice)


@pytest.mark.thorough
@PROGRAMS
def test_the_blank_calculator_when_filled_and_when_not(program, out, folder):
    make(out, "--blank", "--spare-rows", "60", *([] if program is german_libreoffice else EXTRAS))
    labels, scores = random_cases(60, decimals=2)
    filled = {
        "full": {"input_labels": labels.tolist(), "input_scores": scores.tolist()},
        "gaps": {"input_labels": {0: 1, 5: 0, 6: 1, 59: 0}, "input_scores": {0: -1, 5: -2, 6: -3, 59: -3}},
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
        assert error_cells(path) == [], name
        assert not [finding for finding in check_workbook(path).findings if finding.is_effect], name


def test_scores_that_a_save_has_made_equal_are_not_miscounted(out, folder):
    make(out, *CANCER, "--score-column", "naive_bayes")
    (saved,) = libreoffice([out], folder)
    (again,) = libreoffice([edited(saved, threshold=1)], folder / "again")
    assert Book(again)["roc_auc"] == pytest.approx(Book(out)["roc_auc"], abs=1e-12)
    assert Book(again)["true_positives"] == "not ready"


def test_a_save_that_moves_a_score_onto_the_threshold(out, folder):
    make_workbook([1, 1, 0, 0], [0.9, 0.49999999999999994, 0.30000000000000004, 0.1], out)
    generated, typed = libreoffice([out, edited(out, threshold=0.3)], folder)
    assert Book(generated, calculate=True).pick(["true_positives", "all_checks"]) == {
        "true_positives": "not ready",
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
