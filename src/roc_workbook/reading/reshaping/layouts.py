"""Which layout a table without labels has, and the two simple ones: rates, and a column for each class."""

from dataclasses import replace

import numpy as np

from roc_workbook.cases.table import Note
from roc_workbook.common.arrays import Flags
from roc_workbook.errors import Choice
from roc_workbook.messages import Remedy, quoted
from roc_workbook.options import ReadOptions
from roc_workbook.reading.cells.labels import label_key
from roc_workbook.reading.cells.numbers import decimals_typed, numbers_if_any, read_numbers
from roc_workbook.reading.cells.raw import RawColumn, a_few, as_text, is_missing
from roc_workbook.reading.reshaping.cumulative import from_running_totals, looks_cumulative
from roc_workbook.reading.reshaping.parts import Parts, with_numbers
from roc_workbook.reading.table.body import UnusedColumns
from roc_workbook.reading.table.names import PERCENT_WORDS, RATE_WORDS, is_named

# A rate that a program wrote in full gives a whole count, to within this.
_WHOLE_WITHIN = 1e-6


def reshape(parts: Parts, options: ReadOptions, unused: UnusedColumns) -> Parts:
    if options.layout == "cumulative":
        return from_running_totals(parts, options, unused.read(unused.places))
    if options.has_rates:
        return _from_rates(parts, options)
    if options.layout == "classes":
        return _from_class_columns(parts)
    if options.layout is None and not options.as_is:
        _refuse_other_layouts(parts, options, unused)
    return parts


def _refuse_other_layouts(parts: Parts, options: ReadOptions, unused: UnusedColumns) -> None:
    """Running totals and whole percentages pass for counts, and would give a wrong AUC."""
    positives = parts.columns["given_positives"]
    shown = f"{quoted(positives.name)} ({a_few(positives.cells)})"
    as_counts = Choice("Each row counts only its own cases", {"layout": "counts"})
    if looks_cumulative(parts, options, unused):
        raise positives.origin.error(
            f"{shown} looks like a running total."
            + Remedy("Give {layout:cumulative} if it is, or else {layout:counts}."),
            choices=[
                Choice(
                    "Each row also counts the cases of the rows before it, as in a table of cutoffs",
                    {"layout": "cumulative"},
                ),
                as_counts,
            ],
        )
    is_rate = is_named(positives.name, RATE_WORDS) or any("%" in str(cell) for cell in positives.distinct())
    if (
        is_rate
        and "total" in parts.columns
        and np.nanmax(numbers_if_any(positives, options.decimal), initial=0) <= 100
    ):
        raise positives.origin.error(
            f"{shown} looks like a rate." + Remedy("Give {layout:rates} if it is, or else {layout:counts}."),
            choices=[Choice("It is the share of positive cases in each row", {"layout": "rates"}), as_counts],
        )


def _from_rates(parts: Parts, options: ReadOptions) -> Parts:
    """The count of positives is the rate times the total, rounded."""
    column = parts.columns["given_positives"]
    total = parts.columns["total"]
    rates = read_numbers(column, options.decimal)
    totals = read_numbers(total, options.decimal, whole=True)
    # A rate such as 0.3 beside 0.15 has lost a zero, so all are taken to have the most decimals that any has.
    decimals = max(
        (decimals_typed(as_text(cell)) for cell in column.distinct() if not is_missing(cell)), default=0
    )
    leeway = totals * 10.0 ** -min(decimals, 300) / 2
    has_signs = any("%" in str(cell) for cell in column.distinct())

    whole = 100 if not has_signs and (options.layout == "percentages" or (rates > 1).any()) else 1
    column.refuse_any((rates < 0) | (rates > whole), "is not a share, which is from 0 to 1, or to 100%.")
    if whole == 1 and not has_signs and is_named(column.name, PERCENT_WORDS) and not options.as_is:
        as_percentages = rates * totals / 100
        fits = np.abs(as_percentages - as_percentages.round()) <= leeway / 100 + _WHOLE_WITHIN
        if fits[~np.isnan(as_percentages)].all():
            highest = np.nanmax(rates, initial=0)
            raise column.origin.error(
                f"{highest:g} in {quoted(column.name)} could mean {highest:g}% or {100 * highest:g}%."
                + Remedy("Give {layout:percentages}, or {as_is} if they are shares of 1."),
                choices=[
                    Choice(f"{highest:g} means {highest:g}%", {"layout": "percentages"}),
                    Choice(f"{highest:g} means {100 * highest:g}%", {"as_is": True}),
                ],
            )

    exact = rates * totals / whole
    counts = np.floor(exact + 0.5)
    text = f"The positives are {quoted(column.name)} times {quoted(total.name)}, rounded."
    if whole == 100:
        text += " The rates were read as percentages."
    # A count is open if a neighbour of it would be written as the same rate.
    distance = np.abs(exact - counts)
    if (is_open := 1 - distance <= leeway / whole + _WHOLE_WITHIN).any():
        at = column.origin.at(column.lines[is_open].tolist())
        text += f" The rates have too few digits to fix the count in {at}."
    if (is_off := distance > leeway / whole + _WHOLE_WITHIN).any():
        text += f" No whole count gives the rate in {column.origin.at(column.lines[is_off].tolist())}."
    columns = parts.columns | {"given_positives": with_numbers(column, counts)}
    return replace(parts, columns=columns, derived_roles=("given_positives",), notes=[Note(text)])


def _from_class_columns(parts: Parts) -> Parts:
    """The scores of the two classes go one under the other, each labelled with its column's name."""
    others = dict(parts.columns)
    positives = others.pop("given_positives")
    negatives = others.pop("given_negatives")
    names = [positives.name, negatives.name]
    if label_key(names[0]) == label_key(names[1]) or any(map(is_missing, names)):
        names = ["positive", "negative"]
    positive_rows = _rows_with_cases(positives)
    negative_rows = _rows_with_cases(negatives)

    def stacked(name: str, upper: RawColumn, lower: RawColumn) -> RawColumn:
        upper = upper.keep(positive_rows)
        lower = lower.keep(negative_rows)
        return RawColumn(
            name, [*upper.cells, *lower.cells], np.append(upper.lines, lower.lines), upper.origin
        )

    scores = stacked("score", positives, negatives)
    labels = [names[0]] * int(positive_rows.sum()) + [names[1]] * int(negative_rows.sum())
    columns = {"label": replace(scores, name="class", cells=labels)}
    columns |= {role: stacked(column.name, column, column) for role, column in others.items()}
    return Parts(columns, [scores], class_keys=[label_key(names[0])])


def _rows_with_cases(column: RawColumn) -> Flags:
    """An empty cell is no case, nor is an NA that pads a short column. An NA further up is a gap."""
    rows = ~column.rows_holding({cell for cell in column.distinct() if not as_text(cell)})
    has_score = ~column.rows_holding({cell for cell in column.distinct() if is_missing(cell)})
    if not has_score.any():
        raise column.origin.error(
            f"{quoted(column.name)} holds no scores. An AUC needs cases of both classes."
        )
    rows[np.flatnonzero(has_score)[-1] + 1 :] = False
    return rows
