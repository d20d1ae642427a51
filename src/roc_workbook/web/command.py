"""`make-workbook-web`, which serves the page until it is stopped."""

import ctypes
import multiprocessing
import os
import signal
import socket
import sys
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from threading import Thread

import click

from roc_workbook.cli.streams import fail, say
from roc_workbook.version import VERSION

_USUAL_PORT = 8700
# Windows's events from this one on are the closing of the window, logging off and shutting down.
_WINDOW_CLOSED = 2


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--host", default="127.0.0.1", help="Where to listen. Default: 127.0.0.1, this computer alone.")
@click.option("--port", type=click.IntRange(0, 65535), help=f"Default: {_USUAL_PORT}, or any that is free.")
@click.option("--no-browser", is_flag=True, help="Do not open the page in a browser.")
@click.version_option(VERSION, message="roc-workbook %(version)s")
def main(host: str, port: int | None, no_browser: bool) -> None:
    """Open a page that makes, checks and marks ROC workbooks. Ctrl-C stops it."""
    if not all(map(find_spec, ("shiny", "matplotlib"))):
        sys.exit(
            fail('The page needs roc-workbook[web]. In your copy of the project, run: pip install ".[web]"')
        )
    try:
        listener = _listen(host, port)
    except OSError as error:
        sys.exit(fail(f"cannot listen on {host}: {error.strerror}. Check --host, or give another --port."))
    # numpy would start threads for matrix arithmetic, which nothing here needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The server passes such a signal on once it has stopped. The visitors' files must still be deleted then.
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), lambda *_: sys.exit(0))
    _warm_up()
    # These take a while, and need the extra.
    import uvicorn

    from roc_workbook.web.app import application
    from roc_workbook.web.guard import THIS_COMPUTER, guarded
    from roc_workbook.web.visitor import delete_all_files

    shown_host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown_host}:{listener.getsockname()[1]}/"
    say(f"The page is at {address}\nKeep this window open. Ctrl-C stops it, and deletes all uploads.")
    if not no_browser:
        # With some browsers, this call returns only when they are closed.
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    app = guarded(application(), is_local=host in THIS_COMPUTER)
    with _also_when_the_window_closes(delete_all_files):
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])


def _warm_up() -> None:
    """Starts the fork server, if the system has one. It loads its modules while the server loads its own."""
    if "forkserver" in multiprocessing.get_all_start_methods():
        from multiprocessing import forkserver

        multiprocessing.set_forkserver_preload(["roc_workbook.web.work", "roc_workbook.web.processes"])
        forkserver.ensure_running()


@contextmanager
def _also_when_the_window_closes(clean_up: Callable[[], None]) -> Iterator[None]:
    """Cleans up after the block. When its window is closed, Windows runs no handler of a signal."""

    def on_console_event(event: int) -> bool:
        if event >= _WINDOW_CLOSED:
            # The jobs get the same event, and need a moment to let go of their files.
            time.sleep(0.5)
            clean_up()
        return False

    if sys.platform == "win32":
        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_console_event)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    try:
        yield
    finally:
        clean_up()


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, _USUAL_PORT if port is None else port), family=family)
    except OSError:
        if port is not None:
            raise
        return socket.create_server((host, 0), family=family)
