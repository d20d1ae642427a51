"""Does what the options ask, and turns failures into a message and an exit code.

There are four things to ask for: a workbook, variants of an exercise, their marking, or a check. The code
for the last three is imported only when it is needed, so that a plain workbook does not wait for it.
"""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from roc_workbook import limits
from roc_workbook.build import deliver, destinations
from roc_workbook.cases.table import Cases, no_cases
from roc_workbook.cli import report
from roc_workbook.cli.asking import Typed, ask, can_ask, command_line, refuse
from roc_workbook.cli.streams import CHECK_FAILED, DONE, fail, say
from roc_workbook.cli.terminal import Terminal
from roc_workbook.errors import CheckError, InputError, option_name, system_failure
from roc_workbook.examples import example_name
from roc_workbook.options import (
    Homework,
    Options,
    ReadOptions,
    RosterOptions,
    names_of,
    refuse_beside,
)
from roc_workbook.output import refuse_piped_input
from roc_workbook.questions import answered, open_choices
from roc_workbook.reading.formats.load import FILE_OPTIONS, STANDARD_INPUT
from roc_workbook.reading.lists import OPTIONS_FOR_LISTS, read_pasted
from roc_workbook.reading.reader import Reader, read_example

if TYPE_CHECKING:
    from roc_workbook.homework.roster import ClassList


# The options that say where the cases come from. Below, `source` is the one of these that was typed.
_SOURCES = ("file", "labels", "example", "blank")


class _Outcome(NamedTuple):
    """What finished work has to report."""

    # What --json prints, and what is printed without it.
    values: Mapping[str, Any]
    text: str
    exit_code: int = DONE


class _Input:
    """Reads the cases, and keeps between the answers to questions whatever need not be read again."""

    def __init__(self) -> None:
        self._reader: Reader | None = None
        self._read: tuple[ReadOptions, Cases] | None = None

    def cases(self, file: str, options: ReadOptions) -> Cases:
        if self._read is None or self._read[0] != options:
            self._reader = self._reader or Reader(file)
            self._read = (options, self._reader.read(options))
            # The file's cells can take more memory than the workbook, and later questions are about that.
            self._reader = None
        return self._read[1]


def run(typed: Typed) -> int:
    """Gives the exit code. On a terminal, each question is put to the user, and the work is tried again."""
    first_typed = typed
    kept = _Input()
    while True:
        try:
            with Terminal() as terminal:
                outcome = _work(typed, kept, terminal)
            break
        except InputError as error:
            problem = str(error)
            choices = open_choices(error.choices, typed, _answerable(typed))
        except CheckError as error:
            return refuse(str(error), "json" in typed, code=CHECK_FAILED)
        except OSError as error:
            return refuse(str(system_failure(error)), "json" in typed)
        except MemoryError:
            problem = f"there is not enough memory for these cases. {limits.COUNTS_REMEDY}"
            return refuse(problem, "json" in typed)
        if not choices or not can_ask(typed):
            return refuse(problem, "json" in typed, choices, typed)
        choice = ask(problem, choices)
        if choice is None:
            return fail("no answer was chosen, so nothing was written.")
        typed = answered(typed, choice)

    if "json" in typed:
        return say(json.dumps(outcome.values, allow_nan=False), outcome.exit_code)
    if typed != first_typed:
        return say(f"{outcome.text}\n\nTo do the same without questions:\n{command_line(typed)}")
    return say(outcome.text, outcome.exit_code)


def _answerable(typed: Typed) -> list[str]:
    """The options that a choice may set. Pasted lists take few of those that are about reading."""
    reading = OPTIONS_FOR_LISTS if "labels" in typed else names_of(ReadOptions)
    return [*reading, *names_of(Options), *names_of(RosterOptions), "example", "output", "force"]


def _work(typed: Typed, kept: _Input, terminal: Terminal) -> _Outcome:
    if "check" in typed:
        return _check(typed, terminal)
    if "roster" not in typed:
        _refuse_stray(typed, names_of(RosterOptions), "--roster")
    if "mark" in typed or "keys" in typed:
        return _mark(typed, terminal)
    if "variants" in typed or "roster" in typed:
        return _variants(typed, kept, terminal)
    return _workbook(typed, kept, terminal)


def _refuse_stray(typed: Typed, names: Sequence[str], needed: str) -> None:
    if stray := [option_name(name) for name in names if name in typed]:
        raise InputError(f"{' and '.join(stray)} can be used only with {needed}.")


