"""Files that would give a wrong AUC if they were read as they seem, and ordinary ones that resemble them."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, case_id, listed_cases, make, random_cases, refusal, sheet_text

from roc_workbook import InputError, read_cases

FOUR_CASES = "id,label,score|A,1,0.9|B,0,0.4|C,1,0.3|D,0,0.1|"
BANDS = "1,41,60|2,26,130|3,15,240|4,6,310|"
COUNTED = {"score_column": "band", "positives_column": "bad", "negatives_column": "good"}


def rows_text(header, *columns):
    """These columns as a text for the fixture `read`."""
    return "|".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


@pytest.mark.parametrize("case", listed_cases("inputs/misreads.json", DATA / "inputs"), ids=case_id)
def test_known_misreads(case, out):
    if "refuse" in case or case["file"] == "ditto-marks.csv":
        message = refusal(*case["arguments"], "-o", out)
        assert [word for word in case.get("refuse", ["line 3", "ditto"]) if word not in message] == []
    else:
        assert make(out, *case["arguments"])["roc_auc"] == pytest.approx(case["expect"]["roc_auc"], abs=1e-9)


@pytest.mark.parametrize(
    "footer",
    [
        "Total,2,1.7",
        "Total,2,0.43",
        "Total,,",
        ",2,1.7",
        "合計,2,1.7",
        "Mean,0.5,0.425|SD,0.58,0.34",
        "Max,1,0.9|Min,0,0.1",
        "Min,,0.1|Max,,0.9",
        "Moyenne,0.5,0.425|Bas,0,0.1|Haut,1,0.9",
        "count,4,4|mean,0.5,0.425|std,0.577,0.340|min,0,0.1|25%,0,0.25|50%,0.5,0.35|75%,1,0.525|max,1,0.9",
    ],
)
def test_a_footer_of_statistics_is_no_case(read, footer):
    cases = read(FOUR_CASES + footer, positive=1)
    assert cases.tables[0].scores.tolist() == [0.9, 0.4, 0.3, 0.1]
    assert cases.source.dropped == {"totals_row": list(range(6, 7 + footer.count("|")))}


@pytest.mark.parametrize(
    "last",
    ["Max,1,0.8", "Max,0,0.9", "Total,1,0.6", "Min,1,0.5|Max,0,0.7", "Sum,0,0.2", "E,1,0.9", "All,1,0.425"],
)
def test_a_case_with_such_a_name_stays(read, last):
    assert read(FOUR_CASES + last).source.dropped == {}


def test_a_total_among_the_cases_must_add_up(read, refused):
    text = "site,label,score|a,1,3|a,0,1|a,1,2|Subtotal,2,6|b,0,4|b,1,5|Subtotal,1,9|Total,3,15"
    assert read(text).tables[0].scores.tolist() == [3, 1, 2, 4, 5]
    assert len(read("name,label,score|a,0,1|b,1,2|Total,1,3|c,0,5|d,0,4|e,1,3").tables[0]) == 6
    assert read("name,label,score|a,0,1|b,1,2|c,0,5|Total,1,8").source.dropped == {"totals_row": [5]}
    rare = "op,label,score|part,a,1|total,c,2|part,b,3|part,a,4"
    assert len(read(rare, positive="a").tables[0]) == 4
    assert "no score in line 3" in refused("op,label,score|part,1,3|total,0,|part,0,1|total,1,2")
    assert (
        len(read("op,y1,p|total,1,0.3|part,0,0.1|part,0,0.4|total,1,0.2", label_column="y1").tables[0]) == 4
    )


@pytest.mark.parametrize(
    "rows",
    [
        BANDS + "1,88,740",
        BANDS + "2.5,88,740",
        BANDS + ",88,740",
        BANDS + "Total,88,740",
        "4,88,740|" + BANDS,
    ],
)
def test_sums_of_counts_are_no_band(read, rows):
    assert read("band,bad,good|" + rows, **COUNTED).tables[0].positives.tolist() == [41, 26, 15, 6]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (FOUR_CASES + "Max,1,0.9", {}),
        ("band,bad,good|" + BANDS + "99,88,740", COUNTED),
        (rows_text("label,score", [0, 1] * 5, [1, 8, 2, 7, 3, 6, 4, 5, 1, 8]), {}),
    ],
)
def test_a_row_that_could_be_either_is_refused_until_settled(read, refused, text, options):
    assert "as_is=True" in refused(text, **options)
    assert read(text, as_is=True, **options).source.dropped == {}


@pytest.mark.parametrize("name", ["size", "cnt", "count_star()", "Anzahl"])
def test_a_group_by_export_is_known_by_its_shape(read, refused, name):
    labels, scores = random_cases(3000, decimals=2, share=0.05)
    keys, counts = np.unique([labels, scores], axis=1, return_counts=True)
    text = rows_text(f"label,score,{name}", *keys, counts)
    for named in ({}, {"label_column": "label", "score_column": "score"}):
        assert all(
            word in refused(text, **named) for word in (name, "count_column", "weight_column", "as_is")
        )
    assert read(text, count_column=name).tables[0].positives.sum() == labels.sum()
    assert read(text, as_is=True).tables[0].positives.sum() == keys[0].sum()


def test_a_group_by_export_with_a_further_key(refused):
    rows = [(year, label, score) for year in (2024, 2025) for label in (0, 1) for score in (1, 2, 3)]
    assert "'cnt'" in refused(rows_text("year,label,score,cnt", *zip(*rows, strict=True), range(90, 6, -7)))


@settings(max_examples=200)
@given(st.integers(0, 10**6))
def test_ordinary_cases_beside_tempting_columns_are_all_read(read, seed):
    rng = random.Random(seed)
    count = rng.randint(25, 120)
    labels, scores = random_cases(count, seed, decimals=rng.choice([1, 2, 4]))
    scores = (scores + 1) / 2 if rng.random() < 0.3 else scores
    others = {
        "name": rng.choices(["Max", "Min", "Ann", "total", "Bo", "all"], k=count),
        "size": [rng.randint(1, 60) for _ in labels],
        "smoker": rng.choices([0, 1], k=count),
        "class": rng.choices([1, 2, 3], k=count),
        "predicted": (scores > np.median(scores)).astype(int),
    }
    names = [name for name in others if rng.random() < 0.6]
    header = ",".join([*names, "label", "score"])
    table = read(rows_text(header, *(others[name] for name in names), labels, scores)).tables[0]
    assert (table.positives.tolist(), table.scores.tolist()) == (labels.tolist(), scores.tolist())


@pytest.mark.parametrize(
    ("other", "differs"),
    [
        ("1 0 1 0", False),
        ("ill well ill well", False),
        ("a b c b", False),
        ("0 1 0 1", True),
        ("y y n n", True),
    ],
)
def test_two_columns_named_like_labels(read, refused, other, differs):
    text = rows_text("label,score,actual", [1, 0, 1, 0], [4, 3, 2, 1], other.split())
    if differs:
        assert "'label', 'actual'" in refused(text)
    else:
        assert read(text).tables[0].positives.tolist() == [1, 0, 1, 0]


@given(st.integers(0, 10**6), st.sampled_from([1, 100]))
def test_the_confidence_in_the_predicted_class_converts_exactly(read, seed, certain):
    labels, scores = random_cases(40, seed, decimals=2)
    confidence = (np.maximum(scores, 1 - scores) * certain).round(2)
    text = rows_text("label,call,score", labels, (scores >= 0.5).astype(int), confidence)
    converted = read(text, predicted_column="call").tables[0].scores
    assert converted.tolist() == (scores * certain).round(2).tolist()


def test_such_a_confidence_is_known_without_a_telling_name(read, refused):
    labels, scores = random_cases(300, decimals=3)
    text = rows_text("label,call,score", labels, (scores >= 0.5).astype(int), np.maximum(scores, 1 - scores))
    assert "predicted_column='call'" in refused(text)
    assert read(text, as_is=True).tables[0].scores.min() >= 0.5
    three = "label,pred,score|a,a,0.9|b,a,0.4|c,c,0.5|b,b,0.7|a,c,0.95"
    assert "each class's own probability" in refused(three, positive="a")
    assert "needs two classes" in refused(three, positive="a", predicted_column="pred")
    assert "'x' in 'pred'" in refused("label,pred,score|1,1,0.9|0,x,0.6", predicted_column="pred")


@pytest.mark.parametrize(
    "rows",
    [
        'label,score,note|1,0.9,ok|0,0.8,"|1,0.1,"|0,0.2,',
        'site,label,score|a,1,0.9|",0,0.8|",1,0.1|b,0,0.2',
        'label,score,note|1,0.9,ok|0,0.8,"big|1,0.1,5"|0,0.2,',
    ],
)
def test_stray_quotes_that_close_each_other_are_refused(refused, rows):
    assert "line 3: a quotation mark" in refused(rows)


def test_a_note_of_several_lines_is_read(read):
    assert len(read('label,score,note|1,0.9,"seen|twice, by A, B"|0,0.2,"|later"').tables[0]) == 2


def test_whole_numbers_that_would_tie_are_refused(read, refused):
    assert "would tie" in refused(f"label,score|1,{2**53 + 1}|0,{2**53}")
    assert read(f"label,score|1,{2**60}|0,{2**60}|0,5").tables[0].scores.tolist() == [2**60, 2**60, 5]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (FOUR_CASES + "A,1,0.2", {}, "repeated in 1 of 5 rows (line 6)"),
        (FOUR_CASES + "A,1,0.2", {"id_column": "id", "as_is": True}, "repeated in 1 of 5 rows (line 6)"),
        (FOUR_CASES + "E,1,-999", {}, "'score!=-999'"),
        (FOUR_CASES + "E,1,99", {}, "'score!=99'"),
        ("label,score|1,0.5|0,0.4|1,0.8", {}, "not the model's predictions"),
        ("label,score,pd|1,3,0.1|0,2,0.2", {}, "not 'pd'"),
        (FOUR_CASES + "Max,1,0.2", {}, "Read as a case"),
    ],
)
def test_notes(read, text, options, words):
    (note,) = read(text, **options).source.notes
    assert words in str(note.text)


@pytest.mark.parametrize("text", [FOUR_CASES, "label,score|1,99|0,12|1,60|0,75"])
def test_ordinary_cases_get_no_note(read, text):
    assert read(text).source.notes == ()


@pytest.mark.parametrize(
    ("text", "options", "advises_option"),
    [
        (FOUR_CASES + "E,1,-999", {}, True),
        (FOUR_CASES, {"where": "id!=A"}, True),
        ("label,score,pd|1,3,0.1|0,2,0.2", {}, True),
        ("label,score,weight|1,3,70|0,2,80", {}, True),
        ("Results|" + FOUR_CASES, {}, False),
        (FOUR_CASES + "Total,2,1.7", {}, False),
        (FOUR_CASES + "E,1,", {"drop_missing": True}, False),
        (FOUR_CASES + "A,1,0.2", {}, False),
    ],
)
def test_only_notes_about_options_are_kept_from_the_summary(read, text, options, advises_option):
    (note,) = read(text, **options).source.notes
    assert note.advises_option == advises_option


def test_a_note_that_quotes_two_hyphens_from_the_data_is_on_the_summary(file, out):
    make(out, file("label,score\n1,0.9\n0,0.4\nA--1,0.3\n"), "--positive", "1", "--as-is")
    assert "all the rest: '0' (1), 'A--1' (1)" in sheet_text(out, "Summary")


def test_predictions_are_labels_only_when_asked():
    path = DATA / "inputs" / "predictions-only.csv"
    with pytest.raises(InputError, match="model's predictions"):
        read_cases(path, score_column="p1")
    cases = read_cases(path, score_column="p1", label_column="predict")
    assert "predictions" in cases.source.notes[0].text
