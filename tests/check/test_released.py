"""What released versions wrote: see data/README.md."""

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
    assert done.exit_code in ([0, 1] if verdict["exit"] is None else [verdict["exit"]]), done.output
    if done.exit_code < 2:
        report = json.loads(done.stdout)
        expected = {name: verdict[name] for name in ("data_unchanged", "roc_auc") if name in verdict}
        assert {name: report[name] for name in expected} == pytest.approx(expected)
        assert [name for name in verdict.get("names", ()) if name not in "\n".join(report["findings"])] == []
        assert any("narrower check" in note for note in report["notes"]) == ("format-1" in verdict["file"])
