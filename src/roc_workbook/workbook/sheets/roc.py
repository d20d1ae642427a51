"""The ROC sheet: the walk down the sorted cases, from the scores to the area under the curve.

Each row is a step. It adds its case to the positives or negatives passed so far (TP and FP), turns those into
the rates that are a point of the curve, and works out the trapezoid between that point and the one before.
"""

from dataclasses import replace

import numpy as np

from roc_workbook.common.arrays import Array, objects
from roc_workbook.layout.blocks import Cell, Column, Count, Exact, Formula, Highlight, PrintEnd, Sheet
from roc_workbook.layout.terms import NOTHING
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.chart_points import CHART_COLUMNS, roc_chart
from roc_workbook.workbook.helpers.order import order_of
from roc_workbook.workbook.helpers.threshold import threshold_level, threshold_ok
from roc_workbook.workbook.page import Page, Spans
from roc_workbook.workbook.predictor import RUNNING_TOTALS, SIDES, Predictor, text_width

_PRINTED_ROWS = 25
# With this side of its plot, the chart fits under the heading on a laptop's screen.
_SIDE_UNDER_HEADING = 230


def roc_sheet(predictor: Predictor) -> Sheet:
    if predictor.table.tally.one_case_per_row:
        columns = _columns_for_labels(predictor)
        looks = {"tp": "threshold_row right", "fp": "threshold_row wrong", "fn": "wrong", "tn": "right"}
    else:
        columns = _columns_for_amounts(predictor)
        looks = {"yes": "threshold_row"}

    widths = [*(column.width for column in columns), *CHART_COLUMNS]
    page = Page(predictor, "roc", widths, Spans.text_only(len(columns)))
    if not predictor.is_first:
        # The working is the same for each predictor, and a printed report needs it only once.
        page.blocks.append(PrintEnd())
    # Frozen rows would cut through the chart, so on a long sheet it starts under them.
    is_long = len(predictor.table) > _PRINTED_ROWS
    chart = roc_chart(predictor, len(columns) + 1, edges=True)
    if not is_long:
        page.chart(chart)
    page.open(title=predictor.titled(page.word("title")))
    _totals(page)
    # A blank calculator has only spare rows, and prints those.
    if (len(predictor.table) or predictor.step_count) > _PRINTED_ROWS:
        page.note_print_limit(_PRINTED_ROWS)
    page.headers(columns, names={"case": predictor.table.id_name})
    if is_long:
        page.chart(replace(chart, side=_SIDE_UNDER_HEADING))
    page.table(
        "roc",
        columns,
        has_start_row=True,
        highlights=_highlights(predictor, columns, looks),
        printed_rows=min(predictor.step_count, _PRINTED_ROWS),
        named=True,
        proved_apart=True,
    )
    # An empty cell under the last score would equal a score of 0.
    page.add(*(Cell(NOTHING if column.name == "score" else None) for column in columns))
    return page.finished("lesson_tab", own=True, freeze_heading=is_long)


def _totals(page: Page) -> None:
    """Adds the line above the table, with the positives, the negatives and the AUC."""
    predictor = page.predictor
    amounts = amounts_of(predictor)
    cells = []
    for side in SIDES:
        name = f"total_{side}s"
        total = predictor.when_ready(amounts.kind(amounts.total_on_roc(side), predictor.result(name)))
        cells.append(Cell(page.word(f"{side}s"), "caption", 2))
        cells.append(page.declare(name, total, f"{amounts.style} strong unruled beside", span=2))
    auc = predictor.when_ready(Formula("SUM([roc.area])", predictor.result("roc_auc")))
    cells.append(page.declare("roc_auc", auc, "rate key unruled beside", span=2))
    # The AUC's caption takes the columns that are left.
    room = page.spans.line - sum(cell.span for cell in cells)
    page.add(*cells[:-1], Cell(page.word("auc"), "caption key", room), cells[-1])


def _columns_for_labels(predictor: Predictor) -> list[Column]:
    """The table where each row is one case."""
    label = Count(_from_sorted("label"), predictor.in_order(predictor.table.positives))
    return [
        _case(predictor),
        _score(predictor),
        Column("label", label, "count", 7.5),
        _running_total(predictor, "positive", "[tp:above]+IF([label]=1,1,0)"),
        _running_total(predictor, "negative", "[fp:above]+IF([label]=0,1,0)"),
        *_curve_and_area(predictor),
        _outcome(predictor),
    ]


def _columns_for_amounts(predictor: Predictor) -> list[Column]:
    """The table where each row has a count, or a weight, for each class."""
    order = order_of(predictor)
    return [
        _score(predictor),
        _amount(predictor, "positive"),
        _amount(predictor, "negative"),
        _running_total(predictor, "positive", order.running_total("[tp:above]", "[positives]")),
        _running_total(predictor, "negative", order.running_total("[fp:above]", "[negatives]")),
        *_curve_and_area(predictor),
        _flagged(predictor),
    ]


# The sorted cases


def _from_sorted(column: str) -> str:
    """A formula that fetches the step's entry from the table `sorted` on Helpers."""
    return f'IF([ready],[sorted.{column}:same],"")'


def _case(predictor: Predictor) -> Column:
    """Which case each step is: its identifier, or else its number on Data."""
    table = predictor.table
    if table.id_name and table.ids is not None:
        ids = Formula(_from_sorted("id"), predictor.in_order(table.ids))
        return Column("case", ids, "word", min(16, text_width(table.ids, least=8)))
    numbers = Formula(_from_sorted("id"), predictor.in_order(np.arange(1, len(table) + 1)))
    width = max(5, len(str(len(table))) + 2)
    return Column("case", order_of(predictor).formula_or_constants(numbers), "line", width)


