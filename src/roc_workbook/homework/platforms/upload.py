"""The class list with the points filled in, which is what a learning platform takes back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from typing import NamedTuple

from roc_workbook.common.text import text_key
from roc_workbook.errors import Choice, InputError, listing, nearest_hint
from roc_workbook.homework.notation import written_number
from roc_workbook.homework.platforms.roster import ID_HEADINGS, STATED_MAXIMUM, Roster, column_named
from roc_workbook.messages import Remedy, quoted
from roc_workbook.reading.table.names import name_key

_NUMBER = r"\d{1,9}(?:[.,]\d{1,5})?"
# Longer numbers are ids.
_MARK = re.compile(r"-?(?:\d{1,3}(?:[.,]\d+)?)?")
# Canvas adds the assignment's number to its name, and Blackboard the maximum and a number.
_ASSIGNMENT = re.compile(rf"(?P<name>.*?) ?(?:\(\d+\)|\[[^]\d]*(?P<maximum>{_NUMBER})?[^]]*\] ?\|\d+)")
# The platforms' own words, by their `name_key`. Canvas and Google Classroom have a row for the maximum.
_MAXIMUM_ROW = ("pointspossible", "points", "punkte", "puntos")
_MOODLE_MAXIMUM = ("maximumgrade", "bestwertung", "calificaciónmáxima", "notemaximale")
_MOODLE_SCALE = ("scale", "skala", "escala", "barème")
# Where Moodle's worksheet has the time of a change, it has one of these.
_MOODLE_TIME = re.compile(r"-|.*\d{4}.*\d[:.]\d\d.*")
_CANVAS_IDS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section")
_NEW_HEADING = "Points"
_FOR_MOODLE = (
    "For Moodle, mark with a freshly downloaded grading worksheet. Under 'Upload grading worksheet', tick "
    "'Allow updating records that have been modified more recently', or it skips the grades without a word."
)


class Grade(NamedTuple):
    """A student's points and their most, as upload.csv and the list write them."""

    points: str
    maximum: str
    # The most that the exercise could earn, from which they were scaled.
    out_of: int


@dataclass(frozen=True)
class PointsColumn:
    roster: Roster
    # After the last column, if the list lacks it.
    place: int
    heading: str

    @classmethod
    def of(cls, roster: Roster, name: str | None) -> "PointsColumn":
        """The column of that name, or else a new one. Without a name, it is asked for."""
        headings = roster.table.headings
        if roster.participants and any(name_key(heading) in _MOODLE_SCALE for heading in headings):
            raise roster.table.origin.error(
                "this assignment is graded on a scale, so Moodle would import no points. "
                "Set its type of grade to Point, and download the worksheet again."
            )
        if name is None:
            raise _question(roster, "which column is for the points?")
        place = column_named(roster.table, name)
        matches = [match for match in map(_ASSIGNMENT.fullmatch, headings) if match]
        alike = [match[0] for match in matches if text_key(match["name"]) == text_key(name)]
        if place is None and len(alike) > 1:
            raise _question(roster, f"several columns are called {quoted(name)}. Which is for the points?")
        if place is None:
            place = headings.index(alike[0]) if alike else len(headings)
        if not _takes_points(roster, place):
            raise _question(roster, f"{quoted(name)} cannot take the points. Which column is for them?")
        return cls(roster, place, headings[place] if place < len(headings) else name)

    @property
    def is_new(self) -> bool:
        return self.place == len(self.roster.table.headings)

    def grade(self, points: float, out_of: int) -> Grade:
        # A list that states no maximum, or 0, takes the points as they are.
        maximum = Decimal(self._stated_maximum.replace(",", ".") or 0) or Decimal(out_of)
        scaled = (maximum * Decimal(points) / out_of).quantize(Decimal("0.01"), ROUND_HALF_UP)
        # An English Moodle would cut 7,5 down to 7, and any Moodle reads a point.
        by_delimiter = self.roster.table.origin.delimiter == ";" and not self.roster.participants
        has_comma = "," in self._stated_maximum or ("." not in self._stated_maximum and by_delimiter)
        mark = "," if has_comma else "."
        written, most = (f"{number.normalize():f}".replace(".", mark) for number in (scaled, maximum))
        return Grade(written, most, out_of)

    def filled(self, grades: Mapping[int, Grade]) -> tuple[bytes, list[str]]:
        """The list and notes on it. The grades are given by the students' lines."""
        roster = self.roster
        table = roster.table
        cells = {line: grade.points for line, grade in grades.items()}
        earlier = {} if self.is_new else dict(zip(roster.students, roster.cells(self.place), strict=True))
        held = {line: cell for line, cell in earlier.items() if cell.strip("-")}
        before = f"held marks for {len(held)} in the list."
        before = f"is new.{nearest_hint(self.heading, table.headings)}" if self.is_new else before
        notes = [
            f"upload.csv has points for {len(grades)} of {len(roster.students)} students, "
            f"in the column {quoted(self.heading)}, which {before}"
        ]
        for maximum, out_of in sorted({(grade.maximum, grade.out_of) for grade in grades.values()}):
            if maximum != str(out_of):
                notes.append(f"The points there are scaled from {out_of} to the list's maximum of {maximum}.")
        replaced = [
            f"{roster.students[line].name} ({held[line]} by {cell})"
            for line, cell in cells.items()
            if line in held and written_number(held[line]) != written_number(cell)
        ]
        if replaced:
            notes.append(f"Uploading it replaces these marks: {listing(replaced, len(replaced))}.")
        if self.is_new and table.header_line:
            cells[table.header_line] = self.heading

        # What else an export holds may be out of date, and a platform would put it back.
        columns = range(len(table.headings))
        kept = set(columns)
        unmarked = roster.students.keys() - grades.keys()
        if roster.participants:
            # Moodle skips an empty grade. Its comments stand after the times, one of which it needs.
            cells |= dict.fromkeys(unmarked, "")
            times = [place for place in columns if all(map(_MOODLE_TIME.fullmatch, roster.cells(place)))]
            kept = set(range(max([self.place + 1, *times]) + 1))
            notes.append(_FOR_MOODLE)
        elif table.is_canvas:
            kept = {
                *roster.own_columns,
                *(place for place in columns if table.headings[place] in _CANVAS_IDS),
            }
        # Canvas takes an empty cell for a mark to delete.
        return table.rewritten(
            self.place, cells, {*kept, self.place}, unmarked if table.is_canvas else ()
        ), notes

    @cached_property
    def _stated_maximum(self) -> str:
        """The maximum that a platform's list states for this column, as it is written there, or nothing."""
        if self.is_new:
            return ""
        assignment = _ASSIGNMENT.fullmatch(self.heading)
        stated = [assignment["maximum"] or ""] if assignment else []
        stated += _settings(self.roster, self.place)
        if _has_maximum_beside(self.roster, self.place):
            stated += self.roster.cells(self.place + 1)
        return next((maximum for maximum in stated if re.fullmatch(_NUMBER, maximum)), "")


