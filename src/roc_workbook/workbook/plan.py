"""From cases and options to what the sheets will hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from roc_workbook import limits
from roc_workbook.cases.scale import round_scores
from roc_workbook.cases.table import Cases, ScoreTable, Source
from roc_workbook.errors import InputError, quoted
from roc_workbook.layout.template import Template
from roc_workbook.options import Options
from roc_workbook.stats.bands import DECILES
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.ranking import has_near_ties, too_close
from roc_workbook.stats.study import Study, StudyDesign, suffix_of
from roc_workbook.workbook import inputs
from roc_workbook.workbook.folding import fold_alone, fold_together

# Folded rows are at most this fine a share of the cases, where a chart plots that share.
_CHART_SHARES = 500
# With this many cases in each class, an AUC of 0 or 1 is no accident, although it has no interval.
_TELLING_CASES = 5


@dataclass(frozen=True)
class Plan:
    options: Options
    source: Source
    template: Template
    example: str
    # Of the cases as given. The sheets must reach its results from their own rows, folded or not.
    study: Study
    # Of the rows that the sheets hold.
    ranked_tables: Sequence[RankedTable]
    # Whether some scores are too close for a spreadsheet to tell apart.
    near_ties: bool
    threshold_reasons: Sequence[str]
    # Results that no sheet can work out, by name.
    facts: dict[str, Any]

    @property
    def why_fixed(self) -> str:
        """Why the order is fixed. Empty where the sort is live."""
        if self.study.design.folded:
            return "folded"
        if len(self.ranked_tables[0].table) > limits.LIVE_ROWS and self.options.spare_rows is None:
            return "size"
        return "near_ties" if self.near_ties else ""

    @property
    def spare_rows(self) -> int:
        if self.why_fixed:
            return 0
        if self.options.spare_rows is not None:
            return self.options.spare_rows
        few, more = limits.SPARE_ROWS
        return more if len(self.ranked_tables[0].table) > limits.SMALL_ROWS else few

    @property
    def could_be_live(self) -> bool:
        """Whether the order is fixed only for speed, so that --spare-rows would give a live sort."""
        few_enough = len(self.ranked_tables[0].table) <= limits.MOST_LIVE_ROWS
        return self.why_fixed == "size" and few_enough and not self.near_ties

    @property
    def slow_to_edit(self) -> bool:
        """Whether the sort is live for so many rows that a reader has to wait for it."""
        return not self.why_fixed and len(self.ranked_tables[0].table) + self.spare_rows > limits.SLOW_ROWS

    @property
    def spare_groups(self) -> int:
        """How many lines Groups has for names that a reader adds to Data."""
        if self.why_fixed or not self.ranked_tables[0].table.groups:
            return 0
        few, more = limits.SPARE_GROUPS
        return few if self.options.spare_rows is None else more

    @property
    def simple(self) -> bool:
        asked = self.options.simple
        return bool(self.example or self.options.exercise) if asked is None else asked

    @property
    def lesson(self) -> bool:
        return bool(self.options.lesson or self.example)


def plan_workbook(cases: Cases, options: Options, template: Template, example: str = "") -> Plan:
    inputs.refuse_unfit(cases, options)
    if options.spare_rows is not None:
        _refuse_too_many_live_rows(len(cases.tables[0]), options.spare_rows)
    count, facts = len(cases.tables), {}
    usual = "lower" if options.lower_is_positive else "higher"
    directions = inputs.for_each(options.directions, count, "--direction", usual)
    ranked_tables = []
    for number, (table, direction) in enumerate(zip(cases.tables, directions, strict=True), 1):
        table = replace(table, scale=replace(table.scale, lower_is_positive=direction == "lower"))
        if options.round_scores is not None and not table.scale.grades:
            facts["roc_auc_before_rounding" + suffix_of(number)] = RankedTable(table).curve.auc
            table = replace(table, scores=round_scores(table.scores, options.round_scores))
        ranked_tables.append(RankedTable(table))

    typed = inputs.for_each(options.thresholds, count, "--threshold", None)
    starts = [
        inputs.starting_threshold(a, t, options.exercise) for a, t in zip(ranked_tables, typed, strict=True)
    ]
    values = [inputs.shared_inputs(options) | {"threshold": threshold} for threshold, _ in starts]
    values[0] |= inputs.first_inputs(options)
    rows = len(cases.tables[0])
    must_stay_unfolded = cases.tables[0].id_name or options.spare_rows is not None
    too_many = rows > limits.FOLD_ABOVE or rows * count > limits.SHEET_ROWS
    folded = options.fold or (too_many and not must_stay_unfolded)
    study = Study(
        ranked_tables, values, StudyDesign(cases.one_vs_rest, folded, options.bands, cases.source.scoreless)
    )
    if folded:
        ranked_tables = [*map(RankedTable, _folded(study, options, lesson=bool(options.lesson or example)))]
    _refuse_too_many([ranked.table for ranked in ranked_tables], folded)
    near_ties = any(has_near_ties(ranked.table.scores) for ranked in ranked_tables)
    plan = Plan(
        options,
        cases.source,
        template,
        example,
        study,
        ranked_tables,
        near_ties,
        [why for _, why in starts],
        facts,
    )
    if len(options.directions) < count and not cases.one_vs_rest:
        _refuse_opposite_directions(study)
    if options.spare_rows is not None and near_ties:
        raise InputError(
            "--spare-rows needs a live sort, and some scores are too close for a spreadsheet to tell apart. "
            "Leave it out, or add --round-scores 12."
        )
    if options.exercise:
        _refuse_unfit_exercise(plan)
    return plan


def _folded(study: Study, options: Options, lesson: bool) -> list[ScoreTable]:
    if len(study.ranked_tables) > 1 and not study.design.one_vs_rest:
        return fold_together(study.ranked_tables)
    shares = _CHART_SHARES if options.curves or lesson else DECILES if study.claim or options.bands else 1
    return [
        fold_alone(
            a, own["threshold"], shares, options.bands and a.table.scale.are_probabilities(a.table.scores)
        )
        for a, own in zip(study.ranked_tables, study.inputs, strict=True)
    ]


def _refuse_too_many(tables: Sequence[ScoreTable], folded: bool) -> None:
    if (rows := sum(map(len, tables))) <= limits.SHEET_ROWS:
        return
    over = f" over {len(tables)} score columns" if len(tables) > 1 else ""
    option = "--id-column" if tables[0].id_name else "--spare-rows"
    reason = f"With {option} the cases cannot be folded, and need {rows:,} rows{over}"
    remedy = f"Leave out {option}."
    if folded:
        reason = f"Even folded, the cases need {rows:,} rows{over}"
        remedy = (
            "Merge close scores with --round-scores 4 (or fewer digits); it reports the AUC before and after."
        )
    raise InputError(f"{reason}; the limit is {limits.SHEET_ROWS:,}. {remedy} Or: {limits.COUNTS_REMEDY}")


def _refuse_opposite_directions(study: Study) -> None:
    sides = {}
    for number, ranked in enumerate(study.ranked_tables, 1):
        auc, low, high = (
            study.results[name + suffix_of(number)] for name in ("roc_auc", "logit_lower", "logit_upper")
        )
        if np.isnan(low) and min(side.cases.sum() for side in ranked.table.sides) >= _TELLING_CASES:
            low = high = auc
        if low > 0.5 or high < 0.5:
            sides[low > 0.5] = f"{quoted(ranked.table.name)} has an AUC of {auc:.3f}"
    if len(sides) > 1:
        raise InputError(
            f"{sides[True]} and {sides[False]}, so they seem to point in opposite directions. "
            "Give --direction once for each score column, in order: higher or lower, "
            "for the scores that mean more likely positive."
        )


def _refuse_too_many_live_rows(rows: int, spare_rows: int) -> None:
    room = limits.MOST_LIVE_ROWS - rows
    if spare_rows <= room:
        return
    remedy = f"There is room for {room:,} more."
    if room < 0:
        remedy = f"These cases have {rows:,}. Leave it out for a fixed order, or keep fewer with --where."
    raise InputError(f"--spare-rows needs a live sort, which holds {limits.MOST_LIVE_ROWS:,} rows. {remedy}")


def _refuse_unfit_exercise(plan: Plan) -> None:
    curve = plan.study.ranked_tables[0].curve
    if curve.distinct_scores > limits.LIVE_ROWS:
        raise InputError(
            f"An --exercise can have up to {limits.LIVE_ROWS:,} distinct scores, and these cases have "
            f"{curve.distinct_scores:,}. Draw a few with --variants 1, or use --round-scores."
        )
    if too_close(curve.cutoffs, plan.study.inputs[0]["threshold"]):
        raise InputError(
            "For an --exercise the threshold must not be this close to a score. Give another --threshold."
        )
