"""What many tests share: running the command, reading and editing workbooks, and spreadsheet programs."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from openpyxl.utils import get_column_letter

from roc_workbook.check.saved import SavedWorkbook
from roc_workbook.cli.command import app
from roc_workbook.xlsx.engine import calculated

ROOT = Path(__file__).parent.parent
SAMPLES, DATA = ROOT / "sample_data", ROOT / "tests" / "data"
BASIC = SAMPLES / "basic.csv"
CANCER = [SAMPLES / "breast-cancer.csv", "--label-column", "diagnosis", "--positive", "malignant"]
RATINGS = [
    SAMPLES / "ct-ratings.csv",
    *shlex.split("--score-column rating --positives-column abnormal --negatives-column normal"),
]
GRADES = ["--labels", "1 0 1 0 1 0", "--scores", "A B A* C B C", "--score-order", "C,B,A,A*"]
LOANS = [
    SAMPLES / "loans.csv",
    *shlex.split("--label-column status --positive bad --where status!=indeterminate"),
]
# Every sheet that can be asked for.
EXTRAS = shlex.split("--lesson --curves --bands --max-fpr 0.3 --claimed-auc 0.9 --baseline-auc 0.97")
WINE = [SAMPLES / "wine.csv", "--label-column", "class", "--one-vs-rest"]
EYES = [
    SAMPLES / "eyes.csv",
    *shlex.split("--label-column diagnosis --positive ill --score-column marker_a --score-column marker_b"),
]
SOME = [*CANCER, "--where", "case<=60"]
# The arguments for a small workbook of each kind.
KINDS = {
    "basic": [BASIC, *EXTRAS],
    "lower": [BASIC, *EXTRAS, "--lower-is-positive", "--spare-rows", "4"],
    "near-ties": [*CANCER, "--score-column", "naive_bayes", "--threshold", "1", "--id-column", "case"],
    "folded": [*SOME, "--score-column", "logistic", "--fold", *EXTRAS],
    "compared": [*SOME, "--score-column", "knn", "--score-column", "tree"],
    "classes": [*WINE, "--simple"],
    "validation": [
        *LOANS,
        *shlex.split("--where year!=2024 --where exposure<4 --score-column pd --score-column points"),
        *shlex.split("--direction higher --direction lower --group-column year --weight-column exposure"),
        *EXTRAS,
    ],
    "folded-groups": [
        *LOANS,
        "--score-column",
        "pd",
        "--where",
        "exposure<4",
        "--group-column",
        "segment",
        "--fold",
        "--bands",
    ],
    "clusters": [*EYES, "--where", "marker_b>30", "--cluster-column", "patient"],
    "counts": [*RATINGS, *EXTRAS],
    "grades": [*GRADES, *EXTRAS],
    "odd-labels": ["--labels", "Ärger*;007;ärger*;007", "--scores", "4;3;2;1", "--positive", "Ärger*"],
    "truth": ["--labels", "true false true false", "--scores", "4 3 2 1"],
}
# For the tests that need a process of their own.
COMMAND = [sys.executable, "-c", "from roc_workbook.cli.command import app; app()"]
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals, signals or limits")


def command(*arguments, stdin=None):
    return CliRunner().invoke(app, [*map(str, arguments)], input=stdin, catch_exceptions=False)


def make(path, *arguments):
    """Run the command, and give its JSON."""
    done = command(*arguments, "-o", path, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments):
    done = command(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    return done.stderr


def listed_cases(name, folder):
    """The entries of a list of cases, each with its command line."""
    cases = json.loads((DATA / name).read_text("utf-8"))
    for case in cases:
        case["arguments"] = [folder / case["file"].replace("calculator", "basic"), *shlex.split(case["args"])]
    return cases


def case_id(case):
    return f"{case['file']} {case['args']}".strip()


def random_cases(count, seed=0, decimals=None, share=0.4):
    rng = np.random.default_rng(seed)
    labels = np.append([0, 1], rng.random(count - 2) < share).astype(int)
    scores = 1 / (1 + np.exp(-rng.normal(labels - 0.5)))
    return labels, scores if decimals is None else scores.round(decimals)


class Book:
    """Values by defined name: as stored in the file, or calculated by the embedded engine."""

    def __init__(self, path, calculate=False):
        self.saved = SavedWorkbook(path)
        self.calculation = calculated(self.saved.data) if calculate else None

    def __getitem__(self, name):
        span = self.saved.names[name]
        if self.calculation:
            values = self.calculation.column(span.sheet, span.column, span.first, span.last)
        else:
            values = self.saved.stored(span)
        return values if span.last > span.first else values[0]

    def pick(self, names):
        return {name: self[name] for name in names}


def figures(values):
    """The results that are single numbers, with None for words."""
    names = (name for name in values if re.sub(r"_\d+$", "", name) in _FIGURES)
    return {name: None if isinstance(values[name], str) else values[name] for name in names}


_FIGURES = {
    *("roc_auc", "gini", "total_positives", "total_negatives", "pairs_won", "pairs_tied", "mann_whitney_u"),
    *("best_cutoff", "shortest_cutoff", "youden_j", "ks_statistic", "average_precision", "cost_cutoff"),
    *("sensitivity_cutoff", "specificity_cutoff", "true_positives", "false_positives", "true_negatives"),
    *("false_negatives", "precision", "recall", "specificity", "accuracy", "odds_ratio"),
    *("gini_lower", "chance_p_value", "cases_needed"),
    *(
        "sensitivity_lower",
        "specificity_upper",
        "delong_se",
        "logit_lower",
        "delong_upper",
        "hanley_mcneil_se",
    ),
    *(
        "auc_difference",
        "paired_se",
        "paired_z",
        "paired_p_value",
        "macro_auc",
        "weighted_auc",
        "partial_auc",
    ),
    *("partial_auc_standardized", "group_mean_auc", "group_sd_auc", "brier_score", "observed_to_expected"),
}


def cells_of(workbook, name):
    ((sheet, address),) = workbook.defined_names[name].destinations
    found = workbook[sheet][address]
    return [row[0] for row in found] if isinstance(found, tuple) else [found]


def _typed(entry):
    return (
        entry.items() if isinstance(entry, dict) else enumerate(entry if isinstance(entry, list) else [entry])
    )


def edited(path, change=None, to="edited.xlsx", **entries):
    """A copy without stored results, with entries typed in and then a change made through openpyxl.

    For a range, give a list from the top, or a mapping by row from 0.
    """
    saved, files = SavedWorkbook(path), parts(path)
    for name, entry in entries.items():
        span = saved.names[name]
        part = f"xl/worksheets/sheet{saved.sheets.index(span.sheet) + 1}.xml"
        for row, value in _typed(entry):
            address = f"{get_column_letter(span.column)}{span.first + row}"
            files[part] = _with_cell(files[part], address, span.first + row, value)
    with ZipFile(copy := path.with_name(to), "w") as package:
        for name, text in files.items():
            package.writestr(name, re.sub(r"(</f>|<f [^>]*/>)<v>[^<]*</v>", r"\1", text))
    if change:
        workbook = openpyxl.load_workbook(copy)
        change(workbook)
        # openpyxl would cut the seventeenth digit.
        for cell in (cell for sheet in workbook for row in sheet.iter_rows() for cell in row):
            if isinstance(cell.value, float):
                cell.value, cell.data_type = repr(float(cell.value)), "n"
        workbook.save(copy)
    return copy


def _with_cell(sheet, address, row, value):
    """In the XML itself, which is thirty times as quick as through openpyxl."""
    if value is None:
        content = ">"
    elif not isinstance(value, str):
        content = f"><v>{value!r}</v>"
    elif value.startswith("="):
        content = f"><f>{escape(value[1:])}</f>"
    elif value.startswith("#"):
        content = f' t="e"><v>{value}</v>'
    else:
        content = f' t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is>'
    cell = f'<c r="{address}"{content}</c>'
    if found := re.search(f'<c r="{address}"[^>]*?(/>|>.*?</c>)', sheet):
        return sheet[: found.start()] + cell + sheet[found.end() :]
    # Below the table.
    if f'<row r="{row}"' in sheet:
        return sheet.replace("</row></sheetData>", f"{cell}</row></sheetData>")
    return sheet.replace("</sheetData>", f'<row r="{row}">{cell}</row></sheetData>')


def after(path, **entries):
    return Book(edited(path, **entries), calculate=True)


def shown_cells(path):
    workbook = openpyxl.load_workbook(path, data_only=True)
    return [cell for sheet in workbook for row in sheet.iter_rows() for cell in row if cell.value is not None]


def sheet_text(path, sheet):
    rows = SavedWorkbook(path).rows(sheet)
    return "\n".join(
        str(cell).removesuffix(".0") if type(cell) is float else str(cell)
        for row in rows
        for cell in row
        if cell != ""
    )


def error_cells(path):
    return re.findall(r'<c r="(\w+)"[^>]* t="e"', "".join(parts(path).values()))


def parts(path):
    with ZipFile(path) as package:
        return {name: package.read(name).decode() for name in package.namelist()}


def program(name):
    if found := shutil.which(name):
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")


_SETTINGS = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item>
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>{locale}</value></prop></item>
</oor:items>"""


