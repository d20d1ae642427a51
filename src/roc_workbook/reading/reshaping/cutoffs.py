"""The cutoffs beside running totals, as scores. They are often written as rules, such as ≥ 3 or <10.

Below, `order` has the table's rows from the one that flags the fewest cases to the one that flags the most.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from roc_workbook.cases.scale import Scale
from roc_workbook.common.arrays import Flags, Floats, Ints
from roc_workbook.messages import quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.numbers import is_infinite, numbers_if_any
from roc_workbook.reading.cells.raw import RawCell, RawColumn, as_text, one_line
from roc_workbook.reading.reshaping.parts import Parts

_SIGN = re.compile(r"[<>]=?|[≤≥]")
_ONE_CHARACTER = {"<=": "≤", ">=": "≥"}
# Each sign, and the sign of the scores that it does not flag.
_OPPOSITE = {"≥": "<", ">": "≤", "≤": ">", "<": "≥"}


@dataclass(frozen=True)
class Cutoffs:
    column: RawColumn
    # For each row: its sign or nothing, its cell without that, and its number, which is NaN if infinite.
    signs: list[str]
    bare: list[RawCell]
    numbers: Floats

    @classmethod
    def of(cls, column: RawColumn, options: ReadOptions) -> "Cutoffs":
        signs = []
        bare = []
        for cell in column.cells:
            text = as_text(cell)
            found = _SIGN.match(text)
            sign = found[0] if found else ""
            signs.append(_ONE_CHARACTER.get(sign, sign))
            bare.append(text.removeprefix(sign).strip() if sign else cell)
        # Cutoffs that the user has listed as grades are no numbers, whatever they look like.
        finite = ["" if is_infinite(cell) or options.score_order else cell for cell in bare]
        return cls(column, signs, bare, numbers_if_any(replace(column, cells=finite), options.decimal))

    def _flagging_signs(self, order: Ints) -> tuple[str, ...]:
        """The signs that agree with the totals: the one that takes in its number, and the strict one."""
        known = [row for row in order if not np.isnan(self.numbers[row])]
        if not known:
            return ()
        rise = self.numbers[known[-1]] - self.numbers[known[0]]
        sign = self.signs[known[0]]
        if rise > 0 or (not rise and sign in ("≤", "<")):
            return "≤", "<"
        return ("≥", ">") if rise or sign else ()

    def _refuse_other_signs(self, order: Ints, flagging: tuple[str, ...]) -> None:
        """Only the last row may point the other way, since it can hold the cases that no cutoff flags."""
        for row in order[:-1]:
            if self.signs[row] not in ("", *flagging):
                raise self.column.error(
                    self.column.cells[row],
                    f"points the other way than the totals, which count the scores {flagging[0]} each "
                    "cutoff. Check that those are TP and FP.",
                )

    def last_flags_all(self, order: Ints) -> bool:
        """Whether the last row is written as the end of the scale, as -inf is, or <0.4 under 0.4."""
        last = order[-1]
        flagging = self._flagging_signs(order)
        return bool(flagging) and (is_infinite(self.bare[last]) or self.signs[last] not in ("", *flagging))

    def as_scores(self, parts: Parts, order: Ints, is_start: Flags, has_unflagged: bool) -> Parts:
        """The parts without the curve's start, and with a last row for any cases that no cutoff flags."""
        flagging = self._flagging_signs(order)
        rows = [row for row in order if not is_start[row]]
        are_numbers = all(is_infinite(self.bare[row]) or not np.isnan(self.numbers[row]) for row in rows)
        if not (rows and flagging and are_numbers):
            if has_unflagged:
                raise self.column.origin.error(
                    f"some cases lie beyond the last cutoff in {quoted(self.column.name)}, and it is "
                    "unclear on which side. Add a last row that flags every case."
                )
            return parts.keep(~is_start)
        inclusive, strict = flagging
        self._refuse_other_signs(order, flagging)

        # The sheets flag from a score on. No number can stand for >3 or for inf there, so those stay words.
        are_words = any(self.signs[row] == strict or is_infinite(self.bare[row]) for row in rows[:-1])
        are_words |= self.signs[rows[-1]] == strict
        cells = [
            bare if sign == inclusive and not are_words else cell
            for cell, sign, bare in zip(self.column.cells, self.signs, self.bare, strict=True)
        ]
        # The cases beyond the last finite cutoff are written as a laboratory writes those beyond its limit.
        last = next(row for row in reversed(order) if not np.isnan(self.numbers[row]))
        beyond = _OPPOSITE[self.signs[last] or inclusive] + as_text(self.bare[last])
        if is_infinite(self.bare[rows[-1]]):
            cells[rows[-1]] = beyond
        words = [cells[row] for row in rows]
        parts = replace(parts, scores=[replace(self.column, cells=cells)]).keep(~is_start)
        if has_unflagged:
            parts = _with_row(parts, beyond, int(self.column.lines[rows[-1]]))
            words.append(beyond)

        grades = tuple(dict.fromkeys(one_line(as_text(word)) for word in words)) if are_words else ()
        cutoff_sign = "" if grades else inclusive
        if inclusive == "≥":
            return replace(parts, scale=Scale(grades[::-1], cutoff_sign=cutoff_sign))
        # Without a sign, the totals may as well be those of a table that is just sorted upwards.
        direction = "lower" if self.signs[rows[0]] else ""
        return replace(parts, scale=Scale(grades, cutoff_sign=cutoff_sign), direction=direction)


def _with_row(parts: Parts, score: str, line: int) -> Parts:
    """The parts with a further row. It has this score, and otherwise the cells of the row before it."""

    def longer(column: RawColumn, cell: RawCell) -> RawColumn:
        return replace(column, cells=[*column.cells, cell], lines=np.append(column.lines, line))

    columns = {
        role: longer(column, "" if role == "id" else column.cells[-1])
        for role, column in parts.columns.items()
    }
    return replace(parts, columns=columns, scores=[longer(parts.scores[0], score)])
