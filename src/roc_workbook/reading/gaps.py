"""Rows that lack a value: refused, or left out and accounted for by class."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from roc_workbook.arrays import Array, Flags, Floats, Ints
from roc_workbook.cases.tally import Tally
from roc_workbook.errors import listing, quoted
from roc_workbook.reading.labels import Labels
from roc_workbook.reading.raw import Origin, RawColumn


def complete_rows(
    gaps: Mapping[str, Flags], lines: Ints, origin: Origin, drop_missing: bool
) -> tuple[Flags, dict[str, list[int]]]:
    keep, found = np.ones(len(lines), dtype=bool), {}
    for what, rows in gaps.items():
        if (rows & keep).any():
            found[what] = lines[rows & keep].tolist()
        keep &= ~rows
    if found and not (drop_missing and keep.any()):
        places = "; ".join(f"no {what} in {origin.at(at, 20)}" for what, at in found.items())
        remedy = "Fill in what is missing" + (
            ", or leave those rows out with --drop-missing." if keep.any() else "."
        )
        if origin.unit == "row":
            remedy += (
                " If those cells hold formulas, they were never calculated: open the workbook and save it."
            )
        raise origin.error(f"{places}. {remedy}")
    if not keep.any():
        raise origin.error("there are no cases. It needs a label and a score for each case.")
    return keep, {f"missing_{what}": at for what, at in found.items()}


@dataclass(frozen=True)
class Losses:
    by_class: dict[str, int] = field(default_factory=dict)
    scoreless: tuple[float, float] = (0.0, 0.0)
    notes: tuple[str, ...] = ()

    @classmethod
    def by_label(
        cls,
        column: RawColumn,
        labelled: Flags,
        keep: Flags,
        counts: Floats | None,
        scoreless: Floats,
        key: str,
    ) -> "Losses":
        """A row whose count is missing is taken for one case. `key` is the positive class."""
        if keep.all():
            return cls()
        labels = Labels.of(column.keep(labelled))
        sizes = np.ones(len(keep)) if counts is None else np.nan_to_num(counts, nan=1)
        # A class is spelled as among the rows that are kept.
        spelled = replace(labels, classes=labels.classes | Labels.of(column.keep(keep)).classes)
        lost, kept, weight = (
            np.bincount(labels.codes, (sizes * share)[labelled]) for share in (~keep, keep, scoreless)
        )
        names = [*map(spelled.name_of, labels.classes)]
        return cls._of(names, lost, kept, weight, list(labels.classes).index(key), int(np.sum(~labelled)))

    @classmethod
    def by_counts(
        cls, classes: Tally, counts: Mapping[str, Floats], keep: Flags, scoreless: Floats
    ) -> "Losses":
        positives = counts["given_positives"]
        negatives = counts["given_negatives"] if "given_negatives" in counts else counts["total"] - positives
        sizes = np.nan_to_num([positives, negatives]).clip(0)
        names = [classes.positive_name, classes.negative_name]
        return cls._of(names, sizes @ ~keep, sizes @ keep, sizes @ scoreless, 0, 0)

    @classmethod
    def _of(
        cls, names: list[str], lost: Array, kept: Array, scoreless: Array, positive: int, unlabelled: int
    ) -> "Losses":
        """Each array has a figure for each class, and `positive` is a place in them."""
        shares = [
            f"{gone:,.0f} of {gone + left:,.0f} cases of {quoted(name)} ({gone / (gone + left):.1%})"
            for name, gone, left in zip(names, lost, kept, strict=True)
            if gone
        ]
        shares += [f"{unlabelled:,} with no label"] * bool(unlabelled)
        return cls(
            {name: int(gone) for name, gone in zip(names, lost, strict=True) if gone},
            (float(scoreless[positive]), float(np.delete(scoreless, positive).sum())),
            (f"Left out for a missing value: {listing(shares, 21)}.",) if shares else (),
        )
