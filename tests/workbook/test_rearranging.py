"""Sorting, filtering, cutting and inserting, really done in LibreOffice."""

import random

import pytest
from office import Office
from sklearn.metrics import roc_auc_score
from support import Book, figures

from roc_workbook import check_workbook, limits, make_workbook

LABELS = [1, 0, 1, 0, 1, 0, 0, 1]
MODELS = {"score": [0.9, 0.2, 0.6, 0.7, 0.4, 0.4, 0.1, 0.8], "b": [0.3, 0.4, 0.8, 0.1, 0.9, 0.5, 0.6, 0.7]}
# The header is in row 3: No., label, score, b.
HEADER = 3


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with Office(tmp_path_factory.mktemp("office")) as running:
        yield running


@pytest.fixture
def opened(office, out):
    def open_new(labels=LABELS, scores=MODELS, **options):
        make_workbook(labels, scores, out, force=True, **options)
        documents.append(office.open(out))
        return documents[-1]

    documents = []
    yield open_new
    for document in documents:
        document.close()


def checked(document, out):
    document.save(saved := out.with_name("saved.xlsx"))
    return check_workbook(saved)


def type_case(document, row, *values):
    for letter, value in zip("BCD", values, strict=True):
        document.type("Data", f"{letter}{row}", value)


@pytest.mark.parametrize("letter", "BC")
def test_sorting_is_no_change_of_data(opened, out, letter):
    document = opened()
    document.sort("Data", letter)
    assert document.values("Data", "A4:A11") != [[number] for number in range(1, 9)]
    assert document.named("roc_auc", "roc_auc_2", "all_checks") == {
        "roc_auc": 0.84375,
        "roc_auc_2": 0.8125,
        "all_checks": "PASS",
    }
    report = checked(document, out)
    assert (report.findings, report.data_unchanged) == ([], True)


def test_sorting_classes_keeps_each_ones_auc(opened):
    scores = {
        "a": [0.7, 0.2, 0.5, 0.1, 0.4, 0.3],
        "b": [0.2, 0.3, 0.1, 0.6, 0.5, 0.3],
        "c": [1, 5, 4, 3, 1, 4],
    }
    document, names = (
        opened(list("abcbac"), scores, one_vs_rest=True),
        ("roc_auc_2", "roc_auc_3", "macro_auc"),
    )
    before = document.named(*names, "all_checks")
    document.sort("Data", "C")
    assert document.named(*names, "all_checks") == before


def test_swapping_labels_by_cut_and_paste(opened, out):
    document = opened()
    for cell, to in (("B6", "G6"), ("B7", "B6"), ("G6", "B7")):
        document.move("Data", cell, to)
    assert document.named("roc_auc", "all_checks") == {"roc_auc": 0.90625, "all_checks": "EDITED"}
    report = checked(document, out)
    assert (report.findings, report.data_unchanged, report.roc_auc) == ([], False, 0.90625)


def test_swapping_the_second_models_scores_within_a_class_is_an_edit(opened):
    document = opened()
    document.type("Data", "D4", 0.8)
    document.type("Data", "D6", 0.3)
    assert document.named("roc_auc_2", "all_checks") == {"roc_auc_2": 0.8125, "all_checks": "EDITED"}


@pytest.mark.parametrize("row", [HEADER + 1, HEADER + 9])
def test_inserting_a_case_at_the_top_or_bottom(opened, out, row):
    document = opened()
    document.insert_rows("Data", row)
    type_case(document, row, 0, 0.99, 0.5)
    assert document.named("roc_auc") == pytest.approx({"roc_auc": 0.675})
    assert checked(document, out).findings == []


@pytest.mark.parametrize(
    "edit",
    [
        lambda document: document.move("Data", "B5", "B4"),
        lambda document: document.insert_cell("Data", "B6"),
        lambda document: document.delete_cell("Data", "D6"),
        lambda document: document.insert_cell("Data", "B3"),
        lambda document: document.insert_rows("Data", 5, 6),
        lambda document: document.move("Data", "B4:D11", "B3"),
    ],
)
def test_a_broken_table_gives_a_message(opened, out, edit):
    document = opened()
    edit(document)
    found = document.named("roc_auc", "roc_auc_2", "data_status", "all_checks")
    assert (found["roc_auc"], found["roc_auc_2"], found["all_checks"]) == ("not ready", "not ready", "FAIL")
    assert found["data_status"]
    assert document.errors() == []
    assert not checked(document, out).sound


