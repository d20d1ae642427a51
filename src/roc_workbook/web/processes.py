"""Runs a function in a process of its own, so that it holds up no other visitor and can be stopped."""

import asyncio
import multiprocessing
import os
import shutil
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from threading import Thread
from typing import Any

from roc_workbook.jobs import Refusal, Reporter, temporary_files_in

STOPPED = Refusal("The work stopped, perhaps for want of memory. Nothing was written.")


class _Telling(Reporter):
    """Tells the server where long work is."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def stage(self, name: str) -> None:
        self._connection.send(name)

    def counting(self, name: str, total: int, items: Iterable[Any]) -> Iterator[Any]:
        for number, item in enumerate(items, 1):
            self.stage(f"{name}: {number} of {total}")
            yield item


async def in_process(work: Callable[[Reporter], Any], folder: Path, on_stage: Callable[[str], None]) -> Any:
    """What the work gives, or `STOPPED`. It runs in the folder, so no message has the server's paths."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    # The process ends itself once this pipe is closed. Unlike a signal, that works on Windows, and also when
    # the server is killed.
    their_lifeline, lifeline = multiprocessing.Pipe(duplex=False)
    process = _started(work, folder, theirs, their_lifeline)
    theirs.close()
    their_lifeline.close()
    try:
        # A text is the name of a stage, and anything else is the outcome.
        while isinstance(message := await asyncio.to_thread(ours.recv), str):
            on_stage(message)
        lifeline.send("Keep the folder.")
        return message
    except (EOFError, OSError):
        return STOPPED
    finally:
        lifeline.close()
        await asyncio.shield(asyncio.to_thread(process.join))


def _started(*arguments: object) -> Any:
    # A fork server has the modules loaded, so that a process starts at once. Windows has none, and its socket
    # is a temporary file that may have been cleaned away.
    with suppress(ValueError, OSError):
        process = multiprocessing.get_context("forkserver").Process(target=_run, args=arguments)
        process.start()
        return process
    spawned = multiprocessing.get_context("spawn").Process(target=_run, args=arguments)
    spawned.start()
    return spawned


def _run(work: Callable[[Reporter], Any], folder: Path, connection: Connection, lifeline: Connection) -> None:
    # Ctrl-C is for the server, which then stops this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    watcher = Thread(target=_end_with, args=(lifeline, folder))
    watcher.daemon = True
    watcher.start()
    os.chdir(folder)
    # The visitor may have left.
    with temporary_files_in(str(folder)), suppress(OSError):
        connection.send(work(_Telling(connection)))
        watcher.join()


def _end_with(lifeline: Connection, folder: Path) -> None:
    """Ends this process and those that write its variants. Unless the server wants its files, they go too."""
    wait([lifeline])
    for child in multiprocessing.active_children():
        child.terminate()
    try:
        lifeline.recv()
    except (EOFError, OSError):
        os.chdir(folder.anchor)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)
