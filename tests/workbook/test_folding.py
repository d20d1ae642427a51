from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score
from support import CANCER, GRADES, RATINGS, WINE, Book, after, figures, make, random_cases

from roc_workbook import CheckError, InputError, limits, make_workbook
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.workbook import plan


def on_the_sheets(path, printed):
    return figures(Book(path).pick(figures(printed)))


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([1, 2, None]), st.booleans(), st.sampled_from([None, 0.3]))
def test_folded_and_unfolded_cases_give_the_same_results(out, seed, decimals, lower, threshold):
    cases = random_cases(120, seed, decimals, share=0.15)
    options = {
        "force": True,
        "lower_is_positive": lower,
        "threshold": threshold,
        "bands": True,
        "max_fpr": 0.2,
    }
    plain, folded = (make_workbook(*cases, out, fold=fold, **options) for fold in (False, True))
    assert on_the_sheets(out, folded.values) == pytest.approx(figures(plain.values), abs=1e-12)
    assert len(Book(out)["input_scores"]) <= 2 * plain.total_positives + 11


@pytest.mark.parametrize(
    "arguments", [WINE, GRADES, RATINGS, [*CANCER, "--score-column", "knn", "--score-column", "tree"]]
)
def test_other_kinds_of_data_fold_too(out, arguments):
    plain, folded = make(out, *arguments), make(out, *arguments, "--fold", "--force")
    assert on_the_sheets(out, folded) == pytest.approx(figures(plain), abs=1e-12)


def test_deciles_stay_exact(out):
    labels, scores = random_cases(400, share=0.03)
    deciles = roc_auc_score(labels, -np.ceil(10 * (scores[:, None] <= scores).sum(axis=1) / 400))
    assert (
        "deciles" in make_workbook(labels, scores, out, fold=True, claimed_auc=f"{deciles:.9f}").claim_matches
    )


def test_many_cases_are_folded_unasked(out):
    labels, scores = random_cases(150_000, share=0.002)
    result = make_workbook(labels, scores, out)
    assert result.fixed_order == "folded"
    assert result.roc_auc == pytest.approx(roc_auc_score(labels, scores), abs=1e-12)
    assert result.average_precision == pytest.approx(average_precision_score(labels, scores), abs=1e-12)


def test_a_later_threshold_snaps_to_a_bands_edge(out):
    make_workbook([1, 0, 0, 0, 1, 0], [9, 8, 7, 6, 5, 4], out, fold=True)
    book = after(out, threshold=7)
    assert book.pick(["threshold_in_effect", "false_positives"]) == {
        "threshold_in_effect": 9,
        "false_positives": 0,
    }
    assert after(out, input_positives={1: 1})["roc_auc"] == "not ready"


def test_a_fold_that_changed_the_curve_is_caught(out, monkeypatch):
    def too_coarse(ranked, *more):
        return real(RankedTable(replace(ranked.table, scores=ranked.table.scores.round(1))), *more)

    real = plan.fold_alone
    monkeypatch.setattr(plan, "fold_alone", too_coarse)
    with pytest.raises(CheckError):
        make_workbook(*random_cases(80), out, fold=True)


def test_rounding_reports_the_auc_before_and_after(out):
    result = make_workbook([1, 0, 1, 0], [0.84, 0.81, 0.25, 0.1], out, round_scores=1)
    assert (result.roc_auc_before_rounding, result.roc_auc) == (0.75, 0.625)
    assert Book(out)["input_scores"] == [0.8, 0.8, 0.3, 0.1, *[""] * 5]


def test_too_many_rows_are_refused_with_the_remedies(out, monkeypatch):
    monkeypatch.setattr(limits, "SHEET_ROWS", 50)
    labels, scores = random_cases(200)
    with pytest.raises(InputError, match=r"(?s)round_scores.*GROUP BY"):
        make_workbook(labels, scores, out)
    with pytest.raises(InputError, match="ids"):
        make_workbook(labels, scores, out, ids=range(200))
    assert make_workbook(labels, scores, out, round_scores=1).fixed_order == "folded"
