"""Choosing rows by --where. A condition is a column, a sign and a value, and never code."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roc_workbook.arrays import Flags
from roc_workbook.errors import InputError, listing, quoted
from roc_workbook.reading.body import Body
from roc_workbook.reading.labels import label_key
from roc_workbook.reading.numbers import EITHER_WAY, looks_numeric, numbers_if_any, read_numbers
from roc_workbook.reading.raw import Origin, RawColumn, as_text, is_missing
from roc_workbook.text import text_key

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGN = re.compile("!=|<=|>=|[=<>]")
# Written this way, dates sort as text.
_DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T][\d:.]+)?)?")


@dataclass(frozen=True)
class Condition:
    text: str
    column: int
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str, body: Body) -> "Condition":
        signs, names = list(_SIGN.finditer(text)), set(map(text_key, body.names))
        # A column's name may hold a sign too, as in "age>=65=yes".
        sign = next((s for s in reversed(signs) if text_key(text[: s.start()]) in names - {""}), None)
        sign = sign or next(iter(signs), None)
        if sign is None or not text[: sign.start()].strip() or text[sign.end() :].startswith(("=", ">", "<")):
            raise InputError(
                f"--where {quoted(text)} must be a column, one of = != < <= > >=, and a value, as in "
                '"year=2025". Put it in quotes, or a shell takes < and > for itself.'
            )
        value = re.sub(r"""^(["'])(.*)\1$""", r"\2", text[sign.end() :].strip())
        return cls(text, body.find(text[: sign.start()], "--where"), sign[0], value)

    def met_by(self, column: RawColumn, decimal: str | None) -> Flags:
        if self.sign not in _ORDERS:
            return self._equal(column, decimal) == (self.sign == "=")  # type: ignore[no-any-return]
        compare = _ORDERS[self.sign]
        if _DATE.fullmatch(self.value):
            dates = {cell: as_text(cell) for cell in dict.fromkeys(column.cells) if not is_missing(cell)}
            for cell in (cell for cell, date in dates.items() if not _DATE.match(date)):
                raise column.error(cell, "is not a date like 2025-12-31, so --where cannot compare it.")
            limit = self.value.replace("T", " ")
            return column.flags(
                {c for c, d in dates.items() if compare(d.replace("T", " ")[: len(limit)], limit)}
            )
        if not looks_numeric(self.value):
            raise InputError(
                f"--where {quoted(self.text)}: {self.sign} compares numbers, or dates like 2025-12-31."
            )
        for cell in (c for c in dict.fromkeys(column.cells) if not (looks_numeric(c) or is_missing(c))):
            raise column.error(cell, f"is not a number, which --where {quoted(self.text)} needs.")
        return np.asarray(compare(read_numbers(column, decimal), self._number(decimal)))

    def _equal(self, column: RawColumn, decimal: str | None) -> Flags:
        cells = list(dict.fromkeys(column.cells))
        wanted = label_key(self.value)
        same = {cell for cell in cells if label_key(cell) == wanted or (not wanted and is_missing(cell))}
        if not same and looks_numeric(self.value) and len(self.value) < 16:
            numbers = numbers_if_any(replace(column, cells=cells), decimal)
            same = {cells[place] for place in np.flatnonzero(numbers == self._number(decimal))}
        return column.flags(same)

    def _number(self, decimal: str | None) -> float:
        typed = RawColumn(self.text, [self.value], np.ones(1, dtype=np.int64), Origin("--where", "position"))
        return float(read_numbers(typed, decimal if EITHER_WAY.fullmatch(self.value) else None)[0])


def rows_meeting(
    conditions: Sequence[Condition], columns: Mapping[int, RawColumn], rows: Flags, decimal: str | None
) -> tuple[Flags, list[str]]:
    """Which of these rows meet every condition, and a note on what each left out."""
    keep, notes = rows.copy(), list[str]()
    for condition in conditions:
        column = columns[condition.column].keep(keep)
        met = condition.met_by(column, decimal)
        if not met.any():
            among = " that the earlier conditions keep" if notes else ""
            raise column.origin.error(
                f"no row{among} meets --where {quoted(condition.text)}. {_held(column)}"
            )
        note = f"--where {quoted(condition.text)} leaves out {np.sum(~met):,} of {len(met):,} rows."
        notes.append(f"{note} {_held(column)}" if met.all() and condition.sign == "!=" else note)
        keep[keep] = met
    return keep, notes


def _held(column: RawColumn) -> str:
    values = list(dict.fromkeys(map(as_text, dict.fromkeys(column.cells))))
    numbers = numbers_if_any(replace(column, cells=values), None)
    if len(values) > 12 and not np.isnan(numbers).all():
        return f"{quoted(column.name)} holds numbers from {np.nanmin(numbers):g} to {np.nanmax(numbers):g}."
    return f"{quoted(column.name)} holds {listing([*map(quoted, sorted(values))])}."
