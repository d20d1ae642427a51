"""How long work reports where it is, so that whoever started it can show that, or stop it tidily."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

# A function that is called with the name of each stage as it begins.
Progress: TypeAlias = Callable[[str], None]
# A function that wraps a loop. It takes a stage's name, the number of items and the items, and gives the
# items again, counting each as it passes.
Counting: TypeAlias = Callable[[str, int, Iterable[Any]], Iterable[Any]]

# The stage in which the engine runs. Python cannot interrupt it, so at a signal the command ends the
# process at once. No output may therefore be half written until the next stage begins.
CHECKING = "Checking every formula"
SAVING = "Saving"


def silently(stage: str) -> None:
    """The Progress that shows nothing."""


class Reporter:
    """A `Progress` and a `Counting` in one. A front overrides them to show where a job is."""

    def stage(self, name: str) -> None:
        pass

    def counting(self, name: str, total: int, items: Iterable[Any]) -> Iterable[Any]:
        return items


@contextmanager
def temporary_files_in(folder: str) -> Iterator[None]:
    """The engine puts a large workbook's formulas into files, which it cannot remove if it is stopped.

    Only the environment tells it where, so this is for a caller that owns its process.
    """
    variable = "TMP" if os.name == "nt" else "TMPDIR"
    earlier = os.environ.get(variable)
    os.environ[variable] = folder
    try:
        yield
    finally:
        del os.environ[variable]
        if earlier is not None:
            os.environ[variable] = earlier
