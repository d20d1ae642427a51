"""Which rows are used, and what goes with each: conditions, gaps, weights, groups and grades."""

import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roc_workbook import InputError, make_workbook

LOANS = (
    "label,score,year,kind,day,w|1,0.9,2025,Small firm,2025-01-31,2|0,0.8,2025,small  firm,2025-02-01,0.5|"
    "1,0.7,2024,retail,2024-12-31,1|0,0.6,2024.0,retail,2024-06-01,0|1,0.5,,other,,3|0,0.4,900,other,2023-01-01,1"
)
SIGNS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@pytest.mark.parametrize(
    ("where", "lines"),
    [
        ("year=2024", [4, 5]),
        ("Kind = 'SMALL firm'", [2, 3]),
        ("year!=2025", [4, 5, 6, 7]),
        ("year!=", [2, 3, 4, 5, 7]),
        (["year>=1000", "score<0,85"], [3, 4, 5]),
        ("score>=80%", [2, 3]),
        ("day>2024-12", [2, 3]),
        ("day<=2024-12-31", [4, 5, 7]),
    ],
)
def test_conditions_choose_rows_and_the_rest_is_accounted_for(read, where, lines):
    cases = read(LOANS, where=where)
    assert cases.tables[0].ids.tolist() == lines
    assert sorted(cases.source.dropped["where"] + lines) == list(range(2, 8))
    assert cases.source.rows_read == 6
    assert cases.source.conditions == ((where,) if isinstance(where, str) else tuple(where))


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9), st.sampled_from([*SIGNS]), st.integers(-3, 3))
def test_each_sign_means_what_it_does_in_python(read, refused, values, sign, limit):
    # Each value gets a case of each class, whose score is its row's number. The column's name holds a sign.
    rows = range(2 * len(values))
    text = "label,score,x>0|" + "|".join(f"{row % 2},{row},{values[row // 2]}" for row in rows)
    kept = [row for row in rows if SIGNS[sign](values[row // 2], limit)]
    if kept:
        assert read(text, where=f"x>0{sign}{limit}").tables[0].scores.tolist() == kept
    else:
        assert "no row meets" in refused(text, where=f"x>0{sign}{limit}")


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("kind=retial", "'other', 'retail'"),
        ("yaer=2025", "Did you mean 'year'"),
        ("year", "one of = !="),
        ("year==2025", "one of = !="),
        ("year>1+1", "compares numbers"),
        ("kind>3", "'Small firm' in 'kind' is not a number"),
        ("year>1,000", "could mean"),
    ],
)
def test_conditions_that_cannot_be_met(refused, where, words):
    assert words in refused(LOANS, where=where)


def test_a_row_that_is_left_out_may_be_flawed(read):
    cases = read("ill,p,site|1,0.9,a|0,0.95,a|-1,pending,a|1,,b", where=["site=a", "ill!=-1"])
    assert (cases.tables[0].scores.tolist(), cases.source.dropped) == ([0.9, 0.95], {"where": [4, 5]})


def test_dropped_rows_are_reported_by_class(read):
    text = "label,score,b,n,w|yes,,1,2,1.5|YES,3,1,6,1|no,2,1,9,1|no,,1,4,2|no,1,,1,1|"
    text += ",1,1,1,1|no,1,1,,1|no,1,1,1,"
    source = read(
        text, score_column=["score", "b"], count_column="n", weight_column="w", drop_missing=True
    ).source
    assert (source.dropped_by_class, source.scoreless) == ({"YES": 2, "no": 7}, (3, 8))
    assert source.dropped == {
        "missing_label": [7],
        "missing_score": [2, 5, 6],
        "missing_count": [8],
        "missing_weight": [9],
    }
    assert (
        "2 of 8 cases of 'YES' (25.0%), 7 of 16 cases of 'no' (43.8%), 1 with no label"
        in source.notes[0].text
    )
    counted = read(
        "score,bad,n|1,1,9|,3,5|2,4,6", positives_column="bad", total_column="n", drop_missing=True
    )
    assert (counted.source.dropped_by_class, counted.source.scoreless) == ({"bad": 3, "n − bad": 2}, (3, 2))


def test_weights_stand_beside_the_counts_of_cases(read, refused):
    table = read(LOANS, weight_column="w").tables[0]
    assert (table.entries["weight"].tolist(), table.positives.sum()) == ([2, 0.5, 1, 0, 3, 1], 3)
    large = "label,score,w|1,2,1e12|0,1,1e12"
    assert read(large, weight_column="w").tables[0].entries["weight"].tolist() == [1e12, 1e12]
    assert "weight_column" in refused(large, count_column="w")
    assert "weight_column" in refused(LOANS, count_column="w")
    classes = read("label,a,b,w|a,1,0,2|b,0,1,3", one_vs_rest=True, weight_column="w")
    assert [table.entries["weight"].tolist() for table in classes.tables] == [[2, 3], [2, 3]]


@pytest.mark.parametrize(
    ("weight", "words"),
    [("-1", "not a weight"), ("inf", "infinite"), ("", "no weight in line 3"), ("0", "weight of 0")],
)
def test_unusable_weights(refused, weight, words):
    assert words in refused(f"label,score,w|1,2,1|0,1,{weight}", weight_column="w")


def test_groups_have_one_spelling_and_a_sorted_order(read, refused):
    table = read(LOANS, group_column="kind").tables[0]
    assert table.groups == ("other", "retail", "Small firm")
    assert table.entries["group"][:2].tolist() == [3, 3]
    assert "no group in line 6" in refused(LOANS, group_column="year")
    assert read(LOANS, group_column="year", drop_missing=True).tables[0].groups == (900, 2024, 2025)
    many = "label,score,g|" + "|".join(f"{row % 2},{row},{row}" for row in range(51))
    assert "up to 50 groups" in refused(many, group_column="g")


def test_grades_can_be_compared_with_numbers(read, refused):
    text = "label,grade,pd|1,C,0.3|0,A,0.1|1,B,0.05"
    numbers, grades = read(text, score_column=["pd", "grade"], score_order="A,B,C").tables
    assert (numbers.scale.grades, numbers.scores.tolist()) == ((), [0.3, 0.1, 0.05])
    assert (grades.scale.grades, grades.scores.tolist()) == (("A", "B", "C"), [3, 1, 2])
    assert "'C' in 'grade' is not in" in refused(text, score_column=["pd", "grade"], score_order="A,B")


def test_classes_cannot_be_matched_to_their_scores_without_any_label(refused, out):
    assert "no case has a label" in refused("label,a,b|,0.1,0.9|NA,0.2,0.8", one_vs_rest=True)
    for one_vs_rest in (False, True):
        with pytest.raises(InputError, match="no case has a label"):
            make_workbook([None, None], [[0.1, 0.9], [0.2, 0.8]], out, one_vs_rest=one_vs_rest)
