"""The Pairs sheet: AUC as the share of pairs, of a positive and a negative, that the positive wins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roc_workbook.common.arrays import Array, padded
from roc_workbook.layout.blocks import Cell, Column, Count, Exact, Formula, Highlight, Sheet
from roc_workbook.layout.terms import NOTHING, Test, either, first_of
from roc_workbook.workbook.helpers.amounts import ENDS_TIE, amounts_of
from roc_workbook.workbook.helpers.order import order_key, order_of
from roc_workbook.workbook.page import Helpers, Page, Spans
from roc_workbook.workbook.predictor import Predictor

# The grid of all pairs has room for at most this many cases of each class.
_GRID_SIDE = 30
# Where that allows, it has room for at least this many more than there are now.
_LEAST_SPARE = 3
# The figures need this many of the grid's narrow columns, however small the grid is.
_LEAST_COLUMNS = 14


class _GridSize(NamedTuple):
    """For how many cases of each class a grid has room."""

    positives: int
    negatives: int


class _GridCases(NamedTuple):
    """The cases of one class, in their order along the grid. Each array has NaN in the spare places."""

    steps: Array
    scores: Array
    # The numbers by which the sheet compares the cases, and the ranks by which Python does.
    keys: Array
    ranks: Array


def pairs_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    sizes = [_grid_size(predictor) for predictor in predictors]
    columns = max([_LEAST_COLUMNS, *(size.negatives for size in sizes if size)])
    width = max(7, *(predictor.grade_width - 1 for predictor in predictors))
    sheet = Page(predictors[0], "pairs", (6, 13, *[width] * columns), Spans(3, 3, _LEAST_COLUMNS - 4))
    sheet.open()
    has_grid = sizes[0] is not None
    pages = sheet.each_but_print_first(predictors) if has_grid else sheet.each(predictors, new_pages=False)
    for page, size in zip(pages, sizes, strict=True):
        declare_figures(page, helpers)
        if size:
            _grid(page, size)
    if not has_grid:
        sheet.gap()
        sheet.line(sheet.word("no_grid"), "note")
    return sheet.finished("lesson_tab")


def declare_figures(page: Page, helpers: Helpers) -> None:
    """Declares one predictor's counts of pairs, and the AUC and Gini that follow from them."""
    predictor = page.predictor
    amounts = amounts_of(predictor)
    if predictor.table.tally.weighted:
        won = _weighted_pairs("positives", "tn")
        tied = _weighted_pairs("positives", "negatives")
        _declare_share_lost(helpers.of(predictor).section("lost"))
    else:
        won, tied = order_of(predictor).pair_counts(helpers.tables.of(predictor))

    pairs = amounts.kind(
        "[total_positives]*[total_negatives]",
        predictor.value("total_positives") * predictor.value("total_negatives"),
    )
    page.figure("total_pairs", predictor.or_else(pairs, "not_ready"), amounts.style)
    page.result_when_ready("pairs_won", won, amounts.style, amounts.kind)
    page.result_when_ready("pairs_tied", tied, amounts.style, amounts.kind)
    page.result("mann_whitney_u", "[pairs_won]+[pairs_tied]/2", "halves", "not_ready")
    auc = Formula("[mann_whitney_u]/[total_pairs]", predictor.result("roc_auc"))
    page.figure("pair_auc", predictor.or_else(auc, "not_ready"), "rate key")
    page.repeat("roc_auc", "rate key", page.word("trapezoids"))
    page.result("gini", "2*[roc_auc]-1", otherwise="not_ready")


def _weighted_pairs(ones: str, others: str) -> str:
    """A formula for the pairs that two columns of the table `ties` make at the end of each tie."""
    return f"SUMPRODUCT(--{ENDS_TIE},[ties.{ones}],[ties.{others}])"


def _declare_share_lost(page: Page) -> None:
    """1 − AUC, from its own pairs. Subtracting an AUC of nearly 1 from 1 would leave only a few digits."""
    predictor = page.predictor
    text = f"({_weighted_pairs('negatives', 'fn')}+[pairs_tied]/2)/[total_pairs]"
    page.figure("share_lost", predictor.when_ready(Formula(text, predictor.curve.share_lost)), "plain")


# The grid


def _grid_size(predictor: Predictor) -> _GridSize | None:
    """None where there is no grid, because the cases are too many or do not each count for one."""
    positives = int(predictor.curve.total_positives)
    negatives = int(predictor.curve.total_negatives)
    if predictor.plan.folded or predictor.table.tally.weighted or max(positives, negatives) > _GRID_SIDE:
        return None
    spare = max(predictor.plan.spare_rows, _LEAST_SPARE)
    return _GridSize(min(_GRID_SIDE, positives + spare), min(_GRID_SIDE, negatives + spare))


