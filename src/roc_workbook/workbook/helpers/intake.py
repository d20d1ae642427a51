"""From Data to the table `sorted`, which has a score and what it counts for at each step of the walk.

Data is read only by position in its whole columns, so what a reader sees there is what is counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roc_workbook.arrays import Array, Value, objects, padded
from roc_workbook.cases.tally import COUNT_ROLES
from roc_workbook.layout.blocks import Column, Formula
from roc_workbook.record.envelope import column_name
from roc_workbook.text import cell_text
from roc_workbook.workbook.model import Model
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.sheets.data import roles_of

PROBLEMS = ("bad_score", "bad_label", "bad_count", "bad_weight", "bad_group", "moved")
SIDES = ("positive", "negative")
# The engine's RANK takes numbers for equal that are closer than about 1e-12.
_RANK_GAP = 1e-10


def whole_column(role: str) -> str:
    return f"[data_{column_name(role)}]"


def is_word(table: str, typed: str, place: str = "") -> str:
    """A formula for whether an entry is each word of a list, or the one in a place.

    MATCH would read A* as a pattern. A truth value or a fraction is spelled differently from one locale
    to the next, so it is compared as it is.
    """
    key, word = (
        f"INDEX([{table}.{column}],{place})" if place else f"[{table}.{column}]" for column in ("key", "word")
    )
    return f'({key}=TRIM({typed}))+({word}={typed})*(TRIM({typed})<>"")>0'


def word_number(table: str, typed: str) -> str:
    """A formula for a word's place in a list, or 0."""
    return f"IFERROR(SUMPRODUCT(({is_word(table, typed)})*[{table}.number]),0)"


@dataclass(frozen=True)
class _Row:
    """Formulas about one row of Data."""

    model: Model
    # A formula for its row number.
    row: str

    def __getitem__(self, role: str) -> str:
        return f"INDEX({whole_column(role)},{self.row})"

    @property
    def level(self) -> str:
        return word_number("grades", self["score"]) if self.model.scale.grades else self["score"]

    def is_label(self, which: str) -> str:
        """Whole numbers and words read the same everywhere, and need no second TRIM."""
        spelled = all(type(label) in (int, str) for label in self.model.table.tally.labels)
        return f"TRIM({self['label']})=" + (f"[{which}_key]" if spelled else f"TRIM([{which}_label])")

    @property
    def label(self) -> str:
        """1, 0, or words."""
        labels = len(self.model.table.tally.labels)
        listed = f"{word_number('labels', self['label'])}>0"
        other = {1: f'TRIM({self["label"]})<>""', 2: self.is_label("negative")}.get(labels, listed)
        return f"IF({self.is_label('positive')},1,IF({other},0,{self.model.mark('bad_label').text}))"

    def measures(self) -> dict[str, tuple[str, Array]]:
        """What the row counts for: each column's formula, and its values in the order of Data."""
        table = self.model.table
        roles = table.tally.roles
        if table.tally.one_case_per_row:
            return {"label": (self.label, table.positives)}
        if "label" in roles:
            size = f"*{self['count']}" * ("count" in roles)
            cases = [f"IF({self.is_label('positive')},{one},{1 - one}){size}" for one in (1, 0)]
        else:
            negatives = (
                f"({self['total']}-{self['given_positives']})"
                if "total" in roles
                else self["given_negatives"]
            )
            cases = [self["given_positives"], negatives]
        measures = {}
        for name, text, side, plain in zip(
            SIDES, cases, table.sides, (table.positives, table.negatives), strict=True
        ):
            if "weight" in roles:
                weight = self["weight"]
                texts = [f"{text}*{weight}", f"[{name}s]*{weight}", f"IF({weight}>0,{text},0)"]
                if self.model.plan.study.claim:
                    measures[f"unweighted_{name}s"] = text, plain
            else:
                texts = (
                    [self[f"{name}_weight"], self[f"{name}_squares"], text]
                    if table.tally.weighted
                    else [text]
                )
            names = f"{name}s", f"{name}_squares", f"{name}_cases"
            measures |= zip(
                names, zip(texts, (side.amount, side.squares, side.cases), strict=False), strict=False
            )
        return dict(sorted(measures.items(), key=lambda item: item[0] not in ("positives", "negatives")))

    def checked(self, value: str, tests: Sequence[tuple[str, str]]) -> str:
        """The value, or words that say what to fix. `tests` come before those of the tally."""
        model, tests = self.model, list(tests)
        tally = model.table.tally
        if "label" in tally.roles and not tally.one_case_per_row:
            tests.append((f"ISNUMBER({self.label})", "bad_label"))
        for role in (role for role in tally.roles if role != "label"):
            entry = self[role]
            sound = f"{entry}=ABS(INT({entry}))" if role in COUNT_ROLES else f"{entry}>=0"
            tests.append(
                (f"IF(ISNUMBER({entry}),{sound},FALSE)", "bad_count" if role in COUNT_ROLES else "bad_weight")
            )
        if "total" in tally.roles:
            tests.append((f"{self['given_positives']}<={self['total']}", "bad_count"))
        if "band_end" in model.table.entries:
            tests.append((f"OR({self['given_positives']}=0,[band_end]=[level])", "bad_count"))
        for test, problem in reversed(tests):
            value = f"IF({test},{value},{model.mark(problem).text})"
        return f"IFERROR({value},{model.mark('bad_label').text})"


