"""Python's statistics on many generated cases, against scikit-learn and against brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from roc_workbook.cases.scale import Scale
from roc_workbook.cases.table import ScoreTable
from roc_workbook.cases.tally import Tally
from roc_workbook.stats import bands, cutoffs
from roc_workbook.stats.curve import standardized_partial_auc
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.ranking import has_near_ties, too_close
from roc_workbook.workbook.helpers.chart_points import CHART_STEP, thin

# The few whole numbers make ties common.
_SCORE = st.integers(-6, 6).map(float) | st.floats(-1e6, 1e6)
_SCORES_OF_ONE_CLASS = st.lists(_SCORE, min_size=2, max_size=15)


def labels_and_scores(positives, negatives):
    labels = np.repeat([1, 0], [len(positives), len(negatives)])
    return labels, np.concatenate([positives, negatives])


CASES = st.builds(labels_and_scores, _SCORES_OF_ONE_CLASS, _SCORES_OF_ONE_CLASS)


def analyse(labels, scores, lower=False, counts=1, weights=None):
    """The RankedTable of these cases."""
    entries = {} if weights is None else {"weight": weights}
    table = ScoreTable(
        name="score",
        scale=Scale(lower_is_positive=lower),
        tally=Tally(("label", *entries), "1", "0"),
        scores=np.asarray(scores, float),
        positives=labels * counts,
        negatives=(1 - labels) * counts,
        entries=entries,
    )
    return RankedTable(table)


def outcomes(labels, scores):
    """A grid with a row for each positive and a column for each negative: 1 for a win, and 1/2 for a tie."""
    positives = scores[labels == 1, np.newaxis]
    negatives = scores[labels == 0]
    return (positives > negatives) + (positives == negatives) / 2


@given(CASES)
def test_the_auc_is_scikit_learns_and_the_share_of_pairs_won(cases):
    curve = analyse(*cases).curve
    grid = outcomes(*cases)
    assert curve.auc == pytest.approx(metrics.roc_auc_score(*cases)) == grid.mean()
    assert (curve.pairs_won, curve.pairs_tied) == ((grid == 1).sum(), (grid == 0.5).sum())
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(*cases))
    fpr, tpr, _ = metrics.roc_curve(*cases, drop_intermediate=False)
    assert (curve.fpr.tolist(), curve.tpr.tolist()) == (fpr.tolist(), tpr.tolist())
    assert curve.ks_statistic == pytest.approx(np.abs(tpr - fpr).max())


@given(CASES, st.randoms())
def test_row_order_and_monotone_transforms_change_nothing(cases, random):
    labels, scores = cases
    order = random.sample(range(len(labels)), len(labels))
    _, places = np.unique(scores, return_inverse=True)
    stretched = places**3.0 - 40
    assert analyse(labels[order], stretched[order]).curve.auc == analyse(*cases).curve.auc


@given(CASES)
def test_reversing_gives_one_less_the_auc(cases):
    labels, scores = cases
    reverse = pytest.approx(1 - analyse(*cases).curve.auc)
    assert analyse(labels, scores, lower=True).curve.auc == reverse
    assert analyse(1 - labels, scores).curve.auc == reverse


@given(CASES)
def test_delong_is_the_variance_of_the_grids_row_and_column_means(cases):
    grid = outcomes(*cases)
    row_means = grid.mean(axis=1)
    column_means = grid.mean(axis=0)
    variance = row_means.var(ddof=1) / len(row_means) + column_means.var(ddof=1) / len(column_means)
    assert sum(analyse(*cases).delong.variances) == pytest.approx(variance, abs=1e-15)


@given(CASES, st.integers(0, 99))
def test_counts_are_repeated_cases(cases, seed):
    labels, scores = cases
    counts = np.random.default_rng(seed).integers(1, 5, len(labels))
    counted = analyse(labels, scores, counts=counts)
    repeated = analyse(np.repeat(labels, counts), np.repeat(scores, counts))
    assert counted.curve.auc == repeated.curve.auc
    assert counted.delong.variances == pytest.approx(repeated.delong.variances, abs=1e-15)


@given(CASES, st.sampled_from([0, 0.3, 0.5, 0.9, 1]))
def test_the_cutoff_rules_against_trying_every_point(cases, least):
    curve = analyse(*cases).curve
    points = range(curve.distinct_scores + 1)
    sensitive_enough = [point for point in points if curve.tpr[point] >= least]
    specific_enough = [point for point in points if curve.tn[point] / curve.total_negatives >= least]
    sensitive = min(sensitive_enough, key=lambda point: (curve.fp[point], -curve.tp[point]))
    specific = min(specific_enough, key=lambda point: (-curve.tp[point], curve.fp[point]))
    # Costs of 1 and 3 tie exactly. The rule must find the same ties with 0.1 and 0.3, which are not exact.
    cheapest = min(points, key=lambda point: (curve.fp[point] + 3 * curve.fn[point], -point))
    assert cutoffs.point_for_sensitivity(curve, least) == sensitive
    assert cutoffs.point_for_specificity(curve, least) == specific
    assert cutoffs.cheapest_point(curve, cutoffs.costs(curve, 0.1, 0.3)) == cheapest


@pytest.mark.parametrize(
    ("scores", "near"),
    [
        ([0.3, 0.1 + 0.2], True),
        ([1, 1 + 4.4e-15], True),
        ([0.9999999999999938, 1], False),
        ([1e-20, 2e-20], False),
    ],
)
def test_near_ties_are_those_that_a_comparison_or_a_save_would_merge(scores, near):
    assert has_near_ties(np.array(scores)) is near


def test_a_threshold_is_too_close_only_to_a_different_score():
    assert not too_close(np.array([0.3, 0.5]), 0.3)
    assert too_close(np.array([0.1 + 0.2, 0.5]), 0.3)


def test_a_thinned_curve_passes_close_to_every_point_left_out():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 50_000)
    curve = analyse(labels, rng.normal(labels)).curve
    kept = thin(curve.fpr, curve.tpr)
    before = kept[np.searchsorted(kept, np.arange(len(curve.tp)), side="right") - 1]
    assert len(kept) < 1_100
    assert (curve.fpr - curve.fpr[before] + curve.tpr - curve.tpr[before]).max() <= CHART_STEP


@given(CASES, st.integers(0, 99), st.sampled_from([1e-6, 1, 1e9]))
def test_weights_against_scikit_learn_and_the_grid_whatever_their_unit(cases, seed, unit):
    labels, scores = cases
    weights = np.random.default_rng(seed).lognormal(size=len(labels))
    ranked = analyse(labels, scores, weights=weights * unit)
    auc = metrics.roc_auc_score(labels, scores, sample_weight=weights)
    assert ranked.curve.auc == pytest.approx(auc, abs=1e-12)

    def variance(shares, placements):
        return np.sum((shares * (placements - auc)) ** 2) * len(shares) / (len(shares) - 1)

    grid = outcomes(labels, scores)
    positive_shares = weights[labels == 1] / weights[labels == 1].sum()
    negative_shares = weights[labels == 0] / weights[labels == 0].sum()
    from_positives = variance(positive_shares, grid @ negative_shares)
    from_negatives = variance(negative_shares, positive_shares @ grid)
    assert ranked.delong.variances == pytest.approx((from_positives, from_negatives), abs=1e-12)


@given(CASES)
def test_equal_weights_give_delongs_error(cases):
    labels, scores = cases
    weighted = analyse(labels, scores, weights=np.full(len(labels), 0.1))
    assert weighted.delong.variances == pytest.approx(analyse(*cases).delong.variances, abs=1e-15)
    assert weighted.best_point == analyse(*cases).best_point


@given(CASES, st.sampled_from([0.05, 0.25, 0.5, 0.9]))
def test_the_partial_auc_is_scikit_learns(cases, width):
    area = analyse(*cases).curve.partial_auc(width)
    expected = metrics.roc_auc_score(*cases, max_fpr=width)
    assert standardized_partial_auc(area, width) == pytest.approx(expected)


@given(CASES)
def test_a_band_is_the_ceiling_of_ten_times_the_share_scoring_at_least_as_much(cases):
    labels, scores = cases
    at_least_as_high = np.array([np.sum(scores >= score) for score in scores])
    numbers = np.ceil(10 * at_least_as_high / len(scores)).astype(int)
    columns = bands.band_columns(analyse(*cases), calibrated=False)
    assert columns["cases"].tolist() == np.bincount(numbers, minlength=11)[1:].tolist()
    assert columns["positives"].tolist() == np.bincount(numbers, labels, minlength=11)[1:].tolist()


@given(st.floats(-1e6, 1e6), st.floats(1e-6, 10))
def test_a_shortened_cutoff_flags_the_same_cases(cutoff, gap):
    assert all(cutoff - gap < cut <= cutoff for cut in cutoffs.cut_short(cutoff, cutoff - gap))
