"""Does what the options ask, and turns failures into a message and an exit code."""

import json
import os
from collections.abc import Mapping
from dataclasses import fields, replace
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

from roc_workbook import limits
from roc_workbook.build import deliver, destinations
from roc_workbook.cases.table import Cases, no_cases
from roc_workbook.cli import report
from roc_workbook.cli.streams import fail, say
from roc_workbook.cli.terminal import Terminal
from roc_workbook.errors import CheckError, InputError, option_name, system_failure
from roc_workbook.examples import EXAMPLES, example_name
from roc_workbook.options import Homework, Options, ReadOptions, refuse_beside
from roc_workbook.output import refuse_piped_input
from roc_workbook.reading.files import read_file
from roc_workbook.reading.formats.load import FILE_OPTIONS, STANDARD_INPUT
from roc_workbook.reading.lists import read_pasted

_READING = [field.name for field in fields(ReadOptions)]


def run(typed: Mapping[str, Any]) -> int:
    """`typed` holds only the options that were given."""
    try:
        with Terminal() as terminal:
            actions = {
                "check": _check,
                "mark": _mark,
                "keys": _mark,
                "variants": _variants,
                "roster": _variants,
            }
            action = next((action for name, action in actions.items() if name in typed), _workbook)
            code, values, text = action(typed, terminal)
    except (InputError, CheckError) as error:
        return fail(error, 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        return fail(system_failure(error))
    except MemoryError:
        return fail(f"there is not enough memory for these cases. {limits.COUNTS_REMEDY}")
    return say(json.dumps(values, allow_nan=False) if "json" in typed else text, code)


def _pick(kind: Any, typed: Mapping[str, Any]) -> Any:
    return kind(**{field.name: typed[field.name] for field in fields(kind) if field.name in typed})


def _check(typed: Mapping[str, Any], terminal: Terminal) -> tuple[int, Mapping[str, Any], str]:
    from roc_workbook.check.run import check_saved

    if "file" in typed:
        raise InputError("--check takes one workbook and no input file: make-workbook --check book.xlsx")
    refuse_beside("--check", typed, sorted(typed.keys() - {"check", "json"}))
    found = check_saved(typed["check"], terminal.stage)
    return int(not found.sound), found.as_dict(), report.check_text(typed["check"], found)


def _mark(typed: Mapping[str, Any], terminal: Terminal) -> tuple[int, Mapping[str, Any], str]:
    from roc_workbook.homework.marking import write_marks

    if "file" in typed or not {"mark", "keys"} <= typed.keys():
        raise InputError(
            "--mark and --keys go together, with no input file: --mark returned.zip --keys homework/keys"
        )
    refuse_beside(
        "--mark",
        typed,
        sorted(typed.keys() - {"mark", "keys", "output", "force", "json", "template", "paper"}),
    )
    folder, options = typed.get("output", Path("marks")), _pick(Options, typed)
    values = write_marks(typed["mark"], typed["keys"], folder, options, "force" in typed, terminal.counting)
    return 0, values, report.marks_text(values)


def _variants(typed: Mapping[str, Any], terminal: Terminal) -> tuple[int, Mapping[str, Any], str]:
    from roc_workbook.homework.variants import write_variants

    asked = "--roster" if "roster" in typed else "--variants"
    refuse_beside(asked, typed, ["blank"])
    homework, source = _pick(Homework, typed), _source(typed, optional=True)
    # With no cases to read, the options for reading a file are for the class list.
    for_list = {
        name: typed[name] for name in FILE_OPTIONS if name in typed and homework.roster and not source
    }
    if source is None:
        refuse_beside(f"{asked} without an input file", typed.keys() - for_list.keys(), _READING)
    pool = _read(typed, source) if source else None
    folder = Path(
        typed.get("output", _default_path(typed, source, "homework" if homework.roster else "variants"))
    )
    options, force = _pick(Options, typed), "force" in typed
    values = write_variants(
        pool,
        homework,
        folder,
        options,
        force,
        ReadOptions(**for_list),
        terminal.counting,
    )
    return 0, values, report.variants_text(values)


def _workbook(typed: Mapping[str, Any], terminal: Terminal) -> tuple[int, Mapping[str, Any], str]:
    if stray := [option_name(name) for name in ("seed", "cases") if name in typed]:
        raise InputError(f"{' and '.join(stray)} can be used only with --variants or --roster.")
    source, options, force = _source(typed), _pick(Options, typed), "force" in typed
    path = typed.get("output", _default_path(typed, source, "roc.xlsx"))
    if source == "blank":
        options = replace(options, spare_rows=options.spare_rows or limits.BLANK_ROWS)
    targets = []
    if source != "file" or typed["file"] == STANDARD_INPUT or os.path.lexists(typed["file"]):
        # Before the reading, which may take a while.
        targets = destinations(path, options, typed.get("file"), force)
    terminal.stage("Reading")
    cases = _read(typed, source)
    refuse_piped_input(targets, cases.source)
    example = example_name(typed["example"]) if source == "example" else ""
    result = deliver(cases, path, options, force, example, terminal.stage)
    return 0, result.as_dict(), report.workbook_text(result)


def _source(typed: Mapping[str, Any], optional: bool = False) -> str | None:
    if ("labels" in typed) != ("scores" in typed):
        raise InputError("--labels and --scores go together. Give both.")
    sources = [name for name in ("file", "labels", "example", "blank") if name in typed]
    if len(sources) > 1:
        first = "An input file" if sources[0] == "file" else option_name(sources[0])
        refuse_beside(first, typed, sources[1:])
    if not sources and not optional:
        raise InputError(
            "Name an input file, or use --labels and --scores, --example or --blank. See --help."
        )
    return sources[0] if sources else None


def _read(typed: Mapping[str, Any], source: str | None) -> Cases:
    if source == "file":
        return read_file(typed["file"], _pick(ReadOptions, typed))
    if source == "labels":
        return read_pasted(typed["labels"], typed["scores"], _pick(ReadOptions, typed))
    refuse_beside(f"--{source}", typed, _READING)
    if source == "blank":
        return no_cases()
    name = example_name(typed["example"])
    with as_file(files("roc_workbook.sample_data") / f"{name}.csv") as path:
        return read_file(path, EXAMPLES[name])


def _default_path(typed: Mapping[str, Any], source: str | None, ending: str) -> Path:
    if source == "file" and typed["file"] != STANDARD_INPUT:
        file = Path(typed["file"].removesuffix(".gz"))
        return file.parent / f"{file.stem}-{ending}"
    if source == "example":
        return Path(f"{example_name(typed['example'])}-{ending}")
    return Path(f"blank-{ending}" if source == "blank" else ending)
