"""Numbers as people write them: 1,234.5 or 1.234,5 or 90% or ($12).

A notation is named for its decimal mark, "point" or "comma". It is decided for an entire column and never
cell by cell, since 1,250 means one thing beside 0,5 and another beside 0.5. Wherever a function takes
`decimal`, that is the notation which the user named with --decimal, if any.
"""

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import numpy as np

from roc_workbook import limits
from roc_workbook.common.arrays import Floats
from roc_workbook.errors import Choice, InputError
from roc_workbook.messages import Option, Remedy, joined, quoted
from roc_workbook.reading.cells.raw import Origin, RawCell, RawColumn, as_text, is_missing

# From here on a float cannot hold every whole number.
EXACT_WHOLE_NUMBERS = 2**53
# A number that is valid in both notations, with different values: 1,250 or 12.500.
EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# These separate thousands in either notation: spaces of several widths, and the Swiss apostrophe.
_SPACES = " '’\u00a0\u202f\u2009"


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    """The pattern of a number that is written with these two marks."""
    return re.compile(
        rf"""
        [-+]?
        (?:
            (?: \d+                                                       # 1234567
              | [1-9]\d{{0,2}} (?:[{thousands}{_SPACES}]\d{{3}})+         # 1,234,567
              | [1-9]\d? (?:[{thousands}]\d\d)+ [{thousands}]\d{{3}}      # 12,34,567, as in India
            )
            (?:[{decimal}]\d*)?
          | [{decimal}]\d+                                                # .5
        )
        (?:[eE][-+]?\d{{1,4}})?
        """,
        re.ASCII | re.VERBOSE,
    )


_NOTATIONS = {"point": _notation(".", ","), "comma": _notation(",", ".")}
# These turn each notation into Python's.
_TO_PLAIN = {
    "point": str.maketrans("", "", "," + _SPACES),
    "comma": str.maketrans(",", ".", "." + _SPACES),
}
# A whole number, such as 9,007,199,254,740,993 or 9007199254740993.0. The group holds its digits.
_WHOLE_NUMBER = re.compile(rf"[-+]?(\d+(?:[.,{_SPACES}]\d{{3}})*)(?:[.,]0*)?")
# The commonest missing values, as float() can read them.
_USUAL_GAPS: dict[RawCell, RawCell] = {"": "nan", "NA": "nan"}
# Chinese and Japanese keyboards can type a wide form of each ASCII character, which Unicode has from here on.
_FIRST_WIDE = 0xFF01
NARROW = {_FIRST_WIDE + code - ord("!"): code for code in range(ord("!"), ord("~") + 1)}
# This makes wide digits and typeset minus signs plain, and deletes currency signs.
_DECORATION = NARROW | str.maketrans("−–", "--", "$€£¥")
_TOO_LARGE = (
    "is infinite, or too large for a spreadsheet. Put a finite number beyond the others in its place."
)


def looks_numeric(cell: RawCell) -> bool:
    """Whether the cell is a number in either notation."""
    if not isinstance(cell, str):
        return not isinstance(cell, bool)
    text = _undecorated(cell).removesuffix("%").rstrip()
    return any(notation.fullmatch(text) for notation in _NOTATIONS.values())


def is_infinite(cell: RawCell) -> bool:
    return as_text(cell).casefold().lstrip("+-−") in ("inf", "infinity", "∞")


def read_numbers(column: RawColumn, decimal: str | None, whole: bool = False) -> Floats:
    """The column's numbers, with NaN where one is missing.

    `whole` says that whole numbers are expected, so that 1,250 is likelier a thousand than a fraction.
    """
    numbers = _plain_numbers(column) if decimal != "comma" else None
    if numbers is None:
        by_text = _numbers_by_text(column, decimal, whole)
        numbers = np.array(
            [by_text.get(cell, np.nan) if isinstance(cell, str) else cell for cell in column.cells],
            dtype=float,
        )
    column.refuse_any(np.abs(numbers) > limits.LARGEST_SCORE, _TOO_LARGE)
    if not whole:
        _refuse_false_ties(column, numbers)
    return numbers + 0.0  # Adding zero turns -0.0 into 0.0.


def numbers_if_any(column: RawColumn, decimal: str | None, whole: bool = False) -> Floats:
    """Like `read_numbers`, but with NaN in place of a refusal. It is for a first look at a column."""
    with suppress(InputError):
        return read_numbers(column, decimal, whole)
    numeric = {cell for cell in set(column.cells) if looks_numeric(cell)}
    without_words = replace(column, cells=[cell if cell in numeric else "" for cell in column.cells])
    with suppress(InputError):
        return read_numbers(without_words, decimal, whole)
    return np.full(len(column.cells), np.nan)


