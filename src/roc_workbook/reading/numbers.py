"""Numbers as people write them. The notation is decided for a whole column, never cell by cell."""

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Floats
from roc_workbook.errors import InputError, quoted
from roc_workbook.reading.raw import Origin, Raw, RawColumn, as_text, is_missing

_SPACES = " '’\u00a0\u202f\u2009"


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two before the last three are the Indian way.
    in_twos = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}]\d{{3}})+|{in_twos}"
    return re.compile(
        rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d{{1,4}})?", re.ASCII
    )


_NOTATIONS = {"point": _notation(".", ","), "comma": _notation(",", ".")}
_TO_PLAIN = {
    "point": str.maketrans("", "", "," + _SPACES),
    "comma": str.maketrans(",", ".", "." + _SPACES),
}
EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_LONG_WHOLE = re.compile(rf"[-+]?(\d+(?:[.,{_SPACES}]\d{{3}})*)(?:[.,]0*)?")
_USUAL_GAPS: dict[Raw, Raw] = {"": "nan", "NA": "nan"}
_DECORATION = str.maketrans("−–", "--", "$€£¥")


def looks_numeric(cell: Raw) -> bool:
    if not isinstance(cell, str):
        return not isinstance(cell, bool)
    text = _bare(cell).removesuffix("%").rstrip()
    return any(notation.fullmatch(text) for notation in _NOTATIONS.values())


def read_numbers(column: RawColumn, decimal: str | None, whole: bool = False) -> Floats:
    """The column's numbers, with NaN where one is missing."""
    numbers = _plain_numbers(column) if decimal != "comma" else None
    if numbers is None:
        texts = {cell: _bare(cell) for cell in dict.fromkeys(column.cells) if isinstance(cell, str)}
        read = _read_texts({c: t for c, t in texts.items() if not is_missing(c)}, column, decimal, whole)
        numbers = np.array(
            [read.get(c, np.nan) if isinstance(c, str) else c for c in column.cells], dtype=float
        )
    for row in np.flatnonzero(np.abs(numbers) > limits.LARGEST_SCORE)[:1]:
        raise _too_large(column, column.cells[row])
    if not whole:
        _refuse_false_ties(column, numbers)
    return numbers + 0.0  # No negative zero.


def numbers_if_any(column: RawColumn, decimal: str | None, whole: bool = False) -> Floats:
    """For a look at a column that is refused elsewhere, if at all: NaN for whatever is no number."""
    with suppress(InputError):
        return read_numbers(column, decimal, whole)
    numeric = {cell for cell in set(column.cells) if looks_numeric(cell)}
    with suppress(InputError):
        return read_numbers(
            replace(column, cells=[c if c in numeric else "" for c in column.cells]), decimal, whole
        )
    return np.full(len(column.cells), np.nan)


def read_counts(column: RawColumn, decimal: str | None) -> Floats:
    counts = read_numbers(column, decimal, whole=True)
    for row in np.flatnonzero((counts < 0) | (counts % 1 > 0))[:1]:
        raise column.error(
            column.cells[row],
            f"is not a count, which is a whole number from 0 up. {count_or_weight(column.name)}",
        )
    return counts


def read_weights(column: RawColumn, decimal: str | None) -> Floats:
    weights = read_numbers(column, decimal)
    for row in np.flatnonzero(weights < 0)[:1]:
        raise column.error(
            column.cells[row], f"is not a weight, which is 0 or more. {count_or_weight(column.name)}"
        )
    return weights


def count_or_weight(name: str) -> str:
    return (
        f"Give {quoted(name)} as --count-column if it says how many cases a row stands for, which narrows "
        "the intervals, or as --weight-column if it says how much a case matters, which does not."
    )


def read_option(value: float | str, option: str) -> float:
    """A number typed for an option, where a lone comma or point is always decimal."""
    text = str(value)
    decimal = "comma" if "," in text and "." not in text else "point"
    column = RawColumn(option, [text], np.zeros(1, dtype=np.int64), Origin(option, "position"))
    with suppress(InputError):
        if not np.isnan(number := float(read_numbers(column, decimal)[0])):
            return number
    raise InputError(f"{option} must be a number, not {quoted(value)}.")


def decimals_typed(value: float | str) -> int:
    """
    >>> [decimals_typed(text) for text in ("0.84", "0,840", "84%", "8.4e-1")]
    [2, 3, 2, 2]
    """
    typed = re.search(r"[.,](\d*)", text := str(value).strip())
    exponent = re.search(r"[eE]([-+]?\d+)", text)
    return (len(typed[1]) if typed else 0) + 2 * text.endswith("%") - (int(exponent[1]) if exponent else 0)


def _plain_numbers(column: RawColumn) -> Floats | None:
    """The quick way, for a column in which every cell is beyond doubt."""
    texts = [cell for cell in column.cells if isinstance(cell, str)]
    joined = "".join(texts)
    dotted = (text.strip() for text in texts if "." in text)
    if "_" in joined or not joined.isascii() or ("." in joined and all(map(EITHER_WAY.fullmatch, dotted))):
        return None
    try:
        cells = map(_USUAL_GAPS.get, column.cells, column.cells)
        return np.fromiter(map(float, cells), dtype=float, count=len(column.cells))
    except ValueError:
        return None


