"""Validated cases, and where they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from roc_workbook.cases.scale import Scale
from roc_workbook.cases.tally import Side, Tally
from roc_workbook.common.arrays import Array, Floats, Ints, Value
from roc_workbook.messages import Text


@dataclass(frozen=True)
class ScoreTable:
    """The cases of one predictor. A row holds one case, or a count of cases that share its score.

    Every array has an entry for each row.
    """

    # The name of the score column.
    name: str
    scale: Scale
    tally: Tally
    # As levels, so a grade is held as its place in the scale.
    scores: Floats
    # The number of positive and of negative cases in each row, before any weights.
    positives: Ints
    negatives: Ints
    # The other input columns, by role: the tally's roles, and "group", which is a place in `groups`, from 1.
    # "cluster" has each row's cluster by its name.
    # Where folding has merged a run of scores, "band_end" is the most positive of them, and "mean_score"
    # and "mean_square" are the means over the row's negatives.
    entries: Mapping[str, Array]
    groups: tuple[Value, ...] = ()
    ids: Array | None = None
    # The name of the column of identifiers. It is empty if the rows are identified by their line numbers.
    id_name: str = ""

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def has_clusters(self) -> bool:
        return "cluster" in self.entries

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        """What each row counts for among the positives, and among the negatives."""
        return self.tally.sides(self.entries, self.positives, self.negatives)

    def take(self, rows: Array) -> "ScoreTable":
        """The table with only these rows, in this order."""
        return replace(
            self,
            scores=self.scores[rows],
            positives=self.positives[rows],
            negatives=self.negatives[rows],
            entries={role: values[rows] for role, values in self.entries.items()},
            ids=None if self.ids is None else self.ids[rows],
        )


@dataclass(frozen=True)
class Note:
    """Something that the user should know about how the input was read.

    A workbook is passed on, and its input may hold names. So what a note says there gives counts and line
    numbers, and quotes only the columns that are in the workbook.
    """

    text: Text
    # A note that advises an option, or reports what one did, is only printed, and so may quote any column.
    # The others are for every reader of the workbook, and stand on its first sheet.
    advises_option: bool = False
    # Whether it says which rows were left out. The Checks sheet has a list of those in its place.
    about_dropped: bool = False
    # What the Checks sheet says in place of a note that is only printed.
    for_checks: str = ""

    @property
    def in_workbook(self) -> str:
        return self.for_checks if self.advises_option else str(self.text)


@dataclass(frozen=True)
class Source:
    """Where the cases came from, and what became of each row."""

    name: str = ""
    path: str | None = None
    sha256: str = ""
    # The name, path and fingerprint of the table that --join added.
    joined: "Source | None" = None
    # The name of the input column that has each role, apart from the scores.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The roles whose values were worked out from the input, as counts are from running totals.
    derived_roles: tuple[str, ...] = ()
    # Which scores mean more likely positive, unless the user says. It is empty if the user must be asked.
    direction: str = "higher"
    rows_read: int = 0
    # The lines that were left out, by the reason, such as "totals_row" or "missing_score".
    dropped: Mapping[str, list[int]] = field(default_factory=dict)
    # How many of those lines were left out for a missing value.
    rows_with_gaps: int = 0
    # The number of cases that were left out for a missing value, by the name of their class.
    dropped_by_class: Mapping[str, int] = field(default_factory=dict)
    # The amounts of positives and of negatives that were left out because they lack the first score.
    scoreless: tuple[float, float] = (0, 0)
    # Each --where, and all the options of reading, as they would be typed.
    conditions: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def rows_dropped(self) -> int:
        return sum(map(len, self.dropped.values()))

    @property
    def paths(self) -> list[str | None]:
        """The files that were read, which no output may replace."""
        return [self.path, self.joined.path if self.joined else None]


@dataclass(frozen=True)
class Cases:
    """Labels and scores, ready for `write_workbook`: a table for each score column."""

    tables: tuple[ScoreTable, ...]
    source: Source = field(default_factory=Source)
    one_vs_rest: bool = False

    @property
    def shows_identifiers(self) -> bool:
        """Whether the user wants to see the identifiers. With --join, they were named for the matching."""
        return bool(self.tables[0].id_name) and self.source.joined is None


def labelled(labels: Ints, scores: Floats) -> ScoreTable:
    """A table of single cases, whose labels are 1 for positive and 0 for negative.

    >>> labelled(np.array([1, 0]), np.array([0.9, 0.2])).negatives.tolist()
    [0, 1]
    """
    tally = Tally(roles=("label",), positive_name="1", negative_name="0", labels=(1, 0))
    return ScoreTable("score", Scale(), tally, scores, labels, 1 - labels, {"label": labels})


def no_cases() -> Cases:
    """An empty table, from which --blank makes a workbook to type cases into."""
    return Cases((labelled(np.empty(0, dtype=np.int64), np.empty(0)),))
