"""A file or a table to cases: which columns, which rows, and whether they are what they seem."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from roc_workbook.cases.table import Cases, Note, Source
from roc_workbook.options import ReadOptions, given, refuse_beside
from roc_workbook.reading.assemble import assemble
from roc_workbook.reading.body import Body
from roc_workbook.reading.classes import columns_by_class
from roc_workbook.reading.columns import Chosen, choose_columns, named_columns
from roc_workbook.reading.conditions import Condition, rows_meeting
from roc_workbook.reading.formats import FILE_OPTIONS, STANDARD_INPUT, body_of, named_bytes
from roc_workbook.reading.frames import frame_body
from roc_workbook.reading.labels import Labels, missing_labels
from roc_workbook.reading.lookalikes import Unused, refuse_lookalikes, refuse_rival_labels
from roc_workbook.reading.notes import repeated_identifiers
from roc_workbook.reading.totals import find_totals


def read_file(path: str | Path, options: ReadOptions) -> Cases:
    name, data = named_bytes(path)
    body = body_of(name, data, options, named_columns(options))
    place = None if str(path) == STANDARD_INPUT else os.path.realpath(path)
    return _read(body, options, Source(body.origin.name, place, hashlib.sha256(data).hexdigest()))


def read_frame(table: object, options: ReadOptions) -> Cases:
    refuse_beside("A table", given(options), FILE_OPTIONS)
    body = frame_body(table)
    return _read(body, options, Source(body.origin.name))


def _read(body: Body, options: ReadOptions, source: Source) -> Cases:
    conditions = [Condition.parse(text, body) for text in options.conditions]
    chosen = choose_columns(body, options, conditions)
    scores = [] if options.one_vs_rest else chosen.scores
    wanted = [*chosen.roles.values(), *scores, *chosen.rival_labels, *(c.column for c in conditions)]
    found = body.extract(wanted, chosen.identifier)

    totals, totals_notes = find_totals(found, Chosen(chosen.roles, scores), options)
    keep, where_notes = rows_meeting(conditions, found.columns, ~totals, options.decimal)
    roles = {role: found.columns[column].keep(keep) for role, column in chosen.roles.items()}
    for column in chosen.rival_labels:
        refuse_rival_labels(roles["label"], found.columns[column].keep(keep))

    by_class: dict[str, int] = {}
    if options.one_vs_rest:
        labels = Labels.of(roles["label"].keep(~missing_labels(roles["label"], None)))
        by_class = columns_by_class(
            body.origin, {c: body.names[c] for c in chosen.scores}, list(labels.classes)
        )
        scores = list(by_class.values())
        found.columns.update(body.extract(scores).columns)

    dropped = {
        "totals_row": found.lines[totals].tolist(),
        "repeated_header": found.repeated_headers,
        "where": found.lines[~totals & ~keep].tolist(),
    }
    notes = [*chosen.notes, *body.notes, *totals_notes, *where_notes]
    if found.identifiers:
        notes += repeated_identifiers(found.identifiers.keep(keep[: len(found.identifiers.cells)]))
    source = replace(
        source, dropped={reason: at for reason, at in dropped.items() if at}, notes=tuple(map(Note, notes))
    )
    cases = assemble(roles, [found.columns[c].keep(keep) for c in scores], options, source, list(by_class))
    if "label" in roles and not options.as_is:
        gaps = [at for reason, at in cases.source.dropped.items() if reason.startswith("missing")]
        if gaps:
            keep &= ~np.isin(found.lines, np.concatenate(gaps))
        unused = [c for c in range(len(body.names)) if c not in (*chosen.roles.values(), *scores)]
        refuse_lookalikes(cases, found.columns[chosen.roles["label"]].keep(keep), Unused(body, unused, keep))
    return cases