def declare_intake(helpers: Helpers) -> None:
    model, page = helpers.cells.model, helpers.tables
    table = model.table
    if model.number == 1 and table.tally.labels:
        _word_list(page, "labels", table.tally.labels)
    if model.number == 1 and table.groups:
        _word_list(page, "group_names", table.groups)
    if model.scale.grades:
        _word_list(page, "grades", model.scale.grades)
    if model.plan.fixed:
        page.working("sorted", _fixed_columns(model), named=True)
    else:
        page.working("rows", _live_rows(model))
        page.working("sorted", _live_sorted(model), named=True)


def _word_list(page: Page, name: str, words: Sequence[Value]) -> None:
    keys = objects([*map(cell_text, words)])
    numbers = np.arange(1, len(words) + 1)
    page.working(
        name, [Column("word", objects(words), "word"), Column("key", keys, "word"), Column("number", numbers)]
    )


def _style(model: Model, measure: str) -> str:
    return "count" if measure == "label" or not model.table.tally.weighted else "plain"


def _live_rows(model: Model) -> list[Column]:
    table, order, row = model.table, model.analysis.order, _Row(model, "[header_row]+[place]")
    roles = roles_of(model)

    def column(name: str, text: str, values: Array, style: str = "count") -> Column:
        return Column(name, Formula(text, padded(values, model.rows)), style)

    tests = [(f"{row.level}>0" if model.scale.grades else f"ISNUMBER({row.level})", "bad_score")]
    if table.groups:
        tests.append((f"{word_number('group_names', row['group'])}>0", "bad_group"))
    name, (value, values) = next(iter(row.measures().items()))
    rank = f"RANK([level],[rows.level]{',1' * model.scale.lower_is_positive})"
    distinct = np.unique(table.scores)
    if np.any(np.diff(distinct) < _RANK_GAP * np.maximum(1, np.abs(distinct[1:]))):
        rank = f'1+SUMPRODUCT(([rows.level]<>"")*([rows.plain]-[plain]{model.order_key[1]}0))'
    entries = padded(np.full(len(table), len(roles)), model.rows, 0)
    return [
        Column("place", np.arange(1, model.rows + 1)),
        Column("entries", Formula(f"SUBTOTAL(3,{','.join(row[role] for role in roles)})", entries)),
        column("check", f'IF([entries]=0,"",{row.checked(value, tests)})', values, _style(model, name)),
        column("level", f'IF(ISNUMBER([check]),{row.level},"")', table.scores, "score"),
        Column("plain", Formula("N([level])", padded(table.scores, model.rows, 0)), "score"),
        column("rank", f'IF([level]="","",{rank})', order.ranks),
        column("position", 'IF([rank]="","",[rank]+COUNTIF([rank:so_far],[rank]))', order.positions),
    ]


