"""The walk down the sorted rows that draws the curve, and the trapezoids under it."""

import numpy as np

from roc_workbook.arrays import Array, Value, objects, padded, repeat_last
from roc_workbook.layout import Column, Formula, Highlight, Sheet
from roc_workbook.sheets.data import score_width, text_width
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.terms import NOTHING, Test, either, gated
from roc_workbook.text import cell_text


def roc_sheet(model: Model) -> Sheet:
    plan, curve = model.plan, model.curve
    columns = [*_sorted_rows(model), *_walk(model), *_working(model)]
    page = Page.over(model, "roc", columns, label=3, figure=2)
    page.open()
    page.figure("roc_auc", gated("SUM([roc.area])", curve.auc, model.ready), "rate key", page.word("sum"))
    printed = page.print_limit(plan.rows, plan.filled_rows)
    names = {role: name for role, name in model.record.provenance.columns.items() if role in ("id", "label")}
    page.headers(columns, names=names | {"grade" if plan.grades else "score": plan.name})
    # Over two separate ranges, since LibreOffice does not combine rules on ranges that overlap.
    left, right = ("step", "last"), ("tpr", columns[-1].name)
    tied = "OR([rank]=[rank:above],[rank]=[rank:below])"
    highlights = (
        Highlight('[step]=""', "unused", left),
        Highlight(f'AND([step]<>"",{tied},MOD([point:above],2)=0)', "tie", left),
        Highlight(f'AND([step]<>"",{tied})', "other_tie", left),
        Highlight('[step]=""', "unused", right),
        Highlight("[step]=[rows_flagged]", "threshold_row", right),
    )
    page.table("roc", columns, has_start_row=True, highlights=highlights, printed_rows=printed)
    return page.sheet(freeze=True)


def _fetched(model: Model, name: str, values: Array, fill: Value = np.nan, tail: str = "") -> Formula[Array]:
    """A column of Data, in sorted order."""
    unused = "0" if fill == 0 else '""'
    text = f'IF([step]="",{unused},INDEX([data.{name}],[source]){tail})'
    return Formula(text, padded(values[model.analysis.sorted_rows], model.plan.rows, fill))


def _sorted_rows(model: Model) -> list[Column]:
    plan, table, analysis = model.plan, model.table, model.analysis
    steps = padded(np.arange(1, analysis.rows_used + 1), plan.rows)
    step = Formula('IF([step:above]<[rows_used],[step:above]+1,"")', steps)
    source: Array | Formula[Array]
    score: Array | Formula[Array]
    rank: Array | Formula[Array]
    if plan.fixed:
        rows = model.fixed_order.rows
        source, rank = rows + 1, model.fixed_order.ranks[rows]
        score = model.typed("sorted_scores", table.scores[rows])
    else:
        found = padded(analysis.sorted_rows + 1, plan.rows)
        source = Formula('IF([step]="","",MATCH([step],[data.position],0))', found)
        score = _fetched(model, "score", table.scores)
        rank = _fetched(model, "rank", analysis.by_table_row(analysis.order.ranks))

    columns = [Column("step", step, width=8, start=0), Column("source", source, "count working", 8)]
    if table.ids is not None and (plan.id_name or plan.rows > plan.filled_rows):
        ids = objects([*map(cell_text, table.ids.tolist())])
        columns.append(Column("id", _fetched(model, "id", ids, tail='&""'), "word", text_width(ids, 8)))
    elif table.ids is not None:
        columns.append(Column("id", _fetched(model, "id", table.ids), "line working", 8))
    for role in ("label", "grade"):
        if role in plan.roles:
            values = table.entries[role]
            columns.append(Column(role, _fetched(model, role, values), "word", text_width(values)))
    start = model.word("roc.start")
    width = 8 if plan.grades else score_width(model)
    return [
        *columns,
        Column(
            "score", score, "score", width, start, "sorted_scores" if plan.fixed else "", plan.score_format
        ),
        Column("rank", rank, width=8),
        Column("positives", _fetched(model, "positives", table.positives, 0), width=9.5),
        Column("negatives", _fetched(model, "negatives", table.negatives, 0), width=9.5),
    ]


def _points(model: Model) -> Array:
    """The point of the curve that the walk has reached, from the start row on."""
    return repeat_last(np.append(0, np.cumsum(model.analysis.order.ends_tie)), model.plan.rows + 1)


def _walk(model: Model) -> list[Column]:
    rows, curve, order = model.plan.rows, model.curve, model.analysis.order
    yes, no = model.mark("yes"), model.mark("no")
    tpr, fpr = curve.tpr[_points(model)], curve.fpr[_points(model)]
    average, widths = (tpr[1:] + tpr[:-1]) / 2, np.diff(fpr)
    ends = padded(objects([no.expected, yes.expected])[order.ends_tie * 1], rows)

    def cumulative(name: str, side: str, cases: Array) -> Column:
        sums = repeat_last(np.append(0, np.cumsum(cases[model.analysis.sorted_rows])), rows + 1)[1:]
        return Column(name, Formula(f"[{name}:above]+[{side}]", sums), width=11.5, start=0)

    def rate(name: str, count: str, total: str, values: Array) -> Column:
        text = f"IF([last]={yes.text},[{count}]/[{total}],[{name}:above])"
        return Column(name, Formula(text, values[1:]), "rate", 11, start=0)

    return [
        cumulative("tp", "positives", model.table.positives),
        cumulative("fp", "negatives", model.table.negatives),
        Column(
            "last", Formula(f'IF([step]="","",IF([rank]=[rank:below],{no.text},{yes.text}))', ends), "word"
        ),
        rate("tpr", "tp", "total_positives", tpr),
        rate("fpr", "fp", "total_negatives", fpr),
        Column("d_fpr", Formula("[fpr]-[fpr:above]", widths), "rate", number_format=_fine_format(model)),
        Column("average_tpr", Formula("([tpr]+[tpr:above])/2", average), "rate"),
        Column(
            "area",
            Formula("[d_fpr]*[average_tpr]", widths * average),
            "fine strong",
            11,
            number_format=_fine_format(model),
        ),
    ]


def _fine_format(model: Model) -> str:
    """Enough decimals for the step of a single case to show."""
    return "0." + "0" * max(4, len(str(model.plan.filled_rows)) + 2) if model.plan.filled_rows > 99 else ""


def _working(model: Model) -> list[Column]:
    plan, here = model.plan, model.mark("threshold")
    marks = np.where(np.arange(1, plan.rows + 1) == model.rows_flagged, objects([here.expected]), "")
    at_start = either(Test("[rows_flagged]=0", model.rows_flagged == 0), here, NOTHING)
    point = Formula(f"[point:above]+IF([last]={model.mark('yes').text},1,0)", _points(model)[1:])
    columns = [
        Column(
            "marker", Formula(f'IF([step]=[rows_flagged],{here.text},"")', marks), "word strong", 12, at_start
        ),
        Column("point", point, "count working", 8, start=0),
    ]
    if plan.fixed:
        same = ~np.isin(model.fixed_order.rows, model.table.changed_rows) * 1
        text = "IFERROR(IF(INDEX([data.score],[source])=[score],1,0),0)"
        columns.append(Column("unchanged", Formula(text, same), "count working", 11))
    return columns
