import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support import BASIC, CANCER, RATINGS, SAMPLES, WINE, Book, after, command, make, sheet_text

from roc_workbook import make_workbook

INTERVALS = ["delong_se", "delong_lower", "logit_upper", "hanley_mcneil_se"]


@pytest.mark.parametrize(("labels", "scores"), [([1, 1, 0, 0], [4, 3, 2, 1]), ([1, 0, 0, 0], [2, 3, 1, 0])])
def test_no_interval_for_a_perfect_auc_or_a_class_of_one(out, labels, scores):
    result = make_workbook(labels, scores, out, baseline_auc=0.9)
    assert {result.values[name] for name in [*INTERVALS, "baseline_p_value"]} == {None}
    assert set(Book(out).pick(INTERVALS).values()) == {"not estimable"}


@pytest.mark.parametrize("level", ["0.9", "90", "90%", "0,9"])
def test_the_confidence_level(out, level):
    printed = make(out, BASIC, "--confidence", level)
    assert printed["delong_lower"] == pytest.approx(0.96 - 1.6448536269514722 * 0.0565685424949238)
    assert "90% confidence" in sheet_text(out, "Summary")


def test_wilson_intervals_and_likelihood_ratios(out):
    result = make_workbook([1, 1, 0, 0], [0.9, 0.1] * 2, out, counts=[26, 15, 14, 58])
    assert (result.sensitivity_lower, result.sensitivity_upper) == pytest.approx((0.4812, 0.7641), abs=5e-5)
    assert result.positive_likelihood_ratio == pytest.approx((26 / 41) / (14 / 72))
    assert result.negative_likelihood_ratio == pytest.approx((15 / 41) / (58 / 72))


def test_counts_with_trillions_of_pairs(out):
    labels, scores, counts = (
        [1, 1, 1, 0, 0, 0],
        [3, 2, 1] * 2,
        [3_000_001, 2_000_003, 7, 11, 4_000_001, 9_000_007],
    )
    result = make_workbook(labels, scores, out, counts=counts, curves=True, lesson=True, claimed_auc=0.9)
    assert result.pairs_won == 3_000_001 * 13_000_008 + 2_000_003 * 9_000_007
    assert result.roc_auc == pytest.approx(roc_auc_score(labels, scores, sample_weight=counts), abs=1e-12)


def test_identical_models_have_no_test(out):
    scores = np.array([5, 3, 1, 4, 2, 0])
    result = make_workbook([1, 1, 1, 0, 0, 0], {"a": scores, "b": scores * 2}, out)
    assert (result.auc_difference_2, result.paired_z, result.paired_p_value) == (0, None, None)


def test_six_models_reuse_the_sheets_and_the_direction_turns_the_test(out):
    table = pd.read_csv(SAMPLES / "breast-cancer.csv").iloc[::7]
    models = table[["knn", "tree", "logistic", "naive_bayes", "mean_radius", "case"]]
    higher = make_workbook(table.diagnosis, models, out, positive="malignant", direction=["higher"] * 6)
    assert higher.roc_auc_6 == pytest.approx(roc_auc_score(table.diagnosis == "malignant", table.case))
    assert {"Comparison", "ROC knn", "ROC case"} <= set(
        openpyxl.load_workbook(out, read_only=True).sheetnames
    )
    lower = make_workbook(
        table.diagnosis, models, out, positive="malignant", direction=["lower"] * 6, force=True
    )
    assert (lower.paired_z, lower.paired_z_6) == pytest.approx((-higher.paired_z, -higher.paired_z_6))


def test_one_against_the_rest_in_the_other_direction(out):
    assert make(out, *WINE, "--lower-is-positive")["macro_auc"] == pytest.approx(1 - 0.9093566631668062)


def _claims():
    table = pd.read_csv(SAMPLES / "breast-cancer.csv")
    labels, scores = table.diagnosis == "malignant", table.knn
    at_least = scores.map(lambda score: (scores >= score).sum())
    return {
        "standard": roc_auc_score(labels, scores),
        "reversed": roc_auc_score(~labels, scores),
        "ties_as_wins": roc_auc_score(labels, scores + labels * 1e-6),
        "ties_as_losses": roc_auc_score(labels, scores - labels * 1e-6),
        "row_order": roc_auc_score(labels, scores - table.index * 1e-6),
        "hard_predictions": roc_auc_score(labels, scores >= 0.5),
        "gini_reported": 2 * roc_auc_score(labels, scores) - 1,
        "deciles": roc_auc_score(labels, -np.ceil(10 * at_least / len(scores))),
    }


@pytest.mark.parametrize(("convention", "claim"), _claims().items())
def test_each_convention_is_recognised(out, convention, claim):
    assert make(out, *CANCER, "--score-column", "knn", "--claimed-auc", f"{claim:.6f}")["claim_matches"] == [
        convention
    ]


@pytest.mark.parametrize(
    ("claim", "matches"),
    [
        (["--claimed-auc", "0.89"], ["standard"]),
        (["--claimed-auc", "0.890"], []),
        (["--claimed-auc", "89.3%"], ["standard"]),
        (["--claimed-auc", "1"], []),
        # The AUC as a float32, and a figure that is further off.
        (["--claimed-auc", "0.8931710720062256"], ["standard"]),
        (["--claimed-auc", "0.8931740"], []),
        (["--claimed-gini", "0.786"], ["standard"]),
        (["--claimed-gini", "0.893"], ["auc_reported"]),
        (["--claimed-auc", "0.893", "--lower-is-positive"], ["reversed"]),
    ],
)
def test_a_claim_matches_to_the_digits_typed(out, claim, matches):
    found = make(out, *RATINGS, *claim)["claim_matches"]
    assert [name for name in found if name != "deciles"] == matches
    assert "A point per row" not in sheet_text(out, "Reconciliation")


def test_the_verdict_is_printed_and_stays_live(out):
    assert "no convention explains it" in command(BASIC, "--claimed-auc", "0.55", "-o", out).stdout
    assert "is confirmed" in after(out, claimed_auc=0.96)["claim_verdict"]


def test_the_baseline_is_an_input(out):
    make(out, BASIC, "--baseline-auc", "0.99")
    assert after(out, baseline_auc=0.96)["baseline_p_value"] == pytest.approx(0.5)


def test_one_pair_out_of_order_among_trillions(out):
    scores = {"a": [4, 2, 3, 1], "b": [4, 1.5, 3, 2]}
    result = make_workbook([1, 1, 0, 0], scores, out, counts=[3_000_001, 1, 1, 7_000_001], baseline_auc=0.9)
    assert 1 - result.roc_auc == pytest.approx(1 / (3_000_002 * 7_000_002), rel=0.01)
    assert Book(out)["all_checks"] == "PASS"


def test_sentences_may_quote_numbers_of_more_than_fifteen_digits(out):
    weights = np.array([1, 2, 4, 5]) * 1e9 / 3
    result = make_workbook(
        [1, 0, 1, 0], [4e-15, 3e-15, 2e-15, 1e-15], out, sample_weight=weights, lesson=True, bands=True
    )
    assert result.observed_to_expected == pytest.approx(5 / 23e-15)
