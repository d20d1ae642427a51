"""What other tools may report for the same cases."""

import numpy as np

from roc_workbook.stats.bands import decile_points
from roc_workbook.stats.curve import Curve, ratio
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.ranking import Ranking

# Lets a claim that was rounded at exactly a half match either way.
CLAIM_TOLERANCE = 1e-12
# More decimals than these are noise if the other tool worked in single precision.
TRUSTED_DECIMALS = 6


def conventions(ranked: RankedTable, folded: bool, scoreless: tuple[float, float]) -> dict[str, float]:
    """The AUC by each convention that needs only the cases."""
    curve, table = ranked.curve, ranked.table
    aucs = {
        "standard": curve.auc,
        "reversed": 1 - curve.auc,
        "ties_as_wins": ratio(curve.pairs_won + curve.pairs_tied, curve.total_pairs),
        "ties_as_losses": ratio(curve.pairs_won, curve.total_pairs),
        "deciles": curve.through(decile_points(curve)).auc,
    }
    if table.tally.one_case_per_row and not folded:
        untied = Ranking(ranked.ranking.positions)
        aucs["row_order"] = Curve.of(untied, table.scores, table.positives, table.negatives).auc
    if table.tally.weighted and not folded:
        aucs["unweighted"] = Curve.of(ranked.ranking, table.scores, table.positives, table.negatives).auc
    if any(scoreless):
        extra = (np.append(side.amount, more) for side, more in zip(table.sides, scoreless, strict=True))
        sides, scores = tuple(extra), np.append(table.scores, 0)
        for name, beyond in (("missing_as_lowest", -np.inf), ("missing_as_highest", np.inf)):
            ranking = Ranking.of(np.append(-ranked.ranking.ranks, table.scale.sign * beyond))
            aucs[name] = Curve.of(ranking, scores, *sides).auc
    return aucs


def claim_reach(digits: float) -> float:
    """
    >>> claim_reach(2), claim_reach(8)
    (0.005, 1e-06)
    """
    return 10.0**-TRUSTED_DECIMALS if digits > TRUSTED_DECIMALS else 10.0**-digits / 2
