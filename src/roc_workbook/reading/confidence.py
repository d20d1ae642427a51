"""The confidence in the predicted class, to the probability of the positive one."""

import numpy as np

from roc_workbook.arrays import Floats
from roc_workbook.errors import listing, quoted
from roc_workbook.reading.labels import Labels, label_key
from roc_workbook.reading.raw import RawColumn


def of_positive_class(
    confidence: Floats, column: RawColumn, predicted: RawColumn, labels: Labels, positive: str
) -> Floats:
    """On the scale of the `column` that it was read from: up to 1, or up to 100."""
    names = listing([quoted(labels.name_of(key)) for key in labels.classes])
    if len(labels.classes) != 2:
        raise column.origin.error(
            f"--predicted-column needs two classes, and there are {len(labels.classes):,}: {names}. "
            "Export each class's own probability."
        )
    keys = {cell: label_key(cell) for cell in dict.fromkeys(predicted.cells)}
    for cell in (cell for cell, key in keys.items() if key not in labels.classes):
        raise predicted.error(cell, f"is not one of the labels ({names}). Write the classes the same way.")
    full, digits = (1, 15) if confidence.max() <= 1 else (100, 13)
    for row in np.flatnonzero((confidence < 0) | (confidence > full))[:1]:
        raise column.error(column.cells[row], "is not a probability, which --predicted-column needs.")
    # 1 − 0.544 must tie with a 0.456 that was written out.
    rest = full - confidence
    rest = np.where(confidence.round(digits) == confidence, rest.round(digits), rest)
    return np.where(
        predicted.flags({cell for cell, key in keys.items() if key == positive}), confidence, rest
    )
