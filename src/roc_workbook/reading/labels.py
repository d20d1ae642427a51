"""Labels to classes. The positive class is never guessed."""

import re
from dataclasses import dataclass

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Array, Flags, Ints, Value, is_number, objects
from roc_workbook.cases.tally import Tally
from roc_workbook.errors import listing, nearest_hint, quoted
from roc_workbook.reading.raw import MAYBE_MISSING, MISSING, Raw, RawColumn, as_text
from roc_workbook.text import printable, shortened, text_key

# Negative, then positive.
KNOWN_PAIRS = (
    ("0", "1"),
    ("-1", "1"),
    ("false", "true"),
    ("no", "yes"),
    ("n", "y"),
    ("negative", "positive"),
)
KNOWN_LABELS = frozenset(key for pair in KNOWN_PAIRS for key in pair)
_ERROR_VALUES = frozenset({"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"})
# 007 is a code, and 1,000 may be a thousand: both stay text.
_PLAIN_NUMBER = re.compile(
    r"[-+]?(0|[1-9]\d{0,14})(\.\d+(e[-+]\d\d)?|,0{1,2}|,0{4,})?", re.ASCII | re.IGNORECASE
)


def label_value(cell: Raw) -> Value:
    """A label as the workbook holds it: as a number or truth value if typing it would give one."""
    text = " ".join(as_text(cell).split())
    if _PLAIN_NUMBER.fullmatch(digits := text.replace("−", "-")):
        number = float(digits.replace(",", "."))
        return int(number) if number.is_integer() and abs(number) < 1e15 else number
    return {"true": True, "false": False}.get(text.casefold(), printable(text))


def label_key(cell: Raw) -> str:
    return text_key(str(label_value(cell)))


@dataclass(frozen=True)
class Labels:
    column: RawColumn
    # Each class's key, and its spelling where it first appears.
    classes: dict[str, Value]
    # Each row's place in `classes`.
    codes: Ints

    @classmethod
    def of(cls, column: RawColumn) -> "Labels":
        classes: dict[str, Value] = {}
        keys = {cell: label_key(cell) for cell in dict.fromkeys(column.cells)}
        for cell, key in keys.items():
            classes.setdefault(key, label_value(cell))
        places = {key: place for place, key in enumerate(classes)}
        codes = {cell: places[key] for cell, key in keys.items()}
        return cls(
            column, classes, np.fromiter(map(codes.__getitem__, column.cells), np.int64, len(column.cells))
        )

    @property
    def values(self) -> Array:
        return objects(list(self.classes.values()))[self.codes]

    def rows_of(self, key: str) -> Flags:
        return np.asarray(self.codes == list(self.classes).index(key))

    def name_of(self, key: str) -> str:
        value = self.classes[key]
        return shortened(as_text(value) if isinstance(value, bool) else str(value))

    def census(self, counts: Ints, without: str | None = None) -> str:
        sizes = np.bincount(self.codes, counts, len(self.classes))
        found = zip(self.classes, sizes, strict=True)
        return listing(
            [f"{quoted(self.name_of(key))} ({size:,.0f})" for key, size in found if key != without]
        )

    def positive_key(self, positive: object, counts: Ints) -> str:
        origin, name = self.column.origin, quoted(self.column.name)
        wanted = None if positive is None else label_key(str(positive))
        if len(self.classes) == 1:
            (only,) = self.classes
            is_positive = only == wanted if wanted else only in {pair[1] for pair in KNOWN_PAIRS}
            lacking = "negative" if is_positive else "positive" if wanted or only in KNOWN_LABELS else "other"
            raise origin.error(
                f"every label in {name} is {quoted(self.name_of(only))}, so there are no {lacking} cases. "
                "An AUC compares positive with negative cases: add the other class."
            )
        if wanted in self.classes:
            return wanted
        if wanted is not None:
            hint = nearest_hint(wanted, map(self.name_of, list(self.classes)[:100]))
            raise origin.error(
                f"--positive {quoted(positive)} is not a label in {name}.{hint} It holds "
                f"{self.census(counts)}."
            )
        for pair in KNOWN_PAIRS:
            if set(pair) == set(self.classes):
                return pair[1]
        if len(self.classes) == 2:
            raise origin.error(
                f"{name} holds {self.census(counts)}. Say which is the positive class with --positive."
            )
        rarest = int(np.argmax(self.codes == np.bincount(self.codes).argmin()))
        raise origin.error(
            f"{name} holds {len(self.classes):,} classes: {self.census(counts)}; the rarest is first seen in "
            f"{origin.unit} {self.column.lines[rarest]}. "
            "Correct any slip, set one class against the rest with "
            "--positive, or use --one-vs-rest."
        )

    def against_rest(self, key: str, roles: tuple[str, ...]) -> Tally:
        others = [other for other in self.classes if other != key]
        listed = others if len(self.classes) <= limits.CLASSES else []
        negative_name = shortened(listing([*map(self.name_of, others[:5]), *others[5:]], 4))
        return Tally(roles, self.name_of(key), negative_name, tuple(self.classes[k] for k in (key, *listed)))


def missing_labels(column: RawColumn, positive: object) -> Flags:
    """A word such as NA marks a gap, unless it is plainly one of the classes."""
    keys = {cell: label_key(cell) for cell in dict.fromkeys(column.cells)}
    found = set(keys.values()) - {""}
    real = found - MISSING - MAYBE_MISSING - _ERROR_VALUES
    coded = bool(real) and all(key in KNOWN_LABELS or is_number(label_value(key)) for key in real)
    gaps = (
        MISSING | MAYBE_MISSING | _ERROR_VALUES
        if coded
        else MISSING
        if len(found) != 2
        else frozenset({"", "nan", "<na>"})
    )
    if positive is not None:
        gaps -= {label_key(str(positive))} - {""}
    return column.flags({cell for cell, key in keys.items() if key in gaps})
