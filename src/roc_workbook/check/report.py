"""What `--check` found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Finding:
    cell: str
    problem: str
    # A wrong value in a cell whose own formula is intact.
    is_effect: bool = False

    def __str__(self) -> str:
        return f"{self.cell}: {self.problem}"


@dataclass(frozen=True)
class CheckReport:
    findings: Sequence[Finding]
    # None where the workbook is too altered to read its data.
    data_unchanged: bool | None = None
    # Python's, for the data that the workbook holds now.
    roc_auc: float | None = None
    formulas_checked: int = 0
    notes: Sequence[str] = ()

    @property
    def sound(self) -> bool:
        return not self.findings

    def as_dict(self) -> dict[str, Any]:
        return {
            "sound": self.sound,
            "data_unchanged": self.data_unchanged,
            "roc_auc": self.roc_auc,
            "formulas_checked": self.formulas_checked,
            "findings": [*map(str, self.findings)],
            "notes": list(self.notes),
        }


def shown(value: object) -> str:
    return "an empty cell" if value is None else repr(value)
