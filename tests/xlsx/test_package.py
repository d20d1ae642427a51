"""The file itself: valid, and free of what makes Excel offer a repair."""

import re
from itertools import combinations
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest
from openxml_audit import OpenXmlValidator
from support import BASIC, CANCER, GRADES, make, parts, random_cases

from roc_workbook import make_workbook

KINDS = [
    ["--example", "ties", "--curves", "--claimed-auc", "0.8", "--baseline-auc", "0.9", "--spare-rows", "2"],
    [*GRADES, "--exercise"],
    [*CANCER, "--score-column", "knn", "--score-column", "tree", "--fold"],
]
EXCEL_2010 = re.compile(
    "ABS|AND|AVERAGE|COUNT|COUNTA|COUNTIF|EXP|FIXED|IF|IFERROR|INDEX|INT|ISBLANK|ISNUMBER|LN|MATCH|"
    "MAX|MIN|MOD|NORMSDIST|NORMSINV|OR|ROUND|ROUNDUP|ROWS|SQRT|SUM|SUMPRODUCT|TRIM"
)


@pytest.mark.parametrize("arguments", KINDS)
def test_the_package_is_valid(out, arguments):
    make(out, *arguments)
    assert [error.description for error in OpenXmlValidator().validate(out).errors] == []


@pytest.mark.parametrize("arguments", KINDS)
def test_what_the_validator_misses(out, arguments):
    make(out, *arguments)
    workbook = openpyxl.load_workbook(out)
    assert not [name for name in workbook.defined_names if re.fullmatch(r"[a-z]{1,3}\d+|[rc]|r\d*c\d*", name)]
    assert not re.search("<v>-?(nan|inf|None|np)|<c:?v>(nan|None)", "".join(parts(out).values()))
    for sheet in workbook:
        assert (len(sheet.title) <= 31, sheet.sheet_state, sheet.protection.sheet) == (True, "visible", False)
        assert all(one.isdisjoint(other) for one, other in combinations(sheet.merged_cells.ranges, 2))
        assert sheet.print_area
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
    chart, (curve, chance, best, threshold) = chart_series(basic)

    def values(path):
        return {element.get("val") for element in chart.findall(".//{*}" + path.replace("/", "/{*}"))}

    assert values("scatterStyle") == {"lineMarker"}
    assert (
        values("smooth")
        == values("varyColors")
        == values("delete")
        == values("overlay")
        == values("roundedCorners")
        == {"0"}
    )
    assert ({*map(float, values("scaling/min"))}, {*map(float, values("scaling/max"))}) == ({0}, {1})
    assert values("axPos") == {"b", "l"}
    assert curve[:7] == [(0, 0), (0, 0.2), (0, 0.4), (0, 0.6), (0, 0.8), (0.2, 0.8), (0.2, 1)]
    assert chance == [(0, 0), (1, 1)]
    assert best[0] == threshold[0] == pytest.approx((0.2, 1))


def test_the_curves_charts_have_steps_whose_area_is_the_average_precision(out):
    average_precision = make(out, "--example", "ties", "--curves")["average_precision"]
    steps = chart_series(out, 5)[1][0]
    area = sum(
        (right - left) * height for (left, height), (right, _) in zip(steps[::2], steps[1::2], strict=True)
    )
    assert area == pytest.approx(average_precision)


def test_a_large_curve_is_drawn_from_a_subset(out):
    result = make_workbook(*random_cases(9_000), out)
    x, y = zip(*chart_series(out)[1][0], strict=True)
    assert len(x) < 4_100
    assert sum((x[k] - x[k - 1]) * (y[k] + y[k - 1]) / 2 for k in range(1, len(x))) == pytest.approx(
        result.roc_auc, abs=1e-4
    )


def test_pandas_reads_the_stored_values(basic):
    assert pd.read_excel(basic, "ROC", header=5, engine="openpyxl")[
        "Trapezoid (delta)"
    ].sum() == pytest.approx(0.96)


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_up_to_25_cases_each_sheet_fits_one_page(out, paper):
    make_workbook(
        *random_cases(25), out, paper=paper, lesson=True, curves=True, claimed_auc=0.5, baseline_auc=0.7
    )
    make(blank := out.with_name("blank.xlsx"), "--blank", "--paper", paper)
    make(exercise := out.with_name("exercise.xlsx"), BASIC, "--exercise", "--paper", paper)
    for path in (out, blank, exercise):
        assert [s.title for s in openpyxl.load_workbook(path) if s.page_setup.fitToHeight != 1] == []
