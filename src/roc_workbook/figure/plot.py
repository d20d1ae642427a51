"""The ROC figure for a slide or a journal: what it shows, and how matplotlib draws that.

matplotlib is the `plot` extra, and is imported only when something is drawn.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from io import BytesIO
from typing import Any, TypeAlias

import numpy as np

from roc_workbook.common.arrays import Floats
from roc_workbook.errors import InputError

# The properties of one of the template's styles for a chart's series.
Look: TypeAlias = Mapping[str, Any]

# For each kind of file, the entries of its metadata that would hold the time, and so differ between runs.
FORMATS: dict[str, dict[str, None]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_SETTINGS = {
    # Words stay words in an SVG file, and a PDF file has the kind of font that journals ask for.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "roc-workbook",
}
_SIDE_INCHES = 5.2
_DOTS_PER_INCH = 300
_TYPE_POINTS = 11
# The lengths of each dash and gap, in widths of the line.
_DASHES = {
    "solid": (),
    "dash": (4, 3),
    "sysDash": (3, 1),
    "sysDot": (1, 1),
    "dashDot": (4, 3, 1, 3),
    "lgDash": (8, 3),
    "lgDashDotDot": (8, 3, 1, 3, 1, 3),
}
_MARKERS = {"none": "", "circle": "o", "diamond": "D", "square": "s", "triangle": "^", "x": "X", "plus": "P"}
# Under the axes, no curve can run through the legend.
_LEGEND_BELOW = {"loc": "upper left", "bbox_to_anchor": (-0.15, -0.15)}
_LEGEND_LINE_INCHES = 0.21
_LETTER_INCHES = 0.075
_MARGIN_INCHES = 0.7
# Where the threshold's words start, which is no further right and no lower than they have room for.
_LAST_WORDS_START = 0.5
_LOWEST_WORDS_START = 0.2
_WORDS_OFFSET = 0.06
_LACKING_LETTERS = "The figure's font lacks some letters. Use .svg, or a template with styles.base.font."


@dataclass(frozen=True)
class PlottedCurve:
    """One predictor's curve, and its point at the threshold."""

    label: str
    fpr: Floats
    tpr: Floats
    look: Look
    # Its FPR and its TPR.
    point: tuple[float, float]
    point_look: Look


