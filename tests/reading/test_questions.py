"""Each doubt is a question, and its choices lead to the right AUC."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import DATA, case_id, command, listed_cases, parts

from roc_workbook import InputError, make_workbook, read_cases, write_workbook

INPUTS = DATA / "inputs"
MOST_ANSWERS = 5
QUESTIONS = listed_cases("inputs/questions.json", Path()) + listed_cases("inputs/edges.json", Path())
# The older hard inputs list their refusals. Each of these has a right AUC behind its question.
BEHIND_REFUSALS = [
    ("one-two.csv", "", 5 / 6),
    ("both-probabilities.csv", "", 5 / 6),
    ("german-excel.csv", "", 5 / 6),
    ("wildcard-labels.csv", "", 5 / 6),
    ("missing-score.csv", "", 0.75),
    ("grouped-size.csv", "", (50 * 90 + 10 * 70 + (50 * 5 + 10 * 20 + 2 * 70) / 2) / (62 * 95)),
    ("min-max-footer.csv", "", 0.75),
    ("winner-probability.csv", "", 53 / 70),
    ("uncertain-label.csv", "", 53 / 70),
    ("three-header-lines.tab", "", 53 / 70),
    ("unlabelled-totals.csv", "", 0.8584795321637427),
    ("totals-then-side-cells.csv", "", 0.7534456034518873),
    ("cutoff-table.csv", "", 0.88),
    ("rate-table.csv", "", 0.7582785057908759),
    ("join-scores.csv", "--join join-outcomes.csv", 7 / 9),
    ("join-outcomes.csv", "--join join-scores.csv", 7 / 9),
    ("cutoffs-at-most.csv", "", 0.865),
    ("cutoffs-inf.csv", "", 0.7981666666666666),
]


@pytest.fixture
def inputs(tmp_path):
    """The hard inputs, in the working folder."""
    shutil.copytree(INPUTS, tmp_path, dirs_exist_ok=True)


def run(arguments):
    """The JSON of a run, which is checked for its form if it is a refusal."""
    Path("out.xlsx").unlink(missing_ok=True)
    done = command(*arguments)
    printed = json.loads(done.stdout)
    if done.exit_code:
        assert (done.exit_code, list(printed), Path("out.xlsx").exists()) == (2, ["error", "choices"], False)
        offered = [choice["arguments"] for choice in printed["choices"]]
        assert sorted(arguments) not in map(sorted, offered)
        assert len(set(map(tuple, offered))) == len(offered)
        assert all(choice["label"] in done.stderr for choice in printed["choices"])
    return printed


def first_run(case):
    return [*map(str, case["arguments"]), "--simple", "-o", "out.xlsx", "--json"]


def answers_to(auc, arguments, answers_left=MOST_ANSWERS):
    """The labels of the first choices that lead to this AUC, or to any if it is None. Otherwise None."""
    printed = run(arguments)
    if "error" not in printed:
        return [] if auc is None or printed["roc_auc"] == pytest.approx(auc, abs=1e-6) else None
    for choice in printed["choices"] if answers_left else []:
        rest = answers_to(auc, choice["arguments"], answers_left - 1)
        if rest is not None:
            return [choice["label"], *rest]
    return None


@pytest.mark.parametrize("case", QUESTIONS, ids=case_id)
def test_hard_inputs(inputs, case):
    if "reach" in case:
        assert answers_to(case["reach"]["roc_auc"], first_run(case)) is not None
        answered = run([*first_run(case), *shlex.split(case["answers"])])
        # Some are listed to six decimals.
        assert case["reach"]["roc_auc"] in (pytest.approx(answered["roc_auc"]), round(answered["roc_auc"], 6))
        return
    if "never" in case:
        assert answers_to(None, first_run(case)) is None
        return
    printed = run(first_run(case))
    if "stop" in case or ("or_refuse" in case and "error" in printed):
        assert "error" in printed
        return
    expected = case.get("expect", {})
    assert {name: printed[name] for name in expected} == pytest.approx(expected, rel=1e-9, abs=0)
    written = "".join(parts("out.xlsx").values())
    assert [text for text in case.get("absent", ()) if text in written] == []
    assert case.get("note", "") in " ".join(printed["notes"])
    if "group_names" in case:
        assert [group["name"] for group in printed["groups"]] == case["group_names"]


@pytest.mark.parametrize(("file", "args", "auc"), BEHIND_REFUSALS, ids=[case[0] for case in BEHIND_REFUSALS])
def test_a_bare_run_leads_to_the_right_auc(inputs, file, args, auc):
    assert answers_to(auc, first_run({"arguments": [file, *args.split()]})) is not None


def test_the_walk_can_fail(inputs):
    assert answers_to(0.123, first_run({"arguments": ["one-two.csv"]})) is None
    assert answers_to(None, first_run({"arguments": ["one-two.csv"]})) is not None


@pytest.mark.parametrize(
    "path", sorted(set(INPUTS.iterdir()) - set(INPUTS.glob("*.json"))), ids=lambda path: path.name
)
def test_no_choices_lead_in_a_circle_or_to_the_same_question(path):
    def walk(options, asked):
        try:
            read_cases(path, **options)
        except InputError as error:
            question = (str(error), error.choices)
        else:
            return
        assert question not in asked
        assert len(asked) <= MOST_ANSWERS + 2
        for choice in question[1]:
            walk(options | choice.options, [*asked, question])

    walk({}, [])


@pytest.mark.parametrize(
    ("text", "options", "first_choice"),
    [
        ("label,p0,p1|1,0.1,0.9|0,0.8,0.2|1,0.3,0.7", {}, {"score_column": "p1"}),
        ("label,pred,age,risk|1,1,30,0.9|0,0,40,0.2|1,0,50,0.4", {}, {"score_column": "risk"}),
        ("label,cat,dog,bird|cat,3,2,1|dog,1,3,2|bird,2,1,3", {}, {"one_vs_rest": True}),
        ("predicted,ill,score|1,1,0.9|0,0,0.2|0,1,0.4", {}, {"label_column": "ill"}),
        ("ill,score,TP,FP|1,9,1,0|0,7,0,1|0,4,0,0|1,3,0,0", {}, {"label_column": "ill"}),
        (
            "patient,label,score|p1,1,4|P1,1,3|p2,0,2|p3,0,1",
            {"cluster_case": "ignore"},
            {"cluster_column": "patient"},
        ),
        ("label,score|ok,1|ok,2|fraud,3", {}, {"positive": "fraud"}),
        ("label,score|ok,1|fraud,3", {"positive": "okay"}, {"positive": "ok"}),
        ("label,a,b|1,2,1|0,1,2", {"score_column": ["a", "bb"]}, {"score_column": ["a", "b"]}),
        ("label,a,a|1,2,1|0,1,2", {"score_column": "a"}, {"score_column": ["2"]}),
        ("label,score|1,2|0,1|0,lost|1,3", {"where": "score!=9"}, {"where": ["score!=9", "score!=lost"]}),
        ("label,score,site|1,2,<5|0,1,<5", {"where": "site=5"}, {"where": ['site="<5"']}),
        ("label,score,site|1,2,a|0,1,a", {"where": "sight=a"}, {"where": ["site=a"]}),
        ("label,score|1,high|0,low|1,medium", {}, {"score_order": "low,medium,high"}),
        ("label,score|1,BB|0,AAA|1,A+", {}, {"score_order": "AAA,A+,BB"}),
        ('label,score|1,"1,250"|0,"3,500"', {}, {"decimal": "point"}),
        ("label~score|1~0.9|0~0.2", {}, {"delimiter": "~"}),
        ("0,1|1,0.9|0,0.2", {}, {"header_line": 1}),
        ("label,score,w|1,2,0.5|0,1,2", {"count_column": "w"}, {"count_column": None, "weight_column": "w"}),
        (
            "score,bad,n|1,1,9|2,7,3",
            {"positives_column": "bad", "total_column": "n"},
            {"total_column": None, "negatives_column": "n"},
        ),
    ],
)
def test_the_likeliest_choice_comes_first_and_settles_the_doubt(read, text, options, first_choice):
    with pytest.raises(InputError) as raised:
        read(text, **options)
    assert raised.value.choices[0].options == first_choice
    assert read(text, **options | first_choice).tables[0].positives.any()


def test_a_choice_shows_the_users_values(read):
    with pytest.raises(InputError) as raised:
        read("label,a,b|1,0.123456789,7|0,0.5,8|1,0.25,9|0,0.75,10")
    assert [choice.label for choice in raised.value.choices[:2]] == [
        "'a' (0.1234…, 0.5, 0.25, ...)",
        "'b' (7, 8, 9, ...)",
    ]


def test_an_encoding_is_chosen_by_how_the_text_reads(file):
    path = file("label,score\n陽性、疑い,2\n陰性,1\n".encode("shift_jis"))
    with pytest.raises(InputError) as raised:
        read_cases(path)
    (choice,) = [choice for choice in raised.value.choices if "陽性、疑い" in choice.label]
    assert len(read_cases(path, positive="陰性", **choice.options).tables[0]) == 2


def test_python_is_offered_only_what_its_function_takes(out):
    with pytest.raises(InputError) as raised:
        make_workbook(["a", "b", "c", "a"], [1, 2, 3, 4], out)
    assert [choice.options for choice in raised.value.choices] == [{"positive": label} for label in "abc"]

    labels = [0, 1] * 20
    scores = {"up": [label + place / 100 for place, label in enumerate(labels)]}
    scores["down"] = [-score for score in scores["up"]]
    with pytest.raises(InputError) as raised:
        make_workbook(labels, scores, out)
    result = make_workbook(labels, scores, out, **raised.value.choices[0].options)
    assert (result.roc_auc, result.values["roc_auc_2"]) == (1, 1)

    with pytest.raises(InputError) as raised:
        write_workbook(read_cases(INPUTS / "ties.csv"), out)
    assert [choice.options for choice in raised.value.choices] == [{"force": True}]


def test_a_heading_that_says_outcome_comes_first_among_many():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"item {number}": rng.integers(2, size=40) for number in range(140)})
    table = table.assign(**{"Predicted Outcome": table["item 0"], "Actual Outcome": ["ill", "well"] * 20})
    with pytest.raises(InputError) as raised:
        read_cases(table.assign(score=rng.random(40)))
    offered = [choice.options["label_column"] for choice in raised.value.choices]
    assert (offered[0], offered[-1], len(offered)) == ("Actual Outcome", "Predicted Outcome", 142)


@pytest.mark.parametrize("caption", ["", "Actual"])
def test_the_captions_of_a_matrix_beside_the_cases_are_never_the_labels_unasked(read, caption):
    side = [f",,{caption},Called,Called", ",,,0,1", ",,0,9,1", ",,1,2,8", *[",,,,"] * 17]
    cases = ["state,risk", *(f"{'abc'[row % 3]},{row / 20}" for row in range(20))]
    text = "|".join(map("".join, zip(cases, side, strict=True)))
    with pytest.raises(InputError, match="label_column") as raised:
        read(text, score_column="risk", drop_missing=True)
    assert raised.value.choices[0].options == {"label_column": "state"}
    assert len(read(text, label_column="state", score_column="risk", positive="a").tables[0]) == 20


@pytest.mark.parametrize("name", ["MRN", "pid", "patient_nbr", "customer_id", "Client No."])
def test_people_who_repeat_are_asked_about_by_their_usual_headings(read, name):
    with pytest.raises(InputError) as raised:
        read(f"{name},label,score|11,1,0.9|11,1,0.8|12,0,0.3|13,0,0.85")
    assert raised.value.choices[0].options == {"cluster_column": name}
