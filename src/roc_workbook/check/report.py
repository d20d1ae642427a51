"""What `--check` found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with a workbook. Any finding makes the workbook unsound."""

    # Where it is: a cell's address, or else a defined name or a sheet.
    cell: str
    problem: str
    # True for a wrong value in a cell whose own formula is intact, so that the cause lies elsewhere.
    is_effect: bool = False

    def __str__(self) -> str:
        return f"{self.cell}: {self.problem}"


@dataclass(frozen=True)
class CheckReport:
    """The verdict on a workbook. It is `sound` if there are no findings, even if its data was edited."""

    findings: Sequence[Finding]
    # None where the workbook is too altered to read its data.
    data_unchanged: bool | None = None
    # The first predictor's AUC, by Python, for the data in the workbook. None unless that data is valid.
    roc_auc: float | None = None
    formulas_checked: int = 0
    notes: Sequence[str] = ()

    @property
    def sound(self) -> bool:
        return not self.findings

    @property
    def causes(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_effect]

    @property
    def effects(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_effect]

    @property
    def data_state(self) -> str:
        states = {True: "as generated", False: "changed since it was generated", None: "could not be read"}
        return states[self.data_unchanged]

    def as_dict(self) -> dict[str, Any]:
        """What `--check --json` prints."""
        return {
            "sound": self.sound,
            "data_unchanged": self.data_unchanged,
            "roc_auc": self.roc_auc,
            "formulas_checked": self.formulas_checked,
            "findings": [str(finding) for finding in self.findings],
            "notes": list(self.notes),
        }


def shown(value: object) -> str:
    """A cell's value as a finding quotes it."""
    return "an empty cell" if value is None else repr(value)
