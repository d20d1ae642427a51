"""Shows a refusal: as a question on a terminal, and otherwise with its choices as options."""

import sys
from collections.abc import Sequence

import click

from roc_workbook.cli.streams import BAD_INPUT, CHECK_FAILED, refuse, tell
from roc_workbook.errors import Choice
from roc_workbook.jobs import Refusal, Request, answered, arguments, for_shell


def can_ask(request: Request) -> bool:
    """Whether a person is there. A script that redirects any stream must never be kept waiting."""
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return "json" not in request and all(stream and stream.isatty() for stream in streams)


def ask(problem: str, choices: Sequence[Choice]) -> Choice | None:
    """The user's choice, or None if they stop. There is no default, so that Enter alone guesses nothing."""
    width = len(str(len(choices)))
    lines = [f"  {number:>{width}}  {choice.label}" for number, choice in enumerate(choices, 1)]
    tell("\n".join(["", problem, "", *lines, f"  {0:>{width}}  None of these: stop", ""]))
    numbers = click.IntRange(0, len(choices))
    # Click calls a wrong answer "not a valid" one of this.
    numbers.name = "number"
    try:
        number: int = click.prompt("Type a number", type=numbers, err=True)
    except click.Abort as stop:
        # Click raises the same for Ctrl-C as for the end of the input.
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        return None
    return choices[number - 1] if number else None


def refuse_with_choices(refusal: Refusal, request: Request) -> int:
    """Prints a refusal for a script, and gives the code to exit with."""
    choices = refusal.choices
    listed = [
        {"label": choice.label, "arguments": arguments(answered(request, choice))} for choice in choices
    ]
    lines = ["", "", "Run it again with one of these:"] if choices else []
    for choice in choices:
        lines += [f"  {choice.label}", f"      {_changes(choice, request)}"]
    code = CHECK_FAILED if refusal.is_failed_check else BAD_INPUT
    return refuse(str(refusal.message), "json" in request, listed, "\n".join(lines), code)


def _changes(choice: Choice, request: Request) -> str:
    """What to add to the command, and what to take out of it."""
    added = dict(answered({}, choice))
    removed = {name: request[name] for name in choice.options if name in request}
    # A further condition goes beside the earlier ones.
    earlier = list(removed.get("where", ()))
    if earlier and list(added.get("where", ()))[:-1] == earlier:
        added["where"] = added["where"][-1:]
        del removed["where"]
    if not removed:
        return for_shell(arguments(added))
    if not added:
        return f"without {for_shell(arguments(removed))}"
    return f"{for_shell(arguments(added))}   in place of {for_shell(arguments(removed))}"
