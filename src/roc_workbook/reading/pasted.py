"""Labels and scores that were pasted as text: two columns of a spreadsheet, or two typed lists."""

import re
from itertools import product

import numpy as np

from roc_workbook.cases.table import Cases, Note, Source
from roc_workbook.errors import Choice, InputError
from roc_workbook.messages import Remedy, quoted
from roc_workbook.options import ReadOptions, given, refuse_beside
from roc_workbook.reading.cells.labels import KNOWN_LABELS
from roc_workbook.reading.cells.numbers import looks_numeric
from roc_workbook.reading.cells.raw import Origin, RawColumn, a_few, is_missing
from roc_workbook.reading.lists import raw_columns, unequal_lengths
from roc_workbook.reading.validating.assemble import assemble

# A list that was copied from code: [1, 0] or (1, 0) in Python, c(1, 0) in R. The group holds its content.
_BRACKETED = re.compile(r"\s*(?:c?\(|\[)(.*)[)\]]\s*", re.DOTALL)


def is_table(text: str, other: str) -> bool:
    r"""Whether one of the two texts holds several columns. Beside another list, only tabs show that.

    >>> is_table("1\t0.9\n0\t0.4", "1 0"), is_table("1;0,9\n0;0,4", ""), is_table("0,9\n0,4", "")
    (True, True, False)
    """
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) < 2 or "\t" in other:
        return False
    if other.strip():
        return all("\t" in line for line in lines)
    return any(re.search("[\t;,]", line) and not looks_numeric(line) for line in lines[1:])


def table_among(labels: str, scores: str) -> tuple[str, str] | None:
    """If either text is a table, that text and then the other."""
    return next((pair for pair in ((labels, scores), (scores, labels)) if is_table(*pair)), None)


def read_pasted(labels: str, scores: str, options: ReadOptions) -> Cases:
    """The cases in two texts such as "1 0 1" and "0,9; 0,4; 0,7"."""
    refuse_beside("Lists of labels and scores", given(options), ["one_vs_rest"])
    if bool(labels.strip()) != bool(scores.strip()):
        have, lack = ("labels", "scores") if labels.strip() else ("scores", "labels")
        both = Remedy("Give both {labels} and {scores}, or paste a spreadsheet's two columns into one.")
        raise InputError(f"There are {have} but no {lack}." + both)
    # The likeliest readings that give a score for each label are taken. If none do, the lengths are refused.
    readings = product(_readings(labels, are_numbers=False), _readings(scores, options.score_order is None))
    pairs = [_without_empty_end(*pair) for pair in readings]
    label_items, score_items = next((pair for pair in pairs if len(pair[0]) == len(pair[1])), pairs[0])

    # As in a file, semicolons between the numbers suggest that a comma within them is decimal.
    origin = Origin("pasted lists", "position", ";" if ";" in scores and "," in scores else "")
    if abs(len(label_items) - len(score_items)) == 1 and "\n" in labels.strip():
        raise origin.error(
            unequal_lengths(len(label_items), len(score_items), "score")
            + " Copy both columns with their headings, or both without."
        )
    columns, (score,) = raw_columns(origin, {"label": label_items}, [("score", score_items)], options)
    is_case = np.array([any(pair) for pair in zip(label_items, score_items, strict=True)], dtype=bool)
    label, score = columns["label"].keep(is_case), score.keep(is_case)
    if options.positive is None and not options.as_is and _are_swapped(label, score):
        raise origin.error(
            f"the two lists look swapped: the labels are {a_few(label.cells)} "
            f"and the scores {a_few(score.cells)}."
            + Remedy("Swap them, or name the positive class with {positive}."),
            choices=[Choice("Swap the two lists", {"labels": scores, "scores": labels})],
        )
    notes: tuple[Note, ...] = ()
    if _has_headings(label, score):
        notes = (
            Note(f"Not read, as they are headings: {quoted(label.cells[0])} and {quoted(score.cells[0])}."),
        )
        label, score = (column.keep(column.lines > column.lines[0]) for column in (label, score))
    return assemble({"label": label}, [score], options, Source(name=origin.name, notes=notes))


def _has_headings(label: RawColumn, score: RawColumn) -> bool:
    """Whether two columns came with their headings: words above numbers, and words that are no class."""
    labels, scores = ([str(cell).casefold() for cell in column.cells] for column in (label, score))
    if len(labels) < 3 or looks_numeric(scores[0]) or not any(map(looks_numeric, scores[1:])):
        return False
    are_words = all(
        re.search(r"[^\W\d]", first) and not is_missing(first) for first in (labels[0], scores[0])
    )
    return are_words and len(set(labels[1:])) > 1 and labels[0] not in labels[1:]


