"""What people usually call their columns and their rows of totals."""

import re
from collections.abc import Sequence

from roc_workbook.reading.raw import Raw, as_text

# Each later tier counts only where no column has a name from an earlier one.
LABEL_NAMES = (
    {"label"},
    {
        "labels",
        "y",
        "ytrue",
        "ytest",
        "actual",
        "actuals",
        "truth",
        "groundtruth",
        "outcome",
        "target",
        "class",
    }
    | {"truelabel", "trueclass", "actualclass", "observed", "diagnosis"},
)
SCORE_NAMES = (
    {"score"},
    {"scores", "yscore", "yprob", "yproba", "prob", "proba", "probability", "estimate", "pd", "riskscore"}
    | {"predictedprobability", "predprob", "ypredproba"},
)
ID_NAMES = {"id", "caseid", "patientid"}
ROW_NUMBER_NAMES = ID_NAMES | {"", "index", "row", "rownames", "rowid", "no", "nr", "unnamed0"}
COUNT_NAMES = {"count", "counts", "n", "freq", "frequency", "weight", "weights", "sampleweight"}
USUAL_NAMES = frozenset().union(*LABEL_NAMES, *SCORE_NAMES)

TOTAL_WORDS = re.compile(r"(?:grand\s*|sub[- ]?)?totals?|summe|gesamt\w*|totaal|totale|totaux")
EXTREME_WORDS = re.compile(r"(?:min|max)(?:imum|\.)?")
_SUMMARY = re.compile(
    rf"\s*({TOTAL_WORDS.pattern}|{EXTREME_WORDS.pattern}|sum|all|overall|mean|average|avg|median|count"
    r"|mittelwert)\s*(?::|\(.*\))?\s*",
    re.IGNORECASE,
)


def summary_word(cells: Sequence[Raw]) -> tuple[int, str] | None:
    """The first filled cell's column and text, if that is a word such as Total."""
    for column, cell in enumerate(cells):
        if not isinstance(cell, str):
            return None
        if match := _SUMMARY.fullmatch(cell):
            return column, " ".join(match[1].casefold().split())
        if cell.strip():
            return None
    return None


def names_prediction(name: str) -> bool:
    """
    >>> [names_prediction(name) for name in ("y_pred", "predictedLabel", "yhat", "prediabetes")]
    [True, True, True, False]
    """
    return bool(
        re.search(r"predict(?!or)|(?<![a-z])(y?preds?|y_?hat)(label|class)?(?![a-z])", name.casefold())
    )


def name_key(cell: Raw) -> str:
    """Letters and digits alone, so that `Y True` is `y_true`."""
    return re.sub(r"[\W_]", "", as_text(cell).casefold())
