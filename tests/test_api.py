import numpy as np
import pandas as pd
import pytest
from support import SAMPLES, make

from roc_workbook import InputError, make_workbook, read_cases, write_workbook

LABELS, SCORES = [1, 0, 1, 0], [0.9, 0.7, 0.6, 0.1]


@pytest.mark.parametrize(
    "kind", [list, tuple, np.array, pd.Series, lambda values: np.array(values, np.float32)]
)
def test_lists_arrays_and_series(out, kind):
    result = make_workbook(kind(LABELS), kind(SCORES), str(out), threshold=0.7)
    assert (result.roc_auc, result.false_positives, result.path) == (0.75, 1, out)


@pytest.mark.parametrize(
    ("labels", "scores", "options", "words"),
    [
        (LABELS, SCORES[:3], {}, "4 labels but 3 scores"),
        ([1, 1], [0.2, 0.3], {}, "class"),
        ([], [], {}, "no cases"),
        (LABELS, [0.9, np.nan, 0.6, 0.1], {}, "position 2"),
        (LABELS, [0.9, np.inf, 0.6, 0.1], {}, "inf"),
        (pd.Series([1, 0, pd.NA, 0], dtype="Int64"), SCORES, {}, "position 3"),
        (["a", "b"], [1, 2], {}, "--positive"),
        (LABELS, np.ones((4, 2)), {}, "predict_proba"),
        (pd.Series(LABELS), pd.Series(SCORES, index=[3, 2, 1, 0]), {}, "different indexes"),
        (None, SCORES, {}, "must be a list"),
        (LABELS, SCORES, {"treshold": 1}, "Did you mean 'threshold'"),
        (LABELS, SCORES, {"spare_rows": "3"}, "--spare-rows"),
        (LABELS, SCORES, {"lower_is_positive": "no"}, "--lower-is-positive"),
        (LABELS, SCORES, {"round_scores": 1.5}, "--round-scores"),
    ],
)
def test_bad_input_has_one_exception_type(out, labels, scores, options, words):
    with pytest.raises(InputError, match=words):
        make_workbook(labels, scores, out, **options)


def test_from_a_file_as_the_command_does(out, tmp_path):
    result = write_workbook(read_cases(SAMPLES / "wine.csv", label_column="class", one_vs_rest=True), out)
    printed = make(
        other := tmp_path / "other.xlsx", SAMPLES / "wine.csv", "--label-column", "class", "--one-vs-rest"
    )
    assert result.as_dict() == printed | {"path": str(out)}
    assert out.read_bytes() == other.read_bytes()
