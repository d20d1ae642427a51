"""Printing to standard streams that may be closed, full, or no longer read, and the exit code after it."""

import json
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from roc_workbook.common.text import printable

# The exit codes. BAD_INPUT also stands for a failure of the system, such as a full disk.
DONE = 0
CHECK_FAILED = 1
BAD_INPUT = 2


def stopped_by(signal_number: int) -> int:
    """The exit code by which shells report a signal, such as 130 for Ctrl-C."""
    return 128 + signal_number


def say(text: str, code: int = DONE) -> int:
    """Prints to standard output. Gives `code` to exit with, but never DONE if the text was lost."""
    error = _write(sys.stdout, text)
    # A broken pipe means that the reader has seen enough, as `head` does.
    if error is None or isinstance(error, BrokenPipeError):
        return code
    problem = f"the work is done, but its report could not be printed: {error.strerror}."
    return fail(problem, BAD_INPUT if code == DONE else code)


def fail(problem: object, code: int = BAD_INPUT) -> int:
    """Prints to standard error. Gives `code` to exit with."""
    tell(f"Error: {problem}")
    return code


def refuse(
    problem: str, as_json: bool, choices: Sequence[object] = (), more: str = "", code: int = BAD_INPUT
) -> int:
    """Prints a refusal, also as JSON if that was asked for. Only standard error gets what is in `more`."""
    if as_json:
        say(json.dumps({"error": problem, "choices": choices}))
    return fail(problem + more, code)


def tell(text: str) -> None:
    """Prints to standard error."""
    _write(sys.stderr, text)


def abandon(stream: TextIO | None) -> None:
    """Discards what a failed stream still holds. Python would retry it at exit, and change the exit code."""
    if stream is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _write(stream: TextIO | None, text: str) -> OSError | None:
    """Gives the error, if there was one. A stream is None if it was closed before Python started."""
    if stream is None:
        return None
    # The encoding of a Windows pipe may lack ≥, or the letters of a class name. Those are written as escapes.
    encoding = stream.encoding or "utf-8"
    encodable = printable(text).encode(encoding, "backslashreplace").decode(encoding)
    try:
        print(encodable, file=stream, flush=True)
    except OSError as error:
        abandon(stream)
        return error
    return None
