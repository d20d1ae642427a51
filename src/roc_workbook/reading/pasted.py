"""Pasted lists to cases."""

import re
from itertools import product
from typing import Any

from roc_workbook.cases.table import Cases, Source
from roc_workbook.errors import InputError, quoted
from roc_workbook.options import ReadOptions, given, refuse_beside
from roc_workbook.reading.assemble import assemble
from roc_workbook.reading.labels import KNOWN_LABELS
from roc_workbook.reading.numbers import looks_numeric
from roc_workbook.reading.raw import Origin, Raw, is_missing
from roc_workbook.reading.sequences import listed_columns


def read_pasted(labels: str, scores: str, options: ReadOptions) -> Cases:
    refuse_beside("Lists of labels and scores", given(options), ["one_vs_rest"])
    label_items = _split(labels, are_numbers=False)
    score_items = _split(scores, are_numbers=options.score_order is None)
    # "1,2,3" is three scores, and so is "1,2" two, where that many labels were given.
    if len(score_items) == 1 and len(label_items) > 1:
        score_items = _items(score_items[0], ",")
        if any(re.fullmatch(r"0\d+", str(item)) for item in score_items):
            raise InputError(
                f"--scores {quoted(scores)} can be read in several ways. Separate them with semicolons."
            )
    origin = Origin("pasted lists", "position", ";" if ";" in scores and "," in scores else "")
    readings = list(product(_readings(label_items), _readings(score_items)))
    label_items, score_items = next((pair for pair in readings if len(pair[0]) == len(pair[1])), readings[0])
    columns = listed_columns(origin, {"label": label_items}, [("score", score_items)], options)
    return assemble(*columns, options, Source(name=origin.name))


def _readings(items: list[Raw]) -> list[list[Raw]]:
    """A space may part two values, or lie within one, as in "1 250". The likelier reading is first."""
    words: list[Raw] = [word for item in items for word in re.split(r",?\s+", str(item))]
    if all(looks_numeric(item) or is_missing(item) for item in items):
        return [items, words]
    is_plain = all(
        looks_numeric(word) or is_missing(word) or str(word).casefold() in KNOWN_LABELS for word in words
    )
    return [words] if is_plain else [items, words]


def _split(text: str, are_numbers: bool) -> list[Raw]:
    """At the strongest separator present, so that an empty place stays a missing value."""
    text = re.sub(
        r"^(?:c?\(|\[)(.*)[)\]]$", r"\1", text.strip(" \r\n").replace("\r\n", "\n"), flags=re.DOTALL
    )
    if are_numbers:
        text = re.sub(r" +%", "%", text)
    if not text.strip():
        return []
    if ";" in text or "\t" in text:
        return _items(text, r"[;\t] *\n|[;\t\n]")
    if re.search(r",\s", text) or (not are_numbers and "," in text and len(text.split()) == 1):
        return _items(text, r",\s+|,$" if are_numbers and "." not in text else ",")
    if "\n" in text:
        lines = _items(text, "\n")
        # Lines of several numbers are a wrapped list; lines of several words are names.
        wrapped = all(looks_numeric(word) for word in text.split()) and len(text.split()) > len(lines)
        return list(text.split()) if wrapped else lines
    return list(text.split())


def _items(text: Raw, separator: str) -> list[Any]:
    items = [item.strip() for item in re.split(separator, str(text))]
    if not items[-1]:
        items.pop()
    return [item[1:-1] if re.fullmatch("'.*'|\".*\"", item) else item for item in items]
