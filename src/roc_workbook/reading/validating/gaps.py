"""Rows that lack a value. They are refused, or with --drop-missing left out and accounted for by class."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from roc_workbook import limits
from roc_workbook.cases.table import Note
from roc_workbook.cases.tally import Tally
from roc_workbook.common.arrays import Array, Flags, Floats, Ints
from roc_workbook.errors import Choice, listing
from roc_workbook.messages import Remedy, Text, quoted
from roc_workbook.reading.cells.labels import Labels
from roc_workbook.reading.cells.raw import Origin, RawColumn, RowError

_LINES_LISTED = 20


def complete_rows(
    gaps: Mapping[str, Flags], lines: Ints, origin: Origin, drop_missing: bool
) -> tuple[Flags, dict[str, list[int]]]:
    """Which rows lack nothing, and the lines of the others by their reason, such as "missing_score".

    `gaps` has, for each role, the rows that lack it. A row that lacks several is listed under the first.
    """
    keep = np.ones(len(lines), dtype=bool)
    lacking: dict[str, list[int]] = {}
    for role, rows in gaps.items():
        if (rows & keep).any():
            lacking[role] = lines[rows & keep].tolist()
        keep &= ~rows
    if lacking and not (drop_missing and keep.any()):
        problems = [f"no {role} in {origin.at(at, _LINES_LISTED)}" for role, at in lacking.items()]
        remedy: Text = " Fill in what is missing."
        if keep.any():
            remedy += Remedy("Or leave those rows out with {drop_missing}.")
        if origin.is_sheet:
            remedy += (
                " If those cells hold formulas, they were never calculated: open the workbook and save it."
            )
        label = f"Leave out the rows that lack a value ({np.sum(~keep):,} of {len(keep):,})"
        choices = [Choice(label, {"drop_missing": True})] if keep.any() else []
        raise RowError(
            f"{origin.name}: {'; '.join(problems)}." + remedy, choices, origin, int(lines[~keep][0])
        )
    if not keep.any():
        raise origin.error("there are no cases. It needs a label and a score for each case.")
    return keep, {f"missing_{role}": at for role, at in lacking.items()}


@dataclass(frozen=True)
class Losses:
    """The cases that were left out for a gap. If one class loses more than the other, the AUC may be biased.

    Both constructors take arrays with an entry for every row, kept or not. `scoreless` is what each case of
    a row counts for if it lacks the first score: its weight, or 1. It is 0 in a row that has that score.
    """

    # The number of cases lost, by the name of their class.
    by_class: dict[str, int] = field(default_factory=dict)
    # The amounts of positives and of negatives that lack the first score.
    scoreless: tuple[float, float] = (0.0, 0.0)
    notes: tuple[Note, ...] = ()

    @classmethod
    def by_label(
        cls,
        column: RawColumn,
        labelled: Flags,
        keep: Flags,
        counts: Floats | None,
        scoreless: Floats,
        positive_key: str,
        lacks_partner: Flags,
    ) -> "Losses":
        """For a table with labels. A row whose count is missing is taken for one case.

        Rows that --join found no partner for have a note of their own, and so do not count as unlabelled.
        """
        if keep.all():
            return cls()
        labels = Labels.of(column.keep(labelled))
        # A class keeps the spelling that it has in the workbook, which is that of its first kept row.
        respelled = replace(labels, classes=labels.classes | Labels.of(column.keep(keep)).classes)
        cases = np.ones(len(keep)) if counts is None else np.nan_to_num(counts, nan=1)

        def sum_by_class(per_case: Array) -> Array:
            return np.bincount(labels.codes, (cases * per_case)[labelled])

        return cls._of(
            names=[respelled.name_of(key) for key in labels.classes],
            lost=sum_by_class(~keep),
            kept=sum_by_class(keep),
            scoreless=sum_by_class(scoreless),
            positive=list(labels.classes).index(positive_key),
            unlabelled=int(np.sum(~labelled & ~lacks_partner)),
        )

    @classmethod
    def by_counts(
        cls, tally: Tally, counts: Mapping[str, Floats], keep: Flags, scoreless: Floats
    ) -> "Losses":
        """For a table of counts per score. A count that is missing is taken for no cases."""
        positives = counts["given_positives"]
        negatives = counts["given_negatives"] if "given_negatives" in counts else counts["total"] - positives
        cases = np.nan_to_num([positives, negatives]).clip(0)
        return cls._of(
            names=[tally.positive_name, tally.negative_name],
            lost=cases @ ~keep,
            kept=cases @ keep,
            scoreless=cases @ scoreless,
            positive=0,
            unlabelled=0,
        )

    @classmethod
    def _of(
        cls, *, names: list[str], lost: Array, kept: Array, scoreless: Array, positive: int, unlabelled: int
    ) -> "Losses":
        """The list and the arrays have an entry for each class, and `positive` is a place in them."""
        by_class = {}
        shares = []
        for name, gone, left in zip(names, lost, kept, strict=True):
            if gone:
                by_class[name] = int(gone)
                total = gone + left
                # A share that would be rounded to 0.0% or 100.0% is left to the two counts.
                share = f" ({gone / total:.1%})" if 0.001 <= gone / total <= 0.999 else ""
                shares.append(f"{gone:,.0f} of {total:,.0f} cases of {quoted(name)}{share}")
        if unlabelled:
            shares.append(f"{unlabelled:,} with no label")
        # The listing has room for the most classes there can be, and for the rows without one.
        note = Note(
            f"Left out for a missing value: {listing(shares, limits.CLASSES + 1)}.", about_dropped=True
        )
        by_side = (float(scoreless[positive]), float(np.delete(scoreless, positive).sum()))
        return cls(by_class, by_side, (note,) if shares else ())
