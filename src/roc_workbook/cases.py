"""Validated data: what the readers make and the rest consumes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from roc_workbook.arrays import Array, Floats, Ints, Value, objects, padded

COUNT_ROLES = ("count", "given_positives", "given_negatives", "total")
SCORE_ROLES = ("score", "grade")


@dataclass(frozen=True)
class Classes:
    positive_name: str
    negative_name: str
    positive_label: Value = None
    # None where every other label is negative, and where the input has counts in place of labels.
    negative_label: Value = None


@dataclass(frozen=True)
class ScoreTable:
    """One score column. A row holds one case, or a count of cases that share its score."""

    name: str
    classes: Classes
    scores: Floats
    positives: Ints
    negatives: Ints
    # The Data sheet's input columns: label, count, given_positives, given_negatives, total, weight,
    # group, score, grade.
    entries: Mapping[str, Array]
    ids: Array | None = None
    id_name: str = ""
    grades: tuple[str, ...] = ()
    # Folded data only: the most positive score in each band, whose least positive one is in `scores`.
    band_ends: Floats | None = None
    # What only a reader's edits can bring: each row's flaw ("" for none), entries under the table,
    # and, in fixed order, the rows whose score is no longer the one that was sorted.
    problems: Array | None = None
    typed_below: int = 0
    changed_rows: tuple[int, ...] = ()
    # The distinct values of the group entry, in sorted order.
    group_values: tuple[Value, ...] = ()

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def one_case_per_row(self) -> bool:
        return "label" in self.entries and "count" not in self.entries

    @property
    def folded(self) -> bool:
        return self.band_ends is not None

    def take(self, rows: Array) -> "ScoreTable":
        return replace(
            self,
            scores=self.scores[rows],
            positives=self.positives[rows],
            negatives=self.negatives[rows],
            entries={name: values[rows] for name, values in self.entries.items()},
            ids=None if self.ids is None else self.ids[rows],
        )

    def with_scores(self, scores: Floats) -> "ScoreTable":
        return replace(self, scores=scores, entries={**self.entries, "score": scores})

    def with_spare_rows(self, count: int) -> "ScoreTable":
        length = len(self) + count
        return replace(
            self,
            scores=padded(self.scores, length),
            positives=np.pad(self.positives, (0, count)),
            negatives=np.pad(self.negatives, (0, count)),
            entries={name: padded(values, length, None) for name, values in self.entries.items()},
            ids=None if self.ids is None else padded(self.ids, length, None),
        )


@dataclass(frozen=True)
class Source:
    """Where the cases came from, and what became of each row."""

    name: str = ""
    path: str | None = None
    sha256: str = ""
    # The header behind each entry of the tables.
    columns: Mapping[str, str] = field(default_factory=dict)
    rows_read: int = 0
    # Line numbers by reason: missing_label, missing_score, missing_count, missing_weight,
    # missing_group, totals_row, repeated_header, where.
    dropped: Mapping[str, list[int]] = field(default_factory=dict)
    # The cases dropped for a missing value, by the name of their class.
    dropped_by_class: Mapping[str, int] = field(default_factory=dict)
    # Positives and negatives, as count × weight, that were dropped and have no score in the first column.
    scoreless: tuple[float, float] = (0.0, 0.0)
    # The texts of --where.
    conditions: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def rows_dropped(self) -> int:
        return sum(map(len, self.dropped.values()))


@dataclass(frozen=True)
class Cases:
    """Labels and scores, ready for `write_workbook`: a table for each model, or for each class."""

    tables: tuple[ScoreTable, ...]
    source: Source = Source()
    one_vs_rest: bool = False


def shown_scores(scores: Floats, grades: Sequence[str]) -> Array:
    """Scores as a reader sees them: a grade's level as its word, and a missing level as None."""
    return objects([None, *grades]).take(np.nan_to_num(scores).astype(int)) if grades else scores


def score_entry(scores: Floats, grades: Sequence[str]) -> dict[str, Array]:
    return {"grade" if grades else "score": shown_scores(scores, grades)}


def no_cases() -> Cases:
    """The start of a blank calculator, which takes the labels 1 and 0."""
    scores, counts = np.empty(0), np.empty(0, dtype=np.int64)
    entries = {"label": np.empty(0, dtype=object), "score": scores}
    return Cases((ScoreTable("score", Classes("1", "0", 1, 0), scores, counts, counts, entries),))
