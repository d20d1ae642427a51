"""What readers have left in the inputs of a saved workbook."""

from collections.abc import Mapping
from typing import Any

from roc_workbook.arrays import Value, objects
from roc_workbook.audit.inputs import column_names
from roc_workbook.audit.saved import SavedWorkbook, Span
from roc_workbook.sheets.data import INPUT_NAMES
from roc_workbook.sheets.model import suffix_of
from roc_workbook.text import trimmed
from roc_workbook.verify.engine import Calculation


def read_entries(saved: SavedWorkbook, calculation: Calculation) -> dict[str, Any]:
    """By defined name; and under `typed_below`, the count of entries under each Data table."""
    _respell(saved, calculation)
    entered: dict[str, Any] = {
        name: calculation.value(span.sheet, span.first, span.column) for name, span in saved.names.items()
    }
    for number, plan in enumerate(saved.record.plans, 1):
        suffix, below = suffix_of(number), 0
        for name in (*column_names(plan, number).values(), "own_thresholds" + suffix):
            entered[name] = objects(_values(calculation, saved.names[name]))
            if name in {stem + suffix for stem in INPUT_NAMES.values()}:
                below += saved.count_below(saved.names[name])
        entered["typed_below" + suffix] = below
    return entered


def _values(calculation: Calculation, span: Span) -> list[Value]:
    return calculation.column(span.sheet, span.column, span.first, span.last)


def _respell(saved: SavedWorkbook, calculation: Calculation) -> None:
    """Spreadsheet programs take ä for Ä, and the engine does not. So it is given the generated spelling."""
    plans = saved.record.plans
    classes = plans[0].classes
    vocabularies: Mapping[tuple[str, ...], list[Value]] = {
        ("input_labels",): [*plans[0].known_labels, classes.positive_label, classes.negative_label],
        ("input_scores", "threshold", "own_thresholds"): [*plans[0].grades],
    }
    suffixes, changed = [suffix_of(number) for number in range(1, len(plans) + 1)], False
    for stems, words in vocabularies.items():
        spellings = {trimmed(word): word for word in words if not str(word).isascii()}
        spans = (saved.names.get(stem + suffix) for stem in stems for suffix in suffixes if spellings)
        for span in filter(None, spans):
            for row, value in enumerate(_values(calculation, span), span.first):
                if (word := spellings.get(trimmed(value), value)) != value:
                    calculation.enter(span.sheet, row, span.column, word)
                    changed = True
    if changed:
        calculation.recalculate()
