"""Shows progress on a terminal, and stops promptly and tidily at Ctrl-C or another signal."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory
from typing import Any, Self

from roc_workbook.cli.streams import stopped_by
from roc_workbook.common.progress import CHECKING, Reporter, temporary_files_in

_QUIET_SECONDS = 1.0
_REPAINT_SECONDS = 0.1
# Windows has no SIGHUP.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminal(Reporter):
    """Shows one line on standard error once work has taken a second, and nothing when that is piped.

    Do the work inside `with Terminal() as terminal`.
    """

    def __init__(self) -> None:
        self._begin("")
        self._finished = threading.Event()
        # Closing this removes the folder with the engine's temporary files.
        self._scratch = ExitStack()
        self._painter = threading.Thread(target=self._paint, daemon=True)
        handlers = {stop: signal.getsignal(stop) for stop in _STOP_SIGNALS}
        # A signal that the caller ignores, as nohup does, is left alone.
        self._earlier_handlers = {stop: old for stop, old in handlers.items() if old != signal.SIG_IGN}

    def __enter__(self) -> Self:
        self._handle_stops_by(_unwind)
        temporary = TemporaryDirectory(prefix="roc-workbook-", ignore_cleanup_errors=True)
        folder = self._scratch.enter_context(temporary)
        self._scratch.enter_context(temporary_files_in(folder))
        if sys.stderr and sys.stderr.isatty():
            self._painter.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._scratch.close()
        _set_handlers(self._earlier_handlers)
        self._finished.set()
        if self._painter.is_alive():
            self._painter.join()

    def stage(self, name: str) -> None:
        self._begin(name)
        self._handle_stops_by(self._end_at_once if name == CHECKING else _unwind)

    def _end_at_once(self, stop: int, frame: object) -> None:
        """An exception would wait for the engine's thread. Only the engine has files open meanwhile."""
        self._scratch.close()
        signal.signal(stop, signal.SIG_DFL)
        signal.raise_signal(stop)

    def counting(self, name: str, total: int, items: Iterable[Any]) -> Iterator[Any]:
        self._begin(name, total)
        for item in items:
            self._done += 1
            yield item

    def _begin(self, stage: str, total: int = 0) -> None:
        """A total of 0 is for a stage of unknown length."""
        self._done = 0
        self._total = total
        self._stage = stage

    def _handle_stops_by(self, handler: Any) -> None:
        _set_handlers(dict.fromkeys(self._earlier_handlers, handler))

    def _paint(self) -> None:
        """Runs in a thread of its own until the work is finished."""
        if self._finished.wait(_QUIET_SECONDS):
            return
        # A short run never has to load rich.
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn

        columns = ("{task.description}...", BarColumn(), TaskProgressColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            console.show_cursor()  # rich hides it, and a signal may leave no chance to bring it back.
            while not self._finished.is_set():
                stage = self._stage
                task = bar.add_task(stage, total=self._total or None)
                while stage == self._stage and not self._finished.wait(_REPAINT_SECONDS):
                    bar.update(task, completed=self._done)
                bar.remove_task(task)


def _set_handlers(handlers: Mapping[int, Any]) -> None:
    with suppress(ValueError):  # Only the main thread may set a handler.
        for stop, handler in handlers.items():
            signal.signal(stop, handler)


def _unwind(stop: int, frame: object) -> None:
    """Leaves by an exception, so that drafts and temporary files are removed."""
    raise SystemExit(stopped_by(stop))
