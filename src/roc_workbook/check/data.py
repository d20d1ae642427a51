"""The cases and inputs that a saved workbook holds, read by their defined names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from roc_workbook.cases.table import ScoreTable
from roc_workbook.cases.words import word_numbers
from roc_workbook.check.report import Finding
from roc_workbook.check.saved import EngineBook, Span
from roc_workbook.common.arrays import Array, Flags, Floats, Ints, number_or_nan, numbers_or_nan, objects
from roc_workbook.common.text import trimmed
from roc_workbook.record.envelope import PredictorRecord, Record, sharing_rows
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.ranking import ABSOLUTE_GAP, RELATIVE_GAP
from roc_workbook.stats.study import INPUTS, suffix_of

# Given the defined name of a column of Data, gives the cells in it that hold cases.
CaseCells: TypeAlias = Callable[[str], Span]
# For each predictor, the rank that the workbook keeps for each valid row, or None if it keeps none.
StoredRanks: TypeAlias = list[Ints | None]

# A finding calls an entry of these roles by the role's name, and an entry of any other role a count.
_NAMED_ROLES = ("score", "label", "group", "cluster", "weight")
# A typed count is cut to this, so that it fits a 64-bit integer.
_LARGEST_COUNT = 2**62


@dataclass(frozen=True)
class Data:
    """What stands on the Data sheet. The first three fields have an item for each predictor."""

    # The cases of the valid rows.
    tables: Sequence[ScoreTable]
    # The columns as they were typed, by role, with empty and invalid rows too.
    typed: Sequence[Mapping[str, Array]]
    # The indexes of the valid rows in those columns.
    valid_rows: Sequence[Ints]
    # The first invalid entry of each row that has one.
    flaws: Sequence[Finding]


def with_new_groups(book: EngineBook, record: Record, case_cells: CaseCells) -> Record:
    """The record with the groups that a reader has added, as far as the Groups sheet has lines for them."""
    first = record.predictors[0]
    if not first.spare_groups:
        return record
    groups = {trimmed(group): group for group in first.groups}
    for typed in book.values(case_cells(first.columns["group"])):
        if key := trimmed(typed):
            groups.setdefault(key, typed)
    with_lines = list(groups.values())[: len(first.groups) + first.spare_groups]
    predictors = [replace(predictor, groups=with_lines) for predictor in record.predictors]
    return replace(record, predictors=predictors)


def read_data(book: EngineBook, record: Record, case_cells: CaseCells) -> Data:
    """A row that is invalid for one predictor is left out for all that share the row."""
    names = dict.fromkeys(name for predictor in record.predictors for name in predictor.columns.values())
    columns = {name: objects(book.values(case_cells(name))) for name in names}
    typed = [
        {role: columns[name] for role, name in predictor.columns.items()} for predictor in record.predictors
    ]
    tables = []
    valid_rows = []
    flaws = []
    for indexes in sharing_rows(len(record.predictors), record.design):
        valid = _filled_rows([typed[index] for index in indexes])
        unfiltered = []
        for index in indexes:
            predictor = record.predictors[index]
            table, invalid_by_role = _table_of_all_rows(predictor, typed[index])
            unfiltered.append(table)
            for role, invalid in invalid_by_role.items():
                flaws += _invalid_entries(role, case_cells(predictor.columns[role]), invalid & valid)
                valid &= ~invalid
        rows = np.flatnonzero(valid)
        for table in unfiltered:
            tables.append(table.take(rows))
            valid_rows.append(rows)
    return Data(tables, typed, valid_rows, flaws)


def _filled_rows(typed: Sequence[Mapping[str, Array]]) -> Flags:
    """Whether each row has any entry, other than an identifier, for these predictors."""
    columns = [cells for by_role in typed for role, cells in by_role.items() if role != "id"]
    return np.asarray(np.any([[cell is not None for cell in cells] for cells in columns], axis=0))


def _invalid_entries(role: str, span: Span, invalid: Flags) -> list[Finding]:
    problem = f"this is not a valid {role if role in _NAMED_ROLES else 'count'}"
    return [Finding(span.address(span.first + index), problem) for index in np.flatnonzero(invalid).tolist()]


def _table_of_all_rows(
    predictor: PredictorRecord, typed: Mapping[str, Array]
) -> tuple[ScoreTable, dict[str, Array]]:
    """A table that still has the empty and invalid rows, and for each role, which rows are invalid."""
    scores = predictor.scale.levels(typed["score"])
    invalid_for_tally, positives, negatives = predictor.tally.counted(typed)
    invalid = {"score": np.isnan(scores), **invalid_for_tally}
    for role in ("group", "cluster"):
        if role in typed:
            invalid[role] = np.array([not trimmed(cell) for cell in typed[role]], bool)
    entries = {
        role: _entries(predictor, role, cells) for role, cells in typed.items() if role not in ("score", "id")
    }
    table = ScoreTable(
        name=predictor.name,
        scale=predictor.scale,
        tally=predictor.tally,
        scores=scores,
        positives=_counts(positives),
        negatives=_counts(negatives),
        entries=entries,
        groups=tuple(predictor.groups),
        ids=typed.get("id"),
        id_name="id" if "id" in typed else "",
    )
    return table, invalid


def _entries(predictor: PredictorRecord, role: str, cells: Array) -> Array:
    """A typed column in the form that a ScoreTable keeps."""
    if role in ("label", "cluster"):
        return cells
    if role == "group":
        # A group without a line on the Groups sheet is no flaw here: it counts in the pooled figures, under
        # a number after the last group's. A workbook that cannot take such a group says so itself.
        numbers = word_numbers(cells, predictor.groups)
        return np.nan_to_num(numbers, nan=len(predictor.groups) + 1).astype(np.int64)
    return numbers_or_nan(cells)


def _counts(numbers: Floats) -> Ints:
    return np.clip(np.nan_to_num(numbers), 0, _LARGEST_COUNT).astype(np.int64)


def ranked_tables(data: Data, stored_ranks: StoredRanks, trust_ranks: bool) -> list[RankedTable]:
    """Ranks each table by its stored ranks if they can be right, and otherwise by its scores.

    A save keeps 15 digits, which can make close scores equal. Only the stored ranks then tell them apart.
    """
    tables = []
    for table, ranks in zip(data.tables, stored_ranks, strict=True):
        use_ranks = trust_ranks and ranks is not None and _ranks_fit(table, ranks)
        tables.append(RankedTable(table, ranks if use_ranks else None))
    return tables


def _ranks_fit(table: ScoreTable, ranks: Ints) -> bool:
    """Whether the ranks can be those that these scores had before a save cut their last digits."""
    scores = table.scale.sign * table.scores[np.argsort(ranks, kind="stable")]
    rises = np.diff(scores)
    margins = np.abs(scores[1:]) * RELATIVE_GAP + ABSOLUTE_GAP
    tied = np.diff(np.sort(ranks)) == 0
    # Down the ranking, no score may rise by more than a save explains, and tied rows must have equal scores.
    return bool(np.all(rises <= margins) and np.all(rises[tied] == 0))


def read_inputs(book: EngineBook, record: Record, threshold_test: str) -> list[dict[str, float]]:
    """Each predictor's inputs, with NaN for any that the sheets would not accept.

    `threshold_test` is the defined name of the cell that says whether they accept the threshold.
    """
    all_inputs = []
    for number, predictor in enumerate(record.predictors, 1):
        suffix = suffix_of(number)
        inputs = {}
        for name, allowed in INPUTS.items():
            if name + suffix in book.saved.names:
                typed = number_or_nan(book.value(name + suffix))
                inputs[name] = typed if allowed.low <= typed <= allowed.high else np.nan
            elif allowed.default is not None:
                inputs[name] = allowed.default
        level = predictor.scale.levels([book.value("threshold" + suffix)]).item()
        inputs["threshold"] = level if book.value(threshold_test + suffix) else np.nan
        all_inputs.append(inputs)
    return all_inputs
