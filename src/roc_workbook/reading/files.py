"""A file or a data frame to cases. This module takes a table through all the steps of reading."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from roc_workbook.arrays import Flags, Ints
from roc_workbook.cases.table import Cases, Source
from roc_workbook.options import ReadOptions, given, refuse_beside
from roc_workbook.reading.cells.labels import Labels
from roc_workbook.reading.choosing.columns import choose_columns, columns_by_class, names_asked_for
from roc_workbook.reading.choosing.conditions import Condition, rows_meeting
from roc_workbook.reading.choosing.totals import find_totals
from roc_workbook.reading.formats.frames import frame_columns
from roc_workbook.reading.formats.load import FILE_OPTIONS, STANDARD_INPUT, file_cells, named_bytes
from roc_workbook.reading.table.body import Body, body_of
from roc_workbook.reading.validating.assemble import assemble
from roc_workbook.reading.validating.doubts import (
    UnusedColumns,
    identifier_notes,
    refuse_lookalikes,
    refuse_rival_labels,
)


def read_file(path: str | Path, options: ReadOptions) -> Cases:
    """The cases in a file of any supported format, or on standard input if the path is "-"."""
    name, data = named_bytes(path)
    body = body_of(file_cells(name, data, options), options.header_line, names_asked_for(options))
    real_path = None if str(path) == STANDARD_INPUT else os.path.realpath(path)
    return _read_table(body, options, Source(body.origin.name, real_path, hashlib.sha256(data).hexdigest()))


def read_frame(table: object, options: ReadOptions) -> Cases:
    """The cases in a pandas, polars or Arrow table."""
    refuse_beside("A table", given(options), FILE_OPTIONS)
    body = body_of(frame_columns(table))
    return _read_table(body, options, Source(body.origin.name))


def _read_table(body: Body, options: ReadOptions, source: Source) -> Cases:
    # Choose the columns and read them. Which scores --one-vs-rest needs is known only from the kept labels.
    conditions = [Condition.parse(text, body) for text in options.conditions]
    chosen = choose_columns(body, options, conditions)
    scores = [] if options.one_vs_rest else chosen.scores
    wanted = [*chosen.roles.values(), *scores, *chosen.rival_labels, *(each.column for each in conditions)]
    extract = body.extract(wanted, chosen.identifier)

    # Choose the rows.
    totals, totals_notes = find_totals(extract, chosen.roles, scores, options)
    keep, where_notes = rows_meeting(conditions, extract.columns, ~totals, options.decimal)
    columns = {role: extract.columns[place].keep(keep) for role, place in chosen.roles.items()}
    for place in chosen.rival_labels:
        refuse_rival_labels(columns["label"], extract.columns[place].keep(keep))

    class_keys: list[str] = []
    if options.one_vs_rest:
        labels = Labels.of_filled_rows(columns["label"])
        candidates = {place: body.names[place] for place in chosen.scores}
        by_class = columns_by_class(body.origin, candidates, list(labels.classes))
        class_keys = list(by_class)
        scores = list(by_class.values())
        extract.columns.update(body.extract(scores).columns)

    # Account for the rows that are left out.
    dropped = {
        "totals_row": extract.lines[totals].tolist(),
        "repeated_header": extract.repeated_headers,
        "where": extract.lines[~totals & ~keep].tolist(),
    }
    dropped = {reason: lines for reason, lines in dropped.items() if lines}
    notes = chosen.notes + body.notes + totals_notes + where_notes
    if extract.identifiers is not None:
        notes += identifier_notes(extract.identifiers.keep(keep[: len(extract.identifiers.cells)]))
    source = replace(source, dropped=dropped, notes=tuple(notes))

    # Make the cases, and see whether the other columns cast doubt on them.
    score_columns = [extract.columns[place].keep(keep) for place in scores]
    cases = assemble(columns, score_columns, options, source, class_keys)
    if "label" in columns and not options.as_is:
        used_rows = _used_rows(extract.lines, cases.source)
        in_use = [*chosen.roles.values(), *scores]
        unused = [place for place in range(len(body.names)) if place not in in_use]
        label = extract.columns[chosen.roles["label"]].keep(used_rows)
        refuse_lookalikes(cases, label, UnusedColumns(body, unused, used_rows))
    return cases


def _used_rows(lines: Ints, source: Source) -> Flags:
    """Which of these lines were not dropped for any reason."""
    if not source.dropped:
        return np.ones(len(lines), dtype=bool)
    return ~np.isin(lines, np.concatenate(list(source.dropped.values())))
