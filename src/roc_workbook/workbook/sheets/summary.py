"""The answer, on one page."""

from collections.abc import Sequence

from roc_workbook.layout.blocks import Cell, Formula, PrintEnd, Sheet, Term
from roc_workbook.layout.terms import (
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
from roc_workbook.limits import LIVE_ROWS
from roc_workbook.text import shortened
from roc_workbook.workbook.helpers.chart_points import CHART_COLUMNS, roc_chart
from roc_workbook.workbook.helpers.data_row import SIDES
from roc_workbook.workbook.page import Page
from roc_workbook.workbook.predictor import Predictor
from roc_workbook.workbook.sheets.checks import verdict_cell
from roc_workbook.workbook.sheets.confusion import usable
from roc_workbook.workbook.sheets.uncertainty import SIGNIFICANT, cases_of, confidence_level, interval_ends

# The least AUC of each band, in tenths.
_BANDS = (("excellent", 9), ("good", 8), ("fair", 7), ("poor", 6), ("chance", 5))
_FEW_CASES = 30
_LONGEST_TITLE = 250


def summary_sheet(predictor: Predictor, links: Sequence[tuple[str, str]]) -> Sheet:
    """`links` has the template key and name of each sheet to point to."""
    page = Page(predictor, "summary", (19, 17, 59, *CHART_COLUMNS))
    page.chart(roc_chart(predictor, 4))
    heading(page, predictor.table.name)
    page.add(Cell(page.word("auc"), "hero_label"), Cell(predictor["roc_auc"], "rate hero"), _band(page))
    names = {f"{side}": predictor[f"{side}_name"] for side in SIDES}
    page.line(
        either(predictor.ready, page.say("reading", chance=percent(predictor["roc_auc"]), **names), NOTHING),
        "lead",
    )
    page.line(either(predictor.ready, _interval(page), NOTHING))
    page.gap()
    _figures(page)
    closing(page, [predictor], links)
    return page.sheet("lesson_tab")


def title_of(predictor: Predictor) -> str:
    plan = predictor.plan
    if plan.options.title is not None:
        return shortened(str(plan.options.title), _LONGEST_TITLE)
    return predictor.word(f"examples.{plan.example}.title" if plan.example else "summary.title")


def heading(page: Page, scores: str) -> None:
    predictor, source = page.predictor, page.predictor.plan.source.name
    intro = (
        predictor.word("summary.source", scores=scores, input=source)
        if source
        else predictor.word("summary.blank", rows=f"{predictor.rows:,}")
    )
    page.open(intro, title=title_of(predictor))


def _band(page: Page) -> Cell:
    predictor, auc = page.predictor, page.predictor.value("roc_auc")
    # Rounded, so that 0.9 is 0.9 whatever the order of the sum.
    bands = [
        (
            Test(f"ROUND([roc_auc],12)>={tenths / 10}", round(auc, 12) >= tenths / 10),
            page.say(f"bands.{name}"),
        )
        for name, tenths in _BANDS
    ]
    inverted = page.say("bands.below_chance", reversed=fixed(Formula("1-[roc_auc]", 1 - auc)))
    term = either(predictor.ready, first_of(*bands, otherwise=inverted), NOTHING)
    return Cell(term, "band", room_for=str(inverted.expected))


def _interval(page: Page) -> Term:
    predictor = page.predictor
    interval = first_of(
        (
            numeric(predictor["logit_lower"]),
            page.say("interval", level=confidence_level(predictor), **interval_ends(predictor)),
        ),
        (numeric(predictor["z_value"]), page.say("no_interval")),
        otherwise=page.say("no_confidence"),
    )
    sizes = [cases_of(predictor, side) for side in SIDES]
    few = Test(
        f"MIN({sizes[0].text},{sizes[1].text})<{_FEW_CASES}",
        min(side.cases.sum() for side in predictor.table.sides) < _FEW_CASES,
    )
    return joined(
        interval, either(few, joined(literal(" "), page.say("few_cases", cases=str(_FEW_CASES))), NOTHING)
    )


def _figures(page: Page) -> None:
    predictor, weighted = page.predictor, page.predictor.table.tally.weighted
    page.repeat("gini")
    page.repeat("ks_statistic")
    page.labelled(
        "best_cutoff",
        Cell(predictor["shortest_cutoff"], "plain", number_format=predictor.cutoff_format),
        page.word("shortest"),
    )
    page.repeat("best_cutoff_sensitivity", "percent")
    page.repeat("best_cutoff_specificity", "percent")
    page.repeat("youden_j")
    shown, counts = (
        (percent, ("recall", "false_positive_rate"))
        if weighted
        else (whole, ("true_positives", "false_positives"))
    )
    flagged = page.say("flagged", tp=shown(predictor[counts[0]]), fp=shown(predictor[counts[1]]))
    key = "threshold_in_effect" if "threshold_in_effect" in predictor else "threshold"
    threshold = Cell(
        either(usable(predictor), predictor[key], predictor.mark("not_ready")),
        "score",
        number_format=predictor.cutoff_format,
    )
    page.labelled(
        key,
        threshold,
        either(usable(predictor), flagged, either(predictor.ready, predictor["threshold_status"], NOTHING)),
    )
    for side in SIDES:
        name = getattr(predictor.table.tally, f"{side}_name")
        page.add(
            Cell(page.word(f"{side}s"), "label"),
            Cell(cases_of(predictor, side), "count figure"),
            Cell(f"{page.word('class')} {name}", "rule"),
        )
    page.labelled("direction", Cell(predictor.word("summary.direction"), "plain"))


def closing(page: Page, predictors: Sequence[Predictor], links: Sequence[tuple[str, str]]) -> None:
    """What every first sheet ends with: the figures that were asked for, the verdict, notes and contents."""
    predictor, plan = page.predictor, page.predictor.plan
    page = page.of(predictor, "summary")
    for name in ("partial_auc_standardized", "group_mean_auc", "brier_score", "observed_to_expected"):
        if name in predictor and predictor.alone:
            page.repeat(name)
    if claim := plan.study.claim:
        page.repeat(claim, "plain")
        page.repeat("claim_gap", "signed", predictor["claim_verdict"])
    if "baseline_p_value" in predictor:
        p_value, baseline = predictor["baseline_p_value"], fixed(predictor["baseline_auc"])
        fallen = Test(f"{p_value.text}<{SIGNIFICANT}", predictor.value("baseline_p_value") < SIGNIFICANT)
        verdict = either(
            fallen, page.say("fallen", baseline=baseline), page.say("not_fallen", baseline=baseline)
        )
        page.repeat("baseline_p_value", "p_value", either(numeric(p_value), verdict, NOTHING))
    for other in predictors:
        if (before := plan.facts.get("roc_auc_before_rounding" + other.suffix)) is not None:
            rule = page.word("rounded", digits=plan.options.round_scores) + (
                "" if other.alone else f" ({other.name})"
            )
            page.of(other).figure("roc_auc_before_rounding", before, "fine", rule, documented=True)
    page.labelled("all_checks", verdict_cell(predictor, predictor["all_checks"]))
    for note in _notes(page):
        page.line(note, "note")
    if plan.example:
        page.section("lesson")
        page.line(page.word("notice", text=predictor.word(f"examples.{plan.example}.notice")))
        page.line(page.word("try", text=predictor.word(f"examples.{plan.example}.try")))
    page.blocks.append(PrintEnd())
    page.section("contents")
    for key, name in links:
        page.add(
            Cell(name, "link", page.spans[0], link=name),
            Cell(predictor.word(f"{key}.about"), "rule unruled", sum(page.spans[1:])),
        )


def _notes(page: Page) -> list[str]:
    plan = page.predictor.plan
    source = plan.source
    # Those that name an option are for whoever ran the command, and stand with the input's other facts.
    notes = [note.text for note in source.notes if not note.advises_option]
    if source.rows_dropped:
        where = page.predictor.sheet_name("helpers" if plan.simple else "checks")
        notes.append(
            page.word(
                "left_out", dropped=f"{source.rows_dropped:,}", read=f"{source.rows_read:,}", sheet=where
            )
        )
    if plan.why_fixed:
        notes.append(
            page.word(f"fixed_{plan.why_fixed}", limit=f"{LIVE_ROWS:,}", rows=f"{page.predictor.rows:,}")
        )
    if plan.could_be_live:
        notes.append(page.word("live_offer"))
    if plan.slow_to_edit:
        notes.append(page.word("slow", rows=f"{page.predictor.rows:,}"))
    if page.predictor.table.tally.weighted:
        notes.append(page.word("weighted"))
    return notes
