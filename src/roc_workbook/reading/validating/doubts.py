"""Strong signs that valid cases are not what the user takes them for, so that their AUC would mislead.

Each sign is a `Doubt`, and `settle` makes a question of it. The signs that need a long search have modules of
their own: `counted`, `stacked`, `confidence` and `summaries`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from roc_workbook.cases.table import Note, ScoreTable
from roc_workbook.common.arrays import Flags, Floats, Ints, is_number
from roc_workbook.errors import Choice
from roc_workbook.messages import Remedy, joined, quoted
from roc_workbook.reading.cells.labels import KNOWN_LABELS, Labels
from roc_workbook.reading.cells.numbers import looks_numeric
from roc_workbook.reading.cells.raw import Origin, RawColumn, a_few
from roc_workbook.reading.choosing.totals import LEAST_CASES
from roc_workbook.reading.table.body import Body
from roc_workbook.reading.table.ending import MOST_BLOCKS, MOST_WORKING_ROWS, cases_before

# A row is too easily the sum of fewer rows than this by chance.
_LEAST_SUMMED_ROWS = 3


@dataclass(frozen=True)
class Doubt:
    # What was seen, and what to do if it is so. Both are sentences.
    finding: str
    remedy: Remedy
    choices: Sequence[Choice]
    # What the user says by giving --as-is, such as "each row is one case".
    denial: str
    # Whether the workbook's readers should hear of it even after --as-is. The finding then quotes nothing.
    is_for_readers: bool = False


def settle(doubts: Iterable[Doubt], origin: Origin, as_is: bool) -> list[Note]:
    """Asks about all the doubts at once, since --as-is answers them all. Once it is given, they are notes."""
    doubts = list(doubts)
    if as_is:
        return [
            Note(
                f"Read as it stands, although {doubt.finding}",
                advises_option=not doubt.is_for_readers,
                for_checks=f"There was a doubt, which the user answered: {doubt.denial}.",
            )
            for doubt in doubts
        ]
    if not doubts:
        return []
    problems = joined(" Also, ", (doubt.finding + doubt.remedy for doubt in doubts))
    denials = " and ".join(doubt.denial for doubt in doubts)
    choices = [choice for doubt in doubts for choice in doubt.choices]
    choices.append(Choice(f"Read it as it stands: {denials}", {"as_is": True}))
    raise origin.error(problems + Remedy("If {denials}, give {as_is}.", denials=denials), choices=choices)


def class_score_doubts(name: str, scores: Floats, labels: Labels) -> Iterator[Doubt]:
    """Scores that are three or more classes themselves, whose numbers need not be in any order."""
    classes = [value for value in labels.classes.values() if is_number(value)]
    if len(classes) > 2 and np.isin(scores, classes).all() and scores.max() > scores.min():
        yield Doubt(
            f"{quoted(name)} looks like predicted classes, and not scores: it holds only the classes of "
            f"{quoted(labels.column.name)} ({a_few(map(str, sorted(classes)))}).",
            Remedy("An AUC needs the model's probability or score for the positive class, so export that."),
            [],
            f"{quoted(name)} is a rating, whose order has a meaning",
        )


def working_doubts(body: Body, label: RawColumn, used: Flags) -> Iterator[Doubt]:
    """Last rows that pass for cases, while their company shows that they are working.

    `label` has all the rows that were looked at, and `used` those of them that became cases.

        1,0.9
        0,0.4
        threshold,0.5       with --positive 1, this would be a negative case
    """
    labels = Labels.of(label.keep(used))
    if len(labels.classes) == 2 and used.all():
        return
    rows = np.flatnonzero(used)
    after_gap = np.flatnonzero(np.diff(label.lines) > 1) + 1
    starts = set(after_gap.tolist()) if len(after_gap) < MOST_BLOCKS else set()
    # Classes are numbered in their order of appearance, so from the third on there are strangers.
    strangers = rows[labels.codes >= 2]
    keys = list(labels.classes)
    # A 2 after 0 and 1 is a rare class, but a word after them is likely to name a figure.
    has_worded_strangers = set(keys[:2]) <= KNOWN_LABELS and not all(map(looks_numeric, keys[2:]))
    if has_worded_strangers and len(strangers) == len(keys) - 2:
        starts.add(int(strangers[0]))

    for start in sorted(starts):
        below = used[start:]
        if len(below) > min(MOST_WORKING_ROWS, start) or not below.any():
            continue
        classes_above = labels.codes[rows < start].max(initial=0) + 1
        new_classes = len(labels.classes) - classes_above
        has_one_offs = classes_above >= 2 and 0 < new_classes == np.sum(labels.codes >= classes_above)
        if has_one_offs or below.mean() <= 1 / 2:
            line = int(label.lines[start])
            unit = body.origin.unit
            yield Doubt(
                f"what stands from {unit} {line} on looks like working, yet would be read as cases.",
                Remedy("Say where the cases end with {lines}."),
                cases_before(body, label.lines.tolist(), line, a_few(label.cells[start:])),
                f"the cases go on below {unit} {label.lines[start - 1]}",
            )
            return


def subtotal_doubts(body: Body, table: ScoreTable, lines: Ints) -> Iterator[Doubt]:
    """In a table of counts, rows that hold the sums of the rows just above, with no word to say so."""
    sizes = table.positives + table.negatives
    # These have, for each row, the sums of all the rows above it.
    sizes_above = np.cumsum(sizes) - sizes
    positives_above = np.cumsum(table.positives) - table.positives
    # For each row, where a run of rows would have to start in order to add up to it.
    starts = np.searchsorted(sizes_above, sizes_above - sizes)
    adds_up = (sizes_above - sizes_above[starts] == sizes) & (
        positives_above - positives_above[starts] == table.positives
    )
    is_telling = (sizes >= LEAST_CASES) & (table.positives > 0) & (table.negatives > 0)
    is_telling &= np.arange(len(table)) - starts >= _LEAST_SUMMED_ROWS

    totals = []
    for row in np.flatnonzero(adds_up & is_telling):
        # A true band has a score beyond those above it. A total has their lowest or their mean, say.
        summed = table.scores[starts[row] : row]
        if summed.min() <= table.scores[row] <= summed.max():
            totals.append(int(lines[row]))
    if not totals:
        return
    others = body.lines
    for line in totals:
        others = others.without(line)
    at = body.origin.at(totals)
    yield Doubt(
        f"the counts in {at} are the sums of the rows just above.",
        Remedy("Leave totals out with {lines}."),
        [
            *cases_before(body, lines.tolist(), totals[0]),
            Choice(f"Leave out only {at}", {"lines": str(others)}),
        ],
        "no row is a total",
    )
