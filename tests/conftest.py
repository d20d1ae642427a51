import gc
import os

import pytest
from hypothesis import HealthCheck, settings
from support import BASIC, make

from roc_workbook.messages import Message

# The tests already use every core.
os.environ.update(RAYON_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    # The long files first, so that no core is left to finish one alone.
    long = ("test_page.py", "test_spreadsheet_programs.py", "test_rearranging.py", "test_edits.py")
    items.sort(key=lambda item: item.path.name not in long)


def pytest_collection_finish():
    # The collector would go through all of pandas and scikit-learn again and again.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def _no_message_in_an_f_string(monkeypatch):
    """It would lose its options there, and reach Python and the page in the command's spelling."""
    monkeypatch.setattr(Message, "__format__", None, raising=False)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "book.xlsx"


@pytest.fixture
def basic(out):
    make(out, BASIC)
    return out
