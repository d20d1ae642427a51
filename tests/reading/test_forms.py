"""One data set in many ordinary forms, and damaged ones."""

import csv
import io
import random
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, command, libreoffice, make, refusal

from roc_workbook import InputError, read_cases
from roc_workbook.options import ReadOptions
from roc_workbook.reading.formats.load import file_cells, named_bytes
from roc_workbook.reading.formats.workbooks import open_workbook
from roc_workbook.reading.pasted import read_pasted
from roc_workbook.reading.table.body import body_of

LABELS, SCORES = [1, 0, 1, 0, 0, 1], [0.91, 0.625, 0.5, 0.0375, 0.5, 0.75]


def cases_in(path, **options):
    """The labels, as 1 and 0, and the scores."""
    table = read_cases(path, **options).tables[0]
    return table.positives.tolist(), table.scores.tolist()


def ordinary_form(rng):
    """LABELS and SCORES as the bytes of a text file, in a random mix of the ways that people save one."""
    delimiter = rng.choice(",;\t| ")
    yes, no = rng.choice(
        [
            ("1", "0"),
            ("1.0", "0.0"),
            ("1", "-1"),
            ("TRUE", "false"),
            ("Yes", "NO"),
            ("y", "n"),
            ("Positive", "negative"),
        ]
    )
    number_format = rng.choice(["{}", "{:e}", "{:.2%}", "{:.5f}"])
    decimal_mark = rng.choice(".,")
    header = [
        rng.choice(["label", "Y_TRUE", "Actual", "outcome"]),
        rng.choice(["score", "y_score", "Prob", "PD"]),
    ]
    rows = [
        [yes if label else no, number_format.format(score).replace(".", decimal_mark)]
        for label, score in zip(LABELS, SCORES, strict=True)
    ]
    has_header = rng.random() < 0.8
    if has_header:
        rows.insert(0, header)
    if rng.random() < 0.5:
        rows = [row[::-1] for row in rows]
    if delimiter != " " and has_header:
        if rng.random() < 0.3:  # A column of remarks.
            rows = [[*row, "café, né" if place else "remarque"] for place, row in enumerate(rows)]
        if rng.random() < 0.3:  # The index that pandas writes.
            rows = [[str(place - 1) if place else "", *row] for place, row in enumerate(rows)]
        if rng.random() < 0.3:  # Padded cells, and a delimiter at the end of each line.
            rows = [[f" {cell} " for cell in row] + [""] for row in rows]
    if rng.random() < 0.4:
        rows.insert(rng.randrange(1, len(rows)), [])
    if has_header and rng.random() < 0.4:
        rows = [["Results"], [], *rows]
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    line_end = rng.choice(["\n", "\r\n", "\r"])
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=line_end).writerows(rows)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@settings(max_examples=400)
@given(st.integers(0, 10**6))
def test_every_ordinary_form_gives_the_same_cases(file, seed):
    assert cases_in(file(ordinary_form(random.Random(seed)))) == (LABELS, SCORES)


@settings(max_examples=500)
@given(st.integers(0, 10**6))
def test_damaged_input_gives_cases_or_a_refusal(file, seed):
    rng = random.Random(seed)
    content = bytearray(
        (DATA / "inputs" / "workbook.xlsx").read_bytes() if seed % 5 == 0 else ordinary_form(rng)
    )
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        pieces = [b"", b'"', b"\0", b",", b"\n", b"1e999", b"\xff", b"nan", b"-", b"Total", rng.randbytes(3)]
        content[at : at + rng.choice([0, 1, 9])] = rng.choice(pieces)
    try:
        table = read_cases(file(bytes(content))).tables[0]
    except InputError as error:
        message = str(error)
    else:
        assert table.positives.any()
        assert table.negatives.any()
        return
    assert "data.csv" in message


