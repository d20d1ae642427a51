"""Remakes the pictures in docs/images from real workbooks.

Usage: python scripts/pictures.py
Needs the Debian packages libreoffice-calc, poppler-utils, imagemagick and fonts-crosextra-carlito.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
CANCER = "sample_data/breast-cancer.csv --label-column diagnosis --positive malignant"
# Each picture's options, and the sheet to show.
PICTURES = {
    "summary": (f"{CANCER} --score-column logistic", "Summary"),
    "roc": ("--example basic", "ROC"),
    "pairs": ("--example pairs", "Pairs"),
    "confusion": ("--example strict-threshold", "Confusion matrix"),
    "exercise": ("--example basic --exercise", "Tasks"),
    "reconciliation": (f"{CANCER} --score-column knn --claimed-auc 0.956", "Reconciliation"),
    "comparison": (f"{CANCER} --score-column logistic --score-column knn --score-column tree", "Comparison"),
}


def run(*arguments: object) -> str:
    return subprocess.check_output([*map(str, arguments)], cwd=ROOT, text=True)


def picture(name: str, options: str, sheet: str, folder: Path) -> None:
    book, pdf = folder / f"{name}.xlsx", folder / f"{name}.pdf"
    run(Path(sys.executable).with_name("make-workbook"), *shlex.split(options), "-o", book)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, book)
    pages = run("pdftotext", pdf, "-").split("\f")
    page = next(number for number, text in enumerate(pages, 1) if f"{sheet} · " in text)
    run("pdftoppm", "-png", "-r", 130, "-f", page, "-singlefile", pdf, folder / name)
    without_footer = shlex.split(
        "-gravity south -chop 0x75 -trim -bordercolor white -border 16 -colors 128 -strip"
    )
    run(
        "convert",
        folder / f"{name}.png",
        *without_footer,
        "+repage",
        ROOT / "docs" / "images" / f"{name}.png",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, (options, sheet) in PICTURES.items():
            picture(name, options, sheet, Path(scratch))
