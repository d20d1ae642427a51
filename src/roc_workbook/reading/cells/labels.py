"""Labels to classes. The positive class is never guessed.

One class may be spelled in several ways, such as "Yes" and " yes", or 1 and "1.0". All its spellings have
the same key, and the code refers to a class by that key.
"""

import re
from dataclasses import dataclass

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Array, Flags, Ints, Value, is_number, objects
from roc_workbook.cases.tally import Tally
from roc_workbook.errors import InputError, listing, nearest_hint, quoted
from roc_workbook.reading.cells.raw import MAYBE_MISSING, MISSING, RawCell, RawColumn, as_text
from roc_workbook.text import printable, shortened, text_key

# The pairs of labels whose meaning is plain without --positive: the negative, then the positive.
_KNOWN_PAIRS = (
    ("0", "1"),
    ("-1", "1"),
    ("false", "true"),
    ("no", "yes"),
    ("n", "y"),
    ("negative", "positive"),
)
KNOWN_LABELS = frozenset(key for pair in _KNOWN_PAIRS for key in pair)
_KNOWN_POSITIVES = frozenset(positive for _, positive in _KNOWN_PAIRS)
# What a spreadsheet shows for a formula that failed.
_ERROR_VALUES = frozenset({"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"})
_PLAIN_NUMBER = re.compile(
    r"""
    [-+]?
    (0|[1-9]\d{0,14})           # Up to the 15 digits of a spreadsheet. 007 is a code, and stays text.
    ( \.\d+(e[-+]\d\d)?         # 1.0, or numpy's 1.000e+00
    | ,0{1,2} | ,0{4,}          # 1,0 with a decimal comma. 1,000 may be a thousand, and stays text.
    )?
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
# A mistyped --positive is compared with this many classes, since finding the nearest is slow.
_CLASSES_HINTED = 100
# The name of a negative side that has several classes lists this many of them.
_NEGATIVES_NAMED = 4


def label_value(cell: RawCell) -> Value:
    """A label as the workbook holds it: as a number or truth value if typing it would give one.

    >>> [label_value(cell) for cell in ("1.0", "true", " Not  ill ", "007")]
    [1, True, 'Not ill', '007']
    """
    text = " ".join(as_text(cell).split())
    digits = text.replace("−", "-")
    if _PLAIN_NUMBER.fullmatch(digits):
        number = float(digits.replace(",", "."))
        return int(number) if number.is_integer() and abs(number) < 1e15 else number
    return {"true": True, "false": False}.get(text.casefold(), printable(text))


def label_key(cell: RawCell) -> str:
    """What all spellings of a label have in common.

    >>> [label_key(cell) for cell in ("1.0", 1.0, " YES")]
    ['1', '1', 'yes']
    """
    return text_key(str(label_value(cell)))


def label_keys(column: RawColumn) -> dict[RawCell, str]:
    """The key of each distinct cell."""
    return {cell: label_key(cell) for cell in column.distinct()}


@dataclass(frozen=True)
class Labels:
    """A column whose rows are sorted into classes. Groups and predicted classes are read this way too."""

    column: RawColumn
    # Each class's key, and its spelling where it first appears.
    classes: dict[str, Value]
    # Each row's place in `classes`.
    codes: Ints

    @classmethod
    def of(cls, column: RawColumn) -> "Labels":
        keys = label_keys(column)
        classes: dict[str, Value] = {}
        for cell, key in keys.items():
            classes.setdefault(key, label_value(cell))
        places = {key: place for place, key in enumerate(classes)}
        code_of = {cell: places[key] for cell, key in keys.items()}
        codes = np.fromiter(map(code_of.__getitem__, column.cells), np.int64, len(column.cells))
        return cls(column, classes, codes)

    @classmethod
    def of_filled_rows(cls, column: RawColumn, positive: object = None) -> "Labels":
        """The labels of the rows that have one, for a column that has not been cleared of its gaps yet."""
        missing = missing_labels(column, positive)
        if missing.all():
            raise column.origin.error("no case has a label. It needs a label and a score for each case.")
        return cls.of(column.keep(~missing))

    @property
    def values(self) -> Array:
        """Each row's label, in the one spelling of its class."""
        return objects(list(self.classes.values()))[self.codes]

    def rows_of(self, key: str) -> Flags:
        return np.asarray(self.codes == list(self.classes).index(key))

    def name_of(self, key: str) -> str:
        """The class as a message or a sheet names it."""
        value = self.classes[key]
        return shortened(as_text(value) if isinstance(value, bool) else str(value))

    def listed(self) -> str:
        """The classes for a message, as in "'cat', 'dog'"."""
        return listing([quoted(self.name_of(key)) for key in self.classes])

    def census(self, counts: Ints, without: str | None = None) -> str:
        """The classes with their sizes, as in "'cat' (12), 'dog' (30)". `counts` has each row's cases."""
        sizes = np.bincount(self.codes, counts, len(self.classes))
        return listing(
            [
                f"{quoted(self.name_of(key))} ({size:,.0f})"
                for key, size in zip(self.classes, sizes, strict=True)
                if key != without
            ]
        )

    def positive_key(self, positive: object, counts: Ints) -> str:
        """The class that --positive names, or else the positive one of a known pair such as no and yes."""
        wanted = None if positive is None else label_key(str(positive))
        if len(self.classes) == 1:
            raise self._only_one_class(wanted)
        if wanted in self.classes:
            return wanted
        if wanted is not None:
            hint = nearest_hint(wanted, map(self.name_of, list(self.classes)[:_CLASSES_HINTED]))
            raise self.column.origin.error(
                f"--positive {quoted(positive)} is not a label in {quoted(self.column.name)}.{hint} "
                f"It holds {self.census(counts)}."
            )
        for known_negative, known_positive in _KNOWN_PAIRS:
            if self.classes.keys() == {known_negative, known_positive}:
                return known_positive
        raise self._no_plain_positive(counts)

    def against_rest(self, key: str, roles: tuple[str, ...]) -> Tally:
        """The tally in which this class is positive, and all the others are negative."""
        others = [other for other in self.classes if other != key]
        # The listing only counts the classes after the first few, so those need no names.
        names = [self.name_of(other) for other in others[:_NEGATIVES_NAMED]] + others[_NEGATIVES_NAMED:]
        negative_name = shortened(listing(names, _NEGATIVES_NAMED))
        valid = [key, *others] if len(self.classes) <= limits.CLASSES else [key]
        return Tally(roles, self.name_of(key), negative_name, tuple(self.classes[each] for each in valid))

    def _only_one_class(self, wanted: str | None) -> InputError:
        (only,) = self.classes
        if wanted:
            lacking = "negative" if only == wanted else "positive"
        elif only in KNOWN_LABELS:
            lacking = "negative" if only in _KNOWN_POSITIVES else "positive"
        else:
            lacking = "other"
        return self.column.origin.error(
            f"every label in {quoted(self.column.name)} is {quoted(self.name_of(only))}, "
            f"so there are no {lacking} cases. "
            "An AUC compares positive with negative cases: add the other class."
        )

    def _no_plain_positive(self, counts: Ints) -> InputError:
        origin = self.column.origin
        name = quoted(self.column.name)
        if len(self.classes) == 2:
            return origin.error(
                f"{name} holds {self.census(counts)}. Say which is the positive class with --positive."
            )
        # A third class is often a typing slip, so the message says where to look for it.
        rarest = np.bincount(self.codes).argmin()
        first_line = self.column.lines[np.argmax(self.codes == rarest)]
        return origin.error(
            f"{name} holds {len(self.classes):,} classes: {self.census(counts)}; "
            f"the rarest is first seen in {origin.unit} {first_line}. "
            "Correct any slip, set one class against the rest with --positive, or use --one-vs-rest."
        )


def missing_labels(column: RawColumn, positive: object = None) -> Flags:
    """The rows that have no label. A word such as NA counts as none, unless it is plainly a class."""
    keys = label_keys(column)
    gaps = _words_for_gaps(set(keys.values()) - {""})
    if positive is not None:
        # What --positive names is a class, unless it is the empty text.
        gaps -= {label_key(str(positive))} - {""}
    return column.rows_holding({cell for cell, key in keys.items() if key in gaps})


def _words_for_gaps(keys: set[str]) -> frozenset[str]:
    """The keys that mean "no label" in a column that holds these."""
    doubtful = MISSING | MAYBE_MISSING | _ERROR_VALUES
    sure = keys - doubtful
    # Beside 0 and 1, or yes and no, even "none" and "-" are gaps.
    if sure and all(key in KNOWN_LABELS or is_number(label_value(key)) for key in sure):
        return doubtful
    # If EU and NA are all that there is, then NA is the second class. Only what pandas writes is a gap.
    if len(keys) == 2:
        return frozenset({"", "nan", "<na>"})
    # Beside "mild" and "severe", NA is a gap and "none" is a class.
    return MISSING
