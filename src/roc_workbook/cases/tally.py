"""What a row counts for: one labelled case, a count of cases, or cases with a weight."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roc_workbook.cases.words import word_numbers
from roc_workbook.common.arrays import Array, Flags, Floats, Ints, Value, numbers_or_nan
from roc_workbook.common.text import trimmed

# A count stands beside a label. A table of counts per score has positives, and negatives or a total.
COUNT_ROLES = ("count", "given_positives", "given_negatives", "total")
# A folded row has no single weight. For each side, it has the sum of its weights and of their squares.
WEIGHT_SUMS = ("positive_weight", "negative_weight", "positive_squares", "negative_squares")
WEIGHT_ROLES = ("weight", *WEIGHT_SUMS)


@dataclass(frozen=True)
class Side:
    """The positives or the negatives, row by row. Without weights, all three arrays are the same counts."""

    # The sum of the cases' weights.
    amount: Array
    # The sum of their squared weights.
    squares: Array
    # The number of cases whose weight is not 0.
    cases: Ints

    def take(self, rows: Array) -> "Side":
        return Side(self.amount[rows], self.squares[rows], self.cases[rows])

    @property
    def effective_size(self) -> float:
        """Kish's effective sample size: how many cases of equal weight would be as precise as these."""
        total = self.amount.sum().item()
        squares = self.squares.sum().item()
        return float(total * (total / squares)) if squares else np.nan


class TypedCounts(NamedTuple):
    """What the rows of a Data sheet count for, after a user may have edited them."""

    # For each role, the rows whose entry the sheets would not accept.
    flaws: dict[str, Flags]
    positives: Floats
    negatives: Floats


@dataclass(frozen=True)
class Tally:
    """How a table's rows are counted: which columns say so, and what the two sides are called."""

    # The roles of the columns that say what a row counts for, such as ("label",) or ("label", "count").
    roles: tuple[str, ...]
    positive_name: str
    negative_name: str
    # The valid labels, the positive one first. If it stands alone, every other label is negative.
    labels: tuple[Value, ...] = ()

    @property
    def one_case_per_row(self) -> bool:
        return self.roles == ("label",)

    @property
    def weighted(self) -> bool:
        return any(role in WEIGHT_ROLES for role in self.roles)

    @property
    def weighs_several_cases(self) -> bool:
        """Whether a row's weight may be the sum of several cases' weights."""
        return self.weighted and set(self.roles) != {"label", "weight"}

    def sides(self, entries: Mapping[str, Array], positives: Ints, negatives: Ints) -> tuple[Side, Side]:
        """The positive and the negative side, from each row's numbers of cases and its weights, if any."""

        def side(cases: Ints, name: str) -> Side:
            if "weight" in self.roles:
                weights = entries["weight"]
                return Side(cases * weights, cases * weights**2, cases * (weights > 0))
            if self.weighted:
                return Side(entries[f"{name}_weight"], entries[f"{name}_squares"], cases)
            return Side(cases, cases, cases)

        return side(positives, "positive"), side(negatives, "negative")

    def counted(self, typed: Mapping[str, Array]) -> TypedCounts:
        """Count the cases of each row as the sheets do, from the cells that are typed for each role."""
        numbers = {role: numbers_or_nan(typed[role]) for role in self.roles if role != "label"}
        flaws = {role: ~_are_valid(role, values) for role, values in numbers.items()}
        if "label" not in self.roles:
            positives = numbers["given_positives"]
            negatives = numbers["total"] - positives if "total" in numbers else numbers["given_negatives"]
            flaws["given_positives"] |= negatives < 0
            return TypedCounts(flaws, positives, negatives)

        places = word_numbers(typed["label"], self.labels)
        if len(self.labels) > 1:
            flaws["label"] = np.isnan(places)
        else:
            flaws["label"] = np.array([not trimmed(label) for label in typed["label"]])
        cases = numbers.get("count", np.ones(len(places)))
        is_positive = places == 1
        return TypedCounts(flaws, cases * is_positive, cases * ~is_positive)


def _are_valid(role: str, numbers: Floats) -> Flags:
    """A weight may be any number from 0 up, and a count must also be whole. NaN is neither."""
    if role in WEIGHT_ROLES:
        return numbers >= 0
    return np.asarray((numbers >= 0) & (numbers == np.floor(numbers)))
