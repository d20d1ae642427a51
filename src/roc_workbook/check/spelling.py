"""Entries that a spreadsheet takes for the same, and the engine or Python does not."""

from collections.abc import Callable, Iterator

from openpyxl.utils.datetime import from_excel

from roc_workbook.arrays import Value, is_number
from roc_workbook.cases.words import FIRST_DAY, LAST_DAY, are_dates
from roc_workbook.check.data import OpenBook
from roc_workbook.check.saved import Span
from roc_workbook.record.envelope import Record
from roc_workbook.stats.study import suffix_of
from roc_workbook.text import trimmed


def respell_letters(book: OpenBook, record: Record) -> None:
    """Spreadsheet programs take ä for Ä."""
    for number, predictor in enumerate(record.predictors, 1):
        typed_grades = (
            predictor.columns["score"],
            *(name + suffix_of(number) for name in ("threshold", "own_thresholds")),
        )
        lists = [
            (predictor.columns.get("label"), predictor.tally.labels),
            (predictor.columns.get("group"), predictor.groups),
        ]
        for name, words in (*lists, *((name, predictor.scale.grades) for name in typed_grades)):
            spellings = {trimmed(word): word for word in words if not str(word).isascii()}
            if spellings and (span := book.saved.names.get(name or "")):
                typed = enumerate(book.values(span), span.first)
                respelled = ((row, value, spellings.get(trimmed(value))) for row, value in typed)
                book.retype(span, {row: word for row, value, word in respelled if word not in (None, value)})


def respell_dates(book: OpenBook, record: Record, span_of: Callable[[str], Span]) -> None:
    """Where the groups are dates, the sheets read a number among them as a date. So must Python."""
    first = record.predictors[0]
    if first.spare_groups and are_dates(first.groups):
        span = span_of(first.columns["group"])
        typed = enumerate(book.values(span), span.first)
        days = {row: day for row, day in typed if is_number(day) and FIRST_DAY <= day <= LAST_DAY}
        book.retype(span, {row: f"{from_excel(day):%Y-%m-%d}" for row, day in days.items()})


def respell_truth_values(book: OpenBook, record: Record, span_of: Callable[[str], Span]) -> Iterator[str]:
    """To LibreOffice TRUE is 1, and to Excel it is not. Gives a note for each column where that matters.

    The stored AUC tells which kind of program saved the workbook: the other kind has a message there.
    """
    if not is_number(book.saved.stored_value("roc_auc")):
        return
    listed_words: dict[str, tuple[Value, ...]] = {}
    for predictor in record.predictors:
        lists = {"label": predictor.tally.labels, "group": tuple(predictor.groups)}
        listed_words |= {
            name: lists.get(role, ()) for role, name in predictor.columns.items() if role != "id"
        }
    for name, words in listed_words.items():
        span = span_of(name)
        wants_truth = any(isinstance(word, bool) for word in words)
        # A list may have both kinds, and then an entry stands as it is.
        listed = {*map(trimmed, words)}
        other_kind = {
            row: value
            for row, value in enumerate(book.values(span), span.first)
            if value in (0, 1) and isinstance(value, bool) != wants_truth and trimmed(value) not in listed
        }
        wanted = (False, True) if wants_truth else (0, 1)
        book.retype(span, {row: wanted[bool(value)] for row, value in other_kind.items()})
        if other_kind:
            row, value = min(other_kind.items())
            yield (
                f"{span.address(row)} holds {trimmed(value).upper()}. The program that saved this takes "
                "TRUE and FALSE for 1 and 0. Excel does not, and will ask for the entry to be fixed."
            )