@dataclass(frozen=True)
class Plot:
    title: str
    x_title: str
    y_title: str
    curves: Sequence[PlottedCurve]
    # With one curve, these words stand at its point. With several, the legend has each one's threshold.
    point_words: str
    chance: str
    # By the roles area, axis, chance and grid.
    looks: Mapping[str, Look]
    font: str
    # The places on both axes that have a label, with that label.
    ticks: Mapping[float, str]

    def draw(self, axes: Any = None) -> Any:
        """Draws on matplotlib's axes, or else on new ones, and gives those."""
        refuse_without_matplotlib()
        if axes is not None:
            # Someone else's figure may have no room under the axes.
            return self._draw_on(axes, {"loc": "lower right"})
        from matplotlib import pyplot

        # The plot keeps its size, and the figure grows by what a legend needs.
        lines = [line for curve in self.curves for line in curve.label.splitlines()]
        legend_height = _LEGEND_LINE_INCHES * (len(lines) + 1) if len(self.curves) > 1 else 0
        width = max(_SIDE_INCHES, 2 * _MARGIN_INCHES + _LETTER_INCHES * max(map(len, lines)))
        height = _SIDE_INCHES + legend_height
        side = _SIDE_INCHES - 2 * _MARGIN_INCHES
        place = (
            _MARGIN_INCHES / width,
            (_MARGIN_INCHES + legend_height) / height,
            side / width,
            side / height,
        )
        return self._draw_on(pyplot.figure(figsize=(width, height)).add_axes(place), _LEGEND_BELOW)

    def _draw_on(self, axes: Any, legend_place: Mapping[str, Any]) -> Any:
        self._frame(axes)
        (chance,) = axes.plot([0, 1], [0, 1], **_line(self.looks["chance"]))
        samples = [_draw_curve(axes, curve) for curve in self.curves]
        if len(self.curves) == 1:
            self._about_one(axes, *self.curves)
            return axes
        legend = axes.legend(
            [*samples, chance],
            [*(curve.label for curve in self.curves), self.chance],
            frameon=False,
            handlelength=5,
            **legend_place,
        )
        for text in legend.get_texts():
            text.set(**self._type(_TYPE_POINTS - 1))
        return axes

    def file(self, extension: str) -> tuple[bytes, list[str]]:
        """The figure as a file's content, and notes on it. A user's settings of matplotlib play no part."""
        refuse_without_matplotlib()
        from matplotlib import style
        from matplotlib.figure import Figure

        content = BytesIO()
        with style.context(["default", _SETTINGS]), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            figure = Figure(figsize=(_SIDE_INCHES, _SIDE_INCHES))
            self._draw_on(figure.add_subplot(), _LEGEND_BELOW)
            figure.savefig(
                content,
                format=extension[1:],
                dpi=_DOTS_PER_INCH,
                bbox_inches="tight",
                metadata=FORMATS[extension],
            )
        if extension != ".svg" and any("Glyph" in str(each.message) for each in caught):
            return content.getvalue(), [_LACKING_LETTERS]
        return content.getvalue(), []

    def _type(self, points: float = _TYPE_POINTS) -> dict[str, Any]:
        """The look of a text. Without `parse_math`, a name with two $ signs would be taken for a formula."""
        from matplotlib.font_manager import get_font_names

        installed = [self.font] if self.font in get_font_names() else []
        return {"fontfamily": [*installed, "DejaVu Sans"], "fontsize": points, "parse_math": False}

    def _frame(self, axes: Any) -> None:
        axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", axisbelow=True)
        axes.set_title(self.title, pad=14, **self._type(_TYPE_POINTS + 1))
        axes.set_xlabel(self.x_title, **self._type())
        axes.set_ylabel(self.y_title, **self._type())
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(list(self.ticks), list(self.ticks.values()))
        axes.tick_params(labelsize=_TYPE_POINTS - 1, labelfontfamily=self._type()["fontfamily"])
        axes.grid(**_line(self.looks["grid"]))
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(f"#{self.looks['axis']['color']}")

    def _about_one(self, axes: Any, curve: PlottedCurve) -> None:
        """Shades the area, and writes the threshold's words with a line to its point."""
        area = self.looks["area"]
        axes.fill_between(curve.fpr, curve.tpr, color=f"#{area['color']}", alpha=area["opacity"], linewidth=0)
        axes.annotate(
            self.point_words,
            curve.point,
            _start_of_words(curve),
            verticalalignment="top",
            bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.9},
            arrowprops={"arrowstyle": "-", "linewidth": 0.7, "relpos": (0, 1)},
            **self._type(_TYPE_POINTS - 1),
        )


def refuse_without_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise InputError(
            "A figure needs matplotlib, which comes with roc-workbook[plot]. "
            'In your copy of the project, run: pip install ".[plot]"'
        )


def _start_of_words(curve: PlottedCurve) -> tuple[float, float]:
    """The upper left corner of the threshold's words: under the curve, or above one that leaves no room."""
    for x in (min(curve.point[0] + _WORDS_OFFSET, _LAST_WORDS_START), _LAST_WORDS_START):
        room = float(np.interp(x, curve.fpr, curve.tpr)) - _WORDS_OFFSET
        if room >= _LOWEST_WORDS_START:
            return x, float(np.clip(curve.point[1] - _WORDS_OFFSET, _LOWEST_WORDS_START, room))
    return _WORDS_OFFSET, 1 / 2


def _draw_curve(axes: Any, curve: PlottedCurve) -> tuple[Any, Any]:
    """Gives the line and the marker. Neither is cut off where it runs along the edge."""
    (line,) = axes.plot(curve.fpr, curve.tpr, clip_on=False, zorder=3, **_line(curve.look))
    look = curve.point_look
    (marker,) = axes.plot(
        *curve.point,
        linestyle="",
        marker=_MARKERS[look["marker"]],
        markersize=look["marker_size"] + 2,
        color=f"#{look['color']}",
        markeredgecolor="white",
        clip_on=False,
        zorder=4,
    )
    return line, marker


def _line(look: Look) -> dict[str, Any]:
    dashes = _DASHES[look["dash"]]
    return {
        "color": f"#{look['color']}",
        "linewidth": look["width"],
        "linestyle": (0, dashes) if dashes else "-",
    }
