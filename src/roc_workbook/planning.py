"""From cases and options to the record: how each model's sheets will be shaped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roc_workbook import __version__, limits
from roc_workbook.arrays import Floats, Value
from roc_workbook.cases import Cases, ScoreTable, shown_scores
from roc_workbook.digests import digest_of
from roc_workbook.errors import InputError, listing, quoted
from roc_workbook.folding import fold_alone, fold_together, refuse_too_many
from roc_workbook.options import Options, as_typed
from roc_workbook.reading.grades import levels_of
from roc_workbook.reading.numbers import read_option
from roc_workbook.record import Plan, Provenance, Record, Settings
from roc_workbook.settings import settings_of
from roc_workbook.stats import conventions, cutoffs
from roc_workbook.stats.analysis import Analysis
from roc_workbook.stats.checksums import checksums
from roc_workbook.stats.headlines import headline_figures
from roc_workbook.stats.order import has_near_ties, too_close
from roc_workbook.stats.shrinking import round_scores, thin
from roc_workbook.template import Template
from roc_workbook.text import printable, text_key, trimmed
from roc_workbook.verify.engine import engine_name

_GRID_SIDE = 30
_LONGEST_OPTIONS = 4_000
_OWN_THRESHOLDS = (0.25, 0.5, 0.75)
# Charts plot every point up to this many.
_PLOTTED_POINTS = 3_000
# Folded rows are at most this fine a share of the cases, where a chart plots that share.
_CHART_BANDS = 1_000


@dataclass(frozen=True)
class _Reference:
    """One model before any folding."""

    analysis: Analysis
    threshold: float
    threshold_reason: str
    auc_before_rounding: float | None


def plan_workbook(
    cases: Cases, options: Options, template: Template, example: str = ""
) -> tuple[Record, list[Analysis]]:
    settings = settings_of(cases, options, example)
    references = [_reference(table, options) for table in cases.tables]
    tables = _sheet_tables(references, settings, options)
    refuse_too_many(tables)
    reasons = [_why_fixed(table) for table in tables]
    if options.spare_rows:
        _refuse_spare_rows(tables[0], reasons, options.spare_rows)
        tables = [table.with_spare_rows(options.spare_rows) for table in tables]
    analyses = [
        reference.analysis
        if table is reference.analysis.table
        else Analysis(table, settings.lower_is_positive)
        for reference, table in zip(references, tables, strict=True)
    ]
    plans = [
        _plan(reference, analysis, fixed, number, settings)
        for number, (reference, analysis, fixed) in enumerate(
            zip(references, analyses, reasons, strict=True), 1
        )
    ]
    return Record(settings, _provenance(cases, options, example), dict(template.overrides), plans), analyses


def _reference(table: ScoreTable, options: Options) -> _Reference:
    analysis, before = Analysis(table, options.lower_is_positive), None
    if options.round_scores is not None:
        before = analysis.curve.auc
        analysis = Analysis(
            table.with_scores(round_scores(table.scores, options.round_scores)), options.lower_is_positive
        )
    if options.exercise and analysis.curve.distinct_scores > limits.LIVE_ROWS:
        raise InputError(
            f"An --exercise can have up to {limits.LIVE_ROWS:,} distinct scores, and these cases have "
            f"{analysis.curve.distinct_scores:,}. Draw a few with --variants 1, or use --round-scores."
        )
    threshold, reason = _threshold(analysis, options)
    if options.exercise and too_close(analysis.curve.cutoffs[1:], threshold):
        raise InputError(
            "For an --exercise the threshold must not be this close to a score. Give another --threshold."
        )
    return _Reference(analysis, threshold, reason, before)


def _threshold(analysis: Analysis, options: Options) -> tuple[float, str]:
    table, curve = analysis.table, analysis.curve
    if options.thresholds and table.grades:
        if (level := levels_of(table.grades).get(text_key(str(options.thresholds[0])))) is None:
            raise InputError(
                f"--threshold must be one of the grades ({listing(table.grades)}), not "
                f"{quoted(options.thresholds[0])}."
            )
        return level, "given"
    if options.thresholds:
        return read_option(options.thresholds[0], "--threshold"), "given"
    if not table.grades and cutoffs.usual_threshold_applies(table.scores):
        return cutoffs.USUAL_THRESHOLD, "usual"
    if options.exercise:
        # The student is told the threshold, and asked for the best cutoff.
        others = curve.cutoffs[1:][~cutoffs.best_points(curve)[1:]]
        others = others if len(others) else curve.cutoffs[1:]
        return float(others[(len(others) - 1) // 2]), "middle"
    return float(curve.cutoffs[analysis.best_point]), "best"


def _sheet_tables(references: Sequence[_Reference], settings: Settings, options: Options) -> list[ScoreTable]:
    tables = [reference.analysis.table for reference in references]
    too_many = len(tables[0]) > limits.FOLD_ABOVE or sum(map(len, tables)) > limits.SHEET_ROWS
    if not (options.fold or (too_many and not tables[0].id_name)):
        return tables
    if len(tables) > 1 and not settings.one_vs_rest:
        return fold_together(tables)
    bands = _CHART_BANDS if settings.curves or settings.lesson else conventions.BANDS if settings.claim else 1
    return [fold_alone(reference.analysis, reference.threshold, bands) for reference in references]


def _why_fixed(table: ScoreTable) -> str:
    if table.folded:
        return "folded"
    if len(table) > limits.LIVE_ROWS:
        return "size"
    return "near_ties" if has_near_ties(table.scores) else ""


def _refuse_spare_rows(table: ScoreTable, reasons: Sequence[str], spare_rows: int) -> None:
    if "near_ties" in reasons:
        raise InputError(
            "--spare-rows needs a live sort, and some scores are too close for a spreadsheet to tell apart. "
            "Leave it out, or add --round-scores 12."
        )
    if any(reasons) or len(table) + spare_rows > limits.LIVE_ROWS:
        room = 0 if any(reasons) else limits.LIVE_ROWS - len(table)
        raise InputError(
            f"--spare-rows needs a live sort, which holds {limits.LIVE_ROWS:,} rows. "
            f"There is room for {room:,} more."
        )


def _plan(reference: _Reference, analysis: Analysis, fixed: str, number: int, settings: Settings) -> Plan:
    table, curve = analysis.table, analysis.curve
    scores = table.scores[analysis.used]
    figures: dict[str, Value] = dict(
        headline_figures(reference.analysis, reference.threshold, settings.confidence)
    )
    threshold: Value = reference.threshold
    if table.grades:
        levels = np.array([reference.threshold, curve.cutoffs[analysis.best_point]])
        threshold, figures["best_cutoff"] = shown_scores(levels, table.grades).tolist()
    spare_rows = len(table) - analysis.rows_used
    return Plan(
        name=table.name,
        classes=table.classes,
        roles=list(table.entries),
        rows=len(table),
        filled_rows=analysis.rows_used,
        distinct_scores=curve.distinct_scores,
        id_name=None if table.ids is None else table.id_name,
        grades=table.grades,
        known_labels=_known_labels(table),
        fixed=fixed,
        mirrored=number > 1 and not (table.folded and settings.one_vs_rest),
        score_format="" if table.grades else _score_format(scores, spare_rows > 0),
        threshold=threshold,
        threshold_reason=reference.threshold_reason,
        threshold_too_close=too_close(curve.cutoffs[1:], reference.threshold),
        own_thresholds=_own_thresholds(analysis),
        grid_side=_grid_side(analysis, spare_rows),
        chart_points=_chart_points(analysis, settings),
        figures=figures,
        checksums=checksums(analysis),
        auc_before_rounding=reference.auc_before_rounding,
        digest=digest_of(table, analysis.order.ranks),
    )


def _known_labels(table: ScoreTable) -> list[Value]:
    if "label" not in table.entries or table.classes.negative_label is not None:
        return []
    labels = {trimmed(label): label for label in table.entries["label"].tolist() if label is not None}
    return list(labels.values()) if len(labels) <= limits.CLASSES else []


def _score_format(scores: Floats, open_to_more: bool) -> str:
    """Aligned decimals if a few show every score in full; otherwise as many as fit."""
    if len(scores) and not open_to_more and np.abs(scores).max() < 1e9:
        for digits in range(1, 5):
            if np.array_equal(np.round(scores, digits), scores):
                # The optional places show an edit that has more decimals.
                return "" if np.array_equal(np.round(scores), scores) else "0." + "0" * digits + "####"
    return ""


def _own_thresholds(analysis: Analysis) -> list[Value]:
    scores = analysis.curve.cutoffs[1:]
    on_scale = not analysis.table.grades and bool(np.all((scores >= 0) & (scores <= 1)))
    return [level if on_scale and not too_close(scores, level) else None for level in _OWN_THRESHOLDS]


def _grid_side(analysis: Analysis, spare_rows: int) -> int:
    curve = analysis.curve
    if analysis.table.folded or max(curve.total_positives, curve.total_negatives) > _GRID_SIDE:
        return 0
    if not analysis.table.one_case_per_row:
        return _GRID_SIDE
    return max(1, min(_GRID_SIDE, curve.total_positives + curve.total_negatives + spare_rows - 1))


def _chart_points(analysis: Analysis, settings: Settings) -> list[int]:
    curve = analysis.curve
    if len(analysis.table) <= _PLOTTED_POINTS:
        return []
    if curve.distinct_scores <= _PLOTTED_POINTS:
        return list(range(curve.distinct_scores + 1))
    axes = [curve.fpr, curve.tpr]
    if settings.curves:
        scores = np.append(curve.cutoffs[1], curve.cutoffs[1:])
        axes += [np.nan_to_num(curve.precision), (scores - scores.min()) / np.ptp(scores)]
    return list(thin(*axes).tolist())


def _provenance(cases: Cases, options: Options, example: str) -> Provenance:
    source = cases.source
    typed = [f"--example {example}"] if example else source.options
    return Provenance(
        version=__version__,
        engine=engine_name(),
        input_name=source.name,
        sha256=source.sha256,
        options=printable(" ".join([*typed, *as_typed(options)]))[:_LONGEST_OPTIONS],
        columns=dict(source.columns),
        rows_read=source.rows_read,
        dropped={reason: len(lines) for reason, lines in source.dropped.items()},
        notes=[printable(note) for note in source.notes],
    )
