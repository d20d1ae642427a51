"""Pasted lists to cases."""

import re
from itertools import product

from roc_workbook.cases.table import Cases, Source
from roc_workbook.errors import InputError, quoted
from roc_workbook.options import ReadOptions, given, refuse_beside
from roc_workbook.reading.assemble import assemble
from roc_workbook.reading.labels import KNOWN_LABELS
from roc_workbook.reading.numbers import looks_numeric
from roc_workbook.reading.raw import Origin, is_missing
from roc_workbook.reading.sequences import raw_columns

# A list that was copied from code: [1, 0] or (1, 0) in Python, c(1, 0) in R. The group holds its content.
_BRACKETED = re.compile(r"^(?:c?\(|\[)(.*)[)\]]$", re.DOTALL)


def read_pasted(labels: str, scores: str, options: ReadOptions) -> Cases:
    """The cases in the texts of --labels and --scores, such as "1 0 1" and "0,9; 0,4; 0,7"."""
    refuse_beside("Lists of labels and scores", given(options), ["one_vs_rest"])
    label_items = _split_pasted(labels, are_numbers=False)
    score_items = _split_pasted(scores, are_numbers=options.score_order is None)
    # The score "1,2" has a decimal comma beside one label, and is two scores beside several.
    if len(score_items) == 1 and len(label_items) > 1:
        score_items = _split_at(",", score_items[0])
        # A piece with a leading zero, as in "0,05,0,4", shows that some of the commas are decimal.
        if any(re.fullmatch(r"0\d+", item) for item in score_items):
            raise InputError(
                f"--scores {quoted(scores)} can be read in several ways. Separate them with semicolons."
            )

    # The likeliest readings that give a score for each label are taken. If none do, the lengths are refused.
    readings = list(product(_readings(label_items), _readings(score_items)))
    matching = [pair for pair in readings if len(pair[0]) == len(pair[1])]
    label_items, score_items = (matching or readings)[0]

    # As in a file, semicolons between the numbers suggest that a comma within them is decimal.
    origin = Origin("pasted lists", "position", ";" if ";" in scores and "," in scores else "")
    columns, score_columns = raw_columns(origin, {"label": label_items}, [("score", score_items)], options)
    return assemble(columns, score_columns, options, Source(name=origin.name))


def _split_pasted(text: str, are_numbers: bool) -> list[str]:
    """Split at the strongest separator present, so that an empty place stays a missing value.

    >>> _split_pasted("0,9;;0,4", are_numbers=True), _split_pasted("c('a', 'b')", are_numbers=False)
    (['0,9', '', '0,4'], ['a', 'b'])
    """
    text = _BRACKETED.sub(r"\1", text.strip(" \r\n").replace("\r\n", "\n"))
    if are_numbers:
        text = re.sub(r" +%", "%", text)  # "90 %" is one number.
    words = text.split()
    if not words:
        return []
    if ";" in text or "\t" in text:
        # A separator at the end of a line counts as one with the line break.
        return _split_at(r"[;\t] *\n|[;\t\n]", text)
    if re.search(r",\s", text):
        # In "0,9, 0,4" only a comma before a space, or at the end, separates.
        may_have_decimal_commas = are_numbers and "." not in text
        return _split_at(r",\s+|,$" if may_have_decimal_commas else ",", text)
    if not are_numbers and "," in text and len(words) == 1:
        return _split_at(",", text)
    if "\n" in text:
        lines = _split_at("\n", text)
        # Lines of several numbers are a list that was wrapped. Lines of several words are names: "not ill".
        is_wrapped = len(words) > len(lines) and all(map(looks_numeric, words))
        return words if is_wrapped else lines
    return words


def _split_at(separator: str, text: str) -> list[str]:
    """The items between matches of a pattern, without their quotes. A separator at the end adds none."""
    items = [item.strip() for item in re.split(separator, text)]
    if not items[-1]:
        items.pop()
    return [item[1:-1] if re.fullmatch("'.*'|\".*\"", item) else item for item in items]


def _readings(items: list[str]) -> list[list[str]]:
    """The ways to read items that have spaces in them, the likeliest first.

    A space may lie within a value, as in "1 250" and "not ill", or between two, as in "0.9 0.4" and "yes no".
    """
    words = [word for item in items for word in re.split(r",?\s+", item)]
    if all(looks_numeric(item) or is_missing(item) for item in items):
        return [items, words]
    if all(looks_numeric(word) or is_missing(word) or word.casefold() in KNOWN_LABELS for word in words):
        return [words]
    return [items, words]