def libreoffice(paths, folder, locale="en-US", to="xlsx"):
    """Copies that LibreOffice was forced to recalculate. Left alone, it hands back the stored values."""
    profile = folder / "profile"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user" / "registrymodifications.xcu").write_text(_SETTINGS.format(locale=locale))
    arguments = [
        f"-env:UserInstallation={profile.as_uri()}",
        "--headless",
        "--convert-to",
        to,
        "--outdir",
        folder,
    ]
    subprocess.run([program("soffice"), *arguments, *paths], check=True, capture_output=True)
    return [folder / f"{path.stem}.{to}" for path in paths]


def gnumeric(paths, folder):
    for path in paths:
        arguments = ["--recalc", "--export-type=Gnumeric_Excel:xlsx2", path, folder / path.name]
        subprocess.run([program("ssconvert"), *arguments], check=True, capture_output=True)
    return [folder / path.name for path in paths]


def formulas(path, sheet):
    """By address, each with the value stored beside it."""
    written, stored = openpyxl.load_workbook(path, read_only=True)[sheet], SavedWorkbook(path).rows(sheet)
    cells = (cell for row in written.iter_rows() for cell in row if cell.data_type == "f")
    return {cell.coordinate: (cell.value, stored[cell.row - 1][cell.column - 1]) for cell in cells}


def rewritten(path, change):
    """A copy with each part of the package passed through a function."""
    with ZipFile(copy := path.with_name("rewritten.xlsx"), "w") as package:
        for name, text in parts(path).items():
            package.writestr(name, change(text))
    return copy
