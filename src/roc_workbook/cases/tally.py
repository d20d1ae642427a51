"""What a row counts for: one labelled case, a count of cases, or cases with a weight."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from roc_workbook.arrays import Array, Flags, Floats, Ints, Value, numbers_or_nan
from roc_workbook.cases.words import word_numbers
from roc_workbook.text import trimmed

COUNT_ROLES = ("count", "given_positives", "given_negatives", "total")
# What folding keeps of weights: for each class, their sum and the sum of their squares.
WEIGHT_SUMS = ("positive_weight", "negative_weight", "positive_squares", "negative_squares")
WEIGHT_ROLES = ("weight", *WEIGHT_SUMS)


@dataclass(frozen=True)
class Side:
    """One class, row by row. Without weights, the three are the same counts."""

    amount: Array
    squares: Array
    # Those that have any weight.
    cases: Ints

    def take(self, rows: Array) -> "Side":
        return Side(self.amount[rows], self.squares[rows], self.cases[rows])

    @property
    def effective_size(self) -> float:
        total, squares = self.amount.sum().item(), self.squares.sum().item()
        return float(total * (total / squares)) if squares else np.nan


@dataclass(frozen=True)
class Tally:
    # The input columns that say what a row counts for.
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
        def side(cases: Ints, name: str) -> Side:
            if "weight" in self.roles:
                weights = entries["weight"]
                return Side(cases * weights, cases * weights**2, cases * (weights > 0))
            if self.weighted:
                return Side(entries[f"{name}_weight"], entries[f"{name}_squares"], cases)
            return Side(cases, cases, cases)

        return side(positives, "positive"), side(negatives, "negative")

    def counted(self, typed: Mapping[str, Array]) -> tuple[dict[str, Flags], Floats, Floats]:
        """From entries as a reader left them: the rows with each flaw, and the cases of each class."""
        numbers = {role: numbers_or_nan(typed[role]) for role in self.roles if role != "label"}
        flaws = {
            role: ~((values >= 0) & ((values == np.floor(values)) | (role in WEIGHT_ROLES)))
            for role, values in numbers.items()
        }
        if "label" in self.roles:
            places = word_numbers(typed["label"], self.labels)
            listed = len(self.labels) > 1
            flaws["label"] = (
                np.isnan(places) if listed else np.array([not trimmed(x) for x in typed["label"]])
            )
            sizes = numbers.get("count", np.ones(len(places)))
            return flaws, sizes * (places == 1), sizes * (places != 1)
        positives = numbers["given_positives"]
        negatives = numbers["total"] - positives if "total" in numbers else numbers["given_negatives"]
        flaws["given_positives"] |= negatives < 0
        return flaws, positives, negatives
