"""What a run reports. A result has the same name here, in the JSON and in the workbook."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any


@dataclass(frozen=True, repr=False)
class Result:
    """Each result is an attribute, such as `result.roc_auc`. An undefined one is None."""

    path: Path
    values: Mapping[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name in (values := self.__dict__.get("values", ())):
            return values[name]
        raise AttributeError(f"this workbook has no result {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.values]

    def __repr__(self) -> str:
        figures = (f"{name}={_short(value)}" for name, value in self.values.items() if _is_auc(name))
        return f"Result({', '.join([f'path={str(self.path)!r}', *figures])})"

    def _repr_html_(self) -> str:
        """What a notebook shows: a row for each model or class."""
        names = ["score_column", "positive_name", "total_positives", "total_negatives"]
        names += ["roc_auc", "logit_lower", "logit_upper", "gini"]
        suffixes = [name.removeprefix("roc_auc") for name in self.values if _is_auc(name)]
        rows = [names, *([_short(self.values.get(name + suffix)) for name in names] for suffix in suffixes)]
        table = "".join(
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for tag, row in zip(["th", *["td"] * len(suffixes)], rows, strict=True)
        )
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.values.get("notes", ()))
        return f"<table><caption>{escape(str(self.path))}</caption>{table}</table>{notes}"

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {**self.values, "path": str(self.path)}


def _is_auc(name: str) -> bool:
    return name.rstrip("_0123456789") == "roc_auc"


def _short(value: object) -> str:
    return f"{value:.4f}".removesuffix(".0000") if isinstance(value, float) else str(value)
