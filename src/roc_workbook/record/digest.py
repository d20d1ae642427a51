"""Tells whether data is the generated data: in any order of rows, and to the 15 digits that a save keeps.

Hashing rounded numbers would not do, since a save can push a number across the edge at which it rounds. So
the exact numbers are hashed, and the last byte of each, its tail, is recorded beside the hash.

Read as 64-bit integers, neighbouring floats differ by 1. A save to 15 digits moves a number by less than 50
of those units. Of the floats that end in its recorded tail, which are 256 apart, the nearest is therefore
the number as it was generated.

Released workbooks hold these hashes, so nothing here may change what it computes.
"""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from roc_workbook.cases.table import ScoreTable
from roc_workbook.cases.tally import COUNT_ROLES
from roc_workbook.cases.words import word_numbers
from roc_workbook.common.arrays import Array, Floats, Ints
from roc_workbook.common.text import trimmed

# The smallest float with full precision. Excel reads any smaller number as 0.
_SMALLEST = 2.2250738585072014e-308
# The roles whose entries are hashed as whole numbers. A save keeps those exactly, so they need no tails.
_WHOLE_ROLES = ("label", "group", *COUNT_ROLES)
# How many different tails there are.
_TAILS = 256
# `coarse` drops this many of the 52 bits of a float's fraction. The other 32 hold about ten digits.
_DROPPED_BITS = 20
# The dropped bits of a round number such as 0.5 are all 0, so the least fall would change the bits that
# are kept. This arbitrary offset, about a third of 2**20, moves such numbers clear of that edge.
_EDGE_OFFSET = 0x5A5A5


class Digest(NamedTuple):
    """What the record keeps of some data, in order to recognise it."""

    sha256: str
    # The last byte of each number, in base 64.
    tails: str


def data_digest(tables: Sequence[ScoreTable], by_rank: Sequence[Ints] | None, tails: str = "") -> Digest:
    """The digest of tables that share their rows.

    The rows are first put in order of their scores. Where a save can make different scores equal, give
    each table's ranks as `by_rank`, to be used in place of the scores. For data that has been saved, give
    the `tails` of the generated data.
    """
    first = tables[0]
    scores = [_as_excel_reads(table.scores) for table in tables]
    wholes = [_whole_numbers(first, role) for role in _WHOLE_ROLES if role in first.entries]
    other_roles = sorted(first.entries.keys() - {*_WHOLE_ROLES, "cluster"})
    fractions = [_as_excel_reads(first.entries[role]) for role in other_roles]
    ids = _names(first)

    # Sorting by every column gives one order, however a reader has sorted the rows.
    keys: list[Array] = [*(by_rank or scores), *wholes, *(coarse(column) for column in fractions)]
    if ids:
        keys.append(np.array(ids))
    order = np.lexsort(keys[::-1])  # lexsort takes its main key last.

    numbers = np.concatenate([column[order] for column in (*scores, *fractions)])
    # With another count of numbers the data has changed, and the tails belong to other rows.
    if len(b64decode(tails)) == len(numbers):
        numbers = restored(numbers, tails)
    sorted_ids = [ids[row] for row in order.tolist()] if ids else []
    parts = [
        as_bytes(_bits(numbers)),
        *(as_bytes(_bits(column[order])) for column in wholes),
        "\0".join(sorted_ids).encode(),
    ]
    own_tails = _tail(_bits(numbers)).astype(np.uint8)
    return Digest(sha256(parts), b64encode(own_tails.tobytes()).decode())


def _names(table: ScoreTable) -> list[str]:
    """Each row's identifier and cluster as one text. The list is empty if the table has neither."""
    columns = [table.ids] if table.id_name and table.ids is not None else []
    if table.has_clusters:
        columns.append(table.entries["cluster"])
    return [
        "\2".join(map(trimmed, names)) for names in zip(*(each.tolist() for each in columns), strict=True)
    ]


def restored(numbers: Floats, tails: str) -> Floats:
    """Undoes a save: moves each number to the nearest float that ends in its recorded tail.

    >>> tail = b64encode(bytes([0x34])).decode()  # That of 0.1 + 0.2, which a save turns into 0.3.
    >>> restored(np.array([0.3]), tail).tolist()
    [0.30000000000000004]
    """
    bits = _bits(numbers)
    difference = np.frombuffer(b64decode(tails), dtype=np.uint8) - _tail(bits)
    # Tails wrap around, so a difference of 255 is a move of −1. This gives a move from −128 to 127.
    half = _TAILS // 2
    move = (difference + half) % _TAILS - half
    return np.asarray(bits + move).view(np.float64)


def coarse(numbers: Floats) -> Ints:
    """Integers that stand for the first ten digits or so of the numbers, which a save hardly ever changes."""
    return (_bits(numbers) + _EDGE_OFFSET) >> _DROPPED_BITS


def as_bytes(integers: Ints) -> bytes:
    """Eight bytes for each, in the same order on every machine."""
    return integers.astype("<i8").tobytes()


def sha256(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\1".join(parts)).hexdigest()


def _as_excel_reads(numbers: Floats) -> Floats:
    return np.where(np.abs(numbers) < _SMALLEST, 0.0, numbers)


def _whole_numbers(table: ScoreTable, role: str) -> Floats:
    """A label counts as its place among the valid labels, or as 0 if it is not listed."""
    if role == "label":
        return np.nan_to_num(word_numbers(table.entries[role].tolist(), table.tally.labels))
    return np.asarray(table.entries[role], float)


def _bits(numbers: Floats) -> Ints:
    """Each float's 64 bits, read as an integer."""
    # NaN has many patterns of bits, so infinity stands for it. Adding zero turns −0 into 0, as a save does.
    return np.where(np.isnan(numbers), np.inf, numbers + 0.0).view(np.int64)


def _tail(bits: Ints) -> Ints:
    return bits & (_TAILS - 1)
