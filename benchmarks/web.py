"""Times the page in Chromium: its start, a file's first results, the slider and the download.

Usage: python benchmarks/web.py     Needs Chromium and the test extra.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measuring import made_up, print_table
from playwright.sync_api import Page

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browsing import chromium, server, visit

CASES = (1_000, 100_000)
STARTS = 5
# Moves the slider, and gives the seconds until a frame has been drawn with the point in its new place.
MOVE = """async (stop) => {
  const where = () => document.getElementById("point").outerHTML;
  const before = where(), start = performance.now(), slider = document.getElementById("slider");
  slider.value = stop;
  slider.dispatchEvent(new Event("input", {bubbles: true}));
  while (where() === before) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def seconds(step: Callable[[], object]) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def slowest_move(page: Page, stops: range) -> float:
    return max(page.evaluate(MOVE, stop) for stop in stops)


def measure(page: Page, other: Page, count: int, folder: Path) -> dict[str, object]:
    made_up(count, seed=4, share=0.3).rename(columns={"score": f"score{count}"}).to_csv(
        data := folder / "cases.csv", index=False
    )

    def read() -> None:
        page.set_input_files("#file-file", data)
        page.locator("#preview").get_by_text(f"score{count}").wait_for()

    figures = {
        "Cases": f"{count:,}",
        "Results, s": seconds(read),
        "Slider, s": slowest_move(page, range(5, 195, 10)),
    }
    start = time.perf_counter()
    with page.expect_download(timeout=120_000):
        page.click("#download-workbook")
        meanwhile = max(slowest_move(other, range(0, 10, 3)) for _ in range(2))
    return figures | {"Workbook, s": time.perf_counter() - start, "Another's slider meanwhile, s": meanwhile}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        starts = []
        for _ in range(STARTS):
            began = time.perf_counter()
            with server(name) as (_, address):
                first = visit(browser, address)
                starts.append(time.perf_counter() - began)
                first.close()
        print(f"From the command to the first results: {statistics.median(starts):.1f} s\n")
        with server(name) as (_, address):
            pages = visit(browser, address), visit(browser, address)
            print_table([measure(*pages, count, Path(name)) for count in CASES])
