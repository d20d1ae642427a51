"""--check gives each workbook of an earlier release its listed verdict. See tests/data/README.md."""

import json

import pytest
from support import DATA, command, make

from roc_workbook.stats.groups import EqualityTest

RELEASED = DATA / "released"
VERDICTS = json.loads((RELEASED / "verdicts.json").read_text("utf-8"))


def test_every_workbook_has_a_verdict():
    assert {verdict["file"] for verdict in VERDICTS} == {path.name for path in RELEASED.glob("*.xlsx")}


@pytest.mark.parametrize("verdict", VERDICTS, ids=lambda verdict: verdict["file"])
def test_each_gets_its_verdict(verdict):
    done = command("--check", RELEASED / verdict["file"], "--json")
    assert done.exit_code == verdict["exit"], done.output
    if verdict["exit"] == 2:
        return  # A file that cannot be checked gets no report.
    report = json.loads(done.stdout)
    expected = {name: verdict[name] for name in ("data_unchanged", "roc_auc") if name in verdict}
    assert {name: report[name] for name in expected} == pytest.approx(expected)
    for words in verdict.get("names", ()):
        assert words in "\n".join(report["findings"])
    is_narrower = any("narrower check" in note for note in report["notes"])
    assert is_narrower == verdict["file"].startswith("format-1")


def test_an_unpooled_test_over_groups_is_told_and_a_pooled_one_is_compared(out, monkeypatch):
    assert "release 0.4" in command("--check", RELEASED / "format-3-groups.xlsx").stdout
    make(out, DATA / "inputs" / "small-groups.csv", "--group-column", "site", "--simple")
    assert "release 0.4" not in command("--check", out).stdout
    monkeypatch.setattr(EqualityTest, "p_value", 0.5)
    assert "group_p_value is 0.8267" in command("--check", out).stdout
