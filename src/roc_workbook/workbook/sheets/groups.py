"""Each group's own AUC, from one walk that is sorted by group and score."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Array, objects, padded
from roc_workbook.layout.blocks import Axis, Chart, Column, Formula, Series, Sheet
from roc_workbook.layout.terms import Test, either, whole
from roc_workbook.stats.curve import ratios
from roc_workbook.stats.ranking import Ranking
from roc_workbook.text import cell_text
from roc_workbook.workbook.helpers.chart_points import OFF_CHART
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.helpers.intake import KEY_BASE
from roc_workbook.workbook.helpers.new_groups import group_name
from roc_workbook.workbook.helpers.steps import side_at, sums_within
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor, text_width
from roc_workbook.workbook.sheets.uncertainty import standard_error, z_score

_CHART_ROW = 300


def groups_sheet(predictors: Sequence[Predictor], helpers: Helpers) -> Sheet:
    first = predictors[0]
    sheet = Page(first, "groups", (text_width(objects(first.table.groups), 14), 10, 10, *[13] * 7), (2, 1, 7))
    sheet.open(sheet.word("intro", column=first.plan.source.columns.get("group", "")))
    for page in sheet.each(predictors):
        predictor, tables = page.predictor, helpers.tables.of(page.predictor)
        columns = _columns(predictor)
        page.headers(columns, names={"name": first.plan.source.columns.get("group", "")})
        page.table("groups", columns)
        if predictor.plan.spare_groups:
            _about_spare_lines(page)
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
        tables.working("group_sums", _sums(predictor))
        tables.working("by_group", _walk(predictor))
    return sheet.sheet()


def _lines(predictor: Predictor) -> int:
    return len(predictor.table.groups) + predictor.plan.spare_groups


def _about_spare_lines(page: Page) -> None:
    """Says what they are for, or that they have run out."""
    rows = Formula(f'COUNTIF([^rows.group],">{_lines(page.predictor)}")', 0)
    run_out = page.say("no_lines_left", rows=whole(rows))
    page.line(either(Test(f"{rows.text}>0", False), run_out, page.say("spare_lines")), "note")


def _names(predictor: Predictor) -> Array:
    return padded(objects([*map(cell_text, predictor.table.groups)]), _lines(predictor), "")


def _columns(predictor: Predictor) -> list[Column]:
    figures = predictor.result("groups")

    def column(
        name: str, text: str, style: str = "rate", otherwise: str = "not_estimable", from_sums: bool = False
    ) -> Column:
        """A figure that comes straight from the sums on Helpers has to wait until the data is ready."""
        text = predictor.or_else(text, 0, otherwise).text
        if from_sums:
            text = predictor.when_ready(text, 0).text
        if predictor.plan.spare_groups:
            text = f'IF([name]="","",{text})'
        values = padded(predictor.marks_where(figures[name].astype(float), otherwise), _lines(predictor), "")
        return Column(name, Formula(text, values), style, defined_name=f"groups_{name}")

    positives, negatives = (f"[group_sums.{side}_cases:same]" for side in SIDES)
    variance = "+".join(
        f"[group_sums.{side}_squares:same]*{cases}/({cases}-1)"
        for side, cases in zip(SIDES, (positives, negatives), strict=True)
    )
    auc = "[group_sums.won:same]/([group_sums.positives:same]*[group_sums.negatives:same])"
    margin = "[z_value]*[delong_se]/([roc_auc]*(1-[roc_auc]))"
    first, first_se = "INDEX([groups.roc_auc],1)", "INDEX([groups.delong_se],1)"
    z = z_score(predictor, f"({first}-[roc_auc])", f"SQRT({first_se}^2+[delong_se]^2)")
    names = (
        Formula("[group_sums.name:same]", _names(predictor))
        if predictor.plan.spare_groups
        else _names(predictor)
    )
    columns = [
        Column("name", names, "word strong"),
        column("cases", f"{positives}+{negatives}", "count", from_sums=True),
        column("positives", positives, "count", from_sums=True),
        column(
            "roc_auc",
            f"IF([cases]=0,{predictor.mark('no_cases').text},{auc})",
            "rate key",
            "one_class",
            from_sums=True,
        ),
        column("delong_se", standard_error(variance, predictor), "fine"),
        column("logit_lower", f"[roc_auc]/([roc_auc]+(1-[roc_auc])*EXP({margin}))"),
        column("logit_upper", f"[roc_auc]/([roc_auc]+(1-[roc_auc])*EXP(-{margin}))"),
        column("gini", "2*[roc_auc]-1", otherwise="undefined"),
        column("z", f'IF([group_sums.number:same]=1,"",{z})'),
        column("p_value", 'IF([z]="","",2*NORMSDIST(-ABS([z])))', "p_value"),
    ]
    columns[3].values[np.flatnonzero(figures["cases"] == 0)] = predictor.mark("no_cases").expected
    for test in columns[-2:]:
        test.values[0] = ""
    return columns


def _by_group(predictor: Predictor, values: Array) -> Array:
    return np.bincount(predictor.table.entries["group"], values, _lines(predictor) + 1)[1:]


def _shares(predictor: Predictor) -> dict[str, Array]:
    """For each row: its group's cases ahead of it, ties as half, and its part in the variance."""
    names = ("tp_ahead", "fp_ahead", "positive_squares", "negative_squares")
    columns = {name: np.zeros(len(predictor.table)) for name in names}
    for group, rows in zip(predictor.ranked.by_group, predictor.ranked.group_rows, strict=True):
        curve, points, delong = group.curve, group.ranking.points, group.delong
        columns["tp_ahead"][rows] = (curve.tp - curve.positives / 2)[points]
        columns["fp_ahead"][rows] = (curve.fp - curve.negatives / 2)[points]
        gaps = (delong.positive_gaps, delong.negative_gaps)
        for name, side, gap in zip(SIDES, group.table.sides, gaps, strict=True):
            columns[f"{name}_squares"][rows] = np.nan_to_num(
                ratios(side.squares * gap**2, side.amount.sum() ** 2)
            )
    return columns | {"won": predictor.table.sides[1].amount * columns["tp_ahead"]}


