"""What a run reports. A result has the same name here, in the JSON and in the workbook."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from roc_workbook.errors import InputError
from roc_workbook.figure.plot import Plot

# The results that a notebook shows for each predictor.
_NOTEBOOK_COLUMNS = (
    "score_column",
    "positive_name",
    "total_positives",
    "total_negatives",
    "roc_auc",
    "logit_lower",
    "logit_upper",
    "gini",
)


@dataclass(frozen=True, repr=False)
class Result:
    """Each result is an attribute, such as `result.roc_auc`. An undefined one is None."""

    path: Path
    values: Mapping[str, Any]
    _plot: Plot | None = field(default=None, compare=False)

    def __getattr__(self, name: str) -> Any:
        # While a Result is being copied or unpickled it has no `values`, and self.values would recurse.
        values = self.__dict__.get("values", {})
        if name in values:
            return values[name]
        raise AttributeError(f"this workbook has no result {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.values]

    def __repr__(self) -> str:
        parts = [f"path={str(self.path)!r}"]
        parts += [f"{name}={_short(self.values[name])}" for name in self._auc_names()]
        return f"Result({', '.join(parts)})"

    def _repr_html_(self) -> str:
        """What a notebook shows: a row for each predictor, and the notes."""
        table = _html_row("th", _NOTEBOOK_COLUMNS)
        for auc_name in self._auc_names():
            suffix = auc_name.removeprefix("roc_auc")
            table += _html_row("td", [_short(self.values.get(name + suffix)) for name in _NOTEBOOK_COLUMNS])
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.values.get("notes", ()))
        return f"<table><caption>{escape(str(self.path))}</caption>{table}</table>{notes}"

    def plot(self, ax: Any = None) -> Any:
        """Draws the ROC figure on matplotlib's axes, or else on new ones, and gives those."""
        if self._plot is None:
            raise InputError("A workbook without cases has no curve to draw.")
        return self._plot.draw(ax)

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {**self.values, "path": str(self.path)}

    def _auc_names(self) -> list[str]:
        """One for each predictor: roc_auc, roc_auc_2 and so on."""
        return [name for name in self.values if name.rstrip("_0123456789") == "roc_auc"]


def _html_row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _short(value: object) -> str:
    return f"{value:.4f}".removesuffix(".0000") if isinstance(value, float) else str(value)
