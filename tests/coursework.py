"""Does exercises as students would, with no help from the product's own arithmetic."""

from decimal import ROUND_HALF_UP, Decimal
from itertools import accumulate

from support import Book, edited

from roc_workbook.homework.problem import COLUMNS, SINGLES

STEPS = (*COLUMNS, *SINGLES)


def on_a_calculator(value):
    return float(Decimal(f"{value:.9f}").quantize(Decimal("0.001"), ROUND_HALF_UP))


def given(path):
    """The rows of score, positives and negatives, and the threshold."""
    saved = Book(path).saved
    table, tp = saved.names["your_tp"], saved.names["your_true_positives"]
    rows = [row[:3] for row in saved.rows(table.sheet)[table.first - 1 : table.last]]
    if "given_threshold" in saved.names:
        return rows, Book(path)["given_threshold"]
    return rows, saved.rows(tp.sheet)[tp.first - 2][tp.column - 1]


def work(rows, threshold, mistake="", cut=lambda value: value):
    """Every step, with a mistake carried through all that follows from it."""
    scores, positives, negatives = map(list, zip(*rows, strict=True))
    tp, fp = [*accumulate(positives)], [*accumulate(negatives)]
    if mistake == "miscount":
        tp = [count + (row >= 2) for row, count in enumerate(tp)]
    totals = [tp[-1] + fp[-1]] * 2 if mistake == "all_cases" else [tp[-1], fp[-1]]
    whole = 100 if mistake == "percentage" else 1
    tpr, fpr = ([cut(whole * n / total) for n in side] for side, total in zip((tp, fp), totals, strict=True))
    d_fpr = [cut(now - before) for before, now in zip([0, *fpr], fpr, strict=False)]
    heights = [
        cut(now if mistake == "rectangles" else (now + up) / 2)
        for up, now in zip([0, *tpr], tpr, strict=False)
    ]
    area = [cut(width * height) for width, height in zip(d_fpr, heights, strict=True)]
    j = [cut(up - across) for up, across in zip(tpr, fpr, strict=True)]
    flagged = sum(score > threshold if mistake == "strict" else score >= threshold for score in scores)
    found, alarms = [0, *tp][flagged], [0, *fp][flagged]
    errors = [alarms, tp[-1] - found][:: -1 if mistake == "swapped" else 1]
    won = sum(n * above for n, above in zip(negatives, [0, *tp], strict=False))
    tied = sum(p * n for p, n in zip(positives, negatives, strict=True))
    auc = (won + tied) / tp[-1] / fp[-1] if mistake == "point_per_row" else cut(sum(area))
    singles = [str(round(auc, 3)) if mistake == "text" else auc, found, *errors, fp[-1] - alarms]
    singles += [scores[j.index(max(j))], won + tied * (mistake == "ties_as_wins"), tied]
    return dict(zip(STEPS, [tp, fp, tpr, fpr, d_fpr, heights, area, j, *singles], strict=True))


def filled(path, to="filled.xlsx", mistake="", change=None, **more):
    """A copy beside the student's file, with the work typed in."""
    entries, names = work(*given(path), mistake, **more), Book(path).saved.names
    return edited(path, change, to, **{f"your_{s}": v for s, v in entries.items() if f"your_{s}" in names})
