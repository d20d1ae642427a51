"""A two-page handout that teaches ROC and AUC from the reader's own data."""

from dataclasses import replace

from roc_workbook.arrays import Value
from roc_workbook.layout.blocks import Axis, Cell, Chart, Formula, PageBreak, Series, Sheet, Term
from roc_workbook.layout.terms import (
    NOTHING,
    Test,
    either,
    fixed,
    joined,
    literal,
    numeric,
    percent,
    room_of,
    whole,
)
from roc_workbook.workbook.helpers.chart_points import chance_series, curve_series, roc_chart, square_chart
from roc_workbook.workbook.helpers.lesson_points import declare_lesson_points, walk_columns
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.sheets.confusion import threshold_input
from roc_workbook.workbook.sheets.uncertainty import interval_ends

_QUESTIONS = ("name", "range", "threshold", "class_mix", "higher", "cases", "gini", "independence")
# Words stand in the first columns, and a chart in the rest.
_COLUMNS, _BESIDE_CHART = 10, 6
_CHART_SIDE = 200
_LINE = 17.1


def lesson_sheet(predictor: Predictor, helpers: Helpers) -> Sheet:
    page = Page(predictor, "lesson", (10.8,) * _COLUMNS, (_COLUMNS, 0, 0))
    declare_lesson_points(helpers)
    intro = page.word(
        "classes", positive=predictor.table.tally.positive_name, negative=predictor.table.tally.negative_name
    )
    page.open(intro if predictor.alone else f"{intro} ({predictor.name})")
    _scores(page)
    _matrix(page)
    _walk(page)
    page.blocks.append(PageBreak())
    _trapezoid(page)
    _pairs_and_shapes(page)
    _questions(page)
    return page.sheet("lesson_tab")


def _beside_chart(page: Page, content: str | Term, lines: float, style: str = "text question") -> None:
    page.add(Cell(content, style, _BESIDE_CHART), height=lines * _LINE)


def _small_chart(page: Page, chart: Chart) -> None:
    """The words beside it stand in for a legend."""
    series = tuple(replace(each, in_legend=False) for each in chart.series)
    page.chart(replace(chart, series=series, side=_CHART_SIDE))


def _with_own(page: Page, key: str, test: Test, own: Term) -> Term:
    """A general text, and then what it means for these cases."""
    return joined(page.say(key), either(test, joined(literal(" "), own), NOTHING))


def _amount(predictor: Predictor, name: str) -> Term:
    return fixed(predictor[name], 2) if predictor.table.tally.weighted else whole(predictor[name])


def _scores(page: Page) -> None:
    predictor = page.predictor
    page.section("scores")
    series = (
        Series(
            page.word("positives"), "[dots.positive_x]", "[dots.positive_y]", "positives", in_legend=False
        ),
        Series(
            page.word("negatives"), "[dots.negative_x]", "[dots.negative_y]", "negatives", in_legend=False
        ),
        Series(predictor.word("chart.threshold"), "[cut.x]", "[cut.y]", "threshold_line", in_legend=False),
    )
    scores = Axis(
        predictor.word("chart.level" if predictor.scale.grades else "chart.score"),
        None,
        None,
        None,
        "General",
    )
    classes = Axis(page.word("class"), -1, 2, 1, '[=1]"+";[=0]"−";""')
    page.chart(Chart(page.word("scores_chart"), scores, classes, series, 5, 98, width=300))
    # Beyond the printed columns stands what is meant for the screen.
    words, beyond = Cell(page.word("scores_text"), "text question", 5), Cell(None, span=5)
    folded = predictor.plan.study.design.folded
    page.add(
        words,
        beyond,
        Cell(page.word("type_elsewhere" if folded else "type_here"), "screen", 3),
        height=5.2 * _LINE,
    )
    entry = page.declare(
        "lesson_threshold", None, "score key input", True, span=3, **threshold_input(predictor)
    )
    page.add(
        Cell(page.word("dots_text"), "note question", 5), beyond, *[entry] * (not folded), height=3.4 * _LINE
    )


def _matrix(page: Page) -> None:
    predictor, ok = page.predictor, Test("[lesson_ok]", bool(page.predictor["lesson_ok"].expected))
    page.section("one_matrix")
    shown = {name: _amount(predictor, f"lesson_{name}") for name in ("tp", "fp")}
    shown |= {name: _amount(predictor, f"total_{name}") for name in ("positives", "negatives")}
    text = _with_own(page, "one_matrix_text", ok, page.say("own_matrix", **shown))
    page.line(text)

    def count(name: str, style: str) -> Cell:
        prefix = predictor.word(f"marks.{name}").replace('"', "")
        digits = "#,##0.00" if predictor.table.tally.weighted else "#,##0"
        return Cell(
            predictor[f"lesson_{name}"], f"plain strong {style}", 2, number_format=f'"{prefix} = "{digits}'
        )

    def rate(name: str, count: str, total: str) -> Cell:
        share = Formula(
            f"[lesson_{count}]/[total_{total}]", _share(predictor, f"lesson_{count}", f"total_{total}")
        )
        worked = page.say(name, count=shown[count], total=shown[total], rate=fixed(share))
        return Cell(either(ok, worked, NOTHING), "text beside", 4, room_for=room_of(worked))

    sign = predictor.word("lesson.at_threshold").replace('"', "")
    page.add(
        Cell(
            predictor["lesson_shown"],
            "header",
            2,
            number_format=f'"{sign} "General;"{sign} "-General;"{sign} "0;"{sign} "@',
        ),
        *(Cell(page.word(side), "header", 2) for side in ("positives", "negatives")),
    )
    for key, cells in (
        ("flagged", (count("tp", "right"), count("fp", "wrong"), rate("tpr", "tp", "positives"))),
        ("not_flagged", (count("fn", "wrong"), count("tn", "right"), rate("fpr", "fp", "negatives"))),
    ):
        page.add(Cell(predictor.word(f"confusion.{key}"), "label", 2), *cells)
    page.line(page.word("rates_text"))


