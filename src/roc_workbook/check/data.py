"""The cases and inputs that a saved workbook holds now, read by their defined names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roc_workbook.arrays import Array, Ints, Value, number_or_nan, numbers_or_nan, objects
from roc_workbook.cases.table import ScoreTable
from roc_workbook.cases.words import word_numbers
from roc_workbook.check.report import Finding
from roc_workbook.check.saved import SavedWorkbook, Span
from roc_workbook.record.envelope import ModelRecord, Record, sharing_rows
from roc_workbook.stats.order import ABSOLUTE_GAP, RELATIVE_GAP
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
    first = record.models[0]
    if not first.spare_groups:
        return record
    groups = {trimmed(group): group for group in first.groups}
    for typed in book.values(span_of(first.columns["group"])):
        if key := trimmed(typed):
            groups.setdefault(key, typed)
    with_lines = [*groups.values()][: len(first.groups) + first.spare_groups]
    return replace(record, models=[replace(model, groups=with_lines) for model in record.models])


def read_data(book: OpenBook, record: Record, span_of: Callable[[str], Span]) -> Data:
    """`span_of` gives the cells of a column that hold cases."""
    columns = {
        name: objects(book.values(span_of(name)))
        for model in record.models
        for name in model.columns.values()
    }
    tables, typed, kept, flaws = [], [], [], []
    for numbers in sharing_rows(len(record.models), record.request):
        models = [record.models[number] for number in numbers]
        entered = [{role: columns[name] for role, name in model.columns.items()} for model in models]
        used = (cells for own in entered for role, cells in own.items() if role != "id")
        filled = np.any([[cell is not None for cell in cells] for cells in used], axis=0)
        read = [_table(model, own) for model, own in zip(models, entered, strict=True)]
        valid = filled.copy()
        for model, (_, wrong) in zip(models, read, strict=True):
            for role, rows in wrong.items():
                span, problem = (
                    span_of(model.columns[role]),
                    f"this is not a valid {_NOUNS.get(role, 'count')}",
                )
                flaws += [
                    Finding(span.address(span.first + row), problem)
                    for row in np.flatnonzero(rows & valid).tolist()
                ]
                valid &= ~rows
        tables += [table.take(np.flatnonzero(valid)) for table, _ in read]
        typed += entered
        kept += [np.flatnonzero(valid)] * len(models)
    return Data(tables, typed, kept, flaws)


def _table(model: ModelRecord, typed: Mapping[str, Array]) -> tuple[ScoreTable, dict[str, Array]]:
    """With every row, and those that are wrong in each column."""
    scores = model.scale.levels(typed["score"])
    flaws, positives, negatives = model.tally.counted(typed)
    entries = {
        role: cells
        if role == "label"
        else word_numbers(cells, model.groups)
        if role == "group"
        else numbers_or_nan(cells)
        for role, cells in typed.items()
        if role not in ("score", "id")
    }
    flaws = {"score": np.isnan(scores), **flaws}
    if model.groups:
        # A group without a line counts in the pooled figures. A workbook that cannot take it says so itself.
        flaws["group"] = np.array([not trimmed(cell) for cell in typed["group"]], bool)
        entries["group"] = np.nan_to_num(entries["group"], nan=len(model.groups) + 1).astype(np.int64)
    cases = (np.clip(np.nan_to_num(side), 0, 2**62).astype(np.int64) for side in (positives, negatives))
    table = ScoreTable(
        model.name, model.scale, model.tally, scores, next(cases), next(cases), entries, tuple(model.groups)
    )
    return replace(table, ids=typed.get("id"), id_name="id" * ("id" in typed)), flaws


def ranks_fit(table: ScoreTable, ranks: Ints) -> bool:
    """Whether stored ranks can be those of these scores, before a save cut their last digits."""
    scores = table.scale.sign * table.scores[np.argsort(ranks, kind="stable")]
    rises, gaps = np.diff(scores), np.abs(scores[1:]) * RELATIVE_GAP + ABSOLUTE_GAP
    return bool(np.all((rises <= gaps) & ((np.diff(np.sort(ranks)) > 0) | (rises == 0))))


def read_inputs(book: OpenBook, record: Record, usable: str) -> Iterator[dict[str, float]]:
    """For each model. `usable` names the cell that says whether the sheets can compare its threshold."""
    for number, model in enumerate(record.models, 1):
        suffix, inputs = suffix_of(number), {}
        for name, (low, high, default) in INPUTS.items():
            if name + suffix in book.saved.names:
                typed = number_or_nan(book.value(name + suffix))
                inputs[name] = typed if low <= typed <= high else np.nan
            elif default is not None:
                inputs[name] = default
        (level,) = model.scale.levels([book.value("threshold" + suffix)]).tolist()
        yield inputs | {"threshold": level if book.value(usable + suffix) else np.nan}
