"""The first tab's downloads. Each kind is a job of its own, so that none cancels another."""

from functools import partial

from htmltools import Tag, TagChild, tags

from roc_workbook.jobs import Refusal, Request, Template
from roc_workbook.web import parts, work
from roc_workbook.web.job import Job
from roc_workbook.web.visitor import Visitor

_BUTTONS = {"workbook": "Download the workbook", "png": "Figure as PNG", "svg": "Figure as SVG"}
_STOPPED = "The download was stopped, since you changed something. Ask for it again."


class Downloads:
    @staticmethod
    def layout() -> Tag:
        buttons = [
            parts.button("download", label, kind, "primary" if kind == "workbook" else "outline-primary")
            for kind, label in _BUTTONS.items()
        ]
        return tags.div(buttons, tags.div(id="made", role="status"), class_="actions")

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._jobs = {kind: Job(visitor, partial(self._save, kind)) for kind in _BUTTONS}
        # An exercise outlasts its request, since its key must stay on offer.
        self._exercise = Job(visitor, partial(self._save, "exercise"))
        self._wanted: set[str] = set()
        self._template = Template()
        self._is_unsaved = False

    def ask_for(self, kind: str) -> None:
        self._wanted |= {kind} & _BUTTONS.keys()

    def stop(self) -> None:
        """The request has changed, so nothing of the earlier one may be saved or offered."""
        for job in (*self._jobs.values(), self._exercise):
            was_running = job.is_running
            if was_running or job is not self._exercise:
                job.clear()
            if was_running:
                job.say(_STOPPED)
        if self._wanted:
            self._jobs[self._wanted.pop()].say(_STOPPED)
        self._wanted.clear()
        self._is_unsaved = True
        self._visitor.show({"made": None})

    def offer(self, request: Request | None, template: Template, is_own_work: bool) -> None:
        """Starts what was asked for. Without a request, there are no results to download."""
        self._template = template
        for kind in self._wanted:
            self._jobs[kind].clear()
            if request is None:
                continue
            if kind != "workbook":
                self._jobs[kind].start(partial(work.draw, request, kind))
            elif "exercise" in request:
                self._exercise.start(partial(work.write, request))
                self._visitor.show({"key": None})
            else:
                self._jobs[kind].start(partial(work.write, request))
        self._wanted.clear()
        self._visitor.show(unsaved=is_own_work and self._is_unsaved)

    def _save(self, kind: str) -> None:
        job = self._jobs.get(kind, self._exercise)
        if isinstance(job.outcome, Refusal):
            self._visitor.show({"made": parts.refusal(Refusal(job.outcome.message))})
            return
        word = self._template.word
        (name, link), *keys = job.links.items()
        shown: dict[str, TagChild] = {}
        about = " ".join(map(parts.in_words, job.outcome.values["notes"]))
        if checked := job.outcome.values.get("formulas_checked"):
            about = word("web.checked", count=self._template.decimal(checked, 0))
        shown["made"] = parts.downloads({name: link}, {name: about})
        for key, key_link in keys:
            shown["key"] = parts.downloads({key: key_link}, {key: word("web.key", exercise=name)}, [key])
        self._is_unsaved = False
        self._visitor.show(shown, save=link, unsaved=False)
