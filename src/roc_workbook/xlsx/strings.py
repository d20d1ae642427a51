"""Text as a workbook holds it."""

import re
from functools import lru_cache

from openpyxl.xml.constants import (
    ARC_CONTENT_TYPES,
    ARC_SHARED_STRINGS,
    ARC_WORKBOOK_RELS,
    REL_NS,
    SHARED_STRINGS,
    SHEET_MAIN_NS,
)

_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_ENTRIES = {
    ARC_CONTENT_TYPES: f'<Override PartName="/{ARC_SHARED_STRINGS}" ContentType="{SHARED_STRINGS}"/>',
    ARC_WORKBOOK_RELS: (
        f'<Relationship Id="strings" Type="{REL_NS}/sharedStrings" Target="sharedStrings.xml"/>'
    ),
}


def with_strings(name: str, part: bytes) -> bytes:
    """Enters the table of strings in the two parts that list a package's contents."""
    if name not in _ENTRIES or b"sharedStrings" in part:
        return part
    start, mark, end = part.rpartition(b"</")
    return start + _ENTRIES[name].encode() + mark + end


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


@lru_cache(maxsize=256)
def cell_string(text: str) -> str:
    """Excel would read _x0041_ as the letter A."""
    return escape(_LOOKS_ESCAPED.sub("_x005F_", text))


class SharedStrings:
    """Each constant text once. Complete only after all rows have been written."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def number_of(self, text: str) -> int:
        return self._numbers.setdefault(text, len(self._numbers))

    def xml(self) -> bytes:
        items = "".join(f'<si><t xml:space="preserve">{cell_string(text)}</t></si>' for text in self._numbers)
        return f'<sst xmlns="{SHEET_MAIN_NS}" uniqueCount="{len(self._numbers)}">{items}</sst>'.encode()
