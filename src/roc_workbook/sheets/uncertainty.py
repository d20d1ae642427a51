"""How sure the AUC is: DeLong's standard error step by step, and what follows from it."""

from collections.abc import Callable, Sequence

from roc_workbook.arrays import Array, is_number
from roc_workbook.layout import Column, Formula, Sheet, Term, Validation
from roc_workbook.limits import LEAST_CONFIDENCE, MOST_CONFIDENCE
from roc_workbook.sheets.data import score_width
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.terms import Gate, fixed, gated, needs
from roc_workbook.stats import uncertainty
from roc_workbook.stats.curve import ratio
from roc_workbook.stats.uncertainty import NEGLIGIBLE_SE, DeLong

SIGNIFICANT = 0.05
# Fewer than elsewhere, since the figures take half the page.
_PRINTED_ROWS = 30


def uncertainty_sheet(model: Model) -> Sheet:
    columns = _placements(model)
    page = Page.over(model, "uncertainty", columns, label=3)
    page.open()
    _confidence(page)
    page.section("delong")
    declare_standard_error(page, model.analysis.delong, "placements", "delong_se", model.ready)
    _intervals(page)
    _hanley_mcneil(page)
    if model.number == 1 and model.record.settings.baseline_auc is not None:
        _baseline(page)
    page.section("placements")
    printed = page.print_limit(model.point_rows, model.plan.distinct_scores, _PRINTED_ROWS)
    page.headers(columns)
    page.table("placements", columns, printed_rows=printed)
    return page.sheet()


def _placements(model: Model) -> list[Column]:
    curve, delong, column = model.curve, model.analysis.delong, model.per_point
    cutoff = column("INDEX([cutoffs.cutoff],[number])", model.shown(curve.cutoffs))
    v10 = column("(INDEX([cutoffs.tn],[number])+[negatives]/2)/[total_negatives]", delong.v10)
    v01 = column("(INDEX([cutoffs.tp],[number])-[positives]/2)/[total_positives]", delong.v01)
    return [
        model.point_numbers(),
        Column("cutoff", cutoff, "score", score_width(model), number_format=model.plan.score_format),
        Column("positives", column("INDEX([cutoffs.positives],[number])", curve.positives), width=11),
        Column("negatives", column("INDEX([cutoffs.negatives],[number])", curve.negatives), width=14),
        Column("v10", v10, "fine", 17),
        Column("v01", v01, "fine", 17),
        *square_columns("[pair_auc]", column, delong),
    ]


def square_columns(
    mean: str, column: Callable[[str, Array], Formula[Array]], delong: DeLong
) -> Sequence[Column]:
    return [
        Column(
            "positive_squares", column(f"[positives]*([v10]-{mean})^2", delong.positive_squares), "tiny", 17
        ),
        Column(
            "negative_squares", column(f"[negatives]*([v01]-{mean})^2", delong.negative_squares), "tiny", 17
        ),
    ]


def declare_standard_error(page: Page, delong: DeLong, table: str, name: str, ready: Gate) -> None:
    """From a table's squared deviations. It serves one AUC, and the difference between two."""
    model, curve = page.model, page.model.curve
    enough = model.gate(
        "MIN([total_positives],[total_negatives])>1",
        min(curve.total_positives, curve.total_negatives) > 1,
        "not_estimable",
    )
    parts = []
    for side, variance in (("positive", delong.positive_variance), ("negative", delong.negative_variance)):
        total = f"[total_{side}s]"
        term = gated(f"SUM([{table}.{side}_squares])/({total}*({total}-1))", variance, ready, enough)
        parts.append(f"{table}_{side}_variance")
        page.labelled(f"{side}_variance", page.declare(parts[-1], term, "tiny", local=True))
    root = f"SQRT([{parts[0]}]+[{parts[1]}])"
    spread = model.gate(f"{root}>{NEGLIGIBLE_SE:G}", delong.estimable, "not_estimable")
    page.figure(name, gated(root, delong.se, needs(model[parts[0]]), spread), "fine key")


def _confidence(page: Page) -> None:
    model = page.model
    if model.number == 1:
        levels = Validation(model.word("validation.confidence"), low=LEAST_CONFIDENCE, high=MOST_CONFIDENCE)
        page.entry("confidence", model.record.settings.confidence, levels, "percent")
    else:
        shared = model.entered.get("confidence", model.record.settings.confidence)
        page.figure(
            "confidence",
            Formula('IF(ISNUMBER([^confidence]),[^confidence],"")', shared if is_number(shared) else ""),
            "percent",
        )
    level = model.value("confidence")
    sound = model.share_gate("confidence", LEAST_CONFIDENCE, MOST_CONFIDENCE)
    page.figure("z_value", gated("NORMSINV((1+[confidence])/2)", uncertainty.z_value(level), sound))
    page.repeat("roc_auc")