def _grid(page: Page, size: _GridSize) -> None:
    """A cell for each pair: 1 if the positive wins, 0.5 for a tie, and 0 if it loses.

    The best positive is at the bottom and the best negative at the left, so that the wins have the shape of
    the area under the curve.
    """
    predictor = page.predictor
    page.section("grid")
    fits = f"AND([total_positives]<={size.positives},[total_negatives]<={size.negatives})"
    note = first_of(
        (Test(fits, predictor.ready.holds), page.say("grid_legend")),
        (predictor.ready, page.say("grid_too_small")),
        otherwise=NOTHING,
    )
    page.line(note, "note")

    negatives = _grid_cases(predictor, "negative", size.negatives)
    positives = _grid_cases(predictor, "positive", size.positives)
    _negatives_across(page, negatives)
    columns = [*_positives_down(predictor, positives), *_pair_columns(predictor, positives, negatives)]
    cells = ("cell1", f"cell{size.negatives}")
    shades = (
        Highlight("[.]=1", "win", cells),
        Highlight("[.]=0.5", "draw", cells),
        Highlight("ISNUMBER([.])", "loss", cells),
    )
    page.table("grid", columns, highlights=shades)


def _grid_cases(predictor: Predictor, side: str, room: int) -> _GridCases:
    # The k-th case of a class is at the first step at which the class's running total is k or more.
    so_far = predictor.running_total(side)
    steps = np.searchsorted(so_far, np.arange(1, so_far[-1] + 1))
    if side == "positive":
        steps = steps[::-1]
    rows = predictor.ranking.rows[steps - 1]
    return _GridCases(
        steps=padded(steps, room),
        scores=padded(predictor.score_at(steps), room),
        keys=padded(order_key(predictor).values[rows], room),
        ranks=padded(predictor.ranking.ranks[rows], room),
    )


def _negatives_across(page: Page, negatives: _GridCases) -> None:
    """Adds the rows above the grid: each negative's step, its key if that is not its score, and its score."""
    predictor = page.predictor
    step_cells = []
    key_cells = []
    score_cells = []
    cases = zip(negatives.steps.tolist(), negatives.keys.tolist(), negatives.scores.tolist(), strict=True)
    for number, (step, key, score) in enumerate(cases, 1):
        exists = Test(f"AND([ready],{number}<=[total_negatives])", not np.isnan(step))
        step_term = either(exists, Count(f'1+COUNTIF([roc.fp],"<{number}")', step), NOTHING)
        step_cells.append(page.declare(f"across{number}", step_term, "count grid_place"))

        is_spare = Test(f'[across{number}]=""', not exists.holds)
        key_term = either(is_spare, NOTHING, Exact(f"INDEX([sorted.order_key],[across{number}])", key))
        key_cells.append(page.declare(f"across_key{number}", key_term, "grid_place"))

        score_term = either(is_spare, NOTHING, Exact(f"INDEX([roc.score],[across{number}])", score))
        style = f"{predictor.score_style} grid_score"
        score_cells.append(
            page.declare(f"across_score{number}", score_term, style, number_format=predictor.score_format)
        )

    page.add(Cell(None), Cell(page.word("step"), "grid_place caption"), *step_cells)
    key_name = order_key(predictor).name
    if key_name != "score":
        page.add(Cell(None), Cell(page.word(key_name), "grid_place caption"), *key_cells)
    page.add(Cell(page.word("step"), "grid_place"), Cell(page.word("corner"), "grid_corner"), *score_cells)


def _positives_down(predictor: Predictor, positives: _GridCases) -> list[Column]:
    """The columns to the left of the grid: each positive's step, and its score."""
    # The first row has the last positive, the second row the one before it, and so on.
    case = "[total_positives]-ROWS([step:so_far])+1"
    step = Count(f'IF([ready],IF({case}>0,1+COUNTIF([roc.tp],"<"&{case}),""),"")', positives.steps)
    score = Exact('IF([step]="","",INDEX([roc.score],[step]))', positives.scores)
    return [
        Column("step", step, "count grid_place"),
        Column("score", score, f"{predictor.score_style} grid_score", number_format=predictor.score_format),
    ]


def _pair_columns(predictor: Predictor, positives: _GridCases, negatives: _GridCases) -> list[Column]:
    key = order_key(predictor)
    positive = "[score]" if key.name == "score" else "INDEX([sorted.order_key],[step])"
    row_above = "across_score" if key.name == "score" else "across_key"
    columns = []
    for number, rank in enumerate(negatives.ranks.tolist(), 1):
        negative = f"[{row_above}{number}:cell]"
        outcome = f"IF({positive}{key.beats}{negative},1,IF({positive}={negative},0.5,0))"
        # The sign is 1 where the positive ranks ahead, 0 for a tie, and −1 where it ranks behind.
        expected = (np.sign(rank - positives.ranks) + 1) / 2
        formula = Formula(f'IF(OR([score]="",{negative}=""),"",{outcome})', expected)
        columns.append(Column(f"cell{number}", formula, "grid_cell"))
    return columns