def read_weights(column: RawColumn, decimal: str | None) -> Floats:
    weights = read_numbers(column, decimal)
    column.refuse_any(weights < 0, "is not a weight, which is 0 or more. Correct it.")
    return weights


def read_option(value: float | str, option: str, thousands: str = "") -> float:
    """A number typed for an option, where a lone comma or point is the decimal mark.

    But a threshold is read like its scores, so their mark between `thousands` is one here too.

    >>> read_option("1,250", "threshold"), read_option("1,250", "threshold", thousands=",")
    (1.25, 1250.0)
    """
    text = str(value)
    decimal = "comma" if "," in text and "." not in text else "point"
    if thousands and _NOTATIONS[as_scores := "point" if thousands == "," else "comma"].fullmatch(
        text.strip()
    ):
        decimal = as_scores
    column = RawColumn(option, [text], np.zeros(1, dtype=np.int64), Origin(option, "position"))
    with suppress(InputError):
        number = float(read_numbers(column, decimal)[0])
        if not np.isnan(number):
            return number
    raise InputError(joined("", [Option(option), f" must be a number, not {quoted(value)}."]))


def thousands_mark(column: RawColumn, numbers: Floats) -> str:
    """The point or comma that stands between a column's thousands, if one does. Its largest number tells."""
    row = int(np.nan_to_num(np.abs(numbers)).argmax()) if len(numbers) else None
    if row is None or not abs(numbers[row]) >= 1000:
        return ""
    start = re.fullmatch(r"\D*\d{1,3}([.,])\d{2,3}[^eE]*", as_text(column.cells[row]))
    return start[1] if start else ""


def decimals_typed(value: float | str) -> int:
    """To how many decimal places a number was given.

    >>> [decimals_typed(text) for text in ("0.84", "0,840", "84%", "8.4e-1")]
    [2, 3, 2, 2]
    """
    text = str(value).strip()
    decimals = 0
    if fraction := re.search(r"[.,](\d*)", text):
        decimals += len(fraction[1])
    if text.endswith("%"):
        decimals += 2
    if exponent := re.search(r"[eE]([-+]?\d+)", text):
        decimals -= int(exponent[1])
    return decimals


def _plain_numbers(column: RawColumn) -> Floats | None:
    """The quick way, for a column that a program wrote. None if float() cannot be trusted with it."""
    texts = [cell for cell in column.cells if isinstance(cell, str)]
    together = "".join(texts)
    # float() would accept 1_000, and the digits of other scripts.
    if "_" in together or not together.isascii():
        return None
    # In a German column of 1.250 and 12.500, the points separate thousands.
    with_point = (text.strip() for text in texts if "." in text)
    if "." in together and all(map(EITHER_WAY.fullmatch, with_point)):
        return None
    try:
        # The cells are passed twice, which makes each its own default: _USUAL_GAPS.get(cell, cell).
        cells = map(_USUAL_GAPS.get, column.cells, column.cells)
        return np.fromiter(map(float, cells), dtype=float, count=len(column.cells))
    except ValueError:
        return None


def _numbers_by_text(column: RawColumn, decimal: str | None, whole: bool) -> dict[str, float]:
    """The careful way: the number that each text of the column stands for. Missing values are left out."""
    texts = {
        cell: _undecorated(cell)
        for cell in column.distinct()
        if isinstance(cell, str) and not is_missing(cell)
    }
    digits = {cell: text.removesuffix("%").rstrip() for cell, text in texts.items()}
    to_plain = _TO_PLAIN[_notation_of(column, digits, decimal, whole)]
    plain = {cell: text.translate(to_plain) for cell, text in digits.items()}
    percentages = [cell for cell, text in texts.items() if text.endswith("%")]
    if not percentages:
        return {cell: float(text) for cell, text in plain.items()}
    _refuse_lacking_percent_sign(column, percentages, plain)
    # Moving the decimal point is exact, where 0.7 / 100 is not 0.007.
    return {cell: float(Decimal(text).scaleb(-2)) for cell, text in plain.items()}


def _undecorated(cell: str) -> str:
    """The text without a currency sign, and with a plain minus for an accountant's brackets.

    >>> _undecorated("($1,200)")
    '-1,200'
    """
    text = cell.translate(_DECORATION).strip()
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text


def _notation_of(column: RawColumn, digits: dict[str, str], decimal: str | None, whole: bool) -> str:
    """The notation that fits every cell. `digits` has each cell without its decoration and % sign."""
    first_misfit = {
        name: next((cell for cell, text in digits.items() if not notation.fullmatch(text)), None)
        for name, notation in _NOTATIONS.items()
    }
    fitting = [name for name, cell in first_misfit.items() if cell is None and decimal in (None, name)]
    if not fitting:
        raise _unreadable(column, list(digits), first_misfit, decimal)
    return fitting[0] if len(fitting) == 1 else _likelier_notation(column, digits, whole)


