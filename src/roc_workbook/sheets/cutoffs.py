"""The confusion matrix at every distinct score, and at thresholds of the reader's own."""

from collections.abc import Callable

import numpy as np

from roc_workbook.arrays import Array, Value, is_number, objects, padded
from roc_workbook.layout import Cell, Column, Formula, Highlight, Sheet
from roc_workbook.sheets.choosing import cost_columns
from roc_workbook.sheets.data import score_width
from roc_workbook.sheets.grades import grade_level, score_validation
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.readiness import close_scores
from roc_workbook.stats.cutoffs import best_points
from roc_workbook.stats.order import reaches

# The same in both tables. Dividing whole numbers last makes equal values of J tie exactly.
_RATES = {
    "sensitivity": "[tp]/[total_positives]",
    "specificity": "[tn]/[total_negatives]",
    "precision": "IF([tp]+[fp]=0,{undefined},[tp]/([tp]+[fp]))",
    "j": "([tp]*[total_negatives]-[fp]*[total_positives])/[total_pairs]",
}


def cutoffs_sheet(model: Model) -> Sheet:
    columns = [*_shown_columns(model), *_working_columns(model), *cost_columns(model)]
    page = Page.over(model, "cutoffs", columns)
    page.open(page.word("intro") + (" " + page.word("folded") if model.table.folded else ""))
    printed = page.print_limit(model.point_rows, model.plan.distinct_scores)
    page.headers(columns)
    page.add(Cell(page.word("own"), "section", len(columns)))
    page.table("own", _own_columns(model))
    page.add(Cell(page.word("all"), "section", len(columns)))
    best = Highlight('[mark]<>""', "best", ("cutoff", "mark"))
    page.table("cutoffs", columns, has_start_row=True, highlights=(best,), printed_rows=printed)
    return page.sheet(freeze=True)


def or_undefined(model: Model, values: Array) -> Array:
    return np.where(np.isnan(values), objects([model.mark("undefined").expected]), values)


def _rate_text(model: Model, name: str) -> str:
    return _RATES[name].format(undefined=model.mark("undefined").text)


def _shown_columns(model: Model) -> list[Column]:
    plan, curve, column = model.plan, model.curve, model.per_point
    cutoff = column(
        f"INDEX([roc.{'grade' if plan.grades else 'score'}],[roc_row])", model.shown(curve.cutoffs)
    )
    best = model.mark("best")
    marks = np.where(best_points(curve), objects([best.expected]), "")
    precision = (
        or_undefined(model, curve.precision) if np.isnan(curve.precision[1:]).any() else curve.precision
    )
    rates = {
        "sensitivity": (curve.tpr, 0),
        "specificity": (curve.specificity, 1),
        "precision": (precision, model.mark("undefined").expected),
        "j": (curve.j, 0),
    }
    return [
        Column(
            "cutoff", cutoff, "score", score_width(model), model.cutoffs[0], number_format=plan.score_format
        ),
        Column("tp", column("INDEX([roc.tp],[roc_row])", curve.tp), start=0),
        Column("fp", column("INDEX([roc.fp],[roc_row])", curve.fp), start=0),
        Column("fn", column("[total_positives]-[tp]", curve.fn), start=model["total_positives"]),
        Column("tn", column("[total_negatives]-[fp]", curve.tn), start=model["total_negatives"]),
        *(
            Column(name, column(_rate_text(model, name), values), "rate", 11, start)
            for name, (values, start) in rates.items()
        ),
        Column("mark", column(f'IF([best]="","",{best.text})', marks), "word strong", 12),
    ]


