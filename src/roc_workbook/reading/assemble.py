"""Raw columns to validated cases: the last step for every source."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Array, Floats, Ints, Value, is_number, objects
from roc_workbook.cases.scale import Scale
from roc_workbook.cases.table import Cases, Note, ScoreTable, Source
from roc_workbook.cases.tally import COUNT_ROLES, Tally
from roc_workbook.errors import InputError, quoted
from roc_workbook.options import ReadOptions, as_typed
from roc_workbook.reading.confidence import of_positive_class
from roc_workbook.reading.gaps import Losses, complete_rows
from roc_workbook.reading.grades import grades_by_column, read_grades
from roc_workbook.reading.labels import Labels, missing_labels
from roc_workbook.reading.notes import repeated_identifiers, score_notes
from roc_workbook.reading.numbers import read_counts, read_numbers, read_weights
from roc_workbook.reading.raw import Origin, RawColumn, as_text
from roc_workbook.text import printable, shortened


def assemble(
    columns: Mapping[str, RawColumn],
    score_columns: Sequence[RawColumn],
    options: ReadOptions,
    source: Source,
    class_keys: Sequence[str] = (),
) -> Cases:
    """For one class against the rest, `class_keys` has the class of each score column."""
    origin, lines = score_columns[0].origin, score_columns[0].lines
    if len(score_columns) > limits.COMPARED_MODELS and not class_keys:
        raise InputError(
            f"Up to {limits.COMPARED_MODELS} models can be compared. Give --score-column fewer times."
        )
    grades = grades_by_column(options.score_order, score_columns)
    scores = [
        read_grades(column, order) if order else read_numbers(column, options.decimal)
        for column, order in zip(score_columns, grades, strict=True)
    ]
    counts = {role: read_counts(columns[role], options.decimal) for role in COUNT_ROLES if role in columns}
    weights = read_weights(columns["weight"], options.decimal) if "weight" in columns else None

    gaps = {"label": missing_labels(columns["label"], options.positive)} if "label" in columns else {}
    if "predicted" in columns:
        scores[0][missing_labels(columns["predicted"], options.positive)] = np.nan
    gaps["score"] = np.asarray(np.isnan(scores).any(axis=0))
    if counts:
        gaps["count"] = np.asarray(np.isnan(list(counts.values())).any(axis=0))
    if weights is not None:
        gaps["weight"] = np.isnan(weights)
    if "group" in columns:
        gaps["group"] = missing_labels(columns["group"], None)
    keep, dropped = complete_rows(gaps, lines, origin, options.drop_missing)
    kept = {role: column.keep(keep) for role, column in columns.items()}
    whole = _whole({role: values[keep] for role, values in counts.items()}, origin)

    notes = [note.text for note in source.notes]
    entries: dict[str, Array] = {**whole, **({} if weights is None else {"weight": weights[keep]})}
    # What each row adds to `Source.scoreless` for each of its cases.
    scoreless = np.isnan(scores[0]) * (1.0 if weights is None else np.nan_to_num(weights))
    if "label" in columns:
        labels = Labels.of(kept["label"])
        entries = {"label": labels.values, **entries}
        sizes = whole.get("count", np.ones(len(labels.codes), dtype=np.int64))
        keys = class_keys or [labels.positive_key(options.positive, sizes)] * len(scores)
        if len(labels.classes) > 2 and not class_keys:
            notes.append(f"The negative class is all the rest: {labels.census(sizes, without=keys[0])}.")
        splits = [_split_by_label(labels, key, sizes, tuple(entries)) for key in keys]
        if "predicted" in columns:
            confidence = score_columns[0].keep(keep)
            scores[0][keep] = of_positive_class(
                scores[0][keep], confidence, kept["predicted"], labels, keys[0]
            )
            notes.append(
                f"{quoted(confidence.name)} was converted from the confidence in the predicted class to the "
                f"probability of {quoted(labels.name_of(keys[0]))}."
            )
        losses = Losses.by_label(
            columns["label"], ~gaps["label"], keep, counts.get("count"), scoreless, keys[0]
        )
    else:
        splits = [_split_by_counts(kept, whole, tuple(entries))] * len(scores)
        losses = Losses.by_counts(splits[0][0], counts, keep, scoreless)
    group_values: tuple[Value, ...] = ()
    if "group" in columns:
        entries["group"], group_values = _groups(kept["group"])

    ids, id_name = _identifiers(kept.get("id"), lines[keep], origin)
    notes += [*losses.notes, *(repeated_identifiers(kept["id"]) if "id" in kept else ())]
    tables = []
    for column, all_scores, order, (tally, positives, negatives) in zip(
        score_columns, scores, grades, splits, strict=True
    ):
        _refuse_unusable(tally, positives, negatives, entries.get("weight"), origin)
        table = ScoreTable(
            name=shortened(column.name),
            scale=Scale(order),
            tally=tally,
            scores=all_scores[keep],
            positives=positives,
            negatives=negatives,
            entries=entries,
            ids=ids,
            id_name=id_name,
            groups=group_values,
        )
        tables.append(table)
        notes += score_notes(table)
    source = replace(
        source,
        columns={role: shortened(column.name) for role, column in columns.items()},
        rows_read=len(lines) + source.rows_dropped,
        dropped={**source.dropped, **dropped},
        dropped_by_class=losses.by_class,
        scoreless=losses.scoreless,
        conditions=tuple(options.conditions),
        options=as_typed(options),
        notes=tuple(Note(note, "--" in note) for note in notes),
    )
    return Cases(tuple(tables), source, options.one_vs_rest)


def _groups(column: RawColumn) -> tuple[Array, tuple[Value, ...]]:
    groups = Labels.of(column)
    if len(groups.classes) > limits.GROUPS:
        raise column.origin.error(
            f"--group-column takes up to {limits.GROUPS} groups, and {quoted(column.name)} holds "
            f"{len(groups.classes):,}. Merge some, or choose among them with --where."
        )
    in_order = sorted(
        groups.classes.items(), key=lambda g: (0, g[1], "") if is_number(g[1]) else (1, 0, g[0])
    )
    keys = [key for key, _ in in_order]
    numbers = np.array([keys.index(key) + 1 for key in groups.classes])
    return numbers[groups.codes], tuple(value for _, value in in_order)


def _whole(counts: Mapping[str, Floats], origin: Origin) -> dict[str, Ints]:
    if any(values.sum() > limits.PAIRS for values in counts.values()):
        raise _too_many_pairs(origin)
    return {role: values.astype(np.int64) for role, values in counts.items()}


def _split_by_label(
    labels: Labels, key: str, sizes: Ints, roles: tuple[str, ...]
) -> tuple[Tally, Ints, Ints]:
    if key not in labels.classes:
        raise labels.column.origin.error(
            f"no complete row is left in the class {quoted(key)}. Fill in its scores."
        )
    positives = sizes * labels.rows_of(key)
    return labels.against_rest(key, roles), positives, sizes - positives


def _split_by_counts(
    columns: Mapping[str, RawColumn], counts: Mapping[str, Ints], roles: tuple[str, ...]
) -> tuple[Tally, Ints, Ints]:
    positives, name = counts["given_positives"], shortened(columns["given_positives"].name)
    if "given_negatives" in counts:
        return (
            Tally(roles, name, shortened(columns["given_negatives"].name)),
            positives,
            counts["given_negatives"],
        )
    total, negatives = columns["total"], counts["total"] - positives
    for row in np.flatnonzero(negatives < 0)[:1]:
        raise total.origin.error(
            f"{positives[row]} in {quoted(name)} is more than the {counts['total'][row]} in "
            f"{quoted(total.name)}. "
            "Correct it, or use --negatives-column if that column counts only negatives.",
            int(total.lines[row]),
        )
    return Tally(roles, name, shortened(f"{total.name} − {name}")), positives, negatives


def _refuse_unusable(
    classes: Tally, positives: Ints, negatives: Ints, weights: Floats | None, origin: Origin
) -> None:
    sides = (("positive", classes.positive_name, positives), ("negative", classes.negative_name, negatives))
    for side, name, cases in sides:
        if not cases.any():
            raise origin.error(
                f"there are no {side} cases ({quoted(name)}). An AUC needs cases of both classes."
            )
        if weights is not None and not weights[cases > 0].any():
            raise origin.error(
                f"every {side} case ({quoted(name)}) has a weight of 0. An AUC needs weight in both classes."
            )
    if int(positives.sum()) * int(negatives.sum()) > limits.PAIRS:
        raise _too_many_pairs(origin)


def _too_many_pairs(origin: Origin) -> InputError:
    return origin.error(
        f"the counts make more than {limits.PAIRS:.1e} pairs, which a spreadsheet cannot count exactly. "
        "Use the counts of a sample, or of a shorter period. If they say how much a case matters, and not "
        "how many cases there are, give --weight-column in place of --count-column."
    )


def _identifiers(column: RawColumn | None, lines: Ints, origin: Origin) -> tuple[Array | None, str]:
    if column is None:
        return lines, ""
    rows = zip(column.cells, lines.tolist(), strict=True)
    return objects([printable(as_text(cell)) or f"({origin.unit} {line})" for cell, line in rows]), shortened(
        column.name
    )