def _likelier_notation(column: RawColumn, digits: dict[str, str], whole: bool) -> str:
    """Decide a column such as 1,250 and 3,500, which fits both notations. Real doubt is refused."""
    with_mark = {cell: text for cell, text in digits.items() if "." in text or "," in text}
    if not with_mark:
        return "point"
    cell, text = next(iter(with_mark.items()))
    ambiguous = column.error(
        cell,
        f"could mean {text.replace(',', '.')} or {re.sub('[.,]', '', text)}."
        + Remedy("Name the decimal mark with {decimal:point} or {decimal:comma}."),
        [
            Choice(
                f"{text} is {float(text.translate(to_plain)):g}: the decimal mark is a {name}",
                {"decimal": name},
            )
            for name, to_plain in _TO_PLAIN.items()
        ],
    )
    if all("." in text for text in with_mark.values()):
        as_decimal, as_thousands = "point", "comma"
    elif all("," in text for text in with_mark.values()):
        as_decimal, as_thousands = "comma", "point"
    else:
        raise ambiguous

    without_mark = [text for cell, text in digits.items() if cell not in with_mark]
    # 987 beside 1,250 suggests thousands. So does 5 beside 1,250, since a program that pads 1,25 with a
    # zero would also have written 5,000.
    has_hundreds = any(len(text.lstrip("-+")) == 3 for text in without_mark)
    is_padded_in_part = bool(without_mark) and any(text.endswith("0") for text in with_mark.values())
    # Semicolons separate cells in the countries that write a decimal comma.
    usual = "comma" if column.origin.delimiter == ";" else "point"
    if as_decimal == usual and not has_hundreds and not is_padded_in_part:
        return as_decimal
    # A count cannot be 1.25. Only counts that all end in 000, such as 1,000 and 3,000, may be 1 and 3.
    if whole and (without_mark or not all(text.endswith("000") for text in with_mark.values())):
        return as_thousands
    raise ambiguous


def _unreadable(
    column: RawColumn, cells: list[str], first_misfit: dict[str, str | None], decimal: str | None
) -> InputError:
    """Why no notation fits these cells: one is a word, --decimal is wrong, or the notations are mixed."""
    word = next((cell for cell in cells if not looks_numeric(cell)), None)
    if word is not None:
        if is_infinite(word):
            return column.error(word, _TOO_LARGE)
        if not any(map(looks_numeric, column.cells)):
            remedy = Remedy("If these are grades, list them with {score_order}.")
        elif column.origin.unit == "position":
            remedy = Remedy("Correct it.")
        else:
            remedy = Remedy("Correct it, or choose another column.")
        return column.error(word, "is not a number." + remedy)
    if decimal:
        return column.error(
            first_misfit[decimal] or "",
            f"is not a number with a decimal {decimal}." + Remedy("Check {decimal}."),
            [Choice("Let each column show its own decimal mark", {"decimal": None})],
        )
    with_comma = first_misfit["point"] or ""
    with_point = first_misfit["comma"] or ""
    return column.error(
        with_comma,
        f"has a decimal comma, but {quoted(with_point.strip())} in {column.origin.unit} "
        f"{column.line_of(with_point)} has a decimal point. Write them all the same way.",
    )


def _refuse_lacking_percent_sign(column: RawColumn, percentages: list[str], plain: dict[str, str]) -> None:
    """Beside 90%, a bare 0.5 could mean 50% or 0.5%. Only a zero is the same either way."""
    with_sign = set(percentages)
    for cell in column.distinct():
        if cell in with_sign or is_missing(cell):
            continue
        number = float(plain[cell]) if isinstance(cell, str) else cell
        if number != 0:
            raise column.error(
                cell,
                f"has no % sign, though {quoted(percentages[0].strip())} in {column.origin.unit} "
                f"{column.line_of(percentages[0])} does. Write them all the same way.",
            )


def _refuse_false_ties(column: RawColumn, numbers: Floats) -> None:
    """Refuse long whole numbers, such as times in nanoseconds, that differ but became the same float."""
    digits_by_number: dict[float, str] = {}
    for row in np.flatnonzero(np.abs(numbers) >= EXACT_WHOLE_NUMBERS).tolist():
        cell = column.cells[row]
        if isinstance(cell, str) and (match := _WHOLE_NUMBER.fullmatch(_undecorated(cell))):
            digits = re.sub(r"\D", "", match[1]).lstrip("0")
            earlier = digits_by_number.setdefault(numbers[row], digits)
            if earlier != digits:
                raise column.error(
                    cell,
                    f"has too many digits to be told from {earlier}, so they would tie. "
                    "Subtract a constant from the column, or use its ranks.",
                )
