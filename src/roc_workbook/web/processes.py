"""Runs a function in a process of its own, so that it holds up no other visitor and can be stopped."""

import asyncio
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from roc_workbook import limits
from roc_workbook.errors import CheckError, Choice, InputError, system_failure
from roc_workbook.progress import temporary_files_in

# A fork server has the modules loaded, so that a process starts at once. Windows has none.
_HAS_FORK_SERVER = "forkserver" in multiprocessing.get_all_start_methods()
_CONTEXT: Any = multiprocessing.get_context("forkserver" if _HAS_FORK_SERVER else "spawn")


class Refusal(NamedTuple):
    """What the command would say. With choices, it is a question."""

    message: str
    choices: Sequence[Choice] = ()


class Reporter(NamedTuple):
    """Tells the server where long work is. Its methods are a `Progress` and a `Counting`."""

    connection: Connection

    def stage(self, name: str) -> None:
        self.connection.send(name)

    def counting(self, name: str, total: int, items: Iterable[Any]) -> Iterator[Any]:
        # An exit, unlike the signal's own effect, also ends the processes that write variants.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        for number, item in enumerate(items, 1):
            self.stage(f"{name}: {number} of {total}")
            yield item


def warm_up() -> None:
    """Starts the fork server, which then loads its modules while the server loads its own."""
    if _HAS_FORK_SERVER:
        from multiprocessing import forkserver

        _CONTEXT.set_forkserver_preload(["roc_workbook.web.work"])
        forkserver.ensure_running()


async def in_process(work: Callable[[Reporter], Any], folder: Path, on_stage: Callable[[str], None]) -> Any:
    """What the work gives, or a `Refusal`. It runs in the folder, so no message has the server's paths."""
    ours, theirs = _CONTEXT.Pipe(duplex=False)
    process = _CONTEXT.Process(target=_run, args=(work, folder, theirs))
    process.start()
    theirs.close()
    try:
        # A text is the name of a stage, and anything else is the outcome.
        while isinstance(message := await asyncio.to_thread(ours.recv), str):
            on_stage(message)
        return message
    except (EOFError, OSError):
        return Refusal("The work stopped, perhaps for want of memory. Nothing was written.")
    except asyncio.CancelledError:
        process.terminate()
        raise


def _run(work: Callable[[Reporter], Any], folder: Path, connection: Connection) -> None:
    # Ctrl-C is for the server, which then stops this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        os.chdir(folder)
        with temporary_files_in(str(folder)):
            outcome = work(Reporter(connection))
    except InputError as error:
        outcome = Refusal(str(error), error.choices)
    except CheckError as error:
        outcome = Refusal(str(error))
    except OSError as error:
        outcome = Refusal(str(system_failure(error)))
    except MemoryError:
        outcome = Refusal(f"There is not enough memory for these cases. {limits.COUNTS_REMEDY}")
    # The visitor may have left.
    with suppress(OSError):
        connection.send(outcome)
