"""Draws small data sets of equal difficulty from a pool of cases."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from roc_workbook.arrays import Ints
from roc_workbook.cases.table import ScoreTable, labelled
from roc_workbook.errors import InputError
from roc_workbook.stats.cutoffs import best_points
from roc_workbook.stats.ranked_table import RankedTable

_AUC_REACH = 0.025
_SWAPS = 4_000
_ATTEMPTS = 30
_MADE_UP_CASES = 4_000
# Classes this many standard deviations apart have an AUC of 0.8.
_SEPARATION = 1.19


@dataclass(frozen=True)
class _Difficulty:
    distinct_scores: int
    # None where the pool has too few distinct scores to keep to one tie.
    tied_pairs: int | None
    auc: float


def made_up_pool(cases: int, rng: np.random.Generator, lower_is_positive: bool) -> ScoreTable:
    labels = np.arange(_MADE_UP_CASES) % 2
    evidence = rng.normal((labels - 0.5) * _SEPARATION * (-1 if lower_is_positive else 1))
    scores = np.round(1 / (1 + np.exp(-evidence)), 2 if cases <= 40 else 3)
    return labelled(labels, scores)


class _Pool:
    """Cases are numbered within their class, so that a row of counts needs no unfolding."""

    def __init__(
        self, table: ScoreTable, cases: int, threshold: float | None, rng: np.random.Generator
    ) -> None:
        self.table, self.rng, self.sign, self.threshold = table, rng, table.scale.sign, threshold
        self.ends = np.cumsum(table.positives), np.cumsum(table.negatives)
        have = [int(ends[-1]) for ends in self.ends]
        if cases > sum(have):
            raise InputError(f"There are only {sum(have):,} cases to draw {cases} from. Lower --cases.")
        positives = min(have[0], max(cases // 2, cases - have[1]))
        self.sizes = positives, cases - positives
        self.shared = np.intersect1d(table.scores[table.positives > 0], table.scores[table.negatives > 0])
        self.reach = max(_AUC_REACH, 1 / (self.sizes[0] * self.sizes[1]))

    def rows(self, drawn: list[Ints]) -> list[Ints]:
        return [
            np.searchsorted(ends, cases, side="right") for ends, cases in zip(self.ends, drawn, strict=True)
        ]

    def difficulty(self, drawn: list[Ints]) -> _Difficulty:
        positives, negatives = (self.table.scores[rows] for rows in self.rows(drawn))
        outcomes = np.sign(positives[:, None] - negatives) * self.sign
        distinct = len({*positives.tolist(), *negatives.tolist()})
        return _Difficulty(distinct, int(np.sum(outcomes == 0)), float(outcomes.mean() + 1) / 2)

    def distance(self, drawn: list[Ints], wanted: _Difficulty) -> float:
        found = self.difficulty(drawn)
        ties = 0 if wanted.tied_pairs is None else abs((found.tied_pairs or 0) - wanted.tied_pairs)
        beyond = max(0.0, abs(found.auc - wanted.auc) - self.reach - 1e-9)
        return abs(found.distinct_scores - wanted.distinct_scores) + ties + beyond

    def _start(self) -> tuple[list[Ints], list[int]]:
        """At random, but for each class's first cases, which stay: a tie, and a score on the threshold."""
        drawn = [
            self.rng.choice(ends[-1], size, replace=False)
            for ends, size in zip(self.ends, self.sizes, strict=True)
        ]
        kept = [0, 0]

        def keep(side: int, score: float | None) -> bool:
            amounts, cases = (self.table.positives, self.table.negatives)[side], drawn[side]
            rows = np.flatnonzero((self.table.scores == score) & (amounts > 0))
            if not len(rows) or kept[side] == len(cases):
                return False
            case = self.ends[side][self.rng.choice(rows)] - 1
            cases[cases == case] = cases[kept[side]]
            cases[kept[side]] = case
            kept[side] += 1
            return True

        tie = self.rng.choice(self.shared) if len(self.shared) else None
        keep(0, tie)
        keep(1, tie)
        if self.threshold != tie and not keep(side := int(self.rng.integers(2)), self.threshold):
            keep(1 - side, self.threshold)
        return drawn, kept

    def search(self, wanted: _Difficulty) -> tuple[list[Ints], float]:
        """Swap one case at a time, keeping each swap that is no step back."""
        drawn, kept = self._start()
        distance = self.distance(drawn, wanted)
        for _ in range(_SWAPS):
            if not distance:
                break
            side = int(self.rng.integers(2))
            place, case = self.rng.integers(self.sizes[side]), self.rng.integers(self.ends[side][-1])
            if place >= kept[side] and case not in drawn[side]:
                before, drawn[side][place] = drawn[side][place], case
                if (after := self.distance(drawn, wanted)) <= distance:
                    distance = after
                else:
                    drawn[side][place] = before
        return drawn, distance

    def as_table(self, drawn: list[Ints]) -> ScoreTable:
        shuffle = self.rng.permutation(sum(self.sizes))
        table = self.table.take(np.concatenate(self.rows(drawn))[shuffle])
        if table.tally.one_case_per_row:
            # Line numbers would lead a student to the source.
            ids = table.ids if table.id_name else None
            return replace(table, entries={"label": table.entries["label"]}, groups=(), ids=ids)
        plain = labelled(np.repeat([1, 0], self.sizes)[shuffle], table.scores)
        return replace(plain, name=table.name, scale=table.scale)