def _live_sorted(model: Model) -> list[Column]:
    table, row = model.table, _Row(model, "[header_row]+[source]")

    def column(name: str, text: str, values: Array, style: str = "count") -> Column:
        return Column(name, Formula(f'IF([source]="","",{text})', model.in_order(values)), style)

    places = np.arange(1, len(table) + 1)
    columns = [
        Column("step", np.arange(1, model.rows + 1)),
        Column("source", Formula('IFERROR(MATCH([step],[rows.position],0),"")', model.in_order(places))),
        column("level", "INDEX([rows.level],[source])", table.scores, "score"),
        column("rank", "INDEX([rows.rank],[source])", model.analysis.order.ranks),
        column("reach", "IF([rank]=[rank:below],[reach:below],[step])", model.analysis.order.reaches),
    ]
    for number, (name, (text, values)) in enumerate(row.measures().items()):
        columns.append(
            column(name, text if number else "INDEX([rows.check],[source])", values, _style(model, name))
        )
    if model.scale.grades:
        columns.append(column("grade", "INDEX([grades.word],[level])", model.shown(table.scores), "word"))
    if table.groups:
        columns.append(column("group", word_number("group_names", row["group"]), table.entries["group"]))
    if table.tally.one_case_per_row:
        typed = row["id" if table.id_name else "number"]
        ids = table.ids if table.id_name and table.ids is not None else places
        columns.append(column("id", f'IFERROR(IF({typed}="",[source],{typed}),[source])', ids, "word"))
    return columns


def _fixed_columns(model: Model) -> list[Column]:
    """Python's order, as constants. A row counts only while Data has the same score in that place."""
    table, order, row = model.table, model.analysis.order, _Row(model, "[row]")
    near_ties = model.plan.near_ties
    columns = [
        Column("step", np.arange(1, len(table) + 1)),
        Column("row", order.rows + 1 + int(model.value("header_row")), "line"),
        Column("level", model.in_order(table.scores), "score copy"),
    ]
    pins = [f"{row['score']}=[level]"]
    if model.scale.grades:
        columns.append(Column("grade", model.in_order(model.shown(table.scores)), "word"))
        pins = [f"TRIM({row['score']})=[grade]"]
    elif not table.scores.all():
        # An empty cell equals 0.
        pins.append(f"ISNUMBER({row['score']})")
    if near_ties:
        columns.append(Column("source", order.rows + 1, defined_name="fixed_places"))
        columns.append(Column("rank", model.in_order(order.ranks), defined_name="fixed_ranks"))
        pins.append(f"{row['number']}=[source]")
    for role in (role for role in table.entries if role not in table.tally.roles):
        is_group = role == "group"
        columns.append(
            Column(role, model.in_order(table.entries[role]), "count" if is_group else "score copy")
        )
        pins.append(is_word("group_names", row[role], "[group]") if is_group else f"{row[role]}=[{role}]")
    unmoved = pins[0] if len(pins) == 1 else f"AND({','.join(pins)})"
    first = ""
    for name, (text, values) in row.measures().items():
        text = f'IF(ISNUMBER([{first}]),{text},"")' if first else row.checked(text, [(unmoved, "moved")])
        columns.append(Column(name, Formula(text, model.in_order(values)), _style(model, name)))
        first = first or name
    if table.id_name and table.ids is not None and table.tally.one_case_per_row:
        columns.append(
            Column("id", Formula(f'IFERROR({row["id"]}&"","")', model.in_order(table.ids)), "word")
        )
    return columns


def side_range(model: Model, side: str, measure: str = "") -> str:
    """For SUMPRODUCT: what each step holds of a class. `measure` may be its squares or its cases."""
    if model.table.tally.one_case_per_row:
        return f"--([sorted.label]={int(side == 'positive')})"
    return f"[sorted.{side}_{measure}]" if measure and model.table.tally.weighted else f"[sorted.{side}s]"


def side_at(model: Model, side: str, step: str, measure: str = "") -> str:
    """The same at one step."""
    if model.table.tally.one_case_per_row:
        return f"IF(INDEX([sorted.label],{step})={int(side == 'positive')},1,0)"
    return f"N(INDEX({side_range(model, side, measure)},{step}))"


def side_total(model: Model, side: str, column: str = "sorted") -> str:
    if model.table.tally.one_case_per_row:
        return f"COUNTIF([{column}.label],{int(side == 'positive')})"
    return f"SUM([{column}.{side}s])"
