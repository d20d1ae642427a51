"""The confusion matrix at one threshold, counted from the cases and not from the curve."""

from dataclasses import dataclass

from roc_workbook.arrays import Flags, Ints
from roc_workbook.stats.curve import ratio


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def of(cls, flagged: Flags, positives: Ints, negatives: Ints) -> "Confusion":
        return cls(
            *(int(cases[side].sum()) for side in (flagged, ~flagged) for cases in (positives, negatives))
        )

    @property
    def total(self) -> int:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def precision(self) -> float:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> float:
        return ratio(self.tn, self.tn + self.fp)

    @property
    def false_positive_rate(self) -> float:
        return ratio(self.fp, self.tn + self.fp)

    @property
    def accuracy(self) -> float:
        return ratio(self.tp + self.tn, self.total)

    @property
    def npv(self) -> float:
        return ratio(self.tn, self.tn + self.fn)

    @property
    def f1_score(self) -> float:
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def odds_ratio(self) -> float:
        return ratio(self.tp * self.tn, self.fp * self.fn)

    @property
    def lift(self) -> float:
        return ratio(self.tp * self.total, (self.tp + self.fp) * (self.tp + self.fn))

    @property
    def positive_likelihood_ratio(self) -> float:
        return ratio(self.tp * (self.fp + self.tn), self.fp * (self.tp + self.fn))

    @property
    def negative_likelihood_ratio(self) -> float:
        return ratio(self.fn * (self.fp + self.tn), self.tn * (self.tp + self.fn))

    @property
    def j(self) -> float:
        return self.recall - self.false_positive_rate

    def at_prevalence(self, prevalence: float) -> tuple[float, float]:
        """The positive and negative predictive values in a population with that share of positives."""
        found, missed = prevalence * self.recall, prevalence * (1 - self.recall)
        cleared, alarmed = (1 - prevalence) * self.specificity, (1 - prevalence) * self.false_positive_rate
        return ratio(found, found + alarmed), ratio(cleared, cleared + missed)
