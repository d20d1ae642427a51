"""From Data to the table `sorted`, which says what each step of the walk counts for."""

from collections.abc import Sequence

import numpy as np

from roc_workbook.arrays import Array, Value, objects, padded
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.text import cell_text
from roc_workbook.workbook.helpers.data_row import DataRow, is_word, visible_entries
from roc_workbook.workbook.helpers.new_groups import declare_new_groups, group_columns
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.sheets.data import roles_of

# More than the rows of any sheet, so that two numbers make one key to sort by.
KEY_BASE = 10_000_000
# The engine's RANK takes numbers for equal that are closer than about 1e-12.
_RANK_GAP = 1e-10
# Multiplying by a power of two changes no digit, and moves such numbers apart.
_MAGNIFIER = 200


def declare_intake(helpers: Helpers) -> None:
    predictor, page = helpers.cells.predictor, helpers.tables
    table = predictor.table
    if predictor.number == 1 and table.tally.labels:
        _word_list(page, "labels", table.tally.labels)
    if predictor.number == 1 and table.groups:
        _word_list(page, "group_names", table.groups)
    if predictor.number == 1 and predictor.plan.spare_groups:
        declare_new_groups(helpers.section("new_groups"))
    if predictor.scale.grades:
        _word_list(page, "grades", predictor.scale.grades)
    if predictor.plan.why_fixed:
        page.working("sorted", _fixed_columns(predictor), named=True)
    else:
        page.working("rows", _live_rows(predictor))
        page.working("sorted", _live_sorted(predictor), named=True)


def _word_list(page: Page, name: str, words: Sequence[Value]) -> None:
    keys = objects([*map(cell_text, words)])
    numbers = np.arange(1, len(words) + 1)
    page.working(
        name, [Column("word", objects(words), "word"), Column("key", keys, "word"), Column("number", numbers)]
    )


def _style(predictor: Predictor, measure: str) -> str:
    return "count" if measure == "label" or not predictor.table.tally.weighted else "plain"


def _live_column(predictor: Predictor, name: str, text: str, values: Array, style: str = "count") -> Column:
    return Column(name, Formula(text, padded(values, predictor.rows)), style)


def _live_rows(predictor: Predictor) -> list[Column]:
    table, order, row = predictor.table, predictor.ranked.ranking, DataRow(predictor, "[header_row]+[place]")
    roles = roles_of(predictor)
    tests = [(f"{row.level}>0" if predictor.scale.grades else f"ISNUMBER({row.level})", "bad_score")]
    if table.groups:
        tests.append((f'IFERROR(TRIM({row["group"]})<>"",FALSE)', "bad_group"))
    name, first = next(iter(row.measures().items()))
    check = f'IF([entries]=0,"",{row.checked(first.text, tests)})'
    # A deleted column gives an error, which must not reach the other sheets.
    entries = Formula(
        f"IFERROR({visible_entries(*(row[role] for role in roles))},0)",
        padded(np.full(len(table), len(roles)), predictor.rows, 0),
    )
    # Sorting these puts the rows in order of rank, and tied rows in the order of Data.
    keys = order.ranks * KEY_BASE + np.arange(1, len(table) + 1)
    return [
        Column("place", np.arange(1, predictor.rows + 1)),
        Column("entries", entries),
        _live_column(predictor, "check", check, first.expected, _style(predictor, name)),
        _live_column(predictor, "level", f'IF(ISNUMBER([check]),{row.level},"")', table.scores, "score"),
        Column("plain", Formula("N([level])", padded(table.scores, predictor.rows, 0)), "score"),
        *_ranking(predictor),
        _live_column(predictor, "sort_key", f'IF([rank]="","",[rank]*{KEY_BASE}+[place])', keys, "plain"),
        *(group_columns(row) if table.groups and predictor.number == 1 else ()),
    ]


def _ranking(predictor: Predictor) -> list[Column]:
    """The column of ranks, after any that it needs. Each way is slower than the one before it."""
    scores, columns = predictor.table.scores, []
    gap = np.diff(np.unique(scores)).min(initial=np.inf)
    lowest_first = ",1" if predictor.scale.lower_is_positive else ""
    if gap >= _RANK_GAP:
        rank = f"RANK([level],[rows.level]{lowest_first})"
    elif gap * 2.0**_MAGNIFIER >= _RANK_GAP and np.abs(scores).max() < 2.0**_MAGNIFIER:
        magnified = f'IF([level]="","",[level]*2^{_MAGNIFIER})'
        columns.append(_live_column(predictor, "magnified", magnified, scores * 2.0**_MAGNIFIER, "plain"))
        rank = f"RANK([magnified],[rows.magnified]{lowest_first})"
    else:
        rank = f'1+SUMPRODUCT(([rows.level]<>"")*([rows.plain]-[plain]{predictor.order_key[1]}0))'
    return [
        *columns,
        _live_column(predictor, "rank", f'IF([level]="","",{rank})', predictor.ranked.ranking.ranks),
    ]


