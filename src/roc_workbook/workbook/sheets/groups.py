"""Each group's own AUC, from one walk that is sorted by group and score."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Array, objects, padded
from roc_workbook.layout.blocks import Axis, Chart, Column, Formula, Series, Sheet
from roc_workbook.stats.order import Order
from roc_workbook.workbook.helpers.chart_points import OFF_CHART
from roc_workbook.workbook.helpers.intake import SIDES, side_at
from roc_workbook.workbook.model import Model, text_width
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.sheets.uncertainty import standard_error, variance_of_mean

_CHART_ROW = 300
# More than the rows of any sheet, so that a group and a rank make one key.
_ROWS = 10_000_000


def groups_sheet(models: Sequence[Model], helpers: Helpers) -> Sheet:
    first = models[0]
    whole = Page(first, "groups", (text_width(objects(first.table.groups), 14), 10, 10, *[13] * 7), (2, 1, 7))
    whole.open(whole.word("intro", column=first.plan.source.columns.get("group", "")))
    for page in whole.each(models):
        model, tables = page.model, helpers.tables.of(page.model)
        columns = _columns(model)
        page.headers(columns, names={"name": first.plan.source.columns.get("group", "")})
        page.table("groups", columns)
        page.gap()
        page.result("group_mean_auc", "AVERAGE([groups.roc_auc])", "rate key")
        page.result("group_sd_auc", "STDEV([groups.roc_auc])")
        page.repeat("roc_auc", rule=page.word("pooled"))
        series = Series(
            page.word("legend"),
            "[groups.name]",
            "[group_sums.y]",
            "positives",
            "interval",
            ("[group_sums.down]", "[group_sums.up]"),
        )
        page.chart(
            Chart(
                page.word("chart"),
                Axis(page.word("axis")),
                Axis(page.word("auc"), step=0.1),
                (series,),
                0,
                280,
                by_category=True,
            )
        )
        page.add(height=_CHART_ROW)
        tables.working("group_sums", _sums(model))
        tables.working("by_group", _walk(model))
    return whole.sheet()


def _columns(model: Model) -> list[Column]:
    figures = model.result("groups")

    def column(name: str, text: str, style: str = "rate", otherwise: str = "not_estimable") -> Column:
        formula = Formula(
            model.or_else(text, 0, otherwise).text, model.marks_where(figures[name].astype(float), otherwise)
        )
        return Column(name, formula, style, defined_name=f"groups_{name}")

    def when_ready(column: Column) -> Column:
        assert isinstance(column.content, Formula)
        text = model.when_ready(column.content.text, 0).text
        return Column(
            column.name, Formula(text, column.values), column.style, defined_name=column.defined_name
        )

    positives, negatives = (f"[group_sums.{side}_cases:same]" for side in SIDES)
    variance = "+".join(
        variance_of_mean(f"[group_sums.{side}_squares:same]", f"[group_sums.{side}s:same]", cases)
        for side, cases in zip(SIDES, (positives, negatives), strict=True)
    )
    margin = "[z_value]*[delong_se]/([roc_auc]*(1-[roc_auc]))"
    first, first_se = "INDEX([groups.roc_auc],1)", "INDEX([groups.delong_se],1)"
    z = f'IF([group_sums.number:same]=1,"",({first}-[roc_auc])/SQRT({first_se}^2+[delong_se]^2))'
    columns = [
        Column("name", objects(model.table.groups), "word strong"),
        when_ready(column("cases", f"{positives}+{negatives}", "count")),
        when_ready(column("positives", positives, "count")),
        when_ready(
            column(
                "roc_auc",
                "[group_sums.won:same]/([group_sums.positives:same]*[group_sums.negatives:same])",
                "rate key",
                "one_class",
            )
        ),
        column("delong_se", standard_error(variance, model), "fine"),
        column("logit_lower", f"[roc_auc]/([roc_auc]+(1-[roc_auc])*EXP({margin}))"),
        column("logit_upper", f"[roc_auc]/([roc_auc]+(1-[roc_auc])*EXP(-{margin}))"),
        column("gini", "2*[roc_auc]-1", otherwise="undefined"),
        column("z", z),
        column("p_value", 'IF([z]="","",2*NORMSDIST(-ABS([z])))', "p_value"),
    ]
    for test in columns[-2:]:
        test.values[0] = ""
    return columns


def _by_group(model: Model, values: Array) -> Array:
    return np.bincount(model.table.entries["group"], values, len(model.table.groups) + 1)[1:]


def _shares(model: Model) -> dict[str, Array]:
    """For each row of the table: its group's cases ahead of it, ties as half, and what follows from those."""
    table, columns = (
        model.table,
        {name: np.zeros(len(model.table)) for name in ("tp", "fp", "v10", "v01", "auc")},
    )
    members = np.split(
        np.argsort(table.entries["group"], kind="stable"),
        np.cumsum(_by_group(model, np.ones(len(table))))[:-1].astype(int),
    )
    for group, rows in zip(model.analysis.by_group, members, strict=True):
        curve, points = group.curve, group.order.points
        found: tuple[Array | float, ...] = (
            (curve.tp - curve.positives / 2)[points],
            (curve.fp - curve.negatives / 2)[points],
            group.delong.v10,
            group.delong.v01,
            curve.auc,
        )
        for column, values in zip(columns.values(), found, strict=True):
            column[rows] = values
    positives, negatives = table.sides
    return {
        "tp_ahead": columns["tp"],
        "fp_ahead": columns["fp"],
        "won": negatives.amount * columns["tp"],
        "positive_squares": np.nan_to_num(positives.squares * (columns["v10"] - columns["auc"]) ** 2),
        "negative_squares": np.nan_to_num(negatives.squares * (columns["v01"] - columns["auc"]) ** 2),
    }


