"""One score column as the sheets see it: its rows, its words, and the figures declared so far."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from roc_workbook.arrays import Array, Floats, Ints, Value, number_or_nan, objects, padded, repeat_last
from roc_workbook.cases.scale import Scale
from roc_workbook.cases.table import ScoreTable
from roc_workbook.layout.blocks import Formula, Term
from roc_workbook.layout.terms import Test, either, literal, or_else, sentence
from roc_workbook.stats.curve import Curve
from roc_workbook.stats.ranked_table import RankedTable
from roc_workbook.stats.ranking import too_close
from roc_workbook.stats.study import suffix_of
from roc_workbook.text import cell_text, shortened
from roc_workbook.workbook.plan import Plan

_SHEET_NAME_LENGTH = 31


@dataclass
class Shared:
    """What the models of a workbook have in common while its sheets are declared."""

    # By full name, each as a reference to its cell.
    figures: dict[str, Term] = field(default_factory=dict)
    sheet_names: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Predictor:
    plan: Plan
    # From 1.
    number: int
    shared: Shared

    @classmethod
    def all_of(cls, plan: Plan) -> list["Predictor"]:
        shared = Shared()
        return [cls(plan, number, shared) for number in range(1, len(plan.ranked_tables) + 1)]

    # Figures

    def __getitem__(self, name: str) -> Term:
        """Its own figure of that name, or else the first model's."""
        figures = self.shared.figures
        return figures.get(name + self.suffix) or figures[name]

    def __contains__(self, name: str) -> bool:
        return name + self.suffix in self.shared.figures

    def value(self, name: str) -> float:
        """A declared figure, or NaN where words stand in its place."""
        return number_or_nan(self[name].expected)

    def from_outside(self, name: str) -> Term:
        """A figure as a block of another model refers to it."""
        return Formula(f"[^{name}{self.suffix}]", self[name].expected)

    def result(self, name: str) -> Any:
        """Python's value, or None if there is no such result."""
        return self.plan.study.results.get(name + self.suffix)

    @property
    def ready(self) -> Test:
        return Test("[ready]", self.plan.study.ready)

    def when_ready(self, text: str, value: Value) -> Term:
        return either(self.ready, Formula(text, value), self.mark("not_ready"))

    def or_else(self, text: str, value: Value, mark: str = "undefined") -> Term:
        return or_else(text, value, self.mark(mark))

    # The cases

    @property
    def suffix(self) -> str:
        return suffix_of(self.number)

    @property
    def ranked(self) -> RankedTable:
        return self.plan.ranked_tables[self.number - 1]

    @property
    def table(self) -> ScoreTable:
        return self.ranked.table

    @property
    def scale(self) -> Scale:
        return self.table.scale

    @property
    def curve(self) -> Curve:
        return self.ranked.curve

    @property
    def name(self) -> str:
        """What tells it from the other models or classes."""
        return self.table.tally.positive_name if self.plan.study.design.one_vs_rest else self.table.name

    @property
    def alone(self) -> bool:
        return len(self.plan.ranked_tables) == 1

    @property
    def inputs(self) -> Any:
        return self.plan.study.inputs[self.number - 1]

    @cached_property
    def threshold_too_close(self) -> bool:
        return too_close(
            self.plan.study.ranked_tables[self.number - 1].curve.cutoffs, self.inputs["threshold"]
        )

    # The walk down the sorted rows. A step is a row of it, and step 0 is its start.

    @property
    def rows(self) -> int:
        return len(self.table) + self.plan.spare_rows

    def in_order(self, values: Array, fill: Value = np.nan) -> Array:
        """A value for each row of the table, as a column of the walk."""
        return padded(values[self.ranked.ranking.rows], self.rows, fill)

    @cached_property
    def steps(self) -> Ints:
        """The step at which the walk reaches each point of the curve."""
        return np.append(0, self.ranked.ranking.last_rows)

    def by_step(self, by_point: Array) -> Array:
        """From step 0 on. Within a tie the point waits, and in spare rows it stays at the end."""
        return by_point[np.searchsorted(self.steps, np.arange(self.rows + 1), side="right") - 1]

    @cached_property
    def running(self) -> tuple[Array, Array]:
        """TP and FP so far, from step 0 on."""
        rows = self.ranked.ranking.rows
        tp, fp = (
            repeat_last(np.append(0, np.cumsum(side.amount[rows])), self.rows + 1)
            for side in self.table.sides
        )
        return tp, fp

    def score_at(self, steps: Array, empty: Value = "") -> Array:
        """The score or grade that the ROC sheet shows at each step."""
        return padded(
            objects([empty, *self.shown(self.table.scores[self.ranked.ranking.rows]).tolist()]),
            self.rows + 1,
            empty,
        )[steps]

    def shown(self, levels: Floats) -> Array:
        return self.scale.shown(levels)

    @property
    def level(self) -> str:
        """The column that holds each step's score as a number."""
        return "sorted.level" if self.scale.grades else "roc.score"

    @property
    def order_key(self) -> tuple[str, str]:
        """The column by which steps compare, and the operator that holds between a winner and a loser."""
        if self.plan.near_ties:
            return "sorted.rank", "<"
        return self.level, "<" if self.scale.lower_is_positive else ">"

    @property
    def threshold_level(self) -> str:
        return "[threshold_level]" if self.scale.grades else "[threshold]"

    @property
    def reaches(self) -> str:
        """The operator that holds between a flagged score and the threshold."""
        return "<=" if self.scale.lower_is_positive else ">="

    # Looks

    @property
    def amount_style(self) -> str:
        return "amount" if self.table.tally.weighted else "count"

    @cached_property
    def amount_width(self) -> float:
        return len(f"{self.curve.total:,.0f}") + (5 if self.table.tally.weighted else 2)

    @cached_property
    def score_width(self) -> float:
        if self.scale.grades:
            return text_width(objects(self.scale.grades), 8)
        return (
            12
            if not self.score_format
            else max(8, len(f"{np.abs(self.table.scores).max():.0f}") + len(self.score_format) - 3)
        )

    @cached_property
    def score_format(self) -> str:
        """Aligned decimals if a few show every score in full; otherwise as many as fit."""
        scores = self.table.scores
        if self.scale.grades or not len(scores) or np.abs(scores).max() >= 1e9:
            return ""
        digits = next((digits for digits in range(5) if np.array_equal(np.round(scores, digits), scores)), 0)
        # The optional places show an edit that has more decimals.
        return "0." + "0" * digits + "####" if digits else ""

    @property
    def typed_format(self) -> str:
        """Excel would turn a typed grade such as 1-2 into a date."""
        return "@" if self.scale.grades else self.score_format

    @property
    def cutoff_format(self) -> str:
        sign = self._direction_words["sign"]
        return f'"{sign} "General;"{sign} "-General'

    # Words

    @cached_property
    def _direction_words(self) -> dict[str, str]:
        lower = self.scale.lower_is_positive
        words = {"sign": "≤" if lower else "≥"}
        for one, other in (("higher", "lower"), ("highest", "lowest")):
            texts = [self.plan.template.text(f"direction.{key}") for key in (one, other)]
            words[one], words[other] = reversed(texts) if lower else texts
        return words

    def word(self, key: str, **fields: object) -> str:
        return self.plan.template.text(key).format_map(self._direction_words | fields)

    def say(self, key: str, **fields: str | Term) -> Term:
        return sentence(self.plan.template.text(key), {**self._direction_words, **fields})

    def mark(self, key: str) -> Term:
        return literal(self.word(f"marks.{key}"))

    def marks_where(self, values: Array, key: str = "undefined") -> Array:
        """A column with words in place of NaN."""
        return np.where(np.isnan(values), objects([self.mark(key).expected]), values)

    def sheet_name(self, key: str, own: bool = False) -> str:
        """`own` adds the model's name, for a sheet that each model has."""
        names, entry = self.shared.sheet_names, key + self.suffix * own
        if entry not in names:
            wanted = self.word(f"{key}.sheet")
            if own and not self.alone:
                wanted += " " + re.sub(r"""[][:*?/\\'"]""", "_", self.name)
            taken = {name.casefold() for name in names.values()}
            endings = ("", *(f" {number}" for number in range(2, len(taken) + 3)))
            candidates = (_cut(wanted, _SHEET_NAME_LENGTH - len(ending)) + ending for ending in endings)
            names[entry] = next(name for name in candidates if name.casefold() not in taken)
        return names[entry]


def _cut(name: str, most: int) -> str:
    """Excel counts in UTF-16 units."""
    return shortened(name, 99).encode("utf-16-le")[: 2 * most].decode("utf-16-le", "ignore").rstrip()


def text_width(values: Array, least: float = 10) -> float:
    return min(40, max(least, 2 + 1.1 * max(map(len, map(cell_text, set(values.tolist()))), default=0)))
