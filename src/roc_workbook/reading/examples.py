"""The cases of the built-in lessons."""

from dataclasses import replace
from functools import partial
from importlib.resources import as_file, files

from roc_workbook.cases.table import Cases
from roc_workbook.errors import Choice, InputError, listing, nearest_hint, unlikeness
from roc_workbook.messages import quoted
from roc_workbook.options import EXAMPLES, ReadOptions
from roc_workbook.reading.reader import Reader

_OPTIONS = {
    "breast-cancer": ReadOptions(label_column="diagnosis", positive="malignant", score_column="logistic")
}


def example_name(typed: str) -> str:
    """The one of EXAMPLES that was typed, such as any-scale for Any_Scale. Refuses an unknown name."""
    name = typed.strip().lower().replace("_", "-")
    if name not in EXAMPLES:
        raise InputError(
            f"There is no example {quoted(typed)}.{nearest_hint(typed, EXAMPLES)} The examples are "
            f"{listing(EXAMPLES)}.",
            [Choice(known, {"example": known}) for known in sorted(EXAMPLES, key=partial(unlikeness, name))],
        )
    return name


def read_example(name: str) -> Cases:
    with as_file(files("roc_workbook.sample_data") / f"{name}.csv") as path:
        cases = Reader(path).read(_OPTIONS.get(name, ReadOptions()))
    # A lesson's data is odd on purpose, so what would be a warning for other data is untrue of it.
    return replace(cases, source=replace(cases.source, notes=()))
