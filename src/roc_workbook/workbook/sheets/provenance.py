"""Where the numbers came from, and how to get them again."""

from collections.abc import Iterator, Sequence

import numpy as np
from openpyxl.utils import get_column_letter

from roc_workbook.arrays import Array, objects
from roc_workbook.layout.blocks import Cell, Column, Formula, Sheet, Term
from roc_workbook.layout.placement import place
from roc_workbook.layout.terms import NOTHING, Test, either, fixed, joined, literal, numeric, whole
from roc_workbook.options import as_typed
from roc_workbook.text import printable
from roc_workbook.version import VERSION
from roc_workbook.workbook.page import Helpers, Page
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.sheets.uncertainty import cases_of, confidence_level, interval_ends
from roc_workbook.xlsx.engine import engine_name

_LISTED_LINES = 20
_LONGEST_OPTIONS = 4_000
# What is left of a sheet's million rows.
_MOST_DROPPED = 200_000


def declare_provenance(page: Page, helpers: Helpers) -> None:
    plan = page.predictor.plan
    source = plan.source
    read, dropped = source.rows_read, source.rows_dropped
    typed = [*([f"--example {plan.example}"] if plan.example else source.options), *as_typed(plan.options)]
    columns = [*source.columns.values(), *(ranked.table.name for ranked in plan.ranked_tables)]
    facts = [
        ("input", source.name),
        ("sha256", source.sha256),
        ("columns", ", ".join(columns) if source.name else ""),
        ("options", printable(" ".join(typed))[:_LONGEST_OPTIONS]),
        (
            "rows",
            page.word("rows_text", read=f"{read:,}", dropped=f"{dropped:,}", used=f"{read - dropped:,}"),
        ),
    ]
    for reason, lines in source.dropped.items():
        key = "dropped_text" if len(lines) <= _LISTED_LINES else "many_lines_text"
        facts.append(
            (
                f"dropped.{reason}",
                page.word(key, count=f"{len(lines):,}", lines=", ".join(map(str, lines[:_LISTED_LINES]))),
            )
        )
    facts += [("note", printable(note.text)) for note in source.notes]
    facts += [("version", f"roc-workbook {VERSION}"), ("engine", engine_name())]
    page.section("provenance")
    for key, text in facts:
        page.add(
            Cell(page.word(key), "label", page.spans[0]),
            Cell(text or page.word("none"), "fact", sum(page.spans[1:])),
        )
    if long := {
        reason: np.array(lines) for reason, lines in source.dropped.items() if len(lines) > _LISTED_LINES
    }:
        helpers.tables.working("dropped", _stretches(page, long))


def _stretches(page: Page, dropped: dict[str, Array]) -> list[Column]:
    """Neighbouring lines as one row, from the first to the last."""
    reasons, firsts, lasts = [], [], []
    for reason, lines in dropped.items():
        ends = np.flatnonzero(np.diff(lines) != 1)
        firsts += lines[np.append(0, ends + 1)].tolist()
        lasts += lines[np.append(ends, -1)].tolist()
        reasons += [page.word(f"dropped.{reason}")] * (len(ends) + 1)
    named = (("reason", reasons, "plain"), ("first", firsts, "line"), ("last", lasts, "line"))
    return [Column(name, objects(values[:_MOST_DROPPED]), style) for name, values, style in named]


def declare_methods(page: Page, predictors: Sequence[Predictor]) -> None:
    page.section("methods")
    for sentences in _methods(page, predictors):
        page.line(either(page.predictor.ready, sentences, NOTHING))


def _if_known(figure: Term, sentence: Term) -> Term:
    return either(numeric(figure), sentence, NOTHING)