def _telling_threshold(ranked: RankedTable) -> float:
    """An untied score near the middle, at which FP and FN differ, and which is no best cutoff."""
    curve = ranked.curve
    points = np.arange(1, curve.distinct_scores + 1)
    off_middle = np.abs(curve.share_flagged[1:] - 0.5)
    faults = (
        2 * best_points(curve)[1:]
        + ((curve.fp == curve.fn) | (curve.positives * curve.negatives > 0))[1:]
        + 4 * (points == points[-1])
    )
    return float(curve.cutoffs[1 + np.argmin(faults + off_middle)])


def draw_variants(
    source: ScoreTable, count: int, cases: int, threshold: float | None, rng: np.random.Generator
) -> Iterator[tuple[ScoreTable, float]]:
    """Data sets with the same class sizes and distinct scores and nearly the same AUC, and their thresholds.

    Each has one tie between the classes and a score on its threshold, as far as the pool allows.
    """
    pool = _Pool(source, cases, threshold, rng)
    curve, tie = RankedTable(source).curve, int(len(pool.shared) > 0)
    # A curve that is nearly perfect leaves little to work out.
    wanted = _Difficulty(cases - tie, tie, float(np.clip(round(curve.auc, 1), 0.1, 0.9)))
    nearest, distance = pool.search(wanted)
    if distance:
        found = pool.difficulty(nearest)
        keeps_tie = found.distinct_scores == wanted.distinct_scores
        on_target = abs(found.auc - wanted.auc) <= pool.reach
        wanted = _Difficulty(
            found.distinct_scores,
            found.tied_pairs if keeps_tie else None,
            wanted.auc if on_target else found.auc,
        )
    seen = set()
    for made in range(count):
        usable = None
        for _ in range(_ATTEMPTS):
            drawn, distance = pool.search(wanted)
            content = tuple(np.sort(source.scores[rows]).tobytes() for rows in pool.rows(drawn))
            if not distance and content not in seen:
                usable = content, RankedTable(pool.as_table(drawn))
                errors = None if threshold is None else usable[1].confusion(threshold)
                # Where FP equals FN, a student who swaps them is not found out.
                if errors is None or errors.fp != errors.fn:
                    break
        if usable is None:
            raise InputError(
                f"Only {made} different data sets of equal difficulty were found in these cases. "
                "Ask for fewer variants, change --cases, or use a larger file."
            )
        content, ranked = usable
        seen.add(content)
        yield ranked.table, _telling_threshold(ranked) if threshold is None else threshold
