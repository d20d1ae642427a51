"""The working behind the test over all groups, and behind the chart of the groups."""

import numpy as np

from roc_workbook.common.arrays import Array, padded
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.stats.groups import LEAST_DEGREES, LEAST_VARIANCE, EqualityTest
from roc_workbook.workbook.helpers.chart_points import OFF_CHART
from roc_workbook.workbook.helpers.group_walk import line_names
from roc_workbook.workbook.page import Helpers
from roc_workbook.workbook.predictor import SIDES, Predictor


def declare_group_test(helpers: Helpers) -> None:
    """Adds each class's pooled variance, and the table `group_test`, with a row for each line of Groups."""
    predictor = helpers.predictor
    test = EqualityTest.of(predictor.ranked)
    page = helpers.section("pooled")
    for side, pooled in zip(SIDES, test.pooled, strict=True):
        size = f"[group_spread.{side}_size]"
        degrees = f"SUMPRODUCT(({size}>0)*({size}-1))"
        squares = f"SUMPRODUCT(({size}-1)*{size}*[group_spread.{side}_variance])"
        text = f'IF({degrees}>{LEAST_DEGREES},{squares}/{degrees},"")'
        page.figure(f"{side}_pooled", Formula(text, "" if np.isnan(pooled) else float(pooled)), "small")

    positives, negatives = (f"[group_spread.{side}_size:same]" for side in SIDES)
    takes_part = f"AND(COUNT([positive_pooled],[negative_pooled])=2,{positives}*{negatives}>0)"
    variance = f"IF({takes_part},[positive_pooled]/{positives}+[negative_pooled]/{negatives},0)"
    common_auc = "SUMPRODUCT([group_test.inverse_variance],[group_test.y])/SUM([group_test.inverse_variance])"
    weight = f"IF([variance]>{LEAST_VARIANCE:G},1/[variance],0)"
    gap = f"IF([inverse_variance]>0,([y]-{common_auc})*SQRT([inverse_variance]),0)"
    lines = len(line_names(predictor))
    columns = [
        *_chart_columns(predictor),
        Column("variance", Formula(variance, padded(test.variances, lines, 0)), "small"),
        Column("inverse_variance", Formula(weight, padded(test.weights, lines, 0)), "plain"),
        Column("from_common", Formula(gap, padded(test.gaps, lines, 0)), "rate"),
    ]
    helpers.tables.working("group_test", columns)


def rows_without_line(predictor: Predictor) -> Formula[int]:
    """How many rows of Data are in new groups for which no spare line was left."""
    return Formula(f'COUNTIF([^rows.group],">{len(line_names(predictor))}")', 0)


def _chart_columns(predictor: Predictor) -> list[Column]:
    """Each group's AUC for the chart, and how far its interval runs down and up from there."""
    results = predictor.result("groups")

    def column(name: str, figure: str, text: str, values: Array, otherwise: int) -> Column:
        filled = np.nan_to_num(padded(values, len(line_names(predictor))), nan=otherwise)
        return Column(name, Formula(f"IF(ISNUMBER({figure}),{text},{otherwise})", filled), "rate")

    auc, lower, upper = (f"[groups.{name}:same]" for name in ("roc_auc", "logit_lower", "logit_upper"))
    aucs = results["roc_auc"]
    return [
        column("y", auc, auc, aucs, OFF_CHART),
        column("down", lower, f"{auc}-{lower}", aucs - results["logit_lower"], 0),
        column("up", upper, f"{upper}-{auc}", results["logit_upper"] - aucs, 0),
    ]
