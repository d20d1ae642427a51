"""Does exercises as students would, with no help from the product's own arithmetic."""

from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from itertools import accumulate, pairwise

import openpyxl
from openpyxl.utils import get_column_letter
from support import Book, cells_of, edited

from roc_workbook.homework.problem import ITEMS

ENTRY_NAMES = [f"your_{item}" for item in ITEMS]


def on_a_calculator(value):
    return float(Decimal(f"{value:.9f}").quantize(Decimal("0.001"), ROUND_HALF_UP))


def to_two_decimals(value):
    return float(Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


def as_date(month, day):
    """What an American Excel stores when such a fraction is typed."""
    return (date(2027, int(month), int(day)) - date(1899, 12, 30)).days


def given(path):
    """The rows of score, positives and negatives, and the threshold."""
    book = Book(path)
    names = book.saved.names
    table = names["your_tp"]
    rows = [row[:3] for row in book.saved.rows(table.sheet)[table.first - 1 : table.last]]
    if "given_threshold" in names:
        return rows, book["given_threshold"]
    # In format 1, the threshold stands above this answer.
    answer = names["your_true_positives"]
    return rows, book.saved.rows(answer.sheet)[answer.first - 2][answer.column - 1]


def with_row_above(column):
    """Pairs of the value above and the row's own value. The table starts from 0."""
    return pairwise([0, *column])


def running_counts(positives, negatives, mistake):
    tp, fp = list(accumulate(positives)), list(accumulate(negatives))
    return {
        "miscount": (tp[:2] + [count + 1 for count in tp[2:]], fp),
        "strict_counts": ([0, *tp[:-1]], [0, *fp[:-1]]),
        "not_added_up": (list(positives), list(negatives)),
    }.get(mistake, (tp, fp))


def work(rows, threshold, mistake="", rounded=lambda value: value, counts=None, own_totals=False):
    """Every item, with a mistake carried through all that follows from it.

    The classes' sizes are from the data, or with `own_totals` from the last of the running `counts`.
    """
    if mistake == "rounding":
        rounded = to_two_decimals
    scores, positives, negatives = zip(*rows, strict=True)
    if mistake == "swapped_classes":
        positives, negatives = negatives, positives
    tp, fp = counts or running_counts(positives, negatives, mistake)
    all_positives, all_negatives = (tp[-1], fp[-1]) if own_totals else (sum(positives), sum(negatives))

    def rates(counts, total):
        total = all_positives + all_negatives if mistake == "all_cases" else total
        factor = 100 if mistake == "percentage" else 1
        return [rounded(factor * count / total) for count in counts]

    tpr, fpr = rates(tp, all_positives), rates(fp, all_negatives)
    if mistake == "specificity_for_fpr":
        fpr = [rounded(1 - rate) for rate in fpr]
    widths = [rounded(own - above) for above, own in with_row_above(fpr)]
    heights = tpr
    if mistake != "rectangles":
        heights = [rounded((own + above) / 2) for above, own in with_row_above(tpr)]
    areas = [rounded(width * height) for width, height in zip(widths, heights, strict=True)]
    j = [rounded(up - across) for up, across in zip(tpr, fpr, strict=True)]

    flagged_rows = sum(score > threshold if mistake == "strict" else score >= threshold for score in scores)
    found = [0, *tp][flagged_rows]
    alarms = [0, *fp][flagged_rows]
    missed = all_positives - found
    won = sum(count * above for count, above in zip(negatives, [0, *tp], strict=False))
    tied = sum(ours * theirs for ours, theirs in zip(positives, negatives, strict=True))

    auc = rounded(sum(areas))
    if mistake == "point_per_row":
        auc = (won + tied) / all_positives / all_negatives
    elif mistake == "text":
        auc = str(round(auc, 3))
    elif mistake == "decimal_mark":
        auc = round(1000 * auc)
    elif mistake == "date":
        tpr = [
            as_date(count, all_positives) if 0 < count < all_positives else rate
            for count, rate in zip(tp, tpr, strict=True)
        ]
    if mistake == "swapped":
        missed, alarms, cleared = alarms, missed, all_negatives - alarms
    else:
        cleared = all_negatives - alarms
    recall, specificity = rounded(found / (found + missed or 1)), rounded(cleared / (cleared + alarms or 1))
    precision = rounded(found / (found + alarms or 1))
    if mistake == "swapped_measures":
        recall, specificity = specificity, recall
    elif mistake == "predictive_value":
        precision = recall
    elif mistake == "misplaced":
        missed, alarms = alarms, missed
    return {
        "tp": tp,
        "fp": fp,
        "tpr": tpr,
        "fpr": fpr,
        "d_fpr": widths,
        "average_tpr": heights,
        "area": areas,
        "j": j,
        "roc_auc": auc,
        "true_positives": found,
        "false_positives": alarms,
        "false_negatives": missed,
        "true_negatives": cleared,
        "best_cutoff": scores[j.index(max(j))],
        "pairs_won": won + tied if mistake == "ties_as_wins" else won,
        "pairs_tied": tied,
        "recall": recall,
        "specificity": specificity,
        "precision": precision,
    }


def filled(path, mistake="", change=None, **more):
    """A copy beside the student's file, with the work typed in."""
    names = Book(path).saved.names
    entries = {f"your_{item}": entry for item, entry in work(*given(path), mistake, **more).items()}
    return edited(path, change, "filled.xlsx", **{name: entries[name] for name in entries if name in names})


def formulas_of(key):
    """The formulas on a key's Answers sheet, by the names that `edited` takes."""
    book = openpyxl.load_workbook(key)
    return {name: [cell.value for cell in cells_of(book, name)] for name in ENTRY_NAMES}


def address(path, name, down=0):
    span = Book(path).saved.names[name]
    return f"{get_column_letter(span.column)}{span.first + down}"


def swap_by_cutting(book, one, other):
    """Swaps two cells of a worksheet that is open in LibreOffice, by way of a free one."""
    for start, end in ((one, "V40"), (other, one), ("V40", other)):
        book.move("Tasks", start, end)
