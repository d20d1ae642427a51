"""The manifest: a workbook's list of its own formulas, constants and defined names.

`--check` compares a saved workbook with this list, and so finds a cell that was typed over.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from roc_workbook import limits
from roc_workbook.common.arrays import is_number
from roc_workbook.common.text import cell_text
from roc_workbook.layout.blocks import Column
from roc_workbook.layout.placement import Placement, Run
from roc_workbook.record.digest import as_bytes, coarse, sha256

# A longer run of constants is kept as a hash, of this many hexadecimal digits.
_MOST_LISTED = 30
_HASH_DIGITS = 16


class Entry(NamedTuple):
    """A run of cells down one column, and what they should hold."""

    sheet: str
    column: int
    first: int
    last: int
    # The pattern of a RowFormula, or empty for constants.
    formula: str
    # The constants themselves, or their hash.
    constants: list[Any] | str


@dataclass(frozen=True)
class Manifest:
    """The names of the sheets, the address behind each defined name, and the cells that must not change."""

    sheets: Sequence[str]
    names: Mapping[str, str]
    entries: Sequence[Entry]

    @classmethod
    def of(cls, placement: Placement) -> "Manifest":
        sheets = [sheet.name for sheet in placement.book.sheets]
        entries = [_entry(run) for run in placement.runs if _must_stay(run)]
        return cls(sheets, dict(placement.names), entries)

    def packed(self) -> str:
        """As a text that cells can hold."""
        as_json = json.dumps([self.sheets, self.names, self.entries])
        return b64encode(zlib.compress(as_json.encode())).decode()

    @classmethod
    def unpacked(cls, text: str) -> "Manifest":
        """The reverse of `packed`. Further items, which a later release may add, are left out."""
        as_json = zlib.decompressobj().decompress(b64decode(text), limits.UNPACKED_BYTES)
        sheets, names, entries, *_ = json.loads(as_json)
        return cls(sheets, names, [Entry(*entry[: len(Entry._fields)]) for entry in entries])


def _must_stay(run: Run) -> bool:
    """Whether a change to these cells is a fault. Readers may edit the inputs, and reword the prose."""
    declared = run.declared
    if run.sheet.sortable or declared.editable:
        return False
    if run.formula:
        return True
    if isinstance(declared, Column) and declared.repeats_input:
        return False
    (first,) = run.values[:1].tolist()
    return is_number(first) or (declared.verbatim and bool(first))


def _entry(run: Run) -> Entry:
    where = run.sheet.name, run.column, run.first, run.last
    if run.formula:
        return Entry(*where, run.formula.pattern, [])
    values = run.values.tolist()
    return Entry(*where, "", values if len(values) <= _MOST_LISTED else constants_hash(values))


def constants_hash(values: list[Any]) -> str:
    """A hash that ignores the last digits of numbers, which saving a workbook may change."""
    if set(map(type, values)) <= {int, float}:
        content = as_bytes(coarse(np.array(values, float)))
    else:
        content = "\0".join(map(cell_text, values)).encode()
    return sha256([content])[:_HASH_DIGITS]