def confidence_level(model: Model) -> Term:
    """As a percentage, for a sentence."""
    return Formula("ROUND(100*[confidence],3)", f"{round(100 * model.value('confidence'), 3):g}")


def interval_ends(model: Model) -> dict[str, Term]:
    """The logit interval, for a sentence."""
    return {"low": fixed(model["logit_lower"]), "high": fixed(model["logit_upper"])}


def _interval(page: Page, name: str, texts: Sequence[str], ends: Sequence[float], *gates: Gate) -> None:
    for end, text, value in zip(("lower", "upper"), texts, ends, strict=True):
        page.figure(f"{name}_{end}", gated(text, value, *gates), "fine")


def _intervals(page: Page) -> None:
    model = page.model
    auc, margin = model.curve.auc, model.value("z_value") * model.value("delong_se")
    page.section("plain")
    gates = needs(model["delong_se"]), needs(model["z_value"])
    page.figure("delong_margin", gated("[z_value]*[delong_se]", margin, *gates), "fine")
    texts = "MAX(0,[roc_auc]-[delong_margin])", "MIN(1,[roc_auc]+[delong_margin])"
    _interval(page, "delong", texts, uncertainty.plain_interval(auc, margin), needs(model["delong_margin"]))

    page.section("logit")
    gate = needs(model["delong_margin"])
    page.figure("logit_auc", gated("LN([pair_auc]/(1-[pair_auc]))", uncertainty.logit(auc), gate), "fine")
    reach = gated("[delong_margin]/([pair_auc]*(1-[pair_auc]))", ratio(margin, auc * (1 - auc)), gate)
    page.figure("logit_margin", reach, "fine")
    texts = "1/(1+EXP([logit_margin]-[logit_auc]))", "1/(1+EXP(-[logit_margin]-[logit_auc]))"
    _interval(page, "logit", texts, uncertainty.logit_interval(auc, margin), gate)


def _hanley_mcneil(page: Page) -> None:
    model, curve = page.model, page.model.curve
    page.section("hanley_mcneil")
    q1, q2 = uncertainty.hanley_mcneil_terms(curve.auc)
    page.figure("hanley_q1", gated("[pair_auc]/(2-[pair_auc])", q1, model.ready), "fine")
    page.figure("hanley_q2", gated("2*[pair_auc]^2/(1+[pair_auc])", q2, model.ready), "fine")
    applies = uncertainty.hanley_mcneil_applies(curve)
    gate = model.gate(
        "AND(MIN([total_positives],[total_negatives])>1,[pair_auc]>0,[pair_auc]<1)", applies, "not_estimable"
    )
    text = (
        "SQRT(([pair_auc]*(1-[pair_auc])+([total_positives]-1)*([hanley_q1]-[pair_auc]^2)"
        "+([total_negatives]-1)*([hanley_q2]-[pair_auc]^2))/[total_pairs])"
    )
    se = uncertainty.hanley_mcneil_se(curve) if applies else None
    page.figure("hanley_mcneil_se", gated(text, se, model.ready, gate), "fine")
    margin = model.value("z_value") * model.value("hanley_mcneil_se")
    gates = needs(model["hanley_mcneil_se"]), needs(model["z_value"])
    texts = "MAX(0,[roc_auc]-[z_value]*[hanley_mcneil_se])", "MIN(1,[roc_auc]+[z_value]*[hanley_mcneil_se])"
    _interval(page, "hanley_mcneil", texts, uncertainty.plain_interval(curve.auc, margin), *gates)


def _baseline(page: Page) -> None:
    model = page.model
    page.section("baseline")
    share = Validation(model.word("validation.share"), low=0, high=1)
    page.entry("baseline_auc", model.record.settings.baseline_auc, share)
    statistic = ratio(model.value("baseline_auc") - model.curve.auc, model.value("delong_se"))
    gates = needs(model["delong_se"]), model.share_gate("baseline_auc")
    page.figure("baseline_statistic", gated("([baseline_auc]-[roc_auc])/[delong_se]", statistic, *gates))
    p_value = gated(
        "NORMSDIST(-[baseline_statistic])",
        uncertainty.upper_tail(statistic),
        needs(model["baseline_statistic"]),
    )
    page.figure("baseline_p_value", p_value, "p_value key")
