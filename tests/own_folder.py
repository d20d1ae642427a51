"""A plugin, so that it also holds for the examples in docstrings: each test runs in a folder of its own."""

import pytest


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
