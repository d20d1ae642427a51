"""The file itself: valid, and free of what makes Excel offer a repair."""

import re
from io import BytesIO
from itertools import combinations
from xml.etree import ElementTree

import formualizer
import openpyxl
import pandas as pd
import pytest
from openxml_audit import OpenXmlValidator
from pypdf import PdfReader
from support import BASIC, CANCER, EXTRAS, GRADES, LOANS, SAMPLES, libreoffice, make, parts, random_cases

from roc_workbook import make_workbook

KINDS = [
    ["--example", "ties", "--curves", "--claimed-auc", "0.8", "--baseline-auc", "0.9", "--spare-rows", "2"],
    [*LOANS, "--score-column", "pd", "--where", "exposure<3", "--group-column", "year", *EXTRAS],
    [*GRADES, "--exercise"],
    [*CANCER, "--score-column", "knn", "--score-column", "tree", "--fold"],
]
EXCEL_2010 = re.compile(
    "ABS|AND|AVERAGE|COUNT|COUNTA|COUNTIF|COUNTIFS|DAY|MONTH|YEAR|RIGHT|EXP|FIXED|IF|IFERROR|INDEX|INT|ISBLANK|ISERROR|"
    "ISNUMBER|ISTEXT|LARGE|LN|MATCH|N|NOT|RANK|ROW|SMALL|STDEV|SUBTOTAL|SUMIF|SUMIFS|"
    "MAX|MIN|MOD|NORMSDIST|NORMSINV|OR|ROUND|ROUNDUP|ROWS|SQRT|SUM|SUMPRODUCT|TRIM"
)


@pytest.mark.parametrize("arguments", KINDS)
def test_the_package_is_valid(out, arguments):
    make(out, *arguments)
    assert [error.description for error in OpenXmlValidator().validate(out).errors] == []


