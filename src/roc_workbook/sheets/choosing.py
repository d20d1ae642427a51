"""Four rules for choosing a cutoff, side by side."""

from dataclasses import dataclass

import numpy as np

from roc_workbook.arrays import Array, Floats, Value, number_or_nan, padded
from roc_workbook.layout import Cell, Column, Formula, Sheet, Term, Validation
from roc_workbook.sheets.model import Model
from roc_workbook.sheets.page import Page
from roc_workbook.sheets.terms import Gate, Test, behind, gated, needs
from roc_workbook.stats import cutoffs

_COSTS = {"false_positive_cost": 1, "false_negative_cost": 5}
_LEAST = 0.9
_HIGHEST_COST = 1e15
RULES = ("best", "cost", "sensitivity", "specificity")


@dataclass(frozen=True)
class _Costs:
    gate: Gate
    by_point: Floats


def _costs(model: Model) -> _Costs:
    prices = [number_or_nan(model.typed(name, default)) for name, default in _COSTS.items()]
    sound = all(0 <= price <= _HIGHEST_COST for price in prices) and model.analysis.ready
    gate = Gate(Test("[costs_usable]=1", sound), model.mark("no_input"))
    by_point = cutoffs.costs(model.curve, *prices) if sound else np.full(len(model.curve.tp), np.nan)
    return _Costs(gate, by_point)


def cost_columns(model: Model) -> list[Column]:
    """The working that the Cutoffs sheet holds for the cheapest cutoff."""
    costs, rows = _costs(model), model.point_rows
    usable = costs.gate.test.text
    cost = model.per_point(
        f'IF({usable},[fp]*[false_positive_cost]+[fn]*[false_negative_cost],"")', costs.by_point
    )
    nobody = costs.by_point[0] if costs.gate.test.holds else ""
    start = Formula(f'IF({usable},[total_positives]*[false_negative_cost],"")', nobody)
    cheapest = np.where(
        cutoffs.cheapest_points(model.curve, costs.by_point), np.arange(len(costs.by_point)), np.nan
    )
    lowest = f"[cost]<=[lowest_cost]*(1+{cutoffs.COST_TOLERANCE:G})"
    text = f'IF([cost]="","",IF(AND({lowest},[positives]+[negatives]>0),[number],""))'
    return [
        Column("cost", cost, "plain working", start=start),
        Column("cheapest", Formula(text, padded(cheapest[1 : rows + 1], rows)), "count working", 10),
    ]


def choosing_sheet(model: Model) -> Sheet:
    page = Page(model, "choosing", (34, 21, 12, 12, 11, 11, 13), (1, 1, 5))
    page.open()
    price = Validation(model.word("validation.cost"), low=0, high=_HIGHEST_COST)
    share = Validation(model.word("validation.share"), low=0, high=1)
    for name, default in _COSTS.items():
        page.entry(name, default, price)
    page.entry("least_sensitivity", _LEAST, share, "percent")
    page.entry("least_specificity", _LEAST, share, "percent")

    working = Page(model, page.key, page.widths, page.spans)
    _find_points(working)
    page.gap()
    page.header_row("rule", "cutoff", "sensitivity", "specificity", "fp", "fn", "cost")
    for rule in RULES:
        _rule_row(page, rule)
    page.line(page.word("caution"), "note")

    curve, ready = model.curve, model.ready
    page.section("overall")
    page.figure("youden_j", gated("MAX([cutoffs.j])", float(curve.j.max()), ready))
    page.figure("ks_statistic", gated("MAX([youden_j],-MIN([cutoffs.j]))", curve.ks_statistic, ready))
    average = "SUMPRODUCT([cutoffs.positives],[cutoffs.precision])/[total_positives]"
    page.figure("average_precision", gated(average, curve.average_precision, ready))
    page.blocks += working.blocks
    return page.sheet()


def _find_points(page: Page) -> None:
    model = page.model
    curve, ready, costs = model.curve, model.ready, _costs(model)

    def point(rule: str, text: str, value: int, *gates: Gate) -> None:
        page.figure(f"{rule}_point", gated(text, value, *gates), "count", local=True)

    page.section("working")
    point("best", "MAX([cutoffs.best])", model.analysis.best_point, ready)
    prices = ",".join(f"[{name}]" for name in _COSTS)
    in_range = f"MIN({prices})>=0,MAX({prices})<={_HIGHEST_COST:G}"
    sound = f"IF(COUNT({prices})=2,IF(AND([rows_used]>0,{in_range}),1,0),0)"
    page.figure("costs_usable", Formula(sound, int(costs.gate.test.holds)), "count")
    page.figure(
        "lowest_cost",
        gated("MIN([cutoffs.cost:with_start])", costs.by_point.min(), ready, costs.gate),
        "plain",
    )
    cheapest = cutoffs.most_sensitive(cutoffs.cheapest_points(curve, costs.by_point))
    point("cost", "MAX([cutoffs.cheapest])", cheapest, ready, costs.gate)

    least = model.value("least_sensitivity")
    gates = ready, model.share_gate("least_sensitivity")
    too_few = "SUMPRODUCT(--([cutoffs.sensitivity:with_start]<[least_sensitivity]))"
    allowed = f"INDEX([cutoffs.fp:with_start],1+{too_few})"
    chosen = cutoffs.point_for_sensitivity(curve, least)
    page.figure("false_positives_needed", gated(allowed, int(curve.fp[chosen]), *gates), "count", local=True)
    within = "[cutoffs.fp:with_start]<=[false_positives_needed]"
    point("sensitivity", _first_to_find_most(within), chosen, needs(model["false_positives_needed"]))

    chosen = cutoffs.point_for_specificity(curve, model.value("least_specificity"))
    within = "[cutoffs.specificity:with_start]>=[least_specificity]"
    point("specificity", _first_to_find_most(within), chosen, ready, model.share_gate("least_specificity"))


def _first_to_find_most(within: str) -> str:
    """A formula for the first point with as many true positives as the last one within a limit."""
    found = "[cutoffs.tp:with_start]"
    return f'SUMPRODUCT(--({found}<INDEX({found},SUMPRODUCT(({found}<>"")*({within})))))'


def _rule_row(page: Page, rule: str) -> None:
    model, costs = page.model, _costs(page.model)
    curve, point = model.curve, model[f"{rule}_point"]
    at = point.expected if isinstance(point.expected, int) else 0

    def lookup(column: str, values: Array | list[Value], *gates: Gate) -> Term:
        value = np.asarray(values[at]).item()
        return behind(
            Formula(f"INDEX([cutoffs.{column}:with_start],{point.text}+1)", value), needs(point), *gates
        )

    page.add(
        Cell(page.word(f"rules.{rule}"), "label"),
        page.declare(
            f"{rule}_cutoff",
            lookup("cutoff", model.cutoffs),
            "score",
            number_format=model.cutoff_format,
        ),
        page.declare(
            f"{rule}_cutoff_sensitivity", lookup("sensitivity", curve.tpr), "percent", local=rule != "best"
        ),
        page.declare(
            f"{rule}_cutoff_specificity",
            lookup("specificity", curve.specificity),
            "percent",
            local=rule != "best",
        ),
        Cell(lookup("fp", curve.fp), "count"),
        Cell(lookup("fn", curve.fn), "count"),
        Cell(lookup("cost", costs.by_point, costs.gate), "plain"),
    )
