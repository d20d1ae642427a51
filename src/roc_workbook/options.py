"""What a caller can ask for. The command's options and Python's keywords both follow from these fields."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Number
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from roc_workbook import limits
from roc_workbook.errors import InputError, option_name

OUTPUT, DATA, READING, ANALYSIS, TEACHING, AUDITING, LARGE = GROUPS = (
    "Output",
    "Which data",
    "How to read it",
    "Analysis",
    "Teaching",
    "Auditing",
    "Large data",
)


@dataclass(frozen=True)
class About:
    group: str
    help: str
    # What stands for the value in the help. With bars, as in a4|letter, the only values allowed.
    value: str = ""
    repeats: bool = False
    # Shown by -h too.
    common: bool = False
    short: str = ""

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []


def option(group: str, help: str, value: str = "", *, default: object = None, **more: Any) -> Any:
    return field(default=default, metadata={"about": About(group, help, value, **more)})


def switch(group: str, help: str, **more: Any) -> Any:
    return option(group, help, default=False, **more)


@dataclass(frozen=True, kw_only=True)
class Declared:
    """Options that check their own types. From Python, a text such as "no" would otherwise switch one on."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value, about = getattr(self, declared.name), declared.metadata["about"]
            kinds = kinds_of(declared.type)
            if Sequence in kinds and isinstance(value, Iterable) and not isinstance(value, str | bytes):
                object.__setattr__(self, declared.name, tuple(value) or None)
            for item in _each(getattr(self, declared.name)) if Sequence in kinds else [value]:
                refuse_wrong_type(declared.name, item, [str, float] if Sequence in kinds else kinds)
                if about.choices and item not in (None, *about.choices):
                    raise InputError(f"{option_name(declared.name)} must be {' or '.join(about.choices)}.")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Declared):
    label_column: str | None = option(DATA, "The column of true classes.", "NAME", common=True)
    score_column: str | Sequence[str] | None = option(
        DATA, "The column of scores. Repeat it to compare models.", "NAME", repeats=True, common=True
    )
    positive: object = option(DATA, "The label of the positive class.", "VALUE", common=True)
    where: str | Sequence[str] | None = option(
        DATA, "Keep only such rows, as in year=2025. Repeatable.", "CONDITION", repeats=True, common=True
    )
    id_column: str | None = option(DATA, "An identifier to show beside each case.", "NAME")
    count_column: str | None = option(DATA, "How many cases each row stands for.", "NAME")
    weight_column: str | None = option(DATA, "How much each case matters, such as its exposure.", "NAME")
    positives_column: str | None = option(DATA, "The count of positives at each score.", "NAME")
    negatives_column: str | None = option(DATA, "The count of negatives at each score.", "NAME")
    total_column: str | None = option(DATA, "The count of all cases at each score.", "NAME")
    predicted_column: str | None = option(
        DATA, "The predicted class, where the score is the confidence in that class.", "NAME"
    )
    group_column: str | None = option(AUDITING, "Add the AUC of each year, segment, site or fold.", "NAME")
    score_order: str | Sequence[str] | None = option(
        READING, "Grades in words, from least to most positive.", "LIST"
    )
    one_vs_rest: bool = switch(AUDITING, "Several classes, each with its own score column.")
    drop_missing: bool = switch(READING, "Leave out rows that lack a value in a column in use.")
    as_is: bool = switch(READING, "Take rows and scores as they stand, though they look like something else.")
    sheet: str | None = option(READING, "The sheet of an input workbook.", "NAME")
    encoding: str | None = option(READING, "If not UTF-8, UTF-16 or Windows-1252.", "NAME")
    delimiter: str | None = option(READING, "The separator, if it is in doubt.", "MARK")
    decimal: str | None = option(READING, "The decimal mark, if it is in doubt.", "point|comma")
    header_line: int | None = option(READING, "The line of the header; 0 for none.", "N")

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_together(self, "negatives_column", ["total_column"])
        refuse_together(self, "positives_column", ["label_column", "count_column", "positive", "one_vs_rest"])
        refuse_together(self, "one_vs_rest", ["positive", "score_order"])
        refuse_together(self, "predicted_column", ["positives_column", "one_vs_rest", "score_order"])
        if self.predicted_column is not None and len(self.score_columns) > 1:
            raise InputError("--predicted-column belongs to one model. Give one --score-column.")
        if bool(self.positives_column) != bool(self.negatives_column or self.total_column):
            raise InputError(
                "Counts per score need --positives-column and either --negatives-column or --total-column."
            )
        if self.header_line is not None and self.header_line < 0:
            raise InputError("--header-line must be a line number, or 0 for a file with no header.")

    @property
    def score_columns(self) -> list[str]:
        return [*map(str, _each(self.score_column))]

    @property
    def conditions(self) -> list[str]:
        return [*map(str, _each(self.where))]


