"""What people usually call their columns, and their rows of totals. Names are listed by their `name_key`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from roc_workbook.reading.cells.raw import RawCell, as_text

# Each role's names come in two tiers. The second counts only where no column has a name from the first.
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
        "truelabel",
        "trueclass",
        "actualclass",
        "observed",
        "diagnosis",
    },
)
SCORE_NAMES = (
    {"score"},
    {
        "scores",
        "yscore",
        "yprob",
        "yproba",
        "prob",
        "proba",
        "probability",
        "estimate",
        "pd",
        "riskscore",
        "predictedprobability",
        "predprob",
        "ypredproba",
    },
)
USUAL_NAMES = frozenset().union(*LABEL_NAMES, *SCORE_NAMES)
ID_NAMES = {"id", "caseid", "patientid", "subjectid", "sampleid", "sampleidx"}
_WHO = "patient subject participant person animal donor customer client borrower member user paciente cliente"
_ENDINGS = "id no nr nbr num number code key ref name"
# Columns of those who may have several rows each, as a patient has one for each eye.
SUBJECT_NAMES = {
    *(who + ending for who in _WHO.split() for ending in ["", *_ENDINGS.split()]),
    *("mrn", "medicalrecordnumber", "nhsnumber", "pid", "ptid", "patid", "subjid", "usubjid", "custid"),
    *("hospitalnumber", "studyid", "recordid", "accountid", "accountnumber", "obligor", "obligorid"),
    *("patientenid", "patientennummer", "kundennummer", "idpaciente", "idcliente"),
}
# pandas writes its index under an empty name, and reads that back as "Unnamed: 0".
ROW_NUMBER_NAMES = ID_NAMES | {"", "index", "row", "rownames", "rowid", "no", "nr", "unnamed0"}
COUNT_NAMES = {"count", "counts", "n", "freq", "frequency"}
CUTOFF_NAMES = {"cutoff", "cutoffs", "cutpoint", "threshold", "thresholds", "criterion"}


def _any_word(words: str) -> re.Pattern[str]:
    """A pattern for a name that has one of these among its words. See `is_named`."""
    return re.compile(rf"(?<!\S)({'|'.join(words.split())})(?!\S)")


# These only put the likeliest choice first, or give cause for a question or a note. None decides anything.
LABEL_WORDS = _any_word("actuals? outcomes? labels? truth true target observed diagnosis class gold")
SCORE_WORDS = _any_word(r"scores? prob\w* p pd pred\w* risk estimate")
CUTOFF_WORDS = _any_word(
    r"cut cutoffs? cutpoints? thresholds? criterion grenzwert schwellenwert umbral corte"
)
IDENTIFIER_WORDS = _any_word("id ids idx identifier uuid")
COUNT_WORDS = _any_word(r"n counts? cnt freq\w* num number size anzahl")
WEIGHT_WORDS = _any_word(r"(case|sample|p|f|a)?weights? wts? wgts? wght")
BODY_WEIGHT_WORDS = _any_word("birth body molecular kg g lbs? loss gain")
POSITIVE_WORDS = _any_word(
    r"tp pos\w* bads? events? default\w* respon\w* targets? ones patients? diseased? abnormal affected"
    r" ncases detected"
)
NEGATIVE_WORDS = _any_word(r"fp false falsch neg\w* goods? non\w* zeros n?controls? healthy? normal")
TOTAL_COUNT_WORDS = _any_word(
    "n totals? counts? cnt obs observations accounts customers clients obligors size all"
)
RUNNING_WORDS = _any_word(r"tps? fps? cum\w* running (true|false|richtig|falsch)\spos\w*")
CURVE_WORDS = _any_word("tpr fpr tpf fpf sensitivity specificity sens spec se sp")
DERIVED_WORDS = _any_word("ks lift woe gains? capture")
SPLIT_WORDS = _any_word("split set dataset subset partition")
PERCENT_WORDS = _any_word(r"% pct percent\w*")
RATE_WORDS = _any_word(r"% pct percent\w* \w*rate share proportion")
MODEL_WORDS = _any_word(r"models? method algorithm classifier learner config wflow mtry penalty lambda seed")
OCCASION_WORDS = _any_word(r"visit wave time\w* date day week month year period session eye side ear repeat")

TOTAL_WORDS = re.compile(r"(?:grand\s*|sub[- ]?)?totals?|summe|gesamt\w*|totaal|totale|totaux")
EXTREME_WORDS = re.compile(r"(?:min|max)(?:imum|\.)?")
_SUMMARY = re.compile(
    rf"""
    \s*
    ( {TOTAL_WORDS.pattern} | {EXTREME_WORDS.pattern}
    | sum | all | overall | mean | average | avg | median | count | mittelwert
    )
    \s* (?: : | \(.*\) )? \s*       # "Total:" or "Total (n = 40)"
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PREDICTION = re.compile(
    r"""
    predict(?!or)                                                   # "predicted", but not "predictor"
    | (?<![a-z]) (y?preds?|y_?hat) (label|class)? (?![a-z])         # "pred" or "yhat" as a word of its own
    """,
    re.VERBOSE,
)


class SummaryWord(NamedTuple):
    """A word such as Total or Mean at the start of a row. The row may be a summary, or a case after all."""

    column: int
    # In lower case, and without a colon or brackets after it.
    text: str


def summary_word(cells: Sequence[RawCell]) -> SummaryWord | None:
    """The row's first filled cell, if that is a word such as Total.

    >>> summary_word(["", "Grand total:", "17"]), summary_word(["Ann", "total", "17"])
    (SummaryWord(column=1, text='grand total'), None)
    """
    for column, cell in enumerate(cells):
        if not isinstance(cell, str):
            return None
        if match := _SUMMARY.fullmatch(cell):
            return SummaryWord(column, " ".join(match[1].casefold().split()))
        if cell.strip():
            return None
    return None


def names_prediction(name: str) -> bool:
    """Whether a column of this name is likely to hold predicted classes, and not the true ones.

    >>> [names_prediction(name) for name in ("y_pred", "predictedLabel", "yhat", "prediabetes")]
    [True, True, True, False]
    """
    return bool(_PREDICTION.search(name.casefold()))


def is_named(name: str, words: re.Pattern[str]) -> bool:
    """Whether a column's name has one of the words, however its words are joined.

    >>> [is_named(name, IDENTIFIER_WORDS) for name in ("PassengerId", "loan_id", "humid")]
    [True, True, False]
    """
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return bool(words.search(" ".join(re.findall(r"[^\W_]+|%", spaced))))


def name_key(cell: RawCell) -> str:
    """A name's letters and digits alone, in lower case, so that `Y True` matches `y_true`."""
    return re.sub(r"[\W_]", "", as_text(cell).casefold())