def _sums(predictor: Predictor) -> list[Column]:
    table, figures, shares = predictor.table, predictor.result("groups"), _shares(predictor)

    def summed(name: str, values: Array) -> Column:
        text = f"SUMIF([by_group.group],[number],[by_group.{name}])"
        return Column(name, Formula(text, _by_group(predictor, values)), "plain")

    def cases(side: str) -> str:
        if table.tally.weighs_several_cases:
            return f"SUMIF([sorted.group],[number],[sorted.{side}_cases])"
        if table.tally.weighted:
            return f'COUNTIFS([by_group.group],[number],[by_group.{side}s],">0")'
        return f"[{side}s]"

    def plotted(name: str, text: str, values: Array, otherwise: int) -> Column:
        filled = np.nan_to_num(padded(values, _lines(predictor)), nan=otherwise)
        return Column(name, Formula(f"IFERROR({text},{otherwise})", filled), "rate")

    columns = [Column("number", np.arange(1, _lines(predictor) + 1))]
    if predictor.plan.spare_groups:
        columns.append(Column("name", Formula(group_name(predictor, "[number]"), _names(predictor)), "word"))
    for name, side in zip(SIDES, table.sides, strict=True):
        columns += [
            summed(f"{name}s", side.amount),
            Column(f"{name}_cases", Formula(cases(name), _by_group(predictor, side.cases))),
            summed(f"{name}_squares", shares[f"{name}_squares"]),
        ]
    auc, aucs = "[groups.roc_auc:same]", figures["roc_auc"]
    return [
        *columns,
        summed("won", shares["won"]),
        plotted("y", f"0+{auc}", aucs, OFF_CHART),
        plotted("down", f"{auc}-[groups.logit_lower:same]", aucs - figures["logit_lower"], 0),
        plotted("up", f"[groups.logit_upper:same]-{auc}", figures["logit_upper"] - aucs, 0),
    ]


def _walk(predictor: Predictor) -> list[Column]:
    table, ranked, shares = predictor.table, predictor.ranked, _shares(predictor)
    groups, live = table.entries["group"], not predictor.plan.why_fixed
    order = Ranking.of(-(groups * KEY_BASE + ranked.ranking.ranks))
    rows = order.rows

    def column(name: str, text: str, values: Array, style: str = "plain", constant: bool = False) -> Column:
        if constant and not live:
            return Column(name, values[rows])
        shown = padded(values[rows], predictor.rows, 0)
        return Column(name, Formula(f"IF([place]>[rows_used],0,{text})" if live else text, shown), style)

    def so_far(values: Array) -> Array:
        """Counts that restart with each group."""
        ends = np.append(np.flatnonzero(np.diff(groups[rows])) + 1, len(rows))
        return sums_within(values[rows], ends)[order.positions - 1]

    columns = [Column("place", np.arange(1, predictor.rows + 1))]
    if live:
        key = f'IF([sorted.source:same]="","",[sorted.group:same]*{KEY_BASE}+[place])'
        columns.append(
            Column("order", Formula(key, predictor.in_order(groups * KEY_BASE + ranked.ranking.positions)))
        )
    columns += [
        column(
            "step",
            f"MOD(SMALL([by_group.order],[place]),{KEY_BASE})",
            ranked.ranking.positions,
            constant=True,
        ),
        column("group", "INDEX([sorted.group],[step])", groups, constant=True),
    ]
    if live:
        columns.append(
            column(
                "tie",
                f"[group]*{KEY_BASE}+INDEX([sorted.rank],[step])",
                groups * KEY_BASE + ranked.ranking.ranks,
                "count",
            )
        )
    columns += [
        column("first", "IF([tie]=[tie:above],[first:above],[place])", order.ranks, constant=True),
        column("last", "IF([tie]=[tie:below],[last:below],[place])", order.tie_end_positions, constant=True),
    ]
    for name, count, side in zip(SIDES, ("tp", "fp"), table.sides, strict=True):
        at_first = f"INDEX([by_group.{count}],[first])-INDEX([by_group.{name}s],[first])"
        columns += [
            column(f"{name}s", side_at(predictor, name, "[step]"), side.amount),
            column(count, f"[{name}s]+IF([group]=[group:above],[{count}:above],0)", so_far(side.amount)),
            column(
                f"{count}_ahead", f"({at_first}+INDEX([by_group.{count}],[last]))/2", shares[f"{count}_ahead"]
            ),
        ]
    columns.append(column("won", "[negatives]*[tp_ahead]", shares["won"]))
    totals = {side: f"INDEX([group_sums.{side}s],[group])" for side in SIDES}
    placements = (f"1-[fp_ahead]/{totals['negative']}", f"[tp_ahead]/{totals['positive']}")
    for name, share in zip(SIDES, placements, strict=True):
        squares = f"[{name}s]^2" if table.tally.weighted else f"[{name}s]"
        if table.tally.weighs_several_cases:
            squares = f"N(INDEX([sorted.{name}_squares],[step]))"
        text = f"IFERROR({squares}*(({share}-INDEX([groups.roc_auc],[group]))/{totals[name]})^2,0)"
        columns.append(column(f"{name}_squares", text, shares[f"{name}_squares"]))
    return columns
