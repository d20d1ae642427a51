"""What the sheets of one model share: its data, its inputs, its words, and the figures declared so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from roc_workbook.arrays import Array, Floats, Value, is_number, number_or_nan, padded
from roc_workbook.cases import ScoreTable, shown_scores
from roc_workbook.layout import Column, Formula, Term
from roc_workbook.record import Plan, Record
from roc_workbook.sheets.terms import Gate, Test, literal, sentence
from roc_workbook.stats.analysis import Analysis
from roc_workbook.stats.confusion import Confusion
from roc_workbook.stats.curve import Curve
from roc_workbook.stats.order import RELATIVE_GAP, Order, too_close
from roc_workbook.template import Template
from roc_workbook.text import trimmed


def suffix_of(number: int) -> str:
    return "" if number == 1 else f"_{number}"


def as_generated(name: str, now: Value, generated: Value) -> Test:
    """Whether an input is as generated, to the digits that a save keeps."""
    cell, original = f"[{name}]", f"[generated_{name}]"
    if not is_number(generated):
        return Test(f"TRIM({cell})={original}", trimmed(now) == trimmed(generated))
    distance = f"IF(ISNUMBER({cell}),ABS({cell}-{original})-ABS({original})*{RELATIVE_GAP:G},1)"
    return Test(f"{distance}<=0", abs(number_or_nan(now) - generated) <= abs(generated) * RELATIVE_GAP)


@dataclass(frozen=True)
class Model:
    record: Record
    template: Template
    # From 1.
    number: int
    analysis: Analysis
    # What a reader has left in the inputs, by defined name. Empty for a new workbook.
    entered: Mapping[str, Any] = field(default_factory=dict)
    figures: dict[str, Term] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Term:
        return self.figures[name]

    def value(self, name: str) -> float:
        """A declared figure, or NaN where words stand in its place."""
        return number_or_nan(self[name].expected)

    def from_outside(self, name: str) -> Term:
        """A figure as another model's sheet refers to it."""
        return Formula(f"[^{name}{self.suffix}]", self[name].expected)

    def typed(self, name: str, default: Any) -> Any:
        return self.entered.get(name + self.suffix, default)

    @property
    def plan(self) -> Plan:
        return self.record.plans[self.number - 1]

    @property
    def suffix(self) -> str:
        return suffix_of(self.number)

    @property
    def table(self) -> ScoreTable:
        return self.analysis.table

    @property
    def curve(self) -> Curve:
        return self.analysis.curve

    @property
    def lower(self) -> bool:
        return self.record.settings.lower_is_positive

    @property
    def reaches(self) -> str:
        """The operator that holds between a flagged score and the threshold."""
        return "<=" if self.lower else ">="

    @property
    def misses(self) -> str:
        return ">" if self.lower else "<"

    @cached_property
    def fixed_order(self) -> Order:
        """The order that stands in the sheets as constants, whether or not the data is ready."""
        ranks = self.analysis.stored_ranks
        return self.analysis.order if ranks is None else Order(ranks)

    # Words

    @cached_property
    def _direction_words(self) -> dict[str, str]:
        pairs = (("higher", "lower"), ("highest", "lowest"))
        words = {"sign": "≤" if self.lower else "≥"}
        for one, other in pairs:
            texts = [self.template.text(f"direction.{key}") for key in (one, other)]
            words[one], words[other] = reversed(texts) if self.lower else texts
        return words

    def word(self, key: str, **fields: object) -> str:
        return self.template.text(key).format_map(self._direction_words | fields)

    def say(self, key: str, **fields: str | Term) -> Term:
        return sentence(self.template.text(key), {**self._direction_words, **fields})

    def mark(self, key: str) -> Term:
        return literal(self.word(f"marks.{key}"))

    def sheet_name(self, key: str) -> str:
        return self.word(f"{key}.sheet") + (f" {self.number}" if self.suffix else "")

    # Gates

    def gate(self, condition: str, holds: object, mark: str = "undefined") -> Gate:
        return Gate(Test(condition, bool(holds)), self.mark(mark))

    def share_gate(self, name: str, low: float = 0, high: float = 1) -> Gate:
        """An input must hold a number within bounds."""
        within = f"AND(ISNUMBER([{name}]),[{name}]>={low},[{name}]<={high})"
        return self.gate(within, low <= self.value(name) <= high, "no_input")

    @property
    def ready(self) -> Gate:
        return self.gate("[rows_used]>0", self.analysis.ready, "not_ready")

    # The threshold

    def is_usable(self, level: float) -> bool:
        return self.analysis.ready and is_number(level) and not too_close(self.curve.cutoffs[1:], level)

    @property
    def typed_threshold(self) -> Any:
        return self.typed("threshold", self.plan.threshold)

    @property
    def threshold_as_generated(self) -> Test:
        return as_generated("threshold", self.typed_threshold, self.plan.threshold)

    @cached_property
    def threshold(self) -> float:
        return float(self.plan.levels([self.typed_threshold])[0])

    @property
    def threshold_reference(self) -> str:
        return "[threshold_level]" if self.plan.grades else "[threshold]"

    @cached_property
    def threshold_usable(self) -> Test:
        known_close = self.plan.threshold_too_close and self.threshold_as_generated.holds
        return Test("[threshold_usable]=1", self.is_usable(self.threshold) and not known_close)

    @cached_property
    def confusion(self) -> Confusion:
        return self.analysis.confusion(self.threshold)

    @cached_property
    def rows_flagged(self) -> int:
        """−1 where the threshold cannot be used."""
        return int(self.analysis.flagged(self.threshold).sum()) if self.threshold_usable.holds else -1

    # Columns

    def shown(self, scores: Floats) -> Array:
        return shown_scores(scores, self.plan.grades)

    @cached_property
    def cutoffs(self) -> list[Value]:
        """The cutoff shown for each point."""
        return [self.mark("nobody").expected, *self.shown(self.curve.cutoffs[1:]).tolist()]

    @property
    def level_column(self) -> str:
        """The column of Cutoffs that holds each cutoff as a number."""
        return "level" if self.plan.grades else "cutoff"

    @property
    def point_rows(self) -> int:
        """The length of a table with a row per distinct score. Where the sort is live, ties may be broken."""
        return self.plan.distinct_scores if self.plan.fixed else self.plan.rows

    def per_point(self, text: str, values: Array) -> Formula[Array]:
        """A column of such a table, from values that begin at point 0. Rows in reserve look empty."""
        rows = self.point_rows
        return Formula(f'IF([number]="","",{text})', padded(values[1 : rows + 1], rows))

    def point_numbers(self, text: str = "[cutoffs.number:same]") -> Column:
        rows = self.point_rows
        numbers = padded(np.arange(1, min(rows, self.curve.distinct_scores) + 1), rows)
        return Column("number", Formula(text, numbers), "count working", 8, start=0)

    @property
    def cutoff_format(self) -> str:
        sign = self._direction_words["sign"]
        return f'"{sign} "General;"{sign} "-General'
