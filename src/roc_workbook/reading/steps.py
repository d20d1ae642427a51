"""A table to cases. This module takes it through the steps of reading, in their order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from roc_workbook.cases.table import Cases, Note, Source
from roc_workbook.common.arrays import Flags
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.labels import Labels, PositiveClassError
from roc_workbook.reading.cells.raw import RawColumn
from roc_workbook.reading.choosing.by_class import columns_by_class, unused_score_notes
from roc_workbook.reading.choosing.columns import ChosenColumns, choose_columns, other_label_choices
from roc_workbook.reading.choosing.conditions import Condition, rows_meeting
from roc_workbook.reading.choosing.rivals import refuse_rival_labels
from roc_workbook.reading.choosing.totals import find_totals
from roc_workbook.reading.reshaping.layouts import reshape
from roc_workbook.reading.reshaping.parts import Parts
from roc_workbook.reading.table.body import Body, Extract, UnusedColumns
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


@dataclass
class _Kept:
    """The columns in use, with only the rows that are to be cases. Each stage adds its notes."""

    extract: Extract
    # By their roles.
    columns: dict[str, RawColumn]
    # Which of the extract's rows only sum up others, and which are kept.
    totals: Flags
    rows: Flags
    notes: list[Note]

    def column(self, place: int) -> RawColumn:
        return self.extract.columns[place].keep(self.rows)


def read_table(body: Body, options: ReadOptions, source: Source) -> Cases:
    conditions = [Condition.parse(text, body, options) for text in options.conditions]
    chosen = choose_columns(body, options, conditions)
    kept = _choose_rows(body, chosen, conditions, options)
    identifiers = _identifiers(kept)
    parts, unused = _shaped(body, chosen, kept, options)
    source = _accounted_for(source, kept, parts, options)
    try:
        cases = assemble(parts.columns, parts.scores, options, source, parts.class_keys, parts.scale)
    except PositiveClassError as error:
        error.choices += other_label_choices(body, chosen, options)
        raise
    doubts = _doubts(cases, chosen, kept, identifiers, unused, options)
    notes = settle(doubts, body.origin, options.as_is)
    return replace(cases, source=replace(cases.source, notes=(*cases.source.notes, *notes)))


def _choose_rows(
    body: Body, chosen: ChosenColumns, conditions: list[Condition], options: ReadOptions
) -> _Kept:
    """Leaves out totals, and the rows that fail a condition."""
    # Which scores --one-vs-rest needs is known only from the kept labels.
    scores = [] if options.one_vs_rest else chosen.scores
    wanted = [*chosen.roles.values(), *scores, *chosen.rival_labels, *(each.column for each in conditions)]
    extract = body.extract(wanted, chosen.identifier)
    totals, totals_notes = find_totals(extract, chosen.roles, scores, options, body.lines)
    rows, where_notes = rows_meeting(conditions, extract.columns, ~totals, options)
    kept = _Kept(extract, {}, totals, rows, chosen.notes + body.notes + totals_notes + where_notes)
    kept.columns = {role: kept.column(place) for role, place in chosen.roles.items()}
    if isinstance(body, JoinedBody):
        kept.notes += body.account(~totals, rows, options.drop_missing)
        kept.columns["partner"] = replace(kept.columns["id"], cells=(~body.lacks_partner[rows]).tolist())
    for place in chosen.rival_labels:
        refuse_rival_labels(kept.columns["label"], kept.column(place))
    return kept


def _identifiers(kept: _Kept) -> list[RawColumn]:
    """The columns in which a repeat would show that cases belong together."""
    identifiers = [kept.columns["id"]] if "id" in kept.columns and "cluster" not in kept.columns else []
    if kept.extract.identifiers is not None:
        unnamed = kept.extract.identifiers.keep(kept.rows[: len(kept.extract.identifiers.cells)])
        if name_key(unnamed.name) not in SUBJECT_NAMES:
            kept.notes += identifier_notes(unnamed)
        elif names_individuals(unnamed):
            identifiers.insert(0, unnamed)
    return identifiers


def _shaped(
    body: Body, chosen: ChosenColumns, kept: _Kept, options: ReadOptions
) -> tuple[Parts, UnusedColumns]:
    """The table in the usual shape, of labels or counts beside scores, and the columns that are left over."""
    scores = chosen.scores
    by_class: dict[str, int] = {}
    if options.one_vs_rest:
        labels = Labels.of_filled_rows(kept.columns["label"])
        candidates = {place: body.names[place] for place in chosen.scores}
        by_class = columns_by_class(body.origin, candidates, list(labels.classes))
        scores = list(by_class.values())
        if options.score_columns:
            kept.notes += unused_score_notes(
                [name for place, name in candidates.items() if place not in scores]
            )
    in_use = [*chosen.roles.values(), *scores]
    unused = UnusedColumns(
        body, [place for place in range(len(body.names)) if place not in in_use], kept.rows
    )
    kept.notes += unused_amount_notes(body, unused.places, options) + split_notes(unused)
    if header_lines := kept.extract.skipped.get("repeated_header"):
        text = f"Not read, as it is the header again: {body.origin.at(header_lines)}."
        kept.notes.append(Note(text, about_dropped=True))
    score_columns = body.extract(scores).columns
    parts = Parts(kept.columns, [score_columns[place].keep(kept.rows) for place in scores], list(by_class))
    return parts if options.has_labels else reshape(parts, options, unused), unused


def _left_out(kept: _Kept) -> dict[str, list[int]]:
    lines = kept.extract.lines
    where = lines[~kept.totals & ~kept.rows]
    return {"totals_row": lines[kept.totals].tolist(), **kept.extract.skipped, "where": where.tolist()}


def _accounted_for(source: Source, kept: _Kept, parts: Parts, options: ReadOptions) -> Source:
    """The source, with what became of each row."""
    left_out = _left_out(kept)
    # With a column for each class, a row of the file may give two cases.
    kept_count = len(parts.scores[0].cells) if options.layout == "classes" else int(kept.rows.sum())
    return replace(
        source,
        derived_roles=parts.derived_roles,
        direction=parts.direction,
        rows_read=kept_count + sum(map(len, left_out.values())),
        dropped={reason: lines for reason, lines in (left_out | parts.dropped).items() if lines},
        notes=tuple(kept.notes + parts.notes),
    )


def _doubts(
    cases: Cases,
    chosen: ChosenColumns,
    kept: _Kept,
    identifiers: list[RawColumn],
    unused: UnusedColumns,
    options: ReadOptions,
) -> Iterable[Doubt]:
    """What in the rest of the table casts doubt on the cases."""
    body, extract = unused.body, kept.extract
    gaps = [
        line
        for reason in cases.source.dropped.keys() - _left_out(kept)
        for line in cases.source.dropped[reason]
    ]
    used = kept.rows & ~np.isin(extract.lines, gaps)
    if options.layout == "classes":
        both = [kept.columns["given_positives"], kept.columns["given_negatives"]]
        return summary_doubts(body, both, extract.lines[list(extract.summary_words)].tolist(), options)
    if not options.has_labels:
        return (
            []
            if options.layout == "cumulative"
            else subtotal_doubts(body, cases.tables[0], extract.lines[used])
        )
    label = kept.columns["label"]
    doubts = list(repeated_table_doubts(body, label, extract.skipped.get("repeated_header", [])))
    doubts += _doubts_about_labelled(cases, label, unused, used, chosen.roles.get("id"), options)
    # Any other doubt may explain why identifiers repeat, and a count shows that a row is no individual.
    if (options.as_is or not doubts) and options.count_column is None:
        for column in identifiers:
            doubts += cluster_doubts(column.keep(used[kept.rows][: len(column.cells)]), options)
    return doubts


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