def _methods(page: Page, predictors: Sequence[Predictor]) -> Iterator[Term]:
    first, plan = page.predictor, page.predictor.plan
    source = plan.source
    for predictor in predictors:
        own = page.of(predictor)
        paragraph = own.say(
            "methods_text" if predictor is first else "methods_other",
            scores=predictor.table.name,
            positives=whole(_outside(predictor, cases_of(predictor, "positive"))),
            negatives=whole(_outside(predictor, cases_of(predictor, "negative"))),
            positive=predictor.table.tally.positive_name,
            auc=fixed(predictor.from_outside("roc_auc")),
            version=VERSION,
        )
        ends = {key: _outside(predictor, end) for key, end in interval_ends(predictor).items()}
        interval = own.say(
            "methods_interval" if predictor is first else "methods_other_interval",
            level=confidence_level(first),
            **ends,
        )
        yield joined(
            paragraph, _if_known(predictor.from_outside("logit_lower"), joined(literal(" "), interval))
        )
        if predictor.result("paired_se") is not None:
            difference, p_value = (
                predictor.from_outside("auc_difference"),
                predictor.from_outside("paired_p_value"),
            )
            yield _if_known(
                p_value,
                page.say(
                    "methods_paired",
                    first=first.name,
                    other=predictor.name,
                    difference=fixed(difference),
                    p=_p(p_value),
                ),
            )
    if source.conditions:
        yield page.say(
            "methods_where",
            conditions=printable("; ".join(source.conditions)),
            rows=f"{len(source.dropped.get('where', ())):,}",
        )
    if missing := sum(len(lines) for reason, lines in source.dropped.items() if reason.startswith("missing")):
        by_class = ", ".join(f"{name}: {count:,}" for name, count in source.dropped_by_class.items())
        yield page.say("methods_missing", rows=f"{missing:,}", classes=by_class or page.word("none"))
    if plan.options.round_scores is not None:
        yield page.say("methods_rounded", digits=str(plan.options.round_scores))
    if first.table.tally.weighted:
        yield page.say("methods_weights", column=source.columns.get("weight", ""))
    if "group_mean_auc" in first:
        mean = first["group_mean_auc"]
        yield _if_known(
            mean, page.say("methods_groups", column=source.columns.get("group", ""), mean=fixed(mean))
        )
    if "partial_auc" in first:
        area = first["partial_auc_standardized"]
        yield _if_known(area, page.say("methods_partial", fpr=fixed(first["max_fpr"]), area=fixed(area)))
    if "brier_score" in first:
        figures = {"brier": fixed(first["brier_score"]), "ratio": fixed(first["observed_to_expected"])}
        yield _if_known(first["observed_to_expected"], page.say("methods_calibration", **figures))
    if "baseline_p_value" in first:
        p_value = first["baseline_p_value"]
        yield _if_known(
            p_value, page.say("methods_baseline", baseline=fixed(first["baseline_auc"]), p=_p(p_value))
        )
    if claim := plan.study.claim:
        figure = fixed(first[claim], max(1, min(9, int(first.inputs["claimed_digits"]))))
        yield _if_known(
            first["claim_gap"], page.say("methods_claim", claim=figure, verdict=first["claim_verdict"])
        )


def _outside(predictor: Predictor, term: Term) -> Term:
    """A term of a model's own, for a block of the first model."""
    return Formula(term.text.replace("[", "[^").replace("]", f"{predictor.suffix}]"), term.expected)


def _p(p_value: Term) -> Term:
    tiny = Test(f"{p_value.text}<0.0001", isinstance(p_value.expected, float) and p_value.expected < 0.0001)
    return either(
        tiny,
        joined(literal("< "), fixed(Formula("0.0001", 0.0001), 4)),
        joined(literal("= "), fixed(p_value, 4)),
    )


def declare_code(page: Page, roc: Sheet, helpers: Sheet) -> None:
    """Code that reads the workbook's own rows, so that it needs neither the input file nor its options."""
    predictor = page.predictor
    # The ROC sheet has the sorted scores, but a grade is a number only on Helpers.
    table_name, level = predictor.level.split(".")
    source = helpers if predictor.scale.grades else roc
    placed = next(table for table in place(source).tables if table.table.name == table_name)
    names = [level, "label"] if predictor.table.tally.one_case_per_row else [level, "positives", "negatives"]
    numbers = [
        next(n for n, column in enumerate(placed.table.columns, 1) if column.name == name) for name in names
    ]
    sheet = '"' + source.name + '"'
    cells = f"A{placed.first}:{get_column_letter(max(numbers))}{placed.last}"
    sign, direction = ("-", ">") if predictor.scale.lower_is_positive else ("", "<")
    labelled = len(names) == 2
    python = [
        "import pandas as pd; from sklearn.metrics import roc_auc_score",
        f'd = pd.read_excel("book.xlsx", {sheet}, header=None, skiprows={placed.first - 1}, '
        f"nrows={predictor.rows})",
        f"{'s, p' if labelled else 's, p, n'} = d[{[n - 1 for n in numbers]}]"
        '.apply(pd.to_numeric, errors="coerce").dropna().to_numpy().T',
        f"print(roc_auc_score(p, {sign}s))"
        if labelled
        else f"print(roc_auc_score([1] * len(s) + [0] * len(s), [*{sign}s, *{sign}s], "
        "sample_weight=[*p, *n]))",
    ]
    r = [
        f'd <- readxl::read_excel("book.xlsx", {sheet}, range = "{cells}", col_names = FALSE, '
        'col_types = "numeric")',
        f"d <- na.omit(d[c({', '.join(map(str, numbers))})]); s <- d[[1]]; "
        f"p <- d[[2]]; n <- {'1 - p' if labelled else 'd[[3]]'}",
        f'pROC::roc(cases = rep(s, p), controls = rep(s, n), direction = "{direction}", ci = TRUE)',
    ]
    page.section("reproduce")
    # pROC takes no weights.
    for language, code in (("python", python), *([] if predictor.table.tally.weighted else [("r", r)])):
        page.line(page.word(language), "note")
        for line in code:
            page.line(line, "code")
