"""A column of scores that are numbers, among which a laboratory may have written limits such as <0.01."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roc_workbook.cases.scale import Scale
from roc_workbook.cases.table import Note
from roc_workbook.common.arrays import Floats
from roc_workbook.errors import Choice, listing
from roc_workbook.messages import Remedy, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.grades import both_ways, order_choices
from roc_workbook.reading.cells.numbers import NARROW, looks_numeric, read_numbers, thousands_mark
from roc_workbook.reading.cells.raw import RawCell, RawColumn, RowError, a_few, as_text, is_missing, one_line

_LIMIT = re.compile(r"(?P<sign><=?|>=?|≤|≥)\s*(?P<number>.+)")
# The limit of detection or of quantification, by its name alone. It has no number.
_NAMED_LIMIT = re.compile(r"(?P<sign>[<>])\s*(?:[lu]?lo[dq]|m?dl)(?P<number>)", re.IGNORECASE)
_BELOW = ("<", "<=", "≤")
_STRICT = ("<", ">")
# These may also mean "not done", so they are not read as limits.
_UNDETECTED = {"nd", "n.d.", "bdl", "blq", "bloq", "bld", "undetectable", "undetected", "not detected"}
_LIMITS_LISTED = 4
# A score beyond a limit differs from it within this many digits, so that a spreadsheet tells the two apart.
_MOST_DIGITS = 10
# A choice leaves out the rows of up to this many different words.
_MOST_WORDS = 5


class Scores(NamedTuple):
    levels: Floats
    scale: Scale
    notes: Sequence[Note] = ()


def read_scores(column: RawColumn, options: ReadOptions) -> Scores:
    """The column's numbers, with NaN where one is missing, and a note if some of them were limits."""
    try:
        numbers = read_numbers(column, options.decimal)
        return Scores(numbers, Scale(thousands=thousands_mark(column, numbers)))
    except RowError:
        # Few columns hold limits or words, so the others are spared the search for them.
        texts = [cell for cell in column.distinct() if not looks_numeric(cell) and not is_missing(cell)]
        if not texts:
            raise
    limits = {cell: limit for cell in texts if (limit := _limit_in(cell))}
    cells = [(limits[cell]["number"] or "") if cell in limits else cell for cell in column.cells]
    bare = replace(column, cells=cells)
    try:
        numbers = read_numbers(bare, options.decimal)
    except RowError as error:
        words = [cell for cell in texts if cell not in limits]
        error.choices += _word_choices(column, words, options)
        if any(as_text(word).casefold() in _UNDETECTED for word in words):
            error.message += Remedy(
                "If it means too low to measure, write <LOD: those cases belong in the AUC."
            )
        raise
    if not options.as_is:
        _refuse_bands(column, numbers, limits)
    return _beyond_limits(column, numbers, limits)


def _limit_in(cell: RawCell) -> re.Match[str] | None:
    text = as_text(cell).translate(NARROW)
    match = _LIMIT.fullmatch(text)
    return match if match and looks_numeric(match["number"]) else _NAMED_LIMIT.fullmatch(text)


def _word_choices(column: RawColumn, words: list[RawCell], options: ReadOptions) -> list[Choice]:
    """Words that fill the column are grades. A few among numbers stand for scores that nobody has."""
    rows = int(column.rows_holding(set(words)).sum())
    if rows > len(column.cells) / 2:
        return order_choices(column)
    # With a column for each class, leaving out a row would lose a case of the other class too.
    if options.layout == "classes" or not 0 < len(words) <= _MOST_WORDS:
        return []
    for word in words:
        options = replace(options, **options.and_where(column.name, "!=", as_text(word)))
    listed = listing([quoted(as_text(word)) for word in words])
    label = f"The score is unknown: leave out the rows with {listed}"
    return [Choice(f"{label} ({rows:,} of {len(column.cells):,})", {"where": options.conditions})]


