"""The columns in use, before and after they are reshaped."""

from dataclasses import dataclass, field, replace

import numpy as np

from roc_workbook.cases.scale import Scale
from roc_workbook.cases.table import Note
from roc_workbook.common.arrays import Flags, Floats
from roc_workbook.reading.cells.raw import RawColumn


@dataclass(frozen=True)
class Parts:
    # By role.
    columns: dict[str, RawColumn]
    scores: list[RawColumn]
    # The positive class of each score column, where the user does not name it with --positive.
    class_keys: list[str] = field(default_factory=list)
    # What the reshaping did: the roles whose values it worked out, the lines it left out, and its notes.
    derived_roles: tuple[str, ...] = ()
    dropped: dict[str, list[int]] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    # What a table of cutoffs shows about its scores. The direction is empty if the user has to say it.
    scale: Scale | None = None
    direction: str = "higher"

    @property
    def partner_role(self) -> str:
        """In a table without labels, the role of the column that goes with the positives."""
        return "total" if "total" in self.columns else "given_negatives"

    def keep(self, rows: Flags) -> "Parts":
        columns = {role: column.keep(rows) for role, column in self.columns.items()}
        return replace(self, columns=columns, scores=[column.keep(rows) for column in self.scores])


def with_numbers(column: RawColumn, numbers: Floats) -> RawColumn:
    """The column with these numbers for its cells. NaN becomes an empty cell."""
    return replace(column, cells=["" if np.isnan(number) else number for number in numbers.tolist()])
