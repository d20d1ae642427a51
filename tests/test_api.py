"""The Python interface: what it takes as labels, scores and options, and how it refuses the rest."""

import inspect
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from support import SAMPLES, WINE, make

from roc_workbook import (
    InputError,
    check_workbook,
    make_homework,
    make_workbook,
    mark_homework,
    read_cases,
    write_workbook,
)
from roc_workbook.options import (
    ALL_OPTIONS,
    FILE_OPTIONS,
    Options,
    ReadOptions,
    RosterOptions,
    as_typed,
    names_of,
)
from roc_workbook.reading.lists import OPTIONS_FOR_LISTS, read_sequences

LABELS = [1, 0, 1, 0]
SCORES = [0.9, 0.7, 0.6, 0.1]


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
        (["a", "b"], [1, 2], {}, "with `positive`"),
        (LABELS, np.ones((4, 2)), {}, "predict_proba"),
        (pd.Series(LABELS), pd.Series(SCORES, index=[3, 2, 1, 0]), {}, "different indexes"),
        (None, SCORES, {}, "must be a list"),
        (LABELS, SCORES, {"treshold": 1}, "Did you mean 'threshold'"),
        (LABELS, SCORES, {"spare_rows": "3"}, "`spare_rows` must be a whole"),
        (LABELS, SCORES, {"lower_is_positive": "no"}, "lower_is_positive"),
        (LABELS, SCORES, {"round_scores": 1.5}, "`round_scores`"),
        (LABELS, SCORES, {"force": "no"}, "`force` must be True or False"),
        (LABELS, SCORES, {"direction": ["up"]}, "higher or lower"),
        (LABELS, SCORES, {"direction": "lower", "lower_is_positive": True}, "cannot go together"),
        (LABELS, SCORES, {"counts": [1, 1, 0.5, 1]}, "not a count.* `sample_weight`"),
        (LABELS, SCORES, {"weight_column": "w"}, "`sample_weight`"),
        (["--fold", "it's --fold"], [1, 2], {}, "'--fold' .1., \"it's --fold\""),
        (
            LABELS,
            SCORES,
            {"fold": True, "ids": range(len(LABELS))},
            "`ids` cannot go together with fold=True",
        ),
        ([1, 0], [2**53 + 1, 2**53], {}, "would tie"),
        (list("abca"), np.eye(4)[:, :2], {"one_vs_rest": True}, "2 columns, and the labels 3 classes"),
    ],
)
def test_bad_input_has_one_exception_type(out, labels, scores, options, words):
    with pytest.raises(InputError, match=words):
        make_workbook(labels, scores, out, **options)


def test_from_a_file_as_the_command_does(out, tmp_path):
    result = write_workbook(read_cases(SAMPLES / "wine.csv", label_column="class", one_vs_rest=True), out)
    other = tmp_path / "other.xlsx"
    printed = make(other, *WINE)
    assert result.as_dict() == printed | {"path": str(out)}
    assert out.read_bytes() == other.read_bytes()


@pytest.mark.parametrize("classes", [(0, 1), (2, 1), (10, 9), ("10", "9"), ("no", "Yes"), (True, False)])
@pytest.mark.parametrize("kind", [np.array, np.ndarray.tolist, pd.DataFrame, pl.DataFrame])
def test_predict_proba_is_one_model(classes, kind):
    labels = list(classes) * 3
    inputs = [[0], [3], [1], [4], [5], [2]]
    model = LogisticRegression().fit(inputs, labels)
    matrix = model.predict_proba(inputs)
    for place, positive in enumerate(model.classes_):
        (table,) = read_sequences(labels, kind(matrix), {}, ReadOptions(positive=positive)).tables
        assert table.scores.tolist() == matrix[:, place].tolist()


def test_named_probabilities_go_by_their_names_and_other_frames_are_models(out):
    probabilities = pd.DataFrame({"p1": SCORES, "p0": 1 - np.array(SCORES)})
    assert make_workbook(LABELS, probabilities, out).roc_auc == 0.75
    result = make_workbook(LABELS, pl.DataFrame({"a": SCORES, "<b>": [4, 1, 3, 2]}), out, force=True)
    assert repr(result) == f"Result(path={str(out)!r}, roc_auc=0.7500, roc_auc_2=1)"
    assert result._repr_html_().count("<tr>") == 3
    assert "<td>&lt;b&gt;</td>" in result._repr_html_()


def test_a_matrix_has_a_column_for_each_class_in_sorted_order():
    matrix = np.arange(12).reshape(4, 3)
    tables = read_sequences(list("cabc"), matrix, {}, ReadOptions(one_vs_rest=True)).tables
    first_scores = [(table.tally.positive_name, table.scores[0]) for table in tables]
    assert first_scores == [("a", 0), ("b", 1), ("c", 2)]


def test_weights_and_groups_as_sequences():
    extras = {"weight": np.array([1, 2.5, 0, 1]), "group": pd.Series([10, 9, 9, 10])}
    (table,) = read_sequences(LABELS, SCORES, extras, ReadOptions()).tables
    assert (table.entries["weight"].tolist(), table.groups) == ([1, 2.5, 0, 1], (9, 10))


@pytest.mark.parametrize(
    "path", [None, 3, b"x.xlsx", "", "a\0.xlsx", "~nobody-here/a.xlsx", "x" * 5000], ids=range(7)
)
def test_a_bad_path_is_an_input_error(path):
    for call in (read_cases, check_workbook, lambda path: make_workbook(LABELS, SCORES, path)):
        with pytest.raises(InputError):
            call(path)


def test_messages_and_notes_name_keywords_but_leave_file_names_alone(tmp_path):
    taken = tmp_path / "try --fold now.xlsx"
    taken.touch()
    with pytest.raises(
        InputError, match=r"try --fold now.xlsx al.*`path`.*try --fold now-2.xlsx.*force=True"
    ):
        make_workbook(LABELS, SCORES, taken)
    result = make_workbook([*LABELS, 1], [*SCORES, -999], taken, force=True)
    assert "where='score!=-999'" in result.notes[0]


def test_options_are_given_once_or_for_each_column():
    options = Options(direction=["higher", "lower"], threshold=np.array([0.2, 570]), simple=False, bands=True)
    assert (options.directions, options.thresholds) == (["higher", "lower"], [0.2, 570])
    assert " ".join(as_typed(options)) == (
        "--direction higher --direction lower --threshold 0.2 --threshold 570.0 --no-simple --bands"
    )
    assert (Options().directions, Options(lower_is_positive=True).directions) == ([], ["lower"])
    assert (Options().thresholds, Options(threshold=0).thresholds) == ([], [0])


def test_an_editor_can_complete_every_option_and_help_describes_it():
    writing = {*names_of(Options), "force"}
    for function, options in (
        (make_workbook, writing | OPTIONS_FOR_LISTS),
        (read_cases, set(names_of(ReadOptions))),
        (write_workbook, writing),
        (make_homework, {"seed", "cases", "name_column", "student_id_column", "language", *FILE_OPTIONS}),
        (mark_homework, {*names_of(RosterOptions), *FILE_OPTIONS, "template", "paper", "language"}),
    ):
        parameters = inspect.signature(function).parameters
        assert options <= parameters.keys()
        assert all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values())
        assert [name for name in options if parameters[name].default != ALL_OPTIONS[name].default] == []
        assert [
            name for name in parameters if not re.search(rf"^([\w, ]*, )?{name}\b", function.__doc__, re.M)
        ] == []
        assert not re.search("--[a-z]", function.__doc__)