def _settings(roster: Roster, place: int) -> list[str]:
    """A column's cells in a platform's rows above the students: its maximum, or that it is read-only."""
    table = roster.table
    above = [row for line, row in table.rows.items() if line < min(roster.students)]
    return [row[place] for row in above if table.is_canvas or name_key(row[0]) in _MAXIMUM_ROW]


def _has_maximum_beside(roster: Roster, place: int) -> bool:
    """Whether it is Moodle's column for the grade. In any language, the maximum stands next to that."""
    headings = roster.table.headings
    if place + 1 >= len(headings):
        return False
    cells = set(roster.cells(place + 1))
    is_constant = len(cells) == 1 and STATED_MAXIMUM.fullmatch(min(cells))
    return bool(name_key(headings[place + 1]) in _MOODLE_MAXIMUM or (roster.participants and is_constant))


def _takes_points(roster: Roster, place: int) -> bool:
    """Points must not replace what says who a student is, or go where a platform would ignore them."""
    headings = roster.table.headings
    if roster.participants and any(_has_maximum_beside(roster, other) for other in range(len(headings))):
        return _has_maximum_beside(roster, place)
    if place == len(headings):
        return True
    heading = headings[place]
    if roster.table.is_canvas:
        return bool(_ASSIGNMENT.fullmatch(heading))
    is_id = place in roster.own_columns or name_key(heading) in ID_HEADINGS
    # Blackboard calculates the columns whose maximum is "up to" some number.
    return not (is_id or "Pts: up to" in heading or any("@" in cell for cell in roster.cells(place)))


def _question(roster: Roster, problem: str) -> InputError:
    """Offers a platform's own columns for points, or else those that could hold marks, the emptiest first."""
    headings = roster.table.headings
    places = [place for place, heading in enumerate(headings) if heading and _takes_points(roster, place)]
    numbering = [str(number + 1) for number in range(len(roster.students))]
    offered = [place for place in places if _ASSIGNMENT.fullmatch(headings[place])] or [
        place
        for place in places
        if all(map(_MARK.fullmatch, roster.cells(place))) and roster.cells(place) != numbering
    ]
    held = {headings[place]: sum(bool(cell.strip("-")) for cell in roster.cells(place)) for place in offered}
    choices = [
        Choice(f"{quoted(heading)}, with entries for {held[heading]} students", {"points_column": heading})
        for heading in sorted(held, key=lambda heading: held[heading])
    ]
    if _takes_points(roster, len(headings)) and _NEW_HEADING not in headings:
        choices.append(Choice(f"A new column, {quoted(_NEW_HEADING)}", {"points_column": _NEW_HEADING}))
    return roster.table.origin.error(problem + Remedy("Name it with {points_column}."), choices=choices)