@pytest.mark.parametrize("arguments", KINDS)
def test_what_the_validator_misses(out, arguments):
    make(out, *arguments)
    workbook, files = openpyxl.load_workbook(out), parts(out)
    assert not [name for name in workbook.defined_names if re.fullmatch(r"[a-z]{1,3}\d+|[rc]|r\d*c\d*", name)]
    assert not re.search("<v>-?(nan|inf|None|np)|<c:?v>(nan|None)", "".join(parts(out).values()))
    for sheet in workbook:
        assert (len(sheet.title) <= 31, sheet.sheet_state, sheet.protection.sheet) == (True, "visible", False)
        assert all(one.isdisjoint(other) for one, other in combinations(sheet.merged_cells.ranges, 2))
        assert sheet.print_area
        assert 'numberStoredAsText="1"' in files[f"xl/worksheets/sheet{workbook.index(sheet) + 1}.xml"]
        assert sheet.page_setup.fitToWidth == 1
        for formula in (cell.value for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            assert len(formula) <= 8_192
            assert all(len(text) <= 257 for text in re.findall(r'"(?:[^"]|"")*"', formula))
            assert all(map(EXCEL_2010.fullmatch, re.findall(r"([A-Z.]+)\(", re.sub(r'"[^"]*"', "", formula))))


def test_inputs_and_only_inputs_have_the_fill_and_a_validation(basic):
    for sheet in openpyxl.load_workbook(basic):
        filled = {
            cell.coordinate
            for row in sheet.iter_rows()
            for cell in row
            if cell.fill.fgColor.rgb == "FFFFF6CC"
        }
        ranges = (cells for rule in sheet.data_validations.dataValidation for cells in rule.sqref.ranges)
        assert filled == {sheet.cell(*place).coordinate for cells in ranges for place in cells.cells}


def chart_series(path, number=1):
    chart = ElementTree.fromstring(parts(path)[f"xl/charts/chart{number}.xml"])

    def points(series, axis):
        return [float(value.text) for value in series.findall(f"{{*}}{axis}Val//{{*}}v")]

    return chart, [list(zip(points(s, "x"), points(s, "y"), strict=True)) for s in chart.findall(".//{*}ser")]


def test_the_roc_charts_xml(basic):
    chart, (shade, chance, best, threshold, curve) = chart_series(basic)

    def values(path):
        return {element.get("val") for element in chart.findall(".//{*}" + path.replace("/", "/{*}"))}

    assert values("scatterStyle") == {"lineMarker"}
    assert (
        values("smooth")
        == values("varyColors")
        == values("valAx/delete")
        == values("overlay")
        == values("roundedCorners")
        == {"0"}
    )
    assert ({*map(float, values("scaling/min"))}, {*map(float, values("scaling/max"))}) == ({0}, {1})
    assert values("axPos") == {"b", "l"}
    assert curve[:7] == [(0, 0), (0, 0.2), (0, 0.4), (0, 0.6), (0, 0.8), (0.2, 0.8), (0.2, 1)]
    assert chance == [(0, 0), (1, 1)]
    assert best[0] == threshold[0] == pytest.approx((0.2, 1))
    assert values("alpha") == {"25000"}
    assert "Area: AUC = 0.960" in [label.text for label in chart.findall(".//{*}tx//{*}v")]
    strokes = [max(one[1], other[1]) for one, other in zip(shade[::2], shade[1::2], strict=True)]
    assert sum(strokes) / len(strokes) == pytest.approx(0.96, abs=0.006)


def test_the_curves_charts_have_steps_whose_area_is_the_average_precision(out):
    average_precision = make(out, SAMPLES / "ties.csv", "--curves")["average_precision"]
    steps = chart_series(out, 4)[1][0]
    area = sum(
        (right - left) * height for (left, height), (right, _) in zip(steps[::2], steps[1::2], strict=True)
    )
    assert area == pytest.approx(average_precision)


def test_a_large_curve_is_drawn_from_a_subset(out):
    result = make_workbook(*random_cases(9_000), out)
    x, y = zip(*chart_series(out)[1][-1], strict=True)
    assert len(x) < 1_100
    assert sum((x[k] - x[k - 1]) * (y[k] + y[k - 1]) / 2 for k in range(1, len(x))) == pytest.approx(
        result.roc_auc, abs=1e-4
    )


def test_pandas_reads_the_stored_values(basic):
    assert pd.read_excel(basic, "ROC", header=5, engine="openpyxl")["Trapezoid"].sum() == pytest.approx(0.96)


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_up_to_25_cases_each_sheet_fits_one_page(out, paper):
    make_workbook(
        *random_cases(25), out, paper=paper, lesson=True, curves=True, claimed_auc=0.5, baseline_auc=0.7
    )
    make(blank := out.with_name("blank.xlsx"), "--blank", "--paper", paper)
    make(exercise := out.with_name("exercise.xlsx"), BASIC, "--exercise", "--paper", paper)
    for path in (out, blank, exercise):
        assert [s.title for s in openpyxl.load_workbook(path) if s.page_setup.fitToHeight != 1] == [
            "Lesson"
        ] * (path == out)


def printed_pages(path, folder):
    (pdf,) = libreoffice([path], folder, to="pdf")
    return PdfReader(pdf).pages


def test_many_cases_print_as_a_short_report(out, tmp_path):
    make_workbook(*random_cases(5_891), out)
    texts = [page.extract_text() for page in printed_pages(out, tmp_path)]
    assert len(texts) == 8
    assert sum("The printout stops after" in text for text in texts) == 3


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_sheets_of_ten_cases_print_with_no_text_under_nine_points(out, tmp_path, paper):
    def note_size(text, page_matrix, text_matrix, font, size):
        if text.strip():
            sizes.append(size * max(map(abs, text_matrix[:2])) * max(map(abs, page_matrix[:2])))

    make(out, BASIC, "--simple", "--paper", paper)
    sizes = []
    for page in printed_pages(out, tmp_path):
        page.extract_text(visitor_text=note_size)
    assert 8.95 <= min(sizes) <= 10.05


def test_the_first_rows_and_the_chart_fit_a_small_screen(basic):
    sheet = openpyxl.load_workbook(basic)["ROC"]
    anchor = sheet._charts[0].anchor
    left = sum(7 * sheet.column_dimensions[letter].width for letter in "ABCDEFGHIJKLM"[: anchor._from.col])
    rows = sum(
        sheet.row_dimensions[row].height or sheet.sheet_format.defaultRowHeight for row in range(1, 16)
    )
    # What Excel's window leaves of 1366 × 768 pixels.
    assert (anchor._from.col, anchor._from.row) == (13, 0)
    assert left + anchor.ext.cx / 9_525 <= 1_300
    assert max(rows / 0.75, anchor.ext.cy / 9_525) <= 470


@pytest.mark.parametrize("arguments", [*KINDS, ["many.csv", "--id-column", "id"]])
def test_the_engines_copy_lacks_the_stored_results_and_nothing_else(out, monkeypatch, arguments):
    def load(workbook, real=formualizer.load_workbook_bytes, **options):
        loaded.append(workbook)
        return real(workbook, **options)

    labels, scores = random_cases(2_600)
    pd.DataFrame({"id": [f"c{n}" for n in range(2_600)], "label": labels, "score": scores}).to_csv(
        "many.csv", index=False
    )
    loaded = []
    monkeypatch.setattr(formualizer, "load_workbook_bytes", load)
    make(out, *arguments)
    result = re.compile(r'(?: t="\w+")?>(<f[^>]*/>|<f[^>]*>[^<]*</f>)<v>[^<]*</v></c>')
    stripped = {name: result.sub(r">\1</c>", text) for name, text in parts(out).items()}
    assert parts(BytesIO(loaded[-1])) == stripped != parts(out)
