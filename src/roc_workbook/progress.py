"""How long work reports where it is."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

# Told the name of each stage as it begins.
Progress: TypeAlias = Callable[[str], None]
# Passes on the items of a stage, of which there are so many, and counts them.
Counting: TypeAlias = Callable[[str, int, Iterable[Any]], Iterable[Any]]
# The engine's stage. It cannot be interrupted from Python, and has no file open.
CHECKING = "Checking every formula"
SAVING = "Saving"


def silently(stage: str) -> None:
    """The progress that shows nothing."""


def uncounted(stage: str, total: int, items: Iterable[Any]) -> Iterable[Any]:
    return items