def _working_columns(model: Model) -> list[Column]:
    curve, column, rows = model.curve, model.per_point, model.point_rows
    points = np.arange(curve.distinct_scores + 1)
    roc_row: Array | Formula[Array] = padded(model.fixed_order.last_rows[:rows], rows)
    if not model.plan.fixed:
        roc_row = column("MATCH([number],[roc.point],0)", np.append(0, model.analysis.order.last_rows))
    best = 'IF(AND([j]=[youden_j],[positives]+[negatives]>0),[number],"")'
    columns = [
        model.point_numbers('IF([number:above]<[roc.point:last],[number:above]+1,"")'),
        Column("roc_row", roc_row, "count working", 8),
        Column("positives", column("[tp]-[tp:above]", curve.positives), "count working"),
        Column("negatives", column("[fp]-[fp:above]", curve.negatives), "count working"),
        Column("best", column(best, np.where(best_points(curve), points, np.nan)), "count working", 8),
    ]
    if model.plan.grades:
        columns.append(
            Column("level", column("INDEX([roc.score],[roc_row])", curve.cutoffs), "count working", 8)
        )
    return columns


def _own_columns(model: Model) -> list[Column]:
    typed = model.typed("own_thresholds", objects(model.plan.own_thresholds))
    levels = model.plan.levels(typed).tolist()
    matrices = [model.analysis.confusion(level) if model.is_usable(level) else None for level in levels]

    def column(name: str, text: str, style: str, value: Callable[..., float]) -> Column:
        values = [
            None if matrix is None else or_undefined(model, np.array([value(matrix)]))[0]
            for matrix in matrices
        ]
        return Column(name, Formula(f'IF([level]="","",{text})', objects(values)), style)

    def count(name: str, operator: str, side: str) -> Column:
        text = f"SUMPRODUCT(--([data.score]{operator}[level]),[data.{side}])"
        return column(name, text, "count", lambda matrix: getattr(matrix, name))

    def rate(name: str, attribute: str) -> Column:
        return column(name, _rate_text(model, name), "rate", lambda matrix: getattr(matrix, attribute))

    level = grade_level("[cutoff]")
    if not model.plan.grades:
        level = f'IF(ISNUMBER([cutoff]),IF({close_scores(model, "[cutoff]")}=0,[cutoff],""),"")'
    usable = np.array(
        [np.nan if matrix is None else level for level, matrix in zip(levels, matrices, strict=True)]
    )
    return [
        Column(
            "cutoff", typed, "score input", defined_name="own_thresholds", validation=score_validation(model)
        ),
        count("tp", model.reaches, "positives"),
        count("fp", model.reaches, "negatives"),
        count("fn", model.misses, "positives"),
        count("tn", model.misses, "negatives"),
        rate("sensitivity", "recall"),
        rate("specificity", "specificity"),
        rate("precision", "precision"),
        rate("j", "j"),
        Column("mark", _own_marks(model, typed, usable), "word"),
        Column("level", Formula(f'IF([rows_used]>0,{level},"")', usable), "score working"),
    ]


def _own_marks(model: Model, typed: Array, levels: Array) -> Formula[Array]:
    """Why a threshold has no counts; or, in folded data, the band's edge that it snaps to."""
    unusable = model.mark("unusable")
    text = in_effect(model, "[level]") if model.table.folded else '""'
    expected: list[Value] = []
    for value, level in zip(typed.tolist(), levels.tolist(), strict=True):
        if is_number(level):
            expected.append(cutoff_in_effect(model, level) if model.table.folded else "")
        else:
            expected.append(unusable.expected if value is not None and model.analysis.ready else "")
    otherwise = f'IF(OR([rows_used]=0,ISBLANK([cutoff])),"",{unusable.text})'
    return Formula(f'IF([level]="",{otherwise},{text})', objects(expected))


def in_effect(model: Model, level: str) -> str:
    """A formula for the last cutoff that a threshold reaches, in folded data."""
    reached = f"SUMPRODUCT(--([cutoffs.{model.level_column}]{model.reaches}{level}))"
    return f"INDEX([cutoffs.cutoff:with_start],1+{reached})"


def cutoff_in_effect(model: Model, level: float) -> Value:
    return model.cutoffs[int(reaches(model.curve.cutoffs[1:], level, model.lower).sum())]
