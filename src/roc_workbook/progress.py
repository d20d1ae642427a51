"""How long work reports where it is."""

from collections.abc import Callable
from typing import TypeAlias

# Told the name of each stage as it begins.
Progress: TypeAlias = Callable[[str], None]
# The engine's stage. It cannot be interrupted from Python, and has no file open.
CHECKING = "Checking every formula"
SAVING = "Saving"


def silently(stage: str) -> None:
    """The progress that shows nothing."""
