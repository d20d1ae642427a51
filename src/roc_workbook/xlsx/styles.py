"""Template roles as openpyxl styles."""

from functools import cache, lru_cache
from typing import Any
from xml.etree import ElementTree

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.xml.constants import SHEET_MAIN_NS

from roc_workbook.layout.template import Template

_FONT_ORDER = ("b", "i", "strike", "u", "sz", "color", "name", "family", "scheme")
# Clear of the ids that openpyxl gives to the formats of cells.
_FIRST_HIGHLIGHT_FORMAT = 900


class Styles:
    def __init__(self, workbook: Workbook, template: Template) -> None:
        self._workbook = workbook
        self.template = template
        self._ids: dict[tuple[str, str], int] = {}
        self._highlight_formats: dict[str, int] = {}

    def id_of(self, roles: str, number_format: str = "") -> int:
        if (roles, number_format) not in self._ids:
            self._ids[roles, number_format] = self._register(self.template.style(roles), number_format)
        return self._ids[roles, number_format]

    def _register(self, style: dict[str, Any], number_format: str) -> int:
        cell = Cell(self._workbook.worksheets[0], row=1, column=1)
        cell.font = _font(style, name=style["font"], size=style["size"])
        cell.border = _border(style)
        cell.number_format = number_format or style.get("number_format", "General")
        cell.alignment = _made(
            Alignment,
            horizontal=style.get("align"),
            vertical=style.get("valign"),
            wrap_text=style.get("wrap"),
            # A number in a format of its own would turn into ### where it does not fit.
            shrink_to_fit=style.get("shrink", bool(number_format) and not style.get("wrap")),
            indent=int(style.get("indent", 0)),
        )
        if "fill" in style:
            cell.fill = _made(PatternFill, patternType="solid", fgColor="FF" + style["fill"])
        return cell.style_id

    def highlight(self, role: str, condition: str) -> Rule:
        style = self.template.role(role)
        look = DifferentialStyle(font=_font(style))
        if "fill" in style:
            look.fill = _made(
                PatternFill, patternType="solid", fgColor="FF" + style["fill"], bgColor="FF" + style["fill"]
            )
        if "border" in style or "border_bottom" in style:
            look.border = _border(self.template.style(role))
        if code := style.get("number_format"):
            formats = self._highlight_formats
            look.numFmt = NumberFormat(formats.setdefault(code, _FIRST_HIGHLIGHT_FORMAT + len(formats)), code)
        return Rule(type="expression", formula=[condition], dxf=look)


@cache
def _made(kind: Any, **properties: Any) -> Any:
    """openpyxl is slow to make and to compare its styles, and homework asks for the same ones often."""
    return kind(**properties)


def _font(style: dict[str, Any], **face: Any) -> Any:
    return _made(
        Font,
        bold=style.get("bold"),
        italic=style.get("italic"),
        underline="single" if style.get("underline") else None,
        color="FF" + style["color"] if "color" in style else None,
        **face,
    )


def _border(style: dict[str, Any]) -> Any:
    return _sides(style.get("border"), style.get("border_bottom", style.get("border")), style["border_color"])


@cache
def _sides(around: Any, bottom: Any, colour: str) -> Border:
    side, below = (
        Side() if kind in (None, "none") else Side(kind, color="FF" + colour) for kind in (around, bottom)
    )
    return Border(side, side, side, below)


@lru_cache(maxsize=4)
def in_schema_order(styles_xml: bytes) -> bytes:
    """openpyxl writes a font's properties in an order that strict validators refuse."""
    root = ElementTree.fromstring(styles_xml)
    for font in root.iter(f"{{{SHEET_MAIN_NS}}}font"):
        font[:] = sorted(font, key=lambda child: _FONT_ORDER.index(child.tag.partition("}")[2]))
    for element in root.iter():
        element.tag = element.tag.partition("}")[2]
    root.set("xmlns", SHEET_MAIN_NS)
    return bytes(ElementTree.tostring(root, encoding="utf-8"))
