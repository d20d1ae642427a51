"""The cases as given, as inputs, with what each one counts for."""

from dataclasses import replace

import numpy as np

from roc_workbook.arrays import Array, Flags, objects
from roc_workbook.cases import COUNT_ROLES, SCORE_ROLES
from roc_workbook.layout import Cell, Column, Formula, Highlight, Sheet, Validation
from roc_workbook.sheets.grades import grade_level, score_validation
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.text import cell_text

PROBLEMS = ("bad_score", "bad_label", "bad_count")
INPUT_NAMES = {
    "label": "input_labels",
    "count": "input_counts",
    "given_positives": "input_positives",
    "given_negatives": "input_negatives",
    "total": "input_totals",
    "score": "input_scores",
    "grade": "input_scores",
}


def input_columns(model: Model) -> list[str]:
    return [role for role in model.plan.roles if role in SCORE_ROLES or not model.plan.mirrored]


def text_width(values: Array, least: float = 10) -> float:
    return min(40, max(least, 2 + 1.1 * max(map(len, map(cell_text, set(values.tolist()))), default=0)))


def score_width(model: Model) -> float:
    return text_width(objects(model.plan.grades), 13)


def data_sheet(model: Model) -> Sheet:
    plan, table = model.plan, model.table
    columns = [Column("number", np.arange(1, plan.rows + 1), "count working", 8)]
    if table.ids is not None:
        style = "word" if plan.id_name else "line working"
        columns.append(
            Column(
                "id",
                table.ids,
                style,
                text_width(table.ids, 8) if plan.id_name else 9,
                defined_name="case_ids",
            )
        )
    if table.band_ends is not None:
        columns.append(
            Column("band_end", model.shown(table.band_ends), "score", 13, defined_name="band_ends")
        )
    columns += [_entry(model, role) for role in plan.roles]
    if plan.grades:
        columns.append(Column("score", Formula(grade_level("[grade]"), plan.levels(table.entries["grade"]))))
    columns += [*_counted(model), *_ranked(model), _outcome(model)]

    page = Page.over(model, "data", columns)
    kind = "folded" if table.folded else "fixed" if plan.fixed else "live"
    page.open(page.word(f"intro_{kind}") + (" " + page.word("mirrored") if plan.mirrored else ""))
    if "label" in plan.roles:
        _class_labels(page)
    printed = page.print_limit(plan.rows, plan.filled_rows)
    names = {} if table.folded else dict(model.record.provenance.columns)
    page.headers(columns, names=names | {"grade" if plan.grades else "score": plan.name})
    wrong = Highlight(f'AND([check]<>"",[check]<>{model.mark("ok").text})', "alerted", ("check",))
    page.table("data", columns, highlights=(wrong,), printed_rows=printed)
    return page.sheet(freeze=True)


def _class_labels(page: Page) -> None:
    classes = page.model.plan.classes
    labels = {"positive_label": classes.positive_label, "negative_label": classes.negative_label}
    cells = [page.declare(name, label, "word strong") for name, label in labels.items() if label is not None]
    caption = Cell(page.word("both_labels" if len(cells) == 2 else "positive_label"), "caption", 4)
    page.add(caption, *cells)


def _entry(model: Model, role: str) -> Column:
    plan, values = model.plan, model.table.entries[role]
    if role in SCORE_ROLES:
        column = Column(role, values, "score", score_width(model), validation=score_validation(model))
        column = replace(column, number_format=plan.score_format)
    elif role == "label":
        choices = "[positive_label:cell]:[negative_label:cell]"
        known = plan.known_labels or plan.classes.negative_label is not None
        validation = Validation(
            model.word("validation.label"), "list", choices="[labels.label]" if plan.known_labels else choices
        )
        column = Column(
            role, values, "word", text_width(values, 11), validation=validation if known else None
        )
        if any(isinstance(label, str) and label[:1] in "0123456789=+-#" for label in set(values.tolist())):
            # Typing 007 into such a column must not give 7.
            column = replace(column, number_format="@")
    else:
        validation = Validation(model.word("validation.count"), "whole", 0, 1e15)
        column = Column(role, values, width=13, validation=validation)
    if role not in input_columns(model):
        first = f"[^data.{role}:same]"
        return replace(
            column, content=Formula(f'IF({first}="","",{first})', values), validation=None, number_format=""
        )
    editable = not (plan.fixed and role in SCORE_ROLES)
    return replace(column, style=column.style + " input" * editable, defined_name=INPUT_NAMES[role])


def _sound_rows(model: Model) -> Flags:
    return ~np.isnan(model.table.scores)


def _is_label(which: str) -> str:
    return f"TRIM([label])=TRIM([{which}_label])"


