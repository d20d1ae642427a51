"""Progress on a terminal, and a prompt and tidy stop at Ctrl-C or a signal."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Self

from roc_workbook.progress import CHECKING

_QUIET_SECONDS = 1.0
_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminal:
    """Shows one line on standard error once work has taken a second, and nothing when that is piped."""

    def __init__(self) -> None:
        self._stage, self._done, self._total = "", 0, 0
        self._finished = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)
        # A caller that ignores a signal, as nohup does, keeps doing so.
        self._handlers = {s: handler for s in _STOPS if (handler := signal.getsignal(s)) != signal.SIG_IGN}

    def __enter__(self) -> Self:
        self._on_stop(_unwind)
        if sys.stderr and sys.stderr.isatty():
            self._painter.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._on_stop(None)
        self._finished.set()
        if self._painter.is_alive():
            self._painter.join()

    def stage(self, name: str) -> None:
        self._stage, self._done, self._total = name, 0, 0
        # Python would wait for the engine to return before it ran a handler.
        self._on_stop(signal.SIG_DFL if name == CHECKING else _unwind)

    def counting(self, name: str, total: int, items: Iterable[Any]) -> Iterator[Any]:
        self._stage, self._done, self._total = name, 0, total
        for item in items:
            self._done += 1
            yield item

    def _on_stop(self, handler: Any) -> None:
        with suppress(ValueError):  # Only the main thread may set a handler.
            for stop, before in self._handlers.items():
                signal.signal(stop, before if handler is None else handler)

    def _paint(self) -> None:
        if self._finished.wait(_QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn

        columns = "{task.description}...", BarColumn(), TaskProgressColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            console.show_cursor()  # A signal may end the run with no chance to bring it back.
            while not self._finished.is_set():
                stage = self._stage
                task = bar.add_task(stage, total=self._total or None)
                while stage == self._stage and not self._finished.wait(0.1):
                    bar.update(task, completed=self._done)
                bar.remove_task(task)


def _unwind(stop: int, frame: object) -> None:
    """Leave by an exception, so that drafts and temporary files are removed."""
    raise SystemExit(128 + stop)