def _live_sorted(predictor: Predictor) -> list[Column]:
    table, row = predictor.table, DataRow(predictor, "[header_row]+[source]")

    def column(name: str, text: str, values: Array, style: str = "count") -> Column:
        return Column(name, Formula(f'IF([source]="","",{text})', predictor.in_order(values)), style)

    places = np.arange(1, len(table) + 1)
    source = f'IF([step]>[rows_used],"",MOD(SMALL([rows.sort_key],[step]),{KEY_BASE}))'
    columns = [
        Column("step", np.arange(1, predictor.rows + 1)),
        Column("source", Formula(source, predictor.in_order(places))),
        column("level", "INDEX([rows.level],[source])", table.scores, "score"),
        column("rank", "INDEX([rows.rank],[source])", predictor.ranked.ranking.ranks),
        column(
            "reach",
            "IF([rank]=[rank:below],[reach:below],[step])",
            predictor.ranked.ranking.tie_end_positions,
        ),
    ]
    for number, (name, measure) in enumerate(row.measures().items()):
        text = measure.text if number else "INDEX([rows.check],[source])"
        columns.append(column(name, text, measure.expected, _style(predictor, name)))
    if predictor.scale.grades:
        columns.append(column("grade", "INDEX([grades.word],[level])", predictor.shown(table.scores), "word"))
    if table.groups:
        columns.append(column("group", "INDEX([^rows.group],[source])", table.entries["group"]))
    if table.tally.one_case_per_row:
        typed = row["id" if table.id_name else "number"]
        ids = table.ids if table.id_name and table.ids is not None else places
        columns.append(column("id", f'IFERROR(IF({typed}="",[source],{typed}),[source])', ids, "word"))
    return columns


def _fixed_columns(predictor: Predictor) -> list[Column]:
    """Python's order, as constants. The sorted scores themselves stand on the ROC sheet.

    A row counts only while Data has the same score in that place. A hidden or cleared row keeps its step,
    and counts for nothing.
    """
    table, order, row = predictor.table, predictor.ranked.ranking, DataRow(predictor, "[row]")
    columns = [
        Column("step", np.arange(1, len(table) + 1)),
        Column("row", order.rows + 1 + int(predictor.value("header_row")), "line"),
    ]
    pins = [f"{row['score']}=[roc.score:same]"]
    if predictor.scale.grades:
        columns.append(Column("level", predictor.in_order(table.scores), "score"))
        pins = [f"TRIM({row['score']})=INDEX([grades.word],[level])"]
    elif not table.scores.all():
        # An empty cell would equal a score of 0.
        pins.append(f"ISNUMBER({row['score']})")
    if predictor.plan.near_ties:
        columns.append(Column("source", order.rows + 1, defined_name="fixed_places"))
        columns.append(Column("rank", predictor.in_order(order.ranks), defined_name="fixed_ranks"))
        pins.append(f"{row['number']}=[source]")
    for role in (role for role in table.entries if role not in table.tally.roles):
        is_group = role == "group"
        values = predictor.in_order(table.entries[role])
        columns.append(
            Column(role, values) if is_group else Column(role, values, "score copy", repeats_input=True)
        )
        pins.append(is_word("group_names", row[role], "[group]") if is_group else f"{row[role]}=[{role}]")
    unmoved = pins[0] if len(pins) == 1 else f"AND({','.join(pins)})"

    (first_name, first), *others = row.measures().items()
    checked = row.checked(first.text, [(f"IFERROR({unmoved},FALSE)", "moved")])
    # Asking each row whether it is visible takes time, and is needless while all of them are.
    left_out = f"IF([all_rows_shown],FALSE,{visible_entries(row['score'])}=0)"
    text = f"IF({left_out},{predictor.mark('left_out').text},{checked})"
    columns.append(
        Column(first_name, Formula(text, predictor.in_order(first.expected)), _style(predictor, first_name))
    )
    for name, measure in others:
        text = f'IF(ISNUMBER([{first_name}]),{measure.text},"")'
        columns.append(
            Column(name, Formula(text, predictor.in_order(measure.expected)), _style(predictor, name))
        )
    if table.id_name and table.ids is not None and table.tally.one_case_per_row:
        columns.append(
            Column("id", Formula(f'IFERROR({row["id"]}&"","")', predictor.in_order(table.ids)), "word")
        )
    return columns
