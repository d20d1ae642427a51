"""What people usually call their columns."""

import re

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
ROW_NUMBER_NAMES = {
    "",
    "id",
    "index",
    "row",
    "rownames",
    "rowid",
    "no",
    "nr",
    "unnamed0",
    "caseid",
    "patientid",
}
COUNT_NAMES = {"count", "counts", "n", "freq", "frequency", "weight", "weights", "sampleweight"}
USUAL_NAMES = frozenset().union(*LABEL_NAMES, *SCORE_NAMES)


def name_key(cell: Raw) -> str:
    """Letters and digits alone, so that `Y True` is `y_true`."""
    return re.sub(r"[\W_]", "", as_text(cell).casefold())
