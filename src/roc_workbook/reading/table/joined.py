"""A table with the columns of a second one beside its own, for --join. The rows are those of the first."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from roc_workbook.cases.table import Note
from roc_workbook.common.arrays import Flags
from roc_workbook.common.text import text_key
from roc_workbook.errors import Choice, InputError, without_choices
from roc_workbook.messages import Message, Remedy, quoted
from roc_workbook.reading.cells.raw import MISSING, NumberedRow, RawColumn, a_few, as_text
from roc_workbook.reading.table.body import Body, Extract, Survey
from roc_workbook.reading.table.names import IDENTIFIER_WORDS, TOTAL_WORDS, is_named, name_key

_NO_PARTNER = -1
_NARROW_COLUMNS = 5
_LINES_LISTED = 3
# pandas writes whole numbers as 7.0 in a column that has a gap.
_POINT_ZERO = re.compile(r"([0-9]+)\.0")


class JoinedBody(Body):
    """Each row of `first` gets the cells of the row of `second` that has the same identifier."""

    def __init__(self, first: Body, second: Body, id_column: str | None) -> None:
        if id_column is None:
            raise _which_identifier(first, second)
        self._first = first
        self._second = second
        self.id_place = first.find(id_column, "id_column")
        with without_choices(Remedy("Give the identifiers the same heading in both files.")):
            second_id_place = second.find(first.names[self.id_place] or id_column, "id_column")
        self._added = [place for place in range(len(second.names)) if place != second_id_place]

        # A name that both tables use says which table it is from, so that neither column wins unasked.
        shared = {name_key(second.names[place]) for place in self._added} & set(map(name_key, first.names))
        own_names = [_told_apart(name, first, shared) for name in first.names]
        added_names = [_told_apart(second.names[place], second, shared) for place in self._added]
        super().__init__(first.origin, own_names + added_names, first.lines, True, first.first_column)
        self.notes = first.notes + [Note(f"{second.origin.name}: {note.text}") for note in second.notes]
        self.mostly_empty = first.mostly_empty
        self.declared_weight = first.declared_weight or second.declared_weight

        self._own_ids = _identifiers(first, self.id_place)
        self._second_ids = _identifiers(second, second_id_place)
        self._own_keys, self._second_keys = _keys(self._own_ids, self._second_ids)
        _refuse_repeats(self._second_ids, self._second_keys)
        rows = {key: row for row, key in enumerate(self._second_keys) if key}
        self._partners = np.array([rows.get(key, _NO_PARTNER) for key in self._own_keys], dtype=np.int64)

    @property
    def lacks_partner(self) -> Flags:
        return np.asarray(self._partners == _NO_PARTNER)

    def account(self, case_rows: Flags, kept_rows: Flags, drop_missing: bool) -> list[Note]:
        """Refuses repeated identifiers, and counts the rows of both tables that have no partner.

        `case_rows` are the rows that are no totals, and `kept_rows` those of them that --where keeps.
        """
        kept_keys = [key for key, is_kept in zip(self._own_keys, kept_rows.tolist(), strict=True) if is_kept]
        _refuse_repeats(self._own_ids.keep(kept_rows), kept_keys)
        own = self._own_ids.keep(self.lacks_partner & case_rows)
        is_spare = np.array(
            [not TOTAL_WORDS.fullmatch(key.casefold()) for key in self._second_keys], dtype=bool
        )
        is_spare[self._partners[~self.lacks_partner]] = False
        second = self._second_ids.keep(is_spare)
        if not own.cells and not second.cells:
            return []

        census = f"{_census(own, int(case_rows.sum()))}, and {_census(second, len(is_spare))}"
        # Only a refusal shows identifiers, since the note stands in the workbook.
        examples = "; ".join(a_few(column.cells) for column in (own, second) if a_few(column.cells))
        shown = f"{census}. They are {examples}" if examples else census
        if self.lacks_partner.all():
            raise InputError(f"No identifier is in both files: {shown}. Write them the same way in both.")
        if not drop_missing:
            raise InputError(
                f"Some identifiers are in only one file: {shown}."
                + Remedy("Correct them, or leave those rows out with {drop_missing}."),
                [Choice("Leave out those rows, and any that lack a value", {"drop_missing": True})],
            )
        return [Note(f"Left out, as the other file lacks their identifier: {census}.")]

    @cached_property
    def survey(self) -> Survey:
        added = [self._second.samples[place] for place in self._added]
        return Survey(self._first.samples + added, self._first.survey.row_count)

    def written_rows(self) -> Iterator[NumberedRow]:
        return self._first.written_rows()

    def _read(self, wanted: Sequence[int], identifier: int | None) -> Extract:
        width = len(self._first.names)
        wanted = [*wanted] if identifier is None else [*wanted, identifier]
        extract = self._first.extract(place for place in wanted if place < width)
        added = {place: self._added[place - width] for place in wanted if place >= width}
        second = self._second.extract(added.values())
        for place, second_place in added.items():
            column = second.columns[second_place]
            # The place _NO_PARTNER is the last, where an empty cell is put. A column keeps its own file's
            # lines, so that a message points to where a flawed cell really is.
            cells = [*column.cells, ""]
            extract.columns[place] = replace(
                column,
                cells=[cells[row] for row in self._partners.tolist()],
                lines=column.lines[self._partners],
            )
        columns = {
            place: replace(column, name=self.title(place)) for place, column in extract.columns.items()
        }
        identifiers = None if identifier is None else columns[identifier]
        return replace(extract, columns=columns, identifiers=identifiers)


def _identifiers(body: Body, place: int) -> RawColumn:
    """A narrow table's other columns are read along, since going through the file again would be slower."""
    places = range(len(body.names)) if len(body.names) <= _NARROW_COLUMNS else [place]
    return body.extract(places).columns[place]


