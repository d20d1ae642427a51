"""A workbook's list of its own formulas, of the constants that they read, and of its defined names."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import is_number
from roc_workbook.layout.placement import Placement, Run
from roc_workbook.record.digest import coarse, sha256
from roc_workbook.text import cell_text

# Longer runs of constants are kept as a hash.
_MOST_LISTED = 30


class Entry(NamedTuple):
    """A run of cells down one column. It has a formula, or its constants, or their hash."""

    sheet: str
    column: int
    first: int
    last: int
    # The pattern of a RowFormula.
    formula: str
    constants: list[Any] | str


@dataclass(frozen=True)
class Manifest:
    sheets: Sequence[str]
    names: Mapping[str, str]
    entries: Sequence[Entry]

    @classmethod
    def of(cls, placement: Placement) -> "Manifest":
        runs = (run for run in placement.runs if not run.sheet.sortable and (run.formula or _is_read(run)))
        return cls(
            [sheet.name for sheet in placement.book.sheets], dict(placement.names), [*map(_entry, runs)]
        )

    def packed(self) -> str:
        return b64encode(zlib.compress(json.dumps([self.sheets, self.names, self.entries]).encode())).decode()

    @classmethod
    def unpacked(cls, text: str) -> "Manifest":
        unpacked = zlib.decompressobj().decompress(b64decode(text), limits.UNPACKED_BYTES)
        sheets, names, entries, *_ = json.loads(unpacked)
        return cls(sheets, names, [Entry(*entry[: len(Entry._fields)]) for entry in entries])


def _is_read(run: Run) -> bool:
    """Numbers, and words that formulas look up. Readers may reword the prose.

    A copy of a column of Data needs no entry: the sheet's own formulas compare the two.
    """
    roles = set(run.style.split())
    first = run.values[:1].tolist()
    if run.repeats_input or "input" in roles:
        return False
    return any(map(is_number, first)) or ("word" in roles and any(first))


def _entry(run: Run) -> Entry:
    where = run.sheet.name, run.column, run.first, run.last
    if run.formula:
        return Entry(*where, run.formula.pattern, [])
    values = run.values.tolist()
    return Entry(*where, "", values if len(values) <= _MOST_LISTED else constants_hash(values))


def constants_hash(values: list[Any]) -> str:
    """Blind to the last digits, which a save may change."""
    if {*map(type, values)} <= {int, float}:
        return sha256([coarse(np.array(values, float)).astype("<i8").tobytes()])[:16]
    return sha256(["\0".join(map(cell_text, values)).encode()])[:16]
