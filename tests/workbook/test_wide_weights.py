"""Weights from cents to hundreds of millions, against exact fractions."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from support import DATA, Book, make, random_cases

from roc_workbook import check_workbook, limits, make_workbook

EVERY_SHEET = {"bands": True, "curves": True, "lesson": True, "max_fpr": 0.3, "baseline_auc": 0.8}


def exact(labels, scores, weights):
    """The pairs, the AUC and DeLong's error, pair by pair and without any rounding."""
    sides = [
        [(s, Fraction(w)) for label, s, w in zip(labels, scores, weights, strict=True) if label == side]
        for side in (1, 0)
    ]
    totals = [sum(weight for _, weight in side) for side in sides]
    won = sum(v * w for (s, v), (t, w) in product(*sides) if s > t)
    tied = sum(v * w for (s, v), (t, w) in product(*sides) if s == t)
    auc, variance = (won + Fraction(tied) / 2) / (totals[0] * totals[1]), 0
    for own, other, sign in ((0, 1, 1), (1, 0, -1)):
        for score, weight in sides[own]:
            wins = sum(w * Fraction(1 + sign * int(np.sign(score - s)), 2) for s, w in sides[other])
            cases = len(sides[own])
            variance += (weight / totals[own] * (wins / totals[other] - auc)) ** 2 * cases / (cases - 1)
    return {"pairs_won": float(won), "pairs_tied": float(tied), "roc_auc": float(auc)}, float(variance) ** 0.5


def test_a_light_case_beside_a_heavy_one_keeps_its_digits(out):
    printed = make(out, DATA / "inputs" / "wide-weights.csv", "--weight-column", "exposure")
    pairs, se = exact([1, 1, 0, 0], [0.9, 0.5, 0.5, 0.1], [1e8, 3.17, 4500, 8000])
    expected = pytest.approx(pairs | {"delong_se": se}, rel=1e-13, abs=0)
    names = [*pairs, "delong_se"]
    assert {name: printed[name] for name in names} == expected
    assert Book(out, calculate=True).pick(names) == expected
    assert printed["pairs_tied"] == 3.17 * 4500


@pytest.mark.parametrize("seed", range(24))
def test_any_small_book_is_written_right_and_passes_the_check(out, monkeypatch, seed):
    rng, count = np.random.default_rng(seed), 4 + seed % 7
    labels = np.append([0, 1, 0, 1], rng.integers(2, size=count - 4))
    scores = (rng.random(count) * 0.6 + 0.4 * labels).round(1)
    weights = (10 ** rng.uniform(-2, 8.9, count)).round(2)
    other = np.append(rng.random(), scores[1:])
    monkeypatch.setattr(limits, "LIVE_ROWS", 3 if seed % 3 == 1 else 50)
    options = {"groups": np.arange(count) // 2 % 2, "fold": seed % 3 == 2, "direction": ["higher"] * 2}
    make_workbook(labels, {"a": scores, "b": other}, out, sample_weight=weights, **options, **EVERY_SHEET)
    pairs, se = exact(labels, scores, weights)
    book = Book(out, calculate=True)
    assert book.pick(pairs) == pytest.approx(pairs, rel=1e-12, abs=1e-15)
    assert book["delong_se"] == (pytest.approx(se, rel=1e-10, abs=1e-15) if se > 1e-13 else "not estimable")
    assert check_workbook(out).findings == []


def test_a_test_is_not_given_where_rounding_would_decide_its_digits(out):
    models = {"a": [0.9, 0.5, 0.6, 0.1], "b": [0.9, 0.7, 0.6, 0.1]}
    result = make_workbook([1, 1, 0, 0], models, out, sample_weight=[1e8, 0.01, 1, 1])
    assert result.values["auc_difference_2"] == pytest.approx(-0.5e-10)
    assert (result.paired_z, Book(out)["paired_p_value"]) == (None, "not estimable")


def test_a_light_negative_after_the_best_cutoff_is_not_flagged(out):
    result = make_workbook([1, 0, 0], [3, 2, 1], out, sample_weight=[1, 0.01, 1e11])
    assert (result.best_cutoff, result.cost_cutoff) == (3, 3)


def test_the_lesson_can_quote_the_pairs_of_huge_weights(out):
    result = make_workbook(*random_cases(6), out, sample_weight=[1e20] * 6, lesson=True)
    assert result.roc_auc == pytest.approx(make_workbook(*random_cases(6), "plain.xlsx").roc_auc)
