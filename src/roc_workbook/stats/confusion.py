"""The confusion matrix at one threshold, and the measures that follow from its four amounts."""

from dataclasses import dataclass

from roc_workbook.common.arrays import Array, Flags
from roc_workbook.stats.curve import as_python, ratio

# The names under which the four fields of Confusion are results, in the order of those fields.
COUNTS = ("true_positives", "false_positives", "false_negatives", "true_negatives")


@dataclass(frozen=True)
class Confusion:
    """How many cases of each class are flagged, and how many are not.

                     flagged   not flagged
        positives    tp        fn
        negatives    fp        tn

    A measure is NaN where its denominator is 0. Each is written with a single division, so that with counts
    it is rounded only once.

    A threshold of 0.5 flags both of the positives at 0.9 and 0.6, and one of the negatives at 0.6 and 0.1.

    >>> matrix = Confusion(tp=2, fp=1, fn=0, tn=1)
    >>> matrix.recall, matrix.specificity, matrix.accuracy, matrix.f1_score
    (1.0, 0.5, 0.75, 0.8)
    >>> matrix.odds_ratio
    nan
    """

    tp: float
    fp: float
    fn: float
    tn: float

    @classmethod
    def of(cls, flagged: Flags, positives: Array, negatives: Array) -> "Confusion":
        """Count from the input rows themselves, so that the matrix does not depend on any sorting."""
        return cls(
            tp=as_python(positives[flagged].sum()),
            fp=as_python(negatives[flagged].sum()),
            fn=as_python(positives[~flagged].sum()),
            tn=as_python(negatives[~flagged].sum()),
        )

    @property
    def total(self) -> float:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def positives(self) -> float:
        return self.tp + self.fn

    @property
    def negatives(self) -> float:
        return self.fp + self.tn

    @property
    def flagged(self) -> float:
        return self.tp + self.fp

    @property
    def precision(self) -> float:
        """The share of flagged cases that are positive, also called the positive predictive value."""
        return ratio(self.tp, self.flagged)

    @property
    def recall(self) -> float:
        """The share of positives that are flagged, also called sensitivity or the true positive rate."""
        return ratio(self.tp, self.positives)

    @property
    def specificity(self) -> float:
        """The share of negatives that are not flagged."""
        return ratio(self.tn, self.negatives)

    @property
    def false_positive_rate(self) -> float:
        """The share of negatives that are flagged."""
        return ratio(self.fp, self.negatives)

    @property
    def accuracy(self) -> float:
        """The share of all cases that are predicted rightly."""
        return ratio(self.tp + self.tn, self.total)

    @property
    def npv(self) -> float:
        """The negative predictive value: the share of unflagged cases that are negative."""
        return ratio(self.tn, self.tn + self.fn)

    @property
    def f1_score(self) -> float:
        """The harmonic mean of precision and recall."""
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def odds_ratio(self) -> float:
        """The odds that a positive is flagged, over the odds that a negative is."""
        return ratio(self.tp * self.tn, self.fp * self.fn)

    @property
    def lift(self) -> float:
        """The share of positives among the flagged cases, over their share among all cases."""
        return ratio(self.tp * self.total, self.flagged * self.positives)

    @property
    def positive_likelihood_ratio(self) -> float:
        """The chance that a positive is flagged, over the chance that a negative is."""
        return ratio(self.tp * self.negatives, self.fp * self.positives)

    @property
    def negative_likelihood_ratio(self) -> float:
        """The chance that a positive is not flagged, over the chance that a negative is not."""
        return ratio(self.fn * self.negatives, self.tn * self.positives)

    def at_prevalence(self, prevalence: float) -> "Confusion":
        """The matrix, in shares, that the same rates would give where `prevalence` of the cases are positive.

        Precision and NPV depend on how common positives are. By Bayes' rule, those of this matrix are the
        ones to expect in such a population.

        >>> Confusion(tp=2, fp=1, fn=0, tn=1).at_prevalence(0.2)
        Confusion(tp=0.2, fp=0.4, fn=0.0, tn=0.4)
        """
        return Confusion(
            tp=prevalence * self.recall,
            fp=(1 - prevalence) * self.false_positive_rate,
            fn=prevalence * ratio(self.fn, self.positives),
            tn=(1 - prevalence) * self.specificity,
        )
