"""AUC as the share of pairs that the positive wins."""

import numpy as np

from roc_workbook.arrays import Array, Floats, Ints, padded
from roc_workbook.layout import Cell, Column, Formula, Highlight, Sheet
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.terms import NOTHING, Test, all_of, either, first_of, gated, one_if

_CELL_WIDTH = 6.0
# Room for the figures, however small the grid.
_LEAST_COLUMNS = 14


def pairs_sheet(model: Model) -> Sheet:
    side, curve, ready = model.plan.grid_side, model.curve, model.ready
    columns = max(side, _LEAST_COLUMNS)
    page = Page(model, "pairs", (7, 13, *[_CELL_WIDTH] * columns), (3, 3, _LEAST_COLUMNS - 4))
    page.open()
    for name, side_name, total in (
        ("total_positives", "positives", curve.total_positives),
        ("total_negatives", "negatives", curve.total_negatives),
    ):
        page.figure(name, gated(f"SUM([data.{side_name}])", total, ready), "count")
    page.figure(
        "total_pairs", gated("[total_positives]*[total_negatives]", curve.total_pairs, ready), "count"
    )
    won, tied = (f"SUMPRODUCT([cutoffs.positives],[cutoffs.{other}])" for other in ("tn", "negatives"))
    page.figure("pairs_won", gated(won, curve.pairs_won, ready), "count")
    page.figure("pairs_tied", gated(tied, curve.pairs_tied, ready), "count")
    u = curve.pairs_won + curve.pairs_tied / 2
    page.figure("mann_whitney_u", gated("[pairs_won]+[pairs_tied]/2", u, ready), "halves")
    page.figure("pair_auc", gated("[mann_whitney_u]/[total_pairs]", curve.auc, ready), "rate key")
    page.repeat("roc_auc", "rate key", page.word("trapezoids"))
    page.figure("gini", gated("2*[roc_auc]-1", curve.gini, ready))
    if side:
        _grid(page, side)
    else:
        page.gap()
        page.line(page.word("no_grid"), "note")
    return page.sheet()


def point_of_case(count: str, case: str) -> str:
    """A formula for the point at which the walk meets the n-th positive (`tp`) or negative (`fp`)."""
    return f"1+SUMPRODUCT(--([cutoffs.{count}]<{case}))"


def points_of_cases(counts: Ints, cases: Array) -> Ints:
    return np.searchsorted(counts, cases)


def _grid(page: Page, side: int) -> None:
    model, curve = page.model, page.model.curve
    largest = max(curve.total_positives, curve.total_negatives)
    fits = all_of(
        model.ready.test, Test(f"MAX([total_positives],[total_negatives])<={side}", largest <= side)
    )
    shown = Test("[grid_shown]=1", fits.holds)
    page.section("grid")
    note = first_of(
        (shown, page.say("grid_note")), (model.ready.test, page.say("grid_too_small")), otherwise=NOTHING
    )
    page.line(note, "note")

    def points(counts: Ints) -> Ints:
        return points_of_cases(counts, np.arange(1, counts[-1] * fits.holds + 1))

    # The best positive is at the bottom and the best negative at the left, as on the ROC chart.
    down, across = padded(points(curve.tp)[::-1], side), padded(points(curve.fp), side)
    places, scores, kind = [], [], "word" if model.plan.grades else "score"
    for number, (point, score) in enumerate(
        zip(across.tolist(), _cutoffs(model, across).tolist(), strict=True), 1
    ):
        exists = all_of(shown, Test(f"{number}<=[total_negatives]", point == point))
        place = either(exists, Formula(point_of_case("fp", str(number)), point), NOTHING)
        places.append(page.declare(f"across{number}", place, "count grid_place", local=True))
        score_term = either(
            Test(f'[across{number}]=""', point != point),
            NOTHING,
            Formula(f"INDEX([cutoffs.cutoff],[across{number}])", score),
        )
        scores.append(Cell(score_term, f"{kind} grid_score", number_format=model.plan.score_format))
    switch = page.declare("grid_shown", one_if(fits), "count unused", local=True)
    page.add(switch, Cell(page.word("negative_place"), "grid_place caption"), *places)
    page.add(Cell(page.word("place"), "grid_place"), Cell(page.word("corner"), "grid_corner"), *scores)

    case = "[total_positives]-ROWS([place:so_far])+1"
    columns = [
        Column(
            "place",
            Formula(f'IF({shown.text},IF({case}>0,{point_of_case("tp", case)},""),"")', down),
            "count grid_place",
        ),
        Column(
            "score",
            Formula('IF([place]="","",INDEX([cutoffs.cutoff],[place]))', _cutoffs(model, down)),
            f"{kind} grid_score",
            number_format=model.plan.score_format,
        ),
    ]
    for number, point in enumerate(across, 1):
        other = f"[across{number}]"
        text = f'IF(COUNT([place],{other})<2,"",IF([place]<{other},1,IF([place]={other},1/2,0)))'
        columns.append(Column(f"cell{number}", Formula(text, (np.sign(point - down) + 1) / 2), "grid_cell"))
    cells = ("cell1", f"cell{side}")
    shades = (("[.]=1", "win"), ("[.]=1/2", "draw"), ("ISNUMBER([.])", "loss"))
    highlights = tuple(Highlight(test, style, cells) for test, style in shades)
    page.table("grid", columns, highlights=highlights, printed_rows=side)


def _cutoffs(model: Model, points: Floats) -> Array:
    return model.shown(model.curve.cutoffs[np.nan_to_num(points).astype(int)])
