"""Hashes that tell whether a workbook's inputs are the generated ones, to the 15 digits that a save keeps."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterable

import numpy as np

from roc_workbook.arrays import Array, Floats, Ints
from roc_workbook.cases import ScoreTable
from roc_workbook.record import Digest
from roc_workbook.text import cell_text


def digest_of(table: ScoreTable, ranks: Ints) -> Digest:
    bits = _bits(table.scores)
    tails = b64encode((bits & 0xFF).astype(np.uint8).tobytes()).decode()
    return Digest(entries_hash(table), numbers_hash(bits), numbers_hash(ranks), tails)


def entries_hash(table: ScoreTable) -> str:
    columns: list[Array] = [values for role, values in table.entries.items() if role != "score"]
    if table.ids is not None:
        columns.append(table.ids)
    return _hash("\0".join(map(cell_text, column.tolist())).encode() for column in columns)


def numbers_hash(numbers: Ints) -> str:
    return _hash([numbers.astype("<i8").tobytes()])


def restored(scores: Floats, digest: Digest) -> Floats:
    """The nearest numbers that end in the recorded bytes. A save moves a score by under 50 steps."""
    bits, tails = _bits(scores), np.frombuffer(b64decode(digest.score_tails), dtype=np.uint8)
    return np.asarray(bits + (tails - (bits & 0xFF) + 128) % 256 - 128).view(np.float64)


def same_scores(scores: Floats, digest: Digest) -> bool:
    return numbers_hash(restored(scores, digest).view(np.int64)) == digest.scores


def _bits(scores: Floats) -> Ints:
    # Adding zero turns −0 into 0, as a spreadsheet does.
    return np.where(np.isnan(scores), np.inf, scores + 0.0).view(np.int64)


def _hash(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\1".join(parts)).hexdigest()