def _sums(model: Model) -> list[Column]:
    table, figures, shares = model.table, model.result("groups"), _shares(model)

    def summed(name: str, source: str, values: Array) -> Column:
        return Column(
            name,
            Formula(
                f"SUMIF([{source.partition('.')[0]}.group],[number],[{source}])", _by_group(model, values)
            ),
            "plain",
        )

    columns = [Column("number", np.arange(1, len(table.groups) + 1))]
    for name, side in zip(SIDES, table.sides, strict=True):
        cases = Column(f"{name}_cases", Formula(f"[{name}s]", _by_group(model, side.cases)))
        columns += [
            summed(f"{name}s", f"by_group.{name}s", side.amount),
            summed(cases.name, f"sorted.{name}_cases", side.cases) if table.tally.weighted else cases,
            summed(f"{name}_squares", f"by_group.{name}_squares", shares[f"{name}_squares"]),
        ]
    auc = "[groups.roc_auc:same]"
    plotted = {
        "y": (f"0+{auc},{OFF_CHART}", np.nan_to_num(figures["roc_auc"], nan=OFF_CHART)),
        "down": (
            f"{auc}-[groups.logit_lower:same],0",
            np.nan_to_num(figures["roc_auc"] - figures["logit_lower"]),
        ),
        "up": (
            f"[groups.logit_upper:same]-{auc},0",
            np.nan_to_num(figures["logit_upper"] - figures["roc_auc"]),
        ),
    }
    return [
        *columns,
        summed("won", "by_group.won", shares["won"]),
        *(
            Column(name, Formula(f"IFERROR({text})", values), "rate")
            for name, (text, values) in plotted.items()
        ),
    ]


def _walk(model: Model) -> list[Column]:
    table, analysis, shares = model.table, model.analysis, _shares(model)
    groups, live = table.entries["group"], not model.plan.fixed
    order = Order.of(-(groups * _ROWS + analysis.order.ranks))
    rows = order.rows

    def column(name: str, text: str, values: Array, style: str = "plain", constant: bool = False) -> Column:
        if constant and not live:
            return Column(name, values[rows])
        shown = padded(values[rows], model.rows, 0)
        return Column(name, Formula(f"IF([place]>[rows_used],0,{text})" if live else text, shown), style)

    def so_far(values: Array) -> Array:
        """Counts that restart with each group."""
        running = np.zeros(len(table))
        for part in np.split(rows, np.flatnonzero(np.diff(groups[rows])) + 1):
            running[part] = np.cumsum(values[part])
        return running

    columns = [Column("place", np.arange(1, model.rows + 1))]
    if live:
        key = f'IF([sorted.source:same]="","",[sorted.group:same]*{_ROWS}+[place])'
        columns.append(
            Column("order", Formula(key, model.in_order(groups * _ROWS + analysis.order.positions)))
        )
    columns += [
        column(
            "step", f"MOD(SMALL([by_group.order],[place]),{_ROWS})", analysis.order.positions, constant=True
        ),
        column("group", "INDEX([sorted.group],[step])", groups, constant=True),
    ]
    if live:
        columns.append(
            column(
                "tie",
                f"[group]*{_ROWS}+INDEX([sorted.rank],[step])",
                groups * _ROWS + analysis.order.ranks,
                "count",
            )
        )
    columns += [
        column("first", "IF([tie]=[tie:above],[first:above],[place])", order.ranks, constant=True),
        column("last", "[first]+COUNTIF([by_group.tie],[tie])-1", order.reaches, constant=True),
    ]
    for name, count, side in zip(SIDES, ("tp", "fp"), table.sides, strict=True):
        at_first = f"INDEX([by_group.{count}],[first])-INDEX([by_group.{name}s],[first])"
        columns += [
            column(f"{name}s", side_at(model, name, "[step]"), side.amount),
            column(count, f"[{name}s]+IF([group]=[group:above],[{count}:above],0)", so_far(side.amount)),
            column(
                f"{count}_ahead", f"({at_first}+INDEX([by_group.{count}],[last]))/2", shares[f"{count}_ahead"]
            ),
        ]
    columns.append(column("won", "[negatives]*[tp_ahead]", shares["won"]))
    placements = (
        "1-[fp_ahead]/INDEX([group_sums.negatives],[group])",
        "[tp_ahead]/INDEX([group_sums.positives],[group])",
    )
    for name, share in zip(SIDES, placements, strict=True):
        squares = side_at(model, name, "[step]", "squares") if table.tally.weighted else f"[{name}s]"
        text = f"IFERROR({squares}*({share}-INDEX([groups.roc_auc],[group]))^2,0)"
        columns.append(column(f"{name}_squares", text, shares[f"{name}_squares"]))
    return columns
