"""Two columns that are both named like labels."""

from roc_workbook import limits
from roc_workbook.errors import Choice
from roc_workbook.messages import Remedy, quoted
from roc_workbook.reading.cells.labels import Labels, missing_labels
from roc_workbook.reading.cells.numbers import looks_numeric
from roc_workbook.reading.cells.raw import RawColumn, a_few

# A column with more values than this is a measurement, even if it is named like labels.
_MOST_RIVAL_VALUES = 10 * limits.CLASSES


def refuse_rival_labels(label: RawColumn, rival: RawColumn) -> None:
    """Refuse two columns that are both named like labels, such as "label" and "y_true", if they disagree.

    The same classes in other words (ill for 1, well for 0) agree. So do finer classes, such as a diagnosis.
    """
    if len(set(rival.cells)) > _MOST_RIVAL_VALUES:
        return
    rows = ~missing_labels(label) & ~missing_labels(rival)
    ours = Labels.of(label.keep(rows))
    theirs = Labels.of(rival.keep(rows))
    our_keys = list(ours.classes)
    their_keys = list(theirs.classes)
    # Each combination of our class and theirs that occurs in some row.
    pairs = set(zip(ours.codes.tolist(), theirs.codes.tolist(), strict=True))
    if set(our_keys) == set(their_keys):
        differ = any(our_keys[our] != their_keys[their] for our, their in pairs)
    else:
        # "yes, no" beside "yes, no, unsure" answer the same question. "0, 1" beside "0, 1, 2" need not.
        has_our_words = set(our_keys) < set(their_keys) and not looks_numeric(our_keys[0])
        are_comparable = len(our_keys) == len(their_keys) or has_our_words
        # They agree if each of their classes goes with only one of ours.
        differ = are_comparable and len(pairs) > len(their_keys)
    if differ:
        raise label.origin.error(
            f"several columns could hold the labels, and they differ: {quoted(label.name)}, "
            f"{quoted(rival.name)}." + Remedy("Choose the true classes with {label_column}."),
            choices=[
                Choice(
                    f"The true classes are in {quoted(each.name)} ({a_few(each.cells, 6)})",
                    {"label_column": each.name},
                )
                # Where a table has both, "label" is often what the model said.
                for each in (rival, label)
            ],
        )
