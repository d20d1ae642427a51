"""Text as a workbook holds it: escaped for XML, and kept in one table that all sheets share."""

import re
from functools import lru_cache

from openpyxl.xml.constants import SHEET_MAIN_NS

# The first underscore of a text such as _x0041_, which Excel would read as the letter A (U+0041).
_START_OF_CHARACTER_CODE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_CODED_UNDERSCORE = "_x005F_"


def escape(text: str) -> str:
    """The text as the content of an XML element."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


@lru_cache(maxsize=256)
def cell_string(text: str) -> str:
    """The XML that makes a cell show exactly this text.

    >>> cell_string("a<b _x0041_")
    'a&lt;b _x005F_x0041_'
    """
    return escape(_START_OF_CHARACTER_CODE.sub(_CODED_UNDERSCORE, text))


class SharedStrings:
    """The table that holds each constant text once. A cell holds only the number of its text."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def number_of(self, text: str) -> int:
        """The text's place in the table, from 0. A new text is added."""
        return self._numbers.setdefault(text, len(self._numbers))

    def xml(self) -> bytes:
        """The table as a part of the file. It is complete only after all rows have been written."""
        items = "".join(f'<si><t xml:space="preserve">{cell_string(text)}</t></si>' for text in self._numbers)
        return f'<sst xmlns="{SHEET_MAIN_NS}" uniqueCount="{len(self._numbers)}">{items}</sst>'.encode()
