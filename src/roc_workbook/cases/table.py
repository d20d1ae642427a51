"""Validated cases, and where they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from roc_workbook.arrays import Array, Floats, Ints, Value
from roc_workbook.cases.scale import Scale
from roc_workbook.cases.tally import Side, Tally


@dataclass(frozen=True)
class ScoreTable:
    """One score column. A row holds one case, or a count of cases that share its score."""

    name: str
    scale: Scale
    tally: Tally
    scores: Floats
    # Numbers of cases, before any weights.
    positives: Ints
    negatives: Ints
    # The other inputs, by role: those of the tally, and the group's number, from 1. Folding adds
    # band_end, the most positive score of each band, and its negatives' mean_score and mean_square.
    entries: Mapping[str, Array]
    groups: tuple[Value, ...] = ()
    ids: Array | None = None
    # Empty where the identifier is the line number.
    id_name: str = ""

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        return self.tally.sides(self.entries, self.positives, self.negatives)

    def take(self, rows: Array) -> "ScoreTable":
        return replace(
            self,
            scores=self.scores[rows],
            positives=self.positives[rows],
            negatives=self.negatives[rows],
            entries={name: values[rows] for name, values in self.entries.items()},
            ids=None if self.ids is None else self.ids[rows],
        )


@dataclass(frozen=True)
class Note:
    """Something that the user should know about how the input was read."""

    text: str
    # A note that advises an option is for whoever runs the command. The others are for every reader of the
    # workbook, and so stand on its first sheet.
    advises_option: bool = False


@dataclass(frozen=True)
class Source:
    """Where the cases came from, and what became of each row."""

    name: str = ""
    path: str | None = None
    sha256: str = ""
    # The header behind each entry of the tables.
    columns: Mapping[str, str] = field(default_factory=dict)
    rows_read: int = 0
    # Line numbers, by the reason for leaving them out.
    dropped: Mapping[str, list[int]] = field(default_factory=dict)
    dropped_by_class: Mapping[str, int] = field(default_factory=dict)
    # The positives and the negatives that were dropped for want of a first score.
    scoreless: tuple[float, float] = (0, 0)
    conditions: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def rows_dropped(self) -> int:
        return sum(map(len, self.dropped.values()))

    @property
    def rows_with_gaps(self) -> int:
        return sum(len(lines) for reason, lines in self.dropped.items() if reason.startswith("missing"))


@dataclass(frozen=True)
class Cases:
    """Labels and scores, ready for `write_workbook`: a table for each model, or for each class."""

    tables: tuple[ScoreTable, ...]
    source: Source = field(default_factory=Source)
    one_vs_rest: bool = False


def labelled(labels: Ints, scores: Floats) -> ScoreTable:
    """Cases with the labels 1 and 0.

    >>> labelled(np.array([1, 0]), np.array([0.9, 0.2])).negatives.tolist()
    [0, 1]
    """
    tally = Tally(("label",), "1", "0", (1, 0))
    return ScoreTable("score", Scale(), tally, scores, labels, 1 - labels, {"label": labels})


def no_cases() -> Cases:
    """The start of a blank calculator."""
    return Cases((labelled(np.empty(0, dtype=np.int64), np.empty(0)),))
