"""What the Lesson shows: the counts at its threshold, an excerpt of the walk, one trapezoid, and the dots."""

import numpy as np

from roc_workbook.arrays import Array, Floats, Ints, Value, objects, padded
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.layout.terms import Test, either
from roc_workbook.stats.confusion import COUNTS
from roc_workbook.workbook.helpers.chart_points import OFF_CHART, line_table
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.helpers.readiness import comparable, steps_flagged, typed_level
from roc_workbook.workbook.helpers.steps import unflagged
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor

_MOST_ROWS = 13
_MOST_DOTS = 60
# Keeps a dot's share of its class off the rates of the curve.
_NUDGE = 0.4996858


def declare_lesson_points(helpers: Helpers) -> None:
    cells, tables = helpers.section("lesson"), helpers.tables
    _counts(cells)
    _excerpt(cells, tables)
    _trapezoid(cells, tables)
    _threshold_line(tables)
    _dots(tables)
    line_table(tables, "perfect", (0, 0), (0, 1), (1, 1))
    line_table(tables, "inverted", (0, 0), (1, 0), (1, 1))


def _at(column: str, step: str) -> str:
    return f"INDEX([roc.{column}:with_start],{step}+1)"


def _counts(page: Page) -> None:
    """At the workbook's threshold, unless another is typed on the Lesson."""
    predictor, ok = page.predictor, bool(page.predictor["threshold_ok"].expected)
    given, level = predictor.result("threshold"), predictor.inputs["threshold"]
    typed, usable = "[threshold]", "[threshold_ok]"
    if predictor.plan.study.design.folded:
        # Within a band no count is known, so the Lesson states the band's edge.
        if ok and predictor.ranked.point_at(level):
            given = predictor.result("threshold_in_effect")
            level = float(predictor.curve.cutoffs[predictor.ranked.point_at(level)])
        has_edge = f"AND([threshold_ok],[threshold_in_effect]<>{predictor.mark('nobody').text})"
        typed = f"IF({has_edge},[threshold_in_effect],[threshold])"
    else:
        untyped = 'IFERROR(TRIM([lesson_threshold])="",FALSE)'
        typed = f"IF({untyped},[threshold],[lesson_threshold])"
        own = f"IF(AND([ready],ISNUMBER([lesson_level])),{comparable(predictor, '[lesson_level]')},FALSE)"
        usable = f"IF({untyped},[threshold_ok],{own})"
    page.figure("lesson_shown", Formula(f'IFERROR(IF({typed}="","",{typed}),"")', given), "score")
    page.figure("lesson_level", Formula(typed_level(predictor, "[lesson_shown]"), level), "score")
    page.figure("lesson_ok", Formula(usable, ok), "plain")

    def counted(name: str, text: str, value: Value, style: str = predictor.amount_style) -> None:
        term = either(Test("[lesson_ok]", ok), Formula(text, value), predictor.mark("not_ready"))
        page.figure(f"lesson_{name}", term, style, "")

    flagged = steps_flagged(predictor, "[lesson_level]")
    counted("step", flagged, int(predictor.steps[predictor.ranked.point_at(level)]), "count")
    texts = (
        _at("tp", "[lesson_step]"),
        _at("fp", "[lesson_step]"),
        unflagged(predictor, "fn", "[lesson_step]", "[lesson_tp]"),
        unflagged(predictor, "tn", "[lesson_step]", "[lesson_fp]"),
    )
    for name, text, result in zip(("tp", "fp", "fn", "tn"), texts, COUNTS, strict=True):
        counted(name, text, predictor.result(result))


def _merits(predictor: Predictor) -> Ints:
    """How much each point's trapezoid teaches: a tie most, and one without area least."""
    curve = predictor.curve
    widths, rises = np.diff(curve.fpr), np.diff(curve.tpr)
    return np.asarray((widths > 0) * (1 + (curve.tpr[1:] > 0) + 2 * (rises > 0)))