@dataclass(frozen=True, kw_only=True)
class Options(Declared):
    lower_is_positive: bool = switch(ANALYSIS, "A lower score means more likely positive.", common=True)
    direction: str | Sequence[str] | None = option(
        ANALYSIS,
        "Which scores mean more likely positive. Once for all, or once for each score column.",
        "higher|lower",
        repeats=True,
    )
    threshold: float | str | Sequence[float | str] | None = option(
        ANALYSIS,
        "For the confusion matrix. Once for all, or once for each score column. "
        "Default: 0.5, or on other scales the best cutoff.",
        "X",
        repeats=True,
    )
    title: str | None = option(OUTPUT, "The workbook's title.", "TEXT")
    confidence: float | str = option(ANALYSIS, "The level of the intervals.", "X", default=0.95)
    simple: bool | None = option(
        TEACHING,
        "Write only Summary, Data, ROC, Confusion matrix, Pairs and Helpers. "
        "The default for examples and exercise keys.",
    )
    lesson: bool = switch(TEACHING, "Add a sheet that teaches from this data.")
    exercise: bool = switch(TEACHING, "Write a self-marking exercise, and its key.", common=True)
    spare_rows: int | None = option(
        LARGE,
        "Leave room for this many more cases. "
        f"Even 0 keeps the sort live, up to {limits.MOST_LIVE_ROWS:,} rows in all.",
        "N",
    )
    curves: bool = switch(AUDITING, "Add precision-recall, gains, lift and cutoff charts.")
    bands: bool = switch(AUDITING, "Add the decile or rating table, with calibration.")
    max_fpr: float | str | None = option(AUDITING, "Add the partial AUC up to this false positive rate.", "F")
    baseline_auc: float | str | None = option(AUDITING, "Test whether the AUC has fallen from this.", "X")
    claimed_auc: float | str | None = option(AUDITING, "Confirm another tool's AUC, or explain it.", "X")
    claimed_gini: float | str | None = option(AUDITING, "The same for a Gini.", "X")
    fold: bool = switch(LARGE, "Merge rows without changing the results. Automatic above 100,000 cases.")
    round_scores: int | None = option(
        LARGE, "Round the scores, and report the AUC before and after.", "DIGITS"
    )
    template: str | Path | None = option(OUTPUT, "A TOML file with your own words and styles.", "FILE")
    paper: str = option(OUTPUT, "The paper to print on.", "a4|letter", default="a4")

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_together(self, "direction", ["lower_is_positive"])
        refuse_together(self, "claimed_auc", ["claimed_gini"])
        refuse_together(self, "fold", ["spare_rows", "exercise"])
        if self.spare_rows is not None and self.spare_rows < 0:
            raise InputError("--spare-rows cannot be negative.")
        if self.round_scores is not None and not 0 <= self.round_scores <= 15:
            raise InputError("--round-scores must be a number of decimals from 0 to 15.")

    @property
    def directions(self) -> list[str]:
        """As given, in either way: none, one for all, or one for each score column."""
        return ["lower"] if self.lower_is_positive else _each(self.direction)

    @property
    def thresholds(self) -> list[float | str]:
        """As given: none, one for all, or one for each score column."""
        return _each(self.threshold)


