"""How long work reports where it is."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

# A function that is called with the name of each stage as it begins.
Progress: TypeAlias = Callable[[str], None]
# A function that wraps a loop. It takes a stage's name, the number of items and the items, and gives the
# items again, counting each as it passes.
Counting: TypeAlias = Callable[[str, int, Iterable[Any]], Iterable[Any]]

# The stage in which the engine runs. Python cannot interrupt it, so the command lets a signal end the
# process at once. No file may therefore be half written until the next stage begins.
CHECKING = "Checking every formula"
SAVING = "Saving"


def silently(stage: str) -> None:
    """The Progress that shows nothing."""


def uncounted(stage: str, total: int, items: Iterable[Any]) -> Iterable[Any]:
    """The Counting that shows nothing."""
    return items
