"""Each group's own AUC, and its test against the first group."""

import numpy as np

from roc_workbook.arrays import Array
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.uncertainty import logit_interval, two_sided_p, z_score


def group_columns(ranked: RankedTable, z: float) -> dict[str, Array]:
    groups = ranked.by_group
    positives, negatives = np.array([[side.cases.sum() for side in g.table.sides] for g in groups]).T
    aucs, errors = np.array([(group.curve.auc, group.delong.se) for group in groups]).T
    lower, upper = np.array([logit_interval(auc, z * se) for auc, se in zip(aucs, errors, strict=True)]).T
    weighted = ranked.table.tally.weighted
    later = zip(aucs[0] - aucs[1:], np.hypot(errors[0], errors[1:]), strict=True)
    tests = np.array([np.nan, *(z_score(difference, se, weighted) for difference, se in later)])
    return {
        "cases": positives + negatives,
        "positives": positives,
        "roc_auc": aucs,
        "delong_se": errors,
        "logit_lower": lower,
        "logit_upper": upper,
        "gini": 2 * aucs - 1,
        "z": tests,
        "p_value": np.array([*map(two_sided_p, tests)]),
    }


def group_summary(aucs: Array) -> dict[str, float]:
    known = aucs[~np.isnan(aucs)]
    return {
        "group_mean_auc": float(known.mean()) if len(known) else np.nan,
        "group_sd_auc": float(known.std(ddof=1)) if len(known) > 1 else np.nan,
    }
