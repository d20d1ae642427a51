"""Whether each column of Data still stands under its heading.

The formulas know a column by its place. Cells that are cut and pasted do not take that place with them, so
without this test a moved or swapped column would be read as another.
"""

from collections.abc import Mapping

from roc_workbook.layout.blocks import Cell, Formula, Term
from roc_workbook.layout.terms import NOTHING, Test, first_of
from roc_workbook.workbook.page import Page


def heading_cell(column: str) -> str:
    # By its address, since the engine reads the whole column where INDEX is given a name alone.
    return f"INDEX({column},[header_row:cell])"


def declare_headings(page: Page, headings: Mapping[str, str]) -> None:
    """`headings` has the text that belongs above each column in use, by the column's defined name.

    Declares `heading_status`, which is empty while all of them are there.
    """
    predictor = page.predictor
    spans = {"heading_wanted": 3, "heading_found": 3, "heading_same": 1}
    page.add(*(Cell(page.word(key), "header", span) for key, span in spans.items()))
    for number, (column, heading) in enumerate(headings.items(), 1):
        found = Formula(f'IFERROR(TRIM({heading_cell(f"[^{column}]")}),"")', heading)
        page.add(
            page.declare(f"heading_wanted{number}", heading, "word", span=3),
            page.declare(f"heading_found{number}", found, "word", span=3),
            page.declare(
                f"heading_same{number}",
                Formula(f"IF([heading_wanted{number}]=[heading_found{number}],1,0)", 1),
                "count",
            ),
        )

    def at_first_wrong(kind: str) -> Term:
        return Formula(
            f"INDEX([heading_{kind}1:cell]:[heading_{kind}{len(headings)}:end],[first_wrong_heading])", ""
        )

    same = f"[heading_same1:cell]:[heading_same{len(headings)}:end]"
    page.figure("first_wrong_heading", Formula(f"IFERROR(MATCH(0,{same},0),0)", 0), "count")
    wanted, found_there = at_first_wrong("wanted"), at_first_wrong("found")
    status = first_of(
        (Test("[first_wrong_heading]=0", True), NOTHING),
        (Test(f'{found_there.text}=""', False), predictor.say("status.no_heading", wanted=wanted)),
        otherwise=predictor.say("status.other_heading", wanted=wanted, found=found_there),
    )
    page.named_line("heading_status", status, "alert", documented=True)