def _refuse_bands(column: RawColumn, numbers: Floats, limits: dict[RawCell, re.Match[str]]) -> None:
    """<4, <10 and <20 may name bands of scores, which must not tie as limits do."""
    by_cell = dict(zip(column.cells, numbers.tolist(), strict=True))
    known = [cell for cell, number in by_cell.items() if not np.isnan(number)]
    is_below = {cell: limits[cell]["sign"] in _BELOW for cell in known if cell in limits}
    are_mostly_limits = len(is_below) > len(known) / 2
    has_several_on_one_side = len(is_below) > len(set(is_below.values()))
    if are_mostly_limits and has_several_on_one_side:
        rising = sorted(known, key=lambda cell: (by_cell[cell], not is_below.get(cell)))
        raise column.origin.error(
            f"{quoted(column.name)} ({a_few(known)}) may hold bands of scores."
            + Remedy("If so, list them with {score_order}.")
            + Remedy("If they are a laboratory's limits, give {as_is}."),
            choices=[
                *both_ways([one_line(as_text(cell)) for cell in rising]),
                Choice("They are limits: all the scores beyond them on one side tie", {"as_is": True}),
            ],
        )


def _beyond_limits(column: RawColumn, numbers: Floats, limits: dict[RawCell, re.Match[str]]) -> Scores:
    """Nobody knows the order of the scores beyond a limit, so all those on one side tie.

    `numbers` has the limit itself for each of these cells. They get the nearest score that the column could
    hold beyond it, so that a cutoff there says no more than the assay does: among whole numbers, >200 is 201.
    """
    is_limit = column.rows_holding(set(limits))
    is_strict = column.rows_holding({cell for cell, limit in limits.items() if limit["sign"] in _STRICT})
    known = numbers[~np.isnan(numbers)]
    if not len(known):
        return Scores(numbers, Scale())  # The next step says that the scores are missing.
    decimals = _last_decimal(known)
    scores = np.where(is_limit, np.nan, numbers)
    ends: list[float | None] = []
    readings = []
    # The scores are negated for the lower side, so that beyond always means above.
    for sign in (-1, 1):
        cells = [cell for cell, limit in limits.items() if (limit["sign"] in _BELOW) == (sign < 0)]
        if not cells:
            ends.append(None)
            continue
        rows = column.rows_holding(set(cells))
        outermost = np.nanmax(sign * scores, initial=-np.inf)
        # A limit that has only a name is taken to be the last number on its side.
        own = np.where(np.isnan(numbers[rows]), max(outermost, (sign * known).min()), sign * numbers[rows])
        beyond = (own + is_strict[rows] * 10.0**-decimals).round(decimals)
        if (beyond <= outermost).any():
            cell = column.keep(rows).cells[int(beyond.argmin())]
            raise column.origin.error(
                f"{quoted(as_text(cell))} in {column.origin.at([column.line_of(cell)])} is a limit, and "
                f"other scores in {quoted(column.name)} lie beyond it too, so their order is unknown. "
                "Write the same limit for all of those, or a number in its place."
            )
        score = sign * beyond.min() + 0.0  # Adding zero turns -0.0 into 0.0.
        scores[rows] = score
        ends.append(float(sign * own.min()))
        readings.append(f"{listing([as_text(cell) for cell in cells], _LIMITS_LISTED)} as {score:.15g}")
    text = (
        f"Scores beyond a limit in {quoted(column.name)} tie, and stand just beyond it: "
        f"{'; '.join(readings)} ({is_limit.sum():,} of {len(scores):,} rows)."
    )
    return Scores(
        scores,
        Scale(lower_limit=ends[0], upper_limit=ends[1], thousands=thousands_mark(column, numbers)),
        [Note(text)],
    )


def _last_decimal(numbers: Floats) -> int:
    """How many decimals the numbers have.

    >>> _last_decimal(np.array([200.0, 12.0])), _last_decimal(np.array([0.5, 0.125]))
    (0, 3)
    """
    most = _MOST_DIGITS - int(np.log10(np.abs(numbers).max() or 1))
    return next((decimals for decimals in range(most) if (numbers.round(decimals) == numbers).all()), most)
