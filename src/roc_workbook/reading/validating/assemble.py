"""Raw columns to validated cases: the last step for every source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roc_workbook import limits
from roc_workbook.cases.scale import Scale
from roc_workbook.cases.table import Cases, Note, ScoreTable, Source
from roc_workbook.cases.tally import COUNT_ROLES, Tally
from roc_workbook.common.arrays import Array, Flags, Floats, Ints, Value, objects
from roc_workbook.common.text import printable, shortened
from roc_workbook.errors import Choice, InputError
from roc_workbook.messages import Message, Remedy, quoted
from roc_workbook.options import ReadOptions, as_typed
from roc_workbook.reading.cells.grades import grades_by_column, read_grades
from roc_workbook.reading.cells.labels import Labels, label_keys, missing_labels
from roc_workbook.reading.cells.numbers import read_numbers, read_weights
from roc_workbook.reading.cells.raw import Origin, RawColumn, a_few, as_text
from roc_workbook.reading.cells.scores import Scores, read_scores
from roc_workbook.reading.validating.clusters import read_clusters
from roc_workbook.reading.validating.doubts import class_score_doubts, settle
from roc_workbook.reading.validating.gaps import Losses, complete_rows
from roc_workbook.reading.validating.groups import read_groups
from roc_workbook.reading.validating.notes import score_notes


@dataclass(frozen=True)
class _Numbers:
    """The numbers in every row, complete or not, with NaN where one is missing."""

    # These two have an entry for each score column.
    scales: list[Scale]
    levels: list[Floats]
    # By role.
    counts: dict[str, Floats]
    weights: Floats | None
    notes: list[Note]

    @property
    def scoreless(self) -> Floats:
        """What each case of a row counts for if it lacks the first score, and 0 if it has it."""
        per_case = 1.0 if self.weights is None else np.nan_to_num(self.weights)
        return np.isnan(self.levels[0]) * per_case


@dataclass(frozen=True)
class _Split:
    """How the cases of each complete row divide into positives and negatives, for one predictor."""

    tally: Tally
    positives: Ints
    negatives: Ints


def assemble(
    columns: Mapping[str, RawColumn],
    score_columns: Sequence[RawColumn],
    options: ReadOptions,
    source: Source,
    class_keys: Sequence[str] = (),
    cutoffs: Scale | None = None,
) -> Cases:
    """The cases in these columns, with a table for each score column.

    `columns` has the other columns by role. `source` has what is known so far, and is completed here.
    `class_keys` has each score column's positive class, where that does not come from --positive, and
    `cutoffs` is what a table of cutoffs has shown about its scores.
    With --join, the role "partner" says of each row whether the other file has it.
    """
    columns = dict(columns)
    partner = columns.pop("partner", None)
    # The rows are those of the first file, whichever file the scores are from.
    origin = (partner or score_columns[0]).origin
    lines = (partner or score_columns[0]).lines
    if len(score_columns) > limits.COMPARED_PREDICTORS and not class_keys:
        raise InputError(
            f"Up to {limits.COMPARED_PREDICTORS} models can be compared."
            + Remedy("Give {score_column} fewer times.")
        )

    # Read the numbers, and keep the rows that lack nothing.
    numbers = _read_all_numbers(columns, score_columns, cutoffs or Scale(), options)
    gaps = _find_gaps(columns, numbers, options.positive)
    if partner:
        gaps = {"partner": ~np.array(partner.cells), **gaps}
    keep, dropped = complete_rows(gaps, lines, origin, options.drop_missing)
    kept = {role: column.keep(keep) for role, column in columns.items()}
    scores = [levels[keep] for levels in numbers.levels]
    counts = {role: _as_integers(values[keep], origin) for role, values in numbers.counts.items()}
    entries: dict[str, Array] = dict(counts)
    if numbers.weights is not None:
        entries["weight"] = numbers.weights[keep]

    # Divide each row's cases into positives and negatives.
    notes = [*source.notes, *numbers.notes]
    if "label" in columns:
        labels = Labels.of(kept["label"])
        entries = {"label": labels.values, **entries}
        cases = counts.get("count", np.ones(len(labels.codes), dtype=np.int64))
        for column, levels, scale in zip(score_columns, scores, numbers.scales, strict=True):
            if not scale.grades:
                notes += settle(class_score_doubts(column.name, levels, labels), origin, options.as_is)
        positive_keys = class_keys or [labels.positive_key(options, cases)] * len(scores)
        positive_key = positive_keys[0]
        splits = [_split_by_label(labels, key, cases, tuple(entries)) for key in positive_keys]
        if len(labels.classes) > 2 and not class_keys:
            rest = labels.census(cases, without=positive_key)
            notes.append(Note(f"The negative class is all the rest: {rest}."))
        if "predicted" in columns:
            confidence = score_columns[0].keep(keep)
            scores[0] = _from_confidence(scores[0], confidence, kept["predicted"], labels, positive_key)
            notes.append(_conversion_note(confidence.name, labels.name_of(positive_key)))
        losses = Losses.by_label(
            columns["label"],
            ~gaps["label"],
            keep,
            numbers.counts.get("count"),
            numbers.scoreless,
            positive_key,
            gaps.get("partner", np.zeros_like(keep)),
        )
    else:
        split = _split_by_counts(kept, counts, tuple(entries))
        if source.derived_roles:
            # Names such as TP and bad_rate do not fit the counts that were worked out from them.
            split = replace(split, tally=Tally(tuple(entries), "positive", "negative"))
        splits = [split] * len(scores)
        losses = Losses.by_counts(splits[0].tally, numbers.counts, keep, numbers.scoreless)
    notes += losses.notes

    # Add what only describes a row: its group, its cluster and its identifier.
    groups: tuple[Value, ...] = ()
    if "group" in columns:
        groups, entries["group"] = read_groups(kept["group"])
    if "cluster" in columns:
        entries["cluster"], cluster_notes = read_clusters(kept["cluster"], options)
        notes += cluster_notes
    ids: Array = lines[keep]
    id_name = ""
    if "id" in columns:
        ids = _read_identifiers(kept["id"])
        id_name = shortened(columns["id"].name)

    tables = []
    for column, levels, scale, split in zip(score_columns, scores, numbers.scales, splits, strict=True):
        _refuse_unusable(split, entries.get("weight"), origin)
        table = ScoreTable(
            name=shortened(column.name),
            scale=scale,
            tally=split.tally,
            scores=levels,
            positives=split.positives,
            negatives=split.negatives,
            entries=entries,
            groups=groups,
            ids=ids,
            id_name=id_name,
        )
        tables.append(table)
        notes += score_notes(table)
    source = replace(
        source,
        columns={role: shortened(column.name) for role, column in columns.items()},
        rows_read=source.rows_read or len(lines),
        dropped={**source.dropped, **dropped},
        rows_with_gaps=int(np.sum(~keep)),
        dropped_by_class=losses.by_class,
        scoreless=losses.scoreless,
        conditions=tuple(options.conditions),
        options=as_typed(options),
        notes=tuple(notes),
    )
    return Cases(tuple(tables), source, options.one_vs_rest)


def _read_all_numbers(
    columns: Mapping[str, RawColumn],
    score_columns: Sequence[RawColumn],
    cutoffs: Scale,
    options: ReadOptions,
) -> _Numbers:
    order = cutoffs.grades or options.score_order
    scales = []
    levels = []
    notes: list[Note] = []
    for column, grades in zip(score_columns, grades_by_column(order, score_columns), strict=True):
        read = Scores(read_grades(column, grades), Scale(grades)) if grades else read_scores(column, options)
        scales.append(replace(read.scale, cutoff_sign=cutoffs.cutoff_sign))
        levels.append(read.levels)
        notes += read.notes
    counts = {role: _read_counts(columns[role], role, options) for role in COUNT_ROLES if role in columns}
    weights = read_weights(columns["weight"], options.decimal) if "weight" in columns else None
    if "predicted" in columns:
        # A confidence is no score without the class that it is the confidence in.
        levels[0][missing_labels(columns["predicted"], options.positive)] = np.nan
    return _Numbers(scales, levels, counts, weights, notes)


def _read_counts(column: RawColumn, role: str, options: ReadOptions) -> Floats:
    counts = read_numbers(column, options.decimal, whole=True)
    problem = "is not a count, which is a whole number from 0 up."
    column.refuse_any(counts < 0, f"{problem} Correct it.")
    shown = f"{quoted(column.name)} ({a_few(column.cells)})"
    if role == "count":
        remedy = Remedy("If it says how much a case matters, give it as {weight_column}.")
        as_weights = {"count_column": None, "weight_column": column.name}
        choices = [Choice(f"{shown} says how much each case matters", as_weights)]
    elif options.total_column is not None:
        remedy = Remedy("If it is the share of positives, give {layout:rates}.")
        choices = [Choice(f"{shown} is the share of positive cases in each row", {"layout": "rates"})]
    else:
        remedy = Remedy("If the two columns hold each class's scores, give {layout:classes}.")
        choices = [
            Choice("The two columns hold each class's scores", {"layout": "classes", "score_column": None})
        ]
    if role == "total" or options.layout is not None:
        remedy = Remedy("Correct it.")
        choices = []
    column.refuse_any(counts % 1 > 0, problem + remedy, choices)
    return counts


def _find_gaps(columns: Mapping[str, RawColumn], numbers: _Numbers, positive: object) -> dict[str, Flags]:
    """For each role in use, the rows that lack it."""
    gaps = {}
    if "label" in columns:
        gaps["label"] = missing_labels(columns["label"], positive)
    gaps["score"] = np.asarray(np.isnan(numbers.levels).any(axis=0))
    if numbers.counts:
        gaps["count"] = np.asarray(np.isnan(list(numbers.counts.values())).any(axis=0))
    if numbers.weights is not None:
        gaps["weight"] = np.isnan(numbers.weights)
    for role in ("group", "cluster"):
        if role in columns:
            gaps[role] = missing_labels(columns[role])
    return gaps


def _as_integers(counts: Floats, origin: Origin) -> Ints:
    # Counts this large are refused here already, since they might overflow as integers.
    if counts.sum() > limits.PAIRS:
        raise _too_many_pairs(origin)
    return counts.astype(np.int64)


def _split_by_label(labels: Labels, positive_key: str, cases: Ints, roles: tuple[str, ...]) -> _Split:
    """`cases` is the number of cases in each row, and `roles` are those of the tally."""
    if positive_key not in labels.classes:
        raise labels.column.origin.error(
            f"no complete row is left in the class {quoted(positive_key)}. Fill in its scores."
        )
    positives = cases * labels.rows_of(positive_key)
    return _Split(labels.against_rest(positive_key, roles), positives, cases - positives)


def _split_by_counts(
    columns: Mapping[str, RawColumn], counts: Mapping[str, Ints], roles: tuple[str, ...]
) -> _Split:
    """For a table that counts the positives, and either the negatives or all cases, at each score."""
    positives = counts["given_positives"]
    positive_name = shortened(columns["given_positives"].name)
    if "given_negatives" in counts:
        negative_name = shortened(columns["given_negatives"].name)
        return _Split(Tally(roles, positive_name, negative_name), positives, counts["given_negatives"])
    total = columns["total"]
    negatives = counts["total"] - positives
    if (negatives < 0).any():
        row = np.argmax(negatives < 0)
        raise total.origin.error(
            f"{positives[row]} in {quoted(positive_name)} is more than the {counts['total'][row]} in "
            f"{quoted(total.name)}."
            + Remedy("Correct it, or use {negatives_column} if that column counts only negatives."),
            int(total.lines[row]),
            [
                Choice(
                    f"{quoted(total.name)} ({a_few(total.cells)}) counts only the negative cases",
                    {"total_column": None, "negatives_column": total.name},
                )
            ],
        )
    negative_name = shortened(f"{total.name} − {positive_name}")
    return _Split(Tally(roles, positive_name, negative_name), positives, negatives)


def _from_confidence(
    confidence: Floats, column: RawColumn, predicted: RawColumn, labels: Labels, positive_key: str
) -> Floats:
    """The probability of the positive class, from the confidence in whichever class was predicted.

    Weka writes "no,0.8" for a case whose probability of yes is 0.2. `column` holds the confidence as it was
    written. The result is on the same scale: up to 1, or up to 100.
    """
    if len(labels.classes) != 2:
        raise column.origin.error(
            Message(
                "{predicted_column} needs two classes, and there are {count:,}: {listed}.",
                count=len(labels.classes),
                listed=labels.listed(),
            )
            + " Export each class's own probability."
        )
    keys = label_keys(predicted)
    for cell, key in keys.items():
        if key not in labels.classes:
            raise predicted.error(
                cell, f"is not one of the labels ({labels.listed()}). Write the classes the same way."
            )
    certain = 1 if confidence.max() <= 1 else 100
    column.refuse_any(
        (confidence < 0) | (confidence > certain),
        Message("is not a probability, which {predicted_column} needs."),
    )
    # 1 − 0.544 must tie with a 0.456 that was written out, so it is rounded to a spreadsheet's 15 digits.
    # A confidence that was written with more digits than that keeps them.
    decimals = 15 if certain == 1 else 13
    complement = certain - confidence
    complement = np.where(confidence.round(decimals) == confidence, complement.round(decimals), complement)
    predicted_positive = predicted.rows_holding({cell for cell, key in keys.items() if key == positive_key})
    return np.where(predicted_positive, confidence, complement)


def _conversion_note(column_name: str, positive_name: str) -> Note:
    return Note(
        f"{quoted(column_name)} was converted from the confidence in the predicted class to the "
        f"probability of {quoted(positive_name)}."
    )


def _read_identifiers(column: RawColumn) -> Array:
    """Each row's identifier as text. A row that has none is named by its line, as in "(line 7)"."""
    unit = column.origin.unit
    rows = zip(column.cells, column.lines.tolist(), strict=True)
    return objects([printable(as_text(cell)) or f"({unit} {line})" for cell, line in rows])


