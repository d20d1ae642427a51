"""What the check must ask of a workbook, where the answer depends on the workbook's format version."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from roc_workbook.check.data import Data, StoredRanks
from roc_workbook.check.report import Finding
from roc_workbook.check.saved import EngineBook, SavedWorkbook, Span
from roc_workbook.record.envelope import Record

CONSTANTS_CHANGED = "some of these constants, which formulas read, were changed"


class Working(NamedTuple):
    """The state of a workbook's formulas, and of the constants that they read."""

    # A finding for each that is not as it was written.
    altered: list[Finding]
    # All the cells whose values come from formulas.
    formula_cells: list[Span]


class Format(ABC):
    """One saved workbook, read by the rules of the release that wrote it.

    Each format version has a subclass, which `run.py` lists. The methods stand here in the order in which
    the check calls them. One that gives findings gives an empty list if all is well.
    """

    # The defined name of the cell that says whether the sheets can compare the threshold with the scores.
    threshold_test: ClassVar[str]

    # How to read the data. An older record is translated into the present form.
    record: Record
    # Remarks for the report, which do not make the workbook unsound.
    notes: list[str]

    @abstractmethod
    def __init__(self, saved: SavedWorkbook, stored: Any) -> None:
        """Sets `record` and `notes` from the `stored` record, which is parsed JSON."""

    @abstractmethod
    def missing_data(self) -> list[Finding]:
        """The columns of Data that can no longer be read. If there are any, the check ends."""

    @abstractmethod
    def moved_parts(self) -> list[Finding]:
        """The sheets and named cells that were moved or deleted."""

    @abstractmethod
    def inspect_working(self, book: EngineBook) -> Working:
        """Looks for formulas and constants that were typed over."""

    @abstractmethod
    def misplaced_columns(self, book: EngineBook) -> list[Finding]:
        """The columns of Data that are not where the formulas read them. If there are any, the check ends."""

    @abstractmethod
    def leave_out_hidden_rows(self, book: EngineBook) -> list[Finding]:
        """Makes the engine skip the rows of Data that the sheets skip.

        Gives a finding if the stored values still count those rows.
        """

    @abstractmethod
    def case_cells(self, name: str) -> Span:
        """The cells that hold cases, in the column of Data that has this defined name."""

    @abstractmethod
    def stored_ranks(self, book: EngineBook, data: Data) -> StoredRanks:
        """The ranks that a workbook in fixed order keeps for the rows of `data`."""

    @abstractmethod
    def data_unchanged(self, book: EngineBook, data: Data, ranks: StoredRanks) -> bool:
        """Whether `data` is the data from which the workbook was generated."""
