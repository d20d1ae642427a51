"""AUC as the share of pairs that the positive wins."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Array, Ints, padded
from roc_workbook.layout.blocks import Cell, Column, Formula, Highlight, Sheet
from roc_workbook.layout.terms import NOTHING, Test, either, first_of
from roc_workbook.workbook.helpers.steps import tie_ends
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

_GRID_SIDE = 30
# Room for the figures, however small the grid.
_LEAST_COLUMNS = 14


def pairs_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    columns = max(_LEAST_COLUMNS, *(grid_size(predictor)[1] for predictor in predictors))
    width = max(7, *(predictor.score_width - 1 if predictor.scale.grades else 0 for predictor in predictors))
    whole = Page(predictors[0], "pairs", (6, 13, *[width] * columns), (3, 3, _LEAST_COLUMNS - 4))
    whole.open()
    for page in whole.each(predictors, new_pages=any(grid_size(predictors[0]))):
        _figures(page)
        if page.predictor.table.tally.weighted:
            _share_lost(helpers.of(page.predictor).section("lost"))
        if any(grid_size(page.predictor)):
            _grid(page)
    if not any(grid_size(predictors[0])):
        whole.gap()
        whole.line(whole.word("no_grid"), "note")
    return whole.sheet("lesson_tab")


def _figures(page: Page) -> None:
    predictor, amount = page.predictor, page.predictor.amount_style
    pairs = predictor.value("total_positives") * predictor.value("total_negatives")
    page.figure(
        "total_pairs", predictor.or_else("[total_positives]*[total_negatives]", pairs, "not_ready"), amount
    )
    if predictor.table.tally.weighted:
        won = _weighted_pairs(predictor, "positives", "tn")
        tied = _weighted_pairs(predictor, "positives", "negatives")
    else:
        won = "ROUND([total_pairs]*SUMPRODUCT([roc.d_fpr],[roc.tpr:before]),0)"
        tied = "ROUND([total_pairs]*SUMPRODUCT([roc.d_fpr],[roc.tpr]-[roc.tpr:before]),0)"
    page.total("pairs_won", won, amount)
    page.total("pairs_tied", tied, amount)
    page.result("mann_whitney_u", "[pairs_won]+[pairs_tied]/2", "halves", "not_ready")
    page.figure(
        "pair_auc",
        predictor.or_else("[mann_whitney_u]/[total_pairs]", predictor.result("roc_auc"), "not_ready"),
        "rate key",
    )
    page.repeat("roc_auc", "rate key", page.word("trapezoids"))
    page.result("gini", "2*[roc_auc]-1", otherwise="not_ready")


def _weighted_pairs(predictor: Predictor, ones: str, others: str) -> str:
    """A formula for the pairs that two columns of the table `ties` make at the end of each tie."""
    return f"SUMPRODUCT(--{tie_ends(predictor)},[ties.{ones}],[ties.{others}])"


def _share_lost(page: Page) -> None:
    """1 − AUC, from its own pairs. Subtracting an AUC of nearly 1 from 1 would leave only a few digits."""
    predictor = page.predictor
    text = f"({_weighted_pairs(predictor, 'negatives', 'fn')}+[pairs_tied]/2)/[total_pairs]"
    page.figure("share_lost", predictor.when_ready(text, predictor.curve.share_lost), "plain")


def grid_size(predictor: Predictor) -> tuple[int, int]:
    """Room for the positives and for the negatives, with some to spare. (0, 0) where there is no grid."""
    sizes = int(predictor.curve.total_positives), int(predictor.curve.total_negatives)
    if predictor.plan.why_fixed == "folded" or predictor.table.tally.weighted or max(sizes) > _GRID_SIDE:
        return 0, 0
    more = max(predictor.plan.spare_rows, 3)
    return min(_GRID_SIDE, sizes[0] + more), min(_GRID_SIDE, sizes[1] + more)


def _grid(page: Page) -> None:
    """The best positive is at the bottom and the best negative at the left, as on the ROC chart."""
    predictor, (down, across) = page.predictor, grid_size(page.predictor)
    (tp, fp), (key, beats) = predictor.running, predictor.order_key
    own_key, style = key != "roc.score", "word" if predictor.scale.grades else "score"
    fits = Test(f"AND([total_positives]<={down},[total_negatives]<={across})", predictor.ready.holds)
    page.section("grid")
    page.line(
        first_of(
            (fits, page.say("grid_legend")), (predictor.ready, page.say("grid_too_small")), otherwise=NOTHING
        ),
        "note",
    )

    def found(running: Array, length: int, turned: bool) -> tuple[Array, Array, Array, Array]:
        """For each case of a class: its step, its score, what it is compared by, and its rank."""
        steps: Ints = np.searchsorted(running, np.arange(1, running[-1] + 1))[:: -1 if turned else 1]
        rows = predictor.ranked.ranking.rows[steps - 1]
        ranks = predictor.ranked.ranking.ranks[rows]
        columns = (
            steps,
            predictor.score_at(steps),
            ranks if predictor.plan.near_ties else predictor.table.scores[rows],
            ranks,
        )
        one, two, three, four = (padded(column, length) for column in columns)
        return one, two, three, four

    steps, scores, keys, negative_ranks = (column.tolist() for column in found(fp, across, False))
    lines: dict[str, list[Cell]] = {"step": [], "key": [], "score": []}
    for number in range(1, across + 1):
        exists = Test(f"AND([ready],{number}<=[total_negatives])", number <= fp[-1])
        step = Formula(f'1+COUNTIF([roc.fp],"<{number}")', steps[number - 1])
        lines["step"].append(
            page.declare(f"across{number}", either(exists, step, NOTHING), "count grid_place")
        )
        for line, column, value, look in (
            ("key", key, keys, "grid_place"),
            ("score", "roc.score", scores, f"{style} grid_score"),
        ):
            term = either(
                Test(f'[across{number}]=""', not exists.holds),
                NOTHING,
                Formula(f"INDEX([{column}],[across{number}])", value[number - 1]),
            )
            lines[line].append(
                page.declare(
                    f"across_{line}{number}",
                    term,
                    look,
                    number_format=predictor.score_format * (line == "score"),
                )
            )
    page.add(Cell(None), Cell(page.word("step"), "grid_place caption"), *lines["step"])
    if own_key:
        page.add(
            Cell(None),
            Cell(page.word("rank" if predictor.plan.near_ties else "level"), "grid_place caption"),
            *lines["key"],
        )
    page.add(Cell(page.word("step"), "grid_place"), Cell(page.word("corner"), "grid_corner"), *lines["score"])

    own_steps, own_scores, _, positive_ranks = found(tp, down, True)
    case = "[total_positives]-ROWS([step:so_far])+1"
    meets = f'IF([ready],IF({case}>0,1+COUNTIF([roc.tp],"<"&{case}),""),"")'
    score = Formula('IF([step]="","",INDEX([roc.score],[step]))', own_scores)
    columns = [
        Column("step", Formula(meets, own_steps), "count grid_place"),
        Column("score", score, f"{style} grid_score", number_format=predictor.score_format),
    ]
    mine = f"INDEX([{key}],[step])" if own_key else "[score]"
    for number, rank in enumerate(negative_ranks, 1):
        other = f"[across_{'key' if own_key else 'score'}{number}:cell]"
        text = f'IF(OR([score]="",{other}=""),"",IF({mine}{beats}{other},1,IF({mine}={other},0.5,0)))'
        columns.append(
            Column(f"cell{number}", Formula(text, (np.sign(rank - positive_ranks) + 1) / 2), "grid_cell")
        )
    shades = (("[.]=1", "win"), ("[.]=0.5", "draw"), ("ISNUMBER([.])", "loss"))
    page.table(
        "grid",
        columns,
        highlights=tuple(Highlight(test, look, ("cell1", f"cell{across}")) for test, look in shades),
    )
