"""The results that the Checks sheet holds Python's values for."""

from dataclasses import astuple

from roc_workbook.stats.analysis import Analysis
from roc_workbook.stats.uncertainty import (
    hanley_mcneil_applies,
    hanley_mcneil_se,
    logit_interval,
    plain_interval,
    z_value,
)

COUNTS = ("true_positives", "false_positives", "false_negatives", "true_negatives")
INTERVALS = ("delong_lower", "delong_upper", "logit_lower", "logit_upper")


def headline_figures(analysis: Analysis, threshold: float, confidence: float) -> dict[str, float]:
    """Those that are defined for these cases."""
    if not analysis.ready:
        return {}
    curve, se = analysis.curve, analysis.delong.se
    figures = {
        "roc_auc": curve.auc,
        "gini": curve.gini,
        "total_positives": curve.total_positives,
        "total_negatives": curve.total_negatives,
        "pairs_won": curve.pairs_won,
        "pairs_tied": curve.pairs_tied,
        "best_cutoff": float(curve.cutoffs[analysis.best_point]),
        "youden_j": float(curve.j.max()),
        "ks_statistic": curve.ks_statistic,
        "average_precision": curve.average_precision,
        **dict(zip(COUNTS, astuple(analysis.confusion(threshold)), strict=True)),
    }
    if analysis.delong.estimable:
        margin = z_value(confidence) * se
        ends = (*plain_interval(curve.auc, margin), *logit_interval(curve.auc, margin))
        figures |= {"delong_se": se, **dict(zip(INTERVALS, ends, strict=True))}
    if hanley_mcneil_applies(curve):
        figures["hanley_mcneil_se"] = hanley_mcneil_se(curve)
    return figures
