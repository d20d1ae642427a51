"""The words and styles of the sheets: how the code asks for them, and how a user changes them."""

import re

import openpyxl
import pytest
from support import BASIC, CANCER, DATA, GRADES, Book, make, refusal, sheet_text

from roc_workbook import check_workbook
from roc_workbook.layout.template import Template, defaults, is_text_key


@pytest.fixture
def template(tmp_path):
    """A function that saves a template, and gives the arguments that make the command use it."""

    def write(text):
        path = tmp_path / "mine.toml"
        path.write_text(text, "utf-8")
        return ["--template", path]

    return write


def test_a_missing_text_is_named_with_the_nearest_key():
    with pytest.raises(
        LookupError, match=re.escape("no text 'summary.titel'. Did you mean 'summary.title'?")
    ):
        Template().text("summary.titel")


def test_a_missing_style_is_named_with_the_nearest_key():
    with pytest.raises(LookupError, match=re.escape("no style 'styles.inptu'. Did you mean 'styles.input'?")):
        Template().role("inptu")
    with pytest.raises(
        LookupError, match=re.escape("no style 'series.chanse'. Did you mean 'series.chance'?")
    ):
        Template().style("curve chanse", "series")


def test_a_text_is_filled_with_the_fields_that_it_uses():
    mine = Template({"chart.curve_legend": "{name} {{{auc}}}"})
    assert mine.filled("chart.curve_legend", {"name": "knn", "auc": 0.9, "sign": "≥"}) == "knn {0.9}"


def test_a_placeholder_without_a_value_is_named_with_its_key():
    with pytest.raises(LookupError, match=re.escape("'chart.curve_legend' was given no value for {auc}")):
        Template().filled("chart.curve_legend", {"name": "knn"})


def test_words_styles_and_paper(out, template):
    mine = """page.header = "R&D 101"
roc.sheet = "L'aire"
marks.pass = "RÉUSSI"
summary.reading = 'Il y a "{chance}" de chances [ici].'
styles.header.fill = "#aa0000"
"""
    make(out, BASIC, *template(mine), "--paper", "letter")
    sheet = openpyxl.load_workbook(out)["L'aire"]
    assert sheet["A6"].fill.fgColor.rgb == "FFAA0000"
    assert sheet.page_setup.paperSize == int(sheet.PAPERSIZE_LETTER)
    assert sheet.oddHeader.right.text == "R&&D 101"
    assert sheet.oddFooter.center.text == "&A · &P / &N"
    assert 'Il y a "96.0%" de chances [ici].' in sheet_text(out, "Summary")
    assert Book(out)["all_checks"] == "RÉUSSI"
    assert check_workbook(out).sound


@pytest.mark.parametrize(
    "arguments",
    [
        ["--example", "ties", "--curves", "--claimed-auc", "0.8", "--baseline-auc", "0.9"],
        [*GRADES, "--exercise"],
        [*CANCER, "--score-column", "knn", "--score-column", "tree", "--fold"],
    ],
)
def test_every_text_can_be_replaced(out, template, arguments):
    keys = [key for key in defaults() if is_text_key(key)]
    make(out, *arguments, *template("\n".join(f'{key} = "é{number}"' for number, key in enumerate(keys))))
    first_sheet = openpyxl.load_workbook(out, data_only=True).worksheets[0]
    texts = {cell for row in first_sheet.values for cell in row if isinstance(cell, str)}
    not_replaced = {text for text in texts if "é" not in text}
    # Only the data's own labels, names and grades remain.
    assert not_replaced <= {"", "1", "0", "knn", "tree", "A", "A*", "B", "C"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('summary.titel = "x"', "Did you mean 'summary.title'?"),
        ('styles.header.fill = "red"', "a colour"),
        ('summary.reading = "{nope}"', "{chance}"),
        ('summary.reading = "{"', "lone brace"),
        ('roc.sheet = "a/b"', "sheet name"),
        (f'page.header = "{"x" * 200}{"&" * 30}"', "255 characters"),
        ('marks.yes = "NO"', "must differ"),
        ('marks.yes = ""', "cannot be empty"),
        ("summary.title = 3", "a text"),
        ("summary.title =", "TOML"),
    ],
)
def test_a_faulty_template_is_refused(out, template, text, words):
    assert words in refusal(BASIC, "-o", out, *template(text))


def test_sheets_of_one_name_are_numbered(out, template):
    make(out, BASIC, *template('roc.sheet = "helpers"'))
    assert {"helpers", "Helpers 2"} <= set(openpyxl.load_workbook(out).sheetnames)


@pytest.mark.parametrize("path", sorted((DATA / "released").glob("*.toml")), ids=lambda path: path.name)
def test_a_released_template_with_every_key_still_loads(out, path):
    make(out, "--example", "ties", "--no-simple", "--curves", "--template", path)
    assert check_workbook(out).sound


def test_a_renamed_key_keeps_its_text_and_retired_ones_share_a_note(out, template):
    keys = 'choosing.rules.cost = "Billigste"\nchoosing.sheet = "Wahl"\nstyles.other_tie.fill = "000000"'
    (note,) = make(out, BASIC, *template(keys))["notes"]
    assert "choosing.sheet, styles.other_tie.fill" in note
    assert "Billigste" in sheet_text(out, "Cutoffs")


def test_a_key_in_two_of_our_own_files_is_refused(monkeypatch):
    monkeypatch.setattr("roc_workbook.layout.template._DEFAULT_FILES", ["workbook.toml", "workbook.toml"])
    with pytest.raises(ValueError, match="which an earlier file of the template has set"):
        defaults.__wrapped__()