@dataclass(frozen=True, kw_only=True)
class Homework(Declared):
    variants: int | None = option(TEACHING, "Write this many different exercises into a folder.", "N")
    roster: str | Path | None = option(
        TEACHING, "Write one exercise, for marks, for each student of a class list.", "FILE"
    )
    seed: int = option(TEACHING, "The same seed gives the same variants. Default: 0.", "S", default=0)
    cases: int = option(TEACHING, "Cases in each variant.", "N", default=20)

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_together(self, "roster", ["variants"])
        if self.variants is not None and not 1 <= self.variants <= limits.VARIANTS:
            raise InputError(f"--variants must be from 1 to {limits.VARIANTS:,}.")
        if not limits.LEAST_VARIANT_CASES <= self.cases <= limits.MOST_VARIANT_CASES:
            raise InputError(
                f"--cases must be from {limits.LEAST_VARIANT_CASES} to {limits.MOST_VARIANT_CASES}."
            )
        if self.seed < 0:
            raise InputError("--seed cannot be negative.")


def kinds_of(annotation: Any) -> list[Any]:
    parts = get_args(annotation) if isinstance(annotation, UnionType) else [annotation]
    return [get_origin(part) or part for part in parts]


def refuse_wrong_type(name: str, value: object, kinds: Sequence[Any]) -> None:
    if not any(_is_a(kind, value) for kind in kinds):
        words = {bool: "True or False", int: "a whole number", float: "a number", str: "a text"}
        wanted = " or ".join(words[kind] for kind in kinds if kind in words)
        # The command's own parser lets no wrong type through.
        raise InputError(f"`{name}` must be {wanted}, not {value!r}.")


def _is_a(kind: Any, value: Any) -> bool:
    if kind is bool:
        # numpy's truth values are no Number, and are not imported here.
        return (isinstance(value, Integral) or type(value).__name__ == "bool") and value in (True, False)
    if kind in (int, float):
        return isinstance(value, Integral if kind is int else Number) and not isinstance(value, bool)
    return isinstance(value, kind)


def _each(value: object) -> list[Any]:
    return list(value) if isinstance(value, tuple) else [] if value is None else [value]


def given(options: Declared) -> dict[str, object]:
    """The options that differ from their defaults."""
    values = ((each.name, getattr(options, each.name), each.default) for each in fields(options))
    return {
        name: value
        for name, value, default in values
        if value is not None and (default is None or value != default)
    }


def refuse_together(options: Declared, one: str, others: Iterable[str]) -> None:
    if one in (chosen := given(options)):
        refuse_beside(option_name(one), chosen, others)


def refuse_beside(what: str, chosen: Iterable[str], unfit: Iterable[str]) -> None:
    if clashes := [option_name(name) for name in unfit if name in set(chosen)]:
        raise InputError(f"{what} cannot go together with {' or '.join(clashes)}. Leave one out.")


def as_typed(options: Declared) -> tuple[str, ...]:
    """The command-line spelling, for the record. A file is named without its folder."""
    typed, chosen = [], given(options)
    for declared in (each for each in fields(options) if each.name in chosen):
        name, value, kinds = declared.name, chosen[declared.name], kinds_of(declared.type)
        if bool in kinds:
            typed.append(option_name(name if value else f"no_{name}"))
            continue
        texts = [Path(str(item)).name if Path in kinds else str(item) for item in _each(value)]
        texts = texts if declared.metadata["about"].repeats else [",".join(texts)]
        typed += [f"{option_name(name)} {shlex.quote(text)}" for text in texts]
    return tuple(typed)
