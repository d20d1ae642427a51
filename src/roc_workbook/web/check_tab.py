"""The tab that checks a workbook."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from htmltools import Tag, TagChild, tags

from roc_workbook import limits
from roc_workbook.jobs import CheckReport, Refusal
from roc_workbook.web import parts, work
from roc_workbook.web.job import Job
from roc_workbook.web.visitor import Visitor

_NOT_CHECKED = (
    "It does not check whether the labels and scores are true, nor the sheets' words, charts and looks, "
    "nor cells that someone has added beside ours."
)


class CheckTab:
    @staticmethod
    def layout() -> Tag:
        return tags.section(
            tags.h2("Has anyone typed over a formula?"),
            tags.p("A workbook of ours is calculated again, and compared with Python. Edited data is fine."),
            tags.p(_NOT_CHECKED),
            parts.file_box("workbook", "Drop a workbook here"),
            tags.div(id="verdict", role="status"),
            class_="narrow",
        )

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._job = Job(visitor, self._show)

    def handle(self, name: str, value: Any) -> None:
        self._job.clear()
        for upload in self._visitor.choose("workbook", value)[:1]:
            self._job.start(partial(work.check, upload))
        self._show()

    def _show(self) -> None:
        outcome = self._job.outcome
        verdict = (
            parts.refusal(outcome) if isinstance(outcome, Refusal) else outcome and list(_verdict(outcome))
        )
        self._visitor.show({"verdict": verdict})


def _verdict(found: CheckReport) -> Iterator[TagChild]:
    if found.sound:
        yield tags.p(f"Sound: its {found.formulas_checked:,} formulas are intact.", class_="sound")
    else:
        yield tags.p("Not sound: do not trust its figures.", class_="refusal")
    auc = "" if found.roc_auc is None else f" By Python, it gives an AUC of {found.roc_auc:.4f}."
    yield tags.p(f"Its data: {found.data_state}.{auc}")
    yield parts.notes(found.notes)
    yield _listed("What is wrong", found.causes)
    yield _listed("Wrong values that follow from it" if found.causes else "Wrong values", found.effects)


def _listed(heading: str, findings: Sequence[object]) -> TagChild:
    lines = [tags.li(str(finding)) for finding in findings[: limits.FINDINGS_SHOWN]]
    if more := findings[limits.FINDINGS_SHOWN :]:
        lines.append(tags.li(f"and {len(more):,} more"))
    return [tags.h2(heading), tags.ul(lines, class_="findings")] if lines else None
