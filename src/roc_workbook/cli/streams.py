"""Printing to standard streams that may be closed, full, or no longer read."""

import os
import sys
from typing import TextIO

from roc_workbook.text import printable


def say(text: str, code: int = 0) -> int:
    """Gives the exit code: `code`, unless the text was lost to a reader who wanted it."""
    error = _write(sys.stdout, text)
    if error is None or isinstance(error, BrokenPipeError):
        return code
    return fail(f"the work is done, but its report could not be printed: {error.strerror}.", code or 2)


def fail(problem: object, code: int = 2) -> int:
    _write(sys.stderr, f"Error: {problem}")
    return code


def abandon(stream: TextIO | None) -> None:
    """Python would try again at exit to write what is left, and change the exit code."""
    if stream is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _write(stream: TextIO | None, text: str) -> OSError | None:
    if stream is None:
        return None
    # A Windows pipe may lack ≥, or the letters of a class name.
    encoding = stream.encoding or "utf-8"
    try:
        print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError as error:
        abandon(stream)
        return error
    return None