def _workbook(typed: Typed, kept: _Input, terminal: Terminal) -> _Outcome:
    _refuse_stray(typed, ["seed", "cases"], "--variants or --roster")
    source = _source(typed)
    if source is None:
        raise InputError(
            "Name an input file, or use --labels and --scores, --example or --blank. See --help."
        )
    options = Options.among(typed)
    path = _output_path(typed, source, "roc.xlsx")
    force = "force" in typed
    if source == "blank":
        refuse_beside("--blank", typed, ["exercise", "fold", "round_scores", "figure"])
        # A blank calculator has only spare rows, so it needs more of them than a workbook with cases.
        options = replace(options, spare_rows=options.spare_rows or limits.BLANK_ROWS)

    # A bad output path is refused before the reading, which may take a while. But a mistyped input file is
    # the first thing to report, and the reading does that.
    inputs = [typed.get("file"), typed.get("join")]
    targets = [] if _input_is_missing(typed) else destinations(path, options, inputs, force)
    terminal.stage("Reading")
    cases = _read(typed, source, kept)
    refuse_piped_input(targets, cases.source)

    example = example_name(typed["example"]) if source == "example" else ""
    result = deliver(cases, path, options, force, example, terminal.stage)
    return _Outcome(result.as_dict(), report.workbook_text(result))


def _variants(typed: Typed, kept: _Input, terminal: Terminal) -> _Outcome:
    from roc_workbook.homework.variants import write_variants

    asked = "--roster" if "roster" in typed else "--variants"
    refuse_beside(asked, typed, ["blank"])
    homework = Homework.among(typed)
    source = _source(typed)
    roster_reading = {}
    if source is None:
        # The cases are made up. So options such as --encoding are for the class list, if there is one.
        pool = None
        if homework.roster:
            roster_reading = {name: typed[name] for name in FILE_OPTIONS if name in typed}
        others = typed.keys() - roster_reading.keys()
        refuse_beside(f"{asked} without an input file", others, names_of(ReadOptions))
    else:
        pool = _read(typed, source, kept)
    folder = _output_path(typed, source, "homework" if homework.roster else "variants")
    options = Options.among(typed)
    force = "force" in typed
    class_list = _class_list(typed, roster_reading)
    values = write_variants(pool, homework, folder, options, force, class_list, terminal.counting)
    return _Outcome(values, report.variants_text(values))


def _class_list(typed: Typed, reading: Typed) -> "ClassList | None":
    from roc_workbook.homework.roster import ClassList

    if "roster" not in typed:
        return None
    return ClassList(typed["roster"], ReadOptions.among(reading), RosterOptions.among(typed))


def _mark(typed: Typed, terminal: Terminal) -> _Outcome:
    from roc_workbook.homework.marking import write_marks

    if "file" in typed or "mark" not in typed or "keys" not in typed:
        raise InputError(
            "--mark and --keys go together, with no input file: --mark returned.zip --keys homework/keys"
        )
    allowed = {"mark", "keys", "output", "force", "json", "template", "paper", "language"}
    if "roster" in typed:
        allowed |= {"roster", *names_of(RosterOptions), *FILE_OPTIONS}
    refuse_beside("--mark", typed, sorted(typed.keys() - allowed))
    folder = typed.get("output", Path("marks"))
    options = Options.among(typed)
    class_list = _class_list(typed, typed)
    values = write_marks(
        typed["mark"], typed["keys"], folder, options, "force" in typed, class_list, terminal.counting
    )
    return _Outcome(values, report.marks_text(values))


def _check(typed: Typed, terminal: Terminal) -> _Outcome:
    from roc_workbook.check.run import check_saved

    if "file" in typed:
        raise InputError("--check takes one workbook and no input file: make-workbook --check book.xlsx")
    refuse_beside("--check", typed, sorted(typed.keys() - {"check", "json"}))
    found = check_saved(typed["check"], terminal.stage)
    exit_code = DONE if found.sound else CHECK_FAILED
    return _Outcome(found.as_dict(), report.check_text(typed["check"], found), exit_code)


def _source(typed: Typed) -> str | None:
    """The one of _SOURCES that was typed, if any."""
    if ("labels" in typed) != ("scores" in typed):
        raise InputError("--labels and --scores go together. Give both.")
    sources = [name for name in _SOURCES if name in typed]
    if not sources:
        return None
    source, *rivals = sources
    refuse_beside("An input file" if source == "file" else option_name(source), typed, rivals)
    return source


def _input_is_missing(typed: Typed) -> bool:
    return "file" in typed and typed["file"] != STANDARD_INPUT and not os.path.lexists(typed["file"])


def _read(typed: Typed, source: str, kept: _Input) -> Cases:
    if source == "file":
        return kept.cases(typed["file"], ReadOptions.among(typed))
    if source == "labels":
        return read_pasted(typed["labels"], typed["scores"], ReadOptions.among(typed))
    refuse_beside(option_name(source), typed, names_of(ReadOptions))
    if source == "blank":
        return no_cases()
    return read_example(example_name(typed["example"]))


def _output_path(typed: Typed, source: str | None, ending: str) -> Path:
    """The path given with -o, or else one that is named after the input, such as data-roc.xlsx."""
    if source == "file" and typed["file"] != STANDARD_INPUT:
        file = Path(typed["file"].removesuffix(".gz"))
        default = file.parent / f"{file.stem}-{ending}"
    elif source == "example":
        default = Path(f"{example_name(typed['example'])}-{ending}")
    elif source == "blank":
        default = Path(f"blank-{ending}")
    else:
        default = Path(ending)
    return Path(typed.get("output", default))
