"""--check gives each workbook of an earlier release its listed verdict. See tests/data/README.md."""

import json

import pytest
from support import DATA, command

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