def _refuse_false_ties(column: RawColumn, numbers: Floats) -> None:
    """Above 2⁵³, different whole numbers can be read as the same."""
    seen: dict[float, str] = {}
    for row in np.flatnonzero(np.abs(numbers) >= 2**53).tolist():
        cell = column.cells[row]
        if isinstance(cell, str) and (whole := _LONG_WHOLE.fullmatch(_bare(cell))):
            digits = re.sub(r"\D", "", whole[1]).lstrip("0")
            if seen.setdefault(numbers[row], digits) != digits:
                raise column.error(
                    cell,
                    f"has too many digits to be told from {seen[numbers[row]]}, so they would tie. "
                    "Subtract a constant from the column, or use its ranks.",
                )


def _bare(cell: str) -> str:
    text = cell.translate(_DECORATION).strip()
    # Accountants write a negative number in brackets.
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text


def _read_texts(
    texts: dict[str, str], column: RawColumn, decimal: str | None, whole: bool
) -> dict[str, float]:
    percentages = {cell for cell, text in texts.items() if text.endswith("%")}
    digits = {cell: text.removesuffix("%").rstrip() for cell, text in texts.items()}
    unfit = {
        name: next((cell for cell, text in digits.items() if not notation.fullmatch(text)), None)
        for name, notation in _NOTATIONS.items()
    }
    fitting = [name for name, cell in unfit.items() if cell is None and decimal in (None, name)]
    if not fitting:
        raise _unreadable(column, list(digits), unfit, decimal)
    notation = fitting[0] if len(fitting) == 1 else _settle(digits, column, whole)
    plain = {cell: text.translate(_TO_PLAIN[notation]) for cell, text in digits.items()}
    if percentages:
        # A workbook's own numbers are among the cells, but not among the texts.
        for cell in dict.fromkeys(column.cells):
            if cell not in percentages and not is_missing(cell) and float(plain.get(cell, cell)):  # type: ignore[arg-type]
                example = next(text for text in texts if text in percentages)
                raise column.error(
                    cell,
                    f"has no % sign, though {quoted(example.strip())} in {column.origin.unit} "
                    f"{column.line_of(example)} does. Write them all the same way.",
                )
        return {cell: float(Decimal(text).scaleb(-2)) for cell, text in plain.items()}
    return {cell: float(text) for cell, text in plain.items()}


def _settle(digits: dict[str, str], column: RawColumn, whole: bool) -> str:
    """Both notations fit, so any mark is followed by three digits: is 1,250 above a thousand?"""
    marked = {cell: text for cell, text in digits.items() if "." in text or "," in text}
    if not marked:
        return "point"
    cell, text = next(iter(marked.items()))
    as_decimal, as_thousands = ("point", "comma") if "." in text else ("comma", "point")
    if all("." in other for other in marked.values()) == all("," in other for other in marked.values()):
        raise _ambiguous(column, cell, text)
    unmarked = [other for other in digits.values() if "." not in other and "," not in other]
    # A program that pads decimals with zeros pads whole numbers too.
    like_thousands = any(len(other.lstrip("-+")) == 3 for other in unmarked) or (
        bool(unmarked) and any(other.endswith("0") for other in marked.values())
    )
    usual = "comma" if column.origin.delimiter == ";" else "point"
    if as_decimal == usual and not like_thousands:
        return as_decimal
    if whole and (unmarked or not all(other.endswith("000") for other in marked.values())):
        return as_thousands
    raise _ambiguous(column, cell, text)


def _ambiguous(column: RawColumn, cell: str, text: str) -> InputError:
    return column.error(
        cell,
        f"could mean {text.replace(',', '.')} or {re.sub('[.,]', '', text)}. "
        "Name the decimal mark with --decimal point or --decimal comma.",
    )


def _too_large(column: RawColumn, cell: Raw) -> InputError:
    return column.error(
        cell,
        "is infinite, or too large for a spreadsheet. Put a finite number beyond the others in its place.",
    )


def _unreadable(
    column: RawColumn, cells: list[str], unfit: dict[str, str | None], decimal: str | None
) -> InputError:
    for cell in (cell for cell in cells if not looks_numeric(cell)):
        if as_text(cell).casefold().lstrip("+-−") in ("inf", "infinity", "∞"):
            return _too_large(column, cell)
        remedy = (
            "Correct it"
            if any(map(looks_numeric, column.cells))
            else "If these are grades, list them with --score-order"
        )
        return column.error(cell, f"is not a number. {remedy}, or choose another column.")
    if decimal:
        return column.error(
            unfit[decimal] or "", f"is not a number with a decimal {decimal}. Check --decimal."
        )
    with_comma, with_point = unfit["point"] or "", unfit["comma"] or ""
    return column.error(
        with_comma,
        f"has a decimal comma, but {quoted(with_point.strip())} in {column.origin.unit} "
        f"{column.line_of(with_point)} has a decimal point. Write them all the same way.",
    )
