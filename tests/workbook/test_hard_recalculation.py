"""LibreOffice calculates columns in threads, and may then see a circle where there is none."""

import numpy as np
import pandas as pd
import pytest
from office import Office
from support import EXTRAS, KINDS, LOANS, Book, make, random_cases

from roc_workbook import check_workbook

pytestmark = pytest.mark.thorough
BY_YEAR = [*LOANS, "--score-column", "pd", "--group-column", "year"]
# Threads are used only for columns that are long enough.
LARGER = {
    "groups": BY_YEAR,
    "four-groups": ["cases.csv", "--group-column", "site", "--spare-rows", "0"],
    "weighted-groups": ["cases.csv", "--group-column", "site", "--weight-column", "exposure"],
    "all-extras": [*BY_YEAR, "--weight-column", "exposure", *EXTRAS],
}


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with Office(tmp_path_factory.mktemp("office")) as running:
        yield running


@pytest.mark.parametrize("kind", KINDS | LARGER)
def test_every_cell_is_right_after_an_edit_and_a_hard_recalculation(office, out, kind):
    labels, scores = random_cases(200, decimals=3)
    others = {"site": np.arange(200) % 4, "exposure": 1 + np.arange(200) % 7}
    pd.DataFrame({"label": labels, "score": scores, **others}).to_csv("cases.csv", index=False)
    make(out, *(KINDS | LARGER)[kind])
    names = Book(out).saved.names
    edited = names.get("input_labels") or names["input_negatives"]
    entries = Book(out).saved.stored(edited)
    other = next(entry for entry in entries if entry != entries[0])
    document = office.open(out)
    document.type(edited.sheet, edited.address(edited.first).partition("!")[2], other)
    if kind in LARGER:
        groups = names["input_groups"]
        document.type(groups.sheet, groups.address(groups.first).partition("!")[2], "new")
    # Nothing is read before this, since that would bring the cells up to date one by one.
    document.recalculate()
    document.save(saved := out.with_name("saved.xlsx"))
    # This compares each stored value with the engine's, and each result with Python's.
    report = check_workbook(saved)
    assert (document.errors(), report.findings[:3], report.data_unchanged) == ([], [], False)
    document.close()
