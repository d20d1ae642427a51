"""Choosing rows by --where. A condition is a column, a sign and a value, and never code."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roc_workbook.cases.table import Note
from roc_workbook.common.arrays import Flags
from roc_workbook.common.text import text_key
from roc_workbook.errors import Choice, InputError, listing, unlikeness
from roc_workbook.messages import Message, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.labels import code_cells, label_keys, typed_key
from roc_workbook.reading.cells.numbers import EITHER_WAY, looks_numeric, numbers_if_any, read_numbers
from roc_workbook.reading.cells.raw import Origin, RawColumn, as_text, is_missing
from roc_workbook.reading.table.body import Body

_SIGN = re.compile("!=|<=|>=|[=<>]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# 2025-12, 2025-12-31 or 2025-12-31 23:59. Written this way, dates can be compared as text.
_DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T][\d:.]+)?)?")
# A longer number, such as an account's, may be the same float as its neighbour.
_EXACT_DIGITS = 15
# A message gives the range of a column of numbers that has more values than this.
_VALUES_LISTED = 12
_VALUES_OFFERED = 100


@dataclass(frozen=True)
class Condition:
    """One --where, such as "year>=2025"."""

    # As the user typed it.
    text: str
    column: int
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str, body: Body, options: ReadOptions) -> "Condition":
        sign = _find_sign(text, body.names)
        name = text[: sign.start()] if sign else ""
        value = text[sign.end() :] if sign else ""
        # A value that starts with a sign comes from "==", "=>" or "<>".
        if sign is None or not name.strip() or value.startswith(("=", ">", "<")):
            raise InputError(
                Message(
                    '{where:{text}} must be a column, one of = != < <= > >=, and a value, as in "year=2025".',
                    text=text,
                )
                + ("" if sign else " In a shell, put it in quotes.")
            )
        without_quotes = re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip())
        rest = text[sign.start() :]

        def with_column(other: str) -> list[str]:
            return [other + rest if each == text else each for each in options.conditions]

        return cls(text, body.find(name, "where", with_column), sign[0], without_quotes)

    def met_by(self, column: RawColumn, decimal: str | None) -> Flags:
        if self.sign == "=":
            return self._equal(column, decimal)
        if self.sign == "!=":
            return ~self._equal(column, decimal)
        if _DATE.fullmatch(self.value):
            return self._compare_dates(column)
        return self._compare_numbers(column, decimal)

    def _equal(self, column: RawColumn, decimal: str | None) -> Flags:
        """The rows with the value, matched as labels are. An empty value matches whatever is missing."""
        wanted = typed_key(self.value, column)
        keys = label_keys(column)
        same = {cell for cell, key in keys.items() if key == wanted or (not wanted and is_missing(cell))}
        # A number may be spelled quite differently, as 50% is for 0,5.
        is_number = looks_numeric(self.value) and len(self.value) <= _EXACT_DIGITS
        if not same and is_number and not code_cells(list(keys)):
            cells = list(keys)
            numbers = numbers_if_any(replace(column, cells=cells), decimal)
            same = {cells[place] for place in np.flatnonzero(numbers == self._number(decimal))}
        return column.rows_holding(same)

    def _compare_dates(self, column: RawColumn) -> Flags:
        """Dates are cut to the length of the value, so that "day<=2025-06" keeps all of June."""
        limit = self.value.replace("T", " ")
        met = set()
        for cell in column.distinct():
            if is_missing(cell):
                continue
            date = as_text(cell)
            if not _DATE.match(date):
                raise column.error(
                    cell, Message("is not a date like 2025-12-31, so {where} cannot compare it.")
                )
            if _COMPARISONS[self.sign](date.replace("T", " ")[: len(limit)], limit):
                met.add(cell)
        return column.rows_holding(met)

    def _compare_numbers(self, column: RawColumn, decimal: str | None) -> Flags:
        if not looks_numeric(self.value):
            raise InputError(
                Message(
                    "{where:{text}}: {sign} compares numbers, or dates like 2025-12-31.",
                    text=self.text,
                    sign=self.sign,
                )
            )
        for cell in column.distinct():
            if not looks_numeric(cell) and not is_missing(cell):
                raise column.error(
                    cell, Message("is not a number, which {where:{text}} needs.", text=self.text)
                )
        return np.asarray(_COMPARISONS[self.sign](read_numbers(column, decimal), self._number(decimal)))

    def _number(self, decimal: str | None) -> float:
        """The value as a number. It need not have the file's notation, which settles only one like 1,250."""
        typed = RawColumn(
            self.text, [self.value], np.ones(1, dtype=np.int64), Origin("the condition", "position")
        )
        return float(read_numbers(typed, decimal if EITHER_WAY.fullmatch(self.value) else None)[0])


def _find_sign(text: str, names: Sequence[str]) -> re.Match[str] | None:
    """The last sign that follows a column's name, or else the first. A name may hold one: "age>=65=yes"."""
    signs = list(_SIGN.finditer(text))
    known = {text_key(name) for name in names} - {""}
    for sign in reversed(signs):
        if text_key(text[: sign.start()]) in known:
            return sign
    return signs[0] if signs else None


def rows_meeting(
    conditions: Sequence[Condition], columns: Mapping[int, RawColumn], rows: Flags, options: ReadOptions
) -> tuple[Flags, list[Note]]:
    """Which of these rows meet every condition, and a note on what each condition left out."""
    keep = rows.copy()
    notes: list[Note] = []
    for condition in conditions:
        # Each condition sees only the rows that are still kept, so a flaw in another row does no harm.
        column = columns[condition.column].keep(keep)
        met = condition.met_by(column, options.decimal)
        if not met.any():
            among = " that the earlier conditions keep" if notes else ""
            raise column.origin.error(
                Message("no row{among} meets {where:{text}}.", text=condition.text, among=among)
                + f" {_describe_values(column)}",
                choices=_value_choices(condition, column, options),
            )
        text = Message(
            "{where:{text}} leaves out {met:,} of {count:,} rows.",
            text=condition.text,
            met=np.sum(~met),
            count=len(met),
        )
        # A value that was to be left out and never occurs is probably mistyped.
        if condition.sign == "!=" and met.all():
            text += f" {_describe_values(column)}"
        notes.append(Note(text, advises_option=True, about_dropped=True))
        keep[keep] = met
    return keep, notes


def _value_choices(condition: Condition, column: RawColumn, options: ReadOptions) -> list[Choice]:
    """The values that could stand in place of one that no row has."""
    values = list(dict.fromkeys(as_text(cell) for cell in column.distinct()))
    if condition.sign != "=" or len(values) > _VALUES_OFFERED:
        return []
    others = replace(options, where=[each for each in options.conditions if each != condition.text])
    return [
        Choice(
            f"The rows where {quoted(column.name)} is {quoted(value)}",
            others.and_where(column.name, "=", value),
        )
        for value in sorted(values, key=lambda value: unlikeness(condition.value, value))
    ]


def _describe_values(column: RawColumn) -> str:
    """A sentence on what the column holds, from which the user can correct a condition."""
    values = list(dict.fromkeys(as_text(cell) for cell in column.distinct()))
    numbers = numbers_if_any(replace(column, cells=values), None)
    if len(values) > _VALUES_LISTED and not np.isnan(numbers).all():
        return f"{quoted(column.name)} holds numbers from {np.nanmin(numbers):g} to {np.nanmax(numbers):g}."
    return f"{quoted(column.name)} holds {listing([quoted(value) for value in sorted(values)])}."
