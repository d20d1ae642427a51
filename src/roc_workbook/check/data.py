"""The cases and inputs that a saved workbook holds now, read by their defined names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roc_workbook.arrays import Array, Ints, Value, number_or_nan, numbers_or_nan, objects
from roc_workbook.cases.table import ScoreTable
from roc_workbook.cases.words import word_numbers
from roc_workbook.check.report import Finding
from roc_workbook.check.saved import SavedWorkbook, Span
from roc_workbook.record.envelope import PredictorRecord, Record, sharing_rows
from roc_workbook.stats.ranking import ABSOLUTE_GAP, RELATIVE_GAP
from roc_workbook.stats.study import INPUTS, suffix_of
from roc_workbook.text import trimmed
from roc_workbook.xlsx.engine import Calculation

_NOUNS = {"score": "score", "label": "label", "group": "group", "weight": "weight"}


@dataclass(frozen=True)
class OpenBook:
    saved: SavedWorkbook
    calculation: Calculation

    def values(self, span: Span) -> list[Value]:
        last = span.last or len(self.saved.rows(span.sheet))
        return (
            self.calculation.column(span.sheet, span.column, span.first, last) if last >= span.first else []
        )

    def retype(self, span: Span, entries: Mapping[int, Value]) -> None:
        """Gives the engine other entries, by their rows, for some cells of a column."""
        if entries:
            values = (entries.get(row, value) for row, value in enumerate(self.values(span), span.first))
            self.calculation.enter(span.sheet, span.first, span.column, *values)

    def value(self, name: str) -> Value:
        """As calculated. None if there is no such name."""
        span = self.saved.names.get(name)
        return self.calculation.value(span.sheet, span.first, span.column) if span else None


@dataclass(frozen=True)
class Data:
    # Of the valid rows.
    tables: Sequence[ScoreTable]
    # Each model's columns as they were typed, and which of those rows are in its table.
    typed: Sequence[Mapping[str, Array]]
    kept: Sequence[Ints]
    flaws: Sequence[Finding]


def with_new_groups(book: OpenBook, record: Record, span_of: Callable[[str], Span]) -> Record:
    """The record with the groups that a reader has added, as far as the Groups sheet has lines for them."""
    first = record.predictors[0]
    if not first.spare_groups:
        return record
    groups = {trimmed(group): group for group in first.groups}
    for typed in book.values(span_of(first.columns["group"])):
        if key := trimmed(typed):
            groups.setdefault(key, typed)
    with_lines = [*groups.values()][: len(first.groups) + first.spare_groups]
    return replace(
        record, predictors=[replace(predictor, groups=with_lines) for predictor in record.predictors]
    )


def read_data(book: OpenBook, record: Record, span_of: Callable[[str], Span]) -> Data:
    """`span_of` gives the cells of a column that hold cases."""
    columns = {
        name: objects(book.values(span_of(name)))
        for predictor in record.predictors
        for name in predictor.columns.values()
    }
    tables, typed, kept, flaws = [], [], [], []
    for numbers in sharing_rows(len(record.predictors), record.design):
        predictors = [record.predictors[number] for number in numbers]
        entered = [
            {role: columns[name] for role, name in predictor.columns.items()} for predictor in predictors
        ]
        used = (cells for own in entered for role, cells in own.items() if role != "id")
        filled = np.any([[cell is not None for cell in cells] for cells in used], axis=0)
        read = [_table(predictor, own) for predictor, own in zip(predictors, entered, strict=True)]
        valid = filled.copy()
        for predictor, (_, wrong) in zip(predictors, read, strict=True):
            for role, rows in wrong.items():
                span, problem = (
                    span_of(predictor.columns[role]),
                    f"this is not a valid {_NOUNS.get(role, 'count')}",
                )
                flaws += [
                    Finding(span.address(span.first + row), problem)
                    for row in np.flatnonzero(rows & valid).tolist()
                ]
                valid &= ~rows
        tables += [table.take(np.flatnonzero(valid)) for table, _ in read]
        typed += entered
        kept += [np.flatnonzero(valid)] * len(predictors)
    return Data(tables, typed, kept, flaws)


def _table(predictor: PredictorRecord, typed: Mapping[str, Array]) -> tuple[ScoreTable, dict[str, Array]]:
    """With every row, and those that are wrong in each column."""
    scores = predictor.scale.levels(typed["score"])
    flaws, positives, negatives = predictor.tally.counted(typed)
    entries = {
        role: cells
        if role == "label"
        else word_numbers(cells, predictor.groups)
        if role == "group"
        else numbers_or_nan(cells)
        for role, cells in typed.items()
        if role not in ("score", "id")
    }
    flaws = {"score": np.isnan(scores), **flaws}
    if predictor.groups:
        # A group without a line counts in the pooled figures. A workbook that cannot take it says so itself.
        flaws["group"] = np.array([not trimmed(cell) for cell in typed["group"]], bool)
        entries["group"] = np.nan_to_num(entries["group"], nan=len(predictor.groups) + 1).astype(np.int64)
    cases = (np.clip(np.nan_to_num(side), 0, 2**62).astype(np.int64) for side in (positives, negatives))
    table = ScoreTable(
        predictor.name,
        predictor.scale,
        predictor.tally,
        scores,
        next(cases),
        next(cases),
        entries,
        tuple(predictor.groups),
    )
    return replace(table, ids=typed.get("id"), id_name="id" * ("id" in typed)), flaws


def ranks_fit(table: ScoreTable, ranks: Ints) -> bool:
    """Whether stored ranks can be those of these scores, before a save cut their last digits."""
    scores = table.scale.sign * table.scores[np.argsort(ranks, kind="stable")]
    rises, gaps = np.diff(scores), np.abs(scores[1:]) * RELATIVE_GAP + ABSOLUTE_GAP
    return bool(np.all((rises <= gaps) & ((np.diff(np.sort(ranks)) > 0) | (rises == 0))))


def read_inputs(book: OpenBook, record: Record, usable: str) -> Iterator[dict[str, float]]:
    """For each model. `usable` names the cell that says whether the sheets can compare its threshold."""
    for number, predictor in enumerate(record.predictors, 1):
        suffix, inputs = suffix_of(number), {}
        for name, (low, high, default) in INPUTS.items():
            if name + suffix in book.saved.names:
                typed = number_or_nan(book.value(name + suffix))
                inputs[name] = typed if low <= typed <= high else np.nan
            elif default is not None:
                inputs[name] = default
        (level,) = predictor.scale.levels([book.value("threshold" + suffix)]).tolist()
        yield inputs | {"threshold": level if book.value(usable + suffix) else np.nan}
