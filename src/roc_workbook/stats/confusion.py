"""The confusion matrix at one threshold, counted from the cases and not from the curve."""

from dataclasses import dataclass

from roc_workbook.arrays import Array, Flags
from roc_workbook.stats.curve import plain, ratio

COUNTS = ("true_positives", "false_positives", "false_negatives", "true_negatives")
MEASURES = (
    *("precision", "recall", "specificity", "false_positive_rate", "accuracy", "npv", "f1_score"),
    *("odds_ratio", "lift", "positive_likelihood_ratio", "negative_likelihood_ratio"),
)


@dataclass(frozen=True)
class Confusion:
    tp: float
    fp: float
    fn: float
    tn: float

    @classmethod
    def of(cls, flagged: Flags, positives: Array, negatives: Array) -> "Confusion":
        return cls(
            *(plain(cases[side].sum()) for side in (flagged, ~flagged) for cases in (positives, negatives))
        )

    @property
    def total(self) -> float:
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
        found, missed = prevalence * self.recall, prevalence * ratio(self.fn, self.tp + self.fn)
        cleared, alarmed = (1 - prevalence) * self.specificity, (1 - prevalence) * self.false_positive_rate
        return ratio(found, found + alarmed), ratio(cleared, cleared + missed)