@pytest.mark.parametrize("letter", "AC")
def test_a_comment_column_and_a_row_above_the_header_change_nothing(opened, out, letter):
    document = opened()
    document.insert_column("Data", letter)
    document.type("Data", f"{letter}5", "look at this one")
    document.insert_rows("Data", HEADER)
    assert document.named("roc_auc_2", "all_checks") == {"roc_auc_2": 0.8125, "all_checks": "PASS"}
    report = checked(document, out)
    assert (report.findings, report.data_unchanged) == ([], True)


def test_a_filter_gives_the_figures_of_the_visible_rows_and_says_so(opened, out):
    document = opened(scores=MODELS["score"], groups=list("xxxxxyyy"))
    document.filter("Data", "C", "x")
    auc = roc_auc_score(LABELS[:5], MODELS["score"][:5])
    assert document.named("roc_auc", "all_checks") == pytest.approx({"roc_auc": auc, "all_checks": "EDITED"})
    assert "hides 3 of its rows" in document.values("Summary", "A3:A3")[0][0]
    report = checked(document, out)
    assert (report.findings, report.roc_auc) == ([], pytest.approx(auc))
    assert "hides 3 rows" in report.notes[0]
    document.clear_filter("Data")
    assert document.named("all_checks") == {"all_checks": "PASS"}


@pytest.mark.parametrize("reason", ["size", "near_ties"])
def test_a_fixed_order_says_how_to_get_the_figures_back(opened, out, monkeypatch, reason):
    monkeypatch.setattr(limits, "LIVE_ROWS", 5 if reason == "size" else 50)
    scores = [*MODELS["score"][:5], 0.4 if reason == "size" else 0.4000000000000001, 0.1, 0.8]
    document = opened(scores=scores)
    auc = Book(out)["roc_auc"]
    document.sort("Data", "C")
    assert "Sort by No." in document.named("data_status")["data_status"]
    report = checked(document, out)
    assert (report.sound, report.data_unchanged, report.roc_auc) == (False, True, auc)
    document.sort("Data", "A")
    assert document.named("roc_auc", "all_checks") == {"roc_auc": auc, "all_checks": "PASS"}
    document.filter("Data", "B", 1)
    assert "Clear the filter" in document.named("data_status")["data_status"]


def random_edit(document, rng):
    row, other, letter = rng.randint(4, 13), rng.randint(4, 13), rng.choice("BCD")
    score, second = rng.randint(0, 9) / 10, rng.randint(0, 9) / 10
    edits = [
        lambda: document.sort("Data", rng.choice("ABCD"), rng.random() < 0.5),
        lambda: type_case(document, row, rng.randint(0, 1), score, second),
        lambda: (
            document.insert_rows("Data", row),
            type_case(document, row, rng.randint(0, 1), score, second),
        ),
        lambda: document.delete_rows("Data", row),
        lambda: document.move("Data", f"A{row}:D{row}", f"A{other}"),
        lambda: document.copy("Data", f"B{row}:D{row}", f"B{other}"),
        lambda: document.copy("Data", f"{letter}{row}", f"{letter}{other}"),
        lambda: rng.choice([document.insert_cell, document.delete_cell])("Data", f"{letter}{row}"),
    ]
    rng.choices(edits, [3, 3, 3, 2, 2, 2, 1, 1])[0]()


@pytest.mark.parametrize(("seed", "live_rows"), [(0, 50), (1, 50), (2, 50), (4, 5)])
def test_random_edits_give_the_figures_of_the_visible_data_or_a_message(
    opened, out, monkeypatch, seed, live_rows
):
    monkeypatch.setattr(limits, "LIVE_ROWS", live_rows)
    document, rng = opened(), random.Random(seed)
    for _ in range(8):
        random_edit(document, rng)
        rows = document.values("Data", "B4:D40")
        cases = [row for row in rows if row != [None] * 3]
        whole = all(None not in case for case in cases) and {case[0] for case in cases} == {0, 1}
        if document.named("data_status")["data_status"]:
            assert not whole or live_rows == 5 or rows[13:] != [[None] * 3] * 24
            assert document.named("roc_auc") == {"roc_auc": "not ready"}
            continue
        assert whole
        labels, *scores = zip(*cases, strict=True)
        options = {"direction": ["higher"] * 2, "force": True}
        fresh = figures(
            make_workbook(labels, dict(zip("ab", scores, strict=True)), "fresh.xlsx", **options).values
        )
        assert figures(document.named(*fresh)) == pytest.approx(fresh, abs=1e-9)
    assert document.errors() == []
    assert checked(document, out).sound == (not document.named("data_status")["data_status"])