def _are_swapped(label: RawColumn, score: RawColumn) -> bool:
    """Whether, under any headings, the labels are many different numbers and the scores two classes."""
    labels, scores = (
        {cell for cell in column.cells[1:] if not is_missing(cell)} for column in (label, score)
    )
    return len(labels) > 2 >= len(scores) and all(map(looks_numeric, labels))


def _without_empty_end(labels: list[str], scores: list[str]) -> tuple[list[str], list[str]]:
    """Empty lines past the other list's end are dropped. Any other is a cell, so that no pair is shifted."""
    length = max(
        max((place + 1 for place, item in enumerate(items) if item), default=0) for items in (labels, scores)
    )
    return labels[:length], scores[:length]


def _readings(text: str, are_numbers: bool) -> list[list[str]]:
    r"""The ways to part a text into cells, the likeliest first. Line breaks go before any other separator.

    >>> _readings("CRP, mg/l\n0,9\n\n0,4\n", True)[0], _readings("0,9;;0,4", True)[0]
    (['CRP, mg/l', '0,9', '', '0,4'], ['0,9', '', '0,4'])
    """
    text = re.sub(r"\r\n?", "\n", text)
    # A spreadsheet puts a heading in quotes if it has a line break.
    text = re.sub(r'\A"[^"]*"(?=\n)', lambda heading: heading[0].replace("\n", " "), text)
    if are_numbers:
        text = re.sub(r" +%", "%", text)  # "90 %" is one number.
    lines = _split_at("\n", text)
    # The first line may be a heading, which can hold any separator.
    has_separators = any(re.search(r"[;\t]|,$", line) for line in lines[1:])
    is_column = (
        len(lines) > 1 and not has_separators and not any(_is_list(line, are_numbers) for line in lines)
    )
    if bracketed := _BRACKETED.fullmatch(text):
        is_column = is_column and all(map(looks_numeric, lines))
        text = bracketed[1].strip()
    items = _split_list(text, are_numbers)
    # A space may lie within a value, as in "1 250" and "not ill", or between two, as in "yes no".
    words = [word for item in items for word in re.split(r",?\s+", item)]
    readings = [items, words]
    if len(items) == 1 and "," in text:
        # The score "1,2" has a decimal comma beside one label, and is two scores beside several.
        pieces = _split_at(",", items[0])
        # A piece with a leading zero, as in "0,05,0,4", shows that some of the commas are decimal.
        if len(pieces) > 2 and any(re.fullmatch(r"0\d+", piece) for piece in pieces):
            raise InputError(
                f"The scores {quoted(text)} can be read in several ways. Separate them with semicolons."
            )
        readings.insert(0, pieces)
    elif any(_is_list(item, are_numbers) for item in items):
        readings.reverse()
    return [lines, *readings] if is_column else readings


def _is_list(line: str, are_numbers: bool) -> bool:
    """Whether a line holds several values, as in a list that was wrapped. "not ill" and "1 250" are one."""
    words = re.split(r"[,;\s]+", line)
    are_values = all(
        looks_numeric(word) or is_missing(word) or word.casefold() in KNOWN_LABELS for word in words
    )
    return len(words) > 1 and are_values and not (are_numbers and looks_numeric(line))


def _split_list(text: str, are_numbers: bool) -> list[str]:
    """Split at the strongest separator present, so that an empty place stays a missing value."""
    if ";" in text or "\t" in text:
        # A separator at the end of a line counts as one with the line break.
        return _split_at(r"[;\t] *\n|[;\t\n]", text)
    if re.search(r",\s", text):
        # In "0,9, 0,4" only a comma before a space, or at the end, separates.
        return _split_at(r",\s+|,$" if are_numbers and "." not in text else ",", text)
    if not are_numbers and "," in text and len(text.split()) == 1:
        return _split_at(",", text)
    return _split_at("\n", text) if "\n" in text.strip() else text.split()


def _split_at(separator: str, text: str) -> list[str]:
    """The items between matches of a pattern, without their quotes. A separator at the end adds none."""
    items = [item.strip() for item in re.split(separator, text)]
    if not items[-1]:
        items.pop()
    return [item[1:-1] if re.fullmatch("'.*'|\".*\"", item) else item for item in items]
