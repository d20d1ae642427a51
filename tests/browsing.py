"""Runs make-workbook-web, and opens its page in the system's Chromium. The benchmark uses this too."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WEB = os.environ.get("ROC_WORKBOOK_WEB") or Path(sys.executable).with_name("make-workbook-web")
LAPTOP = {"width": 1366, "height": 768}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@contextmanager
def server(folder, *arguments):
    """Gives the process and the page's address. All its temporary files are in the folder."""
    command = [WEB, "--no-browser", "--port", "0", *arguments]
    environment = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process, re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def visit(browser, address, viewport=LAPTOP):
    """A new visitor's page, once it shows its first results."""
    page = browser.new_context(viewport=viewport).new_page()
    page.goto(address)
    page.wait_for_selector("#auc")
    return page
