"""What was decided when a workbook was made. It is stored there, so that `--check` can lay it out again."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any
from zlib import crc32

from roc_workbook.arrays import Floats, Value, numbers_or_nan
from roc_workbook.cases import Classes
from roc_workbook.text import trimmed

# Raised whenever a formula, or the place of one, changes.
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Digest:
    """Enough to tell whether the inputs are still the generated ones."""

    entries: str
    scores: str
    ranks: str
    # The last byte of each score, which a save to 15 digits loses.
    score_tails: str


@dataclass(frozen=True)
class Plan:
    """The shape of one model's sheets. Edits to the data change their values, and none of this."""

    name: str
    classes: Classes
    # The Data sheet's input columns.
    roles: Sequence[str]
    rows: int
    filled_rows: int
    distinct_scores: int
    # None where rows have no identifier, and empty where it is the line number.
    id_name: str | None
    grades: Sequence[str]
    # Every label, where the negative class is several of them.
    known_labels: Sequence[Value]
    # Why the order is fixed: size, near_ties or folded. Empty where the sort is live.
    fixed: str
    # Whether the labels and counts are the first model's.
    mirrored: bool
    score_format: str
    threshold: Value
    # given, usual, best or middle.
    threshold_reason: str
    # Remembered, since a save to 15 digits can move the close score across the threshold.
    threshold_too_close: bool
    own_thresholds: Sequence[Value]
    grid_side: int
    # The points that charts plot, if not all.
    chart_points: Sequence[int]
    # Python's results, from the cases before any folding.
    figures: Mapping[str, Value]
    # For each checksum, its value and its divisor.
    checksums: Mapping[str, Sequence[float]]
    auc_before_rounding: float | None
    digest: Digest

    def levels(self, typed: Iterable[object]) -> Floats:
        """Typed scores or grades as numbers, with NaN for any that the sheets would not accept."""
        if not self.grades:
            return numbers_or_nan(typed)
        levels = {trimmed(grade): level for level, grade in enumerate(self.grades, 1)}
        return numbers_or_nan(levels.get(trimmed(value)) for value in typed)


@dataclass(frozen=True)
class Claim:
    value: float
    digits: int
    is_gini: bool


@dataclass(frozen=True)
class Settings:
    """The options that shape the sheets, as values."""

    title: str | None
    lower_is_positive: bool
    confidence: float
    lesson: bool
    exercise: bool
    curves: bool
    baseline_auc: float | None
    claim: Claim | None
    round_scores: int | None
    paper: str
    example: str
    one_vs_rest: bool


@dataclass(frozen=True)
class Provenance:
    version: str
    engine: str
    input_name: str
    sha256: str
    options: str
    columns: Mapping[str, str]
    rows_read: int
    # The number of rows by reason.
    dropped: Mapping[str, int]
    notes: Sequence[str]


@dataclass(frozen=True)
class Record:
    settings: Settings
    provenance: Provenance
    template: Mapping[str, Any]
    plans: Sequence[Plan]

    def to_json(self) -> str:
        """After a checksum, and without spaces, which a program might trim where the text is split."""
        text = json.dumps(asdict(self), separators=(",", ":"), allow_nan=False).replace(" ", r"\u0020")
        return f"{crc32(text.encode()):08x}:{text}"

    @classmethod
    def from_json(cls, text: str) -> "Record":
        """Raises ValueError if the text was changed."""
        checksum, _, text = text.partition(":")
        if int(checksum, 16) != crc32(text.encode()):
            raise ValueError("the record's checksum differs")
        stored = json.loads(text)
        claim = stored["settings"]["claim"]
        return cls(
            Settings(**stored["settings"] | {"claim": claim and Claim(**claim)}),
            Provenance(**stored["provenance"]),
            stored["template"],
            [
                Plan(**plan | {"classes": Classes(**plan["classes"]), "digest": Digest(**plan["digest"])})
                for plan in stored["plans"]
            ],
        )
