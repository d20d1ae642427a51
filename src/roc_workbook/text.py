"""Users' text, made fit for a cell."""

import re

_UNFIT = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_CONTROL_PICTURES = 0x2400


def printable(text: str) -> str:
    """Show each character that a workbook cannot hold by its Unicode picture, such as ␀."""
    return _UNFIT.sub(_picture, text)


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else "\ufffd"


def shortened(text: str, most: int = 60) -> str:
    """One line of bounded length, for a name that is quoted in a sentence."""
    line = " ".join(printable(text).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def text_key(text: str) -> str:
    """What is left of a text when letter case and extra spaces do not count."""
    return " ".join(text.split()).casefold()


def cell_text(value: object) -> str:
    """What a spreadsheet makes of a value where a formula needs text."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}" if value == value else ""
    return "" if value is None else str(value)


def trimmed(value: object) -> str:
    """What counts in TRIM(a)=TRIM(b), by which the sheets compare labels and grades."""
    return " ".join(filter(None, cell_text(value).split(" "))).casefold()
