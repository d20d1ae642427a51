"""Raw columns to validated cases: the last step for every source."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Array, Flags, Floats, Ints, objects
from roc_workbook.cases import COUNT_ROLES, Cases, Classes, ScoreTable, Source, score_entry
from roc_workbook.errors import InputError, listing, quoted
from roc_workbook.options import ReadOptions, as_typed
from roc_workbook.reading.grades import grade_order, read_grades
from roc_workbook.reading.labels import Labels, missing_labels
from roc_workbook.reading.numbers import read_counts, read_numbers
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
    grades = grade_order(options.score_order, score_columns[0])
    scores = [read_grades(c, grades) if grades else read_numbers(c, options.decimal) for c in score_columns]
    counts = {role: read_counts(columns[role], options.decimal) for role in COUNT_ROLES if role in columns}

    gaps = {"label": missing_labels(columns["label"], options.positive)} if "label" in columns else {}
    gaps["score"] = np.asarray(np.isnan(scores).any(axis=0))
    if counts:
        gaps["count"] = np.asarray(np.isnan(list(counts.values())).any(axis=0))
    keep, dropped = _complete_rows(gaps, lines, origin, options.drop_missing)
    columns = {role: column.keep(keep) for role, column in columns.items()}
    whole = _whole({role: values[keep] for role, values in counts.items()}, origin)

    notes = list(source.notes)
    entries: dict[str, Array] = dict(whole)
    if "label" in columns:
        labels = Labels.of(columns["label"])
        entries = {"label": labels.values, **entries}
        sizes = whole.get("count", np.ones(len(labels.codes), dtype=np.int64))
        keys = class_keys or [labels.positive_key(options.positive, sizes)] * len(scores)
        if len(labels.classes) > 2 and not class_keys:
            notes.append(f"The negative class is all the rest: {labels.census(sizes, without=keys[0])}.")
        splits = [_split_by_label(labels, key, sizes) for key in keys]
    else:
        splits = [_split_by_counts(columns, whole)] * len(scores)

    ids, id_name = _identifiers(columns.get("id"), lines[keep], origin)
    tables = []
    for column, all_scores, (classes, positives, negatives) in zip(
        score_columns, scores, splits, strict=True
    ):
        _refuse_unusable(classes, positives, negatives, origin)
        values = all_scores[keep]
        tables.append(
            ScoreTable(
                shortened(column.name),
                classes,
                values,
                positives,
                negatives,
                entries | score_entry(values, grades),
                ids,
                id_name,
                grades,
            )
        )
        if not grades and _looks_like_predictions(values):
            notes.append(
                f"The scores in {quoted(column.name)} are only 0 and 1: they look like predictions. "
                "The AUC of the probabilities or scores behind them is usually higher."
            )
    source = replace(
        source,
        columns={role: shortened(column.name) for role, column in columns.items()},
        rows_read=len(lines) + source.rows_dropped,
        dropped={**source.dropped, **dropped},
        options=as_typed(options),
        notes=tuple(notes),
    )
    return Cases(tuple(tables), source, options.one_vs_rest)


def _complete_rows(
    gaps: Mapping[str, Flags], lines: Ints, origin: Origin, drop_missing: bool
) -> tuple[Flags, dict[str, list[int]]]:
    keep, found = np.ones(len(lines), dtype=bool), {}
    for what, rows in gaps.items():
        if (rows & keep).any():
            found[what] = lines[rows & keep].tolist()
        keep &= ~rows
    if found and not (drop_missing and keep.any()):
        places = "; ".join(
            f"no {what} in {origin.unit}{'s' * (len(at) > 1)} {listing(at, 20)}" for what, at in found.items()
        )
        remedy = "Fill in what is missing" + (
            ", or leave those rows out with --drop-missing." if keep.any() else "."
        )
        if origin.unit == "row":
            remedy += (
                " If those cells hold formulas, they were never calculated: open the workbook and save it."
            )
        raise origin.error(f"{places}. {remedy}")
    if not keep.any():
        raise origin.error("there are no cases. It needs a label and a score for each case.")
    return keep, {f"missing_{what}": at for what, at in found.items()}


def _whole(counts: Mapping[str, Floats], origin: Origin) -> dict[str, Ints]:
    if any(values.sum() > limits.PAIRS for values in counts.values()):
        raise _too_many_pairs(origin)
    return {role: values.astype(np.int64) for role, values in counts.items()}


def _split_by_label(labels: Labels, key: str, sizes: Ints) -> tuple[Classes, Ints, Ints]:
    if key not in labels.classes:
        raise labels.column.origin.error(
            f"no complete row is left in the class {quoted(key)}. Fill in its scores."
        )
    positives = sizes * labels.rows_of(key)
    return labels.against_rest(key), positives, sizes - positives


def _split_by_counts(
    columns: Mapping[str, RawColumn], counts: Mapping[str, Ints]
) -> tuple[Classes, Ints, Ints]:
    positives, name = counts["given_positives"], shortened(columns["given_positives"].name)
    if "given_negatives" in counts:
        return Classes(name, shortened(columns["given_negatives"].name)), positives, counts["given_negatives"]
    total, negatives = columns["total"], counts["total"] - positives
    for row in np.flatnonzero(negatives < 0)[:1]:
        raise total.origin.error(
            f"{positives[row]} in {quoted(name)} is more than the {counts['total'][row]} in "
            f"{quoted(total.name)}. "
            "Correct it, or use --negatives-column if that column counts only negatives.",
            int(total.lines[row]),
        )
    return Classes(name, shortened(f"{total.name} − {name}")), positives, negatives


def _refuse_unusable(classes: Classes, positives: Ints, negatives: Ints, origin: Origin) -> None:
    sides = (("positive", classes.positive_name, positives), ("negative", classes.negative_name, negatives))
    for side, name, cases in sides:
        if not cases.any():
            raise origin.error(
                f"there are no {side} cases ({quoted(name)}). An AUC needs cases of both classes."
            )
    if int(positives.sum()) * int(negatives.sum()) > limits.PAIRS:
        raise _too_many_pairs(origin)


def _too_many_pairs(origin: Origin) -> InputError:
    return origin.error(
        f"the counts make more than {limits.PAIRS:.1e} pairs, which a spreadsheet cannot count exactly. "
        "Use the counts of a sample, or of a shorter period."
    )


def _identifiers(column: RawColumn | None, lines: Ints, origin: Origin) -> tuple[Array | None, str]:
    if column is None:
        return lines, ""
    rows = zip(column.cells, lines.tolist(), strict=True)
    return objects([printable(as_text(cell)) or f"({origin.unit} {line})" for cell, line in rows]), shortened(
        column.name
    )


def _looks_like_predictions(scores: Floats) -> bool:
    return bool(np.all((scores == 0) | (scores == 1)))
