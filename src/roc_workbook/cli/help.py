"""Help as plain text, with the options in groups."""

import signal
import sys
from collections.abc import Iterable
from dataclasses import Field
from typing import Any

import click

from roc_workbook.cli.streams import abandon, fail
from roc_workbook.errors import option_name
from roc_workbook.options import GROUPS

_FILE = "CSV or other text, a workbook, JSON, Parquet, SPSS, Stata or SAS, or - for standard input."
_COMMON_EXAMPLES = """Examples:
  make-workbook data.csv
  make-workbook data.csv --label-column diagnosis --positive malignant
  make-workbook --labels "1 0 1 0" --scores "0.9 0.4 0.6 0.7"
  make-workbook --example basic --exercise"""
EPILOG = f"""\b
{_COMMON_EXAMPLES}
  make-workbook data.csv --where year=2025 --claimed-auc 0.84
  make-workbook --check data-roc.xlsx

\b
Exit codes: 0 done, 1 a check failed, 2 bad input."""


def one_screen(options: Iterable[Field[Any]]) -> str:
    lines = [
        "Usage: make-workbook [OPTIONS] [FILE]",
        "Turn labels and scores into an Excel workbook of the ROC curve and its AUC.",
        "",
    ]
    common = [(each.name, about) for each in options if (about := each.metadata["about"]).common]
    for name, about in sorted(common, key=lambda entry: GROUPS.index(entry[1].group)):
        spelling = ", ".join(filter(None, [about.short, f"{option_name(name)} {about.value}"]))
        lines.append(f"  {spelling:<22}{about.help.split('. ')[0].removesuffix('.')}.")
    return "\n".join([*lines, f"  {'--help':<22}Show all options.", "", _COMMON_EXAMPLES])


class GroupedOption(click.Option):
    """An option that knows under which heading of the help it stands."""

    def __init__(self, names: list[str], group: str, **more: Any) -> None:
        super().__init__(names, **more)
        self.group = group


class GroupedHelp(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {group: [] for group in ("Input", *GROUPS, "Other")}
        groups["Input"].append(("FILE", _FILE))
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (entry := parameter.get_help_record(ctx)):
                groups[parameter.group if isinstance(parameter, GroupedOption) else "Other"].append(entry)
        for group, entries in groups.items():
            with formatter.section(group):
                formatter.write_dl(entries)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            # Click would exit with 1, which here means that a check failed.
            sys.exit(128 + signal.SIGINT)

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return super().main(*arguments, **keywords)
        except OSError as error:  # Click's own help or usage message met a full stream.
            abandon(sys.stdout)
            sys.exit(fail(f"the message could not be printed: {error.strerror}."))
