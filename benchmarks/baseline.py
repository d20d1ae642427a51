"""What a user would do by hand: sort in Python, write a bare sheet, and have LibreOffice calculate it.

Usage: python benchmarks/baseline.py CASES.csv FOLDER
"""

import csv
import subprocess
import sys
from pathlib import Path

from openpyxl import Workbook


def write_sheet(data: Path, book: Path) -> None:
    with data.open(newline="") as text:
        cases = sorted(
            ((float(row["score"]), int(row["label"])) for row in csv.DictReader(text)), reverse=True
        )
    workbook, last = Workbook(write_only=True), len(cases) + 3
    sheet = workbook.create_sheet("ROC")
    sheet.append([f"=COUNTIF(B4:B{last},1)", f"=COUNTIF(B4:B{last},0)", f"=SUM(I4:I{last})"])
    sheet.append(["Score", "Label", "TP", "FP", "TPR", "FPR", "dFPR", "Average TPR", "Area"])
    sheet.append([None, None, 0, 0, 0, 0])
    for row, case in enumerate(cases, 4):
        above, below = row - 1, row + 1
        sheet.append(
            [
                *case,
                f"=C{above}+IF(B{row}=1,1,0)",
                f"=D{above}+IF(B{row}=0,1,0)",
                f"=IF(A{row}=A{below},E{above},C{row}/$A$1)",
                f"=IF(A{row}=A{below},F{above},D{row}/$B$1)",
                f"=F{row}-F{above}",
                f"=(E{row}+E{above})/2",
                f"=G{row}*H{row}",
            ]
        )
    workbook.save(book)


if __name__ == "__main__":
    data, folder = map(Path, sys.argv[1:])
    write_sheet(data, folder / "bare.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    save = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "saved", folder / "bare.xlsx"]
    subprocess.run(["soffice", profile, *save], check=True, capture_output=True)
