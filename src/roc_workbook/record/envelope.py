"""The record: how to read the data of a workbook, and what it was when the workbook was made.

A workbook keeps its record in cells, as JSON after a checksum. `Record.sealed` gives that text, and
`unsealed` and `Record.of` read it back.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, TypeVar
from zlib import crc32

from roc_workbook.cases.scale import Scale
from roc_workbook.cases.tally import Tally
from roc_workbook.common.arrays import Value
from roc_workbook.stats.study import StudyDesign

# Raised when the record, the manifest or the names of the inputs change their meaning. Not for a layout.
FORMAT_VERSION = 3

# Each role's word in the defined names of Data.
_COLUMN_NAMES = {
    "label": "labels",
    "count": "counts",
    "given_positives": "positives",
    "given_negatives": "negatives",
    "total": "totals",
    "score": "scores",
    "weight": "weights",
    "group": "groups",
    "cluster": "clusters",
    "id": "ids",
    "number": "numbers",
}
# The fields of `Record` that a workbook stores under another name.
_STORED_NAMES = {"predictors": "models", "design": "request", "why_fixed": "fixed"}


def column_name(role: str) -> str:
    """Such as "labels" in input_labels, the generated range, and in data_labels, the entire column."""
    return _COLUMN_NAMES.get(role, role)


@dataclass(frozen=True)
class PredictorRecord:
    """How to read one predictor's cases from the Data sheet."""

    name: str
    scale: Scale
    tally: Tally
    # The defined name of the column that holds each role.
    columns: Mapping[str, str]
    groups: Sequence[Value] = ()
    # How many new groups get a line of their own.
    spare_groups: int = 0


@dataclass(frozen=True)
class Record:
    """All that `--check` knows about a workbook besides its cells."""

    predictors: Sequence[PredictorRecord]
    design: StudyDesign
    # Why the order is fixed: size, near_ties or folded. Empty where the sort is live.
    why_fixed: str
    # For each set of predictors that share their rows, what `data_digest` gave.
    digests: Sequence[Sequence[str]]
    # What `Manifest.packed` gave.
    manifest: str

    def sealed(self) -> str:
        """The text to store: a checksum, a colon, and the record as JSON."""
        stored = {_STORED_NAMES.get(name, name): value for name, value in asdict(self).items()}
        text = json.dumps(stored, separators=(",", ":"), allow_nan=False)
        # The text is split over several cells, and a program might trim a space at the end of one.
        text = text.replace(" ", r"\u0020")
        return f"{crc32(text.encode()):08x}:{text}"

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Record":
        """The record that `unsealed` found, for format 2 or later."""
        predictors = []
        for predictor in stored["models"]:
            scale = _from_stored(Scale, predictor["scale"])
            tally = _from_stored(Tally, predictor["tally"])
            predictors.append(_from_stored(PredictorRecord, predictor, scale=scale, tally=tally))
        design = _from_stored(StudyDesign, stored["request"])
        return _from_stored(cls, stored, predictors=predictors, design=design, why_fixed=stored["fixed"])


def unsealed(sealed: str) -> Any:
    """The parsed JSON of a stored record. Raises ValueError if the text was changed."""
    checksum, _, text = sealed.partition(":")
    if int(checksum, 16) != crc32(text.encode()):
        raise ValueError("the record's checksum differs")
    return json.loads(text)


_Kind = TypeVar("_Kind", Record, PredictorRecord, Scale, Tally, StudyDesign)


def _from_stored(kind: type[_Kind], stored: Mapping[str, Any], **ready_fields: Any) -> _Kind:
    """Makes a dataclass from its JSON. Unknown fields are ignored, since a later release may add some."""
    values: dict[str, Any] = {}
    for field in fields(kind):
        if field.name in stored:
            value = stored[field.name]
            values[field.name] = tuple(value) if isinstance(value, list) else value
    return kind(**(values | ready_fields))


def sharing_rows(count: int, design: StudyDesign) -> list[range]:
    """The indexes of `count` predictors, in sets whose columns of Data describe the same cases row by row.

    That is one set, unless each class was folded into rows of its own.
    """
    if design.rows_apart:
        return [range(index, index + 1) for index in range(count)]
    return [range(count)]
