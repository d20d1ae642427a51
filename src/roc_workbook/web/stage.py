"""What the slider moves: the line among the dots, the confusion matrix, and the point on the curve."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TypeVar

import numpy as np
from htmltools import HTML, Tag, tags

from roc_workbook.arrays import Floats, Ints
from roc_workbook.cases.scale import Scale
from roc_workbook.errors import InputError
from roc_workbook.homework.problem import MEASURES
from roc_workbook.layout.blocks import Formula
from roc_workbook.layout.template import Template
from roc_workbook.layout.terms import as_decimal, as_percent
from roc_workbook.reading.cells.raw import as_text
from roc_workbook.stats.confusion import Confusion
from roc_workbook.stats.curve import Curve
from roc_workbook.stats.cutoffs import cut_short
from roc_workbook.text import cell_text, shortened
from roc_workbook.workbook.helpers.amounts import amounts_of
from roc_workbook.workbook.helpers.chart_points import thin
from roc_workbook.workbook.helpers.lesson_points import least_plotted_score
from roc_workbook.workbook.inputs import given_threshold
from roc_workbook.workbook.predictor import SIDES, Predictor

_Share = TypeVar("_Share", float, Floats)
_MOST_STOPS = 200
_MOST_DOTS = 120
_MOST_TICKS = 6
# In the units of each drawing's view box: where the axis of scores runs, and the square of the curve.
_LEFT, _RIGHT, _AXIS = 30, 570, 174
_SQUARE_LEFT, _SQUARE_TOP, _SQUARE_SIDE = 70, 14, 380
# Steps of this size around a circle never come near to each other, which spreads the dots evenly.
_GOLDEN_RATIO = 0.618


@dataclass(frozen=True)
class Stage:
    """The first predictor's curve, and the words about it in the chosen language."""

    curve: Curve
    scale: Scale
    template: Template
    # The threshold that it starts with.
    start: float
    best_point: int
    is_weighted: bool
    # Where the axis of scores is logarithmic, the number at which it starts.
    least: float | None
    # The names of the positive and of the negative class.
    classes: tuple[str, str]
    words: Mapping[str, str]

    @classmethod
    def of(cls, predictor: Predictor) -> "Stage":
        ranked = predictor.unfolded
        tally = ranked.table.tally
        names = {"positive": tally.positive_name, "negative": tally.negative_name}
        template = predictor.plan.template
        chance = template.with_decimal_mark(str(as_percent(Formula("", ranked.curve.auc)).expected))
        words = {
            "meaning": predictor.word(f"summary.{amounts_of(predictor).reading}", chance=chance, **names),
            "sign": "≤" if predictor.scale.lower_is_positive else "≥",
        }
        return cls(
            ranked.curve,
            predictor.scale,
            template,
            predictor.inputs["threshold"],
            ranked.best_point,
            tally.weighted,
            least_plotted_score(predictor),
            (tally.positive_name, tally.negative_name),
            words,
        )

    # The slider

    @cached_property
    def stops(self) -> Ints:
        """The points of the curve at which the slider stops, from the lowest score to the highest."""
        curve = self.curve
        # No grade lies beyond the last one, and no threshold beyond a limit, so there none flags nobody.
        limit = self.scale.lower_limit if self.scale.lower_is_positive else self.scale.upper_limit
        has_end = self.scale.has_listed_cutoffs or limit is not None
        points = np.arange(has_end, curve.distinct_scores + 1)
        if len(points) > _MOST_STOPS:
            even = np.searchsorted(curve.share_flagged, np.linspace(0, 1, _MOST_STOPS))
            points = np.unique([*np.clip(even, points[0], points[-1]), self.best_point])
        return points if self.scale.lower_is_positive else points[::-1]

    @property
    def start_as_typed(self) -> str:
        if self.start == self.curve.cutoffs[self.best_point]:
            return self.threshold_of(self.best_point)
        return cell_text(self.scale.show(self.start))

    def level_of(self, typed: str) -> float:
        """Raises InputError for a threshold that the workbook would refuse."""
        return given_threshold(self.scale, self.curve.cutoffs, typed).level

    def suits(self, typed: str) -> bool:
        """Whether a threshold can be used, and lies on the axis of the scores."""
        low, high = self._ends
        with suppress(InputError):
            return bool(low <= self._on_axis(np.array([self.level_of(typed)]))[0] <= high)
        return False

    def stop_at(self, level: float) -> int:
        return int(np.argmin(np.abs(self.stops - self._point_at(level))))

    def threshold_of(self, point: int) -> str:
        """The shortest threshold that flags the cases of a point, as it would be typed."""
        if self.scale.has_listed_cutoffs:
            return cell_text(self.scale.show(self.curve.cutoffs[point]))
        sign = self.scale.sign
        scores = sign * self.curve.cutoffs
        if point == 0:
            room = (scores[1] - scores[-1]) / 10 or abs(scores[1]) or 1
            level = min(cut_short(float(scores[1] + room), float(scores[1])))
        else:
            next_score = scores[point + 1] if point < self.curve.distinct_scores else scores[point]
            level = min(cut_short(float(scores[point]), float(next_score)))
        return as_text(sign * level + 0.0)

    def _point_at(self, level: float) -> int:
        return int(self.scale.flags(self.curve.cutoffs[1:], level).sum())

    def _matrix_at(self, point: int) -> Confusion:
        curve = self.curve
        return Confusion(*(float(counts[point]) for counts in (curve.tp, curve.fp, curve.fn, curve.tn)))

    # Words and numbers

    def decimal(self, number: float, decimals: int = 3) -> str:
        return self.template.with_decimal_mark(
            str(as_decimal(Formula("", float(number)), decimals).expected).replace(",", " ")
        )

    def _amount(self, amount: float) -> str:
        return self.decimal(amount, 2 if self.is_weighted else 0)

    def _share(self, share: float) -> str:
        shown = str(as_percent(Formula("", float(share))).expected)
        return "–" if np.isnan(share) else self.template.with_decimal_mark(shown)

    def matrix(self, level: float) -> Tag:
        matrix = self._matrix_at(self._point_at(level))
        word = self.template.word

        def cell(name: str, style: str) -> Tag:
            amount = tags.b(self._amount(getattr(matrix, name)), id=name)
            return tags.td(word(f"marks.{name}"), " ", amount, class_=style)

        def rate(name: str) -> Tag:
            share = tags.dd(self._share(getattr(matrix, name)), id=name)
            return tags.div(tags.dt(word(f"tasks.singles.{name}")), share)

        table = tags.table(
            tags.tr(tags.td(), [tags.th(word(f"lesson.{side}s"), scope="col") for side in SIDES]),
            tags.tr(
                tags.th(word("confusion.flagged"), scope="row"), cell("tp", "right"), cell("fp", "wrong")
            ),
            tags.tr(
                tags.th(word("confusion.not_flagged"), scope="row"), cell("fn", "wrong"), cell("tn", "right")
            ),
            class_="matrix",
        )
        return tags.div(table, tags.dl([rate(name) for name in MEASURES], class_="rates"))

    def points(self) -> tuple[list[str], list[list[str]]]:
        """The headings and the rows of the table of ROC points, as plain text."""
        word, curve = self.template.word, self.curve
        headings = [
            word("cutoffs.columns.cutoff.label"),
            *(word(f"roc.columns.{name}.label") for name in ("tp", "fp", "tpr", "fpr", "j")),
        ]
        rows = [
            [
                f"{self.words['sign']} {self.template.number(self.scale.show(curve.cutoffs[point]))}"
                if point
                else word("marks.nobody"),
                *(self._amount(amounts[point]) for amounts in (curve.tp, curve.fp)),
                *(self.decimal(rates[point]) for rates in (curve.tpr, curve.fpr, curve.j)),
            ]
            for point in sorted({0, *self.stops.tolist()})
        ]
        return headings, rows

    # The dots

    def _on_axis(self, levels: Floats) -> Floats:
        return levels if self.least is None else np.log10(np.maximum(levels, self.least))

    @cached_property
    def _ends(self) -> tuple[float, float]:
        low, high = sorted(self._on_axis(self.curve.cutoffs[[1, -1]]).tolist())
        margin = (high - low) / 10 or abs(high) or 1
        return low - margin, high + margin

    def _across(self, levels: Floats) -> Floats:
        return np.asarray(np.interp(self._on_axis(levels), self._ends, (_LEFT, _RIGHT)))

    def _ticks(self) -> Sequence[float]:
        low, high = self._ends
        if self.scale.grades:
            scores = self.curve.cutoffs[1:]
            return list(scores[:: len(scores) // _MOST_TICKS + 1])
        if self.least is not None:
            return list(10.0 ** np.arange(np.ceil(low), high, (high - low) // _MOST_TICKS + 1))
        steps = 10 ** np.floor(np.log10((high - low) / _MOST_TICKS)) * np.array([1, 2, 5, 10])
        step = steps[steps >= (high - low) / _MOST_TICKS * 0.99][0]
        return list(np.arange(np.ceil(low / step), high / step) * step + 0.0)

    @cached_property
    def _dots(self) -> str:
        """A dot for each case, or for a large class, dots that stand for equal shares of it."""
        curve = self.curve
        marks = []
        lanes = (
            ("positive", curve.tpr, curve.total_positives, 30),
            ("negative", curve.fpr, curve.total_negatives, 112),
        )
        for (side, rates, total, top), name in zip(lanes, self.classes, strict=True):
            count = _MOST_DOTS if self.is_weighted else int(min(total, _MOST_DOTS))
            across = self._across(curve.cutoffs[np.searchsorted(rates, (np.arange(count) + 0.5) / count)])
            down = top + 8 + 40 * ((np.arange(count) * _GOLDEN_RATIO + 0.5) % 1)
            size = 9 if max(curve.total_positives, curve.total_negatives) <= 30 else 5
            for x, y in zip(across, down, strict=True):
                triangle = _path([x - size, x, x + size], [y + size * 0.8, y - size, y + size * 0.8])
                shape = (
                    f'circle cx="{x:.1f}" cy="{y:.1f}" r="{size}"'
                    if side == "positive"
                    else f'path d="{triangle}Z"'
                )
                marks.append(f'<{shape} class="{side}"/>')
            label = f"{self.template.word(f'lesson.{side}s')} ({shortened(name, 30)})"
            marks.append(_text(label, 4, top - 10, "start", f'class="lane {side}"'))
        for tick in self._ticks():
            x = self._across(np.array([tick]))[0]
            shown = self.scale.show(tick) if self.scale.grades else float(f"{tick:.10g}")
            marks.append(f'<path d="M{x:.1f} {_AXIS}v6" class="axis"/>')
            marks.append(_text(shortened(self.template.number(shown), 11), x, _AXIS + 25))
        return "".join(marks) + f'<path d="M{_LEFT} {_AXIS}H{_RIGHT}" class="axis"/>'

    def dots(self, level: float) -> HTML:
        x = self._across(np.array([level]))[0]
        start, end = (0, x) if self.scale.lower_is_positive else (x, _RIGHT + _LEFT)
        flagged = f'<rect x="{start:.1f}" width="{end - start:.1f}" height="{_AXIS}" class="flagged"/>'
        line = f'<path id="line" d="M{x:.1f} 0V{_AXIS}" class="threshold"/>'
        title = self.template.word("lesson.scores_chart")
        return _drawing(title, _RIGHT + _LEFT, _AXIS + 30, flagged + line + self._dots)

    # The curve

    @cached_property
    def _curve(self) -> str:
        left, bottom = _in_square(0.0, 0.0)
        right, top = _in_square(1.0, 1.0)
        marks = []
        for share in np.linspace(0, 1, 6).tolist():
            x, y = _in_square(share, share)
            label = self.decimal(share, 1)
            marks.append(f'<path d="M{x} {top}V{bottom}M{left} {y}H{right}" class="grid"/>')
            marks += [_text(label, x, bottom + 26), _text(label, left - 14, y + 6, "end")]
        points = thin(self.curve.fpr, self.curve.tpr)
        line = _path(*_in_square(self.curve.fpr[points], self.curve.tpr[points]))
        marks += [
            f'<path d="{line}V{bottom}Z" class="area"/>',
            f'<path d="M{left} {bottom}L{right} {top}" class="chance"/>',
            f'<path d="{line}" class="curve"/>',
            _text(self.template.word("chart.fpr"), (left + right) / 2, bottom + 52),
            _text(self.template.word("chart.tpr"), -(top + bottom) / 2, 16, more='transform="rotate(-90)"'),
        ]
        return "".join(marks)

    def roc(self, level: float) -> HTML:
        point = self._point_at(level)
        x, y = _in_square(self.curve.fpr[point], self.curve.tpr[point])
        guides = f'<path d="M{_SQUARE_LEFT} {y:.1f}H{x:.1f}V{_SQUARE_TOP + _SQUARE_SIDE}" class="guide"/>'
        marker = f'<circle id="point" cx="{x:.1f}" cy="{y:.1f}" r="11"/>'
        width, height = _SQUARE_LEFT + _SQUARE_SIDE + 20, _SQUARE_TOP + _SQUARE_SIDE + 60
        return _drawing(self.template.word("chart.title"), width, height, self._curve + guides + marker)


def _drawing(title: str, width: int, height: int, marks: str) -> HTML:
    return HTML(f'<svg viewBox="0 0 {width} {height}" role="img" aria-label="{escape(title)}">{marks}</svg>')


def _text(words: str, x: float, y: float, anchor: str = "middle", more: str = "") -> str:
    """All words in a drawing go through here, so that a user's label stays text."""
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def _in_square(fpr: _Share, tpr: _Share) -> tuple[_Share, _Share]:
    return _SQUARE_LEFT + _SQUARE_SIDE * fpr, _SQUARE_TOP + _SQUARE_SIDE * (1 - tpr)


def _path(across: Iterable[float], down: Iterable[float]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in zip(across, down, strict=True))
