"""A claimed figure against what each common convention would report."""

import numpy as np

from roc_workbook.arrays import Array, objects
from roc_workbook.layout.blocks import Cell, Column, Formula, Highlight, Sheet
from roc_workbook.layout.terms import NOTHING, Test, either, numeric
from roc_workbook.stats import conventions
from roc_workbook.stats.bands import DECILES, decile_points
from roc_workbook.stats.curve import Curve
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.helpers.steps import side_range
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.sheets.bands import decile_step

_AUCS = {
    "standard": "[roc_auc]",
    "reversed": "1-[roc_auc]",
    "ties_as_wins": "([pairs_won]+[pairs_tied])/[total_pairs]",
    "ties_as_losses": "[pairs_won]/[total_pairs]",
    "hard_predictions": "([recall]+[specificity])/2",
    "deciles": "SUM([deciles.area])",
    "mean_of_groups": "[group_mean_auc]",
    "unweighted": "SUM([unweighted.won])/([unweighted.tp:last]*[unweighted.fp:last])",
}


def reconciliation_sheet(predictor: Predictor, helpers: Helpers) -> Sheet:
    study = predictor.plan.study
    page = Page(predictor, "reconciliation", (26, 14, 12, 14, 14, 14, 14), (1, 1, 5))
    page.open()
    working = helpers.section("claim")
    page.entry(study.claim, working, "number")
    page.entry("claimed_digits", working, "digits", "count")
    as_gini, claim = study.claim == "claimed_gini", f"[valid_{study.claim}]"
    page.result("claim_gap", f"{claim}-[{'gini' if as_gini else 'roc_auc'}]", "signed")
    trusted = conventions.TRUSTED_DECIMALS
    reach = f"IF([valid_claimed_digits]+0>{trusted},10^-{trusted},10^-[valid_claimed_digits]/2)+0*{claim}"
    working.figure(
        "claim_reach",
        predictor.or_else(reach, conventions.claim_reach(predictor.inputs["claimed_digits"]), "no_input"),
        "plain",
    )

    keys, matches = list(study.reported), study.claim_matches
    texts = [*(page.word(f"conventions.{key}.verdict") for key in keys), page.word("none")]
    helpers.tables.working("verdicts", [Column("word", objects(texts), "record")])
    found = f"MATCH({predictor.mark('match').text},[match_{keys[0]}:cell]:[match_{keys[-1]}:end],0)"
    first = keys.index(matches[0]) if matches else len(keys)
    working.figure("first_match", Formula(f"IFERROR({found},{len(texts)})", first + 1), "count")
    verdict = either(
        numeric(predictor["claim_reach"]),
        Formula("INDEX([verdicts.word],[first_match])", texts[first]),
        page.say("no_claim"),
    )
    page.gap()
    page.add(
        page.declare(
            "claim_verdict",
            either(predictor.ready, verdict, NOTHING),
            "lead",
            True,
            span=7,
            room_for=max(texts, key=len),
        )
    )

    page.gap()
    headers = ("convention", "gini" if as_gini else "auc", "matches")
    page.add(*(Cell(page.word(key), "header") for key in headers), Cell(page.word("how"), "header", 4))
    formulas = _formulas(predictor, helpers)
    for key, value in study.reported.items():
        text = (
            f"2*({formulas[key]})-1"
            if as_gini and key in formulas
            else formulas.get(key, "[roc_auc]" if as_gini else "[gini]")
        )
        figure = predictor.or_else(text, value)
        near = Test(f"ABS([as_{key}]-{claim})<=[claim_reach]+{conventions.CLAIM_TOLERANCE:G}", key in matches)
        match = either(near, predictor.mark("match"), NOTHING)
        page.add(
            Cell(page.word(f"conventions.{key}.label"), "label"),
            page.declare(f"as_{key}", predictor.when_ready(figure.text, figure.expected), "tiny"),
            page.declare(
                f"match_{key}",
                Formula(f'IFERROR({match.text},"")', match.expected),
                "word strong",
                highlights=(Highlight('[.]<>""', "pass"),),
            ),
            Cell(page.word(f"conventions.{key}.rule"), "rule", 4),
        )
    _deciles(page)
    return page.sheet()


def _formulas(predictor: Predictor, helpers: Helpers) -> dict[str, str]:
    study = predictor.plan.study
    formulas = _AUCS | {
        "row_order": f"SUMPRODUCT({side_range(predictor, 'negative')},[roc.tp])/[total_pairs]"
    }
    if "unweighted" in study.reported:
        helpers.tables.working("unweighted", _unweighted_walk(predictor), has_start_row=True)
    if "missing_as_lowest" in study.reported:
        for side, amount in zip(SIDES, study.design.scoreless, strict=True):
            helpers.cells.figure(f"scoreless_{side}s", amount, "plain")
        tied = "[mann_whitney_u]+[scoreless_positives]*[scoreless_negatives]/2"
        pairs = "([total_positives]+[scoreless_positives])*([total_negatives]+[scoreless_negatives])"
        wins = ["[total_positives]*[scoreless_negatives]", "[scoreless_positives]*[total_negatives]"][
            :: predictor.scale.sign
        ]
        formulas |= {
            f"missing_as_{end}": f"({tied}+{won})/({pairs})"
            for end, won in zip(("lowest", "highest"), wins, strict=True)
        }
    return formulas


def _unweighted_walk(predictor: Predictor) -> list[Column]:
    table, columns = predictor.table, []
    curve = Curve.of(predictor.ranked.ranking, table.scores, table.positives, table.negatives)
    key = predictor.order_key[0]
    for side, name, cases in zip(SIDES, ("tp", "fp"), (table.positives, table.negatives), strict=True):
        so_far = Formula(
            f"SUM([{name}:above],[sorted.unweighted_{side}s:same])", np.cumsum(predictor.in_order(cases, 0))
        )
        waiting = f"IF([{key}:same]=[{key}:below],[{name}_point:above],[{name}])"
        points = Formula(waiting, predictor.by_step(getattr(curve, name))[1:])
        columns += [Column(name, so_far, start=0), Column(f"{name}_point", points, start=0)]
    tp, fp = predictor.by_step(curve.tp), predictor.by_step(curve.fp)
    won = Formula(
        "([fp_point]-[fp_point:above])*([tp_point]+[tp_point:above])/2", np.diff(fp) * (tp[1:] + tp[:-1]) / 2
    )
    return [*columns, Column("won", won, "halves")]


def _deciles(page: Page) -> None:
    predictor = page.predictor
    ends = decile_points(predictor.curve)
    tpr, fpr = predictor.curve.tpr[ends], predictor.curve.fpr[ends]

    def rate(name: str, values: Array) -> Column:
        return Column(name, Formula(f"INDEX([roc.{name}:with_start],[step]+1)", values[1:]), "rate", start=0)

    area = Formula("([fpr]-[fpr:above])*([tpr]+[tpr:above])/2", np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2)
    columns = [
        Column("band", np.arange(1, DECILES + 1)),
        decile_step(predictor, ends),
        rate("tpr", tpr),
        rate("fpr", fpr),
        Column("area", area, "fine"),
    ]
    page.section("deciles")
    page.headers(columns)
    page.table("deciles", columns, has_start_row=True)
