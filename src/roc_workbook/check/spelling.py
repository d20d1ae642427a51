"""Entries that a spreadsheet program takes for the same, and the engine or Python does not.

Each function retypes such entries in the engine, in the one spelling that all three agree on.
"""

from collections.abc import Sequence

from openpyxl.utils.datetime import from_excel

from roc_workbook.cases.words import FIRST_DAY, LAST_DAY, are_dates
from roc_workbook.check.data import CaseCells
from roc_workbook.check.saved import EngineBook
from roc_workbook.common.arrays import Value, is_number
from roc_workbook.common.text import trimmed
from roc_workbook.record.envelope import Record
from roc_workbook.stats.study import suffix_of


def respell_letters(book: EngineBook, record: Record) -> None:
    """Spreadsheet programs take ä for Ä, but the engine ignores the case of A to Z only."""
    for number, predictor in enumerate(record.predictors, 1):
        columns = predictor.columns
        if "label" in columns:
            _respell_as_listed(book, columns["label"], predictor.tally.labels)
        if "group" in columns:
            _respell_as_listed(book, columns["group"], predictor.groups)
        if "cluster" in columns and number == 1:
            names = [name for _, name in book.values_by_row(book.saved.names[columns["cluster"]]) if name]
            _respell_as_listed(book, columns["cluster"], names)
        suffix = suffix_of(number)
        for name in (columns["score"], "threshold" + suffix, "own_thresholds" + suffix):
            _respell_as_listed(book, name, predictor.scale.grades)


def _respell_as_listed(book: EngineBook, name: str, words: Sequence[Value]) -> None:
    """In the cells of a defined name, retypes each variant of one of the words as that word."""
    spellings = {trimmed(word): word for word in words if not str(word).isascii()}
    span = book.saved.names.get(name)
    if not spellings or not span:
        return
    respelled = {}
    for row, typed in book.values_by_row(span):
        word = spellings.get(trimmed(typed))
        if word is not None and word != typed:
            respelled[row] = word
    book.retype(span, respelled)


def respell_dates(book: EngineBook, record: Record, case_cells: CaseCells) -> None:
    """Where the groups are dates, the sheets read a number among them as a date. So must Python."""
    first = record.predictors[0]
    if not first.spare_groups or not are_dates(first.groups):
        return
    span = case_cells(first.columns["group"])
    dates = {
        row: f"{from_excel(typed):%Y-%m-%d}"
        for row, typed in book.values_by_row(span)
        if is_number(typed) and FIRST_DAY <= typed <= LAST_DAY
    }
    book.retype(span, dates)


def respell_truth_values(book: EngineBook, record: Record, case_cells: CaseCells) -> list[str]:
    """To LibreOffice TRUE is 1, and to Excel it is not. Gives a note for each column where that matters."""
    # A program that tells the two apart has stored a complaint in place of the AUC, and so will the engine.
    if not is_number(book.saved.stored_value("roc_auc")):
        return []
    notes = []
    for name, words in _words_by_column(record).items():
        span = case_cells(name)
        wants_truth_values = any(isinstance(word, bool) for word in words)
        # The words may include both TRUE and 1, and then either entry stands as it is.
        listed = {trimmed(word) for word in words}
        other_kind = {
            row: typed
            for row, typed in book.values_by_row(span)
            if typed in (0, 1)
            and isinstance(typed, bool) != wants_truth_values
            and trimmed(typed) not in listed
        }
        if not other_kind:
            continue
        convert = bool if wants_truth_values else int
        book.retype(span, {row: convert(typed) for row, typed in other_kind.items()})
        first_row = min(other_kind)
        notes.append(
            f"{span.address(first_row)} holds {trimmed(other_kind[first_row]).upper()}. The program that "
            "saved this takes TRUE and FALSE for 1 and 0. Excel does not, and will ask for the entry to be "
            "fixed."
        )
    return notes


def _words_by_column(record: Record) -> dict[str, Sequence[Value]]:
    """The valid labels or groups of each column of Data, by its defined name. The other columns have none."""
    words: dict[str, Sequence[Value]] = {}
    for predictor in record.predictors:
        by_role = {"label": predictor.tally.labels, "group": predictor.groups}
        for role, name in predictor.columns.items():
            if role not in ("id", "cluster"):
                words[name] = by_role.get(role, ())
    return words