def _which_identifier(first: Body, second: Body) -> InputError:
    in_second = set(map(name_key, second.names)) - {""}
    shared = [place for place, name in enumerate(first.names) if name_key(name) in in_second]
    shared.sort(
        key=lambda place: (not is_named(first.names[place], IDENTIFIER_WORDS), -len(first.samples[place]))
    )
    return InputError(
        Message("{join} matches the rows by an identifier that has the same heading in both files.")
        + Remedy("Name it with {id_column}."),
        [Choice(f"Match on {first.shown(place)}", {"id_column": first.reference(place)}) for place in shared],
    )


def _told_apart(name: str, body: Body, shared: set[str]) -> str:
    return f"{name} ({body.origin.name})" if name and name_key(name) in shared else name


def _keys(own: RawColumn, second: RawColumn) -> tuple[list[str], list[str]]:
    """Each row's identifier as it is matched, which is empty if it has none. 007 is not 7."""
    own_keys, second_keys = (
        [_identifier_key(as_text(cell)) for cell in column.cells] for column in (own, second)
    )
    # Letter case does not count, unless one of the files uses it to tell two identifiers apart.
    own_lower = list(map(text_key, own_keys))
    second_lower = list(map(text_key, second_keys))
    if len(set(own_lower)) == len(set(own_keys)) and len(set(second_lower)) == len(set(second_keys)):
        return own_lower, second_lower
    return own_keys, second_keys


def _identifier_key(text: str) -> str:
    if text.casefold() in MISSING:
        return ""
    whole = _POINT_ZERO.fullmatch(text)
    return whole[1] if whole else text


def _refuse_repeats(column: RawColumn, keys: list[str]) -> None:
    times = Counter(keys)
    repeated = [key for key, count in times.items() if key and count > 1]
    if repeated:
        rows = [row for row, key in enumerate(keys) if key == repeated[0]]
        raise column.origin.error(
            Message(
                "{join} needs each identifier once, and {count:,} of those in {column} are repeated, "
                "such as {example} in {place}.",
                count=len(repeated),
                column=quoted(column.name),
                example=quoted(as_text(column.cells[rows[0]])),
                place=column.origin.at(column.lines[rows].tolist()),
            )
            + " Keep one row for each."
        )


def _census(unmatched: RawColumn, rows: int) -> str:
    census = f"{len(unmatched.cells):,} of {rows:,} rows in {unmatched.origin.name}"
    at = unmatched.origin.at(unmatched.lines.tolist(), _LINES_LISTED)
    return f"{census} ({at})" if unmatched.cells else census
