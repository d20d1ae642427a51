"""Tables in which each case stands once for each model or tuning value. Their pooled AUC is nobody's.

sample,model,label,score
s1,forest,1,0.9
s2,forest,0,0.3
s1,stump,1,0.4
s2,stump,0,0.6

Below, the column that tells the copies apart, here `model`, is called the divider.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from roc_workbook.common.arrays import Array, Ints
from roc_workbook.errors import Choice
from roc_workbook.messages import Remedy, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.labels import Labels
from roc_workbook.reading.cells.raw import RawColumn
from roc_workbook.reading.choosing.contents import has_fractions
from roc_workbook.reading.table.body import VALUES_SAMPLED, Body, UnusedColumns
from roc_workbook.reading.table.ending import MOST_BLOCKS
from roc_workbook.reading.table.names import MODEL_WORDS, OCCASION_WORDS, is_named
from roc_workbook.reading.validating.doubts import Doubt

# With fewer cases than this in each copy, a small table is too easily stacked by chance.
_LEAST_CASES = 5
_LEAST_CASES_BY_ORDER = 20
# Up to this length, the search takes too little time to notice.
_SHORT_TABLE_ROWS = 20_000
# The search holds this many cells of dividers, and as many of identifiers.
_MOST_CELLS = 2_000_000
# A model may have failed on a few of the cases.
_LEAST_SHARE_SCORED = 0.9
_MOST_CHANCE = 1e-4
# Labels that repeat every so many rows, as 1, 0, 1, 0 does, were put in that order by design.
_LONGEST_PATTERN = 10


def stacking_doubts(
    label: RawColumn, unused: UnusedColumns, id_place: int | None, options: ReadOptions
) -> Iterator[Doubt]:
    body = unused.body
    rows = len(label.cells)
    # A patient's visits, or two eyes, are cases of their own.
    places = [place for place in unused.places if not is_named(body.names[place], OCCASION_WORDS)]
    if not places:
        return
    named = [place for place in places if is_named(body.names[place], MODEL_WORDS)]
    classes = Labels.of(label).codes
    if not named and not _may_be_copies(classes):
        return

    most_columns = max(1, _MOST_CELLS // rows)
    few_values = [
        place
        for place in dict.fromkeys(named + places)
        if 2 <= len(body.samples[place]) < min(VALUES_SAMPLED, rows / 2)
    ]
    dividers = [Labels.of(column) for column in unused.read(few_values[:most_columns])]
    dividers = [divider for divider in dividers if len(divider.classes) > 1]
    found = [divider for divider in dividers if _has_same_labels(divider, classes)]
    if dividers and not found:
        others = [place for place in unused.places if not has_fractions(body, place)]
        id_places = others[:most_columns] if id_place is None else [id_place]
        found = _by_identifier(dividers, classes, unused.read(id_places))
    if found:
        yield _doubt(found[0], options)


def _may_be_copies(classes: Ints) -> bool:
    """A test on the labels alone, which spares most tables the reading of their other columns."""
    # Copies multiply the size of every class.
    common = int(np.gcd.reduce(np.bincount(classes)))
    if len(classes) <= _SHORT_TABLE_ROWS:
        return common > 1
    # A long table must also have an order that programs write: copy after copy, or case after case.
    for copies in range(2, VALUES_SAMPLED):
        if common % copies == 0:
            by_copy = classes.reshape(copies, -1).sum(axis=1)
            by_case = classes.reshape(-1, copies)
            if np.ptp(by_copy) == 0 or not np.ptp(by_case, axis=1).any():
                return True
    return False


def _has_same_labels(divider: Labels, classes: Ints) -> bool:
    """Whether the labels alone show that each value of the divider has the same cases."""
    sizes = np.bincount(divider.codes)
    if sizes.min() != sizes.max():
        return is_named(divider.column.name, MODEL_WORDS) and _lack_a_few(divider, classes)
    copies = classes[np.argsort(divider.codes, kind="stable")].reshape(len(sizes), -1)
    if is_named(divider.column.name, MODEL_WORDS):
        # Each model's rows may be sorted by its own scores.
        return bool((np.sort(copies) == np.sort(copies[0])).all())
    agreement = np.sum((np.bincount(classes) / len(classes)) ** 2)
    is_chance = agreement ** copies[1:].size > _MOST_CHANCE
    return bool((copies == copies[0]).all()) and not is_chance and not _is_regular(copies[0])


def _lack_a_few(divider: Labels, classes: Ints) -> bool:
    """Whether each copy has the labels of the longest, in their order, but for a few."""
    copies = [classes[divider.codes == code].tolist() for code in range(len(divider.classes))]
    longest = max(copies, key=len)
    if min(map(len, copies)) < max(_LEAST_CASES_BY_ORDER, _LEAST_SHARE_SCORED * len(longest)):
        return False
    for copy in copies:
        # Each search of an iterator goes on from where the last one stopped.
        remaining = iter(longest)
        if not all(label in remaining for label in copy):
            return False
    return True


def repeated_table_doubts(body: Body, label: RawColumn, header_lines: Sequence[int]) -> Iterator[Doubt]:
    """A repeated header may join files of different cases. If the labels repeat too, it does not."""
    if not header_lines:
        return
    tables = np.searchsorted(header_lines, label.lines)
    divider = Labels.of(replace(label, name="", cells=tables.tolist()))
    if not 2 <= len(divider.classes) <= MOST_BLOCKS or not _has_same_labels(divider, Labels.of(label).codes):
        return
    choices = []
    for table in np.unique(tables):
        lines = label.lines[tables == table].tolist()
        chosen = body.lines.within(lines[0], lines[-1])
        choices.append(Choice(f"Only the table in {body.origin.unit}s {chosen}", {"lines": str(chosen)}))
    at = body.origin.at(header_lines)
    yield Doubt(
        f"the header comes again in {at}, and so do the labels, as if for another model.",
        Remedy("Choose one table with {lines}."),
        choices,
        "all the rows are different cases",
    )


def _is_regular(classes: Array) -> bool:
    """Whether the labels are sorted or follow a pattern, as different cases may in a balanced study."""
    is_sorted = np.count_nonzero(np.diff(classes)) < len(np.unique(classes))
    steps = range(1, min(_LONGEST_PATTERN, len(classes) // 2) + 1)
    return bool(is_sorted) or any((classes[step:] == classes[:-step]).all() for step in steps)


def _by_identifier(dividers: Sequence[Labels], classes: Ints, columns: Sequence[RawColumn]) -> list[Labels]:
    """The dividers with whose every value each identifier occurs, always with the same label."""
    for column in columns:
        numbers = {cell: number for number, cell in enumerate(column.distinct())}
        if not _LEAST_CASES <= len(numbers) < len(classes):
            continue
        ids = np.array([numbers[cell] for cell in column.cells])
        if _combinations([ids, classes]) > len(numbers):
            continue
        crossed = [
            divider
            for divider in dividers
            if _combinations([ids, divider.codes])
            >= _LEAST_SHARE_SCORED * len(numbers) * len(divider.classes)
        ]
        # A diagnosis also fixes the label, and occurs with each sex. But the two do not tell all rows apart.
        if crossed and _combinations([ids, *(divider.codes for divider in crossed)]) == len(classes):
            return crossed
    return []


def _combinations(columns: Sequence[Ints]) -> int:
    """How many different rows these columns of codes make."""
    combined = columns[0]
    for codes in columns[1:]:
        combined = np.unique(combined * (codes.max() + 1) + codes, return_inverse=True)[1]
    return int(combined.max()) + 1


def _doubt(divider: Labels, options: ReadOptions) -> Doubt:
    name = divider.column.name
    return Doubt(
        f"each case seems to stand once for each {quoted(name)} ({divider.listed()}), and one AUC of all "
        "the rows would belong to none of them.",
        Remedy("Choose one with {where}."),
        [
            Choice(
                f"Only the {size:,} rows where {quoted(name)} is {quoted(divider.name_of(key))}",
                options.and_where(name, "=", str(value)),
            )
            for (key, value), size in zip(divider.classes.items(), np.bincount(divider.codes), strict=True)
        ],
        "all the rows are different cases",
    )
