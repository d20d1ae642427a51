"""Cases that belong together, such as the two eyes of one patient."""

from collections.abc import Iterator, Mapping

from roc_workbook import limits
from roc_workbook.cases.table import Note
from roc_workbook.common.arrays import Array, objects
from roc_workbook.common.text import printable, told_apart
from roc_workbook.errors import Choice, listing
from roc_workbook.messages import Message, Remedy, quoted
from roc_workbook.options import UNFIT_FOR_CLUSTERS, ReadOptions, given
from roc_workbook.reading.cells.raw import RawColumn, as_text, is_missing
from roc_workbook.reading.validating.doubts import Doubt

_REPEATS_LISTED = 3
# A column "subject" with no more words than this holds maths and history, and one "patient" yes and no.
_MOST_SCHOOL_SUBJECTS = 15
_INDEPENDENT = "the rows are independent cases"


def read_clusters(column: RawColumn, options: ReadOptions) -> tuple[Array, list[Note]]:
    """Each row's cluster, by a name that a spreadsheet tells from all the others."""
    if len(column.cells) > limits.CLUSTERED_ROWS:
        raise column.origin.error(
            Message(
                "{cluster_column} takes up to {most:,} rows, and there are {count:,}.",
                most=limits.CLUSTERED_ROWS,
                count=len(column.cells),
            )
            + f" Keep fewer, such as one row for each {quoted(column.name)}."
        )
    texts = [" ".join(printable(as_text(cell)).split()) for cell in column.cells]
    first_spellings: dict[str, str] = {}
    for text in texts:
        first = first_spellings.setdefault(text.lower(), text)
        if first != text and options.cluster_case is None:
            raise column.origin.error(
                f"{quoted(first)} and {quoted(text)} in {quoted(column.name)} differ only in letter case."
                + Remedy(
                    "Give {cluster_case:ignore} if such names are one cluster, or else {cluster_case:keep}."
                ),
                choices=[
                    Choice("Such names are the same cluster", {"cluster_case": "ignore"}),
                    Choice("Such names are different clusters", {"cluster_case": "keep"}),
                ],
            )
    if options.cluster_case == "ignore":
        texts = [first_spellings[text.lower()] for text in texts]

    distinct = list(dict.fromkeys(texts))
    names = dict(zip(distinct, told_apart(distinct), strict=True))
    if max(map(len, names.values())) > limits.CLUSTER_CHARACTERS:
        raise column.origin.error(
            f"a name in {quoted(column.name)} has over {limits.CLUSTER_CHARACTERS} characters, which is too "
            "long for a spreadsheet to look up. Give the clusters shorter names."
        )
    notes = []
    if numbered := [quoted(name) for text, name in names.items() if name != text]:
        listed = listing(numbered, _REPEATS_LISTED)
        notes.append(Note(f"Clusters that a spreadsheet would take for others got a number: {listed}."))
    return objects([names[text] for text in texts]), notes


def repeats_in(column: RawColumn) -> str:
    """Where an earlier row's identifier comes again, as in "2 of 9 rows (lines 3, 7)". Empty if nowhere."""
    keys = [as_text(cell).lower() for cell in column.cells]
    if len(set(keys)) == len(keys):
        return ""
    seen = set()
    lines = []
    for key, line in zip(keys, column.lines.tolist(), strict=True):
        if key in seen and not is_missing(key):
            lines.append(line)
        seen.add(key)
    at = column.origin.at(lines, _REPEATS_LISTED)
    return f"{len(lines):,} of {len(column.cells):,} rows ({at})" if lines else ""


def names_individuals(column: RawColumn) -> bool:
    """Whether a column that is called "subject" or "patient" says who, and not what kind."""
    texts = [as_text(cell) for cell in column.distinct() if not is_missing(cell)]
    has_numbers = any(character.isdigit() for text in texts[:_MOST_SCHOOL_SUBJECTS] for character in text)
    return len(texts) > (2 if has_numbers else _MOST_SCHOOL_SUBJECTS)


def cluster_doubts(column: RawColumn, options: ReadOptions) -> Iterator[Doubt]:
    """Identifiers that repeat."""
    repeats = repeats_in(column)
    if not repeats:
        return
    finding = f"identifiers are repeated in {repeats}, so that the intervals may be too narrow."
    if len(column.cells) > limits.CLUSTERED_ROWS:
        remedy = Remedy(
            "Keep one row for each {column}: {cluster_column} takes up to {most:,} rows.",
            column=quoted(column.name),
            most=limits.CLUSTERED_ROWS,
        )
        yield Doubt(finding, remedy, [], _INDEPENDENT, is_for_readers=True)
        return
    unfit: Mapping[str, None] = dict.fromkeys(name for name in UNFIT_FOR_CLUSTERS if name in given(options))
    label = (
        f"The rows of one {quoted(column.name)} belong together: allow for that in the intervals and tests"
    )
    if unfit:
        label += f", and do without {listing([f'the {name}'.replace('_', ' ') for name in unfit])}"
    choice = Choice(label, {"cluster_column": column.name, **unfit})
    yield Doubt(
        finding,
        Remedy(
            "If the rows of one {column} belong together, give {cluster_column}.", column=quoted(column.name)
        ),
        [choice],
        _INDEPENDENT,
        is_for_readers=True,
    )
