"""LibreOffice, in a profile of its own that is set up before anything is timed."""

import subprocess
import time
from pathlib import Path

_MACRO = """<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">
Sub Recalculate(book, report)
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden"
  hidden(0).Value = True
  document = StarDesktop.loadComponentFromURL(book, "_blank", 0, hidden())
  started = GetSystemTicks()
  document.calculateAll()
  Open report For Output As #1
  Print #1, GetSystemTicks() - started
  Close #1
  document.close(True)
End Sub
</script:module>"""


class Office:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._run("--terminate_after_init")
        (folder / "profile/user/basic/Standard/Module1.xba").write_text(_MACRO)

    def _run(self, *arguments: object) -> None:
        profile = f"-env:UserInstallation={(self.folder / 'profile').as_uri()}"
        subprocess.run(
            ["soffice", profile, "--headless", *map(str, arguments)], check=True, capture_output=True
        )

    def calculate_and_save(self, book: Path) -> float:
        """Whole-process seconds. The book must hold no stored values, so that all is calculated."""
        started = time.perf_counter()
        self._run("--convert-to", "xlsx", "--outdir", self.folder / "saved", book)
        return time.perf_counter() - started

    def recalculate(self, book: Path) -> float:
        """Seconds for a full recalculation of the open workbook."""
        report = self.folder / "milliseconds.txt"
        report.unlink(missing_ok=True)
        self._run(f'macro:///Standard.Module1.Recalculate("{book.as_uri()}","{report}")')
        return float(report.read_text()) / 1000
