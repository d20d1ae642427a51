"""The Python computation against scikit-learn and against counting by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from roc_workbook.cases.scale import Scale
from roc_workbook.cases.table import ScoreTable
from roc_workbook.cases.tally import Tally
from roc_workbook.stats import bands, cutoffs
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.ranking import has_near_ties, too_close
from roc_workbook.workbook.helpers.chart_points import CHART_STEP, thin

_SCORE = st.integers(-6, 6).map(float) | st.floats(-1e6, 1e6)
CASES = st.tuples(st.lists(_SCORE, min_size=2, max_size=15), st.lists(_SCORE, min_size=2, max_size=15)).map(
    lambda sides: (np.repeat([1, 0], [*map(len, sides)]), np.concatenate(sides))
)


def analyse(labels, scores, lower=False, counts=1, weights=None):
    entries = {} if weights is None else {"weight": weights}
    tally, scale = Tally(("label", *entries), "1", "0"), Scale(lower_is_positive=lower)
    sides = labels * counts, (1 - labels) * counts
    return RankedTable(ScoreTable("s", scale, tally, np.asarray(scores, float), *sides, entries))


def outcomes(labels, scores):
    return np.array([[(p > n) + (p == n) / 2 for n in scores[labels == 0]] for p in scores[labels == 1]])


@given(CASES)
def test_the_auc_is_scikit_learns_and_the_share_of_pairs_won(cases):
    curve, grid = analyse(*cases).curve, outcomes(*cases)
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
    stretched = np.unique(scores, return_inverse=True)[1] ** 3.0 - 40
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
    variance = sum(grid.mean(axis=1 - side).var(ddof=1) / grid.shape[side] for side in (0, 1))
    assert sum(analyse(*cases).delong.variances) == pytest.approx(variance, abs=1e-15)


@given(CASES, st.integers(0, 99))
def test_counts_are_repeated_cases(cases, seed):
    counts = np.random.default_rng(seed).integers(1, 5, len(cases[0]))
    counted, repeated = (
        analyse(*cases, counts=counts),
        analyse(*(np.repeat(values, counts) for values in cases)),
    )
    assert counted.curve.auc == repeated.curve.auc
    assert counted.delong.variances == pytest.approx(repeated.delong.variances, abs=1e-15)


@given(CASES, st.sampled_from([0, 0.3, 0.5, 0.9, 1]))
def test_the_cutoff_rules_against_trying_every_point(cases, least):
    curve = analyse(*cases).curve
    points = range(curve.distinct_scores + 1)
    sensitive = min((k for k in points if curve.tpr[k] >= least), key=lambda k: (curve.fp[k], -curve.tp[k]))
    specific = min(
        (k for k in points if curve.tn[k] / curve.total_negatives >= least),
        key=lambda k: (-curve.tp[k], curve.fp[k]),
    )
    cheapest = min(points, key=lambda k: (curve.fp[k] + 3 * curve.fn[k], -k))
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
    ranked, grid = analyse(*cases, weights=weights * unit), outcomes(*cases)
    auc = metrics.roc_auc_score(labels, scores, sample_weight=weights)
    positive, negative = (weights[labels == label] / weights[labels == label].sum() for label in (1, 0))
    parts = [
        np.sum((own * (shares - auc)) ** 2) * len(own) / (len(own) - 1)
        for own, shares in ((positive, grid @ negative), (negative, positive @ grid))
    ]
    assert (ranked.curve.auc, *ranked.delong.variances) == pytest.approx((auc, *parts), abs=1e-12)


@given(CASES)
def test_equal_weights_give_delongs_error(cases):
    weighted = analyse(*cases, weights=np.full(len(cases[0]), 0.1))
    assert weighted.delong.variances == pytest.approx(analyse(*cases).delong.variances, abs=1e-15)
    assert weighted.best_point == analyse(*cases).best_point


@given(CASES, st.sampled_from([0.05, 0.25, 0.5, 0.9]))
def test_the_partial_auc_is_scikit_learns(cases, width):
    area, least = analyse(*cases).curve.partial_auc(width), width**2 / 2
    assert (1 + (area - least) / (width - least)) / 2 == pytest.approx(
        metrics.roc_auc_score(*cases, max_fpr=width)
    )


@given(CASES)
def test_a_band_is_the_ceiling_of_ten_times_the_share_scoring_at_least_as_much(cases):
    labels, scores = cases
    numbers = -(-10 * (scores[:, None] <= scores).sum(axis=1) // len(scores))
    columns = bands.band_columns(analyse(*cases), calibrated=False)
    assert columns["cases"].tolist() == np.bincount(numbers, minlength=11)[1:].tolist()
    assert columns["positives"].tolist() == np.bincount(numbers, labels, minlength=11)[1:].tolist()


@given(st.floats(-1e6, 1e6), st.floats(1e-6, 10))
def test_a_shortened_cutoff_flags_the_same_cases(cutoff, gap):
    assert all(cutoff - gap < cut <= cutoff for cut in cutoffs.cut_short(cutoff, cutoff - gap))
