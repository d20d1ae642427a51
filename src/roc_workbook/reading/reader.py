"""A file or a data frame to cases, in as many attempts as its questions take."""

import hashlib
import os
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from roc_workbook.cases.table import Cases, ScoreTable, Source
from roc_workbook.errors import Choice, InputError, without_choices
from roc_workbook.messages import Message, Remedy
from roc_workbook.options import FILE_OPTIONS, ReadOptions, given, refuse_beside
from roc_workbook.reading.cells.raw import Grid, NamedColumns, RowError
from roc_workbook.reading.choosing.columns import names_asked_for
from roc_workbook.reading.formats.frames import frame_columns, is_frame
from roc_workbook.reading.formats.load import STANDARD_INPUT, Pasted, file_cells, named_bytes
from roc_workbook.reading.steps import read_table
from roc_workbook.reading.table.body import Body, body_of
from roc_workbook.reading.table.ending import ending_choices
from roc_workbook.reading.table.joined import JoinedBody
from roc_workbook.reading.table.lines import Lines

# A question's choices are tried out only while its table has no more cells than this, times the choices.
_MOST_CELLS_TRIED = 1_000_000


class Reader:
    """Reads one input. What it has read is kept, so that the answer to a question does not start afresh."""

    def __init__(self, path_or_frame: object) -> None:
        self._input = _Input(path_or_frame)
        self._second: _Input | None = None

    def body(self, options: ReadOptions) -> Body:
        """The input's table, before any column is chosen."""
        return self._input.body(options, names_asked_for(options))

    def read(self, options: ReadOptions) -> Cases:
        body = self.body(options)
        source = self._input.source(body)
        if options.join is not None:
            if isinstance(options.join, str) and options.join == STANDARD_INPUT:
                raise InputError(Message("{join} takes a file.") + " Only the input itself can be piped in.")
            # No choice changes --join, so the second input is the same in every attempt.
            self._second = self._second or _Input(options.join)
            with without_choices(
                Remedy("For {join}, save that table alone as CSV, or let the two files change places.")
            ):
                second = self._second.body(ReadOptions(), names_asked_for(options))
            body = JoinedBody(body, second, options.id_column)
            source = replace(source, joined=self._second.source(second))
        try:
            return read_table(body, options, source)
        except InputError as error:
            # Whatever went wrong, the cause may be that something else follows the cases.
            line = error.line if isinstance(error, RowError) and error.origin == body.origin else 0
            likely, far_fetched = ending_choices(body, line)
            error.choices = _with_directions(likely + error.choices + far_fetched, body, options)
            raise


class _Input:
    """A file or a frame, with the cells and the table that it gave last."""

    def __init__(self, path_or_frame: Any) -> None:
        self._frame = path_or_frame if is_frame(path_or_frame) else None
        self._file = path_or_frame
        # Each is kept with the options that it depends on.
        self._cells: tuple[object, Grid | NamedColumns] | None = None
        self._body: tuple[object, Body] | None = None

    @cached_property
    def _named_bytes(self) -> tuple[str, bytes]:
        return named_bytes(self._file)

    @cached_property
    def _sha256(self) -> str:
        return hashlib.sha256(self._named_bytes[1]).hexdigest()

    def source(self, body: Body) -> Source:
        if self._frame is not None:
            return Source(body.origin.name)
        has_path = not isinstance(self._file, Pasted) and self._file != STANDARD_INPUT
        real_path = os.path.realpath(self._file) if has_path else None
        return Source(body.origin.name, real_path, self._sha256)

    def body(self, options: ReadOptions, wanted_names: list[str]) -> Body:
        chosen = None if options.lines is None else Lines.parse(options.lines)
        how = [getattr(options, name) for name in FILE_OPTIONS]
        if self._cells is None or self._cells[0] != how:
            self._cells = (how, self._read_cells(options))
        earlier = self._body[1] if self._body and self._body[0] == (how, chosen) else None
        body = body_of(self._cells[1], options.header_line, wanted_names, chosen, earlier)
        self._body = ((how, chosen), body)
        return body

    def _read_cells(self, options: ReadOptions) -> Grid | NamedColumns:
        if self._frame is None:
            return file_cells(*self._named_bytes, options)
        refuse_beside("A table", given(options), FILE_OPTIONS)
        return frame_columns(self._frame)


def _with_directions(choices: list[Choice], body: Body, options: ReadOptions) -> list[Choice]:
    """Where a choice completes a table without labels, and its positives score low, that is offered too.

    Such tables often number their bands from the riskiest down. The direction is still the user's to choose.
    """
    offered = []
    for choice in choices:
        table = _table_after(choice, body, options, len(choices))
        if table is not None and _positives_score_lower(table):
            lower = {**choice.options, "lower_is_positive": True}
            offered.append(Choice(f"{choice.label}; a lower score means more likely positive", lower))
            choice = replace(choice, label=f"{choice.label}; a higher score means more likely positive")
        offered.append(choice)
    return offered


def _table_after(choice: Choice, body: Body, options: ReadOptions, choice_count: int) -> ScoreTable | None:
    """The table that a choice leads to, if it has no labels and no further question."""
    # These would need another body. A choice of grades states their direction itself.
    if not choice.options.keys().isdisjoint(["lines", "score_order", *FILE_OPTIONS]):
        return None
    try:
        tried = replace(options, **choice.options)
        if tried.has_labels or body.survey.row_count * len(body.names) * choice_count > _MOST_CELLS_TRIED:
            return None
        cases = read_table(body, tried, Source())
        # Running totals may have a direction, or a question about it, of their own.
        return cases.tables[0] if cases.source.direction == "higher" else None
    except InputError:
        return None


def _positives_score_lower(table: ScoreTable) -> bool:
    """Whether the positives' mean rank is under the negatives', which is so when the AUC is under 0.5."""
    _, levels = np.unique(table.scores, return_inverse=True)
    sizes = np.bincount(levels, table.positives + table.negatives)
    ranks = (np.cumsum(sizes) - sizes / 2)[levels]
    return bool(np.average(ranks, weights=table.positives) < np.average(ranks, weights=table.negatives))