def _share(predictor: Predictor, part: str, total: str) -> Value:
    return predictor.value(part) / predictor.value(total)


def _walk(page: Page) -> None:
    predictor = page.predictor
    page.section("all_thresholds")
    page.line(page.word("all_thresholds_text"))
    columns = walk_columns(predictor)
    for part, style in (("rule", "column_rule"), ("label", "header")):
        page.add(
            *(Cell(predictor.word(f"working.columns.{column.name}.{part}"), style) for column in columns)
        )
    page.table("walk", columns, has_start_row=True)
    whole_walk = Test(
        "OR(NOT([ready]),[walk_is_whole])",
        not predictor.ready.holds or bool(predictor["walk_is_whole"].expected),
    )
    page.line(
        either(whole_walk, NOTHING, page.say("excerpt", sheet=predictor.sheet_name("roc", own=True))), "note"
    )


def _trapezoid(page: Page) -> None:
    predictor = page.predictor
    page.line(page.word("trapezoid"), "section")
    chart = roc_chart(predictor, _BESIDE_CHART, (), edges=True)
    outline = Series(page.word("this_trapezoid"), "[outline.x]", "[outline.y]", "outline")
    # Twice, since some programs draw the first series on top and others the last.
    _small_chart(page, replace(chart, series=(outline, *chart.series, outline)))
    _beside_chart(page, page.word("trapezoid_text"), 3.2)
    digits = 3 if predictor.curve.total_negatives <= 100 else 6
    parts = {
        name: fixed(predictor[f"worked_{name}"], digits)
        for name in ("x0", "x1", "y0", "y1", "width", "height", "area")
    }
    page.add(
        Cell(page.word("worked_at"), "label", 2),
        Cell(predictor["worked_score"], "score strong beside", 4, number_format=predictor.score_format),
    )
    for name, fields in (("width", ("x0", "x1")), ("height", ("y0", "y1")), ("area", ("width", "height"))):
        text = page.say(f"worked.{name}", **{field: parts[field] for field in (*fields, name)})
        page.add(
            Cell(page.word(name), "label", 2), Cell(either(predictor.ready, text, NOTHING), "plain beside", 4)
        )
    page.gap()
    _beside_chart(page, page.word("tie_text"), 3.2)
    own = page.say("own_curve", auc=fixed(predictor["roc_auc"]), chance=percent(predictor["roc_auc"]))
    _beside_chart(page, _with_own(page, "sum_text", predictor.ready, own), 2.6)


def _pairs_and_shapes(page: Page) -> None:
    predictor = page.predictor
    page.section("pairs")
    series = [
        curve_series(predictor, page.word("yours")),
        Series(page.word("perfect"), "[perfect.x]", "[perfect.y]", "perfect"),
        chance_series(predictor),
        Series(page.word("inverted"), "[inverted.x]", "[inverted.y]", "inverted"),
    ]
    _small_chart(page, square_chart(predictor, page.word("shapes_chart"), series, _BESIDE_CHART))
    counts = {name: _amount(predictor, f"pairs_{name}") for name in ("won", "tied")}
    own = page.say(
        "own_pairs", **counts, pairs=_amount(predictor, "total_pairs"), auc=fixed(predictor["roc_auc"])
    )
    _beside_chart(page, _with_own(page, "pairs_text", predictor.ready, own), 4.2)
    page.line(page.word("shapes"), "section", _BESIDE_CHART)
    _beside_chart(page, page.word("shapes_text"), 8)


def _questions(page: Page) -> None:
    predictor = page.predictor
    page.line(page.word("questions"), "section")
    for key in _QUESTIONS:
        answer: str | Term = page.word(f"faq.{key}.answer")
        if key == "cases":
            own = page.say("own_interval", **interval_ends(predictor))
            answer = _with_own(page, f"faq.{key}.answer", numeric(predictor["logit_lower"]), own)
        page.add(
            Cell(page.word(f"faq.{key}.question"), "fact strong question", 2),
            Cell(answer, "fact question beside", _COLUMNS - 2, room_for=room_of(answer)),
        )
