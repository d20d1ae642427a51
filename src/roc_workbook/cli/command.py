"""`make-workbook`, built from the declared options. Nothing heavy is imported here, so that help is quick."""

from dataclasses import Field, dataclass, fields
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

import typer

from roc_workbook import __version__
from roc_workbook.cli.help import EPILOG, GroupedHelp, one_screen
from roc_workbook.cli.streams import say
from roc_workbook.errors import option_name
from roc_workbook.examples import EXAMPLES
from roc_workbook.options import (
    AUDITING,
    DATA,
    OUTPUT,
    TEACHING,
    Homework,
    Options,
    ReadOptions,
    kinds_of,
    option,
    switch,
)


@dataclass(frozen=True, kw_only=True)
class _CommandOnly:
    output: Path | None = option(
        OUTPUT, "Where to write. Default: FILE-roc.xlsx beside the input.", "PATH", short="-o", common=True
    )
    force: bool = switch(OUTPUT, "Replace an existing file.", common=True)
    json: bool = switch(OUTPUT, "Print the results as one JSON object.", common=True)
    labels: str | None = option(DATA, "Pasted labels, in place of a file.", "LIST")
    scores: str | None = option(DATA, "Pasted scores, one for each label.", "LIST")
    example: str | None = option(
        TEACHING, f"A ready lesson. One of {', '.join(EXAMPLES)}.", "NAME", common=True
    )
    blank: bool = switch(TEACHING, "An empty calculator with room for 1,000 cases.")
    mark: Path | None = option(TEACHING, "Mark the returned files in a folder or zip.", "PATH")
    keys: Path | None = option(TEACHING, "For --mark: the folder of keys, or one key.", "PATH")
    check: Path | None = option(
        AUDITING, "Check a workbook of ours after edits or saves.", "BOOK", common=True
    )
    version: bool = switch("Other", "Show the version and exit.")


_OPTIONS = [each for kind in (ReadOptions, _CommandOnly, Options, Homework) for each in fields(kind)]
_SWITCHES = {"short_help", *(each.name for each in _OPTIONS if each.type is bool)}


def make_workbook(**values: Any) -> None:
    """Turn labels and scores into an Excel workbook that shows, in live and checked formulas,
    how the ROC curve and its AUC come about.
    """
    typed = {
        name: value
        for name, value in values.items()
        if (value if name in _SWITCHES else value not in (None, (), []))
    }
    if "version" in typed:
        raise typer.Exit(say(f"roc-workbook {__version__}"))
    if "short_help" in typed or not typed:
        raise typer.Exit(say(one_screen(_OPTIONS), 0 if typed else 2))
    from roc_workbook.cli.run import run

    raise typer.Exit(run(typed))


def _parameter(declared: Field[Any]) -> tuple[str, Any, Any]:
    about, kinds, name = declared.metadata["about"], kinds_of(declared.type), option_name(declared.name)
    if declared.type == bool | None:
        name += "/" + option_name(f"no_{declared.name}")
    # Numbers other than whole ones stay text, for the reader of decimal commas and percentages.
    kind = list[str] if about.repeats else kinds[0] if kinds[0] in (bool, int, Path) else str
    described = typer.Option(
        None,
        *filter(None, [about.short, name]),
        help=about.help + (f" Default: {declared.default}." if declared.default else ""),
        metavar=about.value or None,
        rich_help_panel=about.group,
        show_default=False,
    )
    return declared.name, kind | None, described


_FILE = "CSV or other text, a workbook, JSON, Parquet, SPSS, Stata or SAS, or - for standard input."
_PARAMETERS = [
    ("file", str | None, typer.Argument(None, metavar="FILE", help=_FILE)),
    *map(_parameter, _OPTIONS),
    ("short_help", bool, typer.Option(False, "-h", help="Show the common options and exit.")),
]
# Typer learns a command's parameters from its signature.
make_workbook.__signature__ = Signature(  # type: ignore[attr-defined]
    [Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=how) for name, kind, how in _PARAMETERS]
)
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command(cls=GroupedHelp, epilog=EPILOG)(make_workbook)
