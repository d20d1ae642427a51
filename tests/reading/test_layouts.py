"""The same cases as a table of cutoffs, a table of rates, or a column for each class."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score, roc_curve
from support import DATA, Book, after, command, make, random_cases

from roc_workbook import InputError, read_cases, write_workbook

CUMULATIVE = {"layout": "cumulative", "positives_column": "TP", "negatives_column": "FP"}
RATES = {"layout": "rates", "score_column": "band", "positives_column": "rate", "total_column": "n"}
CLASSES = {"layout": "classes", "positives_column": "ill", "negatives_column": "well"}
COUNTS = {"positives_column": "bad", "negatives_column": "good"}
SEEDS = st.integers(0, 10_000)


def auc_of(cases):
    """By scikit-learn, so that only the reading is tested."""
    (table,) = cases.tables
    labels = np.repeat([1, 0], len(table))
    return roc_auc_score(labels, np.tile(table.scores, 2), sample_weight=[*table.positives, *table.negatives])


def counts_of(cases):
    (table,) = cases.tables
    return table.scores.tolist(), table.positives.tolist(), table.negatives.tolist()


def notes_of(cases):
    return " ".join(str(note.text) for note in cases.source.notes)


def saved(frame):
    frame.to_csv("table.csv", index=False)
    return "table.csv"


@given(SEEDS, st.sampled_from(["as it is", "reversed", "shuffled"]), st.booleans())
def test_the_points_of_a_curve_give_its_auc(seed, order, with_total):
    labels, scores = random_cases(40, seed, decimals=1)
    fpr, tpr, cutoffs = roc_curve(labels, scores, drop_intermediate=False)
    table = pd.DataFrame({"cutoff": cutoffs, "TP": tpr * labels.sum(), "FP": fpr * (1 - labels).sum()})
    table[["TP", "FP"]] = table[["TP", "FP"]].round().astype(int)
    table = {"as it is": table, "reversed": table[::-1], "shuffled": table.sample(frac=1, random_state=0)}[
        order
    ]
    options = CUMULATIVE | {"as_is": True}
    if with_total:
        table = table.assign(flagged=table["TP"] + table.pop("FP"))
        options |= {"negatives_column": None, "total_column": "flagged"}
    assert auc_of(read_cases(saved(table), **options)) == pytest.approx(roc_auc_score(labels, scores))


@given(SEEDS, st.sampled_from([1, -1]))
def test_cutoffs_that_stop_short_take_the_rest_from_fn_and_tn(seed, sign):
    labels, scores = random_cases(60, seed)
    cutoffs = np.array([0.3, 0.45, 0.6, 0.75])
    flagged = scores >= cutoffs[:, None]
    tp, fp = flagged @ labels, flagged @ (1 - labels)
    table = pd.DataFrame(
        {"cutoff": sign * cutoffs, "TP": tp, "FN": labels.sum() - tp, "FP": fp, "TN": (1 - labels).sum() - fp}
    )
    cases = read_cases(saved(table), **CUMULATIVE)
    expected = roc_auc_score(labels, sign * np.digitize(scores, cutoffs))
    assert auc_of(cases) == pytest.approx(expected)
    assert (cases.tables[0].positives.sum(), cases.tables[0].negatives.sum()) == (
        labels.sum(),
        60 - labels.sum(),
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cutoff,TP,FP,sensitivity|3,5,0,0.25|2,12,2,0.6|1,17,6,0.85", "stop short"),
        ("cutoff,TP,FP,specificity|3,5,1,96.7|2,12,2,93.3|1,17,6,80", "stop short"),
        ("cutoff,TP,FP,FN|3,5,0,15|2,12,2,8|1,17,6,3", "stop short"),
        ("cutoff,TP,FP,diseased|3,5,0,20|2,12,2,20|1,17,6,20", "stop short"),
        ("cutoff,TP,FP|3,5,4|2,12,2|1,17,6", "no running totals"),
    ],
)
def test_running_totals_that_cannot_give_an_auc_are_refused(refused, text, words):
    assert words in refused(text, **CUMULATIVE)


@pytest.mark.parametrize(("decimal", "mark"), [("comma", "."), ("point", ",")])
def test_fn_and_tn_are_read_with_the_given_decimal_mark(read, decimal, mark):
    text = "cutoff;TP;FN;FP;TN|8;1_000;3_000;0;9_000|6;2_000;2_000;1_000;8_000|4;3_000;1_000;5_000;4_000"
    cases = read(text.replace("_", mark), **CUMULATIVE, decimal=decimal)
    assert [sum(counts) for counts in counts_of(cases)[1:]] == [4_000, 9_000]


def test_running_totals_are_never_read_as_counts_unasked(read):
    text = "score,TP,FP|5,5,0|4,12,2|3,17,6|2,19,16|1,20,30"
    columns = {"positives_column": "TP", "negatives_column": "FP"}
    with pytest.raises(InputError, match="running total") as raised:
        read(text, **columns)
    columns["as_is"] = True
    aucs = [auc_of(read(text, **columns, **choice.options)) for choice in raised.value.choices[:2]]
    assert aucs == pytest.approx([0.88, 0.7004], abs=1e-4)


@given(SEEDS, st.sampled_from(["{:.4f}", "{:.2%}", "percent without its sign"]))
def test_rates_give_back_their_counts(seed, notation):
    rng = np.random.default_rng(seed)
    totals = rng.integers(50, 2000, 8)
    positives = rng.binomial(totals, np.linspace(0.05, 0.6, 8))
    rates = [notation.format(rate) if "{" in notation else f"{100 * rate:.2f}" for rate in positives / totals]
    cases = read_cases(saved(pd.DataFrame({"band": range(8), "n": totals, "rate": rates})), **RATES)
    assert counts_of(cases)[1:] == (positives.tolist(), (totals - positives).tolist())
    assert "too few digits" not in notes_of(cases)


def test_a_rate_with_too_few_digits_is_noted(read):
    cases = read("band,n,rate|1,20,0.05|2,5000,0.31", **RATES)
    assert counts_of(cases) == ([1, 2], [1, 1550], [19, 3450])
    assert "too few digits to fix the count in line 3" in notes_of(cases)


def test_small_percentages_are_not_taken_for_shares_unasked(read):
    text = "band,n,rate %|1,1000,0.2|2,1000,0.8"
    options = RATES | {"positives_column": "rate %"}
    with pytest.raises(InputError, match="8% or 80%") as raised:
        read(text, **options)
    positives = [counts_of(read(text, **options | choice.options))[1] for choice in raised.value.choices]
    assert positives == [[2, 8], [200, 800]]


@pytest.mark.parametrize(
    "text",
    [
        "Cutoff,True +ve,False -ve,False +ve,True -ve|2,19,1,16,14|3,17,3,6,24|4,12,8,2,28|5,5,15,0,30",
        "Cutoff,Detected,Missed,False alarms,Cleared|2,19,1,16,14|3,17,3,6,24|4,12,8,2,28|5,5,15,0,30",
        "Grenzwert,richtig positiv,falsch negativ,falsch positiv,richtig negativ|2,19,1,16,14|3,17,3,6,24"
        "|4,12,8,2,28|5,5,15,0,30",
        "Criterion,TP,FN,FP,TN|≥2,19,1,16,14|≥3,17,3,6,24|≥4,12,8,2,28|≥5,5,15,0,30",
        "Cutoff,TP,FN,FP,TN|2,19,1,16,14|3,17,3,6,24|4,12,8,2,28|5,5,15,0,30||AUC,0.88",
    ],
)
def test_the_first_choices_read_someones_own_roc_sheet(read, text):
    options = {}
    for _ in range(3):
        try:
            read(text, **options)
        except InputError as error:
            options |= error.choices[0].options
    assert auc_of(read(text, **options)) == pytest.approx(0.88)


def test_fn_is_not_taken_for_the_count_of_negatives(read):
    text = "Cutoff,a,b,c|2,19,1,16|3,17,3,6|4,12,8,2"
    with pytest.raises(InputError, match="running total"):
        read(text, positives_column="a", negatives_column="b")
    with pytest.raises(InputError, match="no running totals") as raised:
        read(text, positives_column="a", negatives_column="b", layout="cumulative")
    assert raised.value.choices[0].options["negatives_column"] == "c"


def test_intervals_are_offered_in_the_order_of_their_numbers(read):
    with pytest.raises(InputError) as raised:
        read("bin;bad;good|(-1.9,-1.64];2;5|(-1.64,1];5;2|[-12,-1.9];1;9", **COUNTS)
    assert raised.value.choices[0].options["score_order"] == "[-12,-1.9];(-1.9,-1.64];(-1.64,1]"


def test_a_constant_column_of_totals_is_no_label(read):
    with pytest.raises(InputError) as raised:
        read("decile,total,bads|" + "|".join(f"{band},{200 + band % 2},{3 * band}" for band in range(1, 11)))
    assert raised.value.choices[0].options["positives_column"] == "bads"
    assert not any(choice.options.get("label_column") == "total" for choice in raised.value.choices)


@given(SEEDS, st.sampled_from(["", "NA"]))
def test_a_column_for_each_class_may_have_any_length(seed, padding):
    labels, scores = random_cases(25, seed, decimals=2)
    table = pd.DataFrame({"well": pd.Series(scores[labels == 0]), "ill": pd.Series(scores[labels == 1])})
    table.to_csv("table.csv", index=False, na_rep=padding)
    cases = read_cases("table.csv", **CLASSES)
    assert (len(cases.tables[0]), cases.source.rows_read) == (25, 25)
    assert auc_of(cases) == pytest.approx(roc_auc_score(labels, scores))


CLASS_ROWS = ["4.1,6.3", "5.2,5.0", "3.8,7.7", "5.6,6.1", "4.4,", "4.9,"]


@pytest.mark.parametrize(
    "text",
    [
        ",well,ill|" + "|".join(f",{row}" for row in CLASS_ROWS) + "|Mean,4.667,6.275|SD,0.686,1.109",
        "well,ill|" + "|".join(CLASS_ROWS) + "|4.667,6.275",
        "well,ill|" + "|".join(CLASS_ROWS) + "||4.667,6.275|0.686,1.109",
        "well,ill|" + "|".join(CLASS_ROWS) + "||28,25.1",
    ],
    ids=["worded", "means", "means and deviations", "sums"],
)
def test_statistics_under_the_classes_are_no_cases(read, text):
    with pytest.raises(InputError, match="look like statistics") as raised:
        read(text, **CLASSES)
    assert len(read(text, **CLASSES | raised.value.choices[0].options).tables[0]) == 10


def test_no_choice_cuts_cases_off_where_each_mean_stands_right_under_its_column(read):
    with pytest.raises(InputError, match="look like statistics") as raised:
        read("well,ill|4.1,6.3|5.2,5.0|3.8,7.7|5.6,6.333|4.4,|4.62,", **CLASSES)
    assert [choice.options for choice in raised.value.choices] == [{"as_is": True}]


@pytest.mark.parametrize(
    ("arguments", "auc"),
    [
        ("cutoff-table.csv --layout cumulative --positives-column TP --negatives-column FP", 0.88),
        (
            "rate-table.csv --layout rates --positives-column bad_rate --total-column n --score-column 3",
            0.7582785057908759,
        ),
        ("controls-patients.csv --layout classes --positives-column Patients", 22 / 24),
    ],
)
def test_each_layout_gives_a_sound_workbook(out, arguments, auc):
    name, *options = arguments.split()
    make(out, DATA / "inputs" / name, *options)
    assert Book(out, calculate=True)["roc_auc"] == pytest.approx(auc)
    assert command("--check", out).exit_code == 0


@pytest.mark.parametrize("others", ["", ",25,100|,60,90|,85,80", ",0.25,1|,0.6,0.9|,0.85,0.8"])
def test_without_fn_and_tn_only_the_user_knows_the_sizes(read, others):
    rows = map("".join, zip(["4,5,0", "3,12,5", "2,17,10"], (others or "||").split("|"), strict=True))
    text = "|".join(["cutoff,TP,FP" + (",Sensitivity,Specificity" if others else ""), *rows])
    with pytest.raises(InputError, match="flag every case") as raised:
        read(text, **CUMULATIVE)
    (choice,) = raised.value.choices
    assert "17 positive and 10 negative" in choice.label
    assert counts_of(read(text, **CUMULATIVE, **choice.options))[1:] == ([5, 7, 5], [0, 5, 5])


@pytest.mark.parametrize(
    "text", ["cutoff,TP,FP,FN|3,5,0,15|2,12,2,8", "cutoff,TP,FP,FN,TN|3,5,0,15,9|2,12,2,7,7"]
)
def test_no_answer_overrules_cases_that_fn_shows(refused, text):
    assert "stop short" in refused(text, **CUMULATIVE, as_is=True)


@pytest.mark.parametrize(
    ("cutoffs", "best", "is_lower"),
    [
        ("30 20 10", 10, False),
        (">=30 >=20 ≥10", 10, False),
        ("<=10 <=20 ≤30", 30, True),
        (">3 >2 >1", ">1", False),
        ("<1 <2 <3", "<3", True),
        ("inf 0.6 0.4", "0.4", False),
    ],
)
def test_a_cutoff_means_what_its_table_says(out, file, cutoffs, best, is_lower):
    rows = map("{},{}".format, cutoffs.split(), ["5,15,0,30", "12,8,2,28", "17,3,6,24"])
    table = file("\n".join(["cutoff,TP,FN,FP,TN", *rows]))
    result = write_workbook(read_cases(table, **CUMULATIVE), out, threshold=best, simple=True)
    assert (result.roc_auc, result.best_cutoff, result.lower_is_positive) == (
        pytest.approx(0.865),
        best,
        is_lower,
    )
    assert (result.true_positives, result.false_positives) == (17, 6)
    assert command("--check", out).exit_code == 0


@pytest.mark.parametrize("end", ["-inf", "<2"])
def test_a_last_row_at_the_end_of_the_scale_flags_every_case(read, end):
    cases = read(f"cutoff,TP,FP|inf,0,0|3,12,2|2,17,6|{end},20,30", **CUMULATIVE)
    assert counts_of(cases) == ([3, 2, 1], [12, 5, 3], [2, 4, 24])


def test_totals_that_rise_with_bare_cutoffs_leave_the_direction_to_the_user(read, out):
    cases = read("cutoff,TP,FN,FP,TN|10,5,15,0,30|20,12,8,2,28|30,17,3,6,24", **CUMULATIVE)
    with pytest.raises(InputError, match="lower or a higher") as raised:
        write_workbook(cases, out)
    assert write_workbook(cases, out, **raised.value.choices[0].options).roc_auc == pytest.approx(0.865)


def test_signs_that_contradict_the_totals_are_refused(refused):
    text = "cutoff,TP,FN,FP,TN|>=10,5,15,0,30|>=20,12,8,2,28|>=30,17,3,6,24"
    assert "points the other way" in refused(text, **CUMULATIVE)


@given(SEEDS, st.sampled_from(["fpr,tpr", "1 - Specificity,Sensitivity", "Specificity (%),Sensitivity (%)"]))
def test_points_are_refused_with_their_area(seed, header):
    labels, scores = random_cases(30, seed, decimals=1)
    x, y, _ = roc_curve(labels, scores)
    rates = np.column_stack([100 - 100 * x, 100 * y] if "%" in header else [x, y])
    with pytest.raises(InputError, match="points are no cases") as raised:
        read_cases(saved(pd.DataFrame(rates, columns=header.split(","))))
    area = float(re.search(r"area is ([\d.]+)\.", str(raised.value))[1])
    assert (area, raised.value.choices) == (pytest.approx(roc_auc_score(labels, scores), abs=1e-4), [])


@pytest.mark.parametrize("bands", ["<4 <10 <20 >=20", "<=0.5% <=1% <=2% >2%", ">=550 >=600 >=650 >=700"])
def test_bands_with_signs_do_not_tie_unasked(read, bands):
    rows = list(map("{},{}".format, bands.split(), ["10,200", "30,100", "25,30", "35,5"]))
    text = "|".join(["score,bad,good", *rows[::-1]])
    with pytest.raises(InputError, match="may hold bands") as raised:
        read(text, **COUNTS)
    assert auc_of(read(text, **COUNTS, **raised.value.choices[0].options)) == pytest.approx(0.8362, abs=1e-4)


def test_a_table_of_cutoffs_gives_counts_only_at_its_cutoffs(read, out):
    cases = read("cutoff,TP,FN,FP,TN|0.9,20,30,2,98|0.85,35,15,10,90|0.6,48,2,60,40", **CUMULATIVE)
    with pytest.raises(InputError, match=r"The nearest is 0\.6"):
        write_workbook(cases, out, threshold=0.65)
    result = write_workbook(cases, out, lesson=True)
    assert (result.threshold, result.shortest_cutoff, result.true_positives) == (0.85, 0.85, 35)
    assert after(out, threshold=0.6)["true_positives"] == 48
    between = after(out, threshold=0.7)
    assert (between["true_positives"], "no counts" in between["threshold_status"]) == ("not ready", True)


@pytest.mark.parametrize(
    ("cutoffs", "direction", "best"), [("700 650 600 550", "lower", "<600"), ("1 2 3 4", "higher", ">3")]
)
def test_totals_that_start_at_the_negative_end_give_the_cutoff_between_two_bands(
    read, out, cutoffs, direction, best
):
    rows = map("{},{}".format, cutoffs.split(), ["2,48,40,60", "6,44,70,30", "15,35,90,10", "30,20,98,2"])
    options = CUMULATIVE | {"positives_column": "bads", "negatives_column": "goods"}
    cases = read("|".join(["cutoff,bads,other bads,goods,other goods", *rows]), **options)
    result = write_workbook(cases, out, direction=direction)
    assert (result.best_cutoff, result.true_positives, result.false_positives) == (best, 35, 10)
    assert command("--check", out).exit_code == 0
