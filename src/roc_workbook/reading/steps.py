"""A table to cases. This module takes it through the steps of reading, in their order."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roc_workbook.arrays import Flags
from roc_workbook.cases.table import Cases, Note, Source
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.labels import Labels, PositiveClassError
from roc_workbook.reading.cells.raw import RawColumn
from roc_workbook.reading.choosing.by_class import columns_by_class, unused_score_notes
from roc_workbook.reading.choosing.columns import choose_columns, other_label_choices
from roc_workbook.reading.choosing.conditions import Condition, rows_meeting
from roc_workbook.reading.choosing.rivals import refuse_rival_labels
from roc_workbook.reading.choosing.totals import find_totals
from roc_workbook.reading.reshaping.layouts import reshape
from roc_workbook.reading.reshaping.parts import Parts
from roc_workbook.reading.table.body import Body, UnusedColumns
from roc_workbook.reading.table.joined import JoinedBody
from roc_workbook.reading.table.names import SUBJECT_NAMES, name_key
from roc_workbook.reading.validating.assemble import assemble
from roc_workbook.reading.validating.clusters import cluster_doubts, names_individuals
from roc_workbook.reading.validating.confidence import confidence_doubts
from roc_workbook.reading.validating.counted import count_doubts
from roc_workbook.reading.validating.doubts import Doubt, settle, subtotal_doubts, working_doubts
from roc_workbook.reading.validating.notes import identifier_notes, split_notes, unused_amount_notes
from roc_workbook.reading.validating.stacked import repeated_table_doubts, stacking_doubts
from roc_workbook.reading.validating.summaries import summary_doubts


def read_table(body: Body, options: ReadOptions, source: Source) -> Cases:
    # Choose the columns and read them. Which scores --one-vs-rest needs is known only from the kept labels.
    conditions = [Condition.parse(text, body, options) for text in options.conditions]
    chosen = choose_columns(body, options, conditions)
    scores = [] if options.one_vs_rest else chosen.scores
    wanted = [*chosen.roles.values(), *scores, *chosen.rival_labels, *(each.column for each in conditions)]
    extract = body.extract(wanted, chosen.identifier)

    # Choose the rows.
    totals, totals_notes = find_totals(extract, chosen.roles, scores, options, body.lines)
    keep, where_notes = rows_meeting(conditions, extract.columns, ~totals, options)
    notes = chosen.notes + body.notes + totals_notes + where_notes
    columns = {role: extract.columns[place].keep(keep) for role, place in chosen.roles.items()}
    if isinstance(body, JoinedBody):
        notes += body.account(~totals, keep, options.drop_missing)
        columns["partner"] = replace(columns["id"], cells=(~body.lacks_partner[keep]).tolist())
    for place in chosen.rival_labels:
        refuse_rival_labels(columns["label"], extract.columns[place].keep(keep))
    identifiers = [columns["id"]] if "id" in columns and "cluster" not in columns else []
    if extract.identifiers is not None:
        unnamed = extract.identifiers.keep(keep[: len(extract.identifiers.cells)])
        if name_key(unnamed.name) not in SUBJECT_NAMES:
            notes += identifier_notes(unnamed)
        elif names_individuals(unnamed):
            identifiers.insert(0, unnamed)

    class_keys: list[str] = []
    if options.one_vs_rest:
        labels = Labels.of_filled_rows(columns["label"])
        candidates = {place: body.names[place] for place in chosen.scores}
        by_class = columns_by_class(body.origin, candidates, list(labels.classes))
        class_keys = list(by_class)
        scores = list(by_class.values())
        if options.score_columns:
            notes += unused_score_notes([name for place, name in candidates.items() if place not in scores])
    in_use = [*chosen.roles.values(), *scores]
    unused = UnusedColumns(body, [place for place in range(len(body.names)) if place not in in_use], keep)
    notes += unused_amount_notes(body, unused.places, options) + split_notes(unused)
    if header_lines := extract.skipped.get("repeated_header", []):
        text = f"Not read, as it is the header again: {body.origin.at(header_lines)}."
        notes.append(Note(text, about_dropped=True))

    # Bring the table into the usual shape.
    score_columns = body.extract(scores).columns
    parts = Parts(columns, [score_columns[place].keep(keep) for place in scores], class_keys)
    if not options.has_labels:
        parts = reshape(parts, options, unused)

    # Account for the rows that are left out.
    dropped = {
        "totals_row": extract.lines[totals].tolist(),
        **extract.skipped,
        "where": extract.lines[~totals & ~keep].tolist(),
    }
    # With a column for each class, a row of the file may give two cases.
    kept_count = len(parts.scores[0].cells) if options.layout == "classes" else int(keep.sum())
    source = replace(
        source,
        derived_roles=parts.derived_roles,
        direction=parts.direction,
        rows_read=kept_count + sum(map(len, dropped.values())),
        dropped={reason: lines for reason, lines in (dropped | parts.dropped).items() if lines},
        notes=tuple(notes + parts.notes),
    )

    # Make the cases, and see whether the rest of the table casts doubt on them.
    try:
        cases = assemble(parts.columns, parts.scores, options, source, parts.class_keys, parts.scale)
    except PositiveClassError as error:
        error.choices += other_label_choices(body, chosen, options)
        raise
    gaps = [line for reason, lines in cases.source.dropped.items() if reason not in dropped for line in lines]
    used = keep & ~np.isin(extract.lines, gaps)
    doubts: list[Doubt] = []
    if options.has_labels:
        label = columns["label"]
        doubts += repeated_table_doubts(body, label, header_lines)
        doubts += _doubts_about_labelled(cases, label, unused, used, chosen.roles.get("id"), options)
        # Any other doubt may explain why identifiers repeat, and a count shows that a row is no individual.
        if (options.as_is or not doubts) and options.count_column is None:
            for column in identifiers:
                doubts += cluster_doubts(column.keep(used[keep][: len(column.cells)]), options)
    elif options.layout == "classes":
        both = [columns["given_positives"], columns["given_negatives"]]
        doubts += summary_doubts(body, both, extract.lines[list(extract.summary_words)].tolist(), options)
    elif options.layout != "cumulative":
        doubts += subtotal_doubts(body, cases.tables[0], extract.lines[used])
    doubt_notes = settle(doubts, body.origin, options.as_is)
    return replace(cases, source=replace(cases.source, notes=(*cases.source.notes, *doubt_notes)))


def _doubts_about_labelled(
    cases: Cases,
    label: RawColumn,
    unused: UnusedColumns,
    used: Flags,
    id_place: int | None,
    options: ReadOptions,
) -> Iterator[Doubt]:
    """`label` and `unused` still have the rows with gaps. `used` are the body's rows that are cases."""
    # Where the user has chosen the rows, gaps among their lines mean nothing.
    if options.lines is None and not options.conditions:
        yield from working_doubts(unused.body, label, used[unused.rows])
    yield from stacking_doubts(label, unused, id_place, options)
    if cases.one_vs_rest:
        return
    label = label.keep(used[unused.rows])
    unused = replace(unused, rows=used)
    if options.count_column is None:
        yield from count_doubts(cases.tables, label, unused, options)
    if options.predicted_column is None and unused.places:
        for table in cases.tables:
            if not table.scale.grades:
                yield from confidence_doubts(table, label, unused)
