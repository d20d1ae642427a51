"""Draws small data sets of equal difficulty from a pool of cases."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from roc_workbook.arrays import Ints, objects
from roc_workbook.cases import SCORE_ROLES, Classes, ScoreTable
from roc_workbook.errors import InputError
from roc_workbook.stats.analysis import Analysis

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
    entries = {"label": objects(labels.tolist()), "score": scores}
    return ScoreTable("score", Classes("1", "0", 1, 0), scores, labels, 1 - labels, entries)


class _Pool:
    """Cases are numbered within their class, so that a row of counts needs no unfolding."""

    def __init__(
        self, table: ScoreTable, cases: int, lower_is_positive: bool, rng: np.random.Generator
    ) -> None:
        self.table, self.rng, self.sign = table, rng, -1 if lower_is_positive else 1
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

    def _start(self) -> list[Ints]:
        """At random, but with a tie in the first place of each class if there is one to be had."""
        drawn = [
            self.rng.choice(ends[-1], size, replace=False)
            for ends, size in zip(self.ends, self.sizes, strict=True)
        ]
        if len(self.shared):
            tied = self.table.scores == self.rng.choice(self.shared)
            for cases, ends in zip(drawn, self.ends, strict=True):
                case = ends[self.rng.choice(np.flatnonzero(tied & (np.diff(ends, prepend=0) > 0)))] - 1
                cases[cases == case] = cases[0]
                cases[0] = case
        return drawn

    def search(self, wanted: _Difficulty) -> tuple[list[Ints], float]:
        """Swap one case at a time, keeping each swap that is no step back."""
        drawn = self._start()
        distance, kept = self.distance(drawn, wanted), int(len(self.shared) > 0)
        for _ in range(_SWAPS):
            if not distance:
                break
            side = int(self.rng.integers(2))
            place, case = self.rng.integers(self.sizes[side]), self.rng.integers(self.ends[side][-1])
            if place >= kept and case not in drawn[side]:
                before, drawn[side][place] = drawn[side][place], case
                if (after := self.distance(drawn, wanted)) <= distance:
                    distance = after
                else:
                    drawn[side][place] = before
        return drawn, distance

    def as_table(self, drawn: list[Ints]) -> ScoreTable:
        shuffle = self.rng.permutation(sum(self.sizes))
        table = self.table.take(np.concatenate(self.rows(drawn))[shuffle])
        if table.one_case_per_row:
            return table
        labels = np.repeat([1, 0], self.sizes)[shuffle]
        shown = {role: values for role, values in table.entries.items() if role in SCORE_ROLES}
        return replace(
            table,
            classes=replace(table.classes, positive_label=1, negative_label=0),
            positives=labels,
            negatives=1 - labels,
            entries={"label": objects(labels.tolist()), **shown},
        )


def draw_tables(
    source: ScoreTable, count: int, cases: int, lower_is_positive: bool, rng: np.random.Generator
) -> Iterator[ScoreTable]:
    """Different data sets with the same class sizes and distinct scores, and nearly the same AUC.

    Each has one tie between the classes, or comes as near to that as the pool allows.
    """
    pool = _Pool(source, cases, lower_is_positive, rng)
    curve, tie = Analysis(source, lower_is_positive).curve, int(len(pool.shared) > 0)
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
        for _ in range(_ATTEMPTS):
            drawn, distance = pool.search(wanted)
            content = tuple(np.sort(source.scores[rows]).tobytes() for rows in pool.rows(drawn))
            if not distance and content not in seen:
                break
        else:
            raise InputError(
                f"Only {made} different data sets of equal difficulty were found in these cases. "
                "Ask for fewer --variants, change --cases, or use a larger file."
            )
        seen.add(content)
        yield pool.as_table(drawn)
