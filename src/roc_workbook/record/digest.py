"""Tells whether data is the generated data: in any order of rows, and to the 15 digits that a save keeps."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence

import numpy as np

from roc_workbook.arrays import Floats, Ints
from roc_workbook.cases.table import ScoreTable
from roc_workbook.cases.tally import COUNT_ROLES
from roc_workbook.cases.words import word_numbers
from roc_workbook.text import trimmed

# Excel reads any smaller number as 0.
_SMALLEST = 2.2250738585072014e-308
_WHOLE_ROLES = ("label", "group", *COUNT_ROLES)


def data_digest(
    tables: Sequence[ScoreTable], by_rank: Sequence[Ints] | None, tails: str = ""
) -> tuple[str, str]:
    """A hash of tables that share their rows, and the last byte of each number, which a save loses.

    Given the `tails` of the generated data, those bytes are put back first. Where a save can make different
    scores equal, the rows are put in order `by_rank`.
    """
    first = tables[0]
    scores = [_flushed(table.scores) for table in tables]
    whole = [_whole(first, role) for role in _WHOLE_ROLES if role in first.entries]
    others = [_flushed(values) for role, values in sorted(first.entries.items()) if role not in _WHOLE_ROLES]
    ids = [*map(trimmed, first.ids.tolist())] if first.id_name and first.ids is not None else []
    keys = [*(by_rank or scores), *whole, *map(coarse, others), *([np.array(ids)] if ids else [])]
    order = np.lexsort(keys[::-1])
    numbers = np.concatenate([column[order] for column in (*scores, *others)])
    if len(b64decode(tails)) == len(numbers):
        numbers = restored(numbers, tails)
    parts = [
        bits(column).astype("<i8").tobytes() for column in (numbers, *(column[order] for column in whole))
    ]
    parts.append("\0".join(ids[row] for row in order.tolist() if ids).encode())
    return sha256(parts), b64encode((bits(numbers) & 0xFF).astype(np.uint8).tobytes()).decode()


def _flushed(numbers: Floats) -> Floats:
    return np.where(np.abs(numbers) < _SMALLEST, 0.0, numbers)


def _whole(table: ScoreTable, role: str) -> Floats:
    if role != "label":
        return np.asarray(table.entries[role], float)
    return np.nan_to_num(word_numbers(table.entries[role].tolist(), table.tally.labels))


def coarse(numbers: Floats) -> Ints:
    """The first ten digits or so."""
    # The offset keeps round numbers, which a save may move either way, clear of an edge.
    return (bits(numbers) + 0x5A5A5) >> 20


def restored(numbers: Floats, tails: str) -> Floats:
    """The nearest numbers that end in the recorded bytes. A save moves a number by under 50 steps."""
    now, ends = bits(numbers), np.frombuffer(b64decode(tails), dtype=np.uint8)
    return np.asarray(now + (ends - (now & 0xFF) + 128) % 256 - 128).view(np.float64)


def bits(numbers: Floats) -> Ints:
    # Adding zero turns −0 into 0, as a spreadsheet does.
    return np.where(np.isnan(numbers), np.inf, numbers + 0.0).view(np.int64)


def sha256(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\1".join(parts)).hexdigest()
