"""The answer, on one page."""

from collections.abc import Sequence

from roc_workbook.layout import Cell, Formula, Highlight, Sheet, Term
from roc_workbook.limits import LIVE_ROWS
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.roc_chart import roc_chart
from roc_workbook.sheets.terms import (
    NOTHING,
    Test,
    either,
    first_of,
    fixed,
    joined,
    literal,
    numeric,
    percent,
    whole,
)
from roc_workbook.sheets.uncertainty import SIGNIFICANT, confidence_level, interval_ends

# The least AUC of each band, in tenths.
_BANDS = (("excellent", 9), ("good", 8), ("fair", 7), ("poor", 6), ("chance", 5))
FEW_CASES = 30


def summary_sheet(model: Model, links: Sequence[tuple[str, str]], verdict: Term) -> Sheet:
    """`links` has the template key and name of each sheet to point to."""
    page = Page(model, "summary", (19, 21, 56, 2, 64))
    heading(page, model.plan.name)
    page.alert(model["data_status"])
    page.blocks.append(roc_chart(model, 4, 360))
    figures = Page(model, page.key, page.widths)
    _figures(figures, verdict)
    page.add(Cell(page.word("auc"), "hero_label"), Cell(model["roc_auc"], "rate hero"), _band(page))
    page.line(either(model.ready.test, _reading(page), NOTHING), "lead")
    page.line(either(model.ready.test, _interval(page), NOTHING))
    _requested_lines(page)
    page.gap()
    page.blocks += figures.blocks
    for note in notes(model):
        page.line(note, "note")
    if example := model.record.settings.example:
        page.section("lesson")
        page.line(page.word("notice", text=model.word(f"examples.{example}.notice")))
        page.line(page.word("try", text=model.word(f"examples.{example}.try")))
    page.section("contents")
    for key, name in links:
        page.add(Cell(name, "link", link=name), Cell(model.word(f"{key}.about"), "rule unruled", 2))
    return page.sheet()


def title_of(model: Model) -> str:
    settings = model.record.settings
    if settings.title is not None:
        return settings.title
    return model.word(f"examples.{settings.example}.title" if settings.example else "summary.title")


def heading(page: Page, scores: str) -> None:
    model, whole_width = page.model, len(page.widths)
    page.line(title_of(model), "title", whole_width)
    source = model.record.provenance.input_name
    blank = model.word("summary.blank", rows=f"{model.plan.rows:,}")
    page.line(
        model.word("summary.source", scores=scores, input=source) if source else blank, "intro", whole_width
    )


def _band(page: Page) -> Cell:
    model, curve = page.model, page.model.curve
    half_pairs = 2 * curve.pairs_won + curve.pairs_tied
    bands = [
        (
            Test(f"[pair_auc]>={tenths / 10}", 5 * half_pairs >= tenths * curve.total_pairs),
            page.say(f"bands.{name}"),
        )
        for name, tenths in _BANDS
    ]
    reverse = fixed(Formula("1-[roc_auc]", 1 - curve.auc))
    remedy = page.word("drop_lower" if model.lower else "add_lower")
    inverted = page.say("bands.inverted", reversed=reverse, remedy=remedy)
    term = either(model.ready.test, first_of(*bands, otherwise=inverted), NOTHING)
    return Cell(term, "band", room_for=str(inverted.expected))


def _reading(page: Page) -> Term:
    model = page.model
    names = {"positive": model["positive_name"], "negative": model["negative_name"]}
    return page.say("reading", chance=percent(model["roc_auc"]), **names)


def _interval(page: Page) -> Term:
    model, curve = page.model, page.model.curve
    level = confidence_level(model)
    interval = first_of(
        (
            numeric(model["logit_lower"]),
            page.say("interval", level=level, **interval_ends(model)),
        ),
        (numeric(model["z_value"]), page.say("no_interval")),
        otherwise=page.say("no_confidence"),
    )
    few = min(curve.total_positives, curve.total_negatives) < FEW_CASES
    caution = joined(literal(" "), page.say("few_cases", cases=str(FEW_CASES)))
    return joined(
        interval, either(Test(f"MIN([total_positives],[total_negatives])<{FEW_CASES}", few), caution, NOTHING)
    )


def _requested_lines(page: Page) -> None:
    model = page.model
    if "claim_verdict" in model.figures:
        page.line(model["claim_verdict"], "text strong")
    if "baseline_p_value" in model.figures:
        p_value = model["baseline_p_value"]
        fallen = Test(f"{p_value.text}<{SIGNIFICANT}", model.value("baseline_p_value") < SIGNIFICANT)
        fields = {"baseline": fixed(model["baseline_auc"])}
        verdict = either(fallen, page.say("fallen", **fields), page.say("not_fallen", **fields))
        page.repeat("baseline_p_value", "p_value", either(numeric(p_value), verdict, NOTHING))
    if model.plan.auc_before_rounding is not None:
        rule = page.word("rounded", digits=model.record.settings.round_scores)
        page.figure("roc_auc_before_rounding", model.plan.auc_before_rounding, "fine", rule)


def _figures(page: Page, verdict: Term) -> None:
    model, classes = page.model, page.model.plan.classes
    page.repeat("gini")
    page.repeat("best_cutoff", "score", number_format=model.cutoff_format)
    page.repeat("best_cutoff_sensitivity", "percent")
    page.repeat("best_cutoff_specificity", "percent")
    page.repeat("youden_j")
    counts = {key: whole(model[name]) for key, name in (("tp", "true_positives"), ("fp", "false_positives"))}
    flagged = either(
        model.threshold_usable,
        page.say("flagged", **counts),
        either(model.ready.test, model["threshold_status"], NOTHING),
    )
    key = "threshold_in_effect" if model.table.folded else "threshold"
    shown = either(model.threshold_usable, model[key], model["true_positives"])
    page.labelled(key, Cell(shown, "score", number_format=model.cutoff_format), flagged)
    for side, name in (("positive", classes.positive_name), ("negative", classes.negative_name)):
        page.add(
            Cell(page.word(f"{side}s"), "label"),
            Cell(model[f"total_{side}s"], "count figure"),
            page.declare(f"{side}_name", name, "rule", number_format=_after(page.word("class"))),
        )
    page.labelled("direction", Cell(model.word("summary.direction"), "plain"))
    page.labelled("all_checks", verdict_cell(model, verdict))


def _after(prefix: str) -> str:
    """Shows words before a cell's text, and leaves the text itself for formulas."""
    return '"' + prefix.replace('"', "") + ' "@'


def verdict_cell(model: Model, verdict: Term, name: str = "") -> Cell:
    looks = tuple(Highlight(f"[.]={model.mark(key).text}", key) for key in ("pass", "edited", "fail"))
    return Cell(verdict, "plain strong", name=name, highlights=looks)


def notes(model: Model) -> list[str]:
    provenance, plan = model.record.provenance, model.plan
    found = list(provenance.notes)
    if dropped := sum(provenance.dropped.values()):
        found.append(model.word("summary.dropped", dropped=f"{dropped:,}", read=f"{provenance.rows_read:,}"))
    if plan.fixed:
        found.append(model.word(f"summary.fixed_{plan.fixed}", limit=f"{LIVE_ROWS:,}", rows=f"{plan.rows:,}"))
    return found
