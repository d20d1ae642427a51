"""Where the numbers came from, and how to get them again."""

from collections.abc import Mapping, Sequence

import numpy as np
from openpyxl.utils import get_column_letter

from roc_workbook.arrays import objects
from roc_workbook.layout import Cell, Column, Sheet, Term
from roc_workbook.placement import place
from roc_workbook.record import FORMAT_VERSION
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.terms import NOTHING, either, fixed, joined, literal, numeric, whole
from roc_workbook.sheets.uncertainty import confidence_level, interval_ends

_RECORD_CELL = 8_000
_LISTED_LINES = 20
# A sheet has about a million rows.
_MOST_DROPPED = 1_000_000


def declare_provenance(page: Page, dropped_lines: Mapping[str, Sequence[int]]) -> None:
    model, provenance = page.model, page.model.record.provenance
    page.section("provenance")
    read, dropped = provenance.rows_read, sum(provenance.dropped.values())
    columns = [*provenance.columns.values(), *(plan.name for plan in model.record.plans)]
    facts = {
        "input": provenance.input_name,
        "sha256": provenance.sha256,
        "columns": ", ".join(columns) if provenance.input_name else "",
        "options": provenance.options,
        "rows": page.word("rows_text", read=f"{read:,}", dropped=f"{dropped:,}", used=f"{read - dropped:,}"),
    }
    for reason, count in provenance.dropped.items():
        lines = ", ".join(map(str, dropped_lines.get(reason, ())[:_LISTED_LINES]))
        key = "dropped_text" if count <= _LISTED_LINES else "many_dropped_text"
        facts[f"dropped.{reason}"] = page.word(key, count=f"{count:,}", lines=lines)
    facts |= {"version": f"roc-workbook {provenance.version}", "engine": provenance.engine}
    for key, text in facts.items():
        page.add(Cell(page.word(key), "label"), Cell(text or page.word("none"), "fact", 4))


def declare_methods(page: Page, data: Sheet) -> None:
    page.section("methods")
    page.line(either(page.model.ready.test, _methods(page), NOTHING))
    page.section("reproduce")
    for language, code in _snippets(page, data).items():
        page.line(page.word(language), "note")
        for line in code:
            page.line(line, "code")


def _methods(page: Page) -> Term:
    model = page.model
    paragraph = page.say(
        "methods_text",
        scores=model.plan.name,
        positives=whole(model["total_positives"]),
        negatives=whole(model["total_negatives"]),
        positive=model.plan.classes.positive_name,
        auc=fixed(model["roc_auc"]),
        version=model.record.provenance.version,
    )
    interval = joined(
        literal(" "), page.say("methods_interval", level=confidence_level(model), **interval_ends(model))
    )
    return joined(paragraph, either(numeric(model["logit_lower"]), interval, NOTHING))


def _snippets(page: Page, data: Sheet) -> dict[str, list[str]]:
    """Code that reads the Data sheet, so that it needs neither the input file nor its options."""
    placed = place(data).tables[0]
    numbers = {column.name: number for number, column in enumerate(placed.table.columns, 1)}
    score, positives, negatives = (numbers[name] for name in ("score", "positives", "negatives"))
    sheet = '"' + data.name.replace('"', '\\"') + '"'
    letters = ",".join(map(get_column_letter, (score, positives, negatives)))
    cells = f"{get_column_letter(score)}{placed.first}:{get_column_letter(negatives)}{placed.last}"
    sign, direction = ("-", ">") if page.model.lower else ("", "<")
    return {
        "python": [
            "import pandas as pd; from sklearn.metrics import roc_auc_score",
            f'd = pd.read_excel("book.xlsx", {sheet}, header=None, skiprows={placed.first - 1}, '
            f'usecols="{letters}")',
            "s, p, n = d.dropna().to_numpy(float).T",
            f"print(roc_auc_score([1] * len(s) + [0] * len(s), [*{sign}s, *{sign}s], "
            "sample_weight=[*p, *n]))",
        ],
        "r": [
            f'd <- readxl::read_excel("book.xlsx", {sheet}, range = "{cells}", col_names = FALSE)',
            f"d <- na.omit(d[c(1, {positives - score + 1}, {negatives - score + 1})]); s <- d[[1]]",
            f'pROC::roc(cases = rep(s, d[[2]]), controls = rep(s, d[[3]]), direction = "{direction}", '
            "ci = TRUE)",
        ],
    }


def declare_record(page: Page, dropped_lines: Mapping[str, Sequence[int]]) -> None:
    """Last on the sheet, since its length varies."""
    page.section("record")
    page.figure("format_version", FORMAT_VERSION, "count")
    text = page.model.record.to_json()
    pieces = [text[start : start + _RECORD_CELL] for start in range(0, len(text), _RECORD_CELL)]
    # The space beside each piece keeps it from running across the sheet.
    columns = (
        Column("text", objects(pieces), "record", defined_name="workbook_record"),
        Column("stop", objects([" "] * len(pieces)), "record"),
    )
    page.table("record", columns)
    if long := {reason: lines for reason, lines in dropped_lines.items() if len(lines) > _LISTED_LINES}:
        page.section("all_dropped")
        reasons = np.repeat(
            objects([page.word(f"dropped.{reason}") for reason in long]), [*map(len, long.values())]
        )
        lines = np.concatenate([*long.values()])
        page.table(
            "dropped",
            (
                Column("reason", reasons[:_MOST_DROPPED], "word"),
                Column("line", lines[:_MOST_DROPPED], "line"),
            ),
        )
