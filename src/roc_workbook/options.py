"""What a caller can ask for. Each keyword has the command-line option of the same name."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from roc_workbook.errors import InputError, option_name


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    label_column: str | None = None
    score_column: str | Sequence[str] | None = None
    positive: object = None
    id_column: str | None = None
    count_column: str | None = None
    positives_column: str | None = None
    negatives_column: str | None = None
    total_column: str | None = None
    score_order: str | Sequence[str] | None = None
    one_vs_rest: bool = False
    drop_missing: bool = False
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header_line: int | None = None

    def __post_init__(self) -> None:
        _refuse_wrong_types(self)
        refuse_together(self, "negatives_column", ["total_column"])
        refuse_together(self, "positives_column", ["label_column", "count_column", "positive", "one_vs_rest"])
        refuse_together(self, "one_vs_rest", ["positive", "score_order"])
        if bool(self.positives_column) != bool(self.negatives_column or self.total_column):
            raise InputError(
                "Counts per score need --positives-column and either --negatives-column or --total-column."
            )
        if self.decimal not in (None, "point", "comma"):
            raise InputError("--decimal must be point or comma.")
        if self.header_line is not None and self.header_line < 0:
            raise InputError("--header-line must be a line number, or 0 for a file with no header.")

    @property
    def score_columns(self) -> list[str]:
        return [self.score_column] if isinstance(self.score_column, str) else list(self.score_column or ())


@dataclass(frozen=True, kw_only=True)
class Options:
    lower_is_positive: bool = False
    threshold: float | str | None = None
    title: str | None = None
    confidence: float | str = 0.95
    lesson: bool = False
    exercise: bool = False
    spare_rows: int = 0
    curves: bool = False
    baseline_auc: float | str | None = None
    claimed_auc: float | str | None = None
    claimed_gini: float | str | None = None
    fold: bool = False
    round_scores: int | None = None
    template: str | Path | None = None
    paper: str = "a4"

    def __post_init__(self) -> None:
        _refuse_wrong_types(self)
        refuse_together(self, "claimed_auc", ["claimed_gini"])
        refuse_together(self, "fold", ["spare_rows", "exercise"])
        if self.paper not in ("a4", "letter"):
            raise InputError("--paper must be a4 or letter.")
        if self.spare_rows < 0:
            raise InputError("--spare-rows cannot be negative.")
        if self.round_scores is not None and not 0 <= self.round_scores <= 15:
            raise InputError("--round-scores must be a number of decimals from 0 to 15.")


def _refuse_wrong_types(options: ReadOptions | Options) -> None:
    """From Python, a text such as "no" would otherwise switch an option on."""
    for field in fields(options):
        value = getattr(options, field.name)
        if field.type is bool and value not in (True, False):
            wanted = "True or False"
        elif field.type in (int, int | None) and type(value) is not int and value is not field.default:
            wanted = "a whole number"
        elif field.type == str | None and not isinstance(value, str | None):
            wanted = "a text"
        else:
            continue
        raise InputError(f"{option_name(field.name)} must be {wanted}, not {value!r}.")


def given(options: ReadOptions | Options) -> dict[str, object]:
    """The options that differ from their defaults."""
    values = ((field.name, getattr(options, field.name), field.default) for field in fields(options))
    return {
        name: value
        for name, value, default in values
        if value is not None and (default is None or value != default)
    }


def refuse_together(options: ReadOptions | Options, one: str, others: Iterable[str]) -> None:
    if one in (chosen := given(options)):
        refuse_beside(option_name(one), chosen, others)


def refuse_beside(what: str, chosen: Iterable[str], unfit: Iterable[str]) -> None:
    if clashes := [option_name(name) for name in unfit if name in set(chosen)]:
        raise InputError(f"{what} cannot go together with {' or '.join(clashes)}. Leave one out.")


def as_typed(options: ReadOptions | Options) -> tuple[str, ...]:
    """The command-line spelling, for the record. A template is named without its folder."""
    typed = []
    for name, value in given(options).items():
        if name == "template":
            value = Path(str(value)).name
        if name == "score_order" and isinstance(value, list | tuple):
            value = ",".join(map(str, value))
        for item in value if isinstance(value, list | tuple) else [value]:
            is_switch = item is True and name != "positive"
            typed.append(option_name(name) + ("" if is_switch else f" {shlex.quote(str(item))}"))
    return tuple(typed)
