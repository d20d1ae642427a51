"""Edits workbooks in a running LibreOffice, as a user would: setting values alone hides moved references."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

# Debian's python3-uno serves only the system's Python.
_PYTHON = "/usr/bin/python3"
_DRIVER = Path(__file__).with_name("office_driver.py")


class OfficeError(Exception):
    pass


def _missing(name):
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")


class Office:
    """One LibreOffice, with a private profile under `folder`. It calculates each workbook as it opens it."""

    def __init__(self, folder):
        self._folder = folder

    def __enter__(self):
        if not shutil.which("soffice"):
            _missing("soffice")
        if not shutil.which(_PYTHON) or subprocess.run([_PYTHON, "-Ic", "import uno"]).returncode:
            _missing("python3-uno")
        with ExitStack() as stack:
            profile = stack.enter_context(TemporaryDirectory(dir=self._folder))
            # Leaving closes the driver's input, on which it shuts LibreOffice down.
            self._driver = stack.enter_context(
                subprocess.Popen(
                    [_PYTHON, "-I", _DRIVER, profile],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def open(self, path):
        return Document(partial(self._call, self._call(None, "open", path)))

    def _call(self, document, method, *args, **kwargs):
        print(json.dumps([document, method, args, kwargs], default=os.fspath), file=self._driver.stdin)
        self._driver.stdin.flush()
        answer = json.loads(self._driver.stdout.readline() or '{"error": "the driver stopped"}')
        if "error" in answer:
            raise OfficeError(answer["error"])
        return answer["result"]


class Document:
    """Has the public methods of `Document` in office_driver.py."""

    def __init__(self, call):
        self._call = call

    def __getattr__(self, method):
        if method.startswith("_"):
            raise AttributeError(method)
        return partial(self._call, method)