def test_workbooks_of_each_kind_with_the_table_anywhere(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["B2"] = "Results"
    for row, (label, score) in enumerate([("label", "score"), *zip(LABELS, SCORES, strict=True)], 5):
        workbook.active.cell(row, 3, label)
        # One score is stored as text.
        workbook.active.cell(row, 4, str(score) if row == 7 else score)
    workbook.copy_worksheet(workbook.active).title = "Other"
    workbook.save(path := tmp_path / "data.xlsx")
    assert "--sheet" in refusal(path)
    for saved in (path, *libreoffice([path], tmp_path, to="xls"), *libreoffice([path], tmp_path, to="ods")):
        assert cases_in(saved, sheet="other") == (LABELS, SCORES)


@pytest.mark.parametrize(
    ("labels", "scores"),
    [
        ("1 0 1", "0,9; 0,4; 0,3"),
        ("1,0,1", "0.9,0.4,0.3"),
        ("1\n0\n1\n", "0,9\n0,4\n0,3\n"),
        ("1; 0 1", "0,9; 0,4 0,3"),
        ("yes no\nyes", "0.9 0.4;\n0.3"),
        ("[1, 0, 1]", "90% 40% 30%"),
    ],
)
def test_pasted_lists(out, labels, scores):
    printed = make(out, "--labels", labels, "--scores", scores)
    assert (printed["roc_auc"], printed["best_cutoff"]) == (0.5, 0.9)


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("label;score\n1;1.234,5\n0;987\n", [1234.5, 987]),
        ('label,score\n1,"1,234.5"\n0,987\n', [1234.5, 987]),
        ("label;score\n1;1,234\n0;0,5\n", [1.234, 0.5]),
        ("label,score\n1,3\n0,2\nTotal,5\n", [3, 2]),
        ("```csv\nlabel,score\n1,3\n0,2\n```\n", [3, 2]),
    ],
)
def test_notation_is_decided_per_column_and_totals_are_no_case(file, text, scores):
    assert cases_in(file(text)) == ([1, 0], scores)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("label,score\n1,0.9\n0,high\n", [], ["data.csv", "line 3", "'high'"]),
        ("label,score\n1,0.9\n0,\n,0.4\n0,0.1\n", [], ["line 3", "line 4", "--drop-missing"]),
        ("label,score\n1,0.9\n0,0.2\n#REF!,0.4\n", ["--positive", "1"], ["no label in line 4"]),
        ("label,a,b\n1,0.9,0.3\n0,0.2,0.4\n", [], ["'a'", "'b'", "--score-column"]),
        ("label,score\n1,0.9\n0,0.2\n", ["--score-column", "scor"], ["Did you mean 'score'"]),
        ("label,score\na,0.9\nb,0.2\nc,0.1\n", [], ["'a'", "'c'", "--positive"]),
        ("label,score,n\n1,0.9,-1\n0,0.2,3\n", ["--count-column", "n"], ["line 2", "-1"]),
        ("label,score,n\n1,0.9,1.5\n0,0.2,3\n", ["--count-column", "n"], ["line 2", "1.5"]),
        ("label,score\n1,AA\n0,B\n", ["--score-order", "B,A"], ["'AA'", "--score-order"]),
    ],
)
def test_refusals_name_the_cause_and_the_remedy(file, text, options, words):
    message = refusal(file(text), *options)
    assert [word for word in words if word not in message] == [], message


def test_notes_on_the_rest_and_on_predictions(file):
    printed = command(file("label,score\ncat,1\ndog,0\nbird,0\nDOG ,1\n"), "--positive", "cat").stdout
    assert all(words in printed for words in ("'dog' (2", "'bird' (1", "look like predictions"))


def test_another_encoding_is_named(file):
    path = file("label,score\n陽性,2\n陰性,1\n".encode("shift_jis"))
    assert cases_in(path, encoding="shift_jis", positive="陽性") == ([1, 0], [2, 1])


def test_a_workbook_that_unpacks_too_far_is_refused():
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as package:
        package.writestr("xl/worksheets/sheet1.xml", " " * 3_000_000)
    with pytest.raises(InputError, match="unpacks to more than 2 MB"):
        open_workbook("big.xlsx", packed.getvalue(), unpacked_bytes=2 * 2**20)


def test_a_space_within_a_pasted_value_is_kept():
    table = read_pasted("not ill; ill; ill", "1 250; 300; 2", ReadOptions(positive="ill")).tables[0]
    assert (table.positives.tolist(), table.scores.tolist()) == ([0, 1, 1], [1250, 300, 2])


def test_columns_are_numbered_from_a_and_a_far_cell_is_refused(tmp_path):
    workbook = openpyxl.Workbook()
    for label, score in zip(LABELS, SCORES, strict=True):
        workbook.active.append([None, None, label, score, -score])
    workbook.save(path := tmp_path / "data.xlsx")
    assert cases_in(path, label_column="3", score_column="4") == (LABELS, SCORES)
    assert "from 3 to 5" in refusal(path, "--score-column", "2")
    workbook.active["XFD1000000"] = "stray"
    workbook.save(path)
    assert "1,000,000 rows by 16,384 columns" in refusal(path)


@pytest.mark.parametrize(
    "top",
    [
        "outcome\tscore\ndiscrete\tcontinuous\nclass\t\n",
        "outcome\tscore\nd\tc\nclass\tmeta\n",
        "outcome\tscore\n0 1\tcontinuous\n\t\n",
        "ill\trisk\n<int>\t<dbl>\n",
    ],
)
def test_a_row_of_column_types_is_skipped(file, top):
    rows = "".join(f"{label}\t{score}\n" for label, score in zip(LABELS, SCORES, strict=True))
    cases = read_cases(file(top + rows))
    assert (cases.tables[0].scores.tolist(), cases.tables[0].name) == (SCORES, top.split()[1])
    assert "above the cases: line" in cases.source.notes[0].text


def test_any_table_can_be_had_as_raw_columns(file):
    for content in (
        "Class 7\n\nname;id\nAda;07\nMax;x\n",
        '{"name":"Ada","id":"07"}\n{"name":"Max","id":"x"}',
    ):
        cells = file_cells(*named_bytes(file(content)), ReadOptions())
        body = body_of(cells, wanted_names=["name", "id"])
        columns = body.extract(range(2)).columns.values()
        assert {column.name: column.cells for column in columns} == {
            "name": ["Ada", "Max"],
            "id": ["07", "x"],
        }


@pytest.mark.parametrize("word", ["≤5", "≥", "µ", "±1", "é", "€", "猫", "½", "→"])
def test_a_lone_sign_in_utf_8_is_not_taken_for_windows_1252(read, word):
    assert read(f"label,score|{word},2|b,1", positive="b").tables[0].tally.labels == ("b", word)
