"""The record: how to read the data of a workbook, and what it was when the workbook was made."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, TypeVar
from zlib import crc32

from roc_workbook.arrays import Value
from roc_workbook.cases.scale import Scale
from roc_workbook.cases.tally import Tally
from roc_workbook.stats.study import StudyDesign

# Raised when the record, the manifest or the names of the inputs change their meaning. Not for a layout.
FORMAT_VERSION = 3

# The ranges of Data are called input_labels and so on; its whole columns, data_labels.
COLUMN_NAMES = {
    "label": "labels",
    "count": "counts",
    "given_positives": "positives",
    "given_negatives": "negatives",
    "total": "totals",
    "score": "scores",
    "weight": "weights",
    "group": "groups",
    "id": "ids",
    "number": "numbers",
}
# The fields of `Record` that a workbook stores under another name.
_STORED_NAMES = {"predictors": "models", "design": "request", "why_fixed": "fixed"}


def column_name(role: str) -> str:
    return COLUMN_NAMES.get(role, role)


@dataclass(frozen=True)
class PredictorRecord:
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
    predictors: Sequence[PredictorRecord]
    design: StudyDesign
    # Why the order is fixed: size, near_ties or folded. Empty where the sort is live.
    why_fixed: str
    # For each set of models that share their rows, what `data_digest` gave.
    digests: Sequence[Sequence[str]]
    manifest: str

    def sealed(self) -> str:
        """After a checksum, and without spaces, which a program might trim where the text is split."""
        stored = {_STORED_NAMES.get(name, name): value for name, value in asdict(self).items()}
        text = json.dumps(stored, separators=(",", ":"), allow_nan=False).replace(" ", r"\u0020")
        return f"{crc32(text.encode()):08x}:{text}"

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Record":
        predictors = [
            _known(
                PredictorRecord,
                predictor,
                scale=_known(Scale, predictor["scale"]),
                tally=_known(Tally, predictor["tally"]),
            )
            for predictor in stored["models"]
        ]
        design = _known(StudyDesign, stored["request"])
        return _known(cls, stored, predictors=predictors, design=design, why_fixed=stored["fixed"])


def unsealed(text: str) -> Any:
    """Raises ValueError if the text was changed."""
    checksum, _, text = text.partition(":")
    if int(checksum, 16) != crc32(text.encode()):
        raise ValueError("the record's checksum differs")
    return json.loads(text)


_Kind = TypeVar("_Kind", Record, PredictorRecord, Scale, Tally, StudyDesign)


def _known(kind: type[_Kind], stored: Mapping[str, Any], **parts: Any) -> _Kind:
    """A later release may add fields."""
    found = {field.name: stored[field.name] for field in fields(kind) if field.name in stored}
    values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in found.items()}
    return kind(**values | parts)


def sharing_rows(count: int, design: StudyDesign) -> list[range]:
    """The models whose columns of Data belong together."""
    return [range(at, at + 1) for at in range(count)] if design.rows_apart else [range(count)]
