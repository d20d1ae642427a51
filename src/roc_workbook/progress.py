"""How long work reports where it is."""

from collections.abc import Callable
from typing import TypeAlias

# Told the name of each stage as it begins.
Progress: TypeAlias = Callable[[str], None]
# The last stage, and the only one that touches a file.
SAVING = "Saving"


def silently(stage: str) -> None:
    """The progress that shows nothing."""
