"""`make-workbook`, built from the declared options. Nothing heavy is imported here, so that help is quick."""

import gc
import os
import signal
import sys
from dataclasses import Field
from pathlib import Path
from typing import Any

import click

from roc_workbook.cli.help import DESCRIPTION, EPILOG, GroupedOption, one_screen, write_options
from roc_workbook.cli.streams import BAD_INPUT, abandon, fail, refuse, say, stopped_by
from roc_workbook.messages import Message, option_name, quoted
from roc_workbook.options import ALL_OPTIONS, about_option, kinds_of
from roc_workbook.version import VERSION

_OPTIONS = list(ALL_OPTIONS.values())
_SWITCHES = {"short_help", *(declared.name for declared in _OPTIONS if declared.type is bool)}
_SINGLE = {declared.name for declared in _OPTIONS if not about_option(declared).repeats} - _SWITCHES
# What click converts. All else stays text, even a float, since our own reader takes 0,95 and 95% too.
_CLICK_TYPES: dict[type, Any] = {bool: bool, int: int, Path: click.Path(readable=False, path_type=Path)}


class _Command(click.Command):
    """A click command with its options in groups, and with our own exit codes."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_options(self.get_params(ctx), ctx, formatter)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        as_json = "--json" in args  # Click empties the list.
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if as_json:
                sys.exit(refuse(error.format_message(), as_json))
            raise

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            # Click would exit with 1, which here means that a check failed.
            sys.exit(stopped_by(signal.SIGINT))

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            # On Windows, click would take a label such as "a*" for a pattern of file names.
            keywords["windows_expand_args"] = False
            return super().main(*arguments, **keywords)
        except OSError as error:  # Click could not print its help or usage, for example to a full disk.
            abandon(sys.stdout)
            sys.exit(fail(f"the message could not be printed: {error.strerror}."))


def _respond(**values: Any) -> None:
    """Click calls this with a value for every option, whether it was typed or not."""
    typed = {name: value for name, value in values.items() if _was_typed(name, value)}
    if not typed:
        sys.exit(say(one_screen(_OPTIONS), BAD_INPUT))
    _take_single_values(typed)
    if "version" in typed:
        sys.exit(say(f"roc-workbook {VERSION}"))
    if "short_help" in typed:
        sys.exit(say(one_screen(_OPTIONS)))
    # This loads numpy and openpyxl, which the answers above must not wait for.
    from roc_workbook.cli.run import run_typed

    sys.exit(run_typed(typed))


def _was_typed(name: str, value: object) -> bool:
    if name in _SWITCHES:
        return bool(value)
    # 0 and the False of --no-simple are values like any other.
    return value not in (None, (), [])


def _take_single_values(typed: dict[str, Any]) -> None:
    """Click gathers each value that an option is given. Where only one fits, it would let the last win."""
    for name in typed.keys() & _SINGLE:
        first, *others = dict.fromkeys(typed[name])
        if others:
            values = " and ".join(quoted(value) for value in (first, *others))
            problem = f"{option_name(name)} takes one value, and was given {values}. Leave one out."
            sys.exit(refuse(problem, as_json="json" in typed))
        typed[name] = first


def _click_option(declared: Field[Any]) -> click.Option:
    about = about_option(declared)
    kind = kinds_of(declared.type)[0]
    spelling = option_name(declared.name)
    if declared.type == bool | None:
        spelling += "/" + option_name(f"no_{declared.name}")
    spellings = [about.short, spelling] if about.short else [spelling]
    return GroupedOption(
        [*spellings, declared.name],
        group=about.group,
        type=_CLICK_TYPES.get(kind, str),
        is_flag=kind is bool,
        multiple=declared.name not in _SWITCHES,
        # The dataclasses have the defaults, so that here an option that was not typed can be told apart.
        default=None,
        help=str(Message(about.help)) + (f" Default: {declared.default}." if declared.default else ""),
        metavar=about.placeholder or None,
    )


app = _Command(
    "make-workbook",
    callback=_respond,
    help=DESCRIPTION,
    epilog=EPILOG,
    params=[
        click.Argument(["file"], required=False),
        *(_click_option(declared) for declared in _OPTIONS),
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
        # This spares the collector a last search of them all when Python exits.
        gc.freeze()