def _score(predictor: Predictor) -> Column:
    order = order_of(predictor)
    scores = predictor.in_order(predictor.scale.shown(predictor.table.scores))
    return Column(
        "score",
        order.formula_or_constants(Exact(_from_sorted("shown_score"), scores)),
        predictor.score_style,
        predictor.score_width,
        number_format=predictor.score_format,
        verbatim=True,
        repeats_input=order.compares_roc_scores,
    )


def _amount(predictor: Predictor, side: str) -> Column:
    amounts = amounts_of(predictor)
    formula = amounts.kind(_from_sorted(f"{side}s"), predictor.in_order(predictor.sides[side].amount))
    return Column(f"{side}s", formula, amounts.style, max(9.5, amounts.width))


# The curve. Python's arrays start at step 0, which is the table's start row, so [1:] gives its other rows.


def _running_total(predictor: Predictor, side: str, text: str) -> Column:
    amounts = amounts_of(predictor)
    formula = amounts.kind(text, predictor.running_total(side)[1:])
    return Column(RUNNING_TOTALS[side], formula, amounts.style, max(8.5, amounts.width), start=0)


def _curve_and_area(predictor: Predictor) -> list[Column]:
    """The rates, each trapezoid's width, height and area, and Youden's J.

    No threshold can separate tied cases, so the point waits for the last of them, then moves in one line.
    """
    tpr = predictor.by_step(predictor.curve.tpr)
    fpr = predictor.by_step(predictor.curve.fpr)
    widths = np.diff(fpr)
    heights = (tpr[1:] + tpr[:-1]) / 2
    waits = order_of(predictor).point_waits
    return [
        Column(
            "tpr", Formula(f"IF({waits},[tpr:above],[tp]/[total_positives])", tpr[1:]), "rate", 7, start=0
        ),
        Column(
            "fpr", Formula(f"IF({waits},[fpr:above],[fp]/[total_negatives])", fpr[1:]), "rate", 7, start=0
        ),
        Column("d_fpr", Formula("[fpr]-[fpr:above]", widths), "rate", 7),
        Column("average_tpr", Formula("([tpr]+[tpr:above])/2", heights), "rate", 9),
        Column("area", Formula("[d_fpr]*[average_tpr]", widths * heights), _area_style(predictor), 10.5),
        Column("j", Formula("[tpr]-[fpr]", (tpr - fpr)[1:]), "rate", 7),
    ]


def _area_style(predictor: Predictor) -> str:
    """A style with enough decimals that a single trapezoid is not shown as 0."""
    if len(predictor.table) <= 30:
        return "rate"
    if len(predictor.table) <= 1_000:
        return "fine"
    return "tiny"


# What the threshold makes of each row


def _outcome(predictor: Predictor) -> Column:
    """TP, FP, FN or TN."""
    is_positive = predictor.table.positives == 1

    def by_label(positive_mark: str, negative_mark: str) -> Formula[Array]:
        positive, negative = predictor.mark(positive_mark), predictor.mark(negative_mark)
        expected = np.where(is_positive, objects([positive.expected]), objects([negative.expected]))
        return Formula(f"IF([label]=1,{positive.text},{negative.text})", expected)

    return _by_threshold(predictor, "outcome", by_label("tp", "fp"), by_label("fn", "tn"))


def _flagged(predictor: Predictor) -> Column:
    """Yes or no, since a row may hold both classes."""

    def always(mark: str) -> Formula[Array]:
        return Formula(predictor.mark(mark).text, objects([predictor.mark(mark).expected]))

    return _by_threshold(predictor, "flagged", always("yes"), always("no"))


def _by_threshold(
    predictor: Predictor, name: str, if_flagged: Formula[Array], if_not: Formula[Array]
) -> Column:
    is_counted = f"AND([threshold_ok],ISNUMBER([{amounts_of(predictor).first_column}]))"
    is_flagged = f"[sorted.score_level:same]{predictor.flags_if}{threshold_level(predictor)}"
    text = f'IF({is_counted},IF({is_flagged},{if_flagged.text},{if_not.text}),"")'
    flagged = predictor.scale.flags(predictor.table.scores, predictor.inputs["threshold"])
    expected = np.where(flagged, if_flagged.expected, if_not.expected)
    if not threshold_ok(predictor).holds:
        expected[:] = ""
    return Column(name, Formula(text, predictor.in_order(expected, "")), "word", 9.5)


def _highlights(predictor: Predictor, columns: list[Column], looks: dict[str, str]) -> tuple[Highlight, ...]:
    """Shades ties, greys the steps that hold nothing, and gives each outcome its look in `looks`.

    Each has columns of its own, since LibreOffice does not combine rules on ranges that overlap.
    """
    highlights = []
    if order_of(predictor).ties_show:
        is_tied = 'AND([score]<>"",OR([score]=[score:below],AND([score]=[score:above],[score:above]<>"")))'
        highlights.append(Highlight(is_tied, "tie", (columns[0].name, columns[2].name)))
    highlights.append(Highlight(f'[{amounts_of(predictor).first_column}]=""', "unused", ("tp", "j")))
    for mark, look in looks.items():
        highlights.append(Highlight(f"[.]={predictor.mark(mark).text}", look, (columns[-1].name,)))
    return tuple(highlights)