def _points(predictor: Predictor) -> Ints:
    """The points that the walk shows, after the one that it starts from. They hold the best trapezoid."""
    count = predictor.curve.distinct_scores if predictor.ready.holds else 0
    best = int(np.argmax(_merits(predictor))) if count else 0
    first = 0 if best < _MOST_ROWS else min(best - _MOST_ROWS // 2, count - _MOST_ROWS)
    return np.arange(first, min(first + _MOST_ROWS, count) + 1)


def _rows(predictor: Predictor) -> int:
    return len(_points(predictor)) - 1 or _MOST_ROWS


def _excerpt(page: Page, tables: Page) -> None:
    predictor, points, ready = page.predictor, _points(page.predictor), page.predictor.ready.holds
    key, beats = predictor.order_key

    def tie_end(step: str) -> str:
        return f'SUMPRODUCT(([{key}]<>"")*([{key}]{beats}=INDEX([{key}],{step})))'

    steps = predictor.steps[points]
    start = f"IF([ready],{tie_end(f'MIN({steps[0]},[walk_steps])')},0)" if steps[0] else "0"
    # After rows are deleted, an excerpt may have no trapezoid left. It then starts again from the top.
    if steps[0]:
        start = f"IF({_at('fpr', start)}<1,{start},0)"
    following = (
        f'IF([step:above]="","",IF(AND([ready],[step:above]<[walk_steps]),{tie_end("[step:above]+1")},""))'
    )
    merit = (
        'IF([step]="",0,IF([walk.d_fpr:same]>0,1+([walk.tpr:same]>0)+2*([walk.tpr:same]>[walk.tpr:above]),0))'
    )
    columns = (
        Column(
            "step",
            Formula(following, padded(steps[1:], _rows(predictor))),
            start=Formula(start, int(steps[0])),
        ),
        Column("merit", Formula(merit, padded(_merits(predictor)[points[1:] - 1], _rows(predictor), 0))),
    )
    tables.working("excerpt", columns, has_start_row=True)
    everything = not steps[0] and steps[-1] == len(predictor.table) and ready
    is_whole = "AND([excerpt.step:0]=0,MAX([excerpt.step])=[walk_steps],[ready])"
    page.figure("walk_is_whole", Formula(is_whole, bool(everything)), "plain", "")


def walk_columns(predictor: Predictor) -> list[Column]:
    """One row for each distinct score, as in an exercise."""
    curve, points, rows = predictor.curve, _points(predictor), _rows(predictor)
    tp, fp, tpr, fpr = (values[points] for values in (curve.tp, curve.fp, curve.tpr, curve.fpr))
    widths, heights, amount = np.diff(fpr), (tpr[1:] + tpr[:-1]) / 2, predictor.amount_style

    def column(name: str, text: str, values: Array, style: str = "rate") -> Column:
        return Column(name, Formula(f'IF([excerpt.step:same]="","",{text})', padded(values, rows)), style)

    def running(name: str, values: Array, style: str = "rate") -> Column:
        start = Formula(_at(name, "[excerpt.step:0]"), values[0].item())
        fetched = column(name, _at(name, "[excerpt.step:same]"), values[1:], style)
        return Column(name, fetched.content, style, start=start)

    def at_score(side: str, count: str, values: Array) -> Column:
        text = f"[{count}]-[{count}:above]"
        if predictor.table.tally.weighted:
            text = f"INDEX([ties.{side}],[excerpt.step:same])"
        return column(side, text, values[points[1:]], amount)

    scores = column(
        "score", "INDEX([roc.score],[excerpt.step:same])", predictor.shown(curve.cutoffs[points[1:]])
    )
    fine = "rate" if curve.total_negatives <= 100 else "tiny"
    return [
        Column(
            "score",
            scores.content,
            "word" if predictor.scale.grades else "score",
            number_format=predictor.score_format,
        ),
        at_score("positives", "tp", curve.positives),
        at_score("negatives", "fp", curve.negatives),
        running("tp", tp, amount),
        running("fp", fp, amount),
        running("tpr", tpr),
        running("fpr", fpr, fine),
        column("d_fpr", "[fpr]-[fpr:above]", widths, fine),
        column("average_tpr", "([tpr]+[tpr:above])/2", heights),
        column("area", "[d_fpr]*[average_tpr]", widths * heights, fine),
    ]


def _trapezoid(page: Page, tables: Page) -> None:
    predictor, points, curve = page.predictor, _points(page.predictor), page.predictor.curve
    ready = predictor.ready.holds
    row = int(np.argmax(_merits(predictor)[points[1:] - 1])) + 1 if ready else 1
    page.figure("worked_row", Formula("MATCH(MAX([excerpt.merit]),[excerpt.merit],0)", row), "count", "")
    point = int(points[row]) if ready else 0
    x0, x1, y0, y1 = (float(rate[at]) for rate in (curve.fpr, curve.tpr) for at in (point - 1, point))
    figures: dict[str, tuple[str, Value]] = {
        "score": ("score", predictor.scale.show(curve.cutoffs[point])),
        "x0": ("fpr:before", x0),
        "x1": ("fpr", x1),
        "y0": ("tpr:before", y0),
        "y1": ("tpr", y1),
        "width": ("d_fpr", x1 - x0),
        "height": ("average_tpr", (y0 + y1) / 2),
        "area": ("area", (x1 - x0) * (y0 + y1) / 2),
    }
    for name, (column, value) in figures.items():
        term = predictor.when_ready(f"INDEX([walk.{column}],[worked_row])", value)
        page.figure(f"worked_{name}", term, "score" if name == "score" else "rate", "")
    right, top = np.array([0, 0, 1, 1, 0]), np.array([0, 1, 1, 0, 0])
    x = Formula("IF([ready],IF([right]=1,[worked_x1],[worked_x0]),0)", ready * np.where(right, x1, x0))
    y = Formula(
        "IF([ready],[top]*IF([right]=1,[worked_y1],[worked_y0]),0)", ready * top * np.where(right, y1, y0)
    )
    corners = Column("right", right), Column("top", top), Column("x", x, "rate"), Column("y", y, "rate")
    tables.working("outline", corners)


def _resting_level(predictor: Predictor) -> tuple[str, float]:
    """A score that leaves the axis as it is, for what has nothing to show."""
    return f"IF([ready],INDEX([{predictor.level}],1),0)", float(
        predictor.curve.cutoffs[1]
    ) if predictor.ready.holds else 0


def _threshold_line(page: Page) -> None:
    predictor, ends = page.predictor, np.array([-1, 2])
    ok, (resting, rest) = bool(predictor["lesson_ok"].expected), _resting_level(predictor)
    x = Formula(
        f"IF([lesson_ok],[lesson_level],{resting})",
        np.full(2, predictor.value("lesson_level") if ok else rest),
    )
    y = Formula("IF([lesson_ok],[number],-1)", ends if ok else np.full(2, -1))
    page.working("cut", (Column("number", ends), Column("x", x, "score"), Column("y", y, "plain")))


def _jitter(dots: int) -> Floats:
    """Up and down in turn, by uneven amounts: equal scores stay apart, and no slope or pattern appears."""
    numbers = np.arange(dots)
    return np.asarray((-1.0) ** numbers * (3 + (numbers**3 * 7 + numbers * 5 + 11) % 29) / 100)


def _dots(page: Page) -> None:
    """One for each case; in a larger or weighted class, at even shares of it."""
    predictor, tally = page.predictor, page.predictor.table.tally
    dots = min(_MOST_DOTS, predictor.rows) if tally.one_case_per_row else _MOST_DOTS
    numbers, jitter = np.arange(1, dots + 1), _jitter(dots)
    columns = [Column("number", numbers), Column("jitter", jitter, "plain")]
    for lane, side, rate in zip((1, 0), SIDES, ("tpr", "fpr"), strict=True):
        size = str(dots) if tally.weighted else f"MIN([total_{side}s],{dots})"
        x, y = objects([0] * dots), np.full(dots, OFF_CHART)
        if predictor.ready.holds:
            shown = dots if tally.weighted else min(predictor.value(f"total_{side}s"), dots)
            shares = (np.minimum(numbers, shown) - _NUDGE) / shown
            x = predictor.curve.cutoffs[np.searchsorted(getattr(predictor.curve, rate), shares)]
            y = np.where(numbers <= shown, lane + jitter, OFF_CHART)
        step = f"MATCH((MIN([number],{size})-{_NUDGE})/{size},[roc.{rate}:with_start],1)"
        columns += [
            Column(f"{side}_x", Formula(f"IF([ready],INDEX([{predictor.level}],{step}),0)", x), "score"),
            Column(
                f"{side}_y",
                Formula(f"IF([ready],IF([number]<={size},{lane}+[jitter],{OFF_CHART}),{OFF_CHART})", y),
                "plain",
            ),
        ]
    page.working("dots", columns)
