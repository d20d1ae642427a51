"""A large workbook as two halves, which the engine can calculate at the same time.

One half has the formulas of the long tables that are marked `proved_apart`, and the other has all the rest.
Each gets Python's values for the cells of the other that it reads. If every formula then gives Python's
value, so does the whole workbook, provided that no formula leads back to itself by way of the other half.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

import numpy as np
from openpyxl.formula import Tokenizer
from openpyxl.utils import range_boundaries

from roc_workbook import limits
from roc_workbook.common.arrays import objects
from roc_workbook.errors import CheckError
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.layout.placement import PlacedCell, PlacedSheet, Placement, Run, sheet_prefix
from roc_workbook.xlsx.rows import cell_values


@dataclass(frozen=True)
class Half:
    # The runs of formulas that it proves, and the sheets that the engine needs for them.
    runs: list[Run]
    sheets: list[PlacedSheet]


def halves_of(placement: Placement) -> list[Half]:
    """The two halves, or none if the workbook is better calculated whole."""
    tables = [table for table in placement.tables.values() if table.table.proved_apart]
    if not any(len(table.table) > limits.WHOLE_PROOF_ROWS for table in tables):
        return []
    from loky import cpu_count  # A small workbook need not wait for this.

    if cpu_count() < 2:
        return []
    reads = _reads(placement)
    try:
        TopologicalSorter(reads).prepare()
    except CycleError as error:
        circle = ", ".join(run.address(run.first) for run in error.args[1])
        raise CheckError(f"The formulas lead in a circle, so no workbook was written: {circle}") from None
    tops = {(table.sheet.name, table.first) for table in tables}
    long = [run for run in reads if (run.sheet.name, run.first) in tops]
    halves = []
    for own in (long, [run for run in reads if run not in long]):
        read = {other for run in own for other in reads[run]}
        halves.append(Half(own, [_with_only(own, read, sheet) for sheet in placement.sheets]))
    return halves


def _reads(placement: Placement) -> dict[Run, set[Run]]:
    """For each run of formulas, the other runs that it refers to."""
    by_column = defaultdict(list)
    for run in placement.runs:
        by_column[sheet_prefix(run.sheet.name), run.column].append(run)
    reads: dict[Run, set[Run]] = {}
    for run in placement.runs:
        if run.formula:
            reads[run] = {
                other
                for sheet, columns, top, bottom in _references(run, placement)
                for column in columns
                for other in by_column[sheet, column]
                if other is not run and other.first <= bottom and top <= other.last
            }
    return reads


def _references(run: Run, placement: Placement) -> Iterator[tuple[str, range, int, float]]:
    """The sheet, the columns, and the first and last row of each range that some cell of the run reads."""
    assert run.formula is not None
    # A reference that moves with its row covers all from the first cell's to the last cell's.
    ends = [
        [token.value for token in Tokenizer("=" + run.formula.at(row)).items if token.subtype == "RANGE"]
        for row in {run.first, run.last}
    ]
    for texts in zip(*ends, strict=True):
        addresses = [placement.names.get(text, text).rpartition("!") for text in texts]
        left, top, right, bottom = zip(*(range_boundaries(cells) for _, _, cells in addresses), strict=True)
        sheet = "".join(addresses[0][:2]) or sheet_prefix(run.sheet.name)
        is_entire_column = top[0] is None
        first, last = (1, np.inf) if is_entire_column else (min(top), max(bottom))
        yield sheet, range(left[0], right[0] + 1), first, last


def _with_only(own: Collection[Run], read: Collection[Run], placed: PlacedSheet) -> PlacedSheet:
    """The sheet with the formulas of the `own` runs, and values for those that they `read`."""
    has_formula, has_value = (
        {(run.first, run.column) for run in runs if run.sheet is placed.sheet} for runs in (own, read)
    )

    def cell(single: PlacedCell) -> PlacedCell:
        if (single.row, single.column) in has_formula:
            return single
        return replace(single, cell=replace(single.cell, content=single.cell.value))

    def column(declared: Column, top: tuple[int, int]) -> Column:
        if top in has_formula or not isinstance(declared.content, Formula):
            return declared
        values = declared.values
        # Among the values of a formula, NaN stands for the empty text.
        if values.dtype == object or np.isnan(values).any():
            values = objects(cell_values(values, ""))
        return replace(declared, content=values)

    tables = []
    for table in placed.tables:
        tops = [(table.first, number) for number in range(1, len(table.table.columns) + 1)]
        # Columns are known by their place, so only those after the last that is needed can be left out.
        while tops and tops[-1] not in has_formula | has_value:
            tops.pop()
        if columns := tuple(map(column, table.table.columns, tops)):
            tables.append(replace(table, table=replace(table.table, columns=columns)))
    return replace(placed, cells=list(map(cell, placed.cells)), tables=tables)
