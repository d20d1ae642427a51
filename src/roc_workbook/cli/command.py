"""`make-workbook`, built from the declared options. Nothing heavy is imported here, so that help is quick."""

import gc
import os
import sys
from dataclasses import Field, dataclass, fields
from pathlib import Path
from typing import Any

import click

from roc_workbook import __version__
from roc_workbook.cli.help import EPILOG, GroupedHelp, GroupedOption, one_screen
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
        sys.exit(say(f"roc-workbook {__version__}"))
    if "short_help" in typed or not typed:
        sys.exit(say(one_screen(_OPTIONS), 0 if typed else 2))
    from roc_workbook.cli.run import run

    sys.exit(run(typed))


def _parameter(declared: Field[Any]) -> click.Option:
    about, kinds, name = declared.metadata["about"], kinds_of(declared.type), option_name(declared.name)
    if declared.type == bool | None:
        name += "/" + option_name(f"no_{declared.name}")
    # Numbers other than whole ones stay text, for the reader of decimal commas and percentages.
    types: dict[type, Any] = {bool: bool, int: int, Path: click.Path(readable=False, path_type=Path)}
    return GroupedOption(
        [*filter(None, [about.short, name]), declared.name],
        group=about.group,
        type=types.get(kinds[0], str),
        is_flag=kinds[0] is bool,
        multiple=about.repeats,
        default=None,
        help=about.help + (f" Default: {declared.default}." if declared.default else ""),
        metavar=about.value or None,
    )


app = GroupedHelp(
    "make-workbook",
    callback=make_workbook,
    help=make_workbook.__doc__,
    epilog=EPILOG,
    params=[
        click.Argument(["file"], required=False),
        *map(_parameter, _OPTIONS),
        click.Option(["-h", "short_help"], is_flag=True, help="Show the common options and exit."),
    ],
)


def main() -> None:
    """The installed command. It owns its process, so it may tune what a library should leave alone."""
    # numpy would start threads for matrix arithmetic, which nothing here needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects here live to the end. By default the collector would search them again and again.
    gc.set_threshold(200_000)
    try:
        app()
    finally:
        # Nor need it search them once more on the way out.
        gc.freeze()