def _refuse_unusable(split: _Split, weights: Floats | None, origin: Origin) -> None:
    """Refuse cases that have no AUC, or one that a spreadsheet cannot work out exactly."""
    _refuse_empty_side("positive", split.tally.positive_name, split.positives, weights, origin)
    _refuse_empty_side("negative", split.tally.negative_name, split.negatives, weights, origin)
    if int(split.positives.sum()) * int(split.negatives.sum()) > limits.PAIRS:
        raise _too_many_pairs(origin)


def _refuse_empty_side(side: str, name: str, cases: Ints, weights: Floats | None, origin: Origin) -> None:
    if not cases.any():
        raise origin.error(f"there are no {side} cases ({quoted(name)}). An AUC needs cases of both classes.")
    if weights is not None and not weights[cases > 0].any():
        raise origin.error(
            f"every {side} case ({quoted(name)}) has a weight of 0. An AUC needs weight in both classes."
        )


def _too_many_pairs(origin: Origin) -> InputError:
    return origin.error(
        f"the counts make more than {limits.PAIRS:.1e} pairs, which a spreadsheet cannot count "
        "exactly. Use the counts of a sample, or of a shorter period."
        + Remedy(
            "If they say how much a case matters, and not how many cases there are, give "
            "{weight_column} in place of {count_column}."
        )
    )
