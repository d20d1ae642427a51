"""Small formulas, each built together with the value that it must give."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import MAX_PREC, ROUND_HALF_UP, Decimal, localcontext
from string import Formatter

from roc_workbook.arrays import Value, is_number
from roc_workbook.layout.blocks import Formula, Term

# A formula's strings hold 255 UTF-16 units, and a character may take two.
_LONGEST_STRING = 120


@dataclass(frozen=True)
class Worded(Formula[Value]):
    """A formula that knows the longest text it may come to show."""

    room: str = ""


@dataclass(frozen=True)
class Test:
    """A condition, and whether Python finds that it holds."""

    text: str
    holds: bool


def room_of(content: Value | Term) -> str:
    if isinstance(content, Worded):
        return content.room
    shown = content.expected if isinstance(content, Formula) else content
    return shown if isinstance(shown, str) else ""


def literal(text: str) -> Term:
    size = 2 * _LONGEST_STRING if max(text, default="") <= "\uffff" else _LONGEST_STRING
    pieces = [text[start : start + size] for start in range(0, len(text), size)] or [""]
    return Formula("&".join('"' + piece.replace('"', '""') + '"' for piece in pieces), text)


NOTHING = literal("")
ZERO: Term = Formula("0", 0)


def either(test: Test, then: Term, otherwise: Term) -> Term:
    chosen = then if test.holds else otherwise
    room = max(room_of(then), room_of(otherwise), key=len)
    return Worded(f"IF({test.text},{then.text},{otherwise.text})", chosen.expected, room)


def first_of(*branches: tuple[Test, Term], otherwise: Term) -> Term:
    for test, then in reversed(branches):
        otherwise = either(test, then, otherwise)
    return otherwise


def or_else(text: str, value: Value, words: Term) -> Term:
    """For arithmetic that fails where Python has NaN: by a zero divisor, or by words among its figures."""
    return Formula(f"IFERROR({text},{words.text})", value if value == value else words.expected)


def numeric(term: Term) -> Test:
    return Test(f"ISNUMBER({term.text})", is_number(term.expected))


def all_of(*tests: Test) -> Test:
    if len(tests) == 1:
        return tests[0]
    return Test(f"AND({','.join(test.text for test in tests)})", all(test.holds for test in tests))


def truth(test: Test) -> Term:
    return Formula(test.text, test.holds)


def joined(*parts: Term) -> Term:
    text, expected = "&".join(part.text for part in parts), "".join(str(part.expected) for part in parts)
    return Worded(text, expected, "".join(map(room_of, parts)))


def sentence(pattern: str, fields: Mapping[str, str | Term]) -> Term:
    """Fill a template text's placeholders with words, or with formulas that give words."""
    parts, words = [], ""
    for text, name, _, _ in Formatter().parse(pattern):
        field = "" if name is None else fields[name]
        words += text + (field if isinstance(field, str) else "")
        if not isinstance(field, str):
            parts += [literal(words), field] if words else [field]
            words = ""
    return joined(*parts, *([literal(words)] if words or not parts else []))


def fixed(term: Term, digits: int = 3) -> Term:
    """A number as text, in the reader's own notation. Rounding twice makes every program agree at a half."""
    shown = "0.000"
    if is_number(term.expected):
        # The usual 28 digits are too few for a product of large weights.
        with localcontext(prec=MAX_PREC):
            rounded = Decimal(f"{term.expected:.10f}").quantize(Decimal(f"1E-{digits}"), ROUND_HALF_UP)
            shown = f"{rounded + 0:,}"
    inner = f"ROUND(ROUND({term.text},10),{digits})" if digits else term.text
    return Formula(f"FIXED({inner},{digits})", shown)


def whole(term: Term) -> Term:
    return fixed(term, 0)


def percent(term: Term) -> Term:
    hundredfold = 100 * term.expected if is_number(term.expected) else None
    return joined(fixed(Formula(f"100*{term.text}", hundredfold), 1), literal("%"))