def _check(model: Model) -> Column:
    plan, table = model.plan, model.table
    ok, (bad_score, bad_label, bad_count) = model.mark("ok").text, (model.mark(p).text for p in PROBLEMS)
    text = ok
    if counts := [f"[{role}]" for role in plan.roles if role in COUNT_ROLES]:
        sound = [f"MIN({','.join(counts)})>=0", *(f"{count}=INT({count})" for count in counts)]
        if "total" in plan.roles:
            sound.append("[given_positives]<=[total]")
        if table.folded and not plan.grades:
            sound.append("OR([given_positives]=0,[band_end]=[score])")
        numbers = f"COUNT({','.join(counts)})={len(counts)}"
        text = f"IF({numbers},IF(AND({','.join(sound)}),{ok},{bad_count}),{bad_count})"
    if "label" in plan.roles:
        if plan.known_labels:
            known = (
                'SUMPRODUCT(([labels.label]=[label])+([labels.label]=TRIM([label])))*(TRIM([label])<>"")>0'
            )
        elif plan.classes.negative_label is None:
            known = 'TRIM([label])<>""'
        else:
            known = f"OR({_is_label('positive')},{_is_label('negative')})"
        text = f"IF({known},{text},{bad_label})"
    text = f"IF(ISNUMBER([score]),{text},{bad_score})"
    if not plan.fixed:
        others = "&".join(f"[{role}]" for role in plan.roles if role != "score")
        empty = f'TRIM({others})=""' if plan.grades else f'AND(ISBLANK([score]),TRIM({others})="")'
        text = f'IF({empty},"",{text})'

    expected = np.where(_sound_rows(model), objects([model.mark("ok").expected]), "")
    if table.problems is not None:
        for problem in PROBLEMS:
            expected[table.problems == problem] = model.mark(problem).expected
    return Column("check", Formula(f"IFERROR({text},{bad_label})", expected), "word", 13)


def _counted(model: Model) -> list[Column]:
    roles, table = model.plan.roles, model.table
    if "label" in roles:
        size = "[count]" if "count" in roles else "1"
        texts = f"IF({_is_label('positive')},{size},0)", f"{size}-[positives]"
    else:
        texts = "[given_positives]", "[total]-[positives]" if "total" in roles else "[given_negatives]"
    ok, sound = model.mark("ok").text, _sound_rows(model)
    sides = zip(("positives", "negatives"), texts, (table.positives, table.negatives), strict=True)
    return [
        _check(model),
        *(
            Column(name, Formula(f'IF([check]={ok},{text},"")', np.where(sound, cases, np.nan)), width=11)
            for name, text, cases in sides
        ),
    ]


def _ranked(model: Model) -> list[Column]:
    if model.plan.fixed:
        order = model.fixed_order
        return [
            Column("rank", order.ranks, width=12, defined_name="fixed_ranks"),
            Column("position", order.positions, width=12),
        ]
    analysis = model.analysis
    ahead = "<" if model.lower else ">"
    # A subtraction sees every digit of a score, where a comparison sees about 15.
    beats = f"[data.score]{ahead}[score]" if model.plan.grades else f"[data.score]-[score]{ahead}0"
    rank = f'IF(AND([rows_used]>0,[check]<>""),1+SUMPRODUCT(([data.score]<>"")*({beats})),"")'
    position = 'IF([rank]="","",[rank]+COUNTIF([rank:so_far],[rank]))'
    return [
        Column("rank", Formula(rank, analysis.by_table_row(analysis.order.ranks)), width=12),
        Column("position", Formula(position, analysis.by_table_row(analysis.order.positions)), width=12),
    ]


def _outcome(model: Model) -> Column:
    table, flagged = model.table, model.analysis.flagged(model.threshold)
    if table.one_case_per_row:
        marks = [model.mark(key) for key in ("tp", "fp", "fn", "tn")]
        above, below = (f"IF([positives]=1,{a.text},{b.text})" for a, b in (marks[:2], marks[2:]))
        kinds = 2 * ~flagged + (table.positives == 0)
    else:
        marks = [model.mark("flagged"), model.mark("not_flagged")]
        above, below = (mark.text for mark in marks)
        kinds = 1 * ~flagged
    shown = model.analysis.used & model.threshold_usable.holds
    text = (
        f'IF(AND({model.threshold_usable.text},[check]<>""),'
        f'IF([score]{model.reaches}{model.threshold_reference},{above},{below}),"")'
    )
    expected = np.where(shown, objects([mark.expected for mark in marks])[kinds], "")
    return Column("outcome", Formula(text, expected), "word", 13 if table.one_case_per_row else 18)
