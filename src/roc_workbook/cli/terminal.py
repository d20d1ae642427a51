"""Progress on a terminal, and a prompt Ctrl-C."""

import signal
import sys
import threading
import time
from contextlib import suppress
from types import TracebackType
from typing import Any, Self

from roc_workbook.progress import SAVING

_QUIET_SECONDS = 1.0
_BAR = 24


class Terminal:
    """Shows one line on standard error once work has taken a second, and nothing when that is piped."""

    def __init__(self) -> None:
        self._stage, self._done, self._total = "", 0, 0
        self._started, self._width = time.monotonic(), 0
        self._finished = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)
        self._handler: Any = signal.getsignal(signal.SIGINT)

    def __enter__(self) -> Self:
        # Python would wait for the engine to return. Until the saving, there is nothing to clean up.
        self._on_interrupt(signal.SIG_DFL)
        if sys.stderr.isatty():
            self._painter.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._on_interrupt(self._handler)
        self._finished.set()
        if self._painter.is_alive():
            self._painter.join()
        if self._width:
            self._show("")

    def _on_interrupt(self, handler: Any) -> None:
        # Only the main thread may set a handler, and a caller that ignores Ctrl-C keeps doing so.
        if self._handler is signal.default_int_handler:
            with suppress(ValueError):
                signal.signal(signal.SIGINT, handler)

    def stage(self, name: str) -> None:
        self._stage, self._total = name, 0
        if name == SAVING:
            self._on_interrupt(self._handler)

    def count(self, name: str, total: int) -> None:
        self._stage, self._done, self._total = name, 0, total

    def advance(self) -> None:
        self._done += 1

    def _paint(self) -> None:
        self._finished.wait(_QUIET_SECONDS)
        while not self._finished.is_set():
            bar = ""
            if total := self._total:
                bar = f" [{'#' * (_BAR * self._done // total):<{_BAR}}] {self._done}/{total}"
            self._show(f"{self._stage}...{bar} {time.monotonic() - self._started:.0f} s")
            self._finished.wait(0.2)

    def _show(self, line: str) -> None:
        sys.stderr.write(f"\r{line:<{self._width}}\r")
        sys.stderr.flush()
        self._width = max(self._width, len(line))
